//! Rules and commands are loaded into an agent that has no files. It runs, and prints its rules.
#![no_main]

use polya_fuzz::budget;
use polya_soar::{Agent, shell};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = polya_base::decode(bytes) else { return };
    let mut agent = Agent::new(budget());
    if !shell::is_unfinished(&text) && text.len() < 80 {
        shell::complete(&mut agent, &text, &mut ());
    }
    for commands in [&text, "run 12", "print --all --full", "print --depth 3 s1", "soar init"] {
        // Bad commands are expected; only a panic or a hang is a fault.
        let _ = agent.execute(commands, &mut ()).map_err(|error| error.to_string());
    }
});
