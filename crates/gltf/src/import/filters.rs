//! Named collision systems as layer masks.

use std::collections::BTreeMap;

use drystone::Filter;

use crate::read::schema;

/// Every collider is in this layer, so that one in no system still meets those without an allow list.
const EVERYTHING: u64 = 1;
/// Systems from this one on share the last layer.
const SHARED: usize = 62;

/// A filter of the file, with sorted numbers for its systems.
struct IndexedFilter {
    systems: Vec<usize>,
    allowed: Option<Vec<usize>>,
    denied: Vec<usize>,
    /// Layer masks that accept every collider that the filter accepts, and perhaps more.
    masks: Filter,
}

impl IndexedFilter {
    fn new(systems: Vec<usize>, allowed: Option<Vec<usize>>, denied: Vec<usize>) -> Self {
        let mask = |systems: &[usize]| systems.iter().fold(0, |mask, &system| mask | 2 << system.min(SHARED));
        let masks = Filter::default()
            .layers(EVERYTHING | mask(&systems))
            .collides_with(allowed.as_deref().map_or(u64::MAX, mask))
            .ignores(mask(&denied[..denied.partition_point(|&system| system < SHARED)]));
        Self { systems, allowed, denied, masks }
    }

    fn accepts(&self, other: &Self) -> bool {
        let shares = |list: &[usize]| other.systems.iter().any(|system| list.binary_search(system).is_ok());
        self.allowed.as_deref().is_none_or(shares) && !shares(&self.denied)
    }
}

/// The file's filters.
///
/// A mask has 64 layers, but a file may name any number of systems. If a filter refers to a system that has no layer of
/// its own, its masks let too much through, and [`Filters::meet`] decides as the scene's collision rule.
pub(super) struct Filters {
    indexed: Vec<IndexedFilter>,
    unfiltered: IndexedFilter,
}

impl Filters {
    pub(super) fn new(filters: &[schema::Filter]) -> Self {
        let mut members = BTreeMap::<&str, Vec<usize>>::new();
        for (index, filter) in filters.iter().enumerate() {
            filter.collision_systems.iter().for_each(|name| members.entry(name).or_default().push(index));
        }
        // Only a system that has members and is asked about needs a number, and those with the same members share one.
        let mut by_members = BTreeMap::new();
        let mut numbers = BTreeMap::new();
        for filter in filters {
            for name in filter.collide_with_systems.iter().flatten().chain(&filter.not_collide_with_systems) {
                if let Some(members) = members.remove(name.as_str()) {
                    let next = by_members.len();
                    numbers.insert(name, *by_members.entry(members).or_insert(next));
                }
            }
        }
        let number = |names: &Vec<String>| {
            let mut list: Vec<usize> = names.iter().filter_map(|name| numbers.get(name).copied()).collect();
            list.sort_unstable();
            list
        };
        let indexed = filters.iter().map(|filter| {
            let allowed = filter.collide_with_systems.as_ref().map(number);
            IndexedFilter::new(number(&filter.collision_systems), allowed, number(&filter.not_collide_with_systems))
        });
        Self { indexed: indexed.collect(), unfiltered: IndexedFilter::new(Vec::new(), None, Vec::new()) }
    }

    fn get(&self, filter: Option<usize>) -> &IndexedFilter {
        filter.map_or(&self.unfiltered, |index| &self.indexed[index])
    }

    /// Masks that accept at least what the filter does.
    pub(super) fn masks(&self, filter: Option<usize>) -> Filter {
        self.get(filter).masks
    }

    /// Whether its masks accept just what the filter does.
    pub(super) fn is_exact(&self, filter: Option<usize>) -> bool {
        let IndexedFilter { allowed, denied, .. } = self.get(filter);
        allowed.iter().chain([denied]).filter_map(|list| list.last()).all(|&system| system < SHARED)
    }

    pub(super) fn meet(&self, first: Option<usize>, second: Option<usize>) -> bool {
        let (first, second) = (self.get(first), self.get(second));
        first.accepts(second) && second.accepts(first)
    }
}
