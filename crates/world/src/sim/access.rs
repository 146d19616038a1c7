//! What systems read of the simulation in the middle of a step.

use drystone_geom::math;
use glam::{DVec3, Quat, Vec3};

use super::Sim;

/// A body's centre of mass and how it moves.
#[derive(Clone, Copy)]
pub(crate) struct BodyMotion {
    /// In the solver.
    pub slot: u32,
    pub is_dynamic: bool,
    pub center: DVec3,
    /// In the body's frame.
    pub local_center: Vec3,
    pub rotation: Quat,
    pub linear: Vec3,
    pub angular: Vec3,
}

impl BodyMotion {
    /// The velocity of the point at `arm` from the centre of mass.
    #[inline]
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.linear + self.angular.cross(arm)
    }

    /// Its rotation after some time at this angular velocity, to second order in the angle.
    #[inline]
    pub fn rotation_after(&self, seconds: f32) -> Quat {
        let turn = Quat::from_vec4((self.angular * (0.5 * seconds)).extend(1.0));
        math::normalize(math::compose(turn, self.rotation))
    }
}

impl Sim {
    /// A static body has the slot, the pose and the velocity of the world.
    #[inline]
    pub fn body_motion(&self, body: u32) -> BodyMotion {
        let (entry, bodies) = (&self.bodies[body as usize], self.motion());
        let (slot, local_center) = (entry.slot(), entry.local_center);
        let (is_dynamic, (linear, angular)) = (bodies.is_dynamic(slot), bodies.velocity(slot));
        BodyMotion {
            slot,
            is_dynamic,
            center: bodies.center(slot),
            local_center,
            rotation: bodies.rotation(slot),
            linear,
            angular,
        }
    }

    /// Whether a body is enabled, dynamic and awake.
    #[inline]
    pub fn is_active(&self, body: u32) -> bool {
        let slot = self.bodies.get(body as usize).map(|entry| entry.slot());
        slot.is_some_and(|slot| self.motion().is_dynamic(slot) && self.motion().awake().contains(slot))
    }
}
