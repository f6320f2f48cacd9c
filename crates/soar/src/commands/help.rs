//! `help`, and the completions that come from the same text.

use super::arguments::Arguments;
use super::{COMMANDS, Done, Session, aliases};

/// Each page starts with `= names: summary`. Its indented lines give the forms of the command.
const PAGES: &str = include_str!("help.txt");

struct Page {
    names: &'static str,
    summary: &'static str,
    body: &'static str,
}

fn pages() -> impl Iterator<Item = Page> {
    PAGES.split("\n= ").skip(1).filter_map(|page| {
        let (heading, body) = page.split_once('\n')?;
        let (names, summary) = heading.split_once(": ")?;
        Some(Page { names, summary, body: body.trim_end() })
    })
}

fn page(command: &str) -> Option<Page> {
    pages().find(|page| page.names.split(", ").any(|name| name == command))
}

impl Session<'_> {
    pub(super) fn help(&mut self, arguments: &mut Arguments) -> Done {
        if arguments.is_empty() {
            pages().try_for_each(|page| {
                self.say(format_args!("{:<22}{}", page.names, page.summary))
            })?;
            return self
                .say("\n`help COMMAND` says more. Any unambiguous start of a name will do.");
        }
        aliases::expand(arguments, &self.agent.shell.aliases);
        let names: Vec<_> = COMMANDS.iter().map(|&(name, _)| (name, name)).collect();
        let command = arguments.choice("a command", &names)?;
        arguments.rest();
        self.help_on(command)
    }

    pub(super) fn help_on(&mut self, command: &str) -> Done {
        let Some(Page { names, summary, body }) = page(command) else { return Ok(()) };
        self.say(format_args!("{names}: {summary}\n\n{body}"))?;
        let aliases =
            aliases::built_in().filter(|(_, words)| words.split(' ').next() == Some(command));
        let mut line = String::from("\nAliases:");
        for (alias, _) in aliases {
            if line.len() + alias.len() > 78 {
                self.say(std::mem::replace(&mut line, " ".repeat(8)))?;
            }
            line += &format!(" {alias}");
        }
        if line.ends_with(':') { Ok(()) } else { self.say(line) }
    }

    /// What could come after the words `before`. Of files, only those in the folder that `start` is in.
    pub(super) fn continuations(&mut self, mut before: Arguments, start: &str) -> Vec<String> {
        if before.is_empty() || before.words().eq(["help"]) {
            let built_in =
                COMMANDS.iter().map(|(name, _)| *name).chain(aliases::built_in().map(|a| a.0));
            return built_in
                .map(String::from)
                .chain(self.agent.shell.aliases.keys().cloned())
                .collect();
        }
        aliases::expand(&mut before, &self.agent.shell.aliases);
        let names: Vec<_> = COMMANDS.iter().map(|&(name, _)| (name, name)).collect();
        let Ok(command) = before.choice("", &names) else { return Vec::new() };
        let (given, body) = (before.rest(), page(command).map_or("", |page| page.body));
        let mut words = Vec::new();
        for line in body.lines().filter_map(|line| line.strip_prefix("  ")) {
            let line = line.split("  ").next().unwrap_or(line);
            let mut form: Vec<&str> =
                line.split([' ', '|', '[', ']']).filter(|word| !word.is_empty()).collect();
            if form.first() != Some(&command) {
                continue;
            }
            form.remove(0);
            // A form that starts with a plain word belongs to that sub-command.
            match (line[command.len()..].trim_start().split(' ').next(), given.first()) {
                (Some(first), None) if first.starts_with(char::is_lowercase) => {
                    words.extend(first.split('|'))
                }
                (Some(first), Some(word)) if first.starts_with(char::is_lowercase) => {
                    let alternatives = first.split('|').count();
                    if first.split('|').any(|name| name == word) {
                        words.extend(&form[alternatives..]);
                    }
                }
                _ => words.extend(form),
            }
        }
        words.sort_unstable();
        words.dedup();
        words.into_iter().flat_map(|word| self.instances(word, start)).collect()
    }

    /// What a word of a form stands for.
    fn instances(&mut self, word: &str, start: &str) -> Vec<String> {
        let agent = &*self.agent;
        match word {
            "RULE" => {
                agent.rules.ids().into_iter().map(|id| agent.rules[id].name.to_string()).collect()
            }
            "CHUNK" => agent.observer.derivations.iter().map(|one| one.name.clone()).collect(),
            "ID" => {
                let owners = agent.all_elements().filter_map(|wme| wme.element.fields[0].id());
                owners.map(|id| agent.symbols.name(id).to_string()).collect()
            }
            "FILE" | "FOLDER" => {
                let folder = &start[..start.rfind('/').map_or(0, |slash| slash + 1)];
                let names = self.host.list(&self.resolve(folder).join(".")).unwrap_or_default();
                let names = names.into_iter().filter(|name| word == "FILE" || name.ends_with('/'));
                names.map(|name| format!("{folder}{name}")).collect()
            }
            _ if word.starts_with("--") || word.starts_with(char::is_lowercase) => {
                vec![word.into()]
            }
            _ => Vec::new(),
        }
    }
}
