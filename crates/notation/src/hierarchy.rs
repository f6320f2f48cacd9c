//! The spaces below a problem, and the problem that one step poses in one of them.

use polya_base::{Budget, Diagnostic, Number, Span, closest, deep};
use polya_model::{Datum, Interpreter, Measure, Model, Step, Stop, Style, Unit, Value};
use rustc_hash::FxHashMap;

use crate::ast::{Block, Expr, Item, Kind, Name, Setting};

/// The most levels that a hierarchy may have, the top one included.
const LEVELS: usize = 8;

/// The problem that a step poses in a lower space. [`crate::Document::lower_model`] checks it.
pub struct Subproblem {
    /// Sub-problems with one key are the same problem.
    pub key: String,
    pub(crate) block: Block,
}

impl Subproblem {
    /// What `step` poses in `state`, if its operator has a `by`.
    pub fn of(
        model: &Model,
        state: &[Value],
        step: &Step,
        budget: &Budget,
    ) -> Result<Option<Subproblem>, Stop> {
        let Some(by) = &model[step.operator].by else { return Ok(None) };
        let poser = Poser { model, state, arguments: &step.arguments, budget };
        let (mut lines, mut items) = (Vec::new(), Vec::new());
        for binding in &by.settings {
            let mut line = String::new();
            let mut datum = |datum| poser.datum(datum, binding.span, &mut line);
            let indices = binding.keys.iter().map(&mut datum).collect::<Result<_, _>>()?;
            let value = datum(&binding.value)?;
            let name = Name { text: binding.name.clone(), span: binding.span };
            items.push(Item::Setting(Setting { name, indices, value }));
            lines.push((&binding.name, line));
        }
        lines.sort_by_key(|line| line.0);
        let block = Block::posed(Name { text: by.space.clone(), span: by.span }, items);
        Ok(Some(Subproblem { key: format!("{:?} {lines:?}", by.space), block }))
    }
}

struct Poser<'a> {
    model: &'a Model,
    state: &'a [Value],
    arguments: &'a [Value],
    budget: &'a Budget,
}

impl Poser<'_> {
    /// The datum's value as syntax. It is also spelled into `key`: exactly, so in base units.
    fn datum(&self, datum: &Datum, span: Span, key: &mut String) -> Result<Expr, Stop> {
        let (expr, measure) = match datum {
            Datum::Value(expr, measure) | Datum::Pairs(expr, measure) => (expr, measure),
            Datum::Entries(entries) => {
                key.push('<');
                let mut part = |part| deep(|| self.datum(part, span, key));
                let mut pairs = Vec::new();
                for (at, value) in entries {
                    pairs.push((part(at)?, part(value)?));
                }
                key.push('>');
                return Ok(Expr::new(Kind::Dict(pairs), span));
            }
        };
        let interpreter = Interpreter::new(self.model, self.budget);
        let value = interpreter.evaluate(expr, self.state, self.arguments)?;
        let is_table = matches!(datum, Datum::Pairs(..));
        let shown = self.model.show(&value, &Measure::Pure, Style::Quoted);
        *key += &format!("{is_table} {shown} {measure:?};");
        let whole = literal(self.model, &value, measure, expr.span);
        Ok(match whole.kind {
            Kind::List(pairs) if is_table => {
                Expr::new(Kind::Dict(pairs.into_iter().filter_map(halves).collect()), expr.span)
            }
            _ => whole,
        })
    }
}

fn halves(pair: Expr) -> Option<(Expr, Expr)> {
    let Kind::Tuple(parts) = pair.kind else { return None };
    <[Expr; 2]>::try_from(parts).ok().map(Into::into)
}

/// A value as syntax that means the same in any space: objects go by name.
pub(crate) fn literal(model: &Model, value: &Value, measure: &Measure, span: Span) -> Expr {
    let part = |item, measure| deep(|| literal(model, item, measure, span));
    let kind = match (value, measure) {
        (Value::Number(number), Measure::Of(dimension)) if !dimension.is_pure() => {
            let base = || Unit {
                name: dimension.to_string(),
                dimension: dimension.clone(),
                size: Number::ONE,
            };
            Kind::Amount(*number, model.display_unit(dimension).unwrap_or_else(base).into())
        }
        (Value::Object(object), _) => Kind::Quoted(model[*object].clone()),
        (Value::Tuple(items), Measure::Tuple(parts)) => {
            Kind::Tuple(items.iter().zip(parts).map(|(item, own)| part(item, own)).collect())
        }
        (Value::Tuple(items), _) => Kind::Tuple(items.iter().map(|i| part(i, measure)).collect()),
        (Value::List(items), _) => Kind::List(items.iter().map(|i| part(i, measure)).collect()),
        (Value::Set(items), _) => Kind::Set(items.iter().map(|i| part(i, measure)).collect()),
        _ => Kind::Literal(value.clone()),
    };
    Expr::new(kind, span)
}

pub(crate) fn find_space<'a>(spaces: &[&'a Block], name: &Name) -> Result<&'a Block, Diagnostic> {
    spaces.iter().copied().find(|space| space.name.text == name.text).ok_or_else(|| {
        let help = match closest(&name.text, spaces.iter().map(|space| space.name.text.as_str())) {
            Some(other) => format!("did you mean `{other}`?"),
            None => format!(
                "declare it, or take it from a file or the library with `use \"{}\"`",
                name.text
            ),
        };
        Diagnostic::error(name.span, format!("there is no space called `{}`", name.text)).help(help)
    })
}

/// Those of `spaces` that lie below `blocks`, in their order. A cycle or excess depth is refused.
pub(crate) fn spaces_below<'a>(
    blocks: &[&'a Block],
    spaces: &[&'a Block],
) -> Result<Vec<&'a Block>, Diagnostic> {
    let mut depths = FxHashMap::default();
    for block in blocks {
        descend(&mut vec![block], spaces, &mut depths)?;
    }
    Ok(spaces.iter().copied().filter(|space| depths.contains_key(&*space.name.text)).collect())
}

/// `depths` has the greatest depth at which each space has been met.
fn descend<'a>(
    path: &mut Vec<&'a Block>,
    spaces: &[&'a Block],
    depths: &mut FxHashMap<&'a str, usize>,
) -> Result<(), Diagnostic> {
    for by in path[path.len() - 1].implementations() {
        let lower = find_space(spaces, &by.space)?;
        if let Some(first) = path.iter().position(|upper| std::ptr::eq(*upper, lower)) {
            let cycle = path[first..].iter().chain([&lower]).map(|block| block.name.text.as_str());
            let cycle = cycle.collect::<Vec<_>>().join(" by ");
            let message = format!("`{}` is implemented by itself: {cycle}", lower.name.text);
            let help = "the lowest space must do its work without `by`";
            return Err(Diagnostic::error(by.space.span, message).help(help));
        }
        if path.len() == LEVELS {
            let message = format!("this hierarchy has more than {LEVELS} levels");
            return Err(Diagnostic::error(by.space.span, message).help("merge some of its spaces"));
        }
        let deepest = depths.entry(&lower.name.text).or_default();
        if *deepest < path.len() {
            *deepest = path.len();
            path.push(lower);
            descend(path, spaces, depths)?;
            path.pop();
        }
    }
    Ok(())
}
