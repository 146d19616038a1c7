//! Every tolerance and tuning threshold of the crate, each with its unit and its reason.
//!
//! Most are fractions of a shape's size, so that millimetres and kilometres work alike. The "smaller size" of a pair is
//! the lesser outer radius for built-in shapes, and the lesser measured width for other support maps. Changing a value
//! can change the results of a simulation, and with them the stored hashes.
//!
//! Caps on iterations, capacities, and error bounds of a few `f32::EPSILON` that follow from one formula stay beside
//! their code.

use glam::{Vec2, Vec3};

// ---- GJK and EPA ----

/// The error allowed in the distance of two arbitrary support maps, as a fraction of the smaller size. It is about the
/// rounding of their `f32` points.
pub(crate) const SUPPORT_MAP_TOLERANCE: f64 = 2e-7;

/// The same for two built-in cores that are not curved. Their search ends exactly, so a tight tolerance is free.
pub(crate) const POLYHEDRON_TOLERANCE: f64 = 2e-6;

/// The same where a core is curved. There each further digit costs iterations.
pub(crate) const CURVED_TOLERANCE: f64 = 2e-5;

/// The size in metres that is assumed for two shapes that have none, such as two points, so that tolerances are not
/// zero.
pub(crate) const MIN_PAIR_SIZE: f32 = 1e-9;

/// Added to the unit direction along which a shape's size is estimated. It lies along no axis or diagonal, so that a
/// flat or symmetric shape still shows its size.
pub(crate) const MEASURING_SLANT: Vec3 = Vec3::new(0.021, 0.017, 0.013);

/// GJK takes its target to be inside when the squared distance to the simplex is under this fraction of the squared
/// tolerance. A normal from so short a vector would be noise.
pub(crate) const GJK_CONTAINED_SQUARED: f64 = 0.01;

/// Cores whose gap is over this many tolerances are far enough apart for GJK's normal to be trusted as it is.
pub(crate) const GJK_CLEARLY_APART: f64 = 20.0;

/// How far apart overlapping cores are moved so that GJK can find a normal, as a fraction of the smaller size.
pub(crate) const GJK_PULL_APART: f64 = 1e-3;

/// The refinement of a normal ends when the squared sine of its next change is under this, which is 0.02°.
pub(crate) const GJK_SETTLED_SINE_SQUARED: f64 = 1e-7;

/// Up to this depth, as a fraction of the thinner shape's thickness, a local minimum of the penetration depth is taken
/// as the global one. That spares resting contacts the cost of EPA.
pub(crate) const SHALLOW_OVERLAP: f32 = 0.04;

/// A first guess that overlaps by up to this many times [`SHALLOW_OVERLAP`] is refined before EPA is tried, since a
/// better normal may show the overlap to be shallow.
pub(crate) const REFINABLE_OVERLAP: f64 = 8.0;

/// A pair is computed in the frame of a shape that is this many times the size of the other. Rotating a huge shape's
/// points would round away the small one's detail.
pub(crate) const SWAP_SIZE_RATIO: f32 = 4.0;

/// GJK in lanes works in `f32`. It has converged when its two bounds on the gap agree to this fraction of the smaller
/// shape's outer radius.
pub(crate) const LANE_GJK_TOLERANCE: f32 = 1e-5;

/// It declines a pair if one shape is over this many times as large as the other, since rounding would then reach that
/// tolerance.
pub(crate) const LANE_GJK_SIZE_RATIO: f32 = 8.0;

/// Cores that are farther apart than this fraction of that radius are measured where they are. The direction between
/// nearer ones would be lost in rounding.
pub(crate) const LANE_GJK_APART: f32 = 2e-4;

/// Its normal has settled when the next differs by an angle with this squared sine.
pub(crate) const LANE_GJK_SETTLED_SINE_SQUARED: f32 = 1e-9;

/// It skips a triangle of the simplex whose sides meet at an angle with this squared sine, since its normal is mostly
/// rounding.
pub(crate) const LANE_SLIVER_SINE_SQUARED: f32 = 1e-8;

/// A triangle's squared distance counts this much, so that rounding does not prefer its own edge, whose normal is less
/// exact.
pub(crate) const LANE_TRIANGLE_PREFERENCE: f32 = 0.9999;

/// EPA ends when its bounds on the depth are within this many tolerances. GJK then refines its normal.
pub(crate) const EPA_CONVERGED: f64 = 10.0;

/// A face of EPA's polytope is visible from a point that is this many tolerances above it. Coplanar faces so stay in
/// place.
pub(crate) const EPA_VISIBLE: f64 = 1e-3;

/// A simplex is taken to be flat when the squared sine of the angle that gives it area or volume is under this. Its
/// barycentric coordinates would be rounding error.
pub(crate) const DEGENERATE_SINE_SQUARED: f64 = 1e-24;

// ---- Ray and shape casts ----

/// A shape that starts in touch slides freely unless it heads into the surface by more than this, in radians. Without
/// it, rounding would block a move along a floor.
pub(crate) const GRAZING_ANGLE_F64: f64 = 1e-4;

/// [`GRAZING_ANGLE_F64`] in single precision.
pub(crate) const GRAZING_ANGLE: f32 = GRAZING_ANGLE_F64 as f32;

/// In a cast, shapes touch when their separation is within this fraction of the smaller one's size. It is well above
/// the error of GJK, so that the cast ends.
pub(crate) const CAST_SKIN_F64: f64 = 1e-5;

/// [`CAST_SKIN_F64`] in single precision.
pub(crate) const CAST_SKIN: f32 = CAST_SKIN_F64 as f32;

/// The last advance of a cast divides by the cosine of its approach, but by no less than this, so that a graze is not
/// carried far along.
pub(crate) const CAST_MIN_CLOSING: f64 = 0.01;

/// A hit that lies this many skins past the end of a cast still counts, so that a surface at exactly that distance is
/// hit.
pub(crate) const CAST_END_SLACK: f64 = 0.1;

/// The factor by which a radius is grown before it is used to rule candidates out, so that rounding loses none.
pub(crate) const BOUNDING_SPHERE_GROWTH: f32 = 1.001;

/// The error allowed for in a distance along a cast, as a fraction of that distance.
pub(crate) const CAST_DISTANCE_ROUNDING: f32 = 1e-5;

/// Stands in for infinity where a distance, or the reciprocal of a direction, is multiplied further. Infinity times
/// zero would be NaN.
pub(crate) const NEARLY_INFINITE: f32 = 1e30;

/// A ray that enters a round shape up to this fraction of its thickness behind the start counts as starting inside, so
/// that rounding does not let it through.
pub(crate) const RAY_START_SLACK: f32 = 1e-5;

/// For a ray, the side of a cone reaches this fraction of its height past each end, so that no ray slips between the
/// side and a cap.
pub(crate) const CONE_SIDE_OVERHANG: f64 = 1e-9;

// ---- Closed forms for closest points ----

/// Cores that are closer than this fraction of the sum of their radii have no direction between them, and take a
/// fallback normal.
pub(crate) const COINCIDENT_CORES: f32 = 1e-5;

/// Segments are parallel when the squared sine between them is under this. They then have no single closest pair of
/// points.
pub(crate) const PARALLEL_SEGMENTS_SINE_SQUARED: f32 = 1e-12;

/// A vector shorter than this, in metres, is not normalised, since its squared length is close to underflow.
pub(crate) const MIN_NORMALIZABLE_LENGTH: f32 = 1e-15;

/// The closed form for a segment and a box is used while they are this fraction of the radii apart. Any closer, its
/// normal is imprecise.
pub(crate) const SEGMENT_BOX_CLEARANCE: f32 = 0.02;

/// The error allowed when the closest points of a segment and a triangle are verified, as a fraction of the capsule's
/// radius.
pub(crate) const SEGMENT_TRIANGLE_SLACK: f32 = 1e-5;

/// That closed form is used up to a depth of this fraction of the radius. Any deeper, the segment may pass through the
/// triangle.
pub(crate) const SEGMENT_TRIANGLE_MAX_DEPTH: f32 = 0.99;

/// A cylinder is treated as a capsule while the cosine between the normal and its axis is under this, so that only its
/// side takes part.
pub(crate) const CYLINDER_SIDE_COSINE: f32 = 1e-4;

/// How far a cylinder's witness points may lie from the supporting planes and still be accepted, as a fraction of the
/// smaller size. It matches [`CURVED_TOLERANCE`].
pub(crate) const WITNESS_PLANE_ERROR: f32 = 2e-5;

/// How far they may lie from one line along the normal, as a fraction of the smaller size. It is looser, since it
/// changes the gap only to second order.
pub(crate) const WITNESS_SIDEWAYS_ERROR: f32 = 2e-4;

/// The error allowed in the closest point of a rim that is seen as an ellipse, as a fraction of its radius. It leaves
/// room for the result to be accepted.
pub(crate) const ELLIPSE_ERROR: f32 = 0.25 * WITNESS_SIDEWAYS_ERROR;

/// The most that one Newton step tilts the normal between two rims, in radians. A longer step could leave the region
/// where the quadratic model holds.
pub(crate) const RIM_MAX_NEWTON_STEP: f32 = 0.4;

/// A candidate normal is rejected if its squared length is this far from 1, as it is when the features are parallel or
/// coincide.
pub(crate) const UNIT_NORMAL_ERROR: f32 = 1e-5;

/// A direction is along a cylinder's axis when the sine between them is under this. No point of the rim is then the
/// farthest.
pub(crate) const CYLINDER_AXIS_SINE: f32 = 1e-6;

/// The least ratio of the axes of a rim that is seen edge on, which keeps the search on that ellipse from dividing by
/// zero.
pub(crate) const MIN_ELLIPSE_RATIO: f32 = 1e-6;

// ---- Two boxes ----

/// Edges of two boxes give no separating axis when the squared sine between them is under this, which is 0.6°. Their
/// cross product is imprecise, and the faces cover the case.
pub(crate) const PARALLEL_EDGES_SINE_SQUARED: f32 = 1e-4;

/// An edge axis must beat the best face axis by this many times [`FEATURE_SLOP`] of the least half extent, since faces
/// give steadier contacts.
pub(crate) const EDGE_AXIS_BIAS: f32 = 4.0;

/// It must beat it by this fraction of the face's gap as well.
pub(crate) const EDGE_AXIS_RELATIVE_BIAS: f32 = 0.02;

/// The second box has the reference face only if its cosine to the normal is greater by this much, so that rounding
/// does not choose.
pub(crate) const BOX_REFERENCE_BIAS: f32 = 1e-7;

/// The clipped faces of two boxes are used if their deepest point matches the separating axis's gap to within this
/// fraction of it, plus [`BOX_MANIFOLD_ERROR`]. Otherwise the closest points are over neither face, and GJK finds them.
pub(crate) const BOX_MANIFOLD_RELATIVE_ERROR: f32 = 0.1;

/// The absolute part of that error, in multiples of [`FEATURE_SLOP`] of the smaller size.
pub(crate) const BOX_MANIFOLD_ERROR: f32 = 8.0;

// ---- Manifolds ----

/// Edges and points that are within this fraction of the smaller size of each other count as one. Equal faces that are
/// stacked so keep their four corners, and the ids of their points, while they jitter.
pub(crate) const FEATURE_SLOP: f32 = 1e-3;

/// A contact normal within this cosine of a face's normal, which is 0.8°, is replaced by it, so that a resting face has
/// a steady normal.
pub(crate) const FACE_NORMAL_COSINE: f32 = 0.9999;

/// A face can be the reference for clipping while it is within this cosine of the contact normal, which is 55°. Some
/// face of a box always is.
pub(crate) const REFERENCE_FACE_COSINE: f32 = 0.57;

/// The second shape has the reference face only if its cosine to the normal is greater by this much, so that rounding
/// does not choose.
pub(crate) const REFERENCE_FACE_BIAS: f32 = 1e-5;

/// When no face is within this cosine of the contact normal, which is 5°, two edges may make the contact instead.
pub(crate) const EDGE_CONTACT_COSINE: f32 = 0.996;

/// An incident face whose cosine to the reference face is under this is seen nearly edge on. Heights on it are
/// imprecise, so only its edges give points.
pub(crate) const EDGE_ON_COSINE: f32 = 0.1;

/// An edge that is seen end on is given this squared length, as a fraction of the squared radius of the disc that clips
/// it, to avoid dividing by zero.
pub(crate) const MIN_EDGE_LENGTH_SQUARED: f32 = 1e-12;

/// Two edges get a point at each end of their shared interval when the squared sine between them is under this, which
/// is 17°. They may soon lie side by side.
pub(crate) const SIDE_BY_SIDE_SINE_SQUARED: f32 = 0.09;

/// Points whose depths differ by less than this fraction of [`FEATURE_SLOP`] are equally deep, so that jitter does not
/// change which are kept.
pub(crate) const EQUAL_DEPTH: f32 = 0.1;

/// Depths are compared as if the face had this slope along its two axes, so that the same one of several level points
/// is the deepest in every step.
pub(crate) const DEPTH_TIE_SLOPE: Vec2 = Vec2::new(0.0017, 0.000_93);

/// Each point's score counts for this fraction less than that of the point before, so that rounding does not choose
/// between equals.
pub(crate) const ORDER_BIAS: f32 = 0.003;

/// That bias never takes a score below this fraction of itself, however many points there are.
pub(crate) const MIN_ORDER_WEIGHT: f32 = 0.95;

/// A point's score is halved when it is this fraction of the manifold's width above the deepest point.
pub(crate) const HALF_WEIGHT_HEIGHT: f32 = 0.25;

/// A second point is kept if its squared distance from the first is over this many squared slops. Closer points add no
/// leverage.
pub(crate) const MIN_SPAN_SQUARED: f32 = 9.0;

/// A further point is kept if it lies about this many slops outside the span of those before it.
pub(crate) const MIN_WIDTH: f32 = 2.0;

/// Below this tilt, in radians, the octagon that stands for a cap does not turn toward the lowest point of the rim, so
/// that a resting cap keeps its points.
pub(crate) const CAP_LEVEL_TILT: f32 = 0.005;

/// The side of a cylinder or cone rolls while its normal is within this cosine of the contact's, which is 8°.
pub(crate) const SIDE_ROLLING_COSINE: f32 = 0.99;

// ---- Convex shapes ----

/// Directions within this cosine of each other, which is 0.1°, are parallel. It tells the face that a contact is on
/// from the faces beside it.
pub const PARALLEL_COSINE: f32 = 0.999_998_5;

/// A half extent of a rounded box's core that is under this fraction of the radius becomes zero, since so thin a face
/// cannot be clipped.
pub(crate) const MIN_CORE_EXTENT: f32 = 1e-4;

/// A hull's convex radius is at most this fraction of its inner radius, since the core must keep a volume to be a hull.
pub(crate) const MAX_HULL_ROUNDING: f32 = 0.9;

/// How far a hull's vertex may lie from the plane of its face once triangles are merged, in multiples of the hull's
/// tolerance.
pub(crate) const HULL_FACE_ERROR: f32 = 8.0;

/// A hull's edge is sharp, and so may be half of a seam between two flush hulls, if the cosine between its faces'
/// normals is under this, which is 55°.
pub(crate) const SHARP_EDGE_COSINE: f32 = 0.574;

/// A face joins a coplanar group if its normal is within this cosine of the seed face's, which is 0.8°. A finely
/// tessellated ball so stays round.
pub(crate) const COPLANAR_COSINE: f32 = 0.9999;

/// Its vertices must also be within this fraction of the hull's radius of the seed face's plane, which bounds the error
/// of the contact.
pub(crate) const COPLANAR_DEPTH_PER_RADIUS: f32 = 2e-3;

/// They must be within this fraction of the hull's thickness too, which is the tighter bound for a plate.
pub(crate) const COPLANAR_DEPTH_PER_THICKNESS: f32 = 0.02;

// ---- Building hulls ----

/// Points that span less than this, in metres, count as one point and have no hull.
pub(crate) const MIN_HULL_EXTENT: f64 = 5e-7;

/// A hull's tolerance is the rounding error of its coordinates, but at least this fraction of its extent. Finer detail
/// is noise in `f32`.
pub(crate) const MIN_HULL_TOLERANCE: f64 = 2e-6;

/// It is at most this fraction of the extent, so that a small hull far from the origin keeps its form.
pub(crate) const MAX_HULL_TOLERANCE: f64 = 1e-3;

/// Points are flat, and are thickened into a plate, if they are within this many tolerances of a plane.
pub(crate) const FLAT_CLOUD_HEIGHT: f64 = 4.0;

/// Their height must also be under this fraction of their width, since a thin rod is no plate.
pub(crate) const FLAT_CLOUD_RATIO: f64 = 0.1;

/// The thickness of such a plate, as a fraction of its extent. It gives the plate a volume without showing.
pub(crate) const PLATE_THICKNESS: f64 = 1e-3;

/// The cap on that thickness, in metres, for large plates.
pub(crate) const MAX_PLATE_THICKNESS: f64 = 1e-3;

/// A plate is at least this many tolerances thick, whatever the cap, so that its two sides are not merged.
pub(crate) const MIN_PLATE_THICKNESS: f64 = 16.0;

/// Flat points are refused if their plate would be this many times thicker than wide, as it is when they lie very far
/// from the origin.
pub(crate) const MAX_PLATE_ASPECT: f64 = 100.0;

/// Quickhull's first tetrahedron must be this many tolerances high, or the points are taken to have no volume.
pub(crate) const MIN_TETRAHEDRON_HEIGHT: f64 = 0.25;

/// Triangles are merged into one face only if their normals are within this cosine, which is 8°. The test by distance
/// alone would merge tiny triangles at any angle.
pub(crate) const MERGE_COSINE: f64 = 0.99;

/// A triangle is merged into a face if it is within this many tolerances of the plane of the face's first triangle.
pub(crate) const MERGE_DISTANCE: f64 = 2.0;

/// A shrunk hull is used only if every face has moved in by this fraction of the distance asked for. On a thin plate,
/// rounding can lose faces.
pub(crate) const MIN_SHRINK: f32 = 0.75;

// ---- Meshes, heightfields and trees ----

/// No coordinate of a hull, a mesh or a heightfield is larger, in metres, so that the square of an area fits an `f32`.
pub(crate) const COORDINATE_LIMIT: f32 = 1e9;

/// A triangle that is narrower than this fraction of its length is dropped, since its normal would be rounding error.
pub(crate) const SLIVER_RATIO: f32 = 1e-6;

/// So is one whose doubled area is under this, in m², since the square of that is close to underflow.
pub(crate) const MIN_DOUBLE_AREA: f32 = 1e-18;

/// Vertices of a mesh that are this close on every axis, in metres, are welded, so that triangles which were exported
/// apart know their neighbours.
pub(crate) const WELD_DISTANCE: f32 = 1e-5;

/// The cap on that distance as a fraction of the mesh's size, so that a small mesh keeps its detail.
pub(crate) const RELATIVE_WELD_DISTANCE: f32 = 2e-6;

/// The least that distance can be, in metres, which gives the cells of the hash a size even for a mesh that has none.
pub(crate) const MIN_WELD_DISTANCE: f32 = 1e-20;

/// Neighbouring triangles count as one smooth surface when their normals are within this cosine, which is 5°. The edge
/// between them is then not active.
pub(crate) const FLAT_EDGE_COSINE: f32 = 0.996_194_7;

/// The least spacing of a heightfield's samples, in metres, so that its triangles have normals.
pub(crate) const MIN_SAMPLE_SPACING: f32 = 1e-6;

/// The relative error allowed for in a distance while a tree or a grid is traversed, so that no item is lost to
/// rounding.
pub(crate) const TRAVERSAL_ROUNDING: f32 = 16.0 * f32::EPSILON;

/// Boxes are grown by at least this for a ray, in metres, so that a ray which lies in a box's face is inside it even at
/// the origin.
pub(crate) const RAY_PADDING: f32 = 1e-10;

/// No ray reaches farther, in metres, so that one which is parallel to a slab never enters it.
pub(crate) const MAX_RAY_LENGTH: f32 = 1e19;

/// For the surface area heuristic, a box's side counts as at most this, in metres, so that millions of areas have a
/// finite sum.
pub(crate) const MAX_AREA_SIDE: f32 = 1e14;

/// An inserted item descends into a child only if it has at most this many times the child's area, so that large items
/// stay near the root.
pub(crate) const MAX_DESCENT_AREA: f32 = 2.0;

/// When a tree is built, items with over this fraction of the area of their range are split off first, so that a floor
/// does not widen every node down to its leaf.
pub(crate) const LARGE_ITEM_AREA: f32 = 0.25;

// ---- Convex decomposition ----

/// The concavity that a decomposition allows by default, as a fraction of the diagonal of the mesh's bounds.
pub(crate) const DEFAULT_CONCAVITY: f32 = 0.005;

/// The least that can be asked for, as a fraction of that diagonal. It bounds the work.
pub(crate) const MIN_CONCAVITY: f32 = 0.001;

/// How far from the surface the voxels can tell inside from outside, in voxels. A closer point is judged by a ray that
/// long.
pub(crate) const INSIDE_PROBE_LENGTH: f32 = 2.0;

/// A concavity is found to within this factor, which is enough to rank the pieces by.
pub(crate) const CONCAVITY_PRECISION: f32 = 1.5;

/// The hulls leave out detail below this fraction of the allowed concavity, so that they have few vertices.
pub(crate) const HULL_DETAIL: f32 = 0.1;

/// A vertex within this fraction of the mesh's diagonal of a cutting plane lies in it, so that a cut along a wall
/// leaves no slivers.
pub(crate) const ON_PLANE_DISTANCE: f32 = 2e-5;

/// Distances under this fraction of the allowed concavity cannot change the result, and are not resolved.
pub(crate) const NEGLIGIBLE_CONCAVITY: f32 = 0.25;

/// Two cutting planes have no line in common when the squared sine between them is under this, which is 0.6°.
pub(crate) const PARALLEL_CUTS_SINE_SQUARED: f32 = 1e-4;

/// The weight, in a cut's cost, of each half's squared share of the volume. No single cut makes a ring's hull smaller,
/// so even halves must count for something.
pub(crate) const CUT_BALANCE_WEIGHT: f64 = 0.2;

/// The weight of each half's share of the area, which favours a cut with a small cross-section.
pub(crate) const CUT_AREA_WEIGHT: f64 = 0.08;

/// To compare cuts quickly, hulls are measured without detail below this fraction of the piece's diagonal.
pub(crate) const CUT_DETAIL: f32 = 0.004;

/// A hull counts as thicker by this fraction of the allowed concavity on every side, so that flat pieces have volumes
/// to compare.
pub(crate) const FLAT_PIECE_THICKNESS: f64 = 0.25;

/// A candidate cut repeats another if their normals are within this cosine, which is 1.8°, and they are within
/// [`SAME_CUT_DISTANCE`].
pub(crate) const SAME_CUT_COSINE: f32 = 0.9995;

/// That distance, in multiples of [`ON_PLANE_DISTANCE`].
pub(crate) const SAME_CUT_DISTANCE: f32 = 4.0;

/// Two hulls' common hull is first guessed to have this fraction of the greater of their concavities, since merging
/// seldom lowers it by much.
pub(crate) const MERGE_GUESS: f32 = 0.9;

/// When there are too many hulls, a pair is merged at once if its concavity is within this factor of the lowest
/// estimate, which saves measuring the rest.
pub(crate) const MERGE_ACCEPTANCE: f32 = 1.2;

/// Triangles are grown by this fraction of a voxel when they are marked, so that the flood fill finds no gap between
/// neighbours.
pub(crate) const VOXEL_OVERLAP: f32 = 0.25;

// ---- Mass ----

/// An off-diagonal element of an inertia tensor counts as zero below this fraction of the geometric mean of its two
/// diagonal elements. That is well under the precision of the `f32` result.
pub(crate) const OFF_DIAGONAL_RATIO: f64 = 1e-9;
