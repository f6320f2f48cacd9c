//! Times the embedder on the size of a typical job: 13 short descriptions and a 150-word problem.

use std::time::Instant;

use polya_base::Budget;
use polya_llm::{Embedder, Error};

fn main() -> Result<(), Error> {
    let problem = "We have two unmarked jugs and must measure four litres. ".repeat(15);
    let mut texts = vec!["Fill, empty and pour containers until one holds a given amount."; 13];
    texts.push(&problem);

    let start = Instant::now();
    let embedder = Embedder::load(&Budget::default())?;
    let load = start.elapsed();
    embedder.embed(&texts)?;
    let total = start.elapsed();
    println!("load {load:.0?}, embed {:.0?}, total {total:.0?}", total - load);
    Ok(())
}
