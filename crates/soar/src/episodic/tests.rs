//! Holds the encoder to plain copies of working memory, and the search to a look at every copy.

use std::collections::BTreeSet;

use fastrand::Rng;
use polya_base::Budget;
use rustc_hash::FxHashMap;

use super::cue::Cue;
use super::search::{Period, Search};
use super::store::{ROOT, Target, Time};
use crate::agent::Agent;
use crate::cycle::Length;
use crate::memory::{PrefId, WmeId};
use crate::symbols::{Id, Value, known};

/// Every identifier has a `^name`, a number that stands for it here. The top state is 0.
type Copy = BTreeSet<(i64, Value, Result<i64, Value>)>;

struct World {
    agent: Agent,
    random: Rng,
    attrs: [Value; 3],
    names: i64,
    copies: Vec<Copy>,
}

impl World {
    fn new(seed: u64, episodes: usize) -> Self {
        let mut agent = Agent::new(Budget::default());
        let setup = "soar wait-snc on; epmem -e; epmem -s exclusions io; \
            epmem -s exclusions reward-link; epmem -s trigger none; run 1";
        agent.execute(setup, &mut ()).unwrap();
        let attrs = ["a", "b", "c"].map(|name| agent.symbols.pinned(name));
        let mut world =
            Self { agent, random: Rng::with_seed(seed), attrs, names: 0, copies: vec![] };
        while world.copies.len() < episodes {
            (0..world.random.usize(..4)).for_each(|_| world.change());
            if world.random.usize(..4) > 0 {
                world.agent.episodic.settings.force = Some(true);
                world.copies.push(world.copy());
            }
            world.agent.run(Length::Decisions(1), &mut ());
            world.agent.collect();
        }
        world
    }

    /// All that an episode should hold.
    fn reachable(&self) -> (Vec<Id>, Vec<WmeId>) {
        let (mut ids, mut wmes, mut next) = (vec![self.agent.stack[1].id], Vec::new(), 0);
        while let Some(&id) = ids.get(next) {
            for wme in self.agent.memory.elements(id) {
                let [_, attr, value] = self.agent.memory.wmes[wme].element.fields;
                if self.attrs.contains(&attr) {
                    wmes.push(wme);
                    ids.extend(value.id().filter(|id| !ids.contains(id)));
                }
            }
            next += 1;
        }
        (ids, wmes)
    }

    fn number(&self, value: Option<Value>) -> i64 {
        value.and_then(|value| self.agent.symbols.as_float(value)).unwrap_or(0.0) as i64
    }

    fn copy(&self) -> Copy {
        let name = |id: Value| self.number(self.agent.memory.values(id, known::NAME).next());
        let elements =
            self.reachable().1.into_iter().map(|wme| self.agent.memory.wmes[wme].element);
        let fields = elements.map(|element| element.fields);
        fields.map(|[id, attr, it]| (name(id), attr, it.id().map(|_| name(it)).ok_or(it))).collect()
    }

    fn change(&mut self) {
        let (ids, wmes) = self.reachable();
        let (random, agent) = (&mut self.random, &mut self.agent);
        let value = match random.usize(..8 + wmes.len() / 4) {
            0..3 => agent.symbols.int(random.i64(..3).rem_euclid(3)),
            3..5 => {
                let id = agent.memory.new_id(b'X', 1, &mut agent.symbols);
                self.names += 1;
                agent.memory.add(id, known::NAME, agent.symbols.int(self.names), PrefId::default());
                id.into()
            }
            5..7 => ids[random.usize(..ids.len())].into(),
            _ => {
                random.choice(wmes).into_iter().for_each(|wme| agent.memory.remove(wme));
                return agent.commit();
            }
        };
        let (owner, attr) = (ids[random.usize(..ids.len())], self.attrs[random.usize(..3)]);
        agent.memory.add(owner, attr, value, PrefId::default());
        agent.commit();
    }

    /// A tree.
    fn cue(&mut self, depth: usize) -> Id {
        let id = self.agent.memory.new_id(b'Q', 1, &mut self.agent.symbols);
        for _ in 0..depth.min(self.random.usize(1..3)) {
            let value = match self.random.bool() {
                true => self.cue(depth - 1).into(),
                false => self.agent.symbols.int(self.random.i64(0..3)),
            };
            self.agent.memory.add(id, self.attrs[self.random.usize(..3)], value, PrefId::default());
        }
        id
    }

    /// How many leaves below `cue` one of the nodes has.
    fn score(&self, cue: Id, nodes: &[i64], copy: &Copy) -> i64 {
        let memory = &self.agent.memory;
        let scores = memory.elements(cue).map(|wme| {
            let [_, attr, value] = memory.wmes[wme].element.fields;
            let mut edges = copy.iter().filter(|it| nodes.contains(&it.0) && it.1 == attr);
            let Some(id) = value.id() else { return edges.any(|it| it.2 == Err(value)).into() };
            let children: Vec<i64> = edges.filter_map(|edge| edge.2.ok()).collect();
            match memory.elements(id).next() {
                None => (!children.is_empty()).into(),
                Some(_) => self.score(id, &children, copy),
            }
        });
        scores.sum()
    }
}

#[test]
fn every_episode_is_what_working_memory_was() {
    for seed in 0..6 {
        let world = World::new(seed, 300);
        for (time, copy) in (1..).zip(&world.copies) {
            let edges = world.agent.episodic.store.episode(time).unwrap().into_iter();
            let edges: Vec<_> = edges.map(|span| span.edge).collect();
            let mut names = FxHashMap::from_iter([(ROOT, 0)]);
            for edge in edges.iter().filter(|edge| edge.attr == known::NAME) {
                let Target::Const(name) = edge.target else { unreachable!() };
                assert_eq!(names.insert(edge.parent, world.number(Some(name))), None);
            }
            let own = edges.iter().filter(|edge| world.attrs.contains(&edge.attr));
            let recalled = own.map(|edge| match edge.target {
                Target::Const(value) => (names[&edge.parent], edge.attr, Err(value)),
                Target::Node(node) => (names[&edge.parent], edge.attr, Ok(names[&node])),
            });
            assert_eq!(&recalled.collect::<Copy>(), copy, "seed {seed}, episode {time}");
        }
    }
}

#[test]
fn the_search_finds_the_latest_episode_with_most_leaves() {
    let mut times = BTreeSet::new();
    for seed in 0..4 {
        let mut world = World::new(seed, 260);
        for _ in 0..25 {
            let query = world.cue(3);
            let random = &mut world.random;
            let prohibited = (0..60).map(|_| random.u64(..260)).collect();
            let period =
                Period { after: random.u64(..30), before: random.u64(200..300), prohibited };
            let scores =
                (1..).zip(&world.copies).map(|(time, it)| (world.score(query, &[0], it), time));
            let within = |&(_, time): &(i64, Time)| period.after < time && time < period.before;
            let scores: Vec<_> = scores.filter(within).collect();
            let last = scores.iter().rposition(|&(score, _)| score > 0).map_or(0, |at| at + 1);
            let allowed = scores[..last].iter().filter(|it| !period.prohibited.contains(&it.1));

            let cue = Cue::read(query, None, &world.agent.memory);
            let weights = &vec![1.0; cue.literals.len()];
            let search = Search { cue: &cue, weights, period: &period, graph_match: false };
            let found = search.best(&world.agent.episodic.store, &Budget::default()).unwrap();
            let found = found.map(|found| (found.cardinality, found.time));
            assert_eq!(found, allowed.copied().max(), "seed {seed}");
            times.extend(found.map(|(_, time)| time));
        }
    }
    assert!(times.len() > 30, "{times:?}");
}
