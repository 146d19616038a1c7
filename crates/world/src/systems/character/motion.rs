//! One move of a character: out of what it overlaps, along the ground, up steps, and through the air.
//!
//! The method is *collide and slide*. The character is swept until it meets a surface. What is left of the motion `m`
//! loses its part into that surface, `m − (m·n) n`, and is swept again. Between two surfaces it follows their crease.
//!
//! ```text
//!   start --m--> x|             A step is climbed by three sweeps:      +----->+
//!                ||  wall       up by the step height, forward,         ^      v____
//!                v|             and down again.                    start|      | step
//! ```

use drystone_geom::Aabb;
use drystone_geom::math::Bounded;
use glam::Vec3;
use smallvec::SmallVec;

use super::carry::Carry;
use super::settings::CharacterSettings;
use super::support::Support;
use super::surroundings::{ObstacleContact, ObstacleContacts, Surroundings};
use crate::sim::Mobility;
use crate::tolerances::{
    MAX_PUSH_FRACTION, MAX_SNAP_SPEEDUP, MIN_STEP_GAIN, MIN_SUPPORT_COSINE, MOTION_ROUNDING, SLOPE_COSINE_TOLERANCE,
    WEDGED_LENGTH_SQUARED,
};

/// The most surfaces that one straight move is deflected by.
const MAX_SLIDES: usize = 8;
const MAX_DEPENETRATIONS: usize = 8;
const DEPENETRATION_ITERATIONS: usize = 12;

type Normals = SmallVec<[Vec3; MAX_SLIDES]>;

/// The motion nearest to `motion` that heads into none of the planes with these unit normals.
pub(super) fn clip_to_planes(motion: Vec3, normals: &[Vec3]) -> Vec3 {
    let tolerance = -MOTION_ROUNDING * motion.length();
    let is_free = |candidate: &Vec3| normals.iter().all(|normal| normal.dot(*candidate) >= tolerance);
    let along_planes = normals.iter().map(|&normal| motion - normal * motion.dot(normal).at_most(0.0));
    let creases =
        (0..normals.len()).flat_map(|a| (0..a).filter_map(move |b| normals[a].cross(normals[b]).try_normalize()));
    let along_creases = creases.map(|crease| crease * motion.dot(crease)).filter(is_free);
    let longest = || along_creases.fold(Vec3::ZERO, |a, b| if b.length_squared() > a.length_squared() { b } else { a });
    [motion].into_iter().chain(along_planes).find(is_free).unwrap_or_else(longest)
}

/// A character during a move.
pub(super) struct CharacterMove<'a> {
    pub around: Surroundings<'a>,
    pub up: Vec3,
    pub step_height: f32,
    snap_distance: f32,
    slope_cosine: f32,
    pub at: Vec3,
    pub ground: Option<Support>,
    /// What has blocked it.
    pub blockers: ObstacleContacts,
}

impl<'a> CharacterMove<'a> {
    pub fn new(around: Surroundings<'a>, tuning: &CharacterSettings) -> Self {
        let &CharacterSettings { up, step_height, snap_distance, slope_limit, .. } = tuning;
        // A slope of just the limit is walkable, whatever the rounding.
        let slope_cosine = (libm::cosf(slope_limit) - SLOPE_COSINE_TOLERANCE).at_least(MIN_SUPPORT_COSINE);
        Self {
            around,
            up,
            step_height,
            snap_distance,
            slope_cosine,
            at: Vec3::ZERO,
            ground: None,
            blockers: ObstacleContacts::new(),
        }
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.slope_cosine
    }

    /// Finds at once what most moves by `carry` and then `motion` can meet.
    pub fn look_ahead(&mut self, carry: Vec3, motion: Vec3, grounded: bool) {
        let mut positions = Aabb::new(self.at, self.at).swept(carry).swept(motion);
        if grounded {
            let slope = self.up * motion.length();
            positions =
                positions.swept(slope + self.up * self.step_height).swept(-self.up * self.snap_distance - slope);
        }
        self.around.cover(positions);
    }

    /// Moves straight on until blocked. Returns what blocked it, and the part of the move that is left.
    fn advance(&mut self, motion: Vec3, passed: Option<u32>) -> Option<(ObstacleContact, f32)> {
        let blocked = self.around.sweep(self.at, motion, |obstacle| Some(obstacle.body) == passed);
        self.at += motion * blocked.map_or(1.0, |(fraction, _)| fraction);
        blocked.map(|(fraction, contact)| (contact, 1.0 - fraction))
    }

    /// Makes the part of a step's move that other bodies have made too. `floor` is the normal of its ground.
    pub fn ride(&mut self, carry: &Carry, floor: Option<Vec3>) {
        self.around.is_carried = true;
        if let Some((displacement, carrier)) = carry.platform {
            self.slide(displacement, Some(carrier));
        }
        if carry.drift != Vec3::ZERO {
            // On the ground, it is the ground that decides how high the character is.
            let rise = if floor.is_some() { 0.0 } else { carry.drift.dot(self.up) };
            self.slide(self.up * rise.at_least(0.0), None);
            self.walk(self.level(carry.drift), floor.unwrap_or(self.up));
            self.slide(self.up * rise.at_most(0.0), None);
        }
        self.around.is_carried = false;
    }

    /// Moves, and slides along whatever is in the way but the body `passed`.
    fn slide(&mut self, mut motion: Vec3, passed: Option<u32>) {
        let mut normals = Normals::new();
        while normals.len() < MAX_SLIDES
            && let Some((contact, left)) = self.advance(clip_to_planes(motion, &normals), passed)
        {
            motion *= left;
            normals.push(contact.normal);
            self.blockers.push(contact);
        }
    }

    /// Pushes the character out of whatever it overlaps, until the gap is one skin again. The push that satisfies all
    /// contacts at once is found by projected Gauss–Seidel.
    pub fn depenetrate(&mut self) {
        let (skin, slack) = (self.around.skin, self.around.slack());
        for _ in 0..MAX_DEPENETRATIONS {
            let mut contacts = self.around.contacts_within(self.at, skin - 0.5 * slack);
            // Loose bodies come to rest against the shape itself, and do not shove it.
            let is_loose = |contact: &ObstacleContact| contact.source.is_loose() && !self.is_walkable(contact.normal);
            let pushes = |contact: &ObstacleContact| !is_loose(contact) || contact.separation < -2.0 * skin;
            contacts.retain(|contact| pushes(contact));
            if contacts.is_empty() {
                return;
            }
            // When there is no room, the last contact wins. Static ones go last, so a character is not crushed through the scenery.
            contacts.sort_by_key(|contact| (contact.source.mobility == Mobility::Static, contact.source.collider));
            let mut amounts: SmallVec<[f32; 8]> = contacts.iter().map(|_| 0.0).collect();
            let mut push = Vec3::ZERO;
            for _ in 0..DEPENETRATION_ITERATIONS {
                for (contact, amount) in contacts.iter().zip(&mut amounts) {
                    // Straight up out of the ground, so as not to creep down a slope.
                    let way = if self.is_walkable(contact.normal) { self.up } else { contact.normal };
                    let wanted = if is_loose(contact) { 0.0 } else { skin };
                    let more = ((wanted - contact.separation - push.dot(contact.normal)) / way.dot(contact.normal))
                        .at_least(-*amount);
                    (*amount, push) = (*amount + more, push + way * more);
                }
            }
            self.at += push.clamp_length_max(MAX_PUSH_FRACTION * self.around.figure.convex.thickness() + skin);
        }
    }

    /// The short shift that leaves it clear of everything, if there is one.
    pub fn find_room(mut self) -> Option<Vec3> {
        self.depenetrate();
        let is_near = self.at.length() <= 0.5 * self.around.figure.convex.thickness();
        let overlaps = self.around.contacts_within(self.at, 0.0);
        let is_clear =
            |contact: &ObstacleContact| contact.source.is_loose() && contact.separation >= -2.0 * self.around.skin;
        (is_near && overlaps.iter().all(is_clear)).then_some(self.at)
    }

    /// Makes a move whose part across `up` is `horizontal`, and which rises or falls by `rise`. `start_ground` is the normal and
    /// the level of the ground that it starts on.
    pub fn travel(&mut self, horizontal: Vec3, rise: f32, start_ground: Option<(Vec3, f32)>) {
        match start_ground {
            _ if rise > 0.0 => {
                self.slide(self.up * rise, None);
                self.walk(horizontal, self.up);
                self.ground = None;
            }
            Some((normal, floor)) => self.walk_on_ground(horizontal, -rise, normal, floor),
            None => {
                self.walk(horizontal, self.up);
                self.ground = self.fall(-rise, None);
            }
        }
    }

    fn walk_on_ground(&mut self, horizontal: Vec3, drop: f32, normal: Vec3, floor: f32) {
        let start = self.at;
        if self.walk(horizontal, normal) && self.step_up(start, horizontal, floor) {
            return;
        }
        let (walked, blockers) = (self.at, self.blockers.len());
        let lifted = (walked - start).dot(self.up).at_least(0.0);
        self.ground = self.fall(lifted + self.snap_distance.at_least(drop) + 2.0 * self.around.slack(), Some(floor));
        // Sliding down to the ground must not speed it up.
        let speed = self.level(self.at - start).length();
        if self.ground.is_none() || speed > (horizontal.length() * MAX_SNAP_SPEEDUP).at_least(self.around.slack()) {
            self.blockers.truncate(blockers);
            self.at = walked;
            self.ground = self.fall(drop, Some(floor));
        }
    }

    fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }

    /// Moves by `horizontal`, lifted to follow walkable surfaces, starting with the one whose normal is given.
    /// Steep ones turn it aside like upright walls. Returns whether one did.
    fn walk(&mut self, mut horizontal: Vec3, normal: Vec3) -> bool {
        let up = self.up;
        let lift = |horizontal: Vec3, floor: Vec3| -horizontal.dot(floor) / floor.dot(up);
        let (mut floors, mut walls) = ([normal; 2], Normals::new());
        for _ in 0..MAX_SLIDES {
            // Clips the move so that, once it is lifted onto this floor, it heads into no wall.
            let steer = |floor: Vec3| {
                let bound = |wall: &Vec3| (*wall - floor * (wall.dot(up) / floor.dot(up))).try_normalize();
                clip_to_planes(horizontal, &walls.iter().filter_map(bound).collect::<Normals>())
            };
            let mut heading = steer(floors[0]);
            // In a gully, the side that lifts it more.
            if lift(heading, floors[1]) > lift(heading, floors[0]) {
                heading = steer(floors[1]);
            }
            let motion = heading + up * lift(heading, floors[0]).at_least(lift(heading, floors[1]));
            let Some((contact, left)) = self.advance(motion, None) else { break };
            horizontal *= left;
            if self.is_walkable(contact.normal) {
                floors = [contact.normal, floors[0]];
            } else {
                walls.push(contact.normal);
                self.blockers.push(contact);
            }
        }
        !walls.is_empty()
    }

    /// Tries the move again, raised by a step, and keeps the result if that gets it farther and onto something low enough.
    fn step_up(&mut self, start: Vec3, horizontal: Vec3, floor: f32) -> bool {
        let (blocked_at, blockers) = (self.at, std::mem::take(&mut self.blockers));
        let (up, slack) = (self.up, self.around.slack());
        self.at = start;
        self.advance(up * self.step_height, None);
        if self.at != start {
            self.walk(horizontal, up);
            let farther = (self.at - blocked_at).dot(horizontal) > MIN_STEP_GAIN * horizontal.length_squared();
            let drop = (self.at - start).dot(up) + self.snap_distance + 2.0 * slack;
            if farther && self.advance(-up * drop, None).is_some() {
                self.ground =
                    self.support(Some(floor)).filter(|ground| ground.level <= floor + self.step_height + slack);
                if self.ground.is_some() {
                    return true;
                }
            }
        }
        (self.at, self.blockers) = (blocked_at, blockers);
        false
    }

    /// Drops, sliding off steep surfaces, until something holds it up.
    fn fall(&mut self, mut drop: f32, floor: Option<f32>) -> Option<Support> {
        let mut normals = Normals::new();
        for _ in 0..MAX_SLIDES {
            let way = clip_to_planes(-self.up, &normals);
            if way.length_squared() < WEDGED_LENGTH_SQUARED {
                let contact = *self.blockers.last()?;
                return Some(Support {
                    contact,
                    normal: self.up,
                    level: floor.unwrap_or(f32::MAX).at_most(contact.point.dot(self.up)),
                });
            }
            let Some((contact, left)) = self.advance(way * drop, None) else { break };
            if let Some(support) = self.support(floor) {
                return Some(support);
            }
            drop *= left;
            normals.push(contact.normal);
            self.blockers.push(contact);
        }
        self.support(floor)
    }
}
