//! Contacts on the bodies of mechanisms. They use the same [six rows](super::row) as any other contact, but with the
//! speeds and the response that are left once the joints have acted:
//!
//! ```text
//! speeds     Jc v − Yᵀ z
//! response   Jc M⁻¹ Jcᵀ − Yᵀ Y
//! ```
//!
//! `mechanism/contacts.rs` derives these, and supplies the second terms. Contacts that share a mechanism must be solved
//! one after another, so a block is solved in several rounds, of a few lanes each.

use drystone_geom::simd::{BLOCK, Isa, Lanes, Row, Wide, WideVec3};

use super::block::{ContactBlock, ContactLanes, MultiPoint, PointSet};
use super::friction::{self, Sliding};
use super::normal::{self, NormalMode};
use super::prepare::{
    ResponseMatrix, free_response, immovable, load_impulses, note_approach, place_points, set_masses,
};
use super::row::{NORMAL, SLIDE_1, SLIDE_2, TILT_1, TILT_2, TWIST};
use super::{BOUNCY, EXTRAS, Phase, StartLanes, lever_arms, restitution};
use crate::batch::{BodyRows, Ends, StepContext, lane_of, mask_of};
use crate::tolerances::{
    JAMMED_APPROACH_SPEED, LOCKED_PIVOT_FRACTION, LOCKED_ROUNDINGS, RESPONSE_ROUNDING, RESWEEP_SPEED,
};

/// After the six rows of `Yᵀ Y` comes a seventh: the part of its diagonal that is due to limits and drives.
pub(crate) const HELD_BY_BOUNDED_ROWS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ContactPass {
    /// Before the bodies move: closed points are springs, and there is no friction.
    Biased,
    /// After they have moved: rigid points, and friction.
    Relax,
    /// The end of `Relax`, which needs the speeds that its start leaves.
    Roll,
    Bounce(Phase),
}

impl ContactPass {
    /// What this pass does to a block.
    #[inline(always)]
    pub fn visits(self, lanes: &ContactLanes) -> impl Iterator<Item = Self> {
        let (skips, rolls) = (
            matches!(self, Self::Bounce(_)) && lanes.flags & BOUNCY == 0,
            self == Self::Relax && lanes.flags & EXTRAS != 0,
        );
        [self, Self::Roll].into_iter().take(usize::from(!skips) + usize::from(rolls))
    }
}

/// What is done to whole blocks.
#[derive(Clone, Copy)]
pub(crate) enum BlockOperation<'a> {
    /// Reads the records, and takes the warm start out of the baselines of these bodies.
    Prepare(&'a Ends),
    /// Gives these bodies the impulses of the lanes with a bit set.
    WarmStart(&'a Ends, u32),
    /// Measures the gaps at the new poses.
    Measure,
    /// Adds a substep's normal impulses to the step's, and lets the resting ones follow them.
    Accumulate,
    /// Finds the points that bounce.
    FindImpacts,
}

#[inline(always)]
pub(crate) fn run_on_block<I: Isa>(
    isa: I,
    step: &StepContext,
    (lanes, operation): (&ContactLanes, BlockOperation),
    (block, start): (&mut ContactBlock<MultiPoint>, &mut StartLanes),
) {
    if let BlockOperation::FindImpacts = operation {
        return restitution::find_impacts(isa, step, std::slice::from_ref(lanes), std::slice::from_mut(block));
    }
    for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
        let (rows, ends, bits, sign) = match operation {
            BlockOperation::Prepare(ends) => {
                block.anisotropic = true;
                let (count, turns) = place_points(isa, step, block, lanes, at);
                let motions = lanes.motions(isa, step.velocities, at, step.locks);
                count.store(&mut start.count, at);
                lever_arms::begin(step, block, lanes, at, turns, &motions);
                start.note(isa, step, block, lanes, at);
                note_approach(isa, block, at, &motions);
                start.follow(isa, step, block, lanes, at);
                // The warm start needs the inertias, and which points there are. The masses follow with the factor.
                free_response(step, block, lanes, at, [WideVec3::zero(isa); 2]);
                for i in 0..MultiPoint::MOST {
                    isa.load(&start.count, at)
                        .gt(isa.splat(i as f32))
                        .keep(isa.splat(1.0))
                        .store(&mut block.patch.points_mut()[i].effective_mass, at);
                }
                load_impulses(isa, step, block, lanes, at);
                (step.baselines, ends, (1 << lanes.count) - 1, -1.0)
            }
            BlockOperation::WarmStart(ends, bits) => (step.velocities, ends, bits, 1.0),
            BlockOperation::Measure => {
                start.follow(isa, step, block, lanes, at);
                continue;
            }
            BlockOperation::Accumulate | BlockOperation::FindImpacts => {
                block.accumulate(isa, lanes, at);
                normal::update_resting_impulses(isa, block, lanes, at, &step.timing);
                continue;
            }
        };
        let ([impulse, torque], [a, b]) =
            (block.wrench(isa, lanes, at), lanes.motions(isa, step.velocities, at, step.locks));
        block.apply_in_order(
            rows,
            (ends, lanes.support),
            (at, bits),
            [a.inverse_mass_per_axis(), b.inverse_mass_per_axis()],
            [impulse * sign, torque * sign],
        );
    }
}

/// Sets the masses from the bodies' present inertias, less what the joints hold.
#[inline(always)]
pub(crate) fn update_effective_masses<I: Isa>(
    isa: I,
    step: &StepContext,
    (block, start): (&mut ContactBlock<MultiPoint>, &StartLanes),
    lanes: &ContactLanes,
    held: &[[Row; 7]; BLOCK],
    min_responses: &[Lanes; 2],
) {
    for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
        let [a, b] = lanes.motions(isa, step.velocities, at, step.locks);
        let mut k = free_response(step, block, lanes, at, [a.inverse_mass_per_axis(), b.inverse_mass_per_axis()]);
        // Whether a point can move at all is judged without the joints, since the response that they leave is raised
        // below.
        let (free, immovable) = (k[NORMAL][NORMAL], immovable(&k));
        let free_diagonal = [k[NORMAL][NORMAL], k[TILT_1][TILT_1], k[TILT_2][TILT_2]];
        for i in 0..6 {
            let row = isa.gather(|lane| &held[I::start(at) + lane][i]);
            k[i][i] += k[i][i] * RESPONSE_ROUNDING;
            for j in i..6 {
                k[i][j] -= row[j];
            }
        }
        let [linear, angular] = [isa.load(&min_responses[0], at), isa.load(&min_responses[1], at)];
        // Where the joints' locks alone fix the surfaces, as for a door in its frame, pushing could only jam them. Such
        // a contact gets a huge response, and so almost no impulse.
        let yielding = isa.gather(|lane| &held[I::start(at) + lane][HELD_BY_BOUNDED_ROWS]);
        let mut is_locked = isa.load(&block.approach, at).abs().lt(isa.splat(JAMMED_APPROACH_SPEED));
        for i in 0..3 {
            let floor = if i == NORMAL { linear } else { angular };
            is_locked = is_locked
                & (k[i][i] + yielding[i])
                    .le((free_diagonal[i] * (LOCKED_ROUNDINGS * RESPONSE_ROUNDING)).min(floor * LOCKED_PIVOT_FRACTION));
        }
        for i in 0..3 {
            k[i][i] = is_locked.select(free_diagonal[i] * (1.0 / RESPONSE_ROUNDING), k[i][i]);
        }
        raise_pivots(&mut k, [NORMAL, TILT_1, TILT_2], [linear, angular, angular]);
        raise_pivots(&mut k, [TWIST], [angular]);
        raise_pivots(&mut k, [SLIDE_1, SLIDE_2], [linear; 2]);
        // A load is measured against the mass that the contact really moves, which the joints make greater.
        block.set_lighter_inverse_mass(
            at,
            isa.load(block.lighter_inverse_mass(), at) * (k[NORMAL][NORMAL] * free.recip_or_zero()).at_most(1.0),
        );
        let count = free.gt(immovable).keep(isa.load(&start.count, at));
        set_masses(block, lanes, at, count, &k, isa.splat(0.0));
    }
}

/// Adds to the diagonal of some rows until each pivot of their elimination has reached its minimum. Where joints leave
/// a contact no freedom, its effective mass is then a few times the mass of its mechanism. A greater one would turn
/// rounding in the gap into forces that jam it.
#[inline(always)]
fn raise_pivots<I: Isa, const N: usize>(k: &mut ResponseMatrix<I>, rows: [usize; N], min_responses: [Wide<I>; N]) {
    let mut left = [min_responses; N];
    for i in 0..N {
        for j in i..N {
            left[i][j] = k[rows[i]][rows[j]];
        }
    }
    for i in 0..N {
        let row = rows[i];
        let pivot = left[i][i].max(min_responses[i]);
        k[row][row] += pivot - left[i][i];
        for a in i + 1..N {
            let slope = left[i][a] * pivot.recip_or_zero();
            for b in a..N {
                left[a][b] -= slope * left[i][b];
            }
        }
    }
}

/// Solves the lanes of a register whose bits are set. `numbers` comes in as what the joints will take from each lane's
/// speeds, and goes out as the impulses that were added. Returns the lanes in which those were an impact.
/// `other_ends` are the bodies that belong to no mechanism.
#[inline(always)]
pub(crate) fn solve<I: Isa>(
    isa: I,
    step: &StepContext,
    block: &mut ContactBlock<MultiPoint>,
    (lanes, other_ends): (&ContactLanes, &Ends),
    (at, bits): (usize, u32),
    pass: ContactPass,
    numbers: &mut [Row; BLOCK],
) -> u32 {
    let (zero, motions) = (WideVec3::zero(isa), lanes.motions(isa, step.velocities, at, step.locks));
    let (normal, [t1, t2]) = (WideVec3::load(isa, &block.normal, at), block.tangents(isa, at));
    let (slip, spin) = (block.slip(isa, at, &motions), motions[1].angular - motions[0].angular);
    let taken = isa.gather(|lane| &numbers[I::start(at) + lane]);
    let rates =
        WideVec3::new(slip.dot(normal) - taken[NORMAL], spin.dot(t1) - taken[TILT_1], spin.dot(t2) - taken[TILT_2]);
    let sliding = Sliding {
        along: [slip.dot(t1) - taken[SLIDE_1], slip.dot(t2) - taken[SLIDE_2]],
        twist: spin.dot(normal) - taken[TWIST],
    };

    let mut before = [zero.x; 11];
    for (old, impulses) in before.iter_mut().zip(block.impulses_mut()) {
        *old = isa.load(impulses, at);
    }
    let mode = NormalMode { springs: pass == ContactPass::Biased, pushes_out: true, bouncy: lanes.flags & BOUNCY != 0 };
    let wrench = match pass {
        ContactPass::Biased | ContactPass::Relax => {
            let pressed = normal::solve::<I, MultiPoint, { MultiPoint::MOST }>(block, at, &step.timing, mode, rates);
            match pass {
                ContactPass::Biased => block.normal_wrench(isa, at, pressed),
                _ => friction::solve(block, lanes, at, sliding, pressed, None),
            }
        }
        ContactPass::Roll => {
            [zero, friction::resist_rolling(block, lanes, at, t1 * rates.y + t2 * rates.z + normal * sliding.twist)]
        }
        ContactPass::Bounce(phase) => restitution::solve(block, lanes, (at, bits), phase, rates, sliding),
    };
    let chosen = mask_of(isa, bits >> at);
    for (old, impulses) in before.iter().zip(block.impulses_mut()) {
        chosen.select(isa.load(impulses, at), *old).store(impulses, at);
    }

    let inverse_masses = [motions[0].inverse_mass_per_axis(), motions[1].inverse_mass_per_axis()];
    let targets = [(step.velocities, &lanes.ends), (step.baselines, other_ends)];
    for (rows, ends) in targets.into_iter().take(1 + usize::from(matches!(pass, ContactPass::Bounce(_)))) {
        block.apply_in_order(rows, (ends, lanes.support), (at, bits), inverse_masses, wrench);
    }
    let [impulse, torque] = wrench;
    let columns = [
        impulse.dot(normal),
        torque.dot(t1),
        torque.dot(t2),
        torque.dot(normal),
        impulse.dot(t1),
        impulse.dot(t2),
        zero.x,
        zero.x,
    ];
    isa.scatter(
        columns,
        #[inline(always)]
        |lane, row| numbers[I::start(at) + lane] = row,
    );
    let pressed = columns[NORMAL].abs() * isa.load(&block.patch.spread().response[NORMAL], at);
    let slid = (columns[SLIDE_1].abs() + columns[SLIDE_2].abs()).gt(isa.load(&block.slip_mass, at) * RESWEEP_SPEED);
    (pressed.gt(isa.splat(RESWEEP_SPEED)) | slid).bits() << at & bits
}

impl ContactBlock<MultiPoint> {
    /// `Jcᵀ` for one body of one contact: its three linear rows, and its three angular ones.
    #[inline(always)]
    pub(crate) fn jacobian(&self, lane: usize, side: usize) -> [Row; 6] {
        let (sign, mut rows) = (if side == 0 { -1.0 } else { 1.0 }, [Row::default(); 6]);
        let (arm, [t1, t2]) = (lane_of(&self.anchors[side], lane), &self.tangents);
        let (normal, t1, t2) = (lane_of(&self.normal, lane) * sign, lane_of(t1, lane) * sign, lane_of(t2, lane) * sign);
        let (pressed, slid) = (arm.cross(normal), [arm.cross(t1), arm.cross(t2)]);
        for k in 0..3 {
            rows[k] = Row([normal[k], 0.0, 0.0, 0.0, t1[k], t2[k], 0.0, 0.0]);
            rows[3 + k] = Row([pressed[k], t1[k], t2[k], normal[k], slid[0][k], slid[1][k], 0.0, 0.0]);
        }
        rows
    }

    /// All that a pass changes.
    #[inline(always)]
    fn impulses_mut(&mut self) -> [&mut Lanes; 11] {
        let ([a, b, c, d], spread) = self.patch.parts_mut();
        let ([s1, s2], [x, y, z]) = (&mut self.slide_impulse, &mut self.rare.rolling_impulse);
        [
            &mut a.impulse,
            &mut b.impulse,
            &mut c.impulse,
            &mut d.impulse,
            s1,
            s2,
            &mut spread.twist_impulse,
            x,
            y,
            z,
            &mut self.total,
        ]
    }

    /// Like `apply`, for lanes that may share bodies.
    #[inline(always)]
    fn apply_in_order<I: Isa>(
        &self,
        rows: BodyRows,
        (ends, support): (&Ends, bool),
        (at, bits): (usize, u32),
        inverse_masses: [WideVec3<I>; 2],
        [impulse, torque]: [WideVec3<I>; 2],
    ) {
        let isa = impulse.x.isa();
        let mut changes = [[WideVec3::zero(isa); 2]; 2];
        for side in usize::from(support)..2 {
            let spin = self.spin(side, at, WideVec3::load(isa, &self.anchors[side], at).cross(impulse) + torque);
            let gain = impulse.scaled_by(inverse_masses[side]);
            changes[side] = if side == 0 { [-gain, -spin] } else { [gain, spin] };
        }
        rows.add_in_order(ends, at, bits, changes);
    }
}
