//! Talking to an agent. [`talk()`] is the `polya talk` command.
//!
//! ```
//! use polya::talk::{Talk, world};
//!
//! let mut lines = ["Put the blue block in the box.", "What does the box contain?"].into_iter();
//! let shrdlu = world("shrdlu").unwrap();
//! let report = polya::talk(&shrdlu, &Talk::default(), &Default::default(), &mut lines);
//! assert_eq!(report.turns[1].reply, "The blue pyramid and the blue block.");
//! ```

mod session;

use std::path::PathBuf;
use std::rc::Rc;

use polya_base::{Budget, Sources};
use polya_dialogue::{Conversation, Setting, WORLDS};
use polya_llm::{LanguageModel, Request};
use polya_model::Stop;
use serde::Serialize;

use crate::act::Trouble;
use crate::load::Loaded;
use crate::report::Halt;
use crate::{Diagnostic, Format, Input, Options, Status};
use session::Session;

const PARAPHRASER: &str = "\
A user is talking to a robot that follows only a small part of English. Reword the user's sentence so \
that the robot can follow it, using only the robot's words and ordinary function words. Keep the meaning \
exactly: add nothing, drop nothing, and never answer the sentence or guess what is true. The robot follows \
commands (perhaps with \"don't\", \"then\", or a day and time), statements, yes-or-no questions, and questions \
with what, which, where, how many, how much, when, why or how. Noun phrases may have adjectives, comparatives, \
superlatives, numbers, pronouns and relative clauses.

Reply with the reworded sentence alone, on one line. If its words cannot say the same, reply NONE.";

/// How a conversation is held.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Talk {
    /// One seed gives the world one run of luck.
    pub seed: u64,
    /// The work that one search may do, in blind expansions.
    pub effort: u64,
    /// The conversation is resumed from this file if it exists, and saved there after each turn.
    pub session: Option<PathBuf>,
}

impl Default for Talk {
    fn default() -> Talk {
        Talk { seed: 1, effort: 1_000_000, session: None }
    }
}

/// One exchange.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// The user's line.
    pub said: String,
    /// The agent's, which is one line too.
    pub reply: String,
    /// The sentence that a language model put in the place of the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paraphrase: Option<String>,
    /// The steps that the agent took.
    pub actions: Vec<String>,
}

/// What a conversation came to.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Report {
    pub status: Status,
    pub message: String,
    /// Those of this run, and not the earlier ones of its session.
    pub turns: Vec<Turn>,
    pub diagnostics: Vec<Diagnostic>,
}

/// The user's side of a conversation. Any iterator of lines is one.
pub trait Partner {
    /// The next line; `None` ends the conversation.
    fn say(&mut self) -> Option<String>;

    /// Is given each exchange as it ends.
    fn hear(&mut self, _turn: &Turn) {}

    /// Whether it wants to [`Partner::see`].
    fn looks(&self) -> bool {
        false
    }

    /// Is given a drawing of the world, at the start and whenever that changes.
    fn see(&mut self, _picture: &str) {}
}

impl<I: Iterator<Item: Into<String>>> Partner for I {
    fn say(&mut self) -> Option<String> {
        self.next().map(Into::into)
    }
}

/// A built-in world: `shrdlu`, `seaworld` or `warehouse`.
pub fn world(name: &str) -> Option<Input> {
    WORLDS.iter().find(|world| world.0 == name).map(|(name, text)| Input::named_text(text, name))
}

/// Holds a conversation with the agent in a space, a world or a PDDL problem. With `options.model`,
/// a sentence outside the grammar is paraphrased into it.
pub fn talk(input: &Input, talk: &Talk, options: &Options, partner: &mut dyn Partner) -> Report {
    let mut turns = Vec::new();
    let crate::Report { status, message, diagnostics, .. } = crate::Report::of(options, |report| {
        let (text, format) = input.read_problem(options)?;
        if format == Format::English {
            return Err(Halt::error(format!(
                "{} is not a space. Run `polya formulate` first, and read what it writes.",
                input.name()
            )));
        }
        talk.session.iter().try_for_each(|path| input.refuse_to_replace(path, options))?;
        let loaded = Loaded::from_text(input, &text, format, options, report)?;
        let model = loaded.model(options, report)?;
        let (sources, budget): (Rc<Sources>, _) = (loaded.sources.into(), options.budget());
        let outcome = Setting::new(model, sources.clone(), &budget)
            .map_err(Trouble::Stop)
            .and_then(|setting| converse(&setting, talk, options, partner, &mut turns));
        match outcome {
            Ok(()) => {
                report.status = Status::Ok;
                Ok(())
            }
            Err(Trouble::Error(message)) => Err(Halt::error(message)),
            Err(Trouble::Stop(Stop::Limit(limit))) => Err(Halt::With(
                Status::Limit,
                format!("Stopped: {}.", report.note_limit(limit, options)),
            )),
            Err(Trouble::Stop(Stop::Fault(fault))) => {
                report.diagnose(&sources, [&fault.0]);
                Err(report.halt_on_errors())
            }
        }
    });
    Report { status, message, turns, diagnostics }
}

fn open_model(options: &Options) -> Result<Option<Box<dyn LanguageModel>>, polya_llm::Error> {
    match (
        options.model().map(|spec| crate::models::open(spec, options)).transpose()?,
        &options.transcript,
    ) {
        (Some(model), Some(path)) => polya_llm::record(model, path).map(Some),
        (model, _) => Ok(model),
    }
}

fn converse(
    setting: &Setting,
    talk: &Talk,
    options: &Options,
    partner: &mut dyn Partner,
    turns: &mut Vec<Turn>,
) -> Result<(), Trouble> {
    let mut model = open_model(options).map_err(|error| error.to_string())?;
    let mut conversation = Conversation::new(setting, talk.seed, talk.effort)?;
    let session = talk.session.as_deref().map(|path| Session::open(path, &mut conversation));
    let mut session = session.transpose()?;
    let mut shown = String::new();
    loop {
        if partner.looks() {
            let picture = conversation.picture()?;
            if picture != shown {
                partner.see(&picture);
                shown = picture;
            }
        }
        let Some(said) = partner.say() else {
            session.into_iter().for_each(|session| session.close(&conversation));
            return Ok(());
        };
        let turn = exchange(&mut conversation, said, model.as_deref_mut(), &options.budget())?;
        conversation
            .turns
            .push(polya_dialogue::Turn { said: turn.said.clone(), reply: turn.reply.clone() });
        let saved = session.as_mut().map_or(Ok(()), |session| session.add(&conversation));
        partner.hear(&turn);
        turns.push(turn);
        saved?;
    }
}

fn exchange(
    conversation: &mut Conversation<'_>,
    said: String,
    model: Option<&mut (dyn LanguageModel + 'static)>,
    budget: &Budget,
) -> Result<Turn, Stop> {
    let first = conversation.say(&said)?;
    let mut turn = Turn { said, reply: first.text, paraphrase: None, actions: first.actions };
    let Some(model) = model.filter(|_| !first.is_parsed && turn.said.contains(char::is_alphabetic))
    else {
        return Ok(turn);
    };
    // The model sees words, and never the state, so no answer can come from it.
    let prompt = format!(
        "The robot's words:\n{}\nThe user's sentence:\n{}",
        conversation.vocabulary(),
        turn.said
    );
    let request = Request { node: "paraphrase".into(), system: PARAPHRASER.into(), prompt };
    let text = match model.ask(&request, budget) {
        Ok(reply) => reply.text,
        Err(polya_llm::Error::Limit(limit)) => return Err(limit.into()),
        Err(error) => {
            turn.reply += &format!(
                " (No paraphrase: {})",
                polya_base::printable(&error.to_string()).replace('\n', " ")
            );
            return Ok(turn);
        }
    };
    let paraphrase = text.trim().trim_matches(['"', '`']).trim();
    // Brackets would let the model change the world itself.
    if paraphrase.contains(['\n', '['])
        || paraphrase.trim_end_matches('.').eq_ignore_ascii_case("none")
    {
        return Ok(turn);
    }
    let (second, paraphrase) = (conversation.say(paraphrase)?, polya_base::printable(paraphrase));
    if second.is_parsed {
        turn.reply = format!("I take that to mean \"{paraphrase}\" {}", second.text);
        (turn.paraphrase, turn.actions) = (Some(paraphrase), second.actions);
    }
    Ok(turn)
}
