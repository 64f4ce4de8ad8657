//! What only the owner does to a server: adding it, looking at it again, accepting its changes, and removing it.

use std::path::Path;

use keylend_mcp_client::oauth::SignIn;
use keylend_mcp_client::{ClientError, Target};
use keylend_policy::text::{reveal, shorten};
use keylend_policy::{Launch, ToolKind, checked_name};
use keylend_store::{Home, Pin, Pinned, Records, ServerRecord, SourceKind, SourceRecord, State, keychain, new_id};

use crate::names::{self, LONGEST_PREFIX};
use crate::pinning::{self, Look};
use crate::reach::Sealed;
use crate::survey::Survey;
use crate::{ServerError, changes, definition};

/// Shows the owner a sign-in page. With none, a server that wants a sign-in is refused.
pub type Browser<'a> = Option<&'a dyn Fn(&str)>;

/// Accepts its definitions and annotations as they are now. Nothing is kept unless the server answers.
pub async fn add(
    state: &State,
    name: &str,
    prefix: Option<&str>,
    launch: &Launch,
    browser: Browser<'_>,
) -> Result<SourceRecord, ServerError> {
    let name = checked_name(name)?;
    let prefix = prefix.map_or_else(|| Ok(names::prefix_from(&name)), checked_prefix)?;
    state.read(|records| require_free(records, &name))?;
    let mut server = record(launch, prefix, 0);
    let survey = try_out(state.home(), &mut server, launch, browser).await?;
    let source = SourceRecord::new(new_id(), name, SourceKind::Server(server.clone().into()));
    let saved = state.write(|records| {
        require_free(records, &source.name)?;
        let mut pins = Vec::new();
        pinning::compare_stored(records, (&source.id, &server.prefix), &mut pins, &survey.offers, Look::Owner)?;
        pins.iter_mut().for_each(pinning::accept);
        records.replace_pins(&source.id, &pins)?;
        Ok(records.add_source(&source)?)
    });
    saved.map(|()| source).inspect_err(|_| forget_secrets(&server))
}

/// For a new key, command or address, or with no `launch` a new sign-in. Its pins stay, and so does who may use it.
pub async fn relaunch(
    state: &State,
    source: &SourceRecord,
    launch: Option<&Launch>,
    browser: Browser<'_>,
) -> Result<(), ServerError> {
    let old = server_of(source)?;
    let launch = match launch {
        Some(launch) => launch.clone(),
        // A lost keychain entry must not stand in the way of signing in again.
        None if !old.launch.is_private() => old.launch.clone(),
        None => launch_of(source).await?,
    };
    let mut new = record(&launch, old.prefix.clone(), old.revision);
    let survey = try_out(state.home(), &mut new, &launch, browser).await?;
    let replaced = update(state, source, |records, server, pins| {
        let replaced = std::mem::replace(server, ServerRecord { revision: server.revision, ..new.clone() });
        pinning::compare_stored(records, (&source.id, &server.prefix), pins, &survey.offers, Look::Owner)?;
        Ok(replaced)
    });
    forget_secrets(replaced.as_ref().unwrap_or(&new));
    replaced.map(drop)
}

/// Starts it, and withholds whatever has changed.
pub async fn look_again(state: &State, source: &SourceRecord) -> Result<(), ServerError> {
    let (stored, home) = (server_of(source)?, state.home());
    let sealed = Sealed::of(stored).await?;
    let survey = match Survey::take(&sealed, &sealed.target(home, stored)?).await {
        Err(ClientError::Unauthorized(_)) if stored.signed_in => return Err(ServerError::WantsSignIn),
        survey => survey?,
    };
    update(state, source, |records, server, pins| {
        survey.describe(server);
        Ok(pinning::compare_stored(records, (&source.id, &server.prefix), pins, &survey.offers, Look::Owner)?)
    })
}

/// Accepts all of these changes, or none.
pub fn accept(state: &State, source: &SourceRecord, change_ids: &[String]) -> Result<(), ServerError> {
    update(state, source, |_, _, pins| {
        let waiting: Vec<Option<String>> = pins.iter().map(changes::id_of).collect();
        if !change_ids.iter().all(|id| waiting.iter().flatten().any(|waiting| waiting == id)) {
            return Err(ServerError::Invalid(
                "That change is not waiting: it was accepted already, or the server has changed again. Look at it afresh.".into(),
            ));
        }
        let chosen =
            pins.iter_mut().zip(waiting).filter(|(_, id)| id.as_ref().is_some_and(|id| change_ids.contains(id)));
        chosen.for_each(|(pin, _)| pinning::accept(pin));
        Ok(())
    })
}

/// `tool` is its listed name or the server's own. Returns the latter.
pub fn set_kind(
    state: &State,
    source: &SourceRecord,
    tool: &str,
    kind: ToolKind,
    may_loosen: bool,
) -> Result<String, ServerError> {
    update(state, source, |_, _, pins| {
        let is_tool = |pin: &Pin| pin.head.offer == Pinned::Tool && pin.accepted.is_some();
        let place = pins.iter().position(|pin| is_tool(pin) && pin.head.listed_name == tool);
        let place = place.or_else(|| pins.iter().position(|pin| is_tool(pin) && pin.head.name == tool));
        let Some(Pin { head, accepted: Some(accepted), .. }) = place.and_then(|place| pins.get_mut(place)) else {
            return Err(ServerError::Invalid(format!(
                "{} has no tool named “{}”.",
                source.title(),
                reveal(&shorten(tool, 80))
            )));
        };
        if kind < head.kind && !may_loosen {
            return Err(ServerError::Invalid(format!(
                "That tool counts as one that {}. It can be made less strict only in the Keylend window.",
                head.kind.words()
            )));
        }
        head.kind = kind;
        if head.listed.is_some() {
            definition::list(head, accepted);
        }
        Ok(head.name.clone())
    })
}

pub fn remove(state: &State, source: &SourceRecord) -> Result<(), ServerError> {
    let server = server_of(source)?;
    state.write(|records| {
        // A call that is already under way is held to its token, so that has to lose the server too.
        for mut token in records.tokens()?.into_iter().filter(|token| token.sources.contains(&source.id)) {
            token.sources.retain(|id| *id != source.id);
            records.save_token(&token)?;
        }
        records.remove_source(&source.id)
    })?;
    forget_secrets(server);
    Ok(())
}

/// With its secrets.
pub async fn launch_of(source: &SourceRecord) -> Result<Launch, ServerError> {
    Ok(Sealed::of(server_of(source)?).await?.launch)
}

pub fn server_of(source: &SourceRecord) -> Result<&ServerRecord, ServerError> {
    source.server().ok_or_else(|| ServerError::Invalid(format!("“{}” is not an MCP server.", source.name)))
}

fn record(launch: &Launch, prefix: String, revision: u64) -> ServerRecord {
    ServerRecord {
        prefix,
        launch: launch.masked(),
        launch_id: new_id(),
        sealed: false,
        signed_in: false,
        search_path: std::env::var("PATH").ok().filter(|_| matches!(launch, Launch::Command { .. })),
        is_modern: false,
        schemes: None,
        revision,
    }
}

/// On success its secrets are in the keychain, and `server` describes it.
async fn try_out(
    home: &Home,
    server: &mut ServerRecord,
    launch: &Launch,
    browser: Browser<'_>,
) -> Result<Survey, ServerError> {
    require_outside_home(home, launch)?;
    let mut sealed = Sealed { launch: launch.clone(), grant: None };
    let target = sealed.target(home, server)?;
    let mut survey = Survey::take(&sealed, &target).await;
    if let (Err(ClientError::Unauthorized(challenge)), Target::Address(address)) = (&survey, &target)
        && let Some(sign_in) = SignIn::discover(&address.url, challenge.as_deref()).await?
    {
        sealed.grant = Some(sign_in.run(browser.ok_or(ServerError::WantsSignIn)?).await?);
        // Kept first, since the look that follows may already have to renew it.
        sealed.write(home, &server.launch_id).await?;
        (server.sealed, server.signed_in) = (true, true);
        let mut unproven = Unproven(Some(server));
        survey = Survey::take(&sealed, &sealed.target(home, server)?).await;
        unproven.0.take_if(|_| survey.is_ok());
    }
    let survey = survey?;
    if sealed.is_private() && !server.sealed {
        sealed.write(home, &server.launch_id).await?;
        server.sealed = true;
    }
    survey.describe(server);
    Ok(survey)
}

/// Erases a new sign-in if the look that follows it fails, or the owner stops waiting for that.
struct Unproven<'a>(Option<&'a ServerRecord>);

impl Drop for Unproven<'_> {
    fn drop(&mut self) {
        self.0.into_iter().for_each(forget_secrets);
    }
}

fn update<T>(
    state: &State,
    source: &SourceRecord,
    change: impl FnOnce(&Records<'_>, &mut ServerRecord, &mut Vec<Pin>) -> Result<T, ServerError>,
) -> Result<T, ServerError> {
    server_of(source)?;
    let changed =
        state.write(|records| pinning::update(records, &source.id, |server, pins| change(records, server, pins)))?;
    changed.ok_or_else(|| ServerError::Invalid(format!("{} has just been removed.", source.title())))
}

fn forget_secrets(server: &ServerRecord) {
    if let Some(Err(error)) = server.sealed.then(|| keychain::delete(&server.launch_id)) {
        tracing::warn!(
            "The keychain still holds Keylend's entry {}, which is no longer used. {error}",
            server.launch_id
        );
    }
}

fn checked_prefix(prefix: &str) -> Result<String, ServerError> {
    let is_usable = prefix.len() <= LONGEST_PREFIX && prefix.chars().all(keylend_policy::text::is_portable);
    let unusable = || {
        ServerError::Invalid(format!("A prefix has up to {LONGEST_PREFIX} characters, from A-Z, a-z, 0-9, _ and -."))
    };
    is_usable.then(|| prefix.to_owned()).ok_or_else(unusable)
}

fn require_free(records: &Records<'_>, name: &str) -> Result<(), ServerError> {
    match records.sources()?.iter().any(|source| source.is_named(name)) {
        true => Err(ServerError::Invalid(format!("There is already data named “{name}”. Choose another name."))),
        false => Ok(()),
    }
}

fn require_outside_home(home: &Home, launch: &Launch) -> Result<(), ServerError> {
    let Launch::Command { args, folder, .. } = launch else { return Ok(()) };
    let ours = home.path().canonicalize().unwrap_or_else(|_| home.path().into());
    let resolved = |arg: &String| Path::new(folder.as_deref().unwrap_or_default()).join(arg).canonicalize().ok();
    match args.iter().filter_map(resolved).any(|path| path.starts_with(&ours)) {
        true => Err(ServerError::Invalid("Keylend's own folder can't be given to a server.".into())),
        false => Ok(()),
    }
}
