//! Claims about particular things: what is left of a sentence once its noun phrases are resolved.

use polya_model::{Comparison, Value};

use crate::lexicon::WordId;

/// A word with its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    pub word: WordId,
    pub arguments: Vec<Value>,
    /// For a scale or attribute.
    pub test: Option<Test>,
}

/// Against a value; or, if `of_other`, against that thing's own value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub comparison: Comparison,
    pub value: Value,
    pub of_other: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Fixed(bool),
    Atom(Atom),
    Not(Box<Formula>),
    /// At least this many of these: never none, nor more than there are.
    AtLeast(usize, Vec<Formula>),
}

/// An atom, and whether it is to be true.
pub type Literal = (Atom, bool);

impl Atom {
    pub fn new(word: WordId, arguments: impl Into<Vec<Value>>) -> Atom {
        Atom { word, arguments: arguments.into(), test: None }
    }
}

impl Formula {
    pub fn at_least(mut needed: usize, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut open = Vec::new();
        for part in parts {
            match part {
                Formula::Fixed(truth) => needed = needed.saturating_sub(truth.into()),
                other => open.push(other),
            }
        }
        match (needed, open.len()) {
            (0, _) => Formula::Fixed(true),
            (_, most) if needed > most => Formula::Fixed(false),
            (_, 1) => open.remove(0),
            _ => Formula::AtLeast(needed, open),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Formula>) -> Formula {
        let parts: Vec<_> = parts.into_iter().collect();
        Formula::at_least(parts.len(), parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::at_least(1, parts)
    }

    pub fn of(literals: &[Literal]) -> Formula {
        Formula::all(
            literals.iter().map(|(atom, truth)| Formula::Atom(atom.clone()).not_if(!truth)),
        )
    }

    pub fn not_if(self, is_negated: bool) -> Formula {
        match self {
            same if !is_negated => same,
            Formula::Fixed(truth) => Formula::Fixed(!truth),
            Formula::Not(inner) => *inner,
            other => Formula::Not(other.into()),
        }
    }

    pub fn is_true(&self) -> bool {
        *self == Formula::Fixed(true)
    }

    pub fn atoms(&self) -> Vec<&Atom> {
        match self {
            Formula::Fixed(_) => Vec::new(),
            Formula::Atom(atom) => vec![atom],
            Formula::Not(inner) => inner.atoms(),
            Formula::AtLeast(_, parts) => parts.iter().flat_map(Formula::atoms).collect(),
        }
    }

    /// The formula once this atom is true.
    pub fn given(&self, known: &Atom) -> Formula {
        match self {
            Formula::Atom(atom) if atom == known => Formula::Fixed(true),
            Formula::Not(inner) => inner.given(known).not_if(true),
            Formula::AtLeast(needed, parts) => {
                Formula::at_least(*needed, parts.iter().map(|part| part.given(known)))
            }
            other => other.clone(),
        }
    }

    pub fn holds<E>(&self, test: &mut impl FnMut(&Atom) -> Result<bool, E>) -> Result<bool, E> {
        match self {
            Formula::Fixed(truth) => Ok(*truth),
            Formula::Atom(atom) => test(atom),
            Formula::Not(inner) => Ok(!inner.holds(test)?),
            Formula::AtLeast(needed, parts) => {
                let mut missing = *needed;
                for (at, part) in parts.iter().enumerate() {
                    if missing == 0 || missing > parts.len() - at {
                        break;
                    }
                    missing -= usize::from(part.holds(test)?);
                }
                Ok(missing == 0)
            }
        }
    }

    /// Literals that are enough to make it `wanted`, from the parts that `chosen` accepts as that.
    pub fn way<E>(
        &self,
        wanted: bool,
        chosen: &mut impl FnMut(&Formula, bool) -> Result<bool, E>,
    ) -> Result<Vec<Literal>, E> {
        let mut literals = Vec::new();
        match self {
            Formula::Fixed(_) => {}
            Formula::Atom(atom) => literals.push((atom.clone(), wanted)),
            Formula::Not(inner) => return inner.way(!wanted, chosen),
            Formula::AtLeast(needed, parts) => {
                let mut missing = if wanted { *needed } else { parts.len() - needed + 1 };
                for part in parts {
                    if missing > 0 && chosen(part, wanted)? {
                        missing -= 1;
                        literals.extend(part.way(wanted, chosen)?);
                    }
                }
            }
        }
        Ok(literals)
    }

    /// The first way to make it true.
    pub fn first_way(&self) -> Vec<Literal> {
        self.way(true, &mut |_, _| Ok::<_, ()>(true)).unwrap_or_default()
    }

    /// Whether there is just one way.
    pub fn is_conjunction(&self) -> bool {
        self.first_way().len() == self.atoms().len()
    }
}

/// The ways to choose `size` of some items, keeping their order; at most `most` of them.
pub fn combinations<T: Clone>(items: &[T], size: usize, most: usize) -> Vec<Vec<T>> {
    let (mut all, mut chosen): (_, Vec<usize>) = (Vec::new(), (0..size.min(items.len())).collect());
    while size <= items.len() && all.len() < most {
        all.push(chosen.iter().map(|&at| items[at].clone()).collect());
        let Some(at) = (0..size).rfind(|&at| chosen[at] + size - at < items.len()) else { break };
        let first = chosen[at] + 1;
        chosen[at..].iter_mut().zip(first..).for_each(|(own, next)| *own = next);
    }
    all
}

/// The orders of some items, their own first; at most `most` of them.
pub fn permutations<T: Clone>(items: &[T], most: usize) -> Vec<Vec<T>> {
    let (mut all, mut order): (_, Vec<usize>) = (Vec::new(), (0..items.len()).collect());
    while all.len() < most {
        all.push(order.iter().map(|&at| items[at].clone()).collect());
        let Some(at) = order.windows(2).rposition(|pair| pair[0] < pair[1]) else { break };
        let swap = order.iter().rposition(|&other| other > order[at]).unwrap_or(at);
        order.swap(at, swap);
        order[at + 1..].reverse();
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_are_complete_up_to_their_limit() {
        assert_eq!(combinations(&[1, 2, 3], 2, 9), [[1, 2], [1, 3], [2, 3]]);
        assert!(combinations(&[1], 2, 9).is_empty());
        assert_eq!(permutations(&[1, 2, 3, 4], 99).len(), 24);
        assert_eq!(permutations(&[1, 2, 3], 2), [[1, 2, 3], [1, 3, 2]]);
    }
}
