//! One line in, one line out.

mod choice;
mod effect;
mod guide;
mod meddle;
mod news;
mod outline;
mod session;
mod store;

use std::rc::Rc;

use polya_base::{Budget, Limit, Sources, closest, typed};
use polya_model::{Model, Stop};
use polya_world::World;

use crate::agent::Actor;
use crate::english;
use crate::meaning::Discourse;
use crate::parse::{self, Failure, MOST_WORDS};
use crate::scene::Scene;
use choice::{Pending, Utterance};
use effect::Lesson;
pub use session::Saved;

/// A world that is ready to be talked about.
pub struct Setting {
    world: World,
    model: Model,
    budget: Budget,
    sources: Rc<Sources>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub said: String,
    pub reply: String,
}

pub struct Reply {
    /// One line.
    pub text: String,
    /// If not, nothing has changed.
    pub is_parsed: bool,
    /// The steps that the agent took, as the file describes them.
    pub actions: Vec<String>,
}

pub struct Conversation<'w> {
    actor: Actor<'w>,
    discourse: Discourse,
    pending: Option<Pending>,
    lessons: Vec<Lesson>,
    seed: u64,
    /// For the caller to add to. It is saved with the rest.
    pub turns: Vec<Turn>,
}

impl Setting {
    pub fn new(model: Model, sources: Rc<Sources>, budget: &Budget) -> Result<Setting, Stop> {
        let world = World::new(&Scene::new(model.clone(), &sources, budget)?.model, budget)?;
        Ok(Setting { world, model, budget: budget.clone(), sources })
    }
}

impl<'w> Conversation<'w> {
    /// `effort` is the work that one search may do, in blind expansions.
    pub fn new(setting: &'w Setting, seed: u64, effort: u64) -> Result<Self, Stop> {
        let scene = Scene::new(setting.model.clone(), &setting.sources, &setting.budget)?;
        let actor = Actor::new(&setting.world, scene, seed, effort)?;
        let (discourse, pending, lessons, turns) = Default::default();
        Ok(Conversation { actor, discourse, pending, lessons, seed, turns })
    }

    /// The world as it truly is.
    pub fn picture(&self) -> Result<String, Stop> {
        crate::picture::draw(self.actor.scene(), &self.actor.simulator.state())
    }

    /// The world's true state.
    pub fn state(&self) -> polya_model::State {
        self.actor.simulator.state()
    }

    /// Whether a line is in the grammar. Nothing changes.
    pub fn follows(&self, line: &str) -> bool {
        self.read(line).is_ok()
    }

    /// Fails only for an error in the world's file, or on being interrupted.
    pub fn say(&mut self, line: &str) -> Result<Reply, Stop> {
        self.actor.scene().lookups.set(0);
        let (text, is_parsed) = match self.hear(typed::unlisted(line)) {
            Ok(Ok(text)) => (text, true),
            Ok(Err(text)) if (0..line.len()).any(|at| typed::is_comma_in_number(line, at)) => {
                (text + " A decimal is written with a point, as in 1.5.", false)
            }
            Ok(Err(text)) => (text, false),
            Err(Stop::Limit(Limit::Time | Limit::Memory)) => {
                ("That is too much for me to work out.".into(), true)
            }
            Err(stop) => return Err(stop),
        };
        let text = polya_base::printable(&text).replace(['\n', '\t'], " ");
        Ok(Reply { text, is_parsed, actions: std::mem::take(&mut self.actor.actions) })
    }

    /// The reply; or else where it got lost.
    fn hear(&mut self, line: &str) -> Result<Result<String, String>, Stop> {
        if let Some(direction) =
            line.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))
        {
            return match self.read(direction) {
                Ok(utterance) => self.meddle(&utterance).map(Ok),
                Err(_) if english::tokens(direction).is_empty() => {
                    Ok(Ok("(Nothing changes.)".into()))
                }
                Err(lost) => Ok(Ok(format!("(Nothing changes.) {lost}"))),
            };
        }
        if let Some(reply) = self.clarify(&self.tokens(line))? {
            return Ok(Ok(reply));
        }
        let lost = match self.read(line) {
            Ok(utterance) => return self.consider(utterance).map(Ok),
            Err(lost) => lost,
        };
        // Punctuation is heeded only where the line makes no sense without it.
        let ends = |c: char| ".?!;".contains(c);
        let words: Vec<_> = line.split_whitespace().collect();
        let sentences: Vec<_> = words
            .split_inclusive(|word| word.ends_with(ends))
            .map(|words| words.join(" "))
            .collect();
        if sentences.len() < 2 || words.len() > 4 * MOST_WORDS {
            return Ok(Err(lost));
        }
        let mut utterances = Vec::new();
        for sentence in &sentences {
            match self.read(sentence) {
                Ok(utterance) => utterances.push(utterance),
                Err(lost) => return Ok(Err(lost)),
            }
        }
        let mut replies = Vec::new();
        for utterance in utterances {
            if !replies.is_empty() && self.pending.is_some() {
                replies.push("I have left the rest of what you said.".into());
                break;
            }
            replies.push(self.consider(utterance)?);
        }
        Ok(Ok(replies.join(" ")))
    }

    fn tokens(&self, line: &str) -> Vec<String> {
        let lexicon = &self.actor.scene().lexicon;
        let mut tokens: Vec<String> = Vec::new();
        for token in english::tokens(line).into_iter().take(MOST_WORDS + 1) {
            // A word that a stray space has broken.
            match tokens.last_mut().filter(|last| !lexicon.knows(last) && !lexicon.knows(&token)) {
                Some(last) if lexicon.knows(&format!("{last}{token}")) => *last += &token,
                _ => tokens.push(token),
            }
        }
        tokens
    }

    fn read(&self, line: &str) -> Result<Utterance, String> {
        let (scene, tokens) = (self.actor.scene(), self.tokens(line));
        if tokens.len() > MOST_WORDS {
            return Err(format!("That is too long for me: I follow up to {MOST_WORDS} words."));
        }
        let at = match parse::sentence(&scene.model, &scene.lexicon, &tokens) {
            Ok(readings) => return Ok(Utterance::new(tokens, readings)),
            Err(Failure::Tangled) => {
                return Err(
                    "That has too many readings for me. Please say it in shorter sentences.".into(),
                );
            }
            Err(Failure::Lost(at)) => at,
        };
        for tokens in parse::exception::moved(&tokens) {
            match parse::sentence(&scene.model, &scene.lexicon, &tokens) {
                Ok(readings) => return Ok(Utterance::new(tokens, readings)),
                Err(Failure::Tangled) => break,
                Err(Failure::Lost(_)) => {}
            }
        }
        let is_unit = |token: &String| polya_notation::built_in_unit(token).is_some();
        let is_unknown = |token: &&String| {
            !scene.lexicon.knows(token)
                && !is_unit(token)
                && !token.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        };
        if let Some(word) = tokens[at..].iter().find(is_unknown) {
            let word: String = word.chars().take(40).collect();
            let near = closest(&word, scene.lexicon.spellings())
                .map(|near| format!(" Did you mean \"{near}\"?"));
            return Err(format!(
                "Sorry, I don't know the word \"{word}\".{}",
                near.unwrap_or_default()
            ));
        }
        let followed = tokens[..at].join(" ").replace(" 's", "'s");
        Err(match tokens.get(at) {
            _ if tokens.is_empty() => "Say \"help\" to hear what I understand.".into(),
            Some(word) if at == 0 => {
                format!("I got lost at the start: I know no sentence that begins with \"{word}\".")
            }
            Some(word) => format!("I followed \"{followed}\", but got lost at \"{word}\"."),
            None => format!("I got lost at the end: I expected more after \"{followed}\"."),
        })
    }
}
