//! The program, as a user runs it.

mod act;
mod agent;
mod agentspeak;
mod as_typed;
mod assess;
mod bad_input;
mod batch;
mod check;
mod config;
mod eaters;
#[cfg(unix)]
mod environment;
mod eval;
mod fixed;
mod fmt;
mod graph;
mod hierarchy;
#[cfg(feature = "mcp")]
mod mcp;
mod page;
mod pddl;
mod process;
mod public;
mod reuse;
mod script;
#[cfg(feature = "serve")]
mod serve;
mod soar;
mod solve;
mod stored;
mod talk;
mod text;
mod validate;
mod worlds;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub const JUGS: &str = r#"use "jugs"
problem film: jugs {
  Jug = [small, large]
  capacity = {small: 3 gallon, large: 5 gallon}
  target = 4 gallon
}
"#;

pub const ENDLESS: &str =
    "space up { state n: int = 0; operator go(by: [-2, 2]) { n += by }; goal n == 7 }";

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A folder to run in, with no model, no library and no network.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_polya"));
        command.args(arguments).current_dir(self.0.path());
        command.env_remove("POLYA_MODEL").env_remove("POLYA_LIBRARY");
        command.env("XDG_DATA_HOME", self.path("data")).env("XDG_CACHE_HOME", self.path("cache"));
        command.env_remove("POLYA_CONFIG").env("XDG_CONFIG_HOME", self.path("config"));
        command.env("HF_HUB_OFFLINE", "1").env("HF_HUB_CACHE", self.path("no-models"));
        command
    }

    /// Standard output and standard error.
    pub fn text(&self, arguments: &[&str]) -> (String, String) {
        let output = self.command(arguments).output().unwrap();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str], status: &str) -> Value {
        report(&self.command(arguments).arg("--json").output().unwrap(), status)
    }
}

/// The JSON of a run, which must have this status and the exit code that goes with it.
#[track_caller]
pub fn report(output: &Output, status: &str) -> Value {
    let report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(report["status"], status, "{report:#}");
    let codes =
        [&["solved", "ok"][..], &["unsolvable", "failed"], &["error"], &["limit"], &["declined"]];
    assert_eq!(
        output.status.code(),
        codes.iter().position(|row| row.contains(&status)).map(|code| code as i32)
    );
    report
}

#[track_caller]
pub fn mentions(value: &Value, text: &str) {
    assert!(value.to_string().contains(text), "`{text}` is not in {value:#}");
}
