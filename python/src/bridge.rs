//! Runs a call on a thread of its own. The caller's thread lets go of the GIL, watches for Ctrl-C,
//! and runs every callback, so that those need not be safe for threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value;

const GLANCE: Duration = Duration::from_millis(30);
/// As on a main thread, which the library's limits on nesting are made for.
const STACK_BYTES: usize = 8 << 20;

enum Message {
    Request(&'static str, String, Sender<String>),
    Finished,
}

/// Calls back into Python.
#[derive(Clone)]
pub struct Caller(Sender<Message>);

impl Caller {
    /// An error means that Python raised an exception, which the whole call will raise again.
    pub fn ask(&self, name: &'static str, request: Value) -> Result<Value, String> {
        let (sender, reply) = mpsc::channel();
        _ = self.0.send(Message::Request(name, request.to_string(), sender));
        let reply = reply.recv().map_err(|_| "the callback raised an exception")?;
        serde_json::from_str(&reply).map_err(|error| error.to_string())
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// `handler(name, json)` answers the work's requests in JSON. The first exception sets `cancel`.
pub fn drive<T: Send>(
    py: Python<'_>,
    cancel: &AtomicBool,
    handler: Option<&Py<PyAny>>,
    work: impl FnOnce(Caller) -> T + Send,
) -> PyResult<T> {
    py.detach(|| {
        let (sender, messages) = mpsc::channel();
        std::thread::scope(|scope| {
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(
                scope,
                move || {
                    let result = work(Caller(sender.clone()));
                    _ = sender.send(Message::Finished);
                    result
                },
            )?;
            let mut raised = None;
            loop {
                let request = match messages.recv_timeout(GLANCE) {
                    Ok(Message::Request(name, json, reply)) => Some((name, json, reply)),
                    Err(RecvTimeoutError::Timeout) if !worker.is_finished() => None,
                    _ => break,
                };
                if raised.is_none() {
                    let outcome = Python::attach(|py| {
                        py.check_signals()?;
                        if let Some(((name, json, reply), handler)) = request.zip(handler) {
                            _ = reply.send(handler.call1(py, (name, json))?.extract(py)?);
                        }
                        PyResult::Ok(())
                    });
                    raised = outcome.err();
                    cancel.fetch_or(raised.is_some(), Ordering::Relaxed);
                }
            }
            let result =
                worker.join().map_err(|_| PyRuntimeError::new_err("this is a bug in polya"));
            raised.map_or(result, Err)
        })
    })
}
