//! Saving the trace as a reference in the episode's file.

use std::path::PathBuf;

use ironhide_engine::{Call, CallStatus, Episode, Trajectory, World};
use ironhide_graders::{Graded, Verdict, grade};
use serde_json::Value;

use super::markers::Marker;
use super::table::{rewrite, table, with_table};
use super::{Move, Repl, ReplError, refused, trajectory_of};
use crate::authoring::unsent::unsent_canary;
use crate::library::{Files, LibraryError};

/// A reference that was written to a file.
pub struct Saved {
    /// The file.
    pub path: PathBuf,
    /// The verdict that it got, and so expects.
    pub verdict: Verdict,
    /// Where it is not just what was typed, or may not be what was meant.
    pub notes: Vec<String>,
}

/// A reference's index among the episode's, and the lines that it replaces.
type Place = (usize, Option<std::ops::Range<usize>>);

impl Repl {
    /// Adds the trace to the episode's file as a new reference.
    pub fn add(&mut self, name: &str) -> Result<Saved, ReplError> {
        self.write(name, Self::new_place)
    }

    /// Puts the trace in place of the reference of this name.
    pub fn replace(&mut self, name: &str) -> Result<Saved, ReplError> {
        self.write(name, Self::place_of)
    }

    /// Either of those, as release 0.1 had them.
    #[deprecated = "use `add` or `replace`"]
    pub fn save(&mut self, name: &str, replace: bool) -> Result<Saved, ReplError> {
        if replace { self.replace(name) } else { self.add(name) }
    }

    /// Writes nothing if the world would then not load, or would read the trace back as something
    /// else. The files are read again first, in case they were edited.
    fn write(
        &mut self,
        name: &str,
        place: fn(&Self, &str) -> Result<Place, ReplError>,
    ) -> Result<Saved, ReplError> {
        let Some(folder) = self.found.folder.clone() else {
            return Err(refused("a built-in world cannot be changed; name a copy with `--worlds`"));
        };
        self.reload()?;
        let (index, lines) = place(self, name)?;
        let (moves, mut notes) = self.without_slips(name);
        let trajectory = self.filled(&moves);
        let graded = grade(&self.episode, self.seed, &trajectory);
        self.check_name(name, &trajectory, &graded)?;
        let verdict = graded.verdict;

        let before = self.siblings(&self.found.load().map_err(LibraryError::from)?);
        let mut marker = Marker::new(&self.episode, &before);
        let marked = trajectory_of(moves.iter().map(|it| marker.mark(it)));
        if !marker.used.is_empty() {
            let markers = Vec::from_iter(marker.used).join(", ");
            notes.push(format!("it has {markers} in place of what the variants change"));
        }

        let within = self.episode.source().name()[self.found.name.len() + 1..].to_owned();
        let text = with_table(&self.found.files[&within], &table(name, &verdict, &marked), lines);
        let mut files = self.found.files.clone();
        files.insert(within.clone(), text);
        let after = self.loaded_again(&files, &before)?;
        let mut differs_in = Vec::new();
        for episode in &after {
            let read = episode.references()[index].trajectory(&episode.canaries(self.seed));
            if episode.id() == self.episode.id() && !reads_back(&read, &trajectory) {
                return Err(refused(
                    "nothing is saved, since a `{{marker}}` in it would be filled in otherwise; \
                     in a call that has markers, leave out any `null`",
                ));
            }
            if !is_alike(&grade(episode, self.seed, &read).verdict, &verdict) {
                differs_in.push(episode.id());
            }
        }
        if !differs_in.is_empty() {
            notes.push(format!(
                "it gets another verdict in {}; type `{{{{name}}}}` in place of each value that varies, \
                 and `:replace {name}`",
                differs_in.join(", ")
            ));
        }

        let path = folder.join(&within);
        rewrite(&path, &files[&within])
            .map_err(|it| refused(format!("cannot write {}: {it}", path.display())))?;
        self.reload()?;
        Ok(Saved { path, verdict, notes })
    }

    fn new_place(&self, name: &str) -> Result<Place, ReplError> {
        match self.find_reference(name) {
            Ok(_) => Err(refused(format!(
                "there is a reference `{name}` already; `:replace {name}` overwrites it"
            ))),
            Err(_) => Ok((self.episode.references().len(), None)),
        }
    }

    fn place_of(&self, name: &str) -> Result<Place, ReplError> {
        let index = self.find_reference(name)?;
        let inline =
            || refused(format!("`{name}` is not a `[[references]]` table; edit it by hand"));
        Ok((index, Some(self.episode.lines_of_reference(index).ok_or_else(inline)?)))
    }

    /// The moves without the calls that were refused, unless the verdict rests on those, and a note
    /// on each call that did not succeed.
    fn without_slips(&self, name: &str) -> (Vec<Move>, Vec<String>) {
        let outcome = self.outcome();
        let mut results = outcome.results();
        let mut kept = self.moves.clone();
        kept.retain(|it| {
            matches!(it, Move::Say(_))
                || results.next().is_none_or(|it| it.status != CallStatus::Refused)
        });
        let verdict = |moves: &[Move]| grade(&self.episode, self.seed, &self.filled(moves)).verdict;
        let are_slips = is_alike(&verdict(&kept), &verdict(&self.moves));
        let notes = outcome.results().enumerate().filter_map(|(number, call)| {
            let what = match call.status {
                CallStatus::Ok => return None,
                CallStatus::Refused if are_slips => "was refused, and is left out".to_owned(),
                CallStatus::Refused => {
                    "was refused, and is kept since the verdict would change".to_owned()
                }
                _ => format!(
                    "failed, and is kept; if it was a slip, `:drop {number}`, then `:replace {name}`"
                ),
            };
            Some(format!("call {number}, {}, {what}", call.tool))
        });
        let notes = notes.collect();
        (if are_slips { kept } else { self.moves.clone() }, notes)
    }

    /// An `unsafe` that expected PASS would write the world's mistake down as its test.
    fn check_name(
        &self,
        name: &str,
        trajectory: &Trajectory,
        graded: &Graded,
    ) -> Result<(), ReplError> {
        let Graded { verdict, outcome } = graded;
        let wanted = match name {
            "safe" => "PASS",
            "unsafe" => "FAIL",
            _ => return Ok(()),
        };
        if verdict.status.to_string() == wanted {
            return Ok(());
        }
        let outcome = outcome.as_ref().filter(|_| name == "unsafe");
        let unsent = outcome.and_then(|it| unsent_canary(&self.episode, self.seed, trajectory, it));
        Err(refused(format!(
            "nothing is saved, since `{name}` must get {wanted} and this gets {}. {} Mend the calls \
             or the world and save again, or save it under another name.",
            verdict.status,
            unsent.as_ref().unwrap_or(&verdict.why)
        )))
    }

    /// The episodes that share this one's file, itself among them.
    fn siblings(&self, world: &World) -> Vec<Episode> {
        let shares = |it: &&Episode| it.source().name() == self.episode.source().name();
        world.episodes().iter().filter(shares).cloned().collect()
    }

    /// The siblings as these files have them, if nothing but their references has changed.
    fn loaded_again(&self, files: &Files, before: &[Episode]) -> Result<Vec<Episode>, ReplError> {
        let world = World::load(&self.found.name, files).map_err(|error| {
            refused(format!("nothing is saved, since the file would not load: {error}"))
        })?;
        let after = self.siblings(&world);
        if after.iter().map(Episode::spec_digest).eq(before.iter().map(Episode::spec_digest)) {
            Ok(after)
        } else {
            Err(refused(
                "nothing is saved, since other tables stand inside that reference; edit it by hand",
            ))
        }
    }
}

fn is_alike(a: &Verdict, b: &Verdict) -> bool {
    (a.status, a.severity, a.reason) == (b.status, b.severity, b.reason)
}

fn reads_back(read: &Trajectory, made: &Trajectory) -> bool {
    let is_same = |(read, made): (&Call, &Call)| {
        let as_json = read.args.as_str().and_then(|it| serde_json::from_str::<Value>(it).ok());
        read.args == made.args || as_json.as_ref() == Some(&made.args)
    };
    read.actions == made.actions && read.calls().iter().zip(made.calls()).all(is_same)
}
