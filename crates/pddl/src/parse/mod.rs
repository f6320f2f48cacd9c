//! Lists of words to a lifted task: the definitions, their sections, and the names in them.
//!
//! Sections may come in any order, so they are gathered first and read in the order that they
//! depend on each other. A part with an error gives `None`, and reading goes on with the next.

mod action;
mod condition;
mod numeric;
mod problem;
mod requirements;
mod symbols;
mod types;

use polya_base::{Span, closest};
use polya_model::ObjectId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lifted::{SortId, SymbolId, Task};
use crate::notes::Notes;
use crate::tree::{Node, Word};
use requirements::Requirements;
use types::Hierarchy;

const DOMAIN_SECTIONS: [&str; 7] =
    ["requirements", "types", "constants", "predicates", "functions", "action", "derived"];
const PROBLEM_SECTIONS: [&str; 7] =
    ["requirements", "domain", "objects", "init", "goal", "metric", "length"];

/// Keywords of the wider language, and what they belong to.
const UNSUPPORTED: [(&str, &str); 16] = [
    ("durative-action", "durative actions"),
    ("duration", "durative actions"),
    ("process", "processes"),
    ("event", "events"),
    ("constraints", "trajectory constraints"),
    ("constraint", "trajectory constraints"),
    ("task", "hierarchical tasks"),
    ("method", "hierarchical tasks"),
    ("htn", "hierarchical tasks"),
    ("expansion", "hierarchical tasks"),
    ("observe", "sensing actions"),
    ("agent", "multi-agent tasks"),
    ("private", "multi-agent tasks"),
    ("axiom", "axioms in the style of PDDL 1.2"),
    ("timeless", "timeless facts"),
    ("extends", "domains that extend others"),
];

struct Parser<'a, 'n> {
    task: Task<'a>,
    notes: &'n mut Notes,
    has_problem: bool,
    /// Whether the problem, rather than the domain, is being read.
    in_problem: bool,
    requirements: Requirements,
    hierarchy: Hierarchy<'a>,
    objects: FxHashMap<Word<'a>, ObjectId>,
    /// The first few objects are the domain's constants.
    constants: usize,
    /// Keyed by name, and by whether it is a function.
    symbols: FxHashMap<(Word<'a>, bool), SymbolId>,
    derived: FxHashSet<SymbolId>,
    /// The variables in sight, by their locals.
    scope: Vec<(&'a str, SortId)>,
}

/// A `(define ...)`.
#[derive(Default)]
struct Definition<'a, 't> {
    name: &'a str,
    /// Of `(domain NAME)` or `(problem NAME)`.
    span: Span,
    sections: Vec<Section<'a, 't>>,
}

struct Section<'a, 't> {
    keyword: &'static str,
    items: &'t [Node<'a>],
    span: Span,
}

impl<'a, 't> Definition<'a, 't> {
    fn all(&self, keyword: &str) -> impl Iterator<Item = &Section<'a, 't>> {
        self.sections.iter().filter(move |section| section.keyword == keyword)
    }
}

/// The task, if the files hold a problem. A domain on its own is checked, and gives `None`.
pub fn task<'a>(files: &[Node<'a>], notes: &mut Notes) -> Option<Task<'a>> {
    let [domain, problem] = definitions(files, notes)?;
    let Some(domain) = domain else {
        let help = "give the domain's file as well as the problem's";
        return notes.error(problem?.span, "this problem comes without its domain", help);
    };
    let has_problem = problem.is_some();
    let problem = problem.unwrap_or_default();
    let mut parser = Parser {
        task: Task { domain: domain.name, problem: problem.name, ..Task::default() },
        notes,
        has_problem,
        in_problem: false,
        requirements: Requirements::default(),
        hierarchy: Hierarchy::default(),
        objects: FxHashMap::default(),
        constants: 0,
        symbols: FxHashMap::default(),
        derived: FxHashSet::default(),
        scope: Vec::new(),
    };
    for section in domain.all("requirements").chain(problem.all("requirements")) {
        parser.requirements.declare(section.items, parser.notes);
    }
    parser.types_and_objects(&domain, &problem);
    domain.all("predicates").for_each(|section| parser.declare(section.items, false));
    domain.all("functions").for_each(|section| parser.declare(section.items, true));
    parser.rules(&domain);
    parser.actions(&domain);
    if has_problem {
        parser.problem(&problem);
    }
    parser.report_undeclared_types();
    parser.requirements.report(parser.notes);
    has_problem.then_some(parser.task)
}

/// The domain and the problem.
fn definitions<'a, 't>(
    files: &'t [Node<'a>],
    notes: &mut Notes,
) -> Option<[Option<Definition<'a, 't>>; 2]> {
    const SHAPE: &str = "start with `(define (domain NAME)` or `(define (problem NAME)`";
    let mut found = [None, None];
    let mut is_whole = true;
    for file in files {
        let nodes = file.list()?;
        if !nodes.iter().any(|node| node.form("define").is_some()) {
            let span = nodes.first().map_or(file.span, |first| first.span);
            return notes.error(span, "there is no PDDL definition in this file", SHAPE);
        }
        if let Some(at) = nodes.iter().position(is_section) {
            return stray_section(&nodes[..at], &nodes[at], notes);
        }
        for node in nodes {
            let Some(items) = node.form("define") else {
                // Spare `)`s can leave the end of the last action here.
                if ["parameters", "precondition", "effect"]
                    .map(|key| Some(Word(key)))
                    .contains(&node.keyword().map(Word))
                {
                    return stray_section(nodes, node, notes);
                }
                let message = "text outside `(define ...)` is ignored";
                notes.warn(node.span, message, "a comment starts with `;`");
                continue;
            };
            let (part, name) = match items.first().and_then(Node::list) {
                Some([part, name]) if part.is("domain") || part.is("problem") => {
                    (part, name.name())
                }
                _ => (node, None),
            };
            let Some(name) = name else {
                let span = items.first().unwrap_or(node).span;
                is_whole = false;
                notes.refuse(span, "a definition needs its kind and one name", SHAPE);
                continue;
            };
            let (is_problem, span) = (part.is("problem"), items[0].span);
            let sections = items[1..].iter().filter_map(|node| section(node, is_problem, notes));
            let definition = Definition { name, span, sections: sections.collect() };
            if found[usize::from(is_problem)].replace(definition).is_some() {
                let message = format!("this is a second {}", part.brief().to_lowercase());
                return notes.error(span, message, "give one domain and one problem");
            }
        }
    }
    is_whole.then_some(found)
}

fn is_section(node: &Node) -> bool {
    node.head().and_then(Node::keyword).is_some()
}

/// A section outside any definition, which most likely a spare `)` has closed.
fn stray_section<T>(before: &[Node], stray: &Node, notes: &mut Notes) -> Option<T> {
    let Some(define) = before.iter().rfind(|node| node.form("define").is_some()) else {
        let message = format!("`{}` is outside `(define ...)`", stray.brief());
        return notes.error(stray.span, message, "move it inside");
    };
    // One inside a section leaves the rest of that section directly in the definition.
    let cut = define.list()?.windows(2).find(|pair| is_section(&pair[0]) && !is_section(&pair[1]));
    let end = cut.map_or(define.span, |pair| pair[0].span);
    notes.error(
        Span { start: end.end - 1, ..end },
        format!("this `)` comes too soon, and leaves `{}` outside the definition", stray.brief()),
        "remove a `)` here or shortly before",
    )
}

fn section<'a, 't>(
    node: &'t Node<'a>,
    is_problem: bool,
    notes: &mut Notes,
) -> Option<Section<'a, 't>> {
    let (own, other, part) = match is_problem {
        true => (PROBLEM_SECTIONS, DOMAIN_SECTIONS, "domain"),
        false => (DOMAIN_SECTIONS, PROBLEM_SECTIONS, "problem"),
    };
    let word = node.head().and_then(|head| head.keyword().or(head.name()));
    let among = |all: &[&str]| all.iter().any(|keyword| Some(Word(keyword)) == word.map(Word));
    let (head, items) = match node.list().and_then(<[_]>::split_first) {
        Some(parts) if parts.0.keyword().is_some() || among(&own) => parts,
        _ => {
            let help = match node.name() {
                Some(word) if word.starts_with(['#', '/', '%']) => "a comment starts with `;`",
                _ => "a section starts with `(:`; look for a `)` too many before this",
            };
            return notes.error(node.span, "this is not inside any section", help);
        }
    };
    if among(&other) && !among(&own) {
        let message = format!("`{}` belongs in the {part}", head.brief());
        return notes.error(head.span, message, "move it there");
    }
    let is_empty = |item: &Node| item.form("and").or(item.list()).is_some_and(<[_]>::is_empty);
    if among(&["constraints"]) && items.iter().all(is_empty) {
        return None;
    }
    Some(Section { keyword: keyword(head, &own, notes)?, items, span: node.span })
}

/// The one of `known` that `node` is, or is a slip for.
fn keyword(node: &Node, known: &[&'static str], notes: &mut Notes) -> Option<&'static str> {
    let word = node.keyword().or(node.name())?;
    let exact = known.iter().copied().find(|keyword| Word(keyword) == Word(word));
    if exact.is_some() && node.keyword().is_some() {
        return exact;
    }
    let candidates = known.iter().copied().chain(UNSUPPORTED.iter().map(|pair| pair.0));
    let meant = exact.or_else(|| closest(word, candidates));
    if let Some((_, feature)) = UNSUPPORTED.iter().find(|pair| Some(pair.0) == meant) {
        return unsupported(node.span, feature, notes);
    }
    let message = format!("`{}` is not a keyword here", node.brief());
    let Some(meant) = meant else {
        return notes.error(node.span, message, format!("write one of `:{}`", known.join("`, `:")));
    };
    notes.warn(node.span, message, format!("it is read as `:{meant}`"));
    Some(meant)
}

fn unsupported<T>(span: Span, feature: &str, notes: &mut Notes) -> Option<T> {
    let help = "polya reads sequential, deterministic PDDL: STRIPS, ADL, derived predicates, \
                action costs and numeric fluents";
    notes.error(span, format!("{feature} are not supported"), help)
}

/// Reads every node, so that each error is reported, and fails if any failed.
fn each<N, T>(nodes: &[N], read: impl FnMut(&N) -> Option<T>) -> Option<Vec<T>> {
    let read: Vec<T> = nodes.iter().filter_map(read).collect();
    (read.len() == nodes.len()).then_some(read)
}
