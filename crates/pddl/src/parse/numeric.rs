//! Numeric expressions.

use polya_base::{Number, deep};
use polya_model::Function;

use super::{Parser, each, unsupported};
use crate::lifted::Numeric;
use crate::tree::{Kind, Node};

pub fn is_numeral(word: &str) -> bool {
    word.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
}

impl<'a> Parser<'a, '_> {
    pub(super) fn numeric(&mut self, node: &Node<'a>) -> Option<Numeric> {
        let (head, rest) = node.list().and_then(<[_]>::split_first).unwrap_or((node, &[]));
        let word = match head.kind {
            Kind::Name(word) if self.symbol(word, true).is_none() => word,
            Kind::Variable(name) => {
                let message = format!("`?{name}` stands for an object, not a number");
                return self.notes.error(head.span, message, "apply a function to it");
            }
            _ => return self.atom(node, true).map(Numeric::Read),
        };
        let function = match &*word.to_ascii_lowercase() {
            "+" => Function::Add,
            "-" => Function::Subtract,
            "*" => Function::Multiply,
            "/" => Function::Divide,
            "#t" => return unsupported(node.span, "continuous effects", self.notes),
            "is-violated" => return unsupported(node.span, "preferences", self.notes),
            "^" | "abs" | "sqrt" | "exp" | "log" | "sin" | "cos" | "tan" | "min" | "max"
            | "mod" => {
                let message = format!("`{word}` is not supported");
                return self.notes.error(head.span, message, "PDDL has only `+`, `-`, `*` and `/`");
            }
            _ if is_numeral(word) && rest.is_empty() => return self.numeral(word, head),
            _ => return self.atom(node, true).map(Numeric::Read),
        };
        let mut operands = deep(|| each(rest, |operand| self.numeric(operand)))?;
        match (function, &operands[..]) {
            (Function::Subtract, [Numeric::Constant(number)]) => Some(Numeric::Constant(-*number)),
            (Function::Subtract, [_]) => {
                Some(Numeric::binary(function, Numeric::Constant(Number::ZERO), operands.pop()?))
            }
            (Function::Subtract | Function::Divide, [_, _, ..]) => {
                let inverse =
                    if function == Function::Divide { Function::Multiply } else { Function::Add };
                let others = Numeric::fold(inverse, operands.split_off(1))?;
                Some(Numeric::binary(function, operands.pop()?, others))
            }
            (Function::Add | Function::Multiply, [_, ..]) => Numeric::fold(function, operands),
            _ => {
                let message = format!("`{word}` lacks an operand");
                self.notes.error(node.span, message, format!("write `({word} A B)`"))
            }
        }
    }

    fn numeral(&mut self, word: &str, node: &Node) -> Option<Numeric> {
        Number::parse(word).map(Numeric::Constant).or_else(|| {
            let (problem, help) = match word.parse::<f64>() {
                Ok(_) => ("cannot be held exactly in 64 bits", "use fewer digits"),
                Err(_) => ("is not a number", "write digits, as in `2.5`, or a quotient `(/ 1 3)`"),
            };
            self.notes.error(node.span, format!("`{}` {problem}", node.brief()), help)
        })
    }
}
