//! The measured rows, as a table or as JSON.

use serde_json::{Map, Value, json};

/// The middle and the bad end of some samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub median: f64,
    /// None for a figure that does not vary.
    pub p99: Option<f64>,
}

impl Figure {
    pub fn exact(value: f64) -> Self {
        Self { median: value, p99: None }
    }

    /// In milliseconds. With fewer than a hundred samples, the p99 is the worst.
    pub fn of_seconds(samples: &[f64]) -> Self {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let rank = |percent: usize| sorted[(sorted.len() * percent).div_ceil(100) - 1] * 1e3;
        Self { median: rank(50), p99: Some(rank(99)) }
    }
}

pub struct Row {
    pub name: String,
    /// What was measured, for the performance page. The rows that the plot shows have none.
    pub work: Option<String>,
    pub unit: &'static str,
    pub ours: Figure,
    pub peer: Option<Figure>,
}

impl Row {
    /// A time of ours alone, from samples in seconds.
    pub fn time(name: impl Into<String>, ours: &[f64]) -> Self {
        let ours = Figure::of_seconds(ours);
        Self { name: name.into(), work: None, unit: "ms", ours, peer: None }
    }

    pub fn of(self, work: impl Into<String>) -> Self {
        Self { work: Some(work.into()), ..self }
    }

    /// How many times less than the peer's our median is.
    pub fn ratio(&self) -> Option<f64> {
        self.peer.map(|peer| peer.median / self.ours.median)
    }

    /// With the peer's samples, in seconds.
    pub fn beside(self, peer: &[f64]) -> Self {
        Self { peer: Some(Figure::of_seconds(peer)), ..self }
    }

    pub fn size(name: &str, unit: &'static str, ours: f64, peer: f64) -> Self {
        Self {
            name: name.to_owned(),
            work: None,
            unit,
            ours: Figure::exact(ours),
            peer: Some(Figure::exact(peer)),
        }
    }
}

pub fn json(rows: &[Row]) -> Value {
    let entry = |row: &Row| {
        let figures = json!({
            "ours": row.ours.median,
            "peer": row.peer.map(|peer| peer.median),
            "unit": row.unit,
            "ours_p99": row.ours.p99,
            "peer_p99": row.peer.and_then(|peer| peer.p99),
        });
        (row.name.clone(), figures)
    };
    rows.iter().map(entry).collect::<Map<_, _>>().into()
}

pub fn table(rows: &[Row]) -> String {
    let line = |[name, unit, ours, ours_p99, peer, peer_p99, ratio]: [&str; 7]| {
        let line = format!(
            "{name:<20}{unit:<11}{ours:>10}{ours_p99:>10}{peer:>10}{peer_p99:>10}{ratio:>11}"
        );
        format!("{}\n", line.trim_end())
    };
    let cell = |value: Option<f64>| value.map(rounded).unwrap_or_default();
    let mut table = line(["row", "unit", "ours", "p99", "peer", "p99", "better by"]);
    for row in rows {
        let ratio = row.ratio().map(|ratio| format!("{}x", rounded(ratio)));
        table += &line([
            &row.name,
            row.unit,
            &rounded(row.ours.median),
            &cell(row.ours.p99),
            &cell(row.peer.map(|peer| peer.median)),
            &cell(row.peer.and_then(|peer| peer.p99)),
            &ratio.unwrap_or_default(),
        ]);
    }
    table
}

/// To three significant digits, or to a whole number if that has more.
pub fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_ranks_among_the_samples() {
        let samples: Vec<f64> = (1..=200).rev().map(f64::from).collect();
        let figure = Figure::of_seconds(&samples);
        assert_eq!((figure.median, figure.p99), (100e3, Some(198e3)));
        assert_eq!(Figure::of_seconds(&[3.0, 1.0, 2.0]).p99, Some(3e3));
    }

    #[test]
    fn the_table_gives_the_ratio_of_the_medians() {
        let table = table(&[Row::time("sweep", &[5e-5]).beside(&[6e-4])]);
        let cells: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().collect();
        assert_eq!(cells, ["sweep", "ms", "0.0500", "0.0500", "0.600", "0.600", "12.0x"]);
    }
}
