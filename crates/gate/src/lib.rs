//! The one path from a request to a source: authenticate, narrow, preview, approve, run, record.
//!
//! A [`Source`] acts only on a [`Cleared`] call, which nothing outside this crate can make.

mod arguments;
mod call;
mod escort;
mod failure;
mod gate;
mod journal;
mod news;
mod passage;
mod prompt;
mod request;
mod routes;
mod source;
mod standing;
mod tool;
mod waiting;
mod whoami;

pub use arguments::Arguments;
pub use call::{Call, Cleared, Permitted, Reply, Ticketing};
pub use failure::Failure;
pub use gate::{Clock, Gate, Principal};
pub use keylend_wire::BoxFuture;
pub use news::{Herald, Listener, News};
pub use passage::UNANSWERED;
pub use prompt::{
    Answer, Answerer, Approver, Argument, Caller, Conversation, Decision, FieldChange, NoWindow, Prompt, RecordChange,
    Sample,
};
pub use routes::Routes;
pub use source::{Done, EffectDigest, Forecast, Parsed, Preview, Source};
pub use tool::{Offer, Tool, Tools};
