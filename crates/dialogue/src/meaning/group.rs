//! Groups, such as stacks, and nouns that the user has defined: finding them, and building them.

use polya_model::{Comparison, Value};

use super::{Meant, Reading, View, refuse};
use crate::formula::{Atom, Formula, combinations, permutations};
use crate::lexicon::{Sense, WordId};
use crate::syntax::{Determiner, Junction, Nominal, Np, Predicate, Reference};

/// The most ways to build a group that one goal lists.
const MOST_WAYS: usize = 720;

impl Reading<'_, '_> {
    /// What can be in a group: the first argument of the link's first line.
    fn members(&self, link: WordId) -> Vec<Value> {
        self.scene.lexicon[link].cases[0].sorts[0].values(&self.scene.model).unwrap_or_default()
    }

    /// Each longest run of two or more things in which every one is linked to the one before.
    pub(super) fn chains(&mut self, link: WordId) -> Meant<Vec<Value>> {
        let members = self.members(link);
        let mut below: Vec<Option<usize>> = vec![None; members.len()];
        for (upper, own) in members.iter().enumerate() {
            for (lower, other) in members.iter().enumerate() {
                if self.atom(Atom::new(link, [own.clone(), other.clone()]), View::Now)?.is_true() {
                    below[upper] = Some(lower);
                }
            }
        }
        let tops =
            (0..members.len()).filter(|&at| below[at].is_some() && !below.contains(&Some(at)));
        let chain = |top: usize| {
            let down: Vec<_> =
                std::iter::successors(Some(top), |&at| below[at]).take(members.len()).collect();
            Value::list(down.into_iter().rev().map(|at| members[at].clone()))
        };
        Ok(tops.map(chain).collect())
    }

    /// Each set of things that would do for a phrase.
    fn selections(&mut self, np: &Np) -> Meant<Vec<Vec<Value>>> {
        let mut all = match (&np.kind, np.nominal().map(|own| own.determiner)) {
            (Reference::Join(Junction::Or, parts), _) => {
                parts.iter().map(|part| self.selections(part)).collect::<Meant<Vec<_>>>()?.concat()
            }
            (Reference::Join(Junction::And, parts), _) => {
                let mut all = vec![Vec::new()];
                for part in parts {
                    let more = self.selections(part)?;
                    let pairs = all.iter().flat_map(|old| more.iter().map(move |new| (old, new)));
                    let apart =
                        pairs.filter(|(old, new)| !new.iter().any(|thing| old.contains(thing)));
                    all = apart
                        .map(|(old, new)| [&old[..], new].concat())
                        .take(MOST_WAYS + 1)
                        .collect();
                }
                all
            }
            (Reference::Join(..), _)
            | (
                _,
                Some(
                    Determiner::No | Determiner::Count(Comparison::Less | Comparison::LessEqual, _),
                ),
            ) => {
                return refuse(format!("I can't build anything of \"{}\".", np.text));
            }
            (_, determiner) => {
                let things = self.things(np, &Value::None)?;
                let size = match determiner {
                    Some(Determiner::Count(Comparison::Greater, number)) => {
                        number.saturating_add(1)
                    }
                    Some(Determiner::Count(_, number)) => number,
                    Some(Determiner::Some | Determiner::Any | Determiner::Bare) => {
                        1 + usize::from(np.nominal().is_some_and(|own| own.is_plural))
                    }
                    _ => things.len(),
                };
                if size > things.len() {
                    return refuse(format!("There are too few things for \"{}\".", np.text));
                }
                combinations(&things, size, MOST_WAYS + 1)
            }
        };
        self.is_partial |= all.len() > MOST_WAYS;
        all.truncate(MOST_WAYS);
        Ok(all)
    }

    /// That some things for the phrase form a group, in any order.
    pub(super) fn arrangements(&mut self, group: WordId, np: &Np) -> Meant<Formula> {
        let Sense::Chain(link) = *self.scene.lexicon[group].sense() else {
            return Ok(Formula::Fixed(false));
        };
        let mut selections = self.selections(np)?;
        if selections.iter().any(|members| members.len() < 2) {
            return refuse(format!(
                "A {} takes at least two things.",
                self.scene.lexicon[group].phrase
            ));
        }
        let possible = self.members(link);
        selections.retain(|members| members.iter().all(|member| possible.contains(member)));
        let (share, mut ways) = (MOST_WAYS / selections.len().max(1), Vec::new());
        for members in selections {
            let mut orders = permutations(&members, share + 1);
            self.is_partial |= orders.len() > share;
            orders.truncate(share);
            ways.extend(orders.into_iter().map(|order| Formula::Atom(Atom::new(group, order))));
        }
        Ok(Formula::any(ways))
    }

    /// A phrase's noun, with the user's definitions spelled out, and all that is said of it.
    fn unfolded(&self, np: &Np, nominal: &Nominal) -> (Option<WordId>, Vec<crate::syntax::Pred>) {
        let noun = self.noun(np, nominal);
        match noun.map(|noun| self.scene.lexicon[noun].sense()) {
            Some(Sense::Defined(meaning)) => {
                let (noun, filters) =
                    self.unfolded(meaning, meaning.nominal().expect("a definition is a nominal"));
                (noun, [filters, nominal.filters.clone()].concat())
            }
            _ => (noun, nominal.filters.clone()),
        }
    }

    /// "Build a ...".
    pub(super) fn construction(&mut self, np: &Np, view: View<'_>) -> Meant<Formula> {
        let Some(nominal) = np.nominal() else {
            return refuse("I can build only one kind of thing at a time.");
        };
        let (noun, filters) = self.unfolded(np, nominal);
        let group =
            noun.filter(|&noun| matches!(self.scene.lexicon[noun].sense(), Sense::Chain(_)));
        let number = match nominal.determiner {
            Determiner::Count(Comparison::GreaterEqual, number) => number,
            Determiner::Some | Determiner::Any => 1,
            _ if matches!(view, View::During(_)) => 1,
            _ => return refuse(format!("I don't know how to build \"{}\".", np.text)),
        };
        match (group, &filters.iter().map(|filter| &**filter).collect::<Vec<_>>()[..], view) {
            (Some(group), [Predicate::Comprises(members)], View::Goal) if number == 1 => {
                self.arrangements(group, members)
            }
            (Some(group), _, View::During(stretch)) => {
                let (timeline, mut nodes) = (self.timeline(stretch.tense), Vec::new());
                for &node in self.doings(&Atom::new(group, []), stretch.tense)?.iter() {
                    let crate::memory::Purpose::Request(stage) = &timeline.nodes[node].purpose
                    else {
                        continue;
                    };
                    let mut built: Vec<_> = stage
                        .literals
                        .iter()
                        .map(|each| Value::list(each.0.arguments.clone()))
                        .collect();
                    for filter in &filters {
                        built = self.select(np, &built, filter, View::Now)?;
                    }
                    nodes.extend((!built.is_empty()).then_some(node));
                }
                Ok(self.among(&nodes, stretch))
            }
            (Some(group), ..) => {
                let name = &self.scene.lexicon[group].phrase;
                refuse(format!(
                    "I can build one {name} at a time, if you say just what it is to be made of."
                ))
            }
            (None, _, View::Goal) => {
                let things = self.scene.things.iter();
                let ways: Meant<Vec<_>> =
                    things.map(|thing| self.fitting(np, nominal, thing, view)).collect();
                Ok(Formula::at_least(number, ways?))
            }
            _ => refuse(format!("I keep no record of building \"{}\". Ask what I did.", np.text)),
        }
    }
}
