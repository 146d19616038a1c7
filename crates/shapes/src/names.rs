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
        let edits = edit_distance(short, long);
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

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the other.
fn edit_distance(a: &[char], b: &[char]) -> usize {
    let mut table: Vec<Vec<usize>> = (0..=a.len()).map(|row| (row..=row + b.len()).collect()).collect();
    for i in 1..=a.len() {
        for j in 1..=b.len() {
            let replace = table[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            table[i][j] = replace.min(table[i - 1][j] + 1).min(table[i][j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                table[i][j] = table[i][j].min(table[i - 2][j - 2] + 1);
            }
        }
    }
    table[a.len()][b.len()]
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
