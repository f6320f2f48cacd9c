//! What a simulated agent had in mind at each tick, for the workbench to draw.

use polya_model::State;
use polya_world::Simulator;

use super::{Actor, Log, Run};

#[derive(Clone, Debug, Default)]
pub struct Moment {
    pub world: State,
    /// The likeliest state, for the BDI agent. A controller has none, nor any of the rest.
    pub believed: Option<State>,
    pub desires: Vec<String>,
    pub intentions: Vec<String>,
}

/// Call it once a tick, when the agent has decided and not yet acted.
pub(super) fn keep(simulator: &Simulator, actor: Option<&Actor>, run: &Run, log: &mut Log) {
    if log.report.moments.len() >= run.moments {
        return;
    }
    let mut moment = Moment { world: simulator.state(), ..Moment::default() };
    if let Some(actor) = actor {
        moment.believed = Some(actor.agent.beliefs().likeliest().clone());
        moment.desires = actor.agent.desires().map(|desire| actor.name(desire)).collect();
        moment.intentions = actor.agent.intentions().map(|desire| actor.name(desire)).collect();
    }
    log.report.moments.push(moment);
}
