//! Which colliders are inside sensors.

use drystone_geom::Transform;
use drystone_geom::math::Bounded;
use drystone_geom::simd::Cpu;
use drystone_shapes::contact::{self, CollideScratch};
use drystone_solver::WORLD;

use super::examine::NarrowJob;
use super::pairs::{Pair, TOUCHING};
use super::{Sim, SimEvent};
use crate::tolerances::MAX_LENGTH;

#[derive(Default)]
pub(super) struct SensorScratch {
    pairs: Vec<u32>,
    job: NarrowJob,
}

impl Sim {
    /// Visits each sensor with each collider that has entered it and not left.
    pub fn for_each_overlap(&self, mut visit: impl FnMut(u32, u32)) {
        self.flat.pairs.overlapping.for_each(|id| {
            let [sensor, other] = self.flat.pairs.get(id).colliders;
            visit(sensor, other);
        });
        self.flat.orphans.overlaps().for_each(|[sensor, other]| visit(sensor, other));
    }

    /// Tests the sensors' pairs at the end of a step, while the boxes are still those of its start.
    pub(super) fn update_sensors(&mut self, cpu: Cpu) {
        if self.flat.pairs.sensing.is_empty() {
            return;
        }
        let SensorScratch { pairs: mut ids, mut job } = std::mem::take(&mut self.scratch.sensors);
        self.flat.pairs.sensing.list_into(&mut ids);
        for &id in &ids {
            let Pair { colliders: [sensor, other], slots, flags, .. } = *self.flat.pairs.get(id);
            let was_inside = flags & TOUCHING != 0;
            let scratch = job.shape_scratch(cpu);
            let now = self.collider_pose(sensor).to_local(&self.collider_pose(other));
            let shapes = [sensor, other].map(|collider| &self.collider(collider).shape);
            let inside = contact::overlaps(shapes[0], shapes[1], &Transform::from(now), scratch);
            let passed = !inside && !was_inside && self.passed_through(sensor, other, scratch);
            if (inside || passed) && !was_inside {
                self.flat.pairs.get_mut(id).flags |= TOUCHING;
                self.events.push(SimEvent::Enter { sensor, other });
            } else if !inside {
                self.end_touch(id);
            }
            self.flat.pairs.overlapping.set(id, inside || passed);
            if !inside && !passed && !self.broad_phase.meet(sensor, other) {
                self.drop_pair(id);
            } else if !passed && !slots.iter().any(|&slot| self.motion().awake().contains(slot)) {
                self.flat.pairs.sensing.set(id, false);
            }
        }
        self.scratch.sensors = SensorScratch { pairs: ids, job };
    }

    /// Whether a static collider is inside a static sensor. The broad phase makes no pair of those.
    pub(super) fn is_static_overlap(&mut self, colliders: [u32; 2], cpu: Cpu) -> bool {
        let mut job = std::mem::take(&mut self.scratch.sensors.job);
        let [sensor, other] = colliders.map(|collider| self.entry(collider));
        let placed = Transform::from(self.pose_of(sensor).to_local(&self.pose_of(other)));
        let inside = (sensor.slot, other.slot, sensor.params.sensor, other.params.sensor)
            == (WORLD, WORLD, true, false)
            && sensor.params.filter.accepts(&other.params.filter)
            && !self.are_excluded(sensor.body(), other.body())
            && contact::overlaps(&sensor.params.shape, &other.params.shape, &placed, job.shape_scratch(cpu));
        self.scratch.sensors.job = job;
        inside
    }

    /// Whether a collider went right through a sensor in this step.
    fn passed_through(&self, sensor: u32, other: u32, scratch: &mut CollideScratch) -> bool {
        let (sensor, other) = (self.entry(sensor), self.entry(other));
        // Only a shape with volume can be swept, and it may as well be the sensor.
        let (target, mover) = if other.params.shape.has_volume() { (sensor, other) } else { (other, sensor) };
        let sweep = self.sweep_against(target, mover);
        let fast = sweep.start.position.distance(sweep.end.position)
            > 0.5 * (target.thickness.at_most(MAX_LENGTH) + mover.thickness);
        fast && mover.params.shape.has_volume()
            && contact::time_of_impact(&target.params.shape, &mover.params.shape, &sweep, scratch)
                .is_some_and(|time| time > 0.0 && time < 1.0)
    }
}
