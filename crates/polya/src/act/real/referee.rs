//! Judges a real run by its task, as the simulator judges its own, and knows what it has not seen.
//!
//! It uses the interpreter, since a real system can be in states that the compiled world cannot.

use std::collections::HashSet;

use polya_base::Budget;
use polya_model::{Expr, ExprKind, Interpreter, State, Stop, Value};
use polya_world::World;

pub struct Referee<'w> {
    world: &'w World,
    /// Whether the task is won or lost, and the time at which that was seen.
    pub verdict: Option<(bool, u64)>,
    /// The slots of the last observation.
    reported: HashSet<usize>,
}

impl<'w> Referee<'w> {
    pub fn new(world: &'w World) -> Self {
        Referee { world, verdict: None, reported: HashSet::new() }
    }

    pub fn note_report(&mut self, values: &[(usize, Value)]) {
        self.reported = values.iter().map(|value| value.0).collect();
    }

    pub fn judge(&mut self, state: &State, time: u64, budget: &Budget) -> Result<(), Stop> {
        let (Some(task), None) = (self.world.tasks().first(), self.verdict) else { return Ok(()) };
        let model = self.world.model();
        let interpreter = Interpreter::new(model, budget);
        let any = |conditions: &[Expr], truth: bool| -> Result<bool, Stop> {
            for condition in conditions {
                if interpreter.evaluate(condition, state, &[])? == Value::Bool(truth) {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let (is_lost, is_won) = match model.world.tasks.first() {
            Some(own) => (any(own.keep.as_slice(), false)?, any(own.reach.as_slice(), true)?),
            None => (any(&model.illegal_states, true)?, !any(&model.goals, false)?),
        };
        let won = if task.deadline.is_some_and(|deadline| time > deadline) {
            Some(task.reach.is_none())
        } else {
            (is_lost || is_won).then_some(!is_lost)
        };
        self.verdict = won.map(|won| (won, time));
        Ok(())
    }

    /// The variables that success rests on, and that the last observation lacked.
    pub fn unseen(&self) -> Vec<String> {
        let model = self.world.model();
        let desires = model.world.desires.iter().map(|desire| &desire.achieved);
        let tasks = model.world.tasks.iter().flat_map(|task| task.reach.iter().chain(&task.keep));
        let mut conditions: Vec<_> = model.goals.iter().chain(desires).chain(tasks).collect();
        let (mut called, mut unseen) = (HashSet::new(), Vec::new());
        while let Some(condition) = conditions.pop() {
            for part in condition.walk() {
                match part.kind {
                    ExprKind::Call(def, _) if called.insert(def) => {
                        conditions.push(&model[def].body);
                    }
                    ExprKind::State(id, _)
                        if !model[id].slots.clone().all(|slot| self.reported.contains(&slot)) =>
                    {
                        unseen.push(format!("`{}`", model[id].signature.name));
                    }
                    _ => {}
                }
            }
        }
        unseen.sort();
        unseen.dedup();
        unseen
    }
}
