//! A file together with everything that it uses.

use polya_base::typed::untitled;
use polya_base::{Budget, Diagnostic, FileId, Limit, Sources, Span, closest};
use polya_model::LowerSpaces;
use rustc_hash::FxHashSet;

use crate::ast::world::Condition;
use crate::ast::{Block, File, Name, Setting};
use crate::check::{Checked, Job, check};
use crate::heading::{check_prose, check_version, declarations};
use crate::hierarchy::{Subproblem, find_space, spaces_below};
use crate::{Declaration, parse};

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
    /// Warnings of prose that was passed over.
    unread: Vec<Diagnostic>,
    all_found: bool,
}

/// Reads `NAME=VALUE`.
pub fn read_setting(sources: &Sources, file: FileId) -> Result<Setting, Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    parse::setting(file, sources.text(file), &mut diagnostics).ok_or(diagnostics)
}

/// Reads a whole text as one condition.
pub fn read_condition(sources: &Sources, file: FileId) -> Result<Condition, Vec<Diagnostic>> {
    read_condition_at(sources, Span::new(file, 0..sources.text(file).len()))
}

/// Reads part of a text as one condition.
pub fn read_condition_at(sources: &Sources, span: Span) -> Result<Condition, Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    parse::expression(span.file, span.start as usize, sources.snippet(span), &mut diagnostics)
        .map(Condition)
        .ok_or(diagnostics)
}

/// Reads a JSON object of settings.
pub fn read_data(sources: &Sources, file: FileId) -> Result<Vec<Setting>, Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    let settings = parse::data(file, &untitled(sources.text(file), |_| false), &mut diagnostics);
    if diagnostics.is_empty() { Ok(settings) } else { Err(diagnostics) }
}

fn named<'a>(blocks: impl IntoIterator<Item = &'a Block>, name: &str) -> Option<&'a Block> {
    blocks.into_iter().find(|block| block.name.text == name)
}

impl Document {
    pub fn read(sources: &mut Sources, main: FileId, resolver: Resolver<'_>) -> Document {
        let mut document = Document {
            files: Vec::new(),
            start: Span::new(main, 0..0),
            syntax: Vec::new(),
            unread: Vec::new(),
            all_found: true,
        };
        let mut queue = vec![main];
        while let Some(&id) = queue.get(document.files.len()) {
            let file = match check_version(id, sources.text(id)) {
                None => {
                    let code = declarations(sources.text(id));
                    document.unread.extend(check_prose(id, sources.text(id), &code));
                    parse::file(id, &code, &mut document.syntax)
                }
                Some(error) => {
                    document.all_found = false;
                    document.syntax.push(error);
                    File::default()
                }
            };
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
        let File { problems, tests, .. } = &self.files[0];
        let spaces: Vec<&Block> = self.spaces().collect();
        let mut repeats = Vec::new();
        for (kind, blocks) in [("space", &spaces), ("problem", &problems.iter().collect())] {
            let mut seen = FxHashSet::default();
            let names = blocks.iter().rev().map(|block| &block.name);
            repeats.extend(names.filter(|name| !seen.insert(&name.text)).map(|name| (kind, name)));
        }
        let mut seen: FxHashSet<_> =
            spaces.into_iter().chain(problems).map(|block| &block.name.text).collect();
        let names = tests.iter().map(|test| &test.name).filter(|name| !seen.insert(&name.text));
        repeats.extend(names.map(|name| ("space, problem or test", name)));
        let error = |(kind, name): (&str, &Name)| {
            let message = format!("there is another {kind} called `{}`", name.text);
            Diagnostic::error(name.span, message).help("rename one of them")
        };
        let errors: Vec<_> = repeats.into_iter().map(error).collect();
        self.syntax.extend(errors);
    }

    /// The names of the main file's problems.
    pub fn problems(&self) -> Vec<&str> {
        self.files[0].problems.iter().map(|problem| problem.name.text.as_str()).collect()
    }

    /// The names of the main file's tests, which are not among its problems.
    pub fn tests(&self) -> Vec<&str> {
        self.files[0].tests.iter().map(|test| test.name.text.as_str()).collect()
    }

    /// The top-level declarations in order: the main file's, then those of each file that it uses.
    pub fn outline(&self) -> impl Iterator<Item = &Declaration> {
        self.files.iter().flat_map(|file| &file.outline)
    }

    /// The main file's spaces that none of its problems belongs to, and that are not below another.
    pub fn idle_spaces(&self) -> Vec<&str> {
        let (main, mut lower) = (&self.files[0], self.lower_names());
        // Spaces that are all below one another have a cycle, which checking them will report.
        if main.problems.is_empty() && main.spaces.iter().all(|s| lower.contains(&*s.name.text)) {
            lower.clear();
        }
        let used = |space: &Block| {
            main.problems
                .iter()
                .any(|p| self.space_of(p).is_ok_and(|s| s.is_some_and(|s| std::ptr::eq(s, space))))
        };
        main.spaces
            .iter()
            .filter(|space| !used(space) && !lower.contains(&*space.name.text))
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

    /// The spaces that some `by` names.
    fn lower_names(&self) -> FxHashSet<&str> {
        let blocks = self.spaces().chain(&self.files[0].problems).chain(&self.files[0].tests);
        blocks.flat_map(Block::implementations).map(|by| by.space.text.as_str()).collect()
    }

    fn space_of(&self, problem: &Block) -> Result<Option<&Block>, Diagnostic> {
        let Some(name) = &problem.space else {
            let lower = self.lower_names();
            let mut upper = self.spaces().filter(|space| !lower.contains(&*space.name.text));
            let Some(space) = upper.next() else { return Ok(None) };
            let help =
                format!("write `problem {}: {} {{ ... }}`", problem.name.text, space.name.text);
            return Err(Diagnostic::error(
                problem.name.span,
                "this problem does not name its space",
            )
            .help(help));
        };
        find_space(&self.spaces().collect::<Vec<_>>(), name).map(Some)
    }

    /// A problem's space, if it has one, and then the problem.
    fn layers<'a>(&'a self, problem: &'a Block) -> Result<Vec<&'a Block>, Diagnostic> {
        Ok(self.space_of(problem)?.into_iter().chain([problem]).collect())
    }

    /// What a test starts from, and then the test.
    fn layers_of_test<'a>(&'a self, test: &'a Block) -> Result<Vec<&'a Block>, Diagnostic> {
        let problems = &self.files[0].problems;
        let bases = || problems.iter().chain(self.spaces()).map(|block| block.name.text.as_str());
        let Some(base) = &test.space else {
            let example = bases().next().unwrap_or("space");
            let help = format!("write `test {}: {example} {{ ... }}`", test.name.text);
            let message = "this test does not name its space or problem";
            return Err(Diagnostic::error(test.name.span, message).help(help));
        };
        let mut layers = match (named(problems, &base.text), named(self.spaces(), &base.text)) {
            (Some(problem), _) => self.layers(problem)?,
            (None, Some(space)) => vec![space],
            (None, None) => {
                let help = closest(&base.text, bases())
                    .map_or("name a space, or a problem of this file".into(), |other| {
                        format!("did you mean `{other}`?")
                    });
                let message = format!("there is no space or problem called `{}`", base.text);
                return Err(Diagnostic::error(base.span, message).help(help));
            }
        };
        layers.push(test);
        Ok(layers)
    }

    /// Checks the problem or test called `name`, or else the space, which must then set everything
    /// itself. `settings` win over the file's own.
    pub fn model(
        &self,
        name: &str,
        settings: &[Setting],
        budget: &Budget,
    ) -> Result<Checked, Limit> {
        self.check(self.named_job(name).map(|job| Job { settings, ..job }), budget)
    }

    /// As [`Document::model`], and checks `conditions` into the Model's `world.conditions`.
    pub fn with_conditions(
        &self,
        name: &str,
        settings: &[Setting],
        conditions: &[Condition],
        budget: &Budget,
    ) -> Result<Checked, Limit> {
        self.check(self.named_job(name).map(|job| Job { settings, conditions, ..job }), budget)
    }

    /// As [`Document::model`], but without the `expect` lines, which may not fit `settings`.
    pub fn variant(
        &self,
        name: &str,
        settings: &[Setting],
        budget: &Budget,
    ) -> Result<Checked, Limit> {
        let job = self.named_job(name).map(|job| Job { settings, expects_from: usize::MAX, ..job });
        self.check(job, budget)
    }

    fn named_job(&self, name: &str) -> Result<Job<'_>, Diagnostic> {
        let File { problems, tests, .. } = &self.files[0];
        match (named(problems, name), named(tests, name)) {
            (Some(problem), _) => self.layers(problem).map(|blocks| self.job(blocks)),
            (None, Some(test)) => self
                .layers_of_test(test)
                .map(|blocks| Job { expects_from: blocks.len() - 1, ..self.job(blocks) }),
            (None, None) => self.space(name),
        }
    }

    /// Checks a space as far as that can be done without a problem.
    pub fn general(
        &self,
        name: &str,
        settings: &[Setting],
        budget: &Budget,
    ) -> Result<Checked, Limit> {
        self.check(self.space(name).map(|job| Job { settings, open: true, ..job }), budget)
    }

    fn space(&self, name: &str) -> Result<Job<'_>, Diagnostic> {
        let missing = || {
            Diagnostic::error(self.start, "this file has no problem")
                .help("add `problem name: space { ... }`")
        };
        named(self.spaces(), name).map(|space| self.job(vec![space])).ok_or_else(missing)
    }

    fn job<'a>(&'a self, blocks: Vec<&'a Block>) -> Job<'a> {
        let units = self.files.iter().rev().flat_map(|file| &file.units).collect();
        let spaces = self.spaces().collect();
        Job {
            blocks,
            expects_from: 0,
            units,
            spaces,
            settings: &[],
            conditions: &[],
            open: false,
            posed: false,
        }
    }

    /// Checks the problem that a step of one of this document's Models poses.
    pub fn lower_model(&self, problem: &Subproblem, budget: &Budget) -> Result<Checked, Limit> {
        self.check(self.lower_job(&problem.block), budget)
    }

    fn lower_job<'a>(&'a self, problem: &'a Block) -> Result<Job<'a>, Diagnostic> {
        let space = find_space(&self.spaces().collect::<Vec<_>>(), &problem.name)?;
        Ok(Job { expects_from: 1, posed: true, ..self.job(vec![space, problem]) })
    }

    /// Checks a job, and each `by` at or below it against its space.
    fn check_levels(&self, job: &Job<'_>, budget: &Budget) -> Result<Checked, Limit> {
        let (mut checked, mut probes) = check(job, budget)?;
        match (spaces_below(&job.blocks, &job.spaces), &mut checked.model) {
            (Err(diagnostic), _) if self.all_found => checked.diagnostics.push(diagnostic),
            (Ok(below), Some(model)) if !below.is_empty() => {
                let sources = below.iter().map(|space| space.source.clone()).collect();
                model.lower = LowerSpaces { sources, shared_units: job.units.len() };
            }
            _ => {}
        }
        let mut seen = FxHashSet::default();
        while let Some(probe) = probes.pop() {
            budget.check()?;
            if seen.insert(probe.close)
                && let Ok(job) = self.lower_job(&probe)
            {
                let (lower, further) = check(&job, budget)?;
                checked.diagnostics.extend(lower.diagnostics);
                probes.extend(further);
            }
        }
        Ok(checked)
    }

    fn check(&self, job: Result<Job<'_>, Diagnostic>, budget: &Budget) -> Result<Checked, Limit> {
        let mut checked = match job {
            Ok(job) => self.check_levels(&job, budget)?,
            // A space may be missing only because its text, or its `use`, has an error already.
            Err(_) if !self.all_found || !self.syntax.is_empty() => {
                Checked { model: None, diagnostics: Vec::new() }
            }
            Err(diagnostic) => Checked { model: None, diagnostics: vec![diagnostic] },
        };
        checked.diagnostics.extend(self.syntax.iter().chain(&self.unread).cloned());
        checked.diagnostics.sort();
        checked.diagnostics.dedup();
        if checked.diagnostics.iter().any(Diagnostic::is_error) {
            checked.model = None;
        }
        checked.diagnostics.truncate(polya_base::limits::ERRORS);
        Ok(checked)
    }
}
