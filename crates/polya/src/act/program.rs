//! An environment that is another program: one line of JSON to it, one line back.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use polya_base::printable;
use serde_json::{Map, Value, json};

use super::{Action, Environment, Outcome};
use crate::files::reason;

const PROTOCOL: u32 = 1;
const LONGEST_LINE: usize = 16 << 20;
/// How much of the end of its standard error a message shows.
const KEPT_BYTES: usize = 2000;
const GLANCE: Duration = Duration::from_millis(10);
/// How long it has to end, once its input is closed.
const GRACE: Duration = Duration::from_secs(2);

/// Threads do all the reading and writing, so that nothing the program does can block the agent.
pub(crate) struct Program {
    child: Child,
    requests: Option<Sender<String>>,
    replies: Receiver<Vec<u8>>,
    complaints: Arc<Mutex<Vec<u8>>>,
    listener: JoinHandle<()>,
    timeout: Duration,
    cancel: Arc<AtomicBool>,
}

impl Program {
    pub fn start(line: &str, timeout: Duration, cancel: Arc<AtomicBool>) -> Result<Self, String> {
        let words = shell_words::split(line)
            .map_err(|error| format!("Cannot read the environment's command: {error}."))?;
        let (name, arguments) = words.split_first().ok_or("The environment's command is empty.")?;
        let mut command = Command::new(name);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C is for polya: it must not cut an action short.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command
            .spawn()
            .map_err(|error| format!("Cannot run the environment `{name}`: {}.", reason(&error)))?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut input), Some(output), Some(mut errors)) = pipes else {
            unreachable!("all three are piped")
        };

        let (requests, unsent) = mpsc::channel::<String>();
        thread::spawn(move || unsent.iter().try_for_each(|line| input.write_all(line.as_bytes())));
        let (received, replies) = mpsc::sync_channel(1);
        thread::spawn(move || -> io::Result<()> {
            let mut output = BufReader::new(output);
            loop {
                let mut line = Vec::new();
                let size = (&mut output).take(LONGEST_LINE as u64).read_until(b'\n', &mut line)?;
                if size == 0 || received.send(line).is_err() {
                    return Ok(());
                }
            }
        });
        let complaints = Arc::new(Mutex::new(Vec::new()));
        let shared = complaints.clone();
        let listener = thread::spawn(move || {
            let mut buffer = [0; KEPT_BYTES];
            while let (Ok(size @ 1..), Ok(mut kept)) = (errors.read(&mut buffer), shared.lock()) {
                kept.extend(&buffer[..size]);
                let excess = kept.len().saturating_sub(KEPT_BYTES);
                kept.drain(..excess);
            }
        });
        Ok(Program {
            child,
            requests: Some(requests),
            replies,
            complaints,
            listener,
            timeout,
            cancel,
        })
    }

    pub fn ask(&mut self, mut request: Value) -> Result<Map<String, Value>, String> {
        let kind = request["type"].as_str().unwrap_or_default().to_owned();
        request["protocol"] = PROTOCOL.into();
        // If it has stopped reading, that shows in there being no reply.
        _ = self.requests.as_ref().map(|requests| requests.send(format!("{request}\n")));
        let asked = Instant::now();
        let line = loop {
            match self.replies.recv_timeout(GLANCE) {
                Ok(line) if !line.trim_ascii().is_empty() => break line,
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let how = match self.wait(GRACE) {
                        Some(status) => format!("ended ({status})"),
                        None => "closed its output".into(),
                    };
                    return Err(self.fault(&format!("{how} without answering `{kind}`")));
                }
            }
            if kind != "act" && self.cancel.load(Ordering::Relaxed) {
                return Err(format!("The run was interrupted during `{kind}`."));
            }
            if asked.elapsed() >= self.timeout {
                let seconds = self.timeout.as_secs_f64();
                return Err(self.fault(&format!(
                    "did not answer `{kind}` within {seconds} s (does it flush its output?)"
                )));
            }
        };
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        serde_json::from_slice(line).map_err(|_| {
            let line = excerpt(&String::from_utf8_lossy(line));
            self.fault(&format!("answered `{kind}` with `{line}`, which is not a JSON object"))
        })
    }

    fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        let since = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if since.elapsed() < patience => thread::sleep(GLANCE),
                status => return status.ok().flatten(),
            }
        }
    }

    fn fault(&self, what: &str) -> String {
        // Its last words may still be on their way.
        for _ in (0..10).take_while(|_| !self.listener.is_finished()) {
            thread::sleep(GLANCE);
        }
        let said = self.complaints.lock().map(|kept| kept.clone()).unwrap_or_default();
        let said: Vec<_> = String::from_utf8_lossy(&said).trim().lines().map(printable).collect();
        let lead = if said.is_empty() { "" } else { " Its standard error ends:\n  " };
        format!("The environment {what}.{lead}{}", said.join("\n  "))
    }

    fn outcome(&mut self, kind: &str, action: &Action) -> Result<Outcome, String> {
        let mut request = json!(action);
        request["type"] = kind.into();
        let reply = self.ask(request)?;
        let text = |key| reply.get(key).and_then(Value::as_str);
        let wanted = match text("status") {
            _ if text("id") != Some(&action.id) => {
                format!("the action's \"id\", \"{}\"", action.id)
            }
            Some("done") => return Ok(Outcome::Done),
            Some("failed") => return Ok(Outcome::Failed(text("message").unwrap_or("").into())),
            Some("not-started") => return Ok(Outcome::NotStarted),
            Some("unknown") => return Ok(Outcome::Unknown),
            _ => "a \"status\" of \"done\", \"failed\", \"not-started\" or \"unknown\"".into(),
        };
        Err(self.lacks(kind, reply, &wanted))
    }

    fn lacks(&self, kind: &str, reply: Map<String, Value>, wanted: &str) -> String {
        let reply = excerpt(&Value::Object(reply).to_string());
        self.fault(&format!("answered `{kind}` with `{reply}`, which lacks {wanted}"))
    }
}

pub(super) fn excerpt(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}...", printable(&text[..end])),
        None => printable(text),
    }
}

impl Environment for Program {
    fn observe(&mut self) -> Result<Map<String, Value>, String> {
        let mut reply = self.ask(json!({"type": "observe"}))?;
        match reply.get_mut("state") {
            Some(Value::Object(state)) => Ok(std::mem::take(state)),
            _ => Err(self.lacks("observe", reply, "a \"state\" object")),
        }
    }

    fn perform(&mut self, action: &Action) -> Result<Outcome, String> {
        self.outcome("act", action)
    }

    fn query(&mut self, action: &Action) -> Result<Outcome, String> {
        self.outcome("query", action)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.requests = None;
        if self.wait(GRACE).is_none() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            }
            _ = self.child.kill();
            _ = self.child.wait();
        }
    }
}
