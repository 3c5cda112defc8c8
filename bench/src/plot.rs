//! The growth rows as an SVG: three charts side by side, on one logarithmic scale of time.

use crate::report::{Figure, Row, rounded};

const CHART_WIDTH: f64 = 250.0;
const GAP: f64 = 50.0;
const LEFT: f64 = 80.0;
const TOP: f64 = 70.0;
const BOTTOM: f64 = 330.0;
/// The scale's ends, as powers of ten of a millisecond.
const DECADES: [i32; 2] = [-2, 2];
const FRAME_MS: f64 = 1000.0 / 60.0;
const MEDIAN: &str = "#1b6ca8";
const P99: &str = "#d9822b";

/// The prefix of each chart's rows, and its title.
const CHARTS: [(&str, &str); 3] = [
    ("units", "256 cars, one set"),
    ("sets", "256 cars, the million split up"),
    ("clients", "50 breaks and 50 respawns a tick"),
];

pub fn growth(rows: &[Row]) -> String {
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 970 390" width="970" height="390" font-family="sans-serif" font-size="12">"#.to_owned(),
        r#"<rect width="970" height="390" fill="white"/>"#.to_owned(),
        text([LEFT, 26.0], "start", "black", r#"<tspan font-size="16" font-weight="bold">A server's tick</tspan>"#),
        text([LEFT + 170.0, 26.0], "start", MEDIAN, "● median, in ms"),
        text([LEFT + 290.0, 26.0], "start", P99, "● p99"),
    ];
    for decade in DECADES[0]..=DECADES[1] {
        let ms = 10f64.powi(decade);
        parts.push(text([LEFT - 10.0, height_of(ms) + 4.0], "end", "#555", &format!("{ms} ms")));
    }
    for (index, (prefix, title)) in (0..).zip(CHARTS) {
        let point = |row: &Row| {
            Some((row.name.strip_prefix(prefix)?.strip_prefix('_')?.parse().ok()?, row.ours))
        };
        let points: Vec<_> = rows.iter().filter_map(point).collect();
        let left = LEFT + f64::from(index) * (CHART_WIDTH + GAP);
        parts.push(text([left + CHART_WIDTH / 2.0, TOP - 12.0], "middle", "black", title));
        parts.push(text([left + CHART_WIDTH / 2.0, BOTTOM + 42.0], "middle", "black", prefix));
        chart(left, &points, &mut parts);
    }
    parts.join("\n") + "\n</svg>\n"
}

/// Each count is ten times the one before, so even steps make a logarithmic axis.
fn chart(left: f64, points: &[(u32, Figure)], parts: &mut Vec<String>) {
    let rule = |ms, style: &str| {
        format!(r#"<path d="M{left} {:.1}h{CHART_WIDTH}" {style}/>"#, height_of(ms))
    };
    parts.extend(
        (DECADES[0]..=DECADES[1]).map(|decade| rule(10f64.powi(decade), r##"stroke="#ddd""##)),
    );
    parts.push(rule(FRAME_MS, r##"stroke="#777" stroke-dasharray="4 3""##));
    parts.push(text([left, height_of(FRAME_MS) - 5.0], "start", "#555", "a 60 Hz frame"));

    let x_of = |index: usize| left + CHART_WIDTH * (index as f64 + 0.5) / points.len() as f64;
    let medians: Vec<_> = points.iter().map(|(_, figure)| figure.median).collect();
    let p99s = points.iter().filter_map(|(_, figure)| figure.p99).collect();
    for (color, values) in [(P99, p99s), (MEDIAN, medians)] {
        let dots: Vec<_> =
            values.iter().enumerate().map(|(i, &ms)| (x_of(i), height_of(ms))).collect();
        let line: Vec<_> = dots.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        parts.push(format!(
            r#"<polyline points="{}" fill="none" stroke="{color}" stroke-width="2"/>"#,
            line.join(" ")
        ));
        parts.extend(
            dots.iter().map(|(x, y)| {
                format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{color}"/>"#)
            }),
        );
    }
    for (index, &(count, figure)) in points.iter().enumerate() {
        let count = match count {
            1_000_000.. => format!("{}M", count / 1_000_000),
            1000.. => format!("{}k", count / 1000),
            _ => count.to_string(),
        };
        parts.push(text([x_of(index), BOTTOM + 22.0], "middle", "#555", &count));
        let below_dot = [x_of(index) + 12.0, height_of(figure.median) + 18.0];
        parts.push(text(below_dot, "middle", MEDIAN, &rounded(figure.median)));
    }
}

fn height_of(ms: f64) -> f64 {
    let [low, high] = DECADES.map(f64::from);
    BOTTOM - (ms.log10() - low) / (high - low) * (BOTTOM - TOP)
}

fn text([x, y]: [f64; 2], anchor: &str, color: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{color}">{words}</text>"#)
}
