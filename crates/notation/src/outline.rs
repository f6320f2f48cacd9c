//! Where each declaration stands in the text, for those who show or edit parts of a file.

use polya_base::Span;

use crate::ast::world::Part;
use crate::ast::{Item, Name};

/// Named after the keyword that starts the declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Use,
    Unit,
    Space,
    Problem,
    Test,
    Type,
    Given,
    State,
    Def,
    Operator,
    Goal,
    Illegal,
    Avoid,
    Prefer,
    Estimate,
    Expect,
    /// `name = value`.
    Setting,
    /// An event, a sensor, a task, or any other part of a world.
    World,
    Words,
}

/// A declaration that parsed.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    /// Goals, rules, advice and expectations have none.
    pub name: Option<String>,
    /// All of it, from its keyword.
    pub span: Span,
    /// Of an operator, space, problem or test: all that comes before its `{`.
    pub header: Option<Span>,
    /// Of a space, problem or test: what it holds.
    pub items: Vec<Declaration>,
}

impl Declaration {
    pub(crate) fn new(kind: DeclarationKind, name: Option<&Name>, span: Span) -> Self {
        let name = name.map(|name| name.text.clone());
        Declaration { kind, name, span, header: None, items: Vec::new() }
    }

    pub(crate) fn of_item(item: &Item, span: Span) -> Option<Self> {
        use DeclarationKind as Kind;
        let (kind, name) = match item {
            Item::Unit(unit) => (Kind::Unit, Some(&unit.name)),
            Item::Type(name, _) => (Kind::Type, Some(name)),
            Item::Given(table) if table.drawn.is_some() => (Kind::World, Some(&table.name)),
            Item::World(Part::Words(_)) => (Kind::Words, None),
            Item::World(_) => (Kind::World, None),
            Item::Given(table) => (Kind::Given, Some(&table.name)),
            Item::State(table) => (Kind::State, Some(&table.name)),
            Item::Def(name, ..) => (Kind::Def, Some(name)),
            Item::Operator(operator) => {
                let whole = Declaration::new(Kind::Operator, Some(&operator.name), span);
                return Some(Declaration { header: Some(operator.header), ..whole });
            }
            Item::Goal(_) => (Kind::Goal, None),
            Item::Illegal(_) => (Kind::Illegal, None),
            Item::Avoid(_) => (Kind::Avoid, None),
            Item::Prefer(..) => (Kind::Prefer, None),
            Item::Estimate(_) => (Kind::Estimate, None),
            Item::Expect(..) => (Kind::Expect, None),
            Item::Setting(setting) => (Kind::Setting, Some(&setting.name)),
            Item::Broken(_) | Item::LostObjects => return None,
        };
        Some(Declaration::new(kind, name, span))
    }
}
