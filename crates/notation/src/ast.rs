//! The notation as written. Domains are parsed as expressions, and told apart by the checker.

pub mod world;

use polya_base::{Number, Span};
use polya_model::{Comparison, Unit, Value};

use crate::Declaration;
use crate::check::Ty;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct File {
    pub uses: Vec<Name>,
    pub units: Vec<UnitDeclaration>,
    pub spaces: Vec<Block>,
    pub problems: Vec<Block>,
    pub tests: Vec<Block>,
    pub outline: Vec<Declaration>,
}

/// A space, a problem or a test.
#[derive(Debug)]
pub struct Block {
    pub name: Name,
    /// The space that a problem belongs to; or the space or problem that a test starts from.
    pub space: Option<Name>,
    pub description: Option<String>,
    pub items: Vec<Item>,
    /// Its last token: the closing brace.
    pub close: Span,
    /// Of a space: its text.
    pub source: String,
}

#[derive(Debug)]
pub struct UnitDeclaration {
    pub name: Name,
    pub size: Option<Expr>,
}

#[derive(Debug)]
pub enum Item {
    Unit(UnitDeclaration),
    Type(Name, Option<Expr>),
    Given(Table),
    State(Table),
    Def(Name, Vec<Parameter>, Expr),
    Operator(Operator),
    Goal(Expr),
    Illegal(Rule),
    Avoid(Rule),
    Prefer(Rule, Option<Rule>),
    Estimate(Expr),
    Expect(Expectation, Span),
    Setting(Setting),
    World(world::Part),
    /// A declaration that did not parse. Its uses raise no further errors.
    Broken(Name),
    /// Marks that such a declaration may have listed objects.
    LostObjects,
}

#[derive(Debug)]
pub struct Table {
    pub name: Name,
    pub keys: Vec<(Option<Name>, Expr)>,
    pub domain: Expr,
    pub default: Option<Expr>,
    /// Of a `chance` or a `noise`, which is read as a given is, and has weights for its default.
    pub drawn: Option<world::Drawn>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub domain: Expr,
}

#[derive(Debug)]
pub struct Operator {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub description: Vec<Piece>,
    /// From its keyword to the end of its description.
    pub header: Span,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub enum Piece {
    Text(String),
    Value(Expr),
}

/// Steps joined by `then`; or, if there is just one and it names no operator, a condition.
#[derive(Debug)]
pub struct Rule {
    pub steps: Vec<Expr>,
    pub condition: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Expectation {
    Cost(Expr),
    Solvable,
    Unsolvable,
    Legal(Rule),
    Illegal(Rule),
}

/// `name[keys] = value`, from a problem or from outside the file.
#[derive(Debug)]
pub struct Setting {
    pub(crate) name: Name,
    pub(crate) indices: Vec<Expr>,
    pub(crate) value: Expr,
}

#[derive(Debug)]
pub enum Statement {
    Require(Expr),
    Let(Expr, Expr),
    Assign(Expr, Expr),
    Augment(Expr, Binary, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(Expr, Expr, Vec<Statement>),
    Cost(Expr),
    Duration(Expr),
    Together(Span, Vec<Statement>),
    Expr(Expr),
    By(By),
}

/// `by SPACE { settings }`.
#[derive(Debug)]
pub struct By {
    pub space: Name,
    pub settings: Vec<Setting>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
    /// Levels of nesting, which the parser bounds.
    pub height: usize,
}

#[derive(Debug)]
pub enum Kind {
    /// Stands for text that did not parse.
    Error,
    Literal(Value),
    Quantity(Number, Name),
    Name(String),
    Quoted(String),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Condition, value if true, value if false.
    IfElse(Box<[Expr; 3]>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    /// A dict comprehension's element is a pair.
    Comprehension(Brackets, Box<Expr>, Vec<Clause>),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Expr>, Box<[Option<Expr>; 3]>),
    Call(Name, Arguments),
    Method(Box<Expr>, Name, Arguments),
    Optional(Box<Expr>),
    OneOf(Vec<Expr>),
    /// `one of {value: weight, ...}`.
    Weighted(Box<Expr>),
    /// A quantity handed down from another space: in base units, with the unit to show it in.
    Amount(Number, Box<Unit>),
    /// A value that another space will hand down, of which only the type is known yet.
    Placeholder(Ty),
}

#[derive(Debug, Default)]
pub struct Arguments {
    pub positional: Vec<Expr>,
    pub named: Vec<(Name, Expr)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brackets {
    Generator,
    List,
    Set,
    Dict,
}

#[derive(Debug)]
pub enum Clause {
    For(Expr, Expr),
    If(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Through,
    Or,
    Xor,
    And,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

/// Each binary operator's symbol and how tightly it binds.
const BINARY: [(&str, Binary, u8); 11] = [
    ("..", Binary::Through, 1),
    ("|", Binary::Or, 2),
    ("^", Binary::Xor, 3),
    ("&", Binary::And, 4),
    ("+", Binary::Add, 5),
    ("-", Binary::Subtract, 5),
    ("*", Binary::Multiply, 6),
    ("/", Binary::Divide, 6),
    ("//", Binary::FloorDivide, 6),
    ("%", Binary::Modulo, 6),
    ("**", Binary::Power, 8),
];

impl Binary {
    /// Unary minus binds between `*` and `**`.
    pub const NEGATION: u8 = 7;

    pub fn from_symbol(symbol: &str) -> Option<Binary> {
        BINARY.iter().find(|row| row.0 == symbol).map(|row| row.1)
    }

    pub fn symbol(self) -> &'static str {
        BINARY[self as usize].0
    }

    pub fn precedence(self) -> u8 {
        BINARY[self as usize].2
    }
}

impl Expr {
    pub fn new(kind: Kind, span: Span) -> Expr {
        let mut expr = Expr { kind, span, height: 0 };
        let clauses =
            if let Kind::Comprehension(_, _, clauses) = &expr.kind { clauses.len() } else { 0 };
        expr.height =
            1 + clauses + expr.children().iter().map(|child| child.height).max().unwrap_or(0);
        expr
    }

    pub fn children(&self) -> Vec<&Expr> {
        use Kind::*;
        match &self.kind {
            Error | Literal(_) | Quantity(..) | Name(_) | Quoted(_) => Vec::new(),
            Amount(..) | Placeholder(_) => Vec::new(),
            Not(inner) | Negate(inner) | Optional(inner) | Weighted(inner) => vec![inner],
            Binary(_, left, right) | Index(left, right) => vec![left, right],
            And(all) | Or(all) | Tuple(all) | List(all) | Set(all) | OneOf(all) => {
                all.iter().collect()
            }
            IfElse(parts) => parts.iter().collect(),
            Compare(first, links) => links.iter().map(|link| &link.1).chain([&**first]).collect(),
            Dict(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).collect(),
            Comprehension(_, element, clauses) => clauses
                .iter()
                .map(|(Clause::For(_, expr) | Clause::If(expr))| expr)
                .chain([&**element])
                .collect(),
            Slice(list, bounds) => bounds.iter().flatten().chain([&**list]).collect(),
            Call(_, arguments) => arguments.all().collect(),
            Method(receiver, _, arguments) => arguments.all().chain([&**receiver]).collect(),
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let Kind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// Splits `a[i][j]` into `a` and `[i, j]`.
    pub fn indexed(&self) -> (&Expr, Vec<&Expr>) {
        let (mut root, mut indices) = (self, Vec::new());
        while let Kind::Index(inner, index) = &root.kind {
            indices.insert(0, &**index);
            root = inner;
        }
        (root, indices)
    }
}

impl Block {
    /// The problem that a `by` poses in `space`.
    pub fn posed(space: Name, items: Vec<Item>) -> Block {
        let (close, source) = (space.span, String::new());
        Block { name: space, space: None, description: None, items, close, source }
    }

    /// The `by` statements of its operators.
    pub fn implementations(&self) -> impl Iterator<Item = &By> {
        let operators = self.items.iter().filter_map(|item| match item {
            Item::Operator(operator) => Some(operator),
            _ => None,
        });
        operators.flat_map(Operator::implementations)
    }
}

impl Operator {
    pub fn implementations(&self) -> impl Iterator<Item = &By> {
        self.body.iter().filter_map(|statement| match statement {
            Statement::By(by) => Some(by),
            _ => None,
        })
    }
}

impl Arguments {
    pub fn all(&self) -> impl Iterator<Item = &Expr> {
        self.positional.iter().chain(self.named.iter().map(|named| &named.1))
    }
}
