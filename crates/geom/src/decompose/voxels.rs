//! Which space a mesh encloses, found by flooding a grid from outside. Cracks narrower than a cell do not leak.

use glam::Vec3;

use crate::TriMesh;
use crate::math::Bounded;
use crate::tolerances::VOXEL_OVERLAP;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Voxel {
    Outside,
    Surface,
    Enclosed,
}

pub(super) struct Voxels {
    origin: Vec3,
    pub side: f32,
    counts: [usize; 3],
    cells: Vec<Voxel>,
}

impl Voxels {
    pub fn new(mesh: &TriMesh, side: f32) -> Self {
        // A border of empty cells lets the flood go all the way round.
        let bounds = mesh.bounds().grown(1.5 * side);
        let counts = (bounds.size() / side).to_array().map(|count| count as usize + 2);
        let mut voxels =
            Self { origin: bounds.min, side, counts, cells: vec![Voxel::Enclosed; counts.iter().product()] };
        mesh.triangles().for_each(|triangle| voxels.mark(triangle.vertices.map(|corner| (corner - bounds.min) / side)));
        voxels.flood();
        voxels
    }

    pub fn at(&self, point: Vec3) -> Voxel {
        self.index((point - self.origin) / self.side).map_or(Voxel::Outside, |index| self.cells[index])
    }

    fn index(&self, place: Vec3) -> Option<usize> {
        let [x, y, z] = place.to_array().map(|at| at as u32 as usize);
        let [columns, rows, layers] = self.counts;
        (x < columns && y < rows && z < layers).then(|| (z * rows + y) * columns + x)
    }

    /// A flood goes from a cell's centre to a neighbour's along an axis, so it is enough to mark the cells in which the
    /// triangle crosses such a line. Triangles are taken a little larger, so that neighbours leave no gap.
    fn mark(&mut self, corners: [Vec3; 3]) {
        let [a, b, c] = corners;
        let (low, high, normal) = (a.min(b).min(c), a.max(b).max(c), (b - a).cross(c - a));
        for axis in (0..3).filter(|&axis| normal[axis] != 0.0) {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            let lines = |axis: usize| {
                ((low[axis] + (0.5 - VOXEL_OVERLAP)) as u32..(high[axis] + (0.5 + VOXEL_OVERLAP)) as u32)
                    .map(|line| line as f32 + 0.5)
            };
            for (first, second) in lines(u).flat_map(|first| lines(v).map(move |second| (first, second))) {
                let within = |edge: usize| {
                    let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
                    let left = along[u] * (second - from[v]) - along[v] * (first - from[u]);
                    left * normal[axis].signum() >= -VOXEL_OVERLAP * (along[u].abs() + along[v].abs())
                };
                if (0..3).all(within) {
                    let depth = a[axis] - (normal[u] * (first - a[u]) + normal[v] * (second - a[v])) / normal[axis];
                    let mut place = Vec3::ZERO;
                    (place[u], place[v], place[axis]) = (first, second, depth.at_least(low[axis]).at_most(high[axis]));
                    self.index(place).into_iter().for_each(|index| self.cells[index] = Voxel::Surface);
                }
            }
        }
    }

    /// Steps that wrap around an end go from one border cell to another, which does no harm.
    fn flood(&mut self) {
        let (row, layer) = (self.counts[0], self.counts[0] * self.counts[1]);
        let mut front = std::collections::VecDeque::from([0_usize]);
        self.cells[0] = Voxel::Outside;
        while let Some(at) = front.pop_front() {
            for next in [at + 1, at + row, at + layer, at.wrapping_sub(1), at.wrapping_sub(row), at.wrapping_sub(layer)]
            {
                if let Some(cell @ Voxel::Enclosed) = self.cells.get_mut(next) {
                    *cell = Voxel::Outside;
                    front.push_back(next);
                }
            }
        }
    }
}
