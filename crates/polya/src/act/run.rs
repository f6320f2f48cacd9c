//! The settings of a run.

use std::path::PathBuf;
use std::time::Duration;

use polya_bdi::{Commitment, Control, Reconsider, Setup};

use super::Outcome;

/// How to run an agent. Start from `Run::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// One seed gives one simulated run.
    pub seed: u64,
    /// The most ticks to simulate; in a real environment, the most actions and waits.
    pub steps: Option<u64>,
    /// Which of the lecture's control loops, from 1 to 7.
    pub version: u8,
    /// In place of the control loop's own.
    pub commitment: Option<Commitment>,
    /// In place of the control loop's own.
    pub reconsider: Option<Reconsider>,
    /// The work that one search may do, in blind expansions.
    pub effort: u64,
    /// An `agent` of the file, whose controller runs in place of the BDI agent.
    pub agent: Option<String>,
    /// Which of the file's bodies the BDI agent has. By default, the first.
    pub body: Option<String>,
    /// Which of the file's tasks the run is judged on.
    pub task: Option<String>,
    /// The command that starts a real environment.
    pub env: Option<String>,
    /// How long that program may take over one reply.
    pub timeout: Duration,
    /// How long to wait before looking at a real environment again, when there is nothing to do.
    pub poll: Duration,
    /// After this many failures in a row of one step, plans go around it.
    pub attempts: u32,
    /// Where to record a run in a real environment. If the file exists, the run resumes from it.
    pub journal: Option<PathBuf>,
    /// What came of the journal's unconfirmed action, if the environment cannot say.
    pub unconfirmed: Option<Outcome>,
    /// Keep no trace, and do not count the situations of reconsideration.
    pub quiet: bool,
    /// Trace an AgentSpeak program, which by default shows only what its agents print. For a space,
    /// keep the trace in the report even if it is shown as it happens.
    pub trace: bool,
    /// How many ticks of a simulation to keep in the report's `moments`.
    #[cfg(feature = "serve")]
    pub(crate) moments: usize,
}

impl Default for Run {
    fn default() -> Run {
        Run {
            seed: 1,
            steps: None,
            version: 7,
            commitment: None,
            reconsider: None,
            effort: Setup::default().effort,
            agent: None,
            body: None,
            task: None,
            env: None,
            timeout: Duration::from_secs(30),
            poll: Duration::from_secs(1),
            attempts: Setup::default().attempts,
            journal: None,
            unconfirmed: None,
            quiet: false,
            trace: false,
            #[cfg(feature = "serve")]
            moments: 0,
        }
    }
}

impl Run {
    pub(super) fn check(&self, is_real: bool) -> Result<(), &'static str> {
        let has_strategy =
            self.commitment.is_some() || self.reconsider.is_some() || self.version != 7;
        Err(if !(1..=7).contains(&self.version) {
            "The control loops are numbered from 1 to 7."
        } else if self.version < 3 && self.commitment.is_some() {
            "Control loops 1 and 2 keep no intention beyond its plan, so they have no commitment."
        } else if self.attempts == 0 {
            "A step needs at least one attempt."
        } else if self.agent.is_some() && (is_real || has_strategy || self.body.is_some()) {
            "An agent of the file runs in the simulator, with its own body and controller. \
             Leave out --env, --body, --loop, --commitment and --reconsider."
        } else if self.journal.is_some() && !is_real {
            "A journal is for a real environment: add --env. A simulated run repeats for its seed."
        } else if self.unconfirmed.is_some() && self.journal.is_none() {
            "--unconfirmed speaks of an action in a journal: add --journal."
        } else {
            return Ok(());
        })
    }

    pub(super) fn control(&self) -> Control {
        let own = Control::version(self.version);
        Control {
            commitment: self.commitment.unwrap_or(own.commitment),
            reconsider: self.reconsider.unwrap_or(own.reconsider),
            ..own
        }
    }
}
