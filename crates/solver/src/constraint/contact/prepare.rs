//! Fills a block from its contacts' records, and turns their last forces into the step's warm start.

use drystone_geom::simd::{BLOCK, Isa, Row, Wide, WideQuat, WideSym3, WideVec3, prefetch};

use super::block::{ContactBlock, ContactLanes, Fetch, Patch, each_point};
use super::{BOUNCY, Contact, EXTRAS, arms, overlap};
use crate::batch::{Motion, Stepping, inverse_2x2, perpendiculars, wrapped_shift};

/// How the six rows answer to each other's impulses: 0 normal, 1 and 2 tilt, 3 twist, 4 and 5 slide.
/// Only `[i][j]` with `i <= j` is filled.
pub(super) type Response<I> = [[Wide<I>; 6]; 6];

#[inline(always)]
pub(crate) fn prepare<I: Isa, P: Patch>(
    isa: I,
    step: &Stepping,
    plan: &[ContactLanes],
    blocks: &mut [ContactBlock<P>],
) {
    for index in 0..blocks.len() {
        let (block, lanes, next) = (&mut blocks[index], &plan[index], plan.get(index + 1));
        block.uneven = step.uneven && is_uneven(step, lanes);
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let fetching = step.streaming && at == 0;
            if fetching {
                block.prefetch_later(lanes, 1, Fetch::Frame, true);
            }
            let (count, turns) = place_points(isa, step, block, lanes, at);
            if !lanes.grounded {
                follow_turntable(step, block, lanes, at, turns[0]);
            }
            for &id in next.map_or(&[][..], |next| &next.ids[I::start(at)..][..I::LANES]) {
                prefetch(&step.store.contacts[id as usize]);
                step.store.contact_forces.prefetch(id);
            }
            let motions = lanes.motions(isa, step.velocities, at, step.locks);
            let mobilities = [motions[0].mobility(), motions[1].mobility()];
            arms::begin(step, block, lanes, at, turns, &motions);
            note_approach(isa, block, at, &motions);
            let response = free_response(step, block, lanes, at, mobilities);
            set_masses(block, lanes, at, count, &response, immovable(&response));
            if fetching {
                block.prefetch_later(lanes, 1, Fetch::Gaps, true);
                block.prefetch_later(lanes, 1, Fetch::Rows, true);
            }
            load_impulses(isa, step, block, lanes, at);
            let [impulse, torque] = block.wrench(isa, lanes, at);
            block.apply(step.baselines, lanes, at, &mobilities, [-impulse, -torque]);
            if fetching {
                block.prefetch_later(lanes, 1, Fetch::Inertias, true);
                block.prefetch_later(lanes, 1, Fetch::Friction, true);
            }
        }
    }
}

/// Whether any of a block's bodies has an inertia that differs from axis to axis.
#[inline(always)]
fn is_uneven(step: &Stepping, lanes: &ContactLanes) -> bool {
    let mut uneven = false;
    for lane in 0..usize::from(lanes.count) {
        for side in usize::from(lanes.support)..2 {
            let [xx, yy, zz, xy, xz, yz, ..] = step.inertias.lanes((&lanes.ends, side)).get(lane).0;
            uneven |= (xx != yy) | (xx != zz) | (xy != 0.0) | (xz != 0.0) | (yz != 0.0);
        }
        if uneven {
            break;
        }
    }
    uneven
}

#[inline(always)]
fn record_row<I: Isa>(isa: I, records: &[&Contact; BLOCK], row: usize) -> [Wide<I>; 8] {
    isa.gather(
        #[inline(always)]
        |lane| &bytemuck::cast_ref::<_, [Row; 6]>(records[lane])[row],
    )
}

/// Loads the geometry and brings the separations up to the present poses. Returns each lane's number of points,
/// and how its bodies have turned since the contact was made.
#[inline(always)]
pub(super) fn place_points<I: Isa, P: Patch>(
    isa: I,
    step: &Stepping,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
) -> (Wide<I>, [WideQuat<I>; 2]) {
    let mut records = [&step.store.contacts[0]; BLOCK];
    for lane in 0..I::LANES {
        records[lane] = &step.store.contacts[lanes.ids[I::start(at) + lane] as usize];
    }
    let [x, y, z, friction, ax, ay, az, radius_a] = record_row(isa, &records, 0);
    WideVec3::new(x, y, z).store(&mut block.normal, at);
    WideVec3::new(ax, ay, az).store(&mut block.anchors[0], at);
    friction.store(&mut block.friction, at);
    radius_a.store(&mut block.radii[0], at);
    let tangents = perpendiculars(WideVec3::new(x, y, z));
    tangents[0].store(&mut block.tangents[0], at);
    tangents[1].store(&mut block.tangents[1], at);

    let [bx, by, bz, radius_b, then_x, then_y, then_z, restitution] = record_row(isa, &records, 1);
    WideVec3::new(bx, by, bz).store(&mut block.anchors[1], at);
    radius_b.store(&mut block.radii[1], at);
    if lanes.flags & BOUNCY != 0 {
        restitution.store(&mut block.restitution, at);
    }

    let then = record_row(isa, &records, 2);
    let [a, b] = lanes.places(isa, step.poses, at);
    let offset = [b[0].integer_sub(a[0]), b[1].integer_sub(a[1]), b[2].integer_sub(a[2])];
    let turns = [
        WideQuat::new(a[4], a[5], a[6], a[7]) * WideQuat::new(then[0], then[1], then[2], then[3]).conjugate(),
        WideQuat::new(b[4], b[5], b[6], b[7]) * WideQuat::new(then[4], then[5], then[6], then[7]).conjugate(),
    ];
    let opening = block.opening(at, wrapped_shift(offset, [then_x, then_y, then_z]), turns);

    if P::SEVERAL {
        let spread = record_row(isa, &records, 3);
        each_point!(lanes, |i| {
            let (point, u, v) = (&mut block.patch.points_mut()[i], spread[i], spread[4 + i]);
            u.store(&mut point.u, at);
            v.store(&mut point.v, at);
            (u * u + v * v).sqrt().store(&mut point.distance, at);
        });
    }
    let rest = record_row(isa, &records, 4);
    each_point!(lanes, |i| {
        let point = &mut block.patch.points_mut()[i];
        let separation = rest[i] + point.value_of(at, P::SEVERAL, opening);
        separation.store(&mut point.start, at);
        separation.store(&mut point.separation, at);
    });
    rest[5].is_positive().select(rest[6], -rest[6]).store(&mut block.release, at);
    (rest[4], turns)
}

/// Moves the first anchor to where a load that turns with a platform will be in the middle of the step. Friction would
/// otherwise aim along an old tangent, and the load would creep outward.
#[inline(always)]
fn follow_turntable<I: Isa, P: Patch>(
    step: &Stepping,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    turn: WideQuat<I>,
) {
    let isa = turn.w.isa();
    let (first, second) = (WideVec3::load(isa, &block.anchors[0], at), WideVec3::load(isa, &block.anchors[1], at));
    // Bodies of like size keep their lever arms, which steadies a stack. A round one's do not move as it turns.
    let shortest = if lanes.support { isa.splat(0.0) } else { second.dot(second) * 9.0 };
    let platform = first.dot(first).gt(shortest) & !isa.load(&block.radii[0], at).is_positive();
    if platform.any() {
        let (apart, normal) = (first - second, WideVec3::load(isa, &block.normal, at));
        let spin = step.velocities.motion(isa, (&lanes.ends, 0), at, false).angular.dot(normal);
        let ahead = turn.displacement(apart) + normal.cross(apart) * (spin * (0.5 * step.settings.time_step));
        WideVec3::select(platform, first + ahead, first).store(&mut block.anchors[0], at);
    }
}

/// Adds what one body's turning gives, working in the axes `(t1, t2, normal)`, where the lever arms are sparse.
#[inline(always)]
fn add_turning<I: Isa>(k: &mut Response<I>, axes: [WideVec3<I>; 3], anchor: WideVec3<I>, inverse: WideSym3<I>) {
    let turned = [inverse * axes[0], inverse * axes[1], inverse * axes[2]];
    let (xy, xz, yz) = (axes[0].dot(turned[1]), axes[0].dot(turned[2]), axes[1].dot(turned[2]));
    let about_t1 = WideVec3::new(axes[0].dot(turned[0]), xy, xz);
    let about_t2 = WideVec3::new(xy, axes[1].dot(turned[1]), yz);
    let about_normal = WideVec3::new(xz, yz, axes[2].dot(turned[2]));
    let r = WideVec3::new(anchor.dot(axes[0]), anchor.dot(axes[1]), anchor.dot(axes[2]));
    let pressed = about_t1 * r.y - about_t2 * r.x;
    let slid = [about_t2 * r.z - about_normal * r.y, about_normal * r.x - about_t1 * r.z];
    k[0][0] += r.y * pressed.x - r.x * pressed.y;
    k[0][1] += pressed.x;
    k[0][2] += pressed.y;
    k[0][3] += pressed.z;
    k[1][1] += about_t1.x;
    k[1][2] += xy;
    k[1][3] += xz;
    k[2][2] += about_t2.y;
    k[2][3] += yz;
    k[3][3] += about_normal.z;
    for t in 0..2 {
        k[0][4 + t] += r.y * slid[t].x - r.x * slid[t].y;
        k[1][4 + t] += slid[t].x;
        k[2][4 + t] += slid[t].y;
        k[3][4 + t] += slid[t].z;
        k[4][4 + t] += r.z * slid[t].y - r.y * slid[t].z;
    }
    k[5][5] += r.x * slid[1].z - r.z * slid[1].x;
}

/// Keeps the normal speed from before the step.
#[inline(always)]
pub(super) fn note_approach<I: Isa, P: Patch>(
    isa: I,
    block: &mut ContactBlock<P>,
    at: usize,
    motions: &[Motion<I>; 2],
) {
    block.normal_rates(isa, at, motions).x.store(&mut block.approach, at);
}

/// Reads the bodies' inertias, and returns the response of bodies that nothing else holds. `mobilities` are their
/// inverse masses along each axis.
#[inline(always)]
pub(super) fn free_response<I: Isa, P: Patch>(
    step: &Stepping,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    mobilities: [WideVec3<I>; 2],
) -> Response<I> {
    let (isa, zero) = (mobilities[0].x.isa(), mobilities[0].x.constant(0.0));
    let (normal, [t1, t2]) = (WideVec3::load(isa, &block.normal, at), block.tangents(isa, at));
    let mut k = [[zero; 6]; 6];
    let mobility = mobilities[0] + mobilities[1];
    let (along_normal, along_t1) = (normal.scaled_by(mobility), t1.scaled_by(mobility));
    (k[0][0], k[0][4], k[0][5]) = (along_normal.dot(normal), along_normal.dot(t1), along_normal.dot(t2));
    (k[4][4], k[4][5], k[5][5]) = (along_t1.dot(t1), along_t1.dot(t2), t2.scaled_by(mobility).dot(t2));
    let (mut lightest, mut thinnest) = (zero, isa.splat(f32::MAX));
    for side in usize::from(lanes.support)..2 {
        let [xx, yy, zz, xy, xz, yz, inverse_mass, thickness] = step.inertias.gather(isa, (&lanes.ends, side), at);
        let inverse = WideSym3::new([xx, yy, zz, xy, xz, yz]);
        let lanes = &mut block.inverse_inertias[side];
        if block.uneven {
            inverse.store(lanes, at)
        } else {
            xx.store(&mut lanes[0], at)
        }
        add_turning(&mut k, [t1, t2, normal], WideVec3::load(isa, &block.anchors[side], at), inverse);
        (lightest, thinnest) = (lightest.max(inverse_mass), thinnest.min(thickness));
    }
    lightest.store(&mut block.load, at);
    thinnest.store(&mut block.thickness, at);
    overlap::skins(thinnest).store(&mut block.skin, at);
    k
}

/// A normal along which axis locks leave a response under this would get an absurd mass.
#[inline(always)]
pub(super) fn immovable<I: Isa>(k: &Response<I>) -> Wide<I> {
    (k[4][4] + k[5][5]) * 1e-7
}

/// Works out the rows' masses and couplings. A point with no more response than `immovable` is left out.
#[inline(always)]
pub(super) fn set_masses<I: Isa, P: Patch>(
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    count: Wide<I>,
    k: &Response<I>,
    immovable: Wide<I>,
) {
    let [m11, m12, m22] = inverse_2x2(k[4][4], k[4][5], k[5][5]);
    m11.store(&mut block.slide_mass[0], at);
    m12.store(&mut block.slide_mass[1], at);
    m22.store(&mut block.slide_mass[2], at);
    k[4][4].max(k[5][5]).recip_or_zero().store(&mut block.slide_mass[3], at);
    k[0][4].store(&mut block.slide_by_normal[0], at);
    k[0][5].store(&mut block.slide_by_normal[1], at);
    if P::SEVERAL {
        WideVec3::new(k[0][3], k[1][3], k[2][3]).store(&mut block.patch.spread_mut().twist_by_normal, at);
        k[3][3].recip_or_zero().store(&mut block.patch.spread_mut().twist_mass, at);
        for t in 0..2 {
            let by_turn = WideVec3::new(k[1][4 + t], k[2][4 + t], k[3][4 + t]);
            by_turn.store(&mut block.patch.spread_mut().slide_by_turn[t], at);
        }
    }
    let response = WideSym3::new([k[0][0], k[1][1], k[2][2], k[0][1], k[0][2], k[1][2]]);
    set_point_masses(block, lanes, at, count, response, immovable);
}

/// The same for the points alone, from the response of the normal speed and the tilt rates.
#[inline(always)]
pub(super) fn set_point_masses<I: Isa, P: Patch>(
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    count: Wide<I>,
    response: WideSym3<I>,
    immovable: Wide<I>,
) {
    let isa = count.isa();
    if !P::SEVERAL {
        let active = count.is_positive() & response.xx.gt(immovable);
        active.keep(1.0 / response.xx).store(&mut block.patch.points_mut()[0].mass, at);
        return;
    }
    response.store(&mut block.patch.spread_mut().response, at);
    let mut center = WideVec3::zero(isa);
    each_point!(lanes, |i| {
        let point = &mut block.patch.points_mut()[i];
        let place = WideVec3::new(isa.splat(1.0), isa.load(&point.u, at), isa.load(&point.v, at));
        let mobility = place.dot(response * place);
        let active = count.gt(isa.splat(i as f32)) & mobility.gt(immovable);
        active.keep(1.0 / mobility).store(&mut point.mass, at);
        active.keep(mobility).store(&mut point.response, at);
        center = WideVec3::select(active, center + place, center);
    });
    let several = center.x.gt(isa.splat(1.0)) & center.dot(response * center).gt(immovable);
    let center = WideVec3::select(several, center, WideVec3::zero(isa));
    center.store(&mut block.patch.spread_mut().center, at);
    (response * center).store(&mut block.patch.spread_mut().center_response, at);
}

/// Turns the last step's forces into impulses. What they had beyond their resting parts mostly stopped some small
/// speed, and would be a blow if it were kept up through a longer substep. So that impulse is never scaled up.
#[inline(always)]
pub(super) fn load_impulses<I: Isa, P: Patch>(
    isa: I,
    step: &Stepping,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
) {
    let substep = step.timing.substep;
    let [forces, resting] = step.store.contact_forces.gather_pairs(isa, &lanes.ids, at);
    let (mut impulses, shorter) = (forces, resting[7].at_most(substep));
    for k in 0..7 {
        impulses[k] = resting[k] * substep + (forces[k] - resting[k]) * shorter;
    }
    each_point!(lanes, |i| {
        let point = &mut block.patch.points_mut()[i];
        let used = isa.load(&point.mass, at).is_positive();
        used.keep(impulses[i].at_least(0.0)).store(&mut point.impulse, at);
        used.keep(resting[i] * substep).store(&mut point.resting, at);
    });
    for t in 0..2 {
        impulses[4 + t].store(&mut block.slide_impulse[t], at);
    }
    if P::SEVERAL {
        forces[7].store(&mut block.earlier_force, at);
        impulses[6].store(&mut block.patch.spread_mut().twist_impulse, at);
    }
    if lanes.flags & EXTRAS != 0 {
        let [x, y, z, arm, along_t1, along_t2, ..] = step.store.contact_extras.gather_or_zero(isa, &lanes.ids, at);
        (WideVec3::new(x, y, z) * shorter).store(&mut block.rolling_impulse, at);
        arm.store(&mut block.rolling_arm, at);
        along_t1.store(&mut block.surface_velocity[0], at);
        along_t2.store(&mut block.surface_velocity[1], at);
    }
    isa.splat(0.0).store(&mut block.total, at);
}
