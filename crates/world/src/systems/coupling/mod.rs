//! Couplings between the coordinates of joints: gears, racks, screws, belts and mimics.

mod desc;
mod row;

use std::cell::LazyCell;

pub use desc::{CoupledJoint, CouplingDesc};
use drystone_solver::{ConstraintEnd, ConstraintHost};
use row::CouplingRow;

use super::objects::{add_each, objects};
use super::{FindBody, System};
use crate::debug::Pen;
use crate::handle::Handle;
use crate::hash::StateHash;
use crate::state::State;
use crate::world::Listed;
use crate::{BodyHandle, BodyId, DebugKind, Error, JointHandle, JointId, JointRef, World, WorldDesc};

#[derive(Clone, Copy, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Term {
    joint: JointHandle,
    factor: f32,
    angular: bool,
    axis: u8,
}

impl Term {
    fn desc(&self, joint: JointId) -> CoupledJoint {
        CoupledJoint::new(joint, self.factor).angular(self.angular).axis(self.axis)
    }
}

objects!("a coupling": Couplings { couplings: [Term; 2] }, CouplingHandle, CouplingRef, StaleCoupling, coupling, couplings);

impl CouplingRef<'_> {
    /// Its two joints.
    pub fn joints(&self) -> [JointHandle; 2] {
        self.record().map(|term| term.joint)
    }

    /// The force or torque that it put on each joint's coordinate at the end of the last step, in N or N·m.
    pub fn forces(&self) -> [f32; 2] {
        let force = self.state.sim.constraint::<CouplingRow>(self.slot).map_or(0.0, |(_, forces)| forces[0]);
        self.record().map(|term| force * (f64::from(term.factor) / CouplingRow::scale(self.record())) as f32)
    }

    /// A descriptor that makes it again.
    pub fn desc(&self) -> CouplingDesc {
        let [first, second] = self.record().map(|term| term.desc(term.joint.into()));
        CouplingDesc::new(first, second)
    }
}

impl State {
    fn coupling_terms(
        &self,
        desc: &CouplingDesc,
        find: &dyn Fn(&JointId) -> Result<u32, Error>,
    ) -> Result<[Term; 2], Error> {
        let term = |given: &CoupledJoint| {
            let joint = find(&given.joint).map_err(|error| error.within("joint"))?;
            given.term(self.joints.handle(joint), &self.joints[joint].setup.limits)
        };
        let first = term(&desc.first).map_err(|error| error.within("first"))?;
        let second = term(&desc.second).map_err(|error| error.within("second"))?;
        if (first.joint, first.angular, first.axis) == (second.joint, second.angular, second.axis) {
            return Err(Error::invalid("second.joint", "is the same coordinate as the first; a coupling needs two"));
        }
        Ok([first, second])
    }

    fn terms_by_handle(&self, desc: &CouplingDesc) -> Result<[Term; 2], Error> {
        self.coupling_terms(desc, &|id| match id {
            JointId::Handle(handle) => self.find_joint(*handle),
            _ => Err(Error::invalid("", "an index or a name works only within a WorldDesc; use the joint's handle")),
        })
    }

    /// The constraint of a coupling that meshes where its joints are now. There is none while one of them is disabled.
    fn meshed(&self, slot: u32) -> Option<([ConstraintEnd; 4], CouplingRow)> {
        let terms = &self.systems.couplings.slots[slot];
        let joints = terms.map(|term| JointRef { state: self, slot: term.joint.slot() });
        let ends = std::array::from_fn(|end| {
            let joint = &self.joints[joints[end / 2].slot];
            let frame = joint.frames[end % 2];
            ConstraintEnd { body: joint.bodies[end % 2], position: frame.position, rotation: frame.rotation }
        });
        let [[a, b], [c, d]] = joints.map(|joint| joint.world_frames());
        joints.iter().all(JointRef::is_enabled).then(|| (ends, CouplingRow::new(terms, [a, b, c, d])))
    }

    fn mesh_coupling(&mut self, slot: u32) {
        match self.meshed(slot) {
            Some((ends, row)) => self.sim.set_constraint(slot, &ends, row, true),
            None => self.sim.remove_constraint::<CouplingRow>(slot),
        }
    }

    fn insert_coupling(&mut self, terms: [Term; 2]) -> CouplingHandle {
        let handle = self.systems.couplings.slots.insert(terms);
        self.mesh_coupling(handle.slot());
        handle
    }

    fn remove_coupling(&mut self, slot: u32) {
        self.sim.remove_constraint::<CouplingRow>(slot);
        self.systems.couplings.slots.remove(slot);
    }
}

impl World {
    /// Couples two joints as they stand now, and wakes their bodies. The coupling goes when either joint is removed.
    pub fn add_coupling(&mut self, desc: CouplingDesc) -> Result<CouplingHandle, Error> {
        let terms = self.state.terms_by_handle(&desc)?;
        Ok(self.state.insert_coupling(terms))
    }

    /// Changes a coupling, as a gearbox does. It meshes where its joints stand now.
    pub fn set_coupling(&mut self, coupling: CouplingHandle, desc: CouplingDesc) -> Result<(), Error> {
        let (slot, terms) = (self.state.systems.couplings.find(coupling)?, self.state.terms_by_handle(&desc)?);
        self.state.systems.couplings.slots[slot] = terms;
        // Its old force was for the old factors.
        self.state.sim.remove_constraint::<CouplingRow>(slot);
        self.state.mesh_coupling(slot);
        Ok(())
    }

    /// Removes a coupling, and wakes its bodies.
    pub fn remove_coupling(&mut self, coupling: CouplingHandle) -> Result<(), Error> {
        self.state.systems.couplings.find(coupling).map(|slot| self.state.remove_coupling(slot))
    }
}

impl System for Couplings {
    type Scratch = ();

    fn after_joint_change(state: &mut State, joint: u32) {
        let uses = |terms: &[Term; 2]| terms.iter().any(|term| term.joint.slot() == joint);
        let users: Vec<_> =
            state.systems.couplings.slots.iter().filter(|(_, terms)| uses(terms)).map(|(slot, _)| slot).collect();
        for slot in users {
            if state.joints.get(joint).is_some() { state.mesh_coupling(slot) } else { state.remove_coupling(slot) }
        }
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), Error> {
        CouplingRef::all(state).try_for_each(|coupling| state.terms_by_handle(&coupling.desc()).map(drop))
    }

    #[cfg(feature = "serde")]
    fn restore_constraints(state: &mut State) {
        for (slot, _) in state.systems.couplings.slots.clone().iter() {
            if let Some((ends, row)) = state.meshed(slot) {
                state.sim.restore_constraint(slot, &ends, row);
            }
        }
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, _: &dyn Fn(BodyHandle) -> BodyId) {
        let joints = LazyCell::new(|| state.joints.iter().map(|(slot, _)| slot).collect::<Vec<_>>());
        for (_, terms) in state.systems.couplings.slots.iter() {
            let [first, second] =
                terms.map(|term| term.desc(joints.partition_point(|&slot| slot < term.joint.slot()).into()));
            desc.couplings.push(CouplingDesc::new(first, second));
        }
    }

    fn add_from_desc(world: &mut World, desc: &WorldDesc, _: FindBody<'_>) -> Result<(), Error> {
        let joints =
            LazyCell::new(|| Listed::new(["joint", "joints"], desc.joints.iter().map(|joint| joint.name.as_deref())));
        let find = |id: &JointId| match id {
            JointId::Index(index) => joints.at(*index),
            JointId::Name(name) => joints.named(name),
            JointId::Handle(_) => {
                Err(Error::invalid("", "a WorldDesc names its joints by index or name, not by handle"))
            }
        };
        add_each("couplings", &desc.couplings, |coupling| {
            world.state.coupling_terms(coupling, &find).map(|terms| world.state.insert_coupling(terms))
        })
    }

    fn draw(world: &World, pen: &mut Pen<'_>) {
        for coupling in world.couplings().filter(|_| pen.options.joints) {
            let joints = coupling.joints().map(|joint| JointRef { state: &world.state, slot: joint.slot() });
            if joints.iter().all(|joint| world.state.is_joint_active(joint.slot)) {
                pen.segment(joints[0].anchors_f64()[1], joints[1].anchors_f64()[1], DebugKind::Joint);
            }
        }
    }
}
