//! Orders the families by how like a text they are.

use crate::Embed;
use crate::family::Role;
use crate::page::Page;

/// How many of a text's words are the family's own vocabulary.
pub fn by_words(page: &Page<'_>) -> usize {
    let topical = page.marks.iter().filter(|mark| matches!(mark.role, Role::Thing | Role::Act));
    topical.count()
}

/// The cosine of the text with each description; `None` when there is no model to ask.
pub fn by_meaning(text: &str, descriptions: &[&str], embed: Embed<'_>) -> Option<Vec<f32>> {
    let opening: String = text.chars().take(1000).collect();
    let texts: Vec<&str> = std::iter::once(&*opening).chain(descriptions.iter().copied()).collect();
    let vectors = embed(&texts).filter(|vectors| vectors.len() == texts.len())?;
    let cosine = |other: &Vec<f32>| vectors[0].iter().zip(other).map(|(a, b)| a * b).sum();
    Some(vectors[1..].iter().map(cosine).collect())
}
