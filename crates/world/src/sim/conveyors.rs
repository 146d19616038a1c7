//! Conveyors: colliders whose surfaces run at a velocity of their own.
//!
//! Friction drives the sliding of the two *surfaces* to zero. With `s₁` and `s₂` their velocities on their bodies, it
//! thus aims at a velocity of the second body along the first of `s₁ − s₂`, in the plane of the contact.

use drystone_geom::math;
use drystone_solver::WORLD;
use glam::Vec3;

use super::colliders::ColliderEntry;
use super::lists::Cursor;
use super::pairs::{CONVEYING, TOUCHING};
use super::{Sim, StepSettings};
use crate::tolerances::MIN_CONVEYING_SINE;

/// The surface velocities of a pair.
pub(super) struct Conveyor {
    /// The first side's less the second's, in m/s along the world's axes.
    pub velocity: Vec3,
    /// Whether one is on a body that can move. A contact keeps the velocity in the world's axes, and so cannot be reused.
    pub may_turn: bool,
}

/// Whether a velocity has a part in the plane of a unit normal.
pub(super) fn runs_along(velocity: Vec3, normal: Vec3) -> bool {
    velocity.cross(normal).length() > MIN_CONVEYING_SINE * velocity.length()
}

impl ColliderEntry {
    #[inline]
    pub(super) fn is_conveyor(&self) -> bool {
        self.surface_velocity().is_some()
    }

    /// Along its body's axes, if it is a conveyor.
    #[inline]
    fn surface_velocity(&self) -> Option<Vec3> {
        Some(self.params.surface_velocity()).filter(|&velocity| velocity != Vec3::ZERO)
    }
}

impl Sim {
    /// The velocity of a collider's surface on its body, in m/s along the world's axes.
    pub fn surface_velocity(&self, collider: u32) -> Vec3 {
        self.world_surface_velocity(self.entry(collider))
    }

    fn world_surface_velocity(&self, entry: &ColliderEntry) -> Vec3 {
        entry.surface_velocity().map_or(Vec3::ZERO, |velocity| math::rotate(self.pose(entry.body()).rotation, velocity))
    }

    /// `None` if neither side is a conveyor.
    #[inline(always)]
    pub(super) fn conveyor_between(&self, entries: [&ColliderEntry; 2], settings: &StepSettings) -> Option<Conveyor> {
        let runs = [entries[0].is_conveyor(), entries[1].is_conveyor()];
        (runs[0] || runs[1]).then(|| {
            // Each is taken as it will be in the middle of the step, or a track would lag behind its turning body.
            let [first, second] = entries.map(|entry| {
                let half_turn = math::from_rotation_vector(0.5 * self.travel(entry.slot, settings).1);
                math::rotate(half_turn, self.world_surface_velocity(entry))
            });
            Conveyor { velocity: first - second, may_turn: runs[1] || entries[0].slot != WORLD }
        })
    }

    /// Whether a slot is a dynamic body with a contact that a conveyor drives.
    pub(super) fn is_conveyed(&self, slot: u32) -> bool {
        let mut cursor = Cursor(self.flat.moving_bodies[slot as usize].first_pair);
        let mut pairs = std::iter::from_fn(|| cursor.next(&self.flat.pairs.lists));
        self.motion().is_dynamic(slot)
            && pairs.any(|(pair, _)| self.flat.pairs.get(pair).flags & (CONVEYING | TOUCHING) == CONVEYING | TOUCHING)
    }
}
