//! General constraints: any rule between up to four bodies that can be written as rows, such as a gear or a pulley.
//!
//! A row is one scalar equation `C(x) = 0`. Its speed is `u = dC/dt = Σ Jᵢ vᵢ`, where `Jᵢ` is its Jacobian for end `i`,
//! and its force `f` pushes that end with `Jᵢᵀ f`. A type that implements [`Constraint`] gives these rows, and the
//! solver does the rest: islands, sleep, warm starting, threads, snapshots and the hash.
//!
//! | File | Holds |
//! |---|---|
//! | `row.rs` | What a constraint sees and gives |
//! | `record.rs` | The lasting state |
//! | `host.rs` | Adding, changing and removing, for whoever owns the bodies |
//! | `measure.rs` | The frames of the ends during a step |
//! | `direct.rs` | The passes of a step, in a mechanism's factor |
//! | `solve.rs` | The passes of a step, by sequential impulses |

mod direct;
mod host;
mod measure;
mod record;
mod row;
mod solve;

use bytemuck::Pod;

pub(crate) use self::direct::{DirectConstraint, DirectConstraints, DirectState};
pub use self::host::{ConstraintEnd, ConstraintHost};
pub(crate) use self::measure::{PlannedConstraint, change_velocity, inverse_masses, velocity};
pub(crate) use self::record::{ConstraintKind, ConstraintLink, ConstraintValues, Constraints};
pub use self::row::{ConstraintFrame, ConstraintRow, ConstraintRows, Substep};
pub(crate) use self::solve::{ActiveConstraint, load, relax, solve, store, warm_start};

/// The most ends of one constraint: two bodies, and the two that carry them.
pub const MAX_ENDS: usize = 4;
/// The most rows of one constraint.
pub const MAX_ROWS: usize = 8;

/// How a kind of constraint is solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstraintMethod {
    /// By sequential impulses, after the joints. Its bounds may change in every substep, and it yields like a stiff spring.
    Iterated,
    /// Exactly, as a joint is: its bodies become a mechanism, and its rows are part of the factor. Its laws and bounds hold
    /// for a whole step. In a mechanism that is too large for a factor, it is iterated.
    Direct,
    /// The same, for one that may multiply a force. Its rows are eliminated last, or the inertia that it multiplies would
    /// make the joints' rows look redundant.
    Geared,
    /// Not at all. It keeps the bodies of a vehicle's rows in one island, which sleeps and wakes as a whole.
    Tie,
}

/// A kind of constraint. A value holds one constraint's settings and its own state, in at most 256 bytes of plain data,
/// which snapshots copy and the hash reads.
///
/// Its methods run on any thread, and must give the same bits on every platform.
pub trait Constraint: Pod {
    /// Tells this kind from all others in stored state.
    const NAME: &'static str;

    const METHOD: ConstraintMethod = ConstraintMethod::Iterated;

    /// How many rows it gives, which only one that is iterated need not say. For a tie, the rows that it stands for. This
    /// is asked when the constraint is set.
    fn row_count(&self) -> u8 {
        0
    }

    /// Adds its rows for the present poses. It is called before and after the bodies move in each substep. A row must
    /// keep its place in the list, by which it finds its last force.
    fn rows(&self, substep: &Substep, rows: &mut ConstraintRows);

    /// Updates its own state, such as a count of turns or a wheel's spin, at the end of each substep.
    fn advance(&mut self, _substep: &Substep) {}

    /// Whether a motor is at work in it. Its island must then be far stiller before it sleeps. This is asked when the
    /// constraint is set.
    fn is_powered(&self) -> bool {
        false
    }
}
