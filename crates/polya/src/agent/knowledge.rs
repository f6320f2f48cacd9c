//! Chunks, kept between runs.
//!
//! A chunk names a state and a step but not the givens, the goal or the method that it rests on. So
//! the file has a section for each agent, under a digest of all its rules, and no other reads it.

use std::collections::BTreeMap;

use polya_soar_rules::Export;

use crate::report::Halt;
use crate::{Options, files};

const TITLE: &str = "# polya knowledge, version ";
const VERSION: &str = "1";
/// Before an agent's digest, and a digest of both that and its chunks.
const SECTION: &str = "\n# agent ";

#[derive(Default)]
pub struct Knowledge {
    chunks: BTreeMap<String, String>,
    /// Whether the file has all of them.
    is_saved: bool,
}

fn name(agent: &Export) -> String {
    files::digest(&[&agent.source(true)])
}

impl Knowledge {
    /// Nothing, if there is no file yet.
    pub fn read(options: &Options) -> Result<Knowledge, Halt> {
        let Some(path) = options.knowledge.as_ref().filter(|path| path.exists()) else {
            return Ok(Knowledge::default());
        };
        let text = files::read_own(path).map_err(Halt::error)?;
        Knowledge::parse(&text).map_err(|fault| {
            Halt::error(format!("{} {fault}. Name another file, or remove it.", path.display()))
        })
    }

    fn parse(text: &str) -> Result<Knowledge, &'static str> {
        if text.is_empty() {
            return Ok(Knowledge::default());
        }
        let mut sections = text.split(SECTION);
        match sections.next().and_then(|head| head.strip_prefix(TITLE)).map(str::trim_end) {
            None => return Err("is not a knowledge file"),
            Some(VERSION) => {}
            Some(_) => return Err("was written by another version of polya"),
        }
        let section = |section: &str| {
            let (head, chunks) = section.split_once('\n')?;
            let (name, check) = head.split_once(' ')?;
            (files::digest(&[name, chunks]) == check).then(|| (name.to_owned(), chunks.to_owned()))
        };
        let chunks = sections.map(section).collect::<Option<_>>();
        Ok(Knowledge {
            chunks: chunks.ok_or("has been changed since polya wrote it")?,
            is_saved: true,
        })
    }

    pub fn of(&self, agent: &Export) -> &str {
        self.chunks.get(&name(agent)).map_or("", String::as_str)
    }

    pub fn keep(&mut self, agent: &Export, chunks: Option<String>) {
        if let Some(chunks) = chunks {
            self.chunks.insert(name(agent), chunks);
            self.is_saved = false;
        }
    }

    pub fn write(&self, options: &Options) -> Result<(), Halt> {
        let Some(path) = options.knowledge.as_ref().filter(|_| !self.is_saved) else {
            return Ok(());
        };
        let mut text = format!("{TITLE}{VERSION}\n");
        // Another run may have added to the file meanwhile.
        let mut all = Knowledge::read(options)?.chunks;
        all.extend(self.chunks.clone());
        for (name, chunks) in &all {
            text += &format!("{SECTION}{name} {}\n{chunks}", files::digest(&[name, chunks]));
        }
        files::write(path, &text).map_err(Halt::error)
    }
}
