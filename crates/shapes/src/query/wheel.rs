//! Lowering a wheel onto a shape.
//!
//! The wheel is a cylinder about X that moves along −Y. Against a flat face, the first touch is either the wheel's support
//! point, if that lands inside the face, or on one of the face's edges. An edge is clipped to the wheel's width, which
//! leaves a circle and a segment in the wheel's plane. Both cases have closed forms, so only curved shapes need GJK.
//!
//! A tyre has a round crown, and does not stand on its rim when it leans. So the height that the rim adds is taken off
//! again, and the point of contact is put in the middle of the tread.

use drystone_geom::{Aabb, Convex, ConvexCore, Transform};
use glam::{Mat3, Vec3, Vec4};

use super::four_wide::{
    LANES, Points, dot, is_left_of, lane_of, least, minus, most, nearer, root, set_lane, set_lanes,
};
use crate::tolerances::WHEEL_FLUSH_FRACTION;
use crate::{Leaf, Shape, ShapeView};

/// A wheel and its way down.
#[derive(Clone, Copy, Debug)]
pub struct WheelCast {
    /// In metres.
    pub radius: f32,
    /// In metres.
    pub half_width: f32,
    /// The least and the greatest distance down. The first is negative for a wheel that may rise, and what would lift it
    /// higher is passed over.
    pub range: [f32; 2],
    /// So is a face whose normal has less than this along Y.
    pub least_cosine: f32,
}

impl WheelCast {
    /// The box, in the wheel's frame, that holds all that it can stand on.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let Self { radius, half_width, range: [highest, lowest], .. } = *self;
        Aabb::new(Vec3::new(-half_width, -lowest - radius, -radius), Vec3::new(half_width, -highest, radius))
    }
}

/// Where a wheel first touches a shape.
#[derive(Clone, Copy, Debug)]
pub struct WheelHit {
    /// How far down it has gone, in metres.
    pub distance: f32,
    /// Out of the shape, along the wheel's axes.
    pub normal: Vec3,
    /// The key of the part.
    pub part: u32,
    /// The index of the triangle's material, if it has one.
    pub material: Option<u8>,
}

impl WheelHit {
    /// The point of contact, from the wheel's centre and along its axes.
    #[inline]
    pub fn point(&self, radius: f32) -> Vec3 {
        self.normal.with_x(0.0).normalize() * -radius
    }
}

/// The search for the first touch, in the wheel's frame.
struct Lowering<'a> {
    cast: &'a WheelCast,
    /// Of the whole cylinder.
    distance: f32,
    normal: Vec3,
}

impl Lowering<'_> {
    #[inline]
    fn offer(&mut self, distance: f32, normal: Vec3) -> bool {
        let is_first = distance >= self.cast.range[0] && distance < self.distance;
        if is_first {
            (self.distance, self.normal) = (distance, normal);
        }
        is_first
    }

    /// How far the wheel goes to meet a plane that its centre is `height` above, and where it then touches.
    #[inline]
    fn to_plane(&self, normal: Vec3, height: f32) -> Option<(f32, Vec3)> {
        let across = self.cast.radius / (normal.y * normal.y + normal.z * normal.z).sqrt();
        let support = -Vec3::new(self.cast.half_width.copysign(normal.x), normal.y * across, normal.z * across);
        let distance = (height + normal.dot(support)) / normal.y;
        (normal.y > self.cast.least_cosine && distance < self.distance).then_some((distance, support))
    }

    /// The least that the wheel reaches along the normal of its first touch so far, and a little more for rounding.
    #[inline]
    fn supporting_plane(&self) -> f32 {
        let (Vec3 { x, y, z }, WheelCast { radius, half_width, .. }) = (self.normal, *self.cast);
        radius * (WHEEL_FLUSH_FRACTION - (y * y + z * z).sqrt()) - half_width * x.abs() - self.distance * y
    }

    /// Offers an edge that [`to_edges`](Self::to_edges) has found. It decides the slope along the wheel, and its face the
    /// slope across it.
    #[inline]
    fn offer_edge(&mut self, [distance, up, ahead]: [f32; 3], normal: Vec3) -> bool {
        distance < self.distance && self.offer(distance, Vec3::new(normal.x / normal.y * up, up, ahead).normalize())
    }

    /// Meets a convex face with `count` corners, and says whether that is the first touch so far.
    #[inline]
    fn face(&mut self, normal: Vec3, height: f32, count: usize, corner: impl Fn(usize) -> Vec3) -> bool {
        let Some((distance, support)) = self.to_plane(normal, height) else { return false };
        let edges = || {
            (0..count).step_by(LANES).map(|first| {
                let (mut ends, mut from) = ([[Vec4::ZERO; 3]; 2], corner(first));
                for lane in 0..LANES {
                    let to = corner((first + lane + 1) % count);
                    set_lane(&mut ends[0], lane, std::mem::replace(&mut from, to));
                    set_lane(&mut ends[1], lane, to);
                }
                ends
            })
        };
        if edges().all(|[from, to]| is_left_of(&from, &to, Vec4::splat(support.x), Vec4::splat(support.z)).all()) {
            return self.offer(distance, normal);
        }
        let nearest = edges().fold([Vec4::INFINITY; 3], |best, [from, to]| nearer(best, self.to_edges(&from, &to)));
        self.offer_edge(lane_of(&nearest, nearest[0].min_position()).into(), normal)
    }

    /// How far the wheel goes to meet each edge, or infinity, and the Y and Z of the direction from there to its axle.
    #[inline(always)]
    fn to_edges(&self, from: &Points, to: &Points) -> Points {
        let ([radius, half_width], along) =
            ([self.cast.radius, self.cast.half_width].map(Vec4::splat), minus(to, from));
        let is_beside = least(from[0], to[0]).cmpgt(half_width) | most(from[0], to[0]).cmplt(-half_width);
        let per_width = along[0].recip();
        let clipped = |[x, y, z]: &Points| {
            let excess = x - least(most(*x, -half_width), half_width);
            let part = Vec4::select(excess.cmpeq(Vec4::ZERO), Vec4::ZERO, excess * per_width);
            [y - along[1] * part, z - along[2] * part]
        };
        let ([y, z], [to_y, to_z]) = (clipped(from), clipped(to));
        // The circle would touch the edge's whole line at this Z. An edge that has no run is touched at its top.
        let (rise, run) = (to_y - y, to_z - z);
        let tangent = radius * rise / root(rise * rise + run * run).copysign(run);
        let part = Vec4::select(run.cmpeq(Vec4::ZERO), Vec4::ONE.copysign(rise), (tangent - z) / run);
        let part = least(most(part, Vec4::ZERO), Vec4::ONE);
        let (y, z) = (y + rise * part, z + run * part);
        let up = root(radius * radius - z * z);
        [Vec4::select(up.cmpgt(Vec4::ZERO) & !is_beside, -y - up, Vec4::INFINITY), up, -z]
    }

    /// [`face`](Self::face) for triangles in the shape's frame. Gives the lane of the one with the first touch so far, if any.
    fn triangles(&mut self, wheel: &Transform, vertices: &[Points; 3]) -> Option<usize> {
        let splat = |vector: Vec3| [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)];
        let local = |vertex: &Points| {
            let (offset, Mat3 { x_axis, y_axis, z_axis }) = (minus(vertex, &splat(wheel.origin)), wheel.basis);
            [dot(&offset, &splat(x_axis)), dot(&offset, &splat(y_axis)), dot(&offset, &splat(z_axis))]
        };
        let (a, b, c) = (local(&vertices[0]), local(&vertices[1]), local(&vertices[2]));
        let ([ux, uy, uz], [vx, vy, vz]) = (minus(&b, &a), minus(&c, &a));
        // These normals are not of unit length.
        let normals @ [x, y, z] = [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
        let (in_plane, half_width) = (root(y * y + z * z), Vec4::splat(self.cast.half_width));
        let distances = -(dot(&normals, &a) + half_width * x.abs() + self.cast.radius * in_plane) / y;
        let (across, along) = (-half_width.copysign(x), z / in_plane * -self.cast.radius);
        let inside =
            is_left_of(&a, &b, across, along) & is_left_of(&b, &c, across, along) & is_left_of(&c, &a, across, along);
        let faces_up = y.cmpgt(self.cast.least_cosine * root(dot(&normals, &normals)));
        let mut first = None;
        for lane in set_lanes((faces_up & inside).bitmask()) {
            if self.offer(distances[lane], lane_of(&normals, lane).normalize()) {
                first = Some(lane);
            }
        }
        // The wheel is wholly above its supporting plane, so only a triangle that rises through that can be touched sooner.
        let heights = [&a, &b, &c].map(|vertex| dot(vertex, &splat(self.normal)));
        let rises = most(most(heights[0], heights[1]), heights[2]).cmpgt(Vec4::splat(self.supporting_plane()));
        let on_edges = faces_up & !inside & rises & distances.cmplt(Vec4::splat(self.distance));
        if on_edges.any() {
            let nearest = nearer(nearer(self.to_edges(&a, &b), self.to_edges(&b, &c)), self.to_edges(&c, &a));
            for lane in set_lanes((on_edges & nearest[0].cmplt(Vec4::splat(self.distance))).bitmask()) {
                if self.offer_edge(lane_of(&nearest, lane).into(), lane_of(&normals, lane)) {
                    first = Some(lane);
                }
            }
        }
        first
    }

    fn convex(&mut self, wheel: &Transform, convex: &Convex) -> bool {
        let mut found = false;
        match (convex.core(), convex.radius()) {
            (&ConvexCore::Box { half }, 0.0) => {
                for axis in 0..3 {
                    let out = Vec3::AXES[axis] * 1.0_f32.copysign(wheel.basis.y_axis[axis]);
                    let (first, second) =
                        (Vec3::AXES[(axis + 1) % 3] * half, Vec3::AXES[(axis + 2) % 3] * half * out[axis]);
                    let corners = [first + second, second - first, -first - second, first - second];
                    let corner = |at: usize| wheel.inverse_point(corners[at] + out * half);
                    found |= self.face(wheel.inverse_vector(out), wheel.origin.dot(out) - half[axis], 4, corner);
                }
            }
            (ConvexCore::Hull(polytope), 0.0) => {
                let hull = polytope.hull();
                for (face, plane) in hull.planes().iter().enumerate() {
                    let corners = hull.face_vertices(face);
                    let corner = |at: usize| wheel.inverse_point(hull.vertices()[corners[at] as usize]);
                    found |= self.face(
                        wheel.inverse_vector(plane.normal),
                        plane.distance(wheel.origin),
                        corners.len(),
                        corner,
                    );
                }
            }
            _ => {
                let (
                    WheelCast { radius, half_width, range: [highest, _], least_cosine },
                    Mat3 { x_axis, y_axis, z_axis },
                ) = (*self.cast, wheel.basis);
                let start = Transform {
                    basis: Mat3::from_cols(z_axis, x_axis, y_axis),
                    origin: wheel.origin - y_axis * highest,
                };
                let Ok(cylinder) = Convex::cylinder(radius, 2.0 * half_width) else { return false };
                let hit = convex.cast_shape(&cylinder, &start, -y_axis, self.distance - highest);
                found = hit
                    .filter(|hit| hit.depth == 0.0 && hit.normal.dot(y_axis) > least_cosine)
                    .is_some_and(|hit| self.offer(hit.distance + highest, wheel.inverse_vector(hit.normal)));
            }
        }
        found
    }

    /// If the leaf has the first touch so far, gives the material there, if any.
    #[inline]
    fn leaf(&mut self, wheel: &Transform, leaf: &Leaf) -> Option<Option<u8>> {
        let bounds = || self.cast.bounds().transformed(wheel);
        match leaf {
            Leaf::Convex(convex) => self.convex(wheel, convex).then_some(None),
            Leaf::Mesh(mesh) => {
                let mut batch = Batch::default();
                mesh.any_triangle_vertices(&bounds(), |[a, b, c], key| {
                    let is_flipped = mesh.is_double_sided() && (b - a).cross(c - a).dot(wheel.basis.y_axis) < 0.0;
                    batch.add(self, wheel, if is_flipped { [a, c, b] } else { [a, b, c] }, key)
                });
                batch.finish(self, wheel).map(|key| mesh.triangle_at(key).material)
            }
            Leaf::Heightfield(field) => {
                let mut batch = Batch::default();
                field.any_triangle_vertices(&bounds(), |vertices, key| batch.add(self, wheel, vertices, key));
                batch.finish(self, wheel).map(|key| field.material_at(key))
            }
            Leaf::Plane => {
                let normal = wheel.inverse_vector(Vec3::Y);
                let (distance, _) = self.to_plane(normal, wheel.origin.y)?;
                self.offer(distance, normal).then_some(None)
            }
        }
    }
}

/// Triangles that wait for the lanes to fill.
#[derive(Default)]
struct Batch {
    vertices: [Points; 3],
    keys: [[u32; 2]; LANES],
    count: usize,
    /// The key of the one with the first touch so far.
    first: Option<[u32; 2]>,
}

impl Batch {
    /// Gives `false`, which lets a search go on.
    #[inline(always)]
    fn add(&mut self, search: &mut Lowering, wheel: &Transform, vertices: [Vec3; 3], key: [u32; 2]) -> bool {
        let lane = self.count % LANES;
        self.vertices.iter_mut().zip(vertices).for_each(|(corner, vertex)| set_lane(corner, lane, vertex));
        (self.keys[lane], self.count) = (key, lane + 1);
        if self.count == LANES {
            self.finish(search, wheel);
        }
        false
    }

    /// A spare lane has no area, or a triangle that has been met before, so it changes nothing.
    #[inline]
    fn finish(&mut self, search: &mut Lowering, wheel: &Transform) -> Option<[u32; 2]> {
        if std::mem::take(&mut self.count) > 0
            && let Some(lane) = search.triangles(wheel, &self.vertices)
        {
            self.first = Some(self.keys[lane]);
        }
        self.first
    }
}

/// Lowers a wheel onto a shape. `wheel` is its place in the shape's frame at a distance of 0.
#[inline]
pub fn cast_wheel(shape: &Shape, wheel: &Transform, cast: &WheelCast) -> Option<WheelHit> {
    let (mut search, mut first) = (Lowering { cast, distance: cast.range[1], normal: Vec3::Y }, None);
    match shape.kind() {
        ShapeView::Leaf(leaf) => first = search.leaf(wheel, leaf).map(|material| (0, material)),
        ShapeView::Compound(compound) => compound.for_each_overlap(&cast.bounds().transformed(wheel), |key, part| {
            if let Some(material) = search.leaf(&(part.transform.inverse() * *wheel), &part.leaf) {
                first = Some((key, material));
            }
        }),
    }
    let ((part, material), normal) = (first?, search.normal);
    let distance = search.distance + cast.half_width * normal.x.abs() / normal.y;
    Some(WheelHit { distance, normal, part, material })
}
