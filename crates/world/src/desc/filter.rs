crate::format::scene_object! {
    #[json(expecting = "a filter", default = Filter::default())]
    /// What a collider meets. Two colliders meet only if each accepts the other.
    ///
    /// ```
    /// use drystone::Filter;
    ///
    /// const PLAYERS: u64 = 1 << 1;
    /// const DEBRIS: u64 = 1 << 2;
    /// let debris = Filter::default().layers(DEBRIS).ignores(PLAYERS);
    /// assert!(debris.meets(&Filter::default()));
    /// assert!(!debris.meets(&Filter::default().layers(PLAYERS)));
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub struct Filter {
        /// The layers that it is in, one bit each. By default only the lowest.
        pub layers: u64,
        /// It accepts only what is in one of these layers. By default all.
        pub collides_with: u64,
        /// It refuses whatever is in one of these layers. By default none.
        pub ignores: u64,
        /// Colliders that share a group other than 0 never meet: the parts of one ragdoll, say.
        pub group: u32,
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self { layers: 1, collides_with: u64::MAX, ignores: 0, group: 0 }
    }
}

impl Filter {
    builders!(layers: u64, collides_with: u64, ignores: u64, group: u32);

    /// Whether colliders with these two filters meet.
    pub fn meets(&self, other: &Self) -> bool {
        let accepts =
            |one: &Self, other: &Self| one.collides_with & other.layers != 0 && one.ignores & other.layers == 0;
        accepts(self, other) && accepts(other, self) && (self.group == 0 || self.group != other.group)
    }
}
