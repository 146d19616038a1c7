//! Greedy merging of the hulls whose common hull has little concavity.
//!
//! Pairs wait in a priority queue, ordered by an estimate of that concavity. Measuring it is costly, so a pair starts
//! with a cheap estimate, and gets a better one each time that it reaches the front.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Decomposition;
use super::solid::MeshSolid;
use crate::Hull;
use crate::math::Bounded;
use crate::tolerances::{MERGE_ACCEPTANCE, MERGE_GUESS};

/// The segments between two hulls whose middles are tried before their common hull is built.
const PROBES: usize = 6;

/// Where a pair's estimate came from. A better estimate never lowers it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Estimate {
    Measured,
    Probed,
    /// From the gap between their boxes.
    Guessed,
}

/// Joins the pair of least error, for as long as that is within the tolerance or there are too many hulls.
pub(super) fn join(hulls: Vec<(Hull, f32)>, solid: &MeshSolid, most: usize) -> Decomposition {
    let (mut slots, mut pairs, mut count) = (Vec::new(), BinaryHeap::new(), hulls.len());
    // An error is not negative, so its bits sort as it does.
    let add = |new: (Hull, f32), slots: &mut Vec<Option<(Hull, f32)>>, pairs: &mut BinaryHeap<_>| {
        for (at, (old, error)) in slots.iter().enumerate().filter_map(|(at, slot)| Some((at, slot.as_ref()?))) {
            let (a, b) = (old.bounds(), new.0.bounds());
            let gap = (a.min - b.max).max(b.min - a.max).max_element();
            let guess = (0.5 * gap).at_least(error.at_least(new.1) * MERGE_GUESS);
            pairs.push(Reverse((guess.to_bits(), Estimate::Guessed, at, slots.len())));
        }
        slots.push(Some(new));
    };
    hulls.into_iter().for_each(|hull| add(hull, &mut slots, &mut pairs));

    while let Some(Reverse((bits, estimate, first, second))) = pairs.pop() {
        let error = f32::from_bits(bits);
        if count <= most && error > solid.tolerance {
            break;
        }
        let (Some((a, _)), Some((b, _))) = (&slots[first], &slots[second]) else { continue };
        let mut requeue =
            |found: f32, estimate| pairs.push(Reverse((error.at_least(found).to_bits(), estimate, first, second)));
        if estimate == Estimate::Guessed {
            requeue(probe(a, b, solid), Estimate::Probed);
            continue;
        }
        let Some(both) = solid.hull_of(&[a.vertices(), b.vertices()].concat()) else { continue };
        // A pair that is about as good as the best can be is taken at once. Any other waits with what was found.
        let limit = if count <= most { solid.tolerance } else { solid.tolerance.at_least(MERGE_ACCEPTANCE * error) };
        let found = solid.concavity(&both, limit).distance;
        if found > limit {
            requeue(found, Estimate::Measured);
            continue;
        }
        (slots[first], slots[second], count) = (None, None, count - 1);
        add((both, found), &mut slots, &mut pairs);
    }
    let error = slots.iter().flatten().fold(0.0, |most: f32, (_, error)| most.at_least(*error));
    Decomposition { hulls: slots.into_iter().flatten().map(|(hull, _)| hull).collect(), error }
}

/// About the least that the error of two hulls' common hull can be.
fn probe(a: &Hull, b: &Hull, solid: &MeshSolid) -> f32 {
    let corner = |hull: &Hull, turn: usize| hull.vertices()[turn % PROBES * hull.vertices().len() / PROBES];
    let middles = (0..PROBES).map(|turn| corner(a, turn).midpoint(corner(b, 5 * turn + 2)));
    middles
        .chain([a.centroid().midpoint(b.centroid())])
        .fold(0.0, |most: f32, point| most.at_least(solid.distance(point).0))
}
