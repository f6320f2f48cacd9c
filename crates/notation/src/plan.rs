//! Reads plans: `(pour a b)` as the planning competitions write it, or `pour(a, b)`.

use polya_base::typed::{COMMA_IN_NUMBER, is_comma_in_number};
use polya_base::{Diagnostic, FileId, Number, Sources, Span, closest, count};
use polya_model::{Domain, Expr, Measure, Model, ObjectId, OperatorId, Step, Style, Value};

use crate::lex::unescape;

/// The steps of a plan file, one a line, with their places. `;` and `#` start a comment.
pub fn read_plan(
    model: &Model,
    sources: &Sources,
    file: FileId,
) -> Vec<(Span, Result<Step, Diagnostic>)> {
    let (mut steps, mut offset) = (Vec::new(), 0);
    for line in sources.text(file).split_inclusive('\n') {
        let code = &line[..outside(line)
            .find(|&(_, c, _)| c == ';' || c == '#')
            .map_or(line.len(), |found| found.0)];
        let start = offset + code.len() - code.trim_start().len();
        let span = Span::new(file, start..start + code.trim().len());
        offset += line.len();
        if code.trim().is_empty() {
            continue;
        }
        // Some planners, and some people, number their steps.
        let step = read_step(
            model,
            code.trim().trim_start_matches(|c: char| c.is_ascii_digit() || ".: ".contains(c)),
        );
        steps.push((
            span,
            step.map_err(|(message, help)| Diagnostic::error(span, message).help(help)),
        ));
    }
    steps
}

/// One step, or else what is wrong and how to mend it.
fn read_step(model: &Model, text: &str) -> Result<Step, (String, String)> {
    let parts = match (inside(text, '(', ')'), text.split_once('(')) {
        (Some(inner), _) => words(inner),
        (None, Some((name, rest))) => {
            [vec![name.trim()], words(rest.strip_suffix(')').unwrap_or(rest))].concat()
        }
        (None, None) => words(text),
    };
    let (name, arguments) = parts.split_first().unwrap_or((&"", &[]));
    let names = || model.operators.iter().map(|operator| operator.name.as_str());
    let Some(index) = find(names(), name) else {
        let help = closest(name, names()).map_or_else(
            || format!("the operators are {}", polya_base::join_and(names())),
            |other| format!("did you mean `{other}`?"),
        );
        return Err((format!("there is no operator called `{name}`"), help));
    };
    let parameters = &model.operators[index].parameters;
    let example = format!(
        "write `({})`",
        [*name]
            .into_iter()
            .chain(parameters.iter().map(|p| p.name.as_str()))
            .collect::<Vec<_>>()
            .join(" ")
    );
    if parameters.len() != arguments.len() {
        return Err((
            format!(
                "`{name}` takes {}, not {}",
                count(parameters.len() as u64, "argument"),
                arguments.len()
            ),
            if (0..text.len()).any(|at| is_comma_in_number(text, at)) {
                COMMA_IN_NUMBER.into()
            } else {
                example
            },
        ));
    }
    let argument = |(parameter, text): (&polya_model::Parameter, &&str)| {
        value(model, &parameter.domain, text).ok_or_else(|| {
            (format!("`{text}` is not a value for `{}`", parameter.name), example.clone())
        })
    };
    Ok(Step {
        operator: OperatorId::new(index),
        arguments: parameters.iter().zip(arguments).map(argument).collect::<Result<_, _>>()?,
    })
}

/// The position of `wanted`, or of the only name that differs from it in case alone.
fn find<T: AsRef<str>>(names: impl Iterator<Item = T>, wanted: &str) -> Option<usize> {
    let lower = wanted.to_lowercase();
    let alike: Vec<_> =
        names.enumerate().filter(|(_, name)| name.as_ref().to_lowercase() == lower).collect();
    alike
        .iter()
        .find(|(_, name)| name.as_ref() == wanted)
        .or(alike.first().filter(|_| alike.len() == 1))
        .map(|found| found.0)
}

fn value(model: &Model, domain: &Domain<Expr>, text: &str) -> Option<Value> {
    let each = |inner, text| {
        words(text).into_iter().map(|word| value(model, inner, word)).collect::<Option<Vec<_>>>()
    };
    match domain {
        Domain::Bool => find(["False", "True"].iter(), text).map(|truth| Value::Bool(truth == 1)),
        Domain::Int | Domain::Number(_) | Domain::Range(..) => {
            Number::parse(text).map(Value::Number)
        }
        Domain::Optional(_) if text == "None" => Some(Value::None),
        Domain::Optional(inner) => value(model, inner, text),
        Domain::Set(inner) => each(inner, inside(text, '{', '}').unwrap_or(text)).map(Value::set),
        Domain::List(inner, _) => each(inner, inside(text, '[', ']')?).map(Value::list),
        Domain::Tuple(parts) => {
            let words = words(inside(text, '(', ')')?);
            let values = parts.iter().zip(&words).map(|(part, word)| value(model, part, word));
            values.collect::<Option<_>>().filter(|_| words.len() == parts.len()).map(Value::Tuple)
        }
        Domain::Member(ty) => {
            let ty = &model[*ty];
            let name = inside(text, '"', '"').map_or_else(|| text.to_owned(), unescape);
            let object =
                model.objects.get_index_of(&name).map(|index| Value::Object(ObjectId::new(index)));
            object.filter(|object| ty.members.contains(object)).or_else(|| {
                let spelled = ty
                    .members
                    .iter()
                    .map(|member| model.show(member, &ty.measure, Style::Plan).replace(' ', ""));
                let number = || Number::parse(text).map(Value::Number).filter(|n| ty.members.contains(n) && !matches!(&ty.measure, Measure::Of(dimension) if !dimension.is_pure()));
                find(spelled, &text.replace(' ', "")).map(|index| ty.members[index].clone()).or_else(number)
            })
        }
    }
}

fn inside(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// Each character that is not in quotes, with its position and the brackets open round it.
fn outside(text: &str) -> impl Iterator<Item = (usize, char, i32)> {
    let (mut quoted, mut escaped, mut open) = (false, false, 0);
    text.char_indices().filter_map(move |(at, c)| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && c == '\\' && !escaped;
        if !quoted {
            open += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        }
        (!quoted).then_some((at, c, open))
    })
}

/// Splits at commas and spaces, outside brackets and quotes.
fn words(text: &str) -> Vec<&str> {
    let gaps = outside(text).filter(|&(_, c, open)| open == 0 && (c == ',' || c.is_whitespace()));
    let mut start = 0;
    let mut words: Vec<&str> = gaps
        .map(|(at, c, _)| &text[std::mem::replace(&mut start, at + c.len_utf8())..at])
        .collect();
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}
