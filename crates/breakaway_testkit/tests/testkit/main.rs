//! The testkit's own tests, and the core's under the testkit.

mod fuzzing;
mod hostile_authority;
mod link;
mod pair;
mod scenes;
mod tampering;
