//! The testkit's own tests, and the core's under the testkit.

mod link;
mod scenes;
