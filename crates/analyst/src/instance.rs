//! Reads only the instance, for a space that is already written.

use polya_base::{Number, join_and};
use polya_library::Entry;
use polya_model::quoted;

use crate::asker::{FILE_REPAIRS, gave_up};
use crate::draft::Refusal;
use crate::listing::{Listing, numbers_in};
use crate::{Analyst, Error, Formulation, prompt, reply};

impl Analyst<'_> {
    /// `problem` as a problem of the library's `entry`: one call, unless the reply needs repair.
    pub fn instance(&mut self, problem: &str, entry: &Entry) -> Result<Formulation, Error> {
        let compiler = self.compiler;
        let accept = |reply: &str| {
            let block = reply::file(reply).ok_or("The reply has no fenced code block.")?;
            let lines = block.lines().filter(|line| !line.starts_with("use "));
            let block: String = lines.map(|line| format!("{line}\n")).collect();
            let draft =
                compiler.file(format!("use {}\n\n{}", quoted(&entry.name), block.trim_start()))?;
            if draft.has_own_space() {
                return Err(Refusal::from(
                    "Write only a `problem` block, for the space that is shown.",
                ));
            }
            Ok((draft, reply.to_owned()))
        };
        let sections = [("problem", problem), ("space", &entry.space)];
        let (draft, reply) =
            self.formal(prompt::INSTANCE, &sections, FILE_REPAIRS, accept)?.map_err(gave_up)?;

        // No reviewer sees this reading, so at least each number must be accounted for.
        let mut accounted = Listing::of(&draft).numbers();
        let quantities = |text: &str| {
            polya_reader::sentences(text).into_iter().flat_map(|sentence| sentence.quantities)
        };
        let unused = reply::listed(&reply, "UNUSED").join("\n");
        accounted.extend(
            numbers_in(&unused).into_iter().chain(quantities(&unused).map(|one| one.number)),
        );
        // "Three jugs" is a type with three members.
        accounted.extend(draft.model().types.iter().map(|ty| Number::from(ty.members.len())));
        let mut lost: Vec<String> = Vec::new();
        for quantity in quantities(problem) {
            let words = format!("\"{}\"", quantity.words);
            if !accounted.contains(&quantity.number.abs()) && !lost.contains(&words) {
                lost.push(words);
            }
        }
        let mut doubts = reply::listed(&reply, "DOUBT");
        if !lost.is_empty() {
            doubts.push(format!("The text has {}, and the formulation does not.", join_and(lost)));
        }
        let understood = Some(reply::marked(&reply, "UNDERSTOOD")).filter(|said| !said.is_empty());
        let understood = understood.unwrap_or_else(|| draft.summary());
        Ok(Formulation { source: draft.text, understood, doubts, ..Default::default() })
    }
}
