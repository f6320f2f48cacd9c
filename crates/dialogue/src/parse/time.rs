//! Times: dates, lengths, and clauses that begin with "before", "while" and the like.

use std::rc::Rc;

use polya_base::Number;
use polya_model::Dimension;

use super::predicate::{clause, timed};
use super::{At, Many, Parser};
use crate::clock::{Day, Length, Moment};
use crate::english::{Form, WEEKDAYS};
use crate::syntax::{Period, Relation, Tense};

impl Parser<'_> {
    pub(super) fn optional_period(&self, at: At) -> Many<Option<Rc<Period>>> {
        let mut all = vec![(None, at)];
        all.extend(
            self.word(at, "now|right now|yet|so far|already|altogether|in total|in all")
                .map(|end| (None, end)),
        );
        // A time more likely belongs to the main verb, whose rule pays nothing for a longer phrase.
        all.extend(self.period(at).into_iter().map(|(period, end)| (Some(Rc::new(period)), end)));
        all
    }

    pub(super) fn period(&self, at: At) -> Many<Period> {
        let mut all = Vec::new();
        let ever = "since we began|since we started|since the start|since the beginning|before|earlier|ever|later";
        all.extend(self.word(at, ever).map(|end| (Period::Ever, end)));
        let start = "at first|originally|at the start|at the beginning|in the beginning|when we began|when we started";
        all.extend(self.word(at, start).map(|end| (Period::Start, end)));
        all.extend(self.word(at, "then|at that time").map(|end| (Period::Then, end)));
        let rows = [
            ("at|on|when|while|as", Relation::At),
            ("before|by", Relation::Before),
            ("after|from", Relation::After),
            ("until|till", Relation::Until),
            ("since", Relation::Since),
        ];
        for (relation, next) in self.table(at, &rows) {
            all.extend(
                self.date(next)
                    .into_iter()
                    .map(|(moment, end)| (Period::Clock(relation, moment), end)),
            );
            if !["at", "on", "by", "from"].contains(&self.token(at)) {
                all.extend(self.event(relation, next));
            }
        }
        let dates = self.date(at).into_iter().filter(|_| self.day(at).is_some());
        all.extend(dates.map(|(moment, end)| (Period::Clock(Relation::At, moment), end)));
        let rows = [
            ("in", Some(Relation::At)),
            ("within", Some(Relation::Before)),
            ("after", Some(Relation::After)),
            ("for", None),
        ];
        for (relation, next) in self.table(at, &rows) {
            let period = |length| {
                relation
                    .map_or(Period::For(length), |own| Period::Clock(own, Moment::Ahead(length)))
            };
            all.extend(self.length(next).map(|(length, end)| (period(length), end)));
        }
        if let Some((length, next)) = self.length(at) {
            all.extend(
                self.word(next, "ago")
                    .map(|end| (Period::Clock(Relation::At, Moment::Ago(length)), end)),
            );
        }
        all
    }

    fn event(&self, relation: Relation, at: At) -> Many<Period> {
        let mut all = Vec::new();
        let start = at.with_gap(false);
        for (event, end) in self.clause(start).into_iter().filter(|each| each.0.is_event()) {
            all.push((Period::Event(relation, event, false), end.with_gap(at.gap)));
        }
        for (subject, next) in self.spoken_phrase(start) {
            let rows = [
                ("started to|began to", (Form::Base, true)),
                ("started|began", (Form::Ing, true)),
                ("finished", (Form::Ing, false)),
            ];
            for ((form, is_beginning), next) in self.table(next, &rows) {
                for (deed, end) in
                    self.verb_phrase(next, &[form]).into_iter().filter(|each| each.0.is_event())
                {
                    let event = clause(&subject, timed(Tense::Past, None, deed));
                    all.push((Period::Event(relation, event, is_beginning), end.with_gap(at.gap)));
                }
            }
        }
        all
    }

    pub(super) fn length(&self, at: At) -> Option<(Length, At)> {
        let (number, at) =
            self.number(at).or_else(|| Some((Number::ONE, self.word(at, "an|a")?)))?;
        if number < Number::ZERO {
            return None;
        }
        if let Some(end) = self.word(at, "steps|step|ticks|tick") {
            return Some((Length::Ticks(number), end));
        }
        let (unit, end) =
            self.unit(at).filter(|each| each.0.dimension == Dimension::base("time"))?;
        Some((Length::Seconds(number.checked_mul(unit.size)?), end))
    }

    pub(super) fn date(&self, at: At) -> Many<Moment> {
        const SMALL_HOURS: i64 = 5 * 3600;
        const NOON: i64 = 12 * 3600;
        let on = |named: At, day, second| match (self.token(named), second) {
            ("tonight", ..SMALL_HOURS) => Moment::Date(Some(Day::Relative(1)), Some(second)),
            ("tonight", ..NOON) => Moment::Date(Some(day), Some(second + NOON)),
            ("tonight", _) if second < NOON + 3600 => {
                Moment::Date(Some(Day::Relative(1)), Some(second - NOON))
            }
            _ => Moment::Date(Some(day), Some(second)),
        };
        let mut all = Vec::new();
        if let Some((day, next)) = self.day(at) {
            all.push((Moment::Date(Some(day), None), next));
            let times = self.time_of_day(self.skip(next, "at"));
            all.extend(times.map(|(second, end)| (on(at, day, second), end)));
        }
        if let Some((second, next)) = self.time_of_day(at) {
            all.push((Moment::Date(None, Some(second)), next));
            let days = self.day(self.skip(next, "on"));
            all.extend(days.map(|(day, end)| (on(next, day, second), end)));
        }
        let tick = self.word(at, "step|tick|time").and_then(|at| self.whole_number(at));
        all.extend(
            tick.filter(|each| each.0 < 1 << 40)
                .map(|(tick, end)| (Moment::Tick(tick as i64), end)),
        );
        all
    }

    fn day(&self, at: At) -> Option<(Day, At)> {
        let relative = self.table(at, &[("today|tonight", 0), ("tomorrow", 1), ("yesterday", -1)]);
        if let Some(&(days, end)) = relative.first() {
            return Some((Day::Relative(days), end));
        }
        let shifts = self.table(at, &[("next", 1), ("last", -1), ("this", 0)]);
        let (shift, at) = shifts.first().copied().unwrap_or((0, at));
        let day = WEEKDAYS.iter().position(|day| day.eq_ignore_ascii_case(self.token(at)))?;
        Some((Day::Week(day as i64, shift), self.next(at)))
    }

    /// Seconds since midnight. An hour alone needs "am", "pm" or "o'clock".
    fn time_of_day(&self, at: At) -> Option<(i64, At)> {
        if let Some(&found) = self.table(at, &[("noon", 12 * 3600), ("midnight", 0)]).first() {
            return Some(found);
        }
        let (hour, minute, next) = match self.token(at).split_once([':', '.']) {
            Some((hour, minute)) if minute.len() == 2 => {
                (hour.parse().ok()?, Some(minute.parse().ok()?), self.next(at))
            }
            _ => self.whole_number(at).map(|(hour, next)| (hour, None::<usize>, next))?,
        };
        let marked = self.word(next, "oclock");
        let next = marked.unwrap_or(next);
        let (hour, end) = match self.table(next, &[("am|a m", 0), ("pm|p m", 12)]).first() {
            Some(&(half, end)) if (1..=12).contains(&hour) => (hour % 12 + half, end),
            None if hour < 24 && (minute.is_some() || marked.is_some()) => (hour, next),
            _ => return None,
        };
        let minute = Some(minute.unwrap_or(0)).filter(|&minute| minute < 60)?;
        Some(((hour * 3600 + minute * 60) as i64, end))
    }
}
