//! Writes synthesised controllers as files that `polya act` runs.

use std::collections::HashSet;
use std::path::Path;

use polya_assess::{
    Assessment, Controller, Draw, Evidence, Id, Kind, OfAgent, OfBody, Question, Rule, Standing,
    System,
};

use super::Job;
use crate::files;
use crate::report::Halt;

/// From a name, a body and a controller that starts in memory 0, to an agent's name and its file.
pub type Writer<'a> = &'a dyn Fn(&str, usize, &Controller) -> (String, String);

/// Makes names distinct, after putting `_` for each character that is not `allowed`.
fn renamer(allowed: fn(char) -> bool) -> impl FnMut(&str) -> String {
    let mut taken = HashSet::new();
    move |name| {
        let mut name = name.replace(|c| !allowed(c), "_");
        while name.is_empty() || !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        name
    }
}

fn from_zero(controller: &Controller) -> Controller {
    let start = controller.start;
    let swap = |memory| {
        if memory == start {
            0
        } else if memory == 0 {
            start
        } else {
            memory
        }
    };
    let rule = |&rule: &Rule| Rule { memory: swap(rule.memory), next: swap(rule.next), ..rule };
    Controller::new(0, controller.rules().iter().map(rule).collect(), Vec::new())
}

impl Job<'_> {
    pub(super) fn write(&mut self, path: &Path, text: &str) -> Result<(), Halt> {
        self.input.refuse_to_replace(path, self.options)?;
        files::write(path, text).map_err(Halt::error)?;
        self.report.files.push(path.display().to_string());
        Ok(())
    }

    pub(super) fn save(
        &mut self,
        all: &Assessment,
        folder: &Path,
        writer: Writer,
    ) -> Result<(), Halt> {
        let bodies = all.system.bodies.iter().enumerate().flat_map(|(at, body)| {
            [("winning", OfBody::Perceptive), ("best", OfBody::ExpectedPerceptiveness)]
                .map(|(kind, property)| (kind, &body.name, at, Question::Body(property, at)))
        });
        let agents = all.system.agents.iter().enumerate().map(|(at, agent)| {
            ("least", &agent.name, agent.body, Question::Agent(OfAgent::MinMemory, at))
        });
        files::make_folder(folder).map_err(Halt::error)?;
        let (mut rename, before) =
            (renamer(|c| c.is_ascii_alphanumeric()), self.report.files.len());
        for (kind, owner, body, question) in bodies.chain(agents) {
            if let Some(Evidence::Controller { controller, .. }) =
                all.known(question).as_ref().map(|a| &a.evidence)
            {
                let name = rename(&format!("{kind}_{owner}"));
                let (agent, text) = writer(&name, body, &from_zero(controller));
                let path = folder.join(name + ".space");
                self.write(&path, &text)?;
                self.report
                    .hints
                    .push(format!("Saved: polya act {} --agent {agent}", path.display()));
            }
        }
        if self.report.files.len() == before {
            self.report.hints.push("No controller was found to save.".into());
        }
        Ok(())
    }
}

fn quoted(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut rename = renamer(|c| !c.is_control() && !"\"\\{}".contains(c));
    names.map(|name| format!("\"{}\"", rename(&name))).collect()
}

fn list(items: impl Iterator<Item = impl AsRef<str>>) -> String {
    format!("[{}]", items.map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", "))
}

/// A JSON table's world in the notation, with one body and one agent.
pub fn table_as_space(system: &System, name: &str, body: usize, controller: &Controller) -> String {
    let (body, ids) = (&system.bodies[body], 0..system.states.count as Id);
    let (states, moves) =
        (quoted(ids.clone().map(|s| system.states.of(s))), quoted(system.moves.iter().cloned()));
    let percepts =
        quoted((0..system.percepts.count as Id).map(|percept| system.percepts.of(percept)));
    let named = |names: &[String], ids: &[Id]| list(ids.iter().map(|&id| &names[id as usize]));
    let weights = |pairs: Vec<(&String, u64)>| {
        pairs
            .iter()
            .map(|(name, weight)| format!("{name}: {weight}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let draw = |keyword: &str, ty: &str, draws: &[Draw]| {
        let names = quoted(draws.iter().map(|draw| draw.name.clone()));
        let weights = weights(names.iter().zip(draws.iter().map(|draw| draw.weight)).collect());
        format!("type {ty} = {}\n  {keyword}: {ty} = {{{weights}}}", list(names.iter()))
    };
    let rows = |row: &dyn Fn(Id) -> String| {
        let rows =
            ids.clone().map(|state| format!("    {}: {},\n", states[state as usize], row(state)));
        format!("{{\n{}  }}", rows.collect::<String>())
    };
    let successors =
        |state| list((0..moves.len() as Id).map(|m| named(&states, system.after_move(state, m))));
    let is_in = |standing| {
        let members: Vec<Id> =
            ids.clone().filter(|&state| system.standing(state) == standing).collect();
        if members.is_empty() {
            "False".into()
        } else {
            format!("the_state in {}", named(&states, &members))
        }
    };
    let mut task = vec![format!("keep not ({})", is_in(Standing::Lost))];
    task.extend(
        (system.task.kind == Kind::Reach).then(|| format!("reach {}", is_in(Standing::Won))),
    );
    task.extend(system.task.deadline.map(|steps| format!("deadline {steps}")));
    task.extend(system.utility.iter().map(|utility| format!("horizon {}", utility.horizon)));
    let make = |command: Id| format!("make({})", moves[body.effects[command as usize].1 as usize]);
    let starts = weights(
        system.init.iter().map(|&(state, weight)| (&states[state as usize], weight)).collect(),
    );
    let mut lines = vec![
        format!("type State = {}", list(states.iter())),
        format!("type Move = {}", list(moves.iter())),
        format!("type Percept = {}", list(percepts.iter())),
        draw("chance the_luck", "Luck", &system.luck),
        draw("noise the_noise", "Noise", &system.noise),
        format!("given successor_of[State, Move, Luck]: State = {}", rows(&successors)),
        format!(
            "given look_of[State, Noise]: Percept = {}",
            rows(&|s| named(&percepts, system.seen(body, s)))
        ),
        format!("state the_state: State = one of {{{starts}}}"),
        "operator make(the_move: Move) { the_state = successor_of[the_state, the_move, the_luck] }"
            .into(),
        "sensor the_percept: Percept = look_of[the_state, the_noise]".into(),
    ];
    if let Some(utility) = &system.utility {
        let rewards = rows(&|state| utility.reward[state as usize].to_string());
        lines.extend([
            format!("given reward_of[State]: int = {rewards}"),
            "reward reward_of[the_state]".into(),
        ]);
    }
    let commands = body.commands().map(make).collect::<Vec<_>>().join(", ");
    let memories =
        (0..controller.memories()).map(|at| format!("m{at}")).collect::<Vec<_>>().join(", ");
    lines.push(format!("task the_task {{ {} }}", task.join("; ")));
    lines.push(format!(
        "body the_body {{ command null = {}; commands {commands} }}",
        make(body.null())
    ));
    lines.push(format!("controller {name} {{\n    memory {memories}"));
    lines.extend(controller.rules().iter().map(|&Rule { memory, percept, command, next }| {
        let (percept, command) = (&percepts[percept as usize], make(command));
        format!("  in m{memory} when the_percept == {percept} do {command} then m{next}")
    }));
    lines.push(format!("}}\n  agent {name} {{ body the_body; controller {name} }}"));
    format!("problem saved {{\n  {}\n}}\n", lines.join("\n  "))
}
