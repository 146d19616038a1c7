//! Moving characters in a world. They move after the bodies, so they see where platforms and doors have got to.

use drystone_geom::math::{self, Bounded};
use drystone_geom::{Pose, Transform};
use drystone_shapes::query::as_convex;
use glam::{DVec3, Quat, Vec3};

use super::desc::twist;
use super::motion::{CharacterMove, clip_to_planes};
use super::surroundings::{CharacterShape, ObstacleContact, ObstacleContacts, Scratch, Surroundings};
use super::{Character, CharacterContact, Ground};
use crate::desc::check::MAX_COORDINATE;
use crate::handle::Handle;
use crate::sim::{Mobility, Sim, WorldPose};
use crate::state::State;
use crate::tolerances::{MAX_MOVE_SIZES, MAX_WEIGHT_FACTOR, MIN_WAKING_MOVE, MOTION_ROUNDING, SAME_SURFACE_COSINE};

const MOST_PARTS: f32 = 256.0;

/// What one part of a move is asked to do.
#[derive(Clone, Copy, Default)]
struct MoveRequest {
    motion: Vec3,
    /// The motion of the ground under it, and that body.
    carry: Option<(Vec3, u32)>,
    /// Whether it only looks at what it touches.
    stays: bool,
}

impl State {
    pub(super) fn step_character(&mut self, index: usize, scratch: &mut Scratch) {
        if !self.can_move(index) {
            return self.systems.characters[index].reset_motion();
        }
        let (character, seconds) = (&self.systems.characters[index], self.settings.time_step);
        let (body, up) = (character.body.slot(), character.tuning.up);
        let (mut pose, gravity) =
            (self.sim.pose(body), self.settings.gravity.length() * character.tuning.gravity_scale);
        let wish = if gravity > 0.0 { character.wish - up * character.wish.dot(up) } else { character.wish };

        let (mut momentum, mut request) =
            (Vec3::ZERO, MoveRequest { motion: wish * seconds, ..MoveRequest::default() });
        let ground = character.ground.as_ref().map(|ground| ground.contact.body);
        if let Some(carrier) =
            ground.and_then(|ground| self.bodies.find(ground)).filter(|&ground| self.bodies[ground].is_enabled())
        {
            let (before, now) = (self.sim.previous_pose(carrier), self.sim.pose(carrier));
            if before != now {
                let foot =
                    pose.position + (up * character.ground.as_ref().map_or(0.0, |ground| ground.level)).as_dvec3();
                let turn = math::normalize(math::compose(now.rotation, before.rotation.conjugate()));
                let turn = if now.rotation == before.rotation { Quat::IDENTITY } else { turn };
                let carry = (now.position + math::rotate_f64(turn, foot - before.position) - foot).as_vec3();
                (momentum, request.carry) = (carry / seconds, Some((carry, carrier)));
                if turn != Quat::IDENTITY {
                    pose.rotation =
                        math::normalize(math::compose(math::from_rotation_vector(up * twist(turn, up)), pose.rotation));
                }
            }
        } else if ground.is_none() {
            momentum = (character.momentum - up * (gravity * seconds)).clamp_length_max(self.settings.maximum_speed);
            request.motion += character.momentum.midpoint(momentum) * seconds;
        }
        let farthest = Vec3::splat(MAX_COORDINATE as f32);
        request.motion =
            request.motion.clamp(-farthest, farthest).clamp_length_max(self.settings.maximum_speed * seconds);

        let start = pose.position;
        let (end, blockers) = self.move_character(index, pose, request, scratch);
        let character = &mut self.systems.characters[index];
        character.velocity = (end.position - start).as_vec3() / seconds;
        character.momentum = match (ground, &character.ground) {
            (None, Some(_)) => Vec3::ZERO,
            (None, None) => deflected(momentum, up, &blockers),
            (Some(_), _) => momentum,
        };
        // A sleeper has not felt its weight yet.
        if let Some(landed_on) =
            character.ground.filter(|now| Some(now.contact.body) != ground).map(|now| now.contact.body.slot())
            && self.sim.mobility_of(landed_on) == Mobility::Dynamic
        {
            self.sim.wake(landed_on);
        }
        self.act_on_bodies(index, start, &blockers, request.motion / seconds, gravity);
    }

    /// Whether the character's body is as the controller needs it.
    pub(super) fn can_move(&self, index: usize) -> bool {
        let Character { body, collider, .. } = self.systems.characters[index];
        let has_collider =
            |slot: u32| self.colliders[slot].setup.enabled && as_convex(&self.colliders[slot].fitted).is_some();
        self.bodies[body.slot()].is_enabled()
            && self.sim.mobility_of(body.slot()) == Mobility::Kinematic
            && self.colliders.find(collider).is_some_and(has_collider)
    }

    /// Moves a character at once. With no displacement, it only finds what it touches and stands on.
    pub(super) fn displace_character(&mut self, index: usize, displacement: Option<Vec3>, scratch: &mut Scratch) {
        if !self.can_move(index) {
            return self.systems.characters[index].reset_motion();
        }
        let (pose, was_grounded) = (
            self.sim.pose(self.systems.characters[index].body.slot()),
            self.systems.characters[index].ground.is_some(),
        );
        let request =
            MoveRequest { motion: displacement.unwrap_or_default(), carry: None, stays: displacement.is_none() };
        let (_, blockers) = self.move_character(index, pose, request, scratch);
        let character = &mut self.systems.characters[index];
        if character.ground.is_some() && !was_grounded {
            character.momentum = Vec3::ZERO;
        }
        let velocity = request.motion / self.settings.time_step;
        if velocity.is_finite() {
            self.act_on_bodies(index, pose.position, &blockers, velocity, 0.0);
        }
    }

    /// Returns where it ends, and what blocked it, measured from where it started.
    fn move_character(
        &mut self,
        index: usize,
        start: WorldPose,
        mut request: MoveRequest,
        scratch: &mut Scratch,
    ) -> (WorldPose, ObstacleContacts) {
        let Character { body, collider, .. } = self.systems.characters[index];
        let size = self.sim.collider(collider.slot()).shape.bounds().size().max_element();
        let parts = libm::ceilf(request.motion.length() / (MAX_MOVE_SIZES * size)).at_least(1.0).at_most(MOST_PARTS);
        request.motion /= parts;
        let (mut pose, mut blockers) = (start, ObstacleContacts::new());
        self.systems.characters[index].contacts.clear();
        for part in 1..=parts as u32 {
            let from = pose.position;
            let met = self.move_once(index, &mut pose, request, part == parts as u32, scratch);
            let shift = (from - start.position).as_vec3();
            for contact in met {
                if !blockers.iter().any(|other| {
                    other.source.body == contact.source.body && other.normal.dot(contact.normal) > SAME_SURFACE_COSINE
                }) {
                    blockers.push(ObstacleContact { point: contact.point + shift, ..contact });
                }
            }
            request.carry = None;
        }
        if pose != self.sim.pose(body.slot()) {
            let disturbs = request.motion != Vec3::ZERO || pose.position.distance(start.position) > MIN_WAKING_MOVE;
            self.sim.move_kinematic(body.slot(), pose, disturbs, &self.settings.for_step());
        }
        (pose, blockers)
    }

    fn move_once(
        &mut self,
        index: usize,
        pose: &mut WorldPose,
        request: MoveRequest,
        is_last: bool,
        scratch: &mut Scratch,
    ) -> ObstacleContacts {
        let Self { systems, sim, bodies, colliders, .. } = self;
        let character = &mut systems.characters[index];
        let (origin, up) = (pose.position, character.tuning.up);
        let Some(around) = surroundings(sim, character, None, *pose, scratch) else { return ObstacleContacts::new() };
        let mut walker = CharacterMove::new(around, &character.tuning);
        if request.stays {
            walker.ground = walker.support(character.ground.as_ref().map(|ground| ground.level));
        } else {
            let carry = request.carry.map_or(Vec3::ZERO, |(carry, _)| carry);
            walker.look_ahead(carry, request.motion, character.ground.is_some());
            if let Some((carry, carrier)) = request.carry {
                walker.slide(carry, Some(carrier));
            }
            walker.depenetrate();
            let start_ground =
                character.ground.as_ref().map(|ground| (ground.normal, ground.level + walker.at.dot(up)));
            let rise = request.motion.dot(up);
            // A level motion may rise by a rounding error when `up` is aslant.
            let rise = if rise.abs() <= MOTION_ROUNDING * request.motion.length() { 0.0 } else { rise };
            walker.travel(request.motion - up * rise, rise, start_ground);
        }
        pose.position =
            (origin + walker.at.as_dvec3()).clamp(DVec3::splat(-MAX_COORDINATE), DVec3::splat(MAX_COORDINATE));

        let report = |&ObstacleContact { normal, point, source, .. }: &ObstacleContact| CharacterContact {
            body: bodies.handle(source.body),
            collider: colliders.handle(source.collider),
            sub_shape: sim.collider(source.collider).shape.sub_shape_of(source.part).unwrap_or_default(),
            triangle: source.triangle,
            material: source.material,
            point: (origin + point.as_dvec3()).as_vec3(),
            point_f64: origin + point.as_dvec3(),
            normal,
        };
        character.ground = walker.ground.map(|ground| Ground {
            contact: report(&ground.contact),
            normal: ground.normal,
            level: ground.level - walker.at.dot(up),
        });
        let touching = if is_last { walker.around.contacts(walker.at) } else { ObstacleContacts::new() };
        for contact in touching.iter().chain(&walker.blockers) {
            let is_listed = |other: &CharacterContact| {
                other.collider.slot() == contact.source.collider
                    && other.normal.dot(contact.normal) > SAME_SURFACE_COSINE
            };
            if !character.contacts.iter().any(is_listed) {
                character.contacts.push(report(contact));
            }
        }
        walker.blockers
    }

    /// Pushes what blocked a character that wanted to move at `velocity`, and weighs on what it stands on.
    fn act_on_bodies(
        &mut self,
        index: usize,
        origin: DVec3,
        blockers: &ObstacleContacts,
        velocity: Vec3,
        gravity: f32,
    ) {
        let (Character { tuning, ground, .. }, sim) = (&self.systems.characters[index], &mut self.sim);
        let mut budget = tuning.push_force * self.settings.time_step;
        for contact in blockers.iter().filter(|contact| contact.source.mobility == Mobility::Dynamic) {
            let (body, point) = (contact.source.body, origin + contact.point.as_dvec3());
            // A round foot would press low things into the floor.
            let way = tuning.up * contact.normal.dot(tuning.up).at_least(0.0) - contact.normal;
            let (way, arm) = (way.normalize_or_zero(), (point - sim.center_of_mass(body)).as_vec3());
            let (linear, angular) = sim.velocity(body);
            let lag = (velocity - linear - angular.cross(arm)).dot(way);
            let impulse = (lag / sim.inverse_mass_at(body, arm, way)).at_least(0.0).at_most(budget);
            if impulse > 0.0 && impulse.is_finite() {
                budget -= impulse;
                sim.apply_impulse(body, way * impulse, arm.cross(way * impulse));
            }
        }
        if let Some(Ground { contact, .. }) = ground.as_ref().filter(|_| gravity > 0.0 && tuning.mass > 0.0) {
            let body = contact.body.slot();
            if sim.mobility_of(body) == Mobility::Dynamic {
                let arm = (contact.point_f64 - sim.center_of_mass(body)).as_vec3();
                let mass = (MAX_WEIGHT_FACTOR / sim.inverse_mass_at(body, arm, tuning.up)).at_most(tuning.mass);
                let weight = tuning.up * -(mass * gravity).at_most(1e18);
                sim.apply_resting_force(body, weight, arm.cross(weight));
            }
        }
    }
}

/// What is around a character at a pose, if it is convex. `shape` stands in for its own.
pub(super) fn surroundings<'a>(
    sim: &'a Sim,
    character: &Character,
    shape: Option<&'a crate::Shape>,
    pose: WorldPose,
    scratch: &'a mut Scratch,
) -> Option<Surroundings<'a>> {
    let collider = sim.collider(character.collider.slot());
    let (convex, within) = as_convex(shape.unwrap_or(&collider.shape))?;
    let place = Transform::from(Pose::new(Vec3::ZERO, pose.rotation) * collider.pose) * within;
    Some(Surroundings::new(
        sim,
        CharacterShape::new(convex, place),
        pose.position,
        collider.filter,
        character.tuning.skin,
        scratch,
    ))
}

/// The momentum of a character in the air after these collisions. A fall goes on along a slope, and a ceiling ends a jump.
fn deflected(momentum: Vec3, up: Vec3, blockers: &ObstacleContacts) -> Vec3 {
    blockers.iter().fold(momentum, |momentum, &ObstacleContact { normal, .. }| {
        let (rise, tilt) = (momentum.dot(up), normal.dot(up));
        let level = clip_to_planes(
            momentum - up * rise,
            &[(normal - up * tilt).normalize_or_zero()][..usize::from(tilt.abs() < SAME_SURFACE_COSINE)],
        );
        level + up * if rise > 0.0 && tilt < 0.0 { rise * (1.0 - tilt * tilt) } else { rise }
    })
}
