//! Finds the ground under each wheel, and the directions of its rows.
//!
//! The suspension's length `l` is what puts the wheel on the ground. For the ground's normal `n` and the chassis's up `u`,
//! moving the chassis by `d` changes it by `g · d`, with `g = n / (n · u)`. That is the suspension's Jacobian. The wheel also
//! rides up and down, so along a tangent `t` it slips by `(t − g (t · u)) · d`.
//!
//! A fast wheel passes a whole kerb within a step, so the normal at any one place says little. It is therefore cast from
//! where it will be after the step, and `g` is corrected so that it leads from the present length to that one (a secant
//! update). The length then never jumps, which would put energy into the spring from nowhere.
//!
//! Only a slope that goes on, with the same rise before and after the step, drives a wheel into its stop. At a kerb that is
//! higher than the suspension can take, the tyre yields and the spring lifts the chassis. A rigid stop would throw it.

use drystone_broadphase::{Activities, ProxyFilter};
use drystone_geom::math::{self, Bounded};
use drystone_geom::{Aabb, Transform};
use drystone_shapes::query::{self, WheelCast, WheelHit};
use drystone_solver::{WORLD, WheelContact};
use glam::{DVec3, Mat3, Vec2, Vec3};

use super::{Below, Vehicle, WheelDesc};
use crate::body::BodyRecord;
use crate::collider::ColliderRecord;
use crate::handle::Handle;
use crate::sim::{BodyMotion, Sim};
use crate::state::Slots;
use crate::tolerances::{
    LEAST_GROUND_COSINE, MAX_COEFFICIENT, MAX_GROUND_SLOPE, MAX_WHEEL_CLIMB, MAX_WHEEL_RISE, SECANT_TRAVEL,
    WHEEL_CAST_MARGIN, WHEEL_RECOVERY_RATE,
};
use crate::{BodyHandle, ColliderHandle, Settings};

/// All that casting reads of a world.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub settings: &'a Settings,
    pub bodies: &'a Slots<BodyHandle, BodyRecord>,
    pub colliders: &'a Slots<ColliderHandle, ColliderRecord>,
    pub sim: &'a Sim,
}

/// A collider that may be under a wheel.
pub(super) struct Candidate {
    collider: u32,
    /// Its body's.
    motion: BodyMotion,
    /// These turn vectors to its own axes: from the world's, and from the chassis's at the end of the step.
    from_world: Mat3,
    from_chassis: Mat3,
    /// Its origin, from the chassis's centre of mass.
    origin: DVec3,
}

impl Candidate {
    pub fn is_moving(&self) -> bool {
        self.motion.linear != Vec3::ZERO || self.motion.angular != Vec3::ZERO
    }
}

/// The ground under a wheel, for one step.
pub(super) struct Footprint {
    pub below: Below,
    pub contact: WheelContact,
    /// At the start of the step.
    pub length: f32,
    pub rolling_resistance: f32,
}

/// A chassis on its way through a step.
pub(super) struct Caster<'a> {
    around: Surroundings<'a>,
    chassis: BodyMotion,
    seconds: f32,
    /// Its axes in the middle of the step, and at its end.
    middle: Mat3,
    end: Mat3,
}

/// A wheel's axes, from the chassis's and the sine and cosine of its steering angle.
#[inline]
pub(super) fn steer(axes: &Mat3, heading: Vec2) -> Mat3 {
    let (x, z) = (axes.x_axis, axes.z_axis);
    Mat3::from_cols(x * heading.y - z * heading.x, axes.y_axis, x * heading.x + z * heading.y)
}

impl<'a> Caster<'a> {
    pub fn new(around: Surroundings<'a>, chassis: BodyMotion, seconds: f32) -> Self {
        let [middle, end] = [0.5 * seconds, seconds].map(|time| math::rotation_matrix(chassis.rotation_after(time)));
        Self { around, chassis, seconds, middle, end }
    }

    /// Lists the colliders that the chassis could collide with, and that its wheels can reach in this step.
    pub fn find_candidates(&self, vehicle: &Vehicle, among: Activities, candidates: &mut Vec<Candidate>) {
        let (Self { chassis, around: Surroundings { sim, bodies, .. }, .. }, body) = (self, vehicle.chassis.slot());
        let of_wheel = |wheel: &WheelDesc| {
            let (center, half) = (wheel.position - chassis.local_center, wheel.radius + 0.5 * wheel.tread_width());
            let drop = wheel.radius * (1.0 + WHEEL_CAST_MARGIN) + wheel.travel()[1];
            Aabb::new(center - Vec3::new(half, drop, half), center + Vec3::new(half, wheel.radius, half))
        };
        let own = vehicle.desc.wheels.iter().fold(Aabb::EMPTY, |all, wheel| all.union(&of_wheel(wheel)));
        // A ground that moves along with the chassis is under the box from before the step.
        let bounds =
            own.transformed(&Transform { basis: self.end, origin: Vec3::ZERO }).swept(chassis.linear * self.seconds);
        let setup = &bodies[body].setup;
        let filter = ProxyFilter {
            layers: setup.layers,
            collides_with: setup.collides_with,
            ignores: setup.ignores,
            group: setup.group,
            owner: body,
        };
        candidates.clear();
        sim.broad_phase().for_each_overlap(&bounds.translated_f64(chassis.center), among, |collider| {
            let (params, other) = (sim.collider(collider), sim.collider(collider).filter.owner);
            if filter.accepts(&params.filter)
                && !params.sensor
                && !sim.are_excluded(body, other)
                && !sim.is_passenger_of(other, body)
            {
                let pose = sim.collider_pose(collider);
                let from_world = math::rotation_matrix(pose.rotation).transpose();
                candidates.push(Candidate {
                    collider,
                    motion: sim.body_motion(other),
                    from_world,
                    from_chassis: from_world * self.end,
                    origin: pose.position - chassis.center,
                });
            }
        });
        candidates.sort_unstable_by_key(|candidate| candidate.collider);
    }

    /// From the ground's centre of mass to the chassis's, in the middle of the step. Taken at its start, a turning ground would
    /// carry a wheel along a tangent, and so outward.
    fn between(&self, ground: &BodyMotion) -> Vec3 {
        (self.chassis.center - ground.center).as_vec3() + (self.chassis.linear - ground.linear) * (0.5 * self.seconds)
    }

    /// The velocity of the ground's point at `arm` from the chassis's centre of mass.
    fn ground_velocity(&self, ground: &BodyMotion, arm: Vec3) -> Vec3 {
        if ground.slot == WORLD { Vec3::ZERO } else { ground.velocity_at(self.between(ground) + arm) }
    }

    /// `last` has the suspension's length now, and the ground's normal there. It is `None` for a chassis that has just been
    /// put where it is.
    pub fn cast(
        &self,
        wheel: &WheelDesc,
        heading: Vec2,
        last: Option<(f32, Option<Vec3>)>,
        candidates: &[Candidate],
    ) -> Option<Footprint> {
        let (center, [shortest, longest]) = (wheel.position - self.chassis.local_center, wheel.travel());
        let (now, arm) = (self.middle * center, self.end * center);
        let mut cast = WheelCast {
            radius: wheel.radius,
            half_width: 0.5 * wheel.tread_width(),
            range: [0.0, longest + WHEEL_CAST_MARGIN * wheel.radius],
            least_cosine: LEAST_GROUND_COSINE,
        };
        let mut first = None;
        for candidate in candidates {
            let shift = (self.chassis.linear - self.ground_velocity(&candidate.motion, now)) * self.seconds;
            let climb = MAX_WHEEL_RISE * wheel.radius
                + (-shift.dot(self.end.y_axis)).at_least(0.0)
                + MAX_WHEEL_CLIMB * shift.length();
            cast.range[0] = last.map_or(shortest, |last| last.0).at_most(0.0) - climb;
            let origin = candidate.from_world * ((arm + shift).as_dvec3() - candidate.origin).as_vec3();
            let place = Transform { basis: steer(&candidate.from_chassis, heading), origin };
            if let Some(hit) = query::cast_wheel(&self.around.sim.collider(candidate.collider).shape, &place, &cast) {
                (cast.range[1], first) = (hit.distance, Some((candidate, hit)));
            }
        }
        let (candidate, hit) = first?;

        let (axes, normal) = (steer(&self.middle, heading), steer(&self.end, heading) * hit.normal);
        let (up, axle) = (axes.y_axis, axes.x_axis);
        let arm = now + axes * hit.point(wheel.radius) - up * hit.distance.at_least(shortest);
        let carrying = self.ground_velocity(&candidate.motion, arm);
        let shift = (self.chassis.velocity_at(arm) - carrying) * self.seconds;
        let gradient_of = |normal: Vec3| normal / normal.dot(up).at_least(LEAST_GROUND_COSINE);
        let mut gradient = gradient_of(normal);
        let mut length = (hit.distance - gradient.dot(shift)).at_least(shortest);
        if let Some((last, last_normal)) = last {
            let (level, least) = (shift - up * shift.dot(up), SECANT_TRAVEL * wheel.radius);
            let sloped = last + gradient.dot(shift).at_least(last_normal.map_or(up, gradient_of).dot(shift));
            let missed = hit.distance.at_least(sloped.at_most(shortest)) - last - gradient.dot(shift);
            let slope = gradient - up * gradient.dot(up) + level * (missed / (level.length_squared() + least * least));
            gradient = up + slope.clamp_length_max(MAX_GROUND_SLOPE);
            // What is still missed is a true jump. The wheel drops at once, but rises slowly, and not past its stop.
            let highest = (last - WHEEL_RECOVERY_RATE * wheel.radius * self.seconds).at_least(shortest.at_most(last));
            length = (hit.distance - gradient.dot(shift)).at_least(highest);
        }
        let (plane, along) = (gradient.normalize(), axle.cross(gradient).normalize());
        let tangents = [along, plane.cross(along)];
        let [ahead, aside] = tangents.map(|tangent| tangent - gradient * tangent.dot(up));

        let (belt, ground) = (self.around.sim.surface_velocity(candidate.collider), &candidate.motion);
        let mut contact = WheelContact {
            ground: WORLD,
            arms: [arm, Vec3::ZERO],
            axes: [gradient, ahead, aside],
            carried: Vec3::new(0.0, belt.dot(tangents[0]), belt.dot(tangents[1])),
        };
        if ground.is_dynamic {
            (contact.ground, contact.arms[1]) = (ground.slot, self.between(ground) + arm);
        } else {
            contact.carried += Vec3::from_array(contact.axes.map(|axis| axis.dot(carrying)));
        }
        let (below, rolling_resistance) = self.surface(wheel, candidate, &hit, normal);
        Some(Footprint { below, contact, length, rolling_resistance })
    }

    /// What the wheel has found, and its rolling resistance there.
    fn surface(&self, wheel: &WheelDesc, candidate: &Candidate, hit: &WheelHit, normal: Vec3) -> (Below, f32) {
        let Surroundings { settings, bodies, colliders, sim } = self.around;
        let params = sim.collider(candidate.collider);
        let of_material = hit.material.and_then(|index| params.shape.part_material(hit.part, index)?.friction);
        let theirs = of_material.or(params.surface.friction).unwrap_or(settings.friction);
        let rule = settings.friction_combine.unless(params.surface.friction_rule, None);
        let below = Below {
            body: bodies.handle(params.filter.owner),
            collider: colliders.handle(candidate.collider),
            sub_shape: params.shape.sub_shape_of(hit.part).unwrap_or_default(),
            material: hit.material,
            normal,
            friction: rule.apply(wheel.tyre.friction, theirs).at_most(MAX_COEFFICIENT),
            can_move: candidate.motion.slot != WORLD,
        };
        let resistance = params.surface.rolling_resistance.unwrap_or(settings.rolling_resistance);
        (below, wheel.tyre.rolling_resistance.at_least(resistance).at_most(MAX_COEFFICIENT))
    }
}
