//! Whether two shapes share a point, for sensors.

use drystone_geom::Transform;

use super::CollideScratch;
use crate::{Shape, query};

/// Whether two shapes overlap or touch. `place` puts the second in the first one's frame.
///
/// Meshes and heightfields are surfaces, which count from both sides. They and planes do not meet each other.
pub fn overlaps(first: &Shape, second: &Shape, place: &Transform, scratch: &mut CollideScratch) -> bool {
    query::overlap(first, second, place, &mut scratch.narrow, |_| true).is_some()
}
