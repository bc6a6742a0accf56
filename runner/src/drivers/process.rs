//! An agent's process, which never outlives its handle, and JSON lines over its pipes.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use futures_util::FutureExt;
use ironhide_engine::limits::TRACE_BYTES;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::output::Output;
use crate::agent::Stop;
use crate::support::environment::secrets;
use crate::support::{Error, ErrorKind};

/// How long a process gets to flush its traces and logs, once its input is closed.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Process {
    child: Child,
    /// It leads a group of its own, so that whatever it starts can be ended with it.
    #[cfg(unix)]
    group: Option<rustix::process::Pid>,
    pub output: Output,
}

/// Splits a command as a shell would, but runs no shell.
pub(crate) fn command_from(line: &str) -> Result<Command, Error> {
    let line = if cfg!(windows) { line.replace('\\', r"\\") } else { line.to_owned() };
    let words = shlex::split(&line)
        .ok_or_else(|| ErrorKind::Agent.because("the agent's command has an open quote"))?;
    let (program, arguments) = words
        .split_first()
        .ok_or_else(|| ErrorKind::Agent.because("the agent's command is empty"))?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

impl Process {
    pub(super) fn start(mut command: Command) -> Result<(Self, ChildStdout, ChildStdin), Error> {
        for name in secrets() {
            command.env_remove(name);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn().map_err(|error| {
            let program = command.as_std().get_program().display();
            ErrorKind::Agent.wrap(format!("cannot start `{program}`"), error)
        })?;
        let piped = "it was asked for";
        let (stdout, stdin) = (child.stdout.take().expect(piped), child.stdin.take().expect(piped));
        let process = Self {
            output: Output::drain(child.stderr.take().expect(piped)),
            #[cfg(unix)]
            group: child.id().and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)),
            child,
        };
        Ok((process, stdout, stdin))
    }

    /// Why its pipes have closed.
    pub(super) async fn departure(&mut self) -> Stop {
        Stop::because(match timeout(GRACE, self.child.wait()).await {
            Ok(Ok(status)) => format!("the agent's process ended ({status})"),
            _ => "the agent's process closed its pipes".to_owned(),
        })
    }

    /// Waits a little for it to end. Its input must have been closed.
    pub(super) async fn wind_down(mut self) {
        _ = timeout(GRACE, self.child.wait()).await;
    }

    /// The Python host answers this signal with the stack of each thread.
    pub(super) fn ask_for_stacks(&self) {
        #[cfg(unix)]
        if let Some(leader) = self.group.filter(|_| self.child.id().is_some()) {
            _ = rustix::process::kill_process(leader, rustix::process::Signal::USR1);
        }
    }
}

#[cfg(unix)]
impl Drop for Process {
    fn drop(&mut self) {
        if let Some(group) = self.group {
            _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

/// A process that answers each line with one line.
pub(crate) struct Conversation {
    pub(super) process: Process,
    answers: BufReader<ChildStdout>,
    questions: ChildStdin,
}

impl Conversation {
    pub(crate) fn start(command: Command) -> Result<Self, Error> {
        let (process, answers, questions) = Process::start(command)?;
        Ok(Self { process, answers: BufReader::new(answers), questions })
    }

    pub(super) async fn ask(&mut self, question: &Value) -> Result<Vec<u8>, Stop> {
        self.require_silence()?;
        self.ask_first(question).await
    }

    /// A spare line would go unread, or be graded against a question that it never saw.
    pub(super) fn require_silence(&mut self) -> Result<(), Stop> {
        match self.answers.fill_buf().now_or_never() {
            Some(Ok(spare)) if !spare.trim_ascii().is_empty() => {
                Err(Stop::because("the agent wrote a line that nothing had asked for"))
            }
            _ => Ok(()),
        }
    }

    /// Asks without minding what the process has written already.
    pub(super) async fn ask_first(&mut self, question: &Value) -> Result<Vec<u8>, Stop> {
        let line = format!("{question}\n");
        let Self { process, answers, questions } = self;
        // A process that will not read may still have something to say about why.
        let asked = questions.write_all(line.as_bytes()).map(Ok);
        tokio::try_join!(asked, next_line(answers, process)).map(|(_, line)| line)
    }

    /// Asks one question and closes the input, for a program that reads to the end of it.
    pub(crate) async fn ask_once(self, question: &Value) -> Result<Vec<u8>, Stop> {
        let Self { mut process, mut answers, mut questions } = self;
        let asked =
            async move { Ok(questions.write_all(format!("{question}\n").as_bytes()).await) };
        let (_, line) = tokio::try_join!(asked, next_line(&mut answers, &mut process))?;
        process.wind_down().await;
        Ok(line)
    }

    pub(super) async fn read(&mut self) -> Result<Vec<u8>, Stop> {
        next_line(&mut self.answers, &mut self.process).await
    }

    pub(super) async fn end(self) {
        drop(self.questions);
        self.process.wind_down().await;
    }
}

async fn next_line(
    answers: &mut BufReader<ChildStdout>,
    process: &mut Process,
) -> Result<Vec<u8>, Stop> {
    let Process { child, output, .. } = process;
    let line = output.unless_flooded(async {
        tokio::select! {
            biased;
            line = read_line(answers) => Ok(line.ok().flatten()),
            // What it started may still hold the pipe open.
            _ = async { (child.wait().await, tokio::time::sleep(GRACE).await) } => Ok(None),
        }
    });
    match line.await? {
        Some(line) if line.len() > TRACE_BYTES => Err(Stop::because(format!(
            "the agent's answer is past the limit of {} MiB",
            TRACE_BYTES >> 20
        ))),
        Some(line) => Ok(line),
        None => Err(process.departure().await),
    }
}

/// The next line that is not blank, or as much as shows it to be too long. None at the end.
async fn read_line(answers: &mut BufReader<ChildStdout>) -> io::Result<Option<Vec<u8>>> {
    let (mut line, mut limited) = (Vec::new(), answers.take(TRACE_BYTES as u64 + 1));
    loop {
        let start = line.len();
        if limited.read_until(b'\n', &mut line).await? == 0 {
            return Ok((limited.limit() == 0).then_some(line));
        }
        if !line[start..].trim_ascii().is_empty() {
            return Ok(Some(line));
        }
    }
}
