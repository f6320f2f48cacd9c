//! Sensors, and their readings as a controller sees them.

use polya_base::{Span, closest, count};
use polya_model::{
    Domain, Expr, ExprKind, Given, GivenId, LocalId, Sensing, Sensor, SensorId, Signature, Value,
    VariableId,
};

use crate::ast::world::{self, Part};
use crate::ast::{self, Arguments, Item, Name};
use crate::check::declare::{Meaning, Table};
use crate::check::table::is_storable;
use crate::check::{Checker, Ty, Typed};

impl Checker<'_> {
    pub(super) fn sensor(&mut self, sensor: &world::Sensor) {
        let name = &sensor.name;
        let (signature, about) = match (self.resolve(&name.text, name.span), &sensor.domain) {
            (Some(Meaning::Table(Table::State(id), _)), None) => {
                (self.model[id].signature.clone(), Some(id))
            }
            (Some(Meaning::Broken), _) => return,
            (None | Some(Meaning::Operator), Some(domain))
                if !self.model.objects.contains(&name.text) =>
            {
                let signature = self.scoped(|checker| checker.sensor_signature(sensor, domain));
                self.scope.gaps += usize::from(!signature.1);
                (signature.0, None)
            }
            (Some(Meaning::Table(Table::State(_), _)), Some(domain)) => {
                let message =
                    format!("a sensor of `{}` has that variable's keys and domain", name.text);
                let help =
                    "leave them out, as in `sensor name[k] = ...`, or give it a name of its own";
                return self.error(domain.span, message, help);
            }
            (_, Some(_)) => {
                let message = format!("`{}` is already declared as something else", name.text);
                return self.error(name.span, message, "rename the sensor");
            }
            (_, None) => {
                let variables = self.model.variables.iter().map(|own| own.signature.name.as_str());
                let help = match closest(&name.text, variables) {
                    Some(other) => format!("did you mean `{other}`?"),
                    None => format!(
                        "for a reading of its own, write `sensor {}: bool = ...`",
                        name.text
                    ),
                };
                let message = format!("there is no state variable called `{}`", name.text);
                return self.error(name.span, message, help);
            }
        };
        let sensing = self.sensing(sensor, &signature, about, sensor.domain.is_some());
        let mut versions = self.parts().flat_map(|(_, part)| part.sensors());
        let is_partial = versions.any(|own| own.name.text == name.text && own.when.is_some());
        let seen = is_partial
            .then(|| self.stand_in(Signature { domain: Domain::Bool, ..signature.clone() }));
        let reading = self.stand_in(signature);
        self.model.world.sensors.push(Sensor { reading, seen, about, sensing });
    }

    fn sensor_signature(&mut self, sensor: &world::Sensor, domain: &ast::Expr) -> Signature {
        let (keys, span) = (self.bind_keys(&sensor.keys), domain.span);
        let domain = self.domain(domain);
        if !is_storable(&domain) {
            let help = "write `list[T, longest]`, or `set[T]` for a type or range T";
            self.error(span, "a reading's size must be bounded", help);
        }
        self.all_keys(&keys.iter().map(|key| key.1).collect::<Vec<_>>(), sensor.name.span);
        Signature { name: sensor.name.text.clone(), keys, domain, span: sensor.name.span }
    }

    fn stand_in(&mut self, signature: Signature) -> GivenId {
        let default = Some(Value::None);
        self.model.givens.push(Given { signature, entries: Default::default(), default });
        GivenId::new(self.model.givens.len() - 1)
    }

    /// `declares` if its keys are written with their types, and so are those of `signature`.
    fn sensing(
        &mut self,
        sensor: &world::Sensor,
        signature: &Signature,
        about: Option<VariableId>,
        declares: bool,
    ) -> Sensing {
        let (name, span) = (&sensor.name.text, sensor.name.span);
        let mut keys: Vec<String> =
            signature.keys.iter().map(|key| key.0.clone().unwrap_or_default()).collect();
        if !declares && !sensor.keys.is_empty() {
            let names = sensor.keys.iter().map(|key| key.1.name().filter(|_| key.0.is_none()));
            let names: Option<Vec<_>> = names.map(|name| name.map(str::to_owned)).collect();
            match names.filter(|names| names.len() == keys.len()) {
                Some(names) => keys = names,
                None => {
                    let message = format!("`{name}` takes {}", count(keys.len() as u64, "key"));
                    self.error(span, message, "give each key just a name, as in `sensor name[k]`");
                    return Sensing { keys, value: self.unknown(span).expr, when: None };
                }
            }
            for key in sensor.keys.iter().map(|key| &key.1) {
                if let Some(object) = key.name().filter(|name| self.model.objects.contains(*name)) {
                    let help =
                        format!("a sensor covers every key; write `{name}[k] when k == {object}`");
                    self.error(key.span, format!("`{object}` would stand for any key here"), help);
                }
            }
        }
        for (key, ty) in keys.iter().zip(signature.key_types()) {
            self.scope.bind(key, Ty::Member(ty), false);
        }
        let value = match (&sensor.value, about) {
            (Some(value), _) => self.expr_as(value, &Ty::of(&signature.domain)).expr,
            (None, Some(variable)) => {
                let key = |at| Expr::new(ExprKind::Local(LocalId::new(at)), span);
                Expr::new(ExprKind::State(variable, (0..keys.len()).map(key).collect()), span)
            }
            (None, None) => {
                self.fail(
                    span,
                    format!("`{name}` does not say what it reads"),
                    "add `= expression`",
                )
                .expr
            }
        };
        Sensing { keys, value, when: sensor.when.as_ref().map(|when| self.condition(when)) }
    }

    pub(super) fn find_sensor(&mut self, name: &Name) -> Option<SensorId> {
        let all = (0..self.model.world.sensors.len()).map(SensorId::new);
        let all: Vec<String> = all.map(|id| self.model.sensor_name(id).to_owned()).collect();
        if self.declares_sensor(&name.text) && !all.contains(&name.text) {
            self.scope.gaps += 1;
            return None;
        }
        self.find(name, "sensor", &all).map(SensorId::new)
    }

    /// Adds a body's or a mind's own version of a sensor to `versions`.
    pub(super) fn own_sensor(
        &mut self,
        sensor: &world::Sensor,
        versions: &mut Vec<(SensorId, Sensing)>,
    ) {
        let Some(id) = self.find_sensor(&sensor.name) else { return };
        if let Some(domain) = &sensor.domain {
            let help = "leave them out, as in `sensor name[k] = ...`";
            return self.error(domain.span, "this sensor has its keys and domain already", help);
        }
        if versions.iter().any(|version| version.0 == id) {
            self.error(
                sensor.name.span,
                format!("`{}` is replaced twice", sensor.name.text),
                "remove one",
            );
        }
        let Sensor { reading, about, .. } = self.model.world.sensors[id.index()];
        let signature = self.model[reading].signature.clone();
        versions
            .push((id, self.scoped(|checker| checker.sensing(sensor, &signature, about, false)).0));
    }

    pub(in crate::check) fn declares_sensor(&self, name: &str) -> bool {
        self.items().any(
            |(_, item)| matches!(item, Item::World(Part::Sensor(own)) if own.name.text == name),
        )
    }

    fn sensor_called(&self, name: &str) -> Option<&Sensor> {
        self.model.world.sensors.iter().find(|own| self.model[own.reading].signature.name == name)
    }

    /// What a sensor's name means in a controller. A reading that is not seen is `None`.
    pub(in crate::check) fn reading(&self, name: &str) -> Option<Meaning> {
        let sensor = self.scope.sensing.then(|| self.sensor_called(name))??;
        let ty = Ty::of(&self.model[sensor.reading].signature.domain);
        let ty = if sensor.seen.is_some() { ty.optional() } else { ty };
        Some(Meaning::Table(Table::Given(sensor.reading), ty))
    }

    /// Whether `seen(arguments)` is the built-in, and no call of a definition.
    pub(in crate::check) fn is_a_reading(&self, arguments: &Arguments) -> bool {
        let ([only], []) = (&arguments.positional[..], &arguments.named[..]) else { return false };
        !self.declarations.contains_key("seen")
            || only.indexed().0.name().is_some_and(|name| self.sensor_called(name).is_some())
    }

    pub(in crate::check) fn seen(&mut self, reading: &ast::Expr, span: Span) -> Typed {
        let Typed { expr, ty } = self.expr(reading);
        if let ExprKind::Given(given, keys) = expr.kind
            && let Some(sensor) = self.model.world.sensor(given)
        {
            return match self.model.world.sensors[sensor.index()].seen {
                Some(seen) => Typed::new(ExprKind::Given(seen, keys), Ty::Bool, span),
                None => {
                    let name = self.model.sensor_name(sensor);
                    self.fail(
                        span,
                        format!("`{name}` is always seen"),
                        "only a sensor with a `when` can be unseen",
                    )
                }
            };
        }
        if ty == Ty::Unknown {
            return self.unknown(span);
        }
        self.fail(reading.span, "`seen` takes one reading of a sensor", "write `seen(name[key])`")
    }
}
