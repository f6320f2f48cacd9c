//! The meaning of expressions.

use std::collections::BTreeMap;

use polya_base::{Number, Span, deep, limits};

use super::demand::{Demand, cannot_fail, parameter_types};
use super::{Interpreter, Stop, fault, function};
use crate::{
    Clause, Comparison, Comprehension, DefId, Expr, ExprKind, Gather, Given, LocalId, Pattern,
    Signature, Style, TypeId, Value, VariableId,
};

/// The truth of recursive definitions.
#[derive(Default)]
pub(super) struct Derived {
    /// For every list of arguments.
    whole: BTreeMap<DefId, BTreeMap<Vec<Value>, bool>>,
    /// By the first definition of each stratum.
    pub demanded: BTreeMap<DefId, Demand>,
}

/// What an expression can see.
pub(super) struct Frame<'a> {
    pub interpreter: Interpreter<'a>,
    pub before: &'a [Value],
    /// Expressions read `before` with these writes made.
    pub writes: BTreeMap<usize, Value>,
    /// Holds for the state that expressions read, so it is cleared whenever that changes.
    pub derived: Derived,
    /// Inside `together`, where writes go.
    pub pending: Option<BTreeMap<usize, Value>>,
    /// Where each slot was last assigned.
    pub assigned: BTreeMap<usize, Span>,
    pub cost: Option<Number>,
    locals: Vec<Value>,
    /// The keys of the entries being looked up, innermost last.
    keys: Vec<Value>,
    work: u32,
}

impl<'a> Frame<'a> {
    pub fn new(interpreter: Interpreter<'a>, state: &'a [Value], locals: &[Value]) -> Self {
        Frame {
            interpreter,
            before: state,
            writes: BTreeMap::new(),
            derived: Derived::default(),
            pending: None,
            assigned: BTreeMap::new(),
            cost: None,
            locals: locals.to_vec(),
            keys: Vec::new(),
            work: 0,
        }
    }

    pub fn local(&mut self, local: LocalId) -> &mut Value {
        if self.locals.len() <= local.index() {
            self.locals.resize(local.index() + 1, Value::None);
        }
        &mut self.locals[local.index()]
    }

    pub fn visible(&self, slot: usize) -> &Value {
        self.writes.get(&slot).unwrap_or(&self.before[slot])
    }

    /// Runs `read` on the state from before the operator.
    pub fn earlier<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let now = std::mem::take(&mut self.writes);
        let derived = std::mem::take(&mut self.derived);
        let result = read(self);
        (self.writes, self.derived) = (now, derived);
        result
    }

    pub fn truth(&mut self, expr: &Expr) -> Result<bool, Stop> {
        function::truth(&self.evaluate(expr)?).map_err(|message| fault(expr.span, message))
    }

    pub fn number(&mut self, expr: &Expr) -> Result<Number, Stop> {
        function::number(&self.evaluate(expr)?).map_err(|message| fault(expr.span, message))
    }

    pub fn items(&mut self, expr: &Expr) -> Result<Vec<Value>, Stop> {
        if let ExprKind::Members(ty) = expr.kind {
            self.spend(self.interpreter.model[ty].members.len())?;
            return Ok(self.interpreter.model[ty].members.iter().cloned().collect());
        }
        function::items(&self.evaluate(expr)?)
            .map(<[Value]>::to_vec)
            .map_err(|message| fault(expr.span, message))
    }

    pub fn each(&mut self, exprs: &[Expr]) -> Result<Vec<Value>, Stop> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value, Stop> {
        self.spend(1)?;
        deep(|| self.evaluate_here(expr))
    }

    /// Gives `read` the values of some keys.
    fn with_key<T>(
        &mut self,
        keys: &[Expr],
        read: impl FnOnce(&Self, &[Value]) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let first = self.keys.len();
        for key in keys {
            let value = match key.kind {
                ExprKind::Local(local) => self.local(local).clone(),
                _ => self.evaluate(key)?,
            };
            self.keys.push(value);
        }
        let result = read(self, &self.keys[first..]);
        self.keys.truncate(first);
        result
    }

    /// Counts work, to look at the clock now and then.
    pub fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.work += work.min(1 << 16) as u32;
        if self.work >= 1 << 12 {
            self.work = 0;
            self.interpreter.budget.check()?;
        }
        Ok(())
    }

    fn evaluate_here(&mut self, expr: &Expr) -> Result<Value, Stop> {
        let model = self.interpreter.model;
        let here = |message| fault(expr.span, message);
        Ok(match &expr.kind {
            ExprKind::Constant(value, _) => value.clone(),
            ExprKind::Quantity(number, _) => Value::Number(*number),
            ExprKind::Local(local) => self.local(*local).clone(),
            ExprKind::Members(ty) => Value::list(model[*ty].members.iter().cloned()),
            ExprKind::Given(given, keys) => self.with_key(keys, |frame, key| {
                let Given { signature, entries, default } = &model[*given];
                let fits =
                    signature.key_types().zip(key).all(|(ty, k)| model[ty].members.contains(k));
                let value = entries.get(key).or(default.as_ref()).filter(|_| fits);
                value.cloned().ok_or_else(|| frame.no_entry(signature, key, expr.span))
            })?,
            ExprKind::State(variable, keys) => {
                let slot = self.slot(*variable, keys, expr.span)?;
                self.visible(slot).clone()
            }
            ExprKind::Call(def, arguments) => {
                let arguments = self.each(arguments)?;
                self.call(*def, arguments, expr.span)?
            }
            ExprKind::And(operands) => Value::Bool(!self.some_is(false, operands)?),
            ExprKind::Or(operands) => Value::Bool(self.some_is(true, operands)?),
            ExprKind::IfElse(parts) => {
                let [condition, yes, no] = &**parts;
                if self.truth(condition)? { self.evaluate(yes)? } else { self.evaluate(no)? }
            }
            ExprKind::Compare(first, links) => {
                let mut left = self.evaluate(first)?;
                for (comparison, right) in links {
                    let right = self.evaluate(right)?;
                    if !function::compare(*comparison, &left, &right).map_err(here)? {
                        return Ok(Value::Bool(false));
                    }
                    left = right;
                }
                Value::Bool(true)
            }
            ExprKind::Apply(function, arguments) => {
                let arguments = self.each(arguments)?;
                let value = function::apply(model, *function, &arguments).map_err(here)?;
                self.spend(
                    arguments
                        .iter()
                        .chain([&value])
                        .filter_map(Value::items)
                        .map(<[Value]>::len)
                        .sum(),
                )?;
                value
            }
            ExprKind::Comprehension(comprehension) => {
                self.comprehension(comprehension, expr.span)?
            }
            ExprKind::Pop(place, index) => self.pop(place, index)?,
        })
    }

    fn some_is(&mut self, truth: bool, operands: &[Expr]) -> Result<bool, Stop> {
        for operand in operands {
            if self.truth(operand)? == truth {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn slot(&mut self, variable: VariableId, keys: &[Expr], span: Span) -> Result<usize, Stop> {
        let model = self.interpreter.model;
        self.with_key(keys, |frame, key| {
            let slot = model.slot(variable, key);
            slot.ok_or_else(|| frame.no_entry(&model[variable].signature, key, span))
        })
    }

    fn no_entry(&self, signature: &Signature, key: &[Value], span: Span) -> Stop {
        fault(
            span,
            format!(
                "there is no entry `{}`",
                self.interpreter.model.show_entry(signature, key, Style::Code)
            ),
        )
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Value, span: Span) -> Result<(), Stop> {
        match pattern {
            Pattern::Name(local, _) => *self.local(*local) = value,
            Pattern::Tuple(parts) => {
                let items = function::unpack(&value, parts.len())
                    .map_err(|message| fault(span, message))?;
                for (part, item) in parts.iter().zip(items) {
                    self.bind(part, item.clone(), span)?;
                }
            }
        }
        Ok(())
    }

    fn comprehension(&mut self, comprehension: &Comprehension, span: Span) -> Result<Value, Stop> {
        let Comprehension { gather, element, clauses } = comprehension;
        if let Some((entry, local, ty)) = self.sought_entry(comprehension) {
            let value = self.evaluate(entry)?;
            let is_member = self.interpreter.model[ty].members.contains(&value);
            *self.local(local) = value;
            return Ok(Value::Bool(is_member && self.truth(element)?));
        }
        let default = match gather {
            Gather::Next(Some(default)) => Some(self.evaluate(default)?),
            _ => None,
        };
        let mut found = Vec::new();
        let stopped = self.generate(clauses, &mut |frame| match gather {
            Gather::Any => frame.truth(element),
            Gather::All => Ok(!frame.truth(element)?),
            _ if found.len() == limits::COLLECTION => Err(fault(span, function::TOO_LONG)),
            _ => {
                found.push(frame.evaluate(element)?);
                Ok(matches!(gather, Gather::Next(_)))
            }
        })?;
        match gather {
            Gather::List => Ok(Value::list(found)),
            Gather::Any => Ok(Value::Bool(stopped)),
            Gather::All => Ok(Value::Bool(!stopped)),
            Gather::Next(_) => {
                found.pop().or(default).ok_or_else(|| fault(span, "`next` found no element"))
            }
        }
    }

    /// The parts of `any(entry == local and ... for local in Type)`, where one value is worth trying.
    fn sought_entry<'e>(&self, all: &'e Comprehension) -> Option<(&'e Expr, LocalId, TypeId)> {
        let (Gather::Any, [Clause::For(Pattern::Name(local, _), range)], ExprKind::And(parts)) =
            (&all.gather, &all.clauses[..], &all.element.kind)
        else {
            return None;
        };
        let (ExprKind::Members(ty), ExprKind::Compare(entry, links)) =
            (&range.kind, &parts.first()?.kind)
        else {
            return None;
        };
        let (ExprKind::State(_, keys) | ExprKind::Given(_, keys), [(Comparison::Equal, right)]) =
            (&entry.kind, &links[..])
        else {
            return None;
        };
        let is_other = |key: &Expr| matches!(key.kind, ExprKind::Local(own) if own != *local);
        let is_sought = matches!(right.kind, ExprKind::Local(own) if own == *local);
        (is_sought && keys.iter().all(is_other) && !self.interpreter.model[*ty].members.is_empty())
            .then_some((entry, *local, *ty))
    }

    /// Calls `visit` for each binding of the clauses until it returns true, and says if it did.
    fn generate(
        &mut self,
        clauses: &[Clause],
        visit: &mut dyn FnMut(&mut Self) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        match clauses.split_first() {
            None => visit(self),
            Some((Clause::If(condition), rest)) => {
                Ok(self.truth(condition)? && self.generate(rest, visit)?)
            }
            Some((Clause::For(pattern, collection), rest)) => {
                for item in self.items(collection)? {
                    self.bind(pattern, item, collection.span)?;
                    if self.generate(rest, visit)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    fn call(&mut self, id: DefId, arguments: Vec<Value>, span: Span) -> Result<Value, Stop> {
        let def = &self.interpreter.model[id];
        if def.stratum.is_empty() {
            return self.body(id, arguments);
        }
        let (model, first) = (self.interpreter.model, def.stratum[0]);
        if !self.derived.whole.contains_key(&id) && !self.derived.demanded.contains_key(&first) {
            if cannot_fail(model, id) {
                self.derived.demanded.insert(first, Demand::default());
            } else {
                self.derive(&def.stratum)?;
            }
        }
        let truth = match self.derived.whole.get(&id) {
            Some(table) => table.get(&arguments).copied(),
            None => {
                let types = parameter_types(model, id).unwrap_or_default();
                let fits =
                    types.iter().zip(&arguments).all(|(&ty, a)| model[ty].members.contains(a));
                fits.then(|| self.on_demand(id, arguments)).transpose()?
            }
        };
        truth.map(Value::Bool).ok_or_else(|| {
            fault(span, format!("an argument of `{}` is outside its range", def.name))
        })
    }

    pub fn body(&mut self, def: DefId, arguments: Vec<Value>) -> Result<Value, Stop> {
        let outer = std::mem::replace(&mut self.locals, arguments);
        let value = self.evaluate(&self.interpreter.model[def].body);
        self.locals = outer;
        value
    }

    /// The least fixpoint: start from nothing, and add in rounds whatever has become true.
    fn derive(&mut self, stratum: &[DefId]) -> Result<(), Stop> {
        let mut atoms = Vec::new();
        for &def in stratum {
            let rows = self.interpreter.arguments(&self.interpreter.model[def].parameters)?;
            self.derived.whole.insert(def, rows.iter().map(|row| (row.clone(), false)).collect());
            atoms.extend(rows.into_iter().map(|row| (def, row)));
        }
        loop {
            let mut new = Vec::new();
            for (def, row) in &atoms {
                if self.body(*def, row.clone())? == Value::Bool(true)
                    && !self.derived.whole[def][row]
                {
                    new.push((*def, row.clone()));
                }
            }
            if new.is_empty() {
                return Ok(());
            }
            for (def, row) in new {
                self.derived.whole.entry(def).or_default().insert(row, true);
            }
        }
    }
}
