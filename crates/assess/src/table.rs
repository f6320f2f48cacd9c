//! Systems from JSON tables, which must be total and must not contradict themselves.

use polya_base::Budget;
use polya_logic::{Lists, Numbering};
use serde_json::{Map, Value, json};

use crate::json::{Entry, Json, Refusal};
use crate::system::sorted;
use crate::{
    Agent, Body, Controller, Draw, Id, Kind, Mind, Names, Rule, Standing, System, Task, Utility,
};

/// The longest deadline or horizon.
const STEPS: i128 = 1_000_000_000;

struct Reader<'j> {
    states: Numbering<&'j str>,
    moves: Numbering<&'j str>,
    percepts: Numbering<&'j str>,
}

fn owned(names: &Numbering<&str>) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn keys<'j>(entry: &Entry<'j>) -> Result<Numbering<&'j str>, Refusal> {
    let names: Numbering<_> = entry.members()?.iter().map(|member| member.0).collect();
    if names.is_empty() { Err(entry.refuse("is empty")) } else { Ok(names) }
}

fn weights(entry: Option<Entry>) -> Result<Vec<Draw>, Refusal> {
    let Some(entry) = entry else { return Ok(vec![Draw { name: "none".into(), weight: 1 }]) };
    keys(&entry)?;
    let draw = |(name, weight): (&str, Entry)| {
        Ok(Draw { name: name.into(), weight: weight.whole(1, u64::MAX.into())? as u64 })
    };
    entry.members()?.into_iter().map(draw).collect()
}

fn draw_names(draws: &[Draw]) -> Numbering<&str> {
    draws.iter().map(|draw| draw.name.as_str()).collect()
}

/// Adds one value for each draw, from an object by draw or from one value for all.
fn by_draw<'j>(
    entry: &Entry<'j>,
    (draws, noun): (&Numbering<&str>, &str),
    table: &mut Vec<Id>,
    mut read: impl FnMut(&Entry<'j>) -> Result<Id, Refusal>,
) -> Result<(), Refusal> {
    if !entry.is_object() {
        table.extend(std::iter::repeat_n(read(entry)?, draws.len()));
        return Ok(());
    }
    entry.total(draws, noun)?.iter().try_for_each(|entry| read(entry).map(|id| table.push(id)))
}

pub fn read_table(json: &Json, budget: &Budget) -> Result<System<'static>, Refusal> {
    let root = json.root();
    let (states, moves) = (root.get("states")?.names()?, root.get("moves")?.names()?);
    let mut reader = Reader { states, moves, percepts: Numbering::default() };
    let (luck, noise) = (weights(root.optional("luck"))?, weights(root.optional("noise"))?);
    let (lucks, body_names) = (draw_names(&luck), keys(&root.get("bodies")?)?);
    let row = reader.moves.len() * luck.len() + body_names.len() * noise.len();
    if budget.afford(row.saturating_mul(4 * reader.states.len())).is_err() {
        return Err(
            root.refuse("is too large for the memory limit, once written out for each draw")
        );
    }
    let mut init = Vec::new();
    for Draw { name, weight } in weights(Some(root.get("init")?))? {
        let Some(state) = reader.states.get_index_of(name.as_str()) else {
            return Err(root.get("init")?.unknown(&name, &reader.states, "state"));
        };
        init.push((state as Id, weight));
    }
    let mut next = Vec::new();
    for row in root.get("next")?.total(&reader.states, "state")? {
        for entry in row.total(&reader.moves, "move")? {
            by_draw(&entry, (&lucks, "luck"), &mut next, |to| to.one_of(&reader.states, "state"))?;
        }
    }
    let (task, utility) = (reader.task(&root.get("task")?)?, reader.utility(&root)?);
    let (mut bodies, mut agents) = (Vec::new(), Vec::new());
    for (name, entry) in root.get("bodies")?.members()? {
        bodies.push(reader.body(name, &entry, &draw_names(&noise))?);
    }
    for (name, entry) in root.get("agents")?.members()? {
        entry.only(&["body", "controller", "mind"])?;
        let body = entry.get("body")?.one_of(&body_names, "body")? as usize;
        let controller = reader.controller(&entry.get("controller")?, &bodies[body], &[])?;
        let mind =
            entry.optional("mind").map(|mind| reader.mind(&mind, &bodies[body], &controller));
        let mind = mind.transpose()?;
        agents.push(Agent { name: name.into(), body, controller, mind, attitudes: None });
    }
    Ok(System {
        states: Names::listed(owned(&reader.states)),
        moves: owned(&reader.moves),
        percepts: Names::listed(owned(&reader.percepts)),
        init: sorted(init),
        luck,
        noise,
        next,
        task,
        utility,
        bodies,
        agents,
    })
}

fn commands(body: &Body) -> Numbering<&str> {
    body.effects.iter().map(|effect| effect.0.as_str()).collect()
}

impl<'j> Reader<'j> {
    fn percept(&mut self, name: &'j str) -> Id {
        self.percepts.insert_full(name).0 as Id
    }

    fn task(&self, entry: &Entry) -> Result<Task, Refusal> {
        entry.only(&["kind", "goal", "avoid", "deadline"])?;
        let (kind, needed) = match entry.get("kind")?.text()? {
            "reach" => (Kind::Reach, "goal"),
            "keep" => (Kind::Keep, "avoid"),
            _ => return Err(entry.get("kind")?.refuse("must be `reach` or `keep`")),
        };
        entry.get(needed)?;
        let list = |key| entry.optional(key).map(|list| list.some_of(&self.states, "state"));
        let mut standing = vec![Standing::Open; self.states.len()];
        for state in list("avoid").transpose()?.unwrap_or_default() {
            standing[state as usize] = Standing::Lost;
        }
        for state in list("goal").transpose()?.unwrap_or_default() {
            if standing[state as usize] == Standing::Lost {
                let name = self.states[state as usize];
                return Err(entry
                    .get("goal")?
                    .refuse(format!("and `task.avoid` both have `{name}`")));
            } else if kind == Kind::Reach {
                standing[state as usize] = Standing::Won;
            }
        }
        let deadline = entry.optional("deadline").map(|steps| steps.whole(0, STEPS)).transpose()?;
        Ok(Task { kind, standing, deadline: deadline.map(|steps| steps as u32) })
    }

    fn utility(&self, root: &Entry) -> Result<Option<Utility>, Refusal> {
        if root.optional("reward").is_none() && root.optional("horizon").is_none() {
            return Ok(None);
        }
        let whole = |entry: &Entry| Ok(entry.whole(i64::MIN.into(), i64::MAX.into())? as i64);
        let rewards = root.get("reward")?.total(&self.states, "state")?;
        let reward = rewards.iter().map(whole).collect::<Result<_, Refusal>>()?;
        let horizon = root.get("horizon")?.whole(0, STEPS)? as u32;
        Ok(Some(Utility { reward, denominator: 1, horizon }))
    }

    fn body(
        &mut self,
        name: &str,
        entry: &Entry<'j>,
        noises: &Numbering<&str>,
    ) -> Result<Body, Refusal> {
        entry.only(&["effects", "see"])?;
        let (mut effects, mut see) = (Vec::new(), Vec::new());
        entry.get("effects")?.get("null")?;
        for (command, step) in entry.get("effects")?.members()? {
            effects.push((command.into(), step.one_of(&self.moves, "move")?));
        }
        for row in entry.get("see")?.total(&self.states, "state")? {
            by_draw(&row, (noises, "noise"), &mut see, |seen| Ok(self.percept(seen.text()?)))?;
        }
        Ok(Body { name: name.into(), effects, see })
    }

    /// It needs an entry for each percept that the body can have, or is `believed` to.
    fn controller(
        &mut self,
        entry: &Entry<'j>,
        body: &Body,
        believed: &[Id],
    ) -> Result<Controller, Refusal> {
        entry.only(&["start", "table"])?;
        let (memories, commands) = (keys(&entry.get("table")?)?, commands(body));
        let (needed, mut rules) = (sorted(body.see.iter().chain(believed).copied()), Vec::new());
        for (memory, (_, row)) in (0..).zip(entry.get("table")?.members()?) {
            for (percept, cell) in row.members()? {
                let [command, next] = &cell.list()?[..] else {
                    return Err(cell.refuse("must be a command and a memory"));
                };
                let (command, next) = (
                    command.one_of(&commands, "command of its body")?,
                    next.one_of(&memories, "memory")?,
                );
                rules.push(Rule { memory, percept: self.percept(percept), command, next });
            }
            let mut names = needed.iter().map(|&percept| self.percepts[percept as usize]);
            if let Some(name) = names.find(|name| row.optional(name).is_none()) {
                return Err(row.refuse(format!("has no entry for the percept `{name}`")));
            }
        }
        Ok(Controller::new(
            entry.get("start")?.one_of(&memories, "memory")?,
            rules,
            owned(&memories),
        ))
    }

    fn mind(&mut self, entry: &Entry<'j>, body: &Body, own: &Controller) -> Result<Mind, Refusal> {
        entry.only(&["project", "interpret", "plans", "holds"])?;
        let (mut project, mut interpret, commands) =
            (Lists::default(), Lists::default(), commands(body));
        for row in entry.get("project")?.total(&self.states, "state")? {
            for cell in row.total(&commands, "command")? {
                project.push_set(&mut cell.some_of(&self.states, "state")?);
            }
        }
        let mut believed = Vec::new();
        for row in entry.get("interpret")?.total(&self.states, "state")? {
            let percepts = row.list()?.into_iter().map(|seen| Ok(self.percept(seen.text()?)));
            let mut percepts = percepts.collect::<Result<Vec<Id>, Refusal>>()?;
            believed.extend(&percepts);
            interpret.push_set(&mut percepts);
        }
        let (names, mut plans) = (keys(&entry.get("plans")?)?, Vec::new());
        for (name, plan) in entry.get("plans")?.members()? {
            plans.push((name.into(), self.controller(&plan, body, &believed)?));
        }
        let memories = own.names.iter().map(String::as_str).collect();
        let holds = entry.get("holds")?.total(&memories, "memory")?;
        let holds =
            holds.iter().map(|plan| plan.one_of(&names, "plan")).collect::<Result<_, _>>()?;
        Ok(Mind { project, interpret, plans, holds })
    }
}

/// In the form that [`read_table`] takes, and so total. With `exact`, the percepts are the states.
pub fn write_controller(
    system: &System,
    body: &Body,
    controller: &Controller,
    exact: bool,
) -> Value {
    let (names, percepts) = match exact {
        true => (&system.states, (0..system.states.count as Id).collect()),
        false => (&system.percepts, sorted(body.see.iter().copied())),
    };
    let row = |memory: Id| {
        let cell = |&percept: &Id| {
            let (command, next) = body.act(controller, memory, percept);
            (names.of(percept), json!([body.effects[command as usize].0, controller.name(next)]))
        };
        (controller.name(memory), Value::Object(percepts.iter().map(cell).collect()))
    };
    let table: Map<_, _> = (0..controller.memories() as Id).map(row).collect();
    json!({"start": controller.name(controller.start), "table": table})
}
