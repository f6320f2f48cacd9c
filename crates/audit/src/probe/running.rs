//! Probes of what happens when the space runs. "Never" is said only after a complete search.

use polya_base::{Limit, Span};
use polya_model::{
    Domain, Expectation, Expr, ExprKind, Model, OperatorId, Place, Root, Signature, Statement,
    Target, Value, Variable, VariableId,
};
use polya_search::Answer;

use super::Strength::{Informative, Suspicious};
use super::{ProbeKind, Prober, Strength};
use crate::clauses::Reach;
use crate::graph::{Move, Walker, sound};
use crate::searched::trial;
use crate::{ClauseKind, clauses, quote, tree, words};

const SAMPLE_STEPS: usize = 5;
/// The sample is left out if it would mean trying more steps than this in each state.
const SAMPLE_WIDTH: usize = 20_000;
/// Searches for operators that the interpreter did not reach.
const SEARCHES: usize = 4;

/// The same space, with the goal of having applied `operator`.
fn aiming_at(model: &Model, operator: OperatorId) -> Model {
    let (mut model, span) = (model.clone(), model[operator].span);
    let (applied, slot) = (VariableId::new(model.variables.len()), model.slots.len());
    let signature = Signature { name: String::new(), keys: Vec::new(), domain: Domain::Bool, span };
    model.variables.push(Variable { signature, slots: slot..slot + 1 });
    model.slots.push(Domain::Bool);
    model.initial.push(Value::Bool(false));
    let place = Place { root: Root::State(applied, Vec::new()), path: Vec::new(), span };
    let mark = Statement::Assign(Target::Place(place), Expr::constant(Value::Bool(true), span));
    model.operators[operator.index()].body.push(mark);
    model.goals = vec![Expr::new(ExprKind::State(applied, Vec::new()), span)];
    model
}

/// Whether it reads a given that is a choice or a collection, rather than an amount.
fn is_option(model: &Model, expr: &Expr) -> bool {
    let ExprKind::Given(given, _) = expr.kind else { return false };
    matches!(
        model[given].signature.domain,
        Domain::Bool | Domain::Optional(_) | Domain::Member(_) | Domain::Set(_) | Domain::List(..)
    )
}

impl Prober<'_> {
    /// Whether the graph is all there is. Beyond an error, more might have been meant.
    fn saw_everything(&self) -> bool {
        self.graph.complete && self.graph.errors.is_empty()
    }

    pub(super) fn goal(&mut self) -> Result<(), Limit> {
        let (model, graph) = (self.model, self.graph);
        let span = model.goals[model.goals.len() - 1].span;
        let expects = |wanted: fn(&Expectation) -> bool| {
            model.expects.iter().any(|expect| wanted(&expect.expectation))
        };
        if graph.starts().any(|start| graph.goals[start]) {
            let meant = expects(|e| matches!(e, Expectation::Cost(cost) if cost.is_zero()));
            let message = "the goal holds at the start".into();
            let help = "check the goal and the initial state";
            self.report(ProbeKind::GoalAtStart, Strength::of(!meant), span, message, help);
        }
        let no_plan = !graph.goals.contains(&true)
            && !expects(|e| matches!(e, Expectation::Unsolvable))
            && (self.saw_everything()
                || matches!(trial(model, self.budget)?.answer, Answer::Exhausted { .. }));
        if no_plan {
            let interpreter = Walker::new(model, self.budget).interpreter;
            let broken = sound(interpreter.broken_rule(&model.initial))?.flatten();
            let (span, message) = match broken.filter(|_| graph.complete && graph.nodes.is_empty())
            {
                Some(rule) => (rule, "no plan exists, since the initial state is illegal"),
                None => (span, "no plan exists"),
            };
            let help = "`polya solve` says which rules are to blame; if it is meant, add `expect unsolvable`";
            self.report(ProbeKind::NoPlan, Suspicious, span, message.into(), help);
        }
        Ok(())
    }

    pub(super) fn operators(&mut self) -> Result<(), Limit> {
        let model = self.model;
        if self.graph.nodes.is_empty() {
            return Ok(());
        }
        let (mut applies, mut changes) =
            (vec![false; model.operators.len()], vec![false; model.operators.len()]);
        for (before, step, after) in self.graph.transitions() {
            applies[step.operator.index()] = true;
            changes[step.operator.index()] |= before != after;
        }
        let mut searches = 0;
        for (at, operator) in model.operators.iter().enumerate() {
            let (name, span) = (&operator.name, operator.span);
            if applies[at] {
                let writes = tree::places(operator).any(|place| tree::variable_of(place).is_some());
                if !changes[at] && (self.saw_everything() || !writes) {
                    // Waiting can be of use between steps that may not follow one another.
                    let strength = Strength::of(model.illegal_sequences.is_empty());
                    let message = format!("`{name}` never changes the state");
                    let help = "check its effects and requirements";
                    self.report(ProbeKind::ChangesNothing, strength, span, message, help);
                }
            } else if !Reach::of(model, operator, self.budget).on {
                let has_steps = self.graph.steps.iter().any(|step| step.operator.index() == at);
                let reads = tree::closure(model, tree::of_operator(operator));
                let is_optional = !has_steps || reads.iter().any(|expr| is_option(model, expr));
                let message = format!("`{name}` can never apply with this problem's givens");
                let help = "check its requirements and the givens";
                self.report(
                    ProbeKind::NeverApplies,
                    Strength::of(!is_optional),
                    span,
                    message,
                    help,
                );
            } else {
                searches += usize::from(!self.graph.complete);
                let never = self.saw_everything()
                    || !self.graph.complete && searches <= SEARCHES && {
                        let aimed = aiming_at(model, OperatorId::new(at));
                        matches!(trial(&aimed, self.budget)?.answer, Answer::Exhausted { .. })
                    };
                if never {
                    let message = format!("`{name}` applies in no state that can be reached");
                    let help = "check its requirements, and the effects that should meet them";
                    self.report(ProbeKind::NeverApplies, Suspicious, span, message, help);
                }
            }
        }
        Ok(())
    }

    pub(super) fn idle_rules(&mut self) -> Result<(), Limit> {
        let (model, graph) = (self.model, self.graph);
        if !self.saw_everything() || graph.nodes.is_empty() {
            return Ok(());
        }
        let within = |inner: &Span, outer: Span| {
            inner.file == outer.file && outer.start <= inner.start && inner.end <= outer.end
        };
        for clause in clauses(model, self.budget)?.into_iter().filter(|clause| clause.live) {
            let (what, strength) = match clause.kind {
                ClauseKind::Requirement => ("requirement", Informative),
                ClauseKind::IllegalState | ClauseKind::IllegalSequence => ("rule", Suspicious),
                _ => continue,
            };
            // A rule may be there to keep out some of the starts.
            let bars_a_start = clause.kind == ClauseKind::IllegalState && !model.choices.is_empty();
            if !bars_a_start && !graph.blockers.iter().any(|span| within(span, clause.span)) {
                let message = format!(
                    "the {what} {} forbids nothing that the others allow",
                    quote(self.sources, clause.span)
                );
                let help = "check that it says what was meant";
                self.report(ProbeKind::IdleRule, strength, clause.span, message, help);
            }
        }
        Ok(())
    }

    /// A run that shows as many operators as it can, and does not come back on itself.
    pub(super) fn sample(&self) -> Result<Vec<String>, Limit> {
        let (model, graph) = (self.model, self.graph);
        let (walker, mut lines) = (Walker::new(model, self.budget), Vec::new());
        let mut seen = Vec::from_iter(graph.nodes.first().cloned());
        let mut uses = vec![0; model.operators.len()];
        while let Some(node) = seen.last()
            && lines.len() < SAMPLE_STEPS
            && graph.steps.len() <= SAMPLE_WIDTH
        {
            let (mut steps, mut taken) = (Vec::from_iter(&graph.steps), None);
            steps.sort_by_key(|step| uses[step.operator.index()]);
            for step in steps {
                if let Move::Legal(next, cost) = walker.take(node, step)?
                    && seen.iter().all(|earlier| earlier.state != next.state)
                {
                    taken = Some((step, next, cost));
                    break;
                }
            }
            let Some((step, next, cost)) = taken else { break };
            let changed =
                (0..node.state.len()).filter(|&slot| node.state[slot] != next.state[slot]);
            let mut facts: Vec<String> =
                changed.take(8).map(|slot| words::fact(model, slot, &next.state)).collect();
            if model.cost_unit.is_some() || cost != model.default_cost() {
                facts.push(format!("costs {}", model.show_cost(cost)));
            }
            if walker.is_goal(&next.state)? == Some(true) {
                facts.push("the goal is met".into());
            }
            let sentence = walker.interpreter.describe(&node.state, step);
            lines.push(format!("{sentence} ({})", facts.join("; ")));
            uses[step.operator.index()] += 1;
            seen.push(next);
        }
        Ok(lines)
    }
}
