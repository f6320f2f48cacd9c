//! One ground problem as productions: its start, steps, goal, rules and checks.

use polya_base::{Budget, Diagnostic, Number, Span};
use polya_model::{Advice, Model, Step, Style, Value};
use polya_task::{Action, Check, NodeId, Query, Steps, Task};

use crate::facts::{Fact, Format, plain};
use crate::outcome::START;
use crate::overflow::BITS;
use crate::syntax::{Condition, Conditions, Words, clause, symbol, tame};
use crate::writer::Writer;
use crate::{Exporter, Method, Refusal};

/// A plan's cost must fit too, so one step's is this much smaller than any other number.
const STEPS_IN_A_PLAN: f64 = (1 << 20) as f64;

/// A ground operator.
pub struct Move<'a> {
    pub action: &'a Action,
    /// What the agent writes when it takes the step. No other has the same.
    pub text: String,
}

/// A problem, ground.
pub struct Space<'a> {
    pub model: &'a Model,
    pub task: &'a Task<'a>,
    pub query: &'a Query,
    pub moves: Vec<Move<'a>>,
    /// The states to avoid: each passes all of its checks.
    pub failures: Vec<(Span, Vec<Check>)>,
    pub cost_step: Number,
}

impl Exporter<'_> {
    /// Appends the rules for `model`, under the name `name`. Returns each step with its text.
    pub fn write_space(
        &mut self,
        model: &Model,
        name: &str,
    ) -> Result<Vec<(String, Step)>, Refusal> {
        let budget = self.budget;
        let mut task = Task::ground(model, budget)?;
        let query = task.problem(budget)?;
        let failures = failures(model, &mut task, budget)?;
        let (mut texts, task) = (Words::default(), &task);
        let moves = query.actions.iter().map(|id| &task.actions[id.index()]).map(|action| Move {
            action,
            text: texts.fresh(&tame(&model.show_step(&action.step, Style::Plan))),
        });
        let moves: Vec<_> = moves.collect();

        let checks = moves.iter().flat_map(|each| &each.action.checks);
        let checks = checks.chain(&task.legality).chain(&query.goal);
        let checks = checks.chain(failures.iter().flat_map(|failure| &failure.1));
        let values = moves.iter().flat_map(|Move { action, .. }| {
            action.effects.iter().map(|effect| effect.1).chain([action.cost])
        });
        let cone = task.graph.cone(checks.map(|c| c.node()).chain(values).chain(query.estimate));
        let steps = Steps::infer(task, &query, &cone);
        let facts = Fact::all(task, &steps).map_err(|slot| too_fine(model, slot))?;
        let span = model.goals.first().map(|goal| goal.span).unwrap_or_default();
        let mut writer = Writer::new(&task.graph, &cone, &facts, &steps, budget, span);
        (writer.space, writer.rules) = (name.into(), self.rules);
        writer.chooses_start = query.starts.len() != 1;
        for Move { action, .. } in &moves {
            writer.span = model[action.step.operator].span;
            writer.step(action.cost)?;
        }
        let cost_step = plain(steps.cost(task, &query).ok_or_else(|| writer.too_large())?);
        let space = Space { model, task, query: &query, moves, failures, cost_step };

        space.start(&mut writer)?;
        space.steps(&mut writer)?;
        space.ends(&mut writer)?;
        space.advice(&mut writer)?;
        self.write_descents(&space, &mut writer)?;
        match self.method {
            Method::HillClimbing => space.distance(&mut writer)?,
            Method::MeansEnds => space.differences(&mut writer)?,
            Method::IterativeDeepening | Method::DepthFirst => {}
        }
        space.faults(&mut writer)?;
        writer.section("Values and tests that the rules above refer to");
        writer.define_names()?;
        let sizes = writer.guard_against_overflow(&cone, &query.starts)?;
        space.ceiling(&mut writer, &sizes)?;
        self.text += &writer.text;
        self.rules = writer.rules;
        let steps = space.moves.into_iter().map(|each| (each.text, each.action.step.clone()));
        Ok(steps.collect())
    }
}

fn failures(
    model: &Model,
    task: &mut Task<'_>,
    budget: &Budget,
) -> Result<Vec<(Span, Vec<Check>)>, Refusal> {
    let mut all = Vec::new();
    for advice in &model.advice {
        if let Advice::AvoidState(condition) = advice {
            let goals = std::slice::from_ref(condition);
            all.push((condition.span, task.query(&model.starts(), goals, None, budget)?.goal));
        }
    }
    Ok(all)
}

fn too_fine(model: &Model, slot: usize) -> Refusal {
    let signature = model.entry(slot.min(model.slots.len() - 1)).0;
    let message = format!(
        "`{}` can take ever finer fractions, and Soar has only integers to count exactly",
        signature.name
    );
    let help = "declare it `int`, or round it with `//`";
    Refusal::Inexpressible(Diagnostic::error(signature.span, message).help(help))
}

/// The literal under which a check is passed.
pub fn passed(check: &Check) -> (NodeId, bool) {
    (check.node(), matches!(check, Check::Require(_)))
}

pub fn requirements(checks: &[Check]) -> impl Iterator<Item = NodeId> + '_ {
    checks.iter().filter(|check| matches!(check, Check::Require(_))).map(|check| check.node())
}

impl Space<'_> {
    fn start(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        writer.section(&format!("The states of {}", writer.space));
        let facts = writer.facts;
        for fact in facts {
            if let Format::Scaled(step) = fact.format
                && fact.slot < self.model.slots.len()
                && let shown = self.model.show_slot(fact.slot, &Value::Number(step))
                && shown != "1"
            {
                writer.comment(&format!("^{} counts in steps of {shown}.", fact.attribute));
            }
        }
        let mut starts = Vec::new();
        for start in &self.query.starts {
            let pair = |(fact, value): (&Fact, &Number)| {
                Some(format!("^{} {}", fact.attribute, fact.format.show(*value)?))
            };
            let pairs: Option<Vec<_>> = facts.iter().zip(start).map(pair).collect();
            starts.push(pairs.ok_or_else(|| writer.too_large())?);
        }
        let mut first = starts.first().cloned().unwrap_or_default();
        first.extend(writer.chooses_start.then(|| "^started false".into()));
        let begin = Condition::State(format!("^space {} ^operator.name begin", writer.space));
        let mut actions = vec!["(<s> ^facts <f>)".to_owned()];
        actions.extend((!first.is_empty()).then(|| clause("<f>", &first)));
        writer.rule("begin", &Conditions::of([begin]), &actions)?;

        let (mut rule, mut parts) = (writer.bare_head(), vec![format!("|{}:|", writer.space)]);
        let started = writer.chooses_start.then_some("started");
        for attribute in facts.iter().map(|fact| fact.attribute.as_str()).chain(started) {
            rule.add(Condition::Fact(format!("^{attribute} <{attribute}>")));
            parts.push(format!("| | <{attribute}>"));
        }
        writer.rule("key", &rule, &[format!("(<s> ^key {})", clause("concat", &parts))])?;

        for (index, mut sets) in starts.into_iter().enumerate().filter(|_| started.is_some()) {
            let mut rule = writer.bare_head();
            rule.add(Condition::Fact("^started false".into()));
            sets.push("^started true".into());
            let actions = proposal("start", &format!("{START}{}", index + 1), index, "0", &sets);
            writer.rule("propose*start", &rule, &actions)?;
        }
        Ok(())
    }

    fn steps(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        writer.section("Steps. Each tests ^key, so that it is proposed afresh in every state");
        if self.cost_step != Number::ONE || self.model.cost_unit.is_some() {
            writer.comment(&format!(
                "^cost counts in steps of {}.",
                self.model.show_cost(self.cost_step)
            ));
        }
        for (rank, Move { action, text }) in self.moves.iter().enumerate() {
            let operator = &self.model[action.step.operator];
            let (mut rule, mut sets) = (writer.head(), Vec::new());
            writer.span = operator.span;
            rule.add(Condition::State("^key".into()));
            requirements(&action.checks)
                .try_for_each(|node| writer.require(&mut rule, (node, true)))?;
            for &(cell, value) in &action.effects {
                let Fact { attribute, format, .. } = &writer.facts[cell.index()];
                sets.push(format!("^{attribute} {}", writer.term(&mut rule, value, format)?));
            }
            let cost = writer.term(&mut rule, action.cost, &Format::Scaled(self.cost_step))?;
            writer.magnitudes.push((
                action.cost,
                STEPS_IN_A_PLAN / self.cost_step.to_f64(),
                operator.span,
            ));
            let actions = proposal(&operator.name, text, rank, &cost, &sets);
            writer.rule(&format!("propose*{text}"), &rule, &actions)?;
        }
        Ok(())
    }

    /// The goal, and the illegal states.
    fn ends(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        writer.section("The goal, and states that no plan may pass through");
        writer.span = self.model.goals.first().map_or(writer.span, |goal| goal.span);
        let (mut rule, goals) = (writer.head(), requirements(&self.query.goal).collect::<Vec<_>>());
        if let [only] = goals[..] {
            writer.flag("goal", &rule, (only, true), "^goal met")?;
        } else {
            goals.into_iter().try_for_each(|node| writer.require(&mut rule, (node, true)))?;
            writer.rule("goal", &rule, &["(<s> ^goal met)".into()])?;
        }
        writer.span = self.model.illegal_states.first().map_or(writer.span, |rule| rule.span);
        requirements(&self.task.legality).try_for_each(|node| {
            writer.flag("illegal", &writer.head(), (node, false), "^failure true")
        })
    }

    /// Where the Model's interpreter would stop with an error, so does the agent.
    fn faults(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        writer.section("Errors, such as a value out of its range");
        let mut write = |what: &str, span, unless: &str, checks: &[Check]| {
            let mut rule = writer.head();
            rule.extend((!unless.is_empty()).then(|| Condition::State(unless.into())));
            writer.span = span;
            let end = checks.iter().rposition(|check| matches!(check, Check::Fault(_)));
            let (name, action) =
                (format!("error*{what}"), format!("^error {}", symbol(&format!("in {what}"))));
            checks[..end.map_or(0, |at| at + 1)].iter().try_for_each(|check| match *check {
                Check::Require(node) => writer.require(&mut rule, (node, true)),
                Check::Fault(node) => writer.flag(&name, &rule, (node, true), &action),
            })
        };
        let goal = self.model.goals.first().map(|goal| goal.span).unwrap_or_default();
        let rule = self.model.illegal_states.first().map_or(goal, |rule| rule.span);
        write("a rule", rule, "", &self.task.legality)?;
        write("the goal", goal, "-^failure", &self.query.goal)?;
        self.moves.iter().try_for_each(|Move { action, text }| {
            write(text, self.model[action.step.operator].span, "-^failure -^goal", &action.checks)
        })
    }

    fn ceiling(&self, writer: &mut Writer<'_>, sizes: &[f64]) -> Result<(), Refusal> {
        let dearest =
            self.moves.iter().map(|each| sizes[each.action.cost.index()]).fold(0.0, f64::max);
        let dearest = (dearest / self.cost_step.to_f64()).ceil() as u64;
        let ceiling =
            writer.facts.iter().try_fold(dearest, |all, fact| all.checked_mul(fact.count?));
        let ceiling = ceiling.unwrap_or(u64::MAX).min(1 << BITS);
        writer.comment("A cheapest plan visits no state twice, so it costs no more than this.");
        let rule = Conditions::of([Condition::State(format!("^space {}", writer.space))]);
        writer.rule("ceiling", &rule, &[format!("(<s> ^ceiling {ceiling})")])
    }
}

fn proposal(name: &str, text: &str, index: usize, cost: &str, sets: &[String]) -> Vec<String> {
    // The methods' own operators must keep their names to themselves.
    let is_taken =
        ["begin", "stop", "deepen", "give-up", "carry-out", "evaluate-operator"].contains(&name);
    let name = symbol(&if is_taken { format!("{name}-step") } else { name.into() });
    let parts = [
        format!("^name {name} ^step {}", symbol(text)),
        format!("^rank {} ^cost {cost} ^sets <n>", index + 1),
    ];
    let mut actions = vec!["(<s> ^operator <o> +)".into(), clause("<o>", &parts)];
    actions.extend((!sets.is_empty()).then(|| clause("<n>", sets)));
    actions
}
