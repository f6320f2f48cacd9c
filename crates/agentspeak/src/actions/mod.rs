//! Internal actions. Each module has a table of its own.

mod beliefs;
mod collections;
mod goals;
mod lists;
mod output;
mod plans;
mod society;
mod terms;
mod text;

use std::sync::LazyLock;

use polya_base::Diagnostic;
use smallvec::SmallVec;

use crate::cycle::{Failed, Failure, Reasoner};
use crate::intention::Wait;
use crate::random::Random;
use crate::store::Store;
use crate::term::{Change, Head, Kind, Symbol, Term};
use crate::world::Ending;
pub use goals::{bindings, drop_desire};
pub use plans::{add_plan, relevant_plans, remove_plan, unsourced};

pub enum Answer {
    Is(bool),
    /// One solution for each value that the pattern unifies with.
    Each(Term, Box<Values>),
    Wait(Box<Wait>),
}

#[derive(Clone)]
pub enum Values {
    List(Term),
    Range {
        next: f64,
        last: f64,
        step: f64,
    },
    /// Members drawn at random, or fractions if there are none.
    Draws {
        members: Vec<Term>,
        left: u64,
    },
}

type Outcome = Result<Answer, Failed>;
/// The arguments are values at offset 0, as many as the table allows.
type Run = fn(&mut Reasoner, &[Term]) -> Outcome;

struct Action {
    name: &'static str,
    arities: (usize, usize),
    run: Run,
    /// It proves a formula among its arguments, so `.count` and the like are left for then.
    proves: bool,
}

const MANY: usize = usize::MAX;
const DONE: Outcome = Ok(Answer::Is(true));
const NO: Outcome = Ok(Answer::Is(false));

const fn action(name: &'static str, least: usize, most: usize, run: Run) -> Action {
    Action { name, arities: (least, most), run, proves: false }
}

const fn proving(name: &'static str, least: usize, most: usize, run: Run) -> Action {
    Action { proves: true, ..action(name, least, most, run) }
}

static ACTIONS: LazyLock<Vec<&Action>> = LazyLock::new(|| {
    let tables = [
        beliefs::ACTIONS,
        collections::ACTIONS,
        goals::ACTIONS,
        lists::ACTIONS,
        output::ACTIONS,
        plans::ACTIONS,
        society::ACTIONS,
        terms::ACTIONS,
        text::ACTIONS,
    ];
    let mut all: Vec<&Action> = tables.into_iter().flatten().collect();
    all.sort_by_key(|action| action.name);
    all
});

pub fn number(name: &str) -> Option<u8> {
    ACTIONS.binary_search_by_key(&name, |action| action.name).ok()?.try_into().ok()
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    ACTIONS.iter().map(|action| action.name)
}

/// A call of the internal action `name` or, if there is none, a literal.
pub fn call(name: &str, args: Vec<Term>) -> Term {
    let kind = number(name).map_or(Kind::Literal, Kind::Action);
    Term::new(Head { kind, ..Head::literal(Symbol::new(name)) }, args)
}

impl Values {
    pub fn next(&mut self, random: &mut Random) -> Option<Term> {
        match self {
            Self::List(list) => {
                let Term::Pair(pair) = std::mem::take(list) else { return None };
                *list = pair.rest.clone();
                Some(pair.first.clone())
            }
            Self::Range { next, last, step } => {
                let value = std::mem::replace(next, *next + *step);
                ((*last - value) * *step >= 0.0).then_some(Term::Number(value))
            }
            Self::Draws { members, left } => {
                *left = left.checked_sub(1)?;
                Some(match members.len() {
                    0 => Term::Number(random.fraction()),
                    count => members[random.below(count)].clone(),
                })
            }
        }
    }
}

impl Reasoner<'_, '_> {
    /// Runs an internal action, or refuses one that is not.
    pub fn call(&mut self, term: &Term, offset: u32) -> Outcome {
        let Some(Head { kind: Kind::Action(number), namespace, .. }) = term.head() else {
            return Err(self.refuse_action(term));
        };
        let Action { name, arities: (least, most), run, proves } = ACTIONS[usize::from(number)];
        let mut args = SmallVec::<[Term; 4]>::new();
        for arg in term.args() {
            args.push(if *proves {
                self.store.resolve(arg, offset)
            } else {
                self.value(arg, offset)
            });
        }
        // Only `.include` is ever in a namespace, which is then the one that it loads into.
        if namespace != Symbol::DEFAULT && args.len() == 1 {
            args.push(Term::Atom(namespace));
        }
        let outcome = match args.len() {
            given if (*least..=*most).contains(&given) => run(self, &args),
            given => Err(wrong(match *most {
                MANY => format!("it takes {least} or more arguments, not {given}"),
                most if most == *least => {
                    format!("it takes {}, not {given}", polya_base::count(most as u64, "argument"))
                }
                most => format!("it takes {least} to {most} arguments, not {given}"),
            })),
        };
        outcome.map_err(|mut failure| {
            if failure.error == Some(Term::atom("wrong_arguments")) {
                failure.message = format!("{name}: {}", failure.message);
            }
            failure
        })
    }

    fn refuse_action(&mut self, term: &Term) -> Failed {
        let Head { functor, place, .. } = term.head().unwrap_or(Head::of(Kind::Foreign));
        if !functor.name().starts_with('.') {
            let message = format!(
                "the internal action `{functor}` is written in Java, which polya cannot run"
            );
            let help = "write it as a rule or a plan, or as an action of an `--env` program";
            match self.world.texts.span(place) {
                Some(span) => self.world.refuse(Diagnostic::error(span, message).help(help)),
                None => self.world.end(Ending::Error(message)),
            }
        }
        Failure::new("action_failed", format!("there is no internal action `{functor}`"))
    }

    fn equate(&mut self, pattern: &Term, value: &Term) -> Outcome {
        Ok(Answer::Is(self.store.unify(pattern, value)))
    }

    /// Like `equate`, for a value whose variables belong to no store.
    fn equate_foreign(&mut self, pattern: &Term, value: &Term) -> Outcome {
        let value = self.store.import(value);
        self.equate(pattern, &value)
    }

    fn each_foreign(&mut self, pattern: Term, values: impl IntoIterator<Item = Term>) -> Outcome {
        each(pattern, values.into_iter().map(|value| self.store.import(&value)))
    }

    /// The event that `{+b}`, `{+!g}` or a string of one stands for.
    fn trigger(&mut self, term: &Term) -> Result<(Change, Term), Failed> {
        let read = match term.as_text() {
            Some(text) => {
                let read = self.world.texts.read(text, |parser| parser.trigger());
                self.store.import(&read.map_err(|why| wrong(format!("in {term}, {why}")))?)
            }
            None => term.clone(),
        };
        let (change, literal) =
            read.as_trigger().ok_or_else(|| not_a("trigger, such as {+!g}", term))?;
        Ok((change, literal.clone()))
    }
}

fn each(pattern: Term, values: impl IntoIterator<Item = Term>) -> Outcome {
    Ok(Answer::Each(pattern, Box::new(Values::List(Term::list(values)))))
}

fn is(holds: bool) -> Outcome {
    Ok(Answer::Is(holds))
}

fn wrong(message: String) -> Failed {
    Failure::new("wrong_arguments", message)
}

fn not_a(kind: &str, term: &Term) -> Failed {
    wrong(format!("{} is not a {kind}", term.brief()))
}

fn as_number(term: &Term) -> Result<f64, Failed> {
    term.number().filter(|number| !number.is_nan()).ok_or_else(|| not_a("number", term))
}

fn as_text(term: &Term) -> Result<&str, Failed> {
    term.as_text().ok_or_else(|| not_a("string", term))
}

fn as_pattern(term: &Term) -> Result<&Term, Failed> {
    if term.is_pattern() { Ok(term) } else { Err(not_a("literal", term)) }
}

/// The members of a list or a collection.
fn members(store: &mut Store, whole: &Term) -> Result<Vec<Term>, Failed> {
    match whole {
        Term::Nil | Term::Pair(_) => Ok(whole.items().cloned().collect()),
        Term::Collection(collection) => {
            Ok(collection
                .read(|contents| contents.members().map(|one| store.import(one)).collect()))
        }
        _ => Err(not_a("list", whole)),
    }
}
