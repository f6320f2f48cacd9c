//! Tests whether the answer rests on a bound that the model invented.

use std::ops::Range;

use polya_audit::{Behaviour, Difference, Effort, compare};
use polya_base::{Limit, Number, join_and};
use polya_notation::{Declaration, DeclarationKind as Kind};

use crate::draft::{Compiler, Draft, Trial, if_sound};
use crate::listing::{Line, Listing};

type Literals = Vec<(Range<usize>, Number)>;

pub enum Widening {
    /// Nothing that can block a step was called a bound.
    Needless,
    Harmless(String),
    Suspect(String),
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The numbers that make up the bound on `line`: those that set a given which it names, and the
/// upper end of a range. Any other number there may be part of the rule, as in `2 * x <= top`.
fn values(draft: &Draft, listing: &Listing<'_>, line: &Line<'_>, stated: &[Number]) -> Literals {
    let is_given =
        |name: &str| draft.model().givens.iter().any(|given| given.signature.name == name);
    let sets = |item: &&Declaration| {
        let name =
            words(draft.sources.snippet(item.span)).nth(usize::from(item.kind == Kind::Given));
        matches!(item.kind, Kind::Given | Kind::Setting)
            && name.is_some_and(|name| {
                is_given(name) && words(line.without_comment()).any(|word| word == name)
            })
    };
    let own = || {
        listing.lines.iter().filter(|line| line.span.file == draft.file).flat_map(Line::literals)
    };
    let within = |span: polya_base::Span| {
        own().filter(move |(at, _)| span.file == draft.file && span.range().contains(&at.start))
    };
    let settings = draft.blocks().into_iter().flat_map(|block| &block.items).filter(sets);
    let mut values: Literals = settings.flat_map(|item| within(item.span)).collect();
    values.extend(
        within(line.span).filter(|(at, _)| draft.text[..at.start].trim_end().ends_with("..")),
    );
    values.retain(|(_, number)| !number.is_zero());
    // The rule may also read a given that is the text's, as in `x + step <= top`.
    if values.iter().any(|(_, number)| !stated.contains(number)) {
        values.retain(|(_, number)| !stated.contains(number));
    }
    values
}

/// Whether `wider` only adds steps to `draft`, as far as a short comparison shows.
fn loosens(compiler: Compiler<'_>, draft: &Draft, wider: &Draft) -> Result<bool, Limit> {
    let comparison = compare(draft.model(), wider.model(), Effort::Quick, compiler.budget)?;
    Ok(match comparison.behaviour {
        _ if comparison.plan_holds[0] == Some(false) => false,
        Behaviour::Differs(scenario) => {
            matches!(scenario.difference, Difference::Legality | Difference::IdleStep)
                && scenario.answers[0] == "no"
        }
        _ => true,
    })
}

/// Widens the bounds on `lines`, and searches again. `stated` has the numbers of the text.
pub fn widen(
    compiler: Compiler<'_>,
    draft: &Draft,
    listing: &Listing<'_>,
    mut lines: Vec<usize>,
    stated: &[Number],
) -> Result<Widening, Limit> {
    lines.sort_unstable();
    lines.dedup();
    let lines: Vec<_> = lines.into_iter().filter_map(|number| listing.line(number)).collect();
    // To overrun a variable's range is an error, so such a range cannot hide a plan.
    let can_block = |line: &&&Line<'_>| !line.without_comment().starts_with("state ");
    if !lines.iter().any(|line| can_block(&line)) {
        return Ok(Widening::Needless);
    }
    let named = join_and(lines.iter().map(|line| format!("`{}`", line.without_comment())));
    let bound = format!("The text does not give the bound in {named}");
    let of = |line: &&Line<'_>| values(draft, listing, line, stated);
    let all_found = lines.iter().filter(can_block).all(|line| !of(line).is_empty());
    let mut literals: Literals = lines.iter().flat_map(of).collect();
    literals.sort_by_key(|(at, _)| std::cmp::Reverse(at.start));
    literals.dedup();

    // The widest that can still be searched is the best test.
    for factor in [4, 2, 1].map(Number::from).into_iter().filter(|_| all_found) {
        let mut text = draft.text.clone();
        for (place, number) in &literals {
            let wider = number.ceil().checked_add(Number::ONE).and_then(|n| n.checked_mul(factor));
            text.replace_range(place.clone(), &wider.unwrap_or(*number).to_string());
        }
        let Some(wider) = if_sound(compiler.file(text))? else { continue };
        let same = match (&draft.trial, &wider.trial) {
            (Trial::NoPlan, Trial::NoPlan) => true,
            (Trial::NoPlan, Trial::Plan { .. }) => false,
            (Trial::Plan { run: old, .. }, Trial::Plan { run: new, .. }) if new.cost < old.cost => {
                false
            }
            (Trial::Plan { .. }, Trial::Plan { optimal: true, .. }) => true,
            _ => continue,
        };
        if !same {
            let (old, new) = (draft.answer(), wider.answer());
            return Ok(Widening::Suspect(format!(
                "{bound}, and widening it changes the answer from {old} to {new}."
            )));
        } else if loosens(compiler, draft, &wider)? {
            return Ok(Widening::Harmless(format!(
                "{bound}. Widening it does not change the answer."
            )));
        }
    }
    Ok(Widening::Suspect(format!(
        "{bound}, and it could not be widened to see whether it matters. That needs it to be a \
         given of its own, for which a larger number allows more."
    )))
}
