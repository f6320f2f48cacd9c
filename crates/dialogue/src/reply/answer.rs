//! Answers about how things are, were and will be.

use polya_base::join_and;
use polya_model::{Comparison, State, Value, WordKind};

use super::Said;
use crate::english::{capitalised, spell, turned_round, with_article};
use crate::formula::Atom;
use crate::lexicon::{Sense, WordId};
use crate::meaning::{Meant, Reading, View, refuse};
use crate::syntax::{
    Determiner, Head, Junction, Nominal, Np, Period, Pred, Predicate, Question, Reference, Tense,
    Time,
};

/// The first phrase of a clause that leaves open which things it is about, and whether it is the
/// subject. Under a negation or a plural there is none.
fn open_phrase(predicate: &Pred) -> Option<(&Np, bool)> {
    match &**predicate {
        Predicate::Clause(np, _) if np.is_open() => Some((np, true)),
        Predicate::Clause(np, inner) if np.nominal().is_none_or(|own| !own.is_plural) => {
            let is_single =
                !matches!(np.kind, Reference::Join(..) | Reference::Pronoun { is_plural: true });
            let is_agent = matches!(np.kind, Reference::Agent);
            open_phrase(inner).filter(|_| is_single).map(|(np, _)| (np, is_agent))
        }
        Predicate::Timed(_, inner) => open_phrase(inner),
        Predicate::Holds(_, arguments) | Predicate::Does { arguments, .. } => {
            let is_several = |np: &&Np| np.is_open() || matches!(np.kind, Reference::Join(..));
            arguments.iter().find(is_several).filter(|np| np.is_open()).map(|np| (np, false))
        }
        _ => None,
    }
}

/// "Are pyramids red?" asks about them all, and "Are there pyramids?" about some.
fn generalised(clause: &Pred) -> Pred {
    match &**clause {
        Predicate::Clause(np, inner)
            if !matches!(
                **inner,
                Predicate::Exists | Predicate::Possible(_) | Predicate::Timed(..)
            ) =>
        {
            match np.nominal().filter(|own| own.determiner == Determiner::Bare) {
                Some(own) => {
                    let every = np.recast(Nominal { determiner: Determiner::Every, ..own.clone() });
                    Predicate::Clause(every, inner.clone()).into()
                }
                None => clause.clone(),
            }
        }
        _ => clause.clone(),
    }
}

impl Reading<'_, '_> {
    pub(super) fn answer(&mut self, question: &Question) -> Meant<Said> {
        match question {
            Question::YesNo(clause, echo) => {
                let clause = generalised(clause);
                self.survey(&clause)?;
                let (is_true, mut said) = self.verdict(&clause)?;
                if let Some(atom) = self.alternative(&clause)?.filter(|_| is_true) {
                    said.text = format!("Yes, {}.", self.voice().claim(&(atom, true))?.clause(""));
                }
                if let Some((echo, at)) =
                    echo.zip(["Yes.", "No."].iter().position(|short| *short == said.text))
                {
                    said.text = echo[at].into();
                }
                Ok(said)
            }
            Question::Which(np, predicate) => {
                let things = self.such(np, predicate)?;
                if let Some(nominal) = np
                    .nominal()
                    .filter(|_| self.vacant.as_ref().is_some_and(|own| own.id() == np.id()))
                {
                    return refuse(self.absence(np, nominal)?);
                }
                let nothing = match np.nominal().map(|own| &own.head) {
                    Some(Head::Anyone) => "nobody",
                    Some(Head::Thing) => "nothing",
                    _ => "none of them",
                };
                let text =
                    if things.is_empty() { nothing.into() } else { self.voice().list(&things)? };
                Ok(self.about(things, &text))
            }
            Question::HowMany(np, predicate) => {
                let things = self.such(np, predicate)?;
                let number = if things.is_empty() { "none".into() } else { spell(things.len()) };
                Ok(self.about(things, &format!("{number} of them")))
            }
            Question::HowOften(clause) => {
                let all = self.occurrences(clause)?;
                let text = match all.len() {
                    0 => "Never.".into(),
                    1 => "Once.".into(),
                    2 => "Twice.".into(),
                    number => capitalised(&format!("{} times.", spell(number))),
                };
                Ok(Said {
                    event: all.last().map(|last| (last.tense, last.node)),
                    ..Said::text(text)
                })
            }
            Question::Identify(np) => self.identify(np),
            Question::Value(word, np, time) => self.values(*word, np, time),
            Question::Where(np, time) => self.places(np, time),
            Question::When(clause) => self.when(clause.as_ref()),
            Question::Why(clause) => self.why(clause.as_ref()),
            Question::How(clause) => self.how(clause.as_ref()),
            Question::Doings(time) => self.account(time),
            Question::Clock => Ok(Said::text(format!(
                "It is {}.",
                self.scene.clock.show(self.actor.now.time, None)
            ))),
            Question::Scene => self.overview(),
        }
    }

    /// The true part of "Is it on the table or in the box?"
    fn alternative(&mut self, clause: &Pred) -> Meant<Option<Atom>> {
        let Predicate::Clause(np, inner) = &**clause else { return Ok(None) };
        let (Predicate::Join(Junction::Or, parts), false) = (&**inner, np.is_open()) else {
            return Ok(None);
        };
        let [subject] = &self.things(np, &Value::None)?[..] else { return Ok(None) };
        for part in parts {
            let Predicate::Holds(word, arguments) = &**part else { continue };
            let mut things = Vec::new();
            for np in arguments.iter().filter(|np| !np.is_open()) {
                things.extend(self.things(np, subject)?.iter().cloned());
            }
            let atom = Atom::new(*word, things);
            if atom.arguments.len() == arguments.len() && self.scene.holds(&atom, self.now())? {
                return Ok(Some(atom));
            }
        }
        Ok(None)
    }

    fn such(&mut self, np: &Np, predicate: &Pred) -> Meant<Vec<Value>> {
        self.survey_about(np, Some(predicate))?;
        if let Some(each) = self.distributive.take() {
            return refuse(format!(
                "I can't answer for \"{}\". Please ask of one at a time.",
                each.text
            ));
        }
        self.found.clear();
        let all = self.things(np, &Value::None)?;
        self.select(np, &all, predicate, View::Now)
    }

    /// A reply whose topic is some things.
    fn about(&mut self, things: Vec<Value>, text: &str) -> Said {
        let event = self.take_found().last().map(|last| (last.tense, last.node));
        let group = (!things.is_empty()).then(|| things.clone());
        let things =
            if things.len() == 1 { things } else { [&self.mentioned[..], &things].concat() };
        Said { things, group, event, ..Said::text(format!("{}.", capitalised(text))) }
    }

    /// Whether a surveyed clause is true; and "yes" or "no", with the things that make it so.
    pub(super) fn verdict(&mut self, clause: &Pred) -> Meant<(bool, Said)> {
        self.found.clear();
        let is_true = self.is_true(clause)?;
        let event =
            self.take_found().first().filter(|_| is_true).map(|first| (first.tense, first.node));
        let short = if is_true { "Yes" } else { "No" };
        let plain = Said { event, ..Said::text(format!("{short}.")) };
        let Some((np, is_subject)) = open_phrase(clause).filter(|each| !self.is_dependent(each.0))
        else {
            return Ok((is_true, plain));
        };
        let determiner = np.nominal().map_or(Determiner::Some, |own| own.determiner);
        let is_count = matches!(determiner, Determiner::Count(..));
        // Things that held at different times cannot be listed as holding together.
        let is_spread = matches!(**clause, Predicate::Timed(..))
            && is_count
            && self.then.as_ref().is_none_or(|then| then.moment.is_none());
        let wants_examples =
            is_count || is_true != matches!(determiner, Determiner::Every | Determiner::No);
        if is_spread || !wants_examples {
            return Ok((is_true, plain));
        }
        let mut examples = Vec::new();
        for thing in self.things(np, &Value::None)?.iter() {
            self.pins.insert(np.id(), thing.clone());
            let holds = self.is_true(clause);
            self.pins.remove(&np.id());
            examples.extend((holds? != (determiner == Determiner::Every)).then(|| thing.clone()));
        }
        let (list, number) = (self.voice().list(&examples)?, spell(examples.len()));
        let is_short = !is_true
            && matches!(
                determiner,
                Determiner::Count(Comparison::GreaterEqual | Comparison::Greater, _)
            );
        let text = match (determiner, examples.len()) {
            (_, 0) if is_count => format!("{short}, none of them."),
            (_, 0) => return Ok((is_true, plain)),
            (Determiner::Every, _) => format!("No, not {list}."),
            (Determiner::No, _) => format!(
                "That is not so: there {} {list}.",
                if examples.len() == 1 { "is" } else { "are" }
            ),
            _ if np.text.is_empty()
                && matches!(np.nominal(), Some(Nominal { head: Head::Anyone, .. })) =>
            {
                format!("Yes, by {list}.")
            }
            (_, 1) if is_true => format!("Yes, {list}."),
            _ => {
                format!("{short}, {}{number} of them: {list}.", if is_short { "only " } else { "" })
            }
        };
        let parts = if is_subject && examples.len() == 1 {
            [&examples, &self.mentioned]
        } else {
            [&self.mentioned, &examples]
        };
        let things = parts.map(Vec::as_slice).concat();
        Ok((
            is_true,
            Said { things, group: Some(examples).filter(|all| !all.is_empty()), text, ..plain },
        ))
    }

    fn identify(&mut self, np: &Np) -> Meant<Said> {
        self.survey_about(np, None)?;
        let things = self.things(np, &Value::None)?.to_vec();
        let (lexicon, mut voice) = (&self.scene.lexicon, self.voice());
        let text = match (np.nominal(), &things[..]) {
            (Some(Nominal { head: Head::Of(word, _), .. }), _) => {
                let values = things.iter().map(|value| voice.value(value, &lexicon[*word].measure));
                join_and(values.collect::<Result<Vec<_>, _>>()?)
            }
            (
                Some(Nominal {
                    head: Head::Noun(noun), filters, determiner: Determiner::Some, ..
                }),
                _,
            ) if filters.is_empty() && matches!(lexicon[*noun].sense(), Sense::Defined(_)) => {
                let Sense::Defined(meaning) = lexicon[*noun].sense() else {
                    return refuse("I don't know.");
                };
                format!(
                    "{} is {}",
                    with_article(&lexicon[*noun].phrase),
                    turned_round(&meaning.text)
                )
            }
            (Some(nominal), []) => return refuse(self.absence(np, nominal)?),
            (_, [one]) if *one == lexicon.agent => {
                "I am the agent in this world. Say \"help\" to hear what I can do".into()
            }
            (Some(Nominal { head: Head::Name(_), .. }), [one]) => voice.described(one)?,
            _ => voice.list(&things)?,
        };
        Ok(self.about(things, &text))
    }

    /// The state that a question of one time is about, and words that say which if it did not.
    fn state_at(&mut self, time: &Time) -> Meant<(State, &'static str)> {
        if time.tense == Tense::Present {
            return Ok((self.now().clone(), ""));
        }
        self.earlier = self.mentioned.clone();
        self.is_unsure |= self.actor.senses.has_doubts;
        let stretch = self.stretch(time)?;
        let (moment, words) = match (stretch.moment, time.period.as_deref(), time.tense) {
            (Some(moment), ..) => (moment, ""),
            (None, None | Some(Period::Ever), Tense::Past) => (0, "at the start, "),
            (None, None | Some(Period::Ever), _) => {
                (stretch.episodes.end, "when I have done all that I plan to, ")
            }
            _ => (stretch.episodes.end, "at the end of that time, "),
        };
        Ok((self.timeline(time.tense).state(moment), words))
    }

    /// One answer for each thing of a phrase. `of` gives it both short and as a clause.
    fn for_each(
        &mut self,
        np: &Np,
        time: &Time,
        of: impl Fn(&mut Self, &Value, &State) -> Meant<[String; 2]>,
    ) -> Meant<Said> {
        self.survey_about(np, None)?;
        let (things, (state, when)) = (self.things(np, &Value::None)?, self.state_at(time)?);
        if let Some(nominal) = np.nominal().filter(|_| things.is_empty()) {
            return refuse(self.absence(np, nominal)?);
        }
        let is_one = things.len() == 1 && !np.is_open();
        let answers = things
            .iter()
            .map(|thing| of(self, thing, &state).map(|both| both[usize::from(!is_one)].clone()));
        let text = answers.collect::<Meant<Vec<_>>>()?.join("; ");
        Ok(self.about(things.to_vec(), &format!("{when}{text}")))
    }

    fn values(&mut self, word: WordId, np: &Np, time: &Time) -> Meant<Said> {
        self.words.push(word);
        self.for_each(np, time, |reading, thing, state| {
            let (own, mut voice) = (&reading.scene.lexicon[word], reading.voice());
            let atom = Atom::new(word, [thing.clone()]);
            if time.tense == Tense::Present && !reading.weigh(&atom)? {
                return Ok([
                    "I don't know".into(),
                    format!("of {}, I don't know", voice.thing(thing)?),
                ]);
            }
            let Some(value) = reading.scene.value(word, &atom.arguments, state)? else {
                let what = if own.kind == WordKind::Scale { "such measure" } else { &own.phrase };
                return refuse(format!("I know of no {what} for {}.", voice.thing(thing)?));
            };
            let text = if value == Value::None {
                "none".into()
            } else {
                voice.value(&value, &own.measure)?
            };
            Ok([text.clone(), format!("{}, {text}", voice.thing(thing)?)])
        })
    }

    fn places(&mut self, np: &Np, time: &Time) -> Meant<Said> {
        let is_now = time.tense == Tense::Present;
        self.for_each(np, time, |reading, thing, state| {
            let mut voice = reading.voice();
            let unknown = format!("I don't know where {} is", voice.thing(thing)?)
                .replace("where me is", "where I am");
            let Some(claim) = voice.whereabouts(thing, state)? else {
                return Ok([unknown.clone(), unknown]);
            };
            if is_now && !reading.weigh(&claim.atom)? {
                return Ok([unknown.clone(), unknown]);
            }
            let place = claim.place(is_now);
            Ok([
                place.clone(),
                if is_now { claim.clause("") } else { format!("{}, {place}", voice.thing(thing)?) },
            ])
        })
    }

    /// Where everything is, and whatever else can change.
    fn overview(&mut self) -> Meant<Said> {
        let (scene, mut voice, mut facts) = (self.scene, self.voice(), Vec::new());
        for thing in [&scene.lexicon.agent].into_iter().chain(&scene.things) {
            if let Some(claim) = voice
                .whereabouts(thing, self.now())?
                .filter(|claim| scene.lexicon[claim.atom.word].varies)
                && self.weigh(&claim.atom)?
            {
                facts.push(claim.clause(""));
            }
        }
        if facts.is_empty() {
            let known = (0..scene.model.slots.len())
                .filter(|slot| !self.actor.senses.unknown.contains_key(slot));
            let show = |slot| {
                format!(
                    "{} is {}",
                    scene.model.slot_name(slot),
                    scene.model.show_slot(slot, &self.now()[slot])
                )
            };
            return Ok(Said::text(format!("I know that {}.", join_and(known.map(show)))));
        }
        Ok(Said::text(format!("{}.", capitalised(&facts.join("; ")))))
    }
}
