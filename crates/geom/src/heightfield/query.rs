//! Overlaps, ray casts and closest points on a heightfield.
//!
//! A box maps directly to a range of columns and rows. A ray traverses the tree of blocks, and within a block visits
//! the quads that it crosses, row by row. Each quad is split into two triangles, called its halves:
//!
//! ```text
//! a-----b     → x, columns
//! | 0 / |
//! |  /  |     ↓ z, rows
//! | / 1 |
//! c-----d
//! ```

use std::ops::Range;

use glam::Vec3;

use super::tile::{Quad, Tile};
use super::{BLOCK, Heightfield};
use crate::math::Bounded;
use crate::tolerances::{BOUNDING_SPHERE_GROWTH, NEARLY_INFINITE, RAY_PADDING, TRAVERSAL_ROUNDING};
use crate::triangle::{NearestPoint, ShearedRay};
use crate::{Aabb, EdgeKind, Ray, RayHit, Triangle};

/// A box over more quads than this first skips the blocks that are above or below it.
const MOST_SCANNED: usize = 256;

/// A quad that is not a hole.
struct SolidQuad<'a> {
    tile: &'a Tile,
    column: usize,
    row: usize,
    /// In the order of [`Tile::corners`].
    corners: [Vec3; 4],
}

impl Heightfield {
    /// Every triangle, in the order of their ids.
    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        let line = move |row| (0..self.quads[0]).filter_map(move |column| self.cell(column, row, f32::MIN, f32::MAX));
        (0..self.quads[1]).flat_map(line).flat_map(|cell| [self.triangle(&cell, 0), self.triangle(&cell, 1)])
    }

    /// Visits each triangle whose bounds overlap or touch `bounds`, and perhaps some that miss by a rounding error. The
    /// order is fixed by the samples and the box.
    #[inline]
    pub fn for_each_triangle(&self, bounds: &Aabb, mut visit: impl FnMut(&Triangle)) {
        self.any_triangle(bounds, |triangle| {
            visit(triangle);
            false
        });
    }

    /// Whether one of the triangles of [`for_each_triangle`](Self::for_each_triangle) passes a test. It stops at the
    /// first.
    #[inline]
    pub fn any_triangle(&self, bounds: &Aabb, mut test: impl FnMut(&Triangle) -> bool) -> bool {
        self.any_half(bounds, |cell, half| test(&self.triangle(cell, half)))
    }

    /// As [`any_triangle`](Self::any_triangle), with only the vertices and a key for
    /// [`triangle_at`](Self::triangle_at).
    #[doc(hidden)]
    #[inline]
    pub fn any_triangle_vertices(&self, bounds: &Aabb, mut test: impl FnMut([Vec3; 3], [u32; 2]) -> bool) -> bool {
        self.any_half(bounds, |cell, half| {
            test(self.vertices(cell, half), [cell.row as u32, (2 * cell.column + half) as u32])
        })
    }

    #[doc(hidden)]
    #[inline]
    pub fn triangle_at(&self, vertices: [Vec3; 3], [row, place]: [u32; 2]) -> Triangle {
        let (column, row) = (place as usize / 2, row as usize);
        self.labelled(vertices, self.tile(column, row), [column, row], place as usize % 2)
    }

    /// The material of [`triangle_at`](Self::triangle_at).
    #[doc(hidden)]
    #[inline]
    pub fn material_at(&self, [row, place]: [u32; 2]) -> Option<u8> {
        let (column, row) = (place as usize / 2, row as usize);
        let tile = self.tile(column, row);
        tile.material(tile.index(column, row))
    }

    #[inline]
    fn any_half(&self, bounds: &Aabb, mut test: impl FnMut(&SolidQuad, usize) -> bool) -> bool {
        if !self.bounds().overlaps(bounds) || bounds.is_empty() {
            return false;
        }
        let columns = self.quads_between(0, bounds.min.x, bounds.max.x, 0..self.quads[0]);
        let rows = self.quads_between(1, bounds.min.z, bounds.max.z, 0..self.quads[1]);
        if columns.len() * rows.len() <= MOST_SCANNED {
            return self.scan(columns, rows, bounds, &mut test);
        }
        let (across, blocks) =
            (self.quads[0].div_ceil(BLOCK), |quads: &Range<usize>| quads.start / BLOCK..quads.end.div_ceil(BLOCK));
        blocks(&rows).flat_map(|z| blocks(&columns).map(move |x| (z * across + x) as u32)).any(|block| {
            let [own_columns, own_rows] = self.block_quads(block);
            self.tree.get(block).is_some_and(|own| own.overlaps(bounds))
                && self.scan(common(own_columns, &columns), common(own_rows, &rows), bounds, &mut test)
        })
    }

    /// Visits the triangles that a moving box may meet, as [`Bvh::cast`](crate::Bvh::cast) visits items.
    pub fn for_each_triangle_along(&self, ray: &Ray, half_extents: Vec3, mut visit: impl FnMut(&Triangle, f32) -> f32) {
        self.for_each_cell_along(ray, half_extents, |cell, reach| {
            let reach = visit(&self.triangle(cell, 0), reach);
            if reach < 0.0 { reach } else { visit(&self.triangle(cell, 1), reach) }
        });
    }

    /// Where a ray first meets the front. None slips through an edge or a vertex. Of triangles that are hit at the
    /// same distance, the lowest id is given.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let sheared = ShearedRay::new(ray);
        // Hits are ordered by distance, row, column and half. Until there is one, the row is past any that exists.
        let mut best = (ray.maximum_distance, usize::MAX, 0, 0);
        self.for_each_cell_along(ray, Vec3::ZERO, |cell, _| {
            for half in 0..2 {
                if let Some(distance) = sheared.distance_to(self.vertices(cell, half), false)
                    && (distance, cell.row, cell.column, half) < best
                {
                    best = (distance, cell.row, cell.column, half);
                }
            }
            best.0
        });
        let (distance, row, column, half) = best;
        let cell = if row == usize::MAX { None } else { self.cell(column, row, f32::MIN, f32::MAX) };
        cell.map(|cell| self.triangle(&cell, half).hit(ray, distance))
    }

    /// The nearest point of the surface, if one is within `maximum_distance`, and the triangle that it lies on.
    pub fn closest_point(&self, point: Vec3, maximum_distance: f32) -> Option<(Vec3, Triangle)> {
        let mut nearest = NearestPoint::new(point, maximum_distance);
        self.tree.nearest(point, maximum_distance, |block, reach| {
            let [columns, rows] = self.block_quads(block);
            let around = Aabb::new(point, point)
                .grown(reach * BOUNDING_SPHERE_GROWTH + point.abs().max_element() * f32::EPSILON);
            let columns = self.quads_between(0, around.min.x, around.max.x, columns);
            let rows = self.quads_between(1, around.min.z, around.max.z, rows);
            self.scan(columns, rows, &around, &mut |cell, half| {
                nearest.offer(&self.triangle(cell, half));
                false
            });
            nearest.distance
        });
        nearest.found
    }

    #[inline]
    fn scan(
        &self,
        columns: Range<usize>,
        rows: Range<usize>,
        bounds: &Aabb,
        test: &mut impl FnMut(&SolidQuad, usize) -> bool,
    ) -> bool {
        for row in rows {
            for column in columns.clone() {
                let Some(cell) = self.cell(column, row, bounds.min.y, bounds.max.y) else { continue };
                let [a, b, c, d] = cell.corners;
                for (half, tip) in [a.y, d.y].into_iter().enumerate() {
                    let (low, high) = (tip.at_most(b.y).at_most(c.y), tip.at_least(b.y).at_least(c.y));
                    if low <= bounds.max.y && high >= bounds.min.y && test(&cell, half) {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// In each block that the box meets, walks the rows that it crosses, and in each row the columns.
    #[inline]
    fn for_each_cell_along(&self, ray: &Ray, half_extents: Vec3, mut visit: impl FnMut(&SolidQuad, f32) -> f32) {
        let rate = ray.direction.recip().clamp(Vec3::splat(-NEARLY_INFINITE), Vec3::splat(NEARLY_INFINITE));
        self.tree.cast(ray, half_extents, |block, mut reach| {
            let [columns, rows] = self.block_quads(block);
            let Some(own) = self.tree.get(block) else { return reach };
            let rounding = (ray.origin.abs() + own.min.abs().max(own.max.abs()) + half_extents) * TRAVERSAL_ROUNDING;
            let half = half_extents + rounding + RAY_PADDING;
            // The part of a stretch of the ray in which the box is between two planes.
            let clip = |(from, to): (f32, f32), axis: usize, a: f32, b: f32| {
                let low = (a.at_most(b) - half[axis] - ray.origin[axis]) * rate[axis];
                let high = (a.at_least(b) + half[axis] - ray.origin[axis]) * rate[axis];
                (low.at_most(high).at_least(from), low.at_least(high).at_most(to))
            };
            let span = |(from, to): (f32, f32), axis: usize| {
                let (a, b) = (ray.at(from)[axis], ray.at(to)[axis]);
                (a.at_most(b) - half[axis], a.at_least(b) + half[axis])
            };
            let inside = (0..3).fold((0.0, reach), |stretch, axis| clip(stretch, axis, own.min[axis], own.max[axis]));
            let ((enter, leave), (near, far)) = (inside, span(inside, 2));
            for row in in_order(self.quads_between(1, near, far, rows), ray.direction.z * self.scale.z) {
                let stretch @ (from, to) =
                    clip((enter, leave.at_most(reach)), 2, self.line(1, row), self.line(1, row + 1));
                if from > to {
                    continue;
                }
                let ((left, right), (low, high)) = (span(stretch, 0), span(stretch, 1));
                let crossed = self.quads_between(0, left, right, columns.clone());
                for column in in_order(crossed, ray.direction.x * self.scale.x) {
                    if let Some(cell) = self.cell(column, row, low, high).filter(|_| reach >= 0.0) {
                        reach = visit(&cell, reach);
                    }
                }
            }
            reach
        });
    }

    /// Those of some columns (axis 0) or rows (axis 1) of quads that reach between two coordinates.
    #[inline(always)]
    fn quads_between(&self, axis: usize, low: f32, high: f32, among: Range<usize>) -> Range<usize> {
        let count = f64::from(self.quads[axis] as u32);
        let per_metre = 1.0 / f64::from(self.scale[2 * axis]);
        let (a, b) = (f64::from(low) * per_metre + 0.5 * count, f64::from(high) * per_metre + 0.5 * count);
        // The grid lines are rounded to `f32`, so the range is widened by that error.
        let rounding = count * f64::from(f32::EPSILON);
        let index = |at: f64| at.at_least(0.0).at_most(count) as u32 as usize;
        common(index(a.at_most(b) - rounding)..index(a.at_least(b) + rounding + 1.0), &among)
    }

    /// A quad, unless it is a hole or wholly above or below a span of heights.
    #[inline(always)]
    fn cell(&self, column: usize, row: usize, low: f32, high: f32) -> Option<SolidQuad<'_>> {
        let tile = self.tile(column, row);
        let [a, b, c, d] = tile.corners(column, row);
        let [a, b, c, d] = [a * self.scale.y, b * self.scale.y, c * self.scale.y, d * self.scale.y];
        let apart = a.at_most(b).at_most(c.at_most(d)) > high || a.at_least(b).at_least(c.at_least(d)) < low;
        if apart || tile.quads[tile.index(column, row)].has(Quad::HOLE) {
            return None;
        }
        let (x, z) = ([self.line(0, column), self.line(0, column + 1)], [self.line(1, row), self.line(1, row + 1)]);
        let corner = |i: usize, y: f32, j: usize| Vec3::new(x[i], y, z[j]);
        Some(SolidQuad {
            tile,
            column,
            row,
            corners: [corner(0, a, 0), corner(1, b, 0), corner(0, c, 1), corner(1, d, 1)],
        })
    }

    #[inline(always)]
    fn is_inside_out(&self) -> bool {
        (self.scale.x < 0.0) ^ (self.scale.y < 0.0) ^ (self.scale.z < 0.0)
    }

    #[inline(always)]
    fn vertices(&self, cell: &SolidQuad, half: usize) -> [Vec3; 3] {
        let [a, b, c, d] = cell.corners;
        let [first, second, third] = if half == 0 { [a, c, b] } else { [b, c, d] };
        if self.is_inside_out() { [first, third, second] } else { [first, second, third] }
    }

    #[inline(always)]
    fn triangle(&self, cell: &SolidQuad, half: usize) -> Triangle {
        self.labelled(self.vertices(cell, half), cell.tile, [cell.column, cell.row], half)
    }

    #[inline(always)]
    fn labelled(&self, vertices: [Vec3; 3], tile: &Tile, [column, row]: [usize; 2], half: usize) -> Triangle {
        let index = tile.index(column, row);
        let [left, diagonal, near] = tile.quads[index].edges();
        let solid = |column: usize, row: usize| {
            let inside = column < self.quads[0] && row < self.quads[1];
            inside.then(|| self.quad(column, row)).filter(|quad| !quad.has(Quad::HOLE))
        };
        let [first, second, third] = if half == 0 {
            let left = solid(column.wrapping_sub(1), row).map_or(EdgeKind::Open, |_| left);
            [left, diagonal, solid(column, row.wrapping_sub(1)).map_or(EdgeKind::Open, |_| near)]
        } else {
            let far = solid(column, row + 1).map_or(EdgeKind::Open, |quad| quad.edges()[2]);
            [diagonal, far, solid(column + 1, row).map_or(EdgeKind::Open, |quad| quad.edges()[0])]
        };
        Triangle {
            vertices,
            edges: if self.is_inside_out() { [third, second, first] } else { [first, second, third] },
            double_sided: false,
            id: (2 * (row * self.quads[0] + column) + half) as u32,
            material: tile.material(index),
        }
    }
}

#[inline(always)]
fn common(a: Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// The range, backward if the heading is negative.
#[inline(always)]
fn in_order(range: Range<usize>, heading: f32) -> impl Iterator<Item = usize> {
    range.clone().map(move |at| if heading < 0.0 { range.start + range.end - 1 - at } else { at })
}
