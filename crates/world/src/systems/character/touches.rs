//! The contact and hit events of characters.
//!
//! A character keeps a skin away from what it walks into, so the solver sees little of it. The controller notes each
//! [`Bump`], and a pair of colliders that has bumped is *held* here until the two part. The solver may have a contact of
//! the same pair, before or during that time. Its begin and end are then dropped, so that the pair has one of each.

use drystone_geom::math::Bounded;
use glam::Vec3;
use smallvec::SmallVec;

use super::surroundings::{ObstacleContacts, Scratch};
use super::{Character, CharacterContact};
use crate::handle::Handle;
use crate::hash::{StateHash, StateHasher};
use crate::state::State;
use crate::systems::System;
use crate::tolerances::{CHARACTER_RELEASE_GAP, MIN_SUPPORT_COSINE, SAME_SURFACE_COSINE};
use crate::{BodyKind, ColliderHandle, Event, EventKind, Side, World};

/// Something that a character has touched since the last step's events.
#[derive(Clone, Copy, Debug, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Bump {
    pub contact: CharacterContact,
    /// In m/s. It is 0 for a surface that the character leans on, or walks onto.
    pub approach_speed: f32,
    /// What it takes to stop that approach, in N·s.
    pub impulse: f32,
}

/// How a character stood before a move.
pub(super) struct BeforeMove {
    contacts: SmallVec<[CharacterContact; 4]>,
    velocity: Vec3,
    pub is_grounded: bool,
}

impl BeforeMove {
    pub fn of(character: &Character) -> Self {
        Self {
            contacts: character.contacts.clone(),
            velocity: character.velocity,
            is_grounded: character.ground.is_some(),
        }
    }
}

/// The pairs that are held, in the order of their [`key`]s.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct CharacterTouches {
    held: Vec<HeldTouch>,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct HeldTouch {
    /// As in its begin. Either may since have been removed.
    sides: [Side; 2],
    /// Whether a character has bumped it in the step that is being reported.
    #[cfg_attr(feature = "serde", serde(skip))]
    is_renewed: bool,
}

/// Names a pair, whichever way round it is.
fn key([first, second]: [ColliderHandle; 2]) -> [ColliderHandle; 2] {
    [first.max(second), first.min(second)]
}

fn key_of(sides: &[Side; 2]) -> [ColliderHandle; 2] {
    key([sides[0].collider, sides[1].collider])
}

impl CharacterTouches {
    pub fn pairs(&self) -> impl Iterator<Item = [Side; 2]> {
        self.held.iter().map(|touch| touch.sides)
    }

    pub fn holds(&self, sides: &[Side; 2]) -> bool {
        self.search(key_of(sides)).is_ok()
    }

    fn search(&self, key: [ColliderHandle; 2]) -> Result<usize, usize> {
        self.held.binary_search_by_key(&key, |touch| key_of(&touch.sides))
    }
}

impl StateHash for CharacterTouches {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.list(self.held.iter().map(|touch| key_of(&touch.sides)));
    }
}

impl System for CharacterTouches {
    type Scratch = ();

    /// It follows the characters in the list of systems, so they have all moved. It is the last to need to know
    /// who rides what.
    fn after_step(world: &mut World) {
        let state = &mut world.state;
        if state.systems.characters.is_empty() && state.systems.character_touches.held.is_empty() {
            return;
        }
        state.collect_events();
        let touches = &state.systems.character_touches;
        state.pending.retain(|event| match event.kind {
            EventKind::ContactBegin { first, second, .. } | EventKind::ContactEnd { first, second } => {
                !touches.holds(&[first, second])
            }
            _ => true,
        });
        for index in 0..state.systems.characters.len() {
            let mut bumps = std::mem::take(&mut state.systems.characters[index].bumps);
            for bump in bumps.drain(..) {
                state.drop_echo(index, &bump);
                state.hold_touch(index, &bump);
                state.report_hit(index, &bump);
            }
            state.systems.characters[index].bumps = bumps;
        }
        state.sim.clear_passengers();
        state.release_touches(&mut world.scratch.characters);
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), crate::Error> {
        let held = &state.systems.character_touches.held;
        let is_sorted = held.is_sorted_by(|first, second| key_of(&first.sides) < key_of(&second.sides));
        crate::format::snapshot::ensure(is_sorted, "its characters' contacts are out of order")
    }
}

impl State {
    /// Notes what a character touches after a move that it tried to make at `velocity`.
    pub(super) fn note_bumps(
        &mut self,
        index: usize,
        before: &BeforeMove,
        velocity: Vec3,
        blockers: &ObstacleContacts,
    ) {
        let mut bumps = std::mem::take(&mut self.systems.characters[index].bumps);
        let Character { body: own, contacts, ground, tuning, .. } = &self.systems.characters[index];
        for &contact in ground.iter().map(|ground| &ground.contact).chain(contacts) {
            let body = contact.body.slot();
            let has_blocked = blockers.iter().any(|blocker| {
                blocker.source.collider == contact.collider.slot()
                    && blocker.normal.dot(contact.normal) > SAME_SURFACE_COSINE
            });
            // A dynamic body can come within the skin and pass by. If it does hit, the solver reports that.
            let is_ridden = Some(body) == self.carrier(index) || self.sim.is_passenger_of(own.slot(), body);
            if self.bodies[body].is_dynamic() && !has_blocked && !is_ridden {
                continue;
            }
            // Most bumps are of the ground that it walks along, which it does not approach.
            let is_trodden = before.is_grounded
                && ground.is_some()
                && !has_blocked
                && contact.normal.dot(tuning.up) > MIN_SUPPORT_COSINE;
            let bump = match is_trodden {
                true => Bump { contact, approach_speed: 0.0, impulse: 0.0 },
                false => self.measure_bump(index, contact, before, velocity),
            };
            match bumps.iter_mut().find(|other| other.contact.collider == contact.collider) {
                Some(other) if other.approach_speed < bump.approach_speed => *other = bump,
                Some(_) => {}
                None => bumps.push(bump),
            }
        }
        self.systems.characters[index].bumps = bumps;
    }

    fn measure_bump(&self, index: usize, contact: CharacterContact, before: &BeforeMove, velocity: Vec3) -> Bump {
        let (Character { collider, tuning, .. }, body) = (&self.systems.characters[index], contact.body.slot());
        let surface_velocity = self.point_velocity(body, contact.point_f64);
        let closing = |velocity: Vec3| (surface_velocity - velocity).dot(contact.normal).at_least(0.0);
        let is_held = self.systems.character_touches.search(key([*collider, contact.collider])).is_ok();
        let mut touched = before.contacts.iter().filter(|old| is_held && old.collider == contact.collider).peekable();
        // Along a collider that it touched already, the character did not have all the velocity that it tried for.
        let most = if touched.peek().is_some() { closing(before.velocity) } else { f32::MAX };
        // Another character may have been the one to notice that they touch.
        let other = self.character_with_body(body).filter(|_| self.is_kinematic(body));
        let is_leant_on =
            (is_held && other.is_some()) || touched.any(|old| old.normal.dot(contact.normal) > SAME_SURFACE_COSINE);
        let approach_speed = if is_leant_on { 0.0 } else { closing(velocity).at_most(most) };
        let inverse_mass = match other {
            Some(other) => 1.0 / other.tuning.mass,
            None => self.inverse_mass_at(body, contact.point_f64, contact.normal),
        };
        let impulse = (approach_speed / (1.0 / tuning.mass + inverse_mass)).at_least(0.0).at_most(f32::MAX);
        Bump { contact, approach_speed, impulse }
    }

    /// Drops the solver's hit on scenery that a character was leaning on already. A kinematic body that sweeps a pushable
    /// character along meets its proxy afresh in each step, which is no further blow.
    fn drop_echo(&mut self, index: usize, &Bump { contact, approach_speed, .. }: &Bump) {
        let own = self.systems.characters[index].collider;
        let pair = key([own, contact.collider]);
        if approach_speed > 0.0
            || !self.systems.characters[index].tuning.pushable
            || self.systems.character_touches.search(pair).is_err()
            || !self.bodies.find(contact.body).is_some_and(|body| self.is_scenery(body))
        {
            return;
        }
        self.pending.retain(|event| match event.kind {
            EventKind::Hit { first, second, normal, .. } if key_of(&[first, second]) == pair => {
                (if second.collider == own { normal } else { -normal }).dot(contact.normal) <= SAME_SURFACE_COSINE
            }
            _ => true,
        });
    }

    /// Whether a body is neither dynamic nor a character's.
    fn is_scenery(&self, body: u32) -> bool {
        !self.bodies[body].is_dynamic() && self.character_index(body).is_none()
    }

    /// Holds the pair of a bump, and reports its begin unless it has begun already.
    fn hold_touch(&mut self, index: usize, &Bump { contact, approach_speed, impulse }: &Bump) {
        let colliders = [self.systems.characters[index].collider, contact.collider];
        // Either side of a bump from between two steps may have been removed or disabled since.
        let is_active = |collider| self.colliders.find(collider).is_some_and(|slot| self.is_collider_active(slot));
        let is_renewed = colliders.into_iter().all(is_active);
        let place = match self.systems.character_touches.search(key(colliders)) {
            Ok(place) => return self.systems.character_touches.held[place].is_renewed = is_renewed,
            Err(place) => place,
        };
        let [Some(own), Some(other)] = colliders.map(|collider| self.colliders.find(collider)) else { return };
        let sides = self.take_over_from_solver(colliders).unwrap_or_else(|| {
            let CharacterContact { material, point, point_f64, .. } = contact;
            let ([first, second], normal) = (self.bumped_sides([own, other], &contact), -contact.normal);
            let kind =
                EventKind::ContactBegin { first, second, point, point_f64, normal, approach_speed, impulse, material };
            self.pending.push(Event { step: self.clock.steps + 1, kind });
            [first, second]
        });
        self.systems.character_touches.held.insert(place, HeldTouch { sides, is_renewed });
    }

    /// Reports a bump that is fast enough as a hit. The solver or another character may have seen the same blow, perhaps
    /// after it was slowed, so the fastest report is kept.
    fn report_hit(&mut self, index: usize, &Bump { contact, approach_speed, impulse }: &Bump) {
        if approach_speed == 0.0 {
            return;
        }
        let colliders = [self.systems.characters[index].collider, contact.collider];
        let find = |collider| self.colliders.find(collider).filter(|&slot| self.is_collider_active(slot));
        let [Some(own), Some(other)] = colliders.map(find) else { return };
        let (minimum, body) =
            (self.sim.minimum_hit_speed([own, other], &self.settings.for_step()), self.colliders[other].body);
        if self.bodies[body].is_dynamic() && !self.sim.is_passenger_of(self.colliders[own].body, body) {
            // A body that is still coming at the character is about to hit it, which the solver will report. But the solver
            // does not see a passenger's own vehicle.
            let velocity = self.point_velocity(body, contact.point_f64) - self.systems.characters[index].momentum;
            if velocity.dot(contact.normal) >= minimum {
                return;
            }
        }
        self.sim.close_impacts_of(&[own, other]);
        self.collect_events();
        if approach_speed < minimum {
            return;
        }
        let CharacterContact { material, point, point_f64, .. } = contact;
        let ([first, second], normal) = (self.bumped_sides([own, other], &contact), -contact.normal);
        let kind = EventKind::Hit { first, second, point, point_f64, normal, approach_speed, impulse, material };
        // Speeds that differ by less than gravity adds in a step are the same. Against scenery the controller's impulse
        // is then the better one, since the solver's impact was cut short.
        let gravity = if self.is_scenery(body) { self.gravity_on(&self.systems.characters[index]) } else { 0.0 };
        let fastest = approach_speed + gravity * self.settings.time_step;
        let earlier = self.pending.iter_mut().find_map(|event| match event.kind {
            EventKind::Hit { first, second, approach_speed, .. } if key_of(&[first, second]) == key(colliders) => {
                Some((event, approach_speed))
            }
            _ => None,
        });
        match earlier {
            Some((event, speed)) if speed < fastest => event.kind = kind,
            Some(_) => {}
            None => self.pending.push(Event { step: self.clock.steps + 1, kind }),
        }
    }

    /// The character's side and the other, from the slots of their colliders.
    fn bumped_sides(&self, [own, other]: [u32; 2], contact: &CharacterContact) -> [Side; 2] {
        let &CharacterContact { sub_shape, triangle, .. } = contact;
        [
            self.names().side(own, Some(0)),
            Side { sub_shape: Some(sub_shape), triangle, ..self.names().side(other, None) },
        ]
    }

    /// The sides of a touch that the solver has begun, if it goes on or has only just ended. That end is taken back.
    fn take_over_from_solver(&mut self, colliders: [ColliderHandle; 2]) -> Option<[Side; 2]> {
        if let Some(touch) = self.sim.reported_touch(colliders.map(Handle::slot)) {
            return Some(self.names().sides(&touch).into());
        }
        let (place, sides) = self.pending.iter().enumerate().rev().find_map(|(place, event)| match event.kind {
            EventKind::ContactEnd { first, second } if key_of(&[first, second]) == key(colliders) => {
                Some((place, [first, second]))
            }
            _ => None,
        })?;
        self.pending.remove(place);
        Some(sides)
    }

    /// Reports the ends of the pairs that have parted.
    fn release_touches(&mut self, scratch: &mut Scratch) {
        let mut held = std::mem::take(&mut self.systems.character_touches.held);
        held.retain_mut(|HeldTouch { sides, is_renewed }| {
            let goes_on = std::mem::take(is_renewed) || self.still_touch(key_of(sides), scratch);
            if !goes_on {
                let kind = EventKind::ContactEnd { first: sides[0], second: sides[1] };
                self.pending.push(Event { step: self.clock.steps + 1, kind });
            }
            goes_on
        });
        self.systems.character_touches.held = held;
    }

    /// Whether the solver has two colliders touching, or one is a character's that is still near the other. A touch ends
    /// at a wider gap than it begins at, so that it does not flicker.
    fn still_touch(&self, colliders: [ColliderHandle; 2], scratch: &mut Scratch) -> bool {
        let [Some(first), Some(second)] = colliders.map(|collider| self.colliders.find(collider)) else { return false };
        let is_near = |[own, other]: [u32; 2]| {
            let body = self.colliders[own].body;
            let index = self.character_index(body).filter(|&index| {
                self.systems.characters[index].collider.slot() == own
                    && self.has_shape(index)
                    && self.bodies[body].setup.kind != BodyKind::Static
            });
            let around = index.and_then(|index| self.surroundings(index, None, self.sim.pose(body), scratch));
            around.is_some_and(|mut around| {
                around.skin += CHARACTER_RELEASE_GAP;
                around.contacts(Vec3::ZERO).iter().any(|contact| contact.source.collider == other)
            })
        };
        self.sim.reported_touch([first, second]).is_some()
            || [[first, second], [second, first]].into_iter().any(is_near)
    }
}
