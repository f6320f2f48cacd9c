//! From files to programs: finding files, and carrying out directives.

use std::path::Path;
use std::rc::Rc;

use polya_base::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::host::Host;
use crate::library::Library;
use crate::patterns;
use crate::syntax::{Clause, Parsed, Parser, Texts};
use crate::term::{Symbol, Term};

/// What a file says, with its includes spliced in.
#[derive(Default)]
pub struct Program {
    pub beliefs: Vec<Term>,
    pub goals: Vec<Term>,
    pub plans: Vec<Term>,
    /// The spaces in which goals without a plan are planned.
    pub spaces: Vec<Rc<str>>,
}

/// A program with its plans compiled, which all agents of one file share.
#[derive(Default)]
pub struct Template {
    pub program: Program,
    pub library: Rc<Library>,
}

/// Why a file could not be loaded.
pub enum Unloadable {
    /// There is no such file, or it cannot be read.
    Missing(String),
    Malformed(Diagnostic),
}

impl Unloadable {
    /// As an error in the text that named the file.
    pub fn at(self, span: Span) -> Diagnostic {
        match self {
            Self::Missing(message) => Diagnostic::error(span, message),
            Self::Malformed(error) => error,
        }
    }
}

#[derive(Default)]
pub struct Loader {
    /// The folder of the file that was run.
    pub home: String,
    /// The project's `aslSourcePath`.
    pub source_paths: Vec<String>,
    /// Numbers the labels and namespaces that are made up.
    pub serial: u32,
    templates: FxHashMap<(String, Symbol), Rc<Template>>,
    /// The files being read, the outermost first.
    open: Vec<String>,
    included: usize,
}

const DEEPEST_INCLUDE: usize = 50;
const MOST_INCLUDES: usize = 10_000;

/// Stands in for the test support that Jason keeps in its jar.
const BUILT_IN: [(&str, &str); 5] = [
    ("test_assert.asl", include_str!("../library/assertions.asl")),
    ("tester_agent.asl", include_str!("../library/tester.asl")),
    ("test_manager.asl", include_str!("../library/manager.asl")),
    ("test_performance.asl", include_str!("../library/performance.asl")),
    ("mock_agent.asl", include_str!("../library/mock.asl")),
];

pub fn folder_of(path: &str) -> &str {
    Path::new(path).parent().and_then(Path::to_str).unwrap_or("")
}

fn join(folder: &str, name: &str) -> String {
    Path::new(folder).join(name).to_string_lossy().into_owned()
}

impl Loader {
    pub fn template(
        &mut self,
        texts: &mut Texts,
        host: &mut dyn Host,
        name: &str,
        namespace: Symbol,
    ) -> Result<Rc<Template>, Unloadable> {
        let key = (name.to_owned(), namespace);
        if let Some(template) = self.templates.get(&key) {
            return Ok(template.clone());
        }
        let mut program = Program::default();
        self.included = 0;
        self.include(texts, host, name, namespace, &mut program)?;
        let mut library = Library::default();
        for plan in &program.plans {
            let place = plan.head().map(|head| head.place).unwrap_or_default();
            let url =
                texts.file_and_line(place).map(|(file, _)| Term::text(format!("file:{file}")));
            let label =
                plan.args()[0].sourced().annotated(url.map(|u| Term::structure("url", [u])));
            library.add(&plan.with_arg(0, label), false, &mut self.serial).map_err(|message| {
                Unloadable::Malformed(Diagnostic::error(
                    texts.span(place).unwrap_or_default(),
                    message,
                ))
            })?;
        }
        let template = Rc::new(Template { program, library: Rc::new(library) });
        self.templates.insert(key, template.clone());
        Ok(template)
    }

    /// The path and text of the file that `name` means.
    fn find(&self, host: &mut dyn Host, name: &str) -> Result<(String, String), String> {
        let name = name.strip_prefix("file:").unwrap_or(name).replace('\\', "/");
        let in_jar = name.starts_with("$jason");
        let file = if in_jar { name.rsplit('/').next().unwrap_or("") } else { &name };
        let mut folders = Vec::new();
        if !in_jar {
            folders.extend(self.open.last().map(|outer| folder_of(outer).to_owned()));
            folders.push(self.home.clone());
        }
        for path in &self.source_paths {
            folders.extend([join(&self.home, path), path.clone()]);
        }
        if !in_jar {
            folders.extend([join(&self.home, "src/agt"), join(&self.home, "src/asl"), "".into()]);
        }
        for path in folders.iter().map(|folder| join(folder, file)) {
            if let Some(text) = host.read(&path)? {
                return Ok((path, text));
            }
        }
        match BUILT_IN.iter().find(|(known, _)| *known == file) {
            Some((_, text)) => Ok((format!("$jasonJar/test/jason/inc/{file}"), (*text).to_owned())),
            None if name.starts_with('$') => {
                Err(format!("`{name}` is part of a Java package, which polya cannot read"))
            }
            None => Err(format!("there is no file `{name}`")),
        }
    }

    fn include(
        &mut self,
        texts: &mut Texts,
        host: &mut dyn Host,
        name: &str,
        namespace: Symbol,
        program: &mut Program,
    ) -> Result<(), Unloadable> {
        let (path, text) = self.find(host, name).map_err(Unloadable::Missing)?;
        self.included += 1;
        if self.open.contains(&path) || self.open.len() >= DEEPEST_INCLUDE {
            return Err(Unloadable::Missing(format!("`{name}` includes itself")));
        } else if self.included > MOST_INCLUDES {
            return Err(Unloadable::Missing(format!(
                "more than {MOST_INCLUDES} files are included"
            )));
        }
        let file = texts.sources.add(&path, &text);
        self.open.push(path);
        let read = Parser::new(texts, file).and_then(|mut parser| {
            (parser.namespace, parser.module) = (namespace, namespace);
            self.clauses(&mut parser, host, program)
        });
        self.open.pop();
        read.map_err(Unloadable::Malformed)
    }

    fn clauses(
        &mut self,
        parser: &mut Parser,
        host: &mut dyn Host,
        program: &mut Program,
    ) -> Parsed<()> {
        // For each `begin` not yet ended: what it began, and the plans and namespaces before it.
        let mut begun = Vec::new();
        while !parser.at_end() {
            match parser.clause()? {
                Clause::Belief(belief) => program.beliefs.push(belief),
                Clause::Goal(goal) => program.goals.push(goal),
                Clause::Plan(plan) => program.plans.push(plan),
                Clause::Directive(directive, span) if patterns::is_pattern(&directive) => {
                    let end = program.plans.len();
                    patterns::apply(&directive, program, end, parser.texts)
                        .map_err(|message| Diagnostic::error(span, message))?;
                }
                Clause::Directive(directive, span) => {
                    self.directive(parser, host, &directive, span, program)?;
                }
                Clause::Begin(directive, span) => {
                    let outer = (parser.namespace, parser.module);
                    if !patterns::is_pattern(&directive)
                        && let Some(inner) =
                            self.directive(parser, host, &directive, span, program)?
                    {
                        (parser.namespace, parser.module) = (inner, inner);
                    }
                    begun.push((directive, span, program.plans.len(), outer));
                }
                Clause::End(span) => {
                    let Some((directive, span, first, outer)) = begun.pop() else {
                        return Err(Diagnostic::error(span, "this `end` has no `begin`"));
                    };
                    (parser.namespace, parser.module) = outer;
                    if patterns::is_pattern(&directive) {
                        patterns::apply(&directive, program, first, parser.texts)
                            .map_err(|message| Diagnostic::error(span, message))?;
                    }
                }
            }
        }
        match begun.pop() {
            Some((_, span, ..)) => Err(Diagnostic::error(span, "this `begin` has no `{ end }`")),
            None => Ok(()),
        }
    }

    /// Gives the namespace, if that is what the directive declares.
    fn directive(
        &mut self,
        parser: &mut Parser,
        host: &mut dyn Host,
        directive: &Term,
        span: Span,
        program: &mut Program,
    ) -> Parsed<Option<Symbol>> {
        let error = |message: String| Diagnostic::error(span, message);
        let name = directive.head().map_or(Symbol::EMPTY, |head| head.functor).name();
        match (&*name, directive.args()) {
            ("include", [Term::Text(file), rest @ ..]) if rest.len() < 2 => {
                let namespace = match rest.first() {
                    Some(Term::Atom(name)) => parser.locals.get(name).copied().unwrap_or(*name),
                    Some(_) => self.new_namespace("ns", ""),
                    None => parser.namespace,
                };
                let read = self.include(parser.texts, host, &file.text, namespace, program);
                match read {
                    // Such files only hold plans for Java artifacts, and Jason too goes on without them.
                    Err(Unloadable::Missing(why)) if file.text.starts_with('$') => {
                        parser.warn(Diagnostic::warning(span, why))
                    }
                    read => read.map_err(|why| why.at(span))?,
                }
            }
            ("namespace", [Term::Atom(name), rest @ ..]) => {
                match rest.first().map(Term::plain).as_deref() {
                    Some("local") if !parser.locals.contains_key(name) => {
                        parser.locals.insert(*name, self.new_namespace("#", &name.name()));
                    }
                    Some("global") => drop(parser.locals.remove(name)),
                    Some("local") | None => {}
                    Some(_) => return Err(error("a namespace is `local` or `global`".into())),
                }
                return Ok(Some(*name));
            }
            (
                "register_function",
                [Term::Text(function), Term::Number(arity), Term::Text(rule)],
            ) => {
                let key = (Symbol::new(&function.text), *arity as usize);
                parser.texts.functions.insert(key, Symbol::new(&rule.text));
            }
            ("register_function", [class]) => {
                let message =
                    format!("the function {class} is written in Java, which polya cannot run");
                return Err(error(message).help(
                    "a rule can define a function: { register_function(\"my.f\", ARITY, \"rule\") }",
                ));
            }
            ("space", [Term::Text(file)]) => {
                let (path, _) = self.find(host, &file.text).map_err(error)?;
                host.load_space(&path).map_err(error)?;
                program.spaces.push(path.into());
            }
            ("include" | "space", _) => return Err(error(format!("write {name}(\"FILE\")"))),
            ("namespace", _) => return Err(error("write namespace(NAME, local)".into())),
            _ => {
                return Err(error(format!("there is no directive `{}`", directive.brief()))
                    .help("polya cannot run directives that are written in Java"));
            }
        }
        Ok(None)
    }

    pub fn new_namespace(&mut self, prefix: &str, suffix: &str) -> Symbol {
        self.serial += 1;
        Symbol::new(&format!("{prefix}{}{suffix}", self.serial))
    }
}
