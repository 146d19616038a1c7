//! All that moves a character apart from its wish: its ground, its momentum, and the dynamic bodies that shove it.

use drystone_geom::math::{self, Bounded};
use glam::{DVec3, Quat, Vec3};

use super::motion::clip_to_planes;
use super::proxy::{Shove, capped};
use super::settings::twist;
use super::surroundings::{ObstacleContact, ObstacleContacts};
use super::{Character, Ground};
use crate::handle::Handle;
use crate::sim::Sim;
use crate::state::State;
use crate::tolerances::{MIN_KNOCKBACK, SAME_SURFACE_COSINE};

/// How one step carries a character. Displacements are in metres.
#[derive(Clone, Copy, Default)]
pub(super) struct Carry {
    /// The displacement of the body under it, and that body.
    pub platform: Option<(Vec3, u32)>,
    /// How far that body turned about `up`, in radians.
    pub turn: f32,
    /// The displacement that it makes together with other bodies, which may already have passed where it starts.
    pub drift: Vec3,
    /// The displacement that it makes on its own through the air.
    pub flight: Vec3,
    /// Its momentum and knockback at the end, unless it is blocked.
    pub momentum: Vec3,
    pub knockback: Vec3,
    /// Whether it is thrown off the ground.
    pub lifts_off: bool,
}

impl Carry {
    /// All but its flight.
    pub fn displacement(&self) -> Vec3 {
        self.platform.map_or(Vec3::ZERO, |(displacement, _)| displacement) + self.drift
    }
}

/// How far the last step moved the point of a body that started at `point`, and how it turned the body.
pub(super) fn last_move(sim: &Sim, body: u32, point: DVec3) -> Option<(Vec3, Quat)> {
    let (before, now) = (sim.previous_pose(body), sim.pose(body));
    (before != now).then(|| {
        let turn = math::normalize(math::compose(now.rotation, before.rotation.conjugate()));
        let turn = if now.rotation == before.rotation { Quat::IDENTITY } else { turn };
        ((now.position + math::rotate_f64(turn, point - before.position) - point).as_vec3(), turn)
    })
}

impl State {
    /// In m/s².
    pub(super) fn gravity_on(&self, character: &Character) -> f32 {
        self.settings.gravity.length() * character.tuning.gravity_scale
    }

    /// The enabled body that a character stands on, or the moving one that it has jumped from.
    pub(super) fn carrier(&self, index: usize) -> Option<u32> {
        let character = &self.systems.characters[index];
        let handle = character.ground.as_ref().map(|ground| ground.contact.body).or(character.carrier)?;
        self.bodies.find(handle).filter(|&body| self.bodies[body].is_enabled() && handle != character.body)
    }

    /// The point under a character that is level with its ground.
    pub(super) fn foot(&self, index: usize, ground: &Ground) -> DVec3 {
        let character = &self.systems.characters[index];
        self.sim.pose(character.body.slot()).position + (character.tuning.up * ground.level).as_dvec3()
    }

    /// The velocity of the surface under a character's foot.
    pub(super) fn ground_velocity(&self, index: usize, ground: &Ground) -> Vec3 {
        let of_body = |body| self.point_velocity(body, self.foot(index, ground));
        self.carrier(index).map_or(Vec3::ZERO, of_body) + self.belt_velocity(ground)
    }

    /// The velocity at which a conveyor's surface runs under a character.
    fn belt_velocity(&self, ground: &Ground) -> Vec3 {
        let collider = self.colliders.find(ground.contact.collider).filter(|&slot| self.is_collider_active(slot));
        let velocity = collider.map_or(Vec3::ZERO, |slot| self.sim.surface_velocity(slot));
        velocity - ground.normal * velocity.dot(ground.normal)
    }

    /// How the step that the bodies have just taken carries a character, which was at `start`.
    pub(super) fn carry(&self, index: usize, start: DVec3, shove: Option<Shove>) -> Carry {
        let (character, seconds) = (&self.systems.characters[index], self.settings.time_step);
        let (tuning, gravity) = (&character.tuning, self.gravity_on(character));
        let Some(ground) = &character.ground else { return self.carry_in_air(index, start, shove) };

        let mut carry = Carry::default();
        let foot = start + (tuning.up * ground.level).as_dvec3();
        if let Some(carrier) = self.carrier(index)
            && let Some((displacement, turn)) = last_move(&self.sim, carrier, foot)
        {
            (carry.platform, carry.turn) = (Some((displacement, carrier)), twist(turn, tuning.up));
        }
        let (platform, belt) = (carry.platform.map_or(Vec3::ZERO, |platform| platform.0), self.belt_velocity(ground));
        carry.drift = belt * seconds;

        if let Some(Shove { displacement, velocity, slip, change, may_lift }) = shove {
            // Ground that drops away has thrown nothing, and a hop that is lower than the skin is none.
            let lift = slip.dot(ground.normal).at_most(change.dot(ground.normal));
            if may_lift && lift > MIN_KNOCKBACK && lift * lift > 2.0 * gravity * tuning.skin {
                let (momentum, knockback) = (velocity, tuning.level(slip));
                return Carry { drift: displacement, momentum, knockback, lifts_off: true, ..Carry::default() };
            }
            let knockback = tuning.level(slip - ground.normal * slip.dot(ground.normal));
            carry.knockback = if knockback.length() > MIN_KNOCKBACK { knockback } else { Vec3::ZERO };
            if carry.knockback != Vec3::ZERO || character.knockback != Vec3::ZERO {
                carry.drift = tuning.level(displacement - platform);
            }
        } else if character.knockback != Vec3::ZERO {
            let speed = character.knockback.length() - tuning.traction * gravity * seconds;
            carry.knockback = capped(character.knockback, speed.at_least(0.0).at_most(self.settings.maximum_speed));
            carry.drift += character.knockback.midpoint(carry.knockback) * seconds;
        }
        Carry { momentum: platform / seconds + belt + carry.knockback, ..carry }
    }

    fn carry_in_air(&self, index: usize, start: DVec3, shove: Option<Shove>) -> Carry {
        let character = &self.systems.characters[index];
        let (tuning, seconds, knockback) = (&character.tuning, self.settings.time_step, character.knockback);
        let fallen = character.momentum - tuning.up * (self.gravity_on(character) * seconds);
        let momentum = fallen.clamp_length_max(self.settings.maximum_speed);
        if let Some(Shove { displacement, change, .. }) = shove {
            let (momentum, knockback) = (momentum + change, knockback + tuning.level(change));
            return Carry { drift: displacement, momentum, knockback, ..Carry::default() };
        }
        let flight = character.momentum.midpoint(momentum) * seconds;
        let is_among_bodies = character.carrier.is_some() || knockback != Vec3::ZERO;
        let mut drift = if is_among_bodies { tuning.level(flight) } else { Vec3::ZERO };
        if let Some((travel, _)) = self.carrier(index).and_then(|carrier| last_move(&self.sim, carrier, start)) {
            // In a lift, only the rest of its rise or fall takes it toward the ceiling or the floor.
            let rise = flight.dot(tuning.up);
            drift += tuning.up * travel.dot(tuning.up).at_least(rise.at_most(0.0)).at_most(rise.at_least(0.0));
        }
        Carry { drift, flight: flight - drift, momentum, knockback, ..Carry::default() }
    }

    /// Gives a character the momentum that it has after its move. `stood_on` is the body that it started on.
    pub(super) fn keep_momentum(&mut self, index: usize, carry: &Carry, stood_on: Option<u32>, met: &ObstacleContacts) {
        let (character, seconds) = (&self.systems.characters[index], self.settings.time_step);
        let (tuning, mut momentum, mut knockback) = (character.tuning, carry.momentum, carry.knockback);
        if stood_on.is_none() {
            momentum = deflected(momentum, tuning.up, met, seconds);
        } else if knockback != Vec3::ZERO {
            let ground_velocity = momentum - knockback;
            let left = deflected(momentum, tuning.up, met, seconds) - ground_velocity;
            knockback = left.clamp_length_max(knockback.length());
            momentum = ground_velocity + knockback;
        }
        if let Some(ground) = character.ground.filter(|ground| Some(ground.contact.body.slot()) != stood_on) {
            // One that was thrown skids on. Any other gets its footing at once.
            let ground_velocity = self.ground_velocity(index, &ground);
            if knockback != Vec3::ZERO {
                knockback = tuning.level(momentum - ground_velocity);
            }
            momentum = ground_velocity + knockback;
        }
        let moves = |body: &crate::BodyHandle| momentum != knockback || self.bodies[body.slot()].is_dynamic();
        let carrier = character.ground.map_or(character.carrier, |ground| Some(ground.contact.body).filter(moves));
        let character = &mut self.systems.characters[index];
        (character.momentum, character.knockback, character.carrier) = (momentum, knockback, carrier);
    }
}

/// A character's momentum after these collisions. A fall goes on along a slope, and a ceiling ends a jump. A wall takes
/// only the speed that it does not recede at.
fn deflected(momentum: Vec3, up: Vec3, blockers: &ObstacleContacts, seconds: f32) -> Vec3 {
    blockers.iter().fold(momentum, |momentum, &ObstacleContact { normal, source, .. }| {
        let (rise, tilt) = (momentum.dot(up), normal.dot(up));
        let mut level = momentum - up * rise;
        if tilt.abs() < SAME_SURFACE_COSINE {
            let wall = (normal - up * tilt).normalize_or_zero();
            let receding = wall * (source.travel.dot(wall) / seconds).at_most(0.0);
            level = receding + clip_to_planes(level - receding, &[wall]);
        }
        level + up * if rise > 0.0 && tilt < 0.0 { rise * (1.0 - tilt * tilt) } else { rise }
    })
}
