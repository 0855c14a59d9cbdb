//! Finds the known word that a user probably meant.

/// The candidate within a few typing slips of `word`, or that `word` begins or extends.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let is_close = |distance: usize, candidate: &str| {
        distance <= candidate.len().div_ceil(3)
            || word.len() >= 3 && (candidate.starts_with(&word) || word.contains(candidate))
    };
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, candidate), candidate))
        .filter(|&(distance, candidate)| is_close(distance, candidate))
        .min()
        .map(|(_, candidate)| candidate)
}

/// The mend for an unknown `word`: the nearest candidate, or else all of them.
pub fn choose_from(word: &str, candidates: &[&str]) -> String {
    match nearest(word, candidates.iter().copied()) {
        Some(candidate) => format!("did you mean `{candidate}`?"),
        None => format!("choose from: {}", candidates.join(", ")),
    }
}
