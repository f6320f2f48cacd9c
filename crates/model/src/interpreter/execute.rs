//! The meaning of statements.

use polya_base::{Diagnostic, Number, Span, deep};

use super::evaluate::Frame;
use super::{Fault, Stop, fault, function};
use crate::{Expr, LocalId, Operator, Place, Root, Statement, Target, Value};

/// A place with its keys and indices evaluated.
struct Address {
    cell: Cell,
    path: Vec<Value>,
    span: Span,
}

#[derive(Clone, Copy)]
enum Cell {
    Local(LocalId),
    Slot(usize),
}

impl Frame<'_> {
    /// The cost, with the effects left in `writes`; or else the requirement that was false.
    pub(super) fn run(&mut self, operator: &Operator) -> Result<Result<Number, Span>, Stop> {
        let model = self.interpreter.model;
        if let Some(requirement) = self.block(&operator.body)? {
            return Ok(Err(requirement));
        }
        for (&slot, &span) in &self.assigned {
            let (domain, value) = (&model.slots[slot], self.visible(slot));
            if !domain.contains(model, value) {
                let (name, value) = (model.slot_name(slot), model.show_slot(slot, value));
                let message = format!(
                    "`{name}` would become {value}, outside `{}`",
                    model.show_range(domain)
                );
                let help = format!(
                    "add a `require` to `{}` that keeps `{name}` in range, or widen the range",
                    operator.name
                );
                return Err(Stop::Fault(Fault(Diagnostic::error(span, message).help(help))));
            }
        }
        Ok(Ok(self.cost.unwrap_or(model.default_cost())))
    }

    /// Runs statements in order, up to a false requirement, whose place it returns.
    fn block(&mut self, statements: &[Statement]) -> Result<Option<Span>, Stop> {
        for statement in statements {
            if let Some(requirement) = deep(|| self.statement(statement))? {
                return Ok(Some(requirement));
            }
        }
        Ok(None)
    }

    fn statement(&mut self, statement: &Statement) -> Result<Option<Span>, Stop> {
        match statement {
            Statement::Require(condition) => {
                for conjunct in condition.conjuncts() {
                    if !self.truth(conjunct)? {
                        return Ok(Some(conjunct.span));
                    }
                }
            }
            Statement::Let(pattern, expr) => {
                let value = self.evaluate(expr)?;
                self.bind(pattern, value, expr.span)?;
            }
            Statement::Assign(target, expr) => {
                let value = self.evaluate(expr)?;
                self.assign(target, value, expr.span)?;
            }
            Statement::Update(place, function, arguments) => {
                let address = self.address(place)?;
                let mut arguments = self.each(arguments)?;
                arguments.insert(0, self.read(&address)?);
                let value = function::apply(self.interpreter.model, *function, &arguments);
                self.write(&address, value.map_err(|message| fault(place.span, message))?)?;
            }
            Statement::If(condition, yes, no) => {
                return if self.truth(condition)? { self.block(yes) } else { self.block(no) };
            }
            Statement::For(pattern, collection, body) => {
                for item in self.items(collection)? {
                    self.spend(1)?;
                    self.bind(pattern, item, collection.span)?;
                    if let Some(requirement) = self.block(body)? {
                        return Ok(Some(requirement));
                    }
                }
            }
            Statement::Cost(expr) => {
                let cost = self.earlier(|frame| frame.number(expr))?;
                if cost < Number::ZERO {
                    return Err(fault(
                        expr.span,
                        format!("the cost is negative: {}", self.interpreter.model.show_cost(cost)),
                    ));
                }
                let sum = self.cost.unwrap_or(Number::ZERO).checked_add(cost);
                self.cost = Some(sum.ok_or_else(|| fault(expr.span, function::OVERFLOW))?);
            }
            Statement::Evaluate(expr) => drop(self.evaluate(expr)?),
            Statement::Together(body) => {
                self.pending = Some(Default::default());
                let requirement = self.block(body)?;
                self.writes.extend(self.pending.take().unwrap_or_default());
                self.derived = Default::default();
                return Ok(requirement);
            }
        }
        Ok(None)
    }

    fn assign(&mut self, target: &Target, value: Value, span: Span) -> Result<(), Stop> {
        match target {
            Target::Place(place) => {
                let address = self.address(place)?;
                if let (Some(pending), Cell::Slot(slot), Value::Bool(false)) =
                    (&self.pending, address.cell, &value)
                    && pending.get(&slot) == Some(&Value::Bool(true))
                {
                    return Ok(());
                }
                self.write(&address, value)
            }
            Target::Tuple(parts) => {
                let items = function::unpack(&value, parts.len())
                    .map_err(|message| fault(span, message))?;
                parts
                    .iter()
                    .zip(items)
                    .try_for_each(|(part, item)| self.assign(part, item.clone(), span))
            }
        }
    }

    pub(super) fn pop(&mut self, place: &Place, index: &Expr) -> Result<Value, Stop> {
        let address = self.address(place)?;
        let index = self.evaluate(index)?;
        let list = self.read(&address)?;
        let here = |message| fault(place.span, message);
        let mut items = function::items(&list).map_err(here)?.to_vec();
        let item = items.remove(function::position(&index, items.len()).map_err(here)?);
        self.write(&address, Value::list(items))?;
        Ok(item)
    }

    fn address(&mut self, place: &Place) -> Result<Address, Stop> {
        let cell = match &place.root {
            Root::Local(local) => Cell::Local(*local),
            Root::State(variable, keys) => Cell::Slot(self.slot(*variable, keys, place.span)?),
        };
        Ok(Address { cell, path: self.each(&place.path)?, span: place.span })
    }

    /// The cell's latest value, which inside `together` may not be visible yet.
    fn latest(&mut self, cell: Cell) -> Value {
        match cell {
            Cell::Local(local) => self.local(local).clone(),
            Cell::Slot(slot) => self
                .pending
                .as_ref()
                .and_then(|pending| pending.get(&slot))
                .unwrap_or(self.visible(slot))
                .clone(),
        }
    }

    fn read(&mut self, address: &Address) -> Result<Value, Stop> {
        let whole = self.latest(address.cell);
        let part = address.path.iter().try_fold(whole, |list, index| function::index(&list, index));
        part.map_err(|message| fault(address.span, message))
    }

    fn write(&mut self, address: &Address, value: Value) -> Result<(), Stop> {
        let whole = replaced(&self.latest(address.cell), &address.path, value);
        let whole = whole.map_err(|message| fault(address.span, message))?;
        match address.cell {
            Cell::Local(local) => *self.local(local) = whole,
            Cell::Slot(slot) => {
                self.assigned.insert(slot, address.span);
                if let Some(pending) = &mut self.pending {
                    pending.insert(slot, whole);
                } else {
                    self.writes.insert(slot, whole);
                    self.derived = Default::default();
                }
            }
        }
        Ok(())
    }
}

/// `whole` with `value` at the end of `path`.
fn replaced(whole: &Value, path: &[Value], value: Value) -> Result<Value, String> {
    let Some((index, rest)) = path.split_first() else { return Ok(value) };
    let mut items = function::items(whole)?.to_vec();
    let at = function::position(index, items.len())?;
    items[at] = replaced(&items[at], rest, value)?;
    Ok(Value::list(items))
}
