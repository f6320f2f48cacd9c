//! Text to a [`Formula`]. Whatever lies between the connectives is an atom, and is not read here.

use polya_base::limits;

use crate::lex::{Token, is_word, tokens};
use crate::{Attitude, Formula, Mistake, Node, NodeId};

type Binary = fn(NodeId, NodeId) -> Node;

/// How tightly `and` and `or` bind. They group to the left, and the others to the right.
const AND: u8 = 4;
const OR: u8 = 3;
const UNTIL: u8 = 5;

fn binary(text: &str) -> Option<(u8, Binary)> {
    Some(match text {
        "<->" | "<=>" | "↔" => (1, Node::Iff),
        "->" | "=>" | "→" | "implies" => (2, Node::Implies),
        "or" | "||" | "|" | "∨" => (OR, Node::Or),
        "and" | "&&" | "&" | "∧" => (AND, Node::And),
        "U" => (UNTIL, Node::Until),
        "W" => (UNTIL, Node::WeakUntil),
        "R" => (UNTIL, Node::Release),
        _ => return None,
    })
}

/// Words of an expression that stand between two operands.
fn is_infix_word(text: &str) -> bool {
    ["in", "is", "if", "else"].contains(&text)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c| is_word(c) || c == '"') && !is_infix_word(text)
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    at: usize,
    joins: &'a dyn Fn(&str) -> bool,
    formula: Formula,
}

impl Formula {
    /// Atoms for which `joins` holds stay together under `and`, `or` and `not`, as one atom, so
    /// that `n > 0 and 6 / n > 2` is left to an evaluator that stops early.
    pub fn parse(text: &str, joins: &dyn Fn(&str) -> bool) -> Result<Formula, Mistake> {
        let formula = Formula::default();
        let mut parser = Parser { text, tokens: tokens(text)?, at: 0, joins, formula };
        let root = parser.binary(0, 0)?;
        if parser.at < parser.tokens.len() {
            return Err(parser.expected("a connective, such as `and`, `->` or `U`"));
        }
        parser.formula.of_state(root);
        Ok(parser.formula)
    }
}

impl<'a> Parser<'a> {
    fn peek(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn mistake(&self, message: String) -> Mistake {
        let end = self.text.len();
        Mistake { span: self.tokens.get(self.at).map_or(end..end, |t| t.span.clone()), message }
    }

    fn expected(&self, what: &str) -> Mistake {
        self.mistake(match self.peek(self.at) {
            "" => format!("the formula ends where it needs {what}"),
            found => format!("expected {what}, but found `{found}`"),
        })
    }

    fn ends_formula(&self, at: usize) -> bool {
        ["", ")", "]", "}"].contains(&self.peek(at)) || binary(self.peek(at)).is_some()
    }

    /// `U`, `W` and `R` are names where no operand follows them.
    fn starts_formula(&self, at: usize) -> bool {
        match self.peek(at) {
            "(" | "[" | "!" | "~" | "¬" | "□" | "◊" | "◇" => true,
            "U" | "W" | "R" => !self.starts_plainly(at + 1),
            _ => self.starts_plainly(at),
        }
    }

    fn starts_plainly(&self, at: usize) -> bool {
        let text = self.peek(at);
        let excludes = text == "not" && self.peek(at + 1) == "in";
        ["(", "!", "~", "¬"].contains(&text) || is_name(text) && binary(text).is_none() && !excludes
    }

    fn is_joined(&self, id: NodeId) -> bool {
        matches!(self.formula.node(id), Node::Atom(text) if (self.joins)(text))
    }

    /// Adds a node that runs from byte `start` to the last token read.
    fn push(&mut self, node: Node, start: usize) -> NodeId {
        self.formula.push(node, start..self.tokens[self.at - 1].span.end)
    }

    fn push_atom(&mut self, start: usize) -> NodeId {
        let text = &self.text[start..self.tokens[self.at - 1].span.end];
        self.push(Node::Atom(text.into()), start)
    }

    fn binary(&mut self, least: u8, depth: usize) -> Result<NodeId, Mistake> {
        let start = self.tokens.get(self.at).map_or(0, |token| token.span.start);
        let bracketed = self.peek(self.at) == "(";
        let mut left = self.unary(depth)?;
        while let Some((power, node)) = binary(self.peek(self.at)).filter(|op| op.0 >= least) {
            if power == UNTIL
                && !bracketed
                && let Node::All(inner) | Node::Exists(inner) = *self.formula.node(left)
                && !self.formula.of_path[inner]
            {
                return Err(self.mistake("put brackets after `A` or `E`, as in `E(p U q)`".into()));
            }
            let in_words = ["and", "or"].contains(&self.peek(self.at));
            self.at += 1;
            let right = self.binary(power + u8::from([AND, OR].contains(&power)), depth + 1)?;
            left = if in_words && self.is_joined(left) && self.is_joined(right) {
                self.formula.truncate(left);
                self.push_atom(start)
            } else {
                self.push(node(left, right), start)
            };
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<NodeId, Mistake> {
        if depth > limits::NESTING {
            let message = format!("the formula is nested more than {} deep", limits::NESTING);
            return Err(self.mistake(message));
        }
        let word = self.peek(self.at);
        let is_name = |word| ["U", "W", "R"].contains(&word);
        if self.ends_formula(self.at) && !is_name(word) {
            return Err(self.expected("a condition"));
        }
        let start = self.tokens[self.at].span.start;
        let is_temporal = word.chars().all(|letter| "AEXFG".contains(letter));
        let attitude = ["Bel", "Des", "Int"].iter().position(|&name| name == word);
        let is_operator = ["not", "!", "~", "¬", "□", "◊", "◇"].contains(&word)
            || (is_temporal || attitude.is_some()) && self.starts_formula(self.at + 1);
        if !is_operator {
            return polya_base::deep(|| self.operand(start, depth));
        }
        self.at += 1;
        let inner = polya_base::deep(|| self.unary(depth + word.len().min(limits::NESTING)))?;
        if let Some(attitude) = attitude {
            let inner = self.formula.of_state(inner);
            return Ok(self.push(Node::Attitude(Attitude::ALL[attitude], inner), start));
        }
        if word == "not" && self.is_joined(inner) {
            self.formula.truncate(inner);
            return Ok(self.push_atom(start));
        }
        let letters = if word == "not" { "!" } else { word };
        Ok(letters.chars().rev().fold(inner, |inner, letter| {
            let node = match letter {
                'A' => Node::All,
                'E' => Node::Exists,
                'X' => Node::Next,
                'F' | '◊' | '◇' => Node::Finally,
                'G' | '□' => Node::Globally,
                _ => Node::Not,
            };
            self.push(node(inner), start)
        }))
    }

    fn operand(&mut self, start: usize, depth: usize) -> Result<NodeId, Mistake> {
        let (first, close) = (self.at, self.tokens[self.at].end);
        // Brackets that something other than a connective follows belong to an expression.
        if ["(", "["].contains(&self.peek(first)) && self.ends_formula(close + 1) {
            self.at += 1;
            let inner = self.binary(0, depth + 1)?;
            if self.at != close {
                return Err(self.expected("a connective, such as `and`, `->` or `U`"));
            }
            self.at += 1;
            return Ok(inner);
        }
        let mut needs_operand = true;
        loop {
            let text = self.peek(self.at);
            if self.ends_formula(self.at) && !(needs_operand && ["U", "W", "R"].contains(&text)) {
                break;
            }
            let last = self.tokens[self.at].end;
            needs_operand = last == self.at && (!is_name(text) || text == "not");
            self.at = last + 1;
        }
        Ok(match self.peek(first) {
            "true" | "True" if self.at == first + 1 => self.push(Node::Constant(true), start),
            "false" | "False" if self.at == first + 1 => self.push(Node::Constant(false), start),
            _ => self.push_atom(start),
        })
    }
}
