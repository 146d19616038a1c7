//! Riders that are joined to one another.
//!
//! A rider that turns with its path has one degree of freedom, and a ball joint takes three. So a rigid train fits only a
//! path of constant curvature, and would jam or be thrown anywhere else. As a real carriage does on its bogies, each rider of
//! a train therefore yields a little: springs turn it with the path.

use drystone_geom::math::Bounded;

use super::{Path, PathRotation};
use crate::handle::Handle;
use crate::state::State;
use crate::{BodyHandle, BodyRef, JointRef};

/// Of a rider alone on those springs, in rad/s.
const FREQUENCY: f32 = 40.0;
const DAMPING_RATIO: f32 = 0.3;

impl Path {
    /// Its rail's `turning_gains`. `riders` lists every path's, in order.
    fn needed_gains(&self, state: &State, riders: &[BodyHandle]) -> [f32; 2] {
        let Some(own) =
            self.anchors[1].body.filter(|_| !matches!(self.rotation, PathRotation::Free | PathRotation::Fixed))
        else {
            return [0.0; 2];
        };
        let is_other_rider = |body: BodyHandle| body != own && riders.binary_search(&body).is_ok();
        let mut joints = state.bodies[own.slot()].joints().map(|slot| JointRef { state, slot });
        if !joints.any(|joint| joint.is_enabled() && joint.bodies().into_iter().flatten().any(is_other_rider)) {
            return [0.0; 2];
        }
        let body = BodyRef::new(state, own.slot());
        let arm = self.anchors[1].frame.position.as_vec3() - body.local_center_of_mass();
        let inertia = (body.principal_inertia().0.max_element() + body.mass() * arm.length_squared()).at_most(1e18);
        [inertia * FREQUENCY * FREQUENCY, 2.0 * DAMPING_RATIO * inertia * FREQUENCY]
    }
}

impl State {
    /// Brings the rails into line with the joints and the masses. `riders` is memory to work in.
    pub(super) fn update_trains(&mut self, riders: &mut Vec<BodyHandle>, changes: &mut Vec<(u32, [f32; 2])>) {
        riders.clear();
        riders.extend(self.systems.paths.slots.iter().filter_map(|(_, path)| path.anchors[1].body));
        riders.sort_unstable();
        let changed = |(slot, path): (u32, &Path)| {
            Some((slot, path.needed_gains(self, riders))).filter(|new| new.1 != path.turning_gains)
        };
        changes.extend(self.systems.paths.slots.iter().filter_map(changed));
        for (slot, gains) in changes.drain(..) {
            self.systems.paths.slots[slot].turning_gains = gains;
            self.send_path_to_sim(slot, false);
        }
    }
}
