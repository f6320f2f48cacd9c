//! Verdicts and evidence in English. A run is told by replaying it on the tables.

mod diagnosis;
mod evidence;
mod runs;

use polya_base::count;

use crate::{Order, Question, System, Value};
pub use diagnosis::diagnosis;
pub use evidence::evidence;

/// The most lines of one run or table.
const LINES: usize = 24;

/// The lines `0..all`, without the middle of a long list.
pub(crate) fn abridged(all: usize, line: impl Fn(usize) -> String) -> Vec<String> {
    if all <= LINES {
        return (0..all).map(line).collect();
    }
    let (head, tail) = (2 * LINES / 3, LINES / 4);
    let gap = format!("... {} ...", count((all - head - tail) as u64, "more line"));
    (0..head).map(&line).chain([gap]).chain((all - tail..all).map(&line)).collect()
}

/// The first few of `names`, in a phrase.
fn some(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().checked_sub(4).filter(|&more| more > 0);
    polya_base::join_and(names.take(4).chain(more.map(|more| count(more as u64, "other"))))
}

/// Whom a question is about, and what it asks.
pub fn title(system: &System, question: Question) -> (String, String) {
    let (subject, all) = match question {
        Question::Task(_) => ("the task".into(), Question::of_task(system)),
        Question::Body(_, body) => {
            (format!("body {}", system.bodies[body].name), Question::of_body(system, body))
        }
        Question::Agent(_, agent) => {
            (system.agents[agent].name.clone(), Question::of_agent(system, agent))
        }
        Question::AtLeast(order, a, b) => {
            let [a, b] = [a, b].map(|at| party(system, order, at));
            return (a, format!("at least as {} as {b}", order.name()));
        }
    };
    let name = all.iter().find(|named| named.1 == question).map_or("", |named| named.0);
    (subject, name.into())
}

fn party(system: &System, order: Order, at: usize) -> String {
    match order.is_of_bodies() {
        true => format!("body {}", system.bodies[at].name),
        false => system.agents[at].name.clone(),
    }
}

/// An answer as a sentence, without its full stop.
pub fn statement(system: &System, question: Question, value: &Value) -> String {
    let (subject, property) = title(system, question);
    let property = if matches!(question, Question::AtLeast(..)) {
        property
    } else {
        property.replace('_', " ")
    };
    match value {
        Value::Truth(true) => format!("{subject} is {property}"),
        Value::Truth(false) => format!("{subject} is not {property}"),
        Value::Count(number) => format!("{subject} has {property} {number}"),
        Value::Fraction(number) => format!("{subject} has {property} {number}"),
        Value::Starts(_) => format!("{subject} has this {property}"),
    }
}
