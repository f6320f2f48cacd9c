//! Soar's command language: the commands that load, set up, run and inspect an agent.

mod aliases;
mod arguments;
mod elements;
mod explain;
mod files;
mod find;
mod help;
mod matches;
mod memories;
mod modules;
mod preferences;
mod print;
mod productions;
mod run;
mod setup;
mod stats;
mod summary;
mod trace;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polya_base::typed::untitled;
use polya_base::{Diagnostic, Sources, Span};
use rustc_hash::FxHashMap;

use crate::agent::Agent;
use crate::guard::Guard;
use crate::host::Host;
use crate::limits;
use crate::rule::{RuleId, RuleRef};
use crate::stop::{Overrun, Stop};
use crate::syntax::{Fault, Script};
use arguments::Arguments;

/// The commands that failed. The others were carried out.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Error {
    /// At least one.
    #[doc(hidden)]
    pub diagnostics: Vec<Diagnostic>,
    #[doc(hidden)]
    pub sources: Sources,
    /// Set if the budget ran out.
    #[doc(hidden)]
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
    /// The number of the derivation that `explain` is about.
    explaining: u64,
    /// Commands within commands.
    nesting: usize,
    pub places: FxHashMap<RuleId, (RuleRef, Arc<str>, usize)>,
    pub duplicates: u64,
    /// Rules defined so far; and by the time that their attributes were last checked.
    pub defined: u64,
    pub checked: u64,
    pub exited: bool,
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
    /// Someone is reading along: replies go to the host as they come.
    converses: bool,
    /// The file and line of the command under way.
    place: Option<(Arc<str>, usize)>,
}

type Done = Result<(), Fault>;
type Handler = fn(&mut Session, &mut Arguments) -> Done;

const NO_SML: &str = "this needs SML, which is out of polya's scope: it opens no socket and loads \
    no library. A Rust program can be an agent's environment, through `polya::soar::Host`";

const COMMANDS: &[(&str, Handler)] = &[
    ("alias", |s, a| s.alias(a)),
    ("cd", |s, a| s.change_folder(a)),
    ("chunk", |s, a| s.chunk(a)),
    ("debug", |s, a| s.debug(a)),
    ("decide", |s, a| s.decide(a)),
    ("dirs", |s, _| s.show_folders(usize::MAX)),
    ("echo", |s, a| s.echo(a)),
    ("epmem", |s, a| s.episodic(a)),
    ("exit", |s, _| s.exit()),
    ("explain", |s, a| s.explain(a)),
    ("gp", |s, a| s.generate(a)),
    ("help", |s, a| s.help(a)),
    ("learn", |s, a| s.learn(a)),
    ("load", |s, a| s.load(a)),
    ("ls", |s, a| s.list_folder(a)),
    ("output", |s, a| s.output(a)),
    ("popd", |s, a| s.pop_folder(a)),
    ("preferences", |s, a| s.preferences(a)),
    ("print", |s, a| s.print(a)),
    ("production", |s, a| s.production(a)),
    ("pushd", |s, a| s.push_folder(a)),
    ("pwd", |s, _| s.show_folders(0)),
    ("rl", |s, a| s.reinforcement(a)),
    ("run", |s, a| s.run(a)),
    ("save", |s, a| s.save(a)),
    ("smem", |s, a| s.semantic(a)),
    ("sml", |_, a| Err(a.fault(NO_SML))),
    ("soar", |s, a| s.soar(a)),
    ("sp", |s, a| s.define(a)),
    ("stats", |s, a| s.stats(a)),
    ("svs", |s, a| s.svs(a)),
    ("trace", |s, a| s.trace(a)),
    ("visualize", |s, a| {
        s.warnings.push(a.fault("polya draws nothing: try `print --tree`, or `explain`"));
        setup::IGNORED(s, a)
    }),
    ("wm", |s, a| s.working_memory(a)),
];

impl Agent {
    /// Carries out commands, and returns what they print.
    pub fn execute(&mut self, commands: &str, host: &mut dyn Host) -> Result<String, Error> {
        self.session(None, commands, host, false)
    }

    /// Carries out the commands of a file that has been read. Other files are found beside `path`.
    pub fn load(&mut self, path: &Path, text: &str, host: &mut dyn Host) -> Result<String, Error> {
        self.session(Some(path), text, host, false)
    }

    pub(crate) fn session(
        &mut self,
        path: Option<&Path>,
        text: &str,
        host: &mut dyn Host,
        converses: bool,
    ) -> Result<String, Error> {
        let mut guard = Guard::new(host);
        let mut session = Session::new(self, &mut guard, converses);
        match path {
            Some(path) => session.file(path.into(), text),
            None => session.script("command", text),
        }
        let Session { reply, mut error, .. } = session;
        if let Some(failure) = guard.failure.filter(|_| error.diagnostics.is_empty()) {
            let start = Span::new(error.sources.add("command", text), 0..0);
            error.diagnostics.push(Diagnostic::error(start, failure));
        }
        if error.diagnostics.is_empty() { Ok(reply) } else { Err(error) }
    }

    pub(crate) fn continuations(
        &mut self,
        before: &str,
        start: &str,
        host: &mut dyn Host,
    ) -> Vec<String> {
        let Ok(words) = Script::new(before).next().unwrap_or(Ok(Vec::new())) else {
            return Vec::new();
        };
        Session::new(self, host, false).continuations(Arguments::new(words), start)
    }
}

impl<'a> Session<'a> {
    fn new(agent: &'a mut Agent, host: &'a mut dyn Host, converses: bool) -> Self {
        let (reply, error, warnings, abandoned, place) = Default::default();
        Self { agent, host, reply, error, warnings, abandoned, converses, place }
    }

    fn script(&mut self, name: &str, text: &str) {
        let (mut file, shared_name) = (None, Arc::<str>::from(name));
        let in_file = !self.agent.shell.sourcing.is_empty();
        let lines_in = |range: std::ops::Range<usize>| {
            text.as_bytes()
                .get(range)
                .unwrap_or_default()
                .iter()
                .filter(|&&byte: &&u8| byte == b'\n')
                .count()
        };
        // Where the command under way starts.
        let (mut offset, mut line) = (0, 1);
        let is_command = |word: &str| {
            COMMANDS.iter().any(|command| command.0 == word)
                || aliases::built_in().any(|alias| alias.0 == word)
        };
        // An alias of the agent's own may look like a title.
        let may_be_pasted = in_file && self.agent.shell.aliases.is_empty();
        let code = if may_be_pasted { untitled(text, is_command) } else { text.into() };
        for command in Script::new(&code) {
            let outcome = command.and_then(|words| {
                line += lines_in(offset..words[0].range.start);
                offset = words[0].range.start;
                self.place = in_file.then(|| (shared_name.clone(), line));
                self.command(&mut Arguments::new(words))
            });
            for Fault { range, message } in std::mem::take(&mut self.warnings) {
                if self.agent.settings.warnings {
                    let line = line + lines_in(offset..range.start);
                    self.host.warn(&if in_file {
                        format!("{name}:{line}: {message}")
                    } else {
                        message
                    });
                }
            }
            if self.converses && !self.reply.is_empty() {
                let reply = std::mem::take(&mut self.reply);
                self.host.trace(reply.strip_suffix('\n').unwrap_or(&reply));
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

    fn command(&mut self, arguments: &mut Arguments) -> Done {
        if let Err(limit) = self.agent.budget.check() {
            return Err(self.overrun(Stop::Overrun(limit.into()), arguments));
        }
        aliases::expand(arguments, &self.agent.shell.aliases);
        let (name, handler) = COMMANDS[arguments.position("a command", COMMANDS)?];
        if arguments.words().eq(["?"]) || arguments.words().eq(["--help"]) {
            return self.help_on(name);
        }
        let done = handler(self, arguments);
        self.agent.observer.refresh();
        self.agent.observer.flush(self.host);
        done?;
        if arguments.word("").is_ok() {
            self.warnings.push(arguments.fault(format!("`{name}` ignores the words at its end")));
            arguments.rest();
        }
        Ok(())
    }

    /// The rest of a command, as a command of its own.
    fn inner_command(&mut self, arguments: &mut Arguments) -> Done {
        if self.agent.shell.nesting == limits::SOURCE_DEPTH {
            let most = limits::SOURCE_DEPTH;
            return Err(arguments.fault(format!("commands are nested more than {most} deep")));
        }
        self.agent.shell.nesting += 1;
        let done = self.command(arguments);
        self.agent.shell.nesting -= 1;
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

    fn exit(&mut self) -> Done {
        (self.abandoned, self.agent.shell.exited) = (true, true);
        Ok(())
    }

    fn echo(&mut self, arguments: &mut Arguments) -> Done {
        let ends_line = !arguments.accept(&["-n", "--no-newline", "--nonewline"]);
        self.reply += &arguments.rest().join(" ");
        if ends_line { self.say("") } else { Ok(()) }
    }

    fn alias(&mut self, arguments: &mut Arguments) -> Done {
        let removes = arguments.accept(&["-r", "--remove", "-d", "--disable"]);
        let own = &mut self.agent.shell.aliases;
        let name = match arguments.word("the name of the alias") {
            Ok(name) if removes => {
                let removed = own.remove(&*name.text).map(drop);
                return removed.ok_or_else(|| arguments.fault("no such alias has been defined"));
            }
            Ok(name) if !arguments.is_empty() => {
                own.insert(name.text.into_owned(), arguments.rest());
                return Ok(());
            }
            Err(fault) if removes => return Err(fault),
            name => name.ok().map(|name| name.text),
        };
        let mut all: BTreeMap<_, _> = aliases::built_in().map(|(a, b)| (a, b.to_owned())).collect();
        all.extend(own.iter().map(|(alias, words)| (&**alias, words.join(" "))));
        all.retain(|alias, _| name.as_ref().is_none_or(|name| name == alias));
        self.reply.extend(all.iter().map(|(alias, words)| format!("{alias:<26}{words}\n")));
        if all.is_empty() { Err(arguments.fault("there is no such alias")) } else { Ok(()) }
    }
}
