//! Every tolerance and tuning threshold of the crate, each with its unit and its reason.
//!
//! A shape's thickness is its least full extent. The lip is the height of the highest step that counts as flush: see
//! [`MAX_LIP`]. Changing a value can change the results of a simulation, and with them the stored hashes.
//!
//! Limits on input, caps on iterations, the resolution of drawn meshes, and error bounds of a few `f32::EPSILON` that
//! follow from one formula stay beside their code.

use std::ops::RangeInclusive;

use glam::Vec3;

// ---- Seams ----

/// The highest step between two surfaces that counts as flush, in metres. It has to cover how far a resting shape
/// sinks.
pub(crate) const MAX_LIP: f32 = 0.0025;

/// The cap on that height as a fraction of the thinner shape's thickness, so that a small shape still feels steps of
/// its own size.
pub(crate) const LIP_PER_THICKNESS: f32 = 0.05;

/// A contact normal is steep to a face when the cosine between them is at most this, which is 60°. On a grazed face,
/// such a contact could only trip the shape.
pub(crate) const STEEP_COSINE: f32 = 0.5;

/// A shape heads into a contact if it moves toward it along the face by this fraction of the lip in a step. Anything
/// slower is at rest.
pub(crate) const HEADING_SPEED: f32 = 0.02;

/// Two patches whose normals are within this cosine, which is 0.1°, lie in parallel planes, and neither hides the
/// other.
pub(crate) const SAME_PATCH_COSINE: f32 = 0.999_998_5;

// ---- Speculative contacts along straight lines ----

/// How many steps ahead a contact acts. It is more than one, because the solver's last substep already brakes for the
/// substep after it.
pub(crate) const HORIZON: f32 = 1.5;

/// A pair is fast, and is advanced to its impact, if it moves by more than this fraction of the thinner shape's
/// thickness in a step. In a slower pair, the normal changes little on the way.
pub(crate) const FAST_TRAVEL: f32 = 0.1;

/// A round shape misses another if its path keeps this many metres clear. The solver takes a narrower gap as closed.
pub(crate) const MISS_GAP: f32 = 2e-4;

/// Conservative advancement ends when the surfaces are within this fraction of the thinner shape's thickness. It never
/// quite reaches zero.
pub(crate) const IMPACT_GAP: f32 = 1e-3;

/// Lanes turn the offset between two shapes in `f32`. They serve a pair only while that offset, times the sine of half
/// the turn, is within this many thicknesses of the thinner shape, which keeps the error under 10⁻⁴ of it.
pub(crate) const MAX_TURNED_OFFSET: f32 = 256.0;

/// If the first body turns by more than this in a step, in radians, paths are curved in its frame. Its rotation is then
/// bounded separately, and not as part of the relative motion.
pub(crate) const STEADY_FRAME_TURN: f32 = 0.05;

/// How far a shape that touches no part of a compound searches for its distance to it, in multiples of its own size. A
/// known distance lets the pair skip steps.
pub(crate) const CLEARANCE_SEARCH_RANGE: f32 = 3.0;

/// A shape with no triangle in reach tests whether it is clear of the mesh by this fraction of its size, plus
/// [`MESH_CLEARANCE_STEPS`] of travel, so that it can skip steps.
pub(crate) const MESH_CLEARANCE_PER_SIZE: f32 = 0.25;

/// The number of steps of travel in that distance.
pub(crate) const MESH_CLEARANCE_STEPS: f32 = 3.0;

/// The triangles that are kept for a shape are those within this fraction of its size. It changes no result.
pub(crate) const NEIGHBORHOOD_PER_SIZE: f32 = 0.5;

// ---- Speculative contacts along arcs ----

/// Up to this turn in a step, in radians, the first body is followed along straight lines. It is the larger or the
/// kinematic one, and the normal of its face is then off by at most this angle.
pub(crate) const SLOW_FIRST_TURN: f32 = 0.1;

/// The same for the second body. With four substeps, a tip of it is taken to reach too far by a quarter of its turn
/// squared, which is then under 1% of its lever arm.
pub(crate) const SLOW_SECOND_TURN: f32 = 0.18;

/// How many steps ahead an impact is looked for along arcs. The excess over one covers an impact that forces bring
/// forward.
pub(crate) const ARC_LOOK_AHEAD: f32 = 1.25;

/// Up to this turn in a step, in radians, the points of the present manifold are the ones that can hit.
pub(crate) const MODEST_TURN: f32 = 0.5;

/// The least gap of a point that is taken back from an impact to the present, as a fraction of the margin. It is wide
/// enough not to count as a touch.
pub(crate) const MIN_REWOUND_GAP: f32 = 0.03;

/// Damps the least-squares solve that moves a contact's pivot along the normal. It has no unit. The coefficient there
/// is at most 1, and near zero the shift would otherwise be unbounded.
pub(crate) const PIVOT_SHIFT_DAMPING: f32 = 0.1;

/// Up to this squared half angle, which is a turn of one radian, four terms of the series for sine and cosine are exact
/// to rounding, and are much quicker.
pub(crate) const SERIES_HALF_ANGLE_SQUARED: f32 = 0.25;

// ---- Continuous collision detection ----

/// A part that would sink by this fraction of its thickness is stopped. Contacts push out anything shallower.
pub(crate) const DANGEROUS_DEPTH: f32 = 0.25;

/// A part's inner sphere may sink no further once the room that it has left is under this fraction of its radius.
/// Rounding would soon carry its centre through the surface.
pub(crate) const MIN_INNER_SPHERE_ROOM: f32 = 0.1;

/// The time at which a part reaches a depth is found to within this fraction of that depth. More precision would only
/// cost advances.
pub(crate) const DEPTH_PRECISION: f32 = 0.2;

// ---- Points against rocking ----

/// The ring of extra points is at least so wide that its gap is this fraction of the lip, which is about how far a
/// resting contact sinks.
pub(crate) const RING_GAP: f32 = 0.1;

/// For a shape that is tilting, the ring is as wide as the contact moves in this many steps, so that the contact stays
/// inside it.
pub(crate) const RING_LOOK_AHEAD: f32 = 1.2;

/// A ring point is the shape's closest point to a probe that lies under the tangent plane by this fraction of the
/// ring's radius, so that it is on the shape's underside.
pub(crate) const RING_PROBE_DROP: f32 = 0.1;

/// A ring point is kept if it is this fraction of the least radius from the contact. A closer one, as at a tip, adds no
/// support.
pub(crate) const MIN_RING_OFFSET: f32 = 0.3;

/// A direction in a shape's frame that lies along none of its axes or diagonals. Points that are placed or chosen by it
/// turn with the shape, and so stay the same from step to step.
pub(crate) const TIE_BREAK_DIRECTION: Vec3 = Vec3::new(0.81, 0.31, 0.49);

// ---- Meshes and heightfields ----

/// A contact whose normal is within this cosine of a triangle's, which is 0.8°, is on its face and not on an edge.
/// `drystone-geom` snaps normals to a face within the same angle.
pub(crate) const TRIANGLE_FACE_COSINE: f32 = 0.9999;

/// A point that is deeper under a triangle than this fraction of the shape's thickness may be outside the mesh, round a
/// corner. Its depth is checked against the true closest points.
pub(crate) const DEEP_UNDER_TRIANGLE: f32 = 0.1;

/// A shape's centre is at least this fraction of its thickness from its own surface. So a triangle that is closer to
/// the centre than that is deep inside the shape.
pub(crate) const BURIED_CENTER: f32 = 0.25;

/// Heights that differ by less than this fraction of the shape's thickness, plus the rounding of its position, are
/// level.
pub(crate) const LEVEL_HEIGHT: f32 = 1e-4;

/// Travel is taken to be at least this, in metres, where it is divided by.
pub(crate) const MIN_TRAVEL: f32 = 1e-12;

/// A point is on a triangle's vertex or edge when it is within this many times [`LEVEL_HEIGHT`] of it, which covers the
/// error of the closest points.
pub(crate) const ON_FEATURE_DISTANCE: f32 = 10.0;

/// The midphase aims its second axis at a box that is inside a cuboid by this fraction of the least half extent, so
/// that the axis has a length when the two touch.
pub(crate) const INNER_BOX_INSET: f32 = 0.02;

// ---- Ghost contacts ----

/// Planes whose normals are within this cosine, which is 0.08°, are parallel, and neither makes a ghost of the other.
pub(crate) const SAME_PLANE_COSINE: f32 = 0.999_999;

/// A move of less than this fraction of the lip in a step is jitter, and has no direction that counts.
pub(crate) const RESTING_TRAVEL: f32 = 0.002;

/// A contact must close by more than this fraction of the lip in a step to be worth a search for a plane that separates
/// the whole sweep.
pub(crate) const SWEEP_CLOSING: f32 = 0.05;

/// That search assumes a straight move. It is skipped if a step's turn moves the shape's surface by more than this
/// fraction of the lip.
pub(crate) const MAX_SWEEP_SWING: f32 = 0.1;

/// The sine of 5°, the most that a surface bends away at an edge that is not active. A normal there that leans farther
/// from the triangle's is hidden.
pub(crate) const INACTIVE_EDGE_SINE: f32 = 0.088;

/// A neighbour hides an edge if it rises above the contact's plane at more than this angle, in radians. A smaller rise
/// may be the error of the normal.
pub(crate) const HIDING_SLOPE: f32 = 1e-3;

/// A shape slides along a plane into a contact if it approaches the contact this many times as fast as it moves toward
/// or away from the plane.
pub(crate) const SLIDING_RATIO: f32 = 2.0;

/// When a shape is leaving a contact, a plane with more clearance still replaces it if the shape approaches that plane
/// at up to this fraction of the speed at which it leaves.
pub(crate) const LEAVING_RATIO: f32 = 0.5;

/// A triangle that rises above a plane is a real obstacle if the shape slides on that plane, which is when it moves
/// across the plane at under this fraction of the speed at which it approaches the triangle.
pub(crate) const OBSTACLE_SLIDING_RATIO: f32 = 0.1;

// ---- Merging contacts into patches ----

/// Contacts share a patch if their normals are within this cosine, which is 5°. Fewer patches are quicker to solve.
pub(crate) const PATCH_COSINE: f32 = 0.996;

/// The same for a shape that rolls, which is 0.3°. It would rock in a shallow valley if only one side's normal held it.
pub(crate) const ROLLING_PATCH_COSINE: f32 = 0.999_986;

// ---- Queries ----

/// A cast shape that starts in touch with a plane slides freely unless it heads into it by more than this, in radians.
/// It matches the casts of `drystone-geom`.
pub(crate) const GRAZING_ANGLE: f32 = 1e-4;

/// A cast shape touches a plane when its gap is within this fraction of its outer radius. It matches those casts too.
pub(crate) const PLANE_CAST_SKIN: f32 = 2e-5;

/// From the size of a cast shape's bounds to their half extents, with a little added so that rounding loses no part of
/// a compound.
pub(crate) const PADDED_HALF: f32 = 0.5001;

/// Stands in for infinity as the reciprocal of a direction's component. Infinity times zero would be NaN.
pub(crate) const NEARLY_INFINITE: f32 = 1e30;

/// A point lies on a triangle, and takes its normal, within this fraction of its largest coordinate. The direction
/// between the two would be rounding error.
pub(crate) const ON_TRIANGLE_DISTANCE: f32 = 1e-5;

// ---- Scales and rotations ----

/// Scale factors that differ by less than this fraction are equal, and axes whose cosine is under it are perpendicular.
/// A round shape so stays round under the rounding of a chain of transforms.
pub(crate) const UNIFORM_SCALE: f32 = 1e-5;

/// A map folds the x axis onto the y axis when the sine between their images is under this. What is left of x is then
/// rounding error.
pub(crate) const COLLAPSED_AXIS_SINE: f64 = 1e-9;

/// A scale factor within this of 1 is 1, since the rotations above a node leave that much rounding error in it.
pub(crate) const UNIT_SCALE: f32 = 1e-6;

/// A matrix is refused as singular if its determinant is under this fraction of the product of its columns' lengths,
/// which is about the precision of `f32`.
pub(crate) const SINGULAR_MATRIX: f64 = 1e-7;

/// The squared lengths at which a quaternion is taken for a rounded unit one, and normalised: within 10% in length.
/// Anything else is likely to be a mistake.
pub(crate) const UNIT_QUATERNION_SQUARED: RangeInclusive<f32> = 0.81..=1.21;

// ---- Meshes and mass ----

/// A surface is closed if its gaps account for less than this fraction of its volume, so that small cracks do not cost
/// a mesh its mass.
pub(crate) const CLOSED_MESH_LEAK: f64 = 1e-3;

/// A surface that encloses less than this fraction of its bounding box has no inside, like a sheet with two sides.
pub(crate) const MIN_ENCLOSED_VOLUME: f64 = 1e-9;

/// A point of a profile's arc is at a pole if its cosine is under this, so that the mesh closes there in one vertex.
pub(crate) const POLE_COSINE: f64 = 1e-12;

/// Subtracted, in segments, before an arc's number of segments is rounded up, so that rounding error does not add one.
pub(crate) const SEGMENT_COUNT_ROUNDING: f64 = 1e-6;

/// A sine or cosine under this is zero, so that points at the quarters of a circle lie exactly on the axes.
pub(crate) const CIRCLE_ZERO: f64 = 1e-15;

/// The triangles of an extrusion's cap must cover its area to within this fraction. If they do not, the outline crosses
/// itself or a hole.
pub(crate) const TRIANGULATION_AREA_ERROR: f64 = 1e-6;

// ---- Fitting shapes to geometry ----

/// Geometry is centred if the centre of its bounds is within this fraction of its width of the origin, so that rounding
/// does not wrap its shape in a compound.
pub(crate) const CENTERED_OFFSET: f32 = 1e-6;

/// A side of the bounds that is under this fraction of the widest is rounding error, and the geometry is flat.
pub(crate) const FLAT_SIDE: f32 = 1e-5;

/// How far a vertex may lie from its grid line when a mesh is read as a heightfield, as a fraction of the spacing. It
/// allows for the rounding of exported coordinates.
pub(crate) const GRID_LINE_ERROR: f32 = 0.01;

/// The thickness that flat geometry is given, in metres, so that it has a volume.
pub(crate) const SLAB_THICKNESS: f32 = 0.002;

/// The cap on that thickness as a fraction of the width, so that small flat geometry stays flat.
pub(crate) const SLAB_THICKNESS_PER_WIDTH: f32 = 0.05;

// ---- Cooked shapes ----

/// The largest volume that a cooked part may claim, in m³. It is that of the largest box, once for each triangle that a
/// mesh can have, and a million such parts still sum to a finite `f32`.
pub(crate) const MAX_COOKED_VOLUME: f64 = 1e31;

/// The farthest that its centre of mass may lie, in metres. A mesh whose sides nearly cancel has one up to its size
/// over [`MIN_ENCLOSED_VOLUME`] away.
pub(crate) const MAX_COOKED_CENTER: f64 = 1e18;

/// The largest of its second moments, in m⁵: that volume at that distance.
pub(crate) const MAX_COOKED_SPREAD: f64 = MAX_COOKED_VOLUME * MAX_COOKED_CENTER * MAX_COOKED_CENTER;

// ---- Wheels ----

/// A vertex that is less than this part of a wheel's radius above the ground that the wheel stands on is flush with it.
pub(crate) const WHEEL_FLUSH_FRACTION: f32 = 1e-5;
