//! Ticks as days and hours, in a world whose `tick` is a length of time.

use polya_base::{Number, count};
use polya_model::{Dimension, ExprKind, Model};

use crate::english::WEEKDAYS;

const DAY: i64 = 86_400;
const NO_CLOCK: &str = "I have no clock, as this world's `tick` is no length of time. I count steps: \
    try \"in 5 steps\" or \"at step 20\".";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    /// Days from today.
    Relative(i64),
    /// From Monday; and 1 for "next", -1 for "last", or 0.
    Week(i64, i64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Seconds(Number),
    Ticks(Number),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// A day, the seconds since midnight, or both.
    Date(Option<Day>, Option<i64>),
    Ahead(Length),
    Ago(Length),
    Tick(i64),
}

pub struct Clock {
    /// The seconds in a tick.
    tick: Option<Number>,
    /// The seconds from the start of a Monday to tick 0.
    start: i64,
}

impl Clock {
    pub fn new(model: &Model) -> Clock {
        let is_time = |kind: &ExprKind| match kind {
            ExprKind::Quantity(_, unit) => {
                (unit.dimension == Dimension::base("time")).then_some(())
            }
            ExprKind::Given(given, _) => match model[*given].signature.domain.measure(model) {
                polya_model::Measure::Of(own) => (own == Dimension::base("time")).then_some(()),
                _ => None,
            },
            _ => None,
        };
        let tick = model.world.tick.as_ref();
        let tick = tick.filter(|tick| model.find_within(&tick.expr, is_time).is_some());
        Clock { tick: tick.map(|tick| tick.value), start: 9 * 3600 }
    }

    pub fn tells_time(&self) -> bool {
        self.tick.is_some()
    }

    pub fn set(&mut self, moment: Moment) -> Option<()> {
        let Moment::Date(day, Some(second)) = moment else { return None };
        let day = if let Some(Day::Week(day, _)) = day { day } else { 0 };
        self.start = day * DAY + second;
        self.tick.map(drop)
    }

    fn second(&self, tick: u64) -> Option<i64> {
        let seconds = self.tick?.checked_mul(Number::ratio(tick.into(), 1)?)?;
        seconds.floor().numerator().checked_add(self.start)
    }

    pub fn ticks(&self, length: Length) -> Result<i64, String> {
        let ticks = match length {
            Length::Ticks(ticks) => Some(ticks),
            Length::Seconds(seconds) => seconds.checked_div(self.tick.ok_or(NO_CLOCK)?),
        };
        let ticks =
            ticks.map(|ticks| ticks.floor().numerator()).filter(|ticks| ticks.abs() < 1 << 40);
        ticks.ok_or_else(|| "That is too long a time for me.".into())
    }

    /// The first and last tick of a moment. One that recurs is the next, or else the latest.
    pub fn window(&self, moment: Moment, now: u64, is_past: bool) -> Result<[i64; 2], String> {
        let (day, time) = match moment {
            Moment::Tick(tick) => return Ok([tick; 2]),
            Moment::Ahead(length) => return Ok([now as i64 + self.ticks(length)?; 2]),
            Moment::Ago(length) => return Ok([now as i64 - self.ticks(length)?; 2]),
            Moment::Date(day, time) => (day, time),
        };
        let now = self.second(now).ok_or(NO_CLOCK)?;
        let (today, way) = (now / DAY, if is_past { -1 } else { 1 });
        let is_missed = time.is_some_and(|time| (time - now % DAY) * way < 0);
        let days = match day {
            Some(Day::Relative(days)) => days,
            Some(Day::Week(day, shift)) => {
                let way = if shift == 0 { way } else { shift };
                let days = ((day - today) * way).rem_euclid(7);
                way * if days == 0 && (shift != 0 || is_missed) { 7 } else { days }
            }
            None => way * i64::from(is_missed),
        };
        let tick = |second: i64| {
            let seconds = Number::whole((today + days) * DAY + second - self.start);
            self.ticks(Length::Seconds(seconds.unwrap_or(Number::ZERO)))
        };
        Ok([tick(time.unwrap_or(0))?, tick(time.unwrap_or(DAY - 1))?])
    }

    /// As `8:56 pm on Saturday`, without the day if that is the day of `now`; or as `step 12`.
    pub fn show(&self, tick: u64, now: Option<u64>) -> String {
        let Some(second) = self.second(tick) else { return format!("step {tick}") };
        let (day, hour, minute) = (second / DAY, second % DAY / 3600, second % 3600 / 60);
        let seconds = if second % 60 == 0 { String::new() } else { format!(":{:02}", second % 60) };
        let half = if hour < 12 { "am" } else { "pm" };
        let time = format!("{}:{minute:02}{seconds} {half}", (hour + 11) % 12 + 1);
        let name = WEEKDAYS[(day % 7) as usize];
        match now.and_then(|now| self.second(now)).map(|now| day - now / DAY) {
            Some(0) => time,
            Some(days @ 7..) => format!("{time} on {name}, in {days} days"),
            Some(days @ ..=-7) => format!("{time} on {name}, {} days ago", -days),
            _ => format!("{time} on {name}"),
        }
    }

    pub fn show_length(&self, ticks: u64) -> String {
        match self.second(ticks).map(|second| (second - self.start) as u64) {
            Some(seconds) if seconds % 60 == 0 => count(seconds / 60, "minute"),
            Some(seconds) => count(seconds, "second"),
            None => count(ticks, "step"),
        }
    }
}
