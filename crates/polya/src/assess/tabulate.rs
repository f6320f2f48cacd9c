//! A World as the flat tables of a System, and a controller's table as part of a World again.

use polya_assess::{
    Agent, Body, Controller, Draw, Id, Kind, Mind, Names, Rule, Standing, System, Task, Utility,
};
use polya_base::{Budget, Diagnostic, Number, Span};
use polya_logic::{Lists, Numbering};
use polya_model::{Fault, Stop, Value};
use polya_world::{
    BodyId, ConditionId, ControllerId, Draws, MoveId, Outcome, Percepts, Reachable, Row, World,
};

/// A mind is held to every state of the declared domains, if there are no more than this.
const CONCEIVABLE: usize = 100_000;
/// A state with more entries than this is shown without those that are false.
const IN_FULL: usize = 8;

pub struct Explored<'w> {
    pub world: &'w World,
    pub states: Reachable,
    pub budget: Budget,
    /// Those of the file's agents that are assessed; each with its believed percepts, if it has a mind.
    agents: Vec<(&'w polya_world::Agent, Lists)>,
    /// The different sensors, each with a body that has it.
    sensors: Vec<(BodyId, Percepts)>,
    /// By body.
    sensor_of: Vec<usize>,
    /// By sensor, the System's number for its first percept; and last, the number of all.
    firsts: Vec<Id>,
}

/// Fractions as whole numbers of one unit, and how many of those make 1.
fn in_one_unit(numbers: &[Option<Number>], what: &str) -> Result<(Vec<i64>, u64), Stop> {
    let convert = || {
        let common = |unit: Number, number: &Option<Number>| match (*number)? {
            number if number.is_whole() => Some(unit),
            number => unit.gcd(number.abs()),
        };
        let unit = numbers.iter().try_fold(Number::ONE, common)?;
        let whole = |number: &Option<Number>| (*number)?.checked_div(unit)?.to_integer();
        Some((numbers.iter().map(whole).collect::<Option<_>>()?, unit.denominator() as u64))
    };
    let message = format!("the {what} have no common denominator that fits in 64 bits");
    convert().ok_or_else(|| Stop::Fault(Fault(Diagnostic::error(Span::default(), message))))
}

fn draws(draws: &Draws) -> Result<Vec<Draw>, Stop> {
    let weights: Vec<_> = (0..draws.count().unwrap_or(0)).map(|at| draws.weight(at)).collect();
    let draw = |(at, weight)| Draw { name: draws.show(&draws.nth(at)), weight: weight as u64 };
    Ok(in_one_unit(&weights, "weights of the draws")?.0.into_iter().enumerate().map(draw).collect())
}

/// Every state of the declared domains, if they are few.
fn conceivable(world: &World) -> Option<Vec<Vec<u64>>> {
    let (model, mut states) = (world.model(), vec![Vec::new()]);
    for domain in &model.slots {
        let values = domain.values(model).filter(|all| all.len() * states.len() <= CONCEIVABLE)?;
        let longer = |state: &Vec<_>| {
            values
                .iter()
                .map(|value| [&state[..], std::slice::from_ref(value)].concat())
                .collect::<Vec<_>>()
        };
        states = states.iter().flat_map(longer).collect();
    }
    Some(states.iter().filter_map(|state| world.encode(state)).collect())
}

impl<'w> Explored<'w> {
    /// With the table of successors, which is for [`Explored::system`].
    pub fn new(
        world: &'w World,
        chosen: &[usize],
        budget: &Budget,
        doubts: &mut Vec<String>,
    ) -> Result<(Self, Vec<Id>), Stop> {
        let agents = chosen.iter().map(|&at| &world.agents()[at]);
        let has_mind = agents.clone().any(|agent| agent.mind.is_some());
        let all = has_mind.then(|| conceivable(world)).flatten();
        // A state that cannot be reached may well hold an error, which is no fault of the file.
        let whole = all.and_then(|all| Explored::from(world, &all, chosen, budget).ok());
        if has_mind && whole.is_none() {
            doubts.push(
                "Minds are judged only on the states that can be reached, in truth or in belief."
                    .into(),
            );
        }
        whole.map_or_else(|| Explored::from(world, &[], chosen, budget), Ok)
    }

    fn from(
        world: &'w World,
        also: &[Vec<u64>],
        chosen: &[usize],
        budget: &Budget,
    ) -> Result<(Self, Vec<Id>), Stop> {
        let mut states = world.explore_with(also, budget)?;
        let (mut sensors, mut sensor_of) = (Vec::<(BodyId, Percepts)>::new(), Vec::new());
        for (id, body) in (0..).map(BodyId::new).zip(world.bodies()) {
            let own = states.percepts_within(world, id, budget)?;
            let is_same = |(other, seen): &(BodyId, Percepts)| {
                world.bodies()[other.index()].readings == body.readings
                    && seen.table == own.table
                    && (0..own.len() as Id).all(|at| seen.percept(at) == own.percept(at))
            };
            sensor_of.push(sensors.iter().position(is_same).unwrap_or(sensors.len()));
            if sensor_of[id.index()] == sensors.len() {
                sensors.push((id, own));
            }
        }
        let (mut agents, mut engine) = (Vec::new(), world.engine());
        for agent in chosen.iter().map(|&at| &world.agents()[at]) {
            let (seen, mut believed) =
                (&mut sensors[sensor_of[agent.body.index()]].1, Lists::default());
            for (mind, state) in
                agent.mind.iter().flat_map(|&mind| (0..states.len() as Id).map(move |s| (mind, s)))
            {
                budget.check()?;
                let percepts = engine.interpret(mind, agent.body, states.state(state))?;
                believed.push_set(&mut percepts.iter().map(|percept| seen.add(percept)).collect());
            }
            agents.push((agent, believed));
        }
        let mut firsts = vec![0];
        sensors
            .iter()
            .for_each(|sensor| firsts.push(firsts[firsts.len() - 1] + sensor.1.len() as Id));
        let (next, budget) = (states.take_table(), budget.clone());
        Ok((Explored { world, states, budget, agents, sensors, sensor_of, firsts }, next))
    }

    /// One of the System's percepts, packed, with a body that can have it.
    pub fn percept(&self, id: Id) -> (BodyId, &[u64]) {
        let at = self.firsts.partition_point(|&first| first <= id) - 1;
        (self.sensors[at].0, self.sensors[at].1.percept(id - self.firsts[at]))
    }

    fn percepts(&self, body: BodyId) -> std::ops::Range<Id> {
        let sensor = self.sensor_of[body.index()];
        self.firsts[sensor]..self.firsts[sensor + 1]
    }

    pub fn system(&self, next: Vec<Id>) -> Result<System<'_>, Stop> {
        let (world, states) = (self.world, &self.states);
        let weights: Vec<_> = states.starts().iter().map(|start| Some(start.1)).collect();
        let weights = in_one_unit(&weights, "weights of the initial states")?.0;
        let body = |(at, body): (usize, &polya_world::Body)| {
            let (sensor, effects) = (self.sensor_of[at], body.commands.iter());
            Body {
                name: body.name.clone(),
                effects: effects.map(|(name, step)| (name.clone(), step.0)).collect(),
                see: self.sensors[sensor]
                    .1
                    .table
                    .iter()
                    .map(|id| self.firsts[sensor] + id)
                    .collect(),
            }
        };
        let percept = |id| {
            let (body, packed) = self.percept(id);
            world.show_percept(body, packed)
        };
        let state = |id| {
            let usual = (world.model().slots.len() > IN_FULL).then_some(&Value::Bool(false));
            let words = world.show_state_but(states.state(id), usual);
            if words.is_empty() { "all false".into() } else { words }
        };
        let (task, utility) = self.task()?;
        Ok(System {
            states: Names { count: states.len(), name: Box::new(state) },
            moves: (0..world.move_count()).map(|id| world.show_move(MoveId::new(id))).collect(),
            percepts: Names {
                count: self.firsts[self.sensors.len()] as usize,
                name: Box::new(percept),
            },
            init: states
                .starts()
                .iter()
                .zip(weights)
                .map(|(start, weight)| (start.0, weight as u64))
                .collect(),
            luck: draws(world.luck())?,
            noise: draws(world.noise())?,
            next,
            task,
            utility,
            bodies: world.bodies().iter().enumerate().map(body).collect(),
            agents: self
                .agents
                .iter()
                .map(|(agent, seen)| self.agent(agent, seen))
                .collect::<Result<_, _>>()?,
        })
    }

    fn task(&self) -> Result<(Task, Option<Utility>), Stop> {
        let own = self.world.tasks().first();
        let column = |condition: Option<ConditionId>| match condition {
            Some(condition) => self.states.column(self.world, condition),
            None => Ok(vec![false; self.states.len()]),
        };
        let (reach, avoid) = own.map_or((None, None), |task| (task.reach, task.avoid));
        let standing = column(avoid)?.into_iter().zip(column(reach)?).map(|both| match both {
            (true, _) => Standing::Lost,
            (_, true) => Standing::Won,
            _ => Standing::Open,
        });
        let steps = |steps: Option<u64>| match steps.map(u32::try_from) {
            Some(Ok(u32::MAX) | Err(_)) => {
                let message = "a deadline or a horizon is over four thousand million steps";
                Err(Stop::Fault(Fault(Diagnostic::error(Span::default(), message))))
            }
            fitted => Ok(fitted.and_then(Result::ok)),
        };
        let utility = |horizon| {
            let rewards: Vec<_> = self.states.rewards(self.world)?.into_iter().map(Some).collect();
            in_one_unit(&rewards, "rewards").map(|(reward, denominator)| Utility {
                reward,
                denominator,
                horizon,
            })
        };
        let kind = if reach.is_some() { Kind::Reach } else { Kind::Keep };
        let task = Task {
            kind,
            standing: standing.collect(),
            deadline: steps(own.and_then(|it| it.deadline))?,
        };
        Ok((task, steps(own.and_then(|it| it.horizon))?.map(utility).transpose()?))
    }

    fn controller(&self, id: ControllerId, body: BodyId) -> Result<Controller, Stop> {
        let (names, mut engine, mut rules) =
            (self.world.memories(id), self.world.engine(), Vec::new());
        self.budget.afford(size_of::<Rule>() * names.len() * self.percepts(body).len())?;
        for memory in 0..names.len() as Id {
            for percept in self.percepts(body) {
                if percept % 4096 == 0 {
                    self.budget.check()?;
                }
                let (command, next) =
                    engine.decide(id, body, memory as usize, self.percept(percept).1)?;
                rules.push(Rule { memory, percept, command: command as Id, next: next as Id });
            }
        }
        Ok(Controller::new(0, rules, names.to_vec()))
    }

    fn agent(&self, agent: &polya_world::Agent, believed: &Lists) -> Result<Agent, Stop> {
        let (world, body) = (self.world, agent.body);
        let mind = |mind| -> Result<Mind, Stop> {
            let (mut project, mut engine, states) =
                (Lists::default(), world.engine(), 0..self.states.len() as Id);
            for state in states.clone() {
                self.budget.check()?;
                for (_, step) in &world.bodies()[body.index()].commands {
                    let all = engine.project(mind, self.states.state(state), *step)?;
                    let number = |state: &Vec<u64>| {
                        self.states.find(state).expect("beliefs are explored too")
                    };
                    project.push_set(&mut all.iter().map(number).collect());
                }
            }
            let (first, mut plans) = (self.percepts(body).start, Numbering::default());
            let interpret =
                states.map(|state| believed.get(state).iter().map(move |id| first + id)).collect();
            let memories = 0..world.memories(agent.controller).len();
            let holds = memories
                .map(|memory| plans.insert_full(world.holds(agent, memory)).0 as Id)
                .collect();
            let plan = |&id| Ok((world.controller_name(id).into(), self.controller(id, body)?));
            Ok(Mind {
                project,
                interpret,
                plans: plans.iter().map(plan).collect::<Result<_, Stop>>()?,
                holds,
            })
        };
        let (controller, mind) =
            (self.controller(agent.controller, body)?, agent.mind.map(mind).transpose()?);
        Ok(Agent {
            name: agent.name.clone(),
            body: body.index(),
            controller,
            mind,
            attitudes: None,
        })
    }

    /// Of a plain space, by state: an operator that applies and changes nothing.
    pub fn stays(&self, system: &System) -> Result<Vec<Option<Id>>, Stop> {
        let (mut engine, luck, mut scratch) =
            (self.world.engine(), self.world.luck().assumed(), Vec::new());
        let stay = |state: Id| {
            self.budget.check()?;
            for step in
                (1..system.moves.len() as Id).filter(|&m| system.after_move(state, m)[0] == state)
            {
                self.states.state(state).clone_into(&mut scratch);
                if engine.next(&mut scratch, MoveId(step), &luck)?.outcome == Outcome::Done {
                    return Ok(Some(step));
                }
            }
            Ok(None)
        };
        (0..system.states.count as Id).map(stay).collect()
    }

    /// The name of a new agent with this controller, and the text of the world with that agent in it.
    pub fn with_agent(&self, name: &str, body: usize, controller: &Controller) -> (String, String) {
        let row = |rule: &Rule| Row {
            memory: rule.memory as usize,
            percept: self.percept(rule.percept).1.to_vec(),
            command: rule.command as usize,
            next: rule.next as usize,
        };
        let rows: Vec<Row> = controller.rules().iter().map(row).collect();
        let model = self.world.with_controller(name, BodyId::new(body), &rows);
        (
            model.world.agents.last().map_or(name, |agent| &agent.name).into(),
            polya_notation::print(&model),
        )
    }
}
