//! Plans in a space for a goal that an agent has no plan for.

use polya_agentspeak::{Planned, PlannedStep, Value as Term};
use polya_base::{Budget, Span};
use polya_model::{
    Comparison, DefId, Domain, Expr, ExprKind, Interpreter, Model, Run, State, Value, VariableId,
};
use polya_search::{Answer, Method};
use serde_json::Value as Json;

use super::environment::{entry, from_json, to_json};
use crate::act::wire;

/// An `Err` is a fault of the space, or of polya.
pub(super) fn plan(
    space: &Model,
    goal: &Term,
    beliefs: &[Term],
    budget: &Budget,
) -> Result<Planned, String> {
    let mut model = space.clone();
    match read_goal(space, goal, budget) {
        None => return Ok(Planned::Unrelated),
        Some(Err(why)) => return Ok(Planned::None(why)),
        Some(Ok(goals)) => model.goals = goals,
    }
    match read_state(space, beliefs) {
        Err(why) => return Ok(Planned::None(why)),
        Ok(state) => model.initial = state,
    }
    // These speak of the file's own start and goal.
    (model.choices, model.advice, model.estimate) = (Vec::new(), Vec::new(), None);
    Ok(match polya_search::solve(&model, Method::Cheapest, budget).answer {
        Answer::Plan { run, .. } => Planned::Steps(steps(&model, &run)),
        Answer::Exhausted { .. } => Planned::None("no plan exists".into()),
        Answer::GaveUp | Answer::Limit { .. } => {
            Planned::None("no plan was found within the limits".into())
        }
        Answer::Error { diagnostic, .. } => return Err(diagnostic.message),
        Answer::Disagreement(why) => return Err(why),
    })
}

fn read(model: &Model, domain: &Domain, term: &Term) -> Result<Value, String> {
    wire::read(model, domain, &to_json(term))
        .ok_or_else(|| format!("{term} is not in `{}`", model.show_range(domain)))
}

/// The entry that a literal speaks of, as its variable, key and slot, and the value that it gives it.
type Assignment = (VariableId, Vec<Value>, usize, Value);

/// `None` if no state variable has the literal's name and arity.
fn read_entry(model: &Model, literal: &Term) -> Option<Result<Assignment, String>> {
    let Term::Structure(name, args) = literal else { return None };
    let bare = name.trim_start_matches('~');
    let id = VariableId::new(model.variables.iter().position(|v| v.signature.name == bare)?);
    let signature = &model[id].signature;
    let is_truth = matches!(signature.domain, Domain::Bool);
    if args.len() != signature.keys.len() + usize::from(!is_truth) || !is_truth && bare != name {
        return None;
    }
    let assign = || {
        let keys =
            signature.key_types().zip(args).map(|(ty, arg)| read(model, &Domain::Member(ty), arg));
        let key = keys.collect::<Result<Vec<_>, _>>()?;
        let slot =
            model.slot(id, &key).ok_or_else(|| format!("there is no entry for {literal}"))?;
        let value = match args.last() {
            Some(value) if !is_truth => read(model, &model.slots[slot], value)?,
            _ => Value::Bool(bare == name),
        };
        Ok((id, key, slot, value))
    };
    Some(assign())
}

fn read_goal(model: &Model, goal: &Term, budget: &Budget) -> Option<Result<Vec<Expr>, String>> {
    let Term::Structure(name, args) = goal else { return None };
    let expr = |kind| Expr { kind, span: Span::default() };
    let constant = |value, domain: &Domain| expr(ExprKind::Constant(value, domain.measure(model)));
    let equals = |left, right| {
        vec![expr(ExprKind::Compare(Box::new(expr(left)), vec![(Comparison::Equal, right)]))]
    };
    if let Some(assignment) = read_entry(model, goal) {
        return Some(assignment.map(|(id, key, slot, value)| {
            let key = key.into_iter().zip(model[id].signature.key_types());
            let key = key.map(|(value, ty)| constant(value, &Domain::Member(ty))).collect();
            equals(ExprKind::State(id, key), constant(value, &model.slots[slot]))
        }));
    }
    let bare = name.trim_start_matches('~');
    let Some(index) =
        model.defs.iter().position(|def| def.name == bare && def.parameters.len() == args.len())
    else {
        let is_own = args.is_empty()
            && [&model.problem, &model.space].contains(&name)
            && !model.goals.is_empty();
        return is_own.then(|| Ok(model.goals.clone()));
    };
    let call = || {
        let (mut values, mut arguments) = (Vec::new(), Vec::new());
        for (parameter, arg) in model.defs[index].parameters.iter().zip(args) {
            let domain = Interpreter::new(model, budget).resolve(&parameter.domain, &values);
            let domain = domain.map_err(|_| format!("`{}` has no range", parameter.name))?;
            let value = read(model, &domain, arg)?;
            arguments.push(constant(value.clone(), &domain));
            values.push(value);
        }
        Ok(equals(
            ExprKind::Call(DefId::new(index), arguments),
            constant(Value::Bool(bare == name), &Domain::Bool),
        ))
    };
    Some(call())
}

/// What is true or false is true just if it is believed. Any other entry of which the agent believes
/// nothing is as the file starts it.
fn read_state(model: &Model, beliefs: &[Term]) -> Result<State, String> {
    let mut believed: Vec<Option<Value>> = vec![None; model.slots.len()];
    for belief in beliefs {
        let Some(assignment) = read_entry(model, belief) else { continue };
        let (.., slot, value) =
            assignment.map_err(|why| format!("the belief {belief} does not fit: {why}"))?;
        if believed[slot].replace(value.clone()).is_some_and(|other| other != value) {
            return Err(format!("the agent believes two things of `{}`", model.slot_name(slot)));
        }
    }
    let value = |(slot, believed): (usize, Option<Value>)| match believed {
        Some(value) => Ok(value),
        None if matches!(model.slots[slot], Domain::Bool) => Ok(Value::Bool(false)),
        None if model.choices.iter().any(|choice| choice.slots.contains(&slot)) => Err(format!(
            "`{}` has no one initial value, and the agent believes none",
            model.slot_name(slot)
        )),
        None => Ok(model.initial[slot].clone()),
    };
    believed.into_iter().enumerate().map(value).collect()
}

fn steps(model: &Model, run: &Run) -> Vec<PlannedStep> {
    let belief = |slot: usize, value: &Value, prefix: &str| {
        let (signature, key) = model.entry(slot);
        let key = signature.key_types().zip(&key);
        let key = key
            .map(|(ty, value)| from_json(&wire::write(model, value, &model[ty].measure)))
            .collect();
        match wire::slot(model, slot, value) {
            Json::Bool(false) if !prefix.is_empty() => {
                entry(&format!("{prefix}{}", signature.name), key, &true.into())
            }
            value => entry(&signature.name, key, &value),
        }
    };
    let each = run.transitions.iter().zip(run.states()).map(|(transition, before)| {
        let (step, changes) = (&transition.step, transition.changes.iter());
        let arguments = wire::arguments(model, step).iter().map(from_json).collect();
        PlannedStep {
            action: Term::Structure(model[step.operator].name.clone(), arguments),
            removed: changes
                .clone()
                .filter_map(|(slot, _)| belief(*slot, &before[*slot], "~"))
                .collect(),
            added: changes.filter_map(|(slot, value)| belief(*slot, value, "")).collect(),
        }
    });
    each.collect()
}
