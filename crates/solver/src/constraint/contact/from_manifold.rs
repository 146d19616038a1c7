//! Turns a manifold into a contact, which takes over the forces of the previous one as its warm start.
//!
//! Points are matched by their feature ids. The points without a match share the load that is left over.

use std::mem::take;

use bytemuck::Zeroable;
use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, Manifold};
use glam::Vec3;

use super::record::{ContactExtras, ContactForces, tangents};
use super::{BOUNCY, Contact, EXTRAS, PreviousContact};
use crate::body::{Bodies, WORLD};
use crate::tolerances::{LIFTED_POINT_GAP, MIN_SQUARED_PATCH_WIDTH};

/// A manifold in world axes, with its points measured from the second body's centre of mass.
pub struct ContactPatch<'a> {
    /// The solver's slots. The second is dynamic.
    pub bodies: [u32; 2],
    pub manifold: &'a Manifold,
    /// The gap at which a touch ends, in metres.
    pub release: f32,
    /// Carries the points, which lie by the second body, to where they will meet the first.
    pub first_offset: Vec3,
    pub label: u32,
    pub tag: super::ContactTag,
}

/// The combined material of two surfaces.
#[derive(Clone, Copy, Debug, Default)]
pub struct ContactSurface {
    pub friction: f32,
    pub restitution: f32,
    /// Rolling torque over normal force, in metres.
    pub rolling_arm: f32,
    /// The second body's velocity along the first that friction aims for.
    pub velocity: Vec3,
}

/// A contact that is ready to be added, or to replace another.
#[derive(Clone, Copy, Zeroable)]
pub struct NewContact {
    pub contact: Contact,
    pub(super) forces: ContactForces,
    pub(super) extras: ContactExtras,
}

impl NewContact {
    /// Is filled in place, since it is large. It takes over the forces of `previous`.
    #[inline]
    pub fn fill(
        &mut self,
        bodies: &Bodies,
        patch: &ContactPatch,
        surface: &ContactSurface,
        previous: Option<PreviousContact>,
    ) {
        let (normal, points, contact) = (patch.manifold.normal, patch.manifold.points(), &mut self.contact);
        let axes = tangents(normal);
        (contact.normal, contact.friction, contact.restitution) = (normal, surface.friction, surface.restitution);
        [contact.radius_a, contact.radius_b] = patch.manifold.rolling_radii;
        contact.offset = bodies.wrapped_offset(patch.bodies);
        contact.rotations = [bodies.rotation(patch.bodies[0]), bodies.rotation(patch.bodies[1])];
        (contact.count, contact.release) = (points.len() as f32, patch.release);
        (contact.label, contact.tag) = (patch.label, patch.tag);

        let (center, gap, weights) = if let [point] = points {
            (contact.u, contact.v) = ([0.0; 4], [0.0; 4]);
            (contact.separations, contact.features) = ([point.separation, 0.0, 0.0, 0.0], [point.feature, 0, 0, 0]);
            (point.position, point.separation, [1.0, 0.0, 0.0, 0.0])
        } else {
            contact.spread_points(points, axes)
        };
        // Each anchor lies on its own body, so that a contact made across a wide gap has the true lever arms.
        contact.anchor_b = center + normal * (0.5 * gap);
        contact.anchor_a = center_offset(bodies, patch.bodies) + (center - normal * (0.5 * gap)) + patch.first_offset;

        let surface_velocity = [axes[0].dot(surface.velocity), axes[1].dot(surface.velocity)];
        self.extras = ContactExtras { rolling_arm: surface.rolling_arm, surface_velocity, ..Zeroable::zeroed() };
        match previous {
            Some(previous) => self.inherit(previous, points, axes, weights),
            None => (contact.touching, self.forces) = (0.0, ContactForces::zeroed()),
        }
    }

    #[inline]
    fn inherit(&mut self, previous: PreviousContact, points: &[ContactPoint], axes: [Vec3; 2], weights: [f32; 4]) {
        let (old, old_forces) = (previous.contact, previous.forces);
        let (mut normal, mut resting) = ([0.0; 4], [0.0; 4]);
        let (mut unclaimed, mut unmatched) = ([old_forces.normal, old_forces.resting], weights);
        if points.len() > 1 {
            for (i, point) in points.iter().enumerate() {
                if let Some(same) = old.features[..old.count as usize].iter().position(|&same| same == point.feature) {
                    (normal[i], resting[i]) = (take(&mut unclaimed[0][same]), take(&mut unclaimed[1][same]));
                    unmatched[i] = 0.0;
                }
            }
        }
        // Features change as a body slides, but the load stays: points without a match share what is left.
        if sum(unmatched) > 0.0 {
            let shares = unclaimed.map(|left| sum(left) / sum(unmatched));
            normal = each(|i| normal[i] + shares[0] * unmatched[i]);
            resting = each(|i| resting[i] + shares[1] * unmatched[i]);
        }
        let [t1, t2] = tangents(old.normal);
        let carry = |[along_t1, along_t2, twist]: [f32; 3]| {
            let force = t1 * along_t1 + t2 * along_t2;
            [axes[0].dot(force), axes[1].dot(force), if points.len() > 1 { twist } else { 0.0 }]
        };
        let [along_t1, along_t2, twist] = carry([old_forces.tangent[0], old_forces.tangent[1], old_forces.twist]);
        let resting_friction = carry(old_forces.resting_friction);
        self.forces =
            ContactForces { normal, tangent: [along_t1, along_t2], twist, resting, resting_friction, ..*old_forces };
        self.contact.touching = old.touching;
        if self.extras.rolling_arm > 0.0 {
            self.extras.rolling_torque = previous.extras.map_or(Vec3::ZERO, |old| old.rolling_torque);
        }
    }

    #[inline]
    pub(super) fn flags(&self) -> u8 {
        let extras = self.extras.rolling_arm > 0.0 || self.extras.surface_velocity != [0.0; 2];
        (if self.contact.restitution > 0.0 { BOUNCY } else { 0 }) | (if extras { EXTRAS } else { 0 })
    }
}

/// The second body's centre from the first's. The world has no centre, and needs no lever arm.
#[inline]
fn center_offset(bodies: &Bodies, [a, b]: [u32; 2]) -> Vec3 {
    if a == WORLD { Vec3::ZERO } else { (bodies.center(b) - bodies.center(a)).as_vec3() }
}

#[inline(always)]
fn sum([a, b, c, d]: [f32; 4]) -> f32 {
    (a + b) + (c + d)
}

/// A number for each of a contact's four places, in a form that the compiler turns into one vector.
#[inline(always)]
fn each(value: impl Fn(usize) -> f32) -> [f32; 4] {
    [value(0), value(1), value(2), value(3)]
}

impl Contact {
    /// Sets the points about their weighted centre, and returns that centre, its gap, and the weights. These sum to 1
    /// and leave out lifted points, which would draw friction away from where the body stands.
    #[inline(always)]
    fn spread_points(&mut self, points: &[ContactPoint], [t1, t2]: [Vec3; 2]) -> (Vec3, f32, [f32; 4]) {
        // Places without a point repeat the last one, and weigh nothing.
        let last = points.len() - 1;
        let all = [&points[0], &points[1.min(last)], &points[2.min(last)], &points[last]];
        let (used, origin) = (each(|i| f32::from(u8::from(i <= last))), all[0].position);
        let (gaps, offsets) = (
            each(|i| all[i].separation),
            [Vec3::ZERO, all[1].position - origin, all[2].position - origin, all[3].position - origin],
        );
        let (x, y, z) = (each(|i| offsets[i].x), each(|i| offsets[i].y), each(|i| offsets[i].z));
        let (u, v) =
            (each(|i| x[i] * t2.x + y[i] * t2.y + z[i] * t2.z), each(|i| -(x[i] * t1.x + y[i] * t1.y + z[i] * t1.z)));
        let squares = each(|i| u[i] * u[i] + v[i] * v[i]);
        let width = squares[1].at_least(squares[2]).at_least(squares[3].at_least(MIN_SQUARED_PATCH_WIDTH)).sqrt();
        let deepest = gaps[0].at_most(gaps[1]).at_most(gaps[2].at_most(gaps[3]));
        let fade = LIFTED_POINT_GAP * width;
        let raw = each(|i| (2.0 * fade - (gaps[i] - deepest)).at_least(0.0).at_most(fade) * used[i]);
        let total = sum(raw);
        let weights = each(|i| raw[i] / total);
        let mean = |values: [f32; 4]| sum(each(|i| values[i] * weights[i]));
        let (middle_u, middle_v) = (mean(u), mean(v));
        (self.u, self.v) = (each(|i| (u[i] - middle_u) * used[i]), each(|i| (v[i] - middle_v) * used[i]));
        (self.separations, self.features) = (gaps, [all[0].feature, all[1].feature, all[2].feature, all[3].feature]);
        (origin + Vec3::new(mean(x), mean(y), mean(z)), mean(gaps), weights)
    }
}
