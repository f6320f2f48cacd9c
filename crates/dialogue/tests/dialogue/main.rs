//! Conversations whose replies can be told in advance, or checked against the state.

mod acting;
mod grammar;
mod lecture;
mod saving;
mod scope;
mod shuffled;
mod unworded;

use std::rc::Rc;

use polya_base::{Budget, Sources};
use polya_dialogue::{Conversation, Setting, WORLDS};
use polya_model::Model;
use polya_notation::Document;

/// The model of the last problem in a text.
fn read(text: &str) -> Result<(Model, Sources), String> {
    let mut sources = Sources::default();
    let file = sources.add("test.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err("there are no files".into()));
    let checked =
        document.model(document.problems().last().unwrap(), &[], &Budget::default()).unwrap();
    let errors: String = checked.diagnostics.iter().map(|error| error.render(&sources)).collect();
    Ok((checked.model.filter(|_| errors.is_empty()).ok_or(errors)?, sources))
}

fn setting(text: &str) -> Setting {
    let (model, sources) = read(text).unwrap_or_else(|errors| panic!("{errors}"));
    Setting::new(model, Rc::new(sources), &Budget::default()).unwrap()
}

fn source(name: &str) -> &'static str {
    WORLDS.iter().find(|world| world.0 == name).unwrap().1
}

fn begin(setting: &Setting) -> Conversation<'_> {
    Conversation::new(setting, 1, 100_000).unwrap()
}

/// The lines of a script, each `SAID => REPLY`.
fn exchanges(script: &str) -> impl Iterator<Item = (&str, &str)> {
    script
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.trim().split_once(" => ").unwrap())
}

/// In a reply, `...` stands for any text.
fn fits(reply: &str, pattern: &str) -> bool {
    match pattern.split_once("...") {
        None => reply == pattern,
        Some((first, rest)) => reply.strip_prefix(first).is_some_and(|reply| {
            (0..=reply.len()).any(|at| reply.get(at..).is_some_and(|tail| fits(tail, rest)))
        }),
    }
}

#[track_caller]
fn follow(conversation: &mut Conversation<'_>, script: &str) {
    let mut wrong = String::new();
    for (said, expected) in exchanges(script) {
        let reply = conversation.say(said).unwrap().text;
        if !fits(&reply, expected) {
            wrong += &format!("\n{said}\n  expected: {expected}\n       got: {reply}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn check(world: &str, script: &str) {
    follow(&mut begin(&setting(world)), script);
}
