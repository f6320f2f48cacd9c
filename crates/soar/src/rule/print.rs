//! Rules as text that Soar can read back.

use std::fmt::Write;

use super::{
    ATTR, Action, Body, Condition, Expr, ID, Kind, Pattern, Relation, Rule, Term, Test, VALUE,
};
use crate::symbols::{Meaning, Symbols, Value};
use crate::syntax::reads_as_itself;

/// A symbol as `print` shows it: text is quoted if it would be read as something else.
pub fn show_symbol(value: Value, symbols: &Symbols) -> String {
    match symbols.meaning(value) {
        Meaning::Text(text) => show_text(text),
        _ => symbols.plain(value),
    }
}

fn show_text(text: &str) -> String {
    match reads_as_itself(text) {
        true => text.into(),
        false => format!("|{}|", text.replace('\\', "\\\\").replace('|', "\\|")),
    }
}

/// Like [`show_symbol`], but a float gets more than six places if it needs them.
pub fn show_exactly(value: Value, symbols: &Symbols) -> String {
    if let Meaning::Float(float) = symbols.meaning(value) {
        show_float(float)
    } else {
        show_symbol(value, symbols)
    }
}

fn show_float(float: f64) -> String {
    let (short, long) = (format!("{float:.6}"), format!("{float:?}"));
    match short.parse() == Ok(float) {
        true => short,
        false if long.contains('.') => long,
        false => long.replace('e', ".0e"),
    }
}

struct Printer<'a> {
    /// The value that learning has given the rule's numeric preference.
    tuned: Option<f64>,
    symbols: &'a Symbols,
    names: Vec<String>,
    out: String,
}

impl Rule {
    pub fn show(&self, symbols: &Symbols) -> String {
        let mut out = format!("sp {{{}\n", show_text(&self.name));
        if let Some(text) = &self.flags.documentation {
            let _ = writeln!(out, "    \"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        }
        let flags = [
            (self.flags.kind == Kind::Default, "default"),
            (self.flags.kind == Kind::Chunk, "chunk"),
            (self.flags.kind == Kind::Template, "template"),
            (self.flags.persistent == Some(true), "o-support"),
            (self.flags.persistent == Some(false), "i-support"),
            (self.flags.interrupt, "interrupt"),
        ];
        for (_, flag) in flags.iter().filter(|(set, _)| *set) {
            let _ = writeln!(out, "    :{flag}");
        }
        let mut printer = Printer {
            tuned: self.tuning.filter(|tuning| tuning.updates > 0).map(|tuning| tuning.value()),
            symbols,
            names: names(&self.body, symbols),
            out,
        };
        printer.conditions(&self.body.conditions, 4);
        printer.out += "    -->\n";
        printer.actions(&self.body.actions);
        printer.out + "}\n"
    }
}

impl Body {
    /// Each condition and each action, on a line of its own.
    pub fn show_parts(&self, symbols: &Symbols) -> (Vec<String>, Vec<String>) {
        let mut printer =
            Printer { tuned: None, symbols, names: names(self, symbols), out: String::new() };
        let mut line = |print: &dyn Fn(&mut Printer)| {
            print(&mut printer);
            std::mem::take(&mut printer.out).lines().map(str::trim).collect::<Vec<_>>().join(" ")
        };
        let conditions =
            self.conditions.chunks(1).map(|one| line(&|p| p.conditions(one, 0))).collect();
        (conditions, self.actions.chunks(1).map(|one| line(&|p| p.actions(one))).collect())
    }
}

fn names(body: &Body, symbols: &Symbols) -> Vec<String> {
    let written = |text: Value| (text != Value::NONE).then(|| symbols.plain(text));
    let taken: Vec<String> = body.vars.iter().filter_map(|var| written(var.text)).collect();
    let mut counters = [0; 256];
    let names = body.vars.iter().map(|var| {
        written(var.text).unwrap_or_else(|| {
            loop {
                counters[usize::from(var.letter)] += 1;
                let name = format!("<{}{}>", var.letter as char, counters[usize::from(var.letter)]);
                if !taken.contains(&name) {
                    break name;
                }
            }
        })
    });
    names.collect()
}

impl Printer<'_> {
    fn term(&self, term: Term) -> String {
        match term {
            Term::Var(var) => self.names[var.index()].clone(),
            Term::Const(value) => show_exactly(value, self.symbols),
        }
    }

    fn field(&self, pattern: &Pattern, field: usize) -> String {
        let mut parts = vec![self.term(pattern.terms[field])];
        for (_, test) in pattern.tests.iter().filter(|(tested, _)| *tested == field) {
            parts.push(match test {
                Test::Compare(unary @ (Relation::LongTerm | Relation::ShortTerm), _) => {
                    sign(*unary).into()
                }
                Test::Compare(relation, term) => {
                    format!("{} {}", sign(*relation), self.term(*term))
                }
                Test::OneOf(values) => {
                    let values = values.iter().map(|&value| self.term(Term::Const(value)) + " ");
                    format!("<< {}>>", values.collect::<String>())
                }
            });
        }
        if parts.len() == 1 { parts.concat() } else { format!("{{ {} }}", parts.join(" ")) }
    }

    /// Conditions on one identifier are gathered into one pair of parentheses.
    fn conditions(&mut self, conditions: &[Condition], indent: usize) {
        let mut groups: Vec<(Option<Term>, String)> = Vec::new();
        for condition in conditions {
            let (minus, pattern) = match condition {
                Condition::Present(pattern) => ("", pattern),
                Condition::Absent(pattern) => ("-", pattern),
                Condition::NotAll(inner) => {
                    let outer = std::mem::take(&mut self.out);
                    self.conditions(inner, indent + 2);
                    let inner = std::mem::replace(&mut self.out, outer);
                    groups.push((None, format!("-{{{}}}", inner.trim())));
                    continue;
                }
            };
            let (attr, value) = (self.field(pattern, ATTR), self.field(pattern, VALUE));
            let plus = if pattern.acceptable { " +" } else { "" };
            let id = pattern.terms[ID];
            let bare = !pattern.state && pattern.tests.iter().all(|(field, _)| *field != ID);
            if let Some((_, text)) = groups.iter_mut().find(|(group, _)| bare && *group == Some(id))
            {
                text.pop();
                let _ = write!(text, " {minus}^{attr} {value}{plus})");
            } else {
                let state = if pattern.state { "state " } else { "" };
                let text =
                    format!("{minus}({state}{} ^{attr} {value}{plus})", self.field(pattern, ID));
                groups.push((minus.is_empty().then_some(id), text));
            }
        }
        for (_, text) in groups {
            let _ = writeln!(self.out, "{:indent$}{text}", "");
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Term(term) => self.term(*term),
            Expr::Call(function, arguments) => {
                let arguments = arguments.iter().map(|inner| format!(" {}", self.expr(inner)));
                format!("({}{})", function.name(), arguments.collect::<String>())
            }
        }
    }

    fn actions(&mut self, actions: &[Action]) {
        let id = |action: &Action| action.make().map(|make| make.id);
        for run in actions.chunk_by(|a, b| id(a).is_some() && id(a) == id(b)) {
            let mut line = String::new();
            for action in run {
                match action {
                    Action::Call(call) => line = self.expr(call),
                    Action::Make(make) => {
                        let (attr, value) = (self.expr(&make.attr), self.expr(&make.value));
                        let _ = write!(line, " ^{attr} {value} {}", make.preference.sign());
                        if let Some(referent) = &make.referent {
                            let _ = write!(
                                line,
                                " {}",
                                self.tuned.map_or_else(|| self.expr(referent), show_float)
                            );
                        }
                    }
                }
            }
            let _ = match id(&run[0]) {
                Some(id) => writeln!(self.out, "    ({}{line})", self.term(id)),
                None => writeln!(self.out, "    {line}"),
            };
        }
    }
}

fn sign(relation: Relation) -> &'static str {
    match relation {
        Relation::Equal => "=",
        Relation::NotEqual => "<>",
        Relation::Less => "<",
        Relation::Greater => ">",
        Relation::AtMost => "<=",
        Relation::AtLeast => ">=",
        Relation::SameType => "<=>",
        Relation::SameObject => "@",
        Relation::OtherObject => "!@",
        Relation::LongTerm => "@+",
        Relation::ShortTerm => "@-",
    }
}
