//! Which instance each matrix belongs to, after a list of them has been edited.

use std::collections::BTreeMap;

use glam::Mat4;

fn bits(matrix: &Mat4) -> [u32; 16] {
    matrix.to_cols_array().map(f32::to_bits)
}

/// For each new matrix, the index that its instance had in the old list, or `None` if it is a further one.
///
/// A matrix that is still in the list keeps its instance wherever it has gone, so that `remove`, `swap_remove`, `insert`
/// and `retain` disturb no other. One that is not in the old list is a change of the instance that followed its
/// neighbour there, if that is free.
pub(super) fn match_matrices(old: &[Mat4], new: &[Mat4]) -> Vec<Option<u32>> {
    let (mut sources, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    let mut take = |sources: &mut [Option<u32>], index: usize, source: usize| {
        if sources[index].is_none() && is_taken.get(source) == Some(&false) {
            (sources[index], is_taken[source]) = (Some(source as u32), true);
        }
    };
    let is_same = |&(index, source): &(usize, usize)| new[index] == old[source];
    let in_place = (0..new.len()).zip(0..old.len());
    let from_the_end = (0..new.len()).rev().zip((0..old.len()).rev());
    // These two passes settle most edits, without a search.
    in_place.filter(is_same).for_each(|(index, source)| take(&mut sources, index, source));
    from_the_end.filter(is_same).for_each(|(index, source)| take(&mut sources, index, source));

    let mut unmatched = BTreeMap::<_, Vec<usize>>::new();
    for index in (0..new.len()).rev().filter(|&index| sources[index].is_none()) {
        unmatched.entry(bits(&new[index])).or_default().push(index);
    }
    for source in 0..old.len() {
        if !is_taken[source]
            && let Some(index) = unmatched.get_mut(&bits(&old[source])).and_then(Vec::pop)
        {
            (sources[index], is_taken[source]) = (Some(source as u32), true);
        }
    }

    let mut next = 0;
    for source in &mut sources {
        if source.is_none() && is_taken.get(next) == Some(&false) {
            (*source, is_taken[next]) = (Some(next as u32), true);
        }
        next = source.map_or(next, |source| source as usize + 1);
    }
    sources
}
