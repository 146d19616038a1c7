//! What the world asks of each system.

use drystone_tasks::Team;

use crate::body::BodyRecord;
use crate::collider::ColliderRecord;
use crate::debug::Pen;
use crate::hash::StateHash;
use crate::sim::Sim;
use crate::state::{Slots, State};
use crate::{BodyHandle, BodyId, BodyKind, ColliderHandle, Error, Settings, World, WorldDesc};

/// Gives the slot of the body that a world file names by index or by name.
pub(crate) type FindBody<'a> = &'a dyn Fn(&State, &BodyId) -> Result<u32, Error>;

/// The world in the middle of a step, just before the solver runs.
pub(crate) struct Solving<'a> {
    pub settings: &'a Settings,
    pub bodies: &'a Slots<BodyHandle, BodyRecord>,
    pub colliders: &'a Slots<ColliderHandle, ColliderRecord>,
    pub sim: &'a mut Sim,
    pub team: Team<'a>,
}

/// The state of one kind of object that is built on bodies. It is a field of `state.systems`.
///
/// The derives do most of the work: `Clone` rewinds it with a snapshot, `StateHash` hashes it, and serde's two write it
/// to a snapshot's bytes and read it back. Every hook does nothing unless it is overridden.
pub(crate) trait System: Clone + Default + StateHash {
    /// Memory that a snapshot does not rewind and that changes no result, or `()`. It is a field of `world.scratch`.
    type Scratch: Default;

    /// Runs before the bodies move, in each step that has a length. Forces belong here.
    fn before_step(_world: &mut World) {}

    /// Runs in each step that has a length, once the contacts have woken all that they will. What must act on a body
    /// whenever it is awake, as its buoyancy does, belongs here.
    fn before_solve(&mut self, _scratch: &mut Self::Scratch, _step: &mut Solving<'_>) {}

    /// Runs after the bodies have moved, and before the step's events are delivered.
    fn after_step(_world: &mut World) {}

    /// Runs after the body in a slot has been given another kind.
    fn after_kind_change(_world: &mut World, _body: u32, _was: BodyKind) {}

    /// Runs before a body is removed, while it can still be read. The system must drop every reference to its slot.
    fn before_body_removal(_state: &mut State, _body: BodyHandle) {}

    /// Runs after the joint in a slot has been removed, enabled, disabled or broken, or has had its ends moved.
    fn after_joint_change(_state: &mut State, _joint: u32) {}

    /// Is told which bodies have a new pose to draw, after a step, a teleport or a restore.
    fn bodies_moved(&self, _scratch: &mut Self::Scratch, _bodies: &[BodyHandle]) {}

    /// Runs when a snapshot's bytes have been read into `state.systems`. They may be forged, so it refuses whatever
    /// would make the system panic, and it fills in the fields that are not stored. The records of bodies, colliders and
    /// joints are there, but `state.sim` is still empty.
    #[cfg(feature = "serde")]
    fn check_loaded(_state: &mut State) -> Result<(), Error> {
        Ok(())
    }

    /// Runs when a snapshot's bytes have been read and `state.sim` has its bodies. A system that has general constraints
    /// must pass each to `state.sim.restore_constraint`.
    #[cfg(feature = "serde")]
    fn restore_constraints(_state: &mut State) {}

    /// Hands out all that it holds about a static body, if it can leave that out of bytes. The words go into the key of a
    /// level, so they never change once they are released. Only a system with something for each of very many static
    /// bodies needs this hook and the next two.
    #[cfg(feature = "serde")]
    fn describe_scenery(&self, _body: u32, _out: &mut dyn FnMut(u64)) {}

    /// Drops what it holds about the static bodies that are left out, from a copy that is about to be written.
    #[cfg(feature = "serde")]
    fn leave_out_scenery(&mut self, _is_left_out: &dyn Fn(u32) -> bool) {}

    /// Takes that from the level's state again, before [`check_loaded`](Self::check_loaded).
    #[cfg(feature = "serde")]
    fn put_back_scenery(&mut self, _level: &Self, _is_left_out: &dyn Fn(u32) -> bool) -> Result<(), Error> {
        Ok(())
    }

    /// Adds its objects to a world file. `index_of` gives the name that a body has there.
    fn add_to_desc(_state: &State, _desc: &mut WorldDesc, _index_of: &dyn Fn(BodyHandle) -> BodyId) {}

    /// Makes the objects that a world file describes, in a world that is given up if this fails.
    fn add_from_desc(_world: &mut World, _desc: &WorldDesc, _find: FindBody<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Adds its lines to [`World::debug_lines`].
    fn draw(_world: &World, _pen: &mut Pen<'_>) {}
}

/// Makes [`Systems`](super::Systems) and [`SystemScratch`](super::SystemScratch) from the list of systems, with a
/// function for each hook that calls them all in turn.
macro_rules! systems {
    ($($name:ident: $system:ty,)*) => {
        pub(crate) use all::{SystemScratch, Systems};

        mod all {
            use super::*;
            use $crate::debug::Pen;
            #[cfg(feature = "serde")]
            use $crate::format::snapshot::{SectionReader, SectionWriter};
            use $crate::hash::{StateHash, StateHasher};
            use $crate::state::State;
            use $crate::{BodyHandle, BodyId, BodyKind, Error, World, WorldDesc};

            /// The state of every system.
            #[derive(Default)]
            pub(crate) struct Systems {
                $(pub $name: $system,)*
            }

            /// The [`System::Scratch`] of every system.
            #[derive(Default)]
            pub(crate) struct SystemScratch {
                $(pub $name: <$system as System>::Scratch,)*
            }

            /// A system that has never been used adds nothing, so adding one to the list changes no world's hash.
            impl StateHash for Systems {
                fn hash_state(&self, hasher: &mut StateHasher) {
                    $(
                        let hash = StateHasher::of(&self.$name);
                        if hash != StateHasher::of(&<$system>::default()) {
                            hasher.bytes(stringify!($name).as_bytes());
                            hasher.word(hash);
                        }
                    )*
                }
            }

            impl Systems {
                /// Becomes equal to `source`, in the memory that it already has.
                pub fn copy_from(&mut self, source: &Self) {
                    $(self.$name.clone_from(&source.$name);)*
                }

                pub fn before_step(world: &mut World) {
                    $(<$system>::before_step(world);)*
                }

                pub fn before_solve(&mut self, scratch: &mut SystemScratch, step: &mut Solving<'_>) {
                    $(self.$name.before_solve(&mut scratch.$name, step);)*
                }

                pub fn after_joint_change(state: &mut State, joint: u32) {
                    $(<$system>::after_joint_change(state, joint);)*
                }

                pub fn after_step(world: &mut World) {
                    $(<$system>::after_step(world);)*
                }

                pub fn after_kind_change(world: &mut World, body: u32, was: BodyKind) {
                    $(<$system>::after_kind_change(world, body, was);)*
                }

                pub fn before_body_removal(state: &mut State, body: BodyHandle) {
                    $(<$system>::before_body_removal(state, body);)*
                }

                pub fn bodies_moved(&self, scratch: &mut SystemScratch, bodies: &[BodyHandle]) {
                    $(self.$name.bodies_moved(&mut scratch.$name, bodies);)*
                }

                #[cfg(feature = "serde")]
                pub fn save(&self, out: &mut SectionWriter) {
                    $(out.value(stringify!($name), &self.$name);)*
                }

                #[cfg(feature = "serde")]
                pub fn load(input: &mut SectionReader<'_>) -> Result<Self, Error> {
                    Ok(Self { $($name: input.value(stringify!($name))?,)* })
                }

                #[cfg(feature = "serde")]
                pub fn check_loaded(state: &mut State) -> Result<(), Error> {
                    $(<$system>::check_loaded(state)?;)*
                    Ok(())
                }

                #[cfg(feature = "serde")]
                pub fn restore_constraints(state: &mut State) {
                    $(<$system>::restore_constraints(state);)*
                }

                #[cfg(feature = "serde")]
                pub fn describe_scenery(&self, body: u32, out: &mut dyn FnMut(u64)) {
                    $(self.$name.describe_scenery(body, out);)*
                }

                #[cfg(feature = "serde")]
                pub fn leave_out_scenery(&mut self, is_left_out: &dyn Fn(u32) -> bool) {
                    $(self.$name.leave_out_scenery(is_left_out);)*
                }

                #[cfg(feature = "serde")]
                pub fn put_back_scenery(&mut self, level: &Self, is_left_out: &dyn Fn(u32) -> bool) -> Result<(), Error> {
                    $(self.$name.put_back_scenery(&level.$name, is_left_out)?;)*
                    Ok(())
                }

                /// Each system's name and state, for comparing.
                #[cfg(feature = "serde")]
                pub fn to_json(&self) -> Vec<(&'static str, String)> {
                    vec![$((stringify!($name), $crate::format::snapshot::to_json(&self.$name)),)*]
                }

                pub fn add_to_desc(state: &State, desc: &mut WorldDesc, index_of: &dyn Fn(BodyHandle) -> BodyId) {
                    $(<$system>::add_to_desc(state, desc, index_of);)*
                }

                pub fn add_from_desc(world: &mut World, desc: &WorldDesc, find: FindBody<'_>) -> Result<(), Error> {
                    $(<$system>::add_from_desc(world, desc, find)?;)*
                    Ok(())
                }

                pub fn draw(world: &World, pen: &mut Pen<'_>) {
                    $(<$system>::draw(world, pen);)*
                }
            }
        }
    };
}
pub(super) use systems;
