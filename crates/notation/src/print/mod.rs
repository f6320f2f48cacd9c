//! Model to text. Reading the text back gives a Model that means, and prints, the same.

mod agent;
mod expr;
mod statement;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;

use polya_base::Number;
use polya_model::{
    Advice, Argument, Def, Dimension, Expectation, Expr, Given, GivenId, LocalId, Measure, Model,
    Operator, OperatorId, Parameter, Piece, Sequence, Signature, Step, Style, TypeId, Value,
    Variable, is_identifier, quoted,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The Model as a `space` and a `problem`.
pub fn print(model: &Model) -> String {
    let is_seen = |at| model.world.sensors.iter().any(|own| own.seen == Some(GivenId::new(at)));
    let tables = (model.givens.iter().enumerate())
        .filter_map(|(at, given)| (!is_seen(at)).then_some(&given.signature))
        .chain(model.variables.iter().map(|v| &v.signature));
    let types = model.types.iter().filter_map(|ty| ty.name.as_deref());
    let globals = tables
        .map(|table| table.name.as_str())
        .chain(types)
        .chain(model.defs.iter().map(|def| def.name.as_str()))
        .collect();
    let mut printer =
        Printer { model, globals, locals: FxHashMap::default(), text: String::new(), depth: 0 };
    // The units of a space are not those of the spaces below it.
    let all = model.declared_units.len();
    let shared = if model.is_hierarchical() { model.lower.shared_units } else { all };
    printer.units(0..shared);
    model.lower.sources.iter().for_each(|source| printer.line(format!("{source}\n")));
    printer.space(shared..all);
    printer.problem();
    printer.text
}

struct Printer<'a> {
    model: &'a Model,
    globals: FxHashSet<&'a str>,
    /// The name of each local in sight. They are distinct, so that none captures another.
    locals: FxHashMap<LocalId, String>,
    text: String,
    depth: usize,
}

fn label(name: &str) -> String {
    if is_identifier(name) { name.to_owned() } else { quoted(name) }
}

/// The givens that stand for no draw or sensor.
fn facts(model: &Model) -> impl Iterator<Item = &Given> {
    let givens = model.givens.iter().enumerate();
    givens.filter(|(at, _)| !model.world.varies(GivenId::new(*at))).map(|(_, given)| given)
}

/// The commonest initial value of a large table, if `slots` are all of it and it is plain enough
/// that setting the whole table to it can be read in one way only.
fn usual_value<'a>(model: &'a Model, signature: &Signature, slots: &[usize]) -> Option<&'a Value> {
    const LARGE: usize = 16;
    let size: usize = signature.key_types().map(|ty| model[ty].members.len()).product();
    let mut tally = BTreeMap::<&Value, usize>::new();
    slots.iter().for_each(|&slot| *tally.entry(&model.initial[slot]).or_default() += 1);
    let (usual, _) = tally.into_iter().rev().max_by_key(|row| row.1)?;
    (size >= LARGE && size == slots.len() && usual.items().is_none()).then_some(usual)
}

impl Printer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &"  ".repeat(self.depth);
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn bind(&mut self, local: LocalId, wanted: &str) -> String {
        self.locals.remove(&local);
        let mut name = wanted.to_owned();
        while self.globals.contains(name.as_str())
            || self.locals.values().any(|other| *other == name)
        {
            name.push('_');
        }
        self.locals.insert(local, name.clone());
        name
    }

    /// The checker puts in calls of some built-ins, so a definition may not hide those.
    fn def_name(&self, def: &Def) -> String {
        let mut name = def.name.clone();
        if ["list", "set", "reversed"].contains(&def.name.as_str()) {
            while self.globals.contains(name.as_str()) {
                name.push('_');
            }
        }
        name
    }

    /// Prints something whose new names end with it.
    fn nested<T>(&mut self, print: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.clone();
        let result = polya_base::deep(|| print(self));
        self.locals = outer;
        result
    }

    fn units(&mut self, which: Range<usize>) {
        for at in which {
            let unit = &self.model.declared_units[at];
            if unit.dimension == Dimension::base(&unit.name) {
                self.line(format!("unit {}", unit.name));
                continue;
            }
            let earlier = &self.model.declared_units[..at];
            let mut size = Some(unit.size);
            let mut factors = String::new();
            for (base, power) in unit.dimension.powers() {
                let built_in =
                    crate::units::base_unit(base).map_or(base.to_owned(), |unit| unit.name);
                let scale = earlier
                    .iter()
                    .find(|unit| unit.name == built_in)
                    .map_or(Number::ONE, |unit| unit.size);
                size = size.and_then(|size| size.checked_div(scale.checked_pow(power)?));
                factors += &format!(" {} 1 {built_in}", if power > 0 { '*' } else { '/' })
                    .repeat(power.unsigned_abs().min(64) as usize);
            }
            self.line(format!("unit {} = {}{factors}", unit.name, size.unwrap_or(unit.size)));
        }
    }

    fn space(&mut self, units: Range<usize>) {
        let model = self.model;
        let description =
            model.description.as_deref().map(|text| quoted(text) + " ").unwrap_or_default();
        self.line(format!("space {} {description}{{", label(&model.space)));
        self.depth += 1;
        self.units(units);
        for name in model.types.iter().filter_map(|ty| ty.name.as_ref()) {
            self.line(format!("type {name}"));
        }
        for given in facts(model) {
            let default = given.default.as_ref().map(|value| {
                format!(" = {}", self.value(value, &given.signature.domain.measure(model)))
            });
            self.item(|printer| {
                format!(
                    "given {}{}",
                    printer.signature(&given.signature),
                    default.unwrap_or_default()
                )
            });
        }
        for variable in &model.variables {
            self.item(|printer| format!("state {}", printer.signature(&variable.signature)));
        }
        let mut defs: Vec<_> = model.defs.iter().collect();
        defs.sort_by_cached_key(|def| self.def_name(def));
        for def in defs {
            self.item(|printer| {
                format!(
                    "def {}({}) = {}",
                    printer.def_name(def),
                    printer.parameters(&def.parameters),
                    printer.expr(&def.body)
                )
            });
        }
        self.draws();
        for (at, operator) in model.operators.iter().enumerate() {
            let duration = model.world.duration(OperatorId::new(at));
            self.nested(|printer| printer.operator("operator", operator, duration));
        }
        for event in &model.world.events {
            self.nested(|printer| printer.operator("event", event, None));
        }
        self.text.push('\n');
        self.rules();
        self.world();
        self.agents();
        self.depth -= 1;
        self.line("}\n");
    }

    fn item(&mut self, print: impl FnOnce(&mut Self) -> String) {
        let line = self.nested(print);
        self.line(line);
    }

    fn signature(&mut self, signature: &Signature) -> String {
        let mut key = |(at, (name, ty)): (usize, &(Option<String>, TypeId))| {
            let name = name.as_ref().map(|name| self.bind(LocalId::new(at), name) + ": ");
            name.unwrap_or_default() + &self.model.show_type(*ty, Style::Quoted)
        };
        let keys: Vec<String> = signature.keys.iter().enumerate().map(&mut key).collect();
        let keys = if keys.is_empty() { String::new() } else { format!("[{}]", keys.join(", ")) };
        format!("{}{keys}: {}", signature.name, self.domain(&signature.domain))
    }

    fn parameters(&mut self, parameters: &[Parameter]) -> String {
        let mut parameter = |(at, parameter): (usize, &Parameter)| {
            let domain = self.domain(&parameter.domain);
            format!("{}: {domain}", self.bind(LocalId::new(at), &parameter.name))
        };
        parameters.iter().enumerate().map(&mut parameter).collect::<Vec<_>>().join(", ")
    }

    fn operator(&mut self, keyword: &str, operator: &Operator, duration: Option<&Expr>) {
        let parameters = self.parameters(&operator.parameters);
        // The description may use the body's names, so the body is printed first.
        let before = std::mem::take(&mut self.text);
        duration.iter().for_each(|time| self.clause("duration", time));
        self.statements(&operator.body);
        operator.by.iter().for_each(|by| self.implementation(by));
        let body = std::mem::replace(&mut self.text, before);
        let description = self.description(&operator.description);
        self.text.push('\n');
        self.line(format!("{keyword} {}({parameters}) {description}{{", label(&operator.name)));
        self.text += &body;
        self.line("}");
    }

    /// One line of a block.
    fn clause(&mut self, keyword: &str, expr: &Expr) {
        self.item(|printer| format!("  {keyword} {}", printer.expr(expr)));
    }

    /// In quotes and with a space after it, unless it is empty.
    fn description(&mut self, pieces: &[Piece]) -> String {
        let mut piece = |piece: &Piece| match piece {
            Piece::Text(text) => {
                let text = quoted(text);
                text[1..text.len() - 1].replace('{', "{{").replace('}', "}}")
            }
            Piece::Value(expr, _) => match self.expr(expr).replace('"', "'") {
                text if text.starts_with('{') => format!("{{({text})}}"),
                text => format!("{{{text}}}"),
            },
        };
        let text: String = pieces.iter().map(&mut piece).collect();
        if text.is_empty() { text } else { format!("\"{text}\" ") }
    }

    fn rules(&mut self) {
        let model = self.model;
        for (keyword, exprs) in [
            ("goal", &model.goals[..]),
            ("illegal", &model.illegal_states),
            ("estimate", model.estimate.as_slice()),
        ] {
            exprs
                .iter()
                .for_each(|expr| self.item(|printer| format!("{keyword} {}", printer.expr(expr))));
        }
        for sequence in &model.illegal_sequences {
            self.item(|printer| format!("illegal {}", printer.sequence(sequence)));
        }
        for advice in &model.advice {
            self.item(|printer| match advice {
                Advice::AvoidState(condition) => format!("avoid {}", printer.expr(condition)),
                Advice::PreferState(condition) => format!("prefer {}", printer.expr(condition)),
                Advice::Avoid(sequence) => format!("avoid {}", printer.sequence(sequence)),
                Advice::Prefer(sequence) => format!("prefer {}", printer.sequence(sequence)),
                Advice::Order(better, worse) => {
                    format!("prefer {} over {}", printer.sequence(better), printer.sequence(worse))
                }
            });
        }
    }

    fn sequence(&mut self, sequence: &Sequence) -> String {
        self.locals.clear();
        let (model, mut steps) = (self.model, Vec::new());
        for step in &sequence.steps {
            let operator = &model[step.operator];
            let mut argument = |(argument, parameter): (&Argument, &Parameter)| match argument {
                Argument::Any => "_".to_owned(),
                Argument::Value(value) => {
                    model.show(value, &parameter.domain.measure(model), Style::Quoted)
                }
                Argument::Bind(local, name) => self.bind(*local, name),
                Argument::Same(local) => self.locals[local].clone(),
            };
            let arguments: Vec<_> =
                step.arguments.iter().zip(&operator.parameters).map(&mut argument).collect();
            steps.push(format!("{}({})", operator.name, arguments.join(", ")));
        }
        let condition = sequence
            .condition
            .as_ref()
            .map(|condition| format!(" if {}", self.condition(condition)));
        steps.join(" then ") + &condition.unwrap_or_default()
    }

    fn problem(&mut self) {
        let model = self.model;
        self.line(format!("problem {}: {} {{", label(&model.problem), label(&model.space)));
        self.depth += 1;
        for (index, ty) in model.types.iter().enumerate() {
            if let Some(name) = &ty.name {
                let style = ty
                    .members
                    .iter()
                    .map(|member| self.style(member))
                    .find(|style| *style == Style::Quoted);
                self.line(format!(
                    "{name} = {}",
                    model.show_members(TypeId::new(index), style.unwrap_or(Style::Code))
                ));
            }
        }
        for Given { signature, entries, default } in facts(model) {
            // The problem's data choose the unit of answers, so a default with a unit is repeated.
            let measure = signature.domain.measure(model);
            if let Some(default) = default
                && self.value(default, &measure) != self.value(default, &Measure::Pure)
            {
                self.setting(signature, &[], default);
            }
            entries.iter().for_each(|(key, value)| self.setting(signature, key, value));
        }
        let chosen: FxHashSet<usize> =
            model.choices.iter().flat_map(|choice| choice.slots.clone()).collect();
        self.weights();
        self.choices();
        for Variable { signature, slots } in &model.variables {
            let mut slots: Vec<usize> = slots.clone().filter(|s| !chosen.contains(s)).collect();
            if let Some(usual) = usual_value(model, signature, &slots) {
                self.setting(signature, &[], usual);
                slots.retain(|&slot| model.initial[slot] != *usual);
            }
            for slot in slots {
                self.setting(signature, &model.entry(slot).1, &model.initial[slot]);
            }
        }
        let steps = |steps: &[Step]| {
            steps
                .iter()
                .map(|step| model.show_step(step, Style::Quoted))
                .collect::<Vec<_>>()
                .join(" then ")
        };
        for expect in &model.expects {
            self.line(match &expect.expectation {
                Expectation::Cost(cost) => format!("expect cost {}", model.show_cost(*cost)),
                Expectation::Solvable => "expect solvable".into(),
                Expectation::Unsolvable => "expect unsolvable".into(),
                Expectation::Legal(all) => format!("expect legal {}", steps(all)),
                Expectation::Illegal(all) => format!("expect illegal {}", steps(all)),
            });
        }
        self.depth -= 1;
        self.line("}");
    }

    fn setting(&mut self, signature: &Signature, key: &[Value], value: &Value) {
        let entry = self.model.show_entry(signature, key, self.style(&Value::Tuple(key.into())));
        self.line(format!(
            "{entry} = {}",
            self.value(value, &signature.domain.measure(self.model))
        ));
    }

    fn choices(&mut self) {
        let model = self.model;
        for choice in &model.choices {
            let (signature, first) = model.entry(choice.slots[0]);
            let keys: Vec<Vec<Value>> =
                choice.slots.iter().map(|&slot| model.entry(slot).1).collect();
            let shared = (0..first.len())
                .take_while(|&at| keys.iter().all(|key| key[at] == first[at]))
                .count();
            let measure = signature.domain.measure(model);
            let rest = Measure::Tuple(
                signature.key_types().skip(shared).map(|ty| model[ty].measure.clone()).collect(),
            );
            let option = |values: &Vec<Value>| {
                let entry = |(key, value): (&Vec<Value>, &Value)| {
                    format!(
                        "{}: {}",
                        self.value(&Value::Tuple(key[shared..].into()), &rest),
                        self.value(value, &measure)
                    )
                };
                if keys.len() == 1 {
                    self.value(&values[0], &measure)
                } else {
                    format!(
                        "{{{}}}",
                        keys.iter().zip(values).map(entry).collect::<Vec<_>>().join(", ")
                    )
                }
            };
            let options: Vec<String> = choice.options.iter().map(option).collect();
            let options = match &choice.weights {
                None => format!("[{}]", options.join(", ")),
                Some(weights) => world::weighted(options.into_iter().zip(weights.iter().copied())),
            };
            let entry = model.show_entry(signature, &first[..shared], Style::Quoted);
            self.line(format!("{entry} = one of {options}"));
        }
    }
}
