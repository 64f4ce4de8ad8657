//! Both ends of the channel between a gate and the approval window.
//!
//! Each request has a connection of its own, so it is withdrawn however its gate ends, and refused however the
//! window's process does.

mod channel;
mod desk;
mod launch;
mod window;

pub use desk::{AnswerError, Desk, DeskError, Request};
pub use keylend_gate::{Decision, Prompt};
pub use launch::has_display;
pub use window::Window;
