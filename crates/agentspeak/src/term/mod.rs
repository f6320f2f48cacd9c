//! Terms: immutable, shared, and summarised when built, so that most work skips a ground term.
//!
//! A variable is only a number, which means something in one [`crate::store::Store`]. A term that
//! leaves its store (as a belief, an event or a message) is renumbered on the way.

mod collection;
mod kind;
mod literal;
mod order;
mod print;
mod symbol;

use std::cell::Cell;
use std::mem;
use std::rc::Rc;

use polya_base::deep;
use smallvec::SmallVec;

pub use collection::{Collection, Contents};
pub use kind::{Change, Deed, Head, Kind, Place, Relation};
pub use literal::Predicate;
pub use symbol::Symbol;

#[derive(Clone, Default)]
pub enum Term {
    #[default]
    Nil,
    Number(f64),
    /// A positive literal of the default namespace, without arguments or annotations.
    Atom(Symbol),
    Variable(Variable),
    Text(Rc<Text>),
    Pair(Rc<Pair>),
    Compound(Rc<Compound>),
    Collection(Rc<Collection>),
}

#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub struct Variable {
    pub slot: u32,
    pub name: Symbol,
}

pub struct Text {
    pub text: Box<str>,
    hash: u32,
}

/// A cell of a list.
pub struct Pair {
    pub first: Term,
    pub rest: Term,
    summary: Summary,
}

pub type Args = SmallVec<[Term; 2]>;

pub struct Compound {
    pub head: Head,
    pub args: Args,
    /// A sorted list without repeats, perhaps with a variable as its tail.
    pub annotations: Term,
    summary: Summary,
}

#[derive(Clone, Copy, Default)]
struct Summary {
    /// Ignores annotations, so that ground terms which unify have the same hash.
    hash: u32,
    flags: u8,
    /// Levels of nesting, not counting a list's length; it saturates.
    height: u8,
}

/// Holds a variable.
const OPEN: u8 = 1;
/// Holds arithmetic.
const EVALUABLE: u8 = 2;
/// Holds a function whose value depends on the agent, outside any plan or action.
const IMPURE: u8 = 4;
/// Above this height, dropping a term looks at the room left on the stack.
const TALL: u8 = 32;

impl Summary {
    #[inline]
    fn leaf(bits: u64) -> Self {
        let hash = ((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        Self { hash, flags: 0, height: 0 }
    }

    #[inline]
    fn above(self, part: Self) -> Self {
        Self {
            hash: (self.hash.rotate_left(7) ^ part.hash).wrapping_mul(0x9e37_79b1),
            flags: self.flags | part.flags,
            height: self.height.max(part.height.saturating_add(1)),
        }
    }
}

thread_local! {
    static LIVE_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// About how much memory this thread's terms hold.
pub fn live_bytes() -> usize {
    LIVE_BYTES.get()
}

#[inline]
fn charge(bytes: usize) {
    LIVE_BYTES.set(LIVE_BYTES.get() + bytes);
}

#[inline]
fn refund(bytes: usize) {
    LIVE_BYTES.set(LIVE_BYTES.get() - bytes);
}

/// What `Rc` and the allocator add to a node.
const OVERHEAD: usize = 24;

impl Term {
    pub const TRUE: Term = Term::Atom(Symbol::TRUE);

    pub fn atom(name: &str) -> Self {
        Self::Atom(Symbol::new(name))
    }

    pub fn text(text: impl Into<Box<str>>) -> Self {
        let text = text.into();
        charge(text.len() + size_of::<Text>() + OVERHEAD);
        let hash = text.bytes().fold(1u32, |hash, byte| hash.wrapping_mul(31) ^ u32::from(byte));
        Self::Text(Rc::new(Text { text, hash }))
    }

    pub fn count(count: usize) -> Self {
        Self::Number(count as f64)
    }

    pub fn truth(value: bool) -> Self {
        Self::Atom(if value { Symbol::TRUE } else { Symbol::FALSE })
    }

    pub fn pair(first: Term, rest: Term) -> Self {
        let mut tail = rest.summary();
        if !matches!(rest, Term::Pair(_)) {
            tail.height = tail.height.saturating_add(1);
        }
        charge(size_of::<Pair>() + OVERHEAD);
        Self::Pair(Rc::new(Pair { summary: tail.above(first.summary()), first, rest }))
    }

    pub fn list(items: impl IntoIterator<Item = Term>) -> Self {
        Self::list_onto(items.into_iter().collect::<SmallVec<[Term; 8]>>(), Term::Nil)
    }

    pub fn list_onto<I>(items: I, tail: Term) -> Self
    where
        I: IntoIterator<Item = Term, IntoIter: DoubleEndedIterator>,
    {
        items.into_iter().rfold(tail, |rest, item| Term::pair(item, rest))
    }

    /// `annotations` must be sorted, as by [`Term::annotation_list`].
    #[inline(always)]
    pub fn compound(head: Head, args: Args, annotations: Term) -> Self {
        if !head.negated && head.namespace == Symbol::DEFAULT && annotations.is_nil() {
            match head.kind {
                Kind::Literal if args.is_empty() => return Term::Atom(head.functor),
                Kind::Decorated => return args[0].clone(),
                _ => {}
            }
        }
        let mut summary = Summary::leaf(head.functor.number().into());
        for (index, arg) in args.iter().enumerate() {
            let part = arg.summary();
            let is_label = index == 0 && head.kind == Kind::Plan;
            summary = summary.above(if is_label { Summary { hash: 0, ..part } } else { part });
        }
        summary = Summary { hash: summary.hash, ..summary.above(annotations.summary()) };
        match head.kind {
            Kind::Literal => {}
            Kind::Function(function) if function.is_impure() => summary.flags |= EVALUABLE | IMPURE,
            Kind::Function(_) | Kind::Arithmetic(_) => summary.flags |= EVALUABLE,
            Kind::Action(_) | Kind::Step(_) | Kind::Plan | Kind::Rule => summary.flags &= !IMPURE,
            _ => {}
        }
        charge(Compound::bytes(&args));
        Self::Compound(Rc::new(Compound { head, args, annotations, summary }))
    }

    pub fn new(head: Head, args: impl IntoIterator<Item = Term>) -> Self {
        Self::compound(head, args.into_iter().collect(), Term::Nil)
    }

    pub fn of(kind: Kind, args: impl IntoIterator<Item = Term>) -> Self {
        Self::new(Head::of(kind), args)
    }

    pub fn structure(functor: &str, args: impl IntoIterator<Item = Term>) -> Self {
        Self::new(Head::literal(Symbol::new(functor)), args)
    }

    #[inline]
    fn summary(&self) -> Summary {
        match self {
            Term::Compound(compound) => compound.summary,
            Term::Pair(pair) => pair.summary,
            // Adding zero makes one value of 0 and -0.
            Term::Number(number) => Summary::leaf((number + 0.0).to_bits()),
            Term::Atom(name) => Summary::leaf(name.number().into()),
            Term::Variable(_) => Summary { flags: OPEN, ..Summary::default() },
            Term::Text(text) => Summary { hash: text.hash, ..Summary::default() },
            Term::Nil | Term::Collection(_) => Summary::default(),
        }
    }

    #[inline]
    fn flags(&self) -> u8 {
        match self {
            Term::Compound(compound) => compound.summary.flags,
            Term::Pair(pair) => pair.summary.flags,
            Term::Variable(_) => OPEN,
            _ => 0,
        }
    }

    /// The same for any two fixed terms that unify.
    #[inline]
    pub fn key(&self) -> u32 {
        self.summary().hash
    }

    /// Has nothing to substitute and nothing to evaluate.
    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.flags() == 0
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        self.flags() & OPEN != 0
    }

    #[inline]
    pub fn is_evaluable(&self) -> bool {
        self.flags() & EVALUABLE != 0
    }

    #[inline]
    pub fn is_impure(&self) -> bool {
        self.flags() & IMPURE != 0
    }

    #[inline]
    pub fn is_nil(&self) -> bool {
        matches!(self, Term::Nil)
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Term::Nil | Term::Pair(_))
    }

    pub fn number(&self) -> Option<f64> {
        if let Term::Number(number) = self { Some(*number) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Term::Text(text) = self { Some(&text.text) } else { None }
    }

    /// The members of a list; none of anything else.
    pub fn items(&self) -> Items<'_> {
        Items { rest: self }
    }

    /// What a list ends in: `[]`, or else usually a variable.
    pub fn tail(&self) -> &Term {
        let mut items = self.items();
        items.by_ref().for_each(drop);
        items.rest
    }

    /// The same term, with `change` applied to each of its direct parts.
    pub fn map_parts(&self, mut change: impl FnMut(&Term) -> Term) -> Term {
        deep(|| match self {
            Term::Pair(_) => {
                let (mut items, mut rest) = (SmallVec::<[Term; 8]>::new(), self);
                while let Term::Pair(pair) = rest
                    && !rest.is_fixed()
                {
                    items.push(change(&pair.first));
                    rest = &pair.rest;
                }
                Term::list_onto(items, change(rest))
            }
            Term::Compound(compound) => {
                let args = compound.args.iter().map(&mut change).collect();
                Term::compound(compound.head, args, change(&compound.annotations))
            }
            _ => self.clone(),
        })
    }

    pub fn map_variables(&self, change: &mut dyn FnMut(Variable) -> Term) -> Term {
        match self {
            Term::Variable(variable) => change(*variable),
            _ if self.is_open() => self.map_parts(|part| part.map_variables(change)),
            _ => self.clone(),
        }
    }
}

pub struct Items<'a> {
    pub rest: &'a Term,
}

impl<'a> Iterator for Items<'a> {
    type Item = &'a Term;

    #[inline]
    fn next(&mut self) -> Option<&'a Term> {
        let Term::Pair(pair) = self.rest else { return None };
        self.rest = &pair.rest;
        Some(&pair.first)
    }
}

impl Compound {
    #[inline]
    fn bytes(args: &Args) -> usize {
        size_of::<Self>() + OVERHEAD + args.len() * size_of::<Term>()
    }
}

impl Drop for Compound {
    #[inline]
    fn drop(&mut self) {
        refund(Self::bytes(&self.args));
        if self.summary.height > TALL {
            deep(|| drop((mem::take(&mut self.args), mem::take(&mut self.annotations))));
        }
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        refund(size_of::<Self>() + OVERHEAD);
        if self.summary.height > TALL {
            deep(|| drop(mem::take(&mut self.first)));
        }
        let mut rest = mem::take(&mut self.rest);
        while let Term::Pair(pair) = rest {
            let Some(mut pair) = Rc::into_inner(pair) else { return };
            rest = mem::take(&mut pair.rest);
        }
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        refund(self.text.len() + size_of::<Self>() + OVERHEAD);
    }
}
