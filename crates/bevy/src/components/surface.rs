//! How a collider meets others. It takes each of these from the nearest entity at or above it, up to its body's.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use drystone::{Combine, Filter};

values! {
    /// A collider's density, in kg/m³. By default 1,000.
    Density(f32);

    /// A collider's coefficient of friction. By default 0.5.
    Friction(f32);

    /// The share of its speed that a body keeps in a bounce off this collider. By default 0.
    Restitution(f32);

    /// The torque that resists rolling, as a share of the normal force times the radius. By default 0.
    RollingResistance(f32);

    /// How the friction of two surfaces becomes one number. By default the geometric mean.
    FrictionCombine(Combine);

    /// How the restitution of two surfaces becomes one number. By default the maximum.
    RestitutionCombine(Combine);

    /// Makes a conveyor: friction acts as if the surface ran at this velocity, in m/s along the axes of the collider, or of
    /// the body if it is on a body's entity.
    SurfaceVelocity(Vec3);

    /// Reports each [`Impact`](crate::Impact) of this collider at this speed or more, in m/s.
    ReportImpacts(f32);
}

markers! {
    /// A sensor reports what [enters](crate::SensorEnter) and [leaves](crate::SensorExit) it. It pushes nothing and
    /// weighs nothing.
    Sensor;

    /// Sends a collider's contacts through the [hook](crate::PhysicsWorld::set_contact_hook).
    HookContacts;
}

/// What a collider meets. Two colliders meet only if each accepts the other.
///
/// ```
/// # use drystone_bevy::prelude::*;
/// const PLAYERS: u64 = 1 << 1;
/// const DEBRIS: u64 = 1 << 2;
/// let debris = CollisionFilter::default().layers(DEBRIS).ignores(PLAYERS);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(summary_tick)]
#[non_exhaustive]
pub struct CollisionFilter {
    /// The layers that it is in, one bit each. By default only the lowest.
    pub layers: u64,
    /// It accepts only what is in one of these layers. By default all.
    pub collides_with: u64,
    /// It refuses whatever is in one of these layers. By default none.
    pub ignores: u64,
    /// Colliders that share a group other than 0 never meet: the parts of one ragdoll, say.
    pub group: u32,
}

impl Default for CollisionFilter {
    fn default() -> Self {
        let Filter { layers, collides_with, ignores, group, .. } = Filter::default();
        Self { layers, collides_with, ignores, group }
    }
}

impl CollisionFilter {
    builders!(layers: u64, collides_with: u64, ignores: u64, group: u32);

    pub(crate) fn to_engine(self) -> Filter {
        Filter::default().layers(self.layers).collides_with(self.collides_with).ignores(self.ignores).group(self.group)
    }
}
