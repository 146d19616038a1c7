//! A simulation made afresh from the records, for bytes whose caches cannot be used.

use super::read::{BodyMoment, Moment};
use crate::sim::Intent;
use crate::state::State;
use crate::{BodyKind, BodyRef};

pub(super) fn simulation(state: &mut State, moment: &Moment) {
    for BodyMoment { body, motion, asleep, .. } in &moment.bodies {
        state.insert_into_sim(*body, &state.body_params(*body).0, motion, *asleep, false);
    }
    for BodyMoment { body, .. } in &moment.bodies {
        for other in state.bodies[*body].excluded().filter(|&other| other < *body && state.bodies[other].is_enabled()) {
            state.sim.exclude(*body, other);
        }
    }
    for joint in state.joints.iter().map(|(joint, _)| joint).collect::<Vec<_>>() {
        state.insert_joint_into_sim(joint);
    }
    for &(joint, angle) in &moment.hinge_angles {
        state.sim.wind_hinge(joint, angle);
    }
    let sleepers = moment.bodies.iter().map(|body| (body.body, body.asleep, [body.motion.linear, body.motion.angular]));
    state.put_back_to_sleep(sleepers);

    for &BodyMoment { body, intent, .. } in &moment.bodies {
        let view = BodyRef::new(state, body);
        if let Some(Intent { force, torque, target }) =
            intent.filter(|_| view.kind() != BodyKind::Static && !view.is_asleep())
        {
            state.sim.apply_force(body, force, torque);
            target.into_iter().for_each(|target| state.sim.set_target(body, target));
        }
    }
    state.sim.hold_reported_touches(&moment.touches);
    state.sim.events_mut().clear();
}
