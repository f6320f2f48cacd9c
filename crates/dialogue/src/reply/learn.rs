//! Statements: checking them, and learning facts, names and nouns from them.

use polya_model::{State, Stop, Value, WordKind};

use super::{Effect, Said};
use crate::english::{capitalised, with_article};
use crate::formula::Literal;
use crate::lexicon::Sense;
use crate::meaning::{Meant, Reading, View, refuse};
use crate::scene::Scene;
use crate::syntax::{Np, Pred, Predicate};

/// The changes to one of the `free` slots that make a literal true.
pub fn abduce(
    scene: &Scene,
    (atom, truth): &Literal,
    state: &State,
    free: impl Fn(usize) -> bool,
) -> Result<Vec<(usize, Value)>, Stop> {
    let mut slots: Vec<_> =
        scene.slots(atom).into_iter().flatten().filter(|&slot| free(slot)).collect();
    slots.sort();
    slots.dedup();
    // A claim is about its subject, if anything of that can be changed.
    let is_own = |slot: &usize| scene.model.entry(*slot).1.first() == atom.arguments.first();
    if slots.iter().any(is_own) {
        slots.retain(is_own);
    }
    let (mut trial, mut changes) = (state.clone(), Vec::new());
    for slot in slots {
        let (domain, stated) =
            (&scene.model.slots[slot], atom.test.iter().map(|test| test.value.clone()));
        let stated = stated.filter(|value| domain.contains(&scene.model, value));
        for value in
            domain.values(&scene.model).filter(|_| domain.is_finite()).unwrap_or(stated.collect())
        {
            trial[slot] = value.clone();
            changes.extend((scene.holds(atom, &trial) == Ok(*truth)).then_some((slot, value)));
        }
        trial[slot] = state[slot].clone();
    }
    Ok(changes)
}

impl Reading<'_, '_> {
    pub(super) fn hear(&mut self, clause: &Pred) -> Meant<Said> {
        self.survey(clause)?;
        let (scene, senses) = (self.scene, &self.actor.senses);
        let claim = self.formula(clause, &scene.lexicon.agent, View::Told)?;
        let (mut facts, mut state, mut slots) = (Vec::new(), self.now().clone(), Vec::new());
        let mut is_learnable = claim.is_conjunction();
        for literal in claim.first_way().into_iter().filter(|_| claim.is_conjunction()) {
            let is_met = scene.holds(&literal.0, &state)? == literal.1;
            if let Sense::Told = scene.lexicon[literal.0.word].sense() {
                facts.extend((!is_met || !literal.1).then_some(literal));
            } else if !is_met || senses.doubts(&scene.slots(&literal.0)) {
                match &abduce(scene, &literal, &state, |slot| senses.unseen[slot])?[..] {
                    [(slot, value)] => {
                        state[*slot] = value.clone();
                        slots.push((*slot, value.clone()));
                    }
                    [] => is_learnable &= is_met,
                    _ => {
                        return refuse(
                            "I can't see that for myself, and it is too vague for me to remember. Can you be exact?",
                        );
                    }
                }
            }
        }
        if is_learnable && facts.len() + slots.len() > 0 {
            return Ok(Said {
                effect: Effect::Learn(facts, slots),
                ..Said::text("Oh. I will remember that.")
            });
        }
        if claim.atoms().iter().any(|atom| matches!(scene.lexicon[atom.word].sense(), Sense::Told))
            && !claim.is_conjunction()
        {
            return refuse("Please tell me just which things you mean.");
        }
        let (is_true, mut said) = self.verdict(clause)?;
        match said.text.as_str() {
            "Yes." => said.text = "Yes, I know.".into(),
            "No." if !is_true => {
                said.text = format!("No, that is not so.{}", self.correction(clause)?)
            }
            _ => {}
        }
        Ok(said)
    }

    /// Where the subject of a false claim about its place is.
    pub(super) fn correction(&mut self, clause: &Pred) -> Meant<String> {
        if let Predicate::Clause(np, inner) = &**clause
            && let Predicate::Holds(word, _) = **inner
            && self.scene.lexicon[word].kind == WordKind::Preposition
            && let [only] = &self.things(np, &Value::None)?[..]
            && let Some(claim) = self.voice().whereabouts(only, self.now())?
        {
            return Ok(format!(" {}", claim.sentence()));
        }
        Ok(String::new())
    }

    pub(super) fn define(&mut self, noun: &str, meaning: &Np) -> Meant<Said> {
        self.survey_about(meaning, None)?;
        let says_one = meaning.text.split(' ').any(|word| ["one", "ones"].contains(&word))
            && self.nouns.first() == self.discourse.noun.as_ref();
        if !self.assumed.is_empty() || !self.pins.is_empty() || says_one {
            self.assumed.clear();
            return refuse(
                "Please define it in words that will mean the same later, without \"it\" or \"that\".",
            );
        }
        Ok(Said {
            effect: Effect::Define(noun.into(), meaning.clone()),
            ..Said::text("I understand.")
        })
    }

    pub(super) fn christen(&mut self, np: &Np, name: &str) -> Meant<Said> {
        self.survey_about(np, None)?;
        match &self.things(np, &Value::None)?[..] {
            [only] if !matches!(only, Value::List(_) | Value::Number(_)) => {
                let name = name.split(' ').map(capitalised).collect::<Vec<_>>().join(" ");
                Ok(Said {
                    effect: Effect::Name(only.clone(), name),
                    things: vec![only.clone()],
                    ..Said::text("OK.")
                })
            }
            _ => refuse("A name is for one thing. Which do you mean?"),
        }
    }

    pub(super) fn coin(&mut self, np: &Np, word: &str, is_noun: bool) -> Meant<Said> {
        use crate::syntax::Determiner::{Bare, Every};
        self.survey_about(np, None)?;
        let things = self.things(np, &Value::None)?.to_vec();
        let is_vague =
            np.is_open() && np.nominal().is_some_and(|own| !matches!(own.determiner, Bare | Every));
        let is_choice = matches!(np.kind, crate::syntax::Reference::Join(junction, _) if junction != crate::syntax::Junction::And);
        if is_vague
            || is_choice
            || things.is_empty()
            || !things.iter().all(|thing| self.scene.things.contains(thing))
        {
            return refuse(format!("Sorry, I don't know the word \"{word}\"."));
        }
        let (verb, what) = (
            if things.len() == 1 { "is" } else { "are each" },
            if is_noun { with_article(word) } else { word.into() },
        );
        let text = format!(
            "The word \"{word}\" is new to me. I will remember that {} {verb} {what}.",
            self.voice().list(&things)?
        );
        Ok(Said { effect: Effect::Coin(things, word.into(), is_noun), ..Said::text(text) })
    }
}
