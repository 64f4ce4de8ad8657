//! What the tray's menu says, and what each of its items does. None of them answers a request.

use keylend_owner::{Owner, Problem};
use keylend_policy::Standing;
use keylend_policy::text::counted;
use tauri::menu::{Menu, MenuBuilder, MenuEvent};
use tauri::{AppHandle, Manager, Wry};

use crate::backend::Backend;
use crate::{approval_window, main_window};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Contents {
    pub waiting: usize,
    /// Absent while the state can't be read.
    pub pauses: Option<Pauses>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Pauses {
    all: bool,
    /// The id and name of each access that has not ended, and whether it is paused.
    each: Vec<(String, String, bool)>,
}

impl Pauses {
    pub fn read(owner: &Owner) -> Result<Self, Problem> {
        let now = jiff::Timestamp::now();
        let accesses = owner.accesses(|token| matches!(token.standing(now), Standing::Live | Standing::Paused))?;
        let each = accesses.into_iter().map(|it| (it.id, it.name, it.standing == Standing::Paused)).collect();
        Ok(Self { all: owner.is_all_paused()?, each })
    }
}

impl Contents {
    pub fn tooltip(&self) -> String {
        match &self.pauses {
            _ if self.waiting > 0 => format!("Keylend: {}", self.count()),
            Some(Pauses { all: true, .. }) => "Keylend: all AI access is paused".into(),
            _ => "Keylend".into(),
        }
    }

    /// Each id says what to set, and never to toggle, so a menu that is out of date does what it says.
    pub fn menu(&self, app: &AppHandle) -> tauri::Result<Menu<Wry>> {
        let verb = |is_paused| if is_paused { "Resume" } else { "Pause" };
        let mut menu = MenuBuilder::new(app);
        if self.waiting > 0 {
            menu = menu.text("Show", format!("{}…", self.count())).separator();
        }
        menu = menu.text("Open", "Open Keylend").separator();
        if let Some(Pauses { all, each }) = &self.pauses {
            menu = menu.text(verb(*all), format!("{} all AI access", verb(*all)));
            // While all are paused, resuming one would change nothing.
            for (id, name, is_paused) in each.iter().filter(|_| !all) {
                // A single ampersand marks a shortcut key.
                let (verb, name) = (verb(*is_paused), name.replace('&', "&&"));
                menu = menu.text(format!("{verb} {id}"), format!("{verb} {name}"));
            }
            menu = menu.separator();
        }
        menu.text("Quit", "Quit Keylend").build()
    }

    fn count(&self) -> String {
        format!("{} waiting for you", counted(self.waiting as u64, "request"))
    }
}

pub fn on_choice(app: &AppHandle, choice: MenuEvent) {
    let mut words = choice.id().as_ref().splitn(2, ' ');
    match words.next() {
        Some("Show") => approval_window::bring_forward(app),
        Some("Open") => main_window::show_soon(app),
        Some("Quit") => app.exit(0),
        Some(verb @ ("Pause" | "Resume")) => set_paused(app.clone(), words.next().map(str::to_owned), verb == "Pause"),
        _ => {}
    }
}

fn set_paused(app: AppHandle, id: Option<String>, paused: bool) {
    tauri::async_runtime::spawn(async move {
        let set =
            move |owner: &Owner| id.map_or_else(|| owner.set_all_paused(paused), |id| owner.set_paused(&id, paused));
        if let Err(problem) = app.state::<Backend>().call(set).await {
            tracing::warn!(%problem, "the tray could not pause or resume");
            // The window shows how things really stand.
            main_window::show_soon(&app);
        }
    });
}
