//! Mass splitting, after Tonge, Benevolenski and Voroshilov (2012).
//!
//! No two contacts of a body can be solved at once, so a deck under a thousand crates would need a thousand stages.
//! Such a *hub* is split into `k` copies, each with `1 / k` of its mass and inertia and a row of its own. Its contacts
//! with much lighter bodies are dealt out among the copies, and so fill whole blocks. Each pass then does this:
//!
//! ```text
//! split    vᵢ = v                       for each copy i
//!          (the contacts change each vᵢ by k M⁻¹ Jᵀ λ)
//! merge    v ← v + Σ (vᵢ − v) / k
//! ```
//!
//! So the hub gains `M⁻¹ Jᵀ λ` from each contact, as it would whole, and momentum is kept. Merging is an inelastic
//! collision of the copies, which adds no energy. Joints, supports and heavy partners act on the hub's own row.

use std::cell::Cell;
use std::ops::Range;

use drystone_geom::simd::Row;

use super::column;
use super::rows::{BodyRows, StepContext};
use crate::plan::Hub;

/// A hub's own row, and those of its copies.
fn rows_of<'a>(hub: &Hub, rows: BodyRows<'a>) -> (&'a Cell<Row>, &'a [Cell<Row>]) {
    (&rows.all()[hub.row as usize], &rows.all()[hub.first_copy as usize..][..hub.copies as usize])
}

/// What each copy starts from: the hub's row, with some columns scaled.
fn share(hub: &Hub, rows: BodyRows, (scaled, factor): (Range<usize>, f32)) -> Row {
    let mut row = rows_of(hub, rows).0.get();
    row.0[scaled].iter_mut().for_each(|value| *value *= factor);
    row
}

fn fill(hub: &Hub, rows: BodyRows, row: Row) {
    rows_of(hub, rows).1.iter().for_each(|copy| copy.set(row));
}

/// The rows that contacts write, each with what a copy has of it.
fn shares<'a>(step: &StepContext<'a>, hub: &Hub) -> [(BodyRows<'a>, Row); 3] {
    let copies = hub.copies as f32;
    let inverse_mass = (column::INVERSE_MASS..column::INVERSE_MASS + 1, copies);
    [
        (step.velocities, share(hub, step.velocities, inverse_mass.clone())),
        (step.baselines, share(hub, step.baselines, inverse_mass)),
        (step.displacements, share(hub, step.displacements, (column::LOAD..column::LOAD + 1, 1.0 / copies))),
    ]
}

/// Fills the copies' rows that stay the same for a step.
pub(super) fn begin(step: &StepContext, hubs: &[Hub]) {
    for hub in hubs {
        let copies = hub.copies as f32;
        fill(hub, step.inertias, share(hub, step.inertias, (column::WORLD_INVERSES, copies)));
        fill(hub, step.moments, share(hub, step.moments, (column::INVERSE_MOMENTS, copies)));
        for rows in [step.poses, step.gains] {
            fill(hub, rows, rows_of(hub, rows).0.get());
        }
    }
}

pub(super) fn split(step: &StepContext, hubs: &[Hub]) {
    for hub in hubs {
        shares(step, hub).into_iter().for_each(|(rows, row)| fill(hub, rows, row));
    }
}

/// The hub's own rows have not changed since it was split. The mean of turns that differ so little is their mean
/// rotation, and is normalised with the rest when the step ends.
pub(super) fn merge(step: &StepContext, hubs: &[Hub]) {
    for hub in hubs {
        for (rows, start) in shares(step, hub) {
            let ((own, copies), mut sums) = (rows_of(hub, rows), [0.0; 8]);
            for copy in copies.iter().map(Cell::get) {
                (0..8).for_each(|k| sums[k] += copy.0[k] - start.0[k]);
            }
            // Loads add up, where all else is averaged. The inverse mass has the same column, and never changes.
            let weight = |k: usize| if k == column::LOAD { 1.0 } else { 1.0 / hub.copies as f32 };
            own.set(Row(std::array::from_fn(|k| own.get().0[k] + sums[k] * weight(k))));
        }
    }
}
