//! The right-hand side of a production.

use super::Fault;
use super::lexer::Token;
use super::parser::Parser;
use crate::functions::{Function, Use};
use crate::rule::{Action, Expr, Make, Preference, Term};
use crate::symbols::known;

const PREFERENCE_SIGNS: [&str; 8] = ["+", "-", "!", "~", ">", "<", "=", "&"];

impl Parser<'_> {
    pub fn action(&mut self) -> Result<(), Fault> {
        self.expect("(", "`(` to start an action")?;
        let Some(id) = matches!(self.peek(), Token::Variable(_)).then(|| self.term()).flatten()
        else {
            let call = self.call(Use::Action)?;
            self.body.actions.push(Action::Call(call));
            return Ok(());
        };
        while !self.accept(")") {
            self.expect("^", "`^` or `)`")?;
            let (mut id, mut attr) = (id, self.expr()?);
            while self.accept(".") {
                let letter = if let Expr::Term(term) = attr { self.initial(term) } else { b'v' };
                let link = self.fresh(letter);
                self.push(id, &attr, &Expr::Term(link), Preference::Acceptable, None);
                (id, attr) = (link, self.expr()?);
            }
            loop {
                let value = self.expr()?;
                self.preferences(id, &attr, &value)?;
                if self.sees(&[")", "^"]) {
                    break;
                }
            }
        }
        Ok(())
    }

    fn push(
        &mut self,
        id: Term,
        attr: &Expr,
        value: &Expr,
        preference: Preference,
        referent: Option<Expr>,
    ) {
        let make = Make { id, attr: attr.clone(), value: value.clone(), preference, referent };
        self.body.actions.push(Action::Make(make));
    }

    fn preferences(&mut self, id: Term, attr: &Expr, value: &Expr) -> Result<(), Fault> {
        let start = self.range();
        let mut preferences = Vec::new();
        while let Some(preference) = self.preference()? {
            preferences.push(preference);
        }
        self.accept(",");
        if *attr != Expr::Term(Term::Const(known::OPERATOR)) {
            if preferences.iter().any(|(_, referent)| referent.is_some()) {
                return Err(Fault::new(start, "only ^operator takes a binary preference"));
            }
            if preferences
                .iter()
                .any(|(p, _)| !matches!(p, Preference::Acceptable | Preference::Reject))
            {
                let message = "only ^operator takes this preference, so it is read as `+`";
                self.warnings.push(Fault::new(start, message));
            }
            preferences.retain(|(preference, _)| *preference == Preference::Reject);
        }
        if preferences.is_empty() {
            preferences.push((Preference::Acceptable, None));
        }
        for (preference, referent) in preferences {
            self.push(id, attr, value, preference, referent);
        }
        Ok(())
    }

    fn preference(&mut self) -> Result<Option<(Preference, Option<Expr>)>, Fault> {
        let (unary, binary) = match self.peek() {
            Token::Sign("+") => (Preference::Acceptable, None),
            Token::Sign("-") => (Preference::Reject, None),
            Token::Sign("!") => (Preference::Require, None),
            Token::Sign("~") => (Preference::Prohibit, None),
            Token::Sign(">") => (Preference::Best, Some(Preference::Better)),
            Token::Sign("<") => (Preference::Worst, Some(Preference::Worse)),
            Token::Sign("=") => (Preference::Indifferent, Some(Preference::Equivalent)),
            _ => return Ok(None),
        };
        self.advance();
        let alone = self.sees(&[",", ")", "^"]) || self.sees(&PREFERENCE_SIGNS);
        let number = matches!(self.peek(), Token::Int(_) | Token::Float(_));
        let preference = match binary.filter(|_| !alone) {
            Some(Preference::Equivalent) if number => (Preference::Numeric, Some(self.expr()?)),
            Some(binary) => (binary, Some(self.expr()?)),
            None => (unary, None),
        };
        self.accept(",");
        Ok(Some(preference))
    }

    fn expr(&mut self) -> Result<Expr, Fault> {
        if self.accept("(") {
            return self.nested(|parser| parser.call(Use::Value));
        }
        let term = self.term();
        term.map(Expr::Term)
            .ok_or_else(|| self.unexpected("a constant, a variable or a function call"))
    }

    /// A call, after its `(`.
    fn call(&mut self, usage: Use) -> Result<Expr, Fault> {
        let place = self.range();
        let name = match self.peek() {
            Token::Sign(name @ ("+" | "-" | "@")) => name.to_string(),
            Token::Text(name) => name.to_string(),
            _ => return Err(self.unexpected("a variable or the name of a function")),
        };
        self.advance();
        let mut arguments = Vec::new();
        let function = Function::named(&name).unwrap_or_else(|| {
            // As in Soar, any other name is a function of the host.
            let hint = Function::closest(&name).map(|known| format!(" (did you mean `{known}`?)"));
            let message = format!(
                "`{name}` is not built in{}, so the host must supply it",
                hint.unwrap_or_default()
            );
            self.warnings.push(Fault::new(place.clone(), message));
            arguments.push(Expr::Term(Term::Const(self.symbols.pinned(&name))));
            Function::EXEC
        });
        while !self.accept(")") {
            arguments.push(self.expr()?);
        }
        function.check(usage, arguments.len()).map_err(|message| Fault::new(place, message))?;
        Ok(Expr::Call(function, arguments))
    }
}
