//! What the gate asks of anything that it guards.

use keylend_policy::{Deed, Intent};
use keylend_store::View;
use tempfile::TempPath;

use crate::{Arguments, Cleared, Failure, Permitted, RecordChange, Reply, Sample, Tool, Tools};

pub trait Source: Send + Sync + 'static {
    /// A call, in whatever form this source finds useful.
    type Request: Send + Sync + 'static;

    /// What it offers to a token that reaches these sources. The gate hides those that the token may not use.
    fn tools(&self, view: &View) -> Tools;

    /// Brings [`Self::tools`] up to date, for a source that has to ask. It must not take long when nothing is due.
    fn refresh(&self, _view: &View) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// The id of the one source that all of its calls go to, for History, where a call need not name it.
    fn id<'a>(&self, _view: &'a View) -> Option<&'a str> {
        None
    }

    /// What a model should know about this source, such as why its tools have gone.
    fn notice(&self, _view: &View) -> Option<String> {
        None
    }

    /// The arguments that it replaces with values of its own, each under the key of the object that holds it. The gate
    /// takes them out, so that a person is not shown them and a repeat need not match them.
    fn replaced(&self, _tool: &Tool, _view: &View) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// Says what a call asks for, without touching any data. Finer faults can wait until the call is permitted.
    fn parse(&self, tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Self::Request>, Failure>;

    /// Works out what a call that is not a read would do, leaving the data as it was.
    /// Fails if the call itself would, so that nobody is asked in vain.
    fn preview(&self, call: Permitted<Self::Request>) -> impl Future<Output = Result<Forecast, Failure>> + Send;

    /// Must fail with [`Failure::EffectChanged`], having done nothing, unless the effect is the one that was cleared.
    /// If it has waited for anything, it asks [`Permitted::still_stands`] last of all before it sends or commits a change.
    fn run(&self, call: Cleared<Self::Request>) -> impl Future<Output = Result<Done, Failure>> + Send;

    /// For a source whose tools promise a form for their refusals. Otherwise a failure is given as its text.
    fn refusal(&self, _failure: &Failure) -> Option<Reply> {
        None
    }
}

pub struct Parsed<R> {
    pub intent: Intent,
    /// What it attempts, for History if it gets no further.
    pub deed: Deed,
    pub request: R,
}

pub enum Forecast {
    /// It adds, and disturbs nothing that is there.
    OnlyAdds,
    /// It would touch nothing, so there is nothing to run or to ask about.
    NoEffect(Done),
    NeedsApproval(Preview),
}

/// Changes whenever a previewed effect does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EffectDigest(pub [u8; 32]);

pub struct Preview {
    pub deed: Deed,
    pub notes: Vec<String>,
    pub samples: Vec<Sample>,
    pub record: Option<Box<RecordChange>>,
    /// A file of all the rows that the samples are from. It is deleted when the question comes down.
    pub listing: Option<TempPath>,
    pub name_to_type: Option<String>,
    pub effect: EffectDigest,
}

impl Preview {
    /// With nothing to show but the deed.
    pub fn of(deed: Deed, effect: EffectDigest) -> Self {
        Self { deed, notes: Vec::new(), samples: Vec::new(), record: None, listing: None, name_to_type: None, effect }
    }
}

pub struct Done {
    pub reply: Reply,
    /// What was really done.
    pub deed: Deed,
}
