//! Actions with their effects, and the rules of derived predicates.

use polya_base::{count, deep};
use polya_model::Function;
use rustc_hash::FxHashSet;

use super::condition::is_timed;
use super::{Definition, Parser, Section, each, keyword, unsupported};
use crate::lifted::{Action, Atom, Effect, Rule, SymbolId};
use crate::tree::{Node, Word};

const PARTS: [&str; 4] = ["parameters", "precondition", "effect", "vars"];

/// The list of variables after a keyword, with or without its parentheses.
fn declared<'a, 't>(part: Option<&'t [Node<'a>]>) -> &'t [Node<'a>] {
    match part.unwrap_or_default() {
        all @ [only] => only.list().unwrap_or(all),
        all => all,
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn rules(&mut self, domain: &Definition<'a, '_>) {
        // A rule may use a predicate that only a later rule declares.
        let heads: Vec<_> = domain.all("derived").map(|section| self.head(section)).collect();
        for (section, head) in domain.all("derived").zip(heads) {
            let Some((head, variables)) = head else { continue };
            let body = |parser: &mut Self| parser.conjunction(&section.items[1..], section.span);
            if let Some((parameters, body)) = self.binding(variables, body) {
                self.task.rules.push(Rule { head, parameters, body });
            }
        }
    }

    fn head<'t>(&mut self, section: &Section<'a, 't>) -> Option<(SymbolId, &'t [Node<'a>])> {
        self.requirements.need("derived-predicates", section.span);
        let head = section.items.first().filter(|_| section.items.len() > 1);
        let parts =
            head.and_then(|head| Some((head.span, head.head()?.name()?, &head.list()?[1..])));
        let Some((span, name, nodes)) = parts else {
            let help = "write `(:derived (NAME ?x - TYPE ...) CONDITION)`";
            return self.notes.error(section.span, "a rule needs a head and a condition", help);
        };
        let sorts: Vec<_> = self.variables(nodes)?.iter().map(|variable| variable.sort).collect();
        let symbol = self.symbol(name, false).unwrap_or_else(|| {
            let message = format!("the derived predicate `{name}` is not declared");
            self.notes.warn(span, message, "add it to `:predicates`");
            self.add_symbol(name, false, sorts.clone(), span)
        });
        let wanted = self.task.symbols[symbol.index()].sorts.len();
        if wanted != sorts.len() {
            let message =
                format!("`{name}` takes {}, not {}", count(wanted as u64, "argument"), sorts.len());
            return self.notes.error(span, message, self.declared_as(symbol));
        }
        self.derived.insert(symbol);
        Some((symbol, nodes))
    }

    pub(super) fn actions(&mut self, domain: &Definition<'a, '_>) {
        let mut names = FxHashSet::default();
        for section in domain.all("action") {
            let Some(action) = self.action(section) else { continue };
            if !names.insert(Word(action.name)) {
                let message = format!("the action `{}` is defined twice", action.name);
                self.notes.warn(action.span, message, "both are kept; a step may be either one");
            }
            self.task.actions.push(action);
        }
    }

    fn action(&mut self, section: &Section<'a, '_>) -> Option<Action<'a>> {
        let first = section.items.first();
        let Some((name, span)) = first.and_then(|node| Some((node.name()?, node.span))) else {
            let help = "write `(:action NAME :parameters (...) :precondition ... :effect ...)`";
            return self.notes.error(section.span, "an action needs a name", help);
        };
        let [parameters, precondition, effect, extra] = self.parts(&section.items[1..])?;
        if effect.is_none() {
            self.notes.warn(span, format!("`{name}` has no `:effect`"), "it changes nothing");
        }
        if let Some([first, ..]) = extra {
            self.notes.warn(
                first.span,
                "`:vars` is from PDDL 1.2",
                "they are read as more parameters",
            );
        }
        let (mut parameters, (extra, (precondition, effects))) =
            self.binding(declared(parameters), |parser| {
                parser.binding(declared(extra), |parser| {
                    let precondition = parser.conjunction(precondition.unwrap_or_default(), span);
                    if let Some([_, second, ..]) = effect {
                        parser.lacks_and(second.span);
                    }
                    let effects = parser.effects(effect.unwrap_or_default());
                    precondition.zip(effects)
                })
            })?;
        parameters.extend(extra);
        Some(Action { name, parameters, precondition, effects, span })
    }

    /// What follows each of the keywords in `PARTS`.
    fn parts<'t>(&mut self, nodes: &'t [Node<'a>]) -> Option<[Option<&'t [Node<'a>]>; 4]> {
        let is_key =
            |node: &Node| node.keyword().is_some() || PARTS.iter().any(|part| node.is(part));
        let mut parts = [None; 4];
        let mut is_whole = true;
        for chunk in nodes.chunk_by(|_, next| !is_key(next)) {
            let key = &chunk[0];
            if !is_key(key) {
                let help = "an action has a name of one word, then `:parameters`, `:precondition` \
                            and `:effect`";
                return self.notes.error(
                    key.span,
                    format!("`{}` is out of place", key.brief()),
                    help,
                );
            }
            let known = keyword(key, &PARTS, self.notes);
            let Some(at) = PARTS.iter().position(|part| Some(*part) == known) else {
                is_whole = false;
                continue;
            };
            if parts[at].replace(&chunk[1..]).is_some() {
                let message = format!("this action has a second `:{}`", PARTS[at]);
                return self.notes.error(key.span, message, "join the two into one");
            }
        }
        is_whole.then_some(parts)
    }

    fn effects(&mut self, nodes: &[Node<'a>]) -> Option<Vec<Effect<'a>>> {
        let all = each(nodes, |node| deep(|| self.effect(node)))?;
        Some(all.into_iter().flatten().collect())
    }

    fn effect(&mut self, node: &Node<'a>) -> Option<Vec<Effect<'a>>> {
        let (head, rest) = match node.list() {
            Some([]) => return Some(Vec::new()),
            Some(all @ [first, ..]) if first.list().is_some() => {
                self.needless_list(all, node.span);
                return self.effects(all);
            }
            Some([head, rest @ ..]) if !self.is_atom(node) => (head, rest),
            _ => return Some(vec![Effect::Set(true, self.settable(node)?)]),
        };
        let word = head.name().unwrap_or("").to_ascii_lowercase();
        let refused = || format!("`{word}` cannot be used in an effect");
        let effect = match &*word {
            "and" => return self.effects(rest),
            "not" => {
                let [atom] = self.operands(node)?;
                if ["and", "or", "not", "exists", "forall", "="]
                    .iter()
                    .any(|w| atom.form(w).is_some())
                {
                    let help = "put `not` round each atom that becomes false";
                    return self.notes.error(atom.span, "an effect can negate only an atom", help);
                }
                Effect::Set(false, self.settable(atom)?)
            }
            "when" => {
                self.requirements.need("conditional-effects", node.span);
                let [condition, body] = self.operands(node)?;
                let (condition, body) = (self.condition(condition, true), self.effect(body));
                Effect::When(condition?, body?)
            }
            "forall" => {
                self.requirements.need("conditional-effects", node.span);
                let (variables, body) = self.quantifier(node)?;
                let (variables, body) = self.binding(variables, |parser| parser.effect(body))?;
                Effect::Forall(variables, body)
            }
            "assign" => self.change(None, node)?,
            "increase" => self.change(Some(Function::Add), node)?,
            "decrease" => self.change(Some(Function::Subtract), node)?,
            "scale-up" => self.change(Some(Function::Multiply), node)?,
            "scale-down" => self.change(Some(Function::Divide), node)?,
            "=" => {
                return self.notes.error(head.span, refused(), "write `(assign FUNCTION VALUE)`");
            }
            "if" | "imply" => {
                return self.notes.error(head.span, refused(), "write `(when CONDITION EFFECT)`");
            }
            "or" | "exists" | "<" | "<=" | ">" | ">=" => {
                let help = "an effect says exactly what changes; a test goes in `:precondition`";
                return self.notes.error(head.span, refused(), help);
            }
            "oneof" | "probabilistic" => {
                return unsupported(node.span, "uncertain effects", self.notes);
            }
            _ if is_timed(node) => return unsupported(node.span, "durative actions", self.notes),
            _ => Effect::Set(true, self.settable(node)?),
        };
        Some(vec![effect])
    }

    /// An atom of a predicate that is not derived.
    pub(super) fn settable(&mut self, node: &Node<'a>) -> Option<Atom> {
        let atom = self.atom(node, false)?;
        if self.derived.contains(&atom.symbol) {
            let name = self.task.symbols[atom.symbol.index()].name;
            let message = format!("`{name}` is derived, so it cannot be set");
            return self.notes.error(node.span, message, "set the atoms that it is derived from");
        }
        Some(atom)
    }

    fn change(&mut self, how: Option<Function>, node: &Node<'a>) -> Option<Effect<'a>> {
        let [target, value] = self.operands(node)?;
        if !target.head().unwrap_or(target).is("total-cost") {
            self.requirements.need("numeric-fluents", node.span);
        }
        let (target, value) = (self.atom(target, true), self.numeric(value));
        Some(Effect::Change(how, target?, value?))
    }
}
