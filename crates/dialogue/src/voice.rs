//! Things, facts and deeds in English.

use std::cell::RefCell;

use polya_base::join_and;
use polya_model::{Comparison, Measure, State, Step, Stop, Style, Value, WordKind};
use rustc_hash::FxHashMap;

use crate::english::{Form, capitalised, plural, spell, turned_round, verb_form, with_article};
use crate::formula::{Atom, Literal};
use crate::lexicon::{Sense, WordId};
use crate::memory::{Purpose, Stage, Timeline};
use crate::scene::Scene;

/// In a longer list, things that look alike are counted and not told apart.
const SHORT_LIST: usize = 8;

pub struct Voice<'a> {
    scene: &'a Scene,
    /// The state in which descriptions must pick things out.
    now: &'a State,
    /// The things that have been spoken of, in order.
    pub named: Vec<Value>,
    /// The things of the claim or deed being put into words. None is described by way of another.
    topics: Vec<Value>,
    landmarks: RefCell<FxHashMap<Value, Option<String>>>,
}

/// A claim, in parts: "the block", "be", "on the table".
pub struct Claim {
    pub atom: Atom,
    subject: String,
    verb: String,
    pub rest: String,
    is_true: bool,
}

impl Claim {
    pub fn clause(&self, adverb: &str) -> String {
        let Claim { subject, verb, rest, is_true, .. } = self;
        let (subject, person) = match subject.as_str() {
            "me" => ("I", 1),
            "you" => ("you", 2),
            other => (other, 3),
        };
        let verb = match (verb.as_str(), is_true, person) {
            ("be", _, _) => format!(
                "{} {adverb} {}",
                ["am", "are", "is"][person - 1],
                if *is_true { "" } else { "not" }
            ),
            (_, true, 1) => format!("am {adverb} {}", verb_form(verb, Form::Ing)),
            (_, true, 2) => format!("{adverb} {verb}"),
            (_, true, _) => format!("{adverb} {}", verb_form(verb, Form::S)),
            (_, false, _) => format!("{} not {verb}", if person == 3 { "does" } else { "do" }),
        };
        format!("{subject} {verb} {rest}").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn sentence(&self) -> String {
        format!("{}.", capitalised(&self.clause("")))
    }

    pub fn requirement(&self) -> String {
        let subject = if self.subject == "me" { "I" } else { &self.subject };
        let must = if self.is_true { "would have to" } else { "must not" };
        format!("{subject} {must} {} {}", self.verb, self.rest).trim_end().into()
    }

    /// As the answer to "where?".
    pub fn place(&self, is_now: bool) -> String {
        match self.verb.as_str() {
            "be" => self.rest.clone(),
            verb if is_now => format!("I am {} it", verb_form(verb, Form::Ing)),
            verb => format!("with me, {}", verb_form(verb, Form::Participle)),
        }
    }
}

impl<'a> Voice<'a> {
    pub fn new(scene: &'a Scene, now: &'a State) -> Self {
        Voice { scene, now, named: Vec::new(), topics: Vec::new(), landmarks: RefCell::default() }
    }

    fn declared(&self, kind: WordKind) -> impl Iterator<Item = WordId> + use<'a> {
        let lexicon = &self.scene.lexicon;
        lexicon.of_kind(kind).filter(|&id| !lexicon[id].is_derived)
    }

    fn fixed(&self, kind: WordKind) -> impl Iterator<Item = WordId> + use<'a> {
        let lexicon = &self.scene.lexicon;
        self.declared(kind)
            .filter(|&id| !lexicon[id].varies && matches!(lexicon[id].sense(), Sense::Def(_)))
    }

    fn proper_name(&self, thing: &Value) -> Option<String> {
        let lexicon = &self.scene.lexicon;
        let is_own = |id: &WordId| matches!(lexicon[*id].sense(), Sense::Name(own) if own == thing);
        let name = &lexicon[self.declared(WordKind::Name).filter(is_own).last()?].phrase;
        Some(if name.starts_with(char::is_lowercase) {
            format!("the {name}")
        } else {
            name.clone()
        })
    }

    fn identifier(&self, thing: &Value) -> String {
        let name = self.scene.model.show(thing, &Measure::Pure, Style::Prose);
        let name = name.replace('_', " ");
        let Value::Object(_) = thing else { return name };
        let name = name.trim_matches(['(', ')']);
        let is_word = name.len() > 1 && name.chars().all(|c| c.is_lowercase() || c == ' ');
        let lexicon = &self.scene.lexicon;
        let is_adjective = lexicon.entries.iter().any(|entry| {
            matches!(entry.kind, WordKind::Adjective | WordKind::Scale) && entry.forms[0].0 == name
        });
        match lexicon
            .of_kind(WordKind::Noun)
            .find(|&noun| is_adjective && self.scene.fits(noun, 0, thing))
        {
            Some(noun) => format!("the {name} {}", lexicon[noun].phrase),
            None if is_word => format!("the {name}"),
            None => name.into(),
        }
    }

    /// Its narrowest noun and the adjectives that tell it from others; and all that those fit.
    fn kind(&self, thing: &Value) -> Result<Option<(String, Vec<Value>)>, Stop> {
        let mut nouns = Vec::new();
        for noun in self.fixed(WordKind::Noun) {
            nouns.push((noun, self.scene.extension(noun)?));
        }
        let own = nouns.into_iter().filter(|each| each.1.contains(thing));
        let Some((noun, alike)) = own.min_by_key(|each| each.1.len()) else { return Ok(None) };
        let (mut text, mut alike) = (self.scene.lexicon[noun].phrase.clone(), alike.to_vec());
        for adjective in self.fixed(WordKind::Adjective) {
            let members = self.scene.extension(adjective)?;
            if members.contains(thing) && !alike.iter().all(|other| members.contains(other)) {
                alike.retain(|other| members.contains(other));
                text = format!("{} {text}", self.scene.lexicon[adjective].phrase);
            }
        }
        Ok(Some((text, alike)))
    }

    /// A phrase that fits this thing alone and mentions no other, if there is one.
    fn plain(&self, thing: &Value) -> Result<Option<String>, Stop> {
        let lexicon = &self.scene.lexicon;
        if [&lexicon.agent, &lexicon.user].contains(&thing) {
            return Ok(Some(if *thing == lexicon.agent { "me" } else { "you" }.into()));
        }
        Ok(match (self.proper_name(thing), self.kind(thing)?) {
            (Some(name), _) => Some(name),
            (_, Some((kind, alike))) => (alike.len() == 1).then(|| format!("the {kind}")),
            _ => Some(self.identifier(thing)),
        })
    }

    /// As `plain`, worked out once: each description asks it of every other thing.
    fn landmark(&self, thing: &Value) -> Result<Option<String>, Stop> {
        if let Some(known) = self.landmarks.borrow().get(thing) {
            return Ok(known.clone());
        }
        let phrase = self.plain(thing)?;
        self.landmarks.borrow_mut().insert(thing.clone(), phrase.clone());
        Ok(phrase)
    }

    pub fn thing(&mut self, thing: &Value) -> Result<String, Stop> {
        if let Value::List(members) = thing {
            let groups = self.declared(WordKind::Group).next();
            let noun = groups.map_or("list", |group| &self.scene.lexicon[group].phrase);
            let members: Vec<_> =
                members.iter().map(|member| self.thing(member)).collect::<Result<_, _>>()?;
            return Ok(format!("the {noun} of {}", join_and(members)));
        }
        self.named.push(thing.clone());
        self.plain(thing)?.map_or_else(|| self.described(thing), Ok)
    }

    /// A description that does not use the thing's name.
    pub fn described(&self, thing: &Value) -> Result<String, Stop> {
        let Some((kind, alike)) = self.kind(thing)? else { return Ok(self.identifier(thing)) };
        if alike.len() == 1 {
            return Ok(format!("the {kind}"));
        }
        let lexicon = &self.scene.lexicon;
        let relations = self.declared(WordKind::Verb).chain(self.declared(WordKind::Preposition));
        for word in relations.filter(|&word| matches!(lexicon[word].sense(), Sense::Def(_))) {
            let is_agents = lexicon[word].cases[0].of_agent && lexicon[word].kind == WordKind::Verb;
            for other in self.scene.sort(word, usize::from(!is_agents)) {
                let Some(landmark) =
                    self.landmark(&other)?.filter(|_| !self.topics.contains(&other))
                else {
                    continue;
                };
                let holds = |own: &Value| {
                    let pair = if is_agents {
                        [other.clone(), own.clone()]
                    } else {
                        [own.clone(), other.clone()]
                    };
                    self.scene.holds(&Atom::new(word, pair), self.now)
                };
                let mut is_unique = holds(thing)?;
                for rival in alike.iter().filter(|rival| *rival != thing) {
                    is_unique = is_unique && !holds(rival)?;
                }
                if !is_unique {
                    continue;
                }
                let phrase = &lexicon[word].phrase;
                return Ok(match lexicon[word].kind {
                    _ if is_agents => {
                        format!("the {kind} that I am {}", verb_form(phrase, Form::Ing))
                    }
                    WordKind::Verb => {
                        format!("the {kind} which {} {landmark}", verb_form(phrase, Form::S))
                    }
                    _ => format!("the {kind} {phrase} {landmark}"),
                });
            }
        }
        Ok(format!("the {kind} called {}", self.identifier(thing).trim_start_matches("the ")))
    }

    pub fn each(&mut self, things: &[Value]) -> Result<Vec<String>, Stop> {
        things.iter().map(|thing| self.thing(thing)).collect()
    }

    pub fn list(&mut self, things: &[Value]) -> Result<String, Stop> {
        let (mut phrases, mut done) = (Vec::new(), Vec::new());
        for thing in things {
            if done.contains(thing) {
                continue;
            }
            let kind = if self.proper_name(thing).is_some() { None } else { self.kind(thing)? };
            let is_like = |alike: &[Value], other: &Value| {
                alike.contains(other) && !done.contains(other) && self.proper_name(other).is_none()
            };
            let like = |alike: &[Value]| {
                things.iter().filter(|other| is_like(alike, other)).cloned().collect::<Vec<_>>()
            };
            match kind.map(|(kind, alike)| (kind, like(&alike), alike.len())) {
                Some((kind, like, all))
                    if all > 1 && (like.len() == all || things.len() > SHORT_LIST) =>
                {
                    phrases.push(match like.len() {
                        1 => with_article(&kind),
                        number if number == all => {
                            format!("the {} {}", spell(number), plural(&kind))
                        }
                        number => format!("{} {}", spell(number), plural(&kind)),
                    });
                    self.named.extend(like.iter().cloned());
                    done.extend(like);
                }
                _ => {
                    phrases.push(self.thing(thing)?);
                    done.push(thing.clone());
                }
            }
        }
        Ok(join_and(phrases))
    }

    pub fn value(&mut self, value: &Value, measure: &Measure) -> Result<String, Stop> {
        Ok(match value {
            Value::None => "nothing".into(),
            Value::Set(items) | Value::List(items) if items.is_empty() => "nothing".into(),
            Value::Set(items) | Value::List(items) => join_and(
                items
                    .iter()
                    .map(|item| self.value(item, measure))
                    .collect::<Result<Vec<_>, _>>()?,
            ),
            _ if self.scene.things.contains(value) && !matches!(value, Value::Number(_)) => {
                self.thing(value)?
            }
            Value::Number(_) => {
                let text = self.scene.model.show(value, measure, Style::Prose);
                match text.split_once(' ') {
                    Some((number, unit))
                        if number != "1"
                            && unit.len() > 3
                            && unit.chars().all(char::is_lowercase)
                            && !unit.ends_with('s') =>
                    {
                        format!("{number} {}", plural(unit))
                    }
                    _ => text,
                }
            }
            _ => self.scene.model.show(value, measure, Style::Prose).replace('_', " "),
        })
    }

    pub fn claim(&mut self, (atom, is_true): &Literal) -> Result<Claim, Stop> {
        let word = &self.scene.lexicon[atom.word];
        self.topics.clone_from(&atom.arguments);
        let mut things = self.each(&atom.arguments)?.into_iter();
        let (subject, object) =
            (things.next().unwrap_or_default(), things.next().unwrap_or_default());
        let (mut subject, mut verb) = (subject, "be".to_owned());
        let rest = match (&atom.test, word.kind) {
            (Some(test), _) => {
                let name = if word.kind == WordKind::Scale {
                    format!("how {}", word.phrase)
                } else {
                    format!("the {}", word.phrase)
                };
                subject = match word.kind {
                    WordKind::Scale => format!("{name} {subject} is"),
                    _ if word.cases[0].of_agent => name,
                    _ => format!("{name} of {subject}"),
                };
                let bound = match test.comparison {
                    Comparison::Less => "less than ",
                    Comparison::LessEqual => "at most ",
                    Comparison::Greater => "more than ",
                    Comparison::GreaterEqual => "at least ",
                    _ => "",
                };
                match test.of_other {
                    true => format!("{bound}that of {}", self.thing(&test.value)?),
                    false => format!("{bound}{}", self.value(&test.value, &word.measure)?),
                }
            }
            (_, WordKind::Noun) => with_article(&word.phrase),
            (_, WordKind::Verb) => {
                verb = word.phrase.clone();
                object
            }
            _ => format!("{} {object}", word.phrase).trim_end().into(),
        };
        Ok(Claim { atom: atom.clone(), subject, verb, rest, is_true: *is_true })
    }

    /// Making a literal true, as a verb phrase: "put the block on the table".
    pub fn deed(&mut self, literal: &Literal) -> Result<String, Stop> {
        let (atom, word) = (&literal.0, &self.scene.lexicon[literal.0.word]);
        self.topics.clone_from(&atom.arguments);
        Ok(match word.kind {
            WordKind::Action => {
                let things = self.each(&atom.arguments)?.into_iter().enumerate();
                let text = things.fold(word.phrase.clone(), |text, (at, thing)| {
                    text.replace(&format!("{{{at}}}"), &thing)
                });
                if literal.1 { text } else { format!("undo having had to {text}") }
            }
            WordKind::Group => {
                format!("{} up {}", word.phrase, join_and(self.each(&atom.arguments)?))
            }
            _ => match self.claim(literal)? {
                Claim { subject, verb, rest, is_true: true, .. } if subject == "me" => {
                    format!("{verb} {rest}")
                }
                Claim { subject, rest, is_true: true, .. }
                    if word.kind == WordKind::Preposition =>
                {
                    format!("put {subject} {rest}")
                }
                Claim { subject, verb, rest, is_true: true, .. } if verb == "be" => {
                    format!("make {subject} {rest}")
                }
                claim => format!("see that {}", claim.clause("")),
            },
        })
    }

    pub fn stage(&mut self, stage: &Stage, form: Form) -> Result<String, Stop> {
        let deeds = match &stage.text {
            Some(text) => vec![turned_round(text)],
            None => {
                stage.literals.iter().map(|literal| self.deed(literal)).collect::<Result<_, _>>()?
            }
        };
        Ok(join_and(deeds.iter().map(|deed| verb_form(deed, form))))
    }

    pub fn stages(&mut self, stages: &[Stage], form: Form) -> Result<String, Stop> {
        let all: Result<Vec<_>, _> = stages.iter().map(|stage| self.stage(stage, form)).collect();
        Ok(all?.join(", then "))
    }

    /// A step as a verb phrase: by an action that stands for it, or else by its description.
    pub fn step(&mut self, step: &Step, before: impl FnOnce() -> State) -> Result<String, Stop> {
        let scene = self.scene;
        let description = &scene.model[step.operator].description;
        let is_plain = crate::lexicon::frame(description, step.arguments.len()).is_some();
        for word in scene.lexicon.of_kind(WordKind::Action) {
            let atom = Atom::new(word, step.arguments.clone());
            if (is_plain || !scene.lexicon[word].is_derived)
                && scene.step(&atom)?.as_ref() == Some(step)
            {
                return self.deed(&(atom, true));
            }
        }
        let text = scene.interpreter().describe(&before(), step);
        let mut letters = text.trim_end_matches('.').chars();
        Ok(letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect())
    }

    /// What a step achieved, where that says more than its arguments: "go to the pier" for "swim to (0, 3)".
    fn outcome(
        &self,
        timeline: &Timeline,
        episode: usize,
        step: &Step,
    ) -> Result<Option<Atom>, Stop> {
        if !step.arguments.iter().any(|argument| matches!(argument, Value::Tuple(_))) {
            return Ok(None);
        }
        let (scene, [before, after]) =
            (self.scene, [episode, episode + 1].map(|moment| timeline.state(moment)));
        for word in self.declared(WordKind::Action) {
            for atom in scene.sort(word, 0).into_iter().map(|thing| Atom::new(word, [thing])) {
                if scene.holds(&atom, &after)? && !scene.holds(&atom, &before)? {
                    return Ok(Some(atom));
                }
            }
        }
        Ok(None)
    }

    pub fn node(&mut self, timeline: &Timeline, node: usize, form: Form) -> Result<String, Stop> {
        let first = timeline.nodes[node].episodes.start;
        let text = match &timeline.nodes[node].purpose {
            Purpose::Request(stage) => return self.stage(stage, form),
            Purpose::Goal(atom) => self.deed(&(atom.clone(), true))?,
            Purpose::Step => match &timeline.episodes[first].step {
                Some(step) => match self.outcome(timeline, first, step)? {
                    Some(atom) => self.deed(&(atom, true))?,
                    None => self.step(step, || timeline.state(first))?,
                },
                None => "wait".into(),
            },
        };
        Ok(verb_form(&text, form))
    }

    /// The first relation, in the order declared, that places a thing in a state.
    pub fn whereabouts(&mut self, thing: &Value, state: &State) -> Result<Option<Claim>, Stop> {
        let thing = thing
            .items()
            .filter(|_| matches!(thing, Value::List(_)))
            .and_then(<[Value]>::first)
            .unwrap_or(thing);
        let (scene, lexicon) = (self.scene, &self.scene.lexicon);
        for word in (0..lexicon.words.len()).map(WordId::new) {
            let own = &lexicon[word];
            let pairs: Vec<_> = match own.kind {
                WordKind::Verb if own.varies && own.cases[0].of_agent => {
                    vec![[lexicon.agent.clone(), thing.clone()]]
                }
                WordKind::Preposition if scene.fits(word, 0, thing) => {
                    scene.sort(word, 1).into_iter().map(|other| [thing.clone(), other]).collect()
                }
                _ => continue,
            };
            for pair in pairs {
                let atom = Atom::new(word, pair);
                if scene.holds(&atom, state)? {
                    return self.claim(&(atom, true)).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// What has changed about the thing that a slot belongs to.
    pub fn change(&mut self, slot: usize, before: &State, after: &State) -> Result<String, Stop> {
        let (scene, lexicon) = (self.scene, &self.scene.lexicon);
        let key = scene.model.entry(slot).1;
        let subject = key.first().unwrap_or(&lexicon.agent);
        let mut alone = before.clone();
        alone[slot] = after[slot].clone();
        let [old, moved, new] =
            [before, &alone, after].map(|state| self.whereabouts(subject, state));
        let [old, moved] = [old?, moved?].map(|claim| claim.map(|claim| claim.clause("")));
        if let Some(new) = new?.filter(|_| old != moved) {
            return Ok(new.clause("now"));
        }
        for word in lexicon.of_kind(WordKind::Adjective).chain(lexicon.of_kind(WordKind::Attribute))
        {
            let own = if key.is_empty() { scene.sort(word, 0) } else { vec![subject.clone()] };
            for atom in own.into_iter().take(1).map(|subject| Atom::new(word, [subject])) {
                let [old, new] =
                    [before, &alone].map(|state| scene.value(word, &atom.arguments, state));
                let Some(new) = new?.filter(|new| old.as_ref().ok() != Some(&Some(new.clone())))
                else {
                    continue;
                };
                let literal = match new {
                    Value::Bool(truth) => (atom, truth),
                    value => {
                        let test = crate::formula::Test {
                            comparison: Comparison::Equal,
                            value,
                            of_other: false,
                        };
                        (Atom { test: Some(test), ..atom }, true)
                    }
                };
                return Ok(self.claim(&literal)?.clause("now"));
            }
        }
        Ok(format!(
            "{} is now {}",
            scene.model.slot_name(slot),
            scene.model.show_slot(slot, &after[slot])
        ))
    }
}
