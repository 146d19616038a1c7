//! A simulation made afresh from the records, for bytes whose caches cannot be used.

use crate::body::Motion;
use crate::sim::{NextStep, Touch};
use crate::state::State;
use crate::{BodyKind, BodyRef};

/// What a user can observe of a simulation.
#[derive(Default)]
pub(super) struct Observed {
    /// The enabled ones.
    pub bodies: Vec<BodyMotion>,
    /// Each with its joint.
    pub hinge_angles: Vec<(u32, f32)>,
    /// The contacts, and the overlaps of sensors, that have begun and not ended.
    pub touches: [Vec<Touch>; 2],
}

pub(super) struct BodyMotion {
    pub body: u32,
    pub motion: Motion,
    pub asleep: bool,
    pub next_step: Option<Box<NextStep>>,
}

pub(super) fn simulation(state: &mut State, observed: &Observed) {
    for BodyMotion { body, motion, asleep, .. } in &observed.bodies {
        state.insert_into_sim(*body, &state.body_params(*body).0, motion, *asleep, false);
    }
    for BodyMotion { body, .. } in &observed.bodies {
        for other in state.bodies[*body].excluded().filter(|&other| other < *body && state.bodies[other].is_enabled()) {
            state.sim.exclude(*body, other);
        }
    }
    for joint in state.joints.iter().map(|(joint, _)| joint).collect::<Vec<_>>() {
        state.insert_joint_into_sim(joint);
    }
    for &(joint, angle) in &observed.hinge_angles {
        state.sim.wind_hinge(joint, angle);
    }
    let sleepers =
        observed.bodies.iter().map(|body| (body.body, body.asleep, [body.motion.linear, body.motion.angular]));
    state.put_back_to_sleep(sleepers);

    for &BodyMotion { body, ref next_step, .. } in &observed.bodies {
        let view = BodyRef::new(state, body);
        if let Some(&NextStep { force, torque, target }) =
            next_step.as_deref().filter(|_| view.kind() != BodyKind::Static && !view.is_asleep())
        {
            state.sim.apply_force(body, force, torque);
            target.into_iter().for_each(|target| state.sim.set_target(body, target));
        }
    }
    state.sim.adopt_reported_touches(&observed.touches);
    state.sim.events_mut().clear();
}
