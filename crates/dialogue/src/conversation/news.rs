//! What the agent has noticed, or finished, since it last spoke.

use polya_base::join_and;
use polya_model::Stop;

use super::Conversation;
use crate::agent::News;
use crate::english::{Form, spell};

/// The most changes that one reply reports.
const MOST_NOTICED: usize = 5;

impl Conversation<'_> {
    /// Sentences, each after a space.
    pub(super) fn news(&mut self) -> Result<String, Stop> {
        let all = std::mem::take(&mut self.actor.news);
        let (model, mut voice) = (&self.actor.scene().model, self.voice());
        let (mut sentences, mut changes) = (Vec::new(), Vec::new());
        for news in &all {
            let mut thing = |slot: &usize| match &model.entry(*slot).1[..] {
                [thing] => voice.thing(thing),
                _ => Ok(format!("track of {}", model.slot_name(*slot))),
            };
            match news {
                News::Lost(slot) => sentences.push(format!("I've lost {}!", thing(slot)?)),
                News::Found(slot) => sentences.push(format!("I've found {}.", thing(slot)?)),
                News::Done(_, order) => sentences
                    .push(format!("I have {}.", voice.stages(&order.stages, Form::Participle)?)),
                News::Dropped(_, order, _) => sentences.push(format!(
                    "I no longer find a way to {}, and have given that up.",
                    self.order_text(order)?
                )),
                News::Surprise(expected, seen, slots) => {
                    changes.extend(slots.iter().map(|&slot| (slot, expected, seen)))
                }
            }
        }
        // Of several changes to one slot, the last is the news.
        changes.reverse();
        changes.sort_by_key(|change| change.0);
        changes.dedup_by_key(|change| change.0);
        let mut noticed = Vec::new();
        for &(slot, expected, seen) in changes.iter().take(MOST_NOTICED) {
            let holds_still = seen[slot] == self.actor.now.state[slot];
            let text = voice.change(slot, expected, seen)?;
            let text = if holds_still {
                text
            } else {
                text.replacen(" is now ", " was ", 1).replacen(" am now ", " was ", 1)
            };
            noticed.extend((!noticed.contains(&text)).then_some(text));
        }
        if !noticed.is_empty() {
            let more = changes.len().checked_sub(MOST_NOTICED).filter(|&more| more > 0);
            let more = more.map(|more| format!(" ({} more things had changed)", spell(more)));
            sentences.insert(
                0,
                format!(
                    "I did not expect this: {}{}.",
                    join_and(noticed),
                    more.unwrap_or_default()
                ),
            );
        }
        Ok(sentences.iter().map(|sentence| format!(" {sentence}")).collect())
    }
}
