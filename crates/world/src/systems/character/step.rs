//! Moving characters in a world. They move after the bodies, so they see where platforms and doors have got to.

use drystone_geom::math::{self, Bounded};
use glam::{DVec3, Vec3};

use super::carry::Carry;
use super::motion::CharacterMove;
use super::surroundings::{ObstacleContact, ObstacleContacts, Scratch};
use super::touches::BeforeMove;
use super::{Character, CharacterContact, Ground};
use crate::desc::check::MAX_COORDINATE;
use crate::handle::Handle;
use crate::sim::WorldPose;
use crate::state::State;
use crate::tolerances::{MAX_MOVE_SIZES, MIN_WAKING_MOVE, MOTION_ROUNDING, SAME_SURFACE_COSINE};

const MOST_PARTS: f32 = 256.0;

/// What one part of a move is asked to do.
#[derive(Clone, Copy, Default)]
struct MoveRequest {
    motion: Vec3,
    /// What comes before that motion.
    carry: Carry,
    /// Whether it only looks at what it touches.
    stays: bool,
}

impl State {
    pub(super) fn step_character(&mut self, index: usize, scratch: &mut Scratch) {
        if !self.can_move(index) {
            return self.systems.characters[index].reset_motion();
        }
        let (start, shove) = self.take_back_proxy(index, scratch.proxies[index]);
        let (carry, seconds) = (self.carry(index, start.position, shove), self.settings.time_step);
        let character = &self.systems.characters[index];
        let (up, wish) = (character.tuning.up, character.effective_wish(self.gravity_on(character)));
        let farthest = Vec3::splat(MAX_COORDINATE as f32);
        let capped =
            |motion: Vec3| motion.clamp(-farthest, farthest).clamp_length_max(self.settings.maximum_speed * seconds);
        let motion = capped(wish * seconds + carry.flight);
        let request = MoveRequest { motion, carry: Carry { drift: capped(carry.drift), ..carry }, stays: false };
        let mut pose = start;
        if carry.turn != 0.0 {
            pose.rotation = math::normalize(math::compose(math::from_rotation_vector(up * carry.turn), pose.rotation));
        }

        let before = BeforeMove::of(character);
        let ground = &mut self.systems.characters[index].ground;
        ground.take_if(|_| carry.lifts_off);
        let stood_on = ground.map(|ground| ground.contact.body.slot());
        let (end, blockers) = self.move_character(index, pose, request, scratch);
        let character = &mut self.systems.characters[index];
        character.velocity = (end.position - start.position).as_vec3() / seconds;
        character.turn_rate = carry.turn / seconds;
        character.velocity_gain = shove.map_or(Vec3::ZERO, |shove| shove.velocity - carry.displacement() / seconds);
        self.keep_momentum(index, &carry, stood_on, &blockers);

        // A sleeper has not felt its weight yet.
        if let Some((_, landed_on)) = self.dynamic_ground(index).filter(|&(_, body)| Some(body) != stood_on) {
            self.sim.wake(landed_on);
        }
        let velocity = (request.carry.displacement() + motion) / seconds;
        self.note_bumps(index, &before, velocity, &blockers);
        self.push_blockers(index, start.position, &blockers, velocity);
        self.weigh_on_ground(index);
    }

    /// Moves a character at once. With no displacement, it only finds what it touches and stands on.
    pub(super) fn displace_character(&mut self, index: usize, displacement: Option<Vec3>, scratch: &mut Scratch) {
        if !self.can_move(index) {
            return self.systems.characters[index].reset_motion();
        }
        let character = &self.systems.characters[index];
        let (pose, before) = (self.sim.pose(character.body.slot()), BeforeMove::of(character));
        let (motion, stays) = (displacement.unwrap_or_default(), displacement.is_none());
        let (_, blockers) =
            self.move_character(index, pose, MoveRequest { motion, stays, ..MoveRequest::default() }, scratch);
        let character = &mut self.systems.characters[index];
        if character.ground.is_some() && !before.is_grounded {
            (character.momentum, character.knockback) = (Vec3::ZERO, Vec3::ZERO);
        }
        // The move counts as having been made in one step.
        let velocity = motion / self.settings.time_step;
        if !stays && velocity.is_finite() {
            self.note_bumps(index, &before, velocity, &blockers);
            self.push_blockers(index, pose.position, &blockers, velocity);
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
            request.carry = Carry::default();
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
        let (Self { sim, bodies, colliders, .. }, character) = (&*self, &self.systems.characters[index]);
        let (origin, up) = (pose.position, character.tuning.up);
        let Some(around) = self.surroundings(index, None, *pose, scratch) else { return ObstacleContacts::new() };
        let mut walker = CharacterMove::new(around, &character.tuning);
        if request.stays {
            walker.ground = walker.support(character.ground.as_ref().map(|ground| ground.level));
        } else {
            walker.look_ahead(request.carry.displacement(), request.motion, character.ground.is_some());
            walker.ride(&request.carry, character.ground.map(|ground| ground.normal));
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
        let ground = walker.ground.map(|ground| Ground {
            contact: report(&ground.contact),
            normal: ground.normal,
            level: ground.level - walker.at.dot(up),
        });
        let touching = if is_last { walker.around.contacts(walker.at) } else { ObstacleContacts::new() };
        let mut contacts = character.contacts.clone();
        for contact in touching.iter().chain(&walker.blockers) {
            let is_listed = |other: &CharacterContact| {
                other.collider.slot() == contact.source.collider
                    && other.normal.dot(contact.normal) > SAME_SURFACE_COSINE
            };
            if !contacts.iter().any(is_listed) {
                contacts.push(report(contact));
            }
        }
        let (blockers, character) = (walker.blockers, &mut self.systems.characters[index]);
        (character.ground, character.contacts) = (ground, contacts);
        blockers
    }
}
