//! `production find`: the rules whose conditions or actions contain a pattern.

use super::arguments::Arguments;
use super::{Done, Session};
use crate::rule::{Body, Condition, Expr, Kind, Term, Test, show_symbol};
use crate::symbols::{Symbols, Value};
use crate::syntax::{Fault, constant};

/// One field of the pattern.
#[derive(Clone, PartialEq)]
enum Wanted {
    Any,
    /// It fits anything, but the same thing each time.
    Variable(String),
    Constant(Value),
}

/// One field of a condition or action: its term unless a function gives it, and what it may equal.
type Field<'a> = (Option<Term>, &'a [Value]);
type Bindings<'a> = Vec<(&'a str, Option<Term>)>;

/// The three fields, and whether they are negated.
struct Triple<T>([T; 3], bool);

fn read(arguments: &mut Arguments, symbols: &mut Symbols) -> Result<Vec<Triple<Wanted>>, Fault> {
    let mut wanted = |word: &str| match word {
        "*" => Wanted::Any,
        _ if word.starts_with('<') && word.ends_with('>') => Wanted::Variable(word.into()),
        _ => Wanted::Constant(constant(word, symbols)),
    };
    let starts_pair = |word: &String| word.starts_with('^') || word.starts_with("-^");
    let words = arguments.parenthesised()?;
    let mut words = words.into_iter().skip_while(|word| word == "state").peekable();
    let owner = words.next_if(|word| !starts_pair(word)).map_or(Wanted::Any, |word| wanted(&word));
    let mut triples = Vec::new();
    while let Some(path) = words.next_if(starts_pair) {
        let mut steps = path.trim_start_matches(['-', '^']).split('.').peekable();
        let mut id = owner.clone();
        while let Some(step) = steps.next() {
            let value = match steps.peek() {
                Some(_) => Wanted::Variable(format!("{:?} {}", arguments.place(), triples.len())),
                None => {
                    words.next_if(|word| !starts_pair(word)).map_or(Wanted::Any, |w| wanted(&w))
                }
            };
            let id = std::mem::replace(&mut id, value.clone());
            triples.push(Triple([id, wanted(step), value], path.starts_with('-')));
        }
        words.next_if(|word| word == "+");
    }
    if triples.is_empty() || words.next().is_some() {
        return Err(arguments.fault("a pattern is like (<s> ^operator.name move -^done)"));
    }
    Ok(triples)
}

fn conditions<'a>(all: &'a [Condition], negated: bool, into: &mut Vec<Triple<Field<'a>>>) {
    for condition in all {
        let (pattern, negated) = match condition {
            Condition::Present(pattern) => (pattern, negated),
            Condition::Absent(pattern) => (pattern, true),
            Condition::NotAll(inner) => {
                conditions(inner, true, into);
                continue;
            }
        };
        let field = |index: usize| {
            let choices = pattern.tests.iter().find_map(|(field, test)| match test {
                Test::OneOf(values) if *field == index => Some(&values[..]),
                _ => None,
            });
            (Some(pattern.terms[index]), choices.unwrap_or_default())
        };
        into.push(Triple([0, 1, 2].map(field), negated));
    }
}

fn actions(body: &Body) -> Vec<Triple<Field<'_>>> {
    let term = |expr: &Expr| if let Expr::Term(term) = expr { Some(*term) } else { None };
    let makes = body.actions.iter().filter_map(|action| action.make());
    let terms = makes.map(|make| [Some(make.id), term(&make.attr), term(&make.value)]);
    terms.map(|terms| Triple(terms.map(|term| (term, &[][..])), false)).collect()
}

/// Whether each of `pattern` fits one of `side`. It gives up, and says no, when `tries` run out.
fn fits<'a>(
    pattern: &'a [Triple<Wanted>],
    side: &[Triple<Field>],
    bindings: &mut Bindings<'a>,
    tries: &mut u64,
) -> bool {
    let Some((Triple(wanted, negated), rest)) = pattern.split_first() else { return true };
    let known = bindings.len();
    side.iter().filter(|triple| triple.1 == *negated).any(|Triple(fields, _)| {
        bindings.truncate(known);
        *tries = tries.saturating_sub(1);
        let mut pairs = wanted.iter().zip(fields);
        *tries > 0
            && pairs.all(|(wanted, &(term, choices))| match wanted {
                Wanted::Any => true,
                Wanted::Constant(value) => {
                    term == Some(Term::Const(*value)) || choices.contains(value)
                }
                Wanted::Variable(name) => match bindings.iter().find(|(bound, _)| bound == name) {
                    Some(&(_, bound)) => bound == term,
                    None => {
                        bindings.push((name, term));
                        true
                    }
                },
            })
            && polya_base::deep(|| fits(rest, side, bindings, tries))
    })
}

impl Session<'_> {
    pub(super) fn find(&mut self, arguments: &mut Arguments) -> Done {
        let (mut options, mut pattern) = (String::new(), Vec::new());
        while !arguments.is_empty() || pattern.is_empty() {
            match arguments.flag("l lhs, r rhs, c chunks, n nochunks, s show-bindings")? {
                Some(option) => options.push(option),
                None => pattern.extend(read(arguments, &mut self.agent.symbols)?),
            }
        }
        let (mut found, mut tries) = (String::new(), crate::limits::SURVEY);
        for id in self.agent.rules.ids() {
            let (rule, symbols) = (&self.agent.rules[id], &self.agent.symbols);
            if options.contains(if rule.flags.kind == Kind::Chunk { 'n' } else { 'c' }) {
                continue;
            }
            let (mut left, mut bindings) = (Vec::new(), Vec::new());
            if options.contains('l') || !options.contains('r') {
                conditions(&rule.body.conditions, false, &mut left);
            }
            let right = if options.contains('r') { actions(&rule.body) } else { Vec::new() };
            let mut sides = [left, right].into_iter();
            if !sides.any(|side| {
                bindings.clear();
                fits(&pattern, &side, &mut bindings, &mut tries)
            }) {
                continue;
            }
            found += &rule.name;
            bindings.retain(|(name, _)| options.contains('s') && name.starts_with('<'));
            for (name, term) in bindings {
                let shown = match term {
                    Some(Term::Const(value)) => show_symbol(value, symbols),
                    Some(Term::Var(var)) => match rule.body.vars[var.index()].text {
                        Value::NONE => "a variable".into(),
                        text => symbols.plain(text),
                    },
                    None => "a function".into(),
                };
                found += &format!(" ({name} -> {shown})");
            }
            found += "\n";
        }
        if tries == 0 {
            return Err(arguments.fault("this pattern can be tried in too many ways"));
        }
        self.reply += if found.is_empty() { "No matches.\n" } else { &found };
        Ok(())
    }
}
