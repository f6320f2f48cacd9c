//! Actions that print, write files or read the clock.

use super::{Action, DONE, MANY, NO, Outcome, action, as_number, as_text, not_a, wrong};
use crate::cycle::{Failed, Reasoner};
use crate::term::{Symbol, Term};

pub(super) const ACTIONS: &[Action] = &[
    action(".print", 0, MANY, |r, args| {
        if r.agent.verbosity > 0 {
            return print(r, [joined(args)]);
        }
        r.agent.line += &joined(args);
        DONE
    }),
    action(".println", 0, MANY, |r, args| print(r, [joined(args)])),
    action(".puts", 1, 2, |r, args| match args {
        [text, result] => r.equate(result, text),
        _ => print(r, [as_text(&args[0])?.to_owned()]),
    }),
    action(".printf", 1, MANY, |r, args| print(r, [format(as_text(&args[0])?, &args[1..])?])),
    action(".log", 1, MANY, |r, args| {
        let needed = match &*args[0].plain() {
            "severe" | "warning" => 0,
            "fine" | "finer" | "finest" => 2,
            _ if matches!(args[0], Term::Atom(_)) => 1,
            _ => return Err(not_a("level, such as `info`", &args[0])),
        };
        print(r, (r.agent.verbosity >= needed).then(|| joined(&args[1..])))
    }),
    action(".verbose", 1, 1, |r, args| {
        r.agent.verbosity = as_number(&args[0])? as u8;
        DONE
    }),
    action(".list_plans", 0, 1, |r, args| {
        let plans = match args.first() {
            Some(trigger) => super::relevant_plans(r, trigger)?,
            None => r.agent.library.all().iter().map(|plan| plan.term.clone()).collect(),
        };
        print(r, plans.iter().map(|plan| plan.braced(false).to_string()))
    }),
    action(".list_rules", 0, 0, |r, _| {
        let rules = r.agent.beliefs.all().filter(|belief| belief.body.is_some());
        print(r, rules.map(|rule| rule.term().to_string()).collect::<Vec<_>>())
    }),
    action(".print_unifier", 0, 0, |r, _| {
        let top = r.lender.and_then(|id| r.agent.intentions[id].frames().last());
        let bindings = top.map(|top| super::bindings(&top.plan, r.store)).unwrap_or_default();
        let lines = bindings.items().map(|pair| format!("{}={}", pair.args()[0], pair.args()[1]));
        print(r, lines.chain(["done".to_owned()]))
    }),
    action(".save_agent", 1, 2, save),
    action(".version", 1, 1, |r, args| r.equate(&args[0], &Term::text("3.3"))),
    action(".nano_time", 1, 1, |r, args| {
        r.equate(&args[0], &Term::Number(r.world.now as f64 * 1000.0))
    }),
    action(".time", 3, 4, |r, args| {
        let now = r.world.now / 1000;
        give(r, args, &[now / 3_600_000 % 24, now / 60_000 % 60, now / 1000 % 60, now % 1000])
    }),
    action(".date", 3, 3, |r, args| give(r, args, &date(r.world.now / 86_400_000_000))),
];

fn print(r: &mut Reasoner, lines: impl IntoIterator<Item = String>) -> Outcome {
    lines.into_iter().for_each(|line| r.print(&line));
    DONE
}

fn joined(args: &[Term]) -> String {
    let shown = |arg: &Term| arg.plain() + if arg.is_variable() { "<no-value>" } else { "" };
    args.iter().map(shown).collect()
}

fn give(r: &mut Reasoner, args: &[Term], numbers: &[u64]) -> Outcome {
    let numbers = numbers.iter().take(args.len()).map(|&number| Term::Number(number as f64));
    r.equate(&Term::list(args.to_vec()), &Term::list(numbers))
}

/// The year, month and day that come `days` after the first of January 2025.
fn date(mut days: u64) -> [u64; 3] {
    let (mut year, mut month) = (2025, 0);
    loop {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if days < length {
            return [year, month as u64 + 1, days + 1];
        }
        days -= length;
        (year, month) = (year + u64::from(month == 11), (month + 1) % 12);
    }
}

/// The conversions `s`, `b`, `d`, `f`, `e`, `n` and `%` of Java's formats, with flags, width and precision.
fn format(mut template: &str, args: &[Term]) -> Result<String, Failed> {
    let (mut text, mut args) = (String::new(), args.iter());
    while let Some((before, rest)) = template.split_once('%') {
        text += before;
        let end = rest.find(|c: char| !"0123456789.-+,".contains(c)).unwrap_or(rest.len());
        let (options, conversion) = (&rest[..end], rest[end..].chars().next().unwrap_or(' '));
        template = rest.get(end + conversion.len_utf8()..).unwrap_or("");
        let sizes = options.trim_start_matches(['0', '-', '+', ',']);
        let flags = &options[..options.len() - sizes.len()];
        let (width, precision) = sizes.split_once('.').unwrap_or((sizes, ""));
        let size = |digits: &str| digits.parse::<u8>().ok().map(usize::from);
        let (width, precision) = (size(width).unwrap_or(0), size(precision));
        let mut next =
            || args.next().ok_or_else(|| wrong(format!("%{options}{conversion} has no argument")));
        let mut field = match conversion {
            '%' => "%".to_owned(),
            'n' => "\n".to_owned(),
            's' | 'b' => match next()? {
                // Java is handed every number as a `double`.
                Term::Number(n) if n.fract() == 0.0 && n.abs() < 1e7 => format!("{n:.1}"),
                other => other.plain().chars().take(precision.unwrap_or(usize::MAX)).collect(),
            },
            'd' => decimal(as_number(next()?)?, 0, flags),
            'f' => decimal(as_number(next()?)?, precision.unwrap_or(6), flags),
            'e' => {
                let written = format!("{:.*e}", precision.unwrap_or(6), as_number(next()?)?);
                let (digits, exponent) = written.split_once('e').unwrap_or((&written, "0"));
                format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
            }
            _ => return Err(wrong(format!("there is no conversion %{options}{conversion}"))),
        };
        let missing = width.saturating_sub(field.chars().count());
        match () {
            () if flags.contains('-') => field += &" ".repeat(missing),
            () if flags.contains('0') => {
                field.insert_str(usize::from(field.starts_with(['-', '+'])), &"0".repeat(missing))
            }
            () => field.insert_str(0, &" ".repeat(missing)),
        }
        text += &field;
    }
    Ok(text + template)
}

fn decimal(number: f64, precision: usize, flags: &str) -> String {
    // Java rounds the shortest decimal form half up; the next float up stands in for that.
    let is_half = number
        .to_string()
        .split_once('.')
        .is_some_and(|(_, digits)| digits.get(precision..) == Some("5"));
    let mut digits =
        format!("{:.precision$}", if is_half { number.abs().next_up() } else { number.abs() });
    if flags.contains(',') {
        let whole = digits.find('.').unwrap_or(digits.len());
        (1..whole).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    }
    let sign = if number < 0.0 {
        "-"
    } else if flags.contains('+') {
        "+"
    } else {
        ""
    };
    format!("{sign}{digits}")
}

/// `(File [, Goals])` writes a program that starts with the agent's beliefs and plans.
fn save(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let [file, goals @ ..] = args else { return NO };
    let own = Term::source(Term::Atom(Symbol::SELF));
    let mut text = String::new();
    for belief in r.agent.beliefs.all() {
        let literal = belief.literal.keeping_annotations(|annotation| *annotation != own);
        let body = belief.body.as_ref().map_or_else(String::new, |body| format!(" :- {body}"));
        text += &format!("{literal}{body}.\n");
    }
    text.extend(goals.iter().flat_map(Term::items).map(|goal| format!("!{goal}.\n")));
    text.extend(r.agent.library.all().iter().map(|plan| format!("{}\n", plan.term.braced(false))));
    r.world.host.write(&file.plain(), &text).map_err(wrong).and(DONE)
}
