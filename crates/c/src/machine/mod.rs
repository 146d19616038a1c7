//! Gears and pulleys.

use drystone::{BodyHandle, CoupledJoint, CouplingDesc, JointHandle, PulleyDesc};

use crate::boundary::*;
use crate::joint::desc::DsAttachment;
use crate::values::*;

pub mod path;

/// Ties two hinges or sliders together: the sum of each factor times its joint's angle or offset stays as it is now.
/// With factors of 1 and `ratio`, the first gear turns `ratio` times as fast as the second, and the other way.
/// It goes when either joint is removed. `coupling` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_coupling(
    world: PtrMut<DsWorld>,
    first: DsJoint,
    first_factor: f32,
    second: DsJoint,
    second_factor: f32,
    coupling: PtrMut<DsCoupling>,
) -> DsStatus {
    world.write(|world| {
        let term = |joint, factor| id::<JointHandle>(joint).map(|joint| CoupledJoint::new(joint, factor));
        let desc = CouplingDesc::new(term(first, first_factor)?, term(second, second_factor)?);
        coupling.put_optional("coupling", || Ok(world.add_coupling(desc)?.to_c()))
    })
}

/// Removes a coupling.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_coupling(world: PtrMut<DsWorld>, coupling: DsCoupling) -> DsStatus {
    world.write(|world| Ok(world.remove_coupling(id(coupling)?)?))
}

/// Lists the couplings, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_couplings(
    world: Ptr<DsWorld>,
    couplings: PtrMut<DsCoupling>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        couplings.put_list("couplings", capacity, count, || Ok(world.couplings().map(|found| found.handle().to_c())))
    })
}

/// A rope from one end, over two points, to another end. The first length plus `ratio` times the second never exceeds
/// `length`. The rope has no mass, touches nothing, and may go slack.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsPulleyDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// One end of the rope.
    pub first: DsAttachment,
    /// The other.
    pub second: DsAttachment,
    /// The points on the first end's side and on the second's, in the carrier's frame.
    pub over: [DsPosition; 2],
    /// The body that those points are on, or 0 for the world.
    pub carrier: DsBody,
    /// In metres. By default `DS_UNSET`, for a rope that is taut when it is added.
    pub length: f64,
    /// The second end is pulled this many times as hard as the first. By default 1.
    pub ratio: f32,
    /// An end stops this many metres from its point. By default 0.1.
    pub clearance: f32,
}

/// A pulley as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsPulleyState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The corners of the rope, from the first end to the second.
    pub points: [DsPosition; 4],
    /// Of the rope, in metres.
    pub length: f64,
    /// The pull on the first end at the end of the last step, in N.
    pub tension: f32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsPulleyDesc, DsPulleyState);

impl Default for DsPulleyDesc {
    fn default() -> Self {
        let (end, over) = (DsAttachment::default(), Default::default());
        let PulleyDesc { ratio, clearance, .. } =
            PulleyDesc::new(drystone::Attachment::WORLD, drystone::Attachment::WORLD, [[0.0; 3]; 2]);
        Self {
            header: DsHeader::default(),
            first: end,
            second: end,
            over,
            carrier: 0,
            length: UNSET.into(),
            ratio,
            clearance,
        }
    }
}

/// Fills in a pulley with no bodies yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_pulley_desc_init(desc: PtrMut<DsPulleyDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Adds a pulley, which goes when one of its bodies is removed. `pulley` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_pulley(
    world: PtrMut<DsWorld>,
    desc: Ptr<DsPulleyDesc>,
    pulley: PtrMut<DsPulley>,
) -> DsStatus {
    world.write(|world| {
        let given = desc.load("desc")?;
        let (first, second) = (given.first.to_engine("first")?, given.second.to_engine("second")?);
        let mut desc = PulleyDesc::new(first, second, [[0.0; 3]; 2]).ratio(given.ratio).clearance(given.clearance);
        desc.over = given.over.map(Into::into);
        desc.carrier = optional_id::<BodyHandle>(given.carrier)?.map(Into::into);
        desc.length = (given.length != f64::from(UNSET)).then_some(given.length);
        pulley.put_optional("pulley", || Ok(world.add_pulley(desc)?.to_c()))
    })
}

/// Removes a pulley.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_pulley(world: PtrMut<DsWorld>, pulley: DsPulley) -> DsStatus {
    world.write(|world| Ok(world.remove_pulley(id(pulley)?)?))
}

/// Lists the pulleys, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_pulleys(
    world: Ptr<DsWorld>,
    pulleys: PtrMut<DsPulley>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        pulleys.put_list("pulleys", capacity, count, || Ok(world.pulleys().map(|found| found.handle().to_c())))
    })
}

/// Lets a pulley's rope out or takes it in, to this many metres.
#[unsafe(no_mangle)]
pub extern "C" fn ds_pulley_set_length(world: PtrMut<DsWorld>, pulley: DsPulley, length: f64) -> DsStatus {
    world.write(|world| Ok(world.set_pulley_length(id(pulley)?, length)?))
}

/// Reads a pulley's rope.
#[unsafe(no_mangle)]
pub extern "C" fn ds_pulley_state(
    world: Ptr<DsWorld>,
    pulley: DsPulley,
    state: PtrMut<DsPulleyState>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let pulley = world.pulley(id(pulley)?)?;
        let (points, length, tension) = (pulley.points().map(Into::into), pulley.length(), pulley.tension());
        state.store("state", size, DsPulleyState { header: DsHeader::default(), points, length, tension, reserved: 0 })
    })
}
