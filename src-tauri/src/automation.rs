//! Only a person approves, so nothing in the environment may open a release build's webviews to remote control.

use std::ffi::OsStr;

/// Whole families, because each webview release adds members. They switch on WebDriver, an inspector or a debugging
/// port, or load other code into the page's process.
const FORBIDDEN_PREFIXES: &[&str] = &[
    "TAURI_AUTOMATION",
    "TAURI_WEBVIEW_",
    "WEBKIT_INSPECTOR",
    "WEBKIT_INJECTED_BUNDLE",
    "WEBKIT_EXEC_PATH",
    "WEBVIEW2_",
    "COREWEBVIEW2_",
    "GTK_DEBUG",
    "JSC_",
];

/// Must be the first thing that `main` does.
pub fn disable_in_release() {
    if cfg!(debug_assertions) {
        return;
    }
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_forbidden(name)) {
        #[expect(unsafe_code, reason = "the webview libraries take these settings from the environment alone")]
        // SAFETY: no other thread has been started yet, so nothing reads the environment meanwhile.
        unsafe {
            std::env::remove_var(name);
        }
    }
}

fn is_forbidden(name: &OsStr) -> bool {
    // Windows ignores case in these names.
    let name = name.to_string_lossy().to_ascii_uppercase();
    FORBIDDEN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_person_approves_so_automation_and_inspector_variables_go() {
        for name in [
            "TAURI_WEBVIEW_AUTOMATION",
            "WEBKIT_INSPECTOR_SERVER",
            "WEBKIT_INSPECTOR_HTTP_SERVER",
            "WEBKIT_INJECTED_BUNDLE_PATH",
            "WEBVIEW2_ADDITIONAL_BROWSER_ARGUMENTS",
            "WebView2_Pipe_For_Script_Debugger",
        ] {
            assert!(is_forbidden(name.as_ref()), "{name}");
        }
    }

    #[test]
    fn display_and_rendering_variables_stay() {
        for name in ["DISPLAY", "KEYLEND_HOME", "GTK_THEME", "WEBKIT_DISABLE_DMABUF_RENDERER"] {
            assert!(!is_forbidden(name.as_ref()), "{name}");
        }
    }
}
