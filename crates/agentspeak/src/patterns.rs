//! The plan patterns for declarative goals and commitment strategies (Hübner, Bordini and
//! Wooldridge), written as `{ begin bdg(goal) } plans { end }`.

use crate::load::Program;
use crate::store::Store;
use crate::syntax::Texts;
use crate::term::{Change, Deed, Kind, Symbol, Term};

const NAMES: [&str; 9] = ["dg", "bdg", "ebdg", "bc", "smc", "rc", "omc", "mg", "sga"];

fn name(directive: &Term) -> String {
    directive.head().map_or(Symbol::EMPTY, |head| head.functor).to_string()
}

pub fn is_pattern(directive: &Term) -> bool {
    NAMES.contains(&&*name(directive))
}

/// Rewrites the plans from number `first` on, and adds those that the pattern needs.
pub fn apply(
    directive: &Term,
    program: &mut Program,
    first: usize,
    texts: &mut Texts,
) -> Result<(), String> {
    let (name, args) = (name(directive), directive.args());
    let Some(g) = args.first() else { return Err(format!("`{name}` needs a goal")) };
    let on = |base: &str| Term::structure(base, [g.clone()]);
    let succeed_on = |event: String| format!("{event} <- .succeed_goal({g}).");
    let fail_on = |belief: &Term| format!("+{belief} <- .fail_goal({g}).");
    let retry = format!("-!{g} <- !{g}.");
    let (mut base, mut before, after) = match (&*name, &args[1..]) {
        ("dg", []) => {
            let before = vec![format!("+!{g} : {g}."), format!("+!{g} : .intend({g}).")];
            (None, before, vec![succeed_on(format!("+{g}"))])
        }
        ("ebdg", []) => {
            let forget = format!(".abolish(tried__(_,{g}))");
            let achieved = format!("+{g} <- {forget}; .succeed_goal({g}).");
            (
                None,
                vec![format!("+!{g} : {g}.")],
                vec![retry, achieved, format!("-{g} <- {forget}.")],
            )
        }
        ("bdg", []) => (Some(on("dg")), vec![], vec![retry]),
        ("bc", [] | [_]) => (Some(on("bdg")), vec![], vec![format!("+!{g} <- !{g}.")]),
        ("smc", [failure]) => (Some(on("bc")), vec![], vec![fail_on(failure)]),
        ("rc", [motive]) => (Some(on("bc")), vec![], vec![succeed_on(format!("-{motive}"))]),
        ("omc", [failure, motive]) => {
            let give_up = format!("+{failure} <- .drop_intention({g}).");
            (Some(on("bc")), vec![], vec![give_up, succeed_on(format!("-{motive}"))])
        }
        ("mg", [] | [_]) => {
            program.beliefs.push(g.clone());
            (Some(on("bc")), vec![], vec![format!("-{g} <- !{g}.")])
        }
        ("sga", [context, goal]) => {
            let (event, context) = (g.plain(), context.plain());
            let plans = vec![
                format!("{event} : not queued__(_) & ({context}) <- !serve__({goal})."),
                format!("{event} : {context} <- +>queued__({goal})."),
                format!("+!serve__({goal}) <- +queued__({goal}); !{goal}; -queued__({goal})."),
                format!("-!serve__({goal}) <- -queued__({goal})."),
                format!("-queued__(_) : queued__({goal}) <- !serve__({goal})."),
            ];
            (None, vec![], plans)
        }
        _ => return Err(format!("`{name}` does not take {} arguments", args.len())),
    };
    if let ("bc" | "mg", [_, chosen]) = (&*name, args) {
        base = Some(chosen.clone());
    }
    match base {
        Some(base) if is_pattern(&base) => apply(&base, program, first, texts)?,
        Some(base) => return Err(format!("`{}` is not a pattern", base.brief())),
        None if name == "sga" => {}
        None => {
            for (number, plan) in program.plans[first..].iter_mut().enumerate() {
                *plan = verified(plan, g, (name == "ebdg").then_some(number));
            }
        }
    }
    let mut read = |text: String| texts.read(&text, |parser| parser.plan());
    while let Some(text) = before.pop() {
        program.plans.insert(first, read(text)?);
    }
    for text in after {
        program.plans.push(read(text)?);
    }
    Ok(())
}

/// A plan for `goal` ends by testing that the goal holds. With a number, it is tried only once.
fn verified(plan: &Term, goal: &Term, number: Option<usize>) -> Term {
    let Some((Change::Achieve, own)) = plan.args()[1].as_trigger() else { return plan.clone() };
    let mut store = Store::default();
    let (ours, theirs) = (store.import(own), store.import(goal));
    if !store.unify(&ours, &theirs) {
        return plan.clone();
    }
    let body = plan.args()[3].followed_by(Term::step(Deed::Test, own.clone()));
    let Some(number) = number else { return plan.with_arg(3, body) };
    let tried = Term::structure("tried__", [Term::count(number), own.clone()]);
    let context = [Term::of(Kind::Not, [tried.clone()]), plan.args()[2].clone()];
    let body = Term::step(Deed::Add, tried).followed_by(body);
    plan.with_arg(2, Term::of(Kind::And, context)).with_arg(3, body)
}
