//! Passengers: kinematic bodies that a dynamic vehicle carries.
//!
//! A kinematic body has an infinite mass, so any contact with its vehicle would brake that. The two have none.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Mobility, Sim};
use crate::tolerances::BEARING_COSINE;

/// A vehicle has up to this many bodies, the nearest to its passenger first.
const MAX_VEHICLE_PARTS: usize = 64;

#[derive(Default)]
pub(super) struct Passengers {
    /// Each passenger with each part of its vehicle, in rising order.
    pairs: Vec<[u32; 2]>,
}

impl Sim {
    /// Has a body ride a dynamic one, until [`clear_passengers`](Self::clear_passengers). The vehicle is that body and,
    /// in turn, the dynamic bodies that are joined to a part of it or that bear one from below.
    pub fn add_passenger(&mut self, passenger: u32, ground: u32, up: Vec3) {
        let (mut parts, mut visited) = (SmallVec::<[u32; MAX_VEHICLE_PARTS]>::from_slice(&[ground]), 0);
        while let Some(&part) = parts.get(visited) {
            let mut add = |body: u32| {
                if self.mobility_of(body) == Mobility::Dynamic
                    && parts.len() < MAX_VEHICLE_PARTS
                    && !parts.contains(&body)
                {
                    parts.push(body);
                }
            };
            self.for_each_jointed_slot(part, |slot| {
                if self.motion().is_dynamic(slot) {
                    add(self.flat.moving_bodies[slot as usize].body);
                }
            });
            self.for_each_contact(Some(part), |contact| {
                let [first, second] = contact.touch.colliders.map(|collider| self.entry(collider).body());
                let (other, normal) = if second == part { (first, contact.normal) } else { (second, -contact.normal) };
                if normal.dot(up) > BEARING_COSINE {
                    add(other);
                }
            });
            visited += 1;
        }
        let pairs = &mut self.scratch.passengers.pairs;
        for pair in parts.into_iter().map(|part| [passenger, part]) {
            pairs.insert(pairs.partition_point(|&other| other < pair), pair);
        }
    }

    pub fn clear_passengers(&mut self) {
        self.scratch.passengers.pairs.clear();
    }

    /// Whether the second body is a part of the vehicle that the first rides.
    #[inline]
    pub fn is_passenger_of(&self, passenger: u32, part: u32) -> bool {
        self.scratch.passengers.pairs.binary_search(&[passenger, part]).is_ok()
    }
}
