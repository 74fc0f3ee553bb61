//! The BERT encoder. A text's vector is the mean of its tokens' last states.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ndarray::{Array1, Array2, Axis, s};

use crate::tensors::Tensors;
use crate::vector::WIDTH;
use crate::vocabulary::Vocabulary;
use crate::{ModelError, Vector};

const LAYERS: usize = 6;
const HEAD_WIDTH: usize = 32;
const INNER_WIDTH: usize = 1536;

/// Texts go through together, so that each weight is read once for all of them.
const BATCH: usize = 32;

/// The loaded model, which takes about 45 MB.
pub struct Encoder {
    folder: PathBuf,
    vocabulary: Vocabulary,
    tensors: Tensors,
    first_norm: Norm,
    layers: Vec<Layer>,
}

impl Encoder {
    /// Loads the [`FILES`](crate::FILES) in `folder`.
    pub fn open(folder: &Path) -> Result<Self, ModelError> {
        let open = || {
            let mut tensors = Tensors::open(folder)?;
            Ok(Self {
                folder: folder.to_owned(),
                vocabulary: Vocabulary::read(folder)?,
                first_norm: Norm::read(&mut tensors, "embeddings")?,
                layers: (0..LAYERS)
                    .map(|layer| Layer::read(&mut tensors, layer))
                    .collect::<io::Result<_>>()?,
                tensors,
            })
        };
        open().map_err(|cause| ModelError {
            folder: folder.to_owned(),
            cause,
        })
    }

    /// One vector for each text.
    pub fn encode(&mut self, texts: &[&str]) -> Result<Vec<Vector>, ModelError> {
        let mut vectors = Vec::new();
        for batch in texts.chunks(BATCH) {
            let encoded = self.encode_batch(batch);
            vectors.extend(encoded.map_err(|cause| ModelError {
                folder: self.folder.clone(),
                cause,
            })?);
        }
        Ok(vectors)
    }

    /// A word's vector before the layers have seen it. It takes microseconds, and is comparable only
    /// with others of its kind.
    pub fn look_up(&mut self, word: &str) -> Result<Vector, ModelError> {
        let tokens = self.vocabulary.tokens(word);
        let mut sum = Array1::zeros(WIDTH);
        // Without the marks of a text's start and end.
        for token in &tokens[1..tokens.len() - 1] {
            let row = self
                .tensors
                .row("embeddings.word_embeddings.weight", *token, WIDTH);
            sum += &row.map_err(|cause| ModelError {
                folder: self.folder.clone(),
                cause,
            })?;
        }
        Ok(Vector::pointing(&sum.to_vec()))
    }

    fn encode_batch(&mut self, texts: &[&str]) -> io::Result<Vec<Vector>> {
        let mut table = |name: &str, row| {
            self.tensors
                .row(&format!("embeddings.{name}_embeddings.weight"), row, WIDTH)
        };
        let sentence = table("token_type", 0)?;
        let (mut states, mut spans) = (Array2::zeros((0, WIDTH)), Vec::new());
        for text in texts {
            let start = states.nrows();
            for (position, token) in self.vocabulary.tokens(text).into_iter().enumerate() {
                let state = table("word", token)? + table("position", position)? + &sentence;
                states.push_row(state.view()).map_err(io::Error::other)?;
            }
            spans.push(start..states.nrows());
        }
        let states = self
            .layers
            .iter()
            .fold(self.first_norm.apply(states), |states, layer| {
                layer.apply(states, &spans)
            });
        let pooled = |span: Range<usize>| {
            Vector::pointing(&states.slice(s![span, ..]).sum_axis(Axis(0)).to_vec())
        };
        Ok(spans.into_iter().map(pooled).collect())
    }
}

struct Layer {
    query: Dense,
    key: Dense,
    value: Dense,
    mix: Dense,
    attention_norm: Norm,
    widen: Dense,
    narrow: Dense,
    output_norm: Norm,
}

impl Layer {
    fn read(tensors: &mut Tensors, layer: usize) -> io::Result<Self> {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        let mut dense =
            |part: &str, inputs, outputs| Dense::read(tensors, &name(part), inputs, outputs);
        Ok(Self {
            query: dense("attention.self.query", WIDTH, WIDTH)?,
            key: dense("attention.self.key", WIDTH, WIDTH)?,
            value: dense("attention.self.value", WIDTH, WIDTH)?,
            mix: dense("attention.output.dense", WIDTH, WIDTH)?,
            widen: dense("intermediate.dense", WIDTH, INNER_WIDTH)?,
            narrow: dense("output.dense", INNER_WIDTH, WIDTH)?,
            attention_norm: Norm::read(tensors, &name("attention.output"))?,
            output_norm: Norm::read(tensors, &name("output"))?,
        })
    }

    /// A token attends only to those in its own span.
    fn apply(&self, states: Array2<f32>, spans: &[Range<usize>]) -> Array2<f32> {
        let [queries, keys, values] =
            [&self.query, &self.key, &self.value].map(|dense| dense.apply(&states));
        let mut attended = Array2::zeros(states.raw_dim());
        for span in spans {
            for head in (0..WIDTH).step_by(HEAD_WIDTH) {
                let part = s![span.clone(), head..head + HEAD_WIDTH];
                let scores =
                    queries.slice(part).dot(&keys.slice(part).t()) / (HEAD_WIDTH as f32).sqrt();
                attended
                    .slice_mut(part)
                    .assign(&softmax(scores).dot(&values.slice(part)));
            }
        }
        let states = self
            .attention_norm
            .apply(self.mix.apply(&attended) + states);
        let inner = self.widen.apply(&states).mapv_into(gelu);
        self.output_norm.apply(self.narrow.apply(&inner) + states)
    }
}

struct Dense {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

impl Dense {
    fn read(tensors: &mut Tensors, name: &str, inputs: usize, outputs: usize) -> io::Result<Self> {
        Ok(Self {
            weight: tensors.matrix(&format!("{name}.weight"), outputs, inputs)?,
            bias: tensors.row(&format!("{name}.bias"), 0, outputs)?,
        })
    }

    fn apply(&self, states: &Array2<f32>) -> Array2<f32> {
        states.dot(&self.weight.t()) + &self.bias
    }
}

struct Norm {
    weight: Array1<f32>,
    bias: Array1<f32>,
}

impl Norm {
    fn read(tensors: &mut Tensors, name: &str) -> io::Result<Self> {
        let mut part = |part: &str| tensors.row(&format!("{name}.LayerNorm.{part}"), 0, WIDTH);
        Ok(Self {
            weight: part("weight")?,
            bias: part("bias")?,
        })
    }

    fn apply(&self, mut states: Array2<f32>) -> Array2<f32> {
        for mut row in states.rows_mut() {
            row -= row.sum() / WIDTH as f32;
            row /= (row.dot(&row) / WIDTH as f32 + 1e-12).sqrt();
        }
        states * &self.weight + &self.bias
    }
}

fn softmax(mut scores: Array2<f32>) -> Array2<f32> {
    for mut row in scores.rows_mut() {
        let highest = row.fold(f32::MIN, |highest, score| highest.max(*score));
        row.mapv_inplace(|score| (score - highest).exp());
        row /= row.sum();
    }
    scores
}

/// The error function is formula 7.1.27 of Abramowitz and Stegun, good to 5e-4, which is finer than a
/// [`Vector`]'s rounding.
fn gelu(x: f32) -> f32 {
    let z = x.abs() * FRAC_1_SQRT_2;
    let base = 1.0 + z * (0.278_393 + z * (0.230_389 + z * (0.000_972 + z * 0.078_108)));
    let erf = 1.0 - 1.0 / (base * base * base * base);
    0.5 * (x + x.abs() * erf)
}
