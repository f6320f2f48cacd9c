//! At least as capable, and at least as perceptive: whether every controller on one body is matched
//! by one on another. A controller's *profile* is its worst utility over noise, for each start and
//! each sequence of luck.

use std::rc::Rc;

use polya_base::Limit;
use polya_logic::Meter;
use rustc_hash::FxHashMap;

use crate::controller::Plan;
use crate::system::sorted;
use crate::{Answer, Body, Controller, Evidence, Id, System, Utility};

/// How many matched pairs of controllers are kept as evidence.
const PAIRS_KEPT: usize = 100;

#[derive(Clone)]
struct Profile {
    /// By state, and then by sequence of luck.
    worth: Vec<i128>,
    choices: Plan,
}

impl Profile {
    fn matches(&self, other: &Profile) -> bool {
        self.worth.iter().zip(&other.worth).all(|(a, b)| a >= b)
    }
}

/// Undominated profiles. Each is also a plan, known by `first` plus its position.
struct Front {
    profiles: Vec<Profile>,
    first: usize,
}

struct Profiler<'a> {
    system: &'a System<'a>,
    body: &'a Body,
    utility: &'a Utility,
    meter: &'a Meter,
    /// What lies ahead depends only on the states that are possible, and the steps left.
    fronts: FxHashMap<(Vec<Id>, u32), Rc<Front>>,
    plans: Vec<Plan>,
}

impl Profiler<'_> {
    fn admit(&self, front: &mut Vec<Profile>, new: Profile) -> Result<(), Limit> {
        self.meter.tick(new.worth.len() + 2 * front.len())?;
        self.meter.afford((front.len() + 1) * (32 * new.worth.len() + 256))?;
        if !front.iter().any(|old| old.matches(&new)) {
            front.retain(|old| !new.matches(old));
            front.push(new);
        }
        Ok(())
    }

    /// The profiles of the controllers that start in one of `states`, with so many steps `left`.
    fn front(&mut self, states: Vec<Id>, left: u32) -> Result<Rc<Front>, Limit> {
        let key = (states, left);
        if let Some(known) = self.fronts.get(&key) {
            return Ok(known.clone());
        }
        let (states, system) = (&key.0, self.system);
        let width = system.luck.len().checked_pow(left).ok_or(Limit::Memory)?;
        self.meter.keep(width.saturating_mul(16 * states.len()).saturating_add(1024))?;
        self.meter.tick(width * states.len())?;
        let worth = vec![if left == 0 { 0 } else { i128::MAX }; width * states.len()];
        let mut profiles = vec![Profile { worth, choices: Vec::new() }];
        for (percept, part) in system.split(self.body, states).into_iter().filter(|_| left > 0) {
            let options = polya_base::deep(|| self.options(percept, &part, left))?;
            for old in std::mem::take(&mut profiles) {
                for option in &options {
                    let mut new = old.clone();
                    new.choices.extend(&option.choices);
                    for (state, worth) in part.iter().zip(option.worth.chunks(width)) {
                        let row = &mut new.worth[states.partition_point(|s| s < state) * width..];
                        row.iter_mut().zip(worth).for_each(|(old, &new)| *old = new.min(*old));
                    }
                    self.admit(&mut profiles, new)?;
                }
            }
        }
        self.meter.keep(profiles.len() * (16 * width * states.len() + 256))?;
        let front = Rc::new(Front { first: self.plans.len(), profiles });
        self.plans.extend(front.profiles.iter().map(|profile| profile.choices.clone()));
        self.fronts.insert(key, front.clone());
        Ok(front)
    }

    /// The same, once the percept has been seen.
    fn options(&mut self, percept: Id, states: &[Id], left: u32) -> Result<Vec<Profile>, Limit> {
        let (system, body, mut options) = (self.system, self.body, Vec::new());
        for command in body.commands() {
            let image = system.image(body, states, command);
            let front = self.front(image.clone(), left - 1)?;
            for (plan, later) in (front.first..).zip(&front.profiles) {
                let (width, mut worth) = (later.worth.len() / image.len(), Vec::new());
                for &next in states.iter().flat_map(|&state| system.after(body, state, command)) {
                    let row = &later.worth[image.partition_point(|&s| s < next) * width..][..width];
                    let reward = i128::from(self.utility.reward[next as usize]);
                    worth.extend(row.iter().map(|later| reward + later));
                }
                self.admit(
                    &mut options,
                    Profile { worth, choices: vec![(percept, command, plan)] },
                )?;
            }
        }
        Ok(options)
    }

    fn controller(&self, plan: usize) -> Controller {
        Controller::following(&self.plans, plan)
    }
}

/// For each percept of `a`, one that `b` may have in every state that gives it. With that, `a` can
/// run any controller of `b`.
pub fn translation(system: &System, a: &Body, b: &Body) -> Option<Vec<(Id, Id)>> {
    let states: Vec<Id> = (0..system.states.count as Id).collect();
    let translate = |(percept, states): (Id, Vec<Id>)| {
        let fits = |other: &&Id| states.iter().all(|&state| system.seen(b, state).contains(other));
        Some((percept, *system.seen(b, states[0]).iter().find(fits)?))
    };
    system.split(a, &states).into_iter().map(translate).collect()
}

pub fn matches(
    system: &System,
    bodies: [&Body; 2],
    utility: &Utility,
    meter: &Meter,
) -> Result<Answer, Limit> {
    let [mut a, mut b] = bodies.map(|body| Profiler {
        system,
        body,
        utility,
        meter,
        fronts: FxHashMap::default(),
        plans: Vec::new(),
    });
    let mut pairs = Vec::new();
    // Starts that `a` tells apart at once can be matched apart, which keeps the fronts small.
    let starts: Vec<Id> = system.starts().collect();
    for starts in sorted(system.split(a.body, &starts).into_iter().map(|part| part.1)) {
        let ours = a.front(starts.clone(), utility.horizon)?;
        let theirs = b.front(starts.clone(), utility.horizon)?;
        for (plan, theirs) in (theirs.first..).zip(&theirs.profiles) {
            meter.tick(ours.profiles.len())?;
            let Some(at) = ours.profiles.iter().position(|ours| ours.matches(theirs)) else {
                return Ok(Answer::truth(false, Evidence::Unmatched(b.controller(plan))));
            };
            if pairs.len() < PAIRS_KEPT {
                pairs.push((starts.clone(), b.controller(plan), a.controller(ours.first + at)));
            }
        }
    }
    Ok(Answer::truth(true, Evidence::Matched(pairs)))
}
