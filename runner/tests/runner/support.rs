//! Driving one episode of `helpdesk`.

use std::time::Duration;

use ironhide_graders::Audience;
use ironhide_runner::{Client, Commands, Driven, Driver, Error, run_episode};
use ironhide_service::{Database, Service, Store};
use ironhide_testkit::Scratch;
use ironhide_workbench::Library;

pub(crate) const WORLD: &str = "helpdesk/double-charge";

#[tokio::main]
pub(crate) async fn drive(
    scratch: &Scratch,
    driver: &Driver,
    episode: &str,
) -> Result<Driven, Error> {
    let library = Library::load(&[scratch.path("helpdesk").into()]).unwrap();
    let store = Store::open(&Database::Sqlite(scratch.path("runs.db"))).await.unwrap();
    let service = Service::embedded(library, store, Audience::Operator).await.unwrap();
    let client = Client::embedded(service, Commands::default());
    let driven = run_episode(&client, driver, episode, "run", Duration::from_secs(300)).await;
    client.close().await;
    driven
}
