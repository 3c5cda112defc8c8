"""Headless Chromium, driven through its DevTools pipe: no port, and nothing to install for Python."""

import base64
import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile

FLAGS = """--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync
    --disable-dev-shm-usage""".split()


class Browser:
    def __enter__(self):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        if not program:
            sys.exit("chromium is not on PATH; name the browser in CHROMIUM")
        self.profile = tempfile.mkdtemp()
        flags = FLAGS + [f"--user-data-dir={self.profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        (commands, to_browser), (from_browser, answers) = os.pipe(), os.pipe()

        def hand_over_pipes():
            # Chromium reads descriptor 3 and writes 4, which may be either of these already.
            spares = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, answers)]
            for spare, descriptor in zip(spares, (3, 4)):
                os.dup2(spare, descriptor)

        self.process = subprocess.Popen(
            [program, *flags], preexec_fn=hand_over_pipes, close_fds=False, stderr=subprocess.DEVNULL
        )
        os.close(commands)
        os.close(answers)
        self.writer, self.reader = open(to_browser, "wb"), open(from_browser, "rb")
        self.unread, self.calls, self.session, self.events = b"", 0, None, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.resize(1280, 720)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self):
        while b"\0" not in self.unread:
            more = self.reader.read1()
            if not more:
                sys.exit("Chromium has quit")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        self.writer.write(json.dumps(message).encode() + b"\0")
        self.writer.flush()
        while (answer := self.receive()).get("id") != self.calls:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self.seen("Page.loadEventFired") or self.read("location.protocol") != "file:":
            self.receive()

    def read(self, expression):
        """An expression's value, once the page has drawn what it had to."""
        drawn = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        result = self.call(
            "Runtime.evaluate",
            expression=f"{drawn}.then(() => ({expression}))",
            awaitPromise=True,
            returnByValue=True,
        )
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def text(self, selector):
        return self.read(f"document.querySelector('{selector}').textContent")

    def box(self, selector):
        return self.read(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")

    def point(self, selector, across=0.5):
        box = self.box(selector)
        return box["x"] + across * box["width"], box["y"] + box["height"] / 2

    def mouse(self, kind, point, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **more)

    def drag(self, start, end):
        self.mouse("mousePressed", start, button="left", clickCount=1)
        self.mouse("mouseMoved", end, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=1)

    def click(self, point):
        self.drag(point, point)

    def scroll(self, point, amount):
        self.mouse("mouseWheel", point, deltaX=0, deltaY=amount)

    def press(self, selector, key, code):
        self.read(f"document.querySelector('{selector}').focus()")
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)

    def screenshot(self, path):
        self.read("0")
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
