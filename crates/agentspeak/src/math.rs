//! Arithmetic. As in Jason, every number is a 64-bit float.

use crate::term::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Divide,
    Quotient,
    Remainder,
    Power,
}

impl Operator {
    pub fn sign(self) -> &'static str {
        ["+", "-", "*", "/", " div ", " mod ", "**"][self as usize]
    }

    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Plus => a + b,
            Self::Minus => a - b,
            Self::Times => a * b,
            Self::Divide => a / b,
            Self::Quotient => (a.trunc() / b.trunc()).trunc(),
            Self::Remainder => a % b,
            Self::Power => a.powf(b),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Function {
    Abs,
    Acos,
    Asin,
    Atan,
    Ceil,
    Cos,
    E,
    Floor,
    Length,
    Log,
    Max,
    Mean,
    Median,
    Min,
    Pi,
    Round,
    Sin,
    Sqrt,
    StdDev,
    Sum,
    Tan,
    Count,
    Random,
    Time,
    /// Registered by the program: the last argument of the rule that the term's functor names.
    Rule,
}

impl Function {
    pub fn named(name: &str, arity: usize) -> Option<Self> {
        Some(match (name, arity) {
            ("math.abs", 1) => Self::Abs,
            ("math.acos", 1) => Self::Acos,
            ("math.asin", 1) => Self::Asin,
            ("math.atan", 1) => Self::Atan,
            ("math.ceil", 1) => Self::Ceil,
            ("math.cos", 1) => Self::Cos,
            ("math.e", 0) => Self::E,
            ("math.floor", 1) => Self::Floor,
            (".length", 1) => Self::Length,
            ("math.log", 1) => Self::Log,
            ("math.max", 1 | 2) => Self::Max,
            ("math.mean" | "math.average", 1) => Self::Mean,
            ("math.median", 1) => Self::Median,
            ("math.min", 1 | 2) => Self::Min,
            ("math.pi", 0) => Self::Pi,
            ("math.round", 1) => Self::Round,
            ("math.sin", 1) => Self::Sin,
            ("math.sqrt", 1) => Self::Sqrt,
            ("math.std_dev", 1) => Self::StdDev,
            ("math.sum", 1) => Self::Sum,
            ("math.tan", 1) => Self::Tan,
            (".count", 1) => Self::Count,
            ("math.random", 0 | 1) => Self::Random,
            ("system.time", 0) => Self::Time,
            _ => return None,
        })
    }

    /// Its value depends on more than its arguments, so only an agent can find it.
    pub fn is_impure(self) -> bool {
        self >= Self::Count
    }

    /// The value of a pure function, if it has one for these arguments.
    pub fn apply(self, args: &[Term]) -> Option<f64> {
        Some(match (self, args) {
            (Self::E, []) => std::f64::consts::E,
            (Self::Pi, []) => std::f64::consts::PI,
            (Self::Length, [whole]) => length(whole)? as f64,
            (Self::Max, [Term::Number(a), Term::Number(b)]) => a.max(*b),
            (Self::Min, [Term::Number(a), Term::Number(b)]) => a.min(*b),
            (_, [Term::Number(number)]) => self.of_number(*number)?,
            (_, [list]) if list.is_list() && !list.is_open() => self.of_list(list)?,
            _ => return None,
        })
    }

    fn of_number(self, x: f64) -> Option<f64> {
        Some(match self {
            Self::Abs => x.abs(),
            Self::Acos => x.acos(),
            Self::Asin => x.asin(),
            Self::Atan => x.atan(),
            Self::Ceil => x.ceil(),
            Self::Cos => x.cos(),
            Self::Floor => x.floor(),
            Self::Log => x.ln(),
            // Halves go up, whatever the sign.
            Self::Round => x.floor() + f64::from(x - x.floor() >= 0.5),
            Self::Sin => x.sin(),
            Self::Sqrt => x.sqrt(),
            Self::Tan => x.tan(),
            _ => return None,
        })
    }

    fn of_list(self, list: &Term) -> Option<f64> {
        let mut numbers: Vec<f64> = list.items().filter_map(Term::number).collect();
        let count = numbers.len();
        let sum = numbers.iter().fold(0.0, |sum, number| sum + number);
        let mean = sum / count as f64;
        match self {
            Self::Sum => Some(sum),
            Self::Mean => Some(mean),
            Self::Max => numbers.into_iter().reduce(f64::max),
            Self::Min => numbers.into_iter().reduce(f64::min),
            Self::StdDev => {
                let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
                Some((squares / (count as f64 - 1.0)).sqrt())
            }
            Self::Median if count > 0 && count == list.items().count() => {
                numbers.sort_by(f64::total_cmp);
                Some((numbers[(count - 1) / 2] + numbers[count / 2]) / 2.0)
            }
            _ => None,
        }
    }
}

/// The size of a list, a string or a collection.
pub fn length(whole: &Term) -> Option<usize> {
    match whole {
        Term::Nil | Term::Pair(_) => Some(whole.items().count()),
        Term::Text(text) => Some(text.text.chars().count()),
        Term::Collection(collection) => Some(collection.read(|contents| contents.len())),
        _ => None,
    }
}
