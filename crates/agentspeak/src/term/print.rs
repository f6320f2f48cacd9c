//! Terms as text, in the form that Jason prints.

use std::fmt::{self, Display, Formatter, Write};

use polya_base::deep;

use super::{Collection, Compound, Contents, Kind, Relation, Symbol, Term};

impl Display for Term {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Term::Number(number) => write_number(*number, out),
            Term::Atom(name) => name.fmt(out),
            Term::Variable(variable) => variable.name.fmt(out),
            Term::Text(text) => write!(out, "\"{}\"", text.text),
            Term::Nil | Term::Pair(_) => deep(|| {
                out.write_char('[')?;
                write_joined(self.items(), out)?;
                match self.tail() {
                    Term::Nil => out.write_char(']'),
                    tail => write!(out, "|{tail}]"),
                }
            }),
            Term::Compound(compound) if compound.head.braced => deep(|| {
                out.write_str("{ ")?;
                write_compound(self, compound, out)?;
                out.write_str(if compound.head.kind == Kind::EmptyBody { "}" } else { " }" })
            }),
            Term::Compound(compound) => deep(|| write_compound(self, compound, out)),
            Term::Collection(collection) => deep(|| write_collection(collection, out)),
        }
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl Term {
    /// As printed, but a string without its quotes.
    pub fn plain(&self) -> String {
        self.as_text().map_or_else(|| self.to_string(), str::to_owned)
    }

    /// As printed, cut to a length that suits a message.
    pub fn brief(&self) -> String {
        struct Capped(String);
        impl Write for Capped {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.extend(text.chars().take(200));
                if self.0.len() < 200 { Ok(()) } else { Err(fmt::Error) }
            }
        }
        let mut capped = Capped(String::new());
        let whole = write!(capped, "{self}").is_ok();
        capped.0 + if whole { "" } else { "..." }
    }
}

/// A whole number as an integer, and any other as Java writes a `double`.
fn write_number(number: f64, out: &mut Formatter<'_>) -> fmt::Result {
    if number.is_infinite() {
        out.write_str(if number > 0.0 { "Infinity" } else { "-Infinity" })
    } else if number == (number as i64) as f64 {
        write!(out, "{}", number as i64)
    } else if number.is_nan() || (1e-3..1e7).contains(&number.abs()) {
        write!(out, "{number}")
    } else {
        let text = format!("{number:E}");
        out.write_str(&if text.contains('.') { text } else { text.replace('E', ".0E") })
    }
}

fn write_joined<'a>(terms: impl Iterator<Item = &'a Term>, out: &mut Formatter<'_>) -> fmt::Result {
    for (index, term) in terms.enumerate() {
        if index > 0 {
            out.write_char(',')?;
        }
        term.fmt(out)?;
    }
    Ok(())
}

fn write_compound(term: &Term, compound: &Compound, out: &mut Formatter<'_>) -> fmt::Result {
    let Compound { head, args, annotations, .. } = compound;
    match (head.kind, &args[..]) {
        (Kind::Qualified, [namespace, literal]) => write!(out, "{namespace}::{literal}"),
        (Kind::Arithmetic(operator), [a]) => write!(out, "({}{a})", operator.sign()),
        (Kind::Arithmetic(operator), [a, b]) => write!(out, "({a}{}{b})", operator.sign()),
        (Kind::Relation(relation), [a, b]) => {
            write!(out, "({a} {} {b})", Relation::SIGNS[relation as usize].0)
        }
        (Kind::And, [a, b]) => write!(out, "({a} & {b})"),
        (Kind::Or, [a, b]) => write!(out, "({a} | {b})"),
        (Kind::Not, [a]) => write!(out, "not ({a})"),
        (Kind::Trigger(change), [literal]) => write!(out, "{}{literal}", change.sign()),
        (Kind::Rule, [head, body]) => write!(out, "{head} :- {body}"),
        (Kind::Step(_) | Kind::EmptyBody, _) => {
            for (index, step) in term.steps().enumerate() {
                let Some(Kind::Step(deed)) = step.kind() else { continue };
                let gap = if index == 0 { "" } else { "; " };
                write!(out, "{gap}{}{}", deed.sign(), step.args()[0])?;
            }
            Ok(())
        }
        (Kind::Plan, [label, trigger, context, body, condition, plans]) => {
            if !label.is(Symbol::UNLABELLED) {
                write!(out, "@{label} ")?;
            }
            trigger.fmt(out)?;
            if !context.is(Symbol::TRUE) {
                write!(out, " : {context}")?;
            }
            if !condition.is_nil() {
                write!(out, " <: {condition}")?;
            }
            if body.kind() != Some(Kind::EmptyBody) {
                write!(out, " <- {body}")?;
            }
            if !head.braced {
                out.write_char('.')?;
            }
            if !plans.is_nil() {
                out.write_str(" {")?;
                plans.items().try_for_each(|plan| write!(out, " {plan}"))?;
                out.write_str(" }")?;
            }
            Ok(())
        }
        _ => {
            if head.namespace != Symbol::DEFAULT {
                write!(out, "{}::", head.namespace)?;
            }
            if head.negated {
                out.write_char('~')?;
            }
            if head.kind == Kind::Decorated {
                args[0].fmt(out)?;
            } else {
                head.functor.fmt(out)?;
                if !args.is_empty() {
                    out.write_char('(')?;
                    write_joined(args.iter(), out)?;
                    out.write_char(')')?;
                }
            }
            if annotations.is_nil() { Ok(()) } else { annotations.fmt(out) }
        }
    }
}

fn write_collection(collection: &Collection, out: &mut Formatter<'_>) -> fmt::Result {
    // The exclusive borrow is refused just when a collection is found inside itself.
    let Ok(contents) = collection.contents.try_borrow_mut() else { return out.write_str("...") };
    let is_queue = contents.noun() == "queue";
    out.write_char(if is_queue { '[' } else { '{' })?;
    for (index, member) in contents.members().enumerate() {
        let gap = if is_queue { ", " } else { "," };
        write!(out, "{}{member}", if index == 0 { "" } else { gap })?;
        if let Contents::Map(map) = &*contents {
            write!(out, "->{}", map[member])?;
        }
    }
    out.write_char(if is_queue { ']' } else { '}' })
}
