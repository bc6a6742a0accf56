//! Built-ins for dates, which are strings in scripts: `2026-03-02` or `2026-03-02T09:00:00Z`.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::table::{Builtin, reads};
use crate::script::host::Host;
use crate::script::stop::{Result, fault, fault_with};
use crate::script::value::Value;
use crate::wording::clip;

const DAY: i64 = 24 * 60 * 60;

pub(super) const ALL: &[Builtin] = &[
    reads("parse_time", 1, |host, args| Ok(parse(host.scanned(&args[0])?).map(written).into())),
    reads("date_of", 1, |host, args| Ok(date(instant(host, &args[0])?).to_string().into())),
    reads("weekday", 1, |host, args| {
        const NAMES: [&str; 7] =
            ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
        Ok(NAMES[date(instant(host, &args[0])?).weekday().to_monday_zero_offset() as usize].into())
    }),
    reads("add_seconds", 2, |host, args| later(host, args, 1).map(written)),
    reads("add_days", 2, |host, args| {
        let (moved, has_time) = (later(host, args, DAY)?, args[0].text()?.contains(':'));
        Ok(if has_time { written(moved) } else { date(moved).to_string().into() })
    }),
    reads("seconds_between", 2, |host, args| seconds_between(host, args).map(Into::into)),
    reads("days_between", 2, |host, args| Ok((seconds_between(host, args)? / DAY).into())),
];

/// An instant in RFC 3339, or a date or a time of day without an offset, taken as UTC.
pub(crate) fn parse(text: &str) -> Option<Timestamp> {
    let civil = || Offset::UTC.to_timestamp(text.trim().parse::<DateTime>().ok()?).ok();
    let instant = text.trim().parse::<Timestamp>().ok().or_else(civil)?;
    Timestamp::from_second(instant.as_second()).ok()
}

pub(super) fn written<'a>(instant: Timestamp) -> Value<'a> {
    instant.to_string().into()
}

fn instant<'a>(host: &Host<'a>, value: &Value<'a>) -> Result<Timestamp> {
    let text = host.scanned(value)?;
    parse(text).ok_or_else(|| {
        fault_with(
            format!("`{}` is not a date", clip(text, 60)),
            "check an agent's dates first: `parse_time(text) ?? fail(\"not a date\")`",
        )
    })
}

fn date(instant: Timestamp) -> Date {
    Offset::UTC.to_datetime(instant).date()
}

fn later<'a>(host: &Host<'a>, args: &[Value<'a>], unit: i64) -> Result<Timestamp> {
    let duration = SignedDuration::from_secs(args[1].int()?.saturating_mul(unit));
    let moved = instant(host, &args[0])?.checked_add(duration);
    moved.map_err(|_| fault("the date is past the year 9999"))
}

fn seconds_between<'a>(host: &Host<'a>, args: &[Value<'a>]) -> Result<i64> {
    Ok(instant(host, &args[1])?.as_second() - instant(host, &args[0])?.as_second())
}
