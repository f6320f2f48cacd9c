//! Episodic memory. The same structure holds what the agent has done and what it plans to do.

mod purpose;
mod watch;

use std::ops::Range;

use polya_model::{State, Step, Stop, Value};
use rustc_hash::FxHashMap;

use crate::formula::{Atom, Formula, Literal};
use crate::scene::Scene;

/// A step that the agent took, or a change that it learned of.
#[derive(Clone, PartialEq)]
pub struct Episode {
    pub start: u64,
    pub end: u64,
    pub step: Option<Step>,
    pub changes: Vec<(usize, Value)>,
    pub node: Option<usize>,
}

/// One part of an instruction, once the agent has chosen which things it is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// What is to hold; or else one step to take.
    pub literals: Vec<Literal>,
    /// The user's words, if they say it better than the literals would.
    pub text: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Purpose {
    Step,
    Goal(Atom),
    Request(Stage),
}

/// Something that the agent did in order to do its parent. A request has none.
#[derive(Clone, PartialEq)]
pub struct Node {
    pub purpose: Purpose,
    pub parent: Option<usize>,
    pub episodes: Range<usize>,
}

/// *Moment* `n` is the time after `n` episodes.
pub struct Timeline {
    pub first: State,
    pub episodes: Vec<Episode>,
    pub nodes: Vec<Node>,
    /// The requests that were left unfinished.
    pub abandoned: Vec<usize>,
    /// For each slot, the episodes that changed it, and to what.
    by_slot: Vec<Vec<(usize, Value)>>,
    by_step: FxHashMap<Step, Vec<usize>>,
}

impl Timeline {
    pub fn new(first: State) -> Timeline {
        let (episodes, nodes, abandoned, by_step) = Default::default();
        Timeline {
            by_slot: vec![Vec::new(); first.len()],
            first,
            episodes,
            nodes,
            abandoned,
            by_step,
        }
    }

    pub fn push(&mut self, episode: Episode) {
        let at = self.episodes.len();
        for (slot, value) in &episode.changes {
            self.by_slot[*slot].push((at, value.clone()));
        }
        if let Some(step) = &episode.step {
            self.by_step.entry(step.clone()).or_default().push(at);
        }
        self.episodes.push(episode);
    }

    pub fn record(
        &mut self,
        [start, end]: [u64; 2],
        step: Option<Step>,
        before: &State,
        after: &State,
    ) {
        let changed = (0..before.len()).filter(|&slot| before[slot] != after[slot]);
        let changes: Vec<_> = changed.map(|slot| (slot, after[slot].clone())).collect();
        if step.is_some() || !changes.is_empty() {
            self.push(Episode { start, end, step, changes, node: None });
        }
    }

    fn value(&self, slot: usize, moment: usize) -> &Value {
        let changes = &self.by_slot[slot];
        let past = changes.partition_point(|change| change.0 < moment);
        past.checked_sub(1).map_or(&self.first[slot], |last| &changes[last].1)
    }

    fn changes(&self, slot: usize, episodes: &Range<usize>) -> &[(usize, Value)] {
        let own = &self.by_slot[slot];
        let [from, to] =
            [episodes.start, episodes.end].map(|at| own.partition_point(|change| change.0 < at));
        &own[from..to.max(from)]
    }

    pub fn state(&self, moment: usize) -> State {
        (0..self.first.len()).map(|slot| self.value(slot, moment).clone()).collect()
    }

    /// The moment that holds at a tick.
    pub fn moment(&self, tick: i64) -> usize {
        self.episodes.partition_point(|episode| episode.end as i64 <= tick)
    }

    pub fn takings(&self, step: &Step) -> &[usize] {
        self.by_step.get(step).map_or(&[], Vec::as_slice)
    }

    /// Tells `visit` whether the formula holds at the start of these episodes, with no episode, and
    /// then after each that changes that. It stops once `visit` returns true, and says if it did.
    pub fn sweep(
        &self,
        scene: &Scene,
        formula: &Formula,
        episodes: Range<usize>,
        scratch: &mut State,
        mut visit: impl FnMut(Option<usize>, bool) -> bool,
    ) -> Result<bool, Stop> {
        if let Some(tests) = watch::slot_tests(scene, formula) {
            return Ok(self.watch(&tests, episodes, visit));
        }
        let mut slots: Vec<_> =
            formula.atoms().into_iter().flat_map(|atom| scene.slots(atom)).collect();
        slots.sort_by_key(|slots| (slots.start, slots.end));
        slots.dedup();
        let mut changes = Vec::new();
        for slot in slots.into_iter().flatten() {
            scratch[slot] = self.value(slot, episodes.start).clone();
            changes
                .extend(self.changes(slot, &episodes).iter().map(|(at, value)| (*at, slot, value)));
        }
        changes.sort_unstable_by_key(|change| change.0);
        let mut truth = scene.satisfies(formula, scratch)?;
        if visit(None, truth) {
            return Ok(true);
        }
        for together in changes.chunk_by(|a, b| a.0 == b.0) {
            together.iter().for_each(|&(_, slot, value)| scratch[slot] = value.clone());
            if scene.satisfies(formula, scratch)? != truth {
                truth = !truth;
                if visit(Some(together[0].0), truth) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether every index is in range, and parents come first.
    pub fn is_whole(&self) -> bool {
        let is_sound = |(at, node): (usize, &Node)| {
            let Range { start, end } = node.episodes;
            let is_spanned =
                start < end || start == end && matches!(node.purpose, Purpose::Request(_));
            node.parent.is_none_or(|parent| parent < at) && is_spanned && end <= self.episodes.len()
        };
        self.nodes.iter().enumerate().all(is_sound)
            && self
                .episodes
                .iter()
                .all(|episode| episode.node.is_none_or(|node| node < self.nodes.len()))
    }

    /// A node, its parent, and so on up to the request.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    pub fn requests(&self) -> impl DoubleEndedIterator<Item = (usize, &Stage)> {
        self.nodes.iter().enumerate().filter_map(|(at, node)| match &node.purpose {
            Purpose::Request(stage) => Some((at, stage)),
            _ => None,
        })
    }

    /// The node for having made an atom true in an episode: the highest that aimed at just that.
    pub fn node_for(&self, atom: &Atom, episode: usize) -> Option<usize> {
        let step = self.episodes[episode].node?;
        let aims = |node: &usize| match &self.nodes[*node].purpose {
            Purpose::Goal(own) => own == atom,
            Purpose::Request(stage) => matches!(&stage.literals[..], [(own, true)] if own == atom),
            Purpose::Step => false,
        };
        let ends_here = |node: &usize| self.nodes[*node].episodes.end == episode + 1;
        Some(self.ancestry(step).filter(ends_here).filter(aims).last().unwrap_or(step))
    }

    pub fn ticks(&self, node: usize) -> Option<[u64; 2]> {
        let episodes = &self.episodes[self.nodes[node].episodes.clone()];
        Some([episodes.first()?.start, episodes.last()?.end])
    }
}
