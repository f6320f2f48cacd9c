//! From predicates and quantifiers to formulas.

use std::rc::Rc;

use polya_base::Number;
use polya_model::{Comparison, Measure, Value, WordKind};

use super::{Meant, Reading, View, refuse};
use crate::agent::Sought;
use crate::formula::{Atom, Formula, Test};
use crate::lexicon::{Sense, WordId};
use crate::scene::compares;
use crate::syntax::{Determiner, Head, Junction, Np, Pred, Predicate, Reference};

type Each<'f, R> = &'f mut dyn FnMut(&mut R, &Value) -> Meant<Formula>;

fn join(junction: Junction, parts: Vec<Formula>) -> Formula {
    match junction {
        Junction::And => Formula::all(parts),
        Junction::Or => Formula::any(parts),
        Junction::Nor => Formula::any(parts).not_if(true),
    }
}

impl Reading<'_, '_> {
    pub fn is_true(&mut self, clause: &Pred) -> Meant<bool> {
        let agent = self.scene.lexicon.agent.clone();
        Ok(self.formula(clause, &agent, View::Now)?.is_true())
    }

    pub fn formula(&mut self, predicate: &Pred, subject: &Value, view: View<'_>) -> Meant<Formula> {
        let scene = self.scene;
        match &**predicate {
            Predicate::Exists => Ok(Formula::Fixed(true)),
            Predicate::Holds(word, arguments) => {
                self.spread(arguments, subject, view, Vec::new(), &mut |own, all| {
                    own.atom(Atom::new(*word, all), view)
                })
            }
            Predicate::Is(comparison, np) => {
                // In a goal, "is a ..." can be made true by what describes the noun.
                if let Some(nominal) = np
                    .nominal()
                    .filter(|own| own.determiner == Determiner::Some && !matches!(view, View::Now))
                {
                    return self.fitting(np, nominal, subject, view);
                }
                if matches!(&np.kind, Reference::Amount(_, dimension) if !dimension.is_pure())
                    && matches!(subject, Value::Object(_))
                {
                    return refuse(format!("Please say what measure is to be {}.", np.text));
                }
                let is_value = np
                    .nominal()
                    .is_some_and(|own| matches!(own.head, Head::Name(_) | Head::Of(..)));
                self.quantify(np, subject, view, &mut |own, other| {
                    let is_thing = |value| scene.things.contains(value);
                    *own.fitted.entry(None).or_default() |=
                        !is_value || is_thing(subject) == is_thing(other);
                    Ok(Formula::Fixed(compares(subject, *comparison, other)))
                })
            }
            Predicate::Compare(word, comparison, np) => {
                self.compare(*word, *comparison, np, subject, view)
            }
            Predicate::Outnumbers(first, comparison, second) => {
                let [first, second] = [first, second]
                    .map(|np| self.things(np, subject).map(|all| Value::number(all.len())));
                Ok(Formula::Fixed(compares(&first?, *comparison, &second?)))
            }
            Predicate::Like(word, np) => self.quantify(np, subject, view, &mut |own, other| {
                if other == subject {
                    return Ok(Formula::Fixed(false));
                }
                let test =
                    Test { comparison: Comparison::Equal, value: other.clone(), of_other: true };
                own.atom(Atom { test: Some(test), ..Atom::new(*word, [subject.clone()]) }, view)
            }),
            Predicate::Typical(word, is_more) => {
                let values = scene
                    .sort(*word, 0)
                    .into_iter()
                    .map(|thing| scene.value(*word, &[thing], self.now()));
                let values: Vec<_> = values.collect::<Result<_, _>>()?;
                let add = |sum: Number, value: &Option<Value>| {
                    if let Some(Value::Number(own)) = value { sum.checked_add(*own) } else { None }
                };
                let mean = values
                    .iter()
                    .try_fold(Number::ZERO, add)
                    .and_then(|sum| sum.checked_div(values.len().into()));
                let comparison = if *is_more { Comparison::Greater } else { Comparison::Less };
                let test = Test {
                    comparison,
                    value: mean.map_or(Value::None, Value::Number),
                    of_other: false,
                };
                self.atom(Atom { test: Some(test), ..Atom::new(*word, [subject.clone()]) }, view)
            }
            Predicate::Comprises(np) => {
                let members = if let Value::List(members) = subject { Some(members) } else { None };
                *self.fitted.entry(None).or_default() |= members.is_some();
                let Some(members) = members else { return Ok(Formula::Fixed(false)) };
                self.quantify(np, subject, view, &mut |_, thing| {
                    Ok(Formula::Fixed(members.contains(thing)))
                })
            }
            Predicate::Does { is_passive: false, .. }
            | Predicate::Builds(_)
            | Predicate::DoesThat
                if *subject != scene.lexicon.agent =>
            {
                Ok(Formula::Fixed(false))
            }
            Predicate::Does { word, arguments, .. } => match (scene.lexicon[*word].kind, view) {
                (WordKind::Group, View::Goal) => self.arrangements(*word, &arguments[0]),
                _ => self.spread(arguments, subject, view, Vec::new(), &mut |own, all| {
                    own.deed(Atom::new(*word, all), view)
                }),
            },
            Predicate::Builds(np) => self.construction(np, view),
            Predicate::DoesThat => self.that_deed(view),
            Predicate::Asked(deed) if *subject == scene.lexicon.user => self.was_asked(deed),
            Predicate::Asked(_) => Ok(Formula::Fixed(false)),
            Predicate::Not(inner) => {
                // What has no support is neither as wide as its support, nor not as wide.
                let outer = std::mem::take(&mut self.is_lacking);
                let formula =
                    self.denying(true, |own| own.formula(inner, subject, view))?.not_if(true);
                let is_lacking = std::mem::replace(&mut self.is_lacking, outer);
                Ok(if is_lacking { Formula::Fixed(false) } else { formula })
            }
            Predicate::Join(junction, all) => {
                let mut parts = Vec::new();
                for each in all {
                    parts.push(self.formula(each, subject, view)?);
                    if parts.last() == Some(&Formula::Fixed(*junction != Junction::And)) {
                        break;
                    }
                }
                Ok(join(*junction, parts))
            }
            Predicate::Clause(np, inner) => {
                self.quantify(np, subject, view, &mut |own, thing| own.formula(inner, thing, view))
            }
            Predicate::Topic(np, inner) => {
                self.quantify(np, subject, view, &mut |own, _| own.formula(inner, subject, view))
            }
            Predicate::Gapped(inner) => {
                let outer = std::mem::replace(&mut self.gap, subject.clone());
                let formula = self.formula(inner, subject, view);
                self.gap = outer;
                formula
            }
            Predicate::Timed(..) if matches!(view, View::Told) => Ok(Formula::Fixed(false)),
            Predicate::Timed(_, inner) => {
                let stretch = self.stretches[&(Rc::as_ptr(predicate) as usize)].clone();
                Ok(Formula::Fixed(self.held(inner, subject, &stretch)?))
            }
            Predicate::Possible(inner) => {
                let goal = self.formula(inner, subject, View::Goal)?;
                match self.actor.errands.planner.seek(
                    scene,
                    &self.actor.now.prospect(),
                    &goal,
                    &[],
                    &[],
                )? {
                    Sought::Plan(_) => Ok(Formula::Fixed(true)),
                    Sought::Impossible if !self.is_partial => Ok(Formula::Fixed(false)),
                    _ => refuse("I don't know: I found no way, but I could not try them all."),
                }
            }
        }
    }

    fn denying<T>(&mut self, denies: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        self.is_denied ^= denies;
        let result = read(self);
        self.is_denied ^= denies;
        result
    }

    /// That a thing fits an indefinite phrase, with the phrase's clauses taken in this view.
    pub(super) fn fitting(
        &mut self,
        np: &Np,
        nominal: &crate::syntax::Nominal,
        thing: &Value,
        view: View<'_>,
    ) -> Meant<Formula> {
        let mut parts = Vec::new();
        match self.noun(np, nominal).map(|noun| (noun, self.scene.lexicon[noun].sense())) {
            Some((_, Sense::Defined(meaning))) => {
                let inner = meaning.nominal().expect("a definition is a nominal");
                parts.push(self.fitting(meaning, inner, thing, view)?);
            }
            Some((noun, Sense::Def(_) | Sense::Told)) => {
                parts.push(self.atom(Atom::new(noun, [thing.clone()]), view)?)
            }
            _ => {
                let bare = crate::syntax::Nominal { filters: Vec::new(), ..nominal.clone() };
                parts.push(Formula::Fixed(self.extension(np, &bare, thing)?.contains(thing)));
            }
        }
        self.bound.push((np.id(), thing.clone()));
        let filters: Meant<Vec<_>> =
            nominal.filters.iter().map(|filter| self.formula(filter, thing, view)).collect();
        self.bound.pop();
        Ok(Formula::all(parts.into_iter().chain(filters?)))
    }

    fn compare(
        &mut self,
        word: WordId,
        comparison: Comparison,
        np: &Np,
        subject: &Value,
        view: View<'_>,
    ) -> Meant<Formula> {
        let (scene, own) = (self.scene, &self.scene.lexicon[word]);
        let atom = |value, of_other| Atom {
            test: Some(Test { comparison, value, of_other }),
            ..Atom::new(word, [subject.clone()])
        };
        if let Reference::Amount(number, dimension) = &np.kind {
            let wanted = if let Measure::Of(wanted) = &own.measure {
                wanted.clone()
            } else {
                Default::default()
            };
            // A plain number is in the unit that replies use.
            let unit = scene.model.display_unit(&wanted).filter(|_| dimension.is_pure());
            let Some(number) = number
                .checked_mul(unit.as_ref().map_or(Number::ONE, |unit| unit.size))
                .filter(|_| unit.is_some() || wanted == *dimension)
            else {
                return refuse(format!("I can't measure \"{}\" by \"{}\".", own.phrase, np.text));
            };
            return self.atom(atom(Value::Number(number), false), view);
        }
        let is_numeric = matches!(
            scene.value(word, std::slice::from_ref(subject), self.now())?,
            Some(Value::Number(_))
        );
        self.quantify(np, subject, view, &mut |reading, other| {
            let is_rival = !matches!(other, Value::Number(_)) && scene.fits(word, 0, other);
            reading.atom(atom(other.clone(), is_rival && is_numeric), view)
        })
    }

    /// Quantifies over each argument in turn.
    fn spread(
        &mut self,
        arguments: &[Np],
        subject: &Value,
        view: View<'_>,
        chosen: Vec<Value>,
        then: &mut dyn FnMut(&mut Self, Vec<Value>) -> Meant<Formula>,
    ) -> Meant<Formula> {
        let Some((first, rest)) = arguments.split_first() else { return then(self, chosen) };
        if let [wide] = rest
            && wide.outscopes(first)
            && !self.dependent.contains(&wide.id())
        {
            return self.quantify(wide, subject, view, &mut |own, second| {
                own.quantify(first, subject, view, &mut |own, first| {
                    then(own, [&chosen[..], &[first.clone(), second.clone()]].concat())
                })
            });
        }
        let rival = chosen.first().unwrap_or(subject).clone();
        let is_own =
            |np: &Np| matches!(np.kind, Reference::Subject) || self.dependent.contains(&np.id());
        let about = if is_own(first) { subject } else { &rival };
        self.quantify(first, about, view, &mut |own, thing| {
            own.spread(
                rest,
                subject,
                view,
                [&chosen[..], std::slice::from_ref(thing)].concat(),
                then,
            )
        })
    }

    pub(super) fn quantify(
        &mut self,
        np: &Np,
        subject: &Value,
        view: View<'_>,
        each: Each<'_, Self>,
    ) -> Meant<Formula> {
        if let Reference::Join(junction, all) = &np.kind {
            let parts: Meant<Vec<_>> =
                all.iter().map(|part| self.quantify(part, subject, view, each)).collect();
            return Ok(join(*junction, parts?));
        }
        let things = self.things(np, subject)?;
        let nominal = np.nominal().filter(|_| !self.pins.contains_key(&np.id()));
        self.is_lacking |= things.is_empty() && nominal.is_some_and(|own| own.is_definite());
        let determiner = match (nominal, view) {
            (None, _) => Determiner::Every,
            (Some(own), _) if own.is_any && self.is_denied => Determiner::Some,
            (Some(own), View::Told)
                if matches!(own.determiner, Determiner::Bare | Determiner::Any) =>
            {
                Determiner::Every
            }
            (Some(own), _) if own.is_definite() && own.is_plural && !things.is_empty() => {
                Determiner::Every
            }
            (Some(own), _) if own.is_definite() => Determiner::Some,
            (Some(own), _) => own.determiner,
        };
        self.has_counted |= matches!(determiner, Determiner::Count(..));
        let denies = np.nominal().is_some_and(|own| own.determiner == Determiner::No);
        let is_other = nominal.is_some_and(|own| own.is_any || own.is_other && !own.is_definite());
        let is_existential = matches!(
            determiner,
            Determiner::Some | Determiner::Any | Determiner::Bare | Determiner::No
        );
        // Every deed is looked at, so that the first or the last can be spoken of.
        let decisive = (!matches!(view, View::During(_))
            && (is_existential || determiner == Determiner::Every))
            .then_some(Formula::Fixed(is_existential));
        let mut parts = Vec::new();
        for thing in things.iter().filter(|thing| !is_other || *thing != subject) {
            self.bound.push((np.id(), thing.clone()));
            let part = self.denying(denies, |own| each(own, thing));
            self.bound.pop();
            parts.push(part?);
            if parts.last() == decisive.as_ref() {
                break;
            }
        }
        let more_than = |number: usize, parts: &[Formula]| {
            Formula::at_least(number.saturating_add(1), parts.to_vec())
        };
        Ok(match determiner {
            Determiner::Every => Formula::all(parts),
            Determiner::No => Formula::any(parts).not_if(true),
            Determiner::Count(Comparison::Greater, number) => more_than(number, &parts),
            Determiner::Count(Comparison::LessEqual, number) => {
                more_than(number, &parts).not_if(true)
            }
            Determiner::Count(Comparison::Less, number) => {
                Formula::at_least(number, parts).not_if(true)
            }
            Determiner::Count(Comparison::Equal, number) => Formula::all([
                more_than(number, &parts).not_if(true),
                Formula::at_least(number, parts),
            ]),
            Determiner::Count(_, number) => Formula::at_least(number, parts),
            _ => Formula::any(parts),
        })
    }

    /// Notes that the answer rests on an atom's value now. False if that value is only a guess.
    pub fn weigh(&mut self, atom: &Atom) -> Meant<bool> {
        let senses = &self.actor.senses;
        if !senses.has_doubts {
            return Ok(true);
        }
        let slots = self.scene.slots(atom);
        self.is_unsure |= senses.doubts(&slots);
        let mut is_known = true;
        for &slot in
            slots.iter().flat_map(|slots| senses.unknown.range(slots.clone())).map(|each| each.0)
        {
            let key = self.scene.model.entry(slot).1;
            let is_about = |things: &[Value]| key.iter().all(|each| things.contains(each));
            if is_about(&self.mentioned) && is_about(&atom.arguments) {
                return refuse("I don't know.");
            }
            is_known &= !is_about(&atom.arguments);
        }
        Ok(is_known)
    }

    pub fn atom(&mut self, mut atom: Atom, view: View<'_>) -> Meant<Formula> {
        let (scene, word) = (self.scene, &self.scene.lexicon[atom.word]);
        if let Some(at) = atom.arguments.iter().position(|each| matches!(each, Value::List(_))) {
            // A group is where its lowest member is.
            match atom.arguments[at].items().and_then(<[Value]>::first) {
                Some(lowest) if at == 0 && word.kind == WordKind::Preposition => {
                    atom.arguments[0] = lowest.clone()
                }
                _ if word.kind == WordKind::Verb => {}
                _ => return refuse("I can't tell that of a group of things, only of its members."),
            }
        }
        let fits = scene.case(atom.word, &atom.arguments).is_some();
        *self.fitted.entry(Some(atom.word)).or_default() |= fits;
        if !fits && self.misfit.is_none() {
            let mut arguments = atom.arguments.iter().enumerate();
            self.misfit = arguments
                .find(|(at, thing)| !scene.fits(atom.word, *at, thing))
                .map(|each| each.1.clone());
        }
        let is_open = match view {
            View::Goal => word.varies || scene.is_step(atom.word),
            View::Told => word.varies || matches!(word.sense(), Sense::Told),
            _ => false,
        };
        Ok(match view {
            _ if !fits => Formula::Fixed(false),
            _ if is_open => Formula::Atom(atom),
            View::During(stretch) if word.varies => {
                Formula::Fixed(self.ever(&Formula::Atom(atom), stretch)?)
            }
            _ => Formula::Fixed(self.weigh(&atom)? && scene.holds(&atom, self.now())?),
        })
    }
}
