//! Soar's command language: the commands that load, set up, run and inspect an agent.

mod aliases;
mod arguments;
mod inspect;
mod memories;
mod modules;
mod productions;
mod setup;
mod stats;
mod trace;

use std::fmt;
use std::path::{Component, Path, PathBuf};

use polya_base::{Diagnostic, Sources, Span};
use rustc_hash::FxHashMap;

use crate::agent::Agent;
use crate::host::Host;
use crate::limits;
use crate::stop::{Overrun, Stop};
use crate::syntax::{Fault, Script, Word};
use arguments::Arguments;

/// The commands that failed. The others were carried out.
#[derive(Debug, Default)]
pub struct Error {
    /// At least one.
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
    /// Set if the budget ran out.
    pub limit: Option<polya_base::Limit>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> =
            self.diagnostics.iter().map(|one| one.render(&self.sources)).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Error {}

#[derive(Default)]
pub struct Shell {
    folder: PathBuf,
    folders: Vec<PathBuf>,
    /// The files being sourced, outermost first.
    sourcing: Vec<PathBuf>,
    aliases: FxHashMap<String, Vec<String>>,
    pub duplicates: u64,
}

/// One call of [`Agent::execute`].
struct Session<'a> {
    agent: &'a mut Agent,
    host: &'a mut dyn Host,
    reply: String,
    error: Error,
    /// Of the command under way.
    warnings: Vec<Fault>,
    /// Nothing more is to be done.
    abandoned: bool,
}

type Done = Result<(), Fault>;
type Handler = fn(&mut Session, &mut Arguments) -> Done;

const COMMANDS: &[(&str, Handler)] = &[
    ("alias", |s, a| s.alias(a)),
    ("cd", |s, a| s.change_folder(a)),
    ("chunk", |s, a| s.chunk(a)),
    ("decide", |s, a| s.decide(a)),
    ("echo", |s, a| s.echo(a)),
    ("epmem", |s, a| s.episodic(a)),
    ("explain", |s, a| s.explain(a)),
    ("gp", |s, a| s.generate(a)),
    ("learn", |s, a| s.learn(a)),
    ("load", |s, a| s.load(a)),
    ("output", |s, a| s.output(a)),
    ("popd", |s, a| s.pop_folder(a)),
    ("preferences", |s, a| s.preferences(a)),
    ("print", |s, a| s.print(a)),
    ("production", |s, a| s.production(a)),
    ("pushd", |s, a| s.push_folder(a)),
    ("pwd", |s, _| s.say(s.agent.shell.folder.join(".").display())),
    ("rl", |s, a| s.reinforcement(a)),
    ("run", |s, a| s.run(a)),
    ("smem", |s, a| s.semantic(a)),
    ("soar", |s, a| s.soar(a)),
    ("sp", |s, a| s.define(a)),
    ("stats", |s, a| s.stats(a)),
    ("svs", |s, a| s.svs(a)),
    ("trace", |s, a| s.trace(a)),
    ("wm", |s, a| s.working_memory(a)),
];

impl Agent {
    /// Carries out commands, and returns what they print.
    pub fn execute(&mut self, commands: &str, host: &mut dyn Host) -> Result<String, Error> {
        self.session(host, |session| session.script("command", commands))
    }

    /// Carries out the commands of a file that has been read. Other files are found beside `path`.
    pub fn load(&mut self, path: &Path, text: &str, host: &mut dyn Host) -> Result<String, Error> {
        self.session(host, |session| session.file(path.into(), text))
    }

    fn session(
        &mut self,
        host: &mut dyn Host,
        work: impl FnOnce(&mut Session),
    ) -> Result<String, Error> {
        let (reply, error, warnings, abandoned) = Default::default();
        let mut session = Session { agent: self, host, reply, error, warnings, abandoned };
        work(&mut session);
        if session.error.diagnostics.is_empty() { Ok(session.reply) } else { Err(session.error) }
    }
}

/// Without `.` and `..` where they can be worked out.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

impl Session<'_> {
    fn script(&mut self, name: &str, text: &str) {
        let mut file = None;
        // Where the last warning was, so that many warnings need one pass over the text.
        let (mut offset, mut line) = (0, 1);
        for command in Script::new(text) {
            let outcome = command.and_then(|words| self.command(words));
            for warning in std::mem::take(&mut self.warnings) {
                let start = warning.range.start.min(text.len());
                if start < offset {
                    (offset, line) = (0, 1);
                }
                line +=
                    text.as_bytes()[offset..start].iter().filter(|&&byte| byte == b'\n').count();
                offset = start;
                if self.agent.settings.warnings {
                    self.host.warn(&format!("{name}:{line}: {}", warning.message));
                }
            }
            if let Err(Fault { range, message }) = outcome {
                let file = *file.get_or_insert_with(|| self.error.sources.add(name, text));
                self.error.diagnostics.push(Diagnostic::error(Span::new(file, range), message));
                self.abandoned |= self.error.diagnostics.len() >= polya_base::limits::ERRORS;
            }
            if self.abandoned {
                return;
            }
        }
    }

    fn command(&mut self, words: Vec<Word>) -> Done {
        let mut arguments = Arguments::new(words);
        if let Err(limit) = self.agent.budget.check() {
            return Err(self.overrun(Stop::Overrun(limit.into()), &arguments));
        }
        aliases::expand(&mut arguments, &self.agent.shell.aliases);
        let handler = arguments.choice("a command", COMMANDS)?;
        let done = handler(self, &mut arguments);
        self.agent.observer.refresh();
        self.agent.observer.flush(self.host);
        done
    }

    fn overrun(&mut self, stop: Stop, arguments: &Arguments) -> Fault {
        self.abandoned = true;
        if let Stop::Overrun(Overrun::Budget(limit)) = stop {
            self.error.limit = Some(limit);
        }
        arguments.fault(stop)
    }

    fn say(&mut self, line: impl fmt::Display) -> Done {
        self.reply += &format!("{line}\n");
        Ok(())
    }

    /// Rules call commands through `cmd`, in the middle of a wave.
    fn only_between_runs(&self, arguments: &Arguments) -> Done {
        if self.agent.cycle.running {
            Err(arguments.fault("this cannot be done while the agent runs"))
        } else {
            Ok(())
        }
    }

    fn resolve(&self, word: &str) -> PathBuf {
        tidy(&self.agent.shell.folder.join(word.replace('\\', "/")))
    }

    fn load(&mut self, arguments: &mut Arguments) -> Done {
        if arguments.choice(
            "what to load",
            &[("file", true), ("rete-network", false), ("percepts", false), ("library", false)],
        )? {
            return self.source(arguments);
        }
        Err(arguments.fault("polya loads only files of commands"))
    }

    fn source(&mut self, arguments: &mut Arguments) -> Done {
        while arguments.option().is_some() {}
        let path = self.resolve(&arguments.word("the name of a file")?.text);
        let sourcing = &self.agent.shell.sourcing;
        let trouble = match sourcing.len() {
            _ if sourcing.contains(&path) => format!("{} sources itself", path.display()),
            limits::SOURCE_DEPTH => {
                format!("files source one another more than {} deep", limits::SOURCE_DEPTH)
            }
            _ => {
                let text = self.host.read(&path).map_err(|why| arguments.fault(why))?;
                self.file(path, &text);
                return Ok(());
            }
        };
        self.abandoned = true;
        Err(arguments.fault(trouble))
    }

    fn file(&mut self, path: PathBuf, text: &str) {
        let shell = &mut self.agent.shell;
        let folder = std::mem::replace(&mut shell.folder, path.parent().unwrap_or(&path).into());
        let pushed = shell.folders.len();
        shell.sourcing.push(tidy(&path));
        self.script(&path.display().to_string(), text);
        let shell = &mut self.agent.shell;
        shell.sourcing.pop();
        shell.folders.truncate(pushed);
        shell.folder = folder;
    }

    fn change_folder(&mut self, arguments: &mut Arguments) -> Done {
        self.agent.shell.folder = self.resolve(&arguments.word("a folder")?.text);
        Ok(())
    }

    fn push_folder(&mut self, arguments: &mut Arguments) -> Done {
        self.agent.shell.folders.push(self.agent.shell.folder.clone());
        self.change_folder(arguments)
    }

    fn pop_folder(&mut self, arguments: &mut Arguments) -> Done {
        self.agent.shell.folder =
            self.agent.shell.folders.pop().ok_or_else(|| arguments.fault("no `pushd` is open"))?;
        Ok(())
    }

    fn echo(&mut self, arguments: &mut Arguments) -> Done {
        let ends_line = !arguments.accept(&["-n", "--no-newline", "--nonewline"]);
        self.reply += &arguments.rest().join(" ");
        if ends_line { self.say("") } else { Ok(()) }
    }

    fn alias(&mut self, arguments: &mut Arguments) -> Done {
        let removes = arguments.accept(&["-r", "--remove", "-d", "--disable"]);
        let name = arguments.word("the name of the alias")?.text.into_owned();
        if removes {
            self.agent.shell.aliases.remove(&name);
        } else if !arguments.is_empty() {
            self.agent.shell.aliases.insert(name, arguments.rest());
        }
        Ok(())
    }

    fn run(&mut self, arguments: &mut Arguments) -> Done {
        use crate::cycle::Length;
        self.only_between_runs(arguments)?;
        let (mut unit, mut count) = (None::<fn(u64) -> Length>, None);
        while !arguments.is_empty() {
            match arguments.option().as_deref() {
                Some("d" | "decision") => unit = Some(Length::Decisions),
                Some("p" | "phase") => unit = Some(Length::Phases),
                Some("e" | "elaboration") => unit = Some(Length::Elaborations),
                Some("s" | "self" | "f" | "forever") => {}
                Some(_) => {
                    return Err(arguments.fault("expected --decision, --phase or --elaboration"));
                }
                None => count = Some(arguments.number("how far to run")?),
            }
        }
        let length = match (unit, count) {
            (None, None) => Length::Forever,
            _ => unit.unwrap_or(Length::Decisions)(count.unwrap_or(1)),
        };
        match self.agent.run(length, self.host) {
            Stop::Finished => Ok(()),
            stop @ Stop::Overrun(_) => Err(self.overrun(stop, arguments)),
            stop => self.say(format_args!("Stopped: {stop}.")),
        }
    }
}
