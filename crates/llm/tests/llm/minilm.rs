use polya_base::Budget;
use polya_llm::Embedder;

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn the_real_model_agrees_with_onnx_runtime() {
    let embedder = Embedder::load(&Budget::default()).unwrap();
    let long = "Move one disk at a time. ".repeat(100);
    let longer = format!("{long} The goat eats the cabbage.");
    let texts = ["Pour water between jugs.", "Fill and empty buckets.", "", &long, &longer];
    let vectors = embedder.embed(&texts).unwrap();

    // From ONNX Runtime with Xenova/all-MiniLM-L6-v2.
    let reference = [0.00002, 0.01217, -0.00209, 0.00568, -0.03381, -0.03291];
    for (ours, theirs) in vectors[0].iter().zip(reference) {
        assert!((ours - theirs).abs() < 1e-4, "{ours} is not {theirs}");
    }
    assert!(vectors.iter().all(|it| it.len() == 384 && (dot(it, it) - 1.0).abs() < 1e-5));
    assert!(dot(&vectors[0], &vectors[1]) > dot(&vectors[0], &vectors[3]) + 0.2);
    assert!(dot(&vectors[3], &vectors[4]) > 0.99999, "the end of a long text is ignored");
    let alone = embedder.embed(&texts[1..2]).unwrap();
    assert!(dot(&alone[0], &vectors[1]) > 0.99999, "texts of a batch do not affect each other");
    assert!(embedder.embed(&[]).unwrap().is_empty());
}
