//! Counting requests, and writing figures in Prometheus's text format.
//!
//! Every label's value is one of our own few words, so none needs escaping or tells of a customer.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::sync::Mutex;
use std::time::Duration;

/// The upper bounds of the latency histogram, in seconds.
const BOUNDS: [f64; 12] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0];

/// The requests that have been answered, by method and route.
#[derive(Default)]
pub(super) struct Requests(Mutex<BTreeMap<(&'static str, String), Tally>>);

#[derive(Default, Clone)]
struct Tally {
    by_status: BTreeMap<u16, u64>,
    within: [u64; BOUNDS.len()],
    seconds: f64,
}

impl Requests {
    pub(super) fn count(&self, method: &'static str, route: &str, status: u16, took: Duration) {
        let (key, seconds) = ((method, route.to_owned()), took.as_secs_f64());
        let mut tallies = self.0.lock().expect("nothing panics under it");
        let tally = tallies.entry(key).or_default();
        *tally.by_status.entry(status).or_default() += 1;
        tally.seconds += seconds;
        for (count, bound) in tally.within.iter_mut().zip(BOUNDS) {
            *count += u64::from(seconds <= bound);
        }
    }

    pub(super) fn write(&self, page: &mut Page) {
        let tallies = self.0.lock().expect("nothing panics under it").clone();
        let labelled = Vec::from_iter(tallies.iter().map(|((method, route), tally)| {
            (format!(r#"method="{method}",route="{route}""#), tally)
        }));
        page.family("http_requests_total", "counter", "Requests answered.");
        for (labels, tally) in &labelled {
            for (status, count) in &tally.by_status {
                page.sample("", &format!(r#"{labels},status="{status}""#), count);
            }
        }
        page.family(
            "http_request_duration_seconds",
            "histogram",
            "Time from a request's head to its answer.",
        );
        for (labels, tally) in &labelled {
            let all: u64 = tally.by_status.values().sum();
            for (bound, count) in BOUNDS.iter().zip(tally.within) {
                page.sample("_bucket", &format!(r#"{labels},le="{bound}""#), count);
            }
            page.sample("_bucket", &format!(r#"{labels},le="+Inf""#), all);
            page.sample("_sum", labels, tally.seconds);
            page.sample("_count", labels, all);
        }
    }
}

/// The text of one scrape.
#[derive(Default)]
pub(super) struct Page {
    pub text: String,
    family: String,
}

impl Page {
    /// Starts a metric, to which the next samples belong.
    pub(super) fn family(&mut self, name: &str, kind: &str, help: &str) {
        self.family = format!("ironhide_{name}");
        _ = writeln!(self.text, "# HELP {0} {help}\n# TYPE {0} {kind}", self.family);
    }

    pub(super) fn sample(&mut self, suffix: &str, labels: &str, value: impl Display) {
        _ = writeln!(self.text, "{}{suffix}{{{labels}}} {value}", self.family);
    }

    pub(super) fn gauge(&mut self, name: &str, help: &str, value: usize) {
        self.family(name, "gauge", help);
        _ = writeln!(self.text, "{} {value}", self.family);
    }
}
