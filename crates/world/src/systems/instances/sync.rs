//! Writing poses back into the caller's matrices.

use std::ops::Range;
use std::sync::Arc;

use drystone_geom::{Aabb, Transform};
use glam::{Mat3, Mat4, Vec3};

use super::bounds::BoundsTree;
use super::{InstanceMatrix, InstanceSet, Instances, SetFrame, is_hidden};
use crate::desc::check;
use crate::handle::Handle;
use crate::{BodyHandle, BodyRef, Error, InstancesHandle, World};

/// What [`sync_instances`](World::sync_instances) did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InstanceChanges<'a> {
    /// The runs of matrices that changed, in order and apart from each other: all that needs uploading.
    pub ranges: &'a [Range<usize>],
    /// Around the geometry of all the instances that do not have a scale of zero, in the set's frame.
    pub bounds: Aabb,
}

/// What is known of each set's buffer. A snapshot does not rewind the caller's buffers, so it does not rewind this.
#[derive(Default)]
pub(crate) struct Buffers(Vec<Option<BufferState>>);

struct BufferState {
    /// The set's own, which tells it from another with the same handle.
    geometry_bounds: Arc<Aabb>,
    /// The frame that the buffer is in, if known.
    frame: Option<SetFrame>,
    /// The instances that have moved since they were written.
    due: Vec<u32>,
    is_due: Vec<bool>,
    /// Made from the buffer when that is first seen.
    tree: Option<BoundsTree>,
    ranges: Vec<Range<usize>>,
}

impl BufferState {
    fn new(set: &InstanceSet, frame: Option<SetFrame>) -> Self {
        let is_due = vec![false; set.members.len()];
        Self { geometry_bounds: set.bounds.clone(), frame, due: Vec::new(), is_due, tree: None, ranges: Vec::new() }
    }

    fn mark(&mut self, index: u32) {
        if self.is_due.get_mut(index as usize).is_some_and(|is_due| !std::mem::replace(is_due, true)) {
            self.due.push(index);
        }
    }

    fn bounds_under(geometry: &Aabb, columns: &[f32; 16]) -> Aabb {
        if is_hidden(columns) {
            return Aabb::EMPTY;
        }
        let [x, y, z, origin] = [0, 4, 8, 12].map(|start| Vec3::from_slice(&columns[start..]));
        geometry.transformed(&Transform { basis: Mat3::from_cols(x, y, z), origin })
    }
}

impl Buffers {
    fn entry(&mut self, set: u32) -> &mut Option<BufferState> {
        if self.0.len() <= set as usize {
            self.0.resize_with(set as usize + 1, || None);
        }
        &mut self.0[set as usize]
    }

    pub(super) fn start(&mut self, slot: u32, set: &InstanceSet) {
        *self.entry(slot) = Some(BufferState::new(set, Some(set.frame)));
    }

    pub(super) fn forget(&mut self, slot: u32) {
        *self.entry(slot) = None;
    }

    /// Follows an edit that has given each instance the place of the one in `sources`.
    pub(super) fn renumber(&mut self, slot: u32, sources: &[Option<u32>]) {
        let Some(known) = self.entry(slot) else { return };
        let was_due = std::mem::replace(&mut known.is_due, vec![false; sources.len()]);
        (known.due, known.tree) = (Vec::new(), None);
        for (source, index) in sources.iter().zip(0..) {
            if source.is_some_and(|source| was_due.get(source as usize) == Some(&true)) {
                known.mark(index);
            }
        }
    }

    /// Notes that the instances of these bodies need writing.
    pub(super) fn note(&mut self, instances: &Instances, moved: &[BodyHandle]) {
        if instances.sets.len() > 0 {
            for [set, index] in moved.iter().filter_map(|body| instances.place_of(body.slot())) {
                if let Some(Some(known)) = self.0.get_mut(set as usize) {
                    known.mark(index);
                }
            }
        }
    }
}

/// The caller's matrices, whatever their type.
trait Matrices {
    fn len(&self) -> usize;
    fn read(&self, index: usize) -> [f32; 16];
    fn write(&mut self, index: usize, columns: [f32; 16]);
}

impl<M: InstanceMatrix> Matrices for &mut [M] {
    fn len(&self) -> usize {
        <[M]>::len(self)
    }

    fn read(&self, index: usize) -> [f32; 16] {
        self[index].to_columns()
    }

    fn write(&mut self, index: usize, columns: [f32; 16]) {
        self[index] = M::from_columns(columns);
    }
}

impl World {
    /// Writes the interpolated poses of the instances that have moved since the last call into their matrices, in the
    /// set's frame and each with its own scale. Hand it the same buffer each time: it costs what moved, and leaves the
    /// matrices of sleepers and of removed bodies as they are.
    pub fn sync_instances<M: InstanceMatrix>(
        &mut self,
        set: InstancesHandle,
        mut matrices: &mut [M],
    ) -> Result<InstanceChanges<'_>, Error> {
        self.write_back(set, &mut matrices, &|_| false)
    }

    /// Like [`sync_instances`](Self::sync_instances), but it leaves the matrices of the bodies that are following them.
    pub(crate) fn sync_instances_except(
        &mut self,
        set: InstancesHandle,
        mut matrices: &mut [Mat4],
        is_following: &dyn Fn(BodyHandle) -> bool,
    ) -> Result<InstanceChanges<'_>, Error> {
        self.write_back(set, &mut matrices, is_following)
    }

    fn write_back(
        &mut self,
        set: InstancesHandle,
        buffer: &mut dyn Matrices,
        is_following: &dyn Fn(BodyHandle) -> bool,
    ) -> Result<InstanceChanges<'_>, Error> {
        let state = &self.state;
        let slot = state.systems.instances.find(set)?;
        let (set, count) = (&state.systems.instances.sets[slot], state.systems.instances.sets[slot].members.len());
        check::require("matrices", buffer.len(), buffer.len() >= count, format_args!("at least {count} long"))?;
        let entry = self.scratch.instances.entry(slot);
        entry.take_if(|known| !Arc::ptr_eq(&known.geometry_bounds, &set.bounds));
        let known = entry.get_or_insert_with(|| BufferState::new(set, None));
        if known.frame.replace(set.frame) != Some(set.frame) {
            (0..count as u32).for_each(|index| known.mark(index));
        }
        let BufferState { due, is_due, tree, ranges, .. } = known;
        let all_bounds =
            || (0..count).map(|index| BufferState::bounds_under(&set.bounds, &buffer.read(index))).collect();
        let tree = tree.get_or_insert_with(|| BoundsTree::new(all_bounds()));

        due.sort_unstable();
        ranges.clear();
        for index in due.iter().map(|&index| index as usize) {
            is_due[index] = false;
            let member = set.members[index];
            let Some(body) = member.body.filter(|&body| !is_following(state.bodies.handle(body))) else { continue };
            let pose = BodyRef::new(state, body).world_pose_at(state.clock.fraction);
            let columns = set.frame.to_local(pose, member.scale).columns();
            tree.set(index, BufferState::bounds_under(&set.bounds, &columns));
            if columns != buffer.read(index) {
                buffer.write(index, columns);
                match ranges.last_mut() {
                    Some(run) if run.end == index => run.end += 1,
                    _ => ranges.push(index..index + 1),
                }
            }
        }
        tree.refresh(due);
        Ok(InstanceChanges { ranges, bounds: tree.bounds() })
    }
}
