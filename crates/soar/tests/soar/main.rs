//! The kernel, through its public interface.

mod bad_input;
mod commands;
mod examples;
mod language;
mod learning;
mod links;
mod memories;
mod modules;
mod observing;
mod scale;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use polya_base::Budget;
use polya_soar::{Agent, Decision, Host, Length, Stop};

#[derive(Default)]
pub struct Record {
    pub text: String,
    pub selections: Vec<String>,
    pub warnings: Vec<String>,
    pub trace: Vec<String>,
    /// The files that were saved, by name.
    pub saved: HashMap<PathBuf, String>,
}

impl Host for Record {
    fn read(&mut self, path: &Path) -> Result<String, String> {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("agents").join(path);
        std::fs::read_to_string(path).map_err(|error| error.to_string())
    }

    fn write(&mut self, text: &str) {
        self.text += text;
    }

    fn save(&mut self, path: &Path, text: &str, append: bool) -> Result<(), String> {
        let old = self.saved.remove(path).filter(|_| append);
        self.saved.insert(path.into(), old.unwrap_or_default() + text);
        Ok(())
    }

    fn trace(&mut self, line: &str) {
        self.trace.push(line.into());
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(message.into());
    }

    fn follows_decisions(&self) -> bool {
        true
    }

    fn decided(&mut self, decision: Decision<'_>) {
        self.selections.push(match decision {
            Decision::Operator(name) => name.unwrap_or("?").into(),
            Decision::Impasse(impasse) => impasse.to_string(),
        });
    }
}

pub fn load(commands: &str) -> Agent {
    let mut agent = Agent::new(Budget::default());
    agent.execute(commands, &mut Record::default()).unwrap_or_else(|error| panic!("{error}"));
    agent
}

pub fn run(agent: &mut Agent, decisions: u64) -> (Stop, Record) {
    let mut record = Record::default();
    (agent.run(Length::Decisions(decisions), &mut record), record)
}

/// What a command prints, on one line.
pub fn ask(agent: &mut Agent, command: &str) -> String {
    agent.execute(command, &mut ()).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}
