//! The order of elimination, by multiple minimum degree.

use crate::ids::set_bits;

/// A chain that is eliminated from its ends has no fill, but an elimination tree as deep as half its length, and the
/// cost of a contact follows that depth. So until this many vertices are left, a round also takes those of
/// one degree more than the least, which in a chain is every other link (cyclic reduction).
const SHORT_CHAIN: usize = 16;

/// A vertex, and the vertices that were still joined to it when it was eliminated.
pub(super) struct Eliminated {
    pub vertex: u32,
    pub neighbours: Vec<u32>,
}

/// Orders the vertices of a graph that is a union of cliques. Each vertex stands for `sizes[vertex]` blocks. Those
/// that `is_last` picks come after all others. Gives up as soon as the factorisation would take more than `budget` products of blocks.
pub(super) fn minimum_degree(
    sizes: &[u32],
    cliques: &[Vec<u32>],
    is_last: &dyn Fn(u32) -> bool,
    mut budget: u64,
) -> Option<Vec<Eliminated>> {
    let blocks = |vertices: &[u32]| vertices.iter().map(|&vertex| u64::from(sizes[vertex as usize])).sum::<u64>();
    // A clique is a dense matrix in any order. Checked first, since even listing a large one takes long.
    if cliques.iter().any(|clique| blocks(clique).saturating_pow(3) / 6 > budget) {
        return None;
    }
    let mut adjacent = vec![Vec::new(); sizes.len()];
    cliques.iter().for_each(|clique| join_all(&mut adjacent, clique));

    let (mut last, mut left): (Vec<u32>, _) = (0..sizes.len() as u32).partition(|&vertex| is_last(vertex));
    let mut order = Vec::new();
    // The last round in which a neighbour of each vertex was eliminated.
    let (mut touched, mut round) = (vec![0_u32; sizes.len()], 0);
    loop {
        if left.is_empty() {
            left = std::mem::take(&mut last);
        }
        let Some(least) = left.iter().map(|&vertex| adjacent[vertex as usize].len()).min() else { break };
        let most = if left.len() > SHORT_CHAIN { least + 1 } else { least };
        round += 1;
        for vertex in std::mem::take(&mut left) {
            if adjacent[vertex as usize].len() > most || touched[vertex as usize] == round {
                left.push(vertex);
                continue;
            }
            let (neighbours, size) =
                (std::mem::take(&mut adjacent[vertex as usize]), u64::from(sizes[vertex as usize]));
            let below = blocks(&neighbours);
            budget = budget.checked_sub((below..below + size).map(|count| count * (count + 3) / 2).sum())?;
            for &neighbour in &neighbours {
                adjacent[neighbour as usize].retain(|&other| other != vertex);
                touched[neighbour as usize] = round;
            }
            join_all(&mut adjacent, &neighbours);
            order.push(Eliminated { vertex, neighbours });
        }
    }
    Some(order)
}

/// The vertices of a set, lowest first.
pub(super) fn members(set: u128) -> impl Iterator<Item = usize> {
    set_bits(set as u64).chain(set_bits((set >> 64) as u64).map(|vertex| vertex + 64))
}

/// The same for a graph that changes from step to step, with two blocks to a vertex and a bit for each neighbour. It
/// allocates nothing. Each vertex is left with the neighbours that it had when it was eliminated.
pub(super) fn order_small_graph(adjacent: &mut [u128], order: &mut [u8], budget: u32) -> bool {
    let (mut left, mut done, mut products) = ((0..adjacent.len()).map(|vertex| 1_u128 << vertex).sum(), 0, 0);
    while let Some(least) = members(left).map(|vertex| adjacent[vertex].count_ones()).min() {
        for vertex in members(left) {
            let neighbours = adjacent[vertex];
            if neighbours.count_ones() > least {
                continue;
            }
            let below = 2 * neighbours.count_ones();
            products += (below..below + 2).map(|count| count * (count + 3) / 2).sum::<u32>();
            if products > budget {
                return false;
            }
            for other in members(neighbours) {
                adjacent[other] = (adjacent[other] | neighbours) & !(1 << other | 1 << vertex);
            }
            (order[done], done, left) = (vertex as u8, done + 1, left & !(1 << vertex));
        }
    }
    true
}

/// Joins each of the vertices to each other one. The lists stay sorted.
fn join_all(adjacent: &mut [Vec<u32>], vertices: &[u32]) {
    for &vertex in vertices {
        let list = &mut adjacent[vertex as usize];
        list.extend(vertices.iter().filter(|&&other| other != vertex));
        list.sort();
        list.dedup();
    }
}
