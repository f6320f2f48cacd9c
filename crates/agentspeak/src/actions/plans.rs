//! Actions on the plan library.

use std::rc::Rc;

use super::{Action, DONE, NO, Outcome, action, as_text, each, not_a, wrong};
use crate::cycle::{Failed, Reasoner};
use crate::load::Unloadable;
use crate::term::{Kind, Symbol, Term};

const OWN: Term = Term::Atom(Symbol::SELF);

pub(super) const ACTIONS: &[Action] = &[
    action(".add_plan", 1, 3, |r, args| {
        let (source, first) =
            (args.get(1).unwrap_or(&OWN), args.get(2).is_some_and(|end| end.plain() == "begin"));
        one_or_all(&args[0]).iter().try_for_each(|plan| add_plan(r, plan, source, first)).and(DONE)
    }),
    action(".remove_plan", 1, 2, |r, args| {
        one_or_all(&args[0])
            .iter()
            .for_each(|label| remove_plan(r, label, args.get(1).unwrap_or(&OWN)));
        DONE
    }),
    action(".plan_label", 2, 2, plan_label),
    action(".relevant_plans", 2, 3, |r, args| {
        let plans = relevant_plans(r, &args[0])?;
        let labels = Term::list(plans.iter().map(|plan| plan.args()[0].clone()));
        let found = [Term::list(plans), labels].into_iter().take(args.len() - 1);
        r.equate(&Term::list(args[1..].to_vec()), &Term::list(found))
    }),
    action(".relevant_plan", 2, 2, |r, args| match args[1].kind() {
        Some(Kind::Plan) if args[0].is_variable() => r.equate(&args[0], &args[1].args()[1]),
        _ => each(args[1].clone(), relevant_plans(r, &args[0])?),
    }),
    action(".include", 1, 2, include),
];

fn one_or_all(term: &Term) -> Vec<Term> {
    if term.is_list() { term.items().cloned().collect() } else { vec![term.clone()] }
}

/// A literal without its sources, or a plan without those of its label.
pub fn unsourced(term: &Term) -> Term {
    match term.kind() {
        Some(Kind::Plan) => term.with_arg(0, term.args()[0].without_sources()),
        _ => term.without_sources(),
    }
}

/// Adds a plan, or a string of one. If the agent has it already, it gains a source.
pub fn add_plan(r: &mut Reasoner, plan: &Term, source: &Term, first: bool) -> Result<(), Failed> {
    let plan = match (plan.as_text(), plan.as_trigger()) {
        (Some(text), _) => {
            let read = r.world.texts.read(&text.replace("\\\"", "\""), |parser| parser.plan());
            read.map_err(|why| wrong(format!("in the plan {}, {why}", plan.brief())))?
        }
        (_, Some((change, literal))) => {
            let trigger = Term::of(Kind::Trigger(change), [literal.clone()]);
            let label = Term::Atom(Symbol::UNLABELLED);
            Term::of(
                Kind::Plan,
                [label, trigger, Term::TRUE, Term::empty_body(), Term::Nil, Term::Nil],
            )
        }
        _ if plan.kind() == Some(Kind::Plan) => plan.clone(),
        _ => return Err(not_a("plan", plan)),
    };
    let source = [Term::source(source.clone())];
    if source[0].is_open() {
        return Err(not_a("source", &source[0].args()[0]));
    }
    let library = Rc::make_mut(&mut r.agent.library);
    match library.twin(&plan).cloned() {
        Some(twin) => library.relabel(&twin, twin.label().annotated(source)),
        None => {
            let labelled = plan.with_arg(0, plan.args()[0].annotated(source));
            library.add(&labelled, first, &mut r.world.loader.serial)
        }
    }
    .map_err(wrong)
}

/// Takes a source from a plan, which is gone once it has none.
pub fn remove_plan(r: &mut Reasoner, label: &Term, source: &Term) {
    let library = &r.agent.library;
    let plan = match (label.kind(), label.as_text()) {
        (Some(Kind::Plan), _) => library.labelled(&label.args()[0]).or_else(|| library.twin(label)),
        (_, Some(text)) => library.labelled(&Term::atom(text.trim_start_matches('@'))),
        _ => library.labelled(label),
    };
    let Some(plan) = plan.cloned() else { return };
    let source = Term::source(source.clone());
    let label = plan.label().keeping_annotations(|one| *one != source);
    let library = Rc::make_mut(&mut r.agent.library);
    if !label.has_source() || library.relabel(&plan, label).is_err() {
        library.remove(&plan);
    }
}

pub fn relevant_plans(r: &mut Reasoner, trigger: &Term) -> Result<Vec<Term>, Failed> {
    let (change, mut literal) = r.trigger(trigger)?;
    if !literal.has_source() {
        literal = literal.annotated([Term::source(r.store.fresh())]);
    }
    let mut plans = Vec::new();
    for plan in
        r.agent.library.candidates(change, &literal).iter().filter(|plan| plan.change == change)
    {
        let mark = r.store.mark();
        let offset = r.store.extend(plan.variables);
        let is_relevant = r.store.join_literal((&plan.trigger, offset), (&literal, 0));
        r.store.undo(mark);
        plans.extend(is_relevant.then(|| r.store.import(&plan.term)));
    }
    Ok(plans)
}

fn plan_label(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let [plan, label] = args else { return NO };
    if plan.kind() == Some(Kind::Plan) && label.is_variable() {
        return r.equate(label, &plan.args()[0]);
    }
    if plan.is_variable() && !label.is_variable() {
        let name = label.as_text().map_or_else(|| label.clone(), Term::atom);
        let found = r.agent.library.labelled(&name).map(|found| found.term.clone());
        return found.map_or(NO, |found| r.equate_foreign(plan, &found));
    }
    let library = r.agent.library.clone();
    let all = library.all().iter().map(|one| Term::pair(one.label().clone(), one.term.clone()));
    r.each_foreign(Term::pair(label.clone(), plan.clone()), all)
}

fn include(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let namespace = match args.get(1) {
        None => Symbol::DEFAULT,
        Some(Term::Atom(name)) => *name,
        Some(Term::Variable(_)) => r.world.loader.new_namespace("ns", ""),
        Some(odd) => return Err(not_a("namespace", odd)),
    };
    let template =
        r.world.template(as_text(&args[0])?, namespace).map_err(|why| unloadable(r, why))?;
    for plan in template.library.all() {
        Rc::make_mut(&mut r.agent.library)
            .add(&plan.term, false, &mut r.world.loader.serial)
            .map_err(wrong)?;
    }
    r.begin(&template.program, &[], &[]);
    args.get(1).map_or(DONE, |given| r.equate(given, &Term::Atom(namespace)))
}

/// A missing file fails the action. A malformed one ends the run, as it would have at the start.
pub(super) fn unloadable(r: &mut Reasoner, why: Unloadable) -> Failed {
    match why {
        Unloadable::Missing(message) => wrong(message),
        Unloadable::Malformed(error) => {
            r.world.refuse(error);
            wrong("the file is malformed".into())
        }
    }
}
