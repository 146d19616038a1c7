//! Replaces a pair's contacts with those of its new patches.
//!
//! Each new contact takes over the forces of the old one that is most like it, which warm starts the solver. It takes
//! that contact's record too, which threads may write side by side. Any other change is noted, to be made in order.

use bytemuck::Zeroable;
use drystone_geom::math::Bounded;
use drystone_shapes::Shape;
use drystone_shapes::contact::ShapePatch;
use drystone_solver::{
    Bodies, CachedPoses, ContactPartition, ContactPatch, ContactSurface, ContactTag, DeferredUpdate, NewContact,
};

use super::Sim;
use super::colliders::ColliderEntry;
use super::pairs::{CONVEYING, EXAMINED, Pair, TOUCHING};
use super::report::TriangleId;
use crate::tolerances::{
    MAX_REUSE_DISTANCE, RELEASE_FRACTION, REUSE_FRACTION, SAME_NORMAL_COSINE, SIMILAR_NORMAL_COSINE,
};

/// A pair that gains or loses contacts.
pub(super) struct ContactChanges {
    pub pair: u32,
    /// Where this pair's contacts start and end among the added ones.
    pub added: [u32; 2],
    /// The same among the removed ones.
    pub removed: [u32; 2],
}

/// What one job leaves to do for its pairs.
#[derive(Default)]
pub(super) struct ContactEdits {
    pub changes: Vec<ContactChanges>,
    pub added: Vec<NewContact>,
    /// The contacts that nothing replaces.
    pub removed: Vec<u32>,
    pub deferred_updates: Vec<DeferredUpdate>,
    /// The pairs whose touch may have ended.
    pub maybe_ended: Vec<u32>,
    /// The sleeping slots that have a contact, each after its pair.
    pub to_wake: Vec<[u32; 2]>,
}

impl ContactEdits {
    /// Puts them in the order of the pairs, whichever order those were examined in.
    pub fn sort(&mut self) {
        self.changes.sort_unstable_by_key(|changes| changes.pair);
        self.maybe_ended.sort_unstable();
        self.to_wake.sort_unstable();
    }
}

/// A pair whose contacts are being replaced.
pub(super) struct Replacement<'a, 'b> {
    pub id: u32,
    pub pair: &'a mut Pair,
    pub entries: [&'a ColliderEntry; 2],
    bodies: &'a Bodies,
    contacts: &'a mut ContactPartition<'b>,
    edits: &'a mut ContactEdits,
    /// Where this pair's contacts start among the added ones, and among the removed ones.
    first_added: usize,
    first_removed: usize,
    is_touching: bool,
}

impl<'a, 'b> Replacement<'a, 'b> {
    /// Takes all of the pair's contacts for removed, until a patch claims them.
    #[inline(always)]
    pub fn begin(
        sim: &'a Sim,
        (id, pair): (u32, &'a mut Pair),
        entries: [&'a ColliderEntry; 2],
        contacts: &'a mut ContactPartition<'b>,
        edits: &'a mut ContactEdits,
    ) -> Self {
        let (first_added, first_removed) = (edits.added.len(), edits.removed.len());
        while pair.first_contact != 0 {
            edits.removed.push(pair.first_contact);
            pair.first_contact = contacts.get(pair.first_contact).tag.next;
        }
        pair.flags &= !CONVEYING;
        Self {
            id,
            pair,
            entries,
            bodies: sim.motion(),
            contacts,
            edits,
            first_added,
            first_removed,
            is_touching: false,
        }
    }

    #[inline(always)]
    fn margin(&self) -> f32 {
        self.entries[0].margin.at_most(self.entries[1].margin)
    }

    /// Makes a contact of a patch that is in world axes, and measured from the second body's centre of mass.
    #[inline(always)]
    pub fn add(&mut self, patch: &ShapePatch, surface: &ContactSurface) {
        let first = &self.entries[0].params.shape;
        let previous = claim_previous(self.contacts, first, patch, &mut self.edits.removed, self.first_removed);
        let (placed, mut new) = (for_solver((self.id, self.pair), patch, self.margin()), NewContact::zeroed());
        new.fill(self.bodies, &placed, surface, previous.map(|previous| self.contacts.previous_contact(previous)));
        self.is_touching |= new.contact.is_touching();
        if let Some(previous) = previous {
            self.edits.deferred_updates.extend(self.contacts.replace(previous, &new));
            self.pair.first_contact = previous;
        } else {
            self.edits.added.push(new);
        }
    }

    /// Returns how the pair stands, and how far it may move before it is examined again.
    #[inline(always)]
    pub fn finish(self, allowance: f32, has_patches: bool) -> CachedPoses {
        let margin = self.margin();
        let Self { id, pair, entries: [first, second], bodies, edits, .. } = self;
        let added = [self.first_added as u32, edits.added.len() as u32];
        let removed = [self.first_removed as u32, edits.removed.len() as u32];
        if added[0] < added[1] || removed[0] < removed[1] {
            edits.changes.push(ContactChanges { pair: id, added, removed });
        }
        if pair.flags & TOUCHING != 0 && !self.is_touching {
            edits.maybe_ended.push(id);
        }
        if pair.first_contact != 0 || added[0] < added[1] {
            for slot in pair.slots {
                if !bodies.awake().contains(slot) && bodies.is_dynamic(slot) {
                    edits.to_wake.push([id, slot]);
                }
            }
        }
        pair.flags |= EXAMINED;

        let slack = if has_patches {
            // A mesh has no thickness to go by.
            let thinner =
                if first.thickness > 0.0 { first.thickness.at_most(second.thickness) } else { second.thickness };
            allowance.at_most(REUSE_FRACTION * thinner).at_most(MAX_REUSE_DISTANCE)
        } else {
            allowance - 0.5 * margin
        };
        CachedPoses::fresh(bodies, pair.slots, [first.reach, second.reach], slack, has_patches)
    }
}

/// A patch that is placed in the world, as the next contact of a pair.
#[inline(always)]
pub(super) fn for_solver<'a>((id, pair): (u32, &Pair), patch: &'a ShapePatch, margin: f32) -> ContactPatch<'a> {
    ContactPatch {
        bodies: pair.slots,
        manifold: &patch.manifold,
        release: RELEASE_FRACTION * margin,
        first_offset: patch.first_offset,
        label: TriangleId::new(patch.triangle).0,
        tag: ContactTag { owner: id, next: pair.first_contact, parts: patch.parts },
    }
}

/// Takes out of `removed[from..]` the contact that is most like a patch, on a first shape. One of the same material
/// is preferred, since a body that lies across a border has two contacts with one normal and unlike friction.
#[inline]
fn claim_previous(
    contacts: &mut ContactPartition,
    first: &Shape,
    patch: &ShapePatch,
    removed: &mut Vec<u32>,
    from: usize,
) -> Option<u32> {
    let (mut best, mut best_likeness) = (None, (false, SIMILAR_NORMAL_COSINE));
    // A pair's list holds its contacts last first, so an unchanged order matches from the back.
    for at in (from..removed.len()).rev() {
        let old = contacts.get(removed[at]);
        let agreement = old.normal.dot(patch.manifold.normal);
        if old.tag.parts == patch.parts && agreement > SIMILAR_NORMAL_COSINE {
            let same_material = TriangleId(old.label).get() == patch.triangle
                || first.triangle_material(patch.parts[0], old.label) == patch.material;
            if (same_material, agreement) > best_likeness {
                (best, best_likeness) = (Some(at), (same_material, agreement));
            }
            if same_material && agreement > SAME_NORMAL_COSINE {
                break;
            }
        }
    }
    best.map(|at| removed.remove(at))
}
