//! From an input to a Model.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use polya_base::typed::composed;
use polya_base::{Budget, Diagnostic, FileId, Sources, join_and};
use polya_library::Library;
use polya_model::Model;
use polya_notation::{Document, Setting, Used, read_data, read_setting};

use crate::report::Halt;
use crate::{Format, Input, Options, Report, english, files, pddl};

/// An input in the notation, parsed; or in PDDL.
pub struct Loaded {
    pub sources: Sources,
    /// Empty for PDDL.
    pub document: Document,
    /// The files, if they are PDDL.
    pub pddl: Vec<FileId>,
    pub settings: Vec<Setting>,
    pub budget: Budget,
}

fn from_library(library: &Library, name: &str) -> Result<Used, String> {
    let entry = library.find(name)?;
    Ok(Used { origin: entry.origin.clone(), text: entry.space.clone() })
}

/// Finds a `use` beside the file that has it, or else in the library.
struct Finder<'a> {
    library: &'a Library,
    options: &'a Options,
    /// The first name under which each file was met, so that two ways to it give one origin.
    origins: RefCell<HashMap<PathBuf, String>>,
}

impl Finder<'_> {
    fn origin(&self, path: &Path) -> String {
        let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.origins
            .borrow_mut()
            .entry(canonical)
            .or_insert_with(|| path.display().to_string())
            .clone()
    }

    fn find(&self, name: &str, from: &str) -> Result<Used, String> {
        let folder = Path::new(from).parent().unwrap_or(Path::new(""));
        let is_path = name.contains(['.', '/', '\\']);
        let path = folder.join(if is_path { name.to_owned() } else { format!("{name}.space") });
        let file = || {
            Ok(Used {
                text: composed(files::read(&path, self.options)?),
                origin: self.origin(&path),
            })
        };
        if is_path {
            return file();
        }
        from_library(self.library, name).or_else(|unknown| match file() {
            Err(_) if self.options.roots.is_some() || !path.is_file() => {
                let world =
                    polya_dialogue::WORLDS.iter().find(|world| world.0 == name).ok_or(unknown)?;
                Ok(Used { origin: name.into(), text: world.1.into() })
            }
            found => found,
        })
    }
}

impl Loaded {
    /// Reads the input, formulating it first if it is English.
    pub fn new(input: &Input, options: &Options, report: &mut Report) -> Result<Loaded, Halt> {
        let (text, format) = input.read_problem(options)?;
        Loaded::from_text(input, &text, format, options, report)
    }

    pub fn from_text(
        input: &Input,
        text: &str,
        format: Format,
        options: &Options,
        report: &mut Report,
    ) -> Result<Loaded, Halt> {
        let (budget, mut sources) = (options.budget(), Sources::default());
        let mut written =
            [&options.output, &options.transcript, &options.knowledge].into_iter().flatten();
        written.try_for_each(|path| input.refuse_to_replace(path, options))?;
        if format != Format::English && options.using.is_some() {
            return Err(Halt::error(format!(
                "--using is for English, and {} is not.",
                input.name()
            )));
        }
        if format == Format::Pddl {
            let pddl = pddl::files(input, text, options, &mut sources)?;
            let nothing = sources.add(input.name(), "");
            let document = Document::read(&mut sources, nothing, &|_, _| Err(String::new()));
            return Ok(Loaded {
                sources,
                document,
                pddl,
                settings: Vec::new(),
                budget: options.timed(budget),
            });
        }
        let mut library = crate::library::open(options)?;
        let settings = settings(options, &mut sources, report)?;
        let document = if format == Format::English {
            let source = english::read(text, &mut library, options, &budget, report)?;
            let file = sources.add("<formulation>", &source);
            Document::read(&mut sources, file, &|name, _| from_library(&library, name))
        } else {
            let finder = Finder { library: &library, options, origins: RefCell::default() };
            let name = input.path().map_or(input.name().into(), |path| finder.origin(path));
            let file = sources.add(&name, text);
            Document::read(&mut sources, file, &|name, from| finder.find(name, from))
        };
        let mut read: Vec<_> = document.outline().map(|block| block.span.file).collect();
        read.dedup();
        // A new formulation's own doubts are in the report already.
        for file in read.into_iter().skip(usize::from(format == Format::English)) {
            report.doubts.extend(english::saved_doubts(sources.name(file), sources.text(file)));
        }
        if format == Format::English && !settings.is_empty() {
            report.doubts.push(
                "Settings given beside the text change the problem from what is described above."
                    .into(),
            );
        }
        Ok(Loaded { sources, document, pddl: Vec::new(), settings, budget: options.timed(budget) })
    }

    pub fn is_pddl(&self) -> bool {
        !self.pddl.is_empty()
    }

    /// The problem that `options` name, or else the only one; or a space that needs none.
    pub fn choose(&self, options: &Options, report: &mut Report) -> Result<&str, Halt> {
        let (problems, spaces) = (self.document.problems(), self.document.idle_spaces());
        let candidates = if problems.is_empty() { spaces } else { problems };
        let listed = || join_and(candidates.iter().map(|name| format!("`{name}`")));
        let message = match (&options.problem, &candidates[..]) {
            (_, []) => return Ok(""),
            (None, [only]) => return Ok(only),
            (None, _) => {
                format!("The file has several problems: {}. Choose one with --problem.", listed())
            }
            (Some(name), _) => match candidates.iter().find(|candidate| *candidate == name) {
                Some(name) => return Ok(name),
                None => format!("The file has no problem called `{name}`, only {}.", listed()),
            },
        };
        report.diagnose(&self.sources, self.document.syntax());
        Err(Halt::error(message))
    }

    pub fn model(&self, options: &Options, report: &mut Report) -> Result<Model, Halt> {
        if self.is_pddl() {
            return pddl::model(self, report);
        }
        let checked =
            self.document.model(self.choose(options, report)?, &self.settings, &self.budget)?;
        report.diagnose(&self.sources, &checked.diagnostics);
        checked.model.ok_or_else(|| report.halt_on_errors())
    }

    /// Refuses a world in which a list of steps would promise more than it can keep.
    pub fn require_plans(&self, model: &Model, report: &mut Report) -> Result<(), Halt> {
        const HELP: &str = "run an agent in it with `polya act`, or judge one with `polya assess`";
        if let Some((reason, span)) = model.uncertainty() {
            let message = format!("no fixed plan can be relied on in this world, as {reason}");
            report.diagnose(&self.sources, [&Diagnostic::error(span, message).help(HELP)]);
            return Err(report.halt_on_errors());
        }
        if model.is_world() && model.goals.is_empty() {
            let name = &model.problem;
            return Err(Halt::error(format!(
                "`{name}` has no `goal` to plan for. Add one, or {HELP}."
            )));
        }
        Ok(())
    }
}

fn settings(
    options: &Options,
    sources: &mut Sources,
    report: &mut Report,
) -> Result<Vec<Setting>, Halt> {
    let mut results = Vec::new();
    if let Some(path) = &options.data {
        let file = sources.add(&path.display().to_string(), &Input::file(path).read(options)?);
        results.push(read_data(sources, file));
    }
    for setting in &options.set {
        let file = sources.add("--set", &composed(setting.clone()));
        results.push(read_setting(sources, file).map(|setting| vec![setting]));
    }
    report.diagnose(sources, results.iter().filter_map(|result| result.as_ref().err()).flatten());
    let settings: Result<Vec<_>, _> = results.into_iter().collect();
    Ok(settings.map_err(|_| report.halt_on_errors())?.into_iter().flatten().collect())
}
