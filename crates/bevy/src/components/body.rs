//! What makes an entity a body, and how that body moves.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;

use super::Forces;

/// Makes an entity a body. Its own [`Collider`](super::Collider) and those of its descendants are its parts, down to
/// the next `RigidBody`.
///
/// The plugin writes its [`Transform`], and a write of yours is a teleport.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(summary_tick)]
#[require(Transform, LinearVelocity, AngularVelocity, Forces)]
pub enum RigidBody {
    /// Moved by gravity, forces, contacts and joints.
    #[default]
    Dynamic,
    /// Moved by its velocity, or by [`FollowTransform`]. It pushes dynamic bodies, and nothing pushes it.
    Kinematic,
    /// Moved by nothing but a teleport.
    Static,
}

values! {
    /// The velocity of a body's centre of mass, in m/s along the world's axes. You can read and write it.
    #[derive(Default)]
    LinearVelocity(Vec3);

    /// A body's angular velocity, in rad/s about the world's axes. You can read and write it.
    #[derive(Default)]
    AngularVelocity(Vec3);

    /// A body's whole mass in kg, in place of what [`Density`](super::Density) gives. Its inertia scales with it.
    Mass(f32);

    /// A body's centre of mass in its own frame, in place of the computed one. Its scale applies.
    CenterOfMass(Vec3);

    /// A body's moments of inertia about its own axes, in kg·m², in place of the computed ones.
    Inertia(Vec3);

    /// Multiplies [`Gravity`](crate::Gravity) for one body or character.
    GravityScale(f32);

    /// The rate at which a body's velocity decays, in 1/s.
    LinearDamping(f32);

    /// The rate at which a body's angular velocity decays, in 1/s.
    AngularDamping(f32);
}

/// The world's axes that a body does not move along or turn about.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
pub struct LockedAxes {
    /// For X, Y and Z.
    pub translation: [bool; 3],
    /// For X, Y and Z.
    pub rotation: [bool; 3],
}

impl LockedAxes {
    /// It moves freely, and never turns.
    pub const ROTATION: Self = Self { translation: [false; 3], rotation: [true; 3] };
    /// It moves along X and Y and turns about Z, as in a 2D game.
    pub const XY_PLANE: Self = Self { translation: [false, false, true], rotation: [true, true, false] };
}

markers! {
    /// No fast body passes through a static or kinematic one. A bullet does not pass through dynamic ones either.
    Bullet;

    /// Keeps a body awake, with all that it touches or is joined to.
    NeverSleep;

    /// A body that has this when it is added starts asleep, and so at rest.
    StartAsleep;

    /// A kinematic body with this sweeps to its [`Transform`] and is not teleported there, so it pushes and carries
    /// what it meets. Use it for a platform or a door that you animate.
    FollowTransform;

    /// Gives a body's [`Transform`] the pose of the last tick, and not one between the last two.
    NoInterpolation;

    /// Switches off the entity's body and joint, and the colliders at or below it. A body that is switched off under another
    /// goes along with that one, as any child does.
    PhysicsDisabled;
}
