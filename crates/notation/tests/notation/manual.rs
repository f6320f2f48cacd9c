//! The complete examples in `docs/notation.md` compile, and cost what they say.

use polya_base::Sources;
use polya_model::Expectation;

use crate::support::{answer, compile, line};

pub fn examples() -> Vec<&'static str> {
    let blocks = include_str!("../../../../docs/notation.md").split("```text\n").skip(1);
    let blocks = blocks.filter_map(|block| block.split("```").next());
    blocks.filter(|block| block.contains("expect cost")).collect()
}

#[test]
fn examples_cost_what_they_say() {
    assert!(examples().len() >= 3);
    for text in examples() {
        let mut sources = Sources::default();
        let checked = compile(&mut sources, text, &[]);
        let errors: Vec<_> = checked.diagnostics.iter().map(|d| line(&sources, d)).collect();
        assert!(errors.is_empty(), "{errors:#?}");
        let model = checked.model.unwrap();
        let Expectation::Cost(cost) = model.expects[0].expectation else { panic!("{text}") };
        assert_eq!(answer(&sources, &model), format!("cost {}", model.show_cost(cost)));
    }
}
