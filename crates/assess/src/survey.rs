//! The questions that one report asks, and their answers as JSON and as diagrams.

use polya_base::closest;
use polya_logic::Numbering;
use serde_json::{Map, Value as Json};

use crate::{Assessment, Diagram, Order, Question, System, Value};

const UNKNOWN: &str = "unknown";
/// Each pair of agents makes eight questions.
const COMPARED: usize = 200;

/// Every name that can be asked for. The last two stand for groups.
const NAMES: &str = "successful capable perceptive reactive reflexive min_memory expected_success \
    expected_perceptiveness expected_capability predictive interpretive predicted_success rational \
    utility_rational sound consistent achievable independent inevitable default_achievable task at_least_as";

type Named = Vec<(&'static str, Question)>;

pub struct Survey {
    pub task: Named,
    /// By agent.
    pub agents: Vec<Named>,
    /// By body; empty for a body that some agent has.
    pub bodies: Vec<Named>,
    pub orders: Vec<Order>,
    /// Names that were asked for, and that the system lacks what it takes to answer.
    pub idle: Vec<String>,
}

impl Survey {
    /// All that the system has what it takes to ask, or `only` the properties of these names.
    pub fn new(system: &System, only: &[String]) -> Result<Survey, String> {
        let only: Vec<String> = only.iter().map(|name| name.trim().replace('-', "_")).collect();
        if let Some(name) = only.iter().find(|name| !NAMES.split(' ').any(|known| known == *name)) {
            return Err(match closest(name, NAMES.split(' ')) {
                Some(near) => format!("There is no property `{name}`. Is `{near}` meant?"),
                None => {
                    format!("There is no property `{name}`, only {}.", NAMES.replace(' ', ", "))
                }
            });
        }
        let wanted = |name: &str| only.is_empty() || only.iter().any(|other| other == name);
        if wanted("at_least_as") && system.agents.len() > COMPARED {
            return Err(format!(
                "At most {COMPARED} agents can be compared. Choose some with --agent, or use --only."
            ));
        }
        let pick = |all: Named| all.into_iter().filter(|named| wanted(named.0)).collect::<Named>();
        let is_spare = |body| !system.agents.iter().any(|agent| agent.body == body);
        let body =
            |body| if is_spare(body) { pick(Question::of_body(system, body)) } else { Vec::new() };
        let orders = Order::ALL.into_iter().map(|named| named.1);
        let applies = |&order: &Order| Question::AtLeast(order, 0, 0).applies(system);
        let task = Question::of_task(system);
        let mut survey = Survey {
            idle: Vec::new(),
            task: if wanted("task") { task } else { pick(task) },
            agents: (0..system.agents.len())
                .map(|at| pick(Question::of_agent(system, at)))
                .collect(),
            bodies: (0..system.bodies.len()).map(body).collect(),
            orders: orders.filter(|_| wanted("at_least_as")).filter(applies).collect(),
        };
        let named = survey.agents.iter().chain(&survey.bodies).chain([&survey.task]).flatten();
        let asked: Vec<&str> = named.map(|named| named.0).chain(["task", "at_least_as"]).collect();
        survey.idle = only.iter().filter(|name| !asked.contains(&name.as_str())).cloned().collect();
        Ok(survey)
    }

    pub fn questions(&self, system: &System) -> Vec<Question> {
        let named = self.agents.iter().chain(&self.bodies).chain([&self.task]).flatten();
        let mut all: Numbering<Question> = named.map(|named| named.1).collect();
        for order in &self.orders {
            for a in 0..system.agents.len() {
                all.extend((0..system.agents.len()).map(|b| order.question(system, a, b)));
            }
        }
        all.into_iter().collect()
    }

    pub fn value(all: &Assessment, question: Question) -> Json {
        let (system, Ok(answer)) = (all.system, all.answer(question)) else {
            return UNKNOWN.into();
        };
        match (&answer.value, question) {
            (Value::Truth(truth), _) => (*truth).into(),
            (Value::Count(count), _) => (*count).into(),
            (Value::Fraction(fraction), _) => fraction.to_string().into(),
            (Value::Starts(starts), Question::Agent(_, agent)) => {
                let plans = system.agents[agent].mind.iter().flat_map(|mind| &mind.plans);
                let names =
                    starts.iter().map(|list| list.iter().map(|&s| system.states.of(s)).collect());
                Json::Object(plans.map(|plan| plan.0.clone()).zip(names).collect())
            }
            (Value::Starts(_), _) => unreachable!("only an agent has plans"),
        }
    }

    pub fn values(all: &Assessment, named: &[(&str, Question)]) -> Map<String, Json> {
        named.iter().map(|&(name, question)| (name.into(), Survey::value(all, question))).collect()
    }

    pub fn of_agents(&self, all: &Assessment) -> Map<String, Json> {
        let agents = all.system.agents.iter().zip(&self.agents);
        agents
            .map(|(agent, named)| (agent.name.clone(), Survey::values(all, named).into()))
            .collect()
    }

    pub fn of_bodies(&self, all: &Assessment) -> Map<String, Json> {
        let bodies = all.system.bodies.iter().zip(&self.bodies).filter(|body| !body.1.is_empty());
        bodies.map(|(body, named)| (body.name.clone(), Survey::values(all, named).into())).collect()
    }

    /// By the first agent and the second, whether the order holds, if that is known.
    pub fn table(all: &Assessment, order: Order) -> Vec<Vec<Option<bool>>> {
        let agents = 0..all.system.agents.len();
        let holds = |a, b| all.answer(order.question(all.system, a, b)).ok().map(|it| it.holds());
        agents.clone().map(|a| agents.clone().map(|b| holds(a, b)).collect()).collect()
    }

    /// The pairs of each order. One unknown pair makes it unknown: a list would seem to deny that pair.
    pub fn at_least_as(&self, all: &Assessment) -> Map<String, Json> {
        let pairs = |order: Order| {
            let mut pairs = Vec::new();
            for (a, row) in all.system.agents.iter().zip(Survey::table(all, order)) {
                for (b, holds) in all.system.agents.iter().zip(row) {
                    pairs.extend(holds?.then(|| vec![a.name.as_str(), b.name.as_str()]));
                }
            }
            pairs.sort_unstable();
            Some(Json::from(pairs))
        };
        self.orders.iter().map(|&o| (o.name().into(), pairs(o).unwrap_or(UNKNOWN.into()))).collect()
    }

    pub fn diagrams(&self, all: &Assessment) -> Vec<Diagram> {
        let names: Vec<&str> = all.system.agents.iter().map(|agent| agent.name.as_str()).collect();
        let diagram =
            |&order: &Order| Diagram::new(order.name(), &names, &Survey::table(all, order));
        self.orders.iter().map(diagram).collect()
    }
}
