//! Scales that pass through zero.
//!
//! Things are often shown and hidden by growing from nothing and shrinking to it, but no shape can be that small. So each
//! axis of an animated scale stops at a small share of its full size, and a node that has become that small on all axes
//! has *vanished*: it and the nodes below it lose their colliders until it grows again.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::template::Template;

/// The share of its full size at which an axis stops. A flattened cube of 1 m keeps 1 mm.
const LEAST_SHARE: f32 = 1e-3;

/// The full size of each axis, from the largest magnitudes that a scale takes. It is at most 1, so that a node which grows
/// to be huge is not thought to have vanished at the start.
pub(super) fn full_scale(largest: Vec3) -> Vec3 {
    let overall = if largest == Vec3::ZERO { 1.0 } else { largest.max_element() };
    Vec3::select(largest.cmplt(Vec3::splat(1e-6 * overall)), Vec3::splat(overall), largest).min(Vec3::ONE)
}

/// The scale with each axis kept away from zero.
pub(super) fn thickened(scale: Vec3, full: Vec3) -> Vec3 {
    let least = full * LEAST_SHARE;
    Vec3::select(scale.abs().cmplt(least), least, scale)
}

impl Template {
    /// The parts that have vanished, given the scale of each part whose scale is animated.
    pub(super) fn vanished(&self, scale_of: impl Fn(usize) -> Vec3) -> BTreeSet<usize> {
        let mut shares = BTreeMap::<usize, f32>::new();
        for &place in &self.scalable {
            let part = &self.parts[place];
            let own = part.full_scale.map_or(1.0, |full| (scale_of(place).abs() / full).min(Vec3::ONE).max_element());
            shares.insert(place, own * part.parent.and_then(|parent| shares.get(&parent)).unwrap_or(&1.0));
        }
        // The margin is for the rounding of a scale that has stopped.
        shares.into_iter().filter(|(_, share)| *share < 1.001 * LEAST_SHARE).map(|(place, _)| place).collect()
    }
}
