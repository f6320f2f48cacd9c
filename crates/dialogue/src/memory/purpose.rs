//! Why each step was taken, from the causal links of a plan.
//!
//! A step serves the part of the request that it was the last to make true; or else the later step
//! that requires something that it made true. Where the world has a word for that something, such
//! as "clear off the block", that is a goal of its own.

use std::ops::Range;

use polya_model::{DefId, State, Step, Stop, Value, WordKind, product};
use rustc_hash::FxHashSet;

use super::{Node, Purpose, Stage, Timeline};
use crate::formula::Atom;
use crate::lexicon::Sense;
use crate::scene::Scene;

/// What a step was for.
#[derive(Clone)]
enum Service {
    Request,
    Part(Atom),
    Later(usize, Option<Atom>),
}

struct Run<'a> {
    scene: &'a Scene,
    /// The episodes that are steps, with the states before and after each.
    steps: Vec<(usize, Step, State, State)>,
}

impl Run<'_> {
    /// The last of the first `count` steps that made something true which has held since.
    fn producer(
        &self,
        count: usize,
        holds: impl Fn(&State) -> Result<bool, Stop>,
    ) -> Result<Option<usize>, Stop> {
        for (at, (_, _, before, after)) in self.steps[..count].iter().enumerate().rev() {
            if !holds(after)? {
                break;
            }
            if !holds(before)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// An action whose goal came true with a requirement, and reads nothing that it does not.
    fn name(&self, need: DefId, producer: usize, consumer: usize) -> Result<Option<Atom>, Stop> {
        let scene = self.scene;
        let arguments = &self.steps[consumer].1.arguments;
        let mut read = Vec::new();
        scene.reads(
            need,
            arguments.iter().cloned().map(Some).collect(),
            &mut FxHashSet::default(),
            &mut read,
        );
        let things = [&arguments[..], &self.steps[producer].1.arguments].concat();
        for word in scene.lexicon.of_kind(WordKind::Action) {
            let case = &scene.lexicon[word].cases[0];
            if !matches!(case.sense, Sense::Def(_)) {
                continue;
            }
            for arguments in product(&vec![&things; case.sorts.len()]).unwrap_or_default() {
                let atom = Atom::new(word, arguments);
                let is_read = |own: &Range<usize>| {
                    read.iter().any(|all| all.start <= own.start && own.end <= all.end)
                };
                if scene.slots(&atom).iter().all(is_read)
                    && self.producer(consumer, |state| scene.holds(&atom, state))? == Some(producer)
                {
                    return Ok(Some(atom));
                }
            }
        }
        Ok(None)
    }

    fn services(&self, stage: &Stage) -> Result<Vec<Service>, Stop> {
        let (scene, count) = (self.scene, self.steps.len());
        let mut services = vec![None; count];
        for (atom, truth) in &stage.literals {
            for part in scene.links(atom) {
                if scene.is_step(part.word) {
                    services.last_mut().into_iter().for_each(|last| *last = Some(Service::Request));
                } else if let Some(at) =
                    self.producer(count, |state| Ok(scene.holds(&part, state)? == *truth))?
                {
                    let is_whole = stage.literals.len() == 1 && part == *atom;
                    let service =
                        if is_whole || !truth { Service::Request } else { Service::Part(part) };
                    services[at].get_or_insert(service);
                }
            }
        }
        for (consumer, (_, step, ..)) in self.steps.iter().enumerate() {
            for &need in &scene.needs[step.operator.index()] {
                let body = &scene.model[need].body;
                let holds = |state: &State| {
                    Ok(scene.interpreter().evaluate(body, state, &step.arguments)?
                        == Value::Bool(true))
                };
                // In another state an earlier requirement may be false, and this one an error.
                let producer = self.producer(consumer, holds).unwrap_or(None);
                let Some(producer) = producer else { continue };
                if matches!(services[producer], None | Some(Service::Later(_, None))) {
                    let name = self.name(need, producer, consumer)?;
                    if name.is_some() || services[producer].is_none() {
                        services[producer] = Some(Service::Later(consumer, name));
                    }
                }
            }
        }
        let next = |at: usize| {
            if at + 1 < count { Service::Later(at + 1, None) } else { Service::Request }
        };
        Ok(services
            .into_iter()
            .enumerate()
            .map(|(at, own)| own.unwrap_or_else(|| next(at)))
            .collect())
    }
}

impl Timeline {
    /// Records what the episodes from `first` on were for, and gives the request's node.
    pub fn explain(&mut self, scene: &Scene, stage: &Stage, first: usize) -> Result<usize, Stop> {
        let (mut run, mut state) = (Run { scene, steps: Vec::new() }, self.state(first));
        for (at, episode) in self.episodes.iter().enumerate().skip(first) {
            let before = state.clone();
            episode.changes.iter().for_each(|(slot, value)| state[*slot] = value.clone());
            run.steps.extend(episode.step.clone().map(|step| (at, step, before, state.clone())));
        }
        let ends = run.steps.first().zip(run.steps.last());
        let episodes = ends.map_or(first..first, |(first, last)| first.0..last.0 + 1);
        let root = self.add(Purpose::Request(stage.clone()), None, episodes);
        let mut nodes = vec![root; run.steps.len()];
        let services = run.services(stage)?;
        for (at, service) in services.iter().cloned().enumerate().rev() {
            let episode = run.steps[at].0;
            let mut goal =
                |atom, parent| self.add(Purpose::Goal(atom), Some(parent), episode..episode + 1);
            let parent = match service {
                Service::Request => root,
                Service::Part(atom) => goal(atom, root),
                // A thing is picked up to put it somewhere, and not just to put it down.
                Service::Later(consumer, None)
                    if !matches!(services[consumer], Service::Later(..)) =>
                {
                    self.nodes[nodes[consumer]].parent.unwrap_or(root)
                }
                Service::Later(consumer, None) => nodes[consumer],
                Service::Later(consumer, Some(atom)) => {
                    let is_named = |node: &usize| self.nodes[*node].purpose != Purpose::Step;
                    let named = self.ancestry(nodes[consumer]).find(is_named).unwrap_or(root);
                    self.add(Purpose::Goal(atom), Some(named), episode..episode + 1)
                }
            };
            nodes[at] = self.add(Purpose::Step, Some(parent), episode..episode + 1);
            self.episodes[episode].node = Some(nodes[at]);
            // Steps come last first, so each goal above this one now starts here.
            for node in self.ancestry(parent).collect::<Vec<_>>() {
                if self.nodes[node].purpose != Purpose::Step {
                    self.nodes[node].episodes.start = episode;
                }
            }
        }
        Ok(root)
    }

    fn add(&mut self, purpose: Purpose, parent: Option<usize>, episodes: Range<usize>) -> usize {
        self.nodes.push(Node { purpose, parent, episodes });
        self.nodes.len() - 1
    }
}
