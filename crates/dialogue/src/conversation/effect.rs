//! Carrying out what a sentence asks for.

use polya_base::join_and;
use polya_model::{Domain, Measure, Stop, Type, TypeId, Value, WordKind};

use super::Conversation;
use super::choice::Pending;
use crate::agent::{Ban, Due, News, Order};
use crate::english::Form;
use crate::lexicon::{Draft, Sense, WordId};
use crate::reply::{Effect, Errand};
use crate::syntax::{Np, Tense};
use crate::voice::Voice;

/// A word that the user has taught.
#[derive(Clone)]
pub enum Lesson {
    Noun(String, Np),
    Name(Value, String),
    /// An adjective, or else a noun, that holds of whatever the user says.
    Told(String, bool),
}

impl Conversation<'_> {
    pub(super) fn voice(&self) -> Voice<'_> {
        Voice::new(self.actor.scene(), &self.actor.now.state)
    }

    pub(super) fn learn(&mut self, lesson: Lesson) -> WordId {
        let scene = &mut self.actor.errands.scene;
        let draft = match &lesson {
            Lesson::Noun(noun, meaning) => {
                Draft::new(WordKind::Noun, noun, vec![Domain::Int], Sense::Defined(meaning.clone()))
            }
            Lesson::Name(thing, name) => {
                Draft::new(WordKind::Name, name, Vec::new(), Sense::Name(thing.clone()))
            }
            Lesson::Told(word, is_noun) => {
                let members = scene.things.iter().cloned().collect();
                scene.model.types.push(Type { name: None, members, measure: Measure::Pure });
                let sort = Domain::Member(TypeId::new(scene.model.types.len() - 1));
                Draft::new(
                    if *is_noun { WordKind::Noun } else { WordKind::Adjective },
                    word,
                    vec![sort],
                    Sense::Told,
                )
            }
        };
        self.lessons.push(lesson);
        scene.lexicon.add(draft)
    }

    /// Gives the whole reply, which begins with `text` unless the effect has more to say.
    pub(super) fn carry_out(&mut self, mut text: String, effect: Effect) -> Result<String, Stop> {
        let touches_plans = !matches!(effect, Effect::None | Effect::Help | Effect::Offer(_));
        match effect {
            Effect::None => {}
            Effect::Help => text = self.help()?,
            Effect::Offer(errand) => self.pending = Some(Pending::Offer(errand)),
            Effect::Do(errand) => text = self.obey(errand)?.0,
            Effect::Forbid(ban, errand) => text = self.forbid(ban, errand)?,
            Effect::Define(noun, meaning) => {
                self.discourse.noun = Some(self.learn(Lesson::Noun(noun, meaning)))
            }
            Effect::Name(thing, name) => _ = self.learn(Lesson::Name(thing, name)),
            Effect::Coin(things, word, is_noun) => {
                let word = self.learn(Lesson::Told(word, is_noun));
                self.actor
                    .errands
                    .scene
                    .facts
                    .extend(things.into_iter().map(|thing| (word, vec![thing])));
            }
            Effect::Learn(facts, slots) => {
                for (atom, truth) in facts {
                    let (known, fact) =
                        (&mut self.actor.errands.scene.facts, (atom.word, atom.arguments));
                    _ = if truth { known.insert(fact) } else { known.remove(&fact) };
                }
                self.actor.believe(slots);
                self.actor.glance()?;
                self.actor.run(0)?;
            }
            Effect::Wait(until) => {
                let before = self.actor.now.time;
                self.actor.run(until)?;
                text = format!(
                    "OK. It is now {}.",
                    self.actor.scene().clock.show(self.actor.now.time, Some(before))
                );
            }
            Effect::Cancel(all) => text = self.cancel(all)?,
        }
        if touches_plans {
            self.discourse.event.take_if(|event| event.0 == Tense::Future);
            self.discourse.then.take_if(|then| then.tense == Tense::Future);
        }
        Ok(text + &self.news()?)
    }

    /// "To drop the package at 9:00 pm", without the "to".
    pub(super) fn order_text(&self, Order { stages, due }: &Order) -> Result<String, Stop> {
        let show = |tick| self.actor.scene().clock.show(tick, Some(self.actor.now.time));
        let time = match *due {
            Due { is_sharp: true, by, .. } => format!(" at {}", show(by)),
            Due::NOW => String::new(),
            Due { from: 0, by, .. } => format!(" by {}", show(by)),
            Due { from, .. } => format!(", starting at {}", show(from)),
        };
        Ok(self.voice().stages(stages, Form::Base)? + &time)
    }

    /// The reply, and whether the order was taken on.
    fn obey(&mut self, errand: Errand) -> Result<(String, bool), Stop> {
        let lateness = errand.lateness(&self.actor);
        let Errand { order, is_choice, .. } = errand;
        let (start, episodes) = (self.actor.now.time, self.actor.past.episodes.len());
        let number = self.actor.desire(order.clone());
        self.actor.run(0)?;
        let is_own = |news: &News| matches!(news, News::Done(own, _) | News::Dropped(own, ..) if *own == number);
        let outcome = self.actor.news.iter().position(is_own).map(|at| self.actor.news.remove(at));
        if self.actor.past.episodes.len() > episodes {
            self.discourse.event =
                self.actor.past.requests().next_back().map(|last| (Tense::Past, last.0));
            self.discourse.then = None;
        }
        let (errands, now) = (&self.actor.errands, self.actor.now.time);
        let reason = match outcome {
            None => return Ok((format!("OK. I will {}.", self.order_text(&order)?), true)),
            Some(News::Dropped(_, _, rivals)) if !rivals.is_empty() => {
                let rivals = rivals.iter().filter_map(|rival| errands.orders.get(rival));
                let texts: Result<Vec<_>, _> = rivals.map(|rival| self.order_text(rival)).collect();
                format!(
                    "I can't: that conflicts with your earlier instruction to {}. I find no way to do both.",
                    texts?.join(", and to ")
                )
            }
            Some(News::Dropped(..)) if now > start => {
                "I tried, but things did not go as I expected, and I have given up.".into()
            }
            Some(News::Dropped(..)) => lateness.unwrap_or_else(|| {
                let bans = errands.binding([now, order.due.by]);
                format!(
                    "I can't: that conflicts with your earlier instruction {}.",
                    join_and(bans.iter().map(|ban| &ban.text))
                )
            }),
            Some(_) if is_choice => {
                return Ok((
                    format!("OK. I {}.", self.voice().stages(&order.stages, Form::Past)?),
                    true,
                ));
            }
            Some(_) => return Ok(("OK.".into(), true)),
        };
        Ok((reason, false))
    }

    fn forbid(&mut self, ban: Ban, errand: Option<Errand>) -> Result<String, Stop> {
        let number = self.actor.forbid(ban);
        let (errands, now) = (&self.actor.errands, &self.actor.now);
        let standing: Vec<_> = now.progress.keys().copied().collect();
        let mut refusal = None;
        if errands.agenda(now, &standing)?.is_none() {
            let mut against = Vec::new();
            for &order in &standing {
                against.extend(errands.agenda(now, &[order])?.is_none().then_some(order));
            }
            let against = if against.is_empty() { standing } else { against };
            let texts: Result<Vec<_>, _> =
                against.iter().map(|order| self.order_text(&errands.orders[order])).collect();
            refusal = Some(format!(
                "I can't: that conflicts with your earlier instruction to {}. Cancel that first.",
                texts?.join(", and to ")
            ));
        } else if let Some(errand) = errand {
            refusal = Some(self.obey(errand)?).filter(|each| !each.1).map(|each| each.0);
        }
        self.actor.errands.bans.retain(|ban| refusal.is_none() || ban.number != number);
        self.actor.run(0)?;
        Ok(refusal.unwrap_or("OK.".into()))
    }

    fn cancel(&mut self, all: bool) -> Result<String, Stop> {
        let (errands, now) = (&self.actor.errands, self.actor.now.time);
        let mut standing: Vec<_> = errands
            .binding([now, u64::MAX])
            .iter()
            .map(|ban| (ban.number, ban.text.clone()))
            .collect();
        for (&number, order) in &errands.orders {
            standing.push((number, format!("to {}", self.order_text(order)?)));
        }
        standing.sort();
        standing.drain(..if all { 0 } else { standing.len().saturating_sub(1) });
        for (number, _) in &standing {
            self.actor.withdraw(*number);
            self.actor.errands.bans.retain(|ban| ban.number != *number);
        }
        self.actor.run(0)?;
        Ok(match join_and(standing.into_iter().map(|each| each.1)) {
            none if none.is_empty() => "No instruction of yours still stands.".into(),
            texts => format!("OK. I have dropped your instruction {texts}."),
        })
    }
}
