//! Values, entries and steps as text.

use polya_base::{Number, join_and};

use crate::{Dimension, Domain, Measure, Model, Signature, Step, TypeId, Unit, Value};

/// Who the text is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As the notation writes it: `{ann, "app.log"}`.
    Code,
    /// As `Code`, with every name quoted, so that no declaration can capture it.
    Quoted,
    /// Within a sentence: `ann and app.log`.
    Prose,
    /// As one word of a plan file: `{ann,"app.log"}`.
    Plan,
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphabetic() || c.is_ascii_digit() || c == '_')
}

/// `text` in double quotes, with escapes.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '\\' | '"' => quoted.extend(['\\', character]),
            '\n' => quoted += "\\n",
            _ if character.is_control() => quoted += &format!("\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

impl Model {
    /// The unit in which to show a dimension; `None` for a pure number.
    pub fn display_unit(&self, dimension: &Dimension) -> Option<Unit> {
        let unit = |base: &str| {
            self.display_units.iter().find(|unit| unit.dimension == Dimension::base(base))
        };
        let mut size = Number::ONE;
        for (base, power) in dimension.powers() {
            size = size.checked_mul(unit(base)?.size.checked_pow(power)?)?;
        }
        let name = dimension.spell(|base| unit(base).map_or(base, |unit| &unit.name));
        (!dimension.is_pure()).then(|| Unit { name, dimension: dimension.clone(), size })
    }

    /// A cost in the unit that costs are reported in.
    pub fn reported_cost(&self, cost: Number) -> Option<Number> {
        cost.checked_div(self.default_cost())
    }

    pub fn show_cost(&self, cost: Number) -> String {
        self.cost_unit.as_ref().map_or_else(|| cost.to_string(), |unit| unit.show(cost))
    }

    pub fn show(&self, value: &Value, measure: &Measure, style: Style) -> String {
        let each = |items: &[Value], style| {
            items.iter().map(|item| self.show(item, measure, style)).collect::<Vec<_>>()
        };
        let comma = if style == Style::Plan { "," } else { ", " };
        match value {
            Value::None => "None".into(),
            Value::Bool(value) => if *value { "True" } else { "False" }.into(),
            Value::Number(number) => {
                let unit = if let Measure::Of(dimension) = measure {
                    self.display_unit(dimension)
                } else {
                    None
                };
                let text = unit.map_or_else(|| number.to_string(), |unit| unit.show(*number));
                if style == Style::Plan { text.replace(' ', "") } else { text }
            }
            Value::Object(object) => {
                let name = &self[*object];
                // PDDL's names have hyphens, and its plan files no quotes.
                let is_word = || {
                    name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
                        && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
                        && Number::parse(name).is_none()
                };
                let plain = (is_identifier(name) || style == Style::Plan && is_word())
                    && !["None", "True", "False"].contains(&name.as_str());
                if style == Style::Prose || plain && style != Style::Quoted {
                    name.clone()
                } else {
                    quoted(name)
                }
            }
            Value::Tuple(items) => {
                let part = |(at, item)| match measure {
                    Measure::Tuple(parts) => {
                        self.show(item, parts.get(at).unwrap_or(&Measure::Pure), style)
                    }
                    _ => self.show(item, measure, style),
                };
                let parts: Vec<_> = items.iter().enumerate().map(part).collect();
                format!("({}{})", parts.join(comma), if items.len() == 1 { "," } else { "" })
            }
            Value::List(items) | Value::Set(items) if style == Style::Prose => {
                if items.is_empty() {
                    "nothing".into()
                } else {
                    join_and(each(items, style))
                }
            }
            Value::List(items) => format!("[{}]", each(items, style).join(comma)),
            Value::Set(items) => format!("{{{}}}", each(items, style).join(comma)),
        }
    }

    /// A value of a slot, in the slot's units.
    pub fn show_slot(&self, slot: usize, value: &Value) -> String {
        self.show(value, &self.slots[slot].measure(self), Style::Code)
    }

    /// `road[a, b]`.
    pub fn show_entry(&self, signature: &Signature, key: &[Value], style: Style) -> String {
        let key: Vec<_> = signature
            .key_types()
            .zip(key)
            .map(|(ty, k)| self.show(k, &self[ty].measure, style))
            .collect();
        if key.is_empty() {
            signature.name.clone()
        } else {
            format!("{}[{}]", signature.name, key.join(", "))
        }
    }

    pub fn slot_name(&self, slot: usize) -> String {
        let (signature, key) = self.entry(slot);
        self.show_entry(signature, &key, Style::Code)
    }

    pub fn show_arguments(&self, step: &Step, style: Style) -> Vec<String> {
        let parameters = &self[step.operator].parameters;
        step.arguments
            .iter()
            .zip(parameters)
            .map(|(v, p)| self.show(v, &p.domain.measure(self), style))
            .collect()
    }

    /// `(fill drum)` in the `Plan` style, else `fill(drum)`.
    pub fn show_step(&self, step: &Step, style: Style) -> String {
        let (name, arguments) = (&self[step.operator].name, self.show_arguments(step, style));
        match style {
            Style::Plan => format!("({})", [vec![name.clone()], arguments].concat().join(" ")),
            _ => format!("{name}({})", arguments.join(", ")),
        }
    }

    /// A type's name; or its members, as a range where they form one.
    pub fn show_type(&self, ty: TypeId, style: Style) -> String {
        self[ty].name.clone().unwrap_or_else(|| self.show_members(ty, style))
    }

    pub fn show_members(&self, ty: TypeId, style: Style) -> String {
        let members = &self[ty].members;
        let pure = self.show(&Value::number(1), &self[ty].measure, Style::Code) == "1";
        if let (Some(Value::Number(first)), Some(Value::Number(last))) =
            (members.first(), members.last())
            && pure
            && first.is_whole()
            && members
                .iter()
                .enumerate()
                .all(|(at, m)| first.checked_add(at.into()).map(Value::Number).as_ref() == Some(m))
        {
            return format!("{first}..{last}");
        }
        self.show(&Value::list(members.iter().cloned()), &self[ty].measure, style)
    }

    /// A domain as the notation writes it, with `bound` writing each bound in its dimension.
    pub fn show_domain<B>(
        &self,
        domain: &Domain<B>,
        style: Style,
        bound: &mut impl FnMut(&B, &Dimension) -> String,
    ) -> String {
        match domain {
            Domain::Bool => "bool".into(),
            Domain::Int => "int".into(),
            Domain::Number(dimension) if dimension.is_pure() => "number".into(),
            Domain::Number(dimension) => dimension.to_string(),
            Domain::Range(low, high, dimension) => {
                format!("{}..{}", bound(low, dimension), bound(high, dimension))
            }
            Domain::Member(ty) => self.show_type(*ty, style),
            Domain::Optional(inner) => format!("{}?", self.show_domain(inner, style, bound)),
            Domain::Set(inner) => format!("set[{}]", self.show_domain(inner, style, bound)),
            Domain::List(inner, None) => format!("list[{}]", self.show_domain(inner, style, bound)),
            Domain::List(inner, Some(most)) => {
                format!(
                    "list[{}, {}]",
                    self.show_domain(inner, style, bound),
                    bound(most, &Dimension::default())
                )
            }
            Domain::Tuple(parts) => {
                let parts: Vec<_> =
                    parts.iter().map(|part| self.show_domain(part, style, bound)).collect();
                format!("tuple[{}]", parts.join(", "))
            }
        }
    }

    /// A domain whose bounds are known.
    pub fn show_range(&self, domain: &Domain) -> String {
        self.show_domain(domain, Style::Code, &mut |number, dimension| {
            self.show(&Value::Number(*number), &Measure::Of(dimension.clone()), Style::Code)
        })
    }
}

impl Unit {
    /// `number`, which is in base units, in this unit: `1.5 litre`, `1/3 hour`, `2 / s`.
    pub fn show(&self, number: Number) -> String {
        match number.checked_div(self.size) {
            Some(amount) if self.name.starts_with("1/") => {
                format!("{amount} / {}", &self.name[2..])
            }
            Some(amount) => format!("{amount} {}", self.name),
            None => format!("{} {}", number.to_f64() / self.size.to_f64(), self.name),
        }
    }
}
