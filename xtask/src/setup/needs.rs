//! What the system must provide. Each is looked for directly, so it counts however it was installed.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::shell;

pub struct Need {
    pub what: &'static str,
    /// Its name on Debian and Ubuntu.
    pub package: &'static str,
    probe: Probe,
}

enum Probe {
    Program(&'static str),
    /// A program that Debian keeps off an ordinary user's `PATH`.
    Server(&'static str),
    Library(&'static str),
    Font(&'static str),
    PythonModule(&'static str),
    RecentNode,
}

use Probe::{Font, Library, Program, PythonModule, RecentNode, Server};

const fn need(package: &'static str, probe: Probe, what: &'static str) -> Need {
    Need { what, package, probe }
}

/// On Windows, Rust's own build tools include one.
pub const COMPILER: &[Need] =
    if cfg!(windows) { &[] } else { &[need("build-essential", Program("cc"), "a C compiler, for SQLite")] };

/// macOS and Windows come with their own web view and tray.
pub const DESKTOP_LIBRARIES: &[Need] = if cfg!(any(windows, target_os = "macos")) {
    &[]
} else {
    &[
        need("pkg-config", Program("pkg-config"), "pkg-config, to find libraries"),
        need("libwebkit2gtk-4.1-dev", Library("webkit2gtk-4.1"), "WebKitGTK 4.1 with its headers, for the window"),
        need(
            "libayatana-appindicator3-dev",
            Library("ayatana-appindicator3-0.1"),
            "Ayatana AppIndicator with its headers, for the tray icon",
        ),
    ]
};

pub const WINDOW_TEST_TOOLS: &[Need] = &[
    need("webkit2gtk-driver", Program("WebKitWebDriver"), "WebKitWebDriver, to drive the window"),
    need("xvfb", Program("Xvfb"), "Xvfb, a display with no screen"),
    need("xauth", Program("xauth"), "xauth, for access to that display"),
    need("dbus-x11", Program("dbus-launch"), "D-Bus, for a private session bus"),
    need("libglib2.0-bin", Program("gdbus"), "gdbus, to use the tray's menu"),
    need("gnome-keyring", Program("gnome-keyring-daemon"), "GNOME Keyring, a real keychain"),
    need("libsecret-tools", Program("secret-tool"), "secret-tool, to look in that keychain"),
    need("openssl", Program("openssl"), "OpenSSL, to make certificates for loopback servers"),
    need("faketime", Program("faketime"), "faketime, to set a program's clock ahead"),
    need("xdotool", Program("xdotool"), "xdotool, to click and type"),
    need("x11-utils", Program("xprop"), "xprop, to inspect windows"),
    need("imagemagick", Program("import"), "ImageMagick, for screenshots"),
    need("openbox", Program("openbox"), "Openbox, a window manager"),
    need("trayer", Program("trayer"), "trayer, a tray"),
    need("sqlite3", Program("sqlite3"), "the SQLite shell, to look at databases"),
    need("fonts-inter", Font("Inter"), "the Inter font, for screenshots"),
    need("fonts-noto-core", Font("Noto Sans"), "the Noto fonts, for other scripts"),
];

/// Tests start their own servers. MariaDB's core packages set up no service; PostgreSQL has no such package.
pub const DATABASE_SERVERS: &[Need] = &[
    need("postgresql", Server("initdb"), "PostgreSQL (the tests don't use its system service, which you may disable)"),
    need("mariadb-server-core", Server("mariadbd"), "the MariaDB server"),
    need("mariadb-client-core", Program("mariadb"), "the MariaDB client"),
    need("util-linux", Program("setpriv"), "setpriv, to end those servers with their parent"),
];

pub const NAMESPACE_TOOLS: &[Need] = &[
    need("util-linux", Program("unshare"), "unshare, for a network with nothing on it"),
    need("iproute2", Program("ip"), "ip, to give that network its loopback"),
];

pub const COMPARISON_TOOLS: &[Need] = &[
    need("python3-venv", PythonModule("ensurepip"), "Python with venv and pip, to install peers from PyPI"),
    need("sqlite3", Program("sqlite3"), "the SQLite shell, to make a large database"),
];

/// Any npm will do: it only has to fetch a newer Node.js.
pub const NPM: Need = need("npm", Program("npm"), "npm, to fetch Node.js and the window's packages");

pub const RECENT_NODE: Need =
    need("nodejs", RecentNode, "Node.js with npm (20.19 or later 20, 22.13 or later 22, or 24 and up)");

impl Need {
    pub fn is_met(&self) -> bool {
        match self.probe {
            Program(name) => shell::is_on_path(name),
            Server(name) => shell::is_on_path(name) || is_in_server_folder(name),
            Library(name) => shell::ask(Command::new("pkg-config").args(["--exists", name])).is_some(),
            Font(family) => shell::ask(Command::new("fc-list").arg(family)).is_some_and(|found| !found.is_empty()),
            PythonModule(name) => shell::ask(Command::new("python3").args(["-c", &format!("import {name}")])).is_some(),
            RecentNode => super::node::system_node_will_do(),
        }
    }
}

fn is_in_server_folder(program: &str) -> bool {
    let mut postgres_versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    Path::new("/usr/sbin").join(program).is_file()
        || postgres_versions.any(|version| version.path().join("bin").join(program).is_file())
}
