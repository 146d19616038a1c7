//! How small a response shows that a row is redundant.
//!
//! A row of a free mechanism moves at most all of it. So a row that answers to an impulse by much less than the whole
//! mechanism would is held by other rows, as are three of a four-bar linkage's and five of a door's on two hinges.

use drystone_geom::math::{self, Bounded};
use glam::{DVec3, Quat, Vec3};

use super::layout::Layout;
use crate::batch::{Stepping, Timing};

/// The floor, as a part of the whole mechanism's response.
pub(crate) const FLOOR: f32 = 0.25;

/// The part of its way to the floor that a redundant row's pivot is raised by. It is 1 at 240 substeps a second, and
/// goes with the square of that rate, so that a load opens such a row by the same distance at any step.
#[inline(always)]
pub(crate) fn softening(timing: &Timing) -> f32 {
    let rate = timing.correction_rate / 240.0;
    rate * rate
}

/// Sums over one mechanism. Places are counted from one of its bodies.
#[derive(Clone, Copy, Default)]
pub(super) struct Bulk {
    origin: Option<DVec3>,
    mass: f64,
    first_moment: DVec3,
    /// `Σ I + m r²`, with each body's largest finite moment.
    second_moment: f64,
    /// The square of the distance from the centre of mass to the farthest joint.
    reach: f64,
}

/// Writes each mechanism's floors for linear and for angular rows.
pub(super) fn find_floors(step: &Stepping, layout: &Layout, bulks: &mut Vec<Bulk>, floors: &mut Vec<[f32; 2]>) {
    bulks.clear();
    bulks.resize(layout.members.len(), Bulk::default());
    let finite = |inverse: f32| if inverse > 0.0 { 1.0 / f64::from(inverse) } else { 0.0 };
    for lanes in layout.bodies.iter().filter(|lanes| lanes.dynamic) {
        for (&row, &mechanism) in lanes.rows.iter().zip(&lanes.mechanisms).take(lanes.count.into()) {
            let (bulk, inverse) =
                (&mut bulks[mechanism as usize], Vec3::from_slice(&step.moments.all()[row as usize].get().0));
            let (mass, place) = (
                finite(step.velocities.all()[row as usize].get().0[3]),
                step.center(row) - *bulk.origin.get_or_insert(step.center(row)),
            );
            bulk.mass += mass;
            bulk.first_moment += place * mass;
            bulk.second_moment += finite(inverse.x).at_least(finite(inverse.y)).at_least(finite(inverse.z))
                + mass * place.length_squared();
        }
    }
    let centroid = |bulk: &Bulk| bulk.first_moment / bulk.mass.at_least(f64::MIN_POSITIVE);
    for ((lanes, parts), owners) in
        layout.rows.iter().zip(&layout.parts).zip(&layout.owners).filter(|((lanes, _), _)| lanes.linear)
    {
        for lane in 0..usize::from(lanes.count) {
            let (row, bulk) = (lanes.ends[1][lane], &mut bulks[owners[lane] as usize]);
            let (joint, rotation) = (
                &step.store.joints[parts.joints[lane] as usize],
                Quat::from_slice(&step.poses.all()[row as usize].get().0[4..]),
            );
            let place = match step.slot(row as usize) {
                crate::WORLD => joint.origin,
                _ => step.center(row) + math::rotate(rotation, joint.anchors()[1]).as_dvec3(),
            };
            bulk.reach =
                bulk.reach.at_least((place - bulk.origin.unwrap_or_default() - centroid(bulk)).length_squared());
        }
    }
    floors.clear();
    floors.extend(bulks.iter().map(|bulk| {
        let inertia = bulk.second_moment + bulk.mass * (bulk.reach - centroid(bulk).length_squared());
        [bulk.mass, inertia].map(|amount| if amount > 0.0 { (f64::from(FLOOR) / amount) as f32 } else { 0.0 })
    }));
}
