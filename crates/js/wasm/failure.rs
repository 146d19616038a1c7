//! A refused call, in the form that becomes a `DrystoneError`.

use drystone::{Error, ShapeError};

use crate::output::{Output, Write};

pub type Result<T> = std::result::Result<T, Box<Failure>>;

pub struct Failure {
    code: &'static str,
    pub field: String,
    pub problem: String,
}

impl Failure {
    pub fn invalid(field: &str, problem: &str) -> Box<Self> {
        Box::new(Self { code: "invalid", field: field.into(), problem: problem.into() })
    }

    pub fn stale(noun: &str) -> Box<Self> {
        let problem = format!("the {noun} has been removed, or a restore has undone it");
        Box::new(Self { code: "stale", field: String::new(), problem })
    }

    /// The same failure, with its path starting at `parent`.
    pub fn within(mut self: Box<Self>, parent: &str) -> Box<Self> {
        let is_joined = parent.is_empty() || self.field.is_empty() || self.field.starts_with('[');
        self.field = [parent, if is_joined { "" } else { "." }, &self.field].concat();
        self
    }
}

impl From<Error> for Box<Failure> {
    #[inline(never)]
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid { field, problem, .. } => Failure::invalid(&field, &problem),
            Error::Shape { field, cause, .. } => Self::from(cause).within(&field),
            // JavaScript knows the node as an object, and names that.
            Error::Node { cause, .. } => Self::from(*cause),
            Error::File { field, problem, .. } => Box::new(Failure { code: "file", field, problem }),
            Error::Snapshot { .. } | Error::DifferentLevel { .. } => {
                Box::new(Failure { code: "file", field: String::new(), problem: error.to_string() })
            }
            Error::StaleBody(_) => Failure::stale("body"),
            Error::StaleCollider(_) => Failure::stale("collider"),
            Error::StaleJoint(_) => Failure::stale("joint"),
            Error::StaleCharacter(_) => Failure::stale("character"),
            Error::StaleVehicle(_) => Failure::stale("vehicle"),
            Error::StaleRagdoll(_) => Failure::stale("ragdoll"),
            Error::StaleCoupling(_) => Failure::stale("coupling"),
            Error::StalePulley(_) => Failure::stale("pulley"),
            Error::StalePath(_) => Failure::stale("path"),
            Error::StaleWater(_) => Failure::stale("water"),
            Error::StaleWind(_) => Failure::stale("wind"),
            Error::StaleNode(_) | Error::StaleInstances(_) => Failure::stale("object"),
            other => Failure::invalid("", &other.to_string()),
        }
    }
}

impl From<ShapeError> for Box<Failure> {
    fn from(error: ShapeError) -> Self {
        Failure::invalid(error.path(), error.problem())
    }
}

impl Write for &Box<Failure> {
    fn write(self, out: &mut Output) {
        out.put((self.code, self.field.as_str(), self.problem.as_str()));
    }
}
