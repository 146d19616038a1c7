//! Which colliders are inside sensors.

use drystone_geom::Transform;
use drystone_geom::math::Bounded;
use drystone_geom::simd::Cpu;
use drystone_shapes::contact::{self, CollideScratch};

use super::pairs::{Pair, TOUCHING};
use super::{Sim, SimEvent};

impl Sim {
    /// Visits each sensor with each collider that has entered it and not left.
    pub fn for_each_overlap(&self, mut visit: impl FnMut(u32, u32)) {
        self.live.pairs.overlapping.for_each(|id| {
            let [sensor, other] = self.live.pairs.get(id).colliders;
            visit(sensor, other);
        });
        let held = self.live.held.iter().filter(|held| held.sensor != 0);
        held.for_each(|held| visit(held.touch.colliders[0], held.touch.colliders[1]));
    }

    /// Tests the sensors' pairs at the end of a step, while the boxes are still those of its start.
    pub(super) fn sense(&mut self, cpu: Cpu) {
        if self.live.pairs.sensing.is_empty() {
            return;
        }
        let (mut ids, mut job) = (std::mem::take(&mut self.scratch.ids), std::mem::take(&mut self.scratch.lone_job));
        self.live.pairs.sensing.list_into(&mut ids);
        for &id in &ids {
            let Pair { colliders: [sensor, other], slots, flags, .. } = *self.live.pairs.get(id);
            let was_inside = flags & TOUCHING != 0;
            let scratch = job.shape_scratch(cpu);
            let now = self.collider_pose(sensor).to_local(&self.collider_pose(other));
            let shapes = [sensor, other].map(|collider| &self.collider(collider).shape);
            let inside = contact::overlaps(shapes[0], shapes[1], &Transform::from(now), scratch);
            let passed = !inside && !was_inside && self.passed_through(sensor, other, scratch);
            if (inside || passed) && !was_inside {
                self.live.pairs.get_mut(id).flags |= TOUCHING;
                self.events.push(SimEvent::Enter { sensor, other });
            } else if !inside {
                self.end_touch(id);
            }
            self.live.pairs.overlapping.set(id, inside || passed);
            if !inside && !passed && !self.broad_phase.bounds(sensor).overlaps(&self.broad_phase.bounds(other)) {
                self.drop_pair(id);
            } else if !passed && !slots.iter().any(|&slot| self.motion().awake().contains(slot)) {
                self.live.pairs.sensing.set(id, false);
            }
        }
        (self.scratch.ids, self.scratch.lone_job) = (ids, job);
    }

    /// Whether a collider went right through a sensor in this step.
    fn passed_through(&self, sensor: u32, other: u32, scratch: &mut CollideScratch) -> bool {
        let (sensor, other) = (self.entry(sensor), self.entry(other));
        // Only a shape with volume can be swept, and it may as well be the sensor.
        let (target, mover) = if other.params.shape.has_volume() { (sensor, other) } else { (other, sensor) };
        let sweep = self.sweep_against(target, mover);
        let fast =
            sweep.start.position.distance(sweep.end.position) > 0.5 * (target.thickness.at_most(1e9) + mover.thickness);
        fast && mover.params.shape.has_volume()
            && contact::time_of_impact(&target.params.shape, &mover.params.shape, &sweep, scratch)
                .is_some_and(|time| time > 0.0 && time < 1.0)
    }
}
