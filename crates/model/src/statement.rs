//! What an operator does.

use polya_base::Span;

use crate::{Expr, Function, LocalId, Pattern, VariableId};

#[derive(Clone, Debug)]
pub enum Statement {
    /// When false, cancels the whole operator.
    Require(Expr),
    Let(Pattern, Expr),
    /// Evaluates the value first, then assigns from left to right.
    Assign(Target, Expr),
    /// `place = function(place, arguments...)`: `+=`, `append` and their like. The place is
    /// found first and read last.
    Update(Place, Function, Vec<Expr>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(Pattern, Expr, Vec<Statement>),
    /// Reads the state from before the operator.
    Cost(Expr),
    /// A `pop` whose result is not used.
    Evaluate(Expr),
    /// Simultaneous effects, as in PDDL: expressions read the state from before the block,
    /// updates accumulate, and an entry that is set both true and false ends up true.
    Together(Vec<Statement>),
}

#[derive(Clone, Debug)]
pub enum Target {
    Place(Place),
    Tuple(Vec<Target>),
}

/// Something that can be assigned: a variable, then indices into the lists that it holds.
#[derive(Clone, Debug)]
pub struct Place {
    pub root: Root,
    pub path: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Root {
    Local(LocalId),
    State(VariableId, Vec<Expr>),
}

impl Statement {
    /// The outermost expressions of these statements, and of those inside them.
    pub fn expressions(body: &[Statement]) -> Vec<&Expr> {
        let (mut found, mut places, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        let mut pending: Vec<&Statement> = body.iter().collect();
        while let Some(statement) = pending.pop() {
            match statement {
                Statement::Require(expr)
                | Statement::Let(_, expr)
                | Statement::Cost(expr)
                | Statement::Evaluate(expr) => found.push(expr),
                Statement::Assign(target, expr) => {
                    targets.push(target);
                    found.push(expr);
                }
                Statement::Update(place, _, arguments) => {
                    places.push(place);
                    found.extend(arguments);
                }
                Statement::If(condition, yes, no) => {
                    found.push(condition);
                    pending.extend(yes.iter().chain(no));
                }
                Statement::For(_, collection, body) => {
                    found.push(collection);
                    pending.extend(body);
                }
                Statement::Together(body) => pending.extend(body),
            }
        }
        while let Some(target) = targets.pop() {
            match target {
                Target::Place(place) => places.push(place),
                Target::Tuple(parts) => targets.extend(parts),
            }
        }
        for place in places {
            if let Root::State(_, keys) = &place.root {
                found.extend(keys);
            }
            found.extend(&place.path);
        }
        found
    }
}
