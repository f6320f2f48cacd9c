//! What a caller can choose.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use polya_base::{Alarm, Budget};
use polya_model::{Domain, Model};

use crate::Input;

/// A space may be endless, so a search always has limits.
pub(crate) const DEFAULT_TIME: Duration = Duration::from_secs(60);
/// For a space whose state has a number with no range, and which is therefore likely to be.
const UNBOUNDED_TIME: Duration = Duration::from_secs(10);
const DEFAULT_MEMORY: usize = 2 << 30;
pub(crate) const DEFAULT_CALLS: u64 = 40;
pub(crate) const DEFAULT_TOKENS: u64 = 500_000;

/// How English becomes an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Analysis {
    /// The analysis graph, with all its checks; or, if no model is named, the embedded reader.
    #[default]
    Graph,
    /// Six nodes in a row, as in Figure 4 of Wray, Kirk and Laird (2024).
    Fixed,
    /// The embedded reader, even if a model is named.
    Embedded,
    /// A baseline: the formulation from one call, with no repairs and no review.
    OneShot,
    /// A baseline for `polya eval` only: the model's own answer, with no formulation.
    Direct,
}

/// What two readings of a text answer differently.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Question<'a> {
    /// In plain words.
    pub text: &'a str,
    /// Each reading's answer.
    pub answers: &'a [String],
}

/// What an input is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A problem described in English.
    English,
    /// The `.space` notation.
    Space,
    /// PDDL: a domain and a problem, in one input or joined by [`Input::with`].
    Pddl,
}

/// How far a call has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done, in words.
    pub phase: &'a str,
    /// How many things are finished.
    pub done: u64,
    /// How many there are, if that is known.
    pub total: Option<u64>,
    /// What the things are, in the plural.
    pub unit: &'a str,
}

type Listener = Arc<dyn Fn(Progress<'_>) + Send + Sync>;
pub(crate) type OwnModel = Arc<dyn Fn(&str, &str) -> Result<String, String> + Send + Sync>;
type Tracer = Arc<dyn Fn(&str) + Send + Sync>;
type Asker = Arc<dyn Fn(Question<'_>) -> Option<usize> + Send + Sync>;

/// The command line's flags. Start from `Options::default()` and set the fields that you need;
/// each function ignores those that do not concern it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The input's format, if its name and first words should not decide.
    pub format: Option<Format>,
    /// Which of a file's problems to use.
    pub problem: Option<String>,
    /// Settings such as `target=4 litre`, which win over the file's and over `data`.
    pub set: Vec<String>,
    /// A JSON object of settings, which win over the file's.
    pub data: Option<PathBuf>,
    /// A folder of the user's own spaces, to add to the built-in library.
    pub library: Option<PathBuf>,
    /// The language model, such as `ollama:NAME`. Without one, no text leaves the machine.
    pub model: Option<String>,
    /// A model of your own, in place of `model`: from a system prompt and a prompt to the reply.
    pub own_model: Option<OwnModel>,
    /// Where to record the exchange with the model.
    pub transcript: Option<PathBuf>,
    /// How to analyse English.
    pub analysis: Analysis,
    /// How many independent formulations to compare. Fewer than 2 compare none.
    pub readings: usize,
    /// Read English as a problem of this space: a name in the library, or a file.
    pub using: Option<String>,
    /// For `formulate`: add the space to `library` under this name, or if it is empty, its own.
    pub save: Option<String>,
    /// The most calls to the model for one problem. By default, 40.
    pub max_calls: Option<u64>,
    /// No call starts once this many tokens are spent on one problem. By default, 500,000.
    pub max_tokens: Option<u64>,
    /// A folder for the model's replies until the call has finished, so that the same call, made
    /// again after an interruption, pays for none twice.
    pub resume: Option<PathBuf>,
    /// Gives the index of the answer that is meant. A question left open is reported as a doubt.
    pub ask: Option<Asker>,
    /// Take the first plan found, rather than the cheapest.
    pub any: bool,
    /// The search method, such as `breadth-first`.
    pub method: Option<String>,
    /// The most threads that `solve` searches with. With more than one, runs may differ.
    pub threads: usize,
    /// Takes each line of a search's reasoning: its goal stack, or its plans and bounds so far.
    pub trace: Option<Tracer>,
    /// For a Soar agent: turn chunking on.
    pub learn: bool,
    /// For a Soar agent: the file that keeps its chunks between runs. It implies `learn`.
    pub knowledge: Option<PathBuf>,
    /// For the whole call. By default, 60 seconds from when the problem has been formulated, or
    /// 10 if the state has a number with no range.
    pub time_limit: Option<Duration>,
    /// In bytes. By default, 2 GiB.
    pub memory_limit: Option<usize>,
    /// Where `solve` writes its plan, and `formulate` its space. The write is atomic.
    pub output: Option<PathBuf>,
    /// For `check`: another space, to compare the input with.
    pub against: Option<Input>,
    /// If this is set, no input, `use` or `data` is read from outside these folders.
    pub roots: Option<Vec<PathBuf>>,
    /// Set this flag from another thread to stop the call.
    pub cancel: Arc<AtomicBool>,
    /// Called often, so it must be quick.
    pub progress: Option<Listener>,
    #[doc(hidden)]
    pub alarm: Option<Arc<Alarm>>,
}

impl Options {
    #[doc(hidden)]
    pub fn memory(&self) -> usize {
        self.memory_limit.unwrap_or(DEFAULT_MEMORY)
    }

    /// The model to ask, if there is one.
    pub(crate) fn model(&self) -> Option<&str> {
        self.own_model
            .as_ref()
            .map(|_| "own")
            .or(self.model.as_deref())
            .filter(|spec| !spec.is_empty() && self.analysis != Analysis::Embedded)
    }

    /// The budget from now, without the default time limit.
    pub(crate) fn budget(&self) -> Budget {
        let mut budget =
            Budget::default().with_cancel(self.cancel.clone()).with_memory(self.memory());
        if let Some(alarm) = &self.alarm {
            budget = budget.with_alarm(alarm.clone());
        }
        if let Some(listener) = self.progress.clone() {
            budget =
                budget.with_progress(move |polya_base::Progress { phase, done, total, unit }| {
                    listener(Progress { phase, done, total, unit })
                });
        }
        self.time_limit.map_or(budget.clone(), |time| budget.with_time(time))
    }

    /// These options and `budget`, with the shorter default time limit if a Model calls for it.
    pub(crate) fn for_search(&self, models: &[Model], budget: &Budget) -> (Options, Budget) {
        if self.time_limit.is_some() || models.iter().flat_map(|model| &model.slots).all(is_bounded)
        {
            return (self.clone(), budget.clone());
        }
        (
            Options { time_limit: Some(UNBOUNDED_TIME), ..self.clone() },
            budget.clone().with_time(UNBOUNDED_TIME),
        )
    }

    /// `budget`, with the default time limit starting now if no other was set.
    pub(crate) fn timed(&self, budget: Budget) -> Budget {
        if self.time_limit.is_some() { budget } else { budget.with_time(DEFAULT_TIME) }
    }
}

fn is_bounded(domain: &Domain) -> bool {
    match domain {
        Domain::Int | Domain::Number(_) => false,
        Domain::Optional(inner) | Domain::List(inner, _) => is_bounded(inner),
        Domain::Tuple(parts) => parts.iter().all(is_bounded),
        _ => true,
    }
}
