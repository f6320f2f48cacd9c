//! Draws, sensors, rewards, desires, time and tasks as text.

use polya_base::Number;
use polya_model::{
    Assignment, Desire, Draw, ExprKind, LocalId, Sense, Sensing, Sensor, Signature, Style, Value,
    Word, quoted,
};

use super::Printer;

/// `{outcome: weight, ...}`.
pub(super) fn weighted(outcomes: impl Iterator<Item = (String, Number)>) -> String {
    let pairs: Vec<_> = outcomes.map(|(outcome, weight)| format!("{outcome}: {weight}")).collect();
    format!("{{{}}}", pairs.join(", "))
}

fn is_shared(draw: &Draw) -> bool {
    draw.outcomes.iter().all(|own| *own == draw.outcomes[0])
}

impl Printer<'_> {
    fn outcomes(&self, signature: &Signature, outcomes: &[(Value, Number)]) -> String {
        let measure = signature.domain.measure(self.model);
        weighted(outcomes.iter().map(|(value, weight)| (self.value(value, &measure), *weight)))
    }

    pub(super) fn draws(&mut self) {
        let model = self.model;
        for draw in &model.world.draws {
            let (given, keyword) =
                (&model[draw.given], if draw.is_noise { "noise" } else { "chance" });
            self.item(|printer| {
                let heading = format!("{keyword} {}", printer.signature(&given.signature));
                match draw.outcomes.first().filter(|_| is_shared(draw)) {
                    Some(all) => format!("{heading} = {}", printer.outcomes(&given.signature, all)),
                    None => heading,
                }
            });
            for ((key, assumed), outcomes) in given.entries.iter().zip(&draw.outcomes) {
                if Some(assumed) != Draw::likeliest(outcomes) {
                    self.assumption(&given.signature, key, assumed);
                }
            }
        }
    }

    pub(super) fn assumption(&mut self, signature: &Signature, key: &[Value], value: &Value) {
        let entry = self.model.show_entry(signature, key, Style::Quoted);
        let value = self.value(value, &signature.domain.measure(self.model));
        self.line(format!("assume {entry} = {value}"));
    }

    /// The settings of the draws whose entries have different weights.
    pub(super) fn weights(&mut self) {
        let model = self.model;
        for draw in model.world.draws.iter().filter(|draw| !is_shared(draw)) {
            let given = &model[draw.given];
            for (key, outcomes) in given.entries.keys().zip(&draw.outcomes) {
                let entry = model.show_entry(&given.signature, key, Style::Quoted);
                self.line(format!("{entry} = {}", self.outcomes(&given.signature, outcomes)));
            }
        }
    }

    /// `declares` if this is where the sensor gets its keys and domain.
    pub(super) fn sensor(&mut self, sensor: &Sensor, sensing: &Sensing, declares: bool) {
        let signature = &self.model[sensor.reading].signature;
        self.item(|printer| {
            let mut text = String::from("sensor ");
            if declares && sensor.about.is_none() {
                text += &printer.signature(signature);
            } else {
                let mut key = |(at, name): (usize, &String)| {
                    let mut name = if name.is_empty() { "key".into() } else { name.clone() };
                    while printer.model.objects.contains(&name) {
                        name.push('_');
                    }
                    printer.bind(LocalId::new(at), &name)
                };
                let keys: Vec<_> = sensing.keys.iter().enumerate().map(&mut key).collect();
                text += &signature.name;
                if !keys.is_empty() {
                    text += &format!("[{}]", keys.join(", "));
                }
            }
            let is_own_key = |(at, key): (usize, &polya_model::Expr)| {
                matches!(key.kind, ExprKind::Local(local) if local.index() == at)
            };
            let is_exact = matches!(&sensing.value.kind, ExprKind::State(variable, keys)
                if Some(*variable) == sensor.about && keys.iter().enumerate().all(is_own_key));
            if !is_exact {
                text += &format!(" = {}", printer.expr(&sensing.value));
            }
            if let Some(when) = &sensing.when {
                text += &format!(" when {}", printer.expr(when));
            }
            text
        });
    }

    pub(super) fn world(&mut self) {
        let world = &self.model.world;
        world.sensors.iter().for_each(|sensor| self.sensor(sensor, &sensor.sensing, true));
        for reward in &world.rewards {
            self.item(|printer| format!("reward {}", printer.expr(reward)));
        }
        for (keyword, time, per) in [
            ("tick", &world.tick, ""),
            ("thinking", &world.thinking_per_plan, " per plan"),
            ("thinking", &world.thinking_per_expansion, " per expansion"),
        ] {
            if let Some(time) = time {
                self.item(|printer| format!("{keyword} {}{per}", printer.expr(&time.expr)));
            }
        }
        world.desires.iter().for_each(|desire| self.nested(|printer| printer.desire(desire)));
        for Assignment { name, reach, keep, deadline, horizon } in &world.tasks {
            self.line(format!("task {name} {{"));
            reach.iter().for_each(|reach| self.clause("reach", reach));
            keep.iter().for_each(|keep| self.clause("keep", keep));
            deadline.iter().for_each(|time| self.clause("deadline", &time.expr));
            horizon.iter().for_each(|time| self.clause("horizon", &time.expr));
            self.line("}");
        }
        if !world.words.is_empty() {
            self.line("words {");
            world.words.iter().for_each(|word| self.item(|printer| printer.word(word)));
            self.line("}");
        }
    }

    fn word(&mut self, word: &Word) -> String {
        let parameters = self.parameters(&word.parameters);
        let [phrases, opposites] = [&word.phrases, &word.opposites].map(|all| {
            let phrase = |phrase: &Vec<_>| match self.description(phrase).trim_end() {
                "" => quoted(""),
                text => text.to_owned(),
            };
            all.iter().map(phrase).collect::<Vec<_>>().join(", ")
        });
        let opposites =
            if opposites.is_empty() { opposites } else { format!(" opposite {opposites}") };
        let sense = match &word.sense {
            Sense::Told => String::new(),
            Sense::Value(expr, _) => format!(" = {}", self.expr(expr)),
            Sense::Step(operator, arguments) => {
                format!(" do {}({})", self.model[*operator].name, self.list(arguments))
            }
            Sense::Chain(link) => format!(" by {}", quoted(link)),
        };
        format!("  {} {phrases}{opposites} ({parameters}){sense}", word.kind.keyword())
    }

    fn desire(&mut self, desire: &Desire) {
        let parameters = self.parameters(&desire.parameters);
        let description = self.description(&desire.description);
        self.line(format!("desire {}({parameters}) {description}{{", desire.name));
        desire.when.iter().for_each(|when| self.clause("when", when));
        self.clause("achieved", &desire.achieved);
        desire.value.iter().for_each(|value| self.clause("value", value));
        desire.deadline.iter().for_each(|deadline| self.clause("deadline", deadline));
        self.line("}");
    }
}
