//! Reading a body.

use drystone_geom::{Aabb, Pose, math};
use drystone_shapes::DynamicMeshStrategy;
use glam::{DVec3, Mat3, Quat, Vec3};

use super::BodyRecord;
use crate::access::{debug_as_handle, getters};
use crate::sim::WorldPose;
use crate::state::State;
use crate::{BodyDesc, BodyHandle, BodyKind, ColliderDesc, ColliderHandle, ColliderRef, Combine, Filter, JointHandle};

/// A body in a world, for reading. Positions and velocities are in world space.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let stone = world.add_body(BodyDesc::dynamic(Shape::sphere(0.1)?))?;
/// world.step();
/// assert!(world.body(stone)?.velocity().y < 0.0);
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct BodyRef<'a> {
    pub(crate) state: &'a State,
    pub(crate) slot: u32,
}

debug_as_handle!(BodyRef);

impl<'a> BodyRef<'a> {
    #[inline]
    pub(crate) fn new(state: &'a State, slot: u32) -> Self {
        Self { state, slot }
    }

    fn record(&self) -> &'a BodyRecord {
        &self.state.bodies[self.slot]
    }

    fn setup(&self) -> &'a BodyDesc {
        &self.record().setup
    }

    /// Its handle.
    pub fn handle(&self) -> BodyHandle {
        self.state.bodies.handle(self.slot)
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&'a str> {
        self.record().name()
    }

    /// Its origin, in metres.
    pub fn position(&self) -> Vec3 {
        self.position_f64().as_vec3()
    }

    /// Its origin, with all the precision that the world keeps.
    pub fn position_f64(&self) -> DVec3 {
        self.state.body_pose(self.slot).position
    }

    /// Its rotation.
    pub fn rotation(&self) -> Quat {
        self.state.body_pose(self.slot).rotation
    }

    /// Its position and rotation.
    pub fn pose(&self) -> Pose {
        single(self.state.body_pose(self.slot))
    }

    /// The pose to draw: after [`update`](crate::World::update) it lies between the last two steps, by the fraction
    /// that was left over, and after [`step`](crate::World::step) it is the present one.
    pub fn interpolated_pose(&self) -> Pose {
        self.pose_at(self.state.clock.fraction)
    }

    /// The position of [`interpolated_pose`](Self::interpolated_pose) in double precision.
    pub fn interpolated_position_f64(&self) -> DVec3 {
        self.position_at_f64(self.state.clock.fraction)
    }

    /// Its pose part of the way through the last step, from 0 to 1. A teleport is not interpolated.
    pub fn pose_at(&self, fraction: f32) -> Pose {
        single(self.world_pose_at(fraction))
    }

    /// The position of [`pose_at`](Self::pose_at) in double precision.
    pub fn position_at_f64(&self, fraction: f32) -> DVec3 {
        self.world_pose_at(fraction).position
    }

    pub(crate) fn world_pose_at(&self, fraction: f32) -> WorldPose {
        let now = self.state.body_pose(self.slot);
        let before = if fraction < 1.0 && self.is_enabled() { self.state.sim.previous_pose(self.slot) } else { now };
        if before == now || fraction <= 0.0 {
            return before;
        }
        let position = before.position + (now.position - before.position) * f64::from(fraction);
        WorldPose { position, rotation: math::blend(before.rotation, now.rotation, fraction) }
    }

    /// Its scale.
    pub fn scale(&self) -> Vec3 {
        self.record().scale
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.state.body_velocity(self.slot).0
    }

    /// About the world's axes, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.state.body_velocity(self.slot).1
    }

    /// The velocity of the point of it that is at this place in the world, in m/s.
    pub fn velocity_at(&self, point: impl Into<Vec3>) -> Vec3 {
        self.velocity_at_f64(point.into().as_dvec3())
    }

    /// [`velocity_at`](Self::velocity_at) in double precision.
    pub fn velocity_at_f64(&self, point: impl Into<DVec3>) -> Vec3 {
        let (linear, angular) = self.state.body_velocity(self.slot);
        linear + angular.cross((point.into() - self.center_of_mass_f64()).as_vec3())
    }

    /// In kg. Infinite for a kinematic or static body.
    pub fn mass(&self) -> f32 {
        self.record().mass
    }

    /// In the world, in metres.
    pub fn center_of_mass(&self) -> Vec3 {
        self.center_of_mass_f64().as_vec3()
    }

    /// [`center_of_mass`](Self::center_of_mass) in double precision.
    pub fn center_of_mass_f64(&self) -> DVec3 {
        if self.is_enabled() && self.kind() != BodyKind::Static {
            return self.state.sim.center_of_mass(self.slot);
        }
        let pose = self.state.body_pose(self.slot);
        pose.position + math::rotate_f64(pose.rotation, self.local_center_of_mass().as_dvec3())
    }

    /// The centre of mass in its own frame, after its scale, in metres.
    pub fn local_center_of_mass(&self) -> Vec3 {
        self.state.mass_data(self.slot).center
    }

    /// The inertia tensor about its centre of mass, along its own axes, in kg·m².
    pub fn inertia(&self) -> Mat3 {
        self.state.mass_data(self.slot).tensor()
    }

    /// The principal moments of inertia, in kg·m², and the rotation that turns their axes into its own frame.
    pub fn principal_inertia(&self) -> (Vec3, Quat) {
        let weight = self.state.mass_data(self.slot);
        (weight.moments, weight.axes)
    }

    /// The bounds of its enabled colliders in the world. Empty if it has none.
    pub fn bounds(&self) -> Aabb {
        let enabled = self.collider_views().filter(ColliderRef::is_enabled);
        enabled.fold(Aabb::EMPTY, |all, collider| all.union(&collider.bounds()))
    }

    /// The low and the high corner of its [`bounds`](Self::bounds) in double precision.
    pub fn bounds_f64(&self) -> [DVec3; 2] {
        let all = self.collider_views().filter(ColliderRef::is_enabled).map(|collider| collider.bounds_f64());
        all.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], [min, max]| [low.min(min), high.max(max)])
    }

    /// Whether it is asleep. A static or disabled body is not.
    pub fn is_asleep(&self) -> bool {
        self.is_enabled() && self.kind() != BodyKind::Static && self.state.sim.is_asleep(self.slot)
    }

    /// Whether it takes part in steps and queries.
    pub fn is_enabled(&self) -> bool {
        self.record().is_enabled()
    }

    /// Whether its colliders are sensors unless they say otherwise.
    pub fn is_sensor(&self) -> bool {
        self.setup().sensor
    }

    /// Whether it is a [`bullet`](BodyDesc#structfield.bullet).
    pub fn is_bullet(&self) -> bool {
        self.setup().bullet
    }

    /// The filter of its colliders, where they set none.
    pub fn filter(&self) -> Filter {
        let &BodyDesc { layers, collides_with, ignores, group, .. } = self.setup();
        Filter { layers, collides_with, ignores, group }
    }

    /// Yours.
    pub fn user_data(&self) -> u64 {
        self.record().user_data
    }

    getters!(BodyDesc {
        kind: BodyKind,
        density: Option<f32>,
        friction: Option<f32>,
        restitution: Option<f32>,
        rolling_resistance: Option<f32>,
        friction_combine: Option<Combine>,
        restitution_combine: Option<Combine>,
        surface_velocity: Vec3,
        gravity_scale: f32,
        linear_damping: f32,
        angular_damping: f32,
        lock_translation: [bool; 3],
        lock_rotation: [bool; 3],
        contact_hook: bool,
        minimum_hit_speed: Option<f32>,
        can_sleep: bool,
        minimum_substeps: u32,
        dynamic_mesh_strategy: Option<DynamicMeshStrategy>,
    });

    /// Its colliders, in the order in which they were added.
    pub fn colliders(&self) -> impl ExactSizeIterator<Item = ColliderHandle> + use<'a> {
        self.collider_views().map(|collider| collider.handle())
    }

    pub(crate) fn collider_views(&self) -> impl ExactSizeIterator<Item = ColliderRef<'a>> + use<'a> {
        let state = self.state;
        self.record().colliders.iter().map(move |&slot| ColliderRef::new(state, slot))
    }

    /// The joints that have an end on it.
    pub fn joints(&self) -> impl Iterator<Item = JointHandle> + use<'a> {
        let state = self.state;
        self.record().joints().map(move |slot| state.joints.handle(slot))
    }

    /// A descriptor that makes the body again as it is now, with every setting as it was given.
    pub fn desc(&self) -> BodyDesc {
        let (pose, (velocity, angular_velocity)) =
            (self.state.body_pose(self.slot), self.state.body_velocity(self.slot));
        let mut colliders: Vec<_> = self.collider_views().map(|collider| collider.desc()).collect();
        let is_plain = |first: &ColliderDesc| *first == ColliderDesc::new(first.shape.clone());
        let shape = colliders.first().is_some_and(is_plain).then(|| colliders.remove(0).shape);
        BodyDesc {
            name: self.name().map(Into::into),
            shape,
            colliders,
            position: pose.position,
            rotation: pose.rotation,
            scale: self.scale(),
            velocity,
            angular_velocity,
            enabled: self.is_enabled(),
            asleep: self.is_asleep(),
            user_data: self.user_data(),
            ..self.setup().clone()
        }
    }
}

pub(crate) fn single(pose: WorldPose) -> Pose {
    Pose::new(pose.position.as_vec3(), pose.rotation)
}
