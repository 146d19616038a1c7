use glam::Vec3;

use super::NodeId;
use crate::desc::builders;
use crate::{ColliderDesc, Combine, Error, Filter, ShapeSource};

shares_fields! {
    #[json(expecting = "a collider")]
    /// What is solid at a node, visible or not. It replaces the geometry of its node and of those below it.
    ///
    /// What it leaves unset is its rigid body's, or else the scene's.
    pub struct Collider {
        /// In the node's space, so it scales with the node. Without one it is a unit box, with a warning.
        pub shape: Option<ShapeSource> => Linked = None,
        /// Gathers its own shape, the geometry below it, and the colliders below it that set nothing but a shape
        /// into one mutable compound. Adding, moving or removing one of those edits the compound in place.
        pub mutable: bool = false,
        /// Collisions name this node in place of the collider's own. Colliders that name one node count as one:
        /// it begins to touch something when the first of them does, and ends when the last does.
        pub reported_as: Option<NodeId> => Linked = None,
    }
    with ColliderDesc = unshaped() => {
        density: Option<f32> = f32,
        friction: Option<f32> = f32,
        restitution: Option<f32> = f32,
        rolling_resistance: Option<f32> = f32,
        friction_combine: Option<Combine> = Combine,
        restitution_combine: Option<Combine> = Combine,
        surface_velocity: Option<Vec3>,
        layers: Option<u64> = u64,
        collides_with: Option<u64> = u64,
        ignores: Option<u64> = u64,
        group: Option<u32> = u32,
        sensor: Option<bool> = bool,
        contact_hook: Option<bool> = bool,
        minimum_hit_speed: Option<f32> = f32,
        enabled: bool = bool,
        user_data: Option<u64> = u64,
    }
}

fn unshaped() -> ColliderDesc {
    ColliderDesc::new("")
}

impl Default for Collider {
    fn default() -> Self {
        Self::blank()
    }
}

impl Collider {
    /// A collider of a [`ShapeDesc`](crate::ShapeDesc) or a [`Shape`](crate::Shape).
    pub fn new(shape: impl Into<ShapeSource>) -> Self {
        Self { shape: Some(shape.into()), ..Self::blank() }
    }

    /// A [mutable](#structfield.mutable) collider with no shape of its own. It may stay empty.
    pub fn mutable_compound() -> Self {
        Self::blank().mutable(true)
    }

    builders!(mutable: bool, reported_as: NodeId);

    /// Sets [`surface_velocity`](#structfield.surface_velocity), in m/s along the node's axes.
    #[must_use]
    pub fn surface_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { surface_velocity: Some(velocity.into()), ..self }
    }

    /// Sets the three masks and the group.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        self.layers(filter.layers).collides_with(filter.collides_with).ignores(filter.ignores).group(filter.group)
    }

    /// Whether it sets nothing but a shape, and so can be part of another collider.
    pub(in crate::scene) fn is_plain(&self) -> bool {
        let mut desc = unshaped();
        self.copy_shared(&mut desc);
        !self.mutable && self.reported_as.is_none() && desc == unshaped()
    }

    pub(in crate::scene) fn apply_to(&self, desc: &mut ColliderDesc) {
        self.copy_shared(desc);
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        if let Some(ShapeSource::Named(_)) = self.shape {
            return Err(Error::invalid("shape", "a scene has no named shapes; give a Shape or a ShapeDesc"));
        }
        let mut desc = unshaped();
        self.copy_shared(&mut desc);
        desc.validate()
    }
}

impl<T: Into<ShapeSource>> From<T> for Collider {
    fn from(shape: T) -> Self {
        Self::new(shape)
    }
}
