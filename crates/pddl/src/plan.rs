//! Reads plans as planners print them.

use polya_base::{Budget, Diagnostic, FileId, Limit, Sources, Span, closest, count, join_and};
use polya_model::{Domain, Interpreter, Model, ObjectId, OperatorId, Outcome, Step, Stop, Value};
use rustc_hash::FxHashMap;

use crate::tree::Word;

/// The place of a step, and the step if it could be read.
type Written = (Span, Result<Step, Diagnostic>);

/// What is wrong with a step, and how to mend it.
type Mistake = (String, String);

/// The steps of a plan for a Model that was read from PDDL, with their places.
///
/// A step is `(name a b)`, `name(a, b)` or a line `name a b`, in any capitals. A number or time
/// before it and a `[duration]` after it are passed over, and `;` starts a comment.
pub fn read_plan(
    model: &Model,
    sources: &Sources,
    file: FileId,
    budget: &Budget,
) -> Result<Vec<Written>, Limit> {
    let names = Names::new(model);
    let text = sources.text(file);
    // Where actions share a name, only the state tells which is meant.
    let mut state = (names.operators.len() < model.operators.len()).then(|| model.initial.clone());
    let mut steps = Vec::new();
    for written in text.lines().flat_map(steps_of) {
        budget.check()?;
        let start = written.as_ptr().addr() - text.as_ptr().addr();
        let span = Span::new(file, start..start + written.len());
        let step = match names.meanings(written) {
            Ok(meanings) => Ok(choose(Interpreter::new(model, budget), meanings, &mut state)?),
            Err((message, help)) => Err(Diagnostic::error(span, message).help(help)),
        };
        steps.push((span, step));
    }
    Ok(steps)
}

/// The text of each step on one line.
fn steps_of(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split([';', '#']).next().unwrap_or("").trim();
    // FF starts its plans with the word `step`.
    let code = match code.split_once(':') {
        Some((label, step))
            if label.to_lowercase().trim_start_matches("step").trim().parse::<f64>().is_ok() =>
        {
            step
        }
        _ => code,
    };
    code.split_inclusive([')', ']'])
        .map(|step| {
            step.trim_start_matches(|c: char| {
                c.is_ascii_digit() || c.is_whitespace() || ".:,".contains(c)
            })
        })
        .map(|step| step.split('[').next().unwrap_or("").trim_end())
        .filter(|step| !step.trim_matches(['(', ')', ' ']).is_empty())
}

/// The cheapest meaning that applies in `state`, which moves on; or else the first.
fn choose(
    interpreter: Interpreter,
    mut meanings: Vec<Step>,
    state: &mut Option<Vec<Value>>,
) -> Result<Step, Limit> {
    let Some(before) = state.take() else { return Ok(meanings.swap_remove(0)) };
    let mut applied = Vec::new();
    for (at, step) in meanings.iter().enumerate() {
        match interpreter.apply(&before, step) {
            Ok(Outcome::Applied { state, cost }) => applied.push((cost, at, state)),
            Err(Stop::Limit(limit)) => return Err(limit),
            _ => {}
        }
    }
    let (at, after) = applied.into_iter().min().map(|(_, at, after)| (at, after)).unzip();
    *state = after;
    Ok(meanings.swap_remove(at.unwrap_or(0)))
}

struct Names<'m> {
    model: &'m Model,
    operators: FxHashMap<Word<'m>, Vec<OperatorId>>,
    objects: FxHashMap<Word<'m>, ObjectId>,
}

impl<'m> Names<'m> {
    fn new(model: &'m Model) -> Self {
        let mut operators = FxHashMap::<_, Vec<_>>::default();
        for (at, operator) in model.operators.iter().enumerate() {
            operators.entry(Word(&operator.name)).or_default().push(OperatorId::new(at));
        }
        let objects =
            model.objects.iter().enumerate().map(|(at, name)| (Word(name), ObjectId::new(at)));
        Names { model, operators, objects: objects.collect() }
    }

    /// Each step that `text` may be: at least one.
    fn meanings(&self, text: &'m str) -> Result<Vec<Step>, Mistake> {
        let words = text.split(|c: char| c.is_whitespace() || "(),\"".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let (name, arguments) = words.split_first().unwrap_or((&"", &[]));
        let Some(operators) = self.operators.get(&Word(name)) else {
            let names = || self.model.operators.iter().map(|operator| operator.name.as_str());
            let help = closest(name, names()).map_or_else(
                || format!("the actions include {}", join_and(names().take(20))),
                |other| format!("did you mean `{other}`?"),
            );
            return Err((format!("there is no action called `{name}`"), help));
        };
        let steps: Vec<_> =
            operators.iter().filter_map(|&id| self.step(id, arguments).ok()).collect();
        if steps.is_empty() { Ok(vec![self.step(operators[0], arguments)?]) } else { Ok(steps) }
    }

    fn step(&self, id: OperatorId, words: &[&'m str]) -> Result<Step, Mistake> {
        let (model, operator) = (self.model, &self.model[id]);
        let usage = || {
            let parameters = operator.parameters.iter().map(|p| format!(" ?{}", p.name));
            format!("write `({}{})`", operator.name, parameters.collect::<String>())
        };
        if operator.parameters.len() != words.len() {
            let wanted = count(operator.parameters.len() as u64, "argument");
            return Err((
                format!("`{}` takes {wanted}, not {}", operator.name, words.len()),
                usage(),
            ));
        }
        let mut arguments = Vec::new();
        for (parameter, word) in operator.parameters.iter().zip(words) {
            let Some(&object) = self.objects.get(&Word(word)) else {
                let help = closest(word, model.objects.iter().map(String::as_str))
                    .map_or_else(usage, |other| format!("did you mean `{other}`?"));
                return Err((format!("there is no object called `{word}`"), help));
            };
            if let Domain::Member(ty) = parameter.domain
                && !model[ty].members.contains(&Value::Object(object))
            {
                let (name, ty) = (&parameter.name, model[ty].name.as_deref().unwrap_or(""));
                return Err((
                    format!("`?{name}` needs the type `{ty}`, which `{word}` does not have"),
                    usage(),
                ));
            }
            arguments.push(Value::Object(object));
        }
        Ok(Step { operator: id, arguments })
    }
}
