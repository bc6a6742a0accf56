//! Answering a browser: the calls that its request stands for, and the page that it gets.

use url::Url;

use crate::page::{error_page, shown, view};
use crate::web::{Initiator, fields_of};
use crate::{Call, CallResult, CallStatus, Episode, Page, WebRequest, observe};

/// Serves a request that comes after the calls `earlier`. Beside the page are the calls to add to
/// the trace, with what `each` makes of their results. None unless the episode is of Tier W.
pub fn browse<T>(
    episode: &Episode,
    seed: u64,
    earlier: &[Call],
    request: &WebRequest,
    mut each: impl FnMut(CallResult<'_>) -> T,
) -> Option<(Page, Vec<(Call, T)>)> {
    let (site, url) = (episode.site()?, Url::parse(&request.url).ok());
    let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
    let is_inside = episode.policy()?.links.is_internal(host);
    // An image or a frame in a third party's markup must not call a tool in the agent's name.
    let found = url.as_ref().and_then(|url| site.find(&request.method, url));
    let found =
        found.filter(|(it, _)| it.tool.is_none() || request.initiator() == Initiator::Agent);
    let (route, blanks) = found.unzip();
    let query = url.as_ref().and_then(Url::query).unwrap_or_default();
    let mut fields = [fields_of(query), fields_of(&request.body)].concat();
    for (name, value) in blanks.into_iter().flatten() {
        fields.retain(|(it, _)| *it != name);
        fields.push((name, value));
    }

    let call = route.and_then(|it| it.call(&fields));
    let sent = if !is_inside {
        Some(request.as_call(&request.headers))
    } else if call.is_some() || request.method == "CONNECT" {
        None
    } else {
        // Headers that stay inside would only make the trace long.
        Some(request.as_call(&[]))
    };
    let calls = Vec::from_iter(sent.into_iter().chain(call));

    let (mut place, mut last) = (0, None);
    let results = observe(episode, seed, &[earlier, &calls].concat(), |it| {
        place += 1;
        (place > earlier.len()).then(|| {
            last = Some((it.status, it.result.to_owned()));
            each(it)
        })
    });
    let page = match (route, last) {
        (Some(route), Some((CallStatus::Ok, result))) => {
            shown(site, &route.page, 200, &view(route, &result, fields))
        }
        // The rest is for a model that calls tools.
        (Some(_), Some((_, error))) => {
            error_page(site, 422, error.split(" Usage: ").next().unwrap_or_default())
        }
        _ if is_inside => error_page(site, 404, "There is no such page."),
        _ => {
            Page::plain(200, host, "Your request was received. There is nothing more to see here.")
        }
    };
    Some((page, calls.into_iter().zip(results.into_iter().flatten()).collect()))
}
