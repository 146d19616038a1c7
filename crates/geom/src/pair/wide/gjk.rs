//! [GJK](super::super::gjk) for a hull and another shape in each lane.
//!
//! The simplex is solved across the lanes, in `f32`. Each support point is found for one lane at a time, with that
//! hull's vertices in the lanes instead. As in the scalar search, shapes that overlap are measured from a *target* that
//! lies just outside their Minkowski difference, along the best normal so far. A search that stalls, or that finds a deep
//! overlap, is declined.

use glam::Vec3;

use super::super::{PairCache, RoundedCore};
use super::{Axis, WideClosest, WideShape, for_each_lane};
use crate::simd::{BLOCK, Isa, Lanes, Mask, Wide, WideVec3};
use crate::tolerances::{
    GJK_PULL_APART, LANE_GJK_APART, LANE_GJK_SETTLED_SINE_SQUARED, LANE_GJK_SIZE_RATIO, LANE_GJK_TOLERANCE,
    LANE_SLIVER_SINE_SQUARED, LANE_TRIANGLE_PREFERENCE, SHALLOW_OVERLAP,
};
use crate::{Convex, ConvexCore};

/// A search that takes more steps is declined.
const MAX_STEPS: usize = 16;

/// Above every vertex id, so that `first + IDS * second` names a point of the Minkowski difference.
const IDS: f32 = 256.0;

/// The shapes of the lanes, for what is done one lane at a time, and where each pair's last search ended.
pub struct LaneShapes<'a> {
    /// As many as there are lanes in use.
    pub shapes: &'a [[&'a Convex; 2]],
    /// One for each of those.
    pub caches: &'a mut [PairCache],
}

/// A vertex of each lane's shape, from that shape's centre and in its axes, and the vertex's id.
#[derive(Clone, Copy, Default)]
struct VertexLanes {
    position: [Lanes; 3],
    id: Lanes,
}

impl VertexLanes {
    #[inline(always)]
    fn set(&mut self, lane: usize, position: Vec3, id: u32) {
        let ([x, y, z], lane) = (&mut self.position, lane % BLOCK);
        (x.0[lane], y.0[lane], z.0[lane], self.id.0[lane]) = (position.x, position.y, position.z, id as i32 as f32);
    }
}

/// A point of the Minkowski difference.
#[derive(Clone, Copy)]
struct Vertex<I: Isa> {
    point: WideVec3<I>,
    on_second: WideVec3<I>,
    ids: Wide<I>,
}

impl<I: Isa> Vertex<I> {
    #[inline(always)]
    fn new(isa: I, shapes: [&WideShape<I>; 2], [first, second]: &[VertexLanes; 2]) -> Self {
        let on_first = shapes[0].origin + shapes[0].world_vector(WideVec3::load(isa, &first.position, 0));
        let on_second = shapes[1].origin + shapes[1].world_vector(WideVec3::load(isa, &second.position, 0));
        Self { point: on_first - on_second, on_second, ids: isa.load(&first.id, 0) + isa.load(&second.id, 0) * IDS }
    }

    #[inline(always)]
    fn select(mask: Mask<I>, a: &Self, b: &Self) -> Self {
        Self {
            point: WideVec3::select(mask, a.point, b.point),
            on_second: WideVec3::select(mask, a.on_second, b.on_second),
            ids: mask.select(a.ids, b.ids),
        }
    }
}

/// Finds one side's support points in some lanes, along directions in that side's axes.
#[inline(never)]
fn find_supports<I: Isa>(
    shapes: &[[&Convex; 2]],
    side: usize,
    lanes: u32,
    direction: &WideVec3<I>,
    found: &mut VertexLanes,
) {
    let isa = direction.x.isa();
    isa.run(
        #[inline(always)]
        || {
            let (mut directions, mut heights) = ([Lanes::default(); 3], [Lanes::default(); 4]);
            direction.store(&mut directions, 0);
            for_each_lane(
                lanes,
                #[inline(always)]
                |lane| {
                    let shape = shapes[lane][side & 1];
                    let direction = Vec3::new(directions[0].0[lane], directions[1].0[lane], directions[2].0[lane]);
                    let (position, id) = if let ConvexCore::Hull(polytope) = &shape.core {
                        let vertex = polytope.support_vertex_in_lanes(isa, direction, &mut heights);
                        (polytope.hull().vertices()[vertex], vertex as u32)
                    } else {
                        let support = shape.support_point(direction);
                        (support.position, support.id)
                    };
                    found.set(lane, position - shape.center, id);
                },
            );
        },
    );
}

/// The closest point of a simplex to the target.
struct Nearest<I: Isa> {
    /// From it to the target.
    offset: WideVec3<I>,
    /// The square of that, or a little less on a triangle.
    score: Wide<I>,
    /// Its barycentric coordinates, of which at least one is zero.
    weights: [Wide<I>; 4],
}

impl<I: Isa> Nearest<I> {
    /// Tries every edge and triangle of four points, which are measured from the target. Points may repeat.
    #[inline(always)]
    fn of(points: [WideVec3<I>; 4]) -> Self {
        let zero = points[0].x.constant(0.0);
        let mut best = Self { offset: -points[0], score: zero + f32::INFINITY, weights: [zero; 4] };
        best.try_edge::<0, 1>(&points);
        best.try_edge::<0, 2>(&points);
        best.try_edge::<0, 3>(&points);
        best.try_edge::<1, 2>(&points);
        best.try_edge::<1, 3>(&points);
        best.try_edge::<2, 3>(&points);
        best.try_triangle::<0, 1, 2>(&points);
        best.try_triangle::<0, 1, 3>(&points);
        best.try_triangle::<0, 2, 3>(&points);
        best.try_triangle::<1, 2, 3>(&points);
        best
    }

    #[inline(always)]
    fn take(&mut self, wins: Mask<I>, offset: WideVec3<I>, score: Wide<I>, weights: [Wide<I>; 4]) {
        (self.offset, self.score) = (WideVec3::select(wins, offset, self.offset), wins.select(score, self.score));
        for (own, theirs) in self.weights.iter_mut().zip(weights) {
            *own = wins.select(theirs, *own);
        }
    }

    #[inline(always)]
    fn try_edge<const A: usize, const B: usize>(&mut self, points: &[WideVec3<I>; 4]) {
        let (a, edge) = (points[A], points[B] - points[A]);
        let scale = 1.0 / edge.dot(edge);
        // An edge without length gives NaN here, and then 0.
        let fraction = (-a.dot(edge) * scale).at_least(0.0).at_most(1.0);
        let mut offset = -a - edge * fraction;
        // Projecting a second time makes a short offset perpendicular to the edge in spite of rounding.
        let is_inside = fraction.is_positive() & (1.0 - fraction).is_positive();
        offset -= edge * is_inside.keep(offset.dot(edge) * scale);
        let (score, mut weights) = (offset.dot(offset), [fraction.constant(0.0); 4]);
        (weights[A], weights[B]) = (1.0 - fraction, fraction);
        self.take(score.lt(self.score), offset, score, weights);
    }

    #[inline(always)]
    fn try_triangle<const A: usize, const B: usize, const C: usize>(&mut self, points: &[WideVec3<I>; 4]) {
        let (a, ab, ac) = (points[A], points[B] - points[A], points[C] - points[A]);
        let normal = ab.cross(ac);
        let (area, across, height) = (normal.dot(normal), normal.cross(a), normal.dot(a));
        let (scale, mut weights) = (1.0 / area, [area.constant(0.0); 4]);
        (weights[B], weights[C]) = (-across.dot(ac) * scale, across.dot(ab) * scale);
        weights[A] = 1.0 - weights[B] - weights[C];
        let is_inside = weights[A].min(weights[B]).min(weights[C]).is_positive()
            & area.gt(ab.dot(ab) * ac.dot(ac) * LANE_SLIVER_SINE_SQUARED);
        let score = height * height * scale * LANE_TRIANGLE_PREFERENCE;
        self.take(is_inside & score.lt(self.score), normal * (-height * scale), score, weights);
    }
}

/// The closest points in the lanes of `active`. A search ends early once the separation is known to be above `limit`.
#[inline(always)]
pub(super) fn closest<I: Isa>(
    [first, second]: [&WideShape<I>; 2],
    lanes: &mut LaneShapes,
    limit: Wide<I>,
    active: Mask<I>,
) -> WideClosest<I> {
    let (isa, radii, zero) = (limit.isa(), first.radius + second.radius, limit.constant(0.0));
    let (limit, size) = (limit + radii, first.outer_radius().min(second.outer_radius()));
    let mut supports = [VertexLanes::default(); 2];
    let mut found = WideClosest {
        normal: second.origin - first.origin,
        separation: zero,
        witness: second.origin,
        corners: zero,
        declined: zero.is_positive(),
    };

    // A search starts from a box's face. Of the normals that are equally good where two edges just touch, it then keeps
    // that one, which the seam rule can judge.
    if (active & second.is_box()).any() {
        let center = second.local_vector(found.normal);
        let axis = Axis::of_largest(center.abs() - second.half);
        let normal = axis.pick_vector(second.axes) * axis.component(center).sign();
        found.normal = WideVec3::select(second.is_box(), normal, found.normal);
    }
    // Most contacts with a box are in the interior of the face that the other shape's centre is in front of.
    let mut searching = active;
    if (active & first.is_box()).any() {
        let (is_box, center) = (active & first.is_box(), first.local_vector(second.origin - first.origin));
        let axis = Axis::of_largest(center.abs() - first.half);
        let up = axis.component(center).sign();
        let normal = axis.pick_vector(first.axes) * up;
        find_supports(lanes.shapes, 1, is_box.bits(), &second.local_vector(-normal), &mut supports[1]);
        let arm = second.world_vector(WideVec3::load(isa, &supports[1].position, 0));
        let lowest = center + first.local_vector(arm);
        let (outside, gap) =
            (axis.last(lowest.abs() - first.half), axis.component(lowest) * up - axis.component(first.half));
        let is_over = is_box & (gap.gt(limit) | outside.x.max(outside.y).le(gap.at_most(0.0)));
        found.normal = WideVec3::select(is_box, normal, found.normal);
        (found.separation, found.witness) = (gap, second.origin + arm);
        found.corners = isa.load(&supports[1].id, 0) * IDS;
        for_each_lane(
            is_over.bits(),
            #[inline(always)]
            |lane| lanes.caches[lane] = PairCache::default(),
        );
        searching = active & !is_over;
    }
    found.declined = searching & first.reach.max(second.reach).gt(size * LANE_GJK_SIZE_RATIO);
    searching = searching & !found.declined;
    if searching.any() {
        let searched = search([first, second], lanes, (found.normal, limit, size), searching);
        found = WideClosest::select(searching, &searched, &found);
    }
    found.separation -= radii;
    found
}

/// The cached normals, in the first shapes' axes, and the cached simplices. The counts say how many vertices those have.
#[inline(always)]
fn read_caches(lanes: &LaneShapes, active: u32) -> ([Lanes; 3], [[VertexLanes; 2]; 3], Lanes) {
    let (mut normals, mut vertices) = (VertexLanes::default(), [[VertexLanes::default(); 2]; 3]);
    for_each_lane(
        active,
        #[inline(always)]
        |lane| {
            let ([first, second], cache, mut count) = (lanes.shapes[lane], &lanes.caches[lane], 0);
            for ids in cache.corners() {
                if let (Some(a), Some(b)) = (first.vertex_with_id(ids[0]), second.vertex_with_id(ids[1])) {
                    vertices[count % 3][0].set(lane, a - first.center, ids[0]);
                    vertices[count % 3][1].set(lane, b - second.center, ids[1]);
                    count += 1;
                }
            }
            normals.set(lane, cache.normal(), count as u32);
        },
    );
    (normals.position, vertices, normals.id)
}

/// The separation of the result is the gap between the cores.
#[inline(always)]
fn search<I: Isa>(
    shapes @ [first, second]: [&WideShape<I>; 2],
    lanes: &mut LaneShapes,
    (guess, limit, size): (WideVec3<I>, Wide<I>, Wide<I>),
    searched: Mask<I>,
) -> WideClosest<I> {
    let (isa, zero) = (limit.isa(), limit.constant(0.0));
    let (normals, cached, counts) = read_caches(lanes, searched.bits());
    let known = WideVec3::load(isa, &normals, 0);
    let guess = WideVec3::select(known.dot(known).is_positive(), first.world_vector(known), guess);
    let mut direction = guess * (1.0 / guess.length());
    let mut active = searched & direction.dot(direction).is_positive();
    let (mut declined, mut is_converged) = (searched & !active, zero.is_positive());

    let (tolerance, mut supports) = (size * LANE_GJK_TOLERANCE, [VertexLanes::default(); 2]);
    let (mut normal, mut gap, mut corners) = (direction, zero + f32::NEG_INFINITY, zero);
    let mut simplex = [Vertex { point: direction, on_second: direction, ids: zero - 1.0 }; 4];
    // The weights of the simplex's closest point, and its height along the direction.
    let (mut weights, mut height) = ([zero; 4], zero + f32::NEG_INFINITY);
    let mut was_apart = is_converged;
    for step in 0..MAX_STEPS {
        find_supports(lanes.shapes, 0, active.bits(), &first.local_vector(direction), &mut supports[0]);
        find_supports(lanes.shapes, 1, active.bits(), &second.local_vector(-direction), &mut supports[1]);
        let vertex = Vertex::new(isa, shapes, &supports);
        let new_gap = -direction.dot(vertex.point);
        is_converged = active & (-new_gap - height).le(tolerance);
        let gain = new_gap - gap;
        let improves = is_converged | (active & gain.is_positive());
        (normal, gap) = (WideVec3::select(improves, direction, normal), improves.select(new_gap, gap));
        corners = improves.select(vertex.ids, corners);
        active = active & !gap.gt(limit) & !(is_converged & (was_apart | gain.lt(tolerance)));

        // The new vertex takes the first place that has no weight.
        let mut is_new = active & !is_converged;
        let mut is_known = zero.is_positive();
        for old in &simplex {
            is_known = is_known | old.ids.equals(vertex.ids);
        }
        declined = declined | (is_new & is_known);
        active = active & !declined;
        if !active.any() {
            break;
        }
        if step == 0 {
            for at in 0..3 {
                let is_cached = isa.load(&counts, 0).gt(zero + at as f32);
                simplex[at] = Vertex::select(is_cached, &Vertex::new(isa, shapes, &cached[at]), &vertex);
            }
            simplex[3] = vertex;
        } else {
            for (old, weight) in simplex.iter_mut().zip(weights) {
                let takes = is_new & active & !weight.is_positive();
                (*old, is_new) = (Vertex::select(takes, &vertex, old), is_new & !takes);
            }
        }

        was_apart = gap.gt(size * LANE_GJK_APART);
        let target = normal * (!was_apart).keep(size * GJK_PULL_APART as f32 - gap);
        let [a, b, c, d] = &simplex;
        let nearest = Nearest::of([a.point - target, b.point - target, c.point - target, d.point - target]);
        let distance = nearest.offset.length();
        direction = nearest.offset * (1.0 / distance);
        height = direction.dot(target) - distance;
        for (own, theirs) in weights.iter_mut().zip(nearest.weights) {
            *own = active.select(theirs, *own);
        }
        declined = declined | (active & !distance.is_positive());
        let tilt = direction.cross(normal);
        // Then the support point along the normal is already known, and the search would only find it again.
        let is_settled = tilt.dot(tilt).lt(zero + LANE_GJK_SETTLED_SINE_SQUARED) & (-gap - height).le(tolerance);
        active = active & !declined & !is_settled;
        if !active.any() {
            break;
        }
    }

    let thinner = first.thickness.min(second.thickness);
    let cores = first.thickness + second.thickness - (first.radius + second.radius) * 2.0;
    declined = declined | active | !gap.gt(thinner.min(cores) * -SHALLOW_OVERLAP);
    let (mut witness, mut ids) = (WideVec3::zero(isa), [Lanes::default(); 4]);
    for at in 0..4 {
        let has_weight = weights[at].is_positive();
        witness += WideVec3::select(has_weight, simplex[at].on_second * weights[at], WideVec3::zero(isa));
        has_weight.select(simplex[at].ids, zero - 1.0).store(&mut ids[at], 0);
    }
    write_caches(lanes.caches, (searched & !declined).bits(), first.local_vector(normal), &ids);
    WideClosest { normal, separation: gap, witness, corners, declined }
}

#[inline(always)]
fn write_caches<I: Isa>(caches: &mut [PairCache], lanes: u32, normal: WideVec3<I>, ids: &[Lanes; 4]) {
    let mut normals = [Lanes::default(); 3];
    normal.store(&mut normals, 0);
    for_each_lane(
        lanes,
        #[inline(always)]
        |lane| {
            let mut cache =
                PairCache::with_normal(Vec3::new(normals[0].0[lane], normals[1].0[lane], normals[2].0[lane]));
            for ids in ids.iter().filter(|ids| ids.0[lane] >= 0.0).take(3) {
                cache.add_corners(split_ids(ids.0[lane]));
            }
            caches[lane] = cache;
        },
    );
}

/// The vertex ids of the first shape and the second.
#[inline(always)]
pub(super) fn split_ids(ids: f32) -> [u32; 2] {
    let ids = ids as i32 as u32;
    [ids % IDS as u32, ids / IDS as u32]
}
