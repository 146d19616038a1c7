//! Contacts: the record that lasts between steps, and the kernels that solve sixteen at a time.
//!
//! A contact has one normal `n` and up to four points. Each point lies at `centre + u t₂ − v t₁` in the tangent plane.
//!
//! ```text
//!           ( second body's centre of mass )
//!                      |
//!                      | anchor      ^ n
//!                      v             |
//!         o-----------[+]------------o       o    a point
//!     =================================      [+]  the patch's centre, where friction acts
//!                first body
//! ```
//!
//! The points share the normal, so their impulses reduce to a normal impulse and two tilting torques. With one row of
//! friction about the normal and two along the tangents, that makes six rows, whose Jacobians are in [`row`]. The
//! points are solved against the speeds of those rows, so each body is read and written only once for a whole contact.

mod anchors;
mod block;
pub(crate) mod coupled;
mod detached;
mod friction;
mod from_manifold;
mod lever_arms;
mod newton;
mod normal;
mod passes;
mod position;
mod prepare;
mod record;
mod restitution;
mod row;
mod store;

pub(crate) use anchors::StartLanes;
pub(crate) use block::{ContactBlock, ContactLanes, MultiPoint, PointSet, SinglePoint};
pub use detached::{ContactPartition, DeferredUpdate, DetachedContacts, PreviousContact};
pub use from_manifold::{ContactPatch, ContactSurface, NewContact};
pub(crate) use newton::{MOST_BODIES, Newton};
pub(crate) use passes::{measure, relax, solve_biased};
pub(crate) use position::{Against, push_out, skin, sum_loads};
pub(crate) use prepare::prepare;
pub(crate) use record::{BOUNCY, ContactForces, EXTRAS, tangents};
pub use record::{Contact, ContactTag, Contacts};
pub(crate) use restitution::{MOST_ROUNDS, PHASES, Phase, bounce, find_impacts, find_supports};
pub(crate) use store::store;
