use std::fmt::{self, Display};

/// Why a shape cannot be described, built or edited. Nothing has changed when one is returned.
///
/// ```
/// # use drystone_shapes as drystone;
/// use drystone::ShapeDesc;
///
/// let error = ShapeDesc::static_compound([ShapeDesc::sphere(1.0), ShapeDesc::sphere(-2.0)]).build().unwrap_err();
/// assert_eq!(error.to_string(), "children[1].radius: must be above 0, but is -2");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeError {
    kind: ShapeErrorKind,
    path: String,
    problem: String,
}

/// The sort of fault that a [`ShapeError`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ShapeErrorKind {
    /// A value is out of range, not finite, or inconsistent with another.
    InvalidValue,
    /// Text or an image cannot be read.
    Unreadable,
    /// The input is past a stated limit.
    TooLarge,
    /// The shape's type does not allow what was asked.
    WrongType,
    /// A mesh, heightfield or plane cannot be on a dynamic body.
    NotDynamic,
}

impl ShapeError {
    pub(crate) fn new(kind: ShapeErrorKind, path: impl Into<String>, problem: impl Display) -> Self {
        Self { kind, path: path.into(), problem: problem.to_string() }
    }

    pub(crate) fn invalid(path: impl Into<String>, problem: impl Display) -> Self {
        Self::new(ShapeErrorKind::InvalidValue, path, problem)
    }

    /// The same error, as seen from the parent that holds the faulty item under this name.
    #[doc(hidden)]
    #[must_use]
    pub fn within(mut self, parent: impl Display) -> Self {
        self.path = joined(parent, &self.path);
        self
    }

    /// The sort of fault.
    pub fn kind(&self) -> ShapeErrorKind {
        self.kind
    }

    /// The way to the faulty field, such as `children[3].radius`. It is empty if the whole shape is at fault.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is wrong, without the path.
    pub fn problem(&self) -> &str {
        &self.problem
    }
}

impl Display for ShapeError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() { out.write_str(&self.problem) } else { write!(out, "{}: {}", self.path, self.problem) }
    }
}

impl std::error::Error for ShapeError {}

pub(crate) fn joined(parent: impl Display, path: &str) -> String {
    if path.is_empty() { parent.to_string() } else { format!("{parent}.{path}") }
}
