//! A character's body while the solver runs. The controller moves the character afterward, so until then the body is a
//! *proxy*, which stands in for it among the dynamic bodies.
//!
//! | The character is | Its proxy is | And moves at |
//! |---|---|---|
//! | not pushable | kinematic, and unseen by the vehicle that it rides | the velocity of its ground |
//! | pushable | dynamic, on a [`Footing`] | its whole velocity |
//!
//! Either way, the proxy does not drive into what is ahead of it. Only the controller pushes, with a capped force.

use drystone_geom::math::Bounded;
use drystone_solver::{ConstraintEnd, ConstraintHost};
use glam::Vec3;
use smallvec::SmallVec;

use super::footing::{Footing, MAX_WALLS};
use super::surroundings::{ObstacleContact, ObstacleId, Scratch};
use super::{Character, Ground};
use crate::desc::check::MAX_MAGNITUDE;
use crate::handle::Handle;
use crate::sim::{Mobility, WorldPose};
use crate::state::State;
use crate::tolerances::{MIN_SUPPORT_COSINE, MIN_WAKING_MOVE, SAME_SURFACE_COSINE};

/// The most obstacles that a proxy's velocity is checked against.
const MAX_OBSTACLES: usize = 8;

/// How a proxy began a step.
#[derive(Clone, Copy)]
pub(super) struct Proxy {
    start: WorldPose,
    velocity: Vec3,
    /// The part of that velocity which is the wish.
    walk: Vec3,
    /// The part which is the ground's.
    ground_velocity: Vec3,
}

/// What a step among dynamic bodies did to a pushable character. Its walking is left out.
#[derive(Clone, Copy)]
pub(super) struct Shove {
    /// In metres.
    pub displacement: Vec3,
    /// At the end of the step, in m/s.
    pub velocity: Vec3,
    /// The same, relative to the ground.
    pub slip: Vec3,
    /// How much the step changed its velocity.
    pub change: Vec3,
    /// Whether anything but its ground can have lifted it.
    pub may_lift: bool,
}

impl State {
    /// Readies a character's body for the solver. There is no proxy to take back if the body is just a wall at rest.
    pub(super) fn place_proxy(&mut self, index: usize, scratch: &mut Scratch) -> Option<Proxy> {
        let Character { body, tuning, .. } = self.systems.characters[index];
        let body = body.slot();
        if !self.is_kinematic(body) || !self.bodies[body].is_enabled() {
            return None;
        }
        let proxy = match self.has_shape(index) {
            true if tuning.pushable => Some(self.place_dynamic_proxy(index, scratch)),
            true => self.place_kinematic_proxy(index, scratch),
            false => {
                self.sim.remove_constraint::<Footing>(body);
                None
            }
        };
        let velocity = proxy.map_or(Vec3::ZERO, |proxy| proxy.velocity);
        if self.sim.velocity(body) != (velocity, Vec3::ZERO) {
            // One that only rides a dynamic body must let that fall asleep.
            let rides = tuning.pushable && self.dynamic_ground(index).is_some();
            let wakes = !rides || proxy.is_some_and(|proxy| proxy.velocity != proxy.ground_velocity);
            self.sim.set_velocity(body, velocity, Vec3::ZERO, wakes);
        }
        proxy
    }

    fn place_kinematic_proxy(&mut self, index: usize, scratch: &mut Scratch) -> Option<Proxy> {
        let character = &self.systems.characters[index];
        let (body, ground_velocity) = match &character.ground {
            Some(ground) => (character.body.slot(), self.ground_velocity(index, ground)),
            None => (character.body.slot(), character.carrier.map(|_| character.tuning.level(character.momentum))?),
        };
        if let Some(vehicle) = self.carrier(index).filter(|&carrier| self.bodies[carrier].is_dynamic()) {
            self.sim.add_passenger(body, vehicle, character.tuning.up);
        }
        (f64::from(ground_velocity.length() * self.settings.time_step) > MIN_WAKING_MOVE).then(|| {
            let velocity = self.unobstructed(index, Vec3::ZERO, Vec3::ZERO, ground_velocity, scratch);
            Proxy { start: self.sim.pose(body), velocity, walk: Vec3::ZERO, ground_velocity }
        })
    }

    fn place_dynamic_proxy(&mut self, index: usize, scratch: &mut Scratch) -> Proxy {
        let character = &self.systems.characters[index];
        let (body, tuning, gravity) = (character.body.slot(), character.tuning, self.gravity_on(character));
        let (start, wish) = (self.sim.pose(body), character.effective_wish(gravity));
        let (ground_velocity, coasting, wish) = match &character.ground {
            Some(ground) => {
                let along_ground =
                    |level: Vec3| level - tuning.up * (level.dot(ground.normal) / ground.normal.dot(tuning.up));
                let velocity = self.ground_velocity(index, ground);
                let wish = if gravity > 0.0 { along_ground(wish) } else { wish };
                (velocity, velocity + along_ground(character.knockback), wish)
            }
            None => (Vec3::ZERO, character.momentum - tuning.up * (0.5 * gravity * self.settings.time_step), wish),
        };
        // Beyond the cap, the solver would slow the proxy as if something had hit it.
        let coasting = capped(coasting, self.settings.maximum_speed);
        let wish = capped(wish, (self.settings.maximum_speed - coasting.length()).at_least(0.0));
        let mut walk = self.unobstructed(index, Vec3::ZERO, coasting, wish, scratch);
        // A passenger can walk into a tailgate while it moves away from where that now is. Only its carrier's view shows so.
        let frame = match (&character.ground, self.carrier(index)) {
            (None, Some(carrier)) => self.point_velocity(carrier, start.position),
            _ => ground_velocity,
        };
        if frame != Vec3::ZERO {
            walk = self.unobstructed(index, frame, coasting, walk, scratch);
        }

        let mut footing = Footing {
            normal: character.ground.map_or(Vec3::ZERO, |ground| ground.normal.normalize_or_zero()),
            velocity: walk + ground_velocity,
            friction: (tuning.traction * gravity * tuning.mass).at_most(MAX_MAGNITUDE),
            mass: tuning.mass,
            ..Footing::default()
        };
        let touching = self.surroundings(index, None, start, scratch).map(|mut around| around.contacts(Vec3::ZERO));
        let is_wall = |contact: &&ObstacleContact| {
            contact.source.mobility != Mobility::Dynamic
                && contact.normal.dot(footing.normal) < SAME_SURFACE_COSINE
                && self.character_index(contact.source.body).is_none()
        };
        let walls: SmallVec<[_; MAX_WALLS]> = touching.iter().flatten().filter(is_wall).take(MAX_WALLS).collect();
        for (place, wall) in walls.iter().enumerate() {
            let velocity = self.point_velocity(wall.source.body, start.position + wall.point.as_dvec3());
            (footing.wall_normals[place], footing.wall_speeds[place]) = (wall.normal, velocity.dot(wall.normal));
        }

        let mut ends = [ConstraintEnd::on_body(body, Vec3::ZERO), ConstraintEnd::in_world(start.position)];
        if let Some((ground, carrier)) = self.dynamic_ground(index) {
            let foot = WorldPose { position: self.foot(index, &ground), ..start };
            ends[1] = ConstraintEnd::on_body(carrier, self.sim.pose(carrier).to_local(&foot).position);
            footing.velocity -= self.point_velocity(carrier, foot.position);
        }
        self.sim.set_constraint(body, &ends, footing, false);
        Proxy { start, velocity: coasting + walk, walk, ground_velocity }
    }

    /// What a character stands on and that body, if it is dynamic.
    pub(super) fn dynamic_ground(&self, index: usize) -> Option<(Ground, u32)> {
        self.systems.characters[index].ground.zip(self.carrier(index).filter(|&body| self.bodies[body].is_dynamic()))
    }

    /// What is left of the velocity `driven`, on top of `coasting`, once it runs into nothing during a step. It is
    /// judged by an observer who moves at `frame`, and to whom what comes closer counts as standing still.
    fn unobstructed(&self, index: usize, frame: Vec3, coasting: Vec3, mut driven: Vec3, scratch: &mut Scratch) -> Vec3 {
        let (character, seconds) = (&self.systems.characters[index], self.settings.time_step);
        let (body, start) = (character.body.slot(), self.sim.pose(character.body.slot()));
        let Some(mut around) = self.surroundings(index, None, start, scratch) else { return driven };
        let coasting = coasting - frame;
        let mut checked = SmallVec::<[ObstacleId; MAX_OBSTACLES]>::new();
        while driven != Vec3::ZERO && checked.len() < MAX_OBSTACLES {
            let velocity = capped(coasting + driven, self.settings.maximum_speed);
            let is_passed = |id: &ObstacleId| id.is_vehicle || checked.contains(id);
            let Some((fraction, contact)) = around.sweep(Vec3::ZERO, velocity * seconds, is_passed) else { break };
            checked.push(contact.source);
            let (way, point) = (-contact.normal, start.position + contact.point.as_dvec3());
            let (speed, mut receding) =
                (velocity.dot(way), (self.point_velocity(contact.source.body, point) - frame).dot(way));
            if contact.source.mobility == Mobility::Dynamic && !character.tuning.pushable {
                let push = character.tuning.push_force * seconds;
                if self.force_on(body, contact.source.collider) > character.tuning.push_force {
                    // The proxy has been pushing too hard, so it drops back by a skin.
                    receding -= character.tuning.skin / seconds;
                } else if (speed - receding) <= push * self.inverse_mass_at(contact.source.body, point, way)
                    && !character.contacts.iter().any(|touched| touched.collider.slot() == contact.source.collider)
                {
                    // What is light enough is knocked away, as a ball bounces off a passenger.
                    continue;
                }
            }
            let allowed = (receding.at_least(0.0) + fraction * speed).at_least(coasting.dot(way));
            driven -= way * (speed - allowed).at_least(0.0);
        }
        driven
    }

    /// Stops a character's body after the solver has run. Returns the pose that the character starts its move from, and
    /// what dynamic bodies did to it.
    pub(super) fn take_back_proxy(&mut self, index: usize, proxy: Option<Proxy>) -> (WorldPose, Option<Shove>) {
        let Character { body, tuning, .. } = self.systems.characters[index];
        let body = body.slot();
        let (end, (velocity, spin)) = (self.sim.pose(body), self.sim.velocity(body));
        if (velocity, spin) != (Vec3::ZERO, Vec3::ZERO) {
            self.sim.set_velocity(body, Vec3::ZERO, Vec3::ZERO, false);
        }
        let Some(proxy) = proxy else { return (end, None) };
        // Against scenery alone, the controller knows better than the solver where a character goes.
        let ground = self.dynamic_ground(index);
        let is_awake = tuning.pushable && !self.sim.is_asleep(body);
        let (is_met, may_lift) = if is_awake { self.dynamic_neighbours(body, tuning.up) } else { (false, false) };
        let shove = (is_met || (is_awake && ground.is_some())).then(|| {
            let ground_velocity =
                ground.map_or(proxy.ground_velocity, |(ground, _)| self.ground_velocity(index, &ground));
            Shove {
                displacement: (end.position - proxy.start.position).as_vec3() - proxy.walk * self.settings.time_step,
                velocity: velocity - proxy.walk,
                slip: velocity - proxy.walk - ground_velocity,
                change: velocity - proxy.velocity,
                may_lift,
            }
        });
        (proxy.start, shove)
    }

    /// The normal force between a body and a collider in the last step, in newtons.
    fn force_on(&self, body: u32, collider: u32) -> f32 {
        let mut force = 0.0;
        self.sim.for_each_contact(Some(body), |contact| {
            force += if contact.touch.colliders.contains(&collider) { contact.force.dot(contact.normal) } else { 0.0 };
        });
        force
    }

    /// Whether a dynamic proxy touches something else that the solver moves, and whether such a thing is under it. A
    /// joint counts as both.
    fn dynamic_neighbours(&self, body: u32, up: Vec3) -> (bool, bool) {
        let is_jointed = self.bodies[body].joints().next().is_some();
        let (mut is_met, mut is_under) = (is_jointed, is_jointed);
        self.sim.for_each_contact(Some(body), |contact| {
            let bodies = contact.touch.colliders.map(|collider| self.colliders[collider].body);
            if bodies.iter().all(|&body| self.sim.mobility_of(body) == Mobility::Dynamic) {
                let normal = if bodies[1] == body { contact.normal } else { -contact.normal };
                (is_met, is_under) = (true, is_under || normal.dot(up) > MIN_SUPPORT_COSINE);
            }
        });
        (is_met, is_under)
    }
}

/// A velocity of at most this speed. Its square need not be finite.
pub(super) fn capped(velocity: Vec3, speed: f32) -> Vec3 {
    velocity.clamp(Vec3::splat(-MAX_MAGNITUDE), Vec3::splat(MAX_MAGNITUDE)).clamp_length_max(speed)
}
