//! Contacts whose bodies are held by joints. They use the same rows as any other, with the speeds and responses that
//! are left once the joints have acted.
//!
//! Those that share a mechanism must be solved one after another, so a block has several turns, of a few lanes each.
//! Its six rows are in the order of [`Response`].

use drystone_geom::simd::{BLOCK, Isa, Lanes, Row, Wide, WideVec3};

use super::block::{ContactBlock, ContactLanes, Patch, Several};
use super::friction::{self, Sliding};
use super::normal::{self, Rule};
use super::prepare::{Response, free_response, immovable, load_impulses, note_approach, place_points, set_masses};
use super::{BOUNCY, EXTRAS, Phase, StartLanes, arms, bounce};
use crate::batch::{Ends, Rows, Stepping, lane_of, mask_of};

/// A response is the small difference of two large ones, and gains this part of the larger so as to stay above the
/// truth. Below it, a solve would overshoot.
const ROUNDING: f32 = 1e-6;

/// Surfaces that approach more slowly than this, in m/s, are not being forced together.
const STILL: f32 = 1e-3;
/// A visit that changes a speed by more than this, in m/s, has met a blow, and leaves the other rows far from met.
const BLOW: f32 = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pass {
    Push,
    Relax,
    /// The end of `Relax`, which needs the speeds that its start leaves.
    Roll,
    Bounce(Phase),
}

impl Pass {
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
pub(crate) enum Chore<'a> {
    /// Reads the records, and takes the warm start out of the baselines of these bodies.
    Prepare(&'a Ends),
    /// Gives these bodies the impulses of the lanes with a bit set.
    WarmStart(&'a Ends, u32),
    /// Measures the gaps at the new poses.
    Measure,
    /// Adds a substep's normal impulses to the step's, and lets the resting ones follow them.
    Tally,
    /// Finds the points that bounce.
    Aim,
}

#[inline(always)]
pub(crate) fn tend<I: Isa>(
    isa: I,
    step: &Stepping,
    (lanes, chore): (&ContactLanes, Chore),
    (block, start): (&mut ContactBlock<Several>, &mut StartLanes),
) {
    if let Chore::Aim = chore {
        return bounce::aim(isa, step, std::slice::from_ref(lanes), std::slice::from_mut(block));
    }
    for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
        let (rows, ends, bits, sign) = match chore {
            Chore::Prepare(ends) => {
                block.uneven = true;
                let (count, turns) = place_points(isa, step, block, lanes, at);
                let motions = lanes.motions(isa, step.velocities, at, step.locks);
                count.store(&mut start.count, at);
                arms::begin(step, block, lanes, at, turns, &motions);
                start.note(isa, step, block, lanes, at);
                note_approach(isa, block, at, &motions);
                start.follow(isa, step, block, lanes, at);
                // The warm start needs the inertias, and which points there are. The masses follow with the factor.
                free_response(step, block, lanes, at, [WideVec3::zero(isa); 2]);
                for i in 0..Several::MOST {
                    isa.load(&start.count, at)
                        .gt(isa.splat(i as f32))
                        .keep(isa.splat(1.0))
                        .store(&mut block.patch.points_mut()[i].mass, at);
                }
                load_impulses(isa, step, block, lanes, at);
                (step.baselines, ends, (1 << lanes.count) - 1, -1.0)
            }
            Chore::WarmStart(ends, bits) => (step.velocities, ends, bits, 1.0),
            Chore::Measure => {
                start.follow(isa, step, block, lanes, at);
                continue;
            }
            Chore::Tally | Chore::Aim => {
                block.tally(isa, lanes, at);
                normal::settle(isa, block, lanes, at, &step.timing);
                continue;
            }
        };
        let ([impulse, torque], [a, b]) =
            (block.wrench(isa, lanes, at), lanes.motions(isa, step.velocities, at, step.locks));
        block.apply_in_order(
            rows,
            (ends, lanes.support),
            (at, bits),
            [a.mobility(), b.mobility()],
            [impulse * sign, torque * sign],
        );
    }
}

/// Sets the masses from the bodies' present inertias, less what the joints hold.
#[inline(always)]
pub(crate) fn weigh<I: Isa>(
    isa: I,
    step: &Stepping,
    (block, start): (&mut ContactBlock<Several>, &StartLanes),
    lanes: &ContactLanes,
    held: &[[Row; 7]; BLOCK],
    floors: &[Lanes; 2],
) {
    for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
        let [a, b] = lanes.motions(isa, step.velocities, at, step.locks);
        let mut k = free_response(step, block, lanes, at, [a.mobility(), b.mobility()]);
        // Whether a point can move at all is judged without the joints, whose hold is only as firm as the floors.
        let (free, immovable) = (k[0][0], immovable(&k));
        let free_diagonal = [k[0][0], k[1][1], k[2][2]];
        for i in 0..6 {
            let row = isa.gather(|lane| &held[I::start(at) + lane][i]);
            k[i][i] += k[i][i] * ROUNDING;
            for j in i..6 {
                k[i][j] -= row[j];
            }
        }
        let [linear, angular] = [isa.load(&floors[0], at), isa.load(&floors[1], at)];
        // Where locks alone keep the surfaces as they are, such as a door in its frame, pushing could only jam them.
        let yielding = isa.gather(|lane| &held[I::start(at) + lane][6]);
        let mut is_moot = isa.load(&block.approach, at).abs().lt(isa.splat(STILL));
        for i in 0..3 {
            let floor = if i == 0 { linear } else { angular };
            is_moot = is_moot & (k[i][i] + yielding[i]).le((free_diagonal[i] * (10.0 * ROUNDING)).min(floor * 1e-2));
        }
        for i in 0..3 {
            k[i][i] = is_moot.select(free_diagonal[i] * (1.0 / ROUNDING), k[i][i]);
        }
        raise_pivots(&mut k, [0, 1, 2], [linear, angular, angular]);
        raise_pivots(&mut k, [3], [angular]);
        raise_pivots(&mut k, [4, 5], [linear; 2]);
        // A load counts in the weight that the contact really moves.
        (isa.load(&block.load, at) * (k[0][0] * free.recip_or_zero()).at_most(1.0)).store(&mut block.load, at);
        let count = free.gt(immovable).keep(isa.load(&start.count, at));
        set_masses(block, lanes, at, count, &k, isa.splat(0.0));
    }
}

/// Adds to the diagonal of some rows until each pivot has reached its floor. Where joints leave a contact no freedom,
/// its mass is then a few times its mechanism's, and not so great that rounding in the gap would jam it.
#[inline(always)]
fn raise_pivots<I: Isa, const N: usize>(k: &mut Response<I>, rows: [usize; N], floors: [Wide<I>; N]) {
    let mut left = [floors; N];
    for i in 0..N {
        for j in i..N {
            left[i][j] = k[rows[i]][rows[j]];
        }
    }
    for i in 0..N {
        let row = rows[i];
        let pivot = left[i][i].max(floors[i]);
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
/// speeds, and goes out as the impulses that were added. Returns the lanes in which those were a blow.
/// `other_ends` are the bodies that belong to no mechanism.
#[inline(always)]
pub(crate) fn solve<I: Isa>(
    isa: I,
    step: &Stepping,
    block: &mut ContactBlock<Several>,
    (lanes, other_ends): (&ContactLanes, &Ends),
    (at, bits): (usize, u32),
    pass: Pass,
    numbers: &mut [Row; BLOCK],
) -> u32 {
    let (zero, motions) = (WideVec3::zero(isa), lanes.motions(isa, step.velocities, at, step.locks));
    let (normal, [t1, t2]) = (WideVec3::load(isa, &block.normal, at), block.tangents(isa, at));
    let (slip, spin) = (block.slip(isa, at, &motions), motions[1].angular - motions[0].angular);
    let taken = isa.gather(|lane| &numbers[I::start(at) + lane]);
    let rates = WideVec3::new(slip.dot(normal) - taken[0], spin.dot(t1) - taken[1], spin.dot(t2) - taken[2]);
    let sliding =
        Sliding { along: [slip.dot(t1) - taken[4], slip.dot(t2) - taken[5]], twist: spin.dot(normal) - taken[3] };

    let mut before = [zero.x; 11];
    for (old, impulses) in before.iter_mut().zip(block.impulses_mut()) {
        *old = isa.load(impulses, at);
    }
    let rule = Rule { springs: pass == Pass::Push, pushes_out: true, bouncy: lanes.flags & BOUNCY != 0 };
    let wrench = match pass {
        Pass::Push | Pass::Relax => {
            let pressed = normal::solve(block, at, Several::MOST, &step.timing, rule, rates);
            match pass {
                Pass::Push => block.normal_wrench(isa, at, pressed),
                _ => friction::solve(block, lanes, at, sliding, pressed, None),
            }
        }
        Pass::Roll => {
            [zero, friction::resist_rolling(block, lanes, at, t1 * rates.y + t2 * rates.z + normal * sliding.twist)]
        }
        Pass::Bounce(phase) => bounce::solve(block, lanes, (at, bits), phase, rates, sliding),
    };
    let chosen = mask_of(isa, bits >> at);
    for (old, impulses) in before.iter().zip(block.impulses_mut()) {
        chosen.select(isa.load(impulses, at), *old).store(impulses, at);
    }

    let mobilities = [motions[0].mobility(), motions[1].mobility()];
    let targets = [(step.velocities, &lanes.ends), (step.baselines, other_ends)];
    for (rows, ends) in targets.into_iter().take(1 + usize::from(matches!(pass, Pass::Bounce(_)))) {
        block.apply_in_order(rows, (ends, lanes.support), (at, bits), mobilities, wrench);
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
    let pressed = columns[0].abs() * isa.load(&block.patch.spread().response[0], at);
    let slid = (columns[4].abs() + columns[5].abs()).gt(isa.load(&block.slide_mass[3], at) * BLOW);
    (pressed.gt(isa.splat(BLOW)) | slid).bits() << at & bits
}

impl ContactBlock<Several> {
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
        let ([s1, s2], [x, y, z]) = (&mut self.slide_impulse, &mut self.rolling_impulse);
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
        rows: Rows,
        (ends, support): (&Ends, bool),
        (at, bits): (usize, u32),
        mobilities: [WideVec3<I>; 2],
        [impulse, torque]: [WideVec3<I>; 2],
    ) {
        let isa = impulse.x.isa();
        let mut changes = [[WideVec3::zero(isa); 2]; 2];
        for side in usize::from(support)..2 {
            let spin = self.spin(side, at, WideVec3::load(isa, &self.anchors[side], at).cross(impulse) + torque);
            let gain = impulse.scaled_by(mobilities[side]);
            changes[side] = if side == 0 { [-gain, -spin] } else { [gain, spin] };
        }
        rows.add_in_order(ends, at, bits, changes);
    }
}
