//! Tests whether the answer rests on a bound that the model invented.

use polya_base::{Limit, Number, join_and};

use crate::draft::{Compiler, Draft, Trial, if_sound};
use crate::listing::Listing;

/// Widens every number on `lines` and searches again. Gives what that showed, as `Ok` if the
/// answer stays the same; or `None` if there are no bounds.
pub fn widen(
    compiler: Compiler<'_>,
    draft: &Draft,
    listing: &Listing<'_>,
    mut lines: Vec<usize>,
) -> Result<Option<Result<String, String>>, Limit> {
    lines.sort_unstable();
    lines.dedup();
    let lines: Vec<_> = lines.into_iter().filter_map(|number| listing.line(number)).collect();
    if lines.is_empty() {
        return Ok(None);
    }
    let named = join_and(lines.iter().map(|line| format!("`{}`", line.without_comment())));
    let bound = format!("The text does not give the bound in {named}");
    let own = lines.iter().filter(|line| line.span.file == draft.file);
    let literals: Vec<_> =
        own.flat_map(|line| line.literals()).filter(|one| !one.1.is_zero()).collect();

    // The widest that can still be searched is the best test.
    for (times, plus) in [(4, 4), (2, 2), (1, 1)].into_iter().filter(|_| !literals.is_empty()) {
        let mut text = draft.text.clone();
        for (place, number) in literals.iter().rev() {
            let wider = number
                .ceil()
                .checked_mul(times.into())
                .and_then(|n| n.checked_add(Number::from(plus)));
            text.replace_range(place.clone(), &wider.unwrap_or(*number).to_string());
        }
        let Some(wider) = if_sound(compiler.file(text))? else { continue };
        let same = match (&draft.trial, &wider.trial) {
            (Trial::NoPlan, Trial::NoPlan) => true,
            (Trial::Plan { run: old, .. }, Trial::Plan { run: new, .. }) if new.cost < old.cost => {
                false
            }
            (Trial::Plan { run: old, .. }, Trial::Plan { run: new, optimal: true }) => {
                old.cost == new.cost
            }
            (Trial::NoPlan, Trial::Plan { .. }) | (Trial::Plan { .. }, Trial::NoPlan) => false,
            _ => continue,
        };
        let (old, new) = (draft.answer(), wider.answer());
        return Ok(Some(if same {
            Ok(format!("{bound}. Widening it does not change the answer."))
        } else {
            Err(format!("{bound}, and widening it changes the answer from {old} to {new}."))
        }));
    }
    Ok(Some(Err(format!(
        "{bound}, and it could not be widened to see whether it matters. That needs it to be a \
         given with a number of its own."
    ))))
}
