//! A job in a process of its own: one line of JSON goes in, and one comes out.
//!
//! The worker's standard input stays open while its row is wanted. Its end tells the worker to
//! stop, so none outlives a batch that was killed.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::{Job, Row};
use crate::Options;
use crate::files::reason;
use crate::options::DEFAULT_TIME;

pub const GLANCE: Duration = Duration::from_millis(50);
/// For a worker to start, to notice its limit and to report, on a busy machine.
const TIME_MARGIN: Duration = Duration::from_secs(5);
/// With no time limit set, a model's time is extra; but not without end.
const MODEL_TIME: Duration = Duration::from_secs(3600);
/// For the program, the Model and the embedding model, which the memory limit does not count.
const MEMORY_MARGIN: usize = 512 << 20;
/// For a worker that is told to stop to end the programs that it started.
const GRACE: Duration = Duration::from_secs(1);
/// How much of a worker's standard error a message shows.
const KEPT_BYTES: u64 = 1000;

/// Is the worker for [`Job::run_in`]. It ends this process if its row is no longer wanted.
pub fn work() {
    let mut line = String::new();
    _ = io::stdin().read_line(&mut line);
    let Ok(job) = serde_json::from_str::<Job>(&line) else {
        _ = writeln!(io::stderr(), "error: standard input holds no job.");
        return;
    };
    let cancel = Arc::new(AtomicBool::new(false));
    let unwanted = cancel.clone();
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        unwanted.store(true, Ordering::Relaxed);
        thread::sleep(GRACE);
        std::process::exit(1);
    });
    let row = serde_json::to_string(&job.run(&cancel)).expect("a row is plain data");
    _ = writeln!(io::stdout(), "\n{row}").and_then(|()| io::stdout().flush());
}

/// A running worker, which is killed when this is dropped.
struct Worker {
    child: Child,
    /// Dropping this closes its standard input.
    wanted: Option<mpsc::Sender<()>>,
    row: Receiver<Row>,
    complaint: Receiver<String>,
}

impl Job {
    /// Runs it in the process that `worker` starts, which must call [`work`]. If that overruns the
    /// job's time, or on Linux its memory, it is killed. If it dies, the row is an error.
    pub fn run_in(&self, worker: Command, cancel: &AtomicBool) -> Row {
        let started = Instant::now();
        let row = self.spec().and_then(|spec| {
            let mut worker = Worker::start(worker, self)
                .map_err(|error| format!("Cannot start a worker: {}.", reason(&error)))?;
            Ok(worker.watch(self, &spec.options, cancel))
        });
        row.unwrap_or_else(|why| self.lost(&why)).after(started.elapsed())
    }
}

impl Worker {
    fn start(mut command: Command, job: &Job) -> io::Result<Worker> {
        let line = serde_json::to_string(job)? + "\n";
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C is for the batch, which must not take it for a crash.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut input), Some(output), Some(mut errors)) = pipes else {
            unreachable!("all three are piped")
        };
        let ((wanted, unwanted), (answer, row)) = (mpsc::channel(), mpsc::channel());
        let (complain, complaint) = mpsc::channel();
        let worker = Worker { child, wanted: Some(wanted), row, complaint };
        thread::Builder::new().spawn(move || {
            _ = input.write_all(line.as_bytes());
            _ = unwanted.recv();
        })?;
        let key = job.key.clone();
        thread::Builder::new().spawn(move || {
            let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            let mut rows = lines.filter_map(|line| serde_json::from_slice::<Row>(&line).ok());
            if let Some(row) = rows.find(|row| row.key == key) {
                _ = answer.send(row);
            }
        })?;
        thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            _ = (&mut errors).take(KEPT_BYTES).read_to_end(&mut bytes);
            _ = complain.send(String::from_utf8_lossy(&bytes).trim().to_owned());
            _ = io::copy(&mut errors, &mut io::sink());
        })?;
        Ok(worker)
    }

    fn watch(&mut self, job: &Job, options: &Options, cancel: &AtomicBool) -> Row {
        let extra = if options.model().is_some() { MODEL_TIME } else { Duration::ZERO };
        let time = options.time_limit.unwrap_or(DEFAULT_TIME + extra);
        let memory = options.memory();
        let deadline =
            Instant::now().checked_add(time.saturating_add(time / 10).saturating_add(TIME_MARGIN));
        let most = memory.saturating_add(memory / 4).saturating_add(MEMORY_MARGIN);
        loop {
            match self.row.recv_timeout(GLANCE) {
                Ok(row) => return row,
                _ if cancel.load(Ordering::Relaxed) => {
                    let stopped = || job.stopped("interrupted", "The run was interrupted.".into());
                    return self.dismiss().unwrap_or_else(stopped);
                }
                Err(RecvTimeoutError::Disconnected) => return job.lost(&self.obituary()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                let time = time.as_secs_f64();
                let message = format!("No answer: the job was ended, as it overran its {time} s.");
                return self.dismiss().unwrap_or_else(|| job.stopped("time", message));
            }
            if resident_bytes(&self.child).is_some_and(|bytes| bytes > most) {
                let size = memory >> 20;
                let message =
                    format!("No answer: the job was ended, as it overran its {size} MiB.");
                return job.stopped("memory", message);
            }
        }
    }

    /// Tells it to stop. It may have finished already.
    fn dismiss(&mut self) -> Option<Row> {
        self.wanted = None;
        self.row.recv_timeout(GRACE).ok().filter(|row| !row.is_interrupted())
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        _ = self.child.kill();
        self.child.wait()
    }

    fn obituary(&mut self) -> String {
        let said = self.complaint.recv_timeout(GRACE).unwrap_or_default();
        // Its pipes close a moment before its status is known.
        thread::sleep(GLANCE);
        let how = self.end().map_or_else(|error| reason(&error), |status| status.to_string());
        format!("The job's process ended without an answer ({how}). {said}").trim_end().into()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.end();
    }
}

/// `None` where the system has no `/proc`.
fn resident_bytes(child: &Child) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    line.split_whitespace().next()?.parse::<usize>().ok()?.checked_mul(1024)
}
