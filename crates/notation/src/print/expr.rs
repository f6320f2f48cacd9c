//! Expressions as text, with no more brackets than they need.

use polya_model::{
    Clause, Comparison, Comprehension, Domain, Expr, ExprKind, Function, Gather, Measure, Pattern,
    Place, Root, Style, Value,
};

use super::Printer;
use crate::ast::Binary;

/// How tightly each form binds. Binary operators take the levels above `COMPARISON`.
const CONDITIONAL: u8 = 0;
const OR: u8 = 1;
const AND: u8 = 2;
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = COMPARISON + Binary::NEGATION;
const ATOM: u8 = 20;

pub(super) fn binary(function: Function) -> Option<Binary> {
    Some(match function {
        Function::Add | Function::Concat => Binary::Add,
        Function::Subtract | Function::Difference => Binary::Subtract,
        Function::Multiply | Function::Repeat => Binary::Multiply,
        Function::Divide => Binary::Divide,
        Function::FloorDivide => Binary::FloorDivide,
        Function::Modulo => Binary::Modulo,
        Function::Power => Binary::Power,
        Function::Union => Binary::Or,
        Function::Intersection => Binary::And,
        Function::SymmetricDifference => Binary::Xor,
        Function::Through => Binary::Through,
        _ => return None,
    })
}

/// How tightly the text of a literal binds.
fn literal(text: String) -> (String, u8) {
    let level = match text.chars().next() {
        Some('-' | '0'..='9') if text.contains(['/', '*']) => {
            COMPARISON + Binary::Divide.precedence()
        }
        Some('-') => NEGATION,
        // In `2 m ** 2` the power would be the unit's.
        Some('0'..='9') if text.contains(' ') => NEGATION,
        _ => ATOM,
    };
    (text, level)
}

impl Printer<'_> {
    /// Names are quoted only where a declaration, a local or a keyword would capture them.
    pub(super) fn style(&self, value: &Value) -> Style {
        let captured = match value {
            Value::Object(object) => {
                let name = &self.model[*object];
                self.globals.contains(name.as_str())
                    || self.locals.values().any(|local| local == name)
                    || ["and", "or", "not", "if", "else", "for", "in", "is", "one", "lambda", "_"]
                        .contains(&name.as_str())
            }
            _ => value
                .items()
                .unwrap_or_default()
                .iter()
                .any(|item| self.style(item) == Style::Quoted),
        };
        if captured { Style::Quoted } else { Style::Code }
    }

    pub(super) fn value(&self, value: &Value, measure: &Measure) -> String {
        self.model.show(value, measure, self.style(value))
    }

    pub(super) fn domain(&mut self, domain: &Domain<Expr>) -> String {
        self.model
            .show_domain(domain, Style::Quoted, &mut |bound, _| self.tight(bound, COMPARISON + 2))
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        self.tight(expr, CONDITIONAL)
    }

    /// An expression that can stand after the `if` of a clause.
    pub(super) fn condition(&mut self, expr: &Expr) -> String {
        self.tight(expr, OR)
    }

    fn tight(&mut self, expr: &Expr, least: u8) -> String {
        let (text, level) = polya_base::deep(|| self.form(expr));
        if level < least { format!("({text})") } else { text }
    }

    pub(super) fn list(&mut self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.expr(expr)).collect::<Vec<_>>().join(", ")
    }

    fn entry(&mut self, name: &str, keys: &[Expr]) -> String {
        if keys.is_empty() { name.to_owned() } else { format!("{name}[{}]", self.list(keys)) }
    }

    pub(super) fn place(&mut self, place: &Place) -> String {
        let root = match &place.root {
            Root::Local(local) => self.locals[local].clone(),
            Root::State(variable, keys) => self.entry(&self.model[*variable].signature.name, keys),
        };
        place.path.iter().fold(root, |text, index| format!("{text}[{}]", self.expr(index)))
    }

    pub(super) fn pattern(&mut self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Name(local, name) => self.bind(*local, name),
            Pattern::Tuple(parts) => tuple(parts.iter().map(|part| self.pattern(part)).collect()),
        }
    }

    fn form(&mut self, expr: &Expr) -> (String, u8) {
        let model = self.model;
        let mut joined = |all: &[Expr], word: &str, level: u8, empty: &str| match all {
            [] => (empty.to_owned(), ATOM),
            [only] => self.form(only),
            _ => (
                all.iter().map(|each| self.tight(each, level + 1)).collect::<Vec<_>>().join(word),
                level,
            ),
        };
        let atom = match &expr.kind {
            ExprKind::And(all) => return joined(all, " and ", AND, "True"),
            ExprKind::Or(all) => return joined(all, " or ", OR, "False"),
            ExprKind::Constant(value, measure) => return literal(self.value(value, measure)),
            ExprKind::Quantity(number, unit) => return literal(unit.show(*number)),
            ExprKind::Apply(function, arguments) => return self.application(*function, arguments),
            ExprKind::IfElse(parts) => {
                let [condition, yes, no] = &**parts;
                return (
                    format!(
                        "{} if {} else {}",
                        self.condition(yes),
                        self.condition(condition),
                        self.expr(no)
                    ),
                    CONDITIONAL,
                );
            }
            ExprKind::Compare(first, links) => {
                let mut text = self.tight(first, COMPARISON + 1);
                for (comparison, right) in links {
                    let mut right = self.tight(right, COMPARISON + 1);
                    // `x in a..b` would be read as an interval, not as this list.
                    if matches!(comparison, Comparison::In | Comparison::NotIn)
                        && links.len() == 1
                        && matches!(links[0].1.kind, ExprKind::Apply(Function::Through, _))
                    {
                        right = format!("list({right})");
                    }
                    text += &format!(
                        " {} {right}",
                        ["==", "!=", "<", "<=", ">", ">=", "in", "not in"][*comparison as usize]
                    );
                }
                return (text, COMPARISON);
            }
            ExprKind::Local(local) => self.locals[local].clone(),
            ExprKind::Members(ty) => model.show_type(*ty, Style::Quoted),
            ExprKind::Given(given, keys) => {
                let entry = self.entry(&model[*given].signature.name, keys);
                let is_seen = model.world.sensors.iter().any(|own| own.seen == Some(*given));
                if is_seen { format!("seen({entry})") } else { entry }
            }
            ExprKind::State(variable, keys) => self.entry(&model[*variable].signature.name, keys),
            ExprKind::Call(def, arguments) => {
                format!("{}({})", self.def_name(&model[*def]), self.list(arguments))
            }
            ExprKind::Pop(place, index) => {
                format!("{}.pop({})", self.place(place), self.expr(index))
            }
            ExprKind::Comprehension(inner) => {
                let text = self.nested(|printer| printer.comprehension(inner));
                match &inner.gather {
                    Gather::List => format!("[{text}]"),
                    Gather::Any => format!("any({text})"),
                    Gather::All => format!("all({text})"),
                    Gather::Next(None) => format!("next({text})"),
                    Gather::Next(Some(default)) => {
                        format!("next(({text}), {})", self.expr(default))
                    }
                }
            }
        };
        (atom, ATOM)
    }

    fn comprehension(&mut self, comprehension: &Comprehension) -> String {
        let clauses = self.clauses(comprehension);
        self.expr(&comprehension.element) + &clauses
    }

    /// A list comprehension of pairs, as `{key: value for ...}`.
    pub(super) fn dict_comprehension(&mut self, pairs: &Expr) -> String {
        let ExprKind::Comprehension(inner) = &pairs.kind else { return self.expr(pairs) };
        let clauses = self.clauses(inner);
        let halves: Vec<_> = inner.element.children().into_iter().map(|e| self.expr(e)).collect();
        format!("{{{}{clauses}}}", halves.join(": "))
    }

    fn clauses(&mut self, comprehension: &Comprehension) -> String {
        let mut clause = |clause: &Clause| match clause {
            Clause::If(condition) => format!(" if {}", self.condition(condition)),
            Clause::For(pattern, collection) => {
                let collection = self.condition(collection);
                format!(" for {} in {collection}", self.pattern(pattern))
            }
        };
        comprehension.clauses.iter().map(&mut clause).collect()
    }

    fn application(&mut self, function: Function, arguments: &[Expr]) -> (String, u8) {
        if let Some(operator) = binary(function) {
            let level = COMPARISON + operator.precedence();
            let (left, right) =
                if operator == Binary::Power { (ATOM, NEGATION) } else { (level, level + 1) };
            let (left, right) = (self.tight(&arguments[0], left), self.tight(&arguments[1], right));
            // A constant `1/3` is read back as a division, which must print the same.
            let is_fraction = operator == Binary::Divide
                && [&left, &right].iter().all(|text| text.parse::<i64>().is_ok());
            let space = if is_fraction || operator == Binary::Through { "" } else { " " };
            return (format!("{left}{space}{}{space}{right}", operator.symbol()), level);
        }
        let name = format!("{function:?}").to_lowercase();
        let atom = match (function, arguments) {
            (Function::Not, [inner]) => return (format!("not {}", self.tight(inner, NOT)), NOT),
            (Function::Negate, [inner]) => {
                return (format!("-{}", self.tight(inner, NEGATION)), NEGATION);
            }
            // The checker puts these in wherever a set is gone through.
            (Function::InOrder(_), [set]) => return self.form(set),
            (Function::MakeTuple, _) => {
                tuple(arguments.iter().map(|each| self.expr(each)).collect())
            }
            (Function::MakeList, _) => format!("[{}]", self.list(arguments)),
            (Function::MakeSet, _) => format!("{{{}}}", self.list(arguments)),
            (Function::ToList, _) => format!("list({})", self.list(arguments)),
            (Function::ToSet, _) => format!("set({})", self.list(arguments)),
            (Function::Index, [list, index]) => {
                format!("{}[{}]", self.tight(list, ATOM), self.expr(index))
            }
            (Function::Position, [list, item]) => {
                format!("{}.index({})", self.tight(list, ATOM), self.expr(item))
            }
            (Function::Count, [list, item]) => {
                format!("{}.count({})", self.tight(list, ATOM), self.expr(item))
            }
            (Function::Min | Function::Max, [all, default]) => {
                format!("{name}({}, default={})", self.expr(all), self.expr(default))
            }
            (Function::Slice(step), [list, start, stop]) => {
                let mut bound = |bound: &Expr| {
                    if matches!(bound.kind, ExprKind::Constant(Value::None, _)) {
                        String::new()
                    } else {
                        self.expr(bound)
                    }
                };
                let (start, stop, step) = (
                    bound(start),
                    bound(stop),
                    if step == 1 { String::new() } else { format!(":{step}") },
                );
                format!("{}[{start}:{stop}{step}]", self.tight(list, ATOM))
            }
            _ => format!("{name}({})", self.list(arguments)),
        };
        (atom, ATOM)
    }
}

pub(super) fn tuple(parts: Vec<String>) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}
