//! Decides the properties of a system, and lays them out.

use polya_assess::{
    Assessment, Controller, Evidence, Order, Question, Survey, System, Tape, Value, svg, words,
    write_controller,
};
use polya_base::{Budget, count};
use polya_logic::Numbering;
use serde_json::json;

use super::report::Table;
use super::save::Writer;
use super::{Finding, Job};
use crate::report::Halt;

/// A tape or a controller with more entries than this is given only in words.
const ENTRIES: usize = 10_000;
/// A fraction with more characters than this is rounded in the table.
const DIGITS: usize = 12;

impl Job<'_> {
    pub(super) fn decide(
        &mut self,
        system: &System,
        budget: &Budget,
        writer: Writer,
    ) -> Result<(), Halt> {
        let (states, agents) = (system.states.count as u64, system.agents.len() as u64);
        self.outcome.message =
            format!("Assessed {} and {}.", count(states, "state"), count(agents, "agent"));
        if !self.request.asks_properties() {
            return Ok(());
        }
        let survey = Survey::new(system, &self.request.only).map_err(Halt::error)?;
        let (all, questions) = (Assessment::new(system, budget), survey.questions(system));
        all.settle(&questions);
        let report = &mut *self.report;
        report.doubts.extend(survey.idle.iter().map(|name| {
            format!("Nothing here has `{name}`, which needs an agent, a mind or a horizon that is not given.")
        }));
        (report.task, report.at_least_as) =
            (Survey::values(&all, &survey.task), survey.at_least_as(&all));
        (report.agents, report.bodies) = (survey.of_agents(&all), survey.of_bodies(&all));
        let mut grounds = Vec::new();
        for (at, agent) in system.agents.iter().enumerate() {
            let (words, questions) = words::diagnosis(&all, at);
            report
                .diagnosis
                .extend((!words.is_empty()).then(|| (agent.name.clone(), words.into())));
            grounds.extend(questions);
        }
        report.tables = [properties(&all, &survey), classes(&all, &survey)].into();
        if agents > 1 && !survey.orders.is_empty() {
            report.tables.extend([comparison(&all, &survey), chains(&all, &survey)]);
        }
        let in_order: Numbering<&Question> = grounds.iter().chain(&questions).collect();
        for &question in in_order {
            let is_wanted = self.request.explain || grounds.contains(&question);
            if is_wanted || all.answer(question).is_err() {
                let finding = self.finding(&all, question);
                self.report.evidence.push(finding);
            }
        }
        if let Some(path) = &self.request.picture {
            self.write(path, &svg(&survey.diagrams(&all)))?;
            self.report.hints.push(format!("The orders are drawn in {}.", path.display()));
        }
        self.request.save.as_ref().map_or(Ok(()), |folder| self.save(&all, folder, writer))
    }

    fn finding(&mut self, all: &Assessment, question: Question) -> Finding {
        let (system, value) = (all.system, Survey::value(all, question));
        let (subject, property) = words::title(system, question);
        let heading = format!("{subject}: {property}");
        let finding = Finding { subject, property, value, heading, ..Finding::default() };
        let answer = match all.answer(question) {
            Ok(answer) => answer,
            Err(limit) => return Finding { words: self.unknown(limit), ..finding },
        };
        let tape = |tape: &Tape| {
            let draws = |&(noise, luck): &(u32, u32)| json!({"noise": system.noise[noise as usize].name, "luck": system.luck[luck as usize].name});
            let steps: Vec<_> = tape.steps.iter().take(ENTRIES + 1).map(draws).collect();
            let start = system.states.of(tape.start);
            (steps.len() <= ENTRIES)
                .then(|| json!({"start": start, "steps": steps, "repeats_from": tape.repeats_from}))
        };
        let table = |body: usize, controller: &Controller, exact| {
            let percepts = if exact { system.states.count } else { system.percepts.count };
            let is_small = controller.memories() * percepts <= ENTRIES;
            is_small.then(|| write_controller(system, &system.bodies[body], controller, exact))
        };
        let (tape, controller) = match (&answer.evidence, question) {
            (Evidence::LosingRun(it) | Evidence::Behind { tape: it, .. }, _) => (tape(it), None),
            (Evidence::Change(change), _) => (tape(&change.tape), None),
            (Evidence::Controller { controller, exact }, Question::Body(_, body)) => {
                (None, table(body, controller, *exact))
            }
            (Evidence::Controller { controller, .. }, Question::Agent(_, agent)) => {
                (None, table(system.agents[agent].body, controller, false))
            }
            (Evidence::Unmatched(controller), Question::AtLeast(order, _, body)) => {
                (None, table(body, controller, order == Order::Capable))
            }
            _ => (None, None),
        };
        let heading = words::statement(system, question, &answer.value);
        Finding {
            words: words::evidence(all, question, &answer),
            tape,
            controller,
            heading,
            ..finding
        }
    }
}

fn cell(all: &Assessment, question: Question) -> String {
    match all.answer(question).as_ref().map(|answer| &answer.value) {
        Err(_) => "unknown".into(),
        Ok(Value::Truth(truth)) => if *truth { "yes" } else { "no" }.into(),
        Ok(Value::Count(number)) => number.to_string(),
        Ok(Value::Fraction(it)) if it.to_string().len() > DIGITS => format!("~{}", it.decimal()),
        Ok(Value::Fraction(it)) => it.to_string(),
        Ok(Value::Starts(plans)) => {
            let starts = all.system.init.len();
            plans
                .iter()
                .map(|wins| format!("{} of {starts}", wins.len()))
                .collect::<Vec<_>>()
                .join(", ")
        }
    }
}

/// A row for each property, and a column for each agent and for each body that no agent has.
fn properties(all: &Assessment, survey: &Survey) -> Table {
    let title = "Properties";
    let agents = all.system.agents.iter().map(|agent| agent.name.clone()).zip(&survey.agents);
    let bodies =
        all.system.bodies.iter().map(|body| format!("body {}", body.name)).zip(&survey.bodies);
    let columns: Vec<_> = agents.chain(bodies).filter(|column| !column.1.is_empty()).collect();
    let Some(fullest) = columns.iter().map(|column| column.1).max_by_key(|all| all.len()) else {
        return Table { title, rows: Vec::new() };
    };
    let mut rows =
        vec![[String::new()].into_iter().chain(columns.iter().map(|c| c.0.clone())).collect()];
    for (name, _) in fullest {
        let asked = columns.iter().map(|column| column.1.iter().find(|named| named.0 == *name));
        let cells = asked.map(|named| named.map_or("-".into(), |named| cell(all, named.1)));
        rows.push([name.replace('_', " ")].into_iter().chain(cells).collect());
    }
    Table { title, rows }
}

fn classes(all: &Assessment, survey: &Survey) -> Table {
    let class = |&(name, question): &(&str, Question)| match all.answer(question) {
        Ok(answer) => {
            format!("{}{}", if answer.holds() { "" } else { "not " }, name.replace('_', "-"))
        }
        Err(_) => format!("perhaps {}", name.replace('_', "-")),
    };
    let classes = polya_base::join_and(survey.task.iter().map(class));
    let sentence = (!classes.is_empty()).then(|| vec![format!("The task is {classes}.")]);
    Table { title: "The task", rows: sentence.into_iter().collect() }
}

/// A row for each pair of agents, and a column for each order that applies to some agent.
fn comparison(all: &Assessment, survey: &Survey) -> Table {
    let tables = survey.orders.iter().map(|&order| (order.name(), Survey::table(all, order)));
    let tables: Vec<_> =
        tables.filter(|it| it.1.iter().flatten().any(|&holds| holds != Some(false))).collect();
    let mut rows =
        vec![[""].into_iter().chain(tables.iter().map(|it| it.0)).map(String::from).collect()];
    for (a, first) in all.system.agents.iter().enumerate() {
        for (b, second) in all.system.agents.iter().enumerate().skip(a + 1) {
            let signs = tables.iter().map(|(_, table)| match (table[a][b], table[b][a]) {
                (Some(true), Some(true)) => "equal",
                (Some(true), Some(false)) => "more",
                (Some(false), Some(true)) => "less",
                (Some(false), Some(false)) => "-",
                (Some(true), None) => "at least",
                (None, Some(true)) => "at most",
                _ => "unknown",
            });
            let pair = format!("{} against {}", first.name, second.name);
            rows.push([pair].into_iter().chain(signs.map(String::from)).collect());
        }
    }
    Table { title: "Comparison", rows }
}

fn chains(all: &Assessment, survey: &Survey) -> Table {
    let diagrams = survey.diagrams(all).into_iter().filter(|diagram| !diagram.is_empty());
    let rows: Vec<_> = diagrams.map(|it| vec![it.title.clone(), it.chains().join(";  ")]).collect();
    Table { title: "Orders", rows }
}
