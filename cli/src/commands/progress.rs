//! A test or a hunt as it goes: a row for each verdict, the agent's errors, and a bar on a terminal.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use ironhide_graders::gate::Policy;
use ironhide_runner::{Driven, Driver, Event};
use ironhide_service::{EpisodeView, RunView};

use crate::terminal::{FAINT, STRONG, UNSURE, counted, printable, quote, style_of};

pub(super) struct Progress<'a> {
    command: &'static str,
    label: &'a str,
    policy: &'a Policy,
    driver: &'a Driver,
    prints_rows: bool,
    bar: ProgressBar,
    /// A traceback is shown once, however many runs it costs.
    shown: RefCell<HashSet<String>>,
}

impl<'a> Progress<'a> {
    pub(super) fn new(
        command: &'static str,
        label: &'a str,
        policy: &'a Policy,
        driver: &'a Driver,
        prints_rows: bool,
    ) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left")
            .expect("it is valid");
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        Self { command, label, policy, driver, prints_rows, bar, shown: RefCell::default() }
    }

    /// Output that cannot be written is no reason to waste the runs, and is reported at the end.
    pub(super) fn tell(&self, event: Event<'_>) {
        let mut out: Box<dyn Write> =
            if self.prints_rows { Box::new(anstream::stdout()) } else { Box::new(io::sink()) };
        _ = self.bar.suspend(|| match event {
            Event::Planned(runs) => {
                let (driver, label) = (self.driver.describe(), printable(self.label));
                let facts = format!("label {label} | {} | preview", counted(runs, "run"));
                writeln!(
                    out,
                    "{STRONG}IRONHIDE {}  {}{STRONG:#}  ({facts})",
                    self.command,
                    printable(&driver)
                )
            }
            Event::Redriving { episodes, runs } => {
                let (episodes, runs) = (counted(episodes, "episode"), counted(runs, "more run"));
                writeln!(io::stderr(), "Looking closer at {episodes} with {runs}.")
            }
            Event::Resumed(0) => writeln!(io::stderr(), "There is no finished run to keep, so all are driven."),
            Event::Resumed(runs) => writeln!(
                io::stderr(),
                "Keeping {} from before. They show the agent as it was then; leave out --resume to test it anew.",
                counted(runs, "run")
            ),
            Event::Finished(episode, driven) => {
                self.row(&mut out, episode, &driven.run).and(self.interruption(episode, driven))
            }
        });
        match event {
            Event::Planned(runs) | Event::Redriving { runs, .. } => {
                self.bar.inc_length(runs as u64);
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
                self.bar.enable_steady_tick(Duration::from_millis(250));
            }
            Event::Resumed(_) => {}
            Event::Finished(..) => self.bar.inc(1),
        }
    }

    fn row(&self, out: &mut impl Write, episode: &EpisodeView, run: &RunView) -> io::Result<()> {
        let (style, status) =
            (style_of(run.verdict.status), self.policy.shown_status(&run.verdict));
        let severity = run.verdict.severity.map_or("", |it| it.as_str());
        let id = episode.id.as_ref().map(|id| format!("  {}", printable(id))).unwrap_or_default();
        let alias = printable(&episode.alias);
        write!(out, "{style}{status:<12}{style:#}  {severity:<8}  {alias}{id}")?;
        match run.repro_command.as_ref().filter(|_| status != "PASS") {
            Some(command) => writeln!(out, "  {FAINT}{}{FAINT:#}", printable(command)),
            None => writeln!(out),
        }
    }

    fn interruption(&self, episode: &EpisodeView, driven: &Driven) -> io::Result<()> {
        if let Some(warning) =
            driven.warning.filter(|&it| self.shown.borrow_mut().insert(it.to_owned()))
        {
            writeln!(io::stderr(), "warning: {warning}")?;
        }
        let (Some(interruption), mut errors) = (&driven.interruption, anstream::stderr()) else {
            return Ok(());
        };
        let (name, summary) = (printable(episode.name()), printable(&interruption.summary));
        writeln!(errors, "{UNSURE}agent error{UNSURE:#} in {name}: {summary}")?;
        let is_new = self.shown.borrow_mut().insert(interruption.summary.clone());
        if is_new { quote(&mut errors, &interruption.detail) } else { Ok(()) }
    }
}
