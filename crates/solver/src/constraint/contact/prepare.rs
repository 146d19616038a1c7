//! Fills a block from its contacts' records, and turns their last forces into the step's warm start.
//!
//! ```text
//! separation   C = C₀ + the change from how the bodies have moved since the manifold was made
//! response     K = Σ over both bodies of (J_linear m⁻¹ J_linearᵀ + J_angular I⁻¹ J_angularᵀ)
//! warm start   baseline ← baseline − M⁻¹ Jᵀ λ
//! ```
//!
//! `K` is 6 × 6, for the [six rows](super::row), and the effective masses come from its diagonal blocks. The warm start
//! is subtracted because each substep begins by adding the difference between a body's velocity and its baseline.

use drystone_geom::simd::{Isa, Wide, WideQuat, WideSym3, WideVec3, prefetch_ahead};

use super::block::{ContactBlock, ContactLanes, Fetch, PointSet, each_point};
use super::row::{NORMAL, SLIDE_1, SLIDE_2, TILT_1, TILT_2, TWIST};
use super::{BOUNCY, Contact, ContactForces, EXTRAS, lever_arms, position};
use crate::batch::{Motion, StepContext, column, gather_row, inverse_2x2, perpendiculars, wrapped_shift};
use crate::tolerances::{IMMOVABLE_RESPONSE, PLATFORM_SQUARED_ARM_RATIO};

/// `J M⁻¹ Jᵀ` for the [six rows](super::row). Only `[i][j]` with `i <= j` is filled.
pub(super) type ResponseMatrix<I> = [[Wide<I>; 6]; 6];

/// `plan` may go on past the blocks, with those that are to come next.
#[inline(always)]
pub(crate) fn prepare<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    plan: &[ContactLanes],
    blocks: &mut [ContactBlock<P>],
) {
    for index in 0..blocks.len() {
        let (block, lanes, later) = (&mut blocks[index], &plan[index], &plan[(index + 2).min(plan.len() - 1)]);
        block.anisotropic = step.anisotropic && is_anisotropic(step, lanes);
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let fetching = step.streaming && at == 0;
            let next = plan.get(index + 1).filter(|_| step.scattered);
            macro_rules! fetch_next {
                ($rows:expr) => {
                    if let Some(next) = next {
                        next.prefetch::<I>($rows, at);
                    }
                };
            }
            if fetching {
                block.prefetch_later(lanes, 1, Fetch::Frame, true);
            }
            fetch_next!(step.poses);
            let (count, turns) = place_points(isa, step, block, lanes, at);
            prefetch_records::<I>(step, later, at, 0);
            if !lanes.grounded {
                follow_turntable(step, block, lanes, at, turns[0]);
            }
            let motions = lanes.motions(isa, step.velocities, at, step.locks);
            let inverse_masses = [motions[0].inverse_mass_per_axis(), motions[1].inverse_mass_per_axis()];
            fetch_next!(step.velocities);
            lever_arms::begin(step, block, lanes, at, turns, &motions);
            note_approach(isa, block, at, &motions);
            prefetch_records::<I>(step, later, at, 1);
            let response = free_response(step, block, lanes, at, inverse_masses);
            fetch_next!(step.inertias);
            set_masses(block, lanes, at, count, &response, immovable(&response));
            if fetching {
                block.prefetch_later(lanes, 1, Fetch::Gaps, true);
                block.prefetch_later(lanes, 1, Fetch::Rows, true);
            }
            prefetch_records::<I>(step, later, at, 2);
            load_impulses(isa, step, block, lanes, at);
            fetch_next!(step.baselines);
            let [impulse, torque] = block.wrench(isa, lanes, at);
            block.apply(step.baselines, lanes, at, &inverse_masses, [-impulse, -torque]);
            prefetch_records::<I>(step, later, at, 3);
            if fetching {
                block.prefetch_later(lanes, 1, Fetch::Inertias, true);
                block.prefetch_later(lanes, 1, Fetch::Friction, true);
            }
        }
    }
}

/// Starts fetching the records of one quarter of a register. A processor stalls on too many hints at once.
#[inline(always)]
fn prefetch_records<I: Isa>(step: &StepContext, lanes: &ContactLanes, at: usize, quarter: usize) {
    if at + quarter * (I::LANES / 4) >= usize::from(lanes.count) {
        return;
    }
    for lane in 0..I::LANES / 4 {
        let id = lanes.ids[I::start(at) + quarter * (I::LANES / 4) + lane];
        prefetch_ahead(step.store.contacts.as_ptr().wrapping_add(id as usize), 0);
        step.store.contact_forces.prefetch(id);
    }
}

/// Whether any of a block's bodies has an inertia that differs from axis to axis.
#[inline(always)]
fn is_anisotropic(step: &StepContext, lanes: &ContactLanes) -> bool {
    let mut anisotropic = false;
    for lane in 0..usize::from(lanes.count) {
        for side in usize::from(lanes.support)..2 {
            let [xx, yy, zz, xy, xz, yz, ..] = step.inertias.lanes((&lanes.ends, side)).get(lane).0;
            anisotropic |= (xx != yy) | (xx != zz) | (xy != 0.0) | (xz != 0.0) | (yz != 0.0);
        }
        if anisotropic {
            break;
        }
    }
    anisotropic
}

/// Loads the geometry and brings the separations up to the present poses. Returns each lane's number of points,
/// and how its bodies have turned since the contact was made.
#[inline(always)]
pub(super) fn place_points<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
) -> (Wide<I>, [WideQuat<I>; 2]) {
    let (records, ids) = (step.store.contacts, &lanes.ids);
    let [x, y, z, friction, ax, ay, az, radius_a] = gather_row(isa, records, ids, at, Contact::NORMAL_ROW);
    WideVec3::new(x, y, z).store(&mut block.normal, at);
    WideVec3::new(ax, ay, az).store(&mut block.anchors[0], at);
    friction.store(&mut block.friction, at);
    radius_a.store(&mut block.radii[0], at);
    let tangents = perpendiculars(WideVec3::new(x, y, z));
    tangents[0].store(&mut block.tangents[0], at);
    tangents[1].store(&mut block.tangents[1], at);

    let [bx, by, bz, radius_b, then_x, then_y, then_z, restitution] =
        gather_row(isa, records, ids, at, Contact::ANCHOR_B_ROW);
    WideVec3::new(bx, by, bz).store(&mut block.anchors[1], at);
    radius_b.store(&mut block.radii[1], at);
    if lanes.flags & BOUNCY != 0 {
        restitution.store(&mut block.rare.restitution, at);
    }

    let then = gather_row(isa, records, ids, at, Contact::ROTATIONS_ROW);
    let [a, b] = lanes.pose_rows(isa, step.poses, at);
    let offset = column::wrapped_offset(a, b);
    let turns = column::turns_since([a, b], then);
    let separation_change = block.separation_change(at, wrapped_shift(offset, [then_x, then_y, then_z]), turns);

    if P::MULTI_POINT {
        let [u0, u1, u2, u3, vs @ ..] = gather_row(isa, records, ids, at, Contact::UV_ROW);
        let us = [u0, u1, u2, u3];
        each_point!(lanes, |i| {
            let (point, u, v) = (&mut block.patch.points_mut()[i], us[i], vs[i]);
            u.store(&mut point.u, at);
            v.store(&mut point.v, at);
            (u * u + v * v).sqrt().store(&mut point.distance, at);
        });
    }
    let [separations @ .., count, touching, release, _label] =
        gather_row(isa, records, ids, at, Contact::SEPARATIONS_ROW);
    each_point!(lanes, |i| {
        let point = &mut block.patch.points_mut()[i];
        let separation = separations[i] + point.value_of(at, P::MULTI_POINT, separation_change);
        separation.store(&mut point.start, at);
        separation.store(&mut point.separation, at);
    });
    touching.is_positive().select(release, -release).store(&mut block.signed_release, at);
    (count, turns)
}

/// Moves the first anchor to where a load that turns with a platform will be in the middle of the step. Friction would
/// otherwise aim along an old tangent, and the load would creep outward.
#[inline(always)]
fn follow_turntable<I: Isa, P: PointSet>(
    step: &StepContext,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    turn: WideQuat<I>,
) {
    let isa = turn.w.isa();
    let (first, second) = (WideVec3::load(isa, &block.anchors[0], at), WideVec3::load(isa, &block.anchors[1], at));
    // Bodies of like size keep their lever arms, which steadies a stack. A round one's do not move as it turns.
    let shortest = if lanes.support { isa.splat(0.0) } else { second.dot(second) * PLATFORM_SQUARED_ARM_RATIO };
    let platform = first.dot(first).gt(shortest) & !isa.load(&block.radii[0], at).is_positive();
    if platform.any() {
        let (apart, normal) = (first - second, WideVec3::load(isa, &block.normal, at));
        let spin = step.velocities.motion(isa, (&lanes.ends, 0), at, false).angular.dot(normal);
        let ahead = turn.displacement(apart) + normal.cross(apart) * (spin * (0.5 * step.settings.time_step));
        WideVec3::select(platform, first + ahead, first).store(&mut block.anchors[0], at);
    }
}

/// Adds one body's `J_angular I⁻¹ J_angularᵀ`. It works in the axes `(t1, t2, normal)`, where most of the Jacobian is
/// zero.
#[inline(always)]
fn add_turning<I: Isa>(k: &mut ResponseMatrix<I>, axes: [WideVec3<I>; 3], anchor: WideVec3<I>, inverse: WideSym3<I>) {
    let turned = [inverse * axes[0], inverse * axes[1], inverse * axes[2]];
    let (xy, xz, yz) = (axes[0].dot(turned[1]), axes[0].dot(turned[2]), axes[1].dot(turned[2]));
    let about_t1 = WideVec3::new(axes[0].dot(turned[0]), xy, xz);
    let about_t2 = WideVec3::new(xy, axes[1].dot(turned[1]), yz);
    let about_normal = WideVec3::new(xz, yz, axes[2].dot(turned[2]));
    let r = WideVec3::new(anchor.dot(axes[0]), anchor.dot(axes[1]), anchor.dot(axes[2]));
    let pressed = about_t1 * r.y - about_t2 * r.x;
    let slid = [about_t2 * r.z - about_normal * r.y, about_normal * r.x - about_t1 * r.z];
    k[NORMAL][NORMAL] += r.y * pressed.x - r.x * pressed.y;
    k[NORMAL][TILT_1] += pressed.x;
    k[NORMAL][TILT_2] += pressed.y;
    k[NORMAL][TWIST] += pressed.z;
    k[TILT_1][TILT_1] += about_t1.x;
    k[TILT_1][TILT_2] += xy;
    k[TILT_1][TWIST] += xz;
    k[TILT_2][TILT_2] += about_t2.y;
    k[TILT_2][TWIST] += yz;
    k[TWIST][TWIST] += about_normal.z;
    for t in 0..2 {
        k[NORMAL][SLIDE_1 + t] += r.y * slid[t].x - r.x * slid[t].y;
        k[TILT_1][SLIDE_1 + t] += slid[t].x;
        k[TILT_2][SLIDE_1 + t] += slid[t].y;
        k[TWIST][SLIDE_1 + t] += slid[t].z;
        k[SLIDE_1][SLIDE_1 + t] += r.z * slid[t].y - r.y * slid[t].z;
    }
    k[SLIDE_2][SLIDE_2] += r.x * slid[1].z - r.z * slid[1].x;
}

/// Keeps the normal speed from before the step.
#[inline(always)]
pub(super) fn note_approach<I: Isa, P: PointSet>(
    isa: I,
    block: &mut ContactBlock<P>,
    at: usize,
    motions: &[Motion<I>; 2],
) {
    block.normal_rates(isa, at, motions).x.store(&mut block.approach, at);
}

/// Reads the bodies' inertias, and returns the response of bodies that nothing else holds. `inverse_masses` are their
/// inverse masses along each axis.
#[inline(always)]
pub(super) fn free_response<I: Isa, P: PointSet>(
    step: &StepContext,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    inverse_masses: [WideVec3<I>; 2],
) -> ResponseMatrix<I> {
    let (isa, zero) = (inverse_masses[0].x.isa(), inverse_masses[0].x.constant(0.0));
    let (normal, [t1, t2]) = (WideVec3::load(isa, &block.normal, at), block.tangents(isa, at));
    let mut k = [[zero; 6]; 6];
    let inverse_mass = inverse_masses[0] + inverse_masses[1];
    let (along_normal, along_t1) = (normal.scaled_by(inverse_mass), t1.scaled_by(inverse_mass));
    (k[NORMAL][NORMAL], k[NORMAL][SLIDE_1], k[NORMAL][SLIDE_2]) =
        (along_normal.dot(normal), along_normal.dot(t1), along_normal.dot(t2));
    (k[SLIDE_1][SLIDE_1], k[SLIDE_1][SLIDE_2], k[SLIDE_2][SLIDE_2]) =
        (along_t1.dot(t1), along_t1.dot(t2), t2.scaled_by(inverse_mass).dot(t2));
    let (mut lightest, mut thinnest) = (zero, isa.splat(f32::MAX));
    for side in usize::from(lanes.support)..2 {
        let [xx, yy, zz, xy, xz, yz, inverse_mass, thickness] = step.inertias.gather(isa, (&lanes.ends, side), at);
        let inverse = WideSym3::new([xx, yy, zz, xy, xz, yz]);
        let lanes = &mut block.inverse_inertias[side];
        if block.anisotropic {
            inverse.store(lanes, at)
        } else {
            xx.store(&mut lanes[0], at)
        }
        add_turning(&mut k, [t1, t2, normal], WideVec3::load(isa, &block.anchors[side], at), inverse);
        (lightest, thinnest) = (lightest.max(inverse_mass), thinnest.min(thickness));
    }
    block.set_lighter_inverse_mass(at, lightest);
    thinnest.store(&mut block.thickness, at);
    position::skins(thinnest).store(&mut block.skin, at);
    k
}

/// The response at or under which a point is left out, because axis locks keep its bodies from moving along the normal.
#[inline(always)]
pub(super) fn immovable<I: Isa>(k: &ResponseMatrix<I>) -> Wide<I> {
    (k[SLIDE_1][SLIDE_1] + k[SLIDE_2][SLIDE_2]) * IMMOVABLE_RESPONSE
}

/// Works out the rows' masses and couplings. A point with no more response than `immovable` is left out.
#[inline(always)]
pub(super) fn set_masses<I: Isa, P: PointSet>(
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    count: Wide<I>,
    k: &ResponseMatrix<I>,
    immovable: Wide<I>,
) {
    let [m11, m12, m22] = inverse_2x2(k[SLIDE_1][SLIDE_1], k[SLIDE_1][SLIDE_2], k[SLIDE_2][SLIDE_2]);
    m11.store(&mut block.slide_mass[0], at);
    m12.store(&mut block.slide_mass[1], at);
    m22.store(&mut block.slide_mass[2], at);
    k[SLIDE_1][SLIDE_1].max(k[SLIDE_2][SLIDE_2]).recip_or_zero().store(&mut block.slip_mass, at);
    k[NORMAL][SLIDE_1].store(&mut block.slide_by_normal[0], at);
    k[NORMAL][SLIDE_2].store(&mut block.slide_by_normal[1], at);
    if P::MULTI_POINT {
        WideVec3::new(k[NORMAL][TWIST], k[TILT_1][TWIST], k[TILT_2][TWIST])
            .store(&mut block.patch.spread_mut().twist_by_normal, at);
        k[TWIST][TWIST].recip_or_zero().store(&mut block.patch.spread_mut().twist_mass, at);
        for t in 0..2 {
            let by_turn = WideVec3::new(k[TILT_1][SLIDE_1 + t], k[TILT_2][SLIDE_1 + t], k[TWIST][SLIDE_1 + t]);
            by_turn.store(&mut block.patch.spread_mut().slide_by_turn[t], at);
        }
    }
    let response = WideSym3::new([
        k[NORMAL][NORMAL],
        k[TILT_1][TILT_1],
        k[TILT_2][TILT_2],
        k[NORMAL][TILT_1],
        k[NORMAL][TILT_2],
        k[TILT_1][TILT_2],
    ]);
    set_point_masses(block, lanes, at, count, response, immovable);
}

/// The same for the points alone, from the response of the normal speed and the tilt rates.
#[inline(always)]
pub(super) fn set_point_masses<I: Isa, P: PointSet>(
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    count: Wide<I>,
    response: WideSym3<I>,
    immovable: Wide<I>,
) {
    let isa = count.isa();
    if !P::MULTI_POINT {
        let active = count.is_positive() & response.xx.gt(immovable);
        active.keep(1.0 / response.xx).store(&mut block.patch.points_mut()[0].effective_mass, at);
        return;
    }
    response.store(&mut block.patch.spread_mut().response, at);
    let mut center = WideVec3::zero(isa);
    each_point!(lanes, |i| {
        let point = &mut block.patch.points_mut()[i];
        let place = WideVec3::new(isa.splat(1.0), isa.load(&point.u, at), isa.load(&point.v, at));
        let inverse_mass = place.dot(response * place);
        let active = count.gt(isa.splat(i as f32)) & inverse_mass.gt(immovable);
        active.keep(1.0 / inverse_mass).store(&mut point.effective_mass, at);
        active.keep(inverse_mass).store(&mut point.response, at);
        center = WideVec3::select(active, center + place, center);
    });
    let multi_point = center.x.gt(isa.splat(1.0)) & center.dot(response * center).gt(immovable);
    let center = WideVec3::select(multi_point, center, WideVec3::zero(isa));
    center.store(&mut block.patch.spread_mut().center, at);
    (response * center).store(&mut block.patch.spread_mut().center_response, at);
}

/// Turns the last step's forces into impulses. The resting part of a force is steady, and is multiplied by the present
/// substep. The remainder mostly stopped some small speed, and would kick the bodies if it were kept up for longer. So
/// it is multiplied by the shorter of the present substep and the last one.
#[inline(always)]
pub(super) fn load_impulses<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
) {
    let substep = step.timing.substep;
    let [forces, resting] = step.store.contact_forces.gather_pairs(isa, &lanes.ids, at);
    let (mut impulses, shorter) = (forces, resting[ContactForces::SUBSTEP].at_most(substep));
    for k in 0..ContactForces::MEAN {
        impulses[k] = resting[k] * substep + (forces[k] - resting[k]) * shorter;
    }
    each_point!(lanes, |i| {
        let point = &mut block.patch.points_mut()[i];
        let used = isa.load(&point.effective_mass, at).is_positive();
        used.keep(impulses[i].at_least(0.0)).store(&mut point.impulse, at);
        used.keep(resting[i] * substep).store(&mut point.resting, at);
    });
    for t in 0..2 {
        impulses[ContactForces::TANGENTS + t].store(&mut block.slide_impulse[t], at);
    }
    if P::MULTI_POINT {
        forces[ContactForces::MEAN].store(&mut block.earlier_force, at);
        impulses[ContactForces::TWIST].store(&mut block.patch.spread_mut().twist_impulse, at);
    }
    if lanes.flags & EXTRAS != 0 {
        let [x, y, z, arm, along_t1, along_t2, ..] = step.store.contact_extras.gather_or_zero(isa, &lanes.ids, at);
        (WideVec3::new(x, y, z) * shorter).store(&mut block.rare.rolling_impulse, at);
        arm.store(&mut block.rare.rolling_arm, at);
        along_t1.store(&mut block.rare.surface_velocity[0], at);
        along_t2.store(&mut block.rare.surface_velocity[1], at);
    }
    isa.splat(0.0).store(&mut block.total, at);
}
