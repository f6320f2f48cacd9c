//! Why a run ended.

use std::fmt;

use polya_base::Limit;

use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// A rule called `halt`. The agent runs again only after `soar init`.
    Halted,
    /// A rule called `interrupt`, a rule marked `:interrupt` matched, or the host asked.
    Interrupted,
    /// It ran as far as it was asked to.
    Finished,
    /// The stack of states grew beyond this many.
    GoalDepth(usize),
    Overrun(Overrun),
    /// A callback panicked. `Agent::host_failure` says which, and why.
    HostPanicked,
}

/// A resource that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overrun {
    /// Time or memory, or the call was cancelled. `Display` on the [`Stop`] says which.
    Budget(Limit),
    Matches,
    Preferences,
    /// A database file could not be used. The host has been warned why.
    Storage,
}

impl From<Limit> for Overrun {
    fn from(limit: Limit) -> Self {
        Self::Budget(limit)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Halted => write!(f, "the agent halted"),
            Self::Interrupted => write!(f, "the agent interrupted itself"),
            Self::HostPanicked => write!(f, "the host panicked"),
            Self::Finished => write!(f, "the agent ran as far as it was asked to"),
            Self::GoalDepth(most @ limits::GOAL_DEPTH) => write!(
                f,
                "impasses nested more than {most} states deep, the most there can be: probably each \
                 substate runs into the same impasse again"
            ),
            Self::GoalDepth(most) => write!(
                f,
                "impasses nested more than {most} states deep: probably no rule proposes or applies \
                 an operator (`soar max-goal-depth N` allows more)"
            ),
            Self::Overrun(Overrun::Budget(limit)) => limit.fmt(f),
            Self::Overrun(Overrun::Storage) => write!(f, "a database file could not be used"),
            Self::Overrun(Overrun::Matches) => write!(
                f,
                "the rules have more than {} partial matches: probably one joins several large sets",
                limits::PARTIAL_MATCHES
            ),
            Self::Overrun(Overrun::Preferences) => write!(
                f,
                "memory holds more than {} preferences: probably rules feed one another without end",
                limits::PREFERENCES
            ),
        }
    }
}
