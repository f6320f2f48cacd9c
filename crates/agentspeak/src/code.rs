//! A plan's body as a graph of instructions. Each names its successor, so that, as in Jason, the end
//! of a block takes no reasoning cycle.

use polya_base::deep;

use crate::term::{Deed, Kind, Place, Symbol, Term};

/// The successor of a body's last instruction.
pub const END: u32 = u32::MAX;

pub struct Code {
    pub instructions: Vec<Instruction>,
    pub entry: u32,
}

pub struct Instruction {
    pub operation: Operation,
    /// The literal, the action or the condition.
    pub term: Term,
    pub next: u32,
    /// The body from this step on, as written.
    pub written: Term,
}

pub enum Operation {
    Deed(Deed),
    /// The commonest case of `!goal`: a literal whose annotations are known, and set no deadline.
    Call,
    /// `next` is where to go if the condition is false.
    If {
        then: u32,
    },
    While {
        body: u32,
    },
    For {
        body: u32,
    },
    Fork {
        all: bool,
        branches: Box<[u32]>,
    },
    Join,
}

impl Instruction {
    pub fn place(&self) -> Place {
        self.written.head().map(|head| head.place).unwrap_or_default()
    }
}

impl Code {
    pub fn new(body: &Term) -> Self {
        let mut code = Self { instructions: Vec::new(), entry: END };
        code.entry = code.block(body, END);
        code
    }

    /// Compiles `body` to go on at `next`, and gives its first instruction.
    fn block(&mut self, body: &Term, next: u32) -> u32 {
        let steps: Vec<&Term> = body.steps().collect();
        steps.iter().rfold(next, |next, step| deep(|| self.step(step, next)))
    }

    fn push(&mut self, operation: Operation, term: Term, next: u32, written: &Term) -> u32 {
        self.instructions.push(Instruction { operation, term, next, written: written.clone() });
        self.instructions.len() as u32 - 1
    }

    fn step(&mut self, step: &Term, next: u32) -> u32 {
        let (Some(Kind::Step(deed)), [term, _]) = (step.kind(), step.args()) else { return next };
        let functor = term.head().map_or(Symbol::EMPTY, |head| head.functor);
        let (first, blocks) = term.args().split_first().unwrap_or((&Term::Nil, &[]));
        let is_control = deed == Deed::Do && blocks.iter().all(Term::is_body);
        match (functor, blocks) {
            (Symbol::IF, [then, otherwise @ ..]) if is_control => {
                let then = self.block(then, next);
                let next = otherwise.first().map_or(next, |body| self.block(body, next));
                self.push(Operation::If { then }, first.clone(), next, step)
            }
            (Symbol::WHILE | Symbol::FOR, [body]) if is_control => {
                let at = self.push(Operation::Join, first.clone(), next, step);
                let body = self.block(body, at);
                self.instructions[at as usize].operation = match functor {
                    Symbol::WHILE => Operation::While { body },
                    _ => Operation::For { body },
                };
                at
            }
            (Symbol::FORK, [_, ..]) if is_control => {
                let join = self.push(Operation::Join, Term::Nil, next, step);
                let branches = blocks.iter().map(|branch| self.block(branch, join)).collect();
                let fork = Operation::Fork { all: first.is(Symbol::AND), branches };
                self.push(fork, Term::Nil, next, step)
            }
            _ => {
                // Where it can be, `source(self)` is added once and for all.
                let is_event = !matches!(deed, Deed::Do | Deed::Test) && term.is_literal();
                let is_settled = !term.annotations().is_open();
                let term = if is_event && is_settled { term.sourced() } else { term.clone() };
                let is_call = deed == Deed::Achieve
                    && is_event
                    && is_settled
                    && term.annotation(Symbol::DEADLINE).is_none();
                self.push(
                    if is_call { Operation::Call } else { Operation::Deed(deed) },
                    term,
                    next,
                    step,
                )
            }
        }
    }
}
