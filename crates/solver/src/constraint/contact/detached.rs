//! Lets threads replace contacts at the same time.
//!
//! Each contact has an *owner*, which is a number that the caller chooses. The records are detached from the state and
//! split by ranges of owners, so that each thread can write its own while all read the rest of the state.

use drystone_geom::simd::{prefetch, prefetch_ahead};
use drystone_tasks::{AlignedVec, KeyRangeMut};

use super::record::{ContactExtras, ContactForces};
use super::{Contact, Contacts, EXTRAS, NewContact};
use crate::SolverState;

/// The contacts' records, while they are out of the state so that the rest of it can be read.
pub struct DetachedContacts {
    records: AlignedVec<Contact>,
    forces: AlignedVec<ContactForces>,
}

/// The contacts of a run of owners.
pub struct ContactPartition<'a> {
    records: KeyRangeMut<'a, Contact>,
    forces: KeyRangeMut<'a, ContactForces>,
    rest: &'a Contacts,
}

/// A contact that another is about to take over from.
pub struct PreviousContact<'a> {
    pub(super) contact: &'a Contact,
    pub(super) forces: &'a ContactForces,
    pub(super) extras: Option<&'a ContactExtras>,
}

/// The part of a replacement that changes shared data, and so waits for one thread to pass it to
/// [`Solver::apply_deferred_update`](crate::Solver::apply_deferred_update).
pub struct DeferredUpdate {
    id: u32,
    points: u8,
    flags: u8,
    extras: ContactExtras,
}

impl Contacts {
    pub(crate) fn detach_contacts(&mut self) -> DetachedContacts {
        DetachedContacts { records: std::mem::take(&mut self.records), forces: std::mem::take(&mut self.forces) }
    }

    pub(crate) fn reattach_contacts(&mut self, detached: DetachedContacts) {
        (self.records, self.forces) = (detached.records, detached.forces);
    }
}

impl DetachedContacts {
    pub fn whole<'a>(&'a mut self, rest: &'a Contacts) -> ContactPartition<'a> {
        let owners = &rest.owners;
        ContactPartition {
            records: KeyRangeMut::new(&mut self.records, owners),
            forces: KeyRangeMut::new(&mut self.forces, owners),
            rest,
        }
    }
}

impl ContactPartition<'_> {
    /// Gives up the contacts whose owners are below `end`.
    pub fn split_below(&mut self, end: u32) -> Self {
        Self { records: self.records.split_below(end), forces: self.forces.split_below(end), rest: self.rest }
    }

    /// Starts fetching all that replacing a contact needs.
    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        let (record, owner) = self.records.addresses(id);
        prefetch_ahead(owner, 0);
        prefetch_ahead(record, 0);
        prefetch_ahead(self.forces.addresses(id).0, 0);
        prefetch(&self.rest.links[id as usize]);
    }

    #[inline(always)]
    pub fn get(&mut self, id: u32) -> &Contact {
        self.records.get(id)
    }

    #[inline(always)]
    pub fn previous_contact(&mut self, id: u32) -> PreviousContact<'_> {
        let extras = self.rest.extras.get(id as usize);
        PreviousContact { contact: self.records.get(id), forces: self.forces.get(id), extras }
    }

    /// Gives a contact a new manifold between the same bodies.
    #[inline(always)]
    pub fn replace(&mut self, id: u32, new: &NewContact) -> Option<DeferredUpdate> {
        (*self.records.get(id), *self.forces.get(id)) = (new.contact, new.forces);
        let (link, points, flags) = (&self.rest.links[id as usize], new.contact.count as u8, new.flags());
        let done = (link.points, link.flags) == (points, flags) && flags & EXTRAS == 0;
        (!done).then_some(DeferredUpdate { id, points, flags, extras: new.extras })
    }
}

impl SolverState {
    #[inline]
    pub fn apply_deferred_update(&mut self, &DeferredUpdate { id, points, flags, extras }: &DeferredUpdate) {
        self.contacts.write_extras(id, extras, flags);
        let link = &mut self.contacts.links[id as usize];
        if (link.points, link.flags) != (points, flags) {
            (link.points, link.flags) = (points, flags);
            self.graph_changed();
        }
    }
}
