//! The Model, a typed problem space with one problem in it, and its reference interpreter.
//!
//! A front end builds a [`Model`]. Its types, givens and initial states are plain values; its
//! operators, goal and rules are [`Expr`] and [`Statement`] trees, not yet ground. The
//! [`Interpreter`] says what those mean. It is slow on purpose, and judges every plan.
//!
//! Internal to polya: nothing here is a stable interface.

mod agent;
mod domain;
mod expr;
mod hierarchy;
mod interpreter;
mod model;
mod show;
mod statement;
mod unit;
mod value;
mod words;
mod world;

pub use agent::{
    Agent, Body, BodyId, Command, Controller, ControllerId, Mind, MindId, Reaction, Senses,
};
pub use domain::Domain;
pub use expr::{
    Clause, Comparison, Comprehension, Expr, ExprKind, Function, Gather, LocalId, Pattern,
};
pub use hierarchy::{Binding, Datum, Implementation, LowerSpaces};
pub use interpreter::{Broken, Fault, Interpreter, Outcome, Reason, Run, Stop, Transition};
pub use model::{
    Advice, Argument, Choice, Def, DefId, Expect, Expectation, Given, GivenId, Model, ObjectId,
    Operator, OperatorId, Parameter, Piece, Sequence, Signature, State, Step, StepPattern, Type,
    TypeId, Variable, VariableId,
};
pub use show::{Style, is_identifier, quoted};
pub use statement::{Place, Root, Statement, Target};
pub use unit::{Dimension, Measure, Unit};
pub use value::{Value, product};
pub use words::{Sense, Word, WordKind};
pub use world::{Assignment, Desire, Draw, Sensing, Sensor, SensorId, Time, WorldParts};
