//! Links release builds for Linux with `layout.ld`, which puts the functions that a server runs side by side.
//! The kernel pages code in by the 64 KiB or more, so scattered they bring most of the program into memory.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=layout.ld");
    let given = |name: &str| env::var(name).unwrap_or_default();
    if given("CARGO_CFG_TARGET_OS") == "linux" && given("OPT_LEVEL") == "3" {
        println!("cargo::rustc-link-arg-bins=-T{}/layout.ld", given("CARGO_MANIFEST_DIR"));
        if given("CARGO_CFG_TARGET_ENV") == "gnu" {
            // The unwinder is then no library to load at each start.
            println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
        }
    }
}
