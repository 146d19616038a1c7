//! Contacts: the record that lasts between steps, and the kernels that solve sixteen at a time.
//!
//! A contact has one normal and up to four points, each at `centre + u·t2 − v·t1` in the tangent plane. Its six rows
//! are the normal speed at the centre, two tilt rates, the twist rate and two sliding speeds. A point's normal speed
//! is `(1, u, v)` times the first three, so the points are solved on three numbers and each body is touched once.

mod anchors;
mod arms;
mod block;
mod bounce;
pub(crate) mod coupled;
mod detached;
mod direct;
mod friction;
mod normal;
mod overlap;
mod passes;
mod prepare;
mod record;
mod renew;
mod store;

pub(crate) use anchors::StartLanes;
pub(crate) use block::{ContactBlock, ContactLanes, Lone, Patch, Several};
pub(crate) use bounce::{MOST_ROUNDS, PHASES, Phase, aim, bounce, brace};
pub use detached::{Amendment, ContactShare, DetachedContacts, Predecessor};
pub(crate) use direct::{MOST_BODIES, Newton};
pub(crate) use overlap::{Against, push_out, skin, weigh};
pub(crate) use passes::{measure, push, relax};
pub(crate) use prepare::prepare;
pub(crate) use record::{BOUNCY, ContactForces, EXTRAS, tangents};
pub use record::{Contact, ContactTag, Contacts};
pub use renew::{ContactPatch, ContactSurface, NewContact};
pub(crate) use store::store;
