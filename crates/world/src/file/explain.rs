//! Turns the JSON reader's complaints into messages that say where and what to do.

use drystone_shapes::nearest_name;

use crate::text::quoted;
use crate::{Error, WorldDesc};

/// A path or message that holds a huge value from the file keeps this many characters at each end.
const KEPT_AT_EACH_END: usize = 150;

pub(super) fn error(text: &str, error: &serde_json::Error) -> Error {
    let tracked = serde_path_to_error::deserialize::<_, WorldDesc>(&mut serde_json::Deserializer::from_str(text));
    let path = tracked.err().map(|error| error.path().to_string()).unwrap_or_default();
    let path = path.trim_end_matches('?').trim_end_matches('.');

    let place = format!(" at line {} column {}", error.line(), error.column());
    let message = error.to_string();
    let message = message.strip_suffix(&place).unwrap_or(&message);
    let problem = match unknown_name(message, path) {
        Some(problem) => problem,
        None if error.is_eof() => "the file ends too soon".into(),
        None if error.is_syntax() => format!("not valid JSON: {message}{}", syntax_hint(text, error)),
        None => printable(message),
    };
    let problem = format!("{problem} (line {}, column {})", error.line(), error.column());
    Error::File { field: printable(path), problem }
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`", and the same for a variant.
fn unknown_name(message: &str, path: &str) -> Option<String> {
    let (is_field, rest) = match message.strip_prefix("unknown field `") {
        Some(rest) => (true, rest),
        None => (false, message.strip_prefix("unknown variant `")?),
    };
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let nearest = nearest_name(word, known.iter().copied());
    let guess = nearest.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default();
    if !is_field {
        return Some(format!("{} is not one of {}{guess}", quoted(word), known.join(", ")));
    }
    let field = if path.ends_with(word) { String::new() } else { format!(" {}", quoted(word)) };
    let help = if nearest.is_some() { guess } else { format!("; the known ones are {}", known.join(", ")) };
    Some(format!("unknown field{field}{help}"))
}

fn syntax_hint(text: &str, error: &serde_json::Error) -> &'static str {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let start = (0..error.column().min(line.len())).rfind(|&at| line.is_char_boundary(at)).unwrap_or(0);
    match line[start..].chars().next() {
        Some('/' | '#') => "; JSON has no comments",
        Some('\'' | '“' | '”' | '‘' | '’') => "; JSON needs plain double quotes",
        Some('`') => "; take out the lines of backticks around it",
        Some('N' | 'I') => "; JSON has no NaN, and infinity is written \"infinity\"",
        Some(other) if other.is_whitespace() && !other.is_ascii() => "; a special space stands here",
        _ => "",
    }
}

fn printable(text: &str) -> String {
    let count = text.chars().count();
    let mut shown = String::new();
    for (at, letter) in text.chars().enumerate() {
        if at >= KEPT_AT_EACH_END && at + KEPT_AT_EACH_END < count {
            shown.push_str(if at == KEPT_AT_EACH_END { "..." } else { "" });
        } else if letter.is_control() {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}
