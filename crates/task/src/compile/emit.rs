//! Lowers nodes to instructions, choosing integer arithmetic wherever the steps allow it.

use polya_base::Number;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, Exact, Instruction, Program, Register, Term};
use super::layout::{Field, Layout, Packing, scaled_range};
use super::step::{Step, Steps, gcd};
use crate::Check;
use crate::graph::{Bounds, Graph, Node, NodeId, Op};

/// What has been computed already.
#[derive(Default)]
struct Memo {
    terms: FxHashMap<NodeId, Term>,
    rescaled: FxHashMap<(NodeId, Number), Register>,
}

pub struct Emitter<'a> {
    graph: &'a Graph,
    /// For each node.
    bounds: &'a [Bounds],
    steps: &'a Steps,
    layout: &'a Layout,
    pub code: Code,
    constants: FxHashMap<i64, Register>,
    /// Computed by a prologue, and so available to every program after it.
    shared: Memo,
    local: Memo,
    /// Registers that each program may reuse, and how many this one has taken.
    scratch: Vec<Register>,
    taken: usize,
}

impl<'a> Emitter<'a> {
    pub fn new(
        graph: &'a Graph,
        bounds: &'a [Bounds],
        steps: &'a Steps,
        layout: &'a Layout,
    ) -> Self {
        let (code, constants, shared, local, scratch) = Default::default();
        Emitter { graph, bounds, steps, layout, code, constants, shared, local, scratch, taken: 0 }
    }

    /// Emits a program that may use the prologue's values, but no other program's.
    pub fn program<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (Program, T) {
        (self.local, self.taken) = (Memo::default(), 0);
        let start = self.here();
        let result = body(self);
        (start..self.here(), result)
    }

    /// Emits a program whose values later programs share, until the next prologue.
    pub fn prologue(&mut self, nodes: &[NodeId]) -> Program {
        self.shared = Memo::default();
        let (program, ()) =
            self.program(|emitter| nodes.iter().for_each(|&node| _ = emitter.term(node)));
        self.shared = std::mem::take(&mut self.local);
        self.scratch.drain(..self.taken);
        program
    }

    /// Whether computing the node from its operands could overflow.
    pub fn may_overflow(&self, node: NodeId) -> bool {
        let operands: Vec<NodeId> = match self.graph[node] {
            Node::Binary(_, a, b) | Node::IfElse(_, a, b) => vec![a, b],
            Node::Select(..) => self.graph.operands(node).collect(),
            _ => return false,
        };
        let common = operands
            .iter()
            .fold(self.step(node), |common, &operand| gcd(common, self.step(operand)));
        let same = operands.iter().all(|&operand| {
            self.step(operand) == common
                || self.graph.value(operand).is_some_and(|value| value.is_zero())
        });
        let grows = matches!(
            self.graph[node],
            Node::Binary(Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::FloorDivide, ..)
        );
        common.is_none_or(|common| {
            (grows || !same) && !operands.iter().chain([&node]).all(|&each| self.fits(each, common))
        })
    }

    fn here(&self) -> u32 {
        self.code.instructions.len() as u32
    }

    fn step(&self, node: NodeId) -> Step {
        self.steps.nodes[node.index()]
    }

    fn fits(&self, node: NodeId, step: Number) -> bool {
        scaled_range(self.bounds[node.index()], step).is_some()
    }

    pub fn constant(&mut self, value: i64) -> Register {
        *self.constants.entry(value).or_insert_with(|| {
            self.code.registers.push(value);
            self.code.registers.len() as Register - 1
        })
    }

    fn fresh(&mut self) -> Register {
        if self.taken == self.scratch.len() {
            self.scratch.push(self.code.registers.len() as Register);
            self.code.registers.push(0);
        }
        self.taken += 1;
        self.scratch[self.taken - 1]
    }

    fn push(&mut self, instruction: impl FnOnce(Register) -> Instruction) -> Register {
        let to = self.fresh();
        self.code.instructions.push(instruction(to));
        to
    }

    pub fn checks(&mut self, checks: &[Check]) {
        for &check in checks {
            let vacuous = Term::Constant(matches!(check, Check::Require(_)).into());
            if self.term(check.node()) != vacuous {
                let truth = self.scaled(check.node(), Number::ONE);
                self.code.instructions.push(if let Check::Require(_) = check {
                    Instruction::Require(truth)
                } else {
                    Instruction::Fault(truth)
                });
            }
        }
    }

    fn known(&self, node: NodeId) -> Option<Term> {
        self.local.terms.get(&node).or_else(|| self.shared.terms.get(&node)).copied()
    }

    /// Computes a node, after whatever it needs that is not computed yet.
    fn term(&mut self, root: NodeId) -> Term {
        if let Some(term) = self.known(root) {
            return term;
        }
        let (mut pending, mut missing) = (vec![root], FxHashSet::default());
        while let Some(node) = pending.pop() {
            if self.known(node).is_none() && missing.insert(node) {
                pending.extend(self.graph.operands(node));
            }
        }
        let mut missing: Vec<NodeId> = missing.into_iter().collect();
        missing.sort_unstable();
        for node in missing {
            if self.known(node).is_none() {
                let term = self.lower(node);
                self.local.terms.insert(node, term);
            }
        }
        self.term(root)
    }

    /// The node's value over `step`, rounded down.
    pub fn scaled(&mut self, node: NodeId, step: Number) -> Register {
        if step.is_zero() {
            return self.constant(0);
        }
        let term = self.term(node);
        match term {
            Term::Scaled(register, own) if own == step => return register,
            Term::Constant(value) => {
                if let Some(scaled) = value.floor_div(step) {
                    return self.constant(scaled.numerator());
                }
            }
            _ => {}
        }
        if let Some(&register) =
            self.local.rescaled.get(&(node, step)).or(self.shared.rescaled.get(&(node, step)))
        {
            return register;
        }
        let factor = if let Term::Scaled(register, own) = term {
            own.checked_div(step).and_then(Number::to_integer).map(|factor| (register, factor))
        } else {
            None
        };
        let register = if let Some((register, factor)) = factor {
            let factor = self.constant(factor);
            self.arithmetic(Op::Multiply, register, factor, self.fits(node, step))
        } else {
            let register = self.fresh();
            self.exact(Op::Add, [term, Term::Constant(Number::ZERO)], Term::Scaled(register, step));
            register
        };
        self.local.rescaled.insert((node, step), register);
        register
    }

    pub fn fraction(&mut self, node: NodeId) -> [Register; 2] {
        match self.term(node) {
            Term::Fraction(above, below) => [above, below],
            Term::Constant(value) => {
                [self.constant(value.numerator()), self.constant(value.denominator())]
            }
            scaled => {
                let [above, below] = [self.fresh(), self.fresh()];
                self.exact(
                    Op::Add,
                    [scaled, Term::Constant(Number::ZERO)],
                    Term::Fraction(above, below),
                );
                [above, below]
            }
        }
    }

    fn exact(&mut self, op: Op, operands: [Term; 2], result: Term) {
        self.code.instructions.push(Instruction::Exact(self.code.exact.len() as u32));
        self.code.exact.push(Exact { op, operands, result });
    }

    fn arithmetic(&mut self, op: Op, a: Register, b: Register, fits: bool) -> Register {
        self.push(|to| {
            if fits {
                Instruction::Binary(op, to, a, b)
            } else {
                Instruction::Checked(op, to, a, b)
            }
        })
    }

    fn load(&mut self, field: Field) -> Register {
        self.code.fields.push(field);
        let index = self.code.fields.len() as u32 - 1;
        self.push(|to| Instruction::Load(to, index))
    }

    fn lower(&mut self, node: NodeId) -> Term {
        let step = self.step(node);
        match self.graph[node] {
            _ if step == Some(Number::ZERO) => Term::Constant(Number::ZERO),
            Node::Constant(value) => Term::Constant(value),
            Node::Cell(cell) => match self.layout.cells[cell.index()] {
                Packing::Fixed(value) => Term::Constant(value),
                Packing::Scaled(field, step) => Term::Scaled(self.load(field), step),
                Packing::Fraction(above, below) => {
                    Term::Fraction(self.load(above), self.load(below))
                }
            },
            Node::Unknown(_) => unreachable!("unknowns do not outlive a probe"),
            Node::Derived { stratum, .. } => {
                polya_base::deep(|| self.fixpoint(stratum));
                self.term(node)
            }
            Node::Not(inner) => match self.term(inner) {
                Term::Constant(value) => Term::Constant(value.is_zero().into()),
                _ => {
                    let inner = self.scaled(inner, Number::ONE);
                    Term::Scaled(self.push(|to| Instruction::Not(to, inner)), Number::ONE)
                }
            },
            Node::Binary(op, a, b) => self.binary(node, op, a, b),
            Node::IfElse(condition, yes, no) => {
                let condition = self.scaled(condition, Number::ONE);
                self.choice(step, &[yes, no], |emitter, both| {
                    emitter.push(|to| Instruction::IfElse(to, condition, both[0], both[1]))
                })
            }
            Node::Select(index, ref options) => {
                let index = self.scaled(index, Number::ONE);
                self.choice(step, options, |emitter, registers| {
                    let first = emitter.code.options.len() as u32;
                    emitter.code.options.extend(registers);
                    emitter.push(|to| Instruction::Select(to, index, first, registers.len() as u32))
                })
            }
        }
    }

    /// Brings the options to one form, and lets `pick` choose among their registers.
    fn choice(
        &mut self,
        step: Step,
        options: &[NodeId],
        pick: impl Fn(&mut Self, &[Register]) -> Register,
    ) -> Term {
        if let Some(step) = step {
            let registers: Vec<_> =
                options.iter().map(|&option| self.scaled(option, step)).collect();
            return Term::Scaled(pick(self, &registers), step);
        }
        let (above, below): (Vec<_>, Vec<_>) =
            options.iter().map(|&option| self.fraction(option).into()).unzip();
        Term::Fraction(pick(self, &above), pick(self, &below))
    }

    fn binary(&mut self, node: NodeId, op: Op, a: NodeId, b: NodeId) -> Term {
        let operands = [self.term(a), self.term(b)];
        match (op, operands) {
            (_, [Term::Constant(x), Term::Constant(y)]) => {
                if let Some(value) = op.apply(x, y) {
                    return Term::Constant(value);
                }
            }
            (
                Op::And,
                [Term::Constant(Number::ONE), other] | [other, Term::Constant(Number::ONE)],
            )
            | (
                Op::Or,
                [Term::Constant(Number::ZERO), other] | [other, Term::Constant(Number::ZERO)],
            ) => return other,
            (Op::And, [Term::Constant(_), _] | [_, Term::Constant(_)]) => {
                return Term::Constant(Number::ZERO);
            }
            _ => {}
        }
        let common = gcd(self.step(a), self.step(b)).filter(|common| !common.is_zero());
        let (Some(step), Some(common)) = (self.step(node), common) else {
            let result = match self.step(node) {
                Some(step) => Term::Scaled(self.fresh(), step),
                None => Term::Fraction(self.fresh(), self.fresh()),
            };
            self.exact(op, operands, result);
            return result;
        };
        let [x, y] = [a, b].map(|operand| {
            self.scaled(
                operand,
                if op == Op::Multiply { self.step(operand).unwrap_or(common) } else { common },
            )
        });
        let by_one = self.constants.get(&1) == Some(&y);
        let register = match op {
            Op::Multiply | Op::FloorDivide if by_one => x,
            Op::Modulo if by_one => return Term::Constant(Number::ZERO),
            Op::Add | Op::Subtract | Op::Multiply => {
                self.arithmetic(op, x, y, self.fits(node, step))
            }
            _ => self.arithmetic(op, x, y, true),
        };
        Term::Scaled(register, step)
    }

    /// Clears a stratum's atoms, then applies all its axioms at once until nothing changes.
    fn fixpoint(&mut self, stratum: u32) {
        let axioms = &self.graph.strata[stratum as usize];
        let zero = self.constant(0);
        let atoms: Vec<Register> =
            axioms.iter().map(|_| self.arithmetic(Op::Or, zero, zero, true)).collect();
        self.local.terms.extend(
            axioms
                .iter()
                .zip(&atoms)
                .map(|(axiom, &atom)| (axiom.0, Term::Scaled(atom, Number::ONE))),
        );
        let start = self.here();
        let mut changed = zero;
        let mut news = Vec::new();
        for (axiom, &atom) in axioms.iter().zip(&atoms) {
            let holds = self.scaled(axiom.1, Number::ONE);
            let new = self.push(|to| Instruction::IfElse(to, atom, zero, holds));
            changed = self.arithmetic(Op::Or, changed, new, true);
            news.push(Instruction::Binary(Op::Or, atom, atom, new));
        }
        self.code.instructions.extend(news);
        self.code.instructions.push(Instruction::Repeat(changed, start));
    }
}
