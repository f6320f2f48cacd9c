//! States, moves, events and errors in words.

use polya_base::{Budget, Diagnostic, count};
use polya_model::{Interpreter, Piece, State, Step, Stop, Style, Value};
use polya_task::ActionId;

use crate::{DesireId, EventId, Happened, MoveId, World};

/// An error shows at most this many entries of the state in which it was met.
const MOST_SHOWN: usize = 24;

impl World {
    /// As `at = hall, dirty[hall] = True`, and any move that is under way.
    pub fn show_state(&self, state: &[u64]) -> String {
        self.show_state_but(state, None)
    }

    /// The same, without the entries that have the value `usual`.
    pub fn show_state_but(&self, state: &[u64], usual: Option<&Value>) -> String {
        let values = self.decode(state);
        let shown = (0..values.len()).filter(|&slot| Some(&values[slot]) != usual);
        let mut parts: Vec<_> = shown.map(|slot| self.show_entry(slot, &values)).collect();
        if let Some(&progress) = state.last().filter(|&&word| self.is_timed && word != 0) {
            let (id, left) = (MoveId((progress >> 32) as u32), u64::from(progress as u32));
            parts.push(format!("{} has {} to go", self.show_move(id), count(left, "step")));
        }
        parts.join(", ")
    }

    fn show_entry(&self, slot: usize, values: &[Value]) -> String {
        format!(
            "{} = {}",
            self.lowered.slot_name(slot),
            self.lowered.show_slot(slot, &values[slot])
        )
    }

    pub fn show_move(&self, id: MoveId) -> String {
        self.step(id).map_or("wait".into(), |step| self.model.show_step(step, Style::Code))
    }

    fn event(&self, id: EventId) -> &Step {
        &self.routines.steps[self.events[id.index()].index()]
    }

    /// A sentence for each event of a step.
    pub fn describe_events(&self, happened: &Happened) -> Vec<String> {
        let budget = Budget::default();
        let scenes = happened.events.iter().zip(happened.scenes.chunks(self.routines.width()));
        let interpreter = Interpreter::new(&self.lowered, &budget);
        scenes
            .map(|(&id, words)| interpreter.describe(&self.unpack(words), self.event(id)))
            .collect()
    }

    /// Its description, or else its name.
    pub fn describe_desire(&self, id: DesireId, state: &[Value]) -> String {
        let (desire, budget) = (&self.desires()[id.index()], Budget::default());
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Value(expr, measure) => {
                let value =
                    Interpreter::new(&self.model, &budget).evaluate(expr, state, &desire.arguments);
                Some(self.model.show(&value.ok()?, measure, Style::Prose))
            }
        };
        let text: Option<String> =
            self.families[desire.family].description.iter().map(piece).collect();
        text.filter(|text| !text.is_empty()).unwrap_or_else(|| desire.name.clone())
    }

    /// The lowered Model's state in the machine's words.
    fn unpack(&self, words: &[u64]) -> State {
        (0..self.lowered.slots.len())
            .map(|slot| self.routines.get(&self.lowered, slot, |at| words[at]))
            .collect()
    }

    /// The machine only notices an error. The interpreter words it.
    pub(crate) fn explain(&self, action: ActionId, words: &[u64]) -> Diagnostic {
        let (step, budget) = (&self.routines.steps[action.index()], Budget::default());
        let operator = &self.lowered[step.operator];
        let mut error =
            match Interpreter::new(&self.lowered, &budget).apply(&self.unpack(words), step) {
                Err(Stop::Fault(fault)) => fault.0,
                _ => Diagnostic::error(operator.span, "a number here does not fit in 64 bits")
                    .help("use smaller or rounder numbers"),
            };
        if step.operator.index() < self.model.operators.len() + self.model.world.events.len() {
            error.message += &format!(", in {}", self.lowered.show_step(step, Style::Code));
        } else {
            // Only operators and events have a `require`; and a reading is optional only when lowered.
            error.message = error.message.replace("?`", "`");
            error = error
                .help("guard the expression with `if ... else`, or bound it with `min` and `max`");
        }
        self.with_scene(error, words)
    }

    /// Adds the state, and the draws that are not as assumed, in which an error was met.
    pub(crate) fn with_scene(&self, mut error: Diagnostic, words: &[u64]) -> Diagnostic {
        let (values, own) = (self.unpack(words), self.model.slots.len());
        let draws: usize = self.model.world.draws.iter().map(|draw| draw.outcomes.len()).sum();
        let has_changed = |&slot: &usize| values[slot] != self.lowered.initial[slot];
        let state = (0..own).filter(|slot| own <= MOST_SHOWN || has_changed(slot));
        let slots = (own..own + draws).filter(has_changed).chain(state);
        let mut shown: Vec<_> = slots.map(|slot| self.show_entry(slot, &values)).collect();
        if own > MOST_SHOWN {
            shown.truncate(MOST_SHOWN);
            shown.push("...".into());
        }
        if !shown.is_empty() {
            error.message += &format!(", where {}", shown.join(", "));
        }
        error
    }
}
