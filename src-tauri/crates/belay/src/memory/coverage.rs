//! How much of a query each of a few texts covers, word by word. One vector for a whole text blurs
//! the word that tells two like commands apart; this brings it back, and takes a near word too.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use belay_meaning::Encoder;

use super::words;
use crate::Result;

/// Words that have nothing to do with each other are about this alike.
const UNRELATED: f32 = 0.3;

/// From 0 to 1 for each of `texts`. A word that few of them cover counts for more.
pub(super) fn of(encoder: &mut Encoder, query: &str, texts: &[String]) -> Result<Vec<f32>> {
    let distinct = |text: &str| BTreeSet::from_iter(words::telling(text));
    let query = distinct(query);
    let texts: Vec<_> = texts.iter().map(|text| distinct(text)).collect();
    let mut vectors = HashMap::new();
    for word in texts.iter().flatten().chain(&query) {
        if let Entry::Vacant(place) = vectors.entry(word) {
            place.insert(encoder.look_up(word)?);
        }
    }
    let (mut scores, mut total) = (vec![0.0; texts.len()], f32::EPSILON);
    for wanted in &query {
        let nearest = |text: &BTreeSet<String>| {
            let alike = text
                .iter()
                .map(|word| vectors[wanted].similarity(&vectors[word]));
            (alike.fold(UNRELATED, f32::max).min(1.0) - UNRELATED) / (1.0 - UNRELATED)
        };
        let covered: Vec<f32> = texts.iter().map(nearest).collect();
        let rarity = ((texts.len() as f32 + 1.0) / (covered.iter().sum::<f32>() + 0.5)).ln();
        for (score, covered) in scores.iter_mut().zip(covered) {
            *score += covered * rarity;
        }
        total += rarity;
    }
    Ok(scores.into_iter().map(|score| score / total).collect())
}
