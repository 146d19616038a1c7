//! Reading a collider.

use drystone_geom::{Aabb, Pose, math};
use drystone_shapes::Shape;
use glam::{DVec3, Vec3};

use super::ColliderRecord;
use crate::access::debug_as_handle;
use crate::body::{BodyRecord, single};
use crate::sim::WorldPose;
use crate::state::State;
use crate::{BodyHandle, ColliderDesc, ColliderHandle, Combine, Filter};

/// A collider in a world, for reading. Its settings come as they take effect, after falling back on the body's
/// and the world's; [`desc`](Self::desc) has them as they were given.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let cart = world.add_body(BodyDesc::dynamic(Shape::cuboid([2.0, 0.2, 1.0])?).friction(0.9))?;
/// let mast = world.add_collider(cart, ColliderDesc::new(Shape::cylinder(0.05, 2.0)?).position([0.0, 1.1, 0.0]))?;
/// assert_eq!((world.collider(mast)?.body(), world.collider(mast)?.friction()), (cart, 0.9));
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ColliderRef<'a> {
    pub(crate) state: &'a State,
    pub(crate) slot: u32,
}

debug_as_handle!(ColliderRef);

macro_rules! inherited {
    ($($field:ident),*) => {$(
        #[doc = concat!("Its [`", stringify!($field), "`](ColliderDesc#structfield.", stringify!($field), "), else its body's, else the world's.")]
        pub fn $field(&self) -> f32 {
            self.record().setup.$field.or(self.owner().setup.$field).unwrap_or(self.state.settings.$field)
        }
    )*};
}

impl<'a> ColliderRef<'a> {
    pub(crate) fn new(state: &'a State, slot: u32) -> Self {
        Self { state, slot }
    }

    fn record(&self) -> &'a ColliderRecord {
        &self.state.colliders[self.slot]
    }

    fn owner(&self) -> &'a BodyRecord {
        &self.state.bodies[self.record().body]
    }

    /// Its handle.
    pub fn handle(&self) -> ColliderHandle {
        self.state.colliders.handle(self.slot)
    }

    /// The body that it is on.
    pub fn body(&self) -> BodyHandle {
        self.state.bodies.handle(self.record().body)
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&'a str> {
        self.record().setup.name.as_deref()
    }

    /// Its shape as it was given.
    pub fn shape(&self) -> &'a Shape {
        &self.record().shape
    }

    /// The shape that it collides with, at [`pose`](Self::pose): after the body's scale and mesh strategy.
    pub fn effective_shape(&self) -> &'a Shape {
        &self.record().fitted
    }

    /// Its place in the body's frame, before the body's scale.
    pub fn local_pose(&self) -> Pose {
        Pose::new(self.record().setup.position, self.record().setup.rotation)
    }

    /// Its place in the world.
    pub fn pose(&self) -> Pose {
        single(self.world_pose())
    }

    /// The position of [`pose`](Self::pose) in double precision.
    pub fn position_f64(&self) -> DVec3 {
        self.world_pose().position
    }

    pub(crate) fn world_pose(&self) -> WorldPose {
        self.on(self.state.body_pose(self.record().body))
    }

    /// Its place in the world if its body were at this pose.
    pub(crate) fn on(&self, body: WorldPose) -> WorldPose {
        let local = self.record().fitted_pose(self.owner().scale);
        let position = body.position + math::rotate_f64(body.rotation, local.position.as_dvec3());
        WorldPose { position, rotation: math::compose(body.rotation, local.rotation) }
    }

    /// Its bounds in the world.
    pub fn bounds(&self) -> Aabb {
        let (origin, bounds) = self.bounds_about_origin();
        if bounds.is_empty() { Aabb::EMPTY } else { bounds.translated_f64(origin) }
    }

    /// The low and the high corner of its [`bounds`](Self::bounds) in double precision.
    pub fn bounds_f64(&self) -> [DVec3; 2] {
        let (origin, bounds) = self.bounds_about_origin();
        [bounds.min, bounds.max].map(|corner| origin + corner.as_dvec3())
    }

    fn bounds_about_origin(&self) -> (DVec3, Aabb) {
        let pose = self.world_pose();
        (pose.position, self.record().fitted.bounds_at(&Pose::new([0.0; 3], pose.rotation).into()))
    }

    inherited!(density, friction, restitution, rolling_resistance, minimum_hit_speed);

    /// Its rule for friction, else its body's. Without one, the other side or the world decides.
    pub fn friction_combine(&self) -> Option<Combine> {
        self.record().setup.friction_combine.or(self.owner().setup.friction_combine)
    }

    /// Its rule for restitution, else its body's. Without one, the other side or the world decides.
    pub fn restitution_combine(&self) -> Option<Combine> {
        self.record().setup.restitution_combine.or(self.owner().setup.restitution_combine)
    }

    /// Its [`surface_velocity`](ColliderDesc#structfield.surface_velocity), else its body's, in m/s along its own axes.
    pub fn surface_velocity(&self) -> Vec3 {
        let own = &self.record().setup;
        let inherited = || math::rotate(own.rotation.conjugate(), self.owner().setup.surface_velocity);
        own.surface_velocity.unwrap_or_else(inherited)
    }

    /// The same along the world's axes. It does not include the motion of the body.
    pub fn world_surface_velocity(&self) -> Vec3 {
        let in_body = self.record().surface_velocity_in(self.owner());
        math::rotate(self.state.body_pose(self.record().body).rotation, in_body)
    }

    /// What it meets.
    pub fn filter(&self) -> Filter {
        self.record().filter(&self.owner().setup)
    }

    /// Whether it only reports overlaps.
    pub fn is_sensor(&self) -> bool {
        self.record().is_sensor(&self.owner().setup)
    }

    /// Whether its contacts go through the hook that is lent to a step.
    pub fn contact_hook(&self) -> bool {
        self.record().setup.contact_hook.unwrap_or(self.owner().setup.contact_hook)
    }

    /// Whether it is enabled itself. It takes part only while its body is too.
    pub fn is_enabled(&self) -> bool {
        self.record().setup.enabled
    }

    /// Yours, else the body's.
    pub fn user_data(&self) -> u64 {
        self.record().setup.user_data.unwrap_or(self.owner().user_data)
    }

    /// A descriptor that makes the collider again, with every setting as it was given.
    pub fn desc(&self) -> ColliderDesc {
        ColliderDesc { shape: self.shape().into(), ..ColliderDesc::clone(&self.record().setup) }
    }
}
