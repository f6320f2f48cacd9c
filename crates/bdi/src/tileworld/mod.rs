//! Tileworld as Kinny and Georgeff simplified it: holes come and go on a grid, and the agent scores
//! by reaching them. It runs the same control loop as any other domain.

mod grid;
mod plot;
mod sweep;

use std::convert::Infallible;

use crate::{Agent, Command, Control, Domain, Revision};
use grid::{Direction, Grid, Hole, Scene};
pub use sweep::{Estimate, Point, Results, Sweep};

/// The share of the holes' value that an agent earns, where the world's clock runs `gamma` times
/// as fast as the agent's, and a deliberation takes `cost` of the agent's steps.
pub fn effectiveness(control: &Control, gamma: u32, cost: u32, holes: u32, seed: u64) -> f64 {
    let (mut grid, mut tiles) = (Grid::new(gamma, holes, seed), Tiles { cost });
    let mut agent = Agent::new(Scene::default());
    while !grid.is_over() {
        let Ok(command) = agent.step(&mut tiles, control, &grid.scene, &mut ());
        match command {
            Command::Do(direction) => grid.advance(Some(direction), 1),
            Command::Think | Command::Continue => grid.advance(None, 1),
            Command::Wait => grid.advance(None, grid.steps_until_change()),
        }
    }
    grid.effectiveness()
}

/// The agent sees where holes are and what they are worth; never when they will close, nor γ.
struct Tiles {
    cost: u32,
}

impl Domain for Tiles {
    type Beliefs = Scene;
    type Percept = Scene;
    type Desire = Hole;
    type Action = Direction;
    type Error = Infallible;

    const EXCLUSIVE: bool = true;

    fn revise(&mut self, beliefs: &mut Scene, scene: &Scene) -> Result<Revision, Infallible> {
        let surprised = beliefs.holes != scene.holes;
        beliefs.at = scene.at;
        beliefs.holes.clone_from(&scene.holes);
        beliefs.filled.clone_from(&scene.filled);
        Ok(Revision { elapsed: scene.elapsed, surprised, busy: false })
    }

    fn options(&mut self, scene: &Scene, options: &mut Vec<Hole>) -> Result<(), Infallible> {
        options.extend(&scene.holes);
        Ok(())
    }

    fn value(&self, _: &Scene, hole: Hole) -> f64 {
        hole.value.into()
    }

    fn distance(&self, scene: &Scene, hole: Hole) -> Option<u32> {
        Some(scene.at.distance(hole.at))
    }

    fn plan(&mut self, scene: &Scene, ends: &[Hole]) -> Result<Option<Vec<Direction>>, Infallible> {
        Ok(Some(scene.at.path(ends[0].at)))
    }

    fn sound(
        &mut self,
        scene: &Scene,
        plan: &[Direction],
        ends: &[Hole],
    ) -> Result<bool, Infallible> {
        let end = plan.iter().fold(scene.at, |at, &direction| at.beside(direction));
        Ok(ends.iter().all(|hole| hole.at == end && scene.holes.contains(hole)))
    }

    fn succeeded(&self, scene: &Scene, hole: Hole) -> bool {
        scene.filled.contains(&hole)
    }

    fn impossible(
        &mut self,
        scene: &Scene,
        _: &[Direction],
        hole: Hole,
    ) -> Result<bool, Infallible> {
        Ok(!scene.holes.contains(&hole))
    }

    fn charge(&mut self, deliberated: bool) -> u32 {
        if deliberated { self.cost } else { 0 }
    }
}
