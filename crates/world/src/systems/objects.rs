//! What the systems that keep their objects in [`Slots`](crate::state::Slots) have in common.

/// Defines a system's state, the handle of its objects and the view that reads one, with the world's methods that find
/// them. `$field` is the way from `state.systems` to that state.
macro_rules! objects {
    (
        $noun:literal: $system:ident { $($field:ident).+: $record:ty },
        $handle:ident, $view:ident, $stale:ident, $one:ident, $all:ident
    ) => {
        $crate::handle::handle! {
            #[doc = concat!("Names ", $noun, " in a [`World`](crate::World).")]
            $handle
        }

        #[derive(Clone, Default, $crate::hash::StateHash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
        pub(crate) struct $system {
            slots: $crate::state::Slots<$handle, $record>,
        }

        impl $system {
            fn find(&self, handle: $handle) -> Result<u32, $crate::Error> {
                self.slots.find(handle).ok_or($crate::Error::$stale(handle))
            }
        }

        #[doc = concat!("A view of ", $noun, " in a world, for reading.")]
        #[derive(Clone, Copy)]
        pub struct $view<'a> {
            state: &'a $crate::state::State,
            slot: u32,
        }

        $crate::access::debug_as_handle!($view);

        impl<'a> $view<'a> {
            fn record(&self) -> &'a $record {
                &self.state.systems$(.$field)+.slots[self.slot]
            }

            fn all(state: &'a $crate::state::State) -> impl Iterator<Item = Self> {
                state.systems$(.$field)+.slots.iter().map(move |(slot, _)| Self { state, slot })
            }

            /// Its handle.
            pub fn handle(&self) -> $handle {
                self.state.systems$(.$field)+.slots.handle(self.slot)
            }
        }

        impl $crate::World {
            #[doc = concat!("Finds ", $noun, ", for reading.")]
            pub fn $one(&self, handle: $handle) -> Result<$view<'_>, $crate::Error> {
                Ok($view { state: &self.state, slot: self.state.systems$(.$field)+.find(handle)? })
            }

            #[doc = concat!("Every [`", stringify!($view), "`], in the order of their handles' indices.")]
            pub fn $all(&self) -> impl Iterator<Item = $view<'_>> {
                $view::all(&self.state)
            }
        }
    };
}
pub(super) use objects;

/// Makes each object of one of a world file's lists, and puts its place into an error.
pub(super) fn add_each<T, R>(
    list: &str,
    descs: &[T],
    mut add: impl FnMut(&T) -> Result<R, crate::Error>,
) -> Result<(), crate::Error> {
    let add = |(index, desc)| add(desc).map(drop).map_err(|error| error.within(format_args!("{list}[{index}]")));
    descs.iter().enumerate().try_for_each(add)
}
