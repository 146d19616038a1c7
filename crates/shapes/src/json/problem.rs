//! Says where reading or writing failed, in words that are safe to print.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::error::Category;
use serde_path_to_error::Path;

use super::layout::{Layout, Lines};

/// A path that holds a huge key from the file keeps this many characters at each end.
const PATH_END: usize = 150;
/// Likewise for a message, which needs room to list all the fields of a body.
const MESSAGE_END: usize = 330;

/// Why JSON could not be read or written.
#[derive(Debug)]
pub struct Problem {
    /// The way to the value, such as `bodies[3].shape.radius`. It is empty where the whole text is at fault.
    pub path: String,
    /// What is wrong, with the line and column if there are any.
    pub message: String,
}

impl Problem {
    fn new(path: Option<&Path>, message: &str) -> Self {
        let path = path.map(Path::to_string).unwrap_or_default();
        // A key that could not be read is shown as `?`, and the root as `.`.
        Self { path: printable(path.trim_end_matches(['.', '?']), PATH_END), message: printable(message, MESSAGE_END) }
    }
}

/// Reads a value. Tracking the path slows reading, so text is first read without it. That compiles each descriptor's
/// code twice, which is not worth the download on WebAssembly.
pub fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    #[cfg(not(target_family = "wasm"))]
    if let Ok(value) = serde_json::from_str(text) {
        return Ok(value);
    }
    let mut input = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut input)
        .map_err(|error| read_problem(text, Some(error.path()), error.inner()))?;
    input.end().map(|()| value).map_err(|error| read_problem(text, None, &error))
}

fn read_problem(text: &str, path: Option<&Path>, error: &serde_json::Error) -> Problem {
    let message = match error.classify() {
        Category::Eof => format!("the text ends too soon, at line {} column {}", error.line(), error.column()),
        Category::Syntax => format!("not valid JSON: {error}{}", syntax_hint(text, error)),
        Category::Data | Category::Io => error.to_string(),
    };
    Problem::new(path, &message)
}

/// Writes a value. The writer's type is the same for every layout, so that each descriptor's code is compiled once.
pub fn to_string(value: &impl Serialize, layout: Layout) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    serde_path_to_error::serialize(value, &mut serde_json::Serializer::with_formatter(&mut bytes, Lines::new(layout)))
        .map_err(|error| Problem::new(Some(error.path()), &error.inner().to_string()))?;
    Ok(String::from_utf8(bytes).expect("serde_json writes UTF-8"))
}

/// Advice that goes by the character at which reading stopped.
fn syntax_hint(text: &str, error: &serde_json::Error) -> &'static str {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let start = (0..error.column().min(line.len())).rfind(|&at| line.is_char_boundary(at)).unwrap_or(0);
    match line[start..].chars().next() {
        Some('/' | '#') => "; JSON has no comments",
        Some('\'' | '“' | '”' | '‘' | '’') => "; JSON needs plain double quotes",
        Some('`') => "; take out the lines of backticks around it",
        Some('N' | 'I') => "; JSON has no NaN, and infinity is written \"infinity\"",
        Some('\0') => "; a zero byte stands here, as in UTF-32; save the file as UTF-8",
        Some(other) if other.is_whitespace() && !other.is_ascii() => "; a special space stands here",
        _ => "",
    }
}

fn printable(text: &str, kept: usize) -> String {
    let count = text.chars().count();
    let mut shown = String::new();
    for (at, letter) in text.chars().enumerate() {
        if at >= kept && at + kept < count {
            shown.push_str(if at == kept { "..." } else { "" });
        } else if letter.is_control() {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}
