//! From a pair of shapes to the pairs of their parts, and from each of those to its routine.
//!
//! A compound's tree is searched with a box around the other shape's whole motion in the step. Each pair of parts is
//! first collided as if it moved in straight lines. If it turns fast, that result is then checked [along
//! arcs](super::arc_motion).

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, ConvexCore, PairCache};
use glam::Vec3;

use super::arc_motion::ArcMotion;
use super::linear_motion::LinearMotion;
use super::{CollideScratch, PairQuery, ShapePatch, any_triangle_vertices, convex};
use crate::Shape;
use crate::compound::{Compound, Leaf};
use crate::shape::ShapeView;
use crate::tolerances::{CLEARANCE_SEARCH_RANGE, MESH_CLEARANCE_PER_SIZE, MESH_CLEARANCE_STEPS};

/// A compound of up to `FEW_PARTS` parts searches a mesh once for all of them, unless that finds over `FEW_TRIANGLES`.
const FEW_PARTS: usize = 16;
const FEW_TRIANGLES: usize = 96;

const EVERYWHERE: Aabb = Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY);

/// Appends the contacts of two shapes, and returns their allowance: how much relative motion, in metres, may pass
/// before they must be collided again.
///
/// With no patches that is about a lower bound on their distance. With patches it is infinite unless other parts are
/// near, or a contact depends on the motion. Meshes, heightfields and planes do not meet each other.
#[inline]
pub fn collide(
    first: &Shape,
    second: &Shape,
    query: &PairQuery,
    cache: &mut PairCache,
    scratch: &mut CollideScratch,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let compound = match first.kind() {
        ShapeView::Leaf(first) => {
            let allowance = leaf_and_shape(first, second, query, cache, scratch, patches);
            if let Leaf::Mesh(_) = first {
                // A mesh needs no warm start. Its cache remembers where the triangles were, for `prefetch_ground`.
                *cache = bytemuck::cast(if patches.is_empty() { [0; 4] } else { scratch.midphase.first_packs() });
            }
            return allowance;
        }
        ShapeView::Compound(compound) => compound,
    };
    let bounds = second.bounds_at(&query.second);
    let reach = reach(first.bounds(), bounds, query);
    // Parts that are out of reach are tested too, nearest first, as long as knowing their distance can raise the
    // allowance.
    let search_range = match second.kind() {
        ShapeView::Leaf(Leaf::Convex(_)) => CLEARANCE_SEARCH_RANGE * bounds.size().max_element(),
        _ => 0.0,
    };
    let (mut allowance, mut visited, known) = (f32::INFINITY, 0, patches.len());
    let gap = |theirs: &Aabb| (theirs.min - reach.max).max(reach.min - theirs.max).max_element().at_least(0.0);
    let search_range = compound.nearest_first(search_range, gap, |key, part, search_range| {
        let (start, query) = (patches.len(), query.for_first_part(&part.transform));
        // The cache serves the first part, which is often the only one.
        let cache = if visited == 0 { &mut *cache } else { &mut PairCache::default() };
        allowance = allowance.at_most(leaf_and_shape(&part.leaf, second, &query, cache, scratch, patches));
        visited += 1;
        for patch in &mut patches[start..] {
            patch.manifold = patch.manifold.transformed(&part.transform);
            patch.first_offset = part.transform.vector(patch.first_offset);
            patch.parts[0] = key;
        }
        let useful = if patches.len() > known { query.margin } else { f32::INFINITY };
        search_range.at_most(useful).at_most(allowance - query.margin).at_least(0.0)
    });
    if visited < compound.part_count() { allowance.at_most(query.margin + search_range) } else { allowance }
}

/// Starts fetching the triangles of a mesh that were near the other shape when the pair was last [collided](collide).
#[inline]
pub fn prefetch_ground(first: &Shape, cache: &PairCache) {
    if let ShapeView::Leaf(Leaf::Mesh(mesh)) = first.kind() {
        bytemuck::cast::<_, [u32; 4]>(*cache).into_iter().for_each(|pack| mesh.prefetch_triangles(pack));
    }
}

/// A number that is the same for the pairs which take the same way through [`collide`].
#[inline]
pub fn routine_of([first, second]: [&Shape; 2]) -> u8 {
    let number = |shape: &Shape| match shape.kind() {
        ShapeView::Leaf(Leaf::Convex(convex)) => match convex.core() {
            ConvexCore::Point => 0,
            ConvexCore::Segment { .. } => 1,
            ConvexCore::Box { .. } => 2,
            ConvexCore::Hull(_) => 3,
            ConvexCore::Frustum(_) | ConvexCore::TaperedCapsule(_) => 4,
        },
        ShapeView::Compound(_) => 5,
        ShapeView::Leaf(Leaf::Plane) => 6,
        ShapeView::Leaf(Leaf::Mesh(_) | Leaf::Heightfield(_)) => 7,
    };
    8 * number(first) + number(second)
}

#[inline]
fn leaf_and_shape(
    first: &Leaf,
    second: &Shape,
    query: &PairQuery,
    cache: &mut PairCache,
    scratch: &mut CollideScratch,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let compound = match second.kind() {
        ShapeView::Leaf(second) => return leaves(first, second, query, cache, scratch, patches),
        ShapeView::Compound(compound) => compound,
    };
    if matches!(first, Leaf::Mesh(_) | Leaf::Heightfield(_)) && compound.part_count() <= FEW_PARTS {
        let bounds = reach(first.bounds(), second.bounds_at(&query.second), query);
        if scratch.midphase.load(first, &bounds, FEW_TRIANGLES) {
            if scratch.midphase.is_empty() {
                return query.margin + clearance(first, &bounds, query.travel);
            }
            return surface_and_few_parts((first, &bounds), compound, query, scratch, patches);
        }
    }
    let (mut allowance, mut visited, swapped) = (f32::INFINITY, 0, query.swapped());
    compound.for_each_overlap(&reach(second.bounds(), first.bounds_at(&swapped.second), &swapped), |key, part| {
        let (start, query) = (patches.len(), PairQuery { second: query.second * part.transform, ..*query });
        allowance = allowance.at_most(leaves(first, &part.leaf, &query, &mut PairCache::default(), scratch, patches));
        visited += 1;
        for patch in &mut patches[start..] {
            patch.parts[1] = key;
        }
    });
    if visited < compound.part_count() { allowance.at_most(query.margin) } else { allowance }
}

/// A distance by which a box that meets no triangle is clear of them all: a few steps' travel, or else 0.
fn clearance(ground: &Leaf, bounds: &Aabb, travel: Vec3) -> f32 {
    let distance = MESH_CLEARANCE_PER_SIZE * bounds.size().max_element() + MESH_CLEARANCE_STEPS * travel.length();
    if any_triangle_vertices(ground, &bounds.grown(distance), |_, _| true) { 0.0 } else { distance }
}

/// The parts of a compound against the triangles that the midphase has loaded, which are those in `bounds`.
fn surface_and_few_parts(
    (ground, bounds): (&Leaf, &Aabb),
    compound: &Compound,
    query: &PairQuery,
    scratch: &mut CollideScratch,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let mut allowance = query.margin;
    compound.for_each_overlap(&EVERYWHERE, |key, part| {
        let Leaf::Convex(shape) = &part.leaf else { return };
        let (start, query) = (patches.len(), PairQuery { second: query.second * part.transform, ..*query });
        let (CollideScratch { narrow, mesh, midphase }, motion) =
            (&mut *scratch, LinearMotion::past_surface(shape, &query));
        allowance = allowance.at_most(mesh.collide((ground, midphase), shape, motion, &query, narrow, patches));
        if query.turns_fast()
            && follow_arcs([ground, &part.leaf], &query, &PairCache::default(), scratch, (patches, start))
        {
            allowance = 0.0;
            scratch.midphase.load(ground, bounds, FEW_TRIANGLES);
        }
        for patch in &mut patches[start..] {
            patch.parts[1] = key;
        }
    });
    allowance
}

#[inline]
fn leaves(
    first: &Leaf,
    second: &Leaf,
    query: &PairQuery,
    cache: &mut PairCache,
    scratch: &mut CollideScratch,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let start = patches.len();
    let allowance = along_lines(first, second, query, cache, scratch, patches);
    if query.turns_fast() && follow_arcs([first, second], query, cache, scratch, (patches, start)) {
        0.0
    } else {
        allowance
    }
}

/// Replaces the patches from `start` on by those of the pose at which the parts will meet, and says whether it has.
#[inline]
fn follow_arcs(
    [first, second]: [&Leaf; 2],
    query: &PairQuery,
    cache: &PairCache,
    scratch: &mut CollideScratch,
    (patches, start): (&mut Vec<ShapePatch>, usize),
) -> bool {
    let Leaf::Convex(shape) = second else { return false };
    let Some(arcs) = ArcMotion::if_needed(first, shape, query, &patches[start..]) else { return false };
    match arcs.time_of_impact(first, *cache, &mut scratch.narrow) {
        None if patches.len() == start => return false,
        // There is no impact, so the patches that would push are dropped. The others still guard against motion from
        // forces and other contacts.
        None => patches.extract_if(start.., |patch| arcs.may_push(patch)).for_each(drop),
        Some(0.0) => return false,
        Some(time) => {
            patches.truncate(start);
            along_lines(first, second, &arcs.query_at(time), &mut PairCache::default(), scratch, patches);
            patches[start..].iter_mut().for_each(|patch| patch.time = time);
        }
    }
    true
}

fn along_lines(
    first: &Leaf,
    second: &Leaf,
    query: &PairQuery,
    cache: &mut PairCache,
    scratch: &mut CollideScratch,
    patches: &mut Vec<ShapePatch>,
) -> f32 {
    let CollideScratch { narrow, mesh, midphase } = scratch;
    match (first, second) {
        (Leaf::Convex(first), Leaf::Convex(second)) => {
            convex::with_convex(first, second, query, cache, narrow, patches)
        }
        (Leaf::Plane, Leaf::Convex(second)) => convex::with_plane(second, query, narrow, patches),
        (_, Leaf::Convex(second)) => {
            let motion = LinearMotion::past_surface(second, query);
            let bounds = second.bounds_at(&query.second).swept(motion.travel).grown(query.margin + motion.most_swing());
            midphase.load(first, &bounds, usize::MAX);
            if midphase.is_empty() {
                return query.margin + clearance(first, &bounds, motion.travel);
            }
            mesh.collide((first, midphase), second, motion, query, narrow, patches)
        }
        (Leaf::Convex(_), _) => {
            let start = patches.len();
            let allowance = along_lines(second, first, &query.swapped(), cache, scratch, patches);
            for patch in &mut patches[start..] {
                patch.manifold = patch.manifold.swapped(&query.second);
            }
            allowance
        }
        _ => f32::INFINITY,
    }
}

/// Where, in the first shape's frame, the second may come within the margin of it, given the bounds of each there.
fn reach(first: Aabb, second: Aabb, query: &PairQuery) -> Aabb {
    // Where the two meet lies in both, so the smaller box bounds the motion there.
    let smaller = if first.size().max_element() < second.size().max_element() { first } else { second };
    if !smaller.size().is_finite() {
        return EVERYWHERE;
    }
    let travel = query.travel_at(smaller.center());
    let swing = 0.5 * query.turn.length() * smaller.size().length();
    let bend = query.first_turn.length() * travel.length()
        + 0.5 * query.turn.length_squared() * smaller.center().distance(query.pivot)
        + 0.5 * query.first_turn.length_squared() * query.to_axles[0].abs().element_sum()
        + 0.5 * (query.turn + query.first_turn).length_squared() * query.to_axles[1].abs().element_sum();
    second.swept(travel).grown(query.margin + swing + bend)
}
