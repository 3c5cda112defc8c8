// Drawing the level from above. Both maps share one camera.

const COLOURS = { standing: "#8793a1", damaged: "#7a5a2b", predicted: "#f0a500", broken: "#d1242f", "rolled back": "#8b3fe0", car: "#0b66d6" };
/** The middle in metres, and pixels to the metre. */
const camera = { x: 0, z: 0, scale: 1 };

function fitCamera(canvas) {
  const span = (axis) => {
    let [least, most] = unitCount ? [Infinity, -Infinity] : [0, 0];
    for (let at = axis; at < data.units.length; at += 6) [least, most] = [Math.min(least, data.units[at]), Math.max(most, data.units[at])];
    return [(least + most) / 2, 1.05 * (most - least) + 20];
  };
  const [[x, width], [z, depth]] = [span(0), span(1)];
  Object.assign(camera, { x, z, scale: Math.min(canvas.clientWidth / width, canvas.clientHeight / depth) || 1 });
}

function toScreen(canvas, x, z) {
  return [(x - camera.x) * camera.scale + canvas.clientWidth / 2, (z - camera.z) * camera.scale + canvas.clientHeight / 2];
}

function toLevel(canvas, event) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(event.clientX - left - width / 2) / camera.scale + camera.x, (event.clientY - top - height / 2) / camera.scale + camera.z];
}

/** A cleared pen for a canvas, which draws in CSS pixels. */
function penFor(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  return pen;
}

/** The unit nearest to a point, if it is within a few pixels. One that has changed wins a near tie. */
function unitNear([x, z], states) {
  let [best, least] = [null, 8];
  for (let unit = 0; unit < unitCount; unit++) {
    const at = unitAt(unit);
    const [dx, dz, cos, sin] = [x - at.x, z - at.z, Math.cos(at.yaw), Math.sin(at.yaw)];
    const outside = Math.hypot(Math.max(Math.abs(dx * cos + dz * sin) - at.halfLength, 0), Math.max(Math.abs(dz * cos - dx * sin) - at.halfWidth, 0));
    const pixels = outside * camera.scale + Math.hypot(dx, dz) * 1e-3 - (states.has(unit) ? 2 : 0);
    if (pixels < least) [best, least] = [unit, pixels];
  }
  return best;
}

function drawBackground(pen, canvas) {
  Object.assign(pen, { strokeStyle: "#dcdfd8", fillStyle: "#e4ddd0", lineWidth: Math.max(1, 6 * camera.scale), lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const route of data.routes) route.forEach(([x, z], index) => pen[index ? "lineTo" : "moveTo"](...toScreen(canvas, x, z)));
  pen.stroke();
  for (const [x, z, farX, farZ] of data.walls) pen.fillRect(...toScreen(canvas, x, z), (farX - x) * camera.scale, (farZ - z) * camera.scale);
}

/** Never smaller than `least` pixels from its middle, so that a post shows from afar. */
function drawUnit(pen, [width, height], unit, least) {
  const at = 6 * unit;
  const x = (data.units[at] - camera.x) * camera.scale + width / 2;
  const y = (data.units[at + 1] - camera.z) * camera.scale + height / 2;
  const along = Math.max(data.units[at + 2] * camera.scale, least);
  const across = Math.max(data.units[at + 3] * camera.scale, least);
  const reach = along + across;
  if (x < -reach || y < -reach || x > width + reach || y > height + reach) return;
  if (reach === 2 * least) return pen.fillRect(x - least, y - least, reach, reach);
  pen.save();
  pen.translate(x, y);
  pen.rotate(data.units[at + 4]);
  pen.fillRect(-along, -across, 2 * along, 2 * across);
  pen.restore();
}

function drawCar(pen, canvas, { pose: [x, z, yaw], name }) {
  const [[left, top], size] = [toScreen(canvas, x, z), Math.max(camera.scale, 3)];
  const reach = 2.4 * size;
  if (left < -reach || top < -reach || left > canvas.clientWidth + reach || top > canvas.clientHeight + reach) return;
  const side = left > canvas.clientWidth - reach - 60 ? -1 : 1;
  const label = [name, left + side * reach, top - 1.5 * size];
  pen.save();
  Object.assign(pen, { fillStyle: COLOURS.car, strokeStyle: "#fff", lineWidth: 3, textAlign: side < 0 ? "right" : "left" });
  pen.strokeText(...label);
  pen.fillText(...label);
  pen.lineWidth = 1;
  pen.translate(left, top);
  pen.rotate(yaw);
  pen.beginPath();
  for (const [along, across] of [[-2.2, -0.9], [1.2, -0.9], [2.2, 0], [1.2, 0.9], [-2.2, 0.9]]) pen.lineTo(along * size, across * size);
  pen.closePath();
  pen.fill();
  pen.stroke();
  pen.restore();
}

function drawScale(pen, height) {
  const metres = 10 ** Math.floor(Math.log10(160 / camera.scale));
  pen.fillStyle = "#1d2530";
  pen.fillRect(10, height - 12, metres * camera.scale, 2);
  pen.fillText(`${metres} m`, 10, height - 17);
}

function drawMap(canvas, states, cars, chosen) {
  const [pen, size] = [penFor(canvas), [canvas.clientWidth, canvas.clientHeight]];
  drawBackground(pen, canvas);
  pen.fillStyle = COLOURS.standing;
  const least = Math.min(2, 0.6 + camera.scale / 4);
  for (let unit = 0; unit < unitCount; unit++) if (!states.has(unit)) drawUnit(pen, size, unit, least);
  for (const shown of ["damaged", "broken", "predicted", "rolled back"]) {
    pen.fillStyle = COLOURS[shown];
    for (const [unit, state] of states) if (state === shown) drawUnit(pen, size, unit, 2.5);
  }
  cars.filter((car) => car.pose).forEach((car) => drawCar(pen, canvas, car));
  if (chosen !== null) {
    const { x, z, halfLength, halfWidth } = unitAt(chosen);
    Object.assign(pen, { strokeStyle: "#1d2530", lineWidth: 1.5 });
    pen.beginPath();
    pen.arc(...toScreen(canvas, x, z), Math.hypot(halfLength, halfWidth) * camera.scale + 7, 0, 2 * Math.PI);
    pen.stroke();
  }
  drawScale(pen, size[1]);
}
