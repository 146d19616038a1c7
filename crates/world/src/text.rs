//! Text that comes from users: showing it safely in messages.

/// Longer text is cut short, so that a message stays a line.
const LONGEST_QUOTE: usize = 80;

/// The text in quotes, with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
