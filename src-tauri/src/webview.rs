//! What both windows have in common: they show one of our own pages, and can never leave it.

use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Url, WebviewUrl, WebviewWindowBuilder, Wry};

pub fn confined<'a>(app: &'a AppHandle, label: &str, page: &'static str) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    WebviewWindowBuilder::new(app, label, WebviewUrl::App(page.into()))
        .on_navigation(move |url| is_own_page(url, page))
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .center()
}

fn is_own_page(url: &Url, page: &str) -> bool {
    let (scheme, host) = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    let path = url.path().trim_start_matches('/');
    let path = if path.is_empty() { "index.html" } else { path };
    url.scheme() == scheme && url.host_str() == Some(host) && url.port().is_none() && path == page
}

#[cfg(all(test, not(windows)))]
mod tests {
    use super::*;

    #[test]
    fn a_window_may_load_its_own_page_and_no_other() {
        let allows = |url: &str| is_own_page(&url.parse().unwrap(), "index.html");
        assert!(allows("tauri://localhost"));
        assert!(allows("tauri://localhost/index.html"));
        for url in ["tauri://localhost/approval.html", "http://localhost/", "tauri://elsewhere/", "file:///index.html"]
        {
            assert!(!allows(url), "{url}");
        }
    }
}
