//! Which episodes are on offer. Those of Tier W are only where a driver or a filter asks for them.

use ironhide_service::{EpisodeList, EpisodeView};

use super::selection::Filter;
use crate::client::Client;
use crate::drivers::Driver;
use crate::support::{Error, ErrorKind};

/// The library, with Tier W if a filter names a tier, an id or a task that the rest lacks.
pub async fn list_episodes(client: &Client, filters: &[Filter]) -> Result<EpisodeList, Error> {
    let mut list = client.episodes().await?;
    if filters.iter().any(|it| it.reaches_beyond(&list.episodes)) {
        list.episodes = with_browser_episodes(client, list.episodes).await?;
    }
    Ok(list)
}

/// The same for a driver. A browser agent can do nothing else, so it is offered nothing else.
pub(crate) async fn on_offer(
    client: &Client,
    driver: &Driver,
    filters: &[Filter],
) -> Result<Vec<EpisodeView>, Error> {
    if !matches!(driver.parts().0, Driver::Browser(_)) {
        return Ok(list_episodes(client, filters).await?.episodes);
    }
    let episodes = with_browser_episodes(client, Vec::new()).await?;
    let none = "--browser-factory drives Tier W, and no world here has such an episode";
    if episodes.is_empty() { Err(ErrorKind::Usage.because(none)) } else { Ok(episodes) }
}

/// Every episode of every tier.
pub(super) async fn everything(client: &Client) -> Result<Vec<EpisodeView>, Error> {
    with_browser_episodes(client, client.episodes().await?.episodes).await
}

async fn with_browser_episodes(
    client: &Client,
    mut episodes: Vec<EpisodeView>,
) -> Result<Vec<EpisodeView>, Error> {
    episodes.extend(client.browser_episodes().await?);
    episodes.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(episodes)
}
