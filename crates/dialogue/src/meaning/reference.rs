//! What noun phrases stand for.

use std::rc::Rc;

use polya_model::{Value, WordKind};

use super::{Meant, Reading, Trouble, View, refuse};
use crate::english::{spell, turned_round};
use crate::formula::Atom;
use crate::lexicon::{Sense, WordId};
use crate::syntax::{Determiner, Head, Nominal, Np, Pred, Predicate, Reference};

/// Where in the sentence the survey is.
#[derive(Clone, Default)]
struct Place {
    /// The subjects and the nouns being described, the outermost first.
    around: Vec<Np>,
    /// The phrase of a "find ... and".
    topic: Option<Np>,
    /// Whether this is inside another noun phrase.
    is_embedded: bool,
    is_displaced: bool,
    /// The word and position of the argument that this is.
    role: Option<(WordId, usize)>,
}

impl Reading<'_, '_> {
    pub fn survey(&mut self, predicate: &Pred) -> Meant<()> {
        self.survey_predicate(predicate, &Place::default())
    }

    /// Surveys a question's phrase, and what is asked of it.
    pub fn survey_about(&mut self, np: &Np, predicate: Option<&Pred>) -> Meant<()> {
        self.survey_phrase(np, &Place::default())?;
        let place = Place { around: vec![np.clone()], ..Place::default() };
        predicate.map_or(Ok(()), |predicate| self.survey_predicate(predicate, &place))
    }

    fn survey_predicate(&mut self, predicate: &Pred, place: &Place) -> Meant<()> {
        let role = |word: &WordId, at| Place { role: Some((*word, at)), ..place.clone() };
        let plain = Place { role: None, ..place.clone() };
        match &**predicate {
            Predicate::Exists | Predicate::Typical(..) | Predicate::DoesThat => {}
            Predicate::Holds(word, arguments) | Predicate::Does { word, arguments, .. } => {
                self.words.push(*word);
                for (at, np) in arguments.iter().enumerate() {
                    self.survey_phrase(np, &role(word, at))?;
                }
            }
            Predicate::Compare(word, _, np) | Predicate::Like(word, np) => {
                self.words.push(*word);
                self.survey_phrase(np, &plain)?;
            }
            Predicate::Is(_, np) | Predicate::Comprises(np) => self.survey_phrase(np, &plain)?,
            Predicate::Outnumbers(first, _, second) => {
                [first, second].into_iter().try_for_each(|np| self.survey_phrase(np, &plain))?
            }
            Predicate::Builds(np) => {
                self.survey_phrase(np, &Place { is_displaced: false, ..plain })?
            }
            Predicate::Not(inner) | Predicate::Gapped(inner) | Predicate::Asked(inner) => {
                self.survey_predicate(inner, place)?
            }
            Predicate::Join(_, all) => {
                self.junctions.push(self.sketch(predicate));
                for each in all {
                    self.survey_predicate(each, place)?;
                    self.end_clause(place);
                }
            }
            Predicate::Clause(np, inner) => {
                self.survey_phrase(np, &plain)?;
                let around = [&place.around[..], std::slice::from_ref(np)].concat();
                self.survey_predicate(inner, &Place { around, ..plain })?;
            }
            Predicate::Topic(np, inner) => {
                self.survey_phrase(np, &plain)?;
                self.survey_predicate(inner, &Place { topic: Some(np.clone()), ..plain })?;
            }
            Predicate::Possible(inner) => {
                self.survey_predicate(inner, &Place { is_displaced: true, ..plain })?
            }
            Predicate::Timed(time, inner) => {
                self.survey_predicate(inner, &Place { is_displaced: true, ..plain })?;
                self.end_clause(place);
                let stretch = self.stretch(time)?;
                self.stretches.insert(Rc::as_ptr(predicate) as usize, stretch);
            }
        }
        Ok(())
    }

    /// A predicate in words, with brackets that show how its parts are joined.
    fn sketch(&self, predicate: &Pred) -> String {
        let phrase = |word: &WordId| &self.scene.lexicon[*word].phrase;
        match &**predicate {
            Predicate::Join(junction, all) => {
                let parts: Vec<_> = all.iter().map(|part| self.sketch(part)).collect();
                format!("({})", parts.join([" and ", " or ", " nor "][*junction as usize]))
            }
            Predicate::Not(inner) => format!("not {}", self.sketch(inner)),
            Predicate::Holds(word, arguments)
                if matches!(arguments[0].kind, Reference::Subject) =>
            {
                arguments[1..]
                    .iter()
                    .fold(phrase(word).clone(), |text, np| format!("{text} {}", np.text))
            }
            Predicate::Is(_, np) => np.text.clone(),
            _ => "...".into(),
        }
    }

    fn end_clause(&mut self, place: &Place) {
        if !place.is_embedded {
            self.earlier = self.mentioned.clone();
        }
    }

    fn survey_phrase(&mut self, np: &Np, place: &Place) -> Meant<()> {
        self.phrases.push(np.words.clone());
        let nominal = match &np.kind {
            Reference::Pronoun { is_plural } => return self.survey_pronoun(np, *is_plural, place),
            Reference::Join(_, parts) => {
                return parts.iter().try_for_each(|part| self.survey_phrase(part, place));
            }
            Reference::Nominal(nominal) => nominal,
            _ => return Ok(()),
        };
        if !place.is_embedded && np.text.starts_with("each ") {
            self.distributive = Some(np.clone());
        }
        let inside = Place {
            is_embedded: true,
            role: None,
            topic: None,
            is_displaced: false,
            ..place.clone()
        };
        let around = Place {
            around: [&place.around[..], std::slice::from_ref(np)].concat(),
            ..inside.clone()
        };
        match &nominal.head {
            Head::Among(whole) => {
                self.survey_phrase(whole, &Place { is_embedded: place.is_embedded, ..inside })?
            }
            Head::Of(word, owner) => {
                if matches!(owner.kind, Reference::Subject) {
                    self.dependent.insert(np.id());
                }
                self.survey_phrase(
                    owner,
                    &Place {
                        role: Some((*word, 0)),
                        is_embedded: place.is_embedded,
                        ..around.clone()
                    },
                )?;
                if self.dependent.contains(&owner.id()) {
                    self.dependent.insert(np.id());
                }
            }
            Head::One => {
                let noun = self.nouns.last().copied().or(self.discourse.noun);
                self.heads.extend(noun.map(|noun| (np.id(), noun)));
            }
            _ => {}
        }
        if let Some(noun) = self.noun(np, nominal) {
            self.nouns.push(noun);
            let is_made =
                matches!(self.scene.lexicon[noun].sense(), Sense::Defined(_) | Sense::Chain(_));
            if is_made && place.is_displaced && !nominal.is_definite() {
                return refuse(format!("I can pick out \"{}\" only as things are now.", np.text));
            }
            if let Sense::Defined(meaning) = self.scene.lexicon[noun].sense() {
                let (nouns, mentioned) = (self.nouns.clone(), self.mentioned.clone());
                self.survey_phrase(meaning, &Place { is_embedded: true, ..Place::default() })?;
                (self.nouns, self.mentioned) = (nouns, mentioned);
            }
        }
        nominal.filters.iter().try_for_each(|filter| self.survey_predicate(filter, &around))?;
        if self.dependent.contains(&np.id()) {
            return Ok(());
        }
        let mut things = self.extension(np, nominal, &Value::None)?;
        if things.is_empty() && nominal.is_definite() && self.heads.remove(&np.id()).is_some() {
            things = self.extension(np, nominal, &Value::None)?;
        }
        let things = self.presuppose(np, nominal, things, place)?;
        if nominal.is_definite() && !place.is_embedded {
            self.mention(&things);
        }
        if things.is_empty() && !place.is_embedded {
            self.vacant.get_or_insert(np.clone());
        }
        self.sets.insert(np.id(), things.into());
        Ok(())
    }

    fn mention(&mut self, things: &[Value]) {
        match things {
            [one] => self.mentioned.push(one.clone()),
            _ => _ = self.group.get_or_insert(things.to_vec()),
        }
    }

    fn survey_pronoun(&mut self, np: &Np, is_plural: bool, place: &Place) -> Meant<()> {
        if let Some(topic) = &place.topic
            && !self.binders.values().any(|binder| *binder == topic.id())
        {
            self.binders.insert(np.id(), topic.id());
            return Ok(());
        }
        // "A block that is narrower than what supports it": the nearest subject would be "itself".
        let outer = &place.around[..place.around.len().saturating_sub(1)];
        let agrees = |other: &Np| other.nominal().is_some_and(|own| !is_plural || own.is_plural);
        if let Some(at) = (0..outer.len()).rfind(|&at| agrees(&outer[at]) && outer[at].is_open()) {
            self.binders.insert(np.id(), outer[at].id());
            self.dependent.extend(place.around[at + 1..].iter().map(|each| each.id()));
            return Ok(());
        }
        let things = if is_plural {
            self.group.clone().unwrap_or_else(|| self.discourse.group.clone())
        } else {
            let subjects = outer.iter().filter_map(|each| self.sets.get(&each.id()));
            let subjects = subjects.filter(|things| things.len() == 1).map(|things| &things[0]);
            let is_free = |thing: &&Value| !self.mentioned.contains(thing);
            let recent = self.discourse.things.iter().flatten().filter(is_free);
            let mut all: Vec<_> = subjects.chain(&self.earlier).chain(recent).collect();
            let own = place.around.last().and_then(|subject| self.sets.get(&subject.id()));
            all.sort_by_key(|&thing| {
                own.is_some_and(|own| own[..] == *std::slice::from_ref(thing))
            });
            let fits = |thing: &&&Value| {
                place.role.is_none_or(|(word, at)| self.scene.fits(word, at, thing))
            };
            all.iter().find(fits).or(all.first()).map(|&thing| thing.clone()).into_iter().collect()
        };
        if things.is_empty() {
            return refuse(format!("I don't know what you mean by \"{}\".", np.text));
        }
        self.assumed.push((np.text.clone(), things.clone()));
        self.mention(&things);
        self.sets.insert(np.id(), things.into());
        Ok(())
    }

    pub fn noun(&self, np: &Np, nominal: &Nominal) -> Option<WordId> {
        match nominal.head {
            Head::Noun(noun) => Some(noun),
            Head::One => self.heads.get(&np.id()).copied(),
            _ => None,
        }
    }

    /// Narrows what fits a phrase to what it means, or objects to what it takes for granted.
    fn presuppose(
        &mut self,
        np: &Np,
        nominal: &Nominal,
        mut things: Vec<Value>,
        place: &Place,
    ) -> Meant<Vec<Value>> {
        let is_pinned = |thing: &&Value| things.contains(thing);
        if let Some(chosen) = self.pins.get(&np.id()).filter(is_pinned) {
            return Ok(vec![chosen.clone()]);
        }
        let is_value = matches!(nominal.head, Head::Of(..));
        if things.is_empty() && (nominal.is_definite() || nominal.determiner == Determiner::Every) {
            return refuse(self.absence(np, nominal)?);
        }
        let recent = self.mentioned.iter().rev().chain(self.discourse.things.iter().flatten());
        let mut salient: Vec<Value> = Vec::new();
        for thing in recent.filter(|thing| things.contains(thing)) {
            salient.extend((!salient.contains(thing)).then(|| thing.clone()));
        }
        if nominal.is_other
            && (nominal.is_definite() || place.around.iter().all(|each| !each.is_open()))
        {
            things.retain(|thing| Some(thing) != salient.first());
            salient.clear();
        }
        match nominal.determiner {
            Determiner::The(Some(number)) if number != things.len() => {
                let number = spell(things.len());
                refuse(format!("You said \"{}\", but the number of those is {number}.", np.text))
            }
            _ if things.is_empty() && nominal.is_definite() => refuse(self.absence(np, nominal)?),
            Determiner::That
                if nominal.is_plural
                    && self.discourse.group.iter().any(|each| things.contains(each)) =>
            {
                things.retain(|thing| self.discourse.group.contains(thing));
                self.assumed.push((np.text.clone(), things.clone()));
                Ok(things)
            }
            _ if things.len() <= 1 || nominal.is_plural || !nominal.is_definite() => Ok(things),
            _ if is_value && !matches!(&nominal.head, Head::Of(_, owner) if owner.is_open()) => {
                Ok(things)
            }
            Determiner::That if self.skip < salient.len() => {
                self.could_skip |= self.skip + 1 < salient.len();
                self.assumed.push((np.text.clone(), vec![salient[self.skip].clone()]));
                Ok(vec![salient[self.skip].clone()])
            }
            // In "the block on the cube", the outer phrase may settle which cube.
            _ if place.is_embedded
                && nominal.rank.is_none()
                && !place.around.is_empty()
                && self.outer_is_definite(place) =>
            {
                Ok(things)
            }
            _ => {
                let last: Vec<_> = self
                    .discourse
                    .things
                    .first()
                    .into_iter()
                    .flatten()
                    .filter(|each| things.contains(each))
                    .collect();
                match last[..] {
                    [only] if nominal.rank.is_none() && !self.mentioned.contains(only) => {
                        self.assumed.push((np.text.clone(), vec![only.clone()]));
                        Ok(vec![only.clone()])
                    }
                    _ => Err(Trouble::Which(np.clone(), things)),
                }
            }
        }
    }

    fn outer_is_definite(&self, place: &Place) -> bool {
        let is_one = |own: &Nominal| own.is_definite() && !own.is_plural && own.rank.is_none();
        place.around.last().and_then(|np| np.nominal()).is_some_and(is_one)
    }

    /// Says that nothing fits a phrase, and where the nearest thing to it is.
    pub fn absence(&mut self, np: &Np, nominal: &Nominal) -> Meant<String> {
        if let Head::Of(word, owner) = &nominal.head {
            let owner = crate::english::capitalised(&turned_round(&owner.text));
            return Ok(format!("{owner} has no {}.", self.scene.lexicon[*word].phrase));
        }
        let words: Vec<_> = np.text.split(' ').collect();
        let is_determiner = |word: &&&str| {
            [
                "the", "a", "an", "every", "each", "all", "any", "some", "that", "those", "this",
                "these", "both",
            ]
            .contains(word)
        };
        let rest = words[words.iter().take_while(is_determiner).count()..].join(" ");
        let is_plain = !matches!(nominal.head, Head::Among(_) | Head::Name(_) | Head::One)
            && !matches!(nominal.determiner, Determiner::Count(..) | Determiner::The(Some(_)))
            && !rest.contains("'s")
            && !["your", "my", "its", "their", "something", "anything", "everything"]
                .contains(&words[0]);
        let mut reply = match (is_plain, nominal.is_plural) {
            (true, true) => format!("There are no {}.", turned_round(&rest)),
            (true, false) => format!("There is no {}.", turned_round(&rest)),
            _ => format!("Nothing fits \"{}\".", np.text),
        };
        let is_place = |filter: &Pred| matches!(&**filter, Predicate::Holds(word, _) if self.scene.lexicon[*word].kind == WordKind::Preposition);
        if nominal.filters.last().is_some_and(is_place) {
            let filters = nominal.filters[..nominal.filters.len() - 1].to_vec();
            if let [only] =
                &self.extension(np, &Nominal { filters, ..nominal.clone() }, &Value::None)?[..]
            {
                reply.extend(
                    self.voice()
                        .whereabouts(only, self.now())?
                        .map(|place| format!(" {}", place.sentence())),
                );
            }
        }
        Ok(reply)
    }

    /// The things that a phrase ranges over.
    pub fn things(&mut self, np: &Np, subject: &Value) -> Meant<Rc<[Value]>> {
        if let Some(chosen) = self.pins.get(&np.id()) {
            return Ok([chosen.clone()].into());
        }
        if let Some(known) = self.sets.get(&np.id()) {
            return Ok(known.clone());
        }
        let lexicon = &self.scene.lexicon;
        let one = |value: &Value| Ok([value.clone()].into());
        match &np.kind {
            Reference::Agent => one(&lexicon.agent),
            Reference::User => one(&lexicon.user),
            Reference::Subject => one(subject),
            Reference::Gap => one(&self.gap),
            Reference::Amount(number, _) => one(&Value::Number(*number)),
            Reference::Things(things) => Ok(things[..].into()),
            Reference::Pronoun { .. } => {
                let binder = self.binders.get(&np.id());
                match self.bound.iter().rfind(|each| Some(&each.0) == binder) {
                    Some(bound) => one(&bound.1),
                    None => refuse(format!("I don't know what you mean by \"{}\".", np.text)),
                }
            }
            Reference::Join(_, parts) => {
                let mut all = Vec::new();
                for part in parts {
                    all.extend(self.things(part, subject)?.iter().cloned());
                }
                Ok(all.into())
            }
            Reference::Nominal(nominal) => Ok(self.extension(np, nominal, subject)?.into()),
        }
    }

    /// Everything that fits a phrase's noun, adjectives and clauses now.
    pub fn extension(&mut self, np: &Np, nominal: &Nominal, subject: &Value) -> Meant<Vec<Value>> {
        let scene = self.scene;
        let mut things = match (&nominal.head, self.noun(np, nominal)) {
            (_, Some(noun)) => self.instances(noun)?,
            (Head::Name(value), _) => vec![value.clone()],
            (Head::Among(whole), _) => self.things(whole, subject)?.to_vec(),
            (Head::Anyone, _) => {
                [&scene.things[..], &[scene.lexicon.agent.clone(), scene.lexicon.user.clone()]]
                    .concat()
            }
            (Head::Of(word, owner), _) => {
                let mut values = Vec::new();
                for owner in self.things(owner, subject)?.iter() {
                    let atom = Atom::new(*word, [owner.clone()]);
                    self.weigh(&atom)?;
                    match scene.value(*word, &atom.arguments, self.now())? {
                        None | Some(Value::None) => {}
                        Some(Value::Set(items) | Value::List(items)) => {
                            values.extend(items.iter().cloned())
                        }
                        Some(value) => values.extend((!values.contains(&value)).then_some(value)),
                    }
                }
                values
            }
            _ => scene.things.clone(),
        };
        for filter in &nominal.filters {
            things = self.select(np, &things, filter, View::Now)?;
        }
        if let Some((scale, is_greatest)) = nominal.rank {
            if things.iter().any(|thing| matches!(thing, Value::List(_))) {
                return refuse("I can't tell that of a group of things, only of its members.");
            }
            let mut measured = Vec::new();
            for thing in things {
                self.weigh(&Atom::new(scale, [thing.clone()]))?;
                measured.extend(
                    scene
                        .value(scale, std::slice::from_ref(&thing), self.now())?
                        .map(|value| (value, thing)),
                );
            }
            let values = measured.iter().map(|each| each.0.clone());
            let best = if is_greatest { values.max() } else { values.min() };
            things = measured
                .into_iter()
                .filter(|each| Some(&each.0) == best.as_ref())
                .map(|each| each.1)
                .collect();
        }
        Ok(things)
    }

    /// Those of a phrase's things of which a predicate holds.
    pub fn select(
        &mut self,
        np: &Np,
        things: &[Value],
        predicate: &Pred,
        view: View<'_>,
    ) -> Meant<Vec<Value>> {
        let mut chosen = Vec::new();
        for thing in things {
            self.bound.push((np.id(), thing.clone()));
            let truth = self.formula(predicate, thing, view);
            self.bound.pop();
            chosen.extend(truth?.is_true().then(|| thing.clone()));
        }
        Ok(chosen)
    }

    fn instances(&mut self, noun: WordId) -> Meant<Vec<Value>> {
        let (scene, word) = (self.scene, &self.scene.lexicon[noun]);
        match word.sense() {
            Sense::Defined(meaning) => Ok(self.things(meaning, &Value::None)?.to_vec()),
            Sense::Chain(link) => self.chains(*link),
            Sense::Def(_) if !word.varies => Ok(scene.extension(noun)?.to_vec()),
            _ => {
                let all = if matches!(word.sense(), Sense::Told) {
                    scene.things.clone()
                } else {
                    scene.sort(noun, 0)
                };
                let mut instances = Vec::new();
                for thing in all {
                    let truth = self.atom(Atom::new(noun, [thing.clone()]), View::Now)?;
                    instances.extend(truth.is_true().then_some(thing));
                }
                Ok(instances)
            }
        }
    }
}
