//! Instructions as the desires of the BDI agent. Its filter is what finds that two conflict.

use std::collections::BTreeMap;

use polya_bdi::{Act, Domain, Prospect, Revision};
use polya_model::{State, Step, Stop};

use super::planner::{Ban, Planner, Sought};
use crate::formula::Formula;
use crate::memory::Stage;
use crate::scene::Scene;

/// When an order is to be carried out. Each is a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Due {
    /// It starts no sooner than this.
    pub from: u64,
    /// It ends no later than this.
    pub by: u64,
    /// Whether it ends just then.
    pub is_sharp: bool,
}

#[derive(Clone)]
pub struct Order {
    pub stages: Vec<Stage>,
    pub due: Due,
}

/// What the agent believes, as far as plans depend on it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    pub state: State,
    pub recent: Vec<Step>,
    pub time: u64,
    /// The orders that stand, by number, each with its next stage. One that is past its last is done.
    pub progress: BTreeMap<usize, usize>,
    /// Steps that the world has refused.
    pub barred: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    Until(u64),
    Move { act: Act, start: u64, order: usize, stage: usize },
}

pub struct Errands<'w> {
    pub scene: Scene,
    pub planner: Planner<'w>,
    pub orders: BTreeMap<usize, Order>,
    pub bans: Vec<Ban>,
}

impl Due {
    pub const NOW: Due = Due { from: 0, by: u64::MAX, is_sharp: false };

    /// The soonest that the order can be done.
    pub fn earliest(self) -> u64 {
        if self.is_sharp { self.by } else { self.from }
    }
}

impl Situation {
    pub fn prospect(&self) -> Prospect {
        Prospect { state: self.state.clone(), recent: self.recent.clone(), ticks: self.time }
    }
}

impl Errands<'_> {
    pub fn step_of(&self, stage: &Stage) -> Result<Option<Step>, Stop> {
        stage.literals.first().map_or(Ok(None), |(atom, _)| self.scene.step(atom))
    }

    pub fn binding(&self, window: [u64; 2]) -> Vec<&Ban> {
        self.bans.iter().filter(|ban| ban.binds(window)).collect()
    }

    /// The order's next stage, once those that are over have been passed. `taken` is the step just
    /// taken for it.
    pub fn progress(
        &self,
        number: usize,
        mut next: usize,
        at: &Prospect,
        mut taken: Option<&Step>,
    ) -> Result<usize, Stop> {
        let Order { stages, due } = &self.orders[&number];
        while let Some(stage) = stages.get(next) {
            let is_over = match self.step_of(stage)? {
                Some(step) => taken == Some(&step),
                None => self.scene.satisfies(&Formula::of(&stage.literals), &at.state)?,
            };
            let is_early = next + 1 == stages.len() && at.ticks < due.earliest();
            if !is_over || is_early || at.ticks > due.by {
                break;
            }
            (next, taken) = (next + 1, None);
        }
        Ok(next)
    }

    /// The steps of one stage, and where they lead.
    pub fn stage_plan(
        &self,
        at: &mut Prospect,
        stage: &Stage,
        bans: &[&Ban],
        barred: &[Step],
    ) -> Result<Sought, Stop> {
        let mut acts = match self.planner.seek(
            &self.scene,
            at,
            &Formula::of(&stage.literals),
            bans,
            barred,
        )? {
            Sought::Plan(acts) => acts,
            other => return Ok(other),
        };
        acts.extend(self.step_of(stage)?.map(Act::plain));
        for act in &acts {
            if barred.contains(&act.step) || !self.planner.advance(&self.scene, at, act, bans)? {
                return Ok(Sought::Unknown);
            }
        }
        Ok(Sought::Plan(acts))
    }

    /// The steps of an order's remaining stages, as if it started at once.
    pub fn moves(
        &self,
        now: &Situation,
        at: &mut Prospect,
        number: usize,
        bans: &[&Ban],
    ) -> Result<Option<Vec<Task>>, Stop> {
        let mut tasks = Vec::new();
        for (stage, own) in
            self.orders[&number].stages.iter().enumerate().skip(now.progress[&number])
        {
            let mut before = at.clone();
            let Sought::Plan(acts) = self.stage_plan(at, own, bans, &now.barred)? else {
                return Ok(None);
            };
            for act in acts {
                let start = before.ticks;
                self.planner.advance(&self.scene, &mut before, &act, &[])?;
                tasks.push(Task::Move { act, start, order: number, stage });
            }
        }
        Ok(Some(tasks))
    }

    /// Each order in turn, put off until it is due. With `is_wary` it obeys even the bans of other times.
    fn schedule(
        &self,
        now: &Situation,
        numbers: &[usize],
        is_wary: bool,
    ) -> Result<Option<Vec<Task>>, Stop> {
        let (mut at, mut plan) = (now.prospect(), Vec::new());
        for &number in numbers {
            let (due, free) = (self.orders[&number].due, at.ticks);
            let anchor = due.earliest().max(free);
            let bans = self.binding(if is_wary { [free, u64::MAX] } else { [anchor; 2] });
            let Some(mut moves) = self.moves(now, &mut at, number, &bans)? else { return Ok(None) };
            let length = at.ticks - free;
            let start =
                if due.is_sharp { due.by.saturating_sub(length) } else { due.from }.max(free);
            for task in &mut moves {
                if let Task::Move { start: own, .. } = task {
                    *own += start - free;
                }
            }
            plan.extend((start > free).then_some(Task::Until(start)).into_iter().chain(moves));
            at.ticks = start + length;
        }
        Ok(Some(plan))
    }

    fn is_sound(&self, now: &Situation, plan: &[Task], ends: &[usize]) -> Result<bool, Stop> {
        let (mut at, mut progress) = (now.prospect(), now.progress.clone());
        for task in plan {
            let mut taken = None;
            match task {
                Task::Until(tick) => at.ticks = at.ticks.max(*tick),
                Task::Move { act, start, order, .. } => {
                    let mut ahead = at.clone();
                    let is_due = *start == at.ticks
                        && progress.contains_key(order)
                        && !now.barred.contains(&act.step);
                    if !is_due || !self.planner.advance(&self.scene, &mut ahead, act, &[])? {
                        return Ok(false);
                    }
                    if !self.planner.advance(
                        &self.scene,
                        &mut at,
                        act,
                        &self.binding([ahead.ticks; 2]),
                    )? {
                        return Ok(false);
                    }
                    taken = Some((*order, &act.step));
                }
            }
            for (&number, next) in &mut progress {
                let own = taken.filter(|taken| taken.0 == number).map(|taken| taken.1);
                *next = self.progress(number, *next, &at, own)?;
            }
        }
        Ok(ends.iter().all(|end| progress.get(end).is_some_and(|&next| self.is_done(*end, next))))
    }

    pub fn is_done(&self, number: usize, next: usize) -> bool {
        next == self.orders[&number].stages.len()
    }

    /// One plan for all these orders.
    pub fn agenda(&self, now: &Situation, ends: &[usize]) -> Result<Option<Vec<Task>>, Stop> {
        if !ends.iter().all(|end| now.progress.contains_key(end)) {
            return Ok(None);
        }
        let mut numbers = ends.to_vec();
        numbers.sort();
        for is_wary in [false, true].into_iter().take(1 + usize::from(!self.bans.is_empty())) {
            // Orders that are due together are tried as they were given, and the other way round.
            for _ in 0..2 {
                numbers.sort_by_key(|number| {
                    (self.orders[number].due.earliest(), self.orders[number].due.by)
                });
                if let Some(plan) = self.schedule(now, &numbers, is_wary)?
                    && self.is_sound(now, &plan, ends)?
                {
                    return Ok(Some(plan));
                }
                numbers.reverse();
            }
        }
        Ok(None)
    }
}

impl Domain for Errands<'_> {
    type Beliefs = Situation;
    /// With whether it is other than the plan foresaw.
    type Percept = (Situation, bool);
    type Desire = usize;
    type Action = Task;
    type Error = Stop;

    fn revise(
        &mut self,
        beliefs: &mut Situation,
        (now, surprised): &Self::Percept,
    ) -> Result<Revision, Stop> {
        self.scene.budget.check()?;
        let elapsed = (now.time - beliefs.time).try_into().unwrap_or(u32::MAX);
        beliefs.clone_from(now);
        Ok(Revision { elapsed, surprised: *surprised, busy: false })
    }

    fn options(&mut self, now: &Situation, options: &mut Vec<usize>) -> Result<(), Stop> {
        options.extend(
            now.progress.iter().filter(|each| !self.is_done(*each.0, *each.1)).map(|each| each.0),
        );
        Ok(())
    }

    /// No instruction outweighs another, so an earlier one is never dropped for a later.
    fn value(&self, _: &Situation, _: usize) -> f64 {
        1.0
    }

    fn plan(&mut self, now: &Situation, ends: &[usize]) -> Result<Option<Vec<Task>>, Stop> {
        self.agenda(now, ends)
    }

    fn sound(&mut self, now: &Situation, plan: &[Task], ends: &[usize]) -> Result<bool, Stop> {
        self.is_sound(now, plan, ends)
    }

    fn succeeded(&self, now: &Situation, number: usize) -> bool {
        now.progress.get(&number).is_some_and(|&next| self.is_done(number, next))
    }

    /// This is asked of an order that has no plan. It is given up, and the user is told.
    fn impossible(&mut self, _: &Situation, plan: &[Task], _: usize) -> Result<bool, Stop> {
        Ok(plan.is_empty())
    }

    fn charge(&mut self, _: bool) -> u32 {
        0
    }
}
