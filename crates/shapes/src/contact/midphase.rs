//! The midphase: culls the triangles that a shape cannot reach in the coming step, one triangle to each SIMD lane.
//!
//! It is a separating axis test on two axes: the triangle's normal, and roughly the direction from the triangle's
//! closest edge to the shape. A triangle is culled if, along either unit axis `L`,
//!
//! ```text
//! min over the shape of (L · x) + min(L · travel, 0) − max over the vertices of (L · v)  >  margin
//! ```
//!
//! Any axis gives a safe answer, so the second need not be exact.

use drystone_geom::simd::{BLOCK, Cpu, Isa, Lanes, Mask, Wide, WideVec3};
use drystone_geom::{Aabb, Convex, ConvexCore, Transform, Triangle, dispatch};
use glam::Vec3;

use super::any_triangle_vertices;
use super::linear_motion::LinearMotion;
use super::nearby::KeptSearch;
use crate::compound::Leaf;
use crate::tolerances::INNER_BOX_INSET;

/// A hull with more vertices than this is taken for its bounding box.
const MOST_VERTICES: usize = 64;

/// Among more triangles than this, the neighbours of one are found sooner by searching the ground again.
const MOST_SCANNED: usize = 256;

/// The triangles of a mesh or a heightfield in some region.
#[derive(Debug, Default)]
pub(super) struct Midphase {
    pub cpu: Cpu,
    pub search: KeptSearch,
    /// For each triangle, the key that fetches its edges and material. Only those that survive culling are fetched.
    keys: Vec<[u32; 2]>,
    /// Their vertices, one triangle to a lane. Lanes past the last hold anything.
    blocks: Vec<[[Lanes; 3]; 3]>,
}

/// The shape and its motion, in its own frame.
pub(super) struct TriangleCuller<'a> {
    shape: &'a Convex,
    place: Transform,
    travel: Vec3,
    /// The widest gap that counts, apart from the travel.
    margin: f32,
    /// A box inside the shape. The direction from a triangle to this box is nearly the direction to the shape.
    inner_box: Aabb,
    /// How many times the closest points of that box and a triangle are refined, by projecting each onto the other.
    rounds: usize,
}

impl Midphase {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, ..Self::default() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Takes the triangles whose bounds meet a box, and says whether there are at most `most`.
    pub fn load(&mut self, ground: &Leaf, bounds: &Aabb, most: usize) -> bool {
        self.keys.clear();
        let add = |vertices: [Vec3; 3], key: [u32; 2]| {
            let (block, lane) = (self.keys.len() / BLOCK, self.keys.len() % BLOCK);
            if block == self.blocks.len() {
                self.blocks.push(Default::default());
            }
            let block = &mut self.blocks[block];
            for corner in 0..3 {
                let ([x, y, z], vertex) = (&mut block[corner], vertices[corner]);
                (x.0[lane], y.0[lane], z.0[lane]) = (vertex.x, vertex.y, vertex.z);
            }
            self.keys.push(key);
            self.keys.len() > most
        };
        match ground {
            Leaf::Mesh(mesh) => !self.search.any(mesh, bounds, add),
            _ => !any_triangle_vertices(ground, bounds, add),
        }
    }

    /// The first four of a mesh's packs of triangles that it took from. Spare places hold 0.
    #[inline]
    pub fn first_packs(&self) -> [u32; 4] {
        let mut packs = [0; 4];
        for (pack, keys) in packs.iter_mut().zip(self.keys.chunk_by(|a, b| a[0] == b[0])) {
            *pack = keys[0][0];
        }
        packs
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The vertices of one register of triangles, from an index that is a multiple of its width.
    #[inline(always)]
    pub fn register<I: Isa>(&self, isa: I, first: usize) -> [WideVec3<I>; 3] {
        let ([a, b, c], at) = (&self.blocks[first / BLOCK], first % BLOCK);
        [WideVec3::load(isa, a, at), WideVec3::load(isa, b, at), WideVec3::load(isa, c, at)]
    }

    /// Whether `test` holds for a triangle that has both these vertices, given its key and all its vertices. These are
    /// all measured from `origin`.
    #[inline]
    pub fn any_around(
        &self,
        ground: &Leaf,
        ends: [Vec3; 2],
        origin: Vec3,
        test: impl Fn([u32; 2], [Vec3; 3]) -> bool,
    ) -> bool {
        let test = |key: [u32; 2], [a, b, c]: [Vec3; 3]| {
            let vertices = [a - origin, b - origin, c - origin];
            vertices.contains(&ends[0]) && vertices.contains(&ends[1]) && test(key, vertices)
        };
        if self.keys.len() > MOST_SCANNED {
            let rounding = (origin.abs() + ends[0].abs()) * (2.0 * f32::EPSILON);
            let bounds = Aabb::new(origin + ends[0] - rounding, origin + ends[0] + rounding);
            return any_triangle_vertices(ground, &bounds, |vertices, key| test(key, vertices));
        }
        self.keys.chunks(BLOCK).zip(&self.blocks).enumerate().any(|(at, (keys, block))| {
            let mut lanes = dispatch!(self.cpu, isa => lanes_around(isa, block, keys.len(), ends[0], origin));
            lanes &= (1 << keys.len()) - 1;
            while lanes != 0 {
                let index = at * BLOCK + lanes.trailing_zeros() as usize;
                if test(self.keys[index], self.vertices(index)) {
                    return true;
                }
                lanes &= lanes - 1;
            }
            false
        })
    }

    #[inline(always)]
    fn vertices(&self, index: usize) -> [Vec3; 3] {
        let ([a, b, c], lane) = (&self.blocks[index / BLOCK], index % BLOCK);
        let vertex = |[x, y, z]: &[Lanes; 3]| Vec3::new(x.0[lane], y.0[lane], z.0[lane]);
        [vertex(a), vertex(b), vertex(c)]
    }

    #[inline(always)]
    pub fn triangle(&self, ground: &Leaf, index: usize) -> Triangle {
        match ground {
            Leaf::Mesh(mesh) => mesh.triangle_at(self.keys[index]),
            Leaf::Heightfield(field) => field.triangle_at(self.vertices(index), self.keys[index]),
            Leaf::Convex(_) | Leaf::Plane => Triangle::new(self.vertices(index)),
        }
    }
}

/// A bit for each triangle that has this vertex, which is measured from `origin`.
#[inline(always)]
fn lanes_around<I: Isa>(isa: I, block: &[[Lanes; 3]; 3], count: usize, vertex: Vec3, origin: Vec3) -> u32 {
    let (mut lanes, mut at) = (0, 0);
    while at < count {
        let mut nearest = isa.splat(f32::INFINITY);
        for corner in block {
            let offset = WideVec3::load(isa, corner, at) - WideVec3::splat(isa, origin) - WideVec3::splat(isa, vertex);
            nearest = offset.dot(offset).min(nearest);
        }
        lanes |= nearest.le(isa.splat(0.0)).bits() << at;
        at += I::LANES;
    }
    lanes
}

#[inline]
fn inner_box(shape: &Convex) -> Aabb {
    let about_origin = |half: Vec3| Aabb::new(-half, half);
    let thinned = |bounds: Aabb| bounds.grown(-0.5 * bounds.size().min_element());
    match shape.core() {
        ConvexCore::Point => about_origin(Vec3::ZERO),
        ConvexCore::Segment { half_height } => about_origin(Vec3::Y * *half_height),
        ConvexCore::TaperedCapsule(tapered) => about_origin(Vec3::Y * tapered.half_height),
        ConvexCore::Box { half } => about_origin(*half - INNER_BOX_INSET * half.min_element()),
        ConvexCore::Frustum(_) => thinned(shape.bounds()),
        ConvexCore::Hull(polytope) => thinned(polytope.hull().bounds()),
    }
}

impl<'a> TriangleCuller<'a> {
    /// For the triangles that may come within `margin` of a shape.
    #[inline]
    pub fn new(shape: &'a Convex, place: Transform, motion: &LinearMotion, margin: f32) -> Self {
        Self {
            shape,
            place,
            travel: place.inverse_vector(motion.travel),
            margin: margin + motion.most_swing() + shape.radius(),
            inner_box: inner_box(shape),
            rounds: if matches!(shape.core(), ConvexCore::Point | ConvexCore::Hull(_)) { 1 } else { 3 },
        }
    }

    /// The triangles that one of the two axes separates from the shape.
    #[inline(always)]
    pub fn misses<I: Isa>(&self, [a, b, c]: [WideVec3<I>; 3]) -> Mask<I> {
        let (a, b, c) = (self.local(a), self.local(b), self.local(c));
        let normal = (b - a).cross(c - a);
        let facing = normal.dot(WideVec3::splat(a.x.isa(), self.shape.center()) - a).is_positive();
        let normal = WideVec3::select(facing, normal, -normal);

        // Each round brings the two points nearer to being the nearest.
        let (mut on_inner_box, mut on_edge) = (self.on_inner_box((a + b + c) * (1.0 / 3.0)), a);
        for _ in 0..self.rounds {
            let of_two = nearer(on_inner_box, on_segment(a, b, on_inner_box), on_segment(b, c, on_inner_box));
            on_edge = nearer(on_inner_box, of_two, on_segment(c, a, on_inner_box));
            on_inner_box = self.on_inner_box(on_edge);
        }
        let across = on_inner_box - on_edge;

        // Rounding grows with the triangle's size.
        let size = (a.dot(a).max(b.dot(b)).max(c.dot(c))).sqrt();
        let margin = size * (8.0 * f32::EPSILON) + self.margin;
        self.gap(normal, [a, b, c]).gt(margin * normal.length())
            | self.gap(across, [a, b, c]).gt(margin * across.length())
    }

    #[inline(always)]
    fn local<I: Isa>(&self, point: WideVec3<I>) -> WideVec3<I> {
        let (basis, offset) = (&self.place.basis, point - WideVec3::splat(point.x.isa(), self.place.origin));
        WideVec3::new(dot(offset, basis.x_axis), dot(offset, basis.y_axis), dot(offset, basis.z_axis))
    }

    #[inline(always)]
    fn on_inner_box<I: Isa>(&self, point: WideVec3<I>) -> WideVec3<I> {
        let Aabb { min, max } = self.inner_box;
        WideVec3::new(
            point.x.at_least(min.x).at_most(max.x),
            point.y.at_least(min.y).at_most(max.y),
            point.z.at_least(min.z).at_most(max.z),
        )
    }

    /// The least gap in the step from a triangle to the core along an axis, times the axis's length.
    #[inline(always)]
    fn gap<I: Isa>(&self, axis: WideVec3<I>, [a, b, c]: [WideVec3<I>; 3]) -> Wide<I> {
        self.lowest(axis) + dot(axis, self.travel).at_most(0.0) - axis.dot(a).max(axis.dot(b)).max(axis.dot(c))
    }

    /// The least dot product of the core with an axis.
    #[inline(always)]
    fn lowest<I: Isa>(&self, axis: WideVec3<I>) -> Wide<I> {
        let size = WideVec3::new(axis.x.abs(), axis.y.abs(), axis.z.abs());
        match self.shape.core() {
            ConvexCore::Point => axis.x.constant(0.0),
            ConvexCore::Segment { half_height } => size.y * -half_height,
            ConvexCore::Box { half } => dot(size, -*half),
            ConvexCore::TaperedCapsule(tapered) => {
                let (rise, length) = (axis.y * tapered.half_height, axis.length());
                (-rise - length * tapered.radii[0]).min(rise - length * tapered.radii[1])
            }
            ConvexCore::Frustum(frustum) => {
                let (level, [low, high]) = ((axis.x * axis.x + axis.z * axis.z).sqrt(), frustum.heights);
                (axis.y * low - level * frustum.radii[0]).min(axis.y * high - level * frustum.radii[1])
            }
            ConvexCore::Hull(polytope) if polytope.hull().vertices().len() <= MOST_VERTICES => {
                let mut lowest = axis.x.constant(f32::INFINITY);
                for &vertex in polytope.hull().vertices() {
                    lowest = dot(axis, vertex).min(lowest);
                }
                lowest
            }
            ConvexCore::Hull(polytope) => {
                let bounds = polytope.hull().bounds();
                dot(axis, bounds.center()) - dot(size, bounds.size() * 0.5)
            }
        }
    }
}

#[inline(always)]
fn dot<I: Isa>(wide: WideVec3<I>, vector: Vec3) -> Wide<I> {
    wide.x * vector.x + wide.y * vector.y + wide.z * vector.z
}

#[inline(always)]
fn on_segment<I: Isa>(from: WideVec3<I>, to: WideVec3<I>, point: WideVec3<I>) -> WideVec3<I> {
    let along = to - from;
    from + along * ((point - from).dot(along) / along.dot(along)).at_least(0.0).at_most(1.0)
}

#[inline(always)]
fn nearer<I: Isa>(point: WideVec3<I>, first: WideVec3<I>, second: WideVec3<I>) -> WideVec3<I> {
    let (to_first, to_second) = (first - point, second - point);
    WideVec3::select(to_second.dot(to_second).lt(to_first.dot(to_first)), second, first)
}
