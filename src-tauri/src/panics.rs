//! GTK panics when it has no display, and the tray when its library is missing. Neither offers a way to ask first.

use std::panic::{self, AssertUnwindSafe};

/// Returns `None` if `attempt` panicked, and logs why. For start-up only: it swaps the process's panic hook.
pub fn contain<T>(attempt: impl FnOnce() -> T) -> Option<T> {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| tracing::warn!("{}", panic.payload_as_str().unwrap_or("no reason given"))));
    let outcome = panic::catch_unwind(AssertUnwindSafe(attempt));
    panic::set_hook(usual_hook);
    outcome.ok()
}
