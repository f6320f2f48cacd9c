//! "Put every pyramid in the box except the red one": an exception that stands apart from its phrase.

use std::rc::Rc;

use polya_model::Comparison;

use crate::syntax::{Determiner, Head, Nominal, Np, Phrase, Pred, Predicate, Reference};

/// Closes an exception that has been moved. No line has it as a token.
pub const END: &str = ",";

/// Whether `opener` can take something from the phrase: "a block but not that one", and no "the box except it".
pub fn admits(nominal: &Nominal, opener: &str) -> bool {
    match (nominal.determiner, &nominal.head) {
        _ if nominal.is_plural => true,
        (Determiner::Some, Head::Noun(_) | Head::One) => opener != "except",
        _ => !nominal.is_definite(),
    }
}

/// That the subject is none of a phrase's things, however many they are. A count, as in "except two",
/// does not say which, and is not read.
pub fn none_of(np: Np) -> Option<Pred> {
    let is_count = np.nominal().is_some_and(|own| matches!(own.determiner, Determiner::Count(..)));
    if is_count || matches!(np.kind, Reference::Amount(..)) {
        return None;
    }
    let any = Reference::Nominal(Nominal::new(Determiner::Any, Head::Among(np)));
    Some(Rc::new(Predicate::Is(Comparison::Equal, Phrase::unspoken(any))).not())
}

/// The sentence with its closing exception moved to each earlier place, the leftmost first.
pub fn moved(tokens: &[String]) -> impl Iterator<Item = Vec<String>> {
    let opens = |at: &usize| {
        tokens[*at] == "except" || tokens[*at..].starts_with(&["but".into(), "not".into()])
    };
    let (main, exception) = tokens.split_at((0..tokens.len()).rfind(opens).unwrap_or(0));
    (1..main.len()).map(move |at| [&main[..at], exception, &[END.into()], &main[at..]].concat())
}
