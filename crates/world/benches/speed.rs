//! Times the exploration and the simulation of a grid with slippery moves and a gusty wind:
//! `cargo bench -p polya-world`.

use std::time::Instant;

use polya_base::{Budget, Sources};
use polya_notation::Document;
use polya_world::{MoveId, Simulator, World};

fn grid(side: usize) -> World {
    let text = format!(
        "problem grid {{
          given last: int = {side} - 1
          state x: 0..last = 0
          state y: 0..last = 0
          chance slip: bool = 1/10
          chance gust: bool = 1/5
          operator go(by: [(0, 1), (1, 0), (0, -1), (-1, 0)]) {{
            require x + by[0] in 0..last and y + by[1] in 0..last and not slip
            x += by[0]
            y += by[1]
          }}
          event blow() {{ require gust and x > 0; x -= 1 }}
          reward x - y
          goal x == last and y == last
        }}"
    );
    let (mut sources, budget) = (Sources::default(), Budget::default());
    let file = sources.add("grid.space", &text);
    let document = Document::read(&mut sources, file, &|_, _| Err(String::new()));
    World::new(&document.model("grid", &[], &budget).unwrap().model.unwrap(), &budget).unwrap()
}

fn main() {
    for side in [316, 1000, 3162] {
        let start = Instant::now();
        let all = grid(side).explore(&Budget::default()).unwrap();
        assert_eq!(all.len(), side * side);
        let (states, transitions) = (all.len(), all.table().len());
        println!("{states} states, {transitions} transitions: {:.2?}", start.elapsed());
    }
    const STEPS: usize = 2_000_000;
    let (world, start) = (grid(1000), Instant::now());
    let mut run = Simulator::new(&world, 1).unwrap();
    (0..STEPS).for_each(|at| drop(run.step(MoveId::new(at % world.move_count())).unwrap()));
    println!("{STEPS} simulated steps: {:.2?}", start.elapsed());
}
