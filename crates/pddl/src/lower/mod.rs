//! A lifted task to a Model.
//!
//! A predicate or function is a given if no effect changes it, and else a state variable. An
//! action is its precondition, one `require` a conjunct, and then its effects `together`.

mod formula;
mod metric;
mod narrow;
mod sign;
mod strata;
mod tables;

use polya_base::{Budget, Limit};
use polya_model::{
    Comparison, Def, DefId, Domain, Expr, ExprKind, GivenId, Model, Operator, Parameter, Statement,
    TypeId, Value, VariableId,
};
use rustc_hash::FxHashMap;

use crate::lifted::{Action, Effect, Need, Objects, Rule, Task, Use};
use crate::notes::Notes;
use crate::{Objective, Typing};
use formula::{compare, junction};
use narrow::Columns;

/// What a symbol has become.
#[derive(Clone, Copy)]
enum Table {
    Given(GivenId),
    State(VariableId),
    Def(DefId),
    Absent,
}

struct Lowerer<'t, 'a> {
    task: &'t Task<'a>,
    model: Model,
    tables: Vec<Table>,
    /// The members of each table's key types.
    keys: Columns,
    /// By their members, and the sort that has just those members.
    types: FxHashMap<(Option<usize>, Objects), TypeId>,
    /// The ranges of the variables in scope.
    scope: Vec<Objects>,
}

pub fn model(
    mut task: Task,
    typing: Typing,
    notes: &mut Notes,
    budget: &Budget,
) -> Result<Option<(Model, Objective)>, Limit> {
    let objective = metric::charge(&mut task, notes);
    metric::drop_tallies(&mut task, notes);
    warn_of_undefined(&task, notes);
    let possible = narrow::infer(&mut task, typing == Typing::Inferred, budget)?;
    let model = Model {
        space: task.domain.into(),
        problem: task.problem.into(),
        objects: task.objects.iter().map(|&name| name.into()).collect(),
        ..Model::default()
    };
    let mut lowerer = Lowerer {
        task: &task,
        model,
        tables: Vec::new(),
        keys: Vec::new(),
        types: FxHashMap::default(),
        scope: Vec::new(),
    };
    let defs = lowerer.declare(possible, typing, notes);
    let strata = strata::strata(&task, &lowerer.tables, defs, notes, budget)?;
    if notes.failed() {
        return Ok(None);
    }
    let mut rules: Vec<&Rule> = task.rules.iter().collect();
    rules.sort_by_key(|rule| rule.head);
    for (rules, stratum) in rules.chunk_by(|a, b| a.head == b.head).zip(strata) {
        let def = lowerer.def(rules, stratum);
        lowerer.model.defs.push(def);
    }
    for action in &task.actions {
        budget.check()?;
        let operator = lowerer.operator(action);
        lowerer.model.operators.push(operator);
    }
    lowerer.scope.clear();
    if let Some(goal) = &task.goal {
        let parts = goal.conjuncts();
        let parts = if parts.is_empty() { vec![goal] } else { parts };
        lowerer.model.goals = parts.into_iter().map(|part| lowerer.condition(part)).collect();
    }
    Ok(Some((lowerer.model, objective)))
}

/// A function that never has a value silently disables whatever reads it.
fn warn_of_undefined(task: &Task, notes: &mut Notes) {
    let mut uses = task.first_uses(|how| how == Use::Read);
    for (effect, _) in task.actions.iter().flat_map(Action::all_effects) {
        if let Effect::Change(None, target, _) = effect {
            uses[target.symbol.index()] = None;
        }
    }
    for (symbol, span) in task.symbols.iter().zip(uses) {
        let has_entries =
            symbol.sorts.iter().all(|sort| !task.sorts[sort.index()].members.is_clear());
        if let Some(span) =
            span.filter(|_| symbol.is_function && symbol.initial.is_empty() && has_entries)
        {
            let help = format!(
                "a test of it is false, and an action that needs it never applies: add \
                 `(= ({}{}) 0)` to `:init`",
                symbol.name,
                if symbol.sorts.is_empty() { "" } else { " ..." }
            );
            notes.warn(span, format!("`{}` is never given a value", symbol.name), help);
        }
    }
}

impl<'t, 'a> Lowerer<'t, 'a> {
    /// The rules of one predicate, whose parameters may have different types.
    fn def(&mut self, rules: &[&'t Rule<'a>], stratum: Vec<DefId>) -> Def {
        let first = rules[0];
        let keys = self.keys[first.head.index()].clone();
        let mut cases = Vec::new();
        for rule in rules {
            let mut parts = Vec::new();
            for (variable, key) in rule.parameters.iter().zip(&keys) {
                if variable.range != *key {
                    let at = |kind| Expr::new(kind, variable.span);
                    let members = at(ExprKind::Members(self.ty(variable.sort, &variable.range)));
                    parts.push(compare(
                        at(ExprKind::Local(variable.local)),
                        Comparison::In,
                        members,
                        variable.span,
                    ));
                }
            }
            self.scope = rule.parameters.iter().map(|variable| variable.range.clone()).collect();
            parts.push(self.condition(&rule.body));
            cases.push(junction(Need::All, parts, rule.body.span));
        }
        let parameters = first.parameters.iter().zip(&keys).map(|(variable, key)| Parameter {
            name: variable.name.into(),
            domain: Domain::Member(self.ty(variable.sort, key)),
            span: variable.span,
        });
        Def {
            parameters: parameters.collect(),
            name: self.task.symbols[first.head.index()].name.into(),
            body: junction(Need::Any, cases, first.body.span),
            stratum,
        }
    }

    fn operator(&mut self, action: &'t Action<'a>) -> Operator {
        self.scope = action.parameters.iter().map(|variable| variable.range.clone()).collect();
        let parameters = action.parameters.iter().map(|variable| Parameter {
            name: variable.name.into(),
            domain: Domain::Member(self.ty(variable.sort, &variable.range)),
            span: variable.span,
        });
        let parameters = parameters.collect();
        let conjuncts =
            action.precondition.conjuncts().into_iter().map(|part| self.condition(part));
        let mut body: Vec<_> = conjuncts
            .filter(|part| !matches!(part.kind, ExprKind::Constant(Value::Bool(true), _)))
            .map(Statement::Require)
            .collect();
        let mut effects = self.effects(&action.effects);
        body.extend(effects.extract_if(.., |each| matches!(each, Statement::Require(_))));
        body.extend(effects.extract_if(.., |each| matches!(each, Statement::Cost(_))));
        body.push(Statement::Together(effects));
        Operator {
            name: action.name.into(),
            parameters,
            description: Vec::new(),
            body,
            by: None,
            span: action.span,
        }
    }
}
