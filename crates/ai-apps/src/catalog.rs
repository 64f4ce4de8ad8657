//! The AI apps that Keylend knows.

use crate::app::AiApp;
use crate::machine::Os::{Linux, Mac, Windows};
use crate::machine::Place::{Home, LocalAppData, Root, Settings};
use crate::processes::Executable;

pub static APPS: &[AiApp] = &[AiApp {
    id: "claude-desktop",
    name: "Claude Desktop",
    maker: "Anthropic",
    config: Settings("Claude/claude_desktop_config.json"),
    servers_key: "mcpServers",
    windows_package: Some("Claude_pzs8sxrjxfjjc"),
    programs: &[
        (Linux, Root("usr/bin/claude-desktop")),
        (Mac, Root("Applications/Claude.app")),
        (Mac, Home("Applications/Claude.app")),
        (Windows, LocalAppData("AnthropicClaude")),
    ],
    // Claude Code's command is called `claude` too, so on macOS and Windows the folder decides.
    executables: &[
        Executable { os: Linux, folder: "/", name: "claude-desktop" },
        Executable { os: Linux, folder: "/claude-desktop/", name: "electron" },
        Executable { os: Mac, folder: "/Claude.app/Contents/MacOS/", name: "Claude" },
        Executable { os: Windows, folder: "/windowsapps/claude_", name: "claude.exe" },
        Executable { os: Windows, folder: "/anthropicclaude/", name: "claude.exe" },
    ],
}];

/// The app that the command line calls `id`.
pub fn find(id: &str) -> Option<&'static AiApp> {
    APPS.iter().find(|app| app.id == id)
}
