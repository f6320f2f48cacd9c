//! Builds projections. An effect whose conditions are not all seen may happen or not, and states
//! that break a mutex are left out.

use polya_task::Lists;
use polya_task::form::{Fact, VarId};
use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::projection::{Arc, Projection};
use crate::meter::Meter;
use crate::problem::Atom;

const UNSEEN: u32 = u32::MAX;

/// One part of what a pattern sees of an operator: a position in the pattern, and a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Need(u32, u32),
    Ban(u32, u32),
    /// A condition of the next effect.
    When(u32, u32),
    Set(u32, u32),
    MaySet(u32, u32),
}

pub struct Projector<'p> {
    pub outline: Outline<'p>,
    /// The position of each variable in the pattern at hand.
    positions: Vec<u32>,
}

/// The size and the stride of each variable of a pattern.
type Shape = [(u32, u32)];

/// Replaces `pairs` with each state that meets the conditions of `parts`, and its successor by
/// their effects if these are `plain`.
fn enumerate(parts: &[Part], shape: &Shape, plain: bool, pairs: &mut Vec<(u32, u32)>) {
    pairs.clear();
    pairs.push((0, 0));
    for (position, &(size, stride)) in (0..).zip(shape) {
        let (mut values, mut set, mut bans) = (0..size, None, false);
        for &part in parts {
            match part {
                Part::Need(at, value) if at == position => values = value..value + 1,
                Part::Ban(at, _) if at == position => bans = true,
                Part::Set(at, value) if at == position && plain => set = Some(value),
                _ => {}
            }
        }
        let mut values =
            values.filter(|&value| !bans || !parts.contains(&Part::Ban(position, value)));
        let Some(first) = values.next() else { return pairs.clear() };
        let with = |(from, to): (u32, u32), value: u32| {
            (from + value * stride, to + set.unwrap_or(value) * stride)
        };
        let count = pairs.len();
        for value in values {
            pairs.extend_from_within(..count);
            pairs.iter_mut().rev().take(count).for_each(|pair| *pair = with(*pair, value));
        }
        pairs[..count].iter_mut().for_each(|pair| *pair = with(*pair, first));
    }
}

/// Replaces `targets` with every state that the effects in `parts` may lead to from `source`.
fn outcomes(parts: &[Part], shape: &Shape, source: u32, targets: &mut Vec<u32>) {
    let value = |at: u32| source / shape[at as usize].1 % shape[at as usize].0;
    targets.clear();
    targets.push(source);
    // The effects are in order of position, and the last to fire wins.
    let (mut fires, mut position, mut count) = (true, UNSEEN, 1);
    for &part in parts {
        match part {
            Part::When(at, wanted) => fires &= value(at) == wanted,
            Part::Set(at, new) | Part::MaySet(at, new) if std::mem::replace(&mut fires, true) => {
                if at != position {
                    (position, count) = (at, targets.len());
                }
                let (size, stride) = shape[at as usize];
                let set = |state: u32| state - state / stride % size * stride + new * stride;
                if matches!(part, Part::Set(..)) {
                    targets.truncate(count);
                    targets.iter_mut().for_each(|state| *state = set(*state));
                } else if !targets.iter().step_by(count).any(|&state| state == set(targets[0])) {
                    (0..count).for_each(|at| targets.push(set(targets[at])));
                }
            }
            _ => {}
        }
    }
}

impl<'p> Projector<'p> {
    pub fn new(outline: Outline<'p>) -> Self {
        Projector { positions: vec![UNSEEN; outline.problem.form.sizes.len()], outline }
    }

    /// What the pattern sees of an operator, or of the goal.
    fn describe(&self, operator: usize, parts: &mut Vec<Part>) -> usize {
        let outline = &self.outline;
        let seen = |fact: &Fact| {
            Some((self.positions[fact.var.index()], fact.value)).filter(|at| at.0 != UNSEEN)
        };
        let (needs, bans) = (&outline.needs[operator], &outline.bans[operator]);
        parts.clear();
        parts.extend(needs.iter().filter_map(seen).map(|(at, value)| Part::Need(at, value)));
        parts.extend(bans.iter().filter_map(seen).map(|(at, value)| Part::Ban(at, value)));
        let effects =
            outline.problem.form.operators.get(operator).map_or(&[][..], |op| &op.effects);
        for effect in effects {
            let Some((at, value)) = seen(&effect.fact) else { continue };
            let before = parts.len();
            parts.extend(
                effect.conditions.iter().filter_map(seen).map(|(at, value)| Part::When(at, value)),
            );
            let certain = !effect.uncertain && parts.len() - before == effect.conditions.len();
            parts.push(if certain { Part::Set(at, value) } else { Part::MaySet(at, value) });
        }
        15 + needs.len() + bans.len() + effects.len()
    }

    /// Marks the states that extend `chosen` and break no mutex.
    fn mark_valid(
        &self,
        digits: &[(VarId, u32)],
        chosen: &mut Vec<Atom>,
        state: u32,
        valid: &mut [bool],
    ) {
        let problem = self.outline.problem;
        let Some(mutexes) = &problem.mutexes else { return valid.fill(true) };
        let Some((&(var, stride), rest)) = digits.split_last() else {
            return valid[state as usize] = true;
        };
        for (value, atom) in (0..).zip(problem.atoms.range(var).map(Atom::new)) {
            chosen.push(atom);
            if chosen.iter().all(|&other| mutexes.allow(atom, other)) {
                self.mark_valid(rest, chosen, state + value * stride, valid);
            }
            chosen.pop();
        }
    }

    /// The projection onto a sorted pattern, unless it has more than `most_arcs`.
    pub fn project(
        &mut self,
        pattern: &[VarId],
        most_arcs: usize,
        meter: &mut Meter,
    ) -> Option<Projection> {
        (0..).zip(pattern).for_each(|(at, var)| self.positions[var.index()] = at);
        let projection = self.build(pattern, most_arcs, meter);
        pattern.iter().for_each(|var| self.positions[var.index()] = UNSEEN);
        projection
    }

    fn build(&self, pattern: &[VarId], most_arcs: usize, meter: &mut Meter) -> Option<Projection> {
        let outline = &self.outline;
        let (mut shape, mut digits, mut states) = (Vec::new(), Vec::new(), 1u32);
        for &var in pattern {
            shape.push((outline.size(var) as u32, states));
            digits.push((var, states));
            states = states.checked_mul(outline.size(var) as u32)?;
        }
        let mut valid = vec![false; states as usize];
        self.mark_valid(&digits, &mut Vec::new(), 0, &mut valid);
        meter.add(300 + 4 * valid.len());

        let mut writers: Vec<u32> =
            pattern.iter().flat_map(|var| &outline.writers[var.index()]).copied().collect();
        writers.sort();
        writers.dedup();
        let mut labels: FxHashMap<Vec<Part>, u32> = FxHashMap::default();
        let (mut parts, mut pairs, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        let (mut arcs, mut loops, mut labelled) = (Vec::new(), Vec::new(), Vec::new());
        for operator in writers {
            meter.spend(self.describe(operator as usize, &mut parts)).ok()?;
            if let Some(&label) = labels.get(&parts) {
                labelled.push((label, operator));
                continue;
            }
            let (label, mut looped) = (loops.len() as u32, false);
            let mut connect = |source: u32, target: u32| {
                looped |= source == target;
                if source != target && valid[target as usize] {
                    arcs.push((target, Arc { state: source, label }));
                }
            };
            let plain = !parts.iter().any(|part| matches!(part, Part::When(..) | Part::MaySet(..)));
            enumerate(&parts, &shape, plain, &mut pairs);
            meter.add(40 + pairs.len() * if plain { 3 } else { 4 * parts.len() });
            let mut count = 0;
            for &(source, target) in pairs.iter().filter(|pair| valid[pair.0 as usize]) {
                if plain {
                    connect(source, target);
                    continue;
                }
                outcomes(&parts, &shape, source, &mut targets);
                targets.iter().for_each(|&target| connect(source, target));
                count += targets.len();
                if count > most_arcs {
                    return None;
                }
            }
            meter.add(3 * count);
            if arcs.len() > most_arcs {
                return None;
            }
            loops.push(looped);
            labels.insert(parts.clone(), label);
            labelled.push((label, operator));
        }
        self.describe(outline.goal, &mut parts);
        enumerate(&parts, &shape, true, &mut pairs);
        Some(Projection {
            digits,
            goals: pairs.iter().map(|pair| pair.0).filter(|&goal| valid[goal as usize]).collect(),
            incoming: Lists::grouped(valid.len(), |lists| {
                arcs.iter().for_each(|&(target, arc)| lists.put(target as usize, arc));
            }),
            operators: Lists::grouped(loops.len(), |lists| {
                labelled.iter().for_each(|&(label, operator)| lists.put(label as usize, operator));
            }),
            loops,
        })
    }
}
