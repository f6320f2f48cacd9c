//! A controller running in a world: every pair of state and memory that some run reaches.

use polya_base::Limit;
use polya_logic::{Lists, Meter};
use rustc_hash::FxHashMap;

use crate::game::{Arena, Game};
use crate::{Answer, Body, Controller, Evidence, Id, Standing, System, Tape};

/// The state of the one situation that stands for a predicted dead end.
pub const DEAD_END: Id = Id::MAX;
const NONE: Id = Id::MAX;

/// Numbers pairs of a state and something else. Most states meet one other thing only, so each
/// state's first pair is found without hashing.
pub struct Pairs<T> {
    pub all: Vec<(Id, T)>,
    first: Vec<Id>,
    others: FxHashMap<(Id, T), Id>,
}

impl<T: Copy + Eq + std::hash::Hash> Pairs<T> {
    pub fn new(states: usize) -> Self {
        Pairs { all: Vec::new(), first: vec![NONE; states], others: FxHashMap::default() }
    }

    #[inline]
    pub fn find(&self, state: Id, other: T) -> Option<Id> {
        match self.first.get(state as usize) {
            Some(&NONE) => None,
            Some(&id) if self.all[id as usize].1 == other => Some(id),
            _ => self.others.get(&(state, other)).copied(),
        }
    }

    #[inline]
    pub fn add(&mut self, state: Id, other: T) -> Id {
        self.find(state, other).unwrap_or_else(|| {
            let id = self.all.len() as Id;
            match self.first.get_mut(state as usize) {
                Some(first @ &mut NONE) => *first = id,
                _ => drop(self.others.insert((state, other), id)),
            }
            self.all.push((state, other));
            id
        })
    }

    pub fn bytes(&self) -> usize {
        let pair = size_of::<(Id, T)>();
        4 * self.first.len() + pair * self.all.capacity() + (pair + 8) * self.others.capacity()
    }
}

/// Situations are numbered breadth first, and the first are the initial states in order. Runs go
/// on after the task is decided.
pub struct Situations<'a> {
    pub system: &'a System<'a>,
    pub pairs: Pairs<Id>,
    pub successors: Lists,
    /// The situation from which each was first reached.
    parents: Vec<Id>,
}

impl<'a> Situations<'a> {
    /// `step` adds to its list each state and memory that may follow a given pair.
    pub fn explore(
        system: &'a System<'a>,
        start: Id,
        meter: &Meter,
        step: impl Fn(Id, Id, &mut Vec<(Id, Id)>),
    ) -> Result<Self, Limit> {
        let mut pairs = Pairs::new(system.states.count);
        system.starts().for_each(|state| _ = pairs.add(state, start));
        let parents = vec![NONE; pairs.all.len()];
        let mut all = Situations { system, pairs, successors: Lists::default(), parents };
        let (mut found, mut ids) = (Vec::new(), Vec::new());
        while let Some(&(state, memory)) = all.pairs.all.get(all.successors.len()) {
            if state != DEAD_END {
                step(state, memory, &mut found);
            }
            meter.tick(1 + found.len())?;
            meter.afford(all.bytes())?;
            ids.extend(found.drain(..).map(|(state, memory)| all.pairs.add(state, memory)));
            all.parents.resize(all.pairs.all.len(), all.successors.len() as Id);
            all.successors.push_set(&mut ids);
        }
        Ok(all)
    }

    pub fn bytes(&self) -> usize {
        self.pairs.bytes() + self.successors.bytes() + 4 * self.parents.len()
    }

    pub fn len(&self) -> usize {
        self.pairs.all.len()
    }

    pub fn starts(&self) -> std::ops::Range<Id> {
        0..self.system.init.len() as Id
    }

    pub fn state(&self, situation: Id) -> Id {
        self.pairs.all[situation as usize].0
    }

    pub fn memory(&self, situation: Id) -> Id {
        self.pairs.all[situation as usize].1
    }

    /// A shortest way to a situation, with both its ends.
    pub fn way_to(&self, situation: Id) -> Vec<Id> {
        let back = |&at: &Id| Some(self.parents[at as usize]).filter(|&parent| parent != NONE);
        let mut way: Vec<Id> = std::iter::successors(Some(situation), back).collect();
        way.reverse();
        way
    }

    /// A lost run from one of the starts: its situations, and the step that follows the last.
    pub fn lost_run(game: &Game<&Self>) -> Option<(Vec<Id>, Option<usize>)> {
        let deadline = game.arena.system.task.deadline;
        let start = game.arena.starts().find(|&start| !game.wins(start, deadline))?;
        let (steps, repeats_from) = game.play(start, deadline);
        Some(([start].into_iter().chain(steps.iter().map(|step| step.1)).collect(), repeats_from))
    }
}

impl Arena for &Situations<'_> {
    fn nodes(&self) -> usize {
        self.len()
    }

    fn choices(&self) -> usize {
        1
    }

    fn standing(&self, node: Id) -> Standing {
        match self.state(node) {
            DEAD_END => Standing::Lost,
            state => self.system.standing(state),
        }
    }

    fn outcomes(&self, node: Id, _: Id) -> &[Id] {
        self.successors.get(node)
    }
}

/// The runs of a controller on a body, in the true world.
pub struct Runs<'a> {
    pub situations: Situations<'a>,
    pub body: &'a Body,
    pub controller: &'a Controller,
}

impl<'a> Runs<'a> {
    pub fn new(
        system: &'a System<'a>,
        body: &'a Body,
        controller: &'a Controller,
        meter: &Meter,
    ) -> Result<Self, Limit> {
        let situations =
            Situations::explore(system, controller.start, meter, |state, memory, out| {
                for percept in system.seen(body, state).chunk_by(|a, b| a == b) {
                    let (command, memory) = body.act(controller, memory, percept[0]);
                    out.extend(
                        system.after(body, state, command).iter().map(|&next| (next, memory)),
                    );
                }
            })?;
        Ok(Runs { situations, body, controller })
    }

    /// The command on a percept, and the situation that follows under each luck.
    pub fn react(&self, situation: Id, percept: Id) -> (Id, impl Iterator<Item = Id>) {
        let all = &self.situations;
        let (command, memory) = self.body.act(self.controller, all.memory(situation), percept);
        let states = all.system.after(self.body, all.state(situation), command).iter();
        (command, states.filter_map(move |&state| all.pairs.find(state, memory)))
    }

    pub fn percepts(&self, situation: Id) -> &[Id] {
        self.situations.system.seen(self.body, self.situations.state(situation))
    }

    /// Each noise and luck, with the situation that follows.
    pub fn steps(&self, situation: Id) -> impl Iterator<Item = ((Id, Id), Id)> {
        (0..).zip(self.percepts(situation)).flat_map(move |(noise, &percept)| {
            (0..).zip(self.react(situation, percept).1).map(move |(luck, to)| ((noise, luck), to))
        })
    }

    /// The draws that lead along `way`.
    pub fn tape(&self, way: &[Id], repeats_from: Option<usize>) -> Tape {
        let draws = |pair: &[Id]| Some(self.steps(pair[0]).find(|step| step.1 == pair[1])?.0);
        let steps = way.windows(2).filter_map(draws).collect();
        Tape { start: self.situations.state(way[0]), steps, repeats_from }
    }

    pub fn losing_tape(&self, meter: &Meter) -> Result<Option<Tape>, Limit> {
        let game = Game::solve(&self.situations, self.situations.system.task.kind, meter)?;
        Ok(Situations::lost_run(&game).map(|(way, repeats_from)| self.tape(&way, repeats_from)))
    }

    pub fn successful(&self, meter: &Meter) -> Result<Answer, Limit> {
        Ok(match self.losing_tape(meter)? {
            Some(tape) => Answer::truth(false, Evidence::LosingRun(tape)),
            None => Answer::truth(true, Evidence::Exhausted(self.situations.len(), "situation")),
        })
    }
}
