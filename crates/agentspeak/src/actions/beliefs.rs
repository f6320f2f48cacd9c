//! Actions that query or change the belief base.

use super::{Action, DONE, NO, Outcome, action, as_pattern, each, not_a, proving};
use crate::cycle::Reasoner;
use crate::term::{Kind, Symbol, Term};

pub(super) const ACTIONS: &[Action] = &[
    action(".abolish", 1, 1, |r, args| {
        r.abolish(as_pattern(&args[0])?);
        DONE
    }),
    action(".asserta", 1, 1, |r, args| assert(r, &args[0], false)),
    action(".assertz", 1, 1, |r, args| assert(r, &args[0], true)),
    action(".belief", 1, 1, |r, args| {
        let facts = candidates(r, as_pattern(&args[0])?, false);
        r.each_foreign(args[0].clone(), facts)
    }),
    proving(".count", 2, 2, |r, args| {
        let (count, expected) = (r.count(&args[0], 0), r.value(&args[1], 0));
        r.equate(&expected, &Term::count(count))
    }),
    proving(".eval", 2, 2, |r, args| {
        let holds = r.is_provable(&args[1], 0);
        r.equate(&args[0], &Term::truth(holds))
    }),
    proving(".findall", 3, 3, |r, args| {
        let all = r.collect(&args[0], &args[1]);
        r.equate(&args[2], &Term::list(all))
    }),
    proving(".setof", 3, 3, |r, args| {
        let all = r.collect(&args[0], &args[1]);
        r.equate(&args[2], &Term::annotation_list(all, Term::Nil))
    }),
    action(".relevant_rules", 2, 2, relevant_rules),
    action(".namespace", 1, 1, |r, args| {
        let used = r.agent.beliefs.all().filter_map(|belief| belief.literal.head());
        let mut all: Vec<Term> = used.map(|head| Term::Atom(head.namespace)).collect();
        all.push(Term::Atom(Symbol::DEFAULT));
        all.sort();
        all.dedup();
        each(args[0].clone(), all)
    }),
    action(".namespace_set_prop", 3, 3, |r, args| {
        r.agent.properties.retain(|property| property[..2] != args[..2]);
        r.agent.properties.push([args[0].clone(), args[1].clone(), args[2].clone()]);
        DONE
    }),
    action(".namespace_get_prop", 2, 4, property),
];

fn assert(r: &mut Reasoner, belief: &Term, last: bool) -> Outcome {
    if !belief.is_literal() && belief.kind() != Some(Kind::Rule) {
        return Err(not_a("literal or a rule", belief));
    }
    r.believe(belief.clone(), last).into_iter().for_each(|news| r.raise(news));
    DONE
}

/// The rules, or else the facts, that may match `pattern`.
fn candidates(r: &mut Reasoner, pattern: &Term, rules: bool) -> Vec<Term> {
    let mut cursor = r.agent.beliefs.cursor(pattern, 0, r.store);
    let all = std::iter::from_fn(|| r.agent.beliefs.next(&mut cursor));
    all.filter(|belief| belief.body.is_some() == rules).map(|belief| belief.term()).collect()
}

fn relevant_rules(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let mut rules = Vec::new();
    for rule in candidates(r, as_pattern(&args[0])?, true) {
        let rule = r.store.import(&rule);
        if r.store.could_unify(&args[0], &rule.args()[0]) {
            rules.push(rule.with_arg(0, rule.args()[0].without_sources()).braced(true));
        }
    }
    r.equate(&args[1], &Term::list(rules))
}

/// `(Namespace, Key [, Value [, Default]])`
fn property(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let wanted = &args[..args.len().min(3)];
    let own = r.agent.properties.iter().filter(|property| property[0] == args[0]);
    if !args[1].is_variable() && own.clone().all(|property| property[1] != args[1]) {
        return match args {
            [_, _, value, default] => r.equate(value, default),
            _ => NO,
        };
    }
    let rows: Vec<Term> = own.map(|row| Term::list(row[..wanted.len()].to_vec())).collect();
    r.each_foreign(Term::list(wanted.to_vec()), rows)
}
