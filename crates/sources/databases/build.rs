//! Previews need SQLite's pre-update hook, which `.cargo/config.toml` switches on. `cargo install --git` ignores that
//! file, so then SQLite is compiled here with the hook. The linker meets this copy first, and leaves the other out.
#![allow(clippy::print_stdout, reason = "that is how a build script speaks to Cargo")]

use std::env;
use std::path::Path;

const HOOK: &str = "SQLITE_ENABLE_PREUPDATE_HOOK";
/// Those of libsqlite3-sys that a database or a query can depend on, and those of `.cargo/config.toml`.
const OPTIONS: [(&str, &str); 16] = [
    (HOOK, "1"),
    ("SQLITE_DEFAULT_FOREIGN_KEYS", "1"),
    ("SQLITE_DEFAULT_MEMSTATUS", "0"),
    ("SQLITE_DEFAULT_PCACHE_INITSZ", "0"),
    ("SQLITE_ENABLE_API_ARMOR", "1"),
    ("SQLITE_ENABLE_COLUMN_METADATA", "1"),
    ("SQLITE_ENABLE_DBSTAT_VTAB", "1"),
    ("SQLITE_ENABLE_FTS3", "1"),
    ("SQLITE_ENABLE_FTS3_PARENTHESIS", "1"),
    ("SQLITE_ENABLE_FTS5", "1"),
    ("SQLITE_ENABLE_RTREE", "1"),
    ("SQLITE_ENABLE_STAT4", "1"),
    ("SQLITE_SOUNDEX", "1"),
    ("SQLITE_THREADSAFE", "1"),
    ("SQLITE_USE_URI", "1"),
    ("HAVE_USLEEP", "1"),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=LIBSQLITE3_FLAGS");
    if env::var("LIBSQLITE3_FLAGS").is_ok_and(|flags| flags.contains(HOOK)) {
        return Ok(());
    }
    let mut build = cc::Build::new();
    build.file(Path::new(&env::var("DEP_SQLITE3_INCLUDE")?).join("sqlite3.c")).warnings(false);
    for (name, value) in OPTIONS {
        build.define(name, value);
    }
    Ok(build.try_compile("sqlite3_with_hook")?)
}
