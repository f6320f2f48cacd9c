//! What commands can set. `soar init` keeps all of it.

use rustc_hash::FxHashMap;

use crate::cycle::Phase;
use crate::decide::{Exploration, Reinforcement};
use crate::symbols::Value;

pub struct Settings {
    pub max_elaborations: u64,
    pub max_goal_depth: usize,
    pub max_generated: usize,
    /// `wait-snc`: make no substate for a state no-change.
    pub wait_on_no_change: bool,
    /// A run of so many decisions stops before this phase.
    pub stop_phase: Phase,
    /// `run --output` counts this many output phases that add nothing as an output.
    pub max_idle_outputs: u64,
    pub agent_writes: bool,
    pub warnings: bool,
    pub print_depth: usize,
    pub exploration: Exploration,
    pub chunking: Chunking,
    pub reinforcement: Reinforcement,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_elaborations: 100,
            max_goal_depth: 100,
            max_generated: 20_000,
            wait_on_no_change: false,
            stop_phase: Phase::Apply,
            max_idle_outputs: 15,
            agent_writes: true,
            warnings: true,
            print_depth: 1,
            exploration: Exploration::default(),
            chunking: Chunking::default(),
            reinforcement: Reinforcement::default(),
        }
    }
}

/// In which states chunks are learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learn {
    Always,
    Never,
    /// Those given to `force-learn`.
    Only,
    /// All but those given to `dont-learn`.
    Except,
}

/// What a side of a singleton pattern may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Any,
    State,
    Operator,
    Identifier,
    Constant,
}

pub struct Chunking {
    pub learn: Learn,
    pub bottom_only: bool,
    /// Explanations include the preferences that selected an operator.
    pub add_osk: bool,
    pub allow_local_negations: bool,
    /// A chunk may rest on what semantic memory recalled.
    pub allow_opaque: bool,
    /// A chunk links the identifiers that it makes to the objects that they were recalled from.
    pub add_links: bool,
    pub max_chunks: u64,
    pub max_dupes: u64,
    pub numbered_names: bool,
    pub interrupt: bool,
    /// Attributes with one value: conditions that matched the same element are about the same thing.
    pub singletons: FxHashMap<Value, [Sort; 2]>,
    pub all_singletons: bool,
}

impl Default for Chunking {
    fn default() -> Self {
        Self {
            learn: Learn::Never,
            bottom_only: false,
            add_osk: true,
            allow_local_negations: true,
            allow_opaque: true,
            add_links: false,
            max_chunks: 50,
            max_dupes: 3,
            numbered_names: false,
            interrupt: false,
            singletons: FxHashMap::default(),
            all_singletons: true,
        }
    }
}
