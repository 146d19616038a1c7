//! The minimum pivot, below which a row counts as redundant.
//!
//! An impulse on a row moves at most the whole of its mechanism. So a row that responds by much less than the whole
//! mechanism would is being held by other rows. That is so for three rows of a four-bar linkage, and for five of a door
//! on two hinges.
//!
//! ```text
//! linear rows    minimum = REDUNDANT_RESPONSE / (the whole mass)
//! angular rows   minimum = REDUNDANT_RESPONSE / (a bound on the whole inertia about the farthest joint)
//! ```

use drystone_geom::math::{self, Bounded};
use glam::{DVec3, Quat, Vec3};

use super::layout::MechanismLayout;
use crate::batch::{StepContext, Timing, column};
use crate::tolerances::{FULL_SOFTENING_RATE, REDUNDANT_RESPONSE};

/// The fraction of its shortfall by which a redundant row's pivot is raised. It goes with the square of the rate of
/// substeps, so that a load opens such a row by the same distance at any step.
#[inline(always)]
pub(crate) fn softening(timing: &Timing) -> f32 {
    let rate = timing.correction_rate / FULL_SOFTENING_RATE;
    rate * rate
}

/// Sums over one mechanism. Places are counted from one of its bodies.
#[derive(Clone, Copy, Default)]
pub(super) struct MassSums {
    origin: Option<DVec3>,
    mass: f64,
    first_moment: DVec3,
    /// `Σ I + m r²`, with each body's largest finite moment.
    second_moment: f64,
    /// The square of the distance from the centre of mass to the farthest joint.
    reach: f64,
}

/// Writes each mechanism's minimum pivots, for linear and for angular rows.
pub(super) fn find_min_pivots(
    step: &StepContext,
    layout: &MechanismLayout,
    mass_sums: &mut Vec<MassSums>,
    min_pivots: &mut Vec<[f32; 2]>,
) {
    mass_sums.clear();
    mass_sums.resize(layout.members.len(), MassSums::default());
    let finite = |inverse: f32| if inverse > 0.0 { 1.0 / f64::from(inverse) } else { 0.0 };
    for lanes in layout.bodies.iter().filter(|lanes| lanes.dynamic) {
        for (&row, &mechanism) in lanes.rows.iter().zip(&lanes.mechanisms).take(lanes.count.into()) {
            let (sums, inverse) =
                (&mut mass_sums[mechanism as usize], Vec3::from_slice(&step.moments.all()[row as usize].get().0));
            let (mass, place) = (
                finite(step.velocities.all()[row as usize].get().0[column::INVERSE_MASS]),
                step.center(row) - *sums.origin.get_or_insert(step.center(row)),
            );
            sums.mass += mass;
            sums.first_moment += place * mass;
            sums.second_moment += finite(inverse.x).at_least(finite(inverse.y)).at_least(finite(inverse.z))
                + mass * place.length_squared();
        }
    }
    let centroid = |sums: &MassSums| sums.first_moment / sums.mass.at_least(f64::MIN_POSITIVE);
    for ((lanes, joint_rows), owners) in
        layout.rows.iter().zip(&layout.joint_rows).zip(&layout.owners).filter(|((lanes, _), _)| lanes.linear)
    {
        for lane in 0..usize::from(lanes.count) {
            let (row, sums) = (lanes.ends[1][lane], &mut mass_sums[owners[lane] as usize]);
            let (joint, rotation) = (
                &step.store.joints[joint_rows.joints[lane] as usize],
                Quat::from_slice(&step.poses.all()[row as usize].get().0[column::ROTATION]),
            );
            let place = match step.slot(row as usize) {
                crate::WORLD => joint.origin,
                _ => step.center(row) + math::rotate(rotation, joint.anchors()[1]).as_dvec3(),
            };
            sums.reach =
                sums.reach.at_least((place - sums.origin.unwrap_or_default() - centroid(sums)).length_squared());
        }
    }
    min_pivots.clear();
    min_pivots.extend(mass_sums.iter().map(|sums| {
        let inertia = sums.second_moment + sums.mass * (sums.reach - centroid(sums).length_squared());
        [sums.mass, inertia]
            .map(|amount| if amount > 0.0 { (f64::from(REDUNDANT_RESPONSE) / amount) as f32 } else { 0.0 })
    }));
}
