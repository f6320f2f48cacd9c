//! The right-hand-side functions.

mod geometry;
mod numbers;
mod structures;
mod text;

use crate::agent::Agent;
use crate::host::Host;
use crate::stop::Stop;
use crate::symbols::{Id, Meaning, Value};

/// A value, none, or the rest of a sentence that says what is wrong.
type Outcome = Result<Option<Value>, String>;

pub struct Call<'a> {
    pub agent: &'a mut Agent,
    pub host: &'a mut dyn Host,
    pub arguments: &'a [Value],
    /// The level for any new identifier.
    pub level: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// It stands alone.
    Action,
    Value,
    /// A value that is worked out from its arguments, and so matters to a chunk.
    Computed,
    Either,
}

struct Entry {
    name: &'static str,
    /// The fewest and the most arguments.
    arity: (usize, usize),
    usage: Use,
    run: fn(&mut Call) -> Outcome,
}

const MANY: usize = usize::MAX;

macro_rules! table {
    ($($name:literal $least:literal $most:tt $usage:ident $run:expr;)*) => {
        &[$(Entry { name: $name, arity: ($least, $most), usage: Use::$usage, run: $run }),*]
    };
}

static TABLE: &[Entry] = table! {
    "exec" 1 MANY Either text::exec;
    "cmd" 1 MANY Either text::command;
    "halt" 0 0 Action |call| call.stop(Stop::Halted);
    "succeeded" 0 0 Action |call| call.stop(Stop::Halted);
    "failed" 0 0 Action |call| call.stop(Stop::Halted);
    "interrupt" 0 0 Action |call| call.stop(Stop::Interrupted);
    "force-learn" 1 1 Action |call| structures::flag(call, |goal| goal.force_learn = true);
    "dont-learn" 1 1 Action |call| structures::flag(call, |goal| goal.dont_learn = true);
    "wait" 1 1 Action |call| Ok(call.ask_host("wait", &call.joined(0))?.and(None));
    "count" 0 MANY Action |_| Ok(None);
    "write" 0 MANY Action |call| text::write(call, 0);
    "log" 1 MANY Action text::log;
    "trace" 1 MANY Action text::trace;
    "crlf" 0 0 Value |_| Ok(Some(crate::symbols::known::LINE_FEED));
    "concat" 0 MANY Value |call| call.text(&call.joined(0));
    "string" 1 1 Computed text::string;
    "strlen" 1 1 Value |call| call.int(call.joined(0).len() as i64);
    "trim" 1 1 Value text::trim;
    "capitalize-symbol" 1 1 Value text::capitalise;
    "make-constant-symbol" 0 MANY Value text::generate;
    "timestamp" 0 0 Value |call| text::ask(call, "timestamp", "");
    "accept" 0 0 Value text::accept;
    "dc" 0 0 Value |call| call.int(call.agent.cycle.decisions as i64);
    "ifeq" 4 4 Value |call| Ok(Some(call.arguments[if call.arguments[0] == call.arguments[1] { 2 } else { 3 }]));
    "deep-copy" 1 1 Value structures::deep_copy;
    "@" 1 1 Value structures::long_term;
    "link-stm-to-ltm" 2 2 Action structures::link;
    "+" 0 MANY Computed |call| numbers::fold(call, Some(0), i64::overflowing_add, |a, b| a + b);
    "*" 0 MANY Computed |call| numbers::fold(call, Some(1), i64::overflowing_mul, |a, b| a * b);
    "-" 1 MANY Computed |call| numbers::fold(call, (call.arguments.len() == 1).then_some(0), i64::overflowing_sub, |a, b| a - b);
    "min" 1 MANY Computed |call| numbers::fold(call, None, |a, b| (a.min(b), false), f64::min);
    "max" 1 MANY Computed |call| numbers::fold(call, None, |a, b| (a.max(b), false), f64::max);
    "/" 1 MANY Computed numbers::divide;
    "div" 2 2 Computed |call| numbers::divide_whole(call, i64::wrapping_div);
    "mod" 2 2 Computed |call| numbers::divide_whole(call, i64::wrapping_rem);
    "abs" 1 1 Computed numbers::abs;
    "sqrt" 1 1 Computed |call| call.float(call.number(0)?.sqrt());
    "sin" 1 1 Computed |call| call.float(call.number(0)?.sin());
    "cos" 1 1 Computed |call| call.float(call.number(0)?.cos());
    "atan2" 2 2 Computed |call| call.float(call.number(0)?.atan2(call.number(1)?));
    "int" 1 1 Computed numbers::to_int;
    "float" 1 1 Computed numbers::to_float;
    "rand-int" 0 1 Computed numbers::random_int;
    "rand-float" 0 1 Computed numbers::random_float;
    "compute-dice-probability" 4 4 Computed numbers::dice;
    "round-off" 2 2 Computed |call| geometry::round_off(call, false);
    "round-off-heading" 2 2 Computed |call| geometry::round_off(call, true);
    "compute-heading" 4 4 Computed geometry::heading;
    "compute-range" 4 4 Computed geometry::range;
    "predict-x" 4 4 Computed |call| geometry::predict(call, f64::sin);
    "predict-y" 4 4 Computed |call| geometry::predict(call, |heading| -heading.cos());
    "compute-closest-intercept" 4 4 Computed geometry::closest_intercept;
    "size" 1 1 Computed |call| call.int(structures::members(call)?.len() as i64);
    "sum" 1 1 Computed |call| structures::total(call, 0, i64::wrapping_add);
    "product" 1 1 Computed |call| structures::total(call, 1, i64::wrapping_mul);
    "set-count" 2 4 Computed |call| call.int(structures::set(call)?.len() as i64);
    "set-sum" 2 4 Computed |call| structures::statistic(call, |all| all.iter().sum());
    "set-multiply" 2 4 Computed |call| structures::statistic(call, |all| all.iter().product());
    "set-min" 2 4 Computed |call| structures::statistic(call, |all| all[0]);
    "set-max" 2 4 Computed |call| structures::statistic(call, |all| all[all.len() - 1]);
    "set-range" 2 4 Computed |call| structures::statistic(call, |all| all[all.len() - 1] - all[0]);
    "set-mean" 2 4 Computed |call| structures::statistic(call, structures::mean);
    "set-stdev" 2 4 Computed |call| structures::statistic(call, structures::deviation);
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(u8);

impl Function {
    pub const EXEC: Self = Self(0);

    pub fn named(name: &str) -> Option<Self> {
        TABLE.iter().position(|entry| entry.name == name).map(|index| Self(index as u8))
    }

    pub fn closest(name: &str) -> Option<&'static str> {
        polya_base::closest(name, TABLE.iter().map(|entry| entry.name))
    }

    fn entry(self) -> &'static Entry {
        &TABLE[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// Whether a chunk that rests on its value must test the very values of its arguments.
    pub fn fixes_arguments(self) -> bool {
        self.entry().usage == Use::Computed
    }

    pub fn check(self, usage: Use, arguments: usize) -> Result<(), String> {
        let Entry { name, arity: (least, most), usage: allowed, .. } = *self.entry();
        if allowed != Use::Either && (allowed == Use::Action) != (usage == Use::Action) {
            let why = if allowed == Use::Action {
                "has no value"
            } else {
                "gives a value, and cannot stand alone"
            };
            return Err(format!("`{name}` {why}"));
        }
        let wanted = match most {
            _ if (least..=most).contains(&arguments) => return Ok(()),
            MANY => format!("at least {}", polya_base::count(least as u64, "argument")),
            _ if least == most => polya_base::count(least as u64, "argument"),
            _ => format!("{least} to {most} arguments"),
        };
        Err(format!("`{name}` takes {wanted}, not {arguments}"))
    }

    #[inline]
    pub fn run(self, call: &mut Call) -> Outcome {
        (self.entry().run)(call)
    }
}

impl Call<'_> {
    fn stop(&mut self, stop: Stop) -> Outcome {
        self.agent.request_stop(stop);
        Ok(None)
    }

    fn ask_host(&mut self, function: &str, arguments: &str) -> Result<Option<String>, String> {
        self.agent.call_host(self.host, function, arguments)
    }

    #[inline]
    fn meaning(&self, index: usize) -> Meaning<'_> {
        self.agent.symbols.meaning(self.arguments[index])
    }

    fn wrong(&self, index: usize, wanted: &str) -> String {
        format!("needs {wanted}, but got {}", self.agent.symbols.plain(self.arguments[index]))
    }

    fn number(&self, index: usize) -> Result<f64, String> {
        self.agent
            .symbols
            .as_float(self.arguments[index])
            .ok_or_else(|| self.wrong(index, "a number"))
    }

    fn whole(&self, index: usize) -> Result<i64, String> {
        if let Meaning::Int(int) = self.meaning(index) {
            Ok(int)
        } else {
            Err(self.wrong(index, "an integer"))
        }
    }

    fn id(&self, index: usize) -> Result<Id, String> {
        self.arguments[index].id().ok_or_else(|| self.wrong(index, "an identifier"))
    }

    /// The arguments from `first` on, as one text.
    fn joined(&self, first: usize) -> String {
        self.arguments[first..].iter().map(|&value| self.agent.symbols.plain(value)).collect()
    }

    #[inline]
    fn int(&mut self, int: i64) -> Outcome {
        Ok(Some(self.agent.symbols.int(int)))
    }

    fn float(&mut self, float: f64) -> Outcome {
        Ok(Some(self.agent.symbols.float(float)))
    }

    fn text(&mut self, text: &str) -> Outcome {
        if text.len() > crate::limits::SYMBOL_BYTES {
            return Err(format!(
                "would make a symbol of more than {} bytes",
                crate::limits::SYMBOL_BYTES
            ));
        }
        Ok(Some(self.agent.symbols.text(text)))
    }
}
