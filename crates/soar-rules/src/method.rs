//! The weak methods, each a few files of productions that know nothing of any one space.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    IterativeDeepening,
    DepthFirst,
    HillClimbing,
    MeansEnds,
}

macro_rules! rules {
    ($($name:literal),*) => { &[$(include_str!(concat!("../rules/", $name, ".soar"))),*] };
}

impl Method {
    pub const NAMED: [(&str, Method); 4] = [
        ("soar", Method::IterativeDeepening),
        ("soar-depth-first", Method::DepthFirst),
        ("soar-hill-climbing", Method::HillClimbing),
        ("soar-means-ends", Method::MeansEnds),
    ];

    pub fn name(self) -> &'static str {
        Method::NAMED.iter().find(|row| row.1 == self).map_or("soar", |row| row.0)
    }

    pub(crate) fn rules(self, hierarchical: bool) -> String {
        let common: &[&str] = rules!("acting", "selection", "look-ahead");
        let own: &[&str] = match self {
            Method::IterativeDeepening => rules!("bounded", "iterative-deepening"),
            Method::DepthFirst => rules!("bounded", "depth-first"),
            Method::HillClimbing => rules!("hill-climbing"),
            Method::MeansEnds => rules!("bounded", "depth-first", "means-ends"),
        };
        let levels: &[&str] = if hierarchical { rules!("hierarchy") } else { &[] };
        [common, own, levels].concat().join("\n")
    }
}
