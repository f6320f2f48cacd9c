//! Seeded faults: one wrong edit to the text of a sound space.

use std::collections::BTreeSet;
use std::ops::Range;

use polya_base::{Budget, FileId, Sources};
use polya_library::Library;
use polya_model::{Expr, ExprKind, Function, Gather, Model, Statement, Target};
use polya_notation::{DeclarationKind, Document, Used};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    DropPrecondition,
    FlipComparison,
    OffByOne,
    LoseEffect,
    IgnoreUnit,
    SumForAny,
    WrongQuantifier,
}

pub struct Mutant {
    pub fault: Fault,
    /// The line, and what became of it.
    pub edit: String,
    pub text: String,
    pub models: Vec<Model>,
}

const FLIPS: [(&str, &str); 10] = [
    ("<=", ">="),
    (">=", "<="),
    ("<", ">"),
    (">", "<"),
    ("==", "!="),
    ("!=", "=="),
    ("not in", "in"),
    ("is not", "is"),
    ("in", "not in"),
    ("is", "is not"),
];
const BOUNDARIES: [(&str, &str); 4] = [("<=", "<"), (">=", ">"), ("<", "<="), (">", ">=")];
/// How a unit's name begins, and another unit of its dimension.
const UNITS: [(&str, &str); 16] = [
    ("litre", "pint"),
    ("ml", "litre"),
    ("pint", "litre"),
    ("gallon", "litre"),
    ("min", "hour"),
    ("hour", "min"),
    ("s", "min"),
    ("km", "mile"),
    ("mile", "km"),
    ("kg", "lb"),
    ("lb", "kg"),
    ("GB", "MB"),
    ("MB", "GB"),
    ("TB", "GB"),
    ("gbp", "pence"),
    ("pence", "gbp"),
];

pub fn read(text: &str) -> (Sources, Document) {
    let (mut sources, library) = (Sources::default(), Library::built_in());
    let file = sources.add("a.space", text);
    let document = Document::read(&mut sources, file, &|name, _| {
        let entry = library.get(name).ok_or("it is not in the library")?;
        Ok(Used { origin: entry.origin.clone(), text: entry.space.clone() })
    });
    (sources, document)
}

/// Each problem's Model, if the text has no error.
pub fn models(text: &str) -> Option<Vec<Model>> {
    let (_, document) = read(text);
    let model = |name| document.model(name, &[], &Budget::default()).ok()?.model;
    document.problems().into_iter().map(model).collect()
}

/// The text without its `expect` lines and `test` blocks.
pub fn without_tests(text: &str) -> String {
    let (_, document) = read(text);
    let all = document.outline().flat_map(|block| block.items.iter().chain([block]));
    let tests =
        all.filter(|item| matches!(item.kind, DeclarationKind::Expect | DeclarationKind::Test));
    let mut bytes = text.as_bytes().to_vec();
    for test in tests.filter(|test| test.span.file == FileId(0)) {
        bytes[test.span.range()]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }
    String::from_utf8(bytes).expect("whole characters were blanked")
}

/// Every mutant that still type-checks.
pub fn mutants(text: &str) -> Vec<Mutant> {
    let mut editor = Editor { text, edits: BTreeSet::new() };
    for model in models(text).expect("the original is sound") {
        model.operators.iter().for_each(|operator| editor.block(&operator.body));
        for rule in &model.illegal_states {
            editor.replace(Fault::DropPrecondition, rule, "False");
        }
        let sequences = model.illegal_sequences.iter().flat_map(|rule| &rule.condition);
        let defs = model.defs.iter().map(|def| &def.body);
        let rules = model.goals.iter().chain(&model.illegal_states).chain(sequences).chain(defs);
        rules.for_each(|expr| editor.expression(expr));
    }
    editor.units();
    let mutant = |(start, end, fault, new): (usize, usize, Fault, String)| {
        let mutated = [&text[..start], &new, &text[end..]].concat();
        let line = text[..start].matches('\n').count();
        let edit = format!("{}: {}", line + 1, mutated.lines().nth(line)?.trim());
        Some(Mutant { fault, edit, models: models(&mutated)?, text: mutated })
    };
    editor.edits.into_iter().filter_map(mutant).collect()
}

struct Editor<'a> {
    text: &'a str,
    edits: BTreeSet<(usize, usize, Fault, String)>,
}

impl Editor<'_> {
    fn add(&mut self, fault: Fault, range: Range<usize>, new: &str) {
        self.edits.insert((range.start, range.end, fault, new.into()));
    }

    fn replace(&mut self, fault: Fault, expr: &Expr, new: &str) {
        if expr.span.file == FileId(0) {
            self.add(fault, expr.span.range(), new);
        }
    }

    fn block(&mut self, body: &[Statement]) {
        for statement in body {
            match statement {
                Statement::Require(condition) => {
                    for conjunct in condition.conjuncts() {
                        self.replace(Fault::DropPrecondition, conjunct, "True");
                    }
                    self.expression(condition);
                }
                Statement::Assign(Target::Place(place), value) => {
                    self.lose(place.span);
                    self.expression(value);
                }
                Statement::Update(place, _, arguments) => {
                    self.lose(place.span);
                    arguments.iter().for_each(|argument| self.expression(argument));
                }
                Statement::If(condition, yes, no) => {
                    self.expression(condition);
                    self.block(yes);
                    self.block(no);
                }
                Statement::For(_, collection, body) => {
                    self.expression(collection);
                    self.block(body);
                }
                Statement::Together(body) => self.block(body),
                Statement::Assign(_, expr)
                | Statement::Let(_, expr)
                | Statement::Cost(expr)
                | Statement::Evaluate(expr) => self.expression(expr),
            }
        }
    }

    /// Removes the statement that starts with this place.
    fn lose(&mut self, place: polya_base::Span) {
        if place.file != FileId(0) {
            return;
        }
        let (start, mut depth) = (place.start as usize, 0);
        let length = self.text[start..].find(|c: char| {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            depth < 0 || depth == 0 && "\n;#".contains(c)
        });
        self.add(Fault::LoseEffect, start..length.map_or(self.text.len(), |n| start + n), "pass ");
    }

    fn expression(&mut self, expr: &Expr) {
        for expr in expr.walk().filter(|expr| expr.span.file == FileId(0)) {
            let (start, text) = (expr.span.start as usize, &self.text[expr.span.range()]);
            match &expr.kind {
                ExprKind::Compare(first, links) => {
                    let operands: Vec<&Expr> =
                        [&**first].into_iter().chain(links.iter().map(|link| &link.1)).collect();
                    for pair in operands.windows(2) {
                        self.comparison(pair[0].span.end as usize..pair[1].span.start as usize);
                    }
                }
                ExprKind::Comprehension(inner)
                    if text.starts_with("any(") || text.starts_with("all(") =>
                {
                    let is_any = matches!(inner.gather, Gather::Any);
                    self.add(
                        Fault::WrongQuantifier,
                        start..start + 3,
                        if is_any { "all" } else { "any" },
                    );
                    if let (true, ExprKind::Compare(left, _)) = (is_any, &inner.element.kind) {
                        let (split, end) = (
                            left.span.end as usize - start,
                            inner.element.span.end as usize - start,
                        );
                        let sum =
                            format!("sum{}{}{}", &text[3..split], &text[end..], &text[split..end]);
                        self.replace(Fault::SumForAny, expr, &sum);
                    }
                }
                ExprKind::Apply(Function::Max, _) if text.starts_with("max(") => {
                    self.add(Fault::SumForAny, start..start + 3, "sum");
                }
                _ => {}
            }
        }
    }

    /// Changes the comparison that stands between two operands.
    fn comparison(&mut self, gap: Range<usize>) {
        let Some(between) = self.text.get(gap.clone()) else { return };
        let symbol = between.trim_matches(|c: char| c.is_whitespace() || "()".contains(c));
        let start = gap.start + between.find(symbol).unwrap_or(0);
        for (fault, table) in [(Fault::FlipComparison, &FLIPS[..]), (Fault::OffByOne, &BOUNDARIES)]
        {
            if let Some((_, new)) = table.iter().find(|row| row.0 == symbol) {
                self.add(fault, start..start + symbol.len(), new);
            }
        }
    }

    /// Keeps the number of each quantity, and takes it to be in another unit.
    fn units(&mut self) {
        for (at, _) in self.text.match_indices(' ') {
            let line = &self.text[self.text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
            if !line.ends_with(|c: char| c.is_ascii_digit()) || line.contains('#') {
                continue;
            }
            let word = self.text[at + 1..].split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
            if let Some((_, other)) = UNITS.iter().find(|row| word.starts_with(row.0)) {
                self.add(Fault::IgnoreUnit, at + 1..at + 1 + word.len(), other);
            }
        }
    }
}
