//! Limits on what a file may make of a world, since a few bytes can ask for any amount of memory.

use std::collections::BTreeMap;

use drystone_geom::math::rotate;
use drystone_shapes::{Shape, query};

use crate::state::State;
use crate::{ColliderRef, Error, World};

const MOST_SHAPE_BYTES: usize = 512 << 20;

/// Colliders that start inside one another have a contact for every pair.
const MOST_CROWDED: usize = 256;

/// How many colliders are tested for being in a crowd, each against all.
const CROWD_SAMPLES: usize = 32;

/// Counts the memory of the shapes that are built for a file. One shape can be named again and again at new scales.
#[derive(Default)]
pub(crate) struct ShapeBudget {
    /// By address. They are held so that no address is used again.
    counted: BTreeMap<usize, Shape>,
    bytes: usize,
    largest: usize,
}

impl ShapeBudget {
    /// The largest shape is free, so that the limit is not one on a level's terrain.
    pub fn spend(&mut self, shape: &Shape) -> Result<(), Error> {
        let bytes = if self.counted.contains_key(&shape.address()) { 0 } else { shape.memory_bytes() };
        if bytes > 0 {
            self.counted.insert(shape.address(), shape.clone());
            (self.bytes, self.largest) = (self.bytes + bytes, self.largest.max(bytes));
        }
        if self.bytes - self.largest <= MOST_SHAPE_BYTES {
            return Ok(());
        }
        let problem = format_args!(
            "the shapes take over {} MiB once built, the limit; each different scale of a shape is a copy of it",
            MOST_SHAPE_BYTES >> 20
        );
        Err(Error::invalid("", problem))
    }
}

impl World {
    /// Refuses a world whose first step would make a contact for every pair of a great many colliders.
    #[doc(hidden)]
    pub fn check_crowding(&self) -> Result<(), Error> {
        self.state.check_crowding()
    }
}

impl State {
    pub fn check_crowding(&self) -> Result<(), Error> {
        if self.colliders.len() <= MOST_CROWDED {
            return Ok(());
        }
        let dynamic = self.colliders.iter().filter(|(_, record)| self.bodies[record.body].is_dynamic());
        let dynamic: Vec<u32> = dynamic.map(|(slot, _)| slot).filter(|&slot| self.is_collider_active(slot)).collect();
        for &slot in dynamic.iter().step_by(1 + dynamic.len() / CROWD_SAMPLES) {
            let own = ColliderRef::new(self, slot);
            let middle =
                own.position_f64() + rotate(own.pose().rotation, own.effective_shape().center_of_mass()).as_dvec3();
            let rough = middle.as_vec3();
            let holds_it = |&&other: &&u32| {
                let bounds = self.sim.broad_phase().bounds(other);
                (bounds.min.cmple(rough) & rough.cmple(bounds.max)).all() && {
                    let other = ColliderRef::new(self, other);
                    let offset = (middle - other.position_f64()).as_vec3();
                    let local = rotate(other.pose().rotation.conjugate(), offset);
                    other.body() != own.body()
                        && !(own.is_sensor() && other.is_sensor())
                        && other.filter().meets(&own.filter())
                        && query::contains_point(other.effective_shape(), local).is_some()
                }
            };
            if dynamic.iter().filter(holds_it).nth(MOST_CROWDED).is_some() {
                let problem = format_args!(
                    "over {MOST_CROWDED} bodies start inside one another at {rough}, which is the limit; give each its own position"
                );
                return Err(Error::invalid("bodies", problem));
            }
        }
        Ok(())
    }
}
