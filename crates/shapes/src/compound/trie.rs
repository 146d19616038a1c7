//! An ordered map whose copies share their nodes, and whose every subtree knows a summary of its values.
//!
//! It is a binary radix tree, so its form depends on the keys that it holds and not on the order of the edits. An edit
//! copies at most the one path that leads to its key.

use std::sync::Arc;

pub(crate) trait Summarize: Clone {
    type Summary: Copy;

    fn summary(&self) -> Self::Summary;
    fn combine(low: &Self::Summary, high: &Self::Summary) -> Self::Summary;
}

#[derive(Clone)]
pub(crate) enum TrieNode<V: Summarize> {
    Leaf { key: u128, value: V },
    Branch(Arc<Branch<V>>),
}

#[derive(Clone)]
pub(crate) struct Branch<V: Summarize> {
    /// The bits that the keys below share, then a 1 at the bit where they part.
    split: u128,
    pub count: usize,
    pub summary: V::Summary,
    pub halves: [TrieNode<V>; 2],
}

#[derive(Clone)]
pub(crate) struct Trie<V: Summarize> {
    pub root: Option<TrieNode<V>>,
}

impl<V: Summarize> Default for Trie<V> {
    fn default() -> Self {
        Self { root: None }
    }
}

impl<V: Summarize> Trie<V> {
    /// From entries whose keys all differ.
    pub fn new(mut entries: Vec<(u128, V)>) -> Self {
        entries.sort_unstable_by_key(|entry| entry.0);
        Self { root: (!entries.is_empty()).then(|| TrieNode::of_sorted(&entries)) }
    }

    pub fn len(&self) -> usize {
        self.root.as_ref().map_or(0, TrieNode::count)
    }

    pub fn get(&self, wanted: u128) -> Option<&V> {
        let mut node = self.root.as_ref()?;
        loop {
            match node {
                TrieNode::Leaf { key, value } => return (*key == wanted).then_some(value),
                TrieNode::Branch(branch) => node = &branch.halves[usize::from(wanted >= branch.split)],
            }
        }
    }

    /// The entry that has this many keys below its own.
    pub fn nth(&self, mut rank: usize) -> Option<(u128, &V)> {
        let mut node = self.root.as_ref()?;
        loop {
            match node {
                TrieNode::Leaf { key, value } => return (rank == 0).then_some((*key, value)),
                TrieNode::Branch(branch) => {
                    let below = branch.halves[0].count();
                    (node, rank) =
                        if rank < below { (&branch.halves[0], rank) } else { (&branch.halves[1], rank - below) };
                }
            }
        }
    }

    /// How many keys are below this one.
    pub fn rank(&self, wanted: u128) -> usize {
        let (mut next, mut rank) = (self.root.as_ref(), 0);
        while let Some(node) = next {
            match node {
                TrieNode::Leaf { key, .. } => return rank + usize::from(*key < wanted),
                TrieNode::Branch(branch) if wanted < branch.split => next = Some(&branch.halves[0]),
                TrieNode::Branch(branch) => (next, rank) = (Some(&branch.halves[1]), rank + branch.halves[0].count()),
            }
        }
        rank
    }

    pub fn iter(&self) -> impl Iterator<Item = (u128, &V)> {
        let mut stack: smallvec::SmallVec<[&TrieNode<V>; 24]> = self.root.iter().collect();
        std::iter::from_fn(move || {
            loop {
                match stack.pop()? {
                    TrieNode::Leaf { key, value } => return Some((*key, value)),
                    TrieNode::Branch(branch) => stack.extend(branch.halves.iter().rev()),
                }
            }
        })
    }

    /// Adds an entry, or replaces the one with its key.
    pub fn insert(&mut self, key: u128, value: V) {
        match &mut self.root {
            Some(root) => root.insert(key, value),
            None => self.root = Some(TrieNode::Leaf { key, value }),
        }
    }

    pub fn remove(&mut self, key: u128) {
        if self.root.as_mut().is_some_and(|root| root.remove(key)) {
            self.root = None;
        }
    }
}

impl<V: Summarize> TrieNode<V> {
    pub fn count(&self) -> usize {
        match self {
            Self::Leaf { .. } => 1,
            Self::Branch(branch) => branch.count,
        }
    }

    pub fn summary(&self) -> V::Summary {
        match self {
            Self::Leaf { value, .. } => value.summary(),
            Self::Branch(branch) => branch.summary,
        }
    }

    fn joined(split: u128, halves: [Self; 2]) -> Self {
        let summary = V::combine(&halves[0].summary(), &halves[1].summary());
        Self::Branch(Arc::new(Branch { split, count: halves[0].count() + halves[1].count(), summary, halves }))
    }

    fn of_sorted(entries: &[(u128, V)]) -> Self {
        if let [(key, value)] = entries {
            return Self::Leaf { key: *key, value: value.clone() };
        }
        let split = split_between(entries[0].0, entries[entries.len() - 1].0);
        let (low, high) = entries.split_at(entries.partition_point(|entry| entry.0 < split));
        Self::joined(split, [Self::of_sorted(low), Self::of_sorted(high)])
    }

    fn insert(&mut self, new_key: u128, new_value: V) {
        let inside = match self {
            Self::Leaf { key, value } if *key == new_key => return *value = new_value,
            Self::Leaf { key, .. } => *key,
            Self::Branch(branch) if (branch.split ^ new_key) >> branch.split.trailing_zeros() <= 1 => {
                let branch = Arc::make_mut(branch);
                branch.halves[usize::from(new_key >= branch.split)].insert(new_key, new_value);
                return branch.refresh();
            }
            Self::Branch(branch) => branch.split,
        };
        let (old, new) = (self.clone(), Self::Leaf { key: new_key, value: new_value });
        *self = Self::joined(split_between(inside, new_key), if new_key < inside { [new, old] } else { [old, new] });
    }

    /// Returns whether this node is itself the entry, which its parent must then drop.
    fn remove(&mut self, wanted: u128) -> bool {
        let branch = match self {
            Self::Leaf { key, .. } => return *key == wanted,
            Self::Branch(branch) => Arc::make_mut(branch),
        };
        let side = usize::from(wanted >= branch.split);
        if branch.halves[side].remove(wanted) {
            *self = branch.halves[1 - side].clone();
        } else {
            branch.refresh();
        }
        false
    }
}

impl<V: Summarize> Branch<V> {
    fn refresh(&mut self) {
        self.count = self.halves[0].count() + self.halves[1].count();
        self.summary = V::combine(&self.halves[0].summary(), &self.halves[1].summary());
    }
}

fn split_between(a: u128, b: u128) -> u128 {
    let bit = (a ^ b).ilog2();
    (a >> bit | 1) << bit
}

/// A value that has nothing to sum up.
#[derive(Clone)]
pub(crate) struct Plain<T>(pub T);

impl<T: Clone> Summarize for Plain<T> {
    type Summary = ();

    fn summary(&self) {}
    fn combine((): &(), (): &()) {}
}
