//! Text files as editors and spreadsheets save them, and errors that point into them.

mod decode;
mod json;
mod toml;

pub(crate) use decode::TextFile;

/// Serde's message in words that a designer knows.
fn plain_words(message: &str) -> String {
    const WORDS: [(&str, &str); 14] = [
        ("invalid type: ", "found "),
        ("invalid value: ", "found "),
        ("missing field", "missing key"),
        ("duplicate field", "duplicate key"),
        ("found sequence", "found a list"),
        ("found map", "found a set of keys"),
        ("floating point", "number"),
        ("expected a sequence", "expected a list"),
        ("expected a boolean", "expected true or false"),
        ("expected f32", "expected a number"),
        ("expected f64", "expected a number"),
        ("expected u8", "expected a small whole number, 0 or more"),
        ("expected u32", "expected a whole number, 0 or more"),
        ("expected u64", "expected a whole number, 0 or more"),
    ];
    // A message can quote a value of any length.
    let clipped: String = message.chars().filter(|c| !c.is_control()).take(400).collect();
    WORDS.iter().fold(clipped, |text, (from, to)| text.replace(from, to))
}

/// Advice on what word processors do to a line.
fn typography_hint(line: &str) -> Option<&'static str> {
    if line.contains(['“', '”', '‘', '’', '„']) {
        return Some("use straight quotes, not curly ones");
    }
    if line.contains(['−', '–']) {
        return Some("use a plain hyphen for a minus sign");
    }
    line.contains('\u{a0}').then_some("there is a no-break space here; use a plain one")
}

fn with_hint(message: String, hint: Option<&str>) -> String {
    match hint {
        Some(hint) => format!("{message}; {hint}"),
        None => message,
    }
}
