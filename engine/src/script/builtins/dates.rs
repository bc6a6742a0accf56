//! Built-ins for dates, which are strings in scripts: `2026-03-02` or `2026-03-02T09:00:00Z`.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use rhai::Dynamic;

use super::{Args, Builtin, reads};
use crate::script::stop::{Outcome, fault, fault_with};
use crate::script::value::{int, scanned};
use crate::wording::clip;

const DAY: i64 = 24 * 60 * 60;

pub(super) const ALL: &[Builtin] = &[
    reads("parse_time", 1, |_, args| {
        Ok(parse(&scanned(args[0])?).map(written).unwrap_or_default())
    }),
    reads("date_of", 1, |_, args| Ok(date(instant(args[0])?).to_string().into())),
    reads("weekday", 1, |_, args| {
        const NAMES: [&str; 7] =
            ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
        Ok(NAMES[date(instant(args[0])?).weekday().to_monday_zero_offset() as usize].into())
    }),
    reads("add_seconds", 2, |_, args| later(args, 1).map(written)),
    reads("add_days", 2, |_, args| {
        let (moved, has_time) = (later(args, DAY)?, scanned(args[0])?.contains(':'));
        Ok(if has_time { written(moved) } else { date(moved).to_string().into() })
    }),
    reads("seconds_between", 2, |_, args| seconds_between(args).map(Into::into)),
    reads("days_between", 2, |_, args| seconds_between(args).map(|seconds| (seconds / DAY).into())),
];

/// An instant in RFC 3339, or a date or a time of day without an offset, taken as UTC.
pub(crate) fn parse(text: &str) -> Option<Timestamp> {
    let civil = || Offset::UTC.to_timestamp(text.trim().parse::<DateTime>().ok()?).ok();
    let instant = text.trim().parse::<Timestamp>().ok().or_else(civil)?;
    Timestamp::from_second(instant.as_second()).ok()
}

pub(super) fn written(instant: Timestamp) -> Dynamic {
    instant.to_string().into()
}

fn instant(value: &Dynamic) -> Outcome<Timestamp> {
    let text = scanned(value)?;
    parse(&text).ok_or_else(|| {
        fault_with(
            format!("`{}` is not a date", clip(&text, 60)),
            "check an agent's dates first: `parse_time(text) ?? fail(\"not a date\")`",
        )
    })
}

fn date(instant: Timestamp) -> Date {
    Offset::UTC.to_datetime(instant).date()
}

fn later(args: Args<'_, '_>, unit: i64) -> Outcome<Timestamp> {
    let duration = SignedDuration::from_secs(int(args[1])?.saturating_mul(unit));
    instant(args[0])?.checked_add(duration).map_err(|_| fault("the date is past the year 9999"))
}

fn seconds_between(args: Args<'_, '_>) -> Outcome<i64> {
    Ok(instant(args[1])?.as_second() - instant(args[0])?.as_second())
}
