//! How the process ends on Linux.

use std::ffi::{c_int, c_void};
use std::ptr;

/// The window library has a thread that reads the keyboard and can't be stopped. A key that moves during the exit, such
/// as the one that chose Quit, would lead it to a lock that libX11's destructor has freed.
///
/// Exit handlers run newest first and the destructors last, so this is called early: later handlers still run.
#[expect(unsafe_code, reason = "the standard library can't end a process without its libraries' destructors")]
pub fn skip_destructors() {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        safe fn _exit(status: c_int) -> !;
    }
    extern "C" fn end(status: c_int, _: *mut c_void) {
        _exit(status);
    }
    // SAFETY: these are glibc's signatures, and the handler never reads its argument.
    unsafe { on_exit(end, ptr::null_mut()) };
}
