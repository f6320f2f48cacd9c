//! The built-in functions, on symbolic values.

use polya_base::Span;
use polya_model::{Comparison, Function};

use super::value::Entry;
use super::{Executor, Result, Symbolic};
use crate::graph::{FALSE, NodeId, Op, TRUE};
use crate::storage::Scalar;

impl Executor<'_> {
    pub(super) fn compare(&mut self, comparison: Comparison, a: &Symbolic, b: &Symbolic) -> NodeId {
        use Comparison::*;
        let holds = match comparison {
            Equal | NotEqual => self.equal(a, b),
            In | NotIn => {
                let collection = self.unwrap(b);
                let entries = self.entries(collection);
                self.contains(&entries, a)
            }
            Greater => return self.compare(Less, b, a),
            GreaterEqual => return self.compare(LessEqual, b, a),
            Less | LessEqual => match (self.unwrap(a), self.unwrap(b)) {
                (a @ Symbolic::Set(_), b) => {
                    let (within, around) = (
                        self.subset(a, b),
                        if comparison == Less { self.subset(b, a) } else { FALSE },
                    );
                    self.graph.and_not(within, around)
                }
                (a, b) => {
                    self.ensure_ordered(&[(TRUE, a.clone()), (TRUE, b.clone())]);
                    if comparison == Less {
                        return self.before(a, b);
                    }
                    let after = self.before(b, a);
                    self.graph.not(after)
                }
            },
        };
        if matches!(comparison, NotEqual | NotIn) { self.graph.not(holds) } else { holds }
    }

    fn ensure_ordered(&mut self, entries: &[Entry]) {
        let unordered = self.unordered(&Symbolic::Filtered(entries.into()));
        self.forbid(unordered);
    }

    pub(super) fn apply(
        &mut self,
        function: Function,
        arguments: &[Symbolic],
        span: Span,
    ) -> Result<Symbolic> {
        use Function::*;
        let mut arithmetic =
            |op| Symbolic::number(self.arithmetic(op, &arguments[0], &arguments[1]));
        Ok(match function {
            Add => arithmetic(Op::Add),
            Subtract => arithmetic(Op::Subtract),
            Multiply => arithmetic(Op::Multiply),
            Divide => arithmetic(Op::Divide),
            FloorDivide => arithmetic(Op::FloorDivide),
            Modulo => arithmetic(Op::Modulo),
            Power => Symbolic::number(self.power(&arguments[0], &arguments[1])),
            Negate | Abs | Floor | Ceil | Int => {
                Symbolic::number(self.unary(function, &arguments[0]))
            }
            Not => {
                let operand = self.scalar(&arguments[0]);
                Symbolic::truth(self.graph.not(operand))
            }
            Union | Intersection | SymmetricDifference | Difference => {
                self.combine(function, &arguments[0], &arguments[1])
            }
            MakeTuple => Symbolic::Tuple(arguments.into()),
            MakeList => self.list_of(arguments.to_vec()),
            MakeSet => self.set_of(arguments.iter().map(|item| (TRUE, item.clone())).collect()),
            Index => self.index(&arguments[0], &arguments[1]),
            Range | Through => {
                let (start, stop) = (self.whole(&arguments[0]), self.whole(&arguments[1]));
                let (stop, step) = if function == Range {
                    (stop, self.whole(&arguments[2]))
                } else {
                    (self.graph.with(Op::Add, stop, 1), TRUE)
                };
                let still = self.graph.with(Op::Equal, step, 0);
                self.forbid(still);
                let length = self.count_steps(start, stop, step);
                let most = self.unrolled(length, span)?;
                self.spend(most)?;
                self.generate(length, most, |executor, at| {
                    let offset = executor.graph.with(Op::Multiply, step, at);
                    Symbolic::number(executor.graph.binary(Op::Add, start, offset))
                })
            }
            Zip => {
                let lists: Vec<_> = arguments.iter().map(|list| self.unwrap(list)).collect();
                let lists: Vec<_> = lists.into_iter().map(|list| self.slots(list)).collect();
                let length = lists.iter().fold(lists[0].0, |shortest, list| {
                    self.graph.binary(Op::Min, shortest, list.0)
                });
                let most = lists.iter().map(|list| list.1.len()).min().unwrap_or(0);
                self.generate(length, most, |_, at| {
                    Symbolic::Tuple(lists.iter().map(|list| list.1[at].clone()).collect())
                })
            }
            _ => {
                let collection = self.unwrap(&arguments[0]);
                self.of_collection(function, collection, &arguments[1..], span)?
            }
        })
    }

    /// `|`, `&`, `^` and `-`, on sets or conditions.
    fn combine(&mut self, function: Function, a: &Symbolic, b: &Symbolic) -> Symbolic {
        let (a, b) = (self.unwrap(a), self.unwrap(b));
        if let (Some(a), Some(b)) = (a.node(), b.node()) {
            let same = self.graph.binary(Op::Equal, a, b);
            return Symbolic::truth(match function {
                Function::Union => self.graph.or(a, b),
                Function::Intersection => self.graph.and(a, b),
                _ => self.graph.not(same),
            });
        }
        let (a, b) = (self.entries(a), self.entries(b));
        let mut filter = |items: &[Entry], other: &[Entry], inside: bool| -> Vec<Entry> {
            let found = self.contains_each(other, items);
            let mut keep = |guard, found| {
                if inside { self.graph.and(guard, found) } else { self.graph.and_not(guard, found) }
            };
            items
                .iter()
                .zip(found)
                .map(|((guard, item), found)| (keep(*guard, found), item.clone()))
                .collect()
        };
        let entries = match function {
            Function::Intersection => return Symbolic::Set(filter(&a, &b, true).into()),
            Function::Difference => return Symbolic::Set(filter(&a, &b, false).into()),
            Function::SymmetricDifference => {
                [filter(&a, &b, false), filter(&b, &a, false)].concat()
            }
            _ => [a, b].concat(),
        };
        self.set_of(entries)
    }

    /// The functions whose first argument is a collection.
    fn of_collection(
        &mut self,
        function: Function,
        collection: &Symbolic,
        rest: &[Symbolic],
        span: Span,
    ) -> Result<Symbolic> {
        use Function::*;
        let entries = self.entries(collection);
        if matches!(function, ToSet | Sorted | InOrder(_)) {
            self.afford_pairs(&entries)?;
        }
        Ok(match function {
            Len => Symbolic::number(match collection {
                Symbolic::List(length, _) => *length,
                _ => self.graph.fold(Op::Add, entries.iter().map(|entry| entry.0)),
            }),
            Sum | Any | All | Count => {
                let (op, absent) = match function {
                    Any => (Op::Or, FALSE),
                    All => (Op::And, TRUE),
                    _ => (Op::Add, FALSE),
                };
                let mut total = absent;
                for (guard, item) in &entries {
                    let term = self.under(*guard, |e| {
                        Ok(if function == Count { e.equal(item, &rest[0]) } else { e.scalar(item) })
                    })?;
                    let term = self.graph.if_else(*guard, term.unwrap_or(absent), absent);
                    total = self.graph.binary(op, total, term);
                }
                Symbolic::Scalar(if op == Op::Add { Scalar::Number } else { Scalar::Bool }, total)
            }
            Min | Max => self.extreme(
                if function == Min { Op::Min } else { Op::Max },
                &entries,
                rest.first(),
            ),
            ToSet => self.set_of(entries),
            ToList if matches!(collection, Symbolic::List(..)) => collection.clone(),
            ToList => Symbolic::Filtered(self.ordered(collection).into()),
            Sorted => {
                self.ensure_ordered(&entries);
                let keys: Vec<_> = entries.iter().map(|entry| entry.1.clone()).collect();
                self.sort(entries, &keys)
            }
            InOrder(ty) => {
                let mut key = |item: &Symbolic| {
                    let ((found, position), last) =
                        (self.rank(ty, item), self.graph.constant(self.model[ty].members.len()));
                    Symbolic::Tuple(
                        [Symbolic::number(self.graph.if_else(found, position, last)), item.clone()]
                            .into(),
                    )
                };
                let keys: Vec<_> = entries.iter().map(|entry| key(&entry.1)).collect();
                self.sort(entries, &keys)
            }
            Reversed if matches!(collection, Symbolic::List(..)) => {
                let none = Symbolic::Optional(TRUE, Symbolic::Nothing.into());
                self.slice(collection, &none, &none, -1)
            }
            Reversed => Symbolic::Filtered(self.ordered(collection).into_iter().rev().collect()),
            Slice(step) => self.slice(collection, &rest[0], &rest[1], step),
            Concat => {
                let other = self.unwrap(&rest[0]);
                self.concat(collection, other)
            }
            Repeat => {
                let ((length, slots), times) = (self.slots(collection), self.whole(&rest[0]));
                let times = self.graph.with(Op::Max, times, 0);
                let total = self.graph.binary(Op::Multiply, length, times);
                let most = self.unrolled(total, span)?;
                self.generate(total, most, |executor, at| {
                    let at = executor.graph.constant(at);
                    let position = executor.graph.binary(Op::Modulo, at, length);
                    executor.select(position, &slots)
                })
            }
            Enumerate => {
                let ((length, slots), start) = (self.slots(collection), self.scalar(&rest[0]));
                self.generate(length, slots.len(), |e, at| {
                    Symbolic::Tuple(
                        [Symbolic::number(e.graph.with(Op::Add, start, at)), slots[at].clone()]
                            .into(),
                    )
                })
            }
            Insert => {
                let index = self.whole(&rest[0]);
                self.insert(collection, index, &rest[1])
            }
            Remove if matches!(collection, Symbolic::Set(_)) => {
                let found = self.contains(&entries, &rest[0]);
                self.ensure(found);
                self.combine(
                    Difference,
                    collection,
                    &Symbolic::Set([(TRUE, rest[0].clone())].into()),
                )
            }
            _ => {
                let (length, slots) = self.slots(collection);
                let mut matches = self.entries(&Symbolic::List(length, slots.clone()));
                for (at, (guard, item)) in matches.iter_mut().enumerate() {
                    let equal = self.equal(item, &rest[0]);
                    (*guard, *item) =
                        (self.graph.and(*guard, equal), Symbolic::number(self.graph.constant(at)));
                }
                let found = self.graph.fold(Op::Or, matches.iter().map(|entry| entry.0));
                self.ensure(found);
                let position = self.first_of(&matches, &Symbolic::Nothing).node().unwrap_or(FALSE);
                if function == Position {
                    Symbolic::number(position)
                } else {
                    self.without(length, &slots, position)
                }
            }
        })
    }

    fn extreme(&mut self, op: Op, entries: &[Entry], default: Option<&Symbolic>) -> Symbolic {
        self.ensure_ordered(entries);
        let (mut found, mut best) = (FALSE, Symbolic::Nothing);
        for (guard, item) in entries {
            let item = item.split().1;
            let better = match (&best, item) {
                (Symbolic::Scalar(kind, a), Symbolic::Scalar(_, b)) => {
                    Symbolic::Scalar(*kind, self.graph.binary(op, *a, *b))
                }
                _ => {
                    let wins = if op == Op::Min {
                        self.before(item, &best)
                    } else {
                        self.before(&best, item)
                    };
                    self.choose(wins, item, &best)
                }
            };
            let better = self.choose(found, &better, item);
            best = self.choose(*guard, &better, &best);
            found = self.graph.or(found, *guard);
        }
        if default.is_none() {
            self.ensure(found);
        }
        self.choose(found, &best, default.unwrap_or(&Symbolic::Nothing))
    }
}
