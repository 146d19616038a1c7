//! Descriptors in JSON, and in any other self-describing format that serde has.

mod numbers;
mod read;
mod write;

use crate::names::{nearest_name, not_one_of, quoted};
use crate::{ShapeDesc, ShapeError, ShapeErrorKind};

impl ShapeDesc {
    /// Reads a descriptor. An unknown field or type is an error, with its path and the nearest known name.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::ShapeDesc;
    ///
    /// assert_eq!(ShapeDesc::from_json(r#"{ "type": "box", "size": 2 }"#)?, ShapeDesc::cuboid([2.0; 3]));
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn from_json(text: &str) -> Result<Self, ShapeError> {
        let text = text.trim_start_matches('\u{feff}');
        // Tracking the path slows reading, so only text that fails is read again for it.
        serde_json::from_str(text).map_err(|error| {
            let again = serde_path_to_error::deserialize::<_, Self>(&mut serde_json::Deserializer::from_str(text));
            let path = again.err().map(|again| again.path().to_string()).unwrap_or_default();
            let problem = error.to_string();
            let problem = with_nearest_name(&problem).unwrap_or(problem);
            ShapeError::new(
                ShapeErrorKind::Unreadable,
                printable(path.trim_end_matches(['.', '?'])),
                printable(&problem),
            )
        })
    }

    /// Writes the descriptor so that it reads back exactly. It fails on a number that is not finite, which JSON lacks.
    pub fn to_json(&self) -> Result<String, ShapeError> {
        serde_json::to_string(self).map_err(|error| ShapeError::invalid("", error))
    }
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`", and the same for a variant.
fn with_nearest_name(message: &str) -> Option<String> {
    let (what, rest) = message.strip_prefix("unknown ")?.split_once(" `")?;
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    Some(match (what, nearest_name(word, known.iter().copied())) {
        ("field", Some(name)) => format!("unknown field {}; did you mean {name:?}?", quoted(word)),
        ("field", None) => format!("the field {}", not_one_of(word, &known)),
        _ => not_one_of(word, &known),
    })
}

fn printable(text: &str) -> String {
    let shown =
        |letter: char| if letter.is_control() { letter.escape_default().collect() } else { String::from(letter) };
    text.chars().take(1000).map(shown).collect()
}
