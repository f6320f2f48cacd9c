//! Many jobs, each under its own limits. `docs/batch.md` describes the files.
//!
//! [`Batch::run`] is the `polya batch` command. To run the jobs elsewhere, send out each
//! [`Batch::pending`] job, and record the rows that come back, in any order:
//!
//! ```
//! use polya::batch::Batch;
//!
//! let folder = tempfile::tempdir().unwrap();
//! let jobs = folder.path().join("jobs.jsonl");
//! let space = "space up { given top: int; state n: 0..9 = 0; operator go() { require n < 9; n += 1 }; goal n == top }";
//! std::fs::write(&jobs, format!(r#"{{"text": "{space}", "sweep": {{"set.top": [3, 10]}}}}"#)).unwrap();
//!
//! let mut batch = Batch::open(&jobs, None, &Default::default()).unwrap();
//! for job in batch.pending() {
//!     batch.record(&job.run(&Default::default())).unwrap();
//! }
//! let report = batch.finish();
//! assert!(report.statuses["solved"] == 1 && report.statuses["unsolvable"] == 1);
//! ```

mod inputs;
mod job;
mod read;
mod report;
mod results;
mod spec;
mod sweep;
mod table;
mod worker;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};

use polya_base::Progress;

use crate::report::Halt;
use crate::{Options, files};
pub use job::{Job, Row};
pub use report::Report;
use report::Tally;
use results::Results;
use table::Table;
pub use worker::work;

/// A file of jobs, and the results that it has so far. No other batch can open those meanwhile.
pub struct Batch {
    jobs: Vec<Job>,
    /// The key of each job that is still to run, by its id.
    waiting: HashMap<String, String>,
    ran: usize,
    results: Results,
    csv: Option<PathBuf>,
    /// Why a row could not be kept.
    trouble: Option<String>,
}

impl Batch {
    /// Reads the jobs, and the results that `output` already has: by default, those in
    /// `JOBS.results.jsonl`. If `output` is `NAME.csv`, they are in `NAME.results.jsonl`.
    ///
    /// Of `options` it takes `library`, and for jobs that do not set them, `time_limit`,
    /// `memory_limit` and `model`.
    pub fn open(
        jobs: &Path,
        output: Option<&Path>,
        options: &Options,
    ) -> Result<Batch, Box<Report>> {
        let is_csv = |path: &&Path| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("csv"));
        let csv = output.filter(is_csv);
        let path = match output {
            Some(path) if csv.is_none() => path.to_owned(),
            _ => csv.unwrap_or(jobs).with_extension("results.jsonl"),
        };
        let mut opened = None;
        let outcome = crate::Report::of(options, |outcome| {
            let input = crate::Input::file(jobs);
            csv.into_iter()
                .chain([&*path])
                .try_for_each(|to| input.refuse_to_replace(to, options))?;
            let text = files::read(jobs, options).map_err(Halt::error)?;
            let text = polya_base::typed::untitled(&text, |_| false).into_owned();
            let jobs = read::jobs(jobs, &text, options, outcome)?;
            opened = Some((jobs, Results::open(&path).map_err(Halt::error)?));
            Ok(())
        });
        let Some((jobs, results)) = opened else { return Err(Box::new(Report::refusal(outcome))) };
        let waiting = jobs.iter().filter(|job| !results.settles(job));
        let waiting = waiting.map(|job| (job.id.clone(), job.key.clone())).collect();
        Ok(Batch { jobs, waiting, ran: 0, results, csv: csv.map(Path::to_owned), trouble: None })
    }

    /// The jobs that have no result, have changed since they had one, or ended in an error.
    pub fn pending(&self) -> Vec<Job> {
        self.jobs.iter().filter(|job| self.waiting.contains_key(&job.id)).cloned().collect()
    }

    /// Keeps a row, on disk by the time this returns. The row of an interrupted job is ignored, and
    /// so is a second row for one job. After an error, call [`Batch::finish`].
    pub fn record(&mut self, row: &Row) -> Result<(), String> {
        if row.is_interrupted() {
            return Ok(());
        }
        let kept = if self.waiting.get(&row.id) == Some(&row.key) {
            self.results.add(row).map(|()| {
                self.waiting.remove(&row.id);
                self.ran += 1;
            })
        } else if self.results.has(&row.id, &row.key) {
            Ok(())
        } else {
            Err(format!("The result for `{}` is of no job in this batch.", row.id))
        };
        kept.inspect_err(|trouble| _ = self.trouble.get_or_insert_with(|| trouble.clone()))
    }

    /// Runs the pending jobs, `workers` at a time, or with 0, one for each core. Each has its own
    /// process, which `worker` describes and which must call [`work`].
    pub fn run(
        mut self,
        workers: usize,
        worker: &(dyn Fn() -> Command + Sync),
        options: &Options,
    ) -> Report {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers = if workers == 0 { cores } else { workers };
        let (pending, budget) = (self.pending(), options.budget());
        let (next, stop) = (AtomicUsize::new(0), AtomicBool::new(false));
        // With no buffer, no worker goes on while its row is still in memory alone.
        let (sender, rows) = mpsc::sync_channel(0);
        std::thread::scope(|scope| {
            for sender in vec![sender; workers.min(pending.len())] {
                let (pending, next, stop) = (&pending, &next, &stop);
                // If the system gives fewer threads, those that it gives take all the jobs.
                _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                    while !stop.load(Ordering::Relaxed)
                        && let Some(job) = pending.get(next.fetch_add(1, Ordering::Relaxed))
                        && sender.send(job.run_in(worker(), stop)).is_ok()
                    {}
                });
            }
            loop {
                let (all, left) = (self.jobs.len() as u64, self.waiting.len() as u64);
                let (phase, unit) = ("running", "jobs");
                budget.report(Progress { phase, done: all - left, total: Some(all), unit });
                match rows.recv_timeout(worker::GLANCE) {
                    Ok(row) => _ = self.record(&row),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if self.trouble.is_some() || options.cancel.load(Ordering::Relaxed) {
                    stop.store(true, Ordering::Relaxed);
                }
            }
        });
        self.finish()
    }

    /// Writes the CSV, if there is to be one. If no job is left, it also leaves the results file
    /// with one row a job, in the jobs' order.
    pub fn finish(mut self) -> Report {
        let mut tally = Tally::new(self.jobs.len(), self.ran, self.waiting.len());
        tally.report.files.push(self.results.path().display().to_string());
        let closed = self.close(&mut tally);
        tally.conclude(self.trouble.or(closed.err()))
    }

    fn close(&mut self, tally: &mut Tally) -> Result<(), String> {
        let mut table = self.csv.as_ref().map(|path| (path, Table::default()));
        for job in self.jobs.iter().filter(|job| !self.waiting.contains_key(&job.id)) {
            let row = self.results.row(job)?;
            tally.add(&row);
            table.iter_mut().for_each(|(_, table)| table.add(&row));
        }
        if let Some((path, table)) = table.filter(|_| self.trouble.is_none()) {
            files::write(path, &table.csv())?;
            tally.report.files.push(path.display().to_string());
        }
        if self.waiting.is_empty() {
            tally.moved = self.results.tidy(&self.jobs)?;
        }
        Ok(())
    }
}
