//! Which blocks of the factor are not zero.

use std::ops::Range;

use super::ordering::{members, minimum_degree, order_small_graph};

/// The lower triangle, column by column. A column's first entry is on the diagonal.
#[derive(Default)]
pub(crate) struct Pattern {
    /// Each column's first entry, and then the number of entries.
    starts: Vec<u32>,
    /// The row of each entry, rising within a column.
    rows: Vec<u32>,
    /// For each column, and each pair `x ≥ y` of its entries below the diagonal, the entry that loses `Lₓ Lᵧᵀ`.
    pub(super) updates: Vec<u32>,
}

impl Pattern {
    /// The pattern for vertices of `sizes[vertex]` blocks each, of which those in one clique are coupled, and each
    /// vertex's first column. `None` if a factorisation would take more than `budget` products of blocks.
    /// The vertices that `is_last` picks get the last columns.
    pub fn new(
        sizes: &[u32],
        cliques: &[Vec<u32>],
        is_last: &dyn Fn(u32) -> bool,
        budget: u64,
    ) -> Option<(Self, Vec<u32>)> {
        let order = minimum_degree(sizes, cliques, is_last, budget)?;
        let (mut firsts, mut count) = (vec![0; sizes.len()], 0);
        for step in &order {
            firsts[step.vertex as usize] = count;
            count += sizes[step.vertex as usize];
        }
        let columns_of = |vertex: u32| firsts[vertex as usize]..firsts[vertex as usize] + sizes[vertex as usize];
        let mut pattern = Self { starts: vec![0], rows: Vec::new(), updates: Vec::new() };
        for step in &order {
            let mut later: Vec<u32> = step.neighbours.iter().flat_map(|&vertex| columns_of(vertex)).collect();
            later.sort_unstable();
            for column in columns_of(step.vertex) {
                pattern.rows.extend((column..columns_of(step.vertex).end).chain(later.iter().copied()));
                pattern.starts.push(pattern.rows.len() as u32);
            }
        }
        pattern.list_updates();
        Some((pattern, firsts))
    }

    /// Becomes the pattern for a small graph whose vertices are two blocks each, in the memory that it has. `adjacent`
    /// has a bit for each neighbour, and is used up. Fills in each vertex's first column, and returns whether a
    /// factorisation takes no more than `budget` products of blocks.
    pub fn set_to_pairs(&mut self, adjacent: &mut [u128], firsts: &mut [u32], budget: u32) -> bool {
        let mut order = [0; u128::BITS as usize];
        let order = &mut order[..adjacent.len()];
        if !order_small_graph(adjacent, order, budget) {
            return false;
        }
        order.iter().zip(0..).for_each(|(&vertex, place)| firsts[usize::from(vertex)] = 2 * place);
        [&mut self.starts, &mut self.rows, &mut self.updates].into_iter().for_each(Vec::clear);
        self.starts.push(0);
        for vertex in order.iter().map(|&vertex| usize::from(vertex)) {
            let later = members(adjacent[vertex]).map(|other| 1_u128 << (firsts[other] / 2)).sum();
            for column in firsts[vertex]..firsts[vertex] + 2 {
                self.rows.extend(column..firsts[vertex] + 2);
                self.rows.extend(members(later).flat_map(|place| [2 * place as u32, 2 * place as u32 + 1]));
                self.starts.push(self.rows.len() as u32);
            }
        }
        self.list_updates();
        true
    }

    fn list_updates(&mut self) {
        for column in 0..self.columns() {
            let below = self.below(column);
            for (x, y) in below.clone().flat_map(|x| (below.start..=x).map(move |y| (x, y))) {
                self.updates.push(self.entry(self.row(x), self.row(y)) as u32);
            }
        }
    }

    /// The products of blocks in a factorisation.
    pub fn products(&self) -> u32 {
        (self.updates.len() + self.entries() - self.columns()) as u32
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn entries(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn diagonal(&self, column: usize) -> usize {
        self.starts[column] as usize
    }

    /// A column's entries below the diagonal.
    #[inline(always)]
    pub fn below(&self, column: usize) -> Range<usize> {
        self.starts[column] as usize + 1..self.starts[column + 1] as usize
    }

    #[inline(always)]
    pub fn row(&self, entry: usize) -> usize {
        self.rows[entry] as usize
    }

    /// The entry of a block that is in the pattern.
    pub fn entry(&self, row: usize, column: usize) -> usize {
        let entries = self.diagonal(column)..self.diagonal(column + 1);
        entries.start + self.rows[entries].partition_point(|&other| (other as usize) < row)
    }

    /// In the elimination tree. `L⁻¹ b` is zero but on the paths to the root from where `b` is not.
    #[inline(always)]
    pub fn parent(&self, column: usize) -> Option<usize> {
        let below = self.below(column);
        if below.is_empty() { None } else { Some(self.row(below.start)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(pattern: &Pattern) -> usize {
        let path = |column| std::iter::successors(Some(column), |&column| pattern.parent(column)).count();
        (0..pattern.columns()).map(path).max().unwrap()
    }

    #[test]
    fn a_long_chain_has_a_shallow_tree_and_linear_cost() {
        let cliques: Vec<_> = (0..4095).map(|link| vec![link, link + 1]).collect();
        let (pattern, _) = Pattern::new(&[1; 4096], &cliques, &|_| false, 6 * 4096).unwrap();
        assert!(depth(&pattern) < 24 && pattern.entries() <= 3 * 4096, "{}", depth(&pattern));
    }

    #[test]
    fn a_spine_with_legs_has_a_shallow_tree() {
        let cliques: Vec<_> = (0..1000).map(|segment| (3 * segment..3 * segment + 4).collect()).collect();
        let (pattern, _) = Pattern::new(&[1; 3001], &cliques, &|_| false, u64::MAX).unwrap();
        assert!(depth(&pattern) < 30, "{}", depth(&pattern));
    }

    #[test]
    fn a_graph_over_its_budget_is_refused() {
        let cliques = [(0..30).collect::<Vec<u32>>()];
        assert!(Pattern::new(&[1; 30], &cliques, &|_| false, 4600).is_none());
        assert_eq!(Pattern::new(&[1; 30], &cliques, &|_| false, 5000).unwrap().0.entries(), 30 * 31 / 2);
    }
}
