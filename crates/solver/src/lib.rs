//! The constraint solver of the Drystone physics engine: motion, contacts, joints, islands and sleep.
//!
//! It knows no shapes, and is not for use alone: depend on `drystone`. To follow a step, start at `solver.rs` and go on
//! to `batch/run.rs`. The comments use these symbols and words:
//!
//! | Symbol or word | Meaning |
//! |---|---|
//! | `h` | The length of a substep, in seconds |
//! | `C`, `J` | A constraint's value, and its Jacobian, so that `dC/dt = J v` |
//! | `λ` | An impulse. It changes the velocities by `M⁻¹ Jᵀ λ`. |
//! | `K`, response | `J M⁻¹ Jᵀ`: the speed that a unit of impulse gives a row. Its inverse is the effective mass. |
//! | wrench | A force or an impulse, together with a torque |
//! | support | A static or kinematic body, as the first body of a contact |
//! | `side` | 0 for a constraint's first body, and 1 for its second |
//! | register, `at` | The lanes of a block that fit one SIMD vector, and the first of them |
//! | `…Lanes`, `…Block` | Mostly, what the plan says of sixteen items, and their numbers during a step |
#![doc(hidden)]
#![allow(missing_docs)]
#![forbid(unsafe_code)]

// The derive of `PlainState` names the trait by this path, here as in other crates.
extern crate self as drystone_solver;

mod batch;
mod body;
mod compact;
mod constraint;
mod direct;
mod graph;
mod ids;
mod initial_forces;
mod interface;
mod mechanism;
mod plan;
mod sleep;
mod solver;
mod stale;
mod state;
mod stiff_forces;
mod substeps;
mod tolerances;

pub use body::{Bodies, BodyProperties, WORLD};
pub use compact::{Compaction, Renumbering};
pub use constraint::contact::{
    Contact, ContactPartition, ContactPatch, ContactSurface, ContactTag, Contacts, DeferredUpdate, DetachedContacts,
    NewContact, PreviousContact,
};
pub use constraint::general::{
    Constraint, ConstraintEnd, ConstraintFrame, ConstraintHost, ConstraintMethod, ConstraintRow, ConstraintRows,
    MAX_ENDS, MAX_ROWS, Substep,
};
pub use constraint::joint::{DriveSpec, JointFrame, JointSpec, LimitSpec, RotationDriveSpec};
pub use constraint::vehicle::{
    EngineSpec, ShaftSpec, SuspensionSpec, TyreSpec, VehicleSpec, Vehicles, WheelContact, WheelMotion, WheelSpec,
};
pub use ids::{IdPool, IdSet};
pub use solver::{Outcome, SolveSettings, Solver};
pub use stale::{CachedPoses, find_stale};
pub use state::{ByteReader, Damaged, PlainState, make_room, put};

use self::state::SolverState;
