//! "A pyramid on each cube": the later phrase has the wider scope.

use std::rc::Rc;

use crate::syntax::{Np, Phrase, Pred, Predicate, Reference};

/// If `predicate` relates `subject` to each of some things: their phrase, and the relation to a gap.
pub fn distributed(subject: &Np, predicate: &Pred) -> Option<(Np, Pred)> {
    let Predicate::Holds(word, arguments) = &**predicate else { return None };
    let at = arguments.iter().position(|np| np.outscopes(subject))?;
    let mut gapped = arguments.clone();
    let wide = std::mem::replace(&mut gapped[at], Phrase::unspoken(Reference::Gap));
    Some((wide, Rc::new(Predicate::Holds(*word, gapped))))
}

/// That `claim` holds with each thing of `wide` in its gap.
pub fn for_each(wide: Np, claim: Pred) -> Pred {
    Rc::new(Predicate::Clause(wide, Rc::new(Predicate::Gapped(claim))))
}
