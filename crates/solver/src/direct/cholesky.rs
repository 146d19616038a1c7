//! The numeric factorisation `A = L Lᵀ`, and the two substitutions that solve `A x = b`.
//!
//! Every entry is a 3 × 3 block. For each column `j` in turn, and the rows `i ≥ k > j` that are in its pattern:
//!
//! ```text
//! factorise   Lⱼⱼ Lⱼⱼᵀ = Aⱼⱼ      Lᵢⱼ = Aᵢⱼ Lⱼⱼ⁻ᵀ      Aᵢₖ ← Aᵢₖ − Lᵢⱼ Lₖⱼᵀ
//! forward     zⱼ = Lⱼⱼ⁻¹ bⱼ       bᵢ ← bᵢ − Lᵢⱼ zⱼ
//! back        xⱼ = Lⱼⱼ⁻ᵀ (zⱼ − Σᵢ Lᵢⱼᵀ xᵢ)            from the last column to the first
//! ```
//!
//! The factor holds `Lⱼⱼ⁻¹` in place of each diagonal block, so the substitutions never divide.

use super::pattern::Pattern;
use super::width::Width;

type Vector<W> = [<W as Width>::Real; 3];
type Matrix<W> = [Vector<W>; 3];

/// How the three pivots of a column are taken.
pub(crate) struct Pivots<W: Width> {
    /// A row that is not positive here is left out: its inverse pivot is 0, so the pattern never changes.
    pub used: Vector<W>,
    /// What rounding may not take a pivot below.
    pub least: Vector<W>,
    /// A pivot `p` under this marks a redundant row, whose diagonal gains `(floor − p) × softening`.
    pub floor: W::Real,
    pub softening: W::Real,
}

impl<W: Width> Pivots<W> {
    /// The inverse root of a pivot, and what its diagonal gained.
    #[inline(always)]
    fn take(&self, width: W, row: usize, pivot: W::Real) -> (W::Real, W::Real) {
        let pivot = W::max(pivot, self.least[row]);
        let gained = W::max(self.floor - pivot, width.splat(0.0)) * self.softening;
        (W::where_positive(self.used[row], width.splat(1.0) / W::sqrt(pivot + gained)), gained)
    }
}

/// A matrix that is being factorised in place, or its factor, with a vector to solve for.
pub(crate) struct Factor<'a, W: Width> {
    pub width: W,
    pub pattern: &'a Pattern,
    /// By entry.
    pub blocks: &'a mut [[[W::Cell; 3]; 3]],
    /// By column.
    pub vector: &'a mut [[W::Cell; 3]],
}

#[inline(always)]
fn dot<W: Width>(a: Vector<W>, b: Vector<W>) -> W::Real {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The product with a lower triangular block.
#[inline(always)]
fn lower_times<W: Width>(m: &Matrix<W>, v: Vector<W>) -> Vector<W> {
    [m[0][0] * v[0], m[1][0] * v[0] + m[1][1] * v[1], dot::<W>(m[2], v)]
}

impl<W: Width> Factor<'_, W> {
    #[inline(always)]
    fn read(&self, cells: &[W::Cell; 3]) -> Vector<W> {
        [self.width.get(&cells[0]), self.width.get(&cells[1]), self.width.get(&cells[2])]
    }

    #[inline(always)]
    fn block(&self, entry: usize) -> Matrix<W> {
        let [first, second, third] = &self.blocks[entry];
        [self.read(first), self.read(second), self.read(third)]
    }

    #[inline(always)]
    pub fn set_block(&mut self, entry: usize, block: Matrix<W>) {
        let cells = &mut self.blocks[entry];
        for row in 0..3 {
            for k in 0..3 {
                self.width.set(&mut cells[row][k], block[row][k]);
            }
        }
    }

    #[inline(always)]
    pub fn add_to_block(&mut self, entry: usize, mut block: Matrix<W>) {
        let old = self.block(entry);
        for row in 0..3 {
            for k in 0..3 {
                block[row][k] = old[row][k] + block[row][k];
            }
        }
        self.set_block(entry, block);
    }

    #[inline(always)]
    pub fn part(&self, column: usize) -> Vector<W> {
        self.read(&self.vector[column])
    }

    #[inline(always)]
    pub fn set_part(&mut self, column: usize, part: Vector<W>) {
        let cells = &mut self.vector[column];
        for k in 0..3 {
            self.width.set(&mut cells[k], part[k]);
        }
    }

    /// Turns the next column of the matrix into that of the factor, and takes it out of the later ones. `updates`
    /// counts on from 0 through the columns. Returns what the pivots' floor added to the diagonal.
    #[inline(always)]
    pub fn eliminate(&mut self, column: usize, pivots: &Pivots<W>, updates: &mut usize) -> Vector<W> {
        let (width, pattern, zero) = (self.width, self.pattern, self.width.splat(0.0));
        let a = self.block(pattern.diagonal(column));
        let (i0, gained0) = pivots.take(width, 0, a[0][0]);
        let (l10, l20) = (a[1][0] * i0, a[2][0] * i0);
        let (i1, gained1) = pivots.take(width, 1, a[1][1] - l10 * l10);
        let l21 = (a[2][1] - l20 * l10) * i1;
        let (i2, gained2) = pivots.take(width, 2, a[2][2] - l20 * l20 - l21 * l21);
        let m10 = -(l10 * i0 * i1);
        let inverse = [[i0, zero, zero], [m10, i1, zero], [-((l20 * i0 + l21 * m10) * i2), -(l21 * i1 * i2), i2]];
        self.set_block(pattern.diagonal(column), inverse);

        let below = pattern.below(column);
        for x in below.clone() {
            let [r0, r1, r2] = self.block(x);
            let left = [lower_times::<W>(&inverse, r0), lower_times::<W>(&inverse, r1), lower_times::<W>(&inverse, r2)];
            self.set_block(x, left);
            for y in below.start..x + 1 {
                let (right, target) = (self.block(y), pattern.updates[*updates] as usize);
                let mut block = self.block(target);
                for row in 0..3 {
                    for k in 0..3 {
                        block[row][k] = block[row][k] - dot::<W>(left[row], right[k]);
                    }
                }
                self.set_block(target, block);
                *updates += 1;
            }
        }
        [gained0, gained1, gained2]
    }

    /// One column of `L⁻¹ vector`, whose part it returns.
    #[inline(always)]
    fn forward_column(&mut self, column: usize) -> Vector<W> {
        let part = lower_times::<W>(&self.block(self.pattern.diagonal(column)), self.part(column));
        self.set_part(column, part);
        for entry in self.pattern.below(column) {
            let (block, row) = (self.block(entry), self.pattern.row(entry));
            let mut later = self.part(row);
            for k in 0..3 {
                later[k] = later[k] - dot::<W>(block[k], part);
            }
            self.set_part(row, later);
        }
        part
    }

    /// Replaces the vector by `L⁻¹ vector`.
    #[inline(always)]
    pub fn substitute_forward(&mut self) {
        for column in 0..self.pattern.columns() {
            self.forward_column(column);
        }
    }

    /// Replaces the vector by `L⁻ᵀ vector`.
    #[inline(always)]
    pub fn substitute_back(&mut self) {
        for column in (0..self.pattern.columns()).rev() {
            let mut part = self.part(column);
            for entry in self.pattern.below(column) {
                let (block, later) = (self.block(entry), self.part(self.pattern.row(entry)));
                for k in 0..3 {
                    part[k] = part[k] - dot::<W>([block[0][k], block[1][k], block[2][k]], later);
                }
            }
            let m = self.block(self.pattern.diagonal(column));
            let first = dot::<W>([m[0][0], m[1][0], m[2][0]], part);
            self.set_part(column, [first, m[1][1] * part[1] + m[2][1] * part[2], m[2][2] * part[2]]);
        }
    }

    /// One number on the diagonal of `A⁻¹`, as `|L⁻¹ e|²`. It uses the vector.
    #[inline(always)]
    pub fn inverse_diagonal(&mut self, column: usize, row: usize) -> W::Real {
        let (zero, mut on_path) = (self.width.splat(0.0), Some(column));
        while let Some(column) = on_path {
            self.set_part(column, [zero; 3]);
            on_path = self.pattern.parent(column);
        }
        self.width.set(&mut self.vector[column][row], self.width.splat(1.0));
        let (mut sum, mut on_path) = (zero, Some(column));
        while let Some(column) = on_path {
            let part = self.forward_column(column);
            sum = sum + dot::<W>(part, part);
            on_path = self.pattern.parent(column);
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::direct::Single;

    #[test]
    fn the_solution_meets_the_equations_of_a_graph_with_loops() {
        let (sizes, cliques) = ([1, 2, 1, 3, 1], [vec![0, 1], vec![1, 2], vec![2, 3], vec![3, 0, 4]]);
        let (pattern, firsts) = Pattern::new(&sizes, &cliques, &|_| false, u64::MAX).unwrap();
        let mut dense = [[0.0_f32; 24]; 24];
        for (clique, seed) in cliques.iter().zip(1..) {
            let rows_of =
                |&vertex: &u32| 3 * firsts[vertex as usize]..3 * (firsts[vertex as usize] + sizes[vertex as usize]);
            let rows: Vec<usize> = clique.iter().flat_map(rows_of).map(|row| row as usize).collect();
            let weight = |row: usize| ((row * row + seed * 5) % 7) as f32 - 3.0;
            rows.iter()
                .for_each(|&i| rows.iter().for_each(|&j| dense[i][j] += weight(i) * weight(j) + f32::from(i == j)));
        }
        let (mut blocks, mut vector) = (vec![[[0.0; 3]; 3]; pattern.entries()], [[0.0; 3]; 8]);
        let mut factor = Factor { width: Single, pattern: &pattern, blocks: &mut blocks, vector: &mut vector };
        for column in 0..8 {
            for entry in pattern.diagonal(column)..pattern.below(column).end {
                let number = |i: usize, j: usize| dense[3 * pattern.row(entry) + i][3 * column + j];
                factor.set_block(entry, [0, 1, 2].map(|i| [0, 1, 2].map(|j| number(i, j))));
            }
        }
        let (pivots, updates) = (Pivots { used: [1.0; 3], least: [0.0; 3], floor: 0.0, softening: 0.0 }, &mut 0);
        (0..8).for_each(|column| _ = factor.eliminate(column, &pivots, updates));
        for unit in 0..24 {
            let diagonal = factor.inverse_diagonal(unit / 3, unit % 3);
            (0..24).for_each(|row| factor.vector[row / 3][row % 3] = f32::from(row == unit));
            factor.substitute_forward();
            factor.substitute_back();
            let solution = factor.vector.as_flattened();
            assert!((solution[unit] - diagonal).abs() < 1e-5);
            for row in 0..24 {
                let product: f32 = dense[row].iter().zip(solution).map(|(a, x)| a * x).sum();
                assert!((product - f32::from(row == unit)).abs() < 1e-4, "{product} in row {row} for {unit}");
            }
        }
    }
}
