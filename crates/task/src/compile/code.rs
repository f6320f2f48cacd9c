//! Flat code: straight-line instructions over integer registers.

use std::ops::Range;

use polya_base::Number;

use super::layout::Field;
use crate::graph::Op;

pub type Register = u32;

/// Where a node's value is found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Constant(Number),
    /// The register times a positive step.
    Scaled(Register, Number),
    Fraction(Register, Register),
}

/// The first register of each is the one written.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    /// From one of [`Code::fields`].
    Load(Register, u32),
    Not(Register, Register),
    /// Known not to overflow. Never `Divide`.
    Binary(Op, Register, Register, Register),
    /// An `Add`, `Subtract` or `Multiply` whose overflow is an error.
    Checked(Op, Register, Register, Register),
    IfElse(Register, Register, Register, Register),
    /// By an index, among a run of [`Code::options`].
    Select(Register, Register, u32, u32),
    /// One of [`Code::exact`].
    Exact(u32),
    /// Stops the states in which the register is 0.
    Require(Register),
    /// An error in any running state in which the register is 1.
    Fault(Register),
    /// Goes back to an instruction if the register is 1 for any running state.
    Repeat(Register, u32),
}

/// An operation on fractions: the slow path, for values that have no common step.
#[derive(Clone, Copy, Debug)]
pub struct Exact {
    pub op: Op,
    pub operands: [Term; 2],
    /// A scaled result is rounded down.
    pub result: Term,
}

pub type Program = Range<u32>;

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub fields: Vec<Field>,
    pub options: Vec<Register>,
    pub exact: Vec<Exact>,
    /// Each register's first value. Constants keep theirs.
    pub registers: Vec<i64>,
}

impl Code {
    /// The memory of all but the registers.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.instructions[..])
            + size_of_val(&self.fields[..])
            + size_of_val(&self.options[..])
            + size_of_val(&self.exact[..])
    }
}
