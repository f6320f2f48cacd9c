//! Desires: when each arises, and how it ends.

use polya_base::{Budget, Number, index_type};
use polya_model::{Expr, ExprKind, Interpreter, Model, Stop, Style, Value};

use crate::Engine;
use crate::lanes::{Lanes, Mask};
use crate::lower::{Parts, closed, joined};
use crate::world::{Actions, Meter, Routine, whole_steps};

index_type!(DesireId);

/// A desire with its arguments. Its expressions are closed, and speak of the Model.
#[derive(Clone, Debug)]
pub struct Desire {
    /// As `clean(hall)`.
    pub name: String,
    /// The same for the desires of one declaration.
    pub family: usize,
    pub arguments: Vec<Value>,
    pub when: Expr,
    pub achieved: Expr,
    pub value: Expr,
    /// The time allowed from when it arises, in base units.
    pub deadline: Option<Expr>,
    routines: Tests,
}

#[derive(Clone, Debug)]
struct Tests {
    wanted: Routine,
    achieved: Routine,
    value: Option<Meter>,
    deadline: Option<Meter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Arose,
    /// With the value that it had in the state before.
    Achieved(Number),
    /// Its `when` is no longer true.
    Lapsed,
    Expired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Live {
    pub id: DesireId,
    pub value: Number,
    /// The steps in which it can still be achieved.
    pub left: Option<u64>,
}

/// The desires that are live, at some point in a run of states.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Desires {
    /// In order.
    live: Vec<Live>,
    /// Those that expired and have been wanted ever since, in order. They do not arise again yet.
    missed: Vec<DesireId>,
}

/// The file's desires, and its goal as one more. With neither, what its tasks are to reach.
pub fn families(model: &Model) -> Vec<polya_model::Desire> {
    let plain = |name: &str, achieved: Expr, deadline| {
        let (parameters, description, when, value) = Default::default();
        let (name, span) = (name.into(), achieved.span);
        polya_model::Desire { name, parameters, description, when, achieved, value, deadline, span }
    };
    let mut all = model.world.desires.clone();
    all.extend(joined(&model.goals, ExprKind::And).map(|goal| plain("goal", goal, None)));
    if all.is_empty() {
        all.extend(model.world.tasks.iter().filter_map(|task| {
            Some(plain(
                &task.name,
                task.reach.clone()?,
                task.deadline.clone().map(|time| time.expr),
            ))
        }));
    }
    all
}

pub(crate) fn ground(
    model: &Model,
    families: &[polya_model::Desire],
    parts: &Parts,
    actions: &Actions<'_>,
    budget: &Budget,
) -> Result<Vec<Desire>, Stop> {
    let mut all = Vec::new();
    for (family, (desire, parts)) in families.iter().zip(&parts.desires).enumerate() {
        let measures: Vec<_> =
            desire.parameters.iter().map(|own| own.domain.measure(model)).collect();
        for arguments in Interpreter::new(model, budget).arguments(&desire.parameters)? {
            budget.check()?;
            let close = |expr: &Expr| closed(expr, &arguments, &measures);
            let shown = arguments
                .iter()
                .zip(&measures)
                .map(|(value, measure)| model.show(value, measure, Style::Code));
            let name = match shown.collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => desire.name.clone(),
                shown => format!("{}({shown})", desire.name),
            };
            let or = |expr: &Option<Expr>, usual| {
                expr.as_ref().map_or(Expr::constant(usual, desire.span), close)
            };
            all.push(Desire {
                name,
                family,
                when: or(&desire.when, Value::Bool(true)),
                achieved: close(&desire.achieved),
                value: or(&desire.value, Value::Number(Number::ONE)),
                deadline: desire.deadline.as_ref().map(close),
                routines: Tests {
                    wanted: actions.get(parts.wanted, &arguments),
                    achieved: actions.get(parts.achieved, &arguments),
                    value: parts.value.map(|gauge| actions.meter(gauge, &arguments)),
                    deadline: parts.deadline.map(|gauge| actions.meter(gauge, &arguments)),
                },
                arguments,
            });
        }
    }
    Ok(all)
}

impl Desire {
    /// Runs whatever a run could ask of it in these states, to find an error.
    pub(crate) fn inspect<const N: usize>(
        &self,
        lanes: &mut Lanes<'_, N>,
        all: Mask,
    ) -> Result<(), Stop> {
        let Tests { wanted, value, deadline, .. } = self.routines;
        let wanted = lanes.run(wanted, all)?;
        value
            .into_iter()
            .chain(deadline)
            .try_for_each(|meter| lanes.run(meter.routine, wanted).map(drop))
    }
}

impl Desires {
    pub fn live(&self) -> &[Live] {
        &self.live
    }

    /// Moves on to `state`, which comes `elapsed` steps after the last, and says what changed.
    pub fn update(
        &mut self,
        engine: &mut Engine<'_>,
        state: &[u64],
        elapsed: u64,
    ) -> Result<Vec<(DesireId, Change)>, Stop> {
        let (world, mut changes, mut next) = (engine.world(), Vec::new(), Desires::default());
        let (mut live, mut missed) = (self.live.iter().peekable(), self.missed.iter().peekable());
        engine.look_at(state);
        for (id, Desire { routines, .. }) in (0..).map(DesireId::new).zip(world.desires()) {
            let is_wanted = engine.test(routines.wanted)?;
            let left = match live.next_if(|own| own.id == id) {
                Some(was) => {
                    let is_late = was.left.is_some_and(|left| left < elapsed);
                    let left = was.left.map(|left| left.saturating_sub(elapsed));
                    let change = if is_late || is_wanted && left == Some(0) {
                        next.missed.extend(is_wanted.then_some(id));
                        Some(Change::Expired)
                    } else if is_wanted {
                        None
                    } else if engine.test(routines.achieved)? {
                        Some(Change::Achieved(was.value))
                    } else {
                        Some(Change::Lapsed)
                    };
                    if let Some(change) = change {
                        changes.push((id, change));
                        continue;
                    }
                    left
                }
                None if missed.next_if_eq(&&id).is_some() => {
                    next.missed.extend(is_wanted.then_some(id));
                    continue;
                }
                None if is_wanted => {
                    changes.push((id, Change::Arose));
                    let time = routines.deadline.map(|meter| engine.measure(meter)).transpose()?;
                    time.map(|time| whole_steps(world.model(), time))
                }
                None => continue,
            };
            let value = routines.value.map_or(Ok(Number::ONE), |meter| engine.measure(meter))?;
            next.live.push(Live { id, value, left });
        }
        *self = next;
        Ok(changes)
    }
}
