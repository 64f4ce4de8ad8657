//! Starting up, staying alive in the tray, and being the only copy for one state folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::ExitCode;

use keylend_approvals::DeskError;
use keylend_store::Home;
use tauri::{AppHandle, Builder, Context, Manager, RunEvent, Wry};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};

use crate::afar::Afar;
use crate::arguments::{Invocation, Launch};
use crate::backend::Backend;
use crate::changes::Changes;
use crate::checkup::Checkup;
use crate::definitions::LastAttempt;
use crate::drops::Drops;
use crate::jobs::Jobs;
use crate::remembered::Remembered;
use crate::sharing::Sharing;
use crate::{approval_window, commands, main_window, panics, reminders, revocations, tray, undo_records};

const NO_DISPLAY: &str = "Keylend can't open its window, because there is no display. \
    Start it from a desktop, or use the `keylend` command.";

pub fn run(Launch { background, home }: Launch) -> ExitCode {
    let mut context: Context<Wry> = tauri::generate_context!();
    let home = Home::locate(home).map_err(|error| error.to_string());
    if let Ok(home) = &home {
        keylend_store::logging::start(home, "keylend-desktop");
        // The single-instance plugin tells copies apart by this.
        context.config_mut().identifier.push_str(&instance_suffix(home.path()));
    }

    #[cfg(target_os = "linux")]
    crate::pickers::settle_file_types();

    let builder = Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| greet_second_copy(app, arguments)))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_shell::init())
        .invoke_handler(commands::handler())
        .setup(move |app| {
            if let Err(reason) = home.and_then(|home| start(app.handle(), home, background)) {
                give_up(app.handle(), &reason, background);
            }
            Ok(())
        });

    match panics::contain(|| builder.build(context)) {
        Some(Ok(app)) => {
            app.run(on_event);
            return ExitCode::SUCCESS;
        }
        Some(Err(error)) => eprintln!("Keylend couldn't start: {error}"),
        None => eprintln!("{NO_DISPLAY}"),
    }
    ExitCode::FAILURE
}

fn start(app: &AppHandle, home: Home, background: bool) -> Result<(), String> {
    let cannot_start = |error: &dyn std::error::Error| format!("Keylend couldn't start: {error}");

    // The desk comes after the single-instance check. Were it first, two copies starting together could each win one
    // of the two, and both would leave.
    approval_window::open_desk(app, &home).map_err(|error| match error {
        DeskError::AlreadyOpen => "Keylend is already running. Open it from its tray icon.".to_owned(),
        error => cannot_start(&error),
    })?;
    let backend = Backend::new(home).map_err(|error| cannot_start(&error))?;
    let changes = Changes::watch(backend.clone());
    revocations::keep_retrying(backend.clone(), changes.subscribe());
    app.manage(changes);
    app.manage(Remembered::load(backend.home()));
    app.manage(Checkup::default());
    app.manage(backend);
    app.manage(main_window::Watcher::default());
    app.manage(Drops::default());
    app.manage(Jobs::default());
    app.manage(LastAttempt::default());
    app.manage(Afar::default());
    Afar::keep_up(app.clone());
    app.manage(Sharing::default());
    Sharing::resume(app.clone());
    undo_records::keep_settling(app.clone());

    if !background {
        main_window::show(app).map_err(|error| cannot_start(&error))?;
    }
    tray::add(app);
    reminders::keep_reminding(app.clone());
    Ok(())
}

/// Someone who opened Keylend from its icon sees no stderr, so they get a dialog too.
fn give_up(app: &AppHandle, reason: &str, background: bool) {
    tracing::error!("{reason}");
    let app = app.clone();
    if background {
        eprintln!("{reason}");
        app.exit(1);
    } else {
        app.dialog().message(reason).title("Keylend").kind(MessageDialogKind::Warning).show(move |_| app.exit(1));
    }
}

fn greet_second_copy(app: &AppHandle, arguments: Vec<String>) {
    if Invocation::parse(arguments.into_iter().skip(1)).is_ok_and(|invocation| invocation.wants_main_window()) {
        main_window::show_soon(app);
    }
}

#[cfg_attr(not(target_os = "macos"), expect(unused_variables))]
fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        // No code means that the last window closed, not that the person chose Quit.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => main_window::show_soon(app),
        _ => {}
    }
}

/// Empty for the usual state folder, so that the installed app keeps the identifier that it was bundled with.
pub fn instance_suffix(home: &Path) -> String {
    let resolved = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let home = resolved(home);
    if std::env::home_dir().is_some_and(|user| resolved(&user.join(".keylend")) == home) {
        return String::new();
    }
    let mut hasher = DefaultHasher::new();
    home.hash(&mut hasher);
    format!(".h{:016x}", hasher.finish())
}
