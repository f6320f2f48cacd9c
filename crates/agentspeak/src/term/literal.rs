//! A term seen as a literal: its predicate, its annotations and its sources.

use smallvec::SmallVec;

use super::{Args, Change, Deed, Head, Kind, Symbol, Term};

/// What beliefs and plans are filed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate {
    pub functor: Symbol,
    pub namespace: Symbol,
    /// Twice the arity, plus one if negated.
    shape: u32,
}

impl std::hash::Hash for Predicate {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.functor.number() ^ self.namespace.number() << 16 ^ self.shape << 26);
    }
}

impl Predicate {
    pub fn new(functor: Symbol, arity: u32) -> Self {
        Self { functor, namespace: Symbol::DEFAULT, shape: arity * 2 }
    }
}

impl Term {
    #[inline]
    pub fn head(&self) -> Option<Head> {
        match self {
            Term::Atom(name) => Some(Head::literal(*name)),
            Term::Compound(compound) => Some(compound.head),
            _ => None,
        }
    }

    #[inline]
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Term::Compound(compound) => Some(compound.head.kind),
            Term::Atom(_) => Some(Kind::Literal),
            _ => None,
        }
    }

    #[inline]
    pub fn args(&self) -> &[Term] {
        if let Term::Compound(compound) = self { &compound.args } else { &[] }
    }

    #[inline]
    pub fn annotations(&self) -> &Term {
        match self {
            Term::Compound(compound) if compound.head.kind == Kind::Qualified => {
                compound.args[1].annotations()
            }
            Term::Compound(compound) => &compound.annotations,
            _ => &Term::Nil,
        }
    }

    pub fn is_literal(&self) -> bool {
        self.kind() == Some(Kind::Literal)
    }

    pub fn is_variable(&self) -> bool {
        matches!(self, Term::Variable(_)) || self.kind() == Some(Kind::Decorated)
    }

    /// A literal, or a pattern that stands for one.
    pub fn is_pattern(&self) -> bool {
        self.is_literal() || self.is_variable() || self.kind() == Some(Kind::Qualified)
    }

    pub fn is_body(&self) -> bool {
        matches!(self.kind(), Some(Kind::Step(_) | Kind::EmptyBody))
    }

    pub fn is(&self, name: Symbol) -> bool {
        matches!(self, Term::Atom(atom) if *atom == name)
    }

    #[inline]
    pub fn predicate(&self) -> Option<Predicate> {
        match self {
            Term::Compound(compound) if compound.head.kind == Kind::Literal => {
                let Head { functor, namespace, negated, .. } = compound.head;
                Some(Predicate {
                    functor,
                    namespace,
                    shape: compound.args.len() as u32 * 2 + u32::from(negated),
                })
            }
            Term::Atom(functor) => Some(Predicate::new(*functor, 0)),
            _ => None,
        }
    }

    /// The event that `{+b}`, `{-b}` or `{+!g}` stands for.
    pub fn as_trigger(&self) -> Option<(Change, &Term)> {
        let is_alone = || self.args()[1].kind() == Some(Kind::EmptyBody);
        let change = match self.kind()? {
            Kind::Trigger(change) => change,
            Kind::Step(Deed::Add) if is_alone() => Change::Added,
            Kind::Step(Deed::Delete) if is_alone() => Change::Deleted,
            _ => return None,
        };
        Some((change, &self.args()[0]))
    }

    /// The same term with another head or other annotations. A variable becomes decorated, and
    /// what can bear neither stays as it is.
    fn remade(&self, change: impl FnOnce(&mut Head), annotations: Term) -> Term {
        let (mut head, args) = match self {
            Term::Atom(name) => (Head::literal(*name), Args::new()),
            Term::Variable(_) => (Head::of(Kind::Decorated), [self.clone()].into_iter().collect()),
            Term::Compound(compound) if compound.head.kind == Kind::Qualified => {
                let inner = compound.args[1].remade(change, annotations);
                return Term::new(compound.head, [compound.args[0].clone(), inner]);
            }
            Term::Compound(compound) => (compound.head, compound.args.iter().cloned().collect()),
            _ => return self.clone(),
        };
        change(&mut head);
        Term::compound(head, args, annotations)
    }

    pub fn with_head(&self, change: impl FnOnce(&mut Head)) -> Term {
        self.remade(change, self.annotations().clone())
    }

    pub fn in_namespace(&self, namespace: Symbol) -> Term {
        self.with_head(|head| head.namespace = namespace)
    }

    pub fn braced(&self, braced: bool) -> Term {
        self.with_head(|head| head.braced = braced)
    }

    pub fn with_arg(&self, index: usize, arg: Term) -> Term {
        let Term::Compound(compound) = self else { return self.clone() };
        let mut args = compound.args.clone();
        args[index] = arg;
        Term::compound(compound.head, args, compound.annotations.clone())
    }

    /// `annotations` must be sorted.
    pub fn with_annotations(&self, annotations: Term) -> Term {
        self.remade(|_| {}, annotations)
    }

    pub fn annotation_list(items: impl IntoIterator<Item = Term>, tail: Term) -> Term {
        let mut items: SmallVec<[Term; 4]> = items.into_iter().collect();
        items.sort();
        items.dedup();
        Term::list_onto(items, tail)
    }

    pub fn annotated(&self, more: impl IntoIterator<Item = Term>) -> Term {
        let old = self.annotations();
        let all = old.items().cloned().chain(more);
        self.with_annotations(Term::annotation_list(all, old.tail().clone()))
    }

    pub fn keeping_annotations(&self, keep: impl Fn(&Term) -> bool) -> Term {
        self.with_annotations(Term::list(self.annotations().items().filter(|a| keep(a)).cloned()))
    }

    /// The first argument of the first annotation called `name`.
    pub fn annotation(&self, name: Symbol) -> Option<&Term> {
        let mut all = self.annotations().items();
        all.find(|one| one.head().is_some_and(|head| head.functor == name))?.args().first()
    }

    pub fn source(agent: Term) -> Term {
        Term::new(Head::literal(Symbol::SOURCE), [agent])
    }

    pub fn is_source(&self) -> bool {
        self.predicate() == Some(Predicate::new(Symbol::SOURCE, 1))
    }

    pub fn has_source(&self) -> bool {
        self.annotations().items().any(Term::is_source)
    }

    /// With `source(self)`, unless it names a source.
    pub fn sourced(&self) -> Term {
        if self.has_source() {
            return self.clone();
        }
        self.annotated([Term::source(Term::Atom(Symbol::SELF))])
    }

    pub fn without_sources(&self) -> Term {
        self.keeping_annotations(|annotation| !annotation.is_source())
    }

    /// As heard from `sender`: the sources that it had now annotate the new one.
    pub fn heard_from(&self, sender: &Term) -> Term {
        if self.is_list() {
            return polya_base::deep(|| Term::list(self.items().map(|one| one.heard_from(sender))));
        }
        if !self.is_pattern() {
            return self.clone();
        }
        let source = Term::source(sender.clone());
        if self.annotations().is_nil() {
            return self.with_annotations(Term::pair(source, Term::Nil));
        }
        let earlier = self.annotations().items().filter(|one| one.is_source()).cloned();
        self.without_sources().annotated([source.annotated(earlier)])
    }

    /// A body of the steps of `self`, and then those of `rest`.
    pub fn followed_by(&self, rest: Term) -> Term {
        let steps: Vec<&Term> = self.steps().collect();
        steps.iter().rfold(rest, |rest, step| step.with_arg(1, rest))
    }

    /// Each tail of a body that has a step at its front.
    pub fn steps(&self) -> impl Iterator<Item = &Term> {
        std::iter::successors(Some(self), |step| step.args().get(1))
            .take_while(|step| matches!(step.kind(), Some(Kind::Step(_))))
    }

    pub fn empty_body() -> Term {
        Term::of(Kind::EmptyBody, [])
    }

    pub fn step(deed: Deed, term: Term) -> Term {
        Term::of(Kind::Step(deed), [term, Term::empty_body()])
    }
}
