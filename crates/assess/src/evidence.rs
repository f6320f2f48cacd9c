//! Why a verdict is what it is, in a form that can be replayed on the system's tables.

use crate::{Controller, Id, Question};

/// A start, and then one choice a step. If it repeats, that choice follows the last, for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence<T> {
    pub start: Id,
    pub steps: Vec<T>,
    pub repeats_from: Option<usize>,
}

/// Each step's noise and luck. With an agent, it fixes a run.
pub type Tape = Sequence<(Id, Id)>;
/// Each step's move and luck.
pub type Path = Sequence<(Id, Id)>;

/// Each step's believed percept and successor. One that is missing is a dead end.
pub type BelievedRun = Sequence<(Option<Id>, Option<Id>)>;

/// How luck beats every controller, even one that sees the state.
#[derive(Clone, Debug)]
pub struct CounterStrategy {
    pub start: Id,
    /// For each undecided state that it leads to in time, the luck that answers each command.
    pub replies: Vec<(Id, Vec<Id>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// From this state and with this luck, the command loses even with an exact sensor.
    Loses { state: Id, luck: Id },
    /// The command may lead to this one of the losing beliefs.
    Belief(usize),
}

/// The states that the agent may be in, after its last percept.
#[derive(Clone, Debug)]
pub struct LosingBelief {
    pub percept: Id,
    pub states: Vec<Id>,
    /// By command. There are none if it is first met at the deadline.
    pub replies: Vec<Reply>,
}

/// States that look alike after some percepts and commands, and share no good command.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub history: Vec<(Id, Id)>,
    pub percept: Id,
    /// Each with the commands that keep it winnable, or in a reach task, bring the goal nearer.
    pub states: Vec<(Id, Vec<Id>)>,
}

/// A moment of some run: the tape that leads to it, and the percept then.
#[derive(Clone, Debug)]
pub struct Moment {
    pub tape: Tape,
    pub percept: Id,
    /// The commands that would do just what the agent does there.
    pub commands: Vec<Id>,
}

/// A successor (if there is a command) or a percept that a mind leaves out or makes up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Error {
    pub state: Id,
    pub command: Option<Id>,
    pub outcome: Id,
    pub invented: bool,
}

/// A tape whose last step changes the plan for the worse.
#[derive(Clone, Debug)]
pub struct Change {
    pub tape: Tape,
    pub from: Id,
    pub to: Id,
    /// The initial state that is given up, or from which less is predicted.
    pub start: Id,
    /// The old and the new plan's worst predicted utility, where `None` is a dead end.
    pub utilities: Option<[Option<i128>; 2]>,
}

#[derive(Clone, Debug)]
pub enum Evidence {
    /// It follows from these answers.
    Because(Vec<Question>),
    /// It follows from a definition, or an unmet condition, as this says.
    Plain(&'static str),
    /// There is no counterexample among this many of these things, which is all of them.
    Exhausted(usize, &'static str),
    LosingRun(Tape),
    /// One that does what is asked, on the body or on its effectors with an exact sensor.
    Controller {
        controller: Controller,
        exact: bool,
    },
    CounterStrategy(CounterStrategy),
    /// The first belief can hold at time 0.
    Confusion {
        beliefs: Vec<LosingBelief>,
        conflict: Option<Conflict>,
    },
    /// Moments that share a percept but no command.
    Clash(Vec<Moment>),
    /// The first few, and how many there are.
    Errors(Vec<Error>, usize),
    /// Each plan that is not predicted to win from every start, with a believed run that it loses.
    Predictions(Vec<(Id, BelievedRun)>),
    Change(Change),
    /// The expected reward at each time from 1.
    Rewards(Vec<crate::Fraction>),
    /// At the end of the tape the first agent has the first total, which is the smaller.
    Behind {
        tape: Tape,
        totals: [i128; 2],
    },
    /// For each percept of the first body, one that the second may have in the same states.
    Translation(Vec<(Id, Id)>),
    /// From these starts: each undominated controller of the second, and one of the first that
    /// does no worse.
    Matched(Vec<(Vec<Id>, Controller, Controller)>),
    /// A controller of the second body that none of the first matches.
    Unmatched(Controller),
    /// A winning path from each of the first few initial states.
    WinningPaths(Vec<Path>),
    Hopeless(Id),
    /// Two bodies' paths under one luck. Each ends when it is decided.
    Split {
        winner: (usize, Path),
        loser: (usize, Path),
    },
    /// This body succeeds by always commanding `null`.
    Idle(usize),
    /// For each body, a tape on which always commanding `null` loses.
    IdleLoses(Vec<Tape>),
}
