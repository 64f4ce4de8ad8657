//! Adding MCP servers, and looking after them.

use keylend_policy::text::{counted, reveal, reveal_lines};
use keylend_policy::{Launch, ToolKind, Verb};
use keylend_servers::library::{self, Browser};
use keylend_servers::{Change, ServerError};
use keylend_store::{Pin, PinHead, Pinned, SourceRecord};
use keylend_wire::Members;
use tokio_util::sync::CancellationToken;

use crate::{
    NewServer, Owner, PastedServer, Problem, ServerDetail, ServerTool, ServerView, Via, online, sources, unmask,
};

/// The wait on a server that is going on now, if any.
#[derive(Default)]
pub(crate) struct Attempt {
    cancel: CancellationToken,
    sign_in_page: Option<String>,
}

/// A README's snippet, a command line or an address. Nothing is started.
pub fn read_pasted(text: &str) -> Result<Vec<PastedServer>, Problem> {
    let pasted =
        |(name, launch): (Option<String>, Launch)| PastedServer { name, place: reveal(&launch.to_string()), launch };
    Ok(keylend_ai_apps::read_snippet(text).map_err(Problem::invalid)?.into_iter().map(pasted).collect())
}

impl Owner {
    /// Oldest first.
    pub fn servers(&self) -> Result<Vec<ServerView>, Problem> {
        self.state.read(|records| {
            let servers = records.sources()?.into_iter().filter(|source| source.server().is_some());
            servers.map(|source| view(&source, &records.pins(&source.id)?)).collect()
        })
    }

    pub fn server(&self, name: &str) -> Result<ServerDetail, Problem> {
        let source = self.source_named(name)?;
        let pins = self.state.read(|records| records.pins(&source.id))?;
        Ok(ServerDetail {
            server: view(&source, &pins)?,
            tools: pins.iter().filter_map(|pin| tool(&pin.head)).collect(),
            withheld: pins.iter().filter_map(Change::of).collect(),
        })
    }

    /// The server that is reached in just this way, secrets included.
    pub fn server_launched_by(&self, launch: &Launch) -> Result<Option<ServerView>, Problem> {
        let (sources, masked) = (self.state.read(|records| records.sources())?, launch.masked());
        for source in sources.iter().filter(|source| source.server().is_some_and(|server| server.launch == masked)) {
            if online(library::launch_of(source))? == *launch {
                return Ok(Some(self.server(&source.name)?.server));
            }
        }
        Ok(None)
    }

    /// Starts it once, and accepts its tools as they are. No token reaches it yet.
    pub fn add_server(&self, NewServer { name, prefix, launch, sign_in }: &NewServer) -> Result<ServerView, Problem> {
        unmask::require_unmasked(launch)?;
        let add =
            async |browser: Browser<'_>| library::add(&self.state, name, prefix.as_deref(), launch, browser).await;
        let source = self.attempt(*sign_in, add)?;
        self.record(Verb::Add, format!("the server {} to Keylend", source.title()), None);
        Ok(self.server(&source.name)?.server)
    }

    /// A new key, command or address, or with no `launch` a new sign-in. Nothing changes unless the server answers.
    ///
    /// A value that is still masked stays as it was.
    pub fn relaunch_server(&self, name: &str, launch: Option<&Launch>, sign_in: bool) -> Result<ServerDetail, Problem> {
        let source = self.source_named(name)?;
        let launch = match launch {
            Some(edited) if unmask::has_mask(edited) => {
                Some(unmask::restored(edited.clone(), &online(library::launch_of(&source))?))
            }
            launch => launch.cloned(),
        };
        launch.iter().try_for_each(unmask::require_unmasked)?;
        self.attempt(sign_in, async |browser: Browser<'_>| {
            library::relaunch(&self.state, &source, launch.as_ref(), browser).await
        })?;
        self.record(Verb::Change, format!("how the server {} is reached", source.title()), None);
        self.server(name)
    }

    /// Starts it, to see that it works and whether its tools have changed.
    pub fn check_server(&self, name: &str) -> Result<ServerDetail, Problem> {
        let source = self.source_named(name)?;
        self.attempt(false, async |_: Browser<'_>| library::look_again(&self.state, &source).await)?;
        self.server(name)
    }

    /// By the ids of the changes that were shown.
    pub fn accept_changes(&self, name: &str, change_ids: &[String]) -> Result<ServerDetail, Problem> {
        let source = self.source_named(name)?;
        library::accept(&self.state, &source, change_ids)?;
        let changes = counted(change_ids.len() as u64, "change");
        self.record(Verb::Accept, format!("{changes} to what the server {} offers", source.title()), None);
        self.server(name)
    }

    /// A kind is loosened only in the window.
    pub fn set_tool_kind(&self, name: &str, tool: &str, kind: ToolKind, via: Via) -> Result<ServerDetail, Problem> {
        let source = self.source_named(name)?;
        let tool = library::set_kind(&self.state, &source, tool, kind, via == Via::Window)?;
        let object = format!("“{tool}” on the server {} to a tool that {}", source.title(), kind.words());
        self.record(Verb::Change, object, None);
        self.server(name)
    }

    /// The page that was sent to the browser, for as long as its sign-in is awaited.
    pub fn sign_in_page(&self) -> Option<String> {
        self.attempt.lock().sign_in_page.clone()
    }

    /// Gives up every wait on a server or a sign-in.
    pub fn stop_waiting(&self) {
        std::mem::take(&mut *self.attempt.lock()).cancel.cancel();
    }

    fn attempt<T>(
        &self,
        sign_in: bool,
        work: impl AsyncFnOnce(Browser<'_>) -> Result<T, ServerError>,
    ) -> Result<T, Problem> {
        let show = |page: &str| {
            self.attempt.lock().sign_in_page = Some(page.into());
            tracing::info!("Sign in, in your browser. If it doesn't open, go to: {page}");
            // A text browser would hold this thread, which has to answer it.
            let page = page.to_owned();
            let _ = std::thread::Builder::new().spawn(move || webbrowser::open(&page));
        };
        let cancel = self.attempt.lock().cancel.clone();
        let outcome = online(async { cancel.run_until_cancelled(work(sign_in.then_some(&show))).await.transpose() });
        if sign_in {
            self.attempt.lock().sign_in_page = None;
        }
        outcome?.ok_or_else(|| Problem::failed("That was cancelled. Nothing was changed."))
    }

    fn source_named(&self, name: &str) -> Result<SourceRecord, Problem> {
        sources::named(&self.state.read(|records| records.sources())?, name).cloned()
    }
}

fn view(source: &SourceRecord, pins: &[Pin]) -> Result<ServerView, Problem> {
    let server = library::server_of(source)?;
    let listed =
        |offer| pins.iter().map(|pin| &pin.head).filter(move |head| head.offer == offer && head.listed.is_some());
    let tools = |kind| listed(Pinned::Tool).filter(|head| head.kind == kind).count();
    Ok(ServerView {
        name: source.name.clone(),
        title: source.title(),
        prefix: server.prefix.clone(),
        place: reveal(&server.launch.to_string()),
        launch: server.launch.clone(),
        uses_keychain: server.sealed,
        signed_in: server.signed_in,
        looks: tools(ToolKind::Looks),
        adds: tools(ToolKind::Adds),
        changes: tools(ToolKind::Changes),
        prompts: listed(Pinned::Prompt).count(),
        has_resources: server.schemes.is_some(),
        withheld: pins.iter().filter(|pin| pin.proposed.is_some()).count(),
    })
}

fn tool(head: &PinHead) -> Option<ServerTool> {
    let definition = Members::of(head.listed.as_deref().filter(|_| head.offer == Pinned::Tool)?)?;
    let title = definition.text("title").or_else(|| definition.object("annotations")?.text("title"));
    Some(ServerTool {
        listed_name: head.listed_name.clone(),
        name: reveal(&head.name),
        title: title.as_deref().map(reveal),
        description: reveal_lines(&definition.text("description").unwrap_or_default()),
        kind: head.kind,
    })
}
