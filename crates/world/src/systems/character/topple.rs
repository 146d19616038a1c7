//! Toppling and getting up, which is what a character does when its body is made dynamic and kinematic again.

use drystone_geom::math;
use drystone_solver::ConstraintHost;
use glam::Vec3;

use super::footing::Footing;
use super::motion::CharacterMove;
use super::settings::arc;
use super::surroundings::Scratch;
use crate::desc::check;
use crate::handle::Handle;
use crate::sim::WorldPose;
use crate::state::State;
use crate::{BodyKind, World};

impl State {
    /// Where a character would be if it stood up, if there is room.
    pub(super) fn standing_pose(&self, index: usize, scratch: &mut Scratch) -> Option<WorldPose> {
        let character = &self.systems.characters[index];
        let (tuning, lying) = (&character.tuning, self.sim.pose(character.body.slot()));
        let righted = math::compose(arc(math::rotate(lying.rotation, Vec3::Y), tuning.up), lying.rotation);
        let upright = WorldPose { rotation: tuning.rotation(tuning.heading(righted)), ..lying };
        let mut depth = |pose| Some(self.surroundings(index, None, pose, scratch)?.figure.extent(-tuning.up));
        let (lying_depth, standing_depth) = (depth(lying)?, depth(upright)?);
        // Its foot goes where its lowest point is. On a slope that is under the ground, so the next try is its middle.
        [standing_depth - lying_depth, standing_depth].into_iter().find_map(|rise| {
            let pose = WorldPose { position: lying.position + (tuning.up * rise).as_dvec3(), ..upright };
            let shift = CharacterMove::new(self.surroundings(index, None, pose, scratch)?, tuning).find_room()?;
            let position = check::position("position", pose.position + shift.as_dvec3()).ok()?;
            Some(WorldPose { position, ..upright })
        })
    }
}

impl World {
    /// Stands up a character that has been left lying, if there is room.
    pub(super) fn stand_up(&mut self, index: usize) {
        let (state, scratch) = (&mut self.state, &mut self.scratch.characters);
        if state.systems.characters[index].lying
            && state.can_move(index)
            && let Some(pose) = state.standing_pose(index, scratch)
        {
            let character = &mut state.systems.characters[index];
            character.lying = false;
            state.sim.teleport(character.body.slot(), pose);
            self.moved.mark_for_next_call(character.body);
            state.displace_character(index, None, scratch);
        }
    }

    /// Hands a character's motion to its body, or takes it back, after the body's kind has changed from `was`.
    pub(super) fn hand_over_character(&mut self, index: usize, was: BodyKind) {
        let character = &mut self.state.systems.characters[index];
        let (body, tuning) = (character.body.slot(), character.tuning);
        // On the ground, it rises and sinks by climbing steps and getting clear, which are no speed to keep.
        let latest = character.velocity + character.velocity_gain;
        let rise = if character.ground.is_some() { character.momentum } else { latest }.dot(tuning.up);
        let [velocity, spin] = character.given_velocities;
        let velocity = velocity.unwrap_or(tuning.level(latest) + tuning.up * rise);
        let spin = spin.unwrap_or(tuning.up * character.turn_rate);
        let record = &self.state.bodies[body];
        character.reset_motion();
        character.lying |= was == BodyKind::Dynamic;
        self.state.sim.remove_constraint::<Footing>(body);
        if !record.is_enabled() {
            return;
        }
        match record.setup.kind {
            BodyKind::Dynamic if was == BodyKind::Kinematic => self.state.sim.set_velocity(body, velocity, spin, true),
            BodyKind::Kinematic => {
                let velocity = self.state.sim.velocity(body).0;
                self.state.sim.set_velocity(body, Vec3::ZERO, Vec3::ZERO, false);
                (character.velocity, character.momentum) = (velocity, velocity);
                self.stand_up(index);
            }
            _ => {}
        }
    }
}
