//! The AI apps that Keylend knows.

use serde_json::json;

use crate::ENTRY_NAME;
use crate::app::{AiApp, CommandKey};
use crate::machine::Os::{Linux, Mac, Windows};
use crate::machine::Override::{Pointer, Variable};
use crate::machine::Place::{self, Each, Home, LocalAppData, Root, Settings, Xdg};
use crate::processes::Executable::{Anywhere, On};
use crate::servers::Expansion;
use crate::syntax::Syntax;

/// What most apps have in common. Where an app's tolerance is unknown, strict JSON is safe.
const USUAL: AiApp = AiApp {
    id: "",
    name: "",
    maker: "",
    reader: "the AI provider that it is set to use",
    must_quit: false,
    to_reload: "Quit it and open it again.",
    overrides: &[],
    candidates: &[],
    config: Home(""),
    syntax: Syntax::Json,
    servers_key: "mcpServers",
    inner_key: None,
    command_key: CommandKey::Program("command"),
    extras: || json!({}),
    expansion: Expansion::None,
    passes_environment: true,
    tool_switches: None,
    windows_package: None,
    programs: &[],
    command: None,
    executables: &[],
};

const NEW_SESSION: &str = "Leave it and start it again.";
const WINDSURF: Place = Home(".codeium/windsurf/mcp_config.json");
const DEVIN: Place =
    Each(&[Xdg("devin/mcp_config.json"), Xdg("devin/mcp_config.json"), Settings("devin/mcp_config.json")]);
const CLINE: Place = Home(".cline/data/settings/cline_mcp_settings.json");
const OPENCODE: Place = Xdg("opencode/opencode.json");

pub static APPS: &[AiApp] = &[
    AiApp {
        id: "claude-desktop",
        name: "Claude Desktop",
        maker: "Anthropic",
        reader: "Anthropic",
        must_quit: true,
        to_reload: "Quit it fully, from its menu or the tray, and open it again.",
        config: Settings("Claude/claude_desktop_config.json"),
        passes_environment: false,
        windows_package: Some("Claude_pzs8sxrjxfjjc"),
        programs: &[
            (Linux, Root("usr/bin/claude-desktop")),
            (Mac, Root("Applications/Claude.app")),
            (Mac, Home("Applications/Claude.app")),
            (Windows, LocalAppData("AnthropicClaude")),
        ],
        // Claude Code's command is called `claude` too, so on macOS and Windows the folder decides.
        executables: &[
            On(Linux, "/", "claude-desktop"),
            On(Linux, "/claude-desktop/", "electron"),
            On(Mac, "/Claude.app/Contents/MacOS/", "Claude"),
            On(Windows, "/windowsapps/claude_", "claude"),
            On(Windows, "/anthropicclaude/", "claude"),
        ],
        ..USUAL
    },
    AiApp {
        id: "claude-code",
        name: "Claude Code",
        maker: "Anthropic",
        reader: "Anthropic",
        to_reload: NEW_SESSION,
        overrides: &[Variable("CLAUDE_CONFIG_DIR", ".claude.json")],
        config: Home(".claude.json"),
        extras: || json!({"type": "stdio"}),
        expansion: Expansion::Braced,
        command: Some("claude"),
        executables: &[
            Anywhere("/claude/versions/", "*"),
            Anywhere("/claude-code", "claude"),
            Anywhere("/bin/", "claude"),
        ],
        ..USUAL
    },
    AiApp {
        id: "cursor",
        name: "Cursor",
        maker: "Anysphere",
        reader: "Anysphere and the AI provider that it is set to use",
        config: Home(".cursor/mcp.json"),
        extras: || json!({"type": "stdio"}),
        expansion: Expansion::Editor,
        programs: &[(Mac, Root("Applications/Cursor.app")), (Windows, LocalAppData("Programs/cursor"))],
        command: Some("cursor"),
        executables: &[Anywhere("/", "cursor"), On(Mac, "/Cursor.app/Contents/MacOS/", "*")],
        ..USUAL
    },
    AiApp {
        id: "vscode",
        name: "VS Code",
        maker: "Microsoft",
        reader: "GitHub and the AI provider that it is set to use",
        to_reload: "Send a new chat message, and trust Keylend if it asks.",
        config: Settings("Code/User/mcp.json"),
        syntax: Syntax::Jsonc,
        servers_key: "servers",
        extras: || json!({"type": "stdio"}),
        expansion: Expansion::Editor,
        programs: &[
            (Mac, Root("Applications/Visual Studio Code.app")),
            (Windows, LocalAppData("Programs/Microsoft VS Code")),
        ],
        command: Some("code"),
        executables: &[Anywhere("/", "code"), On(Mac, "/Visual Studio Code.app/Contents/MacOS/", "*")],
        ..USUAL
    },
    AiApp {
        id: "windsurf",
        name: "Windsurf",
        maker: "Cognition",
        reader: "Cognition and the AI provider that it is set to use",
        candidates: &[DEVIN, WINDSURF],
        config: WINDSURF,
        expansion: Expansion::Editor,
        programs: &[(Mac, Root("Applications/Windsurf.app")), (Windows, LocalAppData("Programs/Windsurf"))],
        command: Some("windsurf"),
        executables: &[
            Anywhere("/", "windsurf"),
            Anywhere("/", "devin"),
            On(Mac, "/Windsurf.app/Contents/MacOS/", "*"),
            On(Mac, "/Devin.app/Contents/MacOS/", "*"),
        ],
        ..USUAL
    },
    AiApp {
        id: "zed",
        name: "Zed",
        maker: "Zed Industries",
        overrides: &[Variable("FLATPAK_XDG_CONFIG_HOME", "zed/settings.json")],
        config: Each(&[Xdg("zed/settings.json"), Home(".config/zed/settings.json"), Settings("Zed/settings.json")]),
        syntax: Syntax::Jsonc,
        servers_key: "context_servers",
        programs: &[
            (Linux, Home(".local/zed.app")),
            (Mac, Root("Applications/Zed.app")),
            (Windows, LocalAppData("Programs/Zed")),
        ],
        executables: &[On(Linux, "/", "zed-editor"), On(Mac, "/Zed.app/", "zed"), On(Windows, "/", "zed")],
        ..USUAL
    },
    AiApp {
        id: "codex",
        name: "Codex",
        maker: "OpenAI",
        reader: "OpenAI",
        to_reload: NEW_SESSION,
        overrides: &[Variable("CODEX_HOME", "config.toml")],
        config: Home(".codex/config.toml"),
        syntax: Syntax::Toml,
        servers_key: "mcp_servers",
        passes_environment: false,
        // Codex passes on only the variables that are named, and its time-outs have changed between versions.
        extras: || {
            json!({
                "env_vars": ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"],
                "startup_timeout_sec": 30,
                "tool_timeout_sec": 300,
            })
        },
        programs: &[(Mac, Root("Applications/Codex.app"))],
        command: Some("codex"),
        executables: &[Anywhere("/", "codex")],
        ..USUAL
    },
    AiApp {
        id: "gemini-cli",
        name: "Gemini CLI",
        maker: "Google",
        reader: "Google",
        to_reload: "Leave it and start it again, in a folder that you have told it to trust.",
        overrides: &[Variable("GEMINI_CLI_HOME", ".gemini/settings.json")],
        config: Home(".gemini/settings.json"),
        syntax: Syntax::CommentedJson,
        expansion: Expansion::Shell,
        command: Some("gemini"),
        executables: &[Anywhere("/", "gemini"), Anywhere("/@google/gemini-cli/", "*")],
        ..USUAL
    },
    AiApp {
        id: "cline",
        name: "Cline",
        maker: "Cline",
        to_reload: "Start a new task.",
        overrides: &[
            Variable("CLINE_MCP_SETTINGS_PATH", ""),
            Variable("CLINE_DATA_DIR", "settings/cline_mcp_settings.json"),
            Variable("CLINE_DIR", "data/settings/cline_mcp_settings.json"),
        ],
        candidates: &[
            CLINE,
            Settings("Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
        ],
        config: CLINE,
        expansion: Expansion::Editor,
        command: Some("cline"),
        executables: &[Anywhere("/", "cline")],
        ..USUAL
    },
    AiApp {
        id: "lm-studio",
        name: "LM Studio",
        maker: "Element Labs",
        reader: "the model that it is set to use",
        overrides: &[Pointer(".lmstudio-home-pointer", "mcp.json")],
        candidates: &[Home(".cache/lm-studio/mcp.json")],
        config: Home(".lmstudio/mcp.json"),
        programs: &[(Mac, Root("Applications/LM Studio.app")), (Windows, LocalAppData("Programs/LM Studio"))],
        executables: &[On(Linux, "/", "lm-studio"), On(Mac, "/", "LM Studio"), On(Windows, "/", "lm studio")],
        ..USUAL
    },
    AiApp {
        id: "goose",
        name: "Goose",
        maker: "Block",
        overrides: &[Variable("GOOSE_PATH_ROOT", "config/config.yaml")],
        config: Each(&[Xdg("goose/config.yaml"), Xdg("goose/config.yaml"), Settings("Block/goose/config/config.yaml")]),
        syntax: Syntax::Yaml,
        servers_key: "extensions",
        command_key: CommandKey::Program("cmd"),
        extras: || json!({"type": "stdio", "name": ENTRY_NAME, "enabled": true, "envs": {}, "env_keys": [], "timeout": 300}),
        // A well-known database tool is called `goose` too, so its command proves nothing.
        programs: &[(Mac, Root("Applications/Goose.app"))],
        executables: &[Anywhere("/", "goosed"), Anywhere("/.local/bin/", "goose")],
        ..USUAL
    },
    AiApp {
        id: "opencode",
        name: "OpenCode",
        maker: "Anomaly",
        to_reload: NEW_SESSION,
        candidates: &[OPENCODE, Xdg("opencode/opencode.jsonc")],
        config: OPENCODE,
        syntax: Syntax::Jsonc,
        servers_key: "mcp",
        inner_key: Some("servers"),
        command_key: CommandKey::Words,
        // Both generations take an entry to be on unless it says otherwise, and they spell that differently.
        extras: || json!({"type": "local"}),
        expansion: Expansion::OpenCode,
        tool_switches: Some("tools"),
        command: Some("opencode"),
        executables: &[Anywhere("/", "opencode")],
        ..USUAL
    },
];

/// The app that the command line calls `id`.
pub fn find(id: &str) -> Option<&'static AiApp> {
    APPS.iter().find(|app| app.id == id)
}
