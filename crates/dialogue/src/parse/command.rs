//! Whole sentences: instructions, definitions and courtesies, beside questions and statements.

use std::rc::Rc;

use super::predicate::{clause, timed};
use super::{At, Many, Parser};
use crate::english::Form;
use crate::syntax::{
    Command, Determiner, Instruction, Np, Period, Pred, Predicate, Sentence, Tense,
};

impl Parser<'_> {
    pub(super) fn sentence(&self, at: At) -> Many<Sentence> {
        let mut all: Many<Sentence> = Vec::new();
        for (instruction, end) in self.instruction(
            self.skip(at, "i want you to|i would like you to|i need you to|could you|would you"),
        ) {
            all.push((Sentence::Instruct(instruction), end));
        }
        // These are read as instructions, or not at all.
        let is_request = !all.is_empty() && self.word(at, "could you").is_some();
        for (instruction, end) in
            self.word(at, "will you").into_iter().flat_map(|at| self.instruction(at))
        {
            if instruction.period.is_none() {
                let planned = timed(Tense::Future, None, instruction.commands[0].what.clone());
                all.push((Sentence::Request(planned, instruction), end));
            }
        }
        for (instruction, end) in
            self.word(at, "can you").into_iter().flat_map(|at| self.instruction(at))
        {
            all.push((Sentence::Enquire(instruction), end));
        }
        let is_taken =
            |end: At, all: &Many<Sentence>| all.iter().any(|each| each.1.position == end.position);
        let questions: Vec<_> = self
            .question(at)
            .into_iter()
            .filter(|each| !is_request && !is_taken(each.1, &all) || self.token(at) == "find")
            .collect();
        all.extend(questions.into_iter().map(|(question, end)| (Sentence::Ask(question), end)));
        all.extend(
            self.clause(at)
                .into_iter()
                .map(|(clause, end)| (Sentence::Tell(clause), end.costing(1))),
        );
        let bans = self
            .word(at, "do not ever|do not|never")
            .into_iter()
            .flat_map(|at| self.instruction(at));
        all.extend(bans.map(|(instruction, end)| (Sentence::Forbid(instruction), end)));
        all.extend(self.keeping(at));
        all.extend(self.teaching(at));
        if let Some(next) = self.word(at, "wait") {
            let length =
                self.length(next).map(|(length, end)| (Some(Rc::new(Period::For(length))), end));
            let periods = self.optional_period(next).into_iter().chain(length);
            all.extend(periods.map(|(period, end)| (Sentence::Wait(period), end)));
        }
        let rows = [
            (
                "never mind|cancel that|cancel it|forget that|forget it|cancel my last instruction|cancel",
                false,
            ),
            (
                "cancel everything|forget everything|cancel all instructions|cancel all my instructions",
                true,
            ),
        ];
        all.extend(
            self.table(at, &rows).into_iter().map(|(every, end)| (Sentence::Cancel(every), end)),
        );
        let rows = [
            ("thank you very much|thank you|thanks", "You're welcome!"),
            ("hello|hi", "Hello."),
            ("goodbye|good bye|bye", "Goodbye."),
            ("ok|okay|good|yes|no", "OK."),
        ];
        all.extend(
            self.table(at, &rows).into_iter().map(|(reply, end)| (Sentence::Social(reply), end)),
        );
        all.extend(
            self.word(at, "help|what can you do|what can i ask").map(|end| (Sentence::Help, end)),
        );
        all
    }

    fn instruction(&self, at: At) -> Many<Instruction> {
        let mut all = Vec::new();
        let fronted = self.period(at).into_iter().filter(|each| !matches!(each.0, Period::Then));
        let starts = fronted.map(|(period, at)| (Some(Rc::new(period)), at)).chain([(None, at)]);
        for (first, start) in starts {
            for (commands, end) in self.commands(self.skip(start, "first")) {
                for (last, end) in self
                    .optional_period(self.skip(end, "again"))
                    .into_iter()
                    .filter(|each| each.0.is_none() || first.is_none())
                {
                    all.push((
                        Instruction { commands: commands.clone(), period: first.clone().or(last) },
                        end,
                    ));
                }
            }
        }
        all
    }

    fn commands(&self, at: At) -> Many<Vec<Command>> {
        let command = |from, is_later, (what, end): (Pred, At)| {
            (Command { what, text: self.text(from, end), is_later }, end)
        };
        let firsts = self.command(at).into_iter().map(|found| command(at, false, found));
        let mut open: Vec<_> = firsts.map(|(first, end)| (vec![first], at, end)).collect();
        let mut all = Vec::new();
        while let Some((so_far, verb, end)) = open.pop().filter(|_| !self.is_spent()) {
            self.phrases_made.set(self.phrases_made.get() + 1);
            for (is_later, next) in self
                .table(end, &[("and then|then|and after that|after that", true), ("and", false)])
            {
                let spoken = self.command(next).into_iter().map(|found| (found, next));
                let gapped = self.gapped_frames(verb, next).into_iter();
                let gapped = gapped.map(|(deed, end)| ((Self::agent_clause(deed), end), verb));
                for (found, verb) in spoken.chain(gapped) {
                    let (another, end) = command(next, is_later, found);
                    open.push(([&so_far[..], &[another]].concat(), verb, end));
                }
            }
            all.push((so_far, end));
        }
        all
    }

    fn command(&self, at: At) -> Many<Pred> {
        let is_order = |pred: &Pred| {
            matches!(**pred, Predicate::Does { .. } | Predicate::Builds(_))
                || self.word(at, "be|have|hold").is_some()
        };
        let deeds =
            self.verb_phrase(at, &[Form::Base]).into_iter().filter(|each| is_order(&each.0));
        let mut all: Many<Pred> =
            deeds.map(|(deed, end)| (Self::agent_clause(deed), end)).collect();
        let claims = self
            .word(at, "make sure that|make sure|see that")
            .into_iter()
            .flat_map(|at| self.clause(at));
        all.extend(claims.filter(|each| !each.0.is_event()));
        if let Some(next) = self.word(at, "make|get|leave") {
            all.extend(self.small_clause(next.costing(2)));
        }
        if let Some(next) = self.word(at, "get|measure|leave|make|put") {
            all.extend(self.quantity_in(next));
            for (measured, end) in self.measured(next) {
                let somewhere =
                    crate::syntax::Nominal::new(Determiner::Some, crate::syntax::Head::Thing);
                let somewhere =
                    crate::syntax::Phrase::unspoken(crate::syntax::Reference::Nominal(somewhere));
                all.push((clause(&somewhere, measured), end));
            }
        }
        for (np, next) in self.word(at, "find").into_iter().flat_map(|at| self.spoken_phrase(at)) {
            let deeds =
                self.word(next, "and then|and|then").into_iter().flat_map(|at| self.command(at));
            all.extend(deeds.map(|(deed, end)| (Rc::new(Predicate::Topic(np.clone(), deed)), end)));
        }
        all
    }

    /// "The door shut", or "the block on the table".
    fn small_clause(&self, at: At) -> Many<Pred> {
        let mut all = Vec::new();
        for (np, next) in self.spoken_phrase(at) {
            let mut states = self.complements(next);
            states.extend(self.verb_phrase(next, &[Form::Base]));
            states.retain(|each| !each.0.is_event());
            all.extend(states.into_iter().map(|(state, end)| (clause(&np, state), end)));
        }
        all
    }

    fn keeping(&self, at: At) -> Many<Sentence> {
        let start = self.skip(at, "always");
        let mut states: Many<Pred> =
            self.word(start, "keep").into_iter().flat_map(|at| self.small_clause(at)).collect();
        let own =
            self.word(start, "stay|remain|keep").into_iter().flat_map(|at| self.complements(at));
        states.extend(
            own.filter(|each| !each.0.is_event())
                .map(|(state, end)| (Self::agent_clause(state), end.costing(1))),
        );
        let mut all = Vec::new();
        for (what, next) in states {
            let commands = vec![Command { what, text: self.text(at, next), is_later: false }];
            let instruction =
                |period| Sentence::Keep(Instruction { commands: commands.clone(), period });
            all.extend(
                self.optional_period(next)
                    .into_iter()
                    .map(|(period, end)| (instruction(period), end)),
            );
        }
        all
    }

    /// One to three words, of which the first is new.
    fn new_words(&self, at: At) -> Many<String> {
        let token = self.token(at);
        if !token.starts_with(char::is_alphabetic) || self.lexicon.knows(token) {
            return Vec::new();
        }
        let ends = (at.position + 1..=at.position + 3).filter(|&end| end <= self.tokens.len());
        // The parse has not got past a word merely by guessing that it is being taught.
        ends.map(|position| At { position, ..at }).map(|end| (self.text(at, end), end)).collect()
    }

    fn teaching(&self, at: At) -> Many<Sentence> {
        let mut all = Vec::new();
        let is_general =
            |np: &Np| np.nominal().is_some_and(|own| own.determiner == Determiner::Some);
        let opened = self.word(at, "define a|define an|define|a|an");
        for (noun, next) in opened.into_iter().flat_map(|at| self.new_words(at)) {
            let meanings =
                self.word(next, "is|as").into_iter().flat_map(|at| self.spoken_phrase(at));
            let meanings = meanings.filter(|each| is_general(&each.0));
            all.extend(meanings.map(|(np, end)| (Sentence::Define(noun.clone(), np), end)));
        }
        let mut named: Many<Np> =
            self.word(at, "call|name").into_iter().flat_map(|at| self.spoken_phrase(at)).collect();
        for (np, next) in self.spoken_phrase(at) {
            named.extend(self.word(next, "is called|is named").map(|next| (np.clone(), next)));
            let Some(next) = self.word(next, "is|are|'s") else { continue };
            let noun = self.word(next, "an|a");
            for (word, end) in self.new_words(noun.unwrap_or(next)).into_iter().take(1) {
                // A slip of the pen teaches nothing.
                if self.lexicon.spellings().all(|known| strsim::osa_distance(known, &word) > 1) {
                    all.push((Sentence::Coin(np.clone(), word, noun.is_some()), end));
                }
            }
        }
        for (np, next) in named {
            all.extend(
                self.new_words(next)
                    .into_iter()
                    .map(|(name, end)| (Sentence::Name(np.clone(), name), end)),
            );
        }
        all
    }
}
