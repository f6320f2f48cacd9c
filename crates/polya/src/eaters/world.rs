//! One game of Eaters, as an agent's input and output links have it.

use std::collections::HashMap;
use std::fmt;

use super::map::{EMPTY, Map, WALL};
use crate::soar::{Identifier, InputElement, Link, Symbol};

const COMPASS: [&str; 4] = ["north", "east", "south", "west"];
const SIDES: [&str; 4] = ["front", "right", "back", "left"];

/// An eater that makes this many decisions without acting is stuck.
pub const PATIENCE: u64 = 10_000;

pub(crate) struct World {
    start: Map,
    map: Map,
    /// An index into the compass.
    facing: usize,
    food: usize,
    pub score: i64,
    /// The score when it was last sensed.
    sensed_score: i64,
    actions: u64,
    most_actions: u64,
    idle: u64,
    /// The input link that the elements below hang from. `soar init` makes a new one.
    link: Option<Identifier>,
    sensed: HashMap<&'static str, (Symbol, InputElement)>,
    /// Attributes that must be replaced even if their values are the same.
    stale: Vec<&'static str>,
    /// The timetag of the last command carried out.
    obeyed: u64,
    /// End each run at the next action, so that it can be drawn.
    pub pauses: bool,
}

impl World {
    pub(super) fn new(map: Map, most_actions: u64) -> World {
        let (facing, score, sensed_score, actions, idle, link, sensed, stale, obeyed, pauses) =
            Default::default();
        let (start, food) = (map.clone(), map.food());
        World {
            start,
            map,
            facing,
            food,
            score,
            sensed_score,
            actions,
            most_actions,
            idle,
            link,
            sensed,
            stale,
            obeyed,
            pauses,
        }
    }

    pub fn actions(&self) -> u64 {
        self.actions
    }

    pub fn is_over(&self) -> bool {
        self.actions >= self.most_actions || self.food == 0
    }

    pub fn is_stuck(&self) -> bool {
        self.idle >= PATIENCE
    }

    /// The input phase.
    pub fn sense(&mut self, link: &mut Link<'_>) {
        let input = link.input_link();
        if self.link.is_some_and(|old| old != input) {
            *self = World::new(self.start.clone(), self.most_actions);
        }
        self.link = Some(input);
        let sees = |direction: usize| Symbol::from(self.map.at(self.map.beside(direction)).name);
        let numbers = [
            ("x", self.map.eater.0 as i64),
            ("y", self.map.eater.1 as i64),
            ("score", self.score),
            ("score-diff", self.score - self.sensed_score),
            ("food-remaining", self.food as i64),
            ("time", self.actions as i64),
        ];
        let percepts = (0..4)
            .flat_map(|turn| [(COMPASS[turn], sees(turn)), (SIDES[turn], sees(self.facing + turn))])
            .chain([("orientation", COMPASS[self.facing].into())])
            .chain(numbers.map(|(attr, number)| (attr, number.into())));
        for (attr, value) in percepts {
            let old = self.sensed.get(attr);
            if old.is_some_and(|(old, _)| *old == value) && !self.stale.contains(&attr) {
                continue;
            }
            // It is gone already if a `wm remove` took it.
            let _ = old.map(|&(_, element)| link.remove(element));
            if let Ok(element) = link.add(input, attr, value.clone()) {
                self.sensed.insert(attr, (value, element));
            }
        }
        self.stale.clear();
        self.sensed_score = self.score;
    }

    /// The output phase.
    pub fn act(&mut self, link: &mut Link<'_>) {
        self.idle += 1;
        for command in link.augmentations(link.output_link()) {
            if command.timetag <= self.obeyed || self.is_over() {
                continue;
            }
            self.obeyed = command.timetag;
            let known = matches!(&command.attr, Symbol::Text(name) if self.obey(name));
            if let Symbol::Id(id) = command.value {
                let _ = link.add(id, "status", if known { "complete" } else { "error" });
            }
        }
        if self.is_over() || self.is_stuck() || self.pauses && self.idle == 0 {
            link.interrupt();
        }
    }

    fn obey(&mut self, command: &str) -> bool {
        match command {
            "rotate" => self.facing = (self.facing + 1) % 4,
            "forward" => self.advance(),
            _ => return false,
        }
        self.stale.extend(SIDES);
        (self.actions, self.idle) = (self.actions + 1, 0);
        true
    }

    fn advance(&mut self) {
        let (column, row) = self.map.beside(self.facing);
        let cell = self.map.at((column, row));
        self.score += cell.worth;
        self.food -= usize::from(cell.worth > 0);
        if cell != WALL {
            (self.map.eater, self.map.rows[row][column]) = ((column, row), EMPTY);
        }
        self.stale.extend(COMPASS);
    }
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // One cell beyond the map on each side, which wraps round to be wall.
        let around = |length: usize| (0..length + 2).map(|at| at.wrapping_sub(1));
        for row in around(self.map.rows.len()) {
            let letters = around(self.map.rows[0].len()).map(|column| match (column, row) {
                place if place == self.map.eater => ["^", ">", "v", "<"][self.facing].into(),
                place => self.map.at(place).letter.to_string(),
            });
            writeln!(f, "{}", letters.collect::<Vec<_>>().join(" "))?;
        }
        let (score, actions, most, food) = (self.score, self.actions, self.most_actions, self.food);
        let end = if self.is_over() { " The game is over." } else { "" };
        write!(f, "Score {score} after {actions} of {most} actions. Food left: {food}.{end}")
    }
}
