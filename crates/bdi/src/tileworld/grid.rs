//! The world itself. Its holes depend on the seed alone, so all agents meet the same ones.

use std::iter::repeat_n;
use std::ops::RangeInclusive;

const SIDE: i8 = 15;
/// In the world's ticks.
const GESTATION: RangeInclusive<u64> = 60..=240;
const LIFE: RangeInclusive<u64> = 240..=960;
const VALUE: RangeInclusive<u8> = 20..=80;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Square(i8, i8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Direction(i8, i8);

impl Square {
    pub fn beside(self, direction: Direction) -> Square {
        Square(self.0 + direction.0, self.1 + direction.1)
    }

    pub fn distance(self, to: Square) -> u32 {
        (self.0.abs_diff(to.0) + self.1.abs_diff(to.1)).into()
    }

    pub fn path(self, to: Square) -> Vec<Direction> {
        let (across, down) = (to.0 - self.0, to.1 - self.1);
        repeat_n(Direction(across.signum(), 0), across.unsigned_abs().into())
            .chain(repeat_n(Direction(0, down.signum()), down.unsigned_abs().into()))
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hole {
    number: u32,
    pub at: Square,
    pub value: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scene {
    pub at: Square,
    pub holes: Vec<Hole>,
    /// The holes that were last filled.
    pub filled: Vec<Hole>,
    /// The agent's steps since the scene before.
    pub elapsed: u32,
}

pub struct Grid {
    pub scene: Scene,
    /// When each of the scene's holes closes.
    closings: Vec<u64>,
    luck: fastrand::Rng,
    gamma: u64,
    time: u64,
    next_opening: u64,
    holes_to_come: u32,
    offered: u64,
    earned: u64,
}

impl Grid {
    pub fn new(gamma: u32, holes: u32, seed: u64) -> Grid {
        Grid {
            scene: Scene { at: Square(SIDE / 2, SIDE / 2), ..Scene::default() },
            closings: Vec::new(),
            luck: fastrand::Rng::with_seed(seed),
            gamma: gamma.into(),
            time: 0,
            next_opening: 0,
            holes_to_come: holes,
            offered: 0,
            earned: 0,
        }
    }

    pub fn is_over(&self) -> bool {
        self.holes_to_come == 0 && self.closings.is_empty()
    }

    pub fn effectiveness(&self) -> f64 {
        self.earned as f64 / self.offered as f64
    }

    pub fn steps_until_change(&self) -> u32 {
        let opening = (self.holes_to_come > 0).then_some(self.next_opening);
        let next = self.closings.iter().copied().chain(opening).min().unwrap_or(self.time);
        (next - self.time).div_ceil(self.gamma).max(1) as u32
    }

    /// Moves the agent, lets `steps` of its time pass, and fills any hole where it then stands.
    pub fn advance(&mut self, direction: Option<Direction>, steps: u32) {
        let scene = &mut self.scene;
        scene.at = direction.map_or(scene.at, |direction| scene.at.beside(direction));
        scene.elapsed = steps;
        self.time += self.gamma * u64::from(steps);
        while self.holes_to_come > 0 && self.next_opening <= self.time {
            let at = Square(self.luck.i8(0..SIDE), self.luck.i8(0..SIDE));
            let hole = Hole { number: self.holes_to_come, at, value: self.luck.u8(VALUE) };
            scene.holes.push(hole);
            self.closings.push(self.next_opening + self.luck.u64(LIFE));
            self.offered += u64::from(hole.value);
            self.next_opening += self.luck.u64(GESTATION);
            self.holes_to_come -= 1;
        }
        if direction.is_some() {
            scene.filled.clear();
        }
        for index in (0..scene.holes.len()).rev() {
            let (hole, is_open) = (scene.holes[index], self.closings[index] > self.time);
            if is_open && hole.at == scene.at {
                self.earned += u64::from(hole.value);
                scene.filled.push(hole);
            }
            if !is_open || hole.at == scene.at {
                scene.holes.remove(index);
                self.closings.remove(index);
            }
        }
    }
}
