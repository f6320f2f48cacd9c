//! Actions that inspect terms and their annotations.

use super::{Action, Outcome, action, each, is};
use crate::cycle::Reasoner;
use crate::term::{Kind, Term};

pub(super) const ACTIONS: &[Action] = &[
    action(".atom", 1, 1, |_, args| is(is_atom(&args[0]))),
    action(".ground", 1, 1, |_, args| is(!args[0].is_open())),
    action(".list", 1, 1, |_, args| is(args[0].is_list())),
    action(".literal", 1, 1, |_, args| is(is_literal(&args[0]))),
    action(".number", 1, 1, |_, args| is(args[0].number().is_some())),
    action(".string", 1, 1, |_, args| is(args[0].as_text().is_some())),
    action(".structure", 1, 1, |_, args| is(is_structure(&args[0]))),
    action(".internal_action", 1, 1, |_, args| {
        is(matches!(args[0].kind(), Some(Kind::Action(_) | Kind::Foreign)))
    }),
    action(".type", 2, 2, types),
    action(".add_annot", 3, 3, |r, args| r.equate(&annotated(&args[0], &args[1]), &args[2])),
    action(".add_nested_source", 3, 3, |r, args| r.equate(&args[0].heard_from(&args[1]), &args[2])),
    action(".remove_source_annot", 2, 2, |r, args| {
        let bare = match &args[0] {
            list if list.is_list() => Term::list(list.items().map(super::unsourced)),
            one => super::unsourced(one),
        };
        r.equate(&bare, &args[1])
    }),
    action(".copy_term", 2, 2, |r, args| r.equate_foreign(&args[1], &args[0])),
    action(".rename_apart", 2, 2, |r, args| r.equate_foreign(&args[1], &args[0])),
    action(".get_src_info", 2, 2, |r, args| {
        let place = args[0].head().map(|head| head.place).unwrap_or_default();
        let subject = args[0].steps().next().map_or(&args[0], |step| &step.args()[0]);
        r.equate(&args[1], &subject.annotated(r.place_annotations(place)))
    }),
];

fn is_atom(term: &Term) -> bool {
    term.is_literal()
        && term.args().is_empty()
        && term.annotations().is_nil()
        && term.head().is_some_and(|head| !head.negated)
}

/// In Jason's sense, which takes in formulas and plans.
fn is_literal(term: &Term) -> bool {
    term.head().is_some() && !term.is_variable()
}

fn is_structure(term: &Term) -> bool {
    is_literal(term) || term.is_list()
}

fn types(_: &mut Reasoner, args: &[Term]) -> Outcome {
    let term = &args[0];
    let collection = match term {
        Term::Collection(collection) => collection.read(|contents| contents.noun()),
        _ => "",
    };
    let types = [
        ("number", term.number().is_some()),
        ("atom", is_atom(term)),
        ("literal", is_literal(term)),
        ("string", term.as_text().is_some()),
        ("list", term.is_list()),
        (collection, !collection.is_empty()),
        ("structure", is_structure(term) && !is_atom(term)),
        ("rule", term.kind() == Some(Kind::Rule)),
        ("plan", term.is_body()),
        ("ground", !term.is_open()),
        ("free", term.is_variable()),
    ];
    each(
        args[1].clone(),
        types.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| Term::atom(name)),
    )
}

fn annotated(term: &Term, annotation: &Term) -> Term {
    if term.is_list() {
        return polya_base::deep(|| Term::list(term.items().map(|one| annotated(one, annotation))));
    }
    term.annotated([annotation.clone()])
}
