//! A Model, compiled together with everything that makes it a world.

use polya_base::{Budget, Number, Span, count, index_type, limits};
use polya_model::{
    Agent, Expr, ExprKind, Fault, Model, OperatorId, State, Step, Stop, Time, Value,
};
use polya_task::{ActionId, GroundError, Routines, Task};
use rustc_hash::FxHashMap;

use crate::agents::Cast;
use crate::bits::Bits;
use crate::desires::{self, Desire};
use crate::draws::{Draws, Luck, Source};
use crate::fault;
use crate::lower::{self, Gauge, Parts, joined, not};

index_type! {
    /// What an agent can do in one step: wait, or a ground operator.
    MoveId
}
index_type! {
    /// A ground event.
    EventId
}
index_type! {
    /// One of the Model's `world.conditions`, or after those, a condition of a task.
    ConditionId
}

impl MoveId {
    pub const WAIT: MoveId = MoveId(0);
}

/// A task. It is lost on meeting `avoid`; without `reach`, it is won by never doing so.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: String,
    pub reach: Option<ConditionId>,
    pub avoid: Option<ConditionId>,
    /// In steps, and inclusive.
    pub deadline: Option<u64>,
    pub horizon: Option<u64>,
}

/// An action, unless it can never apply.
pub(crate) type Routine = Option<ActionId>;

/// A routine that writes a number to a slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meter {
    pub routine: Routine,
    pub slot: usize,
}

pub(crate) struct Move {
    pub step: Option<Step>,
    pub routine: Routine,
    pub duration: Option<Meter>,
}

/// The compiled actions, by the steps of the lowered Model.
pub(crate) struct Actions<'r>(&'r [Step], FxHashMap<&'r Step, ActionId>);

impl Actions<'_> {
    pub fn get(&self, operator: OperatorId, arguments: &[Value]) -> Routine {
        self.1.get(&Step { operator, arguments: arguments.to_vec() }).copied()
    }

    pub fn meter(&self, gauge: Gauge, arguments: &[Value]) -> Meter {
        Meter { routine: self.get(gauge.operator, arguments), slot: gauge.slot }
    }

    /// The actions of a run of operators. The grounder keeps them in order.
    pub fn of(&self, operators: std::ops::Range<usize>) -> impl Iterator<Item = ActionId> + use<> {
        let first = |at| self.0.partition_point(|step| step.operator.index() < at);
        (first(operators.start)..first(operators.end)).map(ActionId::new)
    }
}

/// States are *packed*: [`World::width`] words each, equal for equal states. Beside the Model's slots
/// they hold the recent steps that `illegal` sequences need, and how far a long move has got.
pub struct World {
    pub(crate) model: Model,
    pub(crate) lowered: Model,
    pub(crate) routines: Routines,
    pub(crate) state: Bits,
    /// Whether a state has one word more, for the move that is under way and the steps that it has left.
    pub(crate) is_timed: bool,
    pub(crate) blank: Luck,
    pub(crate) moves: Vec<Move>,
    move_ids: FxHashMap<Step, MoveId>,
    pub(crate) events: Vec<ActionId>,
    pub(crate) legal: Option<Routine>,
    pub(crate) conditions: Vec<(Expr, Routine)>,
    pub(crate) reward: Option<Meter>,
    pub(crate) families: Vec<polya_model::Desire>,
    pub(crate) cast: Cast,
    starts: Vec<(Vec<u64>, Number)>,
    luck: Draws,
    noise: Draws,
    desires: Vec<Desire>,
    tasks: Vec<Assignment>,
}

fn too_fine(model: &Model) -> Stop {
    let span = model.uncertainty().map(|found| found.1).unwrap_or_default();
    fault(span, "the chances of this world do not fit in 64 bits", "use rounder numbers")
}

/// The probability of each of [`Model::starts`].
fn start_weights(model: &Model) -> Option<Vec<Number>> {
    model.choices.iter().try_fold(vec![Number::ONE], |all, choice| {
        let even = Number::ONE.checked_div(choice.options.len().into())?;
        let own = choice.weights.clone().unwrap_or(vec![even; choice.options.len()]);
        all.iter().flat_map(|so_far| own.iter().map(|own| so_far.checked_mul(*own))).collect()
    })
}

/// The file's tasks; or else its goal, as one. Their conditions are added to `conditions`.
fn tasks(model: &Model, conditions: &mut Vec<Expr>) -> Vec<Assignment> {
    let mut add = |condition: Option<Expr>| {
        conditions.push(condition?);
        Some(ConditionId::new(conditions.len() - 1))
    };
    let steps = |time: &Option<Time>| Some(whole_steps(model, time.as_ref()?.value));
    let declared = model.world.tasks.iter().map(|task| Assignment {
        name: task.name.clone(),
        reach: add(task.reach.clone()),
        avoid: add(task.keep.clone().map(not)),
        deadline: steps(&task.deadline),
        horizon: steps(&task.horizon),
    });
    let mut tasks: Vec<_> = declared.collect();
    if tasks.is_empty() && !model.goals.is_empty() {
        let reach = add(joined(&model.goals, ExprKind::And));
        let avoid = add(joined(&model.illegal_states, ExprKind::Or));
        tasks.push(Assignment { name: "goal".into(), reach, avoid, deadline: None, horizon: None });
    }
    tasks
}

/// How many whole steps fit in a time.
pub(crate) fn whole_steps(model: &Model, time: Number) -> u64 {
    let steps = time.max(Number::ZERO).floor_div(model.world.step_length());
    steps.map_or(u64::MAX, |steps| steps.numerator() as u64)
}

impl World {
    pub fn new(model: &Model, budget: &Budget) -> Result<World, Stop> {
        if let Some(by) = model.operators.iter().find_map(|operator| operator.by.as_ref()) {
            let message = "a world has one level, so its operators cannot use `by`";
            return Err(fault(by.span, message, "say with `require` where the step is possible"));
        }
        let (mut conditions, families) = (model.world.conditions.clone(), desires::families(model));
        let tasks = tasks(model, &mut conditions);
        let (lowered, parts) = lower::lower(model, &conditions, &families, budget)?;
        let operators = model.operators.len();
        let routines = Task::ground(&lowered, budget)
            .and_then(|task| task.routines(&lowered.starts(), |id| id.index() < operators, budget))
            .map_err(|error| match error {
                GroundError::Limit(limit, _) => Stop::Limit(limit),
                GroundError::Invalid(diagnostic) => Stop::Fault(Fault(diagnostic)),
            })?;
        let ids = routines.steps.iter().zip((0..).map(ActionId::new));
        let actions = Actions(&routines.steps, ids.collect());

        let state = Bits::of(
            &routines,
            (0..model.slots.len()).chain(lowered.slots.len()..routines.slot_count()),
        );
        let is_timed = !model.world.durations.is_empty();
        let mut blank = routines.starts()[..routines.width()].to_vec();
        state.scatter(&vec![0; state.width()], &mut blank);
        let packed = routines
            .starts()
            .chunks(routines.width())
            .map(|words| state.gather(|at| words[at]).chain(is_timed.then_some(0)).collect());
        let starts = start_weights(model).and_then(|weights| merged(packed.zip(weights)));

        let source =
            Source { model, lowered: &lowered, parts: &parts, routines: &routines, blank: &blank };
        let [luck, noise] = [false, true].map(|noise| Draws::new(source, noise, None));
        let (moves, move_ids) = moves(model, &parts, &actions);
        let tests = parts.conditions.iter().map(|&test| actions.get(test, &[]));
        Ok(World {
            cast: Cast::new(source, &actions, &moves, &move_ids, budget)?,
            desires: desires::ground(model, &families, &parts, &actions, budget)?,
            events: actions.of(operators..operators + model.world.events.len()).collect(),
            legal: parts.legal.map(|test| actions.get(test, &[])),
            conditions: conditions.into_iter().zip(tests).collect(),
            reward: parts.reward.map(|gauge| actions.meter(gauge, &[])),
            starts: starts.ok_or_else(|| too_fine(model))?,
            luck: luck.ok_or_else(|| too_fine(model))?,
            noise: noise.ok_or_else(|| too_fine(model))?,
            model: model.clone(),
            blank: Luck(blank),
            lowered,
            routines,
            state,
            is_timed,
            moves,
            move_ids,
            families,
            tasks,
        })
    }

    /// The Model as it was given, which is also the deterministic view to plan with.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A plain Model in which a plan chooses its luck. It has this Model's slots and then one for
    /// each chance; and its operators, then the events if `events`, then operators that set a draw.
    /// The added operators cost 0. With `events` it has no `illegal` rules, so whatever can happen
    /// in the world is a plan of it.
    pub fn choosable(&self, events: bool) -> Model {
        lower::choosable(&self.model, events, &Budget::default())
            .expect("these draws were lowered before")
    }

    pub fn width(&self) -> usize {
        self.state.width() + usize::from(self.is_timed)
    }

    /// The initial states, each once, with their probabilities.
    pub fn starts(&self) -> &[(Vec<u64>, Number)] {
        &self.starts
    }

    pub fn decode(&self, state: &[u64]) -> State {
        let mut words = self.blank.0.clone();
        self.state.scatter(state, &mut words);
        (0..self.model.slots.len())
            .map(|slot| self.routines.get(&self.lowered, slot, |at| words[at]))
            .collect()
    }

    /// A state with no move under way. `None` only if the world could never be in it.
    pub fn encode(&self, state: &[Value]) -> Option<Vec<u64>> {
        let mut words = self.routines.starts()[..self.routines.width()].to_vec();
        for (slot, value) in state.get(..self.model.slots.len())?.iter().enumerate() {
            self.routines.set(&self.lowered, slot, value, &mut words)?;
        }
        Some(self.state.gather(|at| words[at]).chain(self.is_timed.then_some(0)).collect())
    }

    pub fn move_count(&self) -> usize {
        self.moves.len()
    }

    /// `None` for [`MoveId::WAIT`].
    pub fn step(&self, id: MoveId) -> Option<&Step> {
        self.moves[id.index()].step.as_ref()
    }

    /// `None` only if the step can never apply.
    pub fn move_of(&self, step: &Step) -> Option<MoveId> {
        self.move_ids.get(step).copied()
    }

    pub fn luck(&self) -> &Draws {
        &self.luck
    }

    pub fn noise(&self) -> &Draws {
        &self.noise
    }

    /// Every joint outcome of some draws.
    pub(crate) fn every(&self, draws: &Draws) -> Result<Vec<Luck>, Stop> {
        let all = draws.count().ok_or_else(|| {
            let most = count(limits::LUCKS as u64, "outcome");
            let message =
                format!("the draws of one step have more than {most} together, too many to try");
            let help =
                "make fewer draws, such as one place in a step rather than one for every place";
            fault(self.model[self.model.world.draws[0].given].signature.span, message, help)
        })?;
        Ok((0..all).map(|index| draws.nth(index)).collect())
    }

    pub fn desires(&self) -> &[Desire] {
        &self.desires
    }

    pub fn tasks(&self) -> &[Assignment] {
        &self.tasks
    }

    pub fn condition(&self, id: ConditionId) -> &Expr {
        &self.conditions[id.index()].0
    }

    pub fn agents(&self) -> &[Agent] {
        &self.model.world.agents
    }

    /// How many steps it takes to make some plans with so many expansions in all. It saturates.
    pub fn thinking(&self, plans: u64, expansions: u64) -> Number {
        let world = &self.model.world;
        let time = |each: &Option<Time>, times: u64| match each {
            Some(each) => each.value.checked_mul(Number::ratio(times.into(), 1)?),
            None => Some(Number::ZERO),
        };
        let steps = || {
            let planning = time(&world.thinking_per_plan, plans)?;
            planning
                .checked_add(time(&world.thinking_per_expansion, expansions)?)?
                .checked_div(world.step_length())
        };
        steps().unwrap_or(Number::from(limits::DURATION as usize))
    }

    /// A place to blame for a sum that overflows.
    pub(crate) fn somewhere(&self) -> Span {
        let operators = self.model.operators.iter().map(|operator| operator.span);
        self.model
            .world
            .rewards
            .iter()
            .map(|reward| reward.span)
            .chain(operators)
            .next()
            .unwrap_or_default()
    }
}

/// Each state once, with the sum of its probabilities.
fn merged(starts: impl Iterator<Item = (Vec<u64>, Number)>) -> Option<Vec<(Vec<u64>, Number)>> {
    let (mut all, mut positions) = (Vec::<(Vec<u64>, Number)>::new(), FxHashMap::default());
    for (state, probability) in starts {
        let at = *positions.entry(state.clone()).or_insert(all.len());
        match all.get_mut(at) {
            Some(known) => known.1 = known.1.checked_add(probability)?,
            None => all.push((state, probability)),
        }
    }
    Some(all)
}

/// Waiting, each step that could apply, and each that a body or controller names even so.
fn moves(
    model: &Model,
    parts: &Parts,
    actions: &Actions<'_>,
) -> (Vec<Move>, FxHashMap<Step, MoveId>) {
    let mut moves = vec![Move { step: None, routine: None, duration: None }];
    let mut ids = FxHashMap::default();
    let ground = actions.of(0..model.operators.len()).map(|id| actions.0[id.index()].clone());
    for step in ground.chain(crate::agents::named_steps(model)) {
        ids.entry(step.clone()).or_insert_with(|| {
            let routine = actions.get(step.operator, &step.arguments);
            let duration = parts.durations[step.operator.index()]
                .map(|gauge| actions.meter(gauge, &step.arguments));
            moves.push(Move { step: Some(step), routine, duration });
            MoveId::new(moves.len() - 1)
        });
    }
    (moves, ids)
}
