//! A line is parsed in each built-in world. Since acting is slow, only some lines are then said,
//! in a conversation that goes on from one input to the next. What is saved of it must open.
#![no_main]

use std::cell::RefCell;
use std::rc::Rc;

use polya_base::{Budget, Sources};
use polya_dialogue::{Conversation, Setting, WORLDS};
use polya_notation::Document;

type Talk = (&'static Setting, Conversation<'static>, Vec<String>);

fn begin(setting: &'static Setting) -> Talk {
    (setting, Conversation::new(setting, 1, 50).unwrap(), Vec::new())
}

fn open(text: &str) -> Talk {
    let (mut sources, budget) = (Sources::default(), Budget::default());
    let file = sources.add("world.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err(String::new()));
    let checked = document.model(document.problems()[0], &[], &budget).unwrap();
    let setting = Setting::new(checked.model.unwrap(), Rc::new(sources), &budget).unwrap();
    begin(Box::leak(setting.into()))
}

thread_local!(static TALKS: RefCell<[Talk; 3]> = WORLDS.map(|world| open(world.1)).into());

libfuzzer_sys::fuzz_target!(|line: &str| {
    let sum: usize = line.bytes().map(usize::from).sum();
    TALKS.with_borrow_mut(|talks| {
        for talk in talks {
            let (setting, conversation, said) = talk;
            if !sum.is_multiple_of(if conversation.follows(line) { 16 } else { 256 }) {
                continue;
            }
            said.push(line.into());
            let reply = conversation.say(line).unwrap_or_else(|stop| panic!("{stop:?}: {said:?}"));
            assert!(!reply.text.is_empty(), "{said:?}");
            if said.len() == 40 {
                let resumed = begin(setting).1.resume(&conversation.save());
                assert_eq!(resumed, Ok(()), "{said:?}");
                *talk = begin(setting);
            }
        }
    });
});
