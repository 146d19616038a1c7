//! Vertex welding, by a spatial hash: each point looks for an earlier one in the cells within the tolerance of it.

use glam::Vec3;

use crate::math::Bounded;
use crate::tolerances::{MIN_WELD_DISTANCE, RELATIVE_WELD_DISTANCE, WELD_DISTANCE};

/// A cell's side in tolerances: most points need look in few cells, and a cell holds few vertices.
const CELL: f64 = 8.0;
const VACANT: u32 = u32::MAX;

/// For each point, the index of an earlier one that it coincides with, or its own.
pub(super) fn weld(points: &[Vec3], size: f32) -> Vec<u32> {
    let tolerance = (size * RELATIVE_WELD_DISTANCE).at_most(WELD_DISTANCE).at_least(MIN_WELD_DISTANCE);
    let per_cell = 1.0 / (CELL * f64::from(tolerance));
    // Half a cell off, so that zero is not on a border.
    let cell = |point: Vec3, shift: f64| (point.as_dvec3() * per_cell + (0.5 + shift)).to_array().map(floor);
    let mut table = vec![VACANT; (2 * points.len()).next_power_of_two()];
    let mask = table.len() - 1;
    let start = |cell: [i64; 3]| {
        let mix = |hash: u64, part: &i64| (hash.rotate_left(29) ^ *part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (cell.iter().chain(&[0]).fold(0, mix) >> 32) as usize & mask
    };
    let mut merge = |(index, &point): (usize, &Vec3)| {
        let (low, high) = (cell(point, -1.0 / CELL), cell(point, 1.0 / CELL));
        for x in low[0]..=high[0] {
            for y in low[1]..=high[1] {
                for z in low[2]..=high[2] {
                    let mut at = start([x, y, z]);
                    while table[at] != VACANT {
                        if (points[table[at] as usize] - point).abs().max_element() <= tolerance {
                            return table[at];
                        }
                        at = (at + 1) & mask;
                    }
                }
            }
        }
        let mut at = start(cell(point, 0.0));
        while table[at] != VACANT {
            at = (at + 1) & mask;
        }
        table[at] = index as u32;
        index as u32
    };
    points.iter().enumerate().map(&mut merge).collect()
}

/// Rounds down. Beyond the range of cells, where distinct `f32`s are many cells apart, the bits name a cell.
fn floor(value: f64) -> i64 {
    if value.abs() > 1e18 {
        return value.to_bits() as i64;
    }
    let truncated = value as i64;
    truncated - i64::from(truncated as f64 > value)
}
