//! Picks each token, within a grammar when there is one.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result};
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

const TOP_K: i32 = 40;

pub(crate) struct Sampler {
    grammar: Option<LlamaSampler>,
    choice: LlamaSampler,
    /// Kept between tokens, since it is as long as the vocabulary.
    candidates: LlamaTokenDataArray,
}

impl Sampler {
    pub(crate) fn new(model: &LlamaModel, grammar: Option<&str>, temperature: f32) -> Result<Self> {
        let grammar = grammar.map(|rules| LlamaSampler::grammar(model, rules, "root"));
        let choice = if temperature > 0.0 {
            let seed = RandomState::new().hash_one(0) as u32;
            let steps = [
                LlamaSampler::top_k(TOP_K),
                LlamaSampler::temp(temperature),
                LlamaSampler::dist(seed),
            ];
            LlamaSampler::chain_simple(steps)
        } else {
            LlamaSampler::greedy()
        };
        Ok(Self {
            grammar: grammar.transpose().context("the grammar is not valid")?,
            choice,
            candidates: LlamaTokenDataArray::new(Vec::new(), false),
        })
    }

    /// Holding the whole vocabulary to the grammar is slow, so that is done only when the grammar
    /// refuses the model's own pick.
    pub(crate) fn next(&mut self, logits: &[f32]) -> Result<LlamaToken> {
        let mut token = self.pick(logits, false)?;
        if !self.allows(token) {
            token = self.pick(logits, true)?;
        }
        if let Some(grammar) = &mut self.grammar {
            grammar.accept(token);
        }
        Ok(token)
    }

    fn pick(&mut self, logits: &[f32], within_grammar: bool) -> Result<LlamaToken> {
        let candidates = &mut self.candidates;
        let candidate = |(id, &logit)| LlamaTokenData::new(LlamaToken(id), logit, 0.0);
        candidates.data.clear();
        candidates.data.extend((0..).zip(logits).map(candidate));
        (candidates.sorted, candidates.selected) = (false, None);
        if let Some(grammar) = self.grammar.as_mut().filter(|_| within_grammar) {
            grammar.apply(candidates);
        }
        self.choice.apply(candidates);
        candidates.selected_token().context("no token can follow")
    }

    fn allows(&mut self, token: LlamaToken) -> bool {
        self.grammar.as_mut().is_none_or(|grammar| {
            let mut only =
                LlamaTokenDataArray::new(vec![LlamaTokenData::new(token, 1.0, 0.0)], false);
            grammar.apply(&mut only);
            only.data[0].logit().is_finite()
        })
    }
}
