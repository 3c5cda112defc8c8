//! Where in a file something is.

use std::fmt;

/// Where in a file an error or a warning points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The file as a whole.
    #[default]
    WholeFile,
    /// A spot in a text file.
    #[non_exhaustive]
    Text {
        /// Counted from 1.
        line: u32,
        /// In characters, counted from 1.
        column: u32,
    },
    /// A row of a table.
    #[non_exhaustive]
    Row {
        /// The line of the file on which it starts, counted from 1.
        row: u32,
        /// The heading of the column, if one cell is meant.
        column: Option<String>,
    },
    /// A node of a glTF file.
    #[non_exhaustive]
    Node {
        /// Its index among the file's nodes.
        index: u32,
        /// Its name, which may be empty.
        name: String,
    },
    /// Another part of a file, such as `accessors[3]` or `props.bench`.
    Part(String),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WholeFile => Ok(()),
            Self::Text { line, column } => write!(f, "line {line}, column {column}"),
            Self::Row { row, column: None } => write!(f, "row {row}"),
            Self::Row { row, column: Some(column) } => write!(f, "row {row}, column `{column}`"),
            Self::Node { index, name } if name.is_empty() => write!(f, "node {index}"),
            Self::Node { index, name } => write!(f, "node {index} `{name}`"),
            Self::Part(part) => f.write_str(part),
        }
    }
}
