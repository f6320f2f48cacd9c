//! Calls of the library, each on a thread of its own, and only so many at once.
//!
//! A *job* may take minutes: it waits its turn, shows its progress, and outlives the page that
//! started it. A *quick* call has turns of its own, so the editor answers however long the queue.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::TICK;
use super::guard::Refusal;
use crate::report::Halt;
use crate::{Options, Progress, Question, Report};

/// Running or waiting.
const MOST_JOBS: usize = 32;
/// Finished jobs whose results a page may still come for.
const KEPT: usize = 64;
const QUICK_TURNS: usize = 4;
const MOST_QUICK: usize = 32;
const QUICK_TIME: Duration = Duration::from_secs(10);
/// A job holds its turn while it waits for an answer, so the question is then left open.
const ANSWER_TIME: Duration = Duration::from_secs(600);
const ASKING: &str = "asking the model: ";

pub struct Jobs {
    all: Mutex<Vec<Arc<Job>>>,
    turns: Arc<Semaphore>,
    quick_turns: Arc<Semaphore>,
    quick_places: Semaphore,
}

#[derive(Default)]
pub struct Job {
    /// Random, so that a page from before a restart cannot take another job for its own.
    id: String,
    label: String,
    cancel: Arc<AtomicBool>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    started: Option<Instant>,
    /// The nodes of the analysis that the model has been asked for.
    nodes: Vec<String>,
    progress: Value,
    question: Value,
    answer: Option<Option<usize>>,
    result: Option<Arc<str>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub async fn until(condition: impl Fn() -> bool) {
    while !condition() {
        tokio::time::sleep(TICK).await;
    }
}

fn busy(message: impl Into<String>) -> Refusal {
    (StatusCode::TOO_MANY_REQUESTS, message.into())
}

/// The turn is held until the thread ends, even if nobody waits for it any more.
async fn on_thread(
    turn: Option<OwnedSemaphorePermit>,
    work: impl FnOnce() -> Value + Send + 'static,
) -> String {
    let done = tokio::task::spawn_blocking(move || (work().to_string(), turn).0).await;
    done.unwrap_or_else(|error| {
        let report = Report::error(format!("This is a bug in polya: {error}."));
        json!({"report": report}).to_string()
    })
}

/// Stops a quick call when its request is dropped.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Jobs {
    pub fn new(turns: usize) -> Jobs {
        Jobs {
            all: Mutex::default(),
            turns: Semaphore::new(turns.min(MOST_JOBS)).into(),
            quick_turns: Semaphore::new(QUICK_TURNS).into(),
            quick_places: Semaphore::new(MOST_QUICK),
        }
    }

    pub async fn at_once(
        &self,
        options: &Options,
        work: impl FnOnce(Options) -> Value + Send + 'static,
    ) -> Result<String, Refusal> {
        let _place = self.quick_places.try_acquire().map_err(|_| busy("polya is too busy."))?;
        let time_limit = Some(options.time_limit.map_or(QUICK_TIME, |time| time.min(QUICK_TIME)));
        let options = Options { cancel: Arc::default(), time_limit, ..options.clone() };
        let _stop = StopOnDrop(options.cancel.clone());
        let turn = self.quick_turns.clone().acquire_owned().await.ok();
        Ok(on_thread(turn, || work(options)).await)
    }

    pub fn start(
        &self,
        label: String,
        options: &Options,
        work: impl FnOnce(Options) -> Value + Send + 'static,
    ) -> Result<String, Refusal> {
        let mut all = lock(&self.all);
        let finished = all.iter().filter(|job| job.is_finished()).count();
        if all.len() - finished >= MOST_JOBS {
            return Err(busy(format!("{MOST_JOBS} jobs are running or waiting. Cancel one.")));
        }
        let mut spare = 0..finished.saturating_sub(KEPT);
        all.retain(|job| !job.is_finished() || spare.next().is_none());
        let id = format!("{:016x}", fastrand::u64(..));
        let job = Arc::new(Job { id: id.clone(), label, ..Job::default() });
        all.push(job.clone());
        let (listener, asker, turns) = (job.clone(), job.clone(), self.turns.clone());
        let options = Options {
            cancel: job.cancel.clone(),
            progress: Some(Arc::new(move |progress| listener.note(progress))),
            ask: Some(Arc::new(move |question| asker.ask(question))),
            ..options.clone()
        };
        tokio::spawn(async move {
            let result = tokio::select! {
                turn = turns.acquire_owned() => Ok(turn.ok()),
                () = until(|| job.is_cancelled()) => Err(polya_base::Limit::Interrupted),
            };
            let result = match result {
                Ok(turn) => {
                    lock(&job.state).started = Some(Instant::now());
                    on_thread(turn, || work(options)).await
                }
                Err(limit) => {
                    json!({"report": Report::of(&options, |_| Err(Halt::Limit(limit)))}).to_string()
                }
            };
            lock(&job.state).result = Some(result.into());
        });
        Ok(id)
    }

    pub fn find(&self, id: &str) -> Result<Arc<Job>, Refusal> {
        let found = lock(&self.all).iter().find(|job| job.id == id).cloned();
        found.ok_or((StatusCode::NOT_FOUND, "The server no longer has this job.".into()))
    }

    pub fn list(&self) -> Value {
        lock(&self.all).iter().map(|job| job.show()).collect()
    }

    pub fn cancel_all(&self) {
        lock(&self.all).iter().for_each(|job| job.cancel());
    }
}

impl Job {
    pub fn cancel(&self) {
        self.cancel.store(true, Ordering::Relaxed);
    }

    /// `None` leaves the question open.
    pub fn answer(&self, choice: Option<usize>) {
        lock(&self.state).answer = Some(choice);
    }

    pub fn result(&self) -> Result<Arc<str>, Refusal> {
        let result = lock(&self.state).result.clone();
        result.ok_or((StatusCode::CONFLICT, "The job has not finished.".into()))
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    fn is_finished(&self) -> bool {
        lock(&self.state).result.is_some()
    }

    fn show(&self) -> Value {
        let state = lock(&self.state);
        let stage = match (&state.result, state.started) {
            (Some(_), _) => "finished",
            (None, Some(_)) => "running",
            (None, None) => "waiting",
        };
        json!({
            "id": self.id,
            "label": self.label,
            "stage": stage,
            "seconds": state.started.map_or(0.0, |started| started.elapsed().as_secs_f64()),
            "nodes": state.nodes,
            "progress": state.progress,
            "question": state.question,
        })
    }

    fn note(&self, Progress { phase, done, total, unit }: Progress<'_>) {
        let mut state = lock(&self.state);
        state.nodes.extend(phase.strip_prefix(ASKING).map(String::from));
        state.progress = json!({"phase": phase, "done": done, "total": total, "unit": unit});
    }

    fn ask(&self, Question { text, answers }: Question<'_>) -> Option<usize> {
        let mut state = lock(&self.state);
        (state.question, state.answer) = (json!({"text": text, "answers": answers}), None);
        let asked = Instant::now();
        while state.answer.is_none() && !self.is_cancelled() && asked.elapsed() < ANSWER_TIME {
            drop(state);
            std::thread::sleep(TICK);
            state = lock(&self.state);
        }
        state.question = Value::Null;
        state.answer.take().flatten().filter(|&choice| choice < answers.len())
    }
}
