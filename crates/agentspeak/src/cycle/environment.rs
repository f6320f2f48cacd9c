//! What the host does for an agent: actions, percepts, and plans found in a space.

use std::collections::BTreeSet;

use polya_base::{deep, limits};

use super::deliberate::Applicable;
use super::{Failed, Failure, Reasoner};
use crate::actions;
use crate::host::{Percept, Planned, PlannedStep, Value};
use crate::intention::Trigger;
use crate::library::Plan;
use crate::term::{Change, Deed, Head, Kind, Symbol, Term};

/// How many plans are made for one goal, in an environment that keeps undoing them.
const MOST_ATTEMPTS: f64 = 10.0;

impl Reasoner<'_, '_> {
    pub(super) fn act_on_environment(&mut self, action: &Term) -> Result<(), Failed> {
        let refusal = match to_value(action, 0) {
            _ if self.world.epoch == 0 => Some("there is no environment".to_owned()),
            None => Some("it has a variable with no value".to_owned()),
            Some(value) => {
                let result = self.world.host.act(&self.agent.name.name(), &value);
                self.world.stir();
                self.world.or_end(result).flatten()
            }
        };
        self.trace("act", |_| {
            (action.brief(), refusal.as_ref().map_or("done".into(), |why| format!("failed: {why}")))
        });
        match refusal {
            None => Ok(()),
            Some(why) => Err(Failure::new(
                "action_failed",
                format!("the action {} failed: {why}", action.brief()),
            )),
        }
    }

    /// Makes the beliefs with `source(percept)` those that the environment now gives.
    pub(super) fn perceive(&mut self) {
        self.agent.epoch = self.world.epoch;
        let percepts = self.world.host.perceive(&self.agent.name.name());
        let percepts = percepts.and_then(|all| all.iter().map(|one| self.percept(one)).collect());
        let Some(percepts): Option<Vec<Term>> = self.world.or_end(percepts) else { return };
        let present: BTreeSet<&Term> = percepts.iter().collect();
        for old in std::mem::take(&mut self.agent.percepts) {
            if !present.contains(&old) {
                self.forget(&old).into_iter().for_each(|gone| self.raise(gone));
            }
        }
        for percept in &percepts {
            self.believe(percept.clone(), false).into_iter().for_each(|news| self.raise(news));
        }
        self.agent.percepts = percepts;
        self.check_watchers();
    }

    fn percept(&mut self, percept: &Percept) -> Result<Term, String> {
        let term = match percept {
            Percept::Value(value) => from_value(value),
            Percept::Written(text) => (self.world.texts.read(text, |parser| parser.literal()))
                .map_err(|why| {
                    format!(
                        "the environment gave the percept {}: {why}",
                        Term::text(&**text).brief()
                    )
                })?,
        };
        if !term.is_literal() || !term.is_fixed() {
            return Err(format!(
                "the environment gave the percept `{}`, which is not a ground literal",
                term.brief()
            ));
        }
        Ok(term.annotated([Term::source(Term::Atom(Symbol::PERCEPT))]))
    }

    /// A plan for a goal that has none, from the first of the agent's spaces that knows the goal; or
    /// why that space has no plan.
    pub(super) fn plan_in_spaces(&mut self, goal: &Trigger) -> Result<Option<Applicable>, String> {
        let is_plannable = !self.agent.spaces.is_empty() && goal.change == Change::Achieve;
        let Some(wanted) = to_value(&goal.literal, 0).filter(|_| is_plannable) else {
            return Ok(None);
        };
        let facts = self.agent.beliefs.all().filter(|belief| belief.body.is_none());
        let beliefs: Vec<Value> = facts.filter_map(|fact| to_value(&fact.literal, 0)).collect();
        for space in self.agent.spaces.clone() {
            let planned = self.world.host.plan(&space, &wanted, &beliefs);
            self.world.afford(0);
            match self.world.or_end(planned) {
                None | Some(Planned::Unrelated) => {}
                Some(Planned::None(why)) => return Err(format!("in {space} {why}")),
                Some(Planned::Steps(steps)) => {
                    let label = Term::structure("planned", [Term::text(&*space)]);
                    let trigger = Term::of(Kind::Trigger(Change::Achieve), [goal.literal.clone()]);
                    let body = self.body_of(&steps, &goal.literal)?;
                    let parts = [label, trigger, Term::TRUE, body, Term::Nil, Term::Nil];
                    let (term, variables) = crate::store::detach(Term::of(Kind::Plan, parts));
                    let plan = Plan::new(&term, variables, &mut 0)?;
                    self.store.clear();
                    self.store.extend(variables);
                    let offset = self.store.extend(goal.variables);
                    return Ok(Some(Applicable { plan, scope: None, offset }));
                }
            }
        }
        Ok(None)
    }

    /// A step is a goal if the agent has a plan for it, and else an action. An agent that perceives
    /// nothing takes the steps' effects on trust; one that perceives looks at the goal again.
    fn body_of(&self, steps: &[PlannedStep], goal: &Term) -> Result<Term, String> {
        let perceives = !self.agent.percepts.is_empty();
        let mut body = Vec::new();
        for step in steps {
            let action = from_value(&step.action);
            if self.agent.library.handles(Change::Achieve, &action) {
                body.push(Term::step(Deed::Achieve, action));
            } else if self.world.epoch > 0 {
                body.push(Term::step(Deed::Do, action));
            }
            if !perceives {
                let abolish = |old| actions::call(".abolish", vec![from_value(old)]);
                body.extend(step.removed.iter().map(|old| Term::step(Deed::Do, abolish(old))));
                body.extend(step.added.iter().map(|new| Term::step(Deed::Add, from_value(new))));
            }
        }
        if perceives && !steps.is_empty() {
            let attempt = Symbol::new("attempt");
            let made = goal.annotation(attempt).and_then(Term::number).unwrap_or(0.0);
            if made >= MOST_ATTEMPTS {
                return Err(format!("{MOST_ATTEMPTS} plans were carried out without reaching it"));
            }
            let again = goal
                .keeping_annotations(|one| one.head().is_none_or(|head| head.functor != attempt));
            let count = Term::new(Head::literal(attempt), [Term::Number(made + 1.0)]);
            body.push(Term::step(Deed::Achieve, again.annotated([count])));
        }
        Ok(body.iter().rfold(Term::empty_body(), |rest, step| step.followed_by(rest)))
    }
}

/// Leaves out annotations. `None` if the term has a variable, or is nested beyond the usual limit.
fn to_value(term: &Term, depth: usize) -> Option<Value> {
    let all = |terms: &mut dyn Iterator<Item = &Term>| -> Option<Vec<Value>> {
        deep(|| terms.map(|term| to_value(term, depth + 1)).collect())
    };
    Some(match term {
        _ if depth > limits::NESTING => return None,
        Term::Number(number) => Value::Number(*number),
        Term::Nil | Term::Pair(_) if term.tail().is_nil() => Value::List(all(&mut term.items())?),
        _ if term.is_literal() => {
            let name = Term::new(term.head()?, []).to_string();
            let unquoted = name.strip_prefix('\'').and_then(|name| name.strip_suffix('\''));
            Value::Structure(unquoted.unwrap_or(&name).to_owned(), all(&mut term.args().iter())?)
        }
        _ if term.is_open() => return None,
        _ => Value::Text(term.plain()),
    })
}

/// A name that AgentSpeak could not read bare is put in single quotes.
pub fn from_value(value: &Value) -> Term {
    match value {
        Value::Number(number) => Term::Number(*number),
        Value::Text(text) => Term::text(&**text),
        Value::List(items) => Term::list(items.iter().map(from_value)),
        Value::Structure(name, args) => {
            let bare = name.trim_start_matches('~');
            let is_plain = bare.starts_with(char::is_lowercase)
                && bare.chars().all(|c| c.is_alphanumeric() || c == '_');
            let functor =
                if is_plain { Symbol::new(bare) } else { Symbol::new(&format!("'{bare}'")) };
            let head = Head { negated: bare != name, ..Head::literal(functor) };
            Term::new(head, args.iter().map(from_value))
        }
    }
}
