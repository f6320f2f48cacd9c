//! A file together with everything that it uses.

use polya_base::{Budget, Diagnostic, FileId, Limit, Sources, Span, closest};

use crate::ast::{Block, File, Setting};
use crate::check::{Checked, Job, check};
use crate::parse;

/// The text that a `use` names.
pub struct Used {
    /// Its file name. Two uses with one origin are read once.
    pub origin: String,
    pub text: String,
}

/// Finds what `use "name"` means in the file called `from`, or says why it cannot.
pub type Resolver<'a> = &'a dyn Fn(&str, &str) -> Result<Used, String>;

/// Parsed, but not yet checked: checking needs the data of one problem.
pub struct Document {
    /// The main file first.
    files: Vec<File>,
    start: Span,
    syntax: Vec<Diagnostic>,
    all_found: bool,
}

/// Reads `NAME=VALUE`.
pub fn read_setting(sources: &Sources, file: FileId) -> Result<Setting, Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    parse::setting(file, sources.text(file), &mut diagnostics).ok_or(diagnostics)
}

/// Reads a JSON object of settings.
pub fn read_data(sources: &Sources, file: FileId) -> Result<Vec<Setting>, Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    let settings = parse::data(file, sources.text(file), &mut diagnostics);
    if diagnostics.is_empty() { Ok(settings) } else { Err(diagnostics) }
}

impl Document {
    pub fn read(sources: &mut Sources, main: FileId, resolver: Resolver<'_>) -> Document {
        let mut document = Document {
            files: Vec::new(),
            start: Span::new(main, 0..0),
            syntax: Vec::new(),
            all_found: true,
        };
        let mut queue = vec![main];
        while let Some(&id) = queue.get(document.files.len()) {
            let file = parse::file(id, sources.text(id), &mut document.syntax);
            for name in &file.uses {
                match resolver(&name.text, sources.name(id)) {
                    Ok(used) if queue.iter().any(|&seen| sources.name(seen) == used.origin) => {}
                    Ok(used) => queue.push(sources.add(&used.origin, &used.text)),
                    Err(why) => {
                        document.all_found = false;
                        document.syntax.push(
                            Diagnostic::error(name.span, format!("cannot use `{}`", name.text))
                                .help(why),
                        );
                    }
                }
            }
            document.files.push(file);
        }
        document.refuse_repeats();
        document
    }

    fn refuse_repeats(&mut self) {
        let spaces: Vec<&Block> = self.files.iter().flat_map(|file| &file.spaces).collect();
        for (kind, blocks) in
            [("space", spaces), ("problem", self.files[0].problems.iter().collect())]
        {
            let mut seen = rustc_hash::FxHashSet::default();
            for name in
                blocks.iter().rev().map(|block| &block.name).filter(|name| !seen.insert(&name.text))
            {
                let message = format!("there is another {kind} called `{}`", name.text);
                self.syntax.push(Diagnostic::error(name.span, message).help("rename one of them"));
            }
        }
    }

    /// The names of the main file's problems.
    pub fn problems(&self) -> Vec<&str> {
        self.files[0].problems.iter().map(|problem| problem.name.text.as_str()).collect()
    }

    /// The main file's spaces that none of its problems belongs to.
    pub fn idle_spaces(&self) -> Vec<&str> {
        let main = &self.files[0];
        let used = |space: &Block| {
            main.problems
                .iter()
                .any(|p| self.space_of(p).is_ok_and(|s| s.is_some_and(|s| std::ptr::eq(s, space))))
        };
        main.spaces
            .iter()
            .filter(|space| !used(space))
            .map(|space| space.name.text.as_str())
            .collect()
    }

    /// Where in the main file its last space, and its last problem, are closed.
    pub fn closing_braces(&self) -> [Option<Span>; 2] {
        [&self.files[0].spaces, &self.files[0].problems]
            .map(|blocks| blocks.last().map(|block| block.close))
    }

    /// The errors of syntax, which every check repeats.
    pub fn syntax(&self) -> &[Diagnostic] {
        &self.syntax
    }

    fn spaces(&self) -> impl Iterator<Item = &Block> {
        self.files.iter().flat_map(|file| &file.spaces)
    }

    fn space_of(&self, problem: &Block) -> Result<Option<&Block>, Diagnostic> {
        let Some(name) = &problem.space else {
            let Some(space) = self.spaces().next() else { return Ok(None) };
            let help =
                format!("write `problem {}: {} {{ ... }}`", problem.name.text, space.name.text);
            return Err(Diagnostic::error(
                problem.name.span,
                "this problem does not name its space",
            )
            .help(help));
        };
        self.spaces().find(|space| space.name.text == name.text).map(Some).ok_or_else(|| {
            let help =
                match closest(&name.text, self.spaces().map(|space| space.name.text.as_str())) {
                    Some(other) => format!("did you mean `{other}`?"),
                    None => format!(
                        "declare it, or take it from a file or the library with `use \"{}\"`",
                        name.text
                    ),
                };
            Diagnostic::error(name.span, format!("there is no space called `{}`", name.text))
                .help(help)
        })
    }

    /// Checks the problem called `name`, or else the space, which must then set everything itself.
    /// `settings` win over the file's own.
    pub fn model(
        &self,
        name: &str,
        settings: &[Setting],
        budget: &Budget,
    ) -> Result<Checked, Limit> {
        let blocks = match self.files[0].problems.iter().find(|problem| problem.name.text == name) {
            Some(problem) => {
                self.space_of(problem).map(|space| space.into_iter().chain([problem]).collect())
            }
            None => self.space(name),
        };
        self.check(blocks, settings, false, budget)
    }

    /// Checks a space as far as that can be done without a problem.
    pub fn general(
        &self,
        name: &str,
        settings: &[Setting],
        budget: &Budget,
    ) -> Result<Checked, Limit> {
        self.check(self.space(name), settings, true, budget)
    }

    fn space(&self, name: &str) -> Result<Vec<&Block>, Diagnostic> {
        let missing = || {
            Diagnostic::error(self.start, "this file has no problem")
                .help("add `problem name: space { ... }`")
        };
        self.spaces()
            .find(|space| space.name.text == name)
            .map(|space| vec![space])
            .ok_or_else(missing)
    }

    fn check(
        &self,
        blocks: Result<Vec<&Block>, Diagnostic>,
        settings: &[Setting],
        open: bool,
        budget: &Budget,
    ) -> Result<Checked, Limit> {
        let mut checked = match blocks {
            Ok(blocks) => {
                let units = self.files.iter().rev().flat_map(|file| &file.units).collect();
                check(&Job { blocks, units, settings, open }, budget)?
            }
            // A space may be missing only because its text, or its `use`, has an error already.
            Err(_) if !self.all_found || !self.syntax.is_empty() => {
                Checked { model: None, diagnostics: Vec::new() }
            }
            Err(diagnostic) => Checked { model: None, diagnostics: vec![diagnostic] },
        };
        checked.diagnostics.extend(self.syntax.iter().cloned());
        checked.diagnostics.sort();
        checked.diagnostics.dedup();
        if checked.diagnostics.iter().any(Diagnostic::is_error) {
            checked.model = None;
        }
        checked.diagnostics.truncate(polya_base::limits::ERRORS);
        Ok(checked)
    }
}
