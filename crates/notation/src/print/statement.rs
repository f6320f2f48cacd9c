//! Statements as text.

use polya_model::{Datum, Function, Implementation, Statement, Target};

use super::expr::{binary, tuple};
use super::{Printer, label};

impl Printer<'_> {
    /// Prints statements one level in. The names that they bind stay in sight.
    pub(super) fn statements(&mut self, body: &[Statement]) {
        self.depth += 1;
        body.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    pub(super) fn implementation(&mut self, by: &Implementation) {
        self.line(format!("  by {} {{", label(&by.space)));
        for binding in &by.settings {
            let keys: String =
                binding.keys.iter().map(|k| format!("[{}]", self.datum(k))).collect();
            let value = self.datum(&binding.value);
            self.line(format!("    {}{keys} = {value}", binding.name));
        }
        self.line("  }");
    }

    fn datum(&mut self, datum: &Datum) -> String {
        self.nested(|printer| match datum {
            Datum::Value(expr, _) => printer.expr(expr),
            Datum::Pairs(expr, _) => printer.dict_comprehension(expr),
            Datum::Entries(entries) => {
                let entry = |(key, value): &(Datum, Datum)| {
                    format!("{}: {}", printer.datum(key), printer.datum(value))
                };
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
        })
    }

    fn block(&mut self, heading: String, body: &[Statement]) {
        self.line(heading + " {");
        self.nested(|printer| printer.statements(body));
    }

    fn target(&mut self, target: &Target) -> String {
        match target {
            Target::Place(place) => self.place(place),
            Target::Tuple(parts) => tuple(parts.iter().map(|part| self.target(part)).collect()),
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let last = match statement {
            Statement::Require(condition) => format!("require {}", self.expr(condition)),
            Statement::Cost(cost) => format!("cost {}", self.expr(cost)),
            Statement::Evaluate(expr) => self.expr(expr),
            Statement::Assign(target, value) => {
                format!("{} = {}", self.target(target), self.expr(value))
            }
            Statement::Let(pattern, value) => {
                let value = self.expr(value);
                format!("let {} = {value}", self.pattern(pattern))
            }
            Statement::Update(place, function, arguments) => {
                let pops = arguments
                    .iter()
                    .flat_map(|each| each.walk())
                    .any(|each| matches!(each.kind, polya_model::ExprKind::Pop(..)));
                let (place, text) = (self.place(place), self.list(arguments));
                match (function, binary(*function), arguments.first().map(|first| &first.kind)) {
                    // Only a method's arguments may `pop`.
                    (
                        Function::Concat | Function::Union | Function::Difference,
                        _,
                        Some(polya_model::ExprKind::Apply(make, parts)),
                    ) if pops => {
                        let whole = matches!(make, Function::ToList | Function::ToSet);
                        let method = match (function, whole) {
                            (Function::Concat, false) => "append",
                            (Function::Concat, true) => "extend",
                            (Function::Union, false) => "add",
                            (Function::Union, true) => "update",
                            _ => "discard",
                        };
                        format!("{place}.{method}({})", self.list(parts))
                    }
                    (_, Some(operator), _) => format!("{place} {}= {text}", operator.symbol()),
                    (Function::Remove, ..) => format!("{place}.remove({text})"),
                    (Function::Insert, ..) => format!("{place}.insert({text})"),
                    (Function::Sorted, ..) => format!("{place}.sort()"),
                    _ => format!("{place}.reverse()"),
                }
            }
            Statement::If(condition, yes, no) => {
                let heading = format!("if {}", self.expr(condition));
                self.block(heading, yes);
                if !no.is_empty() {
                    self.block("} else".into(), no);
                }
                "}".into()
            }
            Statement::For(pattern, collection, body) => self.nested(|printer| {
                let collection = printer.expr(collection);
                let heading = format!("for {} in {collection}", printer.pattern(pattern));
                printer.block(heading, body);
                "}".into()
            }),
            Statement::Together(body) => {
                self.block("together".into(), body);
                "}".into()
            }
        };
        self.line(last);
    }
}
