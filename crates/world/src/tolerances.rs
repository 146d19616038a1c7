//! The tolerances of the world and its step, each with its unit and its reason.
//!
//! The solver and the collision crates have files of their own. Limits on what users may give are in `desc::check`.

// Contacts

/// Surfaces get a contact when they are closer than this fraction of the smaller collider's size,
pub(crate) const MARGIN_FRACTION: f32 = 0.25;
/// but always within this many metres, which is a little more than gravity moves a resting body in a step,
pub(crate) const MIN_MARGIN: f32 = 0.004;
/// and never beyond this many metres, unless they are approaching.
pub(crate) const MAX_MARGIN: f32 = 0.02;
/// A touch ends at a gap of this fraction of the margin, so that a resting body's events do not flicker.
pub(crate) const RELEASE_FRACTION: f32 = 0.25;
/// A manifold is reused until its pair has moved by this fraction of the thinner shape,
pub(crate) const REUSE_FRACTION: f32 = 0.1;
/// or by this many metres.
pub(crate) const MAX_REUSE_DISTANCE: f32 = 0.05;
/// A new contact is warm started from an old one whose normal is within about 25°, which has this cosine.
pub(crate) const SIMILAR_NORMAL_COSINE: f32 = 0.9;
/// Within 0.8° the normal is the same, and the search for a better match ends.
pub(crate) const SAME_NORMAL_COSINE: f32 = 0.9999;
/// A combined friction, restitution or rolling resistance is capped at this, which keeps the solver's products finite.
pub(crate) const MAX_COEFFICIENT: f32 = 1e9;
/// The size of a plane and the like is capped at this many metres, for the same reason.
pub(crate) const MAX_LENGTH: f32 = 1e9;

// Boxes in the broad phase

/// A box is larger than needed by this fraction of the collider's size, so that it serves for several steps,
pub(crate) const BOX_PADDING_FRACTION: f32 = 0.08;
/// but by at most this many metres, since larger boxes make more pairs.
pub(crate) const MAX_BOX_PADDING: f32 = 0.05;
/// A box is made afresh when it is too large by this many times its padding and one step's travel.
pub(crate) const BOX_SHRINK_FACTOR: f32 = 3.0;

// Continuous collision detection

/// A body is swept when it moves by more than this fraction of its thickness in a way that its velocity did not foretell.
pub(crate) const SWEEP_FRACTION: f32 = 0.5;
/// So is one that moves by this many times its thickness in any way, since a small error in a contact would bury it.
pub(crate) const SWEEP_ALWAYS_FACTOR: f32 = 4.0;
/// Seen from a target that turns, a straight path is a curve. It is swept in pieces of at most this turn, in radians.
pub(crate) const MAX_SWEEP_TURN: f32 = 0.1;
/// The velocity that the hook is shown at a time of impact is measured over this fraction of the step.
pub(crate) const SWEEP_VELOCITY_INTERVAL: f32 = 1.0 / 16.0;
