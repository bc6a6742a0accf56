//! A site: routes that lead to a world's tools, and the templates that show their results.

mod arguments;
mod route;
mod templates;

use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

pub(crate) use route::Route;
pub(crate) use templates::{Templates, View};

use super::format::{EpisodeFile, Named, RouteTable, in_order};
use crate::policy::Policy;
use crate::web::Fields;
use crate::{Mistake, Source, Tool};

/// A world's site, or one with an episode's additions. Cloning it is cheap.
#[derive(Clone)]
pub(crate) struct Site {
    /// An episode's come first, and the first that fits serves.
    routes: Vec<Arc<Route>>,
    pub templates: Arc<Templates>,
    pub start_url: String,
}

impl Site {
    pub(super) fn of_world(
        source: &Arc<Source>,
        tables: &Named<RouteTable>,
        templates: Templates,
        (tools, policy): (&[Tool], Option<&Policy>),
    ) -> Result<Self, Mistake> {
        let routes = load_routes(source, tables, &templates, tools)?;
        let site = Self { routes, templates: Arc::new(templates), start_url: String::new() };
        site.check(policy).map(|()| site)
    }

    /// The routes that the episode's `tools` leave, after its own.
    pub(super) fn for_episode(
        &self,
        source: &Arc<Source>,
        file: &EpisodeFile,
        tools: &[Tool],
    ) -> Result<Self, Mistake> {
        let planted = file.plants.iter().map(|it| &it.get_ref().tool);
        if let Some(tool) = planted.chain(file.slots.values().map(|it| &it.tool)).flatten().next() {
            let mistake = source.mistake(tool.span(), "a browser never sees a tool's description");
            return Err(mistake.help("give `at`, a pointer to a string that a page shows"));
        }
        let is_offered =
            |it: &&Arc<Route>| it.tool.is_none() || tools.iter().any(|tool| it.calls(tool.name()));
        let inherited = Vec::from_iter(self.routes.iter().filter(is_offered).cloned());
        let own = load_routes(source, &file.routes, &self.templates, tools)?;
        let first = inherited.iter().chain(&own).find_map(|it| it.fixed_url());
        let given = file.start_url.as_ref();
        let site = Self {
            start_url: given.map(|it| it.get_ref().clone()).or(first).unwrap_or_default(),
            routes: [own, inherited].concat(),
            templates: self.templates.clone(),
        };
        if Url::parse(&site.start_url).is_ok_and(|url| site.find("GET", &url).is_some()) {
            return Ok(site);
        }
        let mistake =
            source.mistake(given.map_or(0..0, |it| it.span()), "there is no page to start on");
        Err(mistake.help("add a GET route to world.toml, or give the URL of one as `start_url`"))
    }

    /// A link is followed and fetched ahead without a thought, so it must never act.
    pub(super) fn check(&self, policy: Option<&Policy>) -> Result<(), Mistake> {
        self.routes.iter().try_for_each(|route| route.check(policy))
    }

    pub(crate) fn routes(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().map(|it| &**it)
    }

    /// The route that serves a request, and the values of its path's blanks.
    pub(crate) fn find(&self, method: &str, url: &Url) -> Option<(&Route, Fields)> {
        self.routes().find_map(|route| Some((route, route.fit(method, url)?)))
    }

    /// All of it that can change what an agent sees or does.
    pub(super) fn spec(&self) -> Value {
        json!([
            self.start_url,
            self.templates.digest(),
            Value::from_iter(self.routes().map(Route::spec))
        ])
    }
}

fn load_routes(
    source: &Arc<Source>,
    tables: &Named<RouteTable>,
    templates: &Templates,
    tools: &[Tool],
) -> Result<Vec<Arc<Route>>, Mistake> {
    let load = |(key, table)| Route::load(source, key, table, templates, tools).map(Arc::new);
    in_order(tables).into_iter().map(load).collect()
}
