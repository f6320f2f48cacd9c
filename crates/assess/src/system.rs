//! A world, its task, bodies and agents, as flat tables. Every verdict is about one [`System`].

use polya_logic::Lists;

use crate::Controller;

/// States, moves, percepts, commands, memories and draws are positions in their lists. They stay
/// plain numbers, since the same games and searches run over states, situations and beliefs.
pub type Id = u32;

/// Names that are made only when they are shown, as there may be millions.
pub struct Names<'a> {
    pub count: usize,
    pub name: Box<dyn Fn(Id) -> String + 'a>,
}

impl Names<'_> {
    pub fn listed(names: Vec<String>) -> Self {
        Names { count: names.len(), name: Box::new(move |id| names[id as usize].clone()) }
    }

    pub fn of(&self, id: Id) -> String {
        (self.name)(id)
    }
}

/// One outcome of luck or of noise. Its weight is positive.
#[derive(Clone, Debug)]
pub struct Draw {
    pub name: String,
    pub weight: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Reach,
    Keep,
}

/// What being in a state does to an undecided run. A keep task has no `Won` states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Open,
    Won,
    Lost,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub kind: Kind,
    /// By state.
    pub standing: Vec<Standing>,
    /// Inclusive.
    pub deadline: Option<u32>,
}

/// The sum of `reward[state] / denominator` at times 1 to `horizon`.
#[derive(Clone, Debug)]
pub struct Utility {
    pub reward: Vec<i64>,
    pub denominator: u64,
    pub horizon: u32,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub name: String,
    /// Each command's name and move. One is called `null`.
    pub effects: Vec<(String, Id)>,
    /// The percept, at `state * noise.len() + noise`.
    pub see: Vec<Id>,
}

/// What an agent believes of its world and its sensor, and the plans that it can hold.
#[derive(Clone, Debug)]
pub struct Mind {
    /// The believed successors, sorted, at `state * commands + command`.
    pub project: Lists,
    /// The believed percepts, sorted, by state.
    pub interpret: Lists,
    pub plans: Vec<(String, Controller)>,
    /// The plan, by the controller's memory.
    pub holds: Vec<Id>,
}

/// What a BDI agent has in mind once it has chosen its command, by the memory that it goes on to.
#[derive(Clone, Debug, Default)]
pub struct Attitudes {
    /// The name of everything that it may desire. Each is also a condition on states.
    pub names: Vec<String>,
    pub desires: Lists,
    pub intentions: Lists,
    /// The move that it means to make.
    pub means: Vec<Option<Id>>,
}

#[derive(Clone, Debug)]
pub struct Agent {
    pub name: String,
    pub body: usize,
    pub controller: Controller,
    pub mind: Option<Mind>,
    pub attitudes: Option<Attitudes>,
}

pub struct System<'a> {
    pub states: Names<'a>,
    pub moves: Vec<String>,
    /// Of all the bodies together, so that equal sensors have equal tables.
    pub percepts: Names<'a>,
    /// Distinct states in order, with positive weights.
    pub init: Vec<(Id, u64)>,
    pub luck: Vec<Draw>,
    pub noise: Vec<Draw>,
    /// The successor, at `(state * moves.len() + move) * luck.len() + luck`.
    pub next: Vec<Id>,
    pub task: Task,
    pub utility: Option<Utility>,
    pub bodies: Vec<Body>,
    pub agents: Vec<Agent>,
}

/// The items in order, each once.
pub(crate) fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

impl Body {
    pub fn null(&self) -> Id {
        self.effects.iter().position(|(name, _)| name == "null").unwrap_or(0) as Id
    }

    pub fn command(&self, name: &str) -> Option<Id> {
        self.effects.iter().position(|effect| effect.0 == name).map(|at| at as Id)
    }

    /// The moves that it can make, in order.
    pub fn moves(&self) -> Vec<Id> {
        sorted(self.effects.iter().map(|effect| effect.1))
    }

    pub fn commands(&self) -> std::ops::Range<Id> {
        0..self.effects.len() as Id
    }

    /// The command and the next memory. Where the table is silent, `null` and the same memory.
    #[inline]
    pub fn act(&self, controller: &Controller, memory: Id, percept: Id) -> (Id, Id) {
        match controller.rule(memory, percept) {
            Some(rule) => (rule.command, rule.next),
            None => (self.null(), memory),
        }
    }

    pub fn same_effects(&self, other: &Body) -> bool {
        self.effects.len() == other.effects.len()
            && self.effects.iter().all(|effect| other.effects.contains(effect))
    }
}

impl System<'_> {
    /// The successor under each luck.
    #[inline]
    pub fn after_move(&self, state: Id, step: Id) -> &[Id] {
        let width = self.luck.len();
        &self.next[(state as usize * self.moves.len() + step as usize) * width..][..width]
    }

    /// The successor under each luck.
    #[inline]
    pub fn after(&self, body: &Body, state: Id, command: Id) -> &[Id] {
        self.after_move(state, body.effects[command as usize].1)
    }

    /// The percept under each noise.
    #[inline]
    pub fn seen<'b>(&self, body: &'b Body, state: Id) -> &'b [Id] {
        &body.see[state as usize * self.noise.len()..][..self.noise.len()]
    }

    #[inline]
    pub fn standing(&self, state: Id) -> Standing {
        self.task.standing[state as usize]
    }

    pub fn starts(&self) -> impl Iterator<Item = Id> + Clone + '_ {
        self.init.iter().map(|start| start.0)
    }

    pub fn body(&self, agent: &Agent) -> &Body {
        &self.bodies[agent.body]
    }

    /// The same effectors, with a sensor whose percept is the state itself.
    pub fn with_exact_sensor(&self, body: &Body) -> Body {
        let states = 0..self.states.count as Id;
        let see = states.flat_map(|state| std::iter::repeat_n(state, self.noise.len())).collect();
        Body { name: body.name.clone(), effects: body.effects.clone(), see }
    }

    /// Each percept that some of `states` may give, with the states that may.
    pub fn split(&self, body: &Body, states: &[Id]) -> Vec<(Id, Vec<Id>)> {
        let pairs = |&state: &Id| self.seen(body, state).iter().map(move |&seen| (seen, state));
        let pairs = sorted(states.iter().flat_map(pairs));
        let parts = pairs.chunk_by(|a, b| a.0 == b.0);
        parts.map(|part| (part[0].0, part.iter().map(|pair| pair.1).collect())).collect()
    }

    /// Where a command may lead from `states`, in order.
    pub fn image(&self, body: &Body, states: &[Id], command: Id) -> Vec<Id> {
        sorted(states.iter().flat_map(|&state| self.after(body, state, command)).copied())
    }

    /// Whether each percept comes from one state only.
    pub fn sees_exactly(&self, body: &Body) -> bool {
        let mut source = vec![None; self.percepts.count];
        (0..self.states.count as Id).all(|state| {
            let mut percepts = self.seen(body, state).iter();
            percepts.all(|&percept| *source[percept as usize].get_or_insert(state) == state)
        })
    }

    /// Roughly the memory held.
    pub fn bytes(&self) -> usize {
        let sensors: usize = self.bodies.iter().map(|body| body.see.len()).sum();
        let rules: usize = self.agents.iter().map(|agent| agent.controller.rules().len()).sum();
        4 * (self.next.len() + sensors + 3 * rules) + 17 * self.states.count
    }
}
