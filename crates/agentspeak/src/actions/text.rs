//! Actions on strings. Positions count characters.

use polya_base::limits;
use regex_lite::Regex;

use super::{Action, MANY, NO, Outcome, action, as_text, each, is, members, wrong};
use crate::cycle::{Failed, Reasoner};
use crate::term::Term;

pub(super) const ACTIONS: &[Action] = &[
    action(".concat", 1, MANY, concat),
    action(".substring", 2, 4, substring),
    action(".lower_case", 2, 2, |r, args| {
        r.equate(&Term::text(args[0].plain().to_lowercase()), &args[1])
    }),
    action(".upper_case", 2, 2, |r, args| {
        r.equate(&Term::text(args[0].plain().to_uppercase()), &args[1])
    }),
    action(".replace", 4, 4, |r, args| {
        r.equate(&replace(&args[0].plain(), as_text(&args[1])?, as_text(&args[2])?)?, &args[3])
    }),
    action(".term2string", 2, 2, |r, args| {
        if !args[0].is_variable() {
            return r.equate(&Term::text(args[0].to_string()), &args[1]);
        }
        let text = args[1].plain();
        let read = r.world.texts.read(&text, |parser| parser.expression());
        r.equate_foreign(&args[0], &read.unwrap_or_else(|_| Term::atom(&text)))
    }),
    action(".list_files", 2, 3, |r, args| {
        let pattern = if args.len() == 3 { as_text(&args[1])? } else { ".*" };
        let pattern = regex(&format!("^(?:{pattern})$"))?;
        let mut paths = r.world.host.list(as_text(&args[0])?);
        paths.retain(|path| {
            path.rsplit(['/', '\\']).next().is_some_and(|name| pattern.is_match(name))
        });
        paths.sort();
        r.equate(&Term::list(paths.into_iter().map(Term::text)), &args[args.len() - 1])
    }),
];

fn regex(pattern: &str) -> Result<Regex, Failed> {
    Regex::new(pattern)
        .map_err(|why| wrong(format!("\"{pattern}\" is not a regular expression: {why}")))
}

fn too_long() -> Failed {
    wrong(format!("the string would be longer than {} MB", limits::FILE_BYTES >> 20))
}

/// `$1` in `replacement` is the first group, and a backslash makes the next character plain.
pub(super) fn replace(text: &str, pattern: &str, replacement: &str) -> Result<Term, Failed> {
    let (mut result, mut done) = (String::new(), 0);
    for groups in regex(pattern)?.captures_iter(text) {
        let Some(whole) = groups.get(0) else { continue };
        result += &text[done..whole.start()];
        done = whole.end();
        let mut characters = replacement.chars().peekable();
        while let Some(character) = characters.next() {
            match (character, characters.peek().and_then(|next| next.to_digit(10))) {
                ('\\', _) => result.extend(characters.next()),
                ('$', Some(group)) => {
                    characters.next();
                    result += groups.get(group as usize).map_or("", |found| found.as_str());
                }
                _ => result.push(character),
            }
        }
        if result.len() > limits::FILE_BYTES {
            return Err(too_long());
        }
    }
    Ok(Term::text(result + &text[done..]))
}

fn concat(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let [parts @ .., result] = args else { return NO };
    if let [lists @ .., last] = parts
        && parts[0].is_list()
    {
        let mut items = Vec::new();
        for list in lists {
            items.extend(members(r.store, list)?);
        }
        let last = if last.is_list() { last.clone() } else { Term::list(members(r.store, last)?) };
        if items.len() > 4096 && !r.world.afford(0) {
            return NO;
        }
        return r.equate(&Term::list_onto(items, last), result);
    }
    let mut joined = String::new();
    for part in parts {
        let text = part.plain();
        let unquoted = text.strip_prefix('\'').and_then(|text| text.strip_suffix('\''));
        joined += unquoted.filter(|_| matches!(part, Term::Atom(_))).unwrap_or(&text);
        if joined.len() > limits::FILE_BYTES {
            return Err(too_long());
        }
    }
    if result.is_variable() {
        r.equate(&Term::text(joined), result)
    } else {
        is(joined == result.plain())
    }
}

/// `(Part, Whole [, Start [, End]])` finds a part. With a start and one of the two strings unknown,
/// it cuts that one out of the other.
fn substring(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let (part, whole) = (args[0].plain(), args[1].plain());
    if args.len() == 2 {
        return is(whole.contains(&part));
    }
    if let (Some(start), Some(unknown)) =
        (args[2].number(), args[..2].iter().position(Term::is_variable))
    {
        let source: Vec<char> = [&whole, &part][unknown].chars().collect();
        let end = args.get(3).and_then(Term::number).unwrap_or(source.len() as f64);
        let Some(cut) =
            source.get(start as usize..end as usize).filter(|_| start >= 0.0 && end >= 0.0)
        else {
            return Err(wrong(format!(
                "{} has no characters from {start} to {end}",
                args[1 - unknown].brief()
            )));
        };
        return r.equate(&args[unknown], &Term::text(String::from_iter(cut)));
    }
    let size = part.chars().count() as f64;
    let starts =
        whole.char_indices().enumerate().filter(|(_, (at, _))| whole[*at..].starts_with(&part));
    let places = starts.map(|(start, _)| {
        let ends = [Term::count(start), Term::Number(start as f64 + size - 1.0)];
        Term::list(ends.into_iter().take(args.len() - 2))
    });
    each(Term::list(args[2..].to_vec()), places)
}
