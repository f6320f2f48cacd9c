//! Plans for formulas, by the search of the BDI agent's own domain.

use std::cell::RefCell;

use polya_bdi::{Act, Found, Prospect, Space};
use polya_model::{Expr, Step, Stop, Value};
use polya_world::DesireId;
use rustc_hash::FxHashMap;

use crate::formula::Formula;
use crate::scene::Scene;

/// A standing instruction: steps not to take, and conditions not to make false.
#[derive(Clone)]
pub struct Ban {
    pub steps: Vec<Step>,
    pub kept: Vec<Formula>,
    /// The first and last tick at which it binds.
    pub window: [u64; 2],
    pub text: String,
    /// Orders and bans are numbered together, as they are given.
    pub number: usize,
}

pub enum Sought {
    Plan(Vec<Act>),
    Impossible,
    /// The search ran out.
    Unknown,
}

pub struct Planner<'w> {
    space: RefCell<Space<'w>>,
    aims: RefCell<FxHashMap<Formula, DesireId>>,
}

impl Ban {
    pub fn binds(&self, [first, last]: [u64; 2]) -> bool {
        self.window[0] <= last && first <= self.window[1]
    }
}

impl<'w> Planner<'w> {
    pub fn new(space: Space<'w>) -> Self {
        Planner { space: space.into(), aims: RefCell::default() }
    }

    fn aim(&self, scene: &Scene, formula: &Formula) -> Result<DesireId, Stop> {
        if let Some(&known) = self.aims.borrow().get(formula) {
            return Ok(known);
        }
        let id = self.space.borrow_mut().add_aim(scene.goal(formula)?);
        self.aims.borrow_mut().insert(formula.clone(), id);
        Ok(id)
    }

    /// A plan after which the formula holds, or its step can be taken.
    pub fn seek(
        &self,
        scene: &Scene,
        from: &Prospect,
        goal: &Formula,
        bans: &[&Ban],
        barred: &[Step],
    ) -> Result<Sought, Stop> {
        if *goal == Formula::Fixed(false) {
            return Ok(Sought::Impossible);
        }
        if scene.interpreter().evaluate(&scene.goal(goal)?, &from.state, &[])? == Value::Bool(true)
        {
            return Ok(Sought::Plan(Vec::new()));
        }
        let mut kept = Vec::new();
        for formula in bans.iter().flat_map(|ban| &ban.kept) {
            if scene.satisfies(formula, &from.state)? {
                kept.push(self.aim(scene, formula)?);
            }
        }
        let barred = bans.iter().flat_map(|ban| &ban.steps).chain(barred).cloned().collect();
        self.search(from, self.aim(scene, goal)?, kept, barred)
    }

    pub fn seek_condition(&self, from: &Prospect, goal: Expr) -> Result<Sought, Stop> {
        let goal = self.space.borrow_mut().add_aim(goal);
        self.search(from, goal, Vec::new(), Vec::new())
    }

    fn search(
        &self,
        from: &Prospect,
        goal: DesireId,
        kept: Vec<DesireId>,
        barred: Vec<Step>,
    ) -> Result<Sought, Stop> {
        Ok(match self.space.borrow_mut().seek(from, goal, kept, barred)? {
            Found::Plan { acts, .. } => Sought::Plan(acts),
            Found::Nothing => Sought::Impossible,
            Found::Unknown => Sought::Unknown,
        })
    }

    /// Takes a step on the Model's interpreter, unless a rule or a ban is against it.
    pub fn advance(
        &self,
        scene: &Scene,
        prospect: &mut Prospect,
        act: &Act,
        bans: &[&Ban],
    ) -> Result<bool, Stop> {
        let mut next = prospect.clone();
        if !self.space.borrow_mut().advance(&mut next, act)? {
            return Ok(false);
        }
        for ban in bans {
            if ban.steps.contains(&act.step) {
                return Ok(false);
            }
            for kept in &ban.kept {
                if scene.satisfies(kept, &prospect.state)? && !scene.satisfies(kept, &next.state)? {
                    return Ok(false);
                }
            }
        }
        *prospect = next;
        Ok(true)
    }

    pub fn remember(&self, recent: &mut Vec<Step>, step: Step) {
        self.space.borrow().remember(recent, step);
    }
}
