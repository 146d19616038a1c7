//! Collision filters, and a conservative summary of many of them.

/// What a proxy pairs with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProxyFilter {
    /// The layers that it is on.
    pub layers: u64,
    /// It pairs only with what is on one of these layers.
    pub collides_with: u64,
    /// It pairs with nothing that is on one of these layers.
    pub ignores: u64,
    /// Proxies that share a non-zero group never pair.
    pub group: u32,
    /// Proxies that share an owner, such as a body, never pair.
    pub owner: u32,
}

impl ProxyFilter {
    /// A filter that accepts every other owner's.
    pub const fn of_owner(owner: u32) -> Self {
        Self { layers: 1, collides_with: u64::MAX, ignores: 0, group: 0, owner }
    }

    /// Whether the two may pair. Each must want the other.
    #[inline]
    pub fn accepts(&self, other: &Self) -> bool {
        (self.owner != other.owner)
            & (self.collides_with & other.layers != 0)
            & (other.collides_with & self.layers != 0)
            & ((self.ignores & other.layers) | (other.ignores & self.layers) == 0)
            & ((self.group != other.group) | (self.group == 0))
    }
}

/// What is known of all the filters in a set, so that a proxy which none of them accepts can skip the whole set.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FilterSummary {
    /// The layers that some member is on, and those that all are on.
    some_layers: u64,
    common_layers: u64,
    some_wanted: u64,
    common_ignores: u64,
    /// 0 if they differ.
    common_group: u32,
    common_owner: Option<u32>,
    has_members: bool,
}

impl FilterSummary {
    #[inline]
    pub(crate) fn add(&mut self, filter: &ProxyFilter) {
        let wanted = filter.collides_with & !filter.ignores;
        if filter.layers == 0 || wanted == 0 {
            return;
        }
        if !self.has_members {
            (self.common_layers, self.common_ignores) = (u64::MAX, u64::MAX);
            (self.common_group, self.common_owner, self.has_members) = (filter.group, Some(filter.owner), true);
        }
        self.some_layers |= filter.layers;
        self.common_layers &= filter.layers;
        self.some_wanted |= wanted;
        self.common_ignores &= filter.ignores;
        self.common_group = if self.common_group == filter.group { filter.group } else { 0 };
        self.common_owner = self.common_owner.filter(|&owner| owner == filter.owner);
    }

    /// False only if no member accepts the filter.
    #[inline]
    pub(crate) fn may_accept(&self, filter: &ProxyFilter) -> bool {
        (filter.collides_with & !filter.ignores & self.some_layers != 0)
            & (self.some_wanted & filter.layers != 0)
            & ((filter.ignores & self.common_layers) | (self.common_ignores & filter.layers) == 0)
            & ((self.common_group != filter.group) | (filter.group == 0))
            & (self.common_owner != Some(filter.owner))
    }

    /// False only if no member of one accepts a member of the other.
    #[inline]
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        self.some_wanted & other.some_layers != 0 && other.some_wanted & self.some_layers != 0
    }
}
