//! Where a draw may be read.

use polya_base::Span;
use polya_model::{Advice, Desire, Draw, Expr, ExprKind, Piece, Statement};

use crate::check::Checker;

fn shown(pieces: &[Piece]) -> impl Iterator<Item = &Expr> {
    pieces
        .iter()
        .filter_map(|piece| if let Piece::Value(expr, _) = piece { Some(expr) } else { None })
}

impl Checker<'_> {
    /// The name of a draw that `expr` reads and `picks` takes, and where it is read.
    pub(in crate::check) fn draw_read(
        &self,
        expr: &Expr,
        picks: impl Fn(&Draw) -> bool,
    ) -> Option<(String, Span)> {
        self.model.world.draws.first()?;
        self.model.find_within(expr, |kind| match kind {
            ExprKind::Given(id, _) if self.model.world.draw(*id).is_some_and(&picks) => {
                Some(self.model[*id].signature.name.clone())
            }
            _ => None,
        })
    }

    /// Chance is read only by what changes the state, so no agent can foresee it; and noise only
    /// by sensors.
    pub(in crate::check) fn refuse_misplaced_draws(&mut self) {
        let (model, world) = (&self.model, &self.model.world);
        if world.draws.is_empty() {
            return;
        }
        let believed = world.minds.iter().flat_map(|mind| {
            mind.operators.iter().map(|own| &own.1).chain(mind.events.iter().map(|own| &own.1))
        });
        let changes = model.operators.iter().chain(&world.events).chain(believed);
        let mut acting: Vec<_> = changes.flat_map(|op| Statement::expressions(&op.body)).collect();
        acting.extend(world.events.iter().flat_map(|event| shown(&event.description)));

        let own = world.bodies.iter().flat_map(|body| &body.sensors);
        let own = own.chain(world.minds.iter().flat_map(|mind| &mind.sensors)).map(|own| &own.1);
        let sensors = world.sensors.iter().map(|sensor| &sensor.sensing).chain(own);
        let sensing: Vec<_> = sensors.flat_map(|own| own.when.iter().chain([&own.value])).collect();

        let lists = [&model.goals, &model.illegal_states, &world.rewards, &world.conditions];
        let mut others: Vec<&Expr> = lists.into_iter().flatten().chain(&model.estimate).collect();
        others.extend(model.advice.iter().filter_map(|advice| match advice {
            Advice::AvoidState(condition) | Advice::PreferState(condition) => Some(condition),
            _ => None,
        }));
        others.extend(model.operators.iter().flat_map(|operator| shown(&operator.description)));
        others.extend(world.durations.iter().map(|duration| &duration.1));
        for Desire { description, when, achieved, value, deadline, .. } in &world.desires {
            others.extend([when, value, deadline].into_iter().flatten().chain([achieved]));
            others.extend(shown(description));
        }
        others.extend(world.tasks.iter().flat_map(|task| task.reach.iter().chain(&task.keep)));
        let rules = world.controllers.iter().flat_map(|controller| &controller.rules);
        others.extend(rules.flat_map(|rule| &rule.when));

        let read = |exprs: [&Vec<&Expr>; 2], noise: bool| -> Vec<_> {
            let exprs = exprs.into_iter().flatten();
            exprs.filter_map(|expr| self.draw_read(expr, |draw| draw.is_noise == noise)).collect()
        };
        let (chance, noise) = (read([&sensing, &others], false), read([&acting, &others], true));
        for (name, span) in chance {
            let message = format!(
                "`{name}` is chance, which only operators' and events' statements can read"
            );
            self.error(
                span,
                message,
                "copy it to a state variable there; for a sensor, declare it with `noise`",
            );
        }
        for (name, span) in noise {
            let message = format!("`{name}` is noise, which only sensors can read");
            self.error(span, message, "for an operator or an event, declare it with `chance`");
        }
    }
}
