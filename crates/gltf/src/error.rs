use std::fmt::Display;
use std::path::PathBuf;

/// Why a glTF file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file, or one that it refers to, cannot be read.
    #[error("cannot read {path:?}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The file breaks the rules of glTF or of its physics extensions.
    #[error("{field}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The place in the file, such as `nodes[3].rotation`.
        field: String,
        /// What is wrong there.
        problem: String,
    },
    /// The file needs something that this importer does not have.
    #[error("{field}: {problem}")]
    #[non_exhaustive]
    Unsupported {
        /// The place in the file.
        field: String,
        /// What is needed, and what to do.
        problem: String,
    },
    /// The file is past one of the importer's limits.
    #[error("the file has more than {limit} {what}, which is the limit")]
    #[non_exhaustive]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The most that is read.
        limit: u64,
    },
    /// The engine refused what the file describes.
    #[error(transparent)]
    Engine(#[from] drystone::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn invalid(at: impl Display, problem: impl Display) -> Self {
        Self::Invalid { field: printable(at), problem: printable(problem) }
    }

    pub(crate) fn unsupported(at: impl Display, problem: impl Display) -> Self {
        Self::Unsupported { field: printable(at), problem: printable(problem) }
    }
}

/// Something in a file that was read, but perhaps not as its author meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The place in the file, such as `nodes[3].rotation`.
    pub field: String,
    /// What was found there, and what was done about it.
    pub problem: String,
}

impl Warning {
    pub(crate) fn new(at: impl Display, problem: impl Display) -> Self {
        Self { field: printable(at), problem: printable(problem) }
    }
}

impl Display for Warning {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.field, self.problem)
    }
}

/// Messages quote the file, whose text must neither steer a terminal nor flood it.
fn printable(text: impl Display) -> String {
    const LONGEST: usize = 400;
    let mut result = String::new();
    for (count, character) in text.to_string().chars().enumerate() {
        match character {
            _ if count == LONGEST => return result + "…",
            _ if character.is_control() => result.extend(character.escape_default()),
            _ => result.push(character),
        }
    }
    result
}

/// The item that an index in the file refers to. `at` is the JSON path of the index.
pub(crate) fn item<'a, T>(list: &'a [T], list_name: &str, index: usize, at: impl Display) -> Result<&'a T> {
    list.get(index).ok_or_else(|| {
        Error::invalid(at, format_args!("refers to {list_name}[{index}], but the file has {} of those", list.len()))
    })
}
