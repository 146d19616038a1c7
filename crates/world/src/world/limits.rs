//! Limits on what a file may make of a world, since a few bytes can ask for any amount of memory.

use std::collections::BTreeMap;

use drystone_geom::math::rotate;
use drystone_shapes::{Shape, query};

use crate::state::State;
use crate::{ColliderRef, Error, World};

const MAX_SHAPE_BYTES: usize = 512 << 20;

/// The most colliders that may start inside one another, where every pair of them has a contact.
const MAX_CROWDED: usize = 256;

/// How many colliders are sampled. The centre of each is tested against every dynamic collider.
const CROWD_SAMPLES: usize = 32;

/// Counts the memory of the shapes that are built for a file. One shape can be named again and again at new scales.
#[derive(Clone, Default)]
pub(crate) struct ShapeBudget {
    /// The shapes counted so far, by their addresses. Holding them keeps an address from being used again.
    counted: BTreeMap<usize, Shape>,
    bytes: usize,
    largest: usize,
}

impl ShapeBudget {
    /// Counts a shape, once however often it is given. The largest is left out of the total, so that a level may have
    /// terrain of any size.
    pub fn spend(&mut self, shape: &Shape) -> Result<(), Error> {
        let bytes = if self.counted.contains_key(&shape.address()) { 0 } else { shape.memory_bytes() };
        if bytes > 0 {
            self.counted.insert(shape.address(), shape.clone());
            (self.bytes, self.largest) = (self.bytes + bytes, self.largest.max(bytes));
        }
        if self.bytes - self.largest <= MAX_SHAPE_BYTES {
            return Ok(());
        }
        let problem = format_args!(
            "the shapes take over {} MiB once built, the limit; each different scale of a shape is a copy of it",
            MAX_SHAPE_BYTES >> 20
        );
        Err(Error::invalid("", problem))
    }
}

impl World {
    /// Checks for a crowd: a dynamic collider whose centre is inside more than 256 others, as when a file gives many
    /// bodies no position. A step makes a contact for every pair of them, which can take any amount of time and memory.
    ///
    /// [`from_desc`](Self::from_desc) does this itself. Call it before the first step of a world that you fill from
    /// other input that you do not trust. It tests the centres of up to 32 colliders, spread evenly over all of them, so
    /// it may miss a crowd that is a small part of the world.
    pub fn check_crowding(&self) -> Result<(), Error> {
        self.state.check_crowding()
    }
}

impl State {
    pub fn check_crowding(&self) -> Result<(), Error> {
        if self.colliders.len() <= MAX_CROWDED {
            return Ok(());
        }
        let dynamic = self.colliders.iter().filter(|(_, record)| self.bodies[record.body].is_dynamic());
        let dynamic: Vec<u32> = dynamic.map(|(slot, _)| slot).filter(|&slot| self.is_collider_active(slot)).collect();
        for &slot in dynamic.iter().step_by(1 + dynamic.len() / CROWD_SAMPLES) {
            let own = ColliderRef::new(self, slot);
            let center =
                own.position_f64() + rotate(own.pose().rotation, own.effective_shape().center_of_mass()).as_dvec3();
            let rough = center.as_vec3();
            let contains_center = |&&other: &&u32| {
                let bounds = self.sim.broad_phase().bounds(other);
                (bounds.min.cmple(rough) & rough.cmple(bounds.max)).all() && {
                    let other = ColliderRef::new(self, other);
                    let offset = (center - other.position_f64()).as_vec3();
                    let local = rotate(other.pose().rotation.conjugate(), offset);
                    other.body() != own.body()
                        && !(own.is_sensor() && other.is_sensor())
                        && other.filter().meets(&own.filter())
                        && query::contains_point(other.effective_shape(), local, |_| true).is_some()
                }
            };
            if dynamic.iter().filter(contains_center).nth(MAX_CROWDED).is_some() {
                let problem = format_args!(
                    "over {MAX_CROWDED} bodies start inside one another at {rough}, which is the limit; give each its own position"
                );
                return Err(Error::invalid("bodies", problem));
            }
        }
        Ok(())
    }
}
