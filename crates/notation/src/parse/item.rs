//! Files, spaces, problems and their declarations.

use polya_base::{Diagnostic, Span, closest};

use super::world::WORLD_KEYWORDS;
use super::{ITEM_KEYWORDS, Parsed, Parser};
use crate::ast::world::Part;
use crate::ast::{
    Block, Expectation, Expr, File, Item, Kind, Name, Operator, Parameter, Rule, Setting, Table,
    UnitDeclaration,
};
use crate::lex::{self, Kind as Token};
use crate::{Declaration, DeclarationKind};

/// Those that are not followed by a name that they declare.
const RULE_KEYWORDS: [&str; 5] = ["illegal", "avoid", "prefer", "estimate", "expect"];
const BLOCK_KEYWORDS: [&str; 3] = ["space", "problem", "test"];

impl Parser<'_, '_> {
    pub(super) fn file(&mut self) -> File {
        let mut file = File::default();
        while self.peek().kind != Token::End {
            self.line(|parser| {
                let start = parser.peek().span;
                if parser.eat("use") {
                    let name = parser
                        .label("write `use \"file.space\"`, or `use \"jugs\"` for the library")?;
                    let span = parser.since(start);
                    parser.outline.push(Declaration::new(DeclarationKind::Use, Some(&name), span));
                    file.uses.push(name);
                } else if parser.eat("unit") {
                    let (unit, span) = (parser.unit()?, parser.since(start));
                    let name = Some(&unit.name);
                    parser.outline.push(Declaration::new(DeclarationKind::Unit, name, span));
                    file.units.push(unit);
                } else if parser.eat("space") {
                    file.spaces.push(parser.container(DeclarationKind::Space, start)?);
                } else if parser.eat("problem") {
                    file.problems.push(parser.container(DeclarationKind::Problem, start)?);
                } else if !parser.sees_assignment() && parser.eat("test") {
                    file.tests.push(parser.container(DeclarationKind::Test, start)?);
                } else if parser.sees_declaration(&ITEM_KEYWORDS)
                    || parser.sees_declaration(&WORLD_KEYWORDS)
                    || parser.sees_assignment()
                {
                    let items = parser.strays();
                    let blocks =
                        file.spaces.iter_mut().chain(&mut file.problems).chain(&mut file.tests);
                    if let Some(last) = blocks.max_by_key(|block| block.close) {
                        last.items.extend(items);
                    }
                } else {
                    return parser.expected(
                        "`space`, `problem`, `test`, `use` or `unit`",
                        "declarations go inside `space name { ... }`, and a comment starts with `#`",
                    );
                }
                Ok(())
            });
        }
        file.outline = std::mem::take(&mut self.outline);
        file
    }

    /// Declarations outside any block, most likely after a `}` too many.
    fn strays(&mut self) -> Vec<Item> {
        let help = "declarations go inside `space name { ... }`; look above for a `}` too many";
        self.diagnostics.push(
            Diagnostic::error(self.peek().span, "this is outside any space or problem").help(help),
        );
        let mut items = Vec::new();
        while self.peek().kind != Token::End && !self.sees_declaration(&BLOCK_KEYWORDS) {
            if !self.eat_anywhere("}") {
                self.line(|parser| parser.item_or_trace(&mut items));
            }
        }
        items
    }

    /// A name that may be quoted.
    pub(super) fn label(&mut self, example: &str) -> Parsed<Name> {
        if !self.at_line_end() && self.peek().kind == Token::Text {
            Ok(self.take_name())
        } else {
            self.name(example)
        }
    }

    fn container(&mut self, kind: DeclarationKind, start: Span) -> Parsed<Block> {
        let name = self.label("write `space name { ... }` or `problem name: space { ... }`")?;
        let is_space = kind == DeclarationKind::Space;
        let space = if !is_space && !self.ahead(1).starts_line && self.eat(":") {
            Some(self.label("name the problem's space")?)
        } else {
            None
        };
        let description = (self.peek().kind == Token::Text).then(|| self.take_name().text);
        if self.sees("-") {
            return self.expected("`{`", "a name has letters, digits and `_`; write `_` for `-`");
        }
        let (header, first) = (Some(self.since(start)), self.outline.len());
        let items = self.lines(Self::item_or_trace, &BLOCK_KEYWORDS)?;
        let whole = Declaration::new(kind, Some(&name), self.since(start));
        let inside = self.outline.split_off(first);
        self.outline.push(Declaration { header, items: inside, ..whole });
        let close = self.tokens[self.at - 1].span;
        Ok(Block { name, space, description, items, close, source: String::new() })
    }

    /// Parses an item; of a bad one, keeps enough that its absence causes no more errors.
    fn item_or_trace(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let (start, first, second, assigns) =
            (self.at, self.peek(), self.ahead(1), self.sees_assignment());
        let name = |token: lex::Token<'_>| Name { text: token.text.into(), span: token.span };
        let error = Expr::new(Kind::Error, first.span);
        let result = self.item().and_then(|item| {
            self.end_of_statement(start)?;
            self.outline.extend(Declaration::of_item(&item, self.since(first.span)));
            items.push(item);
            Ok(())
        });
        if result.is_err() {
            match first.text {
                _ if assigns => items.push(Item::Setting(Setting {
                    name: name(first),
                    indices: Vec::new(),
                    value: error,
                })),
                "goal" | "reward" | "desire" | "task" => items.push(Item::Goal(error)),
                "sensor" | "body" | "controller" | "mind" | "event" => {
                    items.push(Item::World(Part::Broken(name(second))))
                }
                _ if second.kind == Token::Name && !RULE_KEYWORDS.contains(&first.text) => {
                    items.push(Item::Broken(name(second)));
                    if !["operator", "def"].contains(&first.text) {
                        items.push(Item::LostObjects);
                    }
                }
                _ => {}
            }
            if ["operator", "event"].contains(&first.text) && !assigns {
                self.errors_in_body();
            }
        }
        result
    }

    /// Reports the syntax errors in the body of an operator whose heading is bad.
    fn errors_in_body(&mut self) {
        let mut rest = self.tokens[self.at..].iter().take_while(|token| !token.starts_line);
        if let Some(brace) = rest.position(|token| token.text == "{") {
            self.at += brace;
            drop(self.block());
        }
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.sees_assignment() {
            return self.setting().map(Item::Setting);
        }
        let keyword = self.peek();
        if WORLD_KEYWORDS.contains(&keyword.text) {
            return self.world_item();
        }
        if !ITEM_KEYWORDS.contains(&keyword.text) {
            let near = closest(keyword.text, ITEM_KEYWORDS);
            let help = match near.or_else(|| closest(keyword.text, WORLD_KEYWORDS)) {
                Some(keyword) => format!("did you mean `{keyword}`?"),
                None => format!(
                    "start with one of {}, or set a value with `name = ...`",
                    ITEM_KEYWORDS.join(", ")
                ),
            };
            return self.expected("a declaration", &help);
        }
        self.next();
        Ok(match keyword.text {
            "unit" => Item::Unit(self.unit()?),
            "type" => Item::Type(
                self.name("write `type Name` or `type Name = [a, b]`")?,
                self.initialiser()?,
            ),
            "given" => Item::Given(self.table()?),
            "state" => Item::State(self.table()?),
            "def" => {
                const EXAMPLE: &str =
                    "a definition is one expression: `def name(x: T) = expression`";
                let (name, parameters) = (self.name(EXAMPLE)?, self.parameters()?);
                if !self.eat("=") {
                    return self.fail(
                        self.peek().span,
                        "expected `=`",
                        format!("{EXAMPLE}, with no result type"),
                    );
                }
                self.join_lines();
                Item::Def(name, parameters, self.expression()?)
            }
            "operator" => Item::Operator(self.operator(keyword)?),
            "goal" => Item::Goal(self.expression()?),
            "estimate" => Item::Estimate(self.expression()?),
            "illegal" => Item::Illegal(self.rule()?),
            "avoid" => Item::Avoid(self.rule()?),
            "prefer" => {
                Item::Prefer(self.rule()?, if self.eat("over") { Some(self.rule()?) } else { None })
            }
            _ => Item::Expect(self.expectation()?, self.since(keyword.span)),
        })
    }

    /// What follows `operator` or `event`.
    pub(super) fn operator(&mut self, keyword: lex::Token<'_>) -> Parsed<Operator> {
        let example = format!("write `{} name(x: T) \"Description.\" {{ ... }}`", keyword.text);
        let (name, parameters) = (self.label(&example)?, self.parameters()?);
        let description =
            if self.peek().kind == Token::Text { self.description() } else { Vec::new() };
        let (header, body) = (self.since(keyword.span), self.block()?);
        Ok(Operator { name, parameters, description, header, body })
    }

    pub(super) fn initialiser(&mut self) -> Parsed<Option<Expr>> {
        if self.eat("=") { self.expression().map(Some) } else { Ok(None) }
    }

    fn unit(&mut self) -> Parsed<UnitDeclaration> {
        Ok(UnitDeclaration {
            name: self.name("write `unit crate`, or `unit firkin = 9 gallon`")?,
            size: self.initialiser()?,
        })
    }

    pub(super) fn table(&mut self) -> Parsed<Table> {
        const EXAMPLE: &str = "declare one name a line, as `name: int` or `name[Key]: 0..9`";
        let name = self.name(EXAMPLE)?;
        let keys = self.keys()?;
        if self.sees("=") {
            return self.fail(
                name.span,
                format!("`{}` needs a type", name.text),
                format!("write, for example, `{}: int = ...`", name.text),
            );
        }
        self.expect(":", EXAMPLE)?;
        Ok(Table {
            name,
            keys,
            domain: self.expression()?,
            default: self.initialiser()?,
            drawn: None,
        })
    }

    /// A table's keys, each perhaps with a name.
    pub(super) fn keys(&mut self) -> Parsed<Vec<(Option<Name>, Expr)>> {
        let mut keys = Vec::new();
        while self.eat("[") {
            let key = |parser: &mut Self| {
                let named = parser.peek().kind == Token::Name && parser.ahead(1).text == ":";
                let name = named.then(|| parser.take_name());
                if named {
                    parser.next();
                }
                Ok((name, parser.expression()?))
            };
            keys.extend(self.enclosed("]", |parser| parser.separated("]", key))?);
        }
        Ok(keys)
    }

    pub(super) fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        const EXAMPLE: &str = "give each parameter its own type: `(a: Jug, b: Jug)`";
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        let parameter = |parser: &mut Self| {
            let name = parser.name(EXAMPLE)?;
            parser.expect(":", EXAMPLE)?;
            Ok(Parameter { name, domain: parser.expression()? })
        };
        self.enclosed(")", |parser| parser.separated(")", parameter))
    }

    pub(super) fn rule(&mut self) -> Parsed<Rule> {
        let start = self.peek().span;
        let mut steps = vec![self.disjunction()?];
        while self.eat_anywhere("then") {
            self.join_lines();
            steps.push(self.disjunction()?);
        }
        let mut condition = if self.eat("if") { Some(self.disjunction()?) } else { None };
        if steps.len() == 1
            && self.sees("else")
            && let Some(test) = condition.take()
        {
            let value = steps.remove(0);
            steps.push(self.conditional(value, test)?);
        }
        Ok(Rule { steps, condition, span: self.since(start) })
    }

    fn expectation(&mut self) -> Parsed<Expectation> {
        if self.eat("cost") {
            self.eat("==");
            self.expression().map(Expectation::Cost)
        } else if self.eat("solvable") {
            Ok(Expectation::Solvable)
        } else if self.eat("unsolvable") {
            Ok(Expectation::Unsolvable)
        } else if self.eat("legal") {
            self.rule().map(Expectation::Legal)
        } else if self.eat("illegal") {
            self.rule().map(Expectation::Illegal)
        } else {
            self.expected(
                "`cost`, `solvable`, `unsolvable`, `legal` or `illegal`",
                "write, for example, `expect cost 6`",
            )
        }
    }

    pub(super) fn setting(&mut self) -> Parsed<Setting> {
        const EXAMPLE: &str = "write `name = value` or `name[key] = value`";
        let name = self.name(EXAMPLE)?;
        let mut indices = Vec::new();
        while self.eat("[") {
            indices.push(self.enclosed("]", Self::expressions)?);
        }
        self.expect("=", EXAMPLE)?;
        Ok(Setting { name, indices, value: self.expression()? })
    }
}
