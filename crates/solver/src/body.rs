//! The bodies that can move, as one array for each use.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::{Row, prefetch};
use glam::{DVec3, Mat3, Quat, Vec3, Vec3Swizzles};

use crate::graph::Family;
use crate::ids::{IdPool, IdSet};
use crate::sleep::SpeedTrend;
use crate::state::{make_room, put};
use crate::substeps::SubstepRequest;
use crate::tolerances::{
    EQUAL_MOMENTS, MAX_BODY_SIZE, MAX_INPUT_RATE, MAX_MASS_TO_MOMENT, MAX_MOMENT_RATIO, SLEEP_SIZES_PER_SECOND,
    SLEEP_SPEED,
};
use crate::{PlainState, Renumbering, SolverState};

/// The slot that stands for every static body. It is at the origin and never moves.
pub const WORLD: u32 = 0;

/// A row for each of more bodies than this does not fit a core's own cache, so passes then fetch the rows ahead.
pub(crate) const CACHED_BODIES: usize = 30_000;

/// The unit of a wrapped position, in metres. Differences of two are exact up to [`WRAPPED_RANGE`].
pub(crate) const WRAPPED_UNIT: f32 = 1.0 / (1 << 24) as f32;
pub(crate) const WRAPPED_RANGE: f32 = 127.0;

/// What decides how a body responds to forces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyProperties {
    /// In 1/kg. 0 is infinite mass.
    pub inverse_mass: f32,
    /// The inverse principal moments. Each may be 0.
    pub inverse_inertia: Vec3,
    /// Turns the principal axes into the body's frame.
    pub principal_axes: Quat,
    pub gravity_scale: f32,
    /// In 1/s.
    pub linear_damping: f32,
    pub angular_damping: f32,
    /// Along and about the world's axes.
    pub locked_linear: [bool; 3],
    pub locked_angular: [bool; 3],
    /// The largest full extent of its colliders together, in metres. 0 if it has none.
    pub size: f32,
    /// The least extent of its thinnest part, in metres. 0 if it has none.
    pub thickness: f32,
    /// Its island takes at least this many substeps.
    pub least_substeps: u8,
    pub never_sleeps: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct PoseRow {
    /// The centre of mass, in [`WRAPPED_UNIT`]s and modulo 2³², so that f32 lanes get exact displacements anywhere.
    pub wrapped: [i32; 3],
    pub unused: f32,
    pub rotation: Quat,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct VelocityRow {
    pub linear: Vec3,
    pub inverse_mass: f32,
    pub angular: Vec3,
    /// See [`lock_code`].
    pub linear_locks: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct InertiaRow {
    pub inverse: Vec3,
    pub angular_locks: f32,
    pub axes: Quat,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct ForceRow {
    pub force: Vec3,
    pub gravity_scale: f32,
    pub torque: Vec3,
    pub unused: f32,
}

/// A body's properties other than its mass.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct PropertyRow {
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub size: f32,
    pub thickness: f32,
    /// Negative for a body that never sleeps.
    pub sleep_speed: f32,
    /// 1 or 0.
    pub dynamic: f32,
    pub unused: [f32; 2],
}

/// A body's exact position, and its timers for sleep.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct CenterRow {
    pub center: DVec3,
    /// How long the body has been under its sleep speed.
    pub slow_seconds: f32,
    /// How long it has been under the far lower speed that a body needs if nothing would stop it.
    pub still_seconds: f32,
}

impl CenterRow {
    #[inline(always)]
    pub fn reset_timers(&mut self) {
        (self.slow_seconds, self.still_seconds) = (0.0, 0.0);
    }
}

/// A body's part in the constraint graph.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GraphNode {
    /// The colours in use, for each [`Family`](crate::graph::Family).
    pub colours: [u32; 3],
    pub dynamic: u8,
    pub least_substeps: u8,
    /// 1 once it has taken a step.
    pub stepped: u16,
    pub request: SubstepRequest,
    /// The step, of those that the state counts, in which it last took an impact. 0 is never.
    pub last_impact_step: u32,
}

/// Locked axes as the sum of 1, 2 and 4, which lanes can take apart by comparing.
fn lock_code(locked: [bool; 3]) -> f32 {
    f32::from(u8::from(locked[0]) + 2 * u8::from(locked[1]) + 4 * u8::from(locked[2]))
}

pub(crate) fn free_axes(code: f32) -> Vec3 {
    Vec3::from_array([1, 2, 4].map(|bit| if code as u8 & bit == 0 { 1.0 } else { 0.0 }))
}

#[inline(always)]
pub(crate) fn wrap(center: DVec3) -> [i32; 3] {
    // Adding 1.5 × 2⁵² units leaves the count of units in the low bits. Past 10⁸ m the sum needs an exact cast.
    const SHIFT: f64 = (3_u64 << 51) as f64 * WRAPPED_UNIT as f64;
    if center.abs().max_element() < 1e8 {
        let sum = center + SHIFT;
        [sum.x.to_bits() as i32, sum.y.to_bits() as i32, sum.z.to_bits() as i32]
    } else {
        center.to_array().map(|far| libm::rint(far % 256.0 / f64::from(WRAPPED_UNIT)) as i64 as i32)
    }
}

/// Dynamic and kinematic bodies, by slot.
#[derive(PlainState)]
pub struct Bodies {
    pub(crate) poses: Vec<PoseRow>,
    pub(crate) velocities: Vec<VelocityRow>,
    pub(crate) inertias: Vec<InertiaRow>,
    pub(crate) forces: Vec<ForceRow>,
    pub(crate) properties: Vec<PropertyRow>,
    pub(crate) centers: Vec<CenterRow>,
    /// Only of use for a body that is slow.
    pub(crate) speed_trends: Vec<SpeedTrend>,
    pub(crate) nodes: Vec<GraphNode>,
    /// For a body of a mechanism, by how many times itself its load has raised each principal moment. It is empty in a
    /// world that has had no mechanism.
    pub(crate) added_inertias: Vec<Row>,
    pub(crate) awake: IdSet,
    /// The awake bodies that have not taken a step yet.
    pub(crate) unstepped: IdSet,
    /// The awake bodies whose [`SubstepRequest`] is not idle.
    pub(crate) requesting: IdSet,
    pub(crate) slots: IdPool,
}

impl Default for Bodies {
    fn default() -> Self {
        Self {
            poses: vec![PoseRow { rotation: Quat::IDENTITY, ..Zeroable::zeroed() }],
            velocities: vec![Zeroable::zeroed()],
            inertias: vec![InertiaRow { axes: Quat::IDENTITY, ..Zeroable::zeroed() }],
            forces: vec![Zeroable::zeroed()],
            properties: vec![Zeroable::zeroed()],
            centers: vec![Zeroable::zeroed()],
            speed_trends: vec![Zeroable::zeroed()],
            nodes: vec![Zeroable::zeroed()],
            added_inertias: Vec::new(),
            awake: IdSet::default(),
            unstepped: IdSet::default(),
            requesting: IdSet::default(),
            slots: IdPool::default(),
        }
    }
}

impl Bodies {
    #[inline]
    pub fn awake(&self) -> &IdSet {
        &self.awake
    }

    #[inline]
    pub fn is_dynamic(&self, slot: u32) -> bool {
        self.nodes[slot as usize].dynamic != 0
    }

    #[inline]
    pub fn center(&self, slot: u32) -> DVec3 {
        self.centers[slot as usize].center
    }

    #[inline]
    pub fn rotation(&self, slot: u32) -> Quat {
        self.poses[slot as usize].rotation
    }

    /// Linear, of the centre of mass, and angular.
    #[inline]
    pub fn velocity(&self, slot: u32) -> (Vec3, Vec3) {
        let row = &self.velocities[slot as usize];
        (row.linear, row.angular)
    }

    /// Starts fetching a body's pose and velocity.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        prefetch(&self.poses[slot as usize]);
        prefetch(&self.velocities[slot as usize]);
        prefetch(&self.centers[slot as usize]);
    }

    /// How the second body's centre is placed from the first's, as a wrapped position.
    #[inline]
    pub(crate) fn wrapped_offset(&self, [a, b]: [u32; 2]) -> [i32; 3] {
        let (a, b) = (self.poses[a as usize].wrapped, self.poses[b as usize].wrapped);
        [b[0].wrapping_sub(a[0]), b[1].wrapping_sub(a[1]), b[2].wrapping_sub(a[2])]
    }

    /// The force and torque of the coming step.
    pub fn force(&self, slot: u32) -> (Vec3, Vec3) {
        (self.forces[slot as usize].force, self.forces[slot as usize].torque)
    }

    /// What gravity and the force of the coming step would do to a body that nothing holds, in m/s².
    #[inline]
    pub fn free_acceleration(&self, slot: u32, gravity: Vec3) -> Vec3 {
        let (forces, row) = (&self.forces[slot as usize], &self.velocities[slot as usize]);
        (gravity * forces.gravity_scale + forces.force * row.inverse_mass) * free_axes(row.linear_locks)
    }

    /// Makes room for more bodies. Aligned rows cannot grow in place, so growing bit by bit would copy them often.
    pub(crate) fn reserve(&mut self, more: usize) {
        make_room(&mut self.poses, more);
        make_room(&mut self.velocities, more);
        make_room(&mut self.inertias, more);
        make_room(&mut self.forces, more);
        make_room(&mut self.properties, more);
        make_room(&mut self.centers, more);
        make_room(&mut self.speed_trends, more);
        make_room(&mut self.nodes, more);
    }

    pub(crate) fn compact(&mut self) -> Renumbering {
        let Self {
            poses,
            velocities,
            inertias,
            forces,
            properties,
            centers,
            speed_trends,
            nodes,
            added_inertias,
            awake,
            unstepped,
            requesting,
            slots,
        } = self;
        let slots = slots.compact();
        slots.compact(poses);
        slots.compact(velocities);
        slots.compact(inertias);
        slots.compact(forces);
        slots.compact(properties);
        slots.compact(centers);
        slots.compact(speed_trends);
        slots.compact(nodes);
        slots.compact(added_inertias);
        [awake, unstepped, requesting].into_iter().for_each(|set| slots.update_set(set));
        slots
    }

    pub(crate) fn set_pose(&mut self, slot: u32, center: DVec3, rotation: Quat) {
        self.centers[slot as usize].center = center;
        self.poses[slot as usize] = PoseRow { wrapped: wrap(center), unused: 0.0, rotation };
    }

    /// Takes a body back along its step. Its spin turns back with it, or a rod's spin about its length would become
    /// tumbling, with far more energy.
    pub(crate) fn rewind(&mut self, slot: u32, center: DVec3, rotation: Quat) {
        let (inverse, (linear, angular)) = (self.inertias[slot as usize].inverse, self.velocity(slot));
        if inverse != Vec3::splat(inverse.x) {
            let own = math::rotate(self.rotation(slot).conjugate(), angular);
            self.set_velocity(slot, linear, math::rotate(rotation, own));
        }
        self.set_pose(slot, center, rotation);
    }

    /// Locked axes stay at rest.
    pub(crate) fn set_velocity(&mut self, slot: u32, linear: Vec3, angular: Vec3) {
        let row = &mut self.velocities[slot as usize];
        row.linear = bounded(linear) * free_axes(row.linear_locks);
        row.angular = bounded(angular) * free_axes(self.inertias[slot as usize].angular_locks);
    }

    /// Applies an impulse through the centre of mass and an angular one.
    pub(crate) fn apply_impulse(&mut self, slot: u32, linear: Vec3, angular: Vec3) {
        let row = self.velocities[slot as usize];
        let spin = self.inverse_inertia(slot) * bounded(angular);
        self.set_velocity(slot, row.linear + bounded(linear * row.inverse_mass), row.angular + bounded(spin));
    }

    /// The speed along `direction` that a unit impulse along it gives the point `arm` from the centre of mass.
    pub fn inverse_mass_at(&self, slot: u32, arm: Vec3, direction: Vec3) -> f32 {
        let (row, torque) = (&self.velocities[slot as usize], arm.cross(direction));
        let linear = row.inverse_mass * direction.dot(direction * free_axes(row.linear_locks));
        linear + torque.dot(self.inverse_inertia(slot) * torque)
    }

    /// Adds to the force and torque of the coming step.
    pub(crate) fn apply_force(&mut self, slot: u32, force: Vec3, torque: Vec3) {
        let row = &mut self.forces[slot as usize];
        row.force = bounded(row.force + force);
        row.torque = bounded(row.torque + torque);
    }

    /// Starts its wait for sleep afresh.
    pub(crate) fn reset_sleep_timer(&mut self, slot: u32) {
        self.centers[slot as usize].reset_timers();
    }

    /// In world axes, with locked axes held.
    pub(crate) fn inverse_inertia(&self, slot: u32) -> Mat3 {
        let row = &self.inertias[slot as usize];
        let axes = math::rotation_matrix(math::compose(self.rotation(slot), row.axes));
        let mut inverse = axes * Mat3::from_diagonal(row.inverse) * axes.transpose();
        for axis in (0..3).filter(|&axis| free_axes(row.angular_locks)[axis] == 0.0) {
            let column = inverse.col(axis);
            if column[axis] > 0.0 {
                let share = column / column[axis];
                inverse -= Mat3::from_cols(column * share.x, column * share.y, column * share.z);
            }
        }
        inverse
    }
}

/// The inverse moments, with the least ones raised so that no two differ by more than [`MAX_MOMENT_RATIO`]. Contacts
/// keep a body's inertia for a whole step, so they cannot follow a needle that turns within it.
fn clamped_inverse_inertia(properties: &BodyProperties) -> Vec3 {
    let BodyProperties { inverse_inertia: inverse, inverse_mass, size, .. } = *properties;
    let mut most = MAX_MOMENT_RATIO * Vec3::select(inverse.cmpgt(Vec3::ZERO), inverse, Vec3::INFINITY).min_element();
    if inverse_mass > 0.0 && size > 0.0 {
        // Nor is it so small beside the mass that the solver's masses are lost in rounding.
        most = most.at_most(MAX_MASS_TO_MOMENT * inverse_mass / (size * size));
    }
    inverse.min(Vec3::splat(most))
}

/// Puts the least inverse moment first, so that the others can be counted from it without cancelling, and makes moments
/// that differ only by rounding equal.
fn canonical_inertia(inverse: Vec3, axes: Quat) -> (Vec3, Quat) {
    let least = inverse.min_element();
    if inverse.max_element() <= least * (1.0 + EQUAL_MOMENTS) {
        return (Vec3::splat(least), Quat::IDENTITY);
    }
    // A third of a turn about the diagonal carries each axis to the next.
    let next_axis = Quat::from_xyzw(0.5, 0.5, 0.5, 0.5);
    (0..inverse.min_position())
        .fold((inverse, axes), |(inverse, axes), _| (inverse.yzx(), math::compose(axes, next_axis)))
}

/// Keeps a rate where its square is finite, so that one absurd input cannot spoil an island.
fn bounded(vector: Vec3) -> Vec3 {
    if vector.is_nan() { Vec3::ZERO } else { vector.clamp(Vec3::splat(-MAX_INPUT_RATE), Vec3::splat(MAX_INPUT_RATE)) }
}

impl SolverState {
    /// Adds a body that is asleep, at rest and kinematic, and returns its slot.
    pub fn add_body(&mut self, center: DVec3, rotation: Quat) -> u32 {
        let bodies = &mut self.bodies;
        let slot = bodies.slots.take();
        let inertia = bodies.inertias[WORLD as usize];
        put(&mut bodies.poses, slot, Zeroable::zeroed());
        put(&mut bodies.velocities, slot, Zeroable::zeroed());
        put(&mut bodies.inertias, slot, inertia);
        put(&mut bodies.forces, slot, Zeroable::zeroed());
        put(&mut bodies.properties, slot, Zeroable::zeroed());
        put(&mut bodies.centers, slot, Zeroable::zeroed());
        put(&mut bodies.speed_trends, slot, Zeroable::zeroed());
        put(&mut bodies.nodes, slot, Zeroable::zeroed());
        bodies.set_pose(slot, center, rotation);
        slot
    }

    /// Removes a body that has no constraints left.
    pub fn remove_body(&mut self, slot: u32) {
        self.set_body_awake(slot, false);
        self.unloaded.set(slot, false);
        self.bodies.slots.give_back(slot);
    }

    /// A body with constraints must stay as dynamic as it was.
    pub fn set_properties(&mut self, slot: u32, dynamic: bool, properties: &BodyProperties) {
        let unmoved = BodyProperties { size: properties.size, ..BodyProperties::default() };
        let p = if dynamic { properties } else { &unmoved };
        let (bodies, at) = (&mut self.bodies, slot as usize);
        let size = if p.size > 0.0 { p.size.at_most(MAX_BODY_SIZE) } else { 1.0 };
        bodies.velocities[at].inverse_mass = p.inverse_mass;
        bodies.velocities[at].linear_locks = lock_code(p.locked_linear);
        let (inverse, axes) = canonical_inertia(clamped_inverse_inertia(p), p.principal_axes);
        bodies.inertias[at] = InertiaRow { inverse, angular_locks: lock_code(p.locked_angular), axes };
        bodies.forces[at].gravity_scale = if p.inverse_mass > 0.0 { p.gravity_scale } else { 0.0 };
        bodies.properties[at] = PropertyRow {
            linear_damping: p.linear_damping,
            angular_damping: p.angular_damping,
            size,
            thickness: if p.thickness > 0.0 { p.thickness.at_most(size) } else { size },
            sleep_speed: if p.never_sleeps { -1.0 } else { SLEEP_SPEED.at_most(SLEEP_SIZES_PER_SECOND * size) },
            dynamic: f32::from(u8::from(dynamic)),
            unused: [0.0; 2],
        };
        bodies.nodes[at].dynamic = u8::from(dynamic);
        bodies.nodes[at].least_substeps = p.least_substeps;
        let (linear, angular) = bodies.velocity(slot);
        bodies.set_velocity(slot, linear, angular);
        if let Some(added) = bodies.added_inertias.get_mut(at) {
            *added = Row::default();
        }
        if bodies.nodes[at].colours[Family::Joint as usize] != 0 { self.joints_changed() } else { self.graph_changed() }
    }

    /// The caller does the same to the body's constraints, and to all the dynamic bodies that they reach.
    pub fn set_body_awake(&mut self, slot: u32, awake: bool) {
        if self.bodies.awake.set(slot, awake) {
            let node = self.bodies.nodes[slot as usize];
            self.bodies.unstepped.set(slot, awake && node.stepped == 0);
            self.bodies.requesting.set(slot, awake && !node.request.is_idle());
            self.bodies.reset_sleep_timer(slot);
            self.graph_changed();
        }
        if !awake {
            self.bodies.set_velocity(slot, Vec3::ZERO, Vec3::ZERO);
            let row = &mut self.bodies.forces[slot as usize];
            (row.force, row.torque) = (Vec3::ZERO, Vec3::ZERO);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_positions_give_exact_steps_at_any_distance() {
        for start in [0.0, -127.999, 5000.3, -9.9e7, 1e8 - 0.125, 3e9] {
            let (from, to) = (wrap(DVec3::splat(start)), wrap(DVec3::splat(start + 0.25)));
            assert_eq!(to[0].wrapping_sub(from[0]) as f32 * WRAPPED_UNIT, 0.25, "from {start}");
        }
    }
}
