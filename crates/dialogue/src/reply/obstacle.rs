//! The reason that comes with "I can't".

use polya_base::join_and;
use polya_bdi::Prospect;
use polya_model::{Expr, ExprKind, Function, State, Step, Value};

use crate::agent::{Ban, Sought};
use crate::formula::{Atom, Formula, Literal};
use crate::lexicon::{Sense, WordId};
use crate::meaning::{Meant, Reading};
use crate::memory::Stage;
use crate::scene::call;

/// The searches and the steps that finding a reason may try.
const MOST_PARTS: usize = 8;
const MOST_STEPS: usize = 500;

/// A table or a definition, and the arguments that it is read with.
fn lookup(expr: &Expr) -> Option<((u8, u32), &[Expr])> {
    match &expr.kind {
        ExprKind::State(id, keys) => Some(((0, id.0), keys)),
        ExprKind::Given(id, keys) => Some(((1, id.0), keys)),
        ExprKind::Call(id, keys) => Some(((2, id.0), keys)),
        _ => None,
    }
}

impl Reading<'_, '_> {
    /// Why a command comes to something that is simply false.
    pub(super) fn hopeless(&mut self) -> Meant<String> {
        if let Some(np) = self.vacant.clone()
            && let Some(nominal) = np.nominal()
        {
            return self.absence(&np, nominal);
        }
        Ok(match (self.is_misfit(), self.misfit.clone()) {
            (true, Some(Value::Number(_))) => {
                "I can't: that cannot be done with that amount.".into()
            }
            (true, Some(thing)) => {
                format!("I can't: that cannot be done with {}.", self.voice().thing(&thing)?)
            }
            _ => "I can't: there are no things for which anything that I do would make that so."
                .into(),
        })
    }

    pub(super) fn obstacle(
        &mut self,
        goal: &Formula,
        at: &Prospect,
        sought: Sought,
        bans: &[&Ban],
    ) -> Meant<String> {
        let (scene, errands) = (self.scene, &self.actor.errands);
        let seek = |bans: &[&Ban]| match goal.is_conjunction() {
            true => errands.stage_plan(
                &mut at.clone(),
                &Stage { literals: goal.first_way(), text: None },
                bans,
                &[],
            ),
            false => errands.planner.seek(scene, at, goal, bans, &[]),
        };
        let sought = if bans.is_empty() { sought } else { seek(&[])? };
        self.is_unsure |= self.actor.senses.has_doubts;
        match sought {
            Sought::Plan(_) => {
                let mut against = Vec::new();
                for ban in bans {
                    let is_banned = goal.atoms().iter().all(|atom| {
                        scene
                            .step(atom)
                            .is_ok_and(|step| step.is_some_and(|step| ban.steps.contains(&step)))
                    });
                    against.extend(
                        (is_banned || !matches!(seek(&[ban])?, Sought::Plan(_))).then_some(ban),
                    );
                }
                let against = if against.is_empty() { bans.iter().collect() } else { against };
                let texts = join_and(against.iter().map(|ban| &ban.text));
                return Ok(format!(
                    "I can't: that conflicts with your earlier instruction {texts}."
                ));
            }
            Sought::Impossible if !self.is_partial => {}
            _ => {
                return Ok("I can't find a way to do that, though I could not try them all.".into());
            }
        }
        let opening =
            if goal.is_conjunction() { "I can't. To" } else { "I can't. For example, to" };
        let way = goal.first_way();
        let parts = way
            .iter()
            .flat_map(|(atom, truth)| scene.links(atom).into_iter().map(|part| (part, *truth)));
        let parts: Vec<Literal> = parts.collect();
        for part in parts.iter().take(MOST_PARTS) {
            if let Sought::Impossible = errands.planner.seek(
                scene,
                at,
                &Formula::of(std::slice::from_ref(part)),
                &[],
                &[],
            )? {
                let deed = self.voice().deed(part)?;
                return Ok(match self.unmet_need(part, at)? {
                    Some(need) => format!("{opening} {deed}, {need}."),
                    None => format!(
                        "I can't: I tried every sequence of my steps, and none would {deed}."
                    ),
                });
            }
        }
        Ok("I can't: no sequence of my steps makes all of that so at once.".into())
    }

    /// A requirement that can never be met, of a step that would otherwise do. It is traced back, if
    /// it can be, to one that no step changes.
    fn unmet_need(&mut self, (atom, truth): &Literal, at: &Prospect) -> Meant<Option<String>> {
        let (scene, planner) = (self.scene, &self.actor.errands.planner);
        let shared = |step: &Step| {
            step.arguments.iter().filter(|each| atom.arguments.contains(each)).count()
        };
        let mut all = scene.interpreter().steps()?;
        all.sort_by_key(|step| std::cmp::Reverse(shared(step)));
        let forced: Vec<_> = all
            .into_iter()
            .take(MOST_STEPS)
            .filter_map(|step| Some((scene.force(&at.state, &step)?, step)))
            .collect();
        let achievers = |goal: &Expr| {
            let achieves = |state: &State| {
                scene.interpreter().evaluate(goal, state, &[]) == Ok(Value::Bool(true))
            };
            forced
                .iter()
                .filter(|each| achieves(&each.0))
                .map(|each| each.1.clone())
                .collect::<Vec<_>>()
        };
        let mut steps = match scene.step(atom)? {
            Some(step) => vec![step],
            None => achievers(&scene.goal(&Formula::Atom(atom.clone()).not_if(!truth))?),
        };
        let mut first = None;
        for index in 0..MOST_PARTS {
            let Some(step) = steps.get(index).cloned() else { break };
            let mut needs = scene.needs[step.operator.index()].clone();
            needs.sort_by_key(|&need| scene.model.state_read(&scene.model[need].body).is_some());
            for need in needs {
                let goal = call(need, &step.arguments);
                // A requirement may be an error unless those before it hold.
                let Ok(Value::Bool(false)) = scene.interpreter().evaluate(&goal, &at.state, &[])
                else {
                    continue;
                };
                let (body, text) =
                    (&scene.model[need].body, || self.requirement(&scene.model[need].body, &step));
                if scene.model.state_read(body).is_none() {
                    return text().map(Some);
                }
                if matches!(planner.seek_condition(at, goal.clone()), Ok(Sought::Impossible)) {
                    first = first.map_or_else(|| text().map(Some), |first| Ok(Some(first)))?;
                    let more: Vec<_> =
                        achievers(&goal).into_iter().filter(|more| !steps.contains(more)).collect();
                    steps.extend(more);
                }
            }
        }
        Ok(first)
    }

    /// In words, if the world has one for it; or else as the file writes it.
    fn requirement(&self, need: &Expr, step: &Step) -> Meant<String> {
        let scene = self.scene;
        let (inner, truth) = match &need.kind {
            ExprKind::Apply(Function::Not, inner) => (&inner[0], false),
            _ => (need, true),
        };
        for word in (0..scene.lexicon.words.len()).map(WordId::new) {
            let case = &scene.lexicon[word].cases[0];
            let Sense::Def(def) = case.sense else { continue };
            let Some(((table, keys), (own, parameters))) =
                lookup(inner).zip(lookup(&scene.model[def].body))
            else {
                continue;
            };
            let is_in_order = |(at, key): (usize, &Expr)| matches!(key.kind, ExprKind::Local(local) if local.index() == at);
            let is_claim = !matches!(scene.lexicon[word].kind, polya_model::WordKind::Action);
            if is_claim
                && table == own
                && parameters.len() == case.sorts.len()
                && parameters.iter().enumerate().all(is_in_order)
            {
                let mut arguments: Vec<_> =
                    case.of_agent.then(|| scene.lexicon.agent.clone()).into_iter().collect();
                for key in keys {
                    arguments.push(scene.interpreter().evaluate(
                        key,
                        self.now(),
                        &step.arguments,
                    )?);
                }
                return Ok(self.voice().claim(&(Atom::new(word, arguments), truth))?.requirement());
            }
        }
        let name = scene.model.show_step(step, polya_model::Style::Code);
        Ok(format!(
            "I would need {name}, which requires `{}`; that can never hold",
            scene.quote(need.span)
        ))
    }
}
