//! The settings that WebKitGTK takes from the environment.

use std::path::Path;

const WITHOUT_MEMORY_MONITOR: &str = "WEBKIT_DISABLE_MEMORY_PRESSURE_MONITOR";
const WITHOUT_GL: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
/// Later releases reworked drawing without GL, and Keylend has not been run on them.
const NEWEST_TRIED: (u32, u32) = (2, 50);

/// To be called before any thread is started.
pub fn configure() {
    // It would measure memory every few seconds for ever, to know when to empty caches that our pages hardly fill.
    switch_on(WITHOUT_MEMORY_MONITOR);
    // It would emulate a graphics card, which is slower than drawing directly. In this mode a video or a view
    // transition would crash it, and our pages have neither.
    if tauri::webview_version().is_ok_and(|version| is_tried(&version)) && !Path::new("/dev/dri").exists() {
        switch_on(WITHOUT_GL);
    }
}

/// Unless the person has set it.
fn switch_on(variable: &str) {
    if std::env::var_os(variable).is_none() {
        #[expect(unsafe_code, reason = "WebKit has no other setting that comes in time")]
        // SAFETY: no other thread has been started yet, so nothing reads the environment meanwhile.
        unsafe {
            std::env::set_var(variable, "1");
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
