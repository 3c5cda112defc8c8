//! The program, run as a user runs it.

mod check;
mod fracture;
mod support;
