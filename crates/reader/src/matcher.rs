//! Matches one pattern at one place, by backtracking.

use std::ops::Range;

use crate::family::Role;
use crate::numbers;
use crate::page::{Page, Value};
use crate::pattern::{Class, Pattern, Test};
use crate::units::Unit;

/// The most free words that a narrow gap passes over.
const GAP: usize = 8;
/// The most tokens that a look backwards takes in.
const BEHIND: usize = 5;
/// Stops a phrase that is defined by itself; a list of several hundred items still fits.
const DEPTH: usize = 5000;

/// One effect of a match.
pub enum Event<'a> {
    Explain(usize),
    /// A value, for the enclosing capture to take.
    Value(Value),
    /// The same, and it overrides the values before it.
    Constant(Value),
    Field {
        name: &'a str,
        list: bool,
        value: Value,
        span: Range<usize>,
    },
    Open(&'a str, usize),
    Close(usize),
}

#[derive(Clone, Copy)]
struct Place {
    at: usize,
    /// Whether the next token must be the one at `at`, glue or not.
    adjacent: bool,
    /// Whether tokens are only looked at: they may be explained already, and stay as they are.
    looking: bool,
}

/// The rest of the match, from a place on.
type Then<'t, 'a> = &'t mut dyn FnMut(&mut Matcher<'_, 'a>, Place) -> bool;

pub struct Matcher<'p, 'a> {
    page: &'p Page<'a>,
    events: Vec<Event<'a>>,
    fuel: usize,
    depth: usize,
}

impl<'p, 'a> Matcher<'p, 'a> {
    /// The effects of the first match that starts at `at`. Each step spends one unit of `fuel`.
    pub fn find(
        page: &'p Page<'a>,
        pattern: &'a Pattern,
        at: usize,
        fuel: &mut usize,
    ) -> Option<Vec<Event<'a>>> {
        let mut matcher = Matcher { page, events: Vec::new(), fuel: *fuel, depth: 0 };
        let start = Place { at, adjacent: true, looking: false };
        let found = matcher.step(pattern, start, &mut |_, end| end.at > at);
        *fuel = matcher.fuel;
        found.then_some(matcher.events)
    }

    /// Matches `pattern` and then the rest. A failure leaves no events behind.
    fn step(&mut self, pattern: &'a Pattern, place: Place, then: Then<'_, 'a>) -> bool {
        if self.fuel == 0 || self.depth == DEPTH {
            self.fuel = 0;
            return false;
        }
        self.fuel -= 1;
        self.depth += 1;
        let kept = self.events.len();
        let found = if self.depth.is_multiple_of(16) {
            polya_base::deep(|| self.dispatch(pattern, place, then))
        } else {
            self.dispatch(pattern, place, then)
        };
        self.depth -= 1;
        if !found {
            self.events.truncate(kept);
        }
        found
    }

    fn dispatch(&mut self, pattern: &'a Pattern, place: Place, then: Then<'_, 'a>) -> bool {
        let tokens = &self.page.text.tokens;
        match pattern {
            Pattern::Token(test) => self.token(test, place, then),
            Pattern::Phrase(id) => match &self.page.family.phrases[*id] {
                Some(body) => self.step(body, place, then),
                None => false,
            },
            Pattern::Sequence(parts) => self.sequence(parts, place, then),
            Pattern::Choice(choices) => choices.iter().any(|one| self.step(one, place, then)),
            Pattern::Optional(body) => self.step(body, place, then) || then(self, place),
            Pattern::Repeat(body) => self.step(body, place, &mut |this, next| {
                (next.at > place.at && this.step(pattern, next, then)) || then(this, next)
            }),
            Pattern::Adjacent => then(self, Place { adjacent: true, ..place }),
            Pattern::Gap { wide } => self.gap(*wide, place, then),
            Pattern::ClauseStart => {
                let before = (0..place.at).rev().find(|&at| !self.is_glue(at));
                before.is_none_or(|at| tokens[at].is_break() || tokens[at].is("and but or so"))
                    && then(self, place)
            }
            Pattern::ClauseEnd => {
                let after = (place.at..tokens.len()).find(|&at| !self.is_glue(at));
                after.is_none_or(|at| tokens[at].is_break()) && then(self, place)
            }
            Pattern::Context(body) => {
                self.step(body, Place { looking: true, ..place }, &mut |this, next| {
                    then(this, Place { looking: place.looking, ..next })
                })
            }
            Pattern::Before(body) => {
                self.step(body, Place { looking: true, ..place }, &mut |this, _| then(this, place))
            }
            Pattern::NotBefore(body) => !self.sees(body, place, &|_| true) && then(self, place),
            Pattern::NotAfter(body) => {
                let last = (0..place.at).rev().find(|&at| !self.is_glue(at));
                let reaches = |end| end <= place.at && last.is_none_or(|last| end > last);
                let mut starts = place.at.saturating_sub(BEHIND)..place.at;
                !starts.any(|at| self.sees(body, Place { at, adjacent: true, ..place }, &reaches))
                    && then(self, place)
            }
            Pattern::Capture { field, list, body } => {
                let first = self.events.len();
                self.step(body, place, &mut |this, next| {
                    let value = this.value(first, place.at, next.at);
                    let span = place.at..next.at;
                    this.with(Event::Field { name: field, list: *list, value, span }, next, then)
                })
            }
            Pattern::Constant(text) => {
                let value = text.parse().map_or_else(|_| Value::Text(text.clone()), Value::Whole);
                self.with(Event::Constant(value), place, then)
            }
            Pattern::Fact { name, body } => {
                self.events.push(Event::Open(name, place.at));
                self.step(body, place, &mut |this, next| {
                    this.with(Event::Close(next.at), next, then)
                })
            }
        }
    }

    fn with(&mut self, event: Event<'a>, place: Place, then: Then<'_, 'a>) -> bool {
        self.events.push(event);
        then(self, place) || {
            self.events.pop();
            false
        }
    }

    fn sees(&mut self, pattern: &'a Pattern, place: Place, ends: &dyn Fn(usize) -> bool) -> bool {
        let kept = self.events.len();
        let seen = self.step(pattern, Place { looking: true, ..place }, &mut |_, end| ends(end.at));
        self.events.truncate(kept);
        seen
    }

    fn sequence(&mut self, parts: &'a [Pattern], place: Place, then: Then<'_, 'a>) -> bool {
        match parts.split_first() {
            None => then(self, place),
            Some((first, rest)) => {
                self.step(first, place, &mut |this, next| this.sequence(rest, next, then))
            }
        }
    }

    fn is_glue(&self, at: usize) -> bool {
        self.page.marks[at].role == Role::Glue
    }

    fn gap(&mut self, wide: bool, place: Place, then: Then<'_, 'a>) -> bool {
        let page = self.page;
        let mut passed = 0;
        for at in place.at..page.marks.len() {
            if then(self, Place { at, adjacent: true, ..place }) {
                return true;
            }
            let (token, role) = (&page.text.tokens[at], page.marks[at].role);
            passed += usize::from(role != Role::Glue);
            let blocked = matches!(role, Role::Loaded | Role::Strict) || token.is_break();
            if token.is(". ? ! \n") || (!wide && (blocked || passed > GAP)) {
                break;
            }
        }
        false
    }

    fn token(&mut self, test: &Test, place: Place, then: Then<'_, 'a>) -> bool {
        let marks = &self.page.marks;
        for at in place.at..marks.len() {
            if let Some((length, value)) = self.passes(test, at) {
                let mut span = at..at + length;
                let kept = self.events.len();
                let spent = |at: usize| marks[at].explained && !marks[at].role.is_free();
                if place.looking || !span.clone().any(spent) {
                    if !place.looking {
                        self.events.extend(span.by_ref().map(Event::Explain));
                    }
                    self.events.extend(value.map(Event::Value));
                    if then(self, Place { at: at + length, adjacent: false, ..place }) {
                        return true;
                    }
                    self.events.truncate(kept);
                }
            }
            if place.adjacent || !self.is_glue(at) {
                break;
            }
        }
        false
    }

    /// How many tokens from `at` pass `test`, and the value that they have.
    fn passes(&self, test: &Test, at: usize) -> Option<(usize, Option<Value>)> {
        let (mark, token) = (&self.page.marks[at], &self.page.text.tokens[at]);
        match test {
            Test::Words(words) => {
                let listed = mark.lemmas.iter().any(|word| words.binary_search(word).is_ok());
                listed.then_some((1, None))
            }
            Test::Exact(word) => (mark.exact == Some(*word)).then_some((1, None)),
            Test::Marks(marks) => {
                let text = token.raw.to_lowercase();
                let fits = !text.is_empty() && text.chars().all(|c| marks.contains(c));
                fits.then_some((1, Some(Value::Text(text))))
            }
            Test::Known(kind) => {
                let mention = mark.mention.as_ref().filter(|mention| mention.kind == *kind)?;
                Some((mention.length, Some(Value::Text(mention.name.clone()))))
            }
            Test::Class(class) => Some((1, Some(self.of_class(*class, at)?))),
        }
    }

    fn of_class(&self, class: Class, at: usize) -> Option<Value> {
        let page = self.page;
        let (mark, token) = (&page.marks[at], &page.text.tokens[at]);
        let matters = || token.unit.map(|unit| page.matters(unit));
        let quantity = || Some(Value::Quantity(token.number?, token.unit));
        let open = matches!(mark.role, Role::Unknown | Role::Story);
        let letter = token.word.len() == 1 && token.is_word() && !token.is("a i");
        match class {
            Class::Letter => letter.then(|| Value::Text(token.raw.clone())),
            Class::Num => {
                token.number?.to_integer().filter(|_| token.unit.is_none()).map(Value::Whole)
            }
            Class::Qty => quantity().filter(|_| matters() != Some(false)),
            Class::Measure => quantity().filter(|_| matters() == Some(true)),
            Class::Other => (matters() == Some(false)).then(|| Value::Text(token.raw.clone())),
            Class::Unit if token.raw.len() == 1 && token.raw != token.word && token.raw != "L" => {
                None
            }
            Class::Unit => {
                Unit::named(&token.word).filter(|unit| page.matters(unit)).map(Value::Unit)
            }
            Class::Ordinal => Some(Value::Whole(numbers::ordinal(&token.word)?.try_into().ok()?)),
            Class::Word => (open && token.is_word()).then(|| Value::Text(token.word.clone())),
            Class::Noun => {
                let noun = (open || mark.role == Role::Thing) && token.is_word();
                noun.then(|| Value::Text(token.word.clone()))
            }
            Class::Proper => {
                let capital = token.raw.starts_with(char::is_uppercase) && token.word.len() > 1;
                let opens = at == 0 || page.text.tokens[at - 1].is(". ? ! \n :");
                let shouted = !token.raw.contains(char::is_lowercase);
                let gerund = opens && token.word.len() > 7 && token.word.ends_with("ing");
                let name = letter || (capital && !gerund && (open || !(opens || shouted)));
                (name && token.is_word()).then(|| Value::Text(token.raw.clone()))
            }
            Class::Line => (token.word == "\n").then(|| Value::Text(String::new())),
        }
    }

    /// A capture's value: its last number or constant, or else its names, or else its own words.
    fn value(&self, first: usize, start: usize, end: usize) -> Value {
        let mut words = Vec::new();
        for event in self.events[first..].iter().rev() {
            match event {
                Event::Value(Value::Text(text)) => words.insert(0, text.as_str()),
                Event::Value(value) | Event::Constant(value) => return value.clone(),
                _ => {}
            }
        }
        if words.is_empty() {
            let solid = (start..end).filter(|&at| !self.is_glue(at));
            words.extend(solid.map(|at| self.page.text.tokens[at].word.as_str()));
        }
        Value::Text(words.join(" "))
    }
}
