//! An error says what is at fault, and keeps what caused it.

use std::error::Error as _;
use std::io;

use ironhide_runner::{Client, Commands, Driver, Error, ErrorKind, RunFile};
use ironhide_service::ErrorCode;
use ironhide_testkit::Scratch;

use crate::support::{WORLD, drive};

fn io_cause(error: &Error) -> Option<io::ErrorKind> {
    Some(error.source()?.downcast_ref::<io::Error>()?.kind())
}

#[test]
fn a_file_that_is_missing_or_damaged() {
    let scratch = Scratch::new();
    let read = || RunFile::read(&scratch.path("run.json")).err().unwrap();
    assert_eq!((read().kind, io_cause(&read())), (ErrorKind::File, Some(io::ErrorKind::NotFound)));
    scratch.write("run.json", "{");
    assert_eq!(read().kind, ErrorKind::File);
    assert!(read().source().unwrap().is::<serde_json::Error>());
}

#[test]
fn an_agent_that_cannot_be_started() {
    let error =
        drive(&Scratch::new(), &Driver::Command("./no-such-agent".into()), WORLD).unwrap_err();
    assert_eq!((error.kind, io_cause(&error)), (ErrorKind::Agent, Some(io::ErrorKind::NotFound)));
}

#[test]
fn a_refusal_keeps_its_code_and_its_source_when_it_is_reworded() {
    let error = drive(&Scratch::new(), &Driver::Stub, "helpdesk/nothing").unwrap_err();
    assert_eq!(error.kind, ErrorKind::Refused(Some(ErrorCode::EpisodeNotFound)));
    assert!(error.message.contains("`ironhide episode list`"), "{error}");
    assert!(error.source().unwrap().is::<ironhide_service::Error>());
}

#[test]
fn a_flag_that_cannot_be_used() {
    let error = Client::remote("not a URL", "key", None, Commands::default()).err().unwrap();
    assert_eq!(error.kind, ErrorKind::Usage);
}
