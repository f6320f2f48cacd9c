//! Reads an operator's guard, and its writes to tables of truths.

use polya_base::deep;
use polya_model::{
    Expr, ExprKind, LocalId, Operator, Pattern, Place, Root, Statement, Target, Value,
};

use super::database::{Source, holds_truths};
use super::formula::{Atom, Change, Formula, Schema, Term};
use super::translate::{Flaw, Scope, Translator};

/// A join may run through this many choices for the parameters that its atoms do not bind, when
/// there are other requirements that probing might have used.
const LOOSE_CHOICES: usize = 256;

fn places<'a>(target: &'a Target, out: &mut Vec<&'a Place>) {
    match target {
        Target::Place(place) => out.push(place),
        Target::Tuple(parts) => parts.iter().for_each(|part| places(part, out)),
    }
}

/// Every statement, at any depth.
fn walk(body: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut pending = Vec::from_iter(body);
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        match next {
            Statement::If(_, yes, no) => pending.extend(yes.iter().chain(no)),
            Statement::For(_, _, body) | Statement::Together(body) => pending.extend(body),
            _ => {}
        }
        Some(next)
    })
}

fn written(statement: &Statement) -> Vec<&Place> {
    let mut out = Vec::new();
    match statement {
        Statement::Assign(target, _) => places(target, &mut out),
        Statement::Update(place, ..) => out.push(place),
        _ => {}
    }
    out
}

impl Translator<'_> {
    pub fn schema(&mut self, operator: &Operator) -> Schema {
        let local =
            |place: &Place| if let Root::Local(local) = place.root { Some(local) } else { None };
        let assigned: Vec<LocalId> =
            walk(&operator.body).flat_map(written).filter_map(local).collect();
        self.scope = Scope { assigned, ..Scope::default() };
        let typed = self.parameters(&operator.parameters);
        let leading = operator.body.iter().map_while(|statement| {
            if let Statement::Require(condition) = statement { Some(condition) } else { None }
        });
        let (rest, mut guard) = (&operator.body[leading.clone().count()..], Vec::new());
        for conjunct in leading.flat_map(Expr::conjuncts) {
            let formula = self.formula(conjunct, true);
            if self.scope.flaw == Flaw::Unsafe {
                break;
            }
            self.assume(conjunct, true);
            guard.push(formula);
        }
        if walk(rest).any(|statement| matches!(statement, Statement::Require(_))) {
            self.note(Flaw::Unsafe);
        }
        let joined = typed && self.suits_a_join(&guard, operator.parameters.len());
        let changes = self.changes(rest);
        let (cost, plain) = match rest {
            [Statement::Together(_)] => (None, true),
            [Statement::Cost(cost), Statement::Together(_)] => {
                (Some(cost.clone()), self.model.state_read(cost).is_none())
            }
            _ => (None, false),
        };
        let costs = walk(rest).filter(|statement| matches!(statement, Statement::Cost(_))).count();
        let scope = std::mem::take(&mut self.scope);
        let exact =
            joined && plain && costs == usize::from(cost.is_some()) && scope.flaw == Flaw::None;
        Schema { types: scope.types, guard, changes, cost, exact, joined }
    }

    /// A requirement that was not understood may be what ties the arguments together, as in
    /// `b in neighbours[a]`. Then only givens are trusted to keep their number down.
    fn suits_a_join(&self, guard: &[Formula], parameters: usize) -> bool {
        let binds = |formula: &Formula, parameter: usize| {
            matches!(formula, Formula::Atom(atom, true) if atom.mentions(parameter)
                && (self.scope.flaw < Flaw::Unsafe || self.database.is_static(atom.relation)))
        };
        let loose = (0..parameters).filter(|&at| !guard.iter().any(|formula| binds(formula, at)));
        let choices = loose.map(|at| self.database.members(self.scope.types[at]).len());
        self.scope.flaw == Flaw::None || choices.fold(1, usize::saturating_mul) <= LOOSE_CHOICES
    }

    fn changes(&mut self, statements: &[Statement]) -> Vec<Change> {
        let mut changes = Vec::new();
        for statement in statements {
            deep(|| self.statement(statement, &mut changes));
        }
        changes
    }

    fn statement(&mut self, statement: &Statement, out: &mut Vec<Change>) {
        match statement {
            Statement::Cost(_) => {}
            Statement::Together(body) => out.extend(self.changes(body)),
            Statement::If(condition, yes, no) => {
                for (truth, body) in [(true, yes), (false, no)] {
                    if truth || !body.is_empty() {
                        let (formula, known) =
                            (self.formula(condition, truth), self.scope.known.len());
                        self.assume(condition, truth);
                        out.push(Change::When(formula, self.changes(body)));
                        self.scope.known.truncate(known);
                    }
                }
            }
            Statement::For(pattern, collection, body) => match self.ranging(pattern, collection) {
                Some(variable) => out.push(Change::Each(variable, self.changes(body))),
                None => {
                    self.forget(pattern);
                    out.extend(self.changes(body));
                }
            },
            Statement::Let(pattern, _) => self.forget(pattern),
            Statement::Assign(
                Target::Place(place),
                Expr { kind: ExprKind::Constant(Value::Bool(truth), _), .. },
            ) => out.extend(self.write(place, *truth)),
            _ => {
                self.note(Flaw::Unsafe);
                out.extend(written(statement).into_iter().filter_map(|p| self.write(p, true)));
            }
        }
    }

    fn forget(&mut self, pattern: &Pattern) {
        self.note(Flaw::Unsafe);
        match pattern {
            Pattern::Name(local, _) => self.bind(*local, None),
            Pattern::Tuple(parts) => parts.iter().for_each(|part| self.forget(part)),
        }
    }

    /// A key that is no term could be anything.
    fn write(&mut self, place: &Place, truth: bool) -> Option<Change> {
        let model = self.model;
        let (variable, keys) = match &place.root {
            Root::State(variable, keys) if holds_truths(model, *variable) => (*variable, keys),
            _ => {
                self.note(Flaw::Unsafe);
                return None;
            }
        };
        let types = || model[variable].signature.key_types();
        let terms = self.keys(types(), keys).unwrap_or_else(|| {
            self.note(Flaw::Unsafe);
            let term =
                |(ty, key)| self.term(key).unwrap_or_else(|| Term::Variable(self.variable(ty)));
            types().zip(keys).map(term).collect()
        });
        let relation = self.database.relation(model, Source::State(variable));
        Some(Change::Set(Atom { relation, terms }, truth))
    }
}
