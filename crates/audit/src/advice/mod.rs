//! Search control on trial. Each piece is obeyed strictly, on the problem and on small instances
//! near it, and stands only if it loses no cheapest plan there. That is evidence, not proof: a
//! real search never lets advice change its answer.

mod breach;
mod obey;
mod reached;

use polya_base::{Budget, Limit, Span, count};
use polya_model::{Advice, Expr, Interpreter, Model, Value};

use crate::graph::{Graph, Until, sound};
use crate::instance::{Subject, Variant, settings, starting_from};
use crate::{quote, words};
pub use breach::against_advice;
use obey::{Effort, Outcome, Route, distances, search};

/// Steps that the interpreter may try: on the problem, on each other instance, and on all those.
const WORK_ON_THE_PROBLEM: usize = 120_000;
const WORK_ON_EACH: usize = 20_000;
const WORK_ON_ALL: usize = 300_000;
const MOST_INSTANCES: usize = 40;
const MOST_SHRINKINGS: usize = 12;
/// Instances that only start somewhere else.
const OTHER_STARTS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AdviceVerdict {
    /// What it saves is summed over the instances.
    Kept {
        instances: usize,
        states_saved: u64,
        steps_saved: u64,
    },
    /// The instance, and in words a plan that it loses or that beats the estimate.
    Dropped {
        settings: Vec<String>,
        plan: Vec<String>,
    },
    Untested,
}

#[derive(Clone, Debug)]
pub struct AdviceAudit {
    /// All that follows the keyword.
    pub span: Span,
    pub verdict: AdviceVerdict,
    /// The advice, the verdict and its grounds, in sentences.
    pub text: String,
}

/// An instance whose answer is known.
struct Ground {
    variant: Variant,
    graph: Graph,
    blind: Outcome,
}

enum Test {
    /// What the search did with the advice, and whether that was at any risk.
    Passed(Effort, bool),
    Failed(Route, String),
    Unknown,
}

/// Judges each `avoid`, `prefer` and `estimate`, in source order.
pub fn audit_advice(subject: Subject<'_>, budget: &Budget) -> Result<Vec<AdviceAudit>, Limit> {
    let model = subject.model;
    if model.advice.is_empty() && model.estimate.is_none() {
        return Ok(Vec::new());
    }
    let (grounds, mut audits) = (grounds(subject, budget)?, Vec::new());
    let mut judge = |keyword: &str, span, test: &dyn Fn(&Ground) -> Result<Test, Limit>| {
        let (verdict, grounds) = verdict(&grounds, test, budget)?;
        let text = format!("`{keyword} {} {grounds}", &quote(subject.sources, span)[1..]);
        audits.push(AdviceAudit { span, verdict, text });
        Ok(())
    };
    for (at, advice) in model.advice.iter().enumerate() {
        let (keyword, span) = match advice {
            Advice::AvoidState(condition) => ("avoid", condition.span),
            Advice::PreferState(condition) => ("prefer", condition.span),
            Advice::Avoid(sequence) => ("avoid", sequence.span),
            Advice::Prefer(sequence) => ("prefer", sequence.span),
            Advice::Order(better, worse) => ("prefer", better.span.to(worse.span)),
        };
        judge(keyword, span, &|ground| match ground.variant.model.advice.get(at) {
            Some(advice) => test_advice(ground, advice, budget),
            None => Ok(Test::Unknown),
        })?;
    }
    if let Some(estimate) = &model.estimate {
        judge("estimate", estimate.span, &|ground| match &ground.variant.model.estimate {
            Some(estimate) => test_estimate(ground, estimate, budget),
            None => Ok(Test::Unknown),
        })?;
    }
    audits.sort_by_key(|audit| audit.span);
    budget.check().map(|()| audits)
}

/// The problem, if it can be searched, and then instances around it or around a smaller one.
fn grounds(subject: Subject<'_>, budget: &Budget) -> Result<Vec<Ground>, Limit> {
    if subject.model.is_hierarchical() {
        return Ok(Vec::new());
    }
    let (mut grounds, spent) = (Vec::<Ground>::new(), std::cell::Cell::new(0));
    let add = |grounds: &mut Vec<Ground>, variant: &Variant, work| {
        let graph = Graph::explore(&variant.model, Until::End, work, budget)?;
        spent.set(spent.get() + graph.work.min(work));
        let blind = search(&graph, Interpreter::new(&variant.model, budget), None)?;
        let is_small = blind.is_some() && graph.complete && graph.work <= WORK_ON_EACH;
        if let Some(blind) = blind.filter(|_| graph.errors.is_empty()) {
            grounds.push(Ground { variant: variant.clone(), graph, blind });
        }
        Ok::<_, Limit>(is_small)
    };
    let original = subject.original(budget)?;
    let mut is_small = add(&mut grounds, &original, WORK_ON_THE_PROBLEM)?;
    spent.set(0);
    let mut base = original.clone();
    'shrink: for _ in 0..MOST_SHRINKINGS {
        for changes in if is_small { Vec::new() } else { subject.smaller(&base) } {
            if let Some(smaller) = subject.vary(&base, changes, budget)? {
                (is_small, base) = (add(&mut grounds, &smaller, WORK_ON_EACH)?, smaller);
                continue 'shrink;
            }
        }
        break;
    }
    let base = if is_small { base } else { original };
    let mut changes = subject.nearby(&base);
    changes.truncate(MOST_INSTANCES - 2 * OTHER_STARTS);
    changes.extend(subject.smaller(&base).into_iter().take(OTHER_STARTS));
    if let Some(Ground { graph, .. }) = grounds.iter().find(|g| g.variant.changes == base.changes) {
        let others = (graph.starts().end..graph.nodes.len()).filter(|&node| !graph.goals[node]);
        let others = others.step_by(graph.nodes.len() / OTHER_STARTS + 1);
        changes.extend(others.map(|node| starting_from(&base.model, &graph.nodes[node].state)));
    }
    for changes in changes {
        if spent.get() < WORK_ON_ALL
            && let Some(variant) = subject.vary(&base, changes, budget)?
            && grounds.iter().all(|ground| ground.variant.changes != variant.changes)
        {
            add(&mut grounds, &variant, WORK_ON_EACH)?;
        }
    }
    Ok(grounds)
}

fn verdict(
    grounds: &[Ground],
    test: &dyn Fn(&Ground) -> Result<Test, Limit>,
    budget: &Budget,
) -> Result<(AdviceVerdict, String), Limit> {
    let (mut instances, mut at_risk) = (0, false);
    let (mut without, mut with) = (Effort::default(), Effort::default());
    for ground in grounds {
        budget.check()?;
        match test(ground)? {
            Test::Unknown => {}
            Test::Passed(effort, risked) => {
                (instances, at_risk) = (instances + 1, at_risk || risked);
                for (sum, effort) in [(&mut without, ground.blind.effort), (&mut with, effort)] {
                    *sum = Effort {
                        states: sum.states + effort.states,
                        steps: sum.steps + effort.steps,
                    };
                }
            }
            Test::Failed(route, why) => {
                let (Variant { changes, model }, from) =
                    (&ground.variant, &ground.graph.nodes[route.from]);
                let (settings, plan) =
                    (settings(changes), words::sentences(model, &from.state, &route.steps, budget));
                let place = match &settings[..] {
                    [] => "In this problem".into(),
                    settings => format!("With {}", words::names(settings)),
                };
                let steps = if plan.is_empty() {
                    String::new()
                } else {
                    format!(": {}", words::in_turn(&plan))
                };
                let text = format!("is dropped. {place}, {why}{steps}.");
                return Ok((AdviceVerdict::Dropped { settings, plan }, text));
            }
        }
    }
    if !at_risk {
        let why = match instances {
            0 => "no instance could be searched in full",
            _ => "it came into play in no small instance that has a plan",
        };
        return Ok((AdviceVerdict::Untested, format!("is untested: {why}.")));
    }
    let (states_saved, steps_saved) =
        (without.states.saturating_sub(with.states), without.steps.saturating_sub(with.steps));
    let saving = match (states_saved, steps_saved) {
        (0, 0) => "saves nothing".into(),
        (0, _) => format!(
            "saves no states, but {steps_saved} of the {} tried",
            count(without.steps, "step")
        ),
        _ => format!("saves {states_saved} of the {} expanded", count(without.states, "state")),
    };
    let text = format!(
        "is kept. In {} it loses no cheapest plan, and it {saving}.",
        count(instances as u64, "small instance")
    );
    Ok((AdviceVerdict::Kept { instances, states_saved, steps_saved }, text))
}

fn test_advice(ground: &Ground, advice: &Advice, budget: &Budget) -> Result<Test, Limit> {
    let model = &ground.variant.model;
    let Some(obeyed) = search(&ground.graph, Interpreter::new(model, budget), Some(advice))? else {
        return Ok(Test::Unknown);
    };
    let Some(best) = &ground.blind.plan else { return Ok(Test::Passed(obeyed.effort, false)) };
    let cost = model.show_cost(best.cost);
    let why = match obeyed.plan {
        Some(plan) if plan.cost == best.cost => {
            return Ok(Test::Passed(obeyed.effort, obeyed.pruned));
        }
        Some(plan) => {
            format!("obeying it costs {}, where this plan costs {cost}", model.show_cost(plan.cost))
        }
        None => format!("obeying it leaves no plan, though this one costs {cost}"),
    };
    Ok(Test::Failed(best.clone(), why))
}

/// An estimate must never be more than the cost that is really left.
fn test_estimate(ground: &Ground, estimate: &Expr, budget: &Budget) -> Result<Test, Limit> {
    let (model, graph): (&Model, _) = (&ground.variant.model, &ground.graph);
    let (interpreter, distances, mut estimates) =
        (Interpreter::new(model, budget), distances(graph), Vec::new());
    for (at, node) in graph.nodes.iter().enumerate() {
        let value = match sound(interpreter.evaluate(estimate, &node.state, &[]))? {
            Some(Value::Number(number)) => number,
            Some(Value::Bool(true)) => 1.into(),
            _ => 0.into(),
        };
        estimates.push(value);
        let Some((cost, _)) = distances[at].filter(|left| value > left.0) else { continue };
        let onward = |node: usize| distances[node].and_then(|left| left.1);
        let edges = std::iter::successors(onward(at), |edge| onward(edge.to));
        let steps: Vec<_> = edges.map(|edge| graph.steps[edge.step].clone()).collect();
        let truth = match &steps[..] {
            [] => "the goal is met".into(),
            _ => format!("a plan from there costs {}", model.show_cost(cost)),
        };
        let facts = words::facts(model, &model.initial, &node.state).join("; ");
        let why = format!("it says {} in a state ({facts}) where {truth}", model.show_cost(value));
        return Ok(Test::Failed(Route { from: at, steps, cost }, why));
    }
    // A* expands no state whose cost and estimate add up to more than the plan's cost.
    let mut expanded = ground.blind.expanded.clone();
    if let Some(best) = &ground.blind.plan {
        expanded.retain(|&(node, cost, _)| {
            cost.checked_add(estimates[node]).is_some_and(|sum| sum <= best.cost)
        });
    }
    Ok(Test::Passed(Effort::of(&expanded), ground.blind.plan.is_some()))
}
