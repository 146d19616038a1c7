//! Brings the errors, Jacobians and effective masses of joints up to the bodies' present poses.
//!
//! With `r` the lever arms, `d` the offset and `q` the rotation between the frames, and `a` and `a'` an axis of each:
//!
//! ```text
//! linear response     K = Σ (m⁻¹ − [r]× I⁻¹ [r]×)
//! angular response    K = Σ I⁻¹
//!
//! point lock   C = d               effective mass K⁻¹
//! weld         C = 2 q.xyz         effective mass K⁻¹
//! line         C = d − a (d · a)   K inverted in the plane across a
//! hinge        C = a × a'          the same
//! single row   see coordinate.rs   1 / (gᵀ K g)
//! ```
//!
//! After a lock `L`, a later element sees the Schur complement `K − K_Lᵀ K_LL⁻¹ K_L`, where `K_L` couples the two. For
//! each unit of that element's impulse, the lock adds the reaction `−K_LL⁻¹ K_L`.

use drystone_geom::simd::{Isa, WideQuat, WideSym3, WideVec3};

use super::block::{ElementState, FrameLanes, JointBlock, JointLanes, prefetch_block};
use crate::batch::{StepContext, displacements, inverse_2x2, pseudo_inverse};
use crate::constraint::joint::compile::{ElementKind, LeadingLocks};
use crate::constraint::joint::coordinate::{JointPose, next_axis};
use crate::tolerances::MIN_LOCKED_RESPONSE;

/// The impulse and the torque on the second body that the elements' impulses amount to, as they were last measured.
#[inline(always)]
pub(super) fn wrench<I: Isa>(isa: I, codes: &[u8], elements: &[ElementState], at: usize) -> [WideVec3<I>; 2] {
    let (mut impulse, mut torque) = (WideVec3::zero(isa), WideVec3::zero(isa));
    for index in 0..codes.len() {
        let (kind, element) = (ElementKind::from_code(codes[index]), &elements[index]);
        let part = match kind.is_row() {
            true => WideVec3::load(isa, &element.direction, at) * isa.load(element.row_impulse(), at),
            false => WideVec3::load(isa, &element.impulse, at),
        };
        if kind.is_linear() { impulse += part } else { torque += part }
    }
    [impulse, torque]
}

impl FrameLanes {
    #[inline(always)]
    pub(super) fn arms<I: Isa>(&self, isa: I, at: usize) -> [WideVec3<I>; 2] {
        [WideVec3::load(isa, &self.arms[0], at), WideVec3::load(isa, &self.arms[1], at)]
    }

    #[inline(always)]
    pub(super) fn lock_reaction_to<I: Isa>(&self, at: usize, impulse: WideVec3<I>) -> WideVec3<I> {
        let (isa, [x, y, z]) = (impulse.x.isa(), &self.lock_reaction);
        WideVec3::load(isa, x, at) * impulse.x
            + WideVec3::load(isa, y, at) * impulse.y
            + WideVec3::load(isa, z, at) * impulse.z
    }

    #[inline(always)]
    fn inverse_inertia<I: Isa>(&self, isa: I, side: usize, at: usize, anisotropic: bool) -> WideSym3<I> {
        let (inverse, zero) = (&self.inverse_inertias[side], isa.splat(0.0));
        let even = isa.load(&inverse[0], at);
        if anisotropic { WideSym3::load(isa, inverse, at) } else { WideSym3::new([even, even, even, zero, zero, zero]) }
    }

    #[inline(always)]
    fn inverse_mass_per_axis<I: Isa>(&self, isa: I, side: usize, at: usize, locks: bool) -> WideVec3<I> {
        let (masses, step) = (&self.inverse_masses[side], usize::from(locks));
        WideVec3::new(isa.load(&masses[0], at), isa.load(&masses[step], at), isa.load(&masses[2 * step], at))
    }

    /// The spins that an impulse at the arms and a torque would give the two bodies.
    #[inline(always)]
    pub(super) fn spins<I: Isa>(
        &self,
        at: usize,
        anisotropic: bool,
        [impulse, torque]: [WideVec3<I>; 2],
    ) -> [WideVec3<I>; 2] {
        let (isa, [first, second]) = (impulse.x.isa(), &self.inverse_inertias);
        let arms = self.arms(isa, at);
        let (a, b) = (arms[0].cross(impulse) + torque, arms[1].cross(impulse) + torque);
        match anisotropic {
            true => [WideSym3::load(isa, first, at) * a, WideSym3::load(isa, second, at) * b],
            false => [a * isa.load(&first[0], at), b * isa.load(&second[0], at)],
        }
    }
}

/// Measures the joints, and corrects the warm start. The warm start repeats what each body was given in the last
/// substep, but a joint's impulses turn with its bodies. So the difference is taken out of the baselines. Before the
/// first substep, that difference is the whole of the impulses.
#[inline(always)]
pub(crate) fn measure<I: Isa>(isa: I, step: &StepContext, plan: &[JointLanes], blocks: &mut [JointBlock]) {
    for index in 0..blocks.len() {
        prefetch_block(step, plan, blocks, index + 1, true);
        let (block, lanes) = (&mut blocks[index], &plan[index]);
        let codes = step.store.layouts.codes(lanes.layout);
        measure_block(isa, step, lanes, block, codes);
    }
}

#[inline(always)]
fn measure_block<I: Isa>(isa: I, step: &StepContext, lanes: &JointLanes, block: &mut JointBlock, codes: &[u8]) {
    let (frames, elements) = (&mut block.frames, &mut block.elements[..codes.len()]);
    for part in 0..usize::from(lanes.count).div_ceil(I::LANES) {
        let at = part * I::LANES;
        let (mut old_impulse, mut old_spins) = (WideVec3::zero(isa), [WideVec3::zero(isa); 2]);
        if block.measured {
            let [impulse, torque] = wrench(isa, codes, elements, at);
            (WideVec3::load(isa, &frames.impulse, at) + impulse).store(&mut frames.impulse, at);
            (WideVec3::load(isa, &frames.moment, at) + torque).store(&mut frames.moment, at);
            (old_impulse, old_spins) = (impulse, frames.spins(at, step.anisotropic, [impulse, torque]));
        }
        let pose = find_pose(isa, step, lanes, frames, codes, elements, at);
        let inverse_mass =
            frames.inverse_mass_per_axis(isa, 0, at, step.locks) + frames.inverse_mass_per_axis(isa, 1, at, step.locks);
        measure_elements(codes, frames, elements, at, &pose, inverse_mass, step.anisotropic);
        let [impulse, torque] = wrench(isa, codes, elements, at);
        let spins = frames.spins(at, step.anisotropic, [impulse, torque]);
        let first = (impulse - old_impulse).scaled_by(frames.inverse_mass_per_axis(isa, 0, at, step.locks));
        step.baselines.change((&lanes.ends, 0), at, true, [first, spins[0] - old_spins[0]]);
        let second = (impulse - old_impulse).scaled_by(frames.inverse_mass_per_axis(isa, 1, at, step.locks));
        step.baselines.change((&lanes.ends, 1), at, false, [second, spins[1] - old_spins[1]]);
    }
    block.measured = true;
}

#[inline(always)]
fn find_pose<I: Isa>(
    isa: I,
    step: &StepContext,
    lanes: &JointLanes,
    frames: &mut FrameLanes,
    codes: &[u8],
    elements: &[ElementState],
    at: usize,
) -> JointPose<I> {
    let rows = step.displacements;
    let (shift, turns) =
        displacements([rows.gather(isa, (&lanes.ends, 0), at), rows.gather(isa, (&lanes.ends, 1), at)]);
    if step.anisotropic {
        for side in 0..2 {
            let [xx, yy, zz, xy, xz, yz, ..] = step.inertias.gather(isa, (&lanes.ends, side), at);
            turned(WideSym3::new([xx, yy, zz, xy, xz, yz]), turns[side]).store(&mut frames.inverse_inertias[side], at);
        }
    }
    let anchors = [WideVec3::load(isa, &frames.anchors[0], at), WideVec3::load(isa, &frames.anchors[1], at)];
    let swung = [turns[0].displacement(anchors[0]), turns[1].displacement(anchors[1])];
    let gap = WideVec3::load(isa, &frames.gap, at) + (shift + (swung[1] - swung[0]));
    // Where the frames may part, the first body is pushed at the second frame, so that the pair keeps its momentum.
    let (arm, pinned) = (anchors[0] + swung[0], codes.first() == Some(&ElementKind::Point.code()));
    (if pinned { arm } else { arm + gap }).store(&mut frames.arms[0], at);
    (anchors[1] + swung[1]).store(&mut frames.arms[1], at);
    let start = [WideQuat::load(isa, &frames.rotations[0], at), WideQuat::load(isa, &frames.rotations[1], at)];
    let mut pose = JointPose::new(gap, [turns[0] * start[0], turns[1] * start[1]]);
    if let Some(hinge) = codes.iter().position(|&code| code == ElementKind::Hinge.code()) {
        let axis = WideVec3::load(isa, &elements[hinge].given.axis, at);
        let [angle, turns] = pose.follow_hinge(axis, [isa.load(&frames.angle, at), isa.load(&frames.turns, at)]);
        angle.store(&mut frames.angle, at);
        turns.store(&mut frames.turns, at);
    }
    pose
}

#[inline(always)]
fn columns<I: Isa>(m: WideSym3<I>) -> [WideVec3<I>; 3] {
    [WideVec3::new(m.xx, m.xy, m.xz), WideVec3::new(m.xy, m.yy, m.yz), WideVec3::new(m.xz, m.yz, m.zz)]
}

/// An inverse inertia after a turn. Left as it was, it would make the pull along a slender link spin the link.
#[inline(always)]
pub(super) fn turned<I: Isa>(inverse: WideSym3<I>, turn: WideQuat<I>) -> WideSym3<I> {
    let [x, y, z] = turn.conjugate().axes();
    let (by_y, by_z) = (inverse * y, inverse * z);
    let new = [x.dot(inverse * x), y.dot(by_y), z.dot(by_z), x.dot(by_y), x.dot(by_z), y.dot(by_z)];
    let WideSym3 { xx, yy, zz, xy, xz, yz } = inverse;
    let anisotropic = ((xx - yy).abs() + (xx - zz).abs() + xy.abs() + xz.abs() + yz.abs()).is_positive();
    // An axis that is locked stays so.
    let follows = anisotropic & xx.min(yy).min(zz).is_positive();
    let mut result = [xx, yy, zz, xy, xz, yz];
    for k in 0..6 {
        result[k] = follows.select(new[k], result[k]);
    }
    WideSym3::new(result)
}

/// How a point at `r` from a body's centre of mass answers, by the body's turning, to an impulse there.
#[inline(always)]
pub(super) fn point_response<I: Isa>(r: WideVec3<I>, i: WideSym3<I>, anisotropic: bool) -> WideSym3<I> {
    if !anisotropic {
        // The same products as below, without the zeros.
        let p = r * i.xx;
        let (x, y, z) = (p.x * r.x, p.y * r.y, p.z * r.z);
        return WideSym3::new([z + y, x + z, y + x, -(p.y * r.x), -(p.z * r.x), -(p.z * r.y)]);
    }
    let columns = columns(i);
    let x = (columns[1] * r.z - columns[2] * r.y).cross(r);
    let y = (columns[2] * r.x - columns[0] * r.z).cross(r);
    let z = (columns[0] * r.y - columns[1] * r.x).cross(r);
    WideSym3::new([x.x, y.y, z.z, x.y, x.z, y.z])
}

/// The inverse of a response within the plane of two unit axes, in world axes.
#[inline(always)]
fn inverse_in_plane<I: Isa>(response: WideSym3<I>, p: WideVec3<I>, q: WideVec3<I>) -> WideSym3<I> {
    let along_p = response * p;
    let [pp, pq, qq] = inverse_2x2(p.dot(along_p), q.dot(along_p), q.dot(response * q));
    let (a, b) = (p * pp + q * pq, p * pq + q * qq);
    let (x, y) = (a * p.x + b * q.x, a * p.y + b * q.y);
    WideSym3::new([x.x, y.y, a.z * p.z + b.z * q.z, x.y, x.z, y.z])
}

/// Works out what the full lock must add for an impulse of the other sort, and returns the response to such an impulse
/// with the lock held.
#[inline(always)]
fn hold_full_lock<I: Isa>(
    full: ElementKind,
    frames: &mut FrameLanes,
    at: usize,
    arms: [WideVec3<I>; 2],
    [a, b]: [WideSym3<I>; 2],
    lock_mass: WideSym3<I>,
    free: WideSym3<I>,
) -> WideSym3<I> {
    let (a, b) = (columns(a), columns(b));
    // By columns, the velocity between the frames that a torque causes. By rows, the spin that an impulse causes.
    let mut coupling = a;
    for k in 0..3 {
        coupling[k] = a[k].cross(arms[0]) + b[k].cross(arms[1]);
    }
    if full == ElementKind::Weld {
        let [x, y, z] = coupling;
        coupling = [WideVec3::new(x.x, y.x, z.x), WideVec3::new(x.y, y.y, z.y), WideVec3::new(x.z, y.z, z.z)];
    }
    let lock_reaction = [-(lock_mass * coupling[0]), -(lock_mass * coupling[1]), -(lock_mass * coupling[2])];
    for k in 0..3 {
        lock_reaction[k].store(&mut frames.lock_reaction[k], at);
    }
    let margin = 1.0 + MIN_LOCKED_RESPONSE;
    WideSym3 {
        xx: free.xx * margin + coupling[0].dot(lock_reaction[0]),
        yy: free.yy * margin + coupling[1].dot(lock_reaction[1]),
        zz: free.zz * margin + coupling[2].dot(lock_reaction[2]),
        xy: free.xy * margin + coupling[0].dot(lock_reaction[1]),
        xz: free.xz * margin + coupling[0].dot(lock_reaction[2]),
        yz: free.yz * margin + coupling[1].dot(lock_reaction[2]),
    }
}

#[inline(always)]
fn measure_elements<I: Isa>(
    codes: &[u8],
    frames: &mut FrameLanes,
    elements: &mut [ElementState],
    at: usize,
    pose: &JointPose<I>,
    inverse_mass: WideVec3<I>,
    anisotropic: bool,
) {
    let (isa, leading) = (inverse_mass.x.isa(), LeadingLocks::of(codes));
    let inertias = [frames.inverse_inertia(isa, 0, at, anisotropic), frames.inverse_inertia(isa, 1, at, anisotropic)];
    let arms = frames.arms(isa, at);
    let k = point_response(arms[0], inertias[0], anisotropic) + point_response(arms[1], inertias[1], anisotropic);
    let mut linear = WideSym3 { xx: k.xx + inverse_mass.x, yy: k.yy + inverse_mass.y, zz: k.zz + inverse_mass.z, ..k };
    let mut angular = inertias[0] + inertias[1];
    for index in 0..codes.len() {
        let kind = ElementKind::from_code(codes[index]);
        let response = if kind.is_linear() { linear } else { angular };
        if let ElementKind::Drive(coordinate) | ElementKind::Limit(coordinate) = kind {
            let (value, direction) = pose.coordinate(coordinate, &elements[index].given, at);
            let answer = response * direction;
            let mut inverse_mass = direction.dot(answer);
            if leading.second {
                let held = -(WideSym3::load(isa, &elements[1].effective_mass, at) * answer);
                held.store(&mut elements[index].lock_reaction, at);
                inverse_mass = inverse_mass * (1.0 + MIN_LOCKED_RESPONSE) + held.dot(answer);
            }
            elements[index].set_row(at, value, direction, inverse_mass);
            continue;
        }
        let mass = measure_lock(kind, &mut elements[index], at, pose, response);
        if let (0, Some(full)) = (index, leading.full) {
            let held = hold_full_lock(
                full,
                frames,
                at,
                arms,
                inertias,
                mass,
                if full == ElementKind::Point { angular } else { linear },
            );
            // Rows of the lock's own sort can do nothing.
            let none = WideSym3::new([isa.splat(0.0); 6]);
            (linear, angular) = if full == ElementKind::Point { (none, held) } else { (held, none) };
        }
    }
}

/// Returns the lock's mass.
#[inline(always)]
fn measure_lock<I: Isa>(
    kind: ElementKind,
    element: &mut ElementState,
    at: usize,
    pose: &JointPose<I>,
    response: WideSym3<I>,
) -> WideSym3<I> {
    let isa = response.xx.isa();
    let (error, mass) = if matches!(kind, ElementKind::Point | ElementKind::Weld) {
        (
            if kind == ElementKind::Point { pose.gap } else { pose.first.rotate(pose.relative.xyz) * 2.0 },
            pseudo_inverse(response),
        )
    } else {
        let local = WideVec3::load(isa, &element.given.axis, at);
        let (axis, across) = (pose.first.rotate(local), pose.first.rotate(next_axis(local)));
        let impulse = WideVec3::load(isa, &element.impulse, at);
        (impulse - axis * impulse.dot(axis)).store(&mut element.impulse, at);
        // A hinge's error comes from the axes alone, so the turn about them, however fast, does not disturb it.
        let error = match kind {
            ElementKind::Hinge => pose.first.rotate(local.cross(pose.relative.rotate(local))),
            _ => pose.gap - axis * pose.gap.dot(axis),
        };
        (error, inverse_in_plane(response, across, axis.cross(across)))
    };
    error.store(&mut element.error, at);
    mass.store(&mut element.effective_mass, at);
    mass
}
