//! Calls: definitions, built-in functions, and methods that give a value.

use polya_base::{Span, closest, count};
use polya_model::{DefId, Expr, ExprKind, Function, Gather, Value};

use super::declare::Meaning;
use super::mutation::MUTATORS;
use super::{Checker, Ty, Typed};
use crate::ast::{self, Arguments, Brackets, Kind, Name};

/// Each built-in: its least and most positional arguments, its named one, and an example.
const BUILT_INS: [(&str, usize, usize, &str, &str); 18] = [
    ("len", 1, 1, "", "len(xs)"),
    ("sum", 1, 2, "", "sum(size[x] for x in xs)"),
    ("min", 1, usize::MAX, "default", "min(a, b)` or `min(f(x) for x in xs)"),
    ("max", 1, usize::MAX, "default", "max(a, b)` or `max(f(x) for x in xs)"),
    ("abs", 1, 1, "", "abs(x)"),
    ("int", 1, 1, "", "int(x)"),
    ("floor", 1, 1, "", "floor(x)"),
    ("ceil", 1, 1, "", "ceil(x)"),
    ("any", 1, 1, "", "any(done[x] for x in xs)"),
    ("all", 1, 1, "", "all(done[x] for x in xs)"),
    ("next", 1, 2, "", "next((x for x in xs if done[x]), None)"),
    ("range", 1, 3, "", "range(start, stop, step)"),
    ("set", 0, 1, "", "set(xs)"),
    ("list", 0, 1, "", "list(xs)"),
    ("sorted", 1, 1, "reverse", "sorted(xs)"),
    ("reversed", 1, 1, "", "reversed(xs)"),
    ("enumerate", 1, 2, "start", "enumerate(xs)"),
    ("zip", 1, usize::MAX, "", "zip(xs, ys)"),
];

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &Arguments, span: Span) -> Typed {
        let text = name.text.as_str();
        if text == "seen" && self.scope.sensing && self.is_a_reading(arguments) {
            return self.seen(&arguments.positional[0], span);
        }
        let is_def = self
            .declarations
            .get(text)
            .is_some_and(|d| matches!(d.item, ast::Item::Def(..) | ast::Item::Broken(_)));
        if let Some(&(_, least, most, named, example)) =
            BUILT_INS.iter().find(|row| row.0 == text && !is_def)
        {
            if !(least..=most).contains(&arguments.positional.len()) {
                return self.fail(
                    span,
                    format!("wrong number of arguments for `{text}`"),
                    format!("write `{example}`"),
                );
            }
            if let Some((other, _)) = arguments.named.iter().find(|(other, _)| other.text != named)
            {
                return self.fail(
                    other.span,
                    format!("`{text}` does not take `{}`", other.text),
                    format!("write `{example}`"),
                );
            }
            return self.built_in(
                text,
                &arguments.positional,
                arguments.named.first().map(|named| &named.1),
                span,
            );
        }
        match self.resolve(text, name.span) {
            Some(Meaning::Def(def, ty)) => self.call_def(def, ty, arguments, span),
            Some(Meaning::Operator) => self.operator_as_value(text, name.span),
            Some(Meaning::Broken) => self.unknown(span),
            Some(_) => self.fail(
                name.span,
                format!("`{text}` is not a function"),
                format!("index it with square brackets: `{text}[...]`"),
            ),
            None => {
                let known =
                    BUILT_INS.iter().map(|row| row.0).chain(self.declarations.keys().copied());
                let help = match (text, closest(text, known)) {
                    ("count", _) => "write `sum(condition for x in xs)`".into(),
                    ("round", _) => "write `floor(x + 1/2)`".into(),
                    ("tuple" | "frozenset", _) => {
                        "write `list(...)` or `set(...)`; both can be compared and stored".into()
                    }
                    (_, Some(other)) => format!("did you mean `{other}`?"),
                    _ => format!("define it with `def {text}(x: T) = ...`"),
                };
                self.fail(name.span, format!("there is no function called `{text}`"), help)
            }
        }
    }

    fn call_def(&mut self, def: DefId, ty: Ty, arguments: &Arguments, span: Span) -> Typed {
        self.recursion.note_call(def);
        let (name, parameters) = (self.model[def].name.clone(), &self.model[def].parameters);
        let types: Vec<Ty> = parameters.iter().map(|parameter| Ty::of(&parameter.domain)).collect();
        if types.len() != arguments.positional.len() || !arguments.named.is_empty() {
            let names: Vec<&str> =
                parameters.iter().map(|parameter| parameter.name.as_str()).collect();
            let help = format!("write `{name}({})`", names.join(", "));
            return self.fail(
                span,
                format!("`{name}` takes {}", count(types.len() as u64, "argument")),
                help,
            );
        }
        let arguments = arguments
            .positional
            .iter()
            .zip(&types)
            .map(|(argument, ty)| self.expr_as(argument, ty).expr)
            .collect();
        Typed::new(ExprKind::Call(def, arguments), ty, span)
    }

    fn built_in(
        &mut self,
        name: &str,
        arguments: &[ast::Expr],
        named: Option<&ast::Expr>,
        span: Span,
    ) -> Typed {
        let number = |n: i32| Expr::constant(Value::number(n), span);
        let list = |element: Ty| Ty::List(element.into());
        match (name, arguments) {
            ("set", []) => self.collection(Function::MakeSet, &[], span),
            ("list", []) => self.collection(Function::MakeList, &[], span),
            ("abs", [x]) => {
                let x = self.expr(x);
                let ty = Ty::Number(self.numeric(&x));
                Typed::apply(Function::Abs, [x.expr], ty, span)
            }
            ("int" | "floor" | "ceil", [x]) => {
                let x = self.expr(x);
                let ty = Ty::Number(self.numeric(&x));
                self.unify(&Ty::pure(), &ty, true, x.expr.span);
                let function = match name {
                    "int" => Function::Int,
                    "floor" => Function::Floor,
                    _ => Function::Ceil,
                };
                Typed::apply(function, [x.expr], Ty::pure(), span)
            }
            ("range", _) => {
                let mut bounds: Vec<Expr> =
                    arguments.iter().map(|bound| self.expr_as(bound, &Ty::pure()).expr).collect();
                if bounds.len() == 1 {
                    bounds.insert(0, number(0));
                }
                bounds.resize(3, number(1));
                Typed::apply(Function::Range, bounds, list(Ty::pure()), span)
            }
            ("zip", _) => {
                let (lists, types): (Vec<_>, _) = arguments
                    .iter()
                    .map(|each| self.iterable(each))
                    .map(|t| (t.expr, t.ty))
                    .unzip();
                Typed::apply(Function::Zip, lists, list(Ty::Tuple(types)), span)
            }
            ("min" | "max", _) => self.extreme(
                if name == "min" { Function::Min } else { Function::Max },
                arguments,
                named,
                span,
            ),
            ("any" | "all", [only]) if is_generator(only) => {
                self.generator(if name == "any" { Gather::Any } else { Gather::All }, only, span)
            }
            ("next", [first, default @ ..]) if is_generator(first) => {
                let default = default.first().map(|default| self.expr(default));
                let found = self.generator(
                    Gather::Next(default.as_ref().map(|d| d.expr.clone())),
                    first,
                    span,
                );
                let Some(default) = default else { return found };
                Typed { ty: self.unify(&found.ty, &default.ty, false, default.expr.span), ..found }
            }
            ("next", _) => self.fail(
                span,
                "`next` needs a generator",
                "write `next(x for x in xs if ...)`, or `xs[0]`",
            ),
            _ => {
                let all = self.iterable(&arguments[0]);
                self.over_elements(name, all, arguments.get(1).or(named), span)
            }
        }
    }

    fn generator(&mut self, gather: Gather, generator: &ast::Expr, span: Span) -> Typed {
        let Kind::Comprehension(_, element, clauses) = &generator.kind else {
            return self.unknown(span);
        };
        self.gather(gather, element, clauses, span)
    }

    /// The built-ins whose first argument is a collection.
    fn over_elements(
        &mut self,
        name: &str,
        all: Typed,
        extra: Option<&ast::Expr>,
        span: Span,
    ) -> Typed {
        let list = Ty::List(all.ty.clone().into());
        match name {
            "len" => Typed::apply(Function::Len, [all.expr], Ty::pure(), span),
            "set" => Typed::apply(Function::ToSet, [all.expr], Ty::Set(all.ty.into()), span),
            "list" => Typed::apply(Function::ToList, [all.expr], list, span),
            "reversed" => Typed::apply(Function::Reversed, [all.expr], list, span),
            "any" | "all" => {
                self.unify(&Ty::Bool, &all.ty, true, all.expr.span);
                Typed::apply(
                    if name == "any" { Function::Any } else { Function::All },
                    [all.expr],
                    Ty::Bool,
                    span,
                )
            }
            "sum" => {
                let ty = Ty::Number(self.numeric(&all));
                let sum = Typed::apply(Function::Sum, [all.expr], ty, span);
                let Some(start) = extra.map(|start| self.expr(start)) else { return sum };
                self.binary(ast::Binary::Add, sum, start, span)
            }
            "sorted" => {
                self.require_order(&all.ty, span);
                let sorted = Expr::apply(Function::Sorted, [all.expr], span);
                match extra.map(|reverse| (&reverse.kind, reverse.span)) {
                    None | Some((Kind::Literal(Value::Bool(false)), _)) => {
                        Typed { expr: sorted, ty: list }
                    }
                    Some((Kind::Literal(Value::Bool(true)), _)) => {
                        Typed::apply(Function::Reversed, [sorted], list, span)
                    }
                    Some((_, span)) => self.fail(
                        span,
                        "`reverse` must be `True` or `False`, written out",
                        "choose between two calls with `if ... else`",
                    ),
                }
            }
            _ => {
                let start = extra.map_or(Expr::constant(Value::number(0), span), |start| {
                    self.expr_as(start, &Ty::pure()).expr
                });
                Typed::apply(
                    Function::Enumerate,
                    [all.expr, start],
                    Ty::List(Ty::Tuple(vec![Ty::pure(), all.ty]).into()),
                    span,
                )
            }
        }
    }

    fn extreme(
        &mut self,
        function: Function,
        arguments: &[ast::Expr],
        default: Option<&ast::Expr>,
        span: Span,
    ) -> Typed {
        let all = if let [all] = arguments {
            self.expr(all)
        } else {
            self.collection(Function::MakeList, arguments, span)
        };
        let all = self.elements(all);
        self.require_order(&all.ty, span);
        let (mut arguments, mut ty) = (vec![all.expr], all.ty);
        if let Some(default) = default.map(|default| self.expr(default)) {
            ty = self.unify(&ty, &default.ty, false, default.expr.span);
            arguments.push(default.expr);
        }
        Typed::apply(function, arguments, ty, span)
    }

    pub(super) fn method(
        &mut self,
        receiver: &ast::Expr,
        name: &Name,
        arguments: &Arguments,
        span: Span,
    ) -> Typed {
        let text = name.text.as_str();
        match (text, &arguments.positional[..]) {
            _ if !arguments.named.is_empty() => {
                self.fail(span, format!("`{text}` takes no named arguments"), "remove the name")
            }
            ("index" | "count", [wanted]) => {
                let (all, wanted) = (self.iterable(receiver), self.expr(wanted));
                self.unify(&all.ty, &wanted.ty, true, wanted.expr.span);
                Typed::apply(
                    if text == "index" { Function::Position } else { Function::Count },
                    [all.expr, wanted.expr],
                    Ty::pure(),
                    span,
                )
            }
            ("pop", index @ ([] | [_])) => self.pop(receiver, index.first(), span),
            _ if MUTATORS.iter().any(|row| row.0 == text) => self.fail(
                name.span,
                format!("`{text}` changes its collection and gives no value"),
                "write it as a statement of its own",
            ),
            _ => {
                let help = match text {
                    "index" | "count" | "pop" => "give it one argument",
                    "keys" | "values" | "items" => {
                        "go through a table by its key type: `table[k] for k in Key`"
                    }
                    "get" => "declare the table with a default, and index it",
                    "copy" => "assignment already copies",
                    "union" | "intersection" | "difference" | "issubset" | "issuperset"
                    | "isdisjoint" => "use the operators `|`, `&`, `-`, `<=` and `>=`",
                    _ => {
                        "the methods are append, extend, insert, pop, \
                         remove, add, discard, clear, index and count"
                    }
                };
                self.fail(name.span, format!("cannot call `{text}` like this"), help)
            }
        }
    }
}

fn is_generator(expr: &ast::Expr) -> bool {
    matches!(expr.kind, Kind::Comprehension(Brackets::Generator, ..))
}
