//! English is read with no model. Whatever is written for it must be well formed.
#![no_main]

use polya_base::{Sources, decode};
use polya_library::{Entry, Library};
use polya_notation::{Document, Used};
use polya_reader::{Error, Reader, sentences};

fn readers() -> Vec<(Entry, Reader)> {
    let reader = |entry: &Entry| (entry.clone(), Reader::new(&Library::of(entry.clone())).unwrap());
    Library::built_in().entries().iter().map(reader).collect()
}

thread_local!(static READERS: &'static [(Entry, Reader)] = readers().leak());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode(bytes) else { return };
    // A text starts with its family's name, as one family at a time is twelve times as quick.
    let (name, text) = text.split_once(':').unwrap_or(("", &text));
    let all = READERS.with(|all| *all);
    let (entry, reader) = all.iter().find(|row| row.0.name == name).unwrap_or(&all[0]);
    sentences(text);
    match reader.read(text, None) {
        Err(Error::Declined { .. }) => {}
        Err(Error::BadData(fault)) => panic!("{fault}"),
        Ok(reading) => {
            let mut sources = Sources::default();
            let file = sources.add("reading.space", &reading.source);
            let used = || Used { origin: entry.origin.clone(), text: entry.space.clone() };
            let document = Document::read(&mut sources, file, &|_, _| Ok(used()));
            assert_eq!(document.syntax(), [], "{}", reading.source);
        }
    }
});
