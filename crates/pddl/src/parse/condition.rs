//! Conditions, with every `not` pushed down to an atom as they are read.

use polya_base::{Span, count, deep};
use polya_model::Comparison;

use super::{Parser, each, unsupported};
use crate::lifted::{Condition, Need, Test};
use crate::tree::{Kind, Node, Word};

impl<'a> Parser<'a, '_> {
    /// What should be one condition, and is all of them if there are several.
    pub(super) fn conjunction(&mut self, nodes: &[Node<'a>], span: Span) -> Option<Condition<'a>> {
        if let [only] = nodes {
            return self.condition(only, true);
        }
        if let [_, second, ..] = nodes {
            self.lacks_and(second.span);
        }
        let all = each(nodes, |node| self.condition(node, true))?;
        Some(Condition { test: Test::Junction(Need::All, all), span })
    }

    pub(super) fn lacks_and(&mut self, span: Span) {
        let help = "they are read as if inside `(and ...)`";
        self.notes.warn(span, "several parts stand where one is expected", help);
    }

    /// The condition, or its negation if not `positive`.
    pub(super) fn condition(&mut self, node: &Node<'a>, positive: bool) -> Option<Condition<'a>> {
        Some(Condition { test: deep(|| self.test(node, positive))?, span: node.span })
    }

    fn test(&mut self, node: &Node<'a>, positive: bool) -> Option<Test<'a>> {
        let span = node.span;
        let (head, rest) = match node.list() {
            Some([]) => return Some(Test::Junction(Need::All.signed(positive), Vec::new())),
            Some(all @ [first, ..]) if first.list().is_some() => {
                self.needless_list(all, span);
                return self.junction(Need::All, all, positive);
            }
            Some([head, rest @ ..]) if !self.is_atom(node) => (head, rest),
            _ => return self.literal(node, positive),
        };
        let word = head.name().unwrap_or("").to_ascii_lowercase();
        let meant = match &*word {
            "implies" => "imply",
            "exist" => "exists",
            "for-all" => "forall",
            "==" => "=",
            other => other,
        };
        if meant != word {
            self.notes.warn(
                head.span,
                format!("`{word}` is not PDDL"),
                format!("it is read as `{meant}`"),
            );
        }
        match meant {
            "and" => self.junction(Need::All, rest, positive),
            "or" => {
                self.requirements.need("disjunctive-preconditions", span);
                self.junction(Need::Any, rest, positive)
            }
            "not" => {
                let [inner] = self.operands(node)?;
                Some(self.condition(inner, !positive)?.test)
            }
            "imply" => {
                self.requirements.need("disjunctive-preconditions", span);
                let [premise, conclusion] = self.operands(node)?;
                let parts =
                    (self.condition(premise, !positive), self.condition(conclusion, positive));
                Some(Test::Junction(Need::Any.signed(positive), vec![parts.0?, parts.1?]))
            }
            "exists" => self.quantified(Need::Any, node, positive),
            "forall" => self.quantified(Need::All, node, positive),
            "=" => self.equality(node, positive),
            "!=" | "<>" | "/=" => {
                let help = "it is read as `(not (= ...))`";
                self.notes.warn(head.span, format!("`{word}` is not PDDL"), help);
                self.equality(node, !positive)
            }
            "<" => self.comparison(node, [Comparison::GreaterEqual, Comparison::Less], positive),
            "<=" => self.comparison(node, [Comparison::Greater, Comparison::LessEqual], positive),
            ">" => self.comparison(node, [Comparison::LessEqual, Comparison::Greater], positive),
            ">=" => self.comparison(node, [Comparison::Less, Comparison::GreaterEqual], positive),
            _ if is_timed(node) => unsupported(span, "durative actions", self.notes),
            "when" | "if" => {
                let message = format!("`{word}` cannot be used in a condition");
                self.notes.error(head.span, message, "write `(imply PREMISE CONCLUSION)`")
            }
            "increase" | "decrease" | "assign" | "scale-up" | "scale-down" => {
                let message = format!("`{word}` is an effect, not a condition");
                self.notes.error(head.span, message, "move it to `:effect`")
            }
            "preference" => unsupported(span, "preferences", self.notes),
            "always" | "sometime" | "within" | "at-most-once" | "sometime-after"
            | "sometime-before" | "always-within" | "hold-during" | "hold-after" => {
                unsupported(span, "trajectory constraints", self.notes)
            }
            _ => self.literal(node, positive),
        }
    }

    /// A list that starts with a list.
    pub(super) fn needless_list(&mut self, items: &[Node], span: Span) {
        match items {
            [_] => self.notes.warn(span, "these parentheses are doubled", "remove one pair"),
            _ => self.lacks_and(span),
        }
    }

    fn literal(&mut self, node: &Node<'a>, positive: bool) -> Option<Test<'a>> {
        if !positive {
            self.requirements.need("negative-preconditions", node.span);
        }
        Some(Test::Atom(positive, self.atom(node, false)?))
    }

    fn junction(&mut self, need: Need, nodes: &[Node<'a>], positive: bool) -> Option<Test<'a>> {
        let parts = each(nodes, |node| self.condition(node, positive))?;
        Some(Test::Junction(need.signed(positive), parts))
    }

    /// The items after the first, which must be `N`.
    pub(super) fn operands<'t, const N: usize>(
        &mut self,
        node: &'t Node<'a>,
    ) -> Option<&'t [Node<'a>; N]> {
        let (head, rest) = node.list()?.split_first()?;
        rest.try_into().ok().or_else(|| {
            let wanted = count(N as u64, "operand");
            let help = match rest.first() {
                Some(first) if head.is("not") && first.name().is_some() => {
                    "put the atom in parentheses of its own"
                }
                _ if rest.len() > N => "look for a missing `)`, or join several with `and`",
                _ => "look for a `)` that comes too soon",
            };
            let message = format!("`{}` takes {wanted}, not {}", head.brief(), rest.len());
            self.notes.error(node.span, message, help)
        })
    }

    /// The variables and the body of an `exists` or a `forall`.
    pub(super) fn quantifier<'t>(
        &mut self,
        node: &'t Node<'a>,
    ) -> Option<(&'t [Node<'a>], &'t Node<'a>)> {
        if let Some([head, Node { kind: Kind::Variable(_), span }, ..]) = node.list() {
            let help = format!("write `({} (?x - TYPE) ...)`", head.brief());
            return self.notes.error(*span, "the variables need parentheses of their own", help);
        }
        let [variables, body] = self.operands(node)?;
        Some((variables.list().unwrap_or(std::slice::from_ref(variables)), body))
    }

    fn quantified(&mut self, need: Need, node: &Node<'a>, positive: bool) -> Option<Test<'a>> {
        let requirement =
            if need == Need::All { "universal-preconditions" } else { "existential-preconditions" };
        self.requirements.need(requirement, node.span);
        let (variables, body) = self.quantifier(node)?;
        let (variables, body) =
            self.binding(variables, |parser| parser.condition(body, positive))?;
        Some(Test::Quantified(need.signed(positive), variables, body.into()))
    }

    fn equality(&mut self, node: &Node<'a>, positive: bool) -> Option<Test<'a>> {
        let sides @ [left, right] = self.operands(node)?;
        let is_numeric = |side: &Node<'a>| match side.kind {
            Kind::Name(name) => {
                !self.objects.contains_key(&Word(name))
                    && (super::numeric::is_numeral(name) || self.symbol(name, true).is_some())
            }
            _ => side.list().is_some(),
        };
        if sides.iter().any(is_numeric) {
            return self.comparison(node, [Comparison::NotEqual, Comparison::Equal], positive);
        }
        self.requirements.need("equality", node.span);
        let (left, right) = (self.term(left), self.term(right));
        Some(Test::Same(positive, left?, right?))
    }

    /// `relations` holds the negated one and then the one as written.
    fn comparison(
        &mut self,
        node: &Node<'a>,
        relations: [Comparison; 2],
        positive: bool,
    ) -> Option<Test<'a>> {
        self.requirements.need("numeric-fluents", node.span);
        let [left, right] = self.operands(node)?;
        let (left, right) = (self.numeric(left), self.numeric(right));
        Some(Test::Compare(relations[usize::from(positive)], left?, right?))
    }
}

/// `(at start ...)`, `(at end ...)` or `(over all ...)`.
pub fn is_timed(node: &Node) -> bool {
    matches!(node.form("at").or(node.form("over")), Some([when, what])
        if what.list().is_some() && ["start", "end", "all"].iter().any(|word| when.is(word)))
}
