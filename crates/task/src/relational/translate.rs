//! Reads the relational part of conditions, and works out whether they can meet an error.

use polya_base::deep;
use polya_model::{
    Clause, Comparison, Comprehension, DefId, Domain, Expr, ExprKind, Function, Gather, LocalId,
    Model, Parameter, Pattern, Signature, TypeId, Value,
};

use super::database::{Database, Source, Test, holds_truths};
use super::formula::{Atom, Definition, Formula, Term};

/// What a reading found. Each flaw includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    #[default]
    None,
    /// The formula holds whenever the expression does, but not only then.
    Inexact,
    /// Evaluating the expression might be an error, other than an overflow.
    Unsafe,
}

/// What the conditions already passed on the way to an expression say.
#[derive(PartialEq)]
pub enum Known {
    Member(Term, TypeId),
    Defined(Source, Vec<Term>),
}

/// The reading of one operator or definition.
#[derive(Default)]
pub struct Scope {
    /// The variable that each local stands for, if it stands for one.
    pub locals: Vec<Option<usize>>,
    /// The locals that are assigned somewhere, and so never stand for one.
    pub assigned: Vec<LocalId>,
    pub types: Vec<TypeId>,
    pub known: Vec<Known>,
    pub flaw: Flaw,
}

pub struct Translator<'a> {
    pub model: &'a Model,
    pub database: Database,
    /// For each definition that has been met.
    pub flaws: Vec<Option<Flaw>>,
    pub definitions: Vec<Option<Definition>>,
    pub scope: Scope,
}

impl<'a> Translator<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (flaws, definitions) = (vec![None; model.defs.len()], vec![None; model.defs.len()]);
        Translator {
            model,
            database: Database::new(model),
            flaws,
            definitions,
            scope: Scope::default(),
        }
    }

    pub fn note(&mut self, flaw: Flaw) {
        self.scope.flaw = self.scope.flaw.max(flaw);
    }

    pub fn variable(&mut self, ty: TypeId) -> usize {
        self.database.learn(self.model, ty);
        self.scope.types.push(ty);
        self.scope.types.len() - 1
    }

    pub fn bind(&mut self, local: LocalId, variable: Option<usize>) {
        let locals = &mut self.scope.locals;
        locals.resize(locals.len().max(local.index() + 1), None);
        // A list could be changed by a `pop` deep inside an expression.
        let first = variable.and_then(|at| self.model[self.scope.types[at]].members.first());
        let stable = !matches!(first, Some(Value::List(_) | Value::None));
        locals[local.index()] =
            variable.filter(|_| stable && !self.scope.assigned.contains(&local));
    }

    /// Makes each parameter a variable, if they all range over types.
    pub fn parameters(&mut self, parameters: &[Parameter]) -> bool {
        let ty = |p: &Parameter| if let Domain::Member(ty) = p.domain { Some(ty) } else { None };
        let Some(types) = parameters.iter().map(ty).collect::<Option<Vec<_>>>() else {
            return false;
        };
        for ty in types {
            let variable = self.variable(ty);
            self.bind(LocalId::new(variable), Some(variable));
        }
        true
    }

    /// Binds the name, if it ranges over a type.
    pub fn ranging(&mut self, pattern: &Pattern, collection: &Expr) -> Option<usize> {
        let (Pattern::Name(local, _), ExprKind::Members(ty)) = (pattern, &collection.kind) else {
            return None;
        };
        let variable = self.variable(*ty);
        self.bind(*local, Some(variable));
        Some(variable)
    }

    pub fn term(&mut self, expr: &Expr) -> Option<Term> {
        match &expr.kind {
            ExprKind::Local(local) => (*self.scope.locals.get(local.index())?).map(Term::Variable),
            ExprKind::Constant(value, _) => Some(Term::Constant(self.database.symbol(value))),
            _ => None,
        }
    }

    /// The keys as terms, if each is sure to be of its type.
    pub fn keys(
        &mut self,
        types: impl Iterator<Item = TypeId>,
        keys: &[Expr],
    ) -> Option<Vec<Term>> {
        let key = |(ty, key)| {
            let term = self.term(key)?;
            self.database.learn(self.model, ty);
            let fits = match term {
                Term::Variable(variable) => self.database.is_subset(self.scope.types[variable], ty),
                Term::Constant(symbol) => self.database.rank(ty, symbol).is_some(),
            };
            (fits || self.scope.known.contains(&Known::Member(term, ty))).then_some(term)
        };
        types.zip(keys).map(key).collect()
    }

    /// The table and key that `expr` reads, if the entry is sure to be there.
    fn entry(&mut self, expr: &Expr, test: Test) -> Option<(&'a Signature, Source, Vec<Term>)> {
        let model = self.model;
        let (signature, source, keys) = match &expr.kind {
            ExprKind::State(id, keys) => (&model[*id].signature, Source::State(*id), keys),
            ExprKind::Given(id, keys) => {
                let given = &model[*id];
                let sizes = given.signature.key_types().map(|ty| model[ty].members.len());
                let full = sizes.fold(1, usize::saturating_mul) == given.entries.len();
                (full || given.default.is_some()).then_some(())?;
                (&given.signature, Source::Given(*id, test), keys)
            }
            _ => return None,
        };
        Some((signature, source, self.keys(signature.key_types(), keys)?))
    }

    fn atom(&mut self, source: Source, terms: Vec<Term>, mut truth: bool) -> Formula {
        if let Source::Given(id, test) = source {
            truth ^= self.model[id].default.as_ref().is_some_and(|default| test.passes(default));
        }
        Formula::Atom(Atom { relation: self.database.relation(self.model, source), terms }, truth)
    }

    fn other(&mut self, flaw: Flaw) -> Formula {
        self.note(flaw);
        Formula::Other
    }

    /// A formula that holds when `expr` has this truth.
    pub fn formula(&mut self, expr: &Expr, truth: bool) -> Formula {
        deep(|| self.try_formula(expr, truth)).unwrap_or_else(|| self.other(Flaw::Unsafe))
    }

    fn try_formula(&mut self, expr: &Expr, truth: bool) -> Option<Formula> {
        Some(match &expr.kind {
            ExprKind::Constant(Value::Bool(value), _) => Formula::constant(*value == truth),
            ExprKind::Apply(Function::Not, operand) => self.formula(&operand[0], !truth),
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let (and, known) = (matches!(expr.kind, ExprKind::And(_)), self.scope.known.len());
                let mut part = |operand| {
                    let part = self.formula(operand, truth);
                    self.assume(operand, and);
                    part
                };
                let parts = operands.iter().map(&mut part).collect();
                self.scope.known.truncate(known);
                Formula::Junction(and == truth, parts)
            }
            ExprKind::State(..) | ExprKind::Given(..) => {
                let (signature, source, terms) = self.entry(expr, Test::True)?;
                match (source, &signature.domain) {
                    (Source::State(variable), _) if !holds_truths(self.model, variable) => {
                        return None;
                    }
                    (_, Domain::Bool) => self.atom(source, terms, truth),
                    _ => return None,
                }
            }
            ExprKind::Call(def, arguments) => {
                let flaw = Some(self.define(*def)).filter(|&flaw| flaw < Flaw::Unsafe)?;
                let types = self.model[*def].parameters.iter().filter_map(|parameter| {
                    if let Domain::Member(ty) = parameter.domain { Some(ty) } else { None }
                });
                let terms = self.keys(types, arguments)?;
                self.note(flaw);
                self.atom(Source::Def(*def), terms, truth)
            }
            ExprKind::Compare(left, links) => {
                let [(comparison, right)] = &links[..] else { return None };
                self.comparison(*comparison, left, right, truth)?
            }
            ExprKind::Comprehension(inner) if matches!(inner.gather, Gather::Any | Gather::All) => {
                let (locals, known) = (self.scope.locals.clone(), self.scope.known.len());
                let formula = self.quantified(inner, &inner.clauses, truth);
                self.scope.locals = locals;
                self.scope.known.truncate(known);
                formula?
            }
            _ => return None,
        })
    }

    fn quantified(
        &mut self,
        whole: &Comprehension,
        clauses: &[Clause],
        truth: bool,
    ) -> Option<Formula> {
        let universal = matches!(whole.gather, Gather::All) == truth;
        let Some((clause, rest)) = clauses.split_first() else {
            return Some(self.formula(&whole.element, truth));
        };
        Some(match clause {
            Clause::For(pattern, collection) => {
                let variable = self.ranging(pattern, collection)?;
                let body = deep(|| self.quantified(whole, rest, truth))?;
                Formula::Quantified(universal, variable, body.into())
            }
            Clause::If(condition) => {
                let filter = self.formula(condition, !universal);
                self.assume(condition, true);
                let body = deep(|| self.quantified(whole, rest, truth))?;
                Formula::Junction(!universal, vec![filter, body])
            }
        })
    }

    fn comparison(
        &mut self,
        how: Comparison,
        left: &Expr,
        right: &Expr,
        truth: bool,
    ) -> Option<Formula> {
        use Comparison::*;
        let holds = matches!(how, Equal | In) == truth;
        Some(match (how, &right.kind, self.term(left), self.term(right)) {
            (Equal | NotEqual, _, Some(a), Some(b)) => Formula::Equal(a, b, holds),
            (In | NotIn, ExprKind::Members(ty), Some(term), _) => {
                self.atom(Source::Members(*ty), vec![term], holds)
            }
            (In | NotIn, ..) => return None,
            (Equal | NotEqual, ExprKind::Constant(Value::None, _), ..) => {
                match self.entry(left, Test::Defined)? {
                    (_, source @ Source::Given(..), terms) => self.atom(source, terms, !holds),
                    _ => self.other(Flaw::Inexact),
                }
            }
            _ => {
                let mut is_safe = |side: &Expr| {
                    self.is_number(side)
                        || matches!(how, Equal | NotEqual)
                            && (self.term(side).is_some()
                                || self.entry(side, Test::Defined).is_some())
                };
                (is_safe(left) && is_safe(right)).then(|| self.other(Flaw::Inexact))?
            }
        })
    }

    /// Whether `expr` is sure to give a number, if it does not overflow.
    fn is_number(&mut self, expr: &Expr) -> bool {
        let numeric =
            |domain: &_| matches!(domain, Domain::Int | Domain::Number(_) | Domain::Range(..));
        match &expr.kind {
            ExprKind::Constant(Value::Number(_), _) | ExprKind::Quantity(..) => true,
            ExprKind::Apply(
                Function::Add | Function::Subtract | Function::Multiply | Function::Negate,
                operands,
            ) => operands.iter().all(|operand| deep(|| self.is_number(operand))),
            ExprKind::Apply(Function::Divide, operands) => {
                matches!(operands[1].kind, ExprKind::Constant(Value::Number(by), _) if !by.is_zero())
                    && deep(|| self.is_number(&operands[0]))
            }
            _ => self.entry(expr, Test::Defined).is_some_and(|(signature, source, terms)| {
                match &signature.domain {
                    Domain::Optional(inner) => {
                        numeric(inner) && self.scope.known.contains(&Known::Defined(source, terms))
                    }
                    domain => numeric(domain),
                }
            }),
        }
    }

    /// Notes what follows from `expr` having this truth.
    pub fn assume(&mut self, expr: &Expr, truth: bool) {
        let ExprKind::Compare(left, links) = &expr.kind else { return };
        let [(how, right)] = &links[..] else { return };
        let known = match (how, truth, &right.kind) {
            (Comparison::In, true, ExprKind::Members(ty))
            | (Comparison::NotIn, false, ExprKind::Members(ty)) => {
                self.term(left).map(|term| Known::Member(term, *ty))
            }
            (Comparison::NotEqual, true, ExprKind::Constant(Value::None, _))
            | (Comparison::Equal, false, ExprKind::Constant(Value::None, _)) => self
                .entry(left, Test::Defined)
                .map(|(_, source, terms)| Known::Defined(source, terms)),
            _ => None,
        };
        self.scope.known.extend(known);
    }

    /// Reads a definition, with those that recurse with it. They share their flaws.
    pub fn define(&mut self, def: DefId) -> Flaw {
        if let Some(flaw) = self.flaws[def.index()] {
            return flaw;
        }
        let (model, alone) = (self.model, [def]);
        let stratum = &model[def].stratum;
        let together = if stratum.is_empty() { &alone[..] } else { stratum };
        together.iter().for_each(|def| self.flaws[def.index()] = Some(Flaw::None));
        let outer = std::mem::take(&mut self.scope);
        // The executor folds a recursion that reads no state to constants.
        let fixed = |def: &DefId| model.state_read(&model[*def].body).is_none();
        let mut flaw = if stratum.first().is_some_and(fixed) { Flaw::Inexact } else { Flaw::None };
        for &def in together {
            if !self.parameters(&model[def].parameters) {
                self.note(Flaw::Unsafe);
            }
            let body = self.formula(&model[def].body, true);
            let scope = std::mem::take(&mut self.scope);
            self.definitions[def.index()] = Some(Definition { types: scope.types, body });
            flaw = flaw.max(scope.flaw);
        }
        self.scope = outer;
        together.iter().for_each(|def| self.flaws[def.index()] = Some(flaw));
        flaw
    }
}
