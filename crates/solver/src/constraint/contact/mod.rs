//! Contacts: the record that lasts between steps, and the kernels that solve sixteen at a time.
//!
//! A contact has one normal and up to four points, each at `centre + u·t2 − v·t1` in the tangent plane. Its six rows
//! are the normal speed at the centre, two tilt rates, the twist rate and two sliding speeds. A point's normal speed
//! is `(1, u, v)` times the first three, so the points are solved on three numbers and each body is touched once.

mod anchors;
mod block;
mod bounce;
pub(crate) mod coupled;
mod friction;
mod loan;
mod normal;
mod passes;
mod prepare;
mod record;
mod renew;
mod store;

pub(crate) use anchors::StartLanes;
pub(crate) use block::{ContactBlock, ContactLanes, Lone, Patch, Several};
pub(crate) use bounce::bounce;
pub use loan::{Amendment, ContactLoan, ContactShare, Predecessor};
pub(crate) use passes::{push, relax};
pub(crate) use prepare::prepare;
pub(crate) use record::{BOUNCY, EXTRAS};
pub use record::{Contact, Contacts};
pub use renew::{ContactPatch, ContactSurface, NewContact};
pub(crate) use store::store;
