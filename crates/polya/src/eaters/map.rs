//! The grid of an Eaters game.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// As the eater sees it.
    pub name: &'static str,
    pub letter: char,
    /// What moving into it scores.
    pub worth: i64,
}

const fn cell(name: &'static str, letter: char, worth: i64) -> Cell {
    Cell { name, letter, worth }
}

pub const WALL: Cell = cell("wall", '#', -10);
pub const EMPTY: Cell = cell("empty", '.', 0);
const FOOD: [Cell; 4] =
    [cell("red", 'r', 5), cell("purple", 'p', 10), cell("green", 'g', 15), cell("blue", 'b', 20)];

/// The side of a random map, and the longest side of any.
const SIDE: usize = 15;
const LONGEST: usize = 1000;

/// A column and a row, from the north-west corner.
pub type Place = (usize, usize);

#[derive(Clone, Debug)]
pub struct Map {
    /// All of one length. There is wall beyond them.
    pub rows: Vec<Vec<Cell>>,
    pub eater: Place,
}

impl Map {
    /// A tenth is wall, three tenths are empty, and the rest has each food equally often.
    pub fn random(random: &mut Rng) -> Map {
        let mut cell = |_| match random.u8(..10) {
            0 => WALL,
            1..4 => EMPTY,
            _ => FOOD[usize::from(random.u8(..4))],
        };
        let mut rows: Vec<Vec<Cell>> =
            (0..SIDE).map(|_| (0..SIDE).map(&mut cell).collect()).collect();
        // The eater's row has no walls, so that it is never shut in.
        let middle = SIDE / 2;
        rows[middle].iter_mut().filter(|cell| **cell == WALL).for_each(|cell| *cell = EMPTY);
        rows[middle][middle] = EMPTY;
        Map { rows, eater: (middle, middle) }
    }

    /// One line for each row, in the letters of the picture, with `E` for the eater. Spaces are
    /// ignored. An error starts with its line and column.
    pub fn parse(text: &str) -> Result<Map, String> {
        let (mut rows, mut eater) = (Vec::<Vec<Cell>>::new(), None);
        for (line, letters) in text.lines().enumerate().filter(|(_, row)| !row.trim().is_empty()) {
            let (mut row, fault) = (Vec::new(), |column: usize, why: &str| {
                format!("{}:{}: {why}", line + 1, column + 1)
            });
            for (column, letter) in letters.chars().enumerate().filter(|(_, c)| !c.is_whitespace())
            {
                let mut cells = FOOD.into_iter().chain([WALL, EMPTY]);
                row.push(match cells.find(|cell| cell.letter == letter) {
                    Some(cell) => cell,
                    None if letter != 'E' => {
                        return Err(fault(column, "a map has only # . r p g b and E"));
                    }
                    None if eater.replace((row.len(), rows.len())).is_none() => EMPTY,
                    None => return Err(fault(column, "a map has only one eater")),
                });
            }
            if row.len() > LONGEST || rows.len() == LONGEST {
                return Err(fault(0, &format!("a map is at most {LONGEST} cells each way")));
            }
            if let Some(first) = rows.first().map(Vec::len).filter(|&first| first != row.len()) {
                return Err(fault(
                    0,
                    &format!("this row has {} cells, and the first {first}", row.len()),
                ));
            }
            rows.push(row);
        }
        Ok(Map { rows, eater: eater.ok_or("1:1: a map needs an E for the eater")? })
    }

    /// The next place to the north, east, south or west. It may be off the map.
    pub fn beside(&self, direction: usize) -> Place {
        let (right, down) = [(0, -1), (1, 0), (0, 1), (-1, 0)][direction % 4];
        (self.eater.0.wrapping_add_signed(right), self.eater.1.wrapping_add_signed(down))
    }

    pub fn at(&self, (column, row): Place) -> Cell {
        self.rows.get(row).and_then(|cells| cells.get(column)).copied().unwrap_or(WALL)
    }

    pub fn food(&self) -> usize {
        self.rows.iter().flatten().filter(|cell| cell.worth > 0).count()
    }
}
