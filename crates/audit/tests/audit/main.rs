mod advice;
mod clauses;
mod compare;
mod instances;
mod mutants;
mod probes;
mod unsolvable;

#[path = "../../benches/mutants/mutate.rs"]
mod mutate;
#[path = "../../benches/mutants/oracle.rs"]
mod oracle;

use polya_audit::Subject;
use polya_base::{Budget, Sources};
use polya_model::Model;
use polya_notation::{Document, Setting, read_setting};

/// A text's first problem, checked.
struct Fixture {
    sources: Sources,
    document: Document,
    settings: Vec<Setting>,
    model: Model,
}

impl Fixture {
    fn new(text: &str) -> Fixture {
        Fixture::with(text, &[] as &[&str])
    }

    fn with(text: &str, settings: &[impl AsRef<str>]) -> Fixture {
        let (mut sources, document) = mutate::read(text);
        let read = |setting: &_| {
            let file = sources.add("--set", AsRef::as_ref(setting));
            read_setting(&sources, file).unwrap()
        };
        let settings: Vec<Setting> = settings.iter().map(read).collect();
        let checked =
            document.model(document.problems()[0], &settings, &Budget::default()).unwrap();
        let model = checked.model.unwrap_or_else(|| panic!("{:#?}", checked.diagnostics));
        Fixture { sources, document, settings, model }
    }

    fn subject(&self) -> Subject<'_> {
        let Fixture { sources, document, settings, model } = self;
        Subject { document, sources, name: &model.problem, settings, model }
    }
}

/// A problem of the library's jugs, with more lines.
fn jugs(sizes: [u32; 2], target: u32, more: &str) -> String {
    format!(
        "use \"jugs\"\nproblem p: jugs {{\n  Jug = [jar, pot]\n  \
         capacity = [{} litre, {} litre]\n  target = {target} litre\n  {more}\n}}",
        sizes[0], sizes[1]
    )
}

#[track_caller]
fn mentions(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
