//! A `.space` file is read, laid out, checked, printed and searched in two ways.
#![no_main]

use polya_base::{Sources, decode};
use polya_fuzz::{budget, show};
use polya_library::Library;
use polya_notation::{Document, Used, lay_out, print, read_data};
use polya_search::{Answer, Method, solve};

fn read(sources: &mut Sources, text: &str) -> Document {
    let file = sources.add("input.space", text);
    Document::read(sources, file, &|name, _| {
        let entry = Library::built_in().find(name)?.clone();
        Ok(Used { origin: entry.origin, text: entry.space })
    })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode(bytes) else { return };
    let mut sources = Sources::default();
    let file = sources.add("input", &text);
    show(&sources, &read_data(&sources, file).err().unwrap_or_default());
    if let Ok(laid_out) = lay_out(&sources, file) {
        let again = sources.add("laid out", &laid_out);
        assert_eq!(lay_out(&sources, again), Ok(laid_out), "the layout is not stable");
    }
    let document = read(&mut sources, &text);
    let name = document.problems().into_iter().chain(document.idle_spaces()).next().unwrap_or("");
    let Ok(checked) = document.model(name, &[], &budget()) else { return };
    show(&sources, &checked.diagnostics);
    let Some(model) = checked.model else { return };
    let printed = print(&model);
    let errors = read(&mut sources, &printed).syntax().to_vec();
    assert!(!errors.iter().any(|error| error.is_error()), "{printed}\n{errors:?}");
    let verdict = |method| match solve(&model, method, &budget().with_work(300)).answer {
        Answer::Disagreement(how) => panic!("{how}"),
        Answer::Plan { run, optimal: true, .. } => Some(Some(run.cost)),
        Answer::Exhausted { .. } => Some(None),
        _ => None,
    };
    if let (Some(one), Some(other)) = (verdict(Method::UniformCost), verdict(Method::LmCut)) {
        assert_eq!(one, other, "two methods disagree");
    }
});
