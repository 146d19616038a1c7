//! The rows of a mechanism's joints, each between two bodies, in blocks of three rows with a Jacobian for each body.
//!
//! A row has the speed `u = J₀ v₀ + J₁ v₁`, and its impulse `λ` changes each body's velocity by `M⁻¹ Jᵀ λ`. It asks for
//!
//! ```text
//! u + b + Γ λ = 0,    λ within its bounds,
//! ```
//!
//! where `b` is its bias and `Γ` its compliance. A limit has two biases, one for pushing up and one for pushing down,
//! and no impulse while `−u` lies between them. Whoever owns a row, such as a joint, fills in the Jacobians, biases,
//! compliance and bounds. The rows that are *active* are solved together, by a mechanism's factor.

mod bounds;
mod passes;

use bytemuck::Zeroable;
use drystone_geom::simd::{Isa, Lanes, Wide, WideVec3};

pub(crate) use self::bounds::update_active_set;
pub(crate) use self::passes::{Apply, apply, find_residuals, update_responses};
use crate::batch::{BodyRows, Ends};

/// Which bodies the lanes of a block act on.
#[derive(Clone, Copy)]
pub(crate) struct RowLanes {
    pub ends: Ends,
    pub count: u8,
    /// Whether the Jacobians have a linear part. If not, it is never read.
    pub linear: bool,
    /// Whether a row may leave or join the active set.
    pub bounded: bool,
}

/// One body's Jacobian for three rows, and `M⁻¹ Jᵀ` for it.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Jacobian {
    pub linear: [[Lanes; 3]; 3],
    pub angular: [[Lanes; 3]; 3],
    /// The spin that a unit of each row's impulse gives.
    pub spin: [[Lanes; 3]; 3],
    /// Along each world axis.
    pub inverse_mass: [Lanes; 3],
}

/// One row of sixteen constraints. All zeros is a row that does nothing.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct RowState {
    pub impulse: Lanes,
    /// For an impulse above zero, and for one below. The first is never the smaller.
    pub biases: [Lanes; 2],
    pub compliance: Lanes,
    /// The least and the greatest impulse.
    pub bounds: [Lanes; 2],
    /// 0 outside the active set. Inside it, 1 where the first bias holds and −1 where the second does.
    pub side: Lanes,
    /// The compliance that the factor adds.
    pub regularization: Lanes,
    /// The impulse from which that compliance is counted.
    pub rest_impulse: Lanes,
    pub residual: Lanes,
    /// What [`apply`] has yet to give the bodies.
    pub change: Lanes,
    /// This and the next three are for sharing a load among redundant rows. It is 1 if the row takes part.
    pub shares: Lanes,
    /// The sign that a limit's impulse must have, or 0.
    pub one_way: Lanes,
    /// The impulse that the row bears.
    pub borne: Lanes,
    /// The result: the part of that impulse which only works against other rows.
    pub self_stress: Lanes,
}

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct RowBlock {
    pub jacobians: [Jacobian; 2],
    /// `J M⁻¹ Jᵀ`, the inverse of the effective mass, in the order of a `WideSym3`.
    pub response: [Lanes; 6],
    pub rows: [RowState; 3],
    /// A row counts as redundant if its pivot, which is its response while the earlier rows are held, is less than
    /// this.
    pub min_pivot: Lanes,
    /// That minimum as it follows from the mechanism's own masses, before any inertia is added for loads.
    pub mechanism_min_pivot: Lanes,
    pub selection: Selection,
    /// The lanes for which the last check asks for another solve.
    pub flagged: u32,
}

/// The lanes that a pass may change. The others belong to mechanisms that need no further solve.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Selection {
    /// 1 or 0.
    pub lanes: Lanes,
    pub bits: u32,
}

impl Selection {
    #[inline]
    pub fn set(&mut self, count: u8, chosen: impl Fn(usize) -> bool) {
        *self = Self::zeroed();
        for lane in (0..usize::from(count)).filter(|&lane| chosen(lane)) {
            self.lanes.0[lane] = 1.0;
            self.bits |= 1 << lane;
        }
    }
}

impl RowBlock {
    /// The three rows' `J v`.
    #[inline(always)]
    pub fn speeds<I: Isa>(&self, isa: I, velocities: BodyRows, lanes: &RowLanes, at: usize) -> [Wide<I>; 3] {
        let ([a, b], [first, second]) = (velocities.motions(isa, &lanes.ends, at, false), &self.jacobians);
        let mut speeds = [isa.splat(0.0); 3];
        for row in 0..3 {
            speeds[row] = WideVec3::load(isa, &first.angular[row], at).dot(a.angular)
                + WideVec3::load(isa, &second.angular[row], at).dot(b.angular);
            if lanes.linear {
                speeds[row] += WideVec3::load(isa, &first.linear[row], at).dot(a.linear)
                    + WideVec3::load(isa, &second.linear[row], at).dot(b.linear);
            }
        }
        speeds
    }

    #[inline(always)]
    pub fn impulses<I: Isa>(&self, isa: I, at: usize) -> [Wide<I>; 3] {
        let [first, second, third] = &self.rows;
        [isa.load(&first.impulse, at), isa.load(&second.impulse, at), isa.load(&third.impulse, at)]
    }
}

/// The sum of three vectors, each times its weight.
#[inline(always)]
pub(crate) fn combine<I: Isa>(vectors: &[[Lanes; 3]; 3], at: usize, weights: [Wide<I>; 3]) -> WideVec3<I> {
    let isa = weights[0].isa();
    WideVec3::load(isa, &vectors[0], at) * weights[0]
        + WideVec3::load(isa, &vectors[1], at) * weights[1]
        + WideVec3::load(isa, &vectors[2], at) * weights[2]
}
