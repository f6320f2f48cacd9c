//! Names that are legal and distinct in the language being written.

use polya_model::{Clause, Expr, ExprKind, Gather, Model, Pattern, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

/// Gives out names that differ in more than their capitals.
#[derive(Clone)]
pub struct Namer {
    separator: char,
    taken: FxHashSet<String>,
    /// The last number tried after each stem.
    numbers: FxHashMap<String, usize>,
}

impl Namer {
    pub fn new(separator: char, reserved: &str) -> Namer {
        let taken = reserved.split_whitespace().map(str::to_lowercase).collect();
        Namer { separator, taken, numbers: FxHashMap::default() }
    }

    /// `wish` in ASCII letters, digits and separators, with a letter first.
    pub fn spell(&self, wish: &str) -> String {
        let words = wish
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join(self.separator.encode_utf8(&mut [0; 4]));
        if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("x{name}") }
    }

    pub fn is_free(&self, wish: &str) -> bool {
        !self.taken.contains(&self.spell(wish).to_lowercase())
    }

    pub fn fresh(&mut self, wish: &str) -> String {
        let stem = self.spell(wish);
        let mut name = stem.clone();
        while !self.taken.insert(name.to_lowercase()) {
            let number = self.numbers.entry(stem.to_lowercase()).or_insert(1);
            *number += 1;
            name = format!("{stem}{}{number}", self.separator);
        }
        name
    }
}

/// Words that the notation's expressions and statements give a meaning of their own.
const NOTATION: &str = "and or not if else elif for in is one of lambda None True False then over \
    bool int number quantity set list tuple any all let require cost together pass while break \
    continue return by";

/// Renames what a Model read from PDDL declares, so that it can be printed as a space: `at-robby`
/// becomes `at_robby`. Objects and operators can be quoted there, so plans stay as they are.
pub fn rename_for_notation(model: &mut Model) {
    let mut namer = Namer::new('_', NOTATION);
    let tables = model.variables.iter_mut().map(|variable| &mut variable.signature.name);
    let tables = tables.chain(model.givens.iter_mut().map(|given| &mut given.signature.name));
    for name in tables.chain(model.defs.iter_mut().map(|def| &mut def.name)) {
        *name = namer.fresh(name);
    }
    for name in model.types.iter_mut().filter_map(|ty| ty.name.as_mut()) {
        let mut wish = if namer.is_free(name) { name.clone() } else { format!("{name}_type") };
        wish.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        *name = namer.fresh(&wish);
    }
    let mut operators = Namer::new('-', "");
    let locals = Namer::new('_', NOTATION);
    for operator in &mut model.operators {
        operator.name = operators.fresh(&operator.name);
        operator
            .parameters
            .iter_mut()
            .for_each(|parameter| rename_local(&mut parameter.name, &locals));
        rename_in_statements(&mut operator.body, &locals);
    }
    for def in &mut model.defs {
        def.parameters.iter_mut().for_each(|parameter| rename_local(&mut parameter.name, &locals));
        rename_in(&mut def.body, &locals);
    }
    model.goals.iter_mut().for_each(|goal| rename_in(goal, &locals));
}

/// The printer keeps locals apart from each other, so they need only be legal.
fn rename_local(name: &mut String, namer: &Namer) {
    *name = namer.spell(name) + if namer.is_free(name) { "" } else { "_" };
}

fn rename_in_statements(body: &mut [Statement], namer: &Namer) {
    for statement in body {
        match statement {
            Statement::Require(condition) => rename_in(condition, namer),
            Statement::If(condition, body, _) => {
                rename_in(condition, namer);
                rename_in_statements(body, namer);
            }
            Statement::For(Pattern::Name(_, name), _, body) => {
                rename_local(name, namer);
                rename_in_statements(body, namer);
            }
            Statement::Together(body) => rename_in_statements(body, namer),
            _ => {}
        }
    }
}

/// In PDDL, a quantifier stands only among connectives.
fn rename_in(condition: &mut Expr, namer: &Namer) {
    match &mut condition.kind {
        ExprKind::And(parts) | ExprKind::Or(parts) => {
            parts.iter_mut().for_each(|part| rename_in(part, namer))
        }
        ExprKind::Comprehension(inner) if matches!(inner.gather, Gather::Any | Gather::All) => {
            for clause in &mut inner.clauses {
                if let Clause::For(Pattern::Name(_, name), _) = clause {
                    rename_local(name, namer);
                }
            }
            rename_in(&mut inner.element, namer);
        }
        _ => {}
    }
}
