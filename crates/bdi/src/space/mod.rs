//! The domain of a world in the notation. Its means-ends analyser is polya's search.

mod aims;
mod beliefs;
mod doubt;
mod foresight;
mod planning;
mod view;
mod wish;

use polya_base::{Budget, Number};
use polya_model::{Expr, Function, Interpreter, Model, State, Step, Stop, Value};
use polya_world::{BodyId, DesireId, Engine, MoveId, World};

use crate::{Domain, Revision};
pub use beliefs::{Beliefs, Percept};
pub use foresight::Prospect;
pub use view::Found;
use view::Views;
pub use wish::Wish;

/// A step of a plan, with what the plan takes for granted there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Act {
    pub step: Step,
    /// The outcome that it hopes for of each draw; empty if the assumed ones will do.
    pub luck: Vec<Value>,
    /// Whether the plan works only from a state that is possible but not the likeliest.
    pub is_gamble: bool,
}

impl Act {
    /// A step that takes nothing special for granted.
    pub fn plain(step: Step) -> Act {
        Act { step, luck: Vec::new(), is_gamble: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub body: BodyId,
    /// The task whose `keep` every plan must respect.
    pub task: Option<usize>,
    /// The work that one search may do, in blind expansions.
    pub effort: u64,
    /// After this many failures in a row of one step, plans go around it.
    pub attempts: u32,
    /// Whether percepts come from a real system, where thinking takes the time that it takes.
    pub is_real: bool,
}

impl Default for Setup {
    fn default() -> Setup {
        Setup { body: BodyId::new(0), task: None, effort: 10_000_000, attempts: 3, is_real: false }
    }
}

/// Holds what is ground once and what searches have found. None of it is the agent's state.
pub struct Space<'w> {
    world: &'w World,
    /// The world's, with the task's `keep` as one more rule.
    model: Model,
    engine: Engine<'w>,
    setup: Setup,
    budget: Budget,
    views: Views,
    /// Conditions to reach or keep, numbered on from the world's desires.
    aims: Vec<Expr>,
    /// The searches and their expansions since thinking was last charged for.
    unpaid: (u64, u64),
    expanded: u64,
    ran_out: bool,
}

impl<'w> Space<'w> {
    pub fn new(world: &'w World, setup: Setup, budget: &Budget) -> Space<'w> {
        let mut model = world.model().clone();
        let keep = setup.task.and_then(|task| model.world.tasks.get(task)?.keep.clone());
        let broken = |keep: Expr| Expr::apply(Function::Not, [keep.clone()], keep.span);
        model.illegal_states.extend(keep.map(broken));
        Space {
            world,
            model,
            engine: world.engine(),
            setup,
            budget: budget.clone(),
            views: Views::default(),
            aims: Vec::new(),
            unpaid: (0, 0),
            expanded: 0,
            ran_out: false,
        }
    }

    pub fn world(&self) -> &'w World {
        self.world
    }

    /// The move that the world is to get in this tick, once the agent has taken its step.
    pub fn order(&self, beliefs: &Beliefs) -> MoveId {
        let null = self.world.bodies()[self.setup.body.index()].commands[0].1;
        beliefs.doing().map_or(null, |step| self.world.move_of(step).unwrap_or(MoveId::WAIT))
    }

    /// The states that all searches have expanded.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// Whether some search ended for want of effort or memory, so that a plan may have been missed.
    pub fn ran_out(&self) -> bool {
        self.ran_out
    }

    fn interpreter(&self) -> Interpreter<'_> {
        Interpreter::new(&self.model, &self.budget)
    }

    fn holds(&self, condition: &Expr, state: &State) -> Result<bool, Stop> {
        Ok(self.interpreter().evaluate(condition, state, &[])? == Value::Bool(true))
    }

    fn number(&self, expr: &Expr, state: &State, locals: &[Value]) -> Result<Number, Stop> {
        Ok(match self.interpreter().evaluate(expr, state, locals)? {
            Value::Number(number) => number,
            other => Number::from(usize::from(other == Value::Bool(true))),
        })
    }

    /// A length of time in ticks, which may be a fraction.
    fn ticks(&self, expr: &Expr, state: &State, locals: &[Value]) -> Result<Number, Stop> {
        let time = self.number(expr, state, locals)?;
        Ok(time.checked_div(self.model.world.step_length()).unwrap_or(time))
    }

    /// The ticks that a step takes, in a state where it applies.
    pub fn duration(&self, state: &State, step: &Step) -> Result<u64, Stop> {
        let Some(duration) = self.model.world.duration(step.operator) else { return Ok(1) };
        Ok(self.ticks(duration, state, &step.arguments)?.ceil().numerator().max(1) as u64)
    }
}

impl Domain for Space<'_> {
    type Beliefs = Beliefs;
    type Percept = Percept;
    type Desire = DesireId;
    type Action = Act;
    type Error = Stop;

    fn revise(&mut self, beliefs: &mut Beliefs, percept: &Percept) -> Result<Revision, Stop> {
        self.budget.check()?;
        let revision = self.take_in(beliefs, percept)?;
        self.update_wishes(beliefs, revision.elapsed.into())?;
        Ok(revision)
    }

    fn begin(&mut self, beliefs: &mut Beliefs, act: &Act) {
        beliefs.doing = Some((act.clone(), None));
    }

    fn options(&mut self, beliefs: &Beliefs, options: &mut Vec<DesireId>) -> Result<(), Stop> {
        let all = (0..beliefs.wishes.len()).map(DesireId::new);
        options.extend(all.filter(|&id| matches!(beliefs.wish(id), Wish::Live { .. })));
        Ok(())
    }

    fn value(&self, beliefs: &Beliefs, desire: DesireId) -> f64 {
        match beliefs.wish(desire) {
            Wish::Live { value, .. } | Wish::Withdrawn { value, .. } => value.to_f64(),
            _ => 0.0,
        }
    }

    fn plan(&mut self, beliefs: &Beliefs, ends: &[DesireId]) -> Result<Option<Vec<Act>>, Stop> {
        self.find_plan(beliefs, ends)
    }

    fn sound(&mut self, beliefs: &Beliefs, plan: &[Act], ends: &[DesireId]) -> Result<bool, Stop> {
        Ok(self.foresee(beliefs, plan, ends)?.is_some())
    }

    fn succeeded(&self, beliefs: &Beliefs, desire: DesireId) -> bool {
        beliefs.wish(desire) == Wish::Achieved
    }

    fn impossible(&mut self, beliefs: &Beliefs, plan: &[Act], id: DesireId) -> Result<bool, Stop> {
        self.refute(beliefs, plan, id)
    }

    fn charge(&mut self, _deliberated: bool) -> u32 {
        let (searches, expansions) = std::mem::take(&mut self.unpaid);
        if self.setup.is_real {
            // It looks again before it acts on a plan, since finding one took time.
            return (searches > 0).into();
        }
        let ticks = self.world.thinking(searches, expansions).ceil();
        ticks.numerator().try_into().unwrap_or(u32::MAX)
    }
}
