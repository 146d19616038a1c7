//! Every tolerance and tuning threshold of the crate, each with its unit and its reason.
//!
//! A row's *response* is `J M⁻¹ Jᵀ`, the inverse of its effective mass. Changing a value can change the results of a
//! simulation, and with them the stored hashes.
//!
//! Caps on iterations and on work, capacities, and the sizes of batches stay beside their code.

// ---- Bodies and integration ----

/// The gravity that loads are measured against, in m/s², whatever the world's.
pub(crate) const STANDARD_GRAVITY: f32 = 9.81;

/// Stands in for "no speed cap", in m/s or rad/s. Unlike infinity, it has a finite square.
pub(crate) const UNCAPPED_SPEED: f32 = 1e12;

/// The largest velocity, force or impulse that is accepted, in its own unit. Its square is finite, so one absurd input
/// cannot spoil an island.
pub(crate) const MAX_INPUT_RATE: f32 = 1e18;

/// The largest size that a body counts as having, in metres, so that products with it stay finite.
pub(crate) const MAX_BODY_SIZE: f32 = 1e9;

/// The most by which a body's finite principal moments may differ, as a ratio. Spin that a contact gave a needle about
/// its length would otherwise become tumbling, with far more energy.
pub(crate) const MAX_MOMENT_RATIO: f32 = 1000.0;

/// The most by which mass × size² may exceed a principal moment, as a ratio. Beyond it, the linear part of an effective
/// mass is lost in rounding.
pub(crate) const MAX_MASS_TO_MOMENT: f32 = 1e5;

/// Principal moments that differ by no more than this fraction are made equal, since the difference is rounding.
pub(crate) const EQUAL_MOMENTS: f32 = 1e-5;

/// A locked axis is eliminated from an inverse inertia only if its pivot is over this fraction of the trace. Below that
/// it cannot turn anyway.
pub(crate) const MIN_LOCKED_PIVOT: f32 = 1e-6;

/// Gyroscopic motion divides by each inverse moment, so it is left out where the least is under this fraction of the
/// greatest.
pub(crate) const MIN_GYROSCOPIC_RATIO: f32 = 1e-12;

/// The square of the largest half angle, in rad², that the approximation of the tangent is given. It keeps the result
/// finite.
pub(crate) const MAX_SQUARED_HALF_TURN: f32 = 9.0;

/// The largest product of damping and the substep, which has no unit. Its cube is finite.
pub(crate) const MAX_DAMPING_PER_SUBSTEP: f32 = 1e6;

/// A stored velocity or force under this, in its own unit, becomes zero before it can decay to a subnormal number,
/// which is slow.
pub(crate) const FLUSH_TO_ZERO: f32 = 1e-15;

/// A pivot under this fraction of its matrix's trace is rounding, and its direction cannot move.
pub(crate) const SINGULAR_PIVOT: f32 = 4e-7;

/// A body that loses a constraint of this many times its own weight has the warm start of its others cleared,
/// since that would fling it.
pub(crate) const UNLOADING_WEIGHTS: f32 = 30.0;

/// Each copy of a split body has at least this many times the mass of the bodies that touch it. A sweep leaves about
/// the inverse of this ratio of an impact's speed, which the next sweeps take out.
pub(crate) const COPY_MASS_RATIO: f32 = 4.0;

/// A body is split only if it has this many times the mass of all the light bodies that touch it. Under a heavier load,
/// a copy that some of them push down turns up into the others, and throws them.
pub(crate) const HUB_LOAD_RATIO: f32 = 8.0;

// ---- Sleep ----

/// The speed of its farthest point, in m/s, under which a body of ordinary size counts as slow.
pub(crate) const SLEEP_SPEED: f32 = 0.05;

/// An island sleeps when all its bodies have been slow and in balance for this many seconds.
pub(crate) const SLEEP_DELAY: f32 = 0.5;

/// A small body's sleep speed is at most this many times its size in a second, so that it does not sleep in visible
/// motion.
pub(crate) const SLEEP_SIZES_PER_SECOND: f32 = 0.5;

/// The fraction of its sleep speed that a body must stay under if it has a motor or no constraint, since nothing would
/// stop it.
pub(crate) const STILL_FRACTION: f32 = 0.01;

/// The lever arm by which a body's spin counts as speed, as a fraction of its size. It stands for the farthest point.
pub(crate) const SLEEP_ARM: f32 = 0.75;

/// A speed that changes by less than this fraction of the body's sleep speed in a second is steady.
pub(crate) const STEADY_SPEED_CHANGE: f32 = 0.1;

/// A body whose speed has been rising or falling for this many seconds is out of balance.
pub(crate) const MAX_TREND_SECONDS: f32 = 0.5 * SLEEP_DELAY;

// ---- Reuse of manifolds ----

/// A manifold's normal stays fixed in the world while it is reused, so its bodies may turn only this far, in radians.
pub(crate) const MAX_REUSE_TURN: f32 = 0.05;

/// The farthest that a pair may move before it is examined again, in metres. It keeps wrapped positions within their
/// range.
pub(crate) const MAX_REUSE_SLACK: f32 = 8.0;

/// A point whose gap exceeds the deepest one's by this fraction of the patch's width starts to count for less in the
/// centre of friction. At twice this it counts for nothing.
pub(crate) const LIFTED_POINT_GAP: f32 = 0.02;

/// The least squared width of a patch, in m², so that points that coincide still have weights.
pub(crate) const MIN_SQUARED_PATCH_WIDTH: f32 = 1e-12;

/// A touch begins, even with no force, at this fraction of the gap at which it ends. The difference keeps it from
/// flickering. For large bodies it comes to [`MAX_SKIN`], so what passes clear of the skin does not touch.
pub(crate) const TOUCH_GAP: f32 = 0.04;

// ---- Soft constraints ----

/// A shorter step than this, in seconds, makes contacts no stiffer.
pub(crate) const NOMINAL_STEP: f32 = 1.0 / 60.0;

/// The substep, in seconds, for which the frequencies and damping ratios below are given.
pub(crate) const BASE_SUBSTEP: f32 = 1.0 / 240.0;

/// The frequency of a contact's spring, in Hz. It is an eighth of the rate of substeps, which they can follow.
pub(crate) const CONTACT_HERTZ: f32 = 30.0;

/// The damping ratio of a contact's spring. It is far over 1, so that the spring does not bounce.
pub(crate) const CONTACT_DAMPING_RATIO: f32 = 10.0;

/// The frequency of a joint under sequential impulses, in Hz. It is above that of contacts, so that they yield first.
pub(crate) const JOINT_HERTZ: f32 = 60.0;

/// The damping ratio of such a joint. It is over 1, so that an error closes without ringing.
pub(crate) const JOINT_DAMPING_RATIO: f32 = 2.0;

/// An error of position is never corrected in less than this many seconds, or a very short step would make great speeds
/// of rounding.
pub(crate) const SHORTEST_CORRECTION: f32 = 1e-4;

/// The shortest step that a contact's spring is scaled for, as a fraction of the nominal one, so that its stiffness is
/// not zero.
pub(crate) const MIN_PACE: f32 = 1e-6;

/// A joint's damping ratio grows with the square of the rate of substeps, up to this many times the base rate, so that
/// it stays finite.
pub(crate) const MAX_JOINT_DAMPING_GROWTH: f32 = 1e3;

// ---- Contact points ----

/// A gap of up to this fraction of the thinner body counts as closed. Without that skin, rounding would open and close
/// a contact that rests with no overlap.
pub(crate) const SKIN_FRACTION: f32 = 0.002;

/// The thickest skin, in metres, so that large bodies do not visibly hover.
pub(crate) const MAX_SKIN: f32 = 0.0002;

/// The rate, in 1/s, at which a contact's resting impulse follows its impulse.
pub(crate) const RESTING_IMPULSE_RATE: f32 = 9.0;

/// A contact yields, as a plastic solid does, under an impulse that is more than twice its resting one plus its mass
/// times this speed in m/s. What it stored of such an impact would come back as a bounce.
pub(crate) const YIELD_SPEED: f32 = 0.6;

/// The fraction of the impulse beyond that limit which each substep takes back.
pub(crate) const YIELD_FRACTION: f32 = 0.2;

/// A point is left out if its response is under this fraction of that of the rows it is compared with. Axis locks hold
/// it, and its effective mass would be absurd.
pub(crate) const IMMOVABLE_RESPONSE: f32 = 1e-7;

/// A dynamic body is a platform for another if its squared lever arm is this many times the other's. Bodies of like
/// size keep their arms, which steadies a stack.
pub(crate) const PLATFORM_SQUARED_ARM_RATIO: f32 = 9.0;

/// A body is a spinning top if it turns by more than this in a step, in radians, about an axis near its lever arm.
pub(crate) const TOP_TURN_PER_STEP: f32 = 0.1;

/// The squared cosine of the widest angle between that axis and the arm, which is 30°.
pub(crate) const TOP_SQUARED_COSINE: f32 = 0.75;

/// Effective masses are worked out once a step. They stay valid while a lever arm that follows its body moves by no
/// more than this fraction of its length.
pub(crate) const MAX_PIVOT_MOVE: f32 = 0.15;

/// A centre of curvature whose squared distance from the centre of mass is under this fraction of the squared radius
/// lies at it, as in a ball, and does not move as the body turns.
pub(crate) const MIN_SQUARED_PIVOT: f32 = 1e-6;

// ---- Overlap ----

/// Overlap is pushed out no faster than this, in m/s, so that bodies spawned inside each other part gently.
pub(crate) const MAX_PUSH_SPEED: f32 = 3.0;

/// The fraction of an overlap that a nominal step takes out under a great load. Lifting a load quickly would feed its
/// rocking.
pub(crate) const LOADED_PUSH_OUT: f32 = 0.2;

/// The same between bodies that bear no load.
pub(crate) const FREE_PUSH_OUT: f32 = 0.5;

/// An overlap is pushed out once it is this many skins deep. One skin is left alone, so the work comes to an end.
pub(crate) const PUSH_OUT_SKINS: f32 = 1.5;

/// The rate, in 1/s, at which a contact on a mechanism pushes overlap out.
pub(crate) const MECHANISM_PUSH_RATE: f32 = 20.0;

/// An overlap deeper than this, in metres, is pushed so hard that one sweep cannot take all the speed back.
pub(crate) const DEEP_OVERLAP: f32 = 0.025;

// ---- Restitution ----

/// A slower hit than this, in m/s, may be the solver's own error, and does not bounce.
pub(crate) const MIN_BOUNCE_SPEED: f32 = 0.01;

/// A hit bounces only if the force that presses the pair together would need longer than this to give it its speed, in
/// seconds, or two steps if those are longer. So bouncing comes to an end.
pub(crate) const SHORTEST_FALL: f32 = 0.05;

/// A point hits in the coming substep if its gap will then be under this many skins, which covers all that would count
/// as closed.
pub(crate) const BOUNCE_REACH_SKINS: f32 = 2.0;

// ---- Initial forces ----

/// Surfaces that move against each other faster than this, in m/s, do not rest on each other.
pub(crate) const RESTING_SPEED: f32 = 0.1;

/// A contact bears weight if its normal is within 60° of the vertical.
pub(crate) const LEVEL_COSINE: f32 = 0.5;

/// A body is held if no more than this fraction of the wrench on it is left over.
pub(crate) const MAX_UNBALANCED_WRENCH: f64 = 0.02;

/// Added to the diagonal of the least squares, whose entries are about 1 and have no unit. It stands in for the
/// directions that nothing holds.
pub(crate) const LEAST_SQUARES_RIDGE: f64 = 1e-6;

// ---- Extra substeps ----

/// A top stays up if it turns by no more than this in a substep, in radians.
pub(crate) const TOP_TURN_PER_SUBSTEP: f32 = 0.1;

/// A steady load may press a contact in by this fraction of the thinner body.
pub(crate) const MAX_SAG: f32 = 0.04;

/// A column of `L` bodies of thickness `t` buckles under its own weight (Greenhill's problem) at `L³ g h² / t` of about
/// twice this, where `h` is the substep.
pub(crate) const BUCKLING: f32 = 0.55;

/// An impact at the speed `v` sinks in by this times `v h` and the ratio of the masses, if something holds the lighter
/// body from behind.
pub(crate) const IMPACT_DEPTH_FACTOR: f32 = 0.45;

/// A body asks for its substeps until it has not needed them for this many steps.
pub(crate) const REQUEST_STEPS: u8 = 20;

/// An impact may sink in by this fraction of the thinner body, so that it cannot pass through.
pub(crate) const MAX_IMPACT_DEPTH_FRACTION: f32 = 0.1;

/// The deepest that it may sink in between thick bodies, in metres.
pub(crate) const MAX_IMPACT_DEPTH: f32 = 0.02;

/// A touch that begins at over this speed, in m/s, is an impact.
pub(crate) const IMPACT_SPEED: f32 = 1.5;

/// For this many steps after an impact, the forces in its island say nothing of its steady loads.
pub(crate) const STEPS_AFTER_IMPACT: u32 = 12;

/// Impacts are predicted between bodies whose masses differ by more than this ratio. The world's substeps do for the
/// rest.
pub(crate) const IMPACT_MASS_RATIO: f32 = 2.5;

/// They are also predicted where a body is thinner than this, in metres.
pub(crate) const IMPACT_THICKNESS: f32 = 0.05;

/// Under less gravity than this, in m/s², a load cannot be counted in weights, and nothing buckles.
pub(crate) const MIN_BUCKLING_GRAVITY: f32 = 1e-3;

// ---- Newton's method for hard islands ----

/// The penalty is this many times the island's mass, so that a round leaves a fiftieth of any speed.
pub(crate) const NEWTON_PENALTY: f32 = 50.0;

/// The penalty is no more than this many times the lighter body's mass, which would be lost in rounding.
pub(crate) const MAX_NEWTON_PENALTY: f32 = 1e5;

/// An inverse inertia that is scaled to a trace of 1 counts as singular if its determinant is under this.
pub(crate) const MIN_INERTIA_DETERMINANT: f32 = 1e-9;

/// Penalties are so much greater than masses that rounding can eat a pivot. None is less than this fraction of the
/// mass.
pub(crate) const MIN_NEWTON_PIVOT: f32 = 0.1;

/// Iteration ends when no point's velocity changes by more than this, in m/s.
pub(crate) const NEWTON_SPEED_TOLERANCE: f32 = 0.002;

/// For thin bodies that speed is lower: in a step it may cover this fraction of the thinnest.
pub(crate) const NEWTON_THICKNESS_TOLERANCE: f32 = 0.001;

/// Iteration also ends at this fraction of the step's largest change of velocity.
pub(crate) const NEWTON_RELATIVE_TOLERANCE: f32 = 0.03;

/// It also ends when each body's unbalanced impulse is under this fraction of its weight and its counted load.
pub(crate) const NEWTON_BALANCE_TOLERANCE: f32 = 0.02;

/// The fraction of a body's load that is counted there.
pub(crate) const NEWTON_LOAD_SHARE: f32 = 0.1;

/// The whole Newton step is taken if the slope at its end is under this fraction of the size of the slope at its start.
pub(crate) const FULL_STEP_SLOPE: f64 = 0.1;

/// Otherwise the line is searched until the slope is within this fraction of it.
pub(crate) const LINE_SEARCH_SLOPE: f64 = 0.2;

/// A trial lies at least this fraction of the way through its bracket, so that the bracket shrinks.
pub(crate) const MIN_TRIAL_FRACTION: f32 = 0.2;

/// It lies at most this fraction of the way, for the same reason.
pub(crate) const MAX_TRIAL_FRACTION: f32 = 0.8;

/// The fraction of an overlap that a nominal step takes out. Taking all of it would feed a rocking.
pub(crate) const NEWTON_PUSH_OUT: f32 = 0.5;

/// The fraction of the way that a resting impulse goes in a nominal step, toward the impulse that has lasted for two.
pub(crate) const NEWTON_RESTING_FRACTION: f32 = 0.5;

// ---- Joint coordinates, limits and drives ----

/// Stands in for an endless range or gain, in its own unit, and leaves room to be multiplied.
pub(crate) const ENDLESS: f32 = 1e15;

/// Stands in for an impulse or a force with no bound, in its own unit.
pub(crate) const UNBOUNDED: f32 = 1e30;

/// A vector that is shorter than this, in metres or as the sine of an angle, has no direction worth using.
pub(crate) const MIN_DIRECTION_LENGTH: f32 = 1e-9;

/// The gradients of a twist and a tilt grow without bound as the swing nears half a turn, and are cut off at about this
/// length.
pub(crate) const MAX_GRADIENT: f32 = 10.0;

/// A number under this, in its own unit, counts as zero where it would be divided by.
pub(crate) const MIN_DIVISOR: f32 = 1e-30;

/// The least length of the sum of a hinge's two unit axes, which is divided by and vanishes when they are opposed.
pub(crate) const MIN_HINGE_AXIS_SUM: f32 = 1e-3;

/// The least length, in metres, by which a rope's tension is divided.
pub(crate) const MIN_ROPE_LENGTH: f32 = 1e-6;

/// A limit this near to its stop, in metres or radians, starts a step in the active set.
pub(crate) const AT_STOP: f32 = 1e-4;

/// A drive starts a step at its cap if its last impulse is over this fraction of it. A stored force comes back as an
/// impulse only to within rounding.
pub(crate) const AT_FORCE_CAP: f32 = 0.999;

/// The fraction of the gap to its own stop that a drive may close in a substep, so that it never presses through.
pub(crate) const STOP_APPROACH: f32 = 0.5;

/// The most damping that a drive's gains amount to, in N·s/m or N·m·s/rad, so that products with it stay finite.
pub(crate) const MAX_DRIVE_DAMPING: f32 = 1e25;

/// A response that locks leave is kept above this fraction of the free one, below which it would be mostly rounding.
pub(crate) const MIN_LOCKED_RESPONSE: f32 = 1e-4;

// ---- Mechanisms ----

/// The fraction of an old error that a substep corrects. All of it would ring, since a corrected error is itself a
/// curved path.
pub(crate) const BAUMGARTE_FACTOR: f32 = 0.5;

/// An error is corrected no faster than this, in m/s or rad/s.
pub(crate) const MAX_CORRECTION_SPEED: f32 = 3.0;

/// Correcting a greater error than this, in metres or radians, turns the bodies so far in a substep that relaxing could
/// not take all the speed back.
pub(crate) const LARGE_JOINT_ERROR: f32 = 5e-4;

/// A solve is repeated if its own result has changed a curvature by more than this over the substep, in metres or
/// radians.
pub(crate) const CURVATURE_TOLERANCE: f32 = 1e-5;

/// An angle that strays from its tangent by more than this in a substep, in radians, has jumped, as it does at half a
/// turn.
pub(crate) const MAX_ANGULAR_CURVATURE: f32 = 0.25;

/// A row joins the active set when it misses its speed by more than this, in m/s or rad/s. Less would be rounding.
pub(crate) const ACTIVE_SET_TOLERANCE: f32 = 1e-4;

/// A row is redundant if its pivot is under this fraction of its whole mechanism's response, since no free row moves
/// more than all of it.
pub(crate) const REDUNDANT_RESPONSE: f32 = 0.25;

/// The rate of substeps, in 1/s, at which a redundant row's pivot is raised all the way to the minimum.
pub(crate) const FULL_SOFTENING_RATE: f32 = 240.0;

/// Each row's diagonal gains at least this fraction of itself, which is a few times the rounding of `f32`.
pub(crate) const REGULARIZATION: f32 = 4e-7;

/// A softening, as a multiple of a pivot's shortfall, that as good as leaves a redundant row out.
pub(crate) const OMITTING_SOFTENING: f32 = 1e6;

/// A load spike is a load that calls for more than this many times the inertia that a solve used. The solve is then
/// repeated.
pub(crate) const RETRY_INERTIA_RATIO: f32 = 2.0;

/// The most that geometric stiffness multiplies a moment by, which keeps it finite under an absurd load.
pub(crate) const MAX_INERTIA_SCALE: f32 = 1e12;

/// The compliance with which redundant rows share a load, as a fraction of the minimum pivot. It is far below any real
/// response, and above rounding.
pub(crate) const SHARING_COMPLIANCE: f32 = 1e-3;

/// If the last iteration changes more than this fraction of the impulses, rounding hides the self-stress. None is then
/// taken.
pub(crate) const SELF_STRESS_TOLERANCE: f32 = 0.01;

/// The rate, in 1/s, at which friction in a ragdoll's joints slows their relative spin, so that a fallen one comes to
/// rest.
pub(crate) const RAGDOLL_FRICTION_RATE: f32 = 20.0;

/// The largest fraction of that spin which one joint takes in a substep. It leaves room for a body with many joints.
pub(crate) const MAX_RAGDOLL_FRICTION: f32 = 0.1;

/// A ragdoll may use sequential impulses only if its whole mass is at most this many times the effective mass at each
/// joint. They converge slowly beyond that.
pub(crate) const LIGHT_RAGDOLL_MASS_RATIO: f32 = 300.0;

// ---- Contacts on mechanisms ----

/// The response of a contact on a mechanism is the small difference of two large numbers. It gains this fraction of the
/// larger, so that rounding cannot make it too small, which would make a solve overshoot.
pub(crate) const RESPONSE_ROUNDING: f32 = 1e-6;

/// Surfaces that approach more slowly than this, in m/s, are not being forced together.
pub(crate) const JAMMED_APPROACH_SPEED: f32 = 1e-3;

/// A contact whose solve changes a speed by more than this, in m/s, has met an impact. That upsets its neighbours, so
/// its cluster is swept again.
pub(crate) const RESWEEP_SPEED: f32 = 0.25;

/// Locks alone hold a contact if the response that they leave is under this many of those roundings.
pub(crate) const LOCKED_ROUNDINGS: f32 = 10.0;

/// That response must also be under this fraction of the mechanism's minimum pivot.
pub(crate) const LOCKED_PIVOT_FRACTION: f32 = 1e-2;

// ---- General constraints ----

/// A force under this, in newtons or newton metres, is stored as zero, so that one which dies away never becomes a slow
/// subnormal number.
pub(crate) const MIN_STORED_FORCE: f32 = 1e-20;

/// A row that is solved directly is redundant if its pivot is under this fraction of its own response. A joint's rule would
/// not do, since gears can make a row far harder to move than their whole mass.
pub(crate) const REDUNDANT_GENERAL_RESPONSE: f32 = 1e-4;

// ---- Vehicles ----

/// A tyre's peak slip follows its load between these fractions of the load at rest.
pub(crate) const TYRE_LOAD_RANGE: [f32; 2] = [0.25, 2.0];

/// An anti-lock brake uses at most this fraction of a tyre's grip, so that a wheel which has begun to slide spins up again.
pub(crate) const ANTI_LOCK_GRIP: f32 = 0.9;

/// A wheel whose solve changes a speed by more than this, in m/s, has upset the others, so its vehicle is swept again.
pub(crate) const VEHICLE_RESWEEP_SPEED: f32 = 0.05;
