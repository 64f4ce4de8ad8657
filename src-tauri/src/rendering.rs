//! How pages are drawn on a Linux computer that has no graphics card, such as a virtual machine or a remote desktop.

use std::path::Path;

const WITHOUT_GL: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
/// Later releases reworked what this leads to, and Keylend has not been run on them.
const NEWEST_TRIED: (u32, u32) = (2, 50);

/// WebKit would emulate a card, which is slower than drawing directly. In this mode a video or a view transition would
/// crash it, and our pages have neither. To be called before any thread is started.
pub fn choose() {
    let is_tried = tauri::webview_version().is_ok_and(|version| is_tried(&version));
    if is_tried && !Path::new("/dev/dri").exists() && std::env::var_os(WITHOUT_GL).is_none() {
        #[expect(unsafe_code, reason = "WebKit's own setting comes too late, when the emulator has been loaded")]
        // SAFETY: no other thread has been started yet, so nothing reads the environment meanwhile.
        unsafe {
            std::env::set_var(WITHOUT_GL, "1");
        }
    }
}

fn is_tried(version: &str) -> bool {
    let mut numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
    numbers.next().zip(numbers.next()).is_some_and(|release| release <= NEWEST_TRIED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_or_unknown_webkit_is_left_to_its_defaults() {
        assert!(is_tried("2.50.6") && is_tried("2.9.0"));
        assert!(!is_tried("2.52.0") && !is_tried("3.0.0") && !is_tried(""));
    }
}
