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
/// A surface velocity that is within this sine of a contact's normal drives nothing: the rest is the normal's rounding.
pub(crate) const MIN_CONVEYING_SINE: f32 = 1e-3;
/// The size of a plane and the like is capped at this many metres, for the same reason.
pub(crate) const MAX_LENGTH: f32 = 1e9;

// Hits

/// A gap of up to this many metres is closed. The solver may stop a point that far from a surface.
pub(crate) const CLOSED_GAP: f32 = 2e-4;
/// A body whose point accelerates by more than this many times what its forces give was struck. A rod's tip falls at 1.5.
pub(crate) const MAX_STEADY_ACCELERATION: f32 = 1.5;
/// No slower impact is reported, in m/s. A body that is about to fall asleep may tremble this fast.
pub(crate) const MIN_HIT_SPEED: f32 = 0.05;
/// An impact is over when no point is about to arrive with this fraction of its speed.
pub(crate) const IMPACT_END_FRACTION: f32 = 0.02;
/// A point that will arrive within this many seconds is part of the same impact, as the corners of a crate are that lands
/// almost flat. The ear hears such impacts as one.
pub(crate) const IMPACT_MERGE_SECONDS: f32 = 0.02;
/// An impact is reported after this many seconds even if it goes on, as the rattle of a rolling nut does.
pub(crate) const MAX_IMPACT_SECONDS: f32 = 0.1;
/// A full impact takes at least this fraction of the approach speed. With less, the bodies have glanced off each other,
/// or are being crushed together.
pub(crate) const MIN_STOPPED_FRACTION: f32 = 0.5;
/// An impulse that changes a point's speed by less than this fraction is rounding, or the wavering of a load.
pub(crate) const MIN_IMPULSE_SHARE: f32 = 1e-3;

// Boxes in the broad phase

/// A box is larger than needed by this fraction of the collider's size, so that it serves for several steps,
pub(crate) const BOX_PADDING_FRACTION: f32 = 0.08;
/// but by at most this many metres, since larger boxes make more pairs.
pub(crate) const MAX_BOX_PADDING: f32 = 0.05;
/// A box is made afresh when it is too large by this many times its padding and one step's travel.
pub(crate) const BOX_SHRINK_FACTOR: f32 = 3.0;
/// It is also made afresh when under this fraction of its padding is left, or a body that comes to rest at the edge of its box
/// would be looked at in every step.
pub(crate) const MIN_BOX_CLEARANCE: f32 = 0.1;
/// A collider is *fast* if it travels this fraction of its size in a step. A box for several steps would then be so long that
/// it made many pairs.
pub(crate) const FAST_BOX_TRAVEL: f32 = 0.5;

// Continuous collision detection

/// A body is swept when it moves by more than this fraction of its thickness in a way that its velocity did not foretell.
pub(crate) const SWEEP_FRACTION: f32 = 0.5;
/// So is one that moves by this many times its thickness in any way, since a small error in a contact would bury it.
pub(crate) const SWEEP_ALWAYS_FACTOR: f32 = 4.0;
/// Seen from a target that turns, a straight path is a curve. It is swept in pieces of at most this turn, in radians.
pub(crate) const MAX_SWEEP_TURN: f32 = 0.1;
/// The velocity that the hook is shown at a time of impact is measured over this fraction of the step.
pub(crate) const SWEEP_VELOCITY_INTERVAL: f32 = 1.0 / 16.0;

// Time and mass

/// Time that is within this fraction of a whole step counts as one, since three times 1/60 is not quite 0.05.
pub(crate) const STEP_TOLERANCE: f64 = 1e-6;
/// A computed moment of inertia under this fraction of the largest is rounding error, and may even be negative.
pub(crate) const MIN_MOMENT_FRACTION: f32 = 1e-7;
/// An infinite moment reaches an entry of the inertia tensor when over this fraction of it is turned into that entry.
pub(crate) const INFINITE_MOMENT_FRACTION: f32 = 1e-6;

// Scales and matrices

/// Shear under this fraction of a collider's scale is the rounding of a quarter turn.
pub(crate) const SHEAR_ROUNDING: f32 = 1e-5;
/// Above this cosine between two of its axes, an instance's matrix is sheared, and not just rounded to a few digits.
pub(crate) const MAX_SHEAR_COSINE: f64 = 2e-3;
/// The last row of an instance's matrix may differ from (0, 0, 0, 1) by this much.
pub(crate) const AFFINE_TOLERANCE: f64 = 1e-5;
/// A set of instances keeps its shapes when its scale changes by less than this fraction.
pub(crate) const SCALE_ROUNDING: f32 = 1e-6;
/// A rotation or a direction in a snapshot's bytes may differ from unit length by about this much.
#[cfg(feature = "serde")]
pub(crate) const STORED_UNIT_TOLERANCE: f32 = 1e-3;

// Queries

/// Added to a query's size in the broad phase, in metres, so that the exact test decides what only just touches.
pub(crate) const QUERY_PADDING: f32 = 1e-4;
/// Of a larger box, in metres, only the part near each collider is tested, which keeps the precision.
pub(crate) const MAX_WHOLE_BOX: f64 = 64.0;
/// After a hit, the search goes on to this many times its distance, so that rounding hides no equally near one,
pub(crate) const HIT_DISTANCE_FACTOR: f32 = 1.0001;
/// and this many metres further.
pub(crate) const HIT_DISTANCE_PADDING: f32 = 1e-3;

// Debug drawing

/// Triangles whose normals are this close, as a cosine, are drawn as one flat face.
pub(crate) const FLAT_FACE_COSINE: f32 = 0.999_999;
/// Up to the angle with this cosine, about 12°, an edge is taken to lie within a curved surface.
pub(crate) const SMOOTH_EDGE_COSINE: f32 = 0.978;
/// An edge lies in a coordinate plane if it is within this fraction of the shape's size of it.
pub(crate) const IN_PLANE_FRACTION: f32 = 1e-5;

// Characters. The *skin* is the gap that a character keeps from all surfaces.

/// A move may sink this fraction of the way into the skin without being blocked, so that it does not catch on seams.
pub(crate) const SKIN_SLACK: f32 = 0.05;
/// A character touches the surfaces within this many skins.
pub(crate) const TOUCH_SKINS: f32 = 1.15;
/// A move along a surface may head into it by this many radians.
pub(crate) const GRAZING_ANGLE: f32 = 1e-4;
/// A sweep has arrived when it is within this fraction of the slack,
pub(crate) const SWEEP_SLACK_FRACTION: f32 = 0.25;
/// and one that gets no further than this fraction of that distance does not move at all.
pub(crate) const MIN_SWEEP_FRACTION: f32 = 0.1;
/// A contact in the plane of a nearer one is a seam if their normals are within about 32°, which has this cosine.
pub(crate) const SEAM_COSINE: f32 = 0.85;
/// A normal that is this close to its triangle's, as a cosine, is taken as the triangle's.
pub(crate) const FACE_NORMAL_COSINE: f32 = 0.999_999;
/// Two normals within 8°, which has this cosine, belong to the same surface.
pub(crate) const SAME_SURFACE_COSINE: f32 = 0.99;
/// A part of a motion that is under this fraction of its length is rounding error.
pub(crate) const MOTION_ROUNDING: f32 = 1e-5;
/// Two slopes whose cosines differ by no more than this are equally steep.
pub(crate) const SLOPE_COSINE_TOLERANCE: f32 = 1e-4;
/// A contact holds a character up only if the cosine between its normal and `up` is above this.
pub(crate) const MIN_SUPPORT_COSINE: f32 = 0.02;
/// One push out of an overlap is at most this fraction of its thickness, so that it cannot come out behind a thin wall.
pub(crate) const MAX_PUSH_FRACTION: f32 = 0.45;
/// Snapping down to the ground may make its horizontal move at most this many times as long.
pub(crate) const MAX_SNAP_SPEEDUP: f32 = 1.005;
/// It steps up only if that gets it further by this fraction of its move.
pub(crate) const MIN_STEP_GAIN: f32 = 0.01;
/// It is wedged when the surfaces leave less than this of the squared length of a unit fall.
pub(crate) const WEDGED_LENGTH_SQUARED: f32 = 1e-6;
/// The top of a step is looked for this far past the contact, in widths of the character.
pub(crate) const TREAD_PROBES: [f32; 5] = [1.0 / 64.0, 1.0 / 16.0, 1.0 / 6.0, 1.0 / 3.0, 0.5];
/// Its weight accelerates what it stands on by no more than this many times gravity, or pebbles would shoot away.
pub(crate) const MAX_WEIGHT_FACTOR: f32 = 10.0;
/// A long move is made in parts of at most this many times its size, so that each part looks at few obstacles.
pub(crate) const MAX_MOVE_SIZES: f32 = 2.0;
/// An idle character that is carried less than this many metres in a step wakes nothing, so its ground can fall asleep.
pub(crate) const MIN_WAKING_MOVE: f64 = 1e-3;
/// A body bears a part of a vehicle if their normal is within 45° of `up`, which has this cosine.
pub(crate) const BEARING_COSINE: f32 = 0.707;
/// A shove that leaves a character slipping at under this many m/s is the solver's error, and does not move it.
pub(crate) const MIN_KNOCKBACK: f32 = 0.01;
/// A character's touch ends when the gap has grown by this many metres, so that its events do not flicker.
pub(crate) const CHARACTER_RELEASE_GAP: f32 = 0.02;
/// Two directions are opposite when the cosine between them is below minus this.
pub(crate) const OPPOSITE_COSINE: f32 = 0.999_999;

// Couplings and paths

/// Near half a turn of swing a twist has no gradient. `1 + a · a'` is taken as at least this, which bounds it.
pub(crate) const MIN_TWIST_DIVISOR: f32 = 0.02;
/// A path takes its up direction from the one that is asked for only if the sine of its angle to the path is above this.
pub(crate) const MIN_PATH_UP_SINE: f64 = 0.3;

// Vehicles

/// In m/s². Default springs, brakes and muscles are sized for it.
pub(crate) const STANDARD_GRAVITY: f32 = 9.81;
/// A wheel stands on no face that is steeper than 80° to its chassis, which has this cosine,
pub(crate) const LEAST_GROUND_COSINE: f32 = 0.1736;
/// and this tangent.
pub(crate) const MAX_GROUND_SLOPE: f32 = 5.67;
/// A wheel looks for ground this many radii beyond its reach, so that it is carried to the end of a step in which it lifts off.
pub(crate) const WHEEL_CAST_MARGIN: f32 = 0.5;
/// It rises onto nothing that is higher than this many radii,
pub(crate) const MAX_WHEEL_RISE: f32 = 0.9;
/// and this fraction of its travel in a step. What is higher is a wall or a roof, and is left to the chassis.
pub(crate) const MAX_WHEEL_CLIMB: f32 = 0.4;
/// Over less travel in a step than this many radii, a change of the ground's height is rounding and not a slope.
pub(crate) const SECANT_TRAVEL: f32 = 0.1;
/// A wheel that finds itself in the ground rises out of it at this many radii a second.
pub(crate) const WHEEL_RECOVERY_RATE: f32 = 3.0;
/// A vehicle stays awake while a wheel turns faster than this, in rad/s.
pub(crate) const RESTING_WHEEL_SPIN: f32 = 0.15;

// Water, wind and blasts

/// The drag coefficient of a surface that the flow runs along, as a fraction of that of one which faces it.
pub(crate) const SKIN_FRICTION: f32 = 0.005;
/// What wheels stand on moves as if it had at least this fraction of the mass that they carry, which is about that of real
/// wheels. A far lighter body would be pressed through its own ground.
pub(crate) const UNSPRUNG_FRACTION: f32 = 0.05;
/// A sleeping vehicle looks for what has moved under its wheels once in this many steps.
pub(crate) const PARKED_WATCH_STEPS: u64 = 8;
/// A part whose radius is under this fraction of the shortest wave sees the surface as a plane.
pub(crate) const SMALL_TO_WAVE: f32 = 0.04;
/// A larger one is cut into pieces until it has this many to a wave.
pub(crate) const SAMPLES_PER_WAVE: f32 = 8.0;
/// A body that drifts at over this fraction of the current is being carried, and stays awake however slow that is.
pub(crate) const CARRIED_FRACTION: f32 = 0.1;
/// A blast takes a part in pieces of at most its width over this.
pub(crate) const BLAST_PIECES: f32 = 6.0;
/// The ray that tests a piece for cover goes this fraction of the way, so that what the piece lies on does not hide it.
pub(crate) const SHORT_OF_SURFACE: f32 = 0.999;
