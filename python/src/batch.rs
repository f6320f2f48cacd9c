//! Batches, run here or job by job elsewhere.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use polya::Options;
use polya::batch::{Job, Report};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use serde_json::json;

use crate::bridge::{drive, parse};
use crate::call::{Arguments, both};

/// A worker is this same package in a new interpreter.
fn worker(python: &Path) -> Command {
    let mut command = Command::new(python);
    command.args(["-c", "from polya._native import work; work()"]);
    command
}

#[pyfunction]
pub fn work(py: Python<'_>) {
    py.detach(polya::batch::work);
}

/// Runs one job in a process of its own, and gives its row.
#[pyfunction]
pub fn run_job(py: Python<'_>, job: &str, python: PathBuf) -> PyResult<String> {
    let (job, cancel): (Job, _) = (parse(job)?, AtomicBool::new(false));
    drive(py, &cancel, None, |_| json!(job.run_in(worker(&python), &cancel)).to_string())
}

#[pyclass(frozen)]
pub struct Batch {
    /// Or the report that refuses it. `None` once it has finished.
    open: Mutex<Option<Result<polya::batch::Batch, Box<Report>>>>,
    options: Options,
}

impl Batch {
    fn take(&self) -> PyResult<Result<polya::batch::Batch, Box<Report>>> {
        let taken = self.open.lock().ok().and_then(|mut open| open.take());
        taken.ok_or_else(|| PyValueError::new_err("the batch has finished"))
    }

    fn with<T: Default>(&self, work: impl FnOnce(&mut polya::batch::Batch) -> T) -> T {
        self.open
            .lock()
            .ok()
            .and_then(|mut open| Some(work(open.as_mut()?.as_mut().ok()?)))
            .unwrap_or_default()
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        py: Python<'_>,
        jobs: PathBuf,
        output: Option<PathBuf>,
        arguments: &str,
    ) -> PyResult<Self> {
        let options = parse::<Arguments>(arguments)?.options()?;
        let open = drive(py, &options.cancel, None, |_| {
            polya::batch::Batch::open(&jobs, output.as_deref(), &options)
        })?;
        Ok(Batch { open: Some(open).into(), options })
    }

    fn pending(&self) -> Vec<String> {
        self.with(|batch| batch.pending()).iter().map(|job| json!(job).to_string()).collect()
    }

    fn record(&self, row: &str) -> PyResult<()> {
        let row = parse(row)?;
        self.with(|batch| batch.record(&row).err())
            .map_or(Ok(()), |trouble| Err(PyOSError::new_err(trouble)))
    }

    /// Records that a job could not be run.
    fn lose(&self, job: &str, why: &str) -> PyResult<()> {
        self.record(&json!(parse::<Job>(job)?.lost(why)).to_string())
    }

    fn run(&self, py: Python<'_>, workers: usize, python: PathBuf) -> PyResult<(String, String)> {
        let open = self.take()?;
        drive(py, &self.options.cancel, None, |_| {
            both(open.map_or_else(
                |refusal| *refusal,
                |batch| batch.run(workers, &|| worker(&python), &self.options),
            ))
        })
    }

    fn finish(&self) -> PyResult<(String, String)> {
        Ok(both(self.take()?.map_or_else(|refusal| *refusal, polya::batch::Batch::finish)))
    }
}
