//! Adding and removing beliefs.

use super::execute::not_a_literal;
use super::{Failed, Reasoner};
use crate::beliefs::Belief;
use crate::intention::Trigger;
use crate::term::{Change, Deed, Kind, Term};

impl Reasoner<'_, '_> {
    /// Carries out `+b`, `-b`, `-+b` and their variants, and gives the event that is still to post.
    pub(super) fn revise(&mut self, deed: Deed, term: &Term) -> Result<Option<Trigger>, Failed> {
        let is_removal = matches!(deed, Deed::Delete | Deed::DeleteApart);
        let belief = if term.is_literal() { self.literal(term)? } else { self.value(term, 0) };
        let belief = match (belief.kind(), belief.args()) {
            _ if term.is_literal() => belief,
            (Some(Kind::Literal), _) => belief.sourced(),
            (Some(Kind::Qualified), _) if is_removal => belief.sourced(),
            (Some(Kind::Rule), [head, _]) if head.is_literal() && is_removal => {
                self.forget_rule(&belief);
                return Ok(None);
            }
            (Some(Kind::Rule), [head, _]) if head.is_literal() => belief,
            _ => return Err(not_a_literal(&belief)),
        };
        if is_removal {
            return Ok(self.forget(&belief));
        }
        if deed == Deed::Replace
            && let Some(gone) = self.forget_any(&belief)
        {
            self.raise(gone);
        }
        Ok(self.believe(belief, deed == Deed::AddLast))
    }

    /// Adds a literal or a rule, and gives the event if a literal is news.
    pub fn believe(&mut self, term: Term, last: bool) -> Option<Trigger> {
        let mut belief = Belief::new(term);
        if !belief.literal.has_source() {
            belief.literal = belief.literal.sourced();
        }
        let is_rule = belief.body.is_some();
        let news = self.agent.beliefs.add(belief, last).filter(|_| !is_rule)?;
        self.trace("believe", |_| (news.brief(), String::new()));
        Some(Trigger::new(Change::Added, news))
    }

    /// Takes the annotations of `pattern` from the first fact that it matches, and keeps the bindings.
    pub fn forget(&mut self, pattern: &Term) -> Option<Trigger> {
        let mut cursor = self.agent.beliefs.cursor(pattern, 0, self.store);
        let mark = self.store.mark();
        loop {
            let belief = self.agent.beliefs.next(&mut cursor)?;
            let offset = self.store.extend(belief.variables);
            if belief.body.is_none()
                && self.store.join_literal((pattern, 0), (&belief.literal, offset))
            {
                break;
            }
            self.store.undo(mark);
        }
        let gone = self.store.resolve(pattern, 0);
        self.agent.beliefs.weaken(cursor, gone.annotations());
        self.trace("forget", |_| (gone.brief(), String::new()));
        Some(Trigger::new(Change::Deleted, gone))
    }

    /// Like `forget`, whatever the arguments.
    fn forget_any(&mut self, literal: &Term) -> Option<Trigger> {
        let (mut cursor, wanted) =
            (self.agent.beliefs.scan(literal.predicate()?), literal.annotations());
        let first = self.agent.beliefs.next(&mut cursor)?;
        if first.body.is_none() && first.literal.annotations() == wanted {
            let gone = self.agent.beliefs.remove(cursor)?.literal;
            self.trace("forget", |_| (gone.brief(), String::new()));
            return Some(Trigger::new(Change::Deleted, gone));
        }
        let (head, mark) = (literal.head()?, self.store.mark());
        let blanks = literal.args().iter().map(|_| self.store.fresh()).collect();
        let gone = self.forget(&Term::compound(head, blanks, wanted.clone()));
        self.store.undo(mark);
        gone
    }

    fn forget_rule(&mut self, rule: &Term) {
        let bare = |belief: &Belief| (belief.literal.without_sources(), belief.body.clone());
        let unwanted = bare(&Belief::new(rule.clone()));
        let mut cursor = self.agent.beliefs.cursor(&rule.args()[0], 0, self.store);
        while let Some(belief) = self.agent.beliefs.next(&mut cursor) {
            if bare(belief) == unwanted {
                self.agent.beliefs.remove(cursor);
            }
        }
    }

    /// Removes every fact that `pattern` matches, whatever its sources.
    pub fn abolish(&mut self, pattern: &Term) {
        let mut cursor = self.agent.beliefs.cursor(pattern, 0, self.store);
        let mark = self.store.mark();
        while let Some(belief) = self.agent.beliefs.next(&mut cursor) {
            let offset = self.store.extend(belief.variables);
            let matches = belief.body.is_none()
                && self.store.join_literal((pattern, 0), (&belief.literal, offset));
            self.store.undo(mark);
            if matches && let Some(gone) = self.agent.beliefs.remove(cursor) {
                self.trace("forget", |_| (gone.literal.brief(), String::new()));
                // As in Jason, the event has lost the annotations too.
                self.raise(Trigger::new(Change::Deleted, gone.literal.with_annotations(Term::Nil)));
            }
        }
    }
}
