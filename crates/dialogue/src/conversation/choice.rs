//! Choosing among the readings of a sentence, and asking when that cannot be done.

use std::ops::Range;
use std::rc::Rc;

use polya_model::{Stop, Value};
use rustc_hash::FxHashMap;

use super::Conversation;
use crate::english::{join_or, numeral};
use crate::lexicon::{Lexicon, Part, WordId};
use crate::meaning::{Reading, Stretch, Trouble};
use crate::memory::Timeline;
use crate::parse;
use crate::reply::{Effect, Errand, Said};
use crate::scene::Scene;
use crate::syntax::{Np, Sentence};

/// The most things that "which do you mean?" lists.
const MOST_OFFERED: usize = 8;
/// The exchanges whose things a pronoun can reach.
const MEMORY_SPAN: usize = 8;

#[derive(Clone)]
pub struct Utterance {
    tokens: Vec<String>,
    pub readings: Rc<[(Sentence, u16)]>,
    /// The readings that are still in question.
    open: Vec<usize>,
    /// What the user has said that phrases mean, by their words.
    choices: Vec<(Np, Value)>,
}

/// A question that the agent has put.
pub enum Pending {
    Thing(Utterance, Np, Vec<Value>),
    /// Each option's reading, and the words for it.
    Reading(Utterance, Vec<(usize, String)>),
    Offer(Errand),
}

/// What came of one reading.
struct Attempt {
    index: usize,
    outcome: Result<Said, Trouble>,
    is_misfit: bool,
    mentioned: Vec<Value>,
    group: Option<Vec<Value>>,
    noun: Option<WordId>,
    then: Option<Stretch>,
    words: Vec<WordId>,
    phrases: Vec<Range<usize>>,
    junctions: Vec<String>,
}

impl Utterance {
    pub fn new(tokens: Vec<String>, readings: Vec<(Sentence, u16)>) -> Utterance {
        Utterance {
            tokens,
            open: (0..readings.len()).collect(),
            readings: readings.into(),
            choices: Vec::new(),
        }
    }
}

/// Whether doing what one reading asks would satisfy another as well.
fn covers(scene: &Scene, own: &Said, other: &Said) -> bool {
    match (&own.effect, &other.effect) {
        (Effect::Do(a), Effect::Do(b)) | (Effect::Offer(a), Effect::Offer(b)) => {
            let is_single = a.order.stages.len() == 1 && b.order.stages.len() == 1;
            a.order.due == b.order.due
                && (a.order.stages == b.order.stages
                    || a.end == b.end && a.ticks == b.ticks
                    || is_single && scene.satisfies(&b.goal, &a.end) == Ok(true))
        }
        (Effect::Forbid(a, _), Effect::Forbid(b, _)) => {
            (&a.steps, &a.kept, a.window) == (&b.steps, &b.kept, b.window)
        }
        (Effect::Learn(a, x), Effect::Learn(b, y)) => (a, x) == (b, y),
        (Effect::Name(a, x), Effect::Name(b, y)) => (a, x) == (b, y),
        (Effect::Define(..), Effect::Define(..)) => false,
        (Effect::None, Effect::None) => {
            own.text == other.text || own.is_failure && other.is_failure
        }
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b) && own.text == other.text,
    }
}

/// The longest way to say a word that says no other of these.
fn gloss(lexicon: &Lexicon, word: WordId, rivals: &[WordId]) -> String {
    let is_shared = |parts: &Vec<Part>| {
        lexicon.entries.iter().any(|other| {
            other.word != word && rivals.contains(&other.word) && other.parts == *parts
        })
    };
    let own = lexicon
        .entries
        .iter()
        .filter(|entry| entry.word == word && entry.kind == lexicon[word].kind);
    let own = own.filter(|entry| !entry.is_opposite && !is_shared(&entry.parts));
    let text = |part: &Part| if let Part::Word(word) = part { word.clone() } else { "...".into() };
    let longest = own.max_by_key(|entry| entry.parts.len());
    longest.map_or(lexicon[word].phrase.clone(), |entry| {
        entry.parts.iter().map(text).collect::<Vec<_>>().join(" ")
    })
}

impl Conversation<'_> {
    fn attempt(&self, utterance: &Utterance, index: usize, future: &Timeline) -> Attempt {
        let pins: FxHashMap<_, _> =
            utterance.choices.iter().map(|(np, value)| (np.id(), value.clone())).collect();
        let mut first = None;
        // "That cube" is the one last spoken of, unless the sentence makes sense only of an earlier.
        for skip in 0.. {
            let mut reading = Reading::new(&self.actor, future, &self.discourse);
            (reading.pins, reading.skip) = (pins.clone(), skip);
            let outcome = match reading.reply(&utterance.readings[index].0) {
                Err(Trouble::Refusal(text)) => {
                    reading.preface().and_then(|preface| Err(Trouble::Refusal(preface + &text)))
                }
                other => other,
            };
            let is_final = outcome.is_ok() || !reading.could_skip;
            let (is_misfit, noun) = (reading.is_misfit(), reading.nouns.first().copied());
            let Reading { mentioned, group, then, words, phrases, junctions, .. } = reading;
            let attempt = Attempt {
                index,
                outcome,
                is_misfit,
                mentioned,
                group,
                noun,
                then,
                words,
                phrases,
                junctions,
            };
            if attempt.outcome.is_ok() {
                return attempt;
            }
            first.get_or_insert(attempt);
            if is_final {
                break;
            }
        }
        first.expect("the loop has run")
    }

    pub(super) fn consider(&mut self, utterance: Utterance) -> Result<String, Stop> {
        self.pending = None;
        let future = self.actor.future()?;
        let (mut misfits, mut refusals, mut sensible) = (Vec::new(), Vec::new(), Vec::new());
        for tier in
            utterance.open.chunk_by(|a, b| utterance.readings[*a].1 == utterance.readings[*b].1)
        {
            // A plain sentence that takes something false for granted is not rescued by a far-fetched reading.
            let cost = |index: usize| utterance.readings[index].1;
            if refusals.iter().any(|refusal: &Attempt| {
                !refusal.is_misfit && cost(refusal.index) + 1 < cost(tier[0])
            }) {
                break;
            }
            for &index in tier {
                let attempt = self.attempt(&utterance, index, &future);
                match attempt.outcome {
                    Err(Trouble::Stop(stop)) => return Err(stop),
                    Err(Trouble::Refusal(_)) => refusals.push(attempt),
                    Ok(_) if attempt.is_misfit => misfits.push(attempt),
                    _ => sensible.push(attempt),
                }
            }
            if !sensible.is_empty() {
                break;
            }
        }
        // A reply beats "I can't", and either beats a question.
        let rank = |attempt: &Attempt| {
            attempt.outcome.as_ref().map_or(2, |said| u8::from(said.is_failure))
        };
        let best = sensible.iter().map(rank).min();
        sensible.retain(|attempt| Some(rank(attempt)) == best);
        let scene = self.actor.scene();
        let agrees = |a: &Attempt, b: &Attempt| match (&a.outcome, &b.outcome) {
            (Ok(own), Ok(other)) => a.index == b.index || covers(scene, own, other),
            _ => true,
        };
        if let Some(at) =
            sensible.iter().position(|own| sensible.iter().all(|other| agrees(own, other)))
        {
            return self.conclude(utterance, sensible.swap_remove(at));
        }
        if !sensible.is_empty() {
            let is_new = |at: &usize| {
                !sensible[..*at]
                    .iter()
                    .any(|old| agrees(old, &sensible[*at]) && agrees(&sensible[*at], old))
            };
            let distinct: Vec<_> =
                (0..sensible.len()).filter(is_new).map(|at| &sensible[at]).collect();
            return Ok(self.ask_reading(utterance, &distinct));
        }
        let cost = |attempt: &Attempt| utterance.readings[attempt.index].1;
        let fallback =
            misfits.into_iter().chain(refusals).min_by_key(cost).expect("there is a reading");
        self.conclude(utterance, fallback)
    }

    fn conclude(&mut self, utterance: Utterance, attempt: Attempt) -> Result<String, Stop> {
        let said = match attempt.outcome {
            Ok(said) => said,
            Err(Trouble::Stop(stop)) => return Err(stop),
            Err(Trouble::Refusal(text)) => Said::text(text),
            Err(Trouble::Which(np, things)) => {
                let text =
                    format!("Which do you mean by \"{}\"{}", np.text, self.offered(&things)?);
                self.pending = Some(Pending::Thing(utterance, np, things));
                return Ok(text);
            }
        };
        let mut things = Vec::new();
        for thing in said.things.iter().chain(&attempt.mentioned) {
            things.extend((!things.contains(thing)).then(|| thing.clone()));
        }
        let discourse = &mut self.discourse;
        if !things.is_empty() {
            discourse.things.insert(0, things);
            discourse.things.truncate(MEMORY_SPAN);
        }
        discourse.group =
            said.group.clone().or(attempt.group).unwrap_or(std::mem::take(&mut discourse.group));
        discourse.noun = attempt.noun.or(discourse.noun);
        if attempt.then.is_some() || said.event.is_some() {
            discourse.then = attempt.then;
        }
        discourse.event = said.event.or(discourse.event);
        Ok(said.preface + &self.carry_out(said.text, said.effect)?)
    }

    /// The end of "Which do you mean".
    fn offered(&self, things: &[Value]) -> Result<String, Stop> {
        Ok(match things.len() {
            ..=MOST_OFFERED => format!(": {}?", join_or(&self.voice().each(things)?)),
            number => format!("? There are {number}."),
        })
    }

    fn ask_reading(&mut self, utterance: Utterance, rivals: &[&Attempt]) -> String {
        let is_common =
            |phrase: &Range<usize>| rivals.iter().all(|rival| rival.phrases.contains(phrase));
        let differing = (0..rivals[0].words.len())
            .find(|&at| rivals.iter().any(|rival| rival.words.get(at) != rivals[0].words.get(at)));
        let senses: Vec<_> =
            rivals.iter().filter_map(|rival| rival.words.get(differing?).copied()).collect();
        let has_one_shape = rivals.iter().all(|rival| rival.phrases.iter().all(is_common));
        // Of the phrases that only some readings have, those with another inside show the difference.
        let is_telling = |phrase: &Range<usize>, rival: &Attempt| {
            let is_inside = |other: &Range<usize>| {
                other != phrase
                    && !other.is_empty()
                    && phrase.start <= other.start
                    && other.end <= phrase.end
            };
            !is_common(phrase) && rival.phrases.iter().any(is_inside)
        };
        let option = |(at, rival): (usize, &&Attempt)| {
            if has_one_shape && senses.len() == rivals.len() {
                return (rival.index, gloss(&self.actor.scene().lexicon, senses[at], &senses));
            }
            if let Some(joined) = rival.junctions.first().filter(|_| has_one_shape) {
                return (rival.index, joined[1..joined.len() - 1].to_owned());
            }
            let mut words = utterance.tokens.clone();
            for phrase in rival.phrases.iter().filter(|phrase| is_telling(phrase, rival)) {
                words[phrase.start].insert(0, '(');
                words[phrase.end - 1].push(')');
            }
            (rival.index, words.join(" "))
        };
        let options: Vec<_> = rivals.iter().enumerate().map(option).collect();
        if (1..options.len()).any(|at| options[..at].iter().any(|other| other.1 == options[at].1)) {
            return "I can read that in several ways, which come to different things. Please say it more simply, or mark its parts with \"both\" and \"either\".".into();
        }
        let listed: Vec<_> = options
            .iter()
            .enumerate()
            .map(|(at, option)| format!("{} - {}", at + 1, option.1))
            .collect();
        self.pending = Some(Pending::Reading(utterance, options));
        format!("I'm not sure what you mean. Do you mean: {}?", listed.join("; or "))
    }

    /// Takes a line as the answer to the agent's question, if it is one.
    pub(super) fn clarify(&mut self, tokens: &[String]) -> Result<Option<String>, Stop> {
        let line = tokens.join(" ");
        let bare =
            line.trim_start_matches("the ").trim_start_matches("number ").trim_end_matches(" one");
        let ordinal =
            ["first", "second", "third", "fourth", "fifth"].iter().position(|word| *word == bare);
        let index = ordinal.or_else(|| bare.parse().ok().or(numeral(bare))?.checked_sub(1));
        let mut utterance = match &self.pending {
            None => return Ok(None),
            Some(_)
                if ["no", "never mind", "neither", "none", "forget it", "cancel", "no thanks"]
                    .contains(&bare) =>
            {
                self.pending = None;
                return Ok(Some("OK.".into()));
            }
            Some(Pending::Offer(errand)) => {
                let (errand, agrees) = (
                    errand.clone(),
                    ["yes", "ok", "okay", "do", "do it", "go ahead", "sure", "yes do"]
                        .contains(&bare),
                );
                if !agrees {
                    return Ok(None);
                }
                self.pending = None;
                return self.carry_out(String::new(), Effect::Do(errand)).map(Some);
            }
            Some(Pending::Reading(utterance, options)) => {
                let says =
                    |option: &&(usize, String)| !line.is_empty() && option.1.starts_with(&line);
                let named = match options.iter().filter(says).collect::<Vec<_>>()[..] {
                    [only] => Some(only),
                    _ => None,
                };
                let Some(chosen) = index.and_then(|index| options.get(index)).or(named) else {
                    return Ok(None);
                };
                Utterance { open: vec![chosen.0], ..utterance.clone() }
            }
            Some(Pending::Thing(utterance, np, things)) => {
                let listed = index
                    .filter(|_| things.len() <= MOST_OFFERED)
                    .and_then(|index| things.get(index));
                let fitting = listed.map_or_else(
                    || self.narrow(tokens, things),
                    |thing| Ok(Some(vec![thing.clone()])),
                )?;
                match fitting.as_deref() {
                    None => return Ok(None),
                    Some([only]) => Utterance {
                        choices: [&utterance.choices[..], &[(np.clone(), only.clone())]].concat(),
                        ..utterance.clone()
                    },
                    Some([]) => {
                        return Ok(Some(format!(
                            "That is none of the things that \"{}\" could mean. Which do you mean?",
                            np.text
                        )));
                    }
                    Some(fewer) => {
                        let offered = self.offered(fewer)?;
                        self.pending =
                            Some(Pending::Thing(utterance.clone(), np.clone(), fewer.to_vec()));
                        return Ok(Some(format!("Which of those do you mean{offered}")));
                    }
                }
            }
        };
        utterance.open.sort();
        self.consider(utterance).map(Some)
    }

    /// Those of the things that a line fits; `None` if it is no noun phrase.
    fn narrow(&self, tokens: &[String], things: &[Value]) -> Result<Option<Vec<Value>>, Stop> {
        let scene = self.actor.scene();
        let padded = [&["the".to_owned()], tokens, &["one".to_owned()]].concat();
        let phrases = [tokens, &padded]
            .map(|tokens| parse::noun_phrase(&scene.model, &scene.lexicon, tokens))
            .concat();
        let (future, discourse) = (Timeline::new(Vec::new()), crate::meaning::Discourse::default());
        let mut narrowed = None;
        for np in phrases.iter().filter(|np| np.nominal().is_some_and(|own| !own.is_plural)) {
            let Some(own) = np.nominal() else { continue };
            // "The biggest" is the biggest of these.
            let among = crate::syntax::Head::Among(crate::syntax::Phrase::unspoken(
                crate::syntax::Reference::Things(things.to_vec()),
            ));
            let is_bare = matches!(own.head, crate::syntax::Head::One);
            let determiner = if ["any", "either"].contains(&tokens[0].as_str()) {
                own.determiner
            } else {
                crate::syntax::Determiner::Some
            };
            let np = np.recast(crate::syntax::Nominal {
                determiner,
                head: if is_bare { among } else { own.head.clone() },
                ..own.clone()
            });
            let mut reading = Reading::new(&self.actor, &future, &discourse);
            match reading.survey_about(&np, None).and_then(|()| reading.things(&np, &Value::None)) {
                Err(Trouble::Stop(stop)) => return Err(stop),
                Err(_) => {}
                Ok(all) => {
                    let mut fitting: Vec<_> =
                        things.iter().filter(|thing| all.contains(thing)).cloned().collect();
                    fitting.truncate(if own.is_definite() { usize::MAX } else { 1 });
                    if !fitting.is_empty() {
                        return Ok(Some(fitting));
                    }
                    narrowed = Some(fitting);
                }
            }
        }
        Ok(narrowed)
    }
}
