//! The reply to one reading of a sentence, and what the agent is then to do. Nothing here changes
//! anything, so that readings can be compared.

mod answer;
mod explain;
mod instruct;
mod learn;
mod obstacle;

use polya_model::{State, Value};

pub use learn::abduce;

use crate::agent::{Actor, Ban, Order};
use crate::english::spell;
use crate::formula::{Formula, Literal};
use crate::meaning::{Meant, Reading, refuse};
use crate::syntax::{Np, Sentence, Tense};

/// An order, with what was learned in choosing it.
#[derive(Clone)]
pub struct Errand {
    pub order: Order,
    /// Whether the agent picked the things, and so should say which.
    pub is_choice: bool,
    pub ticks: u64,
    /// What the last command asked for, and the state that the plan leads to.
    pub goal: Formula,
    pub end: State,
}

#[derive(Clone, Default)]
pub enum Effect {
    #[default]
    None,
    Do(Errand),
    Offer(Errand),
    Forbid(Ban, Option<Errand>),
    /// Facts, and new values of slots.
    Learn(Vec<Literal>, Vec<(usize, Value)>),
    Define(String, Np),
    Name(Value, String),
    Coin(Vec<Value>, String, bool),
    Wait(u64),
    Cancel(bool),
    Help,
}

#[derive(Clone, Default)]
pub struct Said {
    /// What it took pronouns to mean.
    pub preface: String,
    pub text: String,
    pub effect: Effect,
    /// Whether it is "I can't".
    pub is_failure: bool,
    /// What "it" should now mean, the likeliest first.
    pub things: Vec<Value>,
    pub group: Option<Vec<Value>>,
    pub event: Option<(Tense, usize)>,
}

impl Errand {
    /// The reply, if its plan would end too late. That plan is the cheapest, and may not be the quickest.
    pub fn lateness(&self, actor: &Actor<'_>) -> Option<String> {
        let (due, length) = (self.order.due, actor.scene().clock.show_length(self.ticks));
        (due.from.max(actor.now.time).saturating_add(self.ticks) > due.by)
            .then(|| format!("I find no way to do that in time: my plan would take {length}."))
    }
}

impl Said {
    pub fn text(text: impl Into<String>) -> Said {
        Said { text: text.into(), ..Said::default() }
    }

    fn effect(effect: Effect) -> Said {
        Said { effect, ..Said::default() }
    }

    fn failure(text: impl Into<String>) -> Said {
        Said { is_failure: true, ..Said::text(text) }
    }
}

impl Reading<'_, '_> {
    pub fn reply(&mut self, sentence: &Sentence) -> Meant<Said> {
        let mut said = match sentence {
            Sentence::Ask(question) => self.answer(question)?,
            Sentence::Tell(clause) => self.hear(clause)?,
            Sentence::Instruct(instruction) => self.instruct(instruction)?,
            Sentence::Request(planned, instruction) => match self.future.episodes.is_empty() {
                true => self.instruct(instruction)?,
                false => {
                    let mut asking = Reading::new(self.actor, self.future, self.discourse);
                    asking.pins = self.pins.clone();
                    match asking.occurrence(planned) {
                        Ok((when, _)) => {
                            Said { event: Some((when.tense, when.node)), ..Said::text("Yes.") }
                        }
                        Err(_) => self.instruct(instruction)?,
                    }
                }
            },
            Sentence::Enquire(instruction) => match self.instruct(instruction)? {
                Said { effect: Effect::Do(errand), things, .. } => {
                    if let Some(late) = errand.lateness(self.actor) {
                        Said::failure(late)
                    } else {
                        let is_free =
                            self.actor.errands.orders.is_empty() || errand.order.due.by == u64::MAX;
                        let text = if is_free {
                            "Yes. Shall I?"
                        } else {
                            "Yes, unless another instruction is in the way. Shall I?"
                        };
                        Said { effect: Effect::Offer(errand), things, ..Said::text(text) }
                    }
                }
                said if said.is_failure => Said { text: format!("No. {}", said.text), ..said },
                said => said,
            },
            Sentence::Forbid(instruction) => self.forbid(instruction)?,
            Sentence::Keep(instruction) => self.keep(instruction)?,
            Sentence::Define(noun, meaning) => self.define(noun, meaning)?,
            Sentence::Name(np, name) => self.christen(np, name)?,
            Sentence::Coin(np, word, is_noun) => self.coin(np, word, *is_noun)?,
            Sentence::Wait(period) => self.wait(period.as_deref())?,
            Sentence::Cancel(all) => Said::effect(Effect::Cancel(*all)),
            Sentence::Social(reply) => Said::text(*reply),
            Sentence::Help => Said::effect(Effect::Help),
        };
        if let (Sentence::Ask(_), Some(word)) = (sentence, self.guessed_misfit()) {
            let phrase = &self.scene.lexicon[word].phrase;
            return refuse(format!("I don't know what \"{phrase}\" means of those things."));
        }
        if self.is_unsure && matches!(said.effect, Effect::None) && said.text.ends_with('.') {
            said.text = format!("{}, as far as I know.", said.text.trim_end_matches('.'));
        }
        said.preface = self.preface()?;
        Ok(said)
    }

    pub fn preface(&mut self) -> Meant<String> {
        let mut preface = String::new();
        for (words, things) in &self.assumed {
            let meaning = match things.len() {
                ..=4 => self.voice().list(things)?,
                number => format!("the {} things that we spoke of", spell(number)),
            };
            let words = match words.as_str() {
                "its" => "it",
                "their" => "they",
                other => other,
            };
            let note = format!("By \"{words}\", I assume you mean {meaning}. ");
            if !preface.contains(&note) {
                preface += &note;
            }
        }
        if let Some((nth, times)) = self.assumed_time {
            let which = match nth + 1 {
                1 => "the first".into(),
                last if last == times => "the last".into(),
                number => format!("number {}", spell(number)),
            };
            preface += &format!("Of {} such times, I assume you mean {which}. ", spell(times));
        }
        Ok(preface)
    }
}
