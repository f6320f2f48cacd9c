//! Operators: their statements, and the ground action that results.

use polya_base::deep;
use polya_model::{Expr, LocalId, Operator, Place, Root, Statement, Step, Target, VariableId};

use super::{Executor, Result, Symbolic};
use crate::graph::{FALSE, NodeId, Op};
use crate::storage::Scalar;
use crate::{Action, Check};

/// A place with its keys and indices evaluated.
struct Address {
    base: Base,
    path: Vec<Symbolic>,
}

enum Base {
    Local(LocalId),
    State(VariableId, Vec<NodeId>),
}

fn requires(statement: &Statement) -> bool {
    match statement {
        Statement::Require(_) => true,
        Statement::If(_, yes, no) => yes.iter().chain(no).any(requires),
        Statement::For(_, _, body) | Statement::Together(body) => body.iter().any(requires),
        _ => false,
    }
}

impl Executor<'_> {
    /// The ground action, unless it can never apply.
    pub fn action(&mut self, step: &Step) -> Result<Option<Action>> {
        let arguments = step.arguments.iter().map(|argument| self.lift(argument)).collect();
        self.begin(arguments);
        self.block(&self.model[step.operator].body)?;
        if self.is_impossible() {
            return Ok(None);
        }
        let mut effects = Vec::new();
        for (slot, value) in std::mem::take(&mut self.run.writes) {
            if value != self.before[slot] && !self.run.ended {
                let admitted = self.admits(&self.model.slots[slot], &value, false);
                self.ensure(admitted);
                self.store(&self.storage[slot], &value, crate::graph::TRUE, &mut effects);
            }
        }
        let default = self.graph.constant(self.model.default_cost());
        let mut cost = self.graph.if_else(self.run.costed, self.run.cost, default);
        if self.run.ended {
            (effects, cost) = (Vec::new(), default);
        }
        Ok(Some(Action {
            step: step.clone(),
            checks: std::mem::take(&mut self.run.checks),
            effects,
            cost,
            rank: 0,
        }))
    }

    /// Whether the operator is cancelled, with no error on the way, for every value that these
    /// arguments could have.
    pub fn rules_out(&mut self, operator: &Operator, arguments: &[Symbolic]) -> Result<bool> {
        let deciding = operator.body.iter().rposition(requires).map_or(0, |last| last + 1);
        self.begin(arguments.to_vec());
        match self.block(&operator.body[..deciding]) {
            Err(crate::GroundError::Invalid(_)) => Ok(false),
            result => result.map(|()| self.is_impossible()),
        }
    }

    fn is_impossible(&self) -> bool {
        self.run.checks.last() == Some(&Check::Require(FALSE))
            && self.run.checks.iter().all(|check| matches!(check, Check::Require(_)))
    }

    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|statement| {
            if self.run.ended { Ok(()) } else { deep(|| self.statement(statement)) }
        })
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Require(condition) => self.require_all(condition)?,
            Statement::Let(pattern, expr) => {
                let value = self.evaluate(expr)?;
                self.bind(pattern, value);
            }
            Statement::Assign(target, expr) => {
                let value = self.evaluate(expr)?;
                self.assign(target, value)?;
            }
            Statement::Update(place, function, arguments) => {
                let address = self.address(place)?;
                let mut arguments = self.each(arguments)?;
                arguments.insert(0, self.read(&address));
                let value = self.apply(*function, &arguments, place.span)?;
                self.write(&address, value, false);
            }
            Statement::If(condition, yes, no) => {
                let condition = self.scalar_of(condition)?;
                let otherwise = self.graph.not(condition);
                self.under(condition, |executor| executor.block(yes))?;
                self.under(otherwise, |executor| executor.block(no))?;
            }
            Statement::For(pattern, collection, body) => {
                let collection = self.evaluate(collection)?;
                for (there, item) in self.ordered(&collection) {
                    self.spend(1)?;
                    self.under(there, |executor| {
                        executor.bind(pattern, item);
                        executor.block(body)
                    })?;
                }
            }
            Statement::Cost(expr) => {
                let writes = std::mem::take(&mut self.run.writes);
                let cost = self.scalar_of(expr);
                self.run.writes = writes;
                let (cost, path) = (cost?, self.run.path);
                let negative = self.graph.less(cost, FALSE);
                self.forbid(negative);
                let paid = self.graph.if_else(path, cost, FALSE);
                (self.run.cost, self.run.costed) = (
                    self.graph.binary(Op::Add, self.run.cost, paid),
                    self.graph.or(self.run.costed, path),
                );
            }
            Statement::Evaluate(expr) => drop(self.evaluate(expr)?),
            Statement::Together(body) => {
                self.run.pending = Some(Default::default());
                self.block(body)?;
                let pending = self.run.pending.take().unwrap_or_default();
                self.run.writes.extend(pending.into_iter().map(|(slot, (value, _))| (slot, value)));
                self.run.derived.clear();
            }
        }
        Ok(())
    }

    fn assign(&mut self, target: &Target, value: Symbolic) -> Result<()> {
        match target {
            Target::Place(place) => {
                self.address(place).map(|address| self.write(&address, value, true))
            }
            Target::Tuple(parts) => parts
                .iter()
                .zip(self.unpack(&value, parts.len()))
                .try_for_each(|(part, item)| self.assign(part, item)),
        }
    }

    pub(super) fn pop(&mut self, place: &Place, index: &Expr) -> Result<Symbolic> {
        let (address, index) = (self.address(place)?, self.evaluate(index)?);
        let list = self.read(&address);
        let list = self.unwrap(&list);
        let (length, slots) = self.slots(list);
        let position = self.position(&index, length);
        let rest = self.without(length, &slots, position);
        self.write(&address, rest, false);
        Ok(self.select(position, &slots))
    }

    fn address(&mut self, place: &Place) -> Result<Address> {
        let base = match &place.root {
            Root::Local(local) => Base::Local(*local),
            Root::State(variable, keys) => {
                let keys = self.each(keys)?;
                Base::State(*variable, self.locate(&self.model[*variable].signature, &keys))
            }
        };
        Ok(Address { base, path: self.each(&place.path)? })
    }

    /// A slot as expressions see it.
    pub(super) fn visible(&self, slot: usize) -> Symbolic {
        self.run.writes.get(&slot).unwrap_or(&self.before[slot]).clone()
    }

    /// A slot's latest value, which inside `together` may not be visible yet.
    fn latest(&self, slot: usize) -> Symbolic {
        self.run
            .pending
            .as_ref()
            .and_then(|pending| pending.get(&slot))
            .map_or_else(|| self.visible(slot), |pending| pending.0.clone())
    }

    fn read_base(&mut self, base: &Base) -> Symbolic {
        match base {
            Base::Local(local) => self.local(*local).clone(),
            Base::State(variable, positions) => self.read_entry(*variable, positions, Self::latest),
        }
    }

    fn read(&mut self, address: &Address) -> Symbolic {
        let whole = self.read_base(&address.base);
        address.path.iter().fold(whole, |list, index| self.index(&list, index))
    }

    /// `whole` with `value` at the end of `path`.
    fn replaced(&mut self, whole: &Symbolic, path: &[Symbolic], value: Symbolic) -> Symbolic {
        let Some((index, rest)) = path.split_first() else { return value };
        let whole = self.unwrap(whole);
        let (length, slots) = self.slots(whole);
        let position = self.position(index, length);
        let old = if rest.is_empty() { Symbolic::Nothing } else { self.select(position, &slots) };
        let new = self.replaced(&old, rest, value);
        self.generate(length, slots.len(), |executor, at| {
            let here = executor.graph.with(Op::Equal, position, at);
            executor.choose(here, &new, &slots[at])
        })
    }

    /// Inside `together`, a plain assignment of false `yields` to an earlier one of true.
    fn write(&mut self, address: &Address, value: Symbolic, yields: bool) {
        let whole =
            if address.path.is_empty() { Symbolic::Nothing } else { self.read_base(&address.base) };
        let value = self.replaced(&whole, &address.path, value);
        match &address.base {
            Base::Local(local) => {
                let old = self.local(*local).clone();
                *self.local(*local) = self.choose(self.run.path, &value, &old);
            }
            Base::State(variable, positions) => {
                for (here, slot) in self.possible_slots(*variable, positions) {
                    let guard = self.graph.and(self.run.path, here);
                    self.write_slot(slot, guard, &value, yields);
                }
            }
        }
    }

    fn write_slot(&mut self, slot: usize, guard: NodeId, value: &Symbolic, yields: bool) {
        let Some(pending) = &self.run.pending else {
            let value = self.choose(guard, value, &self.visible(slot));
            self.run.writes.insert(slot, value);
            return self.run.derived.clear();
        };
        let added = pending.get(&slot).map_or(FALSE, |pending| pending.1);
        let (guard, added) = match value.split() {
            (none, &Symbolic::Scalar(Scalar::Bool, truth)) => {
                let (falsehood, adds) =
                    (self.graph.or(none, truth), self.graph.and_not(truth, none));
                let beaten = if yields { self.graph.and_not(added, falsehood) } else { FALSE };
                let guard = self.graph.and_not(guard, beaten);
                (guard, self.graph.if_else(guard, adds, added))
            }
            _ => (guard, self.graph.and_not(added, guard)),
        };
        let value = self.choose(guard, value, &self.latest(slot));
        self.run.pending.get_or_insert_default().insert(slot, (value, added));
    }
}
