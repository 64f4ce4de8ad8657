//! The sources behind a gate.

use std::collections::HashSet;
use std::sync::Arc;

use keylend_policy::Intent;
use keylend_store::View;

use crate::passage::{Arrival, Passage};
use crate::{Arguments, BoxFuture, Failure, Gate, Herald, Offer, Reply, Source, Tool, Tools};

/// A [`Source`] with its request type hidden, so that different ones fit in a list.
pub(crate) trait Route: Send + Sync {
    fn tools(&self, view: &View) -> Tools;
    fn refresh<'a>(&'a self, view: &'a View) -> BoxFuture<'a, ()>;
    fn notice(&self, view: &View) -> Option<String>;
    fn refusal(&self, failure: &Failure) -> Option<Reply>;
    fn intent(&self, tool: &Tool, arguments: Option<String>, view: &View) -> Option<Intent>;
    fn serve<'a>(&'a self, gate: &'a Gate, arrival: Arrival<'a>) -> BoxFuture<'a, Result<Reply, Failure>>;
}

impl<S: Source> Route for S {
    fn tools(&self, view: &View) -> Tools {
        Source::tools(self, view)
    }

    fn refresh<'a>(&'a self, view: &'a View) -> BoxFuture<'a, ()> {
        Box::pin(Source::refresh(self, view))
    }

    fn notice(&self, view: &View) -> Option<String> {
        Source::notice(self, view)
    }

    fn refusal(&self, failure: &Failure) -> Option<Reply> {
        Source::refusal(self, failure)
    }

    fn intent(&self, tool: &Tool, arguments: Option<String>, view: &View) -> Option<Intent> {
        let (arguments, _) = Arguments::check(arguments, tool.confirm_key).ok()?;
        Some(self.parse(tool, &arguments, view).ok()?.intent)
    }

    fn serve<'a>(&'a self, gate: &'a Gate, arrival: Arrival<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(Passage::serve(gate, self, arrival))
    }
}

/// Where two sources offer the same name, the earlier one has it.
#[derive(Clone, Default)]
pub struct Routes {
    routes: Vec<Arc<dyn Route>>,
    pub(crate) herald: Herald,
    /// Not even `keylend_whoami` joins them.
    pub(crate) is_closed: bool,
}

impl Routes {
    /// `herald` is the one that these sources announce through.
    pub fn hearing(herald: Herald) -> Self {
        Self { herald, ..Self::default() }
    }

    /// For standing in for another server, whose list of tools this must match.
    pub fn only(source: impl Source) -> Self {
        Self { is_closed: true, ..Self::default() }.with(source)
    }

    #[must_use]
    pub fn with(self, source: impl Source) -> Self {
        self.sharing(Arc::new(source))
    }

    /// For a source that its maker goes on looking after.
    #[must_use]
    pub fn sharing(mut self, source: Arc<impl Source>) -> Self {
        self.routes.push(source);
        self
    }

    #[must_use]
    pub(crate) fn behind(mut self, source: impl Source) -> Self {
        self.routes.insert(0, Arc::new(source));
        self
    }

    /// What the token may see, as last known, in a stable order.
    pub fn listed(&self, view: &View, offer: Offer) -> Vec<Arc<Tool>> {
        let (lists, mut names) = (Vec::from_iter(self.routes.iter().map(|route| route.tools(view))), HashSet::new());
        let offered = lists.iter().flat_map(|tools| tools.iter());
        offered
            .filter(|tool| tool.offer == offer && tool.is_for(&view.token) && names.insert(&tool.name))
            .cloned()
            .collect()
    }

    pub(crate) fn find(&self, view: &View, offer: Offer, name: &str) -> Option<(&dyn Route, Arc<Tool>)> {
        self.routes.iter().find_map(|route| {
            let is_meant = |tool: &&Arc<Tool>| tool.is_called(name) && tool.offer == offer && tool.is_for(&view.token);
            route.tools(view).iter().find(is_meant).map(|tool| (&**route, tool.clone()))
        })
    }

    /// The tool of that name, and what such a call of it would ask for if that can be told. Nothing is run.
    pub fn intent(&self, view: &View, name: &str, arguments: Option<String>) -> Option<(Arc<Tool>, Option<Intent>)> {
        let (route, tool) = self.find(view, Offer::Tool, name)?;
        let intent = route.intent(&tool, arguments, view);
        Some((tool, intent))
    }

    pub(crate) async fn refresh(&self, view: &View) {
        for route in &self.routes {
            route.refresh(view).await;
        }
    }

    pub(crate) fn notices(&self, view: &View) -> Vec<String> {
        self.routes.iter().filter_map(|route| route.notice(view)).collect()
    }
}
