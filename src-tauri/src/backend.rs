//! The way from a command to the owner's functions.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use keylend_approvals::Window;
use keylend_owner::{Owner, Problem};
use keylend_store::Home;

#[derive(Clone)]
pub struct Backend {
    home: Home,
    keylend_program: PathBuf,
    /// As it was at the start. After an update, the system names a deleted file.
    desktop_program: PathBuf,
    /// Opened on first use, so that a damaged state file becomes a screen with "Try again" and not a failed start.
    owner: Arc<OnceLock<Owner>>,
}

impl Backend {
    pub fn new(home: Home) -> std::io::Result<Self> {
        let name = format!("keylend{}", std::env::consts::EXE_SUFFIX);
        let desktop_program = std::env::current_exe()?;
        Ok(Self { home, keylend_program: desktop_program.with_file_name(name), desktop_program, owner: Arc::default() })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// A way to this app's own approval window.
    pub fn window(&self) -> Window {
        Window::new(self.home.clone(), self.desktop_program.clone())
    }

    pub fn has_default_home(&self) -> bool {
        self.home.is_default()
    }

    pub fn keylend_program(&self) -> &Path {
        &self.keylend_program
    }

    pub fn desktop_program(&self) -> &Path {
        &self.desktop_program
    }

    /// Owner functions block on files and databases, so each runs on a thread that may.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Owner) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let backend = self.clone();
        tauri::async_runtime::spawn_blocking(move || work(backend.owner()?)).await.map_err(Problem::failed)?
    }

    fn owner(&self) -> Result<&Owner, Problem> {
        if let Some(owner) = self.owner.get() {
            return Ok(owner);
        }
        let opened = Owner::open(self.home.clone(), self.keylend_program.clone())?;
        Ok(self.owner.get_or_init(|| opened))
    }
}
