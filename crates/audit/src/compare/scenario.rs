//! A difference between two Models, as a question that a person can answer.

use polya_base::{Limit, Number};
use polya_model::{State, Style};

use super::product::{Event, Pair, Product, Reply, Trace};
use crate::graph::Move;
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// An initial state of one only.
    Start,
    Legality,
    Cost,
    /// A step leaves a shared variable with different values.
    Effect,
    Goal,
    Error,
    /// A step that changes nothing is legal in one only. No cheapest plan needs it, so it is
    /// given only when no other difference was found.
    IdleStep,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub difference: Difference,
    /// What both can do before the question arises.
    pub steps: Vec<String>,
    /// It repeats the steps, so it can stand alone.
    pub question: String,
    pub answers: [String; 2],
}

/// Where some letters lead, and how.
struct Journey {
    pair: Pair,
    sentences: Vec<String>,
    costs: [Number; 2],
    /// The letter at which the two parted, if they did.
    parting: Option<(usize, Event)>,
}

fn plain(reply: Reply) -> String {
    match reply {
        Reply::Yes(_) => "yes",
        Reply::No => "no",
        Reply::Error => "it meets an error",
    }
    .into()
}

impl Product<'_> {
    /// A step in the words of a side in which it is legal.
    fn sentence(&self, pair: &Pair, letter: usize) -> Result<String, Limit> {
        let mut code = String::new();
        for (side, step) in self.signature.letters[letter].iter().enumerate() {
            let (Some(step), walker) = (step, self.walkers[side]) else { continue };
            code = walker.model.show_step(step, Style::Code);
            for (node, _) in &pair[side] {
                if let Move::Legal(..) = walker.take(node, step)? {
                    return Ok(walker.interpreter.describe(&node.state, step));
                }
            }
        }
        Ok(code)
    }

    fn follow(&self, trace: &Trace) -> Result<Journey, Limit> {
        let pair = self.roots[trace.root].pair.clone();
        let mut journey =
            Journey { pair, sentences: Vec::new(), costs: [Number::ZERO; 2], parting: None };
        for &letter in &trace.letters {
            match self.take(&journey.pair, letter)? {
                Event::Both(next, costs) => {
                    journey.sentences.push(self.sentence(&journey.pair, letter)?);
                    journey.costs = [0, 1].map(|side| plus(journey.costs[side], costs[side]));
                    journey.pair = next;
                }
                event => return Ok(Journey { parting: Some((letter, event)), ..journey }),
            }
        }
        Ok(journey)
    }

    /// `trace` with one more step that tells the two apart, if there is one.
    pub fn examine(&self, trace: &Trace) -> Result<Option<Trace>, Limit> {
        let Journey { pair, .. } = self.follow(trace)?;
        for letter in 0..self.signature.letters.len() {
            let differs = match self.take(&pair, letter)? {
                Event::Both(next, _) => self.judge(&next)?.is_some(),
                Event::Neither | Event::Idle(_) => false,
                Event::Replies(_) | Event::Effect(..) => true,
            };
            if differs {
                let letters = [&trace.letters[..], &[letter]].concat();
                return Ok(Some(Trace { root: trace.root, letters }));
            }
        }
        Ok(None)
    }

    /// What holds, as far as both sides would say the same.
    fn facts(&self, root: &Pair, pair: &Pair) -> String {
        let [mut first, second] = [0, 1].map(|side| match &pair[side][..] {
            [(node, _)] => {
                words::facts(self.walkers[side].model, &root[side][0].0.state, &node.state)
            }
            _ => Vec::new(),
        });
        first.retain(|fact| self.signature.slots.is_some() || second.contains(fact));
        if first.is_empty() { String::new() } else { format!(" ({})", first.join("; ")) }
    }

    /// Replays a trace. `None` if the interpreter finds no difference along it.
    pub fn scenario(&self, trace: &Trace) -> Result<Option<Scenario>, Limit> {
        let Journey { pair, sentences, costs, parting } = self.follow(trace)?;
        let (models, root) = (self.signature.models, &self.roots[trace.root].pair);
        let prices = |costs: [Number; 2]| [0, 1].map(|side| models[side].show_cost(costs[side]));
        let unless_error = |replies: [Reply; 2], difference| {
            if replies.contains(&Reply::Error) { Difference::Error } else { difference }
        };
        let (difference, ask, answers) = match parting {
            None => match self.judge(&pair)? {
                None => return Ok(None),
                Some([Reply::Yes(a), Reply::Yes(b)]) => {
                    let totals = [plus(costs[0], a), plus(costs[1], b)];
                    (
                        Difference::Cost,
                        "what has it cost to solve the problem".into(),
                        prices(totals),
                    )
                }
                Some(replies) => {
                    let difference = unless_error(replies, Difference::Goal);
                    (difference, "is the problem solved".into(), replies.map(plain))
                }
            },
            Some((letter, event)) => {
                let step = words::cited(&self.sentence(&pair, letter)?);
                let allowed = format!("is the step {step} allowed");
                match event {
                    Event::Both(..) | Event::Neither => return Ok(None),
                    Event::Idle(replies) => {
                        let ask = format!("{allowed}, though it changes nothing");
                        (Difference::IdleStep, ask, replies.map(plain))
                    }
                    Event::Replies([Reply::Yes(a), Reply::Yes(b)]) => (
                        Difference::Cost,
                        format!("what does the step {step} cost"),
                        prices([a, b]),
                    ),
                    Event::Replies(replies) => {
                        (unless_error(replies, Difference::Legality), allowed, replies.map(plain))
                    }
                    Event::Effect(slots, states) => {
                        let entry = words::entry(models[0], slots[0]);
                        let ask = format!("what does the step {step} leave as \"{entry}\"");
                        (Difference::Effect, ask, self.values(slots, [&states[0], &states[1]]))
                    }
                }
            }
        };
        let when = match (&sentences[..], self.roots.len()) {
            ([], _) => "At the start".into(),
            (_, 1) => format!("After {}", words::in_turn(&sentences)),
            _ => format!(
                "From the start{}, after {}",
                self.facts(root, root),
                words::in_turn(&sentences)
            ),
        };
        let question = format!("{when}{}, {ask}?", self.facts(root, &pair));
        Ok(Some(Scenario { difference, steps: sentences, question, answers }))
    }

    fn values(&self, slots: [usize; 2], states: [&State; 2]) -> [String; 2] {
        [0, 1].map(|side| {
            words::value(self.walkers[side].model, slots[side], &states[side][slots[side]])
        })
    }

    /// The question about a start that only `side` has.
    pub fn about_start(&self, side: usize, start: &State) -> Scenario {
        let [first, second] = self.signature.models;
        let one_each = first.choices.is_empty() && second.choices.is_empty();
        let differing = self.signature.differing_slot(&first.initial, &second.initial);
        let (question, answers) = match differing.filter(|_| one_each) {
            Some(slots) => (
                format!("At the start, what is \"{}\"?", words::entry(first, slots[0])),
                self.values(slots, [&first.initial, &second.initial]),
            ),
            None => {
                let model = self.signature.models[side];
                let facts = words::facts(model, &model.initial, start).join("; ");
                let answer = |at| if at == side { "yes" } else { "no" }.to_owned();
                (format!("Is this an allowed way to start ({facts})?"), [0, 1].map(answer))
            }
        };
        Scenario { difference: Difference::Start, steps: Vec::new(), question, answers }
    }
}

/// These sums are only shown, so one that overflows may stay as it was.
fn plus(sum: Number, cost: Number) -> Number {
    sum.checked_add(cost).unwrap_or(sum)
}
