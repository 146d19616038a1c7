use glam::{DVec3, Vec3};

use super::{HandleLookup, Side};
use crate::Error;
use crate::desc::check;
use crate::sim::HookedContact;

pub(crate) type Hook<'a> = &'a mut (dyn FnMut(&mut ContactEdit) + Send);

/// A contact that is about to be solved, for a hook to drop or change for this one step.
///
/// The `first` side is a collider that asked for the hook, with [`contact_hook`](crate::BodyDesc::contact_hook).
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let platform = world.add_body(BodyDesc::fixed(Shape::cuboid([4.0, 0.1, 4.0])?).contact_hook(true))?;
/// world.step_with_hook(|contact| {
///     let is_from_above = contact.normal().y > 0.7 && contact.separation() > -0.05;
///     if contact.first().body == platform && !is_from_above {
///         contact.disable();
///     }
/// });
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Debug)]
pub struct ContactEdit {
    first: Side,
    second: Side,
    contact: HookedContact,
}

impl ContactEdit {
    /// A side that asked for the hook. If both did, the hook still runs only once.
    pub fn first(&self) -> Side {
        self.first
    }

    /// The other side.
    pub fn second(&self) -> Side {
        self.second
    }

    /// Unit length, from the first side to the second.
    pub fn normal(&self) -> Vec3 {
        self.contact.normal
    }

    /// The deepest point, in the world.
    pub fn point(&self) -> Vec3 {
        self.contact.point.as_vec3()
    }

    /// The same in double precision.
    pub fn point_f64(&self) -> DVec3 {
        self.contact.point
    }

    /// The gap there, in metres. Negative where the two overlap, and positive where they are about to meet.
    pub fn separation(&self) -> f32 {
        self.contact.separation
    }

    /// The second side's velocity there, less the first's, in m/s.
    pub fn relative_velocity(&self) -> Vec3 {
        self.contact.relative_velocity
    }

    /// The index of the mesh's or heightfield's material that is touched, if any.
    pub fn material(&self) -> Option<u8> {
        self.contact.material
    }

    /// The friction of the two sides combined.
    pub fn friction(&self) -> f32 {
        self.contact.friction
    }

    /// The restitution of the two sides combined.
    pub fn restitution(&self) -> f32 {
        self.contact.restitution
    }

    /// The first side's [surface velocity](crate::ColliderDesc#structfield.surface_velocity) less the second's, in m/s
    /// along the world's axes.
    pub fn surface_velocity(&self) -> Vec3 {
        self.contact.surface_velocity
    }

    /// Drops the contact, so that the two pass through each other.
    pub fn disable(&mut self) {
        self.contact.enabled = false;
    }

    /// Replaces the combined friction.
    pub fn set_friction(&mut self, friction: f32) -> Result<(), Error> {
        check::non_negative("friction", friction).map(|friction| self.contact.friction = friction)
    }

    /// Replaces the combined restitution.
    pub fn set_restitution(&mut self, restitution: f32) -> Result<(), Error> {
        check::non_negative("restitution", restitution).map(|restitution| self.contact.restitution = restitution)
    }

    /// Replaces the [`surface_velocity`](Self::surface_velocity). The first side's surface then runs like a belt, at a
    /// velocity along the world's axes, in m/s: friction carries the second side towards it.
    pub fn set_surface_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        check::vector("surfaceVelocity", velocity.into()).map(|velocity| self.contact.surface_velocity = velocity)
    }
}

/// Shows a contact to the hook, from the side that asked for it.
pub(crate) fn offer(contact: &mut HookedContact, names: HandleLookup<'_>, hook: Hook<'_>) {
    let record = &names.colliders[contact.touch.colliders[0]];
    let is_first = record.setup.contact_hook.unwrap_or(names.bodies[record.body].setup.contact_hook);
    let oriented = |contact: HookedContact| match is_first {
        true => contact,
        false => HookedContact {
            normal: -contact.normal,
            relative_velocity: -contact.relative_velocity,
            surface_velocity: -contact.surface_velocity,
            ..contact
        },
    };
    let (first, second) = names.sides(&contact.touch);
    let (first, second) = if is_first { (first, second) } else { (second, first) };
    let mut edit = ContactEdit { first, second, contact: oriented(*contact) };
    hook(&mut edit);
    *contact = oriented(edit.contact);
}
