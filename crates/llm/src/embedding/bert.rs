//! The BERT encoder (Devlin et al., 2019) at MiniLM-L6's size, with mean pooling.
//!
//! The tokens of all texts are the rows of one matrix. Only attention and pooling need to know
//! where a text ends, so there is no padding and no mask.

use std::path::Path;

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::ops::softmax_last_dim;
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};

const VOCABULARY: usize = 30_522;
const POSITIONS: usize = 512;
const LAYERS: usize = 6;
const HIDDEN: usize = 384;
const HEADS: usize = 12;
const HEAD: usize = HIDDEN / HEADS;
const INTERMEDIATE: usize = 1536;
const EPSILON: f64 = 1e-12;

/// The rows of one text.
#[derive(Clone, Copy)]
struct Rows {
    start: usize,
    length: usize,
}

impl Rows {
    fn of(self, matrix: &Tensor) -> Result<Tensor> {
        matrix.narrow(0, self.start, self.length)
    }
}

pub struct Bert {
    words: Embedding,
    positions: Embedding,
    /// Every token is of the first segment.
    segment: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(path: &Path) -> Result<Self> {
        let weights =
            VarBuilder::from_tensors(super::weights::read(path)?, DType::F32, &Device::Cpu);
        let input = weights.pp("embeddings");
        Ok(Self {
            words: embedding(VOCABULARY, HIDDEN, input.pp("word_embeddings"))?,
            positions: embedding(POSITIONS, HIDDEN, input.pp("position_embeddings"))?,
            segment: input.get((2, HIDDEN), "token_type_embeddings.weight")?.get(0)?,
            norm: layer_norm(HIDDEN, EPSILON, input.pp("LayerNorm"))?,
            layers: (0..LAYERS)
                .map(|index| Layer::load(&weights.pp("encoder.layer").pp(index)))
                .collect::<Result<_>>()?,
        })
    }

    /// The mean of each text's final states, scaled to length one.
    pub fn embed(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let mut positions = Vec::new();
        let mut rows = Vec::new();
        for text in texts {
            rows.push(Rows { start: positions.len(), length: text.len() });
            positions.extend(0..text.len() as u32);
        }
        let words = self.words.forward(&Tensor::new(texts.concat(), &Device::Cpu)?)?;
        let positions = self.positions.forward(&Tensor::new(positions, &Device::Cpu)?)?;
        let mut states = (words + positions)?.broadcast_add(&self.segment)?.apply(&self.norm)?;
        for layer in &self.layers {
            states = layer.forward(&states, &rows)?;
        }
        let pool = |text: &Rows| {
            let sum = text.of(&states)?.sum(0)?;
            sum.broadcast_div(&sum.sqr()?.sum_all()?.sqrt()?)?.to_vec1()
        };
        rows.iter().map(pool).collect()
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn load(weights: &VarBuilder) -> Result<Self> {
        let square = |name| linear(HIDDEN, HIDDEN, weights.pp(name));
        let norm = |name| layer_norm(HIDDEN, EPSILON, weights.pp(name));
        Ok(Self {
            query: square("attention.self.query")?,
            key: square("attention.self.key")?,
            value: square("attention.self.value")?,
            attention_output: square("attention.output.dense")?,
            attention_norm: norm("attention.output.LayerNorm")?,
            intermediate: linear(HIDDEN, INTERMEDIATE, weights.pp("intermediate.dense"))?,
            output: linear(INTERMEDIATE, HIDDEN, weights.pp("output.dense"))?,
            output_norm: norm("output.LayerNorm")?,
        })
    }

    fn forward(&self, states: &Tensor, texts: &[Rows]) -> Result<Tensor> {
        let attended = self.attend(states, texts)?.apply(&self.attention_output)?;
        let states = (attended + states)?.apply(&self.attention_norm)?;
        let fed = states.apply(&self.intermediate)?.gelu_erf()?.apply(&self.output)?;
        (fed + states)?.apply(&self.output_norm)
    }

    fn attend(&self, states: &Tensor, texts: &[Rows]) -> Result<Tensor> {
        let query = (states.apply(&self.query)? / (HEAD as f64).sqrt())?;
        let (key, value) = (states.apply(&self.key)?, states.apply(&self.value)?);
        let within = |text: &Rows| {
            let heads = |all: &Tensor| {
                text.of(all)?.reshape((text.length, HEADS, HEAD))?.transpose(0, 1)?.contiguous()
            };
            let weights = softmax_last_dim(&heads(&query)?.matmul(&heads(&key)?.t()?)?)?;
            weights.matmul(&heads(&value)?)?.transpose(0, 1)?.reshape((text.length, HIDDEN))
        };
        Tensor::cat(&texts.iter().map(within).collect::<Result<Vec<_>>>()?, 0)
    }
}
