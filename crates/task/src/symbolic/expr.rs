//! Expressions, with Python's order of evaluation and short-circuiting.

use polya_base::deep;
use polya_model::{Clause, Comparison, Comprehension, Expr, ExprKind, Function, Gather, Pattern};

use super::value::Entry;
use super::{Executor, Result, Symbolic};
use crate::graph::{FALSE, NodeId, Op, TRUE};

/// What a comprehension has produced so far.
struct Harvest {
    entries: Vec<Entry>,
    /// When it has stopped early.
    stopped: NodeId,
}

impl Executor<'_> {
    pub(super) fn scalar_of(&mut self, expr: &Expr) -> Result<NodeId> {
        let value = self.evaluate(expr)?;
        Ok(self.scalar(&value))
    }

    pub(super) fn each(&mut self, exprs: &[Expr]) -> Result<Vec<Symbolic>> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Symbolic> {
        self.spend(1)?;
        deep(|| self.evaluate_here(expr))
    }

    fn evaluate_here(&mut self, expr: &Expr) -> Result<Symbolic> {
        Ok(match &expr.kind {
            ExprKind::Constant(value, _) => self.lift(value),
            ExprKind::Quantity(number, _) => Symbolic::number(self.graph.constant(*number)),
            ExprKind::Local(local) => self.local(*local).clone(),
            ExprKind::Members(ty) => Symbolic::List(
                self.graph.constant(self.model[*ty].members.len()),
                self.members(*ty),
            ),
            ExprKind::Given(given, keys) => {
                let keys = self.each(keys)?;
                self.given(*given, keys)
            }
            ExprKind::State(variable, keys) => {
                let keys = self.each(keys)?;
                let positions = self.locate(&self.model[*variable].signature, &keys);
                self.read_entry(*variable, &positions, Self::visible)
            }
            ExprKind::Call(def, arguments) => {
                let arguments = self.each(arguments)?;
                if let Some(truth) = self.instantiated(*def, &arguments)? {
                    Symbolic::truth(truth)
                } else if self.model[*def].stratum.is_empty() {
                    self.inline(*def, arguments)?
                } else {
                    Symbolic::truth(self.derived(*def, &arguments)?)
                }
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let conjunction = matches!(expr.kind, ExprKind::And(_));
                let (op, mut result) = if conjunction { (Op::And, TRUE) } else { (Op::Or, FALSE) };
                for operand in operands {
                    let undecided = if conjunction { result } else { self.graph.not(result) };
                    let Some(next) =
                        self.under(undecided, |executor| executor.scalar_of(operand))?
                    else {
                        break;
                    };
                    result = self.graph.binary(op, result, next);
                }
                Symbolic::truth(result)
            }
            ExprKind::IfElse(parts) => {
                let condition = self.scalar_of(&parts[0])?;
                let otherwise = self.graph.not(condition);
                let yes = self
                    .under(condition, |executor| executor.evaluate(&parts[1]))?
                    .unwrap_or(Symbolic::Nothing);
                let no = self
                    .under(otherwise, |executor| executor.evaluate(&parts[2]))?
                    .unwrap_or(Symbolic::Nothing);
                self.choose(condition, &yes, &no)
            }
            ExprKind::Compare(first, links) => Symbolic::truth(self.chain(first, links)?),
            ExprKind::Apply(function, arguments) => {
                // Counting a set needs no order.
                let arguments = match (function, arguments.first().map(|first| &first.kind)) {
                    (Function::Len, Some(ExprKind::Apply(Function::InOrder(_), set))) => {
                        self.each(set)?
                    }
                    _ => self.each(arguments)?,
                };
                self.apply(*function, &arguments, expr.span)?
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension)?,
            ExprKind::Pop(place, index) => self.pop(place, index)?,
        })
    }

    pub(super) fn inline(
        &mut self,
        def: polya_model::DefId,
        arguments: Vec<Symbolic>,
    ) -> Result<Symbolic> {
        let outer = std::mem::replace(&mut self.run.locals, arguments);
        let value = self.evaluate(&self.model[def].body);
        self.run.locals = outer;
        value
    }

    fn chain(&mut self, first: &Expr, links: &[(Comparison, Expr)]) -> Result<NodeId> {
        let (mut left, mut result) = (self.evaluate(first)?, TRUE);
        if let [(comparison @ (Comparison::In | Comparison::NotIn), collection)] = links
            && self.assume_absent(&left, collection)?
        {
            return Ok(self.graph.constant(*comparison == Comparison::NotIn));
        }
        for (comparison, right) in links {
            let link = self.under(result, |executor| {
                let right = executor.evaluate(right)?;
                Ok((executor.compare(*comparison, &left, &right), right))
            })?;
            let Some((holds, right)) = link else { break };
            (result, left) = (self.graph.and(result, holds), right);
        }
        Ok(result)
    }

    /// The `count` parts of a value. It is an error if it has more or fewer.
    pub(super) fn unpack(&mut self, value: &Symbolic, count: usize) -> Vec<Symbolic> {
        let value = self.unwrap(value);
        let (length, slots) = self.slots(value);
        let fits = self.graph.with(Op::Equal, length, count);
        self.ensure(fits);
        (0..count).map(|at| slots.get(at).cloned().unwrap_or(Symbolic::Nothing)).collect()
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, value: Symbolic) {
        match pattern {
            Pattern::Name(local, _) => *self.local(*local) = value,
            Pattern::Tuple(parts) => parts
                .iter()
                .zip(self.unpack(&value, parts.len()))
                .for_each(|(part, item)| self.bind(part, item)),
        }
    }

    fn comprehension(&mut self, comprehension: &Comprehension) -> Result<Symbolic> {
        let default = match &comprehension.gather {
            Gather::Next(Some(default)) => Some(self.evaluate(default)?),
            _ => None,
        };
        let mut harvest = Harvest { entries: Vec::new(), stopped: FALSE };
        self.harvest(comprehension, &comprehension.clauses, TRUE, &mut harvest)?;
        Ok(match comprehension.gather {
            Gather::List => Symbolic::Filtered(harvest.entries.into()),
            Gather::Any => Symbolic::truth(harvest.stopped),
            Gather::All => {
                let holds: Vec<_> =
                    harvest.entries.iter().map(|entry| self.graph.not(entry.0)).collect();
                Symbolic::truth(self.graph.fold(Op::And, holds))
            }
            Gather::Next(_) => {
                if default.is_none() {
                    self.ensure(harvest.stopped);
                }
                self.first_of(&harvest.entries, &default.unwrap_or(Symbolic::Nothing))
            }
        })
    }

    /// Goes through the remaining clauses. `guard` is when the earlier ones let this binding by.
    fn harvest(
        &mut self,
        whole: &Comprehension,
        clauses: &[Clause],
        guard: NodeId,
        harvest: &mut Harvest,
    ) -> Result<()> {
        let running = self.graph.and_not(guard, harvest.stopped);
        match clauses.split_first() {
            Some((Clause::If(condition), rest)) => {
                let Some(holds) = self.under(running, |executor| executor.scalar_of(condition))?
                else {
                    return Ok(());
                };
                let guard = self.graph.and(guard, holds);
                self.harvest(whole, rest, guard, harvest)?;
            }
            Some((Clause::For(pattern, collection), rest)) => {
                let entries = self.under(running, |executor| {
                    executor.evaluate(collection).map(|all| executor.ordered(&all))
                })?;
                for (there, item) in entries.unwrap_or_default() {
                    let guard = self.graph.and(guard, there);
                    let running = self.graph.and_not(guard, harvest.stopped);
                    let bound = self.under(running, |executor| {
                        executor.bind(pattern, item);
                        Ok(())
                    })?;
                    if bound.is_some() {
                        self.harvest(whole, rest, guard, harvest)?;
                    }
                }
            }
            None => {
                let tested = matches!(whole.gather, Gather::Any | Gather::All);
                let element = self.under(running, |executor| {
                    let element = executor.evaluate(&whole.element)?;
                    Ok((if tested { executor.scalar(&element) } else { TRUE }, element))
                })?;
                let Some((truth, element)) = element else { return Ok(()) };
                let counts = if matches!(whole.gather, Gather::All) {
                    self.graph.and_not(guard, truth)
                } else {
                    self.graph.and(guard, truth)
                };
                if !matches!(whole.gather, Gather::List) {
                    harvest.stopped = self.graph.or(harvest.stopped, counts);
                }
                if counts != FALSE {
                    harvest.entries.push((counts, element));
                    self.budget.afford(harvest.entries.len() * 3 * size_of::<Entry>())?;
                }
            }
        }
        Ok(())
    }
}
