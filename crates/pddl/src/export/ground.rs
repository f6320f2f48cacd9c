//! The ground translation, for whatever cannot be lifted: one action for each of the Task's.
//!
//! A cell with few values is a predicate, and any other a numeric fluent. Each node of the Task's
//! graph is split into the cases in which it is a constant or plain arithmetic. Large conditions
//! become derived predicates, so that the text grows no faster than the graph.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use polya_base::{Budget, Diagnostic, Number, Span};
use polya_model::{Comparison, Model, Style, Value};
use polya_task::{ActionId, Bounds, CellId, Check, Node, NodeId, Op, Task};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Refusal;
use super::draft::{Action, Change, Draft, Effect, Fact, Rule, Values, ground};
use super::formula::{Atom, FALSE, Formula, Quantity, SymbolId, TRUE, Term};
use super::ranges::{self, Range};

/// A condition larger than this gets a name.
const INLINE: usize = 40;
const CASES: usize = 200_000;
const EXPRESSION: usize = 2_000;

/// Each value, and when the node has it; or else what PDDL lacks.
type Cases = Result<Vec<(Quantity, Formula)>, &'static str>;

enum Encoding {
    Constant(Number),
    Truth(SymbolId),
    Choice(SymbolId, Values),
    /// The fluent is the cell times this, so that it starts as a decimal.
    Number(SymbolId, Number),
}

struct Grounder<'t, 'm> {
    task: &'t Task<'m>,
    draft: Draft,
    cells: Vec<Encoding>,
    cases: FxHashMap<NodeId, Cases>,
    derived: Vec<(NodeId, SymbolId)>,
    named: FxHashMap<Formula, SymbolId>,
}

fn whole(number: Number) -> Quantity {
    Quantity::Constant(number)
}

pub fn draft(model: &Model, budget: &Budget) -> Result<Draft, Refusal> {
    let mut task = Task::ground(model, budget)?;
    let query = task.problem(budget)?;
    let task = &task;
    let rules = task.legality.iter().chain(&query.goal).map(|check| check.node());
    let bodies = task.actions.iter().flat_map(|action| {
        let effects = action.effects.iter().map(|effect| effect.1);
        action.checks.iter().map(|check| check.node()).chain(effects).chain([action.cost])
    });
    let cone = task.graph.cone(rules.chain(bodies));
    let (cases, derived, named) = Default::default();
    let mut grounder =
        Grounder { task, draft: Draft::default(), cells: Vec::new(), cases, derived, named };
    for (at, range) in ranges::of_cells(task, &cone, &query.starts, budget)?.into_iter().enumerate()
    {
        let encoding = grounder.encoding(CellId::new(at), range, &query.starts);
        grounder.cells.push(encoding);
    }
    let mut size = 0usize;
    for &node in &cone {
        budget.check()?;
        size = size.saturating_add(grounder.size_of_cases(node));
        budget.afford(size.saturating_mul(size_of::<Formula>()))?;
        let cases = grounder.split(node).and_then(|cases| grounder.merge(cases));
        grounder.cases.insert(node, cases);
    }
    let lacks = |span: Span| {
        move |what| {
            let help = "give the numbers involved small ranges, or use only `+`, `-`, `*` and `/`";
            Refusal::Inexpressible(
                Diagnostic::error(span, format!("PDDL cannot express this: it needs {what}"))
                    .help(help),
            )
        }
    };
    let goal = model.goals.first().map_or(Span::default(), |goal| goal.span);
    grounder.axioms().map_err(lacks(
        model.defs.iter().find(|def| !def.stratum.is_empty()).map_or(goal, |def| def.body.span),
    ))?;
    let rule = model.illegal_states.first().map_or(goal, |rule| rule.span);
    let legal = grounder.checks(&task.legality).map_err(lacks(rule))?;
    let legal = grounder.name(legal);
    grounder.draft.goal = grounder.checks(&query.goal).map_err(lacks(goal))?.and(&legal);
    for at in 0..task.actions.len() {
        budget.check()?;
        let id = ActionId::new(at);
        grounder.action(model, id, &legal).map_err(lacks(model[task.step(id).operator].span))?;
    }
    let starts = query.starts.iter().map(|start| grounder.facts(start)).collect::<Option<_>>();
    grounder
        .draft
        .start_from(starts.ok_or("a fraction in the initial state").map_err(lacks(goal))?);
    Ok(grounder.draft)
}

impl Grounder<'_, '_> {
    fn encoding(&mut self, cell: CellId, range: Range, starts: &[Vec<Number>]) -> Encoding {
        let name = self.task.cell_name(cell);
        match range {
            Some(values) if values.len() == 1 => Encoding::Constant(starts[0][cell.index()]),
            Some(values) if values == BTreeSet::from([Number::ZERO, Number::ONE]) => {
                Encoding::Truth(self.draft.symbol(&name, false))
            }
            Some(values) => {
                let values = Values::new(values.into_iter().map(Value::Number).collect());
                Encoding::Choice(self.draft.symbol(&name, false), values)
            }
            None => {
                let mut awkward = starts
                    .iter()
                    .map(|start| start[cell.index()])
                    .filter(|n| n.decimal().is_none());
                let step = awkward.try_fold(Number::ONE, Number::gcd);
                let scale = step.and_then(|step| Number::ONE.checked_div(step));
                Encoding::Number(self.draft.symbol(&name, true), scale.unwrap_or(Number::ONE))
            }
        }
    }

    fn facts(&self, start: &[Number]) -> Option<Vec<Fact>> {
        let mut facts = Vec::new();
        for (encoding, &value) in self.cells.iter().zip(start) {
            facts.extend(match encoding {
                Encoding::Constant(_) => None,
                Encoding::Truth(symbol) => (!value.is_zero()).then(|| (*symbol, Vec::new(), None)),
                Encoding::Choice(symbol, _) => Some((*symbol, vec![Value::Number(value)], None)),
                Encoding::Number(symbol, scale) => Some((
                    *symbol,
                    Vec::new(),
                    Some(value.checked_mul(*scale).filter(|n| n.decimal().is_some())?),
                )),
            });
        }
        Some(facts)
    }

    /// The formula, or if it is large a derived predicate that means the same.
    fn name(&mut self, formula: Formula) -> Formula {
        // A name for a part of a recursion could put it under a negation.
        let mut recurses = false;
        formula.terms(&mut |symbol, _| {
            recurses |= self.derived.iter().any(|atom| Some(atom.1) == symbol)
        });
        if formula.size() <= INLINE || recurses {
            return formula;
        }
        let draft = &mut self.draft;
        let symbol = self.named.entry(formula).or_insert_with_key(|body| {
            let head = draft.symbol("condition", false);
            draft.rules.push(Rule { head, parameters: Vec::new(), body: body.clone() });
            head
        });
        Formula::Atom(ground(*symbol, &[]))
    }

    fn merge(&mut self, cases: Vec<(Quantity, Formula)>) -> Cases {
        let mut ways = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        for (value, when) in cases.into_iter().filter(|case| case.1 != FALSE) {
            if value.size() > EXPRESSION || when.size() > 50 * EXPRESSION {
                return Err("too long an expression");
            }
            ways.entry(value).or_default().push(when);
        }
        if ways.len() == 1 {
            return Ok(ways.into_keys().map(|value| (value, TRUE)).collect());
        }
        Ok(ways.into_iter().map(|(value, ways)| (value, self.name(Formula::any(ways)))).collect())
    }

    /// Roughly how large a node's cases are before they are merged.
    fn size_of_cases(&self, node: NodeId) -> usize {
        let operands =
            self.task.graph.operands(node).filter_map(|operand| self.cases[&operand].as_ref().ok());
        let sizes = operands.map(|cases| {
            cases.iter().map(|(value, when)| value.size() + when.size()).sum::<usize>()
        });
        if matches!(self.task.graph[node], Node::Binary(..)) {
            sizes.product::<usize>() / 4
        } else {
            sizes.sum()
        }
    }

    fn truth(&self, node: NodeId) -> Result<Formula, &'static str> {
        let holds = |(value, when): (Quantity, Formula)| {
            when.and(&Formula::compare(Comparison::NotEqual, value, whole(Number::ZERO)))
        };
        Ok(Formula::any(self.cases[&node].clone()?.into_iter().map(holds)))
    }

    fn of_truth(&mut self, truth: Formula) -> Cases {
        let truth = self.name(truth);
        Ok(vec![(whole(Number::ONE), truth.clone()), (whole(Number::ZERO), !truth)])
    }

    fn only_if(&self, when: &Formula, node: NodeId) -> Cases {
        if *when == FALSE {
            return Ok(Vec::new());
        }
        Ok(self.cases[&node]
            .clone()?
            .into_iter()
            .map(|(value, own)| (value, when.and(&own)))
            .collect())
    }

    fn split(&mut self, node: NodeId) -> Cases {
        match self.task.graph[node] {
            Node::Constant(number) => Ok(vec![(whole(number), TRUE)]),
            Node::Cell(cell) => match &self.cells[cell.index()] {
                Encoding::Constant(number) => Ok(vec![(whole(*number), TRUE)]),
                Encoding::Truth(symbol) => self.of_truth(Formula::Atom(ground(*symbol, &[]))),
                Encoding::Choice(symbol, values) => Ok((values.iter())
                    .filter_map(|value| match value {
                        Value::Number(n) => {
                            Some((whole(*n), Formula::Atom(ground(*symbol, &[Value::Number(*n)]))))
                        }
                        _ => None,
                    })
                    .collect()),
                Encoding::Number(symbol, scale) => Ok(vec![(
                    Quantity::binary('/', Quantity::Read(ground(*symbol, &[])), whole(*scale)),
                    TRUE,
                )]),
            },
            Node::Derived { .. } => {
                let symbol = self.draft.symbol("derived", false);
                self.derived.push((node, symbol));
                self.of_truth(Formula::Atom(ground(symbol, &[])))
            }
            Node::Not(inner) => self.of_truth(!self.truth(inner)?),
            Node::Binary(Op::And, a, b) => match self.truth(a)? {
                first if first == FALSE => self.of_truth(first),
                first => self.of_truth(first.and(&self.truth(b)?)),
            },
            Node::Binary(Op::Or, a, b) => {
                self.of_truth(Formula::any([self.truth(a)?, self.truth(b)?]))
            }
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::IfElse(condition, yes, no) => {
                let condition = self.truth(condition)?;
                Ok([self.only_if(&condition, yes)?, self.only_if(&!condition, no)?].concat())
            }
            Node::Select(index, ref options) => {
                let mut cases = Vec::new();
                for (at, &option) in options.iter().enumerate() {
                    let picks = |(value, when): (Quantity, Formula)| {
                        let [from, to] = [at, at + 1].map(|bound| whole(bound.into()));
                        Formula::all([
                            when,
                            if at == 0 {
                                TRUE
                            } else {
                                Formula::compare(Comparison::GreaterEqual, value.clone(), from)
                            },
                            if at + 1 == options.len() {
                                TRUE
                            } else {
                                Formula::compare(Comparison::Less, value, to)
                            },
                        ])
                    };
                    let picked = Formula::any(self.cases[&index].clone()?.into_iter().map(picks));
                    cases.extend(self.only_if(&picked, option)?);
                }
                Ok(cases)
            }
            Node::Unknown(_) => unreachable!("it appears only in probes"),
        }
    }

    fn binary(&mut self, op: Op, left: NodeId, right: NodeId) -> Cases {
        let (lefts, rights) = (self.cases[&left].clone()?, self.cases[&right].clone()?);
        if lefts.len() * rights.len() > CASES {
            return Err("too many cases");
        }
        let bounds = |node| self.task.graph.bounds(node);
        let mut cases = Vec::new();
        for ((a, first), (b, second)) in
            lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b)))
        {
            let when = first.and(second);
            let own = operate(op, a, b, [bounds(left), bounds(right)])?;
            cases.extend(own.into_iter().map(|(value, own)| (value, when.and(&own))));
        }
        if !matches!(op, Op::Equal | Op::LessEqual) {
            return Ok(cases);
        }
        let holding = cases.into_iter().filter(|case| case.0 == whole(Number::ONE));
        self.of_truth(Formula::any(holding.map(|case| case.1)))
    }

    fn axioms(&mut self) -> Result<(), &'static str> {
        for (node, head) in self.derived.clone() {
            let Node::Derived { stratum, .. } = self.task.graph[node] else { continue };
            for &(_, body) in self.task.graph.axioms(stratum).iter().filter(|axiom| axiom.0 == node)
            {
                let body = self.truth(body)?;
                self.draft.rules.push(Rule { head, parameters: Vec::new(), body });
            }
        }
        Ok(())
    }

    /// A step that would be an error does not apply.
    fn checks(&self, checks: &[Check]) -> Result<Formula, &'static str> {
        let mut parts = Vec::new();
        for check in checks {
            for node in match *check {
                Check::Require(node) => self.task.graph.conjuncts(node),
                Check::Fault(node) => vec![node],
            } {
                let truth = self.truth(node)?;
                let part =
                    if matches!(check, Check::Fault(_)) { !truth } else { truth }.given(&parts);
                if part == FALSE {
                    return Ok(FALSE);
                }
                parts.extend(part.into_conjuncts());
            }
        }
        Ok(Formula::all(parts))
    }

    fn action(&mut self, model: &Model, id: ActionId, legal: &Formula) -> Result<(), &'static str> {
        let (action, step) = (&self.task.actions[id.index()], self.task.step(id));
        let precondition = self.checks(&action.checks)?.and(legal);
        if precondition == FALSE {
            return Ok(());
        }
        let (known, mut effects) = (precondition.clone().into_conjuncts(), Vec::new());
        for &(cell, node) in &action.effects {
            let cases = self.cases[&node]
                .clone()?
                .into_iter()
                .map(|(value, when)| (value, when.given(&known)));
            self.effects(cell, cases.filter(|case| case.1 != FALSE).collect(), &mut effects);
        }
        let price = |(cost, when)| {
            (Vec::new(), when, Quantity::binary('/', cost, whole(model.default_cost())))
        };
        let prices = self.cases[&action.cost].clone()?.into_iter().map(price).collect();
        let action = Action {
            name: model.show_step(&step, Style::Code),
            origin: Some((step.operator, step.arguments)),
            parameters: Vec::new(),
            precondition,
            effects,
            cost: whole(Number::ONE),
        };
        self.draft.add_priced(&action, prices);
        Ok(())
    }

    fn effects(&mut self, cell: CellId, cases: Vec<(Quantity, Formula)>, out: &mut Vec<Effect>) {
        let encoding = &self.cells[cell.index()];
        if let Encoding::Choice(symbol, values) = encoding {
            let old = self.draft.var("cell", values.clone(), true);
            let atom = Atom { symbol: *symbol, terms: vec![Term::Var(old)] };
            out.push(Effect { vars: vec![old], when: TRUE, atom, change: Change::Set(false) });
        }
        for (value, when) in cases {
            let (atom, change) = match (encoding, value) {
                (Encoding::Truth(symbol), value) => {
                    (ground(*symbol, &[]), Change::Set(value != whole(Number::ZERO)))
                }
                (Encoding::Choice(symbol, values), Quantity::Constant(n))
                    if values.contains(&Value::Number(n)) =>
                {
                    (ground(*symbol, &[Value::Number(n)]), Change::Set(true))
                }
                (Encoding::Number(symbol, scale), value) => (
                    ground(*symbol, &[]),
                    Change::Assign(Quantity::binary('*', value, whole(*scale))),
                ),
                // Any other value is out of range, which the precondition has ruled out.
                _ => continue,
            };
            out.push(Effect { vars: Vec::new(), when, atom, change });
        }
    }
}

/// The cases of one operation on two quantities.
fn operate(op: Op, a: &Quantity, b: &Quantity, bounds: [Bounds; 2]) -> Cases {
    let binary = |operator| Quantity::binary(operator, a.clone(), b.clone());
    let compare = |relation| Formula::compare(relation, a.clone(), b.clone());
    let either =
        |test: Formula, yes: Quantity, no: Quantity| vec![(yes, test.clone()), (no, !test)];
    let [zero, one] = [Number::ZERO, Number::ONE].map(whole);
    if let (Quantity::Constant(a), Quantity::Constant(b)) = (a, b) {
        return Ok(op.apply(*a, *b).map(|result| (whole(result), TRUE)).into_iter().collect());
    }
    let by_zero = Formula::compare(Comparison::Equal, b.clone(), zero.clone());
    Ok(match op {
        Op::Add => vec![(binary('+'), TRUE)],
        Op::Subtract => vec![(binary('-'), TRUE)],
        Op::Multiply => vec![(binary('*'), TRUE)],
        Op::Divide => either(by_zero, zero, binary('/')),
        Op::Min | Op::And => either(compare(Comparison::LessEqual), a.clone(), b.clone()),
        Op::Max | Op::Or => either(compare(Comparison::GreaterEqual), a.clone(), b.clone()),
        Op::Equal => either(compare(Comparison::Equal), one, zero),
        Op::LessEqual => either(compare(Comparison::LessEqual), one, zero),
        Op::FloorDivide | Op::Modulo if by_zero == TRUE => vec![(zero, TRUE)],
        // PDDL cannot round, so each possible quotient is a case.
        Op::FloorDivide | Op::Modulo => {
            let divisor =
                if let Quantity::Constant(b) = b { Bounds::exactly(*b) } else { bounds[1] };
            let Bounds { low, high, .. } = Bounds::apply(Op::FloorDivide, bounds[0], divisor);
            let quotients =
                low.zip(high).map(|(low, high)| low.floor().numerator()..=high.floor().numerator());
            let few = quotients.filter(|all| all.end().saturating_sub(*all.start()) < 500);
            let is_positive = divisor.low > Some(Number::ZERO);
            let case = |quotient: Number| {
                let taken = Quantity::binary('*', b.clone(), whole(quotient));
                let rest = Quantity::binary('-', a.clone(), taken);
                let (low, high) = match is_positive {
                    true => (Comparison::GreaterEqual, Comparison::Less),
                    false => (Comparison::LessEqual, Comparison::Greater),
                };
                let fits = Formula::compare(low, rest.clone(), zero.clone())
                    .and(&Formula::compare(high, rest.clone(), b.clone()));
                (if op == Op::Modulo { rest } else { whole(quotient) }, fits)
            };
            few.ok_or("rounding, or a remainder, of a number with a wide range")?
                .filter_map(Number::whole)
                .map(case)
                .collect()
        }
    })
}
