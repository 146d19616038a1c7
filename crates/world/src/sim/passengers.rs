//! Passengers: kinematic bodies that a dynamic vehicle carries.
//!
//! A kinematic body has an infinite mass, so any contact with its vehicle would brake that. The two have none.

use smallvec::SmallVec;

use super::Sim;

/// A vehicle is a body and those that joints connect to it, up to this many of the nearest.
const MAX_VEHICLE_PARTS: usize = 64;

#[derive(Default)]
pub(super) struct Passengers {
    /// Each passenger with each part of its vehicle, in rising order.
    pairs: Vec<[u32; 2]>,
}

impl Sim {
    /// Has a body ride a dynamic one, until [`clear_passengers`](Self::clear_passengers).
    pub fn add_passenger(&mut self, passenger: u32, vehicle: u32) {
        let (mut parts, mut visited) = (SmallVec::<[u32; MAX_VEHICLE_PARTS]>::from_slice(&[vehicle]), 0);
        while let Some(&part) = parts.get(visited) {
            self.for_each_jointed_slot(part, |slot| {
                let other = self.motion().is_dynamic(slot).then(|| self.flat.moving_bodies[slot as usize].body);
                parts.extend(other.filter(|other| parts.len() < MAX_VEHICLE_PARTS && !parts.contains(other)));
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
