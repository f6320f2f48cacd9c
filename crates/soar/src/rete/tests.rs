//! Holds the Rete, and the normal form that it is built from, to a matcher that tries everything.

use std::collections::BTreeMap;

use fastrand::Rng;
use polya_base::Budget;

use super::*;
use crate::rule::{Body, Fanouts, Pattern, Relation, Term, Test, Var, normalise};
use crate::symbols::known;

const VARS: usize = 7;
type Bindings = [Value; VARS];

struct World {
    random: Rng,
    symbols: Symbols,
    /// The first two are states.
    ids: Vec<Value>,
    attrs: Vec<Value>,
    elements: BTreeMap<WmeId, Element>,
    timetags: u64,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut symbols = Symbols::default();
        let ids = (0..4).map(|_| symbols.new_id(b'X').into()).collect();
        let attrs = vec![
            symbols.text("a"),
            symbols.text("b"),
            symbols.text("c"),
            symbols.text("d"),
            known::OPERATOR,
        ];
        Self {
            random: Rng::with_seed(seed),
            symbols,
            ids,
            attrs,
            elements: BTreeMap::new(),
            timetags: 0,
        }
    }

    fn attr(&mut self) -> Value {
        // Skewed, so that the rare attributes come and go and their joins are unlinked.
        self.attrs[self.random.usize(..5).min(self.random.usize(..5))]
    }

    fn constant(&mut self) -> Value {
        self.symbols.int(self.random.i64(0..3))
    }

    fn element(&mut self) -> Element {
        let (owner, attr) = (self.random.usize(..4), self.attr());
        let value = match self.random.u8(..8) {
            0..4 => self.ids[self.random.usize(..4)],
            4 => self.attr(),
            _ => self.constant(),
        };
        let level = if owner < 2 { owner as u16 + 1 } else { 0 };
        let acceptable = attr == known::OPERATOR && level != 0 && self.random.bool();
        self.timetags += 1;
        Element {
            fields: [self.ids[owner], attr, value],
            acceptable,
            level,
            timetag: self.timetags,
        }
    }

    /// `bound` variables are known so far; a new one raises the count.
    fn pattern(&mut self, bound: &mut usize) -> Pattern {
        let known = *bound;
        let mut var = |random: &mut Rng, new: bool| {
            *bound += usize::from(new && *bound < VARS);
            Term::Var(Var::new(if new { *bound - 1 } else { random.usize(..known) }))
        };
        let unconnected = known > 1 && self.random.u8(..15) == 0;
        let id = var(&mut self.random, unconnected);
        let attr = match self.random.u8(..12) {
            kind @ 0..2 => var(&mut self.random, kind == 0),
            _ => Term::Const(self.attr()),
        };
        let value = match self.random.u8(..6) {
            kind @ 0..4 => var(&mut self.random, kind != 0),
            _ => Term::Const(self.constant()),
        };
        let mut pattern = Pattern::new(
            [id, attr, value],
            attr == Term::Const(known::OPERATOR) && self.random.bool(),
        );
        let relation = [Relation::NotEqual, Relation::SameType][self.random.usize(..2)];
        let test = match self.random.u8(..10) {
            0 => Test::Compare(relation, var(&mut self.random, false)),
            1 => Test::Compare(Relation::AtLeast, Term::Const(self.constant())),
            2 => Test::OneOf(vec![self.constant(), self.constant()]),
            _ => return pattern,
        };
        pattern.tests.push((2, test));
        pattern
    }

    fn conditions(&mut self, mut bound: usize, depth: u8) -> Vec<Condition> {
        let mut conditions = vec![Condition::Present(self.pattern(&mut bound))];
        conditions
            .extend((0..self.random.u8(..3)).map(|_| Condition::Present(self.pattern(&mut bound))));
        for _ in 0..self.random.u8(..3 - depth) {
            conditions.push(match self.random.bool() {
                true => Condition::Absent(self.pattern(&mut bound.clone())),
                false => Condition::NotAll(self.conditions(bound, depth + 1)),
            });
        }
        conditions
    }

    fn bind(
        &self,
        pattern: &Pattern,
        element: &Element,
        mut bindings: Bindings,
    ) -> Option<Bindings> {
        let value = |term: Term, bindings: &Bindings| match term {
            Term::Const(value) => value,
            Term::Var(var) => bindings[var.index()],
        };
        for (term, field) in pattern.terms.into_iter().zip(element.fields) {
            match term {
                Term::Var(var) if bindings[var.index()] == Value::NONE => {
                    bindings[var.index()] = field
                }
                _ if value(term, &bindings) != field => return None,
                _ => {}
            }
        }
        let passes = pattern.tests.iter().all(|(field, test)| match test {
            Test::Compare(relation, term) => {
                relation.holds(element.fields[*field], value(*term, &bindings), &self.symbols)
            }
            Test::OneOf(values) => values.contains(&element.fields[*field]),
        });
        (passes
            && pattern.acceptable == element.acceptable
            && (!pattern.state || element.level != 0))
            .then_some(bindings)
    }

    /// Each match as its sorted timetags. The conditions are in the order they were written.
    fn naive(&self, conditions: &[Condition], bindings: Bindings) -> Vec<Vec<u64>> {
        let Some((first, rest)) = conditions.split_first() else { return vec![Vec::new()] };
        let blocked = match first {
            Condition::Present(pattern) => {
                let bound = self
                    .elements
                    .values()
                    .filter_map(|e| Some((e.timetag, self.bind(pattern, e, bindings)?)));
                let with = |(timetag, bindings)| {
                    self.naive(rest, bindings).into_iter().map(move |mut tags: Vec<u64>| {
                        tags.push(timetag);
                        tags.sort_unstable();
                        tags
                    })
                };
                return bound.flat_map(with).collect();
            }
            Condition::Absent(pattern) => {
                self.elements.values().any(|e| self.bind(pattern, e, bindings).is_some())
            }
            Condition::NotAll(inner) => !self.naive(inner, bindings).is_empty(),
        };
        if blocked { Vec::new() } else { self.naive(rest, bindings) }
    }
}

/// The Rete's match set, kept only from what it reports as found and lost.
#[derive(Default)]
struct Ledger {
    matches: BTreeMap<InstId, (RuleId, Vec<u64>)>,
    count: usize,
}

impl Ledger {
    fn update(&mut self, rete: &mut Rete, world: &World) {
        rete.settle(&world.symbols, &Budget::default()).unwrap();
        let (mut found, mut lost, mut wmes) = (Vec::new(), Vec::new(), Vec::new());
        rete.take_lost(&mut lost);
        lost.iter().for_each(|lost| assert!(self.matches.remove(&lost.inst).is_some()));
        rete.take_matches(&mut found);
        for found in found {
            if rete.is_pending(found) {
                rete.elements(found, &mut wmes);
                let mut tags: Vec<u64> =
                    wmes.iter().map(|wme| world.elements[wme].timetag).collect();
                tags.sort_unstable();
                self.count += 1;
                rete.set_fired(found, InstId::at(self.count));
                self.matches.insert(InstId::at(self.count), (found.rule, tags));
            }
        }
    }
}

/// Returns how many matches it saw.
fn check(seed: u64) -> usize {
    let (mut world, mut rete, mut ledger) = (World::new(seed), Rete::default(), Ledger::default());
    for state in 0..2 {
        let element = Element::state(world.ids[state].id().unwrap(), state as u16 + 1);
        rete.add(WmeId::at(state + 1), &element, &world.symbols);
    }
    let mut rules: Vec<(RuleId, NodeId, Vec<Condition>)> = Vec::new();
    for step in 1..60 {
        if world.random.u8(..3) == 0 || step < 8 {
            let mut conditions = world.conditions(1, 0);
            let mut body = Body::default();
            (0..VARS).for_each(|_| _ = body.new_var(b'v'));
            let is_root = crate::rule::roots(&conditions).contains(&Var(0));
            if let Condition::Present(first) = &mut conditions[0] {
                first.state = is_root && first.terms[0] == Term::Var(Var(0));
            }
            body.conditions = conditions;
            if let Some(normal) = normalise(&body, &Fanouts::default())
                .ok()
                .filter(|normal| normal.unbound.is_empty())
            {
                let node = rete.add_rule(RuleId::at(step), &normal.body.conditions, &world.symbols);
                rules.push((RuleId::at(step), node, body.conditions));
            }
        } else if world.random.u8(..6) == 0 && !rules.is_empty() {
            rete.remove_rule(rules.swap_remove(world.random.usize(..rules.len())).1);
        }
        for _ in 0..world.random.u8(..6) {
            let wme = WmeId::at(world.random.usize(3..35));
            if world.elements.remove(&wme).is_some() {
                rete.remove(wme, &world.symbols);
            } else {
                let element = world.element();
                world.elements.insert(wme, element);
                rete.add(wme, &element, &world.symbols);
            }
        }
        ledger.update(&mut rete, &world);
        let mut expected = Vec::new();
        for (rule, _, conditions) in &rules {
            expected.extend(
                world.naive(conditions, Bindings::default()).into_iter().map(|tags| (*rule, tags)),
            );
        }
        let mut found: Vec<_> = ledger.matches.values().cloned().collect();
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "seed {seed}, step {step}: {rules:?}");
    }
    ledger.count
}

#[test]
fn the_rete_finds_what_a_naive_matcher_finds() {
    let seeds = std::env::var("POLYA_SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let matches: usize = (0..seeds).map(check).sum();
    assert!(matches as u64 > 20 * seeds, "only {matches} matches: the rules test too much");
}
