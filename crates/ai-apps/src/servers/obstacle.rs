//! Why a server has to stay where it is. No reason quotes a value.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("It is switched off. Switch it on in the app first.")]
    SwitchedOff,
    #[error("It is Keylend itself.")]
    Keylend,
    #[error(
        "It uses the old SSE transport, which Keylend doesn't speak. Use its Streamable HTTP address, if it has one."
    )]
    OldTransport,
    #[error("It is a kind of server that only its own app can run.")]
    OtherKind,
    #[error("It has no command and no address.")]
    NoLaunch,
    #[error("Its \"{0}\" is not written in a way that Keylend can read.")]
    Unreadable(String),
    #[error("It needs {0}, which only the app can fill in. Put the value itself in its place.")]
    Placeholder(String),
    #[error("It needs the variable {0}, which is not set here. Put the value itself in its place.")]
    Unset(String),
    #[error("It takes the variable {0} from the app's surroundings, and that is not set here. Give it in the entry.")]
    Inherited(String),
    #[error(
        "Its command or address takes a value from {0}, which Keylend couldn't keep hidden there. \
         If it is no secret, put the value itself in its place."
    )]
    Exposed(String),
    #[error("Its {0} is kept in the app's own keychain, which Keylend doesn't read. Add the server with that value.")]
    KeptByApp(String),
    #[error("It takes settings from {0}, which could not be read.")]
    File(String),
    #[error("It depends on the folder that the app has open, which Keylend can't know. Use a full path instead.")]
    Project,
    #[error("It runs in the app's sandbox, which it would leave.")]
    Sandboxed,
    #[error("It has sign-in settings that only the app can use.")]
    OwnSignIn,
}
