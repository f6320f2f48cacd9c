//! The initial state, the goal and the metric.

use polya_base::{Number, closest};
use polya_model::Function;

use super::numeric::is_numeral;
use super::{Definition, Parser, Section, unsupported};
use crate::lifted::{Atom, Metric, Numeric};
use crate::tree::{Node, Word};

impl<'a> Parser<'a, '_> {
    pub(super) fn problem(&mut self, problem: &Definition<'a, '_>) {
        self.in_problem = true;
        let domain = self.task.domain;
        for named in problem.all("domain").flat_map(|section| section.items) {
            if named.name().map(Word) != Some(Word(domain)) {
                let message = format!("the problem is for the domain `{}`", named.brief());
                self.notes.warn(named.span, message, format!("it is read with `{domain}`"));
            }
        }
        if problem.all("init").next().is_none() {
            self.notes.warn(problem.span, "the problem has no `:init`", "every atom starts false");
        }
        let mut denied = Vec::new();
        for node in problem.all("init").flat_map(|section| section.items) {
            self.fact(node, &mut denied);
        }
        for atom in denied {
            if self.task.symbols[atom.symbol.index()].initial.contains_key(&atom.objects()) {
                let message = "`:init` says that this atom is both true and false";
                self.notes.refuse(atom.span, message, "remove one of the two");
            }
        }
        match self.single(problem, "goal") {
            Some(Section { items: items @ [_, ..], span, .. }) => {
                self.task.goal = self.conjunction(items, *span);
            }
            other => {
                let span = other.map_or(problem.span, |section| section.span);
                self.notes.refuse(span, "the problem has no goal", "write `(:goal (and ...))`");
            }
        }
        self.task.metric = self.single(problem, "metric").and_then(|section| self.metric(section));
    }

    fn single<'d, 't>(
        &mut self,
        problem: &'d Definition<'a, 't>,
        keyword: &'d str,
    ) -> Option<&'d Section<'a, 't>> {
        if let Some(second) = problem.all(keyword).nth(1) {
            let message = format!("the problem has a second `:{keyword}`");
            self.notes.refuse(second.span, message, "join the two into one");
        }
        problem.all(keyword).next()
    }

    fn fact(&mut self, node: &Node<'a>, denied: &mut Vec<Atom>) -> Option<()> {
        let word = match node.head().and_then(Node::name) {
            Some(word) if !self.is_atom(node) => word.to_ascii_lowercase(),
            _ => String::new(),
        };
        match (&*word, node.list().unwrap_or_default()) {
            ("=", _) => self.initial_value(node)?,
            ("assign", _) => {
                self.notes.warn(node.span, "`assign` is an effect", "in `:init` it is read as `=`");
                self.initial_value(node)?;
            }
            ("not", _) => {
                let [atom] = self.operands(node)?;
                denied.push(self.settable(atom)?);
            }
            ("and", [_, facts @ ..]) => {
                self.notes.warn(node.span, "`:init` takes no `and`", "list the atoms directly");
                facts.iter().for_each(|fact| _ = self.fact(fact, denied));
            }
            ("at", [_, time, fact])
                if time.name().is_some_and(is_numeral) && fact.list().is_some() =>
            {
                return unsupported(node.span, "timed initial literals", self.notes);
            }
            ("oneof" | "unknown" | "or" | "probabilistic", _) => {
                return unsupported(node.span, "uncertain initial states", self.notes);
            }
            ("forall" | "exists" | "when" | "<" | "<=" | ">" | ">=", _) => {
                let help = "list each true atom, and give each number as `(= (FUNCTION ...) 5)`";
                return self.notes.error(node.span, format!("`:init` takes no `{word}`"), help);
            }
            (_, []) if node.list().is_some() => {}
            _ => {
                let atom = self.settable(node)?;
                self.task.symbols[atom.symbol.index()].initial.insert(atom.objects(), Number::ONE);
            }
        }
        Some(())
    }

    fn initial_value(&mut self, node: &Node<'a>) -> Option<()> {
        let [target, value] = self.operands(node)?;
        if let Some(name) = target.head().and_then(Node::name)
            && self.is_foreign(name)
        {
            let message = format!("the domain has no function called `{name}`");
            self.notes.warn(target.span, message, "its value is ignored");
            return Some(());
        }
        let (atom, number) = (self.atom(target, true), self.numeric(value));
        let (atom, number) = (atom?, number?.evaluate(&|_| None));
        let Some(number) = number else {
            return self.notes.error(
                value.span,
                "an initial value must be a number",
                "work it out",
            );
        };
        let symbol = &mut self.task.symbols[atom.symbol.index()];
        match symbol.initial.insert(atom.objects(), number) {
            Some(earlier) if earlier != number => {
                let message = format!("`{}` is given both {earlier} and {number}", symbol.name);
                self.notes.error(node.span, message, "remove one of the two")
            }
            _ => Some(()),
        }
    }

    /// Whether `name` is nothing like any name that the domain declares.
    fn is_foreign(&self, name: &'a str) -> bool {
        let names = self.task.symbols.iter().map(|symbol| symbol.name);
        self.symbol(name, true).is_none()
            && Word(name) != Word("total-cost")
            && closest(name, names).is_none()
    }

    fn metric(&mut self, section: &Section<'a, '_>) -> Option<Metric> {
        let span = section.span;
        let (maximise, value) = match section.items {
            [way, value] if way.is("minimize") || way.is("minimise") => (false, value),
            [way, value] if way.is("maximize") || way.is("maximise") => (true, value),
            _ => {
                let message = "a metric is `minimize` or `maximize`, and then one expression";
                return self.notes.error(span, message, "write `(:metric minimize (total-cost))`");
            }
        };
        let is_declared = self.symbol("total-time", true).is_some();
        let clock = (!is_declared).then(|| self.add_symbol("total-time", true, Vec::new(), span));
        let mut value = self.numeric(value)?;
        if maximise {
            value = Numeric::binary(Function::Subtract, Numeric::Constant(Number::ZERO), value);
        }
        Some(Metric { value, clock, span })
    }
}
