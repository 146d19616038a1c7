use glam::{Quat, Vec3};

use crate::desc::builders;
use crate::{BodyDesc, BodyKind, Combine, DynamicMeshStrategy, Error, Filter, ShapeType};

/// What moves a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum RigidBodyKind {
    /// Physics does, and writes the node's position and rotation.
    #[default]
    Dynamic,
    /// You do, through the node's transform or a velocity. It pushes dynamic bodies.
    Kinematic,
    /// Nothing does. A change of the node's transform is a teleport.
    Static,
    /// Nothing at or below the node is solid.
    None,
}
drystone_shapes::json_enum!(RigidBodyKind);

impl RigidBodyKind {
    pub(super) fn body_kind(self) -> Option<BodyKind> {
        match self {
            Self::Dynamic => Some(BodyKind::Dynamic),
            Self::Kinematic => Some(BodyKind::Kinematic),
            Self::Static => Some(BodyKind::Static),
            Self::None => None,
        }
    }
}

shares_fields! {
    #[json(expecting = "a rigid body")]
    /// Makes one body of all that is solid at and below a node, down to the next rigid body.
    ///
    /// Its pose and scale are the node's, and `center_of_mass`, `inertia_rotation` and `surface_velocity` are in the
    /// node's space. The velocities, which are in world space, and `asleep` are how it starts.
    pub struct RigidBody {
        /// What moves it.
        #[serde(rename = "type")]
        pub kind: RigidBodyKind = RigidBodyKind::Dynamic,
        /// Whether gravity pulls it. By default it does.
        pub use_gravity: bool = true,
        /// The type of shape that its geometry becomes, in place of the scene's choice.
        pub shape_type: Option<ShapeType> = None,
        /// A kinematic body normally follows its node when a body above it moves. This one stays where it is.
        pub detached: bool = false,
        /// A body with nothing solid in it normally becomes a unit box, with a warning. This one has no collider.
        pub may_be_empty: bool = false,
    }
    with BodyDesc = BodyDesc::default() => {
        velocity: Vec3 = impl Into<Vec3>,
        angular_velocity: Vec3 = impl Into<Vec3>,
        density: Option<f32> = f32,
        mass: Option<f32> = f32,
        center_of_mass: Option<Vec3>,
        inertia: Option<Vec3>,
        inertia_rotation: Quat = Quat,
        friction: Option<f32> = f32,
        restitution: Option<f32> = f32,
        rolling_resistance: Option<f32> = f32,
        friction_combine: Option<Combine> = Combine,
        restitution_combine: Option<Combine> = Combine,
        surface_velocity: Vec3 = impl Into<Vec3>,
        gravity_scale: f32 = f32,
        linear_damping: f32 = f32,
        angular_damping: f32 = f32,
        lock_translation: [bool; 3] = [bool; 3],
        lock_rotation: [bool; 3] = [bool; 3],
        layers: u64 = u64,
        collides_with: u64 = u64,
        ignores: u64 = u64,
        group: u32 = u32,
        sensor: bool = bool,
        contact_hook: bool = bool,
        minimum_hit_speed: Option<f32> = f32,
        enabled: bool = bool,
        asleep: bool = bool,
        can_sleep: bool = bool,
        bullet: bool = bool,
        minimum_substeps: u32 = u32,
        dynamic_mesh_strategy: Option<DynamicMeshStrategy> = DynamicMeshStrategy,
        user_data: u64 = u64,
    }
}

impl Default for RigidBody {
    fn default() -> Self {
        Self::blank()
    }
}

impl RigidBody {
    /// A body that physics moves.
    pub fn dynamic() -> Self {
        Self::blank()
    }

    /// A body that you move.
    pub fn kinematic() -> Self {
        Self::blank().kind(RigidBodyKind::Kinematic)
    }

    /// A [static](RigidBodyKind::Static) body.
    pub fn fixed() -> Self {
        Self::blank().kind(RigidBodyKind::Static)
    }

    /// Takes the node and all below it out of physics.
    pub fn none() -> Self {
        Self::blank().kind(RigidBodyKind::None)
    }

    builders!(kind: RigidBodyKind, use_gravity: bool, shape_type: ShapeType, detached: bool, may_be_empty: bool);

    /// Sets [`center_of_mass`](#structfield.center_of_mass).
    #[must_use]
    pub fn center_of_mass(self, center: impl Into<Vec3>) -> Self {
        Self { center_of_mass: Some(center.into()), ..self }
    }

    /// Sets [`inertia`](#structfield.inertia).
    #[must_use]
    pub fn inertia(self, moments: impl Into<Vec3>) -> Self {
        Self { inertia: Some(moments.into()), ..self }
    }

    /// Sets the three masks and the group.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        self.layers(filter.layers).collides_with(filter.collides_with).ignores(filter.ignores).group(filter.group)
    }

    /// A body at the origin with these settings and no collider.
    pub(in crate::scene) fn desc(&self, kind: BodyKind) -> BodyDesc {
        let mut desc = BodyDesc::new(kind);
        self.copy_shared(&mut desc);
        if self.use_gravity { desc } else { desc.gravity_scale(0.0) }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.desc(BodyKind::Dynamic).gravity_scale(self.gravity_scale).validate()
    }
}
