//! Running an exported agent on polya's kernel.

use polya_base::{Budget, Limit, Progress};
use polya_soar::{Agent, Decision, Host, Length, Overrun, Stop};

use crate::{Export, Outcome};

/// Decisions between two reports of progress.
const SLICE: u64 = 4096;

/// Why a run claims nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unfinished {
    Limit(Limit),
    /// The search went deeper than the stack of states may grow.
    TooDeep,
    /// The agent did not load, or did not end as it should: a bug, unless its chunks were edited.
    Broken(String),
}

/// One run of an agent.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub outcome: Result<Outcome, Unfinished>,
    pub decisions: u64,
    /// The states that look-ahead imagined.
    pub states: u64,
    /// How many chunks are new.
    pub learned: u64,
    /// Every chunk, old and new, as rules; if there are new ones. They hold for this agent alone.
    pub chunks: Option<String>,
}

#[derive(Default)]
struct Watcher {
    text: String,
    states: u64,
}

impl Host for Watcher {
    fn write(&mut self, text: &str) {
        self.text += text;
    }

    fn follows_decisions(&self) -> bool {
        true
    }

    fn decided(&mut self, decision: Decision<'_>) {
        self.states += u64::from(decision == Decision::Operator(Some("evaluate-operator")));
    }
}

impl Export {
    /// Runs the agent, with the `chunks` of its earlier runs.
    pub fn run(&self, learn: bool, chunks: &str, budget: &Budget) -> Attempt {
        let (mut agent, mut watcher) = (Agent::new(budget.clone()), Watcher::default());
        let loaded = agent.execute(&(self.source(learn) + chunks), &mut ());
        let known = agent.stats().chunks;
        let outcome = match loaded {
            Ok(_) => self.finish(&mut agent, &mut watcher, budget),
            Err(error) => Err(budget
                .check()
                .map_or_else(Unfinished::Limit, |()| Unfinished::Broken(error.to_string()))),
        };
        let (stats, states) = (agent.stats(), watcher.states);
        // What was learned before a limit is as true as the rest.
        agent.set_budget(Budget::default());
        let learned = stats.chunks - known;
        let chunks = (learned > 0).then(|| agent.execute("print --full --chunks", &mut ()).ok());
        Attempt { outcome, decisions: stats.decisions, states, learned, chunks: chunks.flatten() }
    }

    fn finish(
        &self,
        agent: &mut Agent,
        watcher: &mut Watcher,
        budget: &Budget,
    ) -> Result<Outcome, Unfinished> {
        loop {
            return match agent.run(Length::Decisions(SLICE), watcher) {
                Stop::Finished => {
                    let done = watcher.states;
                    budget.report(Progress {
                        phase: "searching",
                        done,
                        total: None,
                        unit: "states",
                    });
                    continue;
                }
                Stop::Halted => (self.read(&watcher.text))
                    .ok_or_else(|| Unfinished::Broken("the agent halted without an answer".into())),
                Stop::GoalDepth(_) if watcher.states > 0 => Err(Unfinished::TooDeep),
                Stop::Overrun(Overrun::Budget(limit)) => Err(Unfinished::Limit(limit)),
                Stop::Overrun(_) => Err(Unfinished::Limit(Limit::Memory)),
                stop => Err(Unfinished::Broken(stop.to_string())),
            };
        }
    }
}
