//! The methods that can be asked for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Whichever proves the cheapest plan soonest.
    Cheapest,
    /// Whichever finds some plan soonest.
    Any,
    BreadthFirst,
    UniformCost,
    DepthFirst,
    IterativeDeepening,
    /// A* with the space's own `estimate`.
    AStar,
    Greedy,
    HillClimbing,
    /// A* with the h-max heuristic.
    HMax,
    /// A* with the landmark-cut heuristic.
    LmCut,
    /// A* with pattern databases under saturated cost partitioning.
    PatternDatabases,
    LazyGreedy,
    EnforcedHillClimbing,
    GoalStack,
    MeansEnds,
    /// Visits every state, past goals too, to look for errors.
    Explore,
}

impl Method {
    /// Those that a user can name.
    pub const NAMED: [(&str, Method); 14] = [
        ("breadth-first", Method::BreadthFirst),
        ("uniform-cost", Method::UniformCost),
        ("depth-first", Method::DepthFirst),
        ("iterative-deepening", Method::IterativeDeepening),
        ("a-star", Method::AStar),
        ("greedy", Method::Greedy),
        ("hill-climbing", Method::HillClimbing),
        ("h-max", Method::HMax),
        ("lm-cut", Method::LmCut),
        ("pattern-databases", Method::PatternDatabases),
        ("lazy-greedy", Method::LazyGreedy),
        ("enforced-hill-climbing", Method::EnforcedHillClimbing),
        ("goal-stack", Method::GoalStack),
        ("means-ends", Method::MeansEnds),
    ];

    pub fn name(self) -> &'static str {
        Method::NAMED.iter().find(|row| row.1 == self).map_or("breadth-first", |row| row.0)
    }

    /// Whether it goes on until it has proved its plan cheapest.
    pub fn is_optimal(self) -> bool {
        use Method::*;
        matches!(
            self,
            Cheapest | UniformCost | IterativeDeepening | AStar | HMax | LmCut | PatternDatabases
        )
    }

    /// Whether it finds a plan if there is one, and so can prove that there is none.
    pub fn is_complete(self) -> bool {
        use Method::*;
        !matches!(self, HillClimbing | EnforcedHillClimbing | GoalStack | MeansEnds)
    }

    /// Whether it does without the finite-domain form.
    pub(crate) fn is_weak(self) -> bool {
        use Method::*;
        matches!(
            self,
            BreadthFirst
                | UniformCost
                | DepthFirst
                | IterativeDeepening
                | AStar
                | Greedy
                | HillClimbing
                | Explore
        )
    }
}
