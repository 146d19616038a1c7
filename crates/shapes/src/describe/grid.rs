//! Reads a heightfield back from a mesh.

use glam::Vec3;

use crate::build::check_grid;
use crate::tolerances::GRID_LINE_ERROR;
use crate::{HeightfieldDesc, MeshData, ShapeDesc, ShapeError};

/// Evenly spaced lines along one axis.
struct GridLines {
    count: u32,
    center: f32,
    spacing: f32,
}

impl GridLines {
    fn through(coordinates: impl Iterator<Item = f32>) -> Self {
        let mut sorted: Vec<f32> = coordinates.collect();
        sorted.sort_unstable_by(f32::total_cmp);
        let widest_gap = sorted.windows(2).map(|pair| pair[1] - pair[0]).max_by(f32::total_cmp).unwrap_or(0.0);
        sorted.dedup_by(|next, kept| *next - *kept <= 2.0 * GRID_LINE_ERROR * widest_gap);
        let (count, first, last) = (sorted.len(), sorted[0], sorted[sorted.len() - 1]);
        let center = 0.5 * (first + last);
        let spacing = match count {
            1 => 0.0,
            // The line beside the origin gives the spacing of a field's own mesh to the bit.
            _ if center == 0.0 && count % 2 == 0 && 2.0 * sorted[count / 2] * (0.5 * (count - 1) as f32) == last => {
                2.0 * sorted[count / 2]
            }
            _ if center == 0.0 && count % 2 == 1 && sorted[count / 2 + 1] * (count / 2) as f32 == last => {
                sorted[count / 2 + 1]
            }
            _ => (last - first) / (count - 1) as f32,
        };
        Self { count: count as u32, center, spacing }
    }

    fn index_of(&self, coordinate: f32) -> Option<usize> {
        let place = (coordinate - self.center) / self.spacing + 0.5 * (self.count - 1) as f32;
        let index = ((place + 0.5) as u32).min(self.count - 1);
        ((place - index as f32).abs() <= GRID_LINE_ERROR).then_some(index as usize)
    }
}

/// The vertices may come in any order, and more than once. A quad without a triangle is a hole.
pub(super) fn describe(mesh: &MeshData, block_size: Option<u32>) -> Result<ShapeDesc, ShapeError> {
    let not_a_grid = |why: String| {
        ShapeError::invalid("vertices", format!("a heightfield needs a regular grid in x and z, but {why}"))
    };
    let [x, z] = [0, 2].map(|axis| GridLines::through(mesh.vertices.iter().map(|vertex| vertex[axis])));
    let (columns, rows) = (x.count as usize, z.count as usize);
    if columns < 2 || rows < 2 || columns.saturating_mul(rows) > mesh.vertices.len() {
        return Err(not_a_grid(format!("{} vertices lie on {columns} columns and {rows} rows", mesh.vertices.len())));
    }
    let mut heights = vec![f32::NAN; check_grid([x.count, z.count], block_size)?];
    let mut cells = Vec::with_capacity(mesh.vertices.len());
    for (index, vertex) in mesh.vertices.iter().enumerate() {
        let cell = x.index_of(vertex.x).zip(z.index_of(vertex.z));
        let (column, row) = cell.ok_or_else(|| not_a_grid(format!("vertex {index} at {vertex} is off it")))?;
        let height = &mut heights[row * columns + column];
        if (*height - vertex.y).abs() > GRID_LINE_ERROR * x.spacing {
            return Err(not_a_grid(format!("vertex {index} at {vertex} lies over another at the height {height}")));
        }
        *height = vertex.y;
        cells.push([column, row]);
    }
    if let Some(at) = heights.iter().position(|height| height.is_nan()) {
        return Err(not_a_grid(format!("column {} of row {} has no vertex", at % columns, at / columns)));
    }

    let mut is_hole = vec![true; (columns - 1) * (rows - 1)];
    for (index, corners) in mesh.indices.iter().enumerate() {
        let [a, b, c] = corners.map(|corner| cells[corner as usize]);
        let [across, along] = [0, 1].map(|axis| a[axis].min(b[axis]).min(c[axis])..a[axis].max(b[axis]).max(c[axis]));
        match across.len() * along.len() {
            0 => {}
            1 => is_hole[along.start * (columns - 1) + across.start] = false,
            quads => return Err(not_a_grid(format!("triangle {index} spans {quads} of its quads"))),
        }
    }
    let holes = (0..).zip(is_hole).filter_map(|(quad, is_hole)| is_hole.then_some(quad));
    let field = HeightfieldDesc::new(heights, [x.count, z.count]).scale([x.spacing, 1.0, z.spacing]).holes(holes);
    Ok(ShapeDesc::heightfield(HeightfieldDesc { block_size, ..field }).offset(Vec3::new(x.center, 0.0, z.center)))
}
