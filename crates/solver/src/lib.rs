//! The constraint solver of the Drystone physics engine: motion, contacts, joints, islands and sleep.
//!
//! It knows no shapes, and is not for use alone: depend on `drystone`.
#![doc(hidden)]
#![allow(missing_docs)]
#![forbid(unsafe_code)]

mod batch;
mod body;
mod compact;
mod constraint;
mod direct;
mod drift;
mod effort;
mod graph;
mod ids;
mod interface;
mod mechanism;
mod plan;
mod rest;
mod seed;
mod solver;
mod state;

pub use body::{Bodies, BodyProperties, WORLD};
pub use compact::{Compaction, Renumbering};
pub use constraint::contact::{
    Amendment, Contact, ContactPatch, ContactShare, ContactSurface, ContactTag, Contacts, DetachedContacts, NewContact,
    Predecessor,
};
pub use constraint::general::{
    Constraint, ConstraintEnd, ConstraintFrame, ConstraintHost, ConstraintRow, ConstraintRows, MAX_ENDS, MAX_ROWS,
    Substep,
};
pub use constraint::joint::{DriveSpec, JointFrame, JointSpec, LimitSpec};
pub use drift::{Drift, find_stale};
pub use ids::{IdPool, IdSet};
pub use solver::{Outcome, SolveSettings, Solver};
pub use state::{ByteReader, Damaged, Flat, make_room, put};

use self::state::State;
