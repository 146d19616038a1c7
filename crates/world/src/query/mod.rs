//! Asking what is where. Queries take `&self`, so many threads can make them at once, and they see every edit.

mod cast;
mod filter;
mod hit;
mod overlap;
mod snapshot;

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, Pose, Transform};
use drystone_shapes::Shape;
use drystone_shapes::query::PartHit;
pub use filter::QueryFilter;
use glam::{DVec3, Quat, Vec3};
pub use hit::{Hit, OverlapHit};

use crate::desc::check;
use crate::state::State;
use crate::tolerances::{HIT_DISTANCE_FACTOR, HIT_DISTANCE_PADDING};

/// A collider that a query may meet.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    slot: u32,
    body: u32,
    shape: &'a Shape,
    position: DVec3,
    /// Its rotation, with no translation.
    turn: Transform,
}

impl<'a> Candidate<'a> {
    /// There is none if the filter refuses it.
    #[inline(always)]
    fn new(state: &'a State, slot: u32, filter: &QueryFilter) -> Option<Self> {
        let collider = state.sim.collider(slot);
        filter.sees(state, slot, collider).then(|| {
            let pose = state.sim.collider_pose(slot);
            let turn = Pose::new(Vec3::ZERO, pose.rotation).into();
            Self { slot, body: collider.filter.owner, shape: &collider.shape, position: pose.position, turn }
        })
    }

    /// A point of the world, in the collider's frame. Subtracting first keeps the precision far from the origin.
    #[inline(always)]
    fn local(&self, point: DVec3) -> Vec3 {
        self.turn.inverse_vector((point - self.position).as_vec3())
    }

    /// The place, in the collider's frame, of something turned by `turn`.
    #[inline(always)]
    fn local_place(&self, position: DVec3, turn: &Transform) -> Transform {
        Transform { origin: self.local(position), ..self.turn.inverse() * *turn }
    }

    #[inline]
    fn overlap(&self, state: &State, part: u32) -> OverlapHit {
        let (body, collider) = (state.bodies.handle(self.body), state.colliders.handle(self.slot));
        OverlapHit { body, collider, sub_shape: self.shape.sub_shape_of(part).unwrap_or_default() }
    }

    #[inline]
    fn hit(&self, state: &State, found: &PartHit) -> Hit {
        let &PartHit { distance, point, normal, inside, depth, part, triangle, material } = found;
        let OverlapHit { body, collider, sub_shape } = self.overlap(state, part);
        let point_f64 = self.position + self.turn.vector(point).as_dvec3();
        let (point, normal) = (point_f64.as_vec3(), self.turn.vector(normal));
        Hit { body, collider, sub_shape, triangle, material, distance, point, point_f64, normal, inside, depth }
    }
}

/// The first hit so far. The broad phase offers colliders in no fixed order, so ties go to the lowest slot.
#[derive(Default)]
struct First<'a>(Option<(Candidate<'a>, PartHit)>);

impl<'a> First<'a> {
    /// Returns the new reach.
    #[inline(always)]
    fn offer(&mut self, candidate: Candidate<'a>, found: Option<PartHit>, reach: f32) -> f32 {
        let Some(found) = found else { return reach };
        if self.0.as_ref().is_none_or(|(best, hit)| (found.rank(), candidate.slot) < (hit.rank(), best.slot)) {
            self.0 = Some((candidate, found));
        }
        // A little farther, so that what ties with this hit is still offered, and is measured as it would be first.
        (found.distance * HIT_DISTANCE_FACTOR + HIT_DISTANCE_PADDING).at_most(reach)
    }

    #[inline]
    fn finish(self, state: &State) -> Option<Hit> {
        self.0.map(|(candidate, found)| candidate.hit(state, &found))
    }
}

/// Starts fetching what a query needs of a collider. In a large world, waiting for that is most of a query's time.
#[inline(always)]
fn prefetch(state: &State, collider: u32) {
    // Its body is known only once its record has come, but mostly has the same index.
    state.sim.prefetch(collider, collider);
    state.colliders.prefetch_handle(collider);
    state.bodies.prefetch_handle(collider);
}

/// Whether a query can start here: not at NaN, nor where no body can be and squares overflow.
#[inline]
fn is_in_range(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(1e3 * check::MAX_COORDINATE)).all()
}

/// A shape's rotation, and its bounds in the world. There are none if the pose is not valid.
#[inline]
fn placed(shape: &Shape, position: DVec3, rotation: Quat) -> Option<(Transform, Aabb)> {
    let turn = Pose::new(Vec3::ZERO, check::rotation("rotation", rotation).ok()?).into();
    is_in_range(position).then(|| (turn, shape.bounds_at(&turn).translated_f64(position)))
}
