//! The left-hand side of a production.

use super::Fault;
use super::lexer::Token;
use super::parser::Parser;
use crate::rule::{Condition, ID, Pattern, Relation, Term, Test};

/// All that is asked of one field.
#[derive(Clone)]
struct Field {
    term: Term,
    tests: Vec<Test>,
    state: bool,
}

impl Field {
    fn plain(term: Term) -> Self {
        Self { term, tests: Vec::new(), state: false }
    }
}

fn pattern(fields: [&Field; 3], acceptable: bool) -> Condition {
    let tests = (0..3).flat_map(|at| fields[at].tests.iter().map(move |test| (at, test.clone())));
    let (terms, state) = (fields.map(|field| field.term), fields[ID].state);
    Condition::Present(Pattern { terms, tests: tests.collect(), acceptable, state })
}

fn negate(mut conditions: Vec<Condition>) -> Vec<Condition> {
    if conditions.len() > 1 {
        return vec![Condition::NotAll(conditions)];
    }
    match conditions.remove(0) {
        Condition::Present(pattern) => vec![Condition::Absent(pattern)],
        Condition::Absent(pattern) => vec![Condition::Present(pattern)],
        Condition::NotAll(inner) => inner,
    }
}

impl Parser<'_> {
    /// One or more conditions.
    pub fn conditions(&mut self) -> Result<Vec<Condition>, Fault> {
        let mut conditions = Vec::new();
        loop {
            let negated = self.accept("-");
            let group = if self.accept("{") {
                let group = self.nested(Self::conditions)?;
                self.expect("}", "another condition or `}`")?;
                group
            } else {
                self.object(b's')?.1
            };
            conditions.extend(if negated { negate(group) } else { group });
            if !self.sees(&["-", "(", "{"]) {
                return Ok(conditions);
            }
        }
    }

    /// `(state <s> ^a b ...)`: its identifier, and its conditions.
    fn object(&mut self, letter: u8) -> Result<(Term, Vec<Condition>), Fault> {
        self.expect("(", "`(` to start a condition")?;
        let state =
            matches!(self.peek(), Token::Text(word) if word == "state" || word == "impasse");
        if state {
            self.advance();
        }
        let start = self.range();
        let mut id = if self.sees(&["-", "^", ")"]) {
            Field::plain(self.fresh(letter))
        } else {
            self.field(letter)?
        };
        id.state = state;
        if id.term.var().is_none() {
            return Err(Fault::new(start, "a condition starts with a variable, such as <s>"));
        }
        if self.sees(&[")"]) && state {
            return Err(self.unexpected("an attribute of the state, such as ^type state"));
        }
        let mut conditions = Vec::new();
        if self.sees(&[")"]) {
            let [attr, value] = [b'a', b'v'].map(|letter| Field::plain(self.fresh(letter)));
            conditions.push(pattern([&id, &attr, &value], false));
        }
        while !self.accept(")") {
            let negated = self.accept("-");
            self.expect("^", if negated { "`^` after `-`" } else { "`^` or `)`" })?;
            let group = self.path(&id)?;
            conditions.extend(if negated { negate(group) } else { group });
        }
        // One positive condition is enough to carry the tests on the identifier.
        if let Some(first) =
            conditions.iter().position(|c| c.positive().is_some_and(|p| p.terms[ID] == id.term))
            && (id.state || !id.tests.is_empty())
        {
            for (index, condition) in conditions.iter_mut().enumerate() {
                *condition = condition.map_patterns(&mut |pattern| {
                    let mut pattern = pattern.clone();
                    if index != first && pattern.terms[ID] == id.term {
                        pattern.state = false;
                        pattern
                            .tests
                            .retain(|(field, test)| *field != ID || !id.tests.contains(test));
                    }
                    pattern
                });
            }
        }
        Ok((id.term, conditions))
    }

    /// What follows a `^`: attributes joined by points, then any number of values.
    fn path(&mut self, id: &Field) -> Result<Vec<Condition>, Fault> {
        let mut conditions = Vec::new();
        let (mut id, mut attr) = (id.clone(), self.field(b'a')?);
        while self.accept(".") {
            let link = Field::plain(self.fresh(self.initial(attr.term)));
            conditions.push(pattern([&id, &attr, &link], false));
            (id, attr) = (link, self.field(b'a')?);
        }
        let letter = self.initial(attr.term);
        if self.sees(&["-", "^", ")"]) {
            conditions.push(pattern([&id, &attr, &Field::plain(self.fresh(letter))], false));
        }
        while !self.sees(&["-", "^", ")"]) {
            let (value, inner) = if self.sees(&["("]) {
                let (term, inner) = self.nested(|parser| parser.object(letter))?;
                (Field::plain(term), inner)
            } else {
                (self.field(letter)?, Vec::new())
            };
            conditions.push(pattern([&id, &attr, &value], self.accept("+")));
            conditions.extend(inner);
        }
        Ok(conditions)
    }

    /// One test, or several in braces.
    fn field(&mut self, letter: u8) -> Result<Field, Fault> {
        let braced = self.accept("{");
        let mut term: Option<Term> = None;
        let mut tests = Vec::new();
        loop {
            let start = self.range();
            match (self.test()?, term) {
                (Test::Compare(Relation::Equal, new), None) => term = Some(new),
                (Test::Compare(Relation::Equal, new), Some(old)) => {
                    let constant_wins =
                        tests.is_empty() && old.var().is_some() && new.var().is_none();
                    term = Some(if constant_wins { new } else { old });
                    let message = "Soar keeps only one equality test in a pair of braces";
                    self.warnings.push(Fault::new(start, message));
                }
                (test, _) => tests.push(test),
            }
            if !braced || self.accept("}") {
                let term = term.unwrap_or_else(|| self.fresh(letter));
                return Ok(Field { term, tests, state: false });
            }
        }
    }

    fn test(&mut self) -> Result<Test, Fault> {
        if self.accept("<<") {
            return self.disjunction();
        }
        let relation = match self.peek() {
            Token::Sign("=") => Some(Relation::Equal),
            Token::Sign("<>") => Some(Relation::NotEqual),
            Token::Sign("<") => Some(Relation::Less),
            Token::Sign(">") => Some(Relation::Greater),
            Token::Sign("<=") => Some(Relation::AtMost),
            Token::Sign(">=") => Some(Relation::AtLeast),
            Token::Sign("<=>") => Some(Relation::SameType),
            Token::Sign("@") => Some(Relation::SameObject),
            Token::Sign("!@") => Some(Relation::OtherObject),
            Token::Sign("@+") => Some(Relation::LongTerm),
            Token::Sign("@-") => Some(Relation::ShortTerm),
            _ => None,
        };
        if relation.is_some() {
            self.advance();
        }
        if let Some(unary @ (Relation::LongTerm | Relation::ShortTerm)) = relation {
            return Ok(Test::Compare(unary, Term::Const(crate::symbols::known::NIL)));
        }
        let term = self.term().ok_or_else(|| self.unexpected("a variable or a constant"))?;
        Ok(Test::Compare(relation.unwrap_or(Relation::Equal), term))
    }

    fn disjunction(&mut self) -> Result<Test, Fault> {
        let mut values = Vec::new();
        while !self.accept(">>") {
            let fault = self.unexpected("a constant or `>>`");
            let Some(Term::Const(value)) = self.term() else { return Err(fault) };
            values.push(value);
        }
        values.sort_unstable();
        values.dedup();
        Ok(Test::OneOf(values))
    }
}
