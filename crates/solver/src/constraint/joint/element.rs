//! The numbers of one lock, limit or drive, as they are kept and in lanes.

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::{BLOCK, Isa, Lanes, Row, WideVec3};
use glam::Vec3;

use super::compile::Kind;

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

    /// A drive's position target, velocity target and greatest force.
    pub aim: Vec3,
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
    pub aim: [Lanes; 3],
    pub reference: Lanes,
    pub datum: [Lanes; 3],
}

impl ElementLanes {
    /// Reads what a kind uses of the elements in `ids`.
    #[inline(always)]
    pub fn load<I: Isa>(&mut self, isa: I, elements: &[Element], kind: Kind, at: usize) {
        if matches!(kind, Kind::Point | Kind::Weld) {
            return;
        }
        let all_ids = self.ids;
        let ids = &all_ids[I::start(at)..];
        let rows = |lane: usize| bytemuck::cast_ref::<_, [Row; 2]>(&elements[ids[lane] as usize]);
        let [x, y, z, low, high, stiffness, damping, mode] = isa.gather(|lane| &rows(lane)[0]);
        WideVec3::new(x, y, z).store(&mut self.axis, at);
        if matches!(kind, Kind::Hinge | Kind::Line) {
            return;
        }
        low.store(&mut self.range[0], at);
        high.store(&mut self.range[1], at);
        stiffness.store(&mut self.stiffness, at);
        damping.store(&mut self.damping, at);
        mode.store(&mut self.mode, at);
        let [x, y, z, reference, datum_x, datum_y, datum_z, _] = isa.gather(|lane| &rows(lane)[1]);
        WideVec3::new(x, y, z).store(&mut self.aim, at);
        reference.store(&mut self.reference, at);
        WideVec3::new(datum_x, datum_y, datum_z).store(&mut self.datum, at);
    }
}
