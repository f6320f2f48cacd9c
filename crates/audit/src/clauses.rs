//! A Model's rules, and which of them can matter with its givens.

use polya_base::{Budget, Limit, Span, deep};
use polya_model::{Interpreter, Model, Operator, OperatorId, Root, Statement};
use rustc_hash::FxHashSet;

use crate::fixed::Fixed;
use crate::tree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Requirement,
    IllegalState,
    IllegalSequence,
    Goal,
    Cost,
    /// A state variable's range. It is a rule only in an unsolvable core.
    Range,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    /// The expression or the steps, without the keyword.
    pub span: Span,
    pub operator: Option<OperatorId>,
    /// False only if the givens prove the rule idle, or switch its operator off.
    pub live: bool,
}

/// Every `require`, `illegal`, `goal` and `cost`, in source order.
pub fn clauses(model: &Model, budget: &Budget) -> Result<Vec<Clause>, Limit> {
    let mut all = Vec::new();
    let reach: Vec<Reach> = model.operators.iter().map(|o| Reach::of(model, o, budget)).collect();
    for (index, (operator, reach)) in model.operators.iter().zip(&reach).enumerate() {
        for statement in tree::statements(&operator.body) {
            let (kind, expr, parts) = match statement {
                Statement::Require(expr) => (ClauseKind::Requirement, expr, expr.conjuncts()),
                Statement::Cost(expr) => (ClauseKind::Cost, expr, vec![expr]),
                _ => continue,
            };
            let live = reach.on && parts.iter().any(|part| reach.matters(part.span));
            all.push(Clause {
                kind,
                span: expr.span,
                operator: Some(OperatorId::new(index)),
                live,
            });
        }
    }
    let may_be = |expr, truth: bool| Fixed::new(model, budget).truth(expr) != Some(!truth);
    let mut add = |kind, span, live| all.push(Clause { kind, span, operator: None, live });
    for rule in &model.illegal_states {
        add(ClauseKind::IllegalState, rule.span, may_be(rule, true));
    }
    for rule in &model.illegal_sequences {
        let on = rule.steps.iter().all(|step| reach[step.operator.index()].on);
        let live = on && rule.condition.as_ref().is_none_or(|condition| may_be(condition, true));
        add(ClauseKind::IllegalSequence, rule.span, live);
    }
    for goal in &model.goals {
        add(ClauseKind::Goal, goal.span, may_be(goal, false));
    }
    all.sort_by_key(|clause| clause.span);
    budget.check().map(|()| all)
}

/// What the givens leave of one operator.
pub struct Reach {
    /// Whether any arguments might pass its requirements.
    pub on: bool,
    /// The conjuncts of requirements that might be false, and the costs that might run. `None`
    /// if there were too many arguments to tell.
    open: Option<FxHashSet<Span>>,
}

impl Reach {
    pub fn of(model: &Model, operator: &Operator, budget: &Budget) -> Reach {
        const UNKNOWN: Reach = Reach { on: true, open: None };
        let Ok(rows) = Interpreter::new(model, budget).arguments(&operator.parameters) else {
            return UNKNOWN;
        };
        let changes_locals =
            tree::places(operator).any(|place| matches!(place.root, Root::Local(_)));
        let (fixed, open) = (Fixed::new(model, budget), FxHashSet::default());
        let (mut pass, mut on) = (Pass { fixed, open, changes_locals }, false);
        for row in rows {
            if pass.fixed.is_spent() {
                return UNKNOWN;
            }
            pass.fixed.locals = row.into_iter().map(Some).collect();
            for place in tree::places(operator).take_while(|_| changes_locals) {
                if let Root::Local(local) = place.root
                    && let Some(value) = pass.fixed.locals.get_mut(local.index())
                {
                    *value = None;
                }
            }
            on |= pass.block(&operator.body);
        }
        Reach { on, open: Some(pass.open) }
    }

    pub fn matters(&self, span: Span) -> bool {
        self.open.as_ref().is_none_or(|open| open.contains(&span))
    }
}

struct Pass<'a> {
    fixed: Fixed<'a>,
    open: FxHashSet<Span>,
    /// If so, a `let` does not keep its value.
    changes_locals: bool,
}

impl Pass<'_> {
    /// Visits every statement that might run, even past a false requirement, and says whether
    /// all the requirements might hold.
    fn block(&mut self, body: &[Statement]) -> bool {
        let mut passes = true;
        for statement in body {
            passes &= deep(|| self.statement(statement));
        }
        passes
    }

    fn statement(&mut self, statement: &Statement) -> bool {
        match statement {
            Statement::Require(condition) => {
                let mut passes = true;
                for conjunct in condition.conjuncts() {
                    let truth = self.fixed.truth(conjunct);
                    if truth != Some(true) {
                        self.open.insert(conjunct.span);
                    }
                    passes &= truth != Some(false);
                }
                return passes;
            }
            Statement::If(condition, yes, no) => {
                return match self.fixed.truth(condition) {
                    Some(truth) => self.block(if truth { yes } else { no }),
                    None => self.block(yes) | self.block(no),
                };
            }
            Statement::Together(body) => return self.block(body),
            Statement::Let(pattern, expr) => {
                let value = self.fixed.value(expr).filter(|_| !self.changes_locals);
                self.fixed.bind(pattern, value.as_ref());
            }
            Statement::For(pattern, _, body) => {
                self.fixed.bind(pattern, None);
                self.block(body);
            }
            Statement::Cost(expr) => drop(self.open.insert(expr.span)),
            Statement::Assign(..) | Statement::Update(..) | Statement::Evaluate(_) => {}
        }
        true
    }
}
