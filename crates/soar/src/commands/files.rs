//! Commands on files and folders, all of which go through the host.

use std::path::{Component, Path, PathBuf};

use super::arguments::Arguments;
use super::{Done, NO_SML, Session};
use crate::guard::Guard;
use crate::limits;
use crate::rule::Kind;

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

fn in_full(folder: &Path) -> String {
    let path = std::path::absolute(folder.join("."));
    tidy(path.as_deref().unwrap_or(folder)).display().to_string()
}

impl Session<'_> {
    pub(super) fn resolve(&self, word: &str) -> PathBuf {
        tidy(&self.agent.shell.folder.join(word.replace('\\', "/")))
    }

    pub(super) fn load(&mut self, arguments: &mut Arguments) -> Done {
        let kinds = [
            ("file", ""),
            ("rete-network", "polya cannot read Soar's compiled networks: load the rules' source"),
            ("percepts", "polya cannot replay captured input"),
            ("library", NO_SML),
        ];
        match arguments.choice("what to load", &kinds)? {
            "" => self.source(arguments),
            refusal => Err(arguments.fault(refusal)),
        }
    }

    fn source(&mut self, arguments: &mut Arguments) -> Done {
        // These choose how much Soar says of what it loaded.
        const OPTIONS: &str = "a all, d disable, v verbose";
        while arguments.flag(OPTIONS)?.is_some() {}
        let path = self.resolve(&arguments.word("the name of a file")?.text);
        let sourcing = &self.agent.shell.sourcing;
        let trouble = match sourcing.len() {
            _ if sourcing.contains(&path) => format!("{} sources itself", path.display()),
            limits::SOURCE_DEPTH => {
                format!("files source one another more than {} deep", limits::SOURCE_DEPTH)
            }
            _ => {
                let text = self.host.read(&path).map_err(|why| arguments.fault(why))?;
                while arguments.flag(OPTIONS)?.is_some() {}
                self.file(path, &text);
                return Ok(());
            }
        };
        self.abandoned = true;
        Err(arguments.fault(trouble))
    }

    pub(super) fn file(&mut self, path: PathBuf, text: &str) {
        let shell = &mut self.agent.shell;
        let folder = std::mem::replace(&mut shell.folder, path.parent().unwrap_or(&path).into());
        let (pushed, defined) = (shell.folders.len(), shell.defined);
        shell.sourcing.push(tidy(&path));
        self.script(&path.display().to_string(), text);
        let shell = &mut self.agent.shell;
        shell.sourcing.pop();
        shell.folders.truncate(pushed);
        shell.folder = folder;
        if self.converses && shell.sourcing.is_empty() {
            let total = polya_base::count(shell.defined - defined, "production");
            self.host.trace(&format!("Total: {total} sourced."));
            // Rules that failed to load may be the very ones that make an attribute.
            if self.error.diagnostics.is_empty() {
                self.agent.warn_of_attributes(self.host);
            }
        }
    }

    pub(super) fn change_folder(&mut self, arguments: &mut Arguments) -> Done {
        let folder = self.resolve(&arguments.word("a folder")?.text);
        if self.converses {
            self.host.list(&folder.join(".")).map_err(|why| arguments.fault(why))?;
        }
        self.agent.shell.folder = folder;
        Ok(())
    }

    pub(super) fn push_folder(&mut self, arguments: &mut Arguments) -> Done {
        let old = self.agent.shell.folder.clone();
        self.change_folder(arguments).map(|()| self.agent.shell.folders.push(old))
    }

    pub(super) fn pop_folder(&mut self, arguments: &mut Arguments) -> Done {
        self.agent.shell.folder =
            self.agent.shell.folders.pop().ok_or_else(|| arguments.fault("no `pushd` is open"))?;
        Ok(())
    }

    /// The present folder, and then up to `pushed` of those that `popd` would go back to.
    pub(super) fn show_folders(&mut self, pushed: usize) -> Done {
        let shell = &self.agent.shell;
        let folders = [&shell.folder].into_iter().chain(shell.folders.iter().rev().take(pushed));
        self.say(folders.map(|folder| in_full(folder)).collect::<Vec<_>>().join(" "))
    }

    pub(super) fn list_folder(&mut self, arguments: &mut Arguments) -> Done {
        let folder = self.resolve(&arguments.word("").map_or(".".into(), |word| word.text));
        let names = self.host.list(&folder.join(".")).map_err(|why| arguments.fault(why))?;
        names.into_iter().try_for_each(|name| self.say(name))
    }

    pub(super) fn save(&mut self, arguments: &mut Arguments) -> Done {
        let kinds = [("agent", 'a'), ("chunks", 'c'), ("rete-network", 'r'), ("percepts", 'p')];
        let whole = match arguments.choice("what to save", &kinds)? {
            'r' => {
                return Err(
                    arguments.fault("polya has no compiled networks: use `save agent FILE`")
                );
            }
            'p' => return Err(arguments.fault("polya cannot capture input")),
            kind => kind == 'a',
        };
        let path = self.resolve(&arguments.word("the name of a file")?.text);
        let mut text = format!("# Saved by polya {}, for Soar 9.6.\n\n", env!("CARGO_PKG_VERSION"));
        if whole {
            text += &(self.settings_as_commands() + "\n");
        }
        let mut rules = self.agent.rules.ids();
        rules.retain(|&id| whole || self.agent.rules[id].flags.kind == Kind::Chunk);
        text.extend(rules.iter().map(|&id| self.agent.rules[id].show(&self.agent.symbols) + "\n"));
        if whole {
            let stored = self.agent.execute("smem --export", self.host);
            let stored = stored.map_err(|error| arguments.fault(&error.diagnostics[0].message))?;
            text += if stored.contains('@') { &stored } else { "" };
        }
        self.host.save(&path, &text, false).map_err(|why| arguments.fault(why))?;
        self.say(format_args!(
            "Saved {} to {}.",
            polya_base::count(rules.len() as u64, "rule"),
            path.display()
        ))
    }

    /// Sends a command's reply, and its trace, to a file.
    pub(super) fn command_to_file(&mut self, arguments: &mut Arguments) -> Done {
        let append = arguments.flag("a append")?.is_some();
        let path = self.resolve(&arguments.word("the name of a file")?.text);
        let (fault, mut guard) = (arguments.fault(""), Guard::capturing(self.host));
        let mut inner = Session::new(self.agent, &mut guard, false);
        std::mem::swap(&mut inner.error, &mut self.error);
        let done = inner.inner_command(arguments);
        let Session { reply, error, warnings, abandoned, .. } = inner;
        (self.error, self.warnings, self.abandoned) = (error, warnings, abandoned);
        done?;
        let mut text = guard.captured.unwrap_or_default() + &reply;
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        self.host
            .save(&path, &text, append)
            .map_err(|message| crate::syntax::Fault { message, ..fault })
    }
}
