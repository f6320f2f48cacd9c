//! The objects given to `smem --add`.

use super::Fault;
use super::lexer::{Token, tokens};
use crate::symbols::{Symbols, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Const(Value),
    /// `@7`.
    Number(u64),
    /// `@home`, which other commands can name too.
    Alias(String),
    /// A variable, or a step of a path.
    Local(String),
}

/// Each object, attribute and value, in the order written.
pub fn objects(text: &str, symbols: &mut Symbols) -> Result<Vec<(Part, Value, Part)>, Fault> {
    let tokens = tokens(text)?;
    let is = |at: usize, sign: &str| matches!(tokens[at].0, Token::Sign(found) if found == sign);
    let fault =
        |at: usize, wanted: &str| Fault::new(tokens[at].1.clone(), format!("expected {wanted}"));
    let mut part = |at: usize| {
        let value = match &tokens[at].0 {
            Token::Variable(name) => return Some(Part::Local(name.to_string())),
            Token::Text(name) if text[tokens[at].1.clone()].starts_with('@') => {
                let number = name[1..].parse::<i64>().ok().filter(|&number| number > 0);
                return Some(number.map_or_else(
                    || Part::Alias(name.to_string()),
                    |number| Part::Number(number as u64),
                ));
            }
            Token::Text(text) => symbols.text(text),
            Token::Int(int) => symbols.int(*int),
            Token::Float(float) => symbols.float(*float),
            _ => return None,
        };
        Some(Part::Const(symbols.pin(value)))
    };
    let (mut facts, mut at) = (Vec::new(), 0);
    while tokens[at].0 != Token::End {
        let object = is(at, "(")
            .then(|| part(at + 1))
            .flatten()
            .filter(|part| !matches!(part, Part::Const(_)));
        let object = object.ok_or_else(|| fault(at, "an object, such as (<x> ^name value)"))?;
        at += 2;
        while is(at, "^") {
            let mut owner = object.clone();
            let attr = loop {
                let Some(Part::Const(attr)) = part(at + 1) else {
                    return Err(fault(at + 1, "an attribute"));
                };
                at += 2;
                if !is(at, ".") {
                    break attr;
                }
                let step = Part::Local(at.to_string());
                facts.push((std::mem::replace(&mut owner, step.clone()), attr, step));
            };
            let first = at;
            while let Some(value) = part(at) {
                facts.push((owner.clone(), attr, value));
                // An edge's weight matters only to spreading activation.
                at +=
                    if is(at + 1, "(") && at + 3 < tokens.len() && is(at + 3, ")") { 4 } else { 1 };
            }
            if at == first {
                return Err(fault(at, "a value"));
            }
        }
        if !is(at, ")") {
            return Err(fault(at, "`^` or `)`"));
        }
        at += 1;
    }
    Ok(facts)
}
