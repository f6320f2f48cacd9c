//! Types, and the domains of variables and parameters.

use polya_model::{Dimension, Domain, Expr, Parameter, Style, Type, TypeId, Value};

use super::declare::Meaning;
use super::{Checker, Ty};
use crate::ast::{self, Binary, Kind, Name};
use crate::units::DIMENSIONS;

impl<'a> Checker<'a> {
    pub(super) fn named_type(&mut self, name: &Name, declared: Option<&'a ast::Expr>) -> Meaning {
        let settings = self.settings.get(name.text.as_str()).cloned().unwrap_or_default();
        for (at, &(layer, setting)) in settings.iter().enumerate() {
            if !setting.indices.is_empty() || at > 0 && settings[at - 1].0 == layer {
                self.error(
                    setting.name.span,
                    "a type is set once, as a whole",
                    format!("write `{} = [a, b, c]`", name.text),
                );
            }
        }
        let value = self.type_value(&name.text, declared, 0).map(|found| found.0);
        if value.is_none() {
            self.unset(&name.text, format!("add `{} = [...]` to the problem", name.text));
        }
        Meaning::Type(self.new_type(Some(name.text.clone()), value))
    }

    fn new_type(&mut self, name: Option<String>, value: Option<&ast::Expr>) -> TypeId {
        let mut new = Type { name, ..Type::default() };
        let mut member_type = Ty::Unknown;
        if let Some(value) = value {
            let listed;
            (listed, member_type) = self.constant(|checker| match &value.kind {
                // Members keep the order in which they are written, even in braces.
                Kind::Set(members) => {
                    let list =
                        checker.collection(polya_model::Function::MakeList, members, value.span);
                    checker.elements(list)
                }
                Kind::Tuple(_) => checker.fail(
                    value.span,
                    "a tuple does not list a type's members",
                    "write `[a, b]`, or for every pair `[(r, c) for r in Row for c in Column]`",
                ),
                _ => checker.iterable(value),
            });
            member_type = self.shape(&member_type);
            new.measure = self.measure(&member_type);
            for member in listed.as_ref().and_then(Value::items).unwrap_or_default() {
                if *member == Value::None {
                    self.error(
                        value.span,
                        "None cannot be a member of a type",
                        "leave it out, and write `T?` where it is allowed",
                    );
                } else if !new.members.insert(member.clone()) {
                    let member = self.model.show(member, &new.measure, Style::Code);
                    self.error(
                        value.span,
                        format!("`{member}` is listed twice"),
                        "give things that are alike different names, \
                        and a `given` for what they share",
                    );
                }
            }
        }
        if member_type == Ty::Number(None) {
            member_type = Ty::pure();
        }
        self.model.types.push(new);
        self.member_types.push(member_type);
        TypeId::new(self.model.types.len() - 1)
    }

    /// The type of a table's key.
    pub(super) fn key_type(&mut self, key: &ast::Expr) -> TypeId {
        match key.name().map(|name| (name, self.resolve(name, key.span))) {
            Some((_, Some(Meaning::Type(ty)))) => ty,
            Some(("bool", None)) => {
                let members = [false, true]
                    .map(|truth| ast::Expr::new(Kind::Literal(Value::Bool(truth)), key.span));
                self.new_type(None, Some(&ast::Expr::new(Kind::List(members.into()), key.span)))
            }
            Some((name @ ("int" | "number"), None)) => {
                self.error(
                    key.span,
                    format!("a table cannot have a key for every `{name}`"),
                    "use a range, such as `1..n`",
                );
                self.new_type(None, None)
            }
            Some((name, None)) => self.no_such_type(name, key),
            _ => self.new_type(None, Some(key)),
        }
    }

    /// Reads an expression as a domain. Its bounds may use the locals in sight.
    pub(super) fn domain(&mut self, expr: &ast::Expr) -> Domain<Expr> {
        if let Some(dimension) = self.dimension(expr) {
            return Domain::Number(dimension);
        }
        match &expr.kind {
            Kind::Name(name) => match (self.resolve(name, expr.span), name.as_str()) {
                (Some(Meaning::Type(ty)), _) => Domain::Member(ty),
                (Some(Meaning::Broken), _) => Domain::Member(self.new_type(None, None)),
                (_, "bool") => Domain::Bool,
                (_, "int") => Domain::Int,
                (_, "number" | "quantity") => Domain::Number(Dimension::default()),
                (Some(Meaning::Table(_, Ty::List(_) | Ty::Set(_))), _) => {
                    Domain::Member(self.new_type(None, Some(expr)))
                }
                _ => Domain::Member(self.no_such_type(name, expr)),
            },
            Kind::Optional(inner) => self.optional(inner),
            Kind::Binary(Binary::Or, inner, none)
                if matches!(none.kind, Kind::Literal(Value::None)) =>
            {
                self.optional(inner)
            }
            Kind::Binary(Binary::Through, low, high) => {
                let (low, high) = (self.expr(low), self.expr(high));
                let ty = self.unify(&Ty::Number(None), &low.ty, true, low.expr.span);
                let ty = self.unify(&ty, &high.ty, true, high.expr.span);
                self.is_static(&low.expr);
                self.is_static(&high.expr);
                match self.shape(&ty) {
                    Ty::Number(dimension) if dimension.is_some() || self.scope.gaps == 0 => {
                        Domain::Range(low.expr, high.expr, dimension.unwrap_or_default())
                    }
                    _ => Domain::Member(self.new_type(None, None)),
                }
            }
            Kind::Tuple(parts) => {
                Domain::Tuple(parts.iter().map(|part| self.domain(part)).collect())
            }
            Kind::Index(head, inner) if matches!(head.name(), Some("set" | "list" | "tuple")) => {
                match (head.name(), &inner.kind) {
                    (Some("set"), _) => Domain::Set(self.domain(inner).into()),
                    (Some("list"), Kind::Tuple(parts))
                        if parts.len() == 2 && !self.names_a_type(&parts[1]) =>
                    {
                        let (element, most) =
                            (self.domain(&parts[0]), self.expr_as(&parts[1], &Ty::pure()).expr);
                        self.is_static(&most);
                        Domain::List(element.into(), Some(most))
                    }
                    (Some("list"), _) => Domain::List(self.domain(inner).into(), None),
                    (_, Kind::Tuple(_)) => self.domain(inner),
                    _ => Domain::Tuple(vec![self.domain(inner)]),
                }
            }
            _ => Domain::Member(self.new_type(None, Some(expr))),
        }
    }

    fn optional(&mut self, inner: &ast::Expr) -> Domain<Expr> {
        match self.domain(inner) {
            optional @ Domain::Optional(_) => optional,
            inner => Domain::Optional(inner.into()),
        }
    }

    fn names_a_type(&mut self, expr: &ast::Expr) -> bool {
        match expr.name() {
            Some(name) if self.scope.find(name).is_none() => {
                ["int", "bool", "number"].contains(&name)
                    || matches!(self.resolve(name, expr.span), Some(Meaning::Type(_)))
            }
            _ => matches!(expr.kind, Kind::Binary(Binary::Through, ..)),
        }
    }

    fn no_such_type(&mut self, name: &str, expr: &ast::Expr) -> TypeId {
        let declared = self
            .declarations
            .iter()
            .filter(|(_, d)| matches!(d.item, ast::Item::Type(..)))
            .map(|(name, _)| *name);
        let help = match (
            name,
            polya_base::closest(name, declared.chain(["bool", "int", "number"]).chain(DIMENSIONS)),
        ) {
            ("float", _) => "write `number`, which is exact".into(),
            ("str" | "string", _) => {
                "declare the names that it may take: `type Name = [a, b]`".into()
            }
            ("list" | "set", _) => "say what it holds: `set[T]`, or `list[T, longest]`".into(),
            (_, Some(other)) => format!("did you mean `{other}`?"),
            _ => format!("declare it with `type {name}`"),
        };
        self.error(expr.span, format!("there is no type called `{name}`"), help);
        self.new_type(None, None)
    }

    /// Reads `volume`, `length / time`, or a unit standing for its dimension.
    fn dimension(&self, expr: &ast::Expr) -> Option<Dimension> {
        match &expr.kind {
            Kind::Name(name)
                if self
                    .declarations
                    .get(name.as_str())
                    .is_some_and(|d| matches!(d.item, ast::Item::Type(..))) =>
            {
                None
            }
            Kind::Name(name) if DIMENSIONS.contains(&name.as_str()) => Some(Dimension::base(name)),
            Kind::Name(name) => self.unit(name).map(|unit| unit.dimension),
            Kind::Binary(Binary::Divide, one, below) if matches!(one.kind, Kind::Literal(_)) => {
                Some(Dimension::default().times(&self.dimension(below)?, -1))
            }
            Kind::Binary(Binary::Multiply, a, b) => {
                Some(self.dimension(a)?.times(&self.dimension(b)?, 1))
            }
            Kind::Binary(Binary::Divide, a, b) => {
                Some(self.dimension(a)?.times(&self.dimension(b)?, -1))
            }
            Kind::Binary(Binary::Power, base, power) => {
                let Kind::Literal(Value::Number(power)) = power.kind else { return None };
                Some(Dimension::default().times(&self.dimension(base)?, power.to_integer()?))
            }
            _ => None,
        }
    }

    /// Binds parameters as the first locals.
    pub(super) fn parameters(&mut self, parameters: &[ast::Parameter]) -> Vec<Parameter> {
        // The slots are reserved first, as a bound may bind locals of its own.
        for parameter in parameters {
            if self.scope.find(&parameter.name.text).is_some() {
                self.error(
                    parameter.name.span,
                    format!("there are two parameters called `{}`", parameter.name.text),
                    "rename one",
                );
            }
            self.scope.bind(&parameter.name.text, Ty::Unknown, false);
        }
        let reserved = std::mem::take(&mut self.scope.locals);
        let parameter = |(ast::Parameter { name, domain }, mut local): (
            &ast::Parameter,
            super::scope::Local,
        )| {
            let span = name.span.to(domain.span);
            let domain = self.domain(domain);
            local.ty = Ty::of(&domain);
            self.scope.locals.push(local);
            Parameter { name: name.text.clone(), domain, span }
        };
        parameters.iter().zip(reserved).map(parameter).collect()
    }

    pub(super) fn require_finite(&mut self, parameters: &[Parameter]) {
        for parameter in parameters.iter().filter(|parameter| !parameter.domain.is_finite()) {
            let message = format!("`{}` could take endlessly many values", parameter.name);
            self.error(
                parameter.span,
                message,
                "give it a type, a range of whole numbers such as `1..n`, or a list of values",
            );
        }
    }
}
