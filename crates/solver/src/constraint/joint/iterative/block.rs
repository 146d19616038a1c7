//! Sixteen joints of one layout and colour, and their way from their records and back.

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Wide, WideVec3, prefetch, prefetch_ahead};
use drystone_tasks::Block;

use crate::batch::{Ends, StepContext, column, flush_tiny};
use crate::constraint::joint::compile::ElementKind;
use crate::constraint::joint::element::ElementLanes;
use crate::constraint::joint::frames::{center_offsets, start_frame};

/// Which joints fill a block.
#[derive(Clone, Copy)]
pub(crate) struct JointLanes {
    pub ends: Ends,
    /// 0 in empty lanes.
    pub ids: [u32; BLOCK],
    pub layout: u32,
    pub count: u8,
}

impl Block for JointLanes {
    fn ends(&self) -> &Ends {
        &self.ends
    }
}

/// One element of each joint of a block.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct ElementState {
    /// A world vector for a lock. A row uses the first only, as it does of `error` and `mass`.
    pub impulse: [Lanes; 3],
    /// For a row, its coordinate.
    pub error: [Lanes; 3],
    /// For a row, the inverse of its mass.
    pub effective_mass: [Lanes; 6],
    /// For a row, what the joint's second lock adds for each unit of impulse so as to stay held.
    pub lock_reaction: [Lanes; 3],
    pub direction: [Lanes; 3],
    pub given: ElementLanes,
}

/// A limit or a drive is a single row, which keeps its numbers in the first lanes of the fields of a lock.
impl ElementState {
    #[inline(always)]
    pub fn row_impulse(&self) -> &Lanes {
        &self.impulse[0]
    }

    #[inline(always)]
    pub fn row_coordinate(&self) -> &Lanes {
        &self.error[0]
    }

    /// `J M⁻¹ Jᵀ`, the inverse of the row's effective mass.
    #[inline(always)]
    pub fn row_response(&self) -> &Lanes {
        &self.effective_mass[0]
    }

    #[inline(always)]
    pub fn set_row_impulse<I: Isa>(&mut self, at: usize, impulse: Wide<I>) {
        impulse.store(&mut self.impulse[0], at);
    }

    #[inline(always)]
    pub fn set_row<I: Isa>(&mut self, at: usize, coordinate: Wide<I>, direction: WideVec3<I>, response: Wide<I>) {
        coordinate.store(&mut self.error[0], at);
        direction.store(&mut self.direction, at);
        response.store(&mut self.effective_mass[0], at);
    }
}

/// What the passes need of the joints' two frames and bodies.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct FrameLanes {
    /// In a batch with no anisotropic inertia, only the first of each six is used.
    pub inverse_inertias: [[Lanes; 6]; 2],
    /// Along each world axis. In a batch with no locks, only the first of each three is used.
    pub inverse_masses: [[Lanes; 3]; 2],
    /// From each centre of mass to its frame, at the start of the step.
    pub anchors: [[Lanes; 3]; 2],
    /// From the first frame's origin to the second's, at the start of the step.
    pub gap: [Lanes; 3],
    /// From each centre of mass to where the impulse acts now.
    pub arms: [[Lanes; 3]; 2],
    /// The sums over the substeps of the impulse on the second body, and of its moment about that body's frame.
    pub impulse: [Lanes; 3],
    pub moment: [Lanes; 3],
    pub strengths: [Lanes; 2],
    /// The frames' rotations at the start of the step.
    pub rotations: [[Lanes; 4]; 2],

    /// By columns, what the joint's full lock adds for an impulse of the other sort so as to stay held.
    pub lock_reaction: [[Lanes; 3]; 3],
    pub angle: Lanes,
    pub turns: Lanes,
}

pub(crate) struct JointBlock {
    pub(super) frames: FrameLanes,
    /// At least as many as the layout has.
    pub(super) elements: Vec<ElementState>,
    /// Whether the elements have been measured in this step.
    pub(super) measured: bool,
    /// Whether any lane has a finite strength.
    pub(super) breakable: bool,
    /// A bit for each lane.
    pub broken: u32,
}

impl Default for JointBlock {
    fn default() -> Self {
        Self { frames: Zeroable::zeroed(), elements: Vec::new(), measured: false, breakable: false, broken: 0 }
    }
}

/// Starts fetching what a pass most needs of a block that is still to come, if the batch does not stay in the cache.
#[inline(always)]
pub(super) fn prefetch_block(
    step: &StepContext,
    plan: &[JointLanes],
    blocks: &[JointBlock],
    index: usize,
    measuring: bool,
) {
    let Some((block, lanes)) = blocks.get(index).zip(plan.get(index)).filter(|_| step.streaming) else { return };
    let frames = &block.frames;
    prefetch_ahead(&block.elements, size_of::<JointBlock>());
    prefetch(&lanes.ends);
    prefetch(&frames.arms);
    for inverse in &frames.inverse_inertias {
        if step.anisotropic { prefetch(inverse) } else { prefetch(&inverse[0]) }
    }
    if measuring {
        prefetch(&frames.anchors);
        frames.inverse_masses.iter().for_each(|masses| prefetch(&masses[0]));
        for vector in [&frames.gap, &frames.impulse, &frames.moment] {
            prefetch(vector);
        }
    }
    for element in block.elements.iter().take(step.store.layouts.codes(lanes.layout).len()) {
        prefetch(&element.impulse);
        prefetch(&element.error);
        prefetch(&element.effective_mass);
    }
}

#[inline(always)]
pub(crate) fn load<I: Isa>(isa: I, step: &StepContext, plan: &[JointLanes], blocks: &mut [JointBlock]) {
    let store = &step.store;
    for index in 0..blocks.len() {
        for &id in plan.get(index + 1).map_or(&[][..], |next| &next.ids) {
            prefetch(&store.joints[id as usize]);
        }
        prefetch_block(step, plan, blocks, index + 1, true);
        let (block, lanes) = (&mut blocks[index], &plan[index]);
        let codes = store.layouts.codes(lanes.layout);
        if block.elements.len() < codes.len() {
            block.elements.reserve_exact(codes.len() - block.elements.len());
            block.elements.resize(codes.len(), Zeroable::zeroed());
        }
        block.measured = false;
        center_offsets(step, &lanes.ids, &lanes.ends, &mut block.frames.gap);
        let mut next = [0; BLOCK];
        (block.broken, block.breakable) = (0, false);
        for lane in 0..BLOCK {
            let joint = &store.joints[lanes.ids[lane] as usize];
            next[lane] = joint.first_element;
            block.breakable |= lane < usize::from(lanes.count) && joint.is_breakable();
            store.element_forces.prefetch(joint.first_element);
        }
        for (index, element) in block.elements[..codes.len()].iter_mut().enumerate() {
            element.given.ids = next;
            if index + 1 < codes.len() {
                for id in &mut next {
                    *id = store.elements[*id as usize].next;
                }
            }
        }
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            load_frames(isa, step, lanes, &mut block.frames, at);
            for (element, &code) in block.elements.iter_mut().zip(codes) {
                load_element(isa, step, ElementKind::from_code(code), element, at);
            }
        }
    }
}

#[inline(always)]
fn load_frames<I: Isa>(isa: I, step: &StepContext, lanes: &JointLanes, frames: &mut FrameLanes, at: usize) {
    let mut anchors = [WideVec3::zero(isa); 2];
    for side in 0..2 {
        let frame = start_frame(isa, step, &lanes.ids, &lanes.ends, side, at);
        anchors[side] = frame.anchor;
        anchors[side].store(&mut frames.anchors[side], at);
        frame.strength.store(&mut frames.strengths[side], at);
        frame.rotation().store(&mut frames.rotations[side], at);
        let inverse_mass = step.velocities.motion(isa, (&lanes.ends, side), at, step.locks).inverse_mass_per_axis();
        if step.locks {
            inverse_mass.store(&mut frames.inverse_masses[side], at)
        } else {
            inverse_mass.x.store(&mut frames.inverse_masses[side][0], at)
        }
        // Uneven ones are set each time that the joint is measured.
        if !step.anisotropic {
            column::inverse_inertia(step.inertias.gather(isa, (&lanes.ends, side), at))
                .xx
                .store(&mut frames.inverse_inertias[side][0], at);
        }
    }
    (WideVec3::load(isa, &frames.gap, at) + (anchors[1] - anchors[0])).store(&mut frames.gap, at);
    WideVec3::zero(isa).store(&mut frames.impulse, at);
    WideVec3::zero(isa).store(&mut frames.moment, at);
    let [_, _, _, angle, _, _, _, turns] = step.store.joint_readings.gather(isa, &lanes.ids, at);
    angle.store(&mut frames.angle, at);
    turns.store(&mut frames.turns, at);
}

#[inline(always)]
fn load_element<I: Isa>(isa: I, step: &StepContext, kind: ElementKind, element: &mut ElementState, at: usize) {
    let [x, y, z, ..] = step.store.element_forces.gather(isa, &element.given.ids, at);
    (WideVec3::new(x, y, z) * step.timing.substep).store(&mut element.impulse, at);
    element.given.load(isa, step.store.elements, kind, at);
}

#[inline(always)]
pub(crate) fn store<I: Isa>(isa: I, step: &StepContext, plan: &[JointLanes], blocks: &mut [JointBlock]) {
    let (to_force, zero) = (step.timing.inverse_substep, isa.splat(0.0));
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        let (codes, frames) = (step.store.layouts.codes(lanes.layout), &mut block.frames);
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            for element in &block.elements[..codes.len()] {
                let WideVec3 { x, y, z } = WideVec3::load(isa, &element.impulse, at) * to_force;
                let forces = [flush_tiny(x), flush_tiny(y), flush_tiny(z), zero, zero, zero, zero, zero];
                step.store.element_forces.scatter_used(&element.given.ids, at, forces);
            }
            let to_mean = to_force / step.timing.substeps as f32;
            let force = WideVec3::load(isa, &frames.impulse, at) * to_mean;
            let torque = WideVec3::load(isa, &frames.moment, at) * to_mean;
            let (angle, turns) = (isa.load(&frames.angle, at), isa.load(&frames.turns, at));
            let mut readings = [force.x, force.y, force.z, angle, torque.x, torque.y, torque.z, turns];
            for reading in &mut readings {
                *reading = flush_tiny(*reading);
            }
            step.store.joint_readings.scatter_used(&lanes.ids, at, readings);
        }
    }
}
