//! Adding, changing and removing general constraints, for whoever owns the bodies.

use drystone_geom::math::Bounded;
use glam::{DVec3, Quat, Vec3};

use super::record::{read, write};
use super::{Constraint, MAX_ENDS, MAX_ROWS};
use crate::{JointFrame, Solver, WORLD};

/// A frame that is fixed in a body, or in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ConstraintEnd {
    /// The host's number for the body, or `None` for the world.
    pub body: Option<u32>,
    /// In the body's own frame, whose origin need not be its centre of mass.
    pub position: DVec3,
    pub rotation: Quat,
}

impl ConstraintEnd {
    /// A point of a body, with the body's axes.
    pub fn on_body(body: u32, position: Vec3) -> Self {
        Self { body: Some(body), position: position.as_dvec3(), rotation: Quat::IDENTITY }
    }

    /// A point of the world, with the world's axes.
    pub fn in_world(position: DVec3) -> Self {
        Self { body: None, position, rotation: Quat::IDENTITY }
    }
}

/// The owner of a solver's bodies. It says where they are and wakes them, and gets the editing of constraints in
/// return.
///
/// A constraint is named by its type and an `index` that its owner chooses.
pub trait ConstraintHost {
    fn solver(&self) -> &Solver;

    fn solver_mut(&mut self) -> &mut Solver;

    /// An end as the solver needs it, or `None` while its body is not in the simulation.
    fn locate(&self, end: &ConstraintEnd) -> Option<JointFrame>;

    /// Wakes a dynamic body with its island, and starts its wait for sleep afresh.
    fn wake_slot(&mut self, slot: u32);

    /// Adds a constraint with up to four ends, or replaces its ends and value and keeps its forces. Without `wake`, it
    /// wakes its bodies only if one of them is moving, and so lets them fall asleep though it is set in every step.
    fn set_constraint<C: Constraint>(&mut self, index: u32, ends: &[ConstraintEnd], value: C, wake: bool) {
        assert!(ends.len() <= MAX_ENDS, "a constraint may have at most {MAX_ENDS} ends");
        let state = &mut self.solver_mut().state;
        state.constraints.learn_kind::<C>();
        let id = state.constraints.find_or_add::<C>(index);
        let old = state.constraints.links[id as usize];
        state.constraints.set_ends(id, ends);
        write(&mut state.constraints.values[id as usize].bytes, &value);
        let link = &mut state.constraints.links[id as usize];
        (link.powered, link.row_count, link.method) = (value.is_powered().into(), value.row_count(), C::METHOD as u8);
        if (link.powered, link.end_count, link.row_count) != (old.powered, old.end_count, old.row_count) {
            state.constraint_changed(id);
        }
        place(self, id, wake);
        // A body that it has let go of may have lost what held it up.
        for end in old.ends().iter().filter(|end| wake && ends.iter().all(|new| new.body != end.given().body)) {
            wake_if_dynamic(self, end.slot);
        }
    }

    /// Must be called for each constraint after a snapshot's bytes have been read. One that came with the solver's
    /// caches stays as it is, and any other is added.
    fn restore_constraint<C: Constraint>(&mut self, index: u32, ends: &[ConstraintEnd], value: C) {
        let constraints = &mut self.solver_mut().state.constraints;
        match constraints.find::<C>(index) {
            Some(_) => constraints.learn_kind::<C>(),
            None => self.set_constraint(index, ends, value, false),
        }
    }

    /// A constraint's present value, and each row's force in the last substep.
    fn constraint<C: Constraint>(&self, index: u32) -> Option<(C, [f32; MAX_ROWS])> {
        let constraints = &self.solver().state.constraints;
        let values = &constraints.values[constraints.find::<C>(index)? as usize];
        Some((read(&values.bytes), values.forces))
    }

    /// Removes a constraint, if it is there, and wakes its bodies.
    fn remove_constraint<C: Constraint>(&mut self, index: u32) {
        if let Some(id) = self.solver().state.constraints.find::<C>(index) {
            remove(self, id);
        }
    }

    /// Must be called before a body is removed for good.
    fn remove_constraints_of(&mut self, body: u32) {
        while let Some(id) = self.solver().state.constraints.next_on(body, 0) {
            remove(self, id);
        }
    }

    /// Must be called whenever [`locate`](Self::locate) has a new answer for a body's ends.
    fn place_constraints(&mut self, body: u32) {
        let mut id = 0;
        while let Some(next) = self.solver().state.constraints.next_on(body, id) {
            id = next;
            // A body that has changed its kind may have its old slot again.
            self.solver_mut().state.constraint_changed(id);
            place(self, id, true);
        }
    }
}

fn wake_if_dynamic(host: &mut (impl ConstraintHost + ?Sized), slot: u32) {
    if host.solver().bodies().is_dynamic(slot) {
        host.wake_slot(slot);
    }
}

/// Locates a constraint's ends, and leaves it and its dynamic bodies all awake or all asleep.
fn place(host: &mut (impl ConstraintHost + ?Sized), id: u32, wake: bool) {
    let mut link = host.solver().state.constraints.links[id as usize];
    let (mut is_enabled, mut has_new_slots) = (true, false);
    for end in &mut link.ends[..link.end_count as usize] {
        let frame = host.locate(&end.given());
        is_enabled &= frame.is_some();
        let frame = frame.unwrap_or(JointFrame { slot: WORLD, position: DVec3::ZERO, rotation: Quat::IDENTITY });
        has_new_slots |= frame.slot != end.slot;
        (end.slot, end.position, end.rotation) = (frame.slot, frame.position, frame.rotation);
    }
    link.enabled = is_enabled.into();
    let state = &mut host.solver_mut().state;
    state.constraints.links[id as usize] = link;
    if has_new_slots {
        state.constraint_changed(id);
    }
    if !is_enabled {
        state.constraints.values[id as usize].forces = [0.0; MAX_ROWS];
    }

    let slots = || link.ends().iter().map(|end| end.slot);
    let bodies = &state.bodies;
    let is_moving = |slot| {
        bodies.awake().contains(slot) && (bodies.is_dynamic(slot) || bodies.velocity(slot) != (Vec3::ZERO, Vec3::ZERO))
    };
    let is_awake = wake || (is_enabled && slots().any(is_moving));
    let has_work = slots().any(|slot| bodies.is_dynamic(slot));
    for slot in slots() {
        if wake || (is_awake && !host.solver().bodies().awake().contains(slot)) {
            wake_if_dynamic(host, slot);
        }
    }
    host.solver_mut().set_constraint_awake(id, is_awake && has_work);
}

fn remove(host: &mut (impl ConstraintHost + ?Sized), id: u32) {
    let solver = host.solver_mut();
    solver.set_constraint_awake(id, false);
    let (link, values) = (solver.state.constraints.links[id as usize], solver.state.constraints.values[id as usize]);
    solver.state.constraints.remove(id);
    let load = values.forces.iter().fold(0.0, |most: f32, force| most.at_least(force.abs()));
    for end in link.ends() {
        host.solver_mut().state.note_unloading([end.slot; 2], load);
        wake_if_dynamic(host, end.slot);
    }
}
