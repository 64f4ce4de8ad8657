//! Starting at login. The system's own entry is the only record of whether it is on.

use std::path::Path;

use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};
use keylend_owner::Problem;

use crate::app::instance_suffix;
use crate::backend::Backend;

pub fn is_on(backend: &Backend) -> Result<bool, Problem> {
    entry(backend)?.is_enabled().map_err(unchangeable)
}

/// Returns whether it was on before.
pub fn set(backend: &Backend, on: bool) -> Result<bool, Problem> {
    let (was_on, entry) = (is_on(backend)?, entry(backend)?);
    match (on, was_on) {
        (true, _) => entry.enable(),
        (false, true) => entry.disable(),
        (false, false) => Ok(()),
    }
    .map_err(unchangeable)?;
    Ok(was_on)
}

fn entry(backend: &Backend) -> Result<AutoLaunch, Problem> {
    let program = backend.desktop_program();
    let mut arguments = vec!["--background".to_owned()];
    if !backend.has_default_home() {
        arguments.extend(["--home".to_owned(), word(backend.home())?]);
    }
    AutoLaunchBuilder::new()
        .set_app_name(&format!("Keylend{}", instance_suffix(backend.home())))
        .set_app_path(&word(program)?)
        .set_args(&arguments)
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()
        .map_err(unchangeable)
}

/// The library quotes for every system but Windows.
fn word(path: &Path) -> Result<String, Problem> {
    let text = path.to_str().ok_or_else(|| unchangeable(format!("{} is not a usable name", path.display())))?;
    Ok(if cfg!(windows) { format!("\"{text}\"") } else { text.to_owned() })
}

fn unchangeable(cause: impl std::fmt::Display) -> Problem {
    Problem::failed(format!("Keylend couldn't reach this computer's list of programs that start at login: {cause}."))
}
