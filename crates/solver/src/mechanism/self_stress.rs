//! How joints that repeat each other share a load.
//!
//! Four ropes that hold one crate can bear it in many ways, which differ by a *self-stress*: impulses that cancel on
//! every body. The factor leaves the load on the first rows that can bear it. That moves the bodies rightly, but is not
//! what equally stiff joints would do, which is to make `Σ D (λ − λ₀)²` least. Here `D` is a row's compliance, and `λ₀`
//! the impulse that its error alone would cause. So forces are reported, and judged for breaking, without the part of
//! `λ − λ₀` that is a self-stress.
//!
//! That part is found by inverse iteration: `x ← (A + D)⁻¹ D x` keeps a self-stress, and shrinks all else.

use drystone_geom::simd::BLOCK;

use crate::constraint::rows::RowBlock;
use crate::direct::{Factor, Width};
use crate::tolerances::SELF_STRESS_TOLERANCE;

const ITERATIONS: usize = 4;

/// Takes `λ − λ₀` from the rows' residuals, and writes their self-stresses. `factor` is that of `A + D`.
#[inline(always)]
pub(super) fn find_self_stress<W: Width>(factor: &mut Factor<W>, places: &[u32], rows: &mut [RowBlock]) {
    let (width, zero) = (factor.width, factor.width.splat(0.0));
    let (mut size, mut change) = (zero, zero);
    for iteration in 0..ITERATIONS {
        for (node, &place) in places.iter().enumerate() {
            let (block, lane, mut part) = (&rows[place as usize / BLOCK], place as usize, [zero; 3]);
            for k in 0..3 {
                let row = &block.rows[k];
                let last = width.load(if iteration == 0 { &row.residual } else { &row.self_stress }, lane);
                part[k] = width.load(&row.regularization, lane) * last;
                if iteration == 0 {
                    size = size + part[k] * last;
                }
            }
            factor.set_part(node, part);
        }
        factor.substitute_forward();
        factor.substitute_back();
        for (node, &place) in places.iter().enumerate() {
            let (block, lane, part) = (&mut rows[place as usize / BLOCK], place as usize, factor.part(node));
            for k in 0..3 {
                let row = &mut block.rows[k];
                if iteration + 1 == ITERATIONS {
                    let step = part[k] - width.load(&row.self_stress, lane);
                    change = change + width.load(&row.regularization, lane) * step * step;
                }
                width.store(&mut row.self_stress, lane, part[k]);
            }
        }
    }

    // No more is taken than leaves every limit pushing the right way.
    let mut taken =
        W::where_positive(size * width.splat(SELF_STRESS_TOLERANCE * SELF_STRESS_TOLERANCE) - change, width.splat(1.0));
    for &place in places {
        for row in &rows[place as usize / BLOCK].rows {
            let [stress, sign, borne] = [
                width.load(&row.self_stress, place as usize),
                width.load(&row.one_way, place as usize),
                width.load(&row.borne, place as usize),
            ];
            let (lost, spare) = (stress * sign, W::max(borne * sign, zero));
            // A limit may end a little below zero, or rounding on a slack one would stop all sharing.
            let matters = lost * lost * width.load(&row.regularization, place as usize)
                - size * width.splat(SELF_STRESS_TOLERANCE * SELF_STRESS_TOLERANCE);
            let excess = W::where_positive(lost - spare, W::where_positive(matters, width.splat(1.0) - spare / lost));
            taken = W::min(taken, width.splat(1.0) - excess);
        }
    }
    for &place in places {
        for row in &mut rows[place as usize / BLOCK].rows {
            let stress = width.load(&row.self_stress, place as usize);
            width.store(&mut row.self_stress, place as usize, W::where_positive(taken, stress * taken));
        }
    }
}
