//! The numbers of one lock, limit or drive, as they are stored and as they lie in lanes.
//!
//! A drive on the coordinate `C` is a spring and a damper. It is taken at the end of the substep (implicit Euler), so
//! that any gains are stable:
//!
//! ```text
//! force          f  = k (C* − C − h u) + d (u* − u)  =  D (w − u)
//! drag           D  = d + h k
//! wanted speed   w  = (k (C* − C) + d u*) / D
//! ```
//!
//! Here `u` is the new speed of the coordinate, `C*` and `u*` are the targets, `k` is the stiffness and `d` the
//! damping. A soft limit is such a spring toward its stop.

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::{BLOCK, Isa, Lanes, Mask, Wide, WideVec3};
use glam::Vec3;

use super::compile::ElementKind;
use crate::batch::gather_row;
use crate::tolerances::{ENDLESS, STOP_APPROACH};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Element {
    /// In the first frame.
    pub axis: Vec3,
    /// For a drive, that of the hard limits on its coordinate.
    pub range: [f32; 2],
    pub stiffness: f32,
    pub damping: f32,
    /// 1 for a soft limit, or a drive in acceleration mode.
    pub mode: f32,

    /// These three are for a drive.
    pub position_target: f32,
    pub velocity_target: f32,
    pub maximum_force: f32,
    /// A twist is taken within half a turn of this. For a turn, it is the scalar part of the datum.
    pub reference: f32,
    /// What an angle is measured from. For a tilt, the axis that tilts. For a turn, the vector part of a rotation.
    pub datum: Vec3,
    pub next: u32,
}

/// Sixteen [`Element`]s of one kind.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct ElementLanes {
    pub ids: [u32; BLOCK],
    pub axis: [Lanes; 3],
    pub range: [Lanes; 2],
    pub stiffness: Lanes,
    pub damping: Lanes,
    pub mode: Lanes,
    pub position_target: Lanes,
    pub velocity_target: Lanes,
    pub maximum_force: Lanes,
    pub reference: Lanes,
    pub datum: [Lanes; 3],
}

impl ElementLanes {
    /// For a limit: whether it is a spring, and not rigid.
    #[inline(always)]
    pub fn is_soft<I: Isa>(&self, isa: I, at: usize) -> Mask<I> {
        isa.load(&self.mode, at).is_positive()
    }

    /// For a drive: whether its gains are for a unit of effective mass.
    #[inline(always)]
    pub fn is_acceleration_drive<I: Isa>(&self, isa: I, at: usize) -> Mask<I> {
        isa.load(&self.mode, at).is_positive()
    }

    /// `d + h k`: the damping that a spring and a damper amount to over a substep.
    #[inline(always)]
    pub fn drag<I: Isa>(&self, isa: I, at: usize, substep: f32) -> Wide<I> {
        isa.load(&self.damping, at) + isa.load(&self.stiffness, at) * substep
    }

    /// The speed at which a drive gives no force by the end of the substep.
    #[inline(always)]
    pub fn wanted_speed<I: Isa>(&self, at: usize, value: Wide<I>, substep: f32) -> Wide<I> {
        let isa = value.isa();
        let force = isa.load(&self.stiffness, at) * (isa.load(&self.position_target, at) - value)
            + isa.load(&self.damping, at) * isa.load(&self.velocity_target, at);
        force * self.drag(isa, at, substep).recip_or_zero()
    }

    /// The speeds, down and up, that close half of the gap to each of a drive's stops in a substep.
    #[inline(always)]
    pub fn approach_speeds<I: Isa>(&self, at: usize, value: Wide<I>, inverse_substep: f32) -> [Wide<I>; 2] {
        let (isa, rate) = (value.isa(), STOP_APPROACH * inverse_substep);
        [
            ((isa.load(&self.range[0], at) - value) * rate).at_most(0.0),
            ((isa.load(&self.range[1], at) - value) * rate).at_least(0.0),
        ]
    }

    /// Whether a drive on a distance may push. On a rope, which has a greatest length and no least, it only pulls.
    #[inline(always)]
    pub fn can_push<I: Isa>(&self, isa: I, at: usize) -> Mask<I> {
        isa.load(&self.range[0], at).is_positive() | isa.load(&self.range[1], at).ge(isa.splat(ENDLESS))
    }

    /// Reads what a kind uses of the elements in `ids`.
    #[inline(always)]
    pub fn load<I: Isa>(&mut self, isa: I, elements: &[Element], kind: ElementKind, at: usize) {
        if matches!(kind, ElementKind::Point | ElementKind::Weld) {
            return;
        }
        let [x, y, z, low, high, stiffness, damping, mode] = gather_row(isa, elements, &self.ids, at, 0);
        WideVec3::new(x, y, z).store(&mut self.axis, at);
        if matches!(kind, ElementKind::Hinge | ElementKind::Line) {
            return;
        }
        low.store(&mut self.range[0], at);
        high.store(&mut self.range[1], at);
        stiffness.store(&mut self.stiffness, at);
        damping.store(&mut self.damping, at);
        mode.store(&mut self.mode, at);
        let [position, velocity, force, reference, datum_x, datum_y, datum_z, _] =
            gather_row(isa, elements, &self.ids, at, 1);
        position.store(&mut self.position_target, at);
        velocity.store(&mut self.velocity_target, at);
        force.store(&mut self.maximum_force, at);
        reference.store(&mut self.reference, at);
        WideVec3::new(datum_x, datum_y, datum_z).store(&mut self.datum, at);
    }
}
