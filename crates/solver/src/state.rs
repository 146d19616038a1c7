//! State as flat arrays of plain data, which can be copied, hashed and stored without knowing what it means.

use bytemuck::{Pod, Zeroable};
pub use drystone_derive::PlainState;
use drystone_tasks::{AlignedVec, Growable};

use crate::body::Bodies;
use crate::constraint::contact::Contacts;
use crate::constraint::general::Constraints;
use crate::constraint::joint::Joints;
use crate::ids::IdSet;
use crate::tolerances::{STANDARD_GRAVITY, UNLOADING_WEIGHTS};

/// Stored bytes ended too soon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damaged;

/// The unread rest of what [`PlainState::write`] wrote.
pub struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Damaged> {
        let (taken, rest) = self.0.split_at_checked(length).ok_or(Damaged)?;
        self.0 = rest;
        Ok(taken)
    }

    pub fn value<T: Pod>(&mut self) -> Result<T, Damaged> {
        Ok(bytemuck::pod_read_unaligned(self.take(size_of::<T>())?))
    }

    /// A count, and then that many values.
    fn items<T: Pod, List: FromIterator<T>>(&mut self) -> Result<List, Damaged> {
        let length = (self.value::<u32>()? as usize).checked_mul(size_of::<T>()).ok_or(Damaged)?;
        Ok(self.take(length)?.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

/// A part of the state that is made of plain data. A struct derives it, and its fields are then stored in the order of
/// their declaration.
pub trait PlainState {
    /// Becomes equal to `source`, in the memory that it already has.
    fn copy_from(&mut self, source: &Self);
    /// Hands out all of its bytes.
    fn write(&self, out: &mut dyn FnMut(&[u8]));
    /// Becomes what `write` wrote.
    fn read(&mut self, bytes: &mut ByteReader) -> Result<(), Damaged>;
}

impl<T: Pod> PlainState for Vec<T> {
    fn copy_from(&mut self, source: &Self) {
        self.clear();
        self.extend_from_slice(source);
    }

    fn write(&self, out: &mut dyn FnMut(&[u8])) {
        write_items(self, out);
    }

    fn read(&mut self, bytes: &mut ByteReader) -> Result<(), Damaged> {
        *self = bytes.items()?;
        Ok(())
    }
}

impl<T: Pod> PlainState for AlignedVec<T> {
    fn copy_from(&mut self, source: &Self) {
        let more = source.len().saturating_sub(self.len());
        make_room(self, more);
        self.assign(source);
    }

    fn write(&self, out: &mut dyn FnMut(&[u8])) {
        write_items(self, out);
    }

    fn read(&mut self, bytes: &mut ByteReader) -> Result<(), Damaged> {
        *self = bytes.items()?;
        Ok(())
    }
}

fn write_items<T: Pod>(items: &[T], out: &mut dyn FnMut(&[u8])) {
    (items.len() as u32).write(out);
    out(bytemuck::cast_slice(items));
}

impl PlainState for u32 {
    fn copy_from(&mut self, source: &Self) {
        *self = *source;
    }

    fn write(&self, out: &mut dyn FnMut(&[u8])) {
        out(bytemuck::bytes_of(self));
    }

    fn read(&mut self, bytes: &mut ByteReader) -> Result<(), Damaged> {
        *self = bytes.value()?;
        Ok(())
    }
}

/// All that the solver keeps from one step to the next.
#[derive(Default, PlainState)]
pub(crate) struct SolverState {
    pub bodies: Bodies,
    pub contacts: Contacts,
    pub(crate) joints: Joints,
    pub(crate) constraints: Constraints,
    /// Goes up with each change to the graph of awake bodies and constraints.
    pub(crate) revision: u32,
    /// The steps taken, which wrap around.
    pub(crate) steps: u32,
    /// The slots that have lost a constraint with a heavy load. The forces that balanced it would now fling them, so
    /// the caller has their other constraints forget those before the next step.
    pub unloaded: IdSet,
}

impl SolverState {
    #[inline]
    pub(crate) fn note_unloading(&mut self, bodies: [u32; 2], force: f32) {
        for slot in bodies {
            if force > 0.0
                && force * self.bodies.velocities[slot as usize].inverse_mass > UNLOADING_WEIGHTS * STANDARD_GRAVITY
            {
                self.unloaded.set(slot, true);
            }
        }
    }

    pub(crate) fn graph_changed(&mut self) {
        self.revision = self.revision.wrapping_add(1);
    }
}

/// Makes room for more items. These arrays are most of a world's memory, so they grow by a fifth and not the usual
/// double.
#[inline]
pub fn make_room<T>(items: &mut impl Growable<T>, more: usize) {
    if items.capacity() - items.len() < more {
        let capacity = items.capacity() + items.capacity() / 5 + 8;
        items.reserve_exact(more.max(capacity - items.len()));
    }
}

/// Writes an item, first growing with zeroed ones if its id is past the end.
#[inline]
pub fn put<T: Zeroable>(items: &mut impl Growable<T>, id: u32, item: T) {
    match items.get_mut(id as usize) {
        Some(place) => *place = item,
        None => {
            let skipped = id as usize - items.len();
            make_room(items, skipped + 1);
            (0..skipped).for_each(|_| items.push(T::zeroed()));
            items.push(item);
        }
    }
}
