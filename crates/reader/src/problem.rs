//! Facts to a problem, through the family's template, which also cross-checks them.

use std::collections::BTreeMap;
use std::error::Error as _;

use minijinja::{Environment, ErrorKind, Value as Jinja};
use polya_base::{Number, join_and};

use crate::page::{Page, Value};
use crate::quantities::{Quantity, Scale};
use crate::{Error, Reading};

/// A template's reason for declining, as opposed to a fault in the template.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(String);

type Checked<T> = Result<T, minijinja::Error>;

fn refuse<T>(reason: String) -> Checked<T> {
    Err(minijinja::Error::from(ErrorKind::InvalidOperation).with_source(Refusal(reason)))
}

pub fn write(page: &Page<'_>) -> Result<Reading, Error> {
    let family = page.family;
    let declined = |why: &str| Error::Declined {
        reason: format!("this looks like a `{}` problem, but {why}", family.name),
        sentence: None,
    };
    let scale = Scale::of(&page.facts).map_err(|why| declined(&why))?;
    let context = context(page, &scale).ok_or_else(|| declined("a number is too large"))?;
    let output = environment(&scale).render_str(&expand(&family.template), context);
    let output = output.map_err(|error| {
        match error.source().and_then(|source| source.downcast_ref::<Refusal>()) {
            Some(Refusal(why)) => declined(why),
            None if error.kind() == ErrorKind::OutOfFuel => declined("it is too large to read"),
            None => {
                let (line, detail) = (error.line().unwrap_or(1), error.detail().unwrap_or(""));
                Error::BadData(format!("{}:{line}: {} {detail}", family.origin, error.kind()))
            }
        }
    })?;
    let (mut understood, mut doubts) = (Vec::new(), Vec::new());
    let mut source = format!("use {}\n\n", quoted(&family.name));
    let mut inside = false;
    for line in output.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some(sentence) = line.strip_prefix("say ") {
            understood.push(sentence.to_owned());
        } else if let Some(sentence) = line.strip_prefix("doubt ") {
            doubts.push(sentence.to_owned());
        } else {
            inside &= line != "}";
            source += &format!("{}{line}\n", if inside { "  " } else { "" });
            inside |= line.ends_with('{');
        }
    }
    Ok(Reading { family: family.name.clone(), source, understood, doubts })
}

/// Turns the lines that start with `%` into Jinja's tags.
pub fn expand(template: &str) -> String {
    let expand = |line: &str| match line.trim_start().strip_prefix("% ") {
        Some(tag) => match tag.strip_prefix("need ") {
            Some(arguments) => format!("{{% do need({arguments}) %}}\n"),
            None => format!("{{% {tag} %}}\n"),
        },
        None if line.trim_start().starts_with('#') => "\n".to_owned(),
        None => format!("{line}\n"),
    };
    template.lines().map(expand).collect()
}

/// Each fact's name stands for the list of its findings, in the order of the text.
pub fn context(page: &Page<'_>, scale: &Scale) -> Option<Jinja> {
    let family = page.family;
    let mut lists: BTreeMap<&str, Vec<Jinja>> =
        family.symbols.facts.iter().map(|name| (name.as_str(), Vec::new())).collect();
    let mut facts: Vec<_> = page.facts.iter().collect();
    facts.sort_by_key(|fact| (fact.span.end, fact.name != "topic"));
    let mut topic = Jinja::from("start");
    for fact in facts {
        let mut fields = BTreeMap::new();
        for (name, value) in &fact.fields {
            fields.insert(name.as_str(), convert(value, scale)?);
        }
        if fact.name == "topic" {
            topic = fields.get("is").cloned().unwrap_or_default();
        }
        fields.insert("topic", topic.clone());
        fields.insert("at", fact.span.end.into());
        fields.insert("sentence", fact.sentence.into());
        lists.entry(&fact.name).or_default().push(Jinja::from_iter(fields));
    }
    let names = family.kinds.iter().map(|kind| {
        let of_kind = page.names.iter().filter(|(of, _)| of == kind);
        (kind.as_str(), Jinja::from_iter(of_kind.map(|(_, name)| name.as_str())))
    });
    let general = [
        ("names", Jinja::from_iter(names)),
        ("unit", scale.unit.map_or("", |unit| unit.name).into()),
        ("dimension", scale.unit.map_or("", |unit| unit.dimension).into()),
        ("mixed", scale.mixed.into()),
    ];
    Some(lists.into_iter().map(|(name, list)| (name, list.into())).chain(general).collect())
}

fn convert(value: &Value, scale: &Scale) -> Option<Jinja> {
    Some(match value {
        Value::Whole(whole) => (*whole).into(),
        Value::Quantity(number, unit) => Jinja::from_object(scale.quantity(*number, *unit)?),
        Value::Unit(unit) => unit.name.into(),
        Value::Text(text) => text.into(),
        Value::List(values) => {
            values.iter().map(|value| convert(value, scale)).collect::<Option<Vec<_>>>()?.into()
        }
    })
}

pub fn environment(scale: &Scale) -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_fuel(Some(1_000_000));
    environment.add_function(
        "need",
        |holds: Jinja, reason: String| {
            if holds.is_true() { Ok("") } else { refuse(reason) }
        },
    );
    environment.add_filter("each", each);
    environment.add_filter("the", the);
    environment.add_filter("q", |name: String| quoted(&name));
    environment.add_filter("and", |items: Vec<Jinja>| join_and(items.iter().map(Jinja::to_string)));
    let unit = scale.unit;
    environment.add_filter("total", move |items: Vec<Jinja>, parts: Option<usize>| {
        let sum = items.iter().try_fold(Number::ZERO, |sum, item| {
            sum.checked_add(item.downcast_object_ref::<Quantity>()?.size)
        });
        match sum.and_then(|sum| sum.checked_div(parts.unwrap_or(1).into())) {
            Some(sum) => Ok(Jinja::from_object(Quantity::new(sum, unit))),
            None => refuse("its quantities cannot be added up".to_owned()),
        }
    });
    environment
}

/// The values of one field over some facts, with lists flattened.
fn each(facts: Vec<Jinja>, field: &str) -> Checked<Vec<Jinja>> {
    let mut values = Vec::new();
    for fact in facts {
        let value = fact.get_attr(field)?;
        if value.kind() == minijinja::value::ValueKind::Seq {
            values.extend(value.try_iter()?);
        } else if !value.is_undefined() {
            values.push(value);
        }
    }
    Ok(values)
}

/// The one value that all of `values` agree on.
fn the(values: Vec<Jinja>, what: &str, default: Option<Jinja>) -> Checked<Jinja> {
    match (values.first(), default) {
        (Some(first), _) => match values.iter().find(|other| *other != first) {
            Some(other) => refuse(format!("it gives both {first} and {other} as {what}")),
            None => Ok(first.clone()),
        },
        (None, Some(default)) => Ok(default),
        (None, None) => refuse(format!("I could not find {what}")),
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace(['"', '\\'], ""))
}
