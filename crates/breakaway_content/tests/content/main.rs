//! Levels from code and from files, through the public API.

mod layouts;
