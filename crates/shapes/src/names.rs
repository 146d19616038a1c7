//! Users' words in messages.

/// Longer words are cut short in messages, and are near no name.
const LONGEST_WORD: usize = 64;

/// The known name that a mistyped word most likely means, if any is close.
pub fn nearest_name<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| -> Vec<char> {
        text.chars().filter(|letter| !matches!(letter, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
    };
    if word.len() > LONGEST_WORD {
        return None;
    }
    let word = plain(word);
    let closeness = |name: &'a str| {
        let letters = plain(name);
        let (short, long) = if word.len() < letters.len() { (&word, &letters) } else { (&letters, &word) };
        let edits = strsim::generic_damerau_levenshtein(short, long);
        // A word may also be the start or the end of a name, as `max` is of `maximum`.
        let is_part = short.len() >= 3 && (long.starts_with(short) || long.ends_with(short));
        (edits <= long.len().div_ceil(3).max(1) || is_part).then_some((edits, name))
    };
    known
        .into_iter()
        .filter(|name| name.len() <= 2 * LONGEST_WORD)
        .filter_map(closeness)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, name)| name)
}

/// In quotes, with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_WORD) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Says that a word is none of the known ones, and which is nearest.
pub(crate) fn not_one_of(word: &str, known: &[&str]) -> String {
    let guess = nearest_name(word, known.iter().copied()).map(|name| format!("; did you mean {name:?}?"));
    format!("{} is not one of {}{}", quoted(word), known.join(", "), guess.unwrap_or_default())
}
