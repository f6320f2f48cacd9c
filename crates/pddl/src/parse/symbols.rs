//! Predicates and functions: their declarations, and the atoms that use them.

use polya_base::{Span, closest, count};
use polya_model::LocalId;

use super::types::Group;
use super::{Parser, each, unsupported};
use crate::lifted::{Atom, SortId, Symbol, SymbolId, Term};
use crate::tree::{Kind, Node, Word};

fn noun(is_function: bool) -> &'static str {
    if is_function { "function" } else { "predicate" }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn declare(&mut self, nodes: &[Node<'a>], is_function: bool) {
        for Group { items, types } in self.groups(nodes).unwrap_or_default() {
            if let Some(&(name, span)) = types.first() {
                self.result_type(name, span, is_function);
            }
            items.iter().for_each(|item| _ = self.declaration(item, is_function));
        }
    }

    fn result_type(&mut self, name: &str, span: Span, is_function: bool) {
        let message = format!("`{name}` cannot be the type of a {}", noun(is_function));
        match &*name.to_lowercase() {
            "number" if is_function => {}
            "int" | "integer" | "float" | "real" if is_function => {
                self.notes.warn(span, message, "it is read as `number`");
            }
            _ if is_function => _ = unsupported::<()>(span, "object fluents", self.notes),
            _ => self.notes.refuse(span, message, "a variable's type goes inside the parentheses"),
        }
    }

    fn declaration(&mut self, node: &Node<'a>, is_function: bool) -> Option<()> {
        let parts = node.list().and_then(<[_]>::split_first);
        let Some((name, rest)) = parts.and_then(|(head, rest)| Some((head.name()?, rest))) else {
            let message = format!("`{}` does not declare a {}", node.brief(), noun(is_function));
            return self.notes.error(node.span, message, "write `(NAME ?x - TYPE ...)`");
        };
        if is_function {
            self.requirements.need("action-costs", node.span);
        }
        // After an error it is declared all the same, so that its uses are not errors too.
        let sorts = match self.variables(rest) {
            Some(variables) => variables.iter().map(|variable| variable.sort).collect(),
            None => vec![
                SortId(0);
                rest.len()
                    - 2 * rest.iter().filter(|n| n.is("-")).count().min(rest.len() / 2)
            ],
        };
        let Some(earlier) = self.symbol(name, is_function) else {
            self.add_symbol(name, is_function, sorts, node.span);
            return Some(());
        };
        let message = format!("the {} `{name}` is declared twice", noun(is_function));
        if self.task.symbols[earlier.index()].sorts.len() != sorts.len() {
            return self.notes.error(node.span, message, "give each its own name");
        }
        self.notes.warn(node.span, message, "the two are read as one");
        let declared = &mut self.task.symbols[earlier.index()].sorts;
        declared
            .iter_mut()
            .zip(sorts)
            .filter(|(old, new)| *old != new)
            .for_each(|(old, _)| *old = SortId(0));
        Some(())
    }

    pub(super) fn add_symbol(
        &mut self,
        name: &'a str,
        is_function: bool,
        sorts: Vec<SortId>,
        span: Span,
    ) -> SymbolId {
        let id = SymbolId::new(self.task.symbols.len());
        self.task.symbols.push(Symbol {
            name,
            is_function,
            sorts,
            initial: Default::default(),
            span,
        });
        self.symbols.insert((Word(name), is_function), id);
        id
    }

    pub(super) fn symbol(&self, name: &'a str, is_function: bool) -> Option<SymbolId> {
        self.symbols.get(&(Word(name), is_function)).copied()
    }

    /// Whether `node` is plainly an atom, even if its predicate is called `assign` or `at`.
    pub(super) fn is_atom(&self, node: &Node<'a>) -> bool {
        node.list().is_some_and(|items| items.iter().all(|item| item.list().is_none()))
            && node
                .head()
                .and_then(Node::name)
                .is_some_and(|name| self.symbol(name, false).is_some())
    }

    pub(super) fn atom(&mut self, node: &Node<'a>, is_function: bool) -> Option<Atom> {
        let (head, arguments) = node.list().and_then(<[_]>::split_first).unwrap_or((node, &[]));
        let Some(name) = head.name() else {
            let message = format!("a {} is needed here, not `{}`", noun(is_function), node.brief());
            return self.notes.error(node.span, message, "write `(NAME ARGUMENT ...)`");
        };
        let symbol = match self.symbol(name, is_function) {
            Some(symbol) => symbol,
            None if is_function && head.is("total-cost") => {
                let help = "add `(:functions (total-cost))` to the domain";
                self.notes.warn(head.span, "`total-cost` is not declared", help);
                self.add_symbol(name, true, Vec::new(), head.span)
            }
            None => return self.unknown_symbol(name, head.span, is_function),
        };
        let wanted = self.task.symbols[symbol.index()].sorts.len();
        let terms = each(arguments, |argument| self.term(argument))?;
        if terms.len() != wanted {
            let message =
                format!("`{name}` takes {}, not {}", count(wanted as u64, "argument"), terms.len());
            return self.notes.error(node.span, message, self.declared_as(symbol));
        }
        if node.list().is_none() && !is_function {
            self.notes.warn(
                node.span,
                format!("`{name}` lacks its parentheses"),
                format!("write `({name})`"),
            );
        }
        for (at, (term, argument)) in terms.iter().zip(arguments).enumerate() {
            let sort = self.task.symbols[symbol.index()].sorts[at];
            let members = &self.task.sorts[sort.index()].members;
            let fits = match *term {
                Term::Object(object) => members.contains(object.index()),
                Term::Local(local) => {
                    let own = self.scope[local.index()].1;
                    self.hierarchy.overlap(own, sort)
                        || !self.task.sorts[own.index()].members.is_disjoint(members)
                }
            };
            if !fits {
                let message = format!(
                    "`{name}` expects the type `{}` here, which `{}` does not have",
                    self.task.sorts[sort.index()].name,
                    argument.brief()
                );
                let help = format!("it is read as written, though {}", self.declared_as(symbol));
                self.notes.warn(argument.span, message, help);
            }
        }
        Some(Atom { symbol, terms, span: node.span })
    }

    pub(super) fn declared_as(&self, symbol: SymbolId) -> String {
        let Symbol { name, sorts, .. } = &self.task.symbols[symbol.index()];
        let sorts = sorts.iter().map(|sort| format!(" <{}>", self.task.sorts[sort.index()].name));
        format!("it is declared as `({name}{})`", sorts.collect::<String>())
    }

    fn unknown_symbol<T>(&mut self, name: &'a str, span: Span, is_function: bool) -> Option<T> {
        let message = format!("there is no {} called `{name}`", noun(is_function));
        if !self.notes.is_new(&message) {
            return None;
        }
        let alike = self.task.symbols.iter().filter(|symbol| symbol.is_function == is_function);
        let help = match closest(name, alike.map(|symbol| symbol.name)) {
            _ if self.symbol(name, !is_function).is_some() => match is_function {
                true => format!("`{name}` is a predicate, which has no number for a value"),
                false => format!("`{name}` is a function: compare it with a number, or change it"),
            },
            Some(other) => format!("did you mean `{other}`?"),
            None if name.starts_with(['#', '%']) || name.starts_with("//") => {
                "a comment starts with `;`".into()
            }
            None => format!("declare it in `:{}s`", noun(is_function)),
        };
        self.notes.error(span, message, help)
    }

    pub(super) fn term(&mut self, node: &Node<'a>) -> Option<Term> {
        let local = |name| self.scope.iter().rposition(|variable| Word(variable.0) == Word(name));
        let name = match node.kind {
            Kind::Name(name) => name,
            Kind::Variable(name) => {
                let local = local(name).map(|at| Term::Local(LocalId::new(at)));
                return local.or_else(|| self.unbound(name, node.span));
            }
            _ => {
                let message = format!("`{}` is neither an object nor a variable", node.brief());
                return self.notes.error(node.span, message, "look for a missing `)` before it");
            }
        };
        if let Some(&object) = self.objects.get(&Word(name)) {
            if !self.in_problem && object.index() >= self.constants {
                let message = format!("the domain uses `{name}`, which only the problem declares");
                self.notes.warn(node.span, message, "move it to the domain's `:constants`");
            }
            return Some(Term::Object(object));
        }
        let message = format!("there is no object called `{name}`");
        if !self.notes.is_new(&message) {
            return None;
        }
        let help = match closest(name, self.task.objects.iter().copied()) {
            _ if local(name).is_some() => format!("did you mean `?{name}`?"),
            _ if name.starts_with('-') => "types are given only where a name is declared".into(),
            Some(other) => format!("did you mean `{other}`?"),
            None if self.in_problem => "declare it in `:objects`".into(),
            None if self.has_problem => "declare it in `:constants`".into(),
            None => "declare it in `:constants`, or give a problem that declares it".into(),
        };
        self.notes.error(node.span, message, help)
    }
}
