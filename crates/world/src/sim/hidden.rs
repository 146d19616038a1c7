//! Takes back the speculative contacts that a neighbour's face hides.
//!
//! One pair cannot tell the seam between two flush bricks from a real corner. So once all pairs are examined, the
//! contacts that a convex part is about to hit are judged against one another.

use bytemuck::Zeroable;
use drystone_geom::Manifold;
use drystone_shapes::contact::{self, Exposure, Patch};
use drystone_solver::{ContactPatch, ContactSurface, NewContact};
use glam::Vec3;

use super::pairs::TOUCHING;
use super::touches::{NEXT, label_of};
use super::{Sim, StepSettings};

/// Only so many of a part's earliest contacts can hide others, which keeps the work linear.
const MOST_HIDERS: usize = 8;

/// A contact that is closing.
pub(super) struct Approach {
    pub pair: u32,
    /// The pair's second.
    pub collider: u32,
    /// When it closes, in steps. Not negative.
    pub time: f32,
    /// In world axes, and from the second body's centre of mass.
    pub patch: Patch,
    pub surface: ContactSurface,
    /// The gap at which its touch ends.
    pub release: f32,
}

/// The second collider and its part, the time's bits, and the index of an [`Approach`].
pub(super) type ApproachKey = [u32; 4];

impl Sim {
    pub(super) fn drop_hidden_contacts(&mut self, settings: &StepSettings) {
        let mut approaches = std::mem::take(&mut self.scratch.approaches);
        let mut keys = std::mem::take(&mut self.scratch.approach_keys);
        let key = |(approach, index): (&Approach, u32)| {
            [approach.collider, approach.patch.parts[1], approach.time.to_bits(), index]
        };
        keys.extend(approaches.iter().zip(0..).map(key));
        keys.sort_unstable();
        for group in keys.chunk_by(|a, b| a[..2] == b[..2]).filter(|group| group.len() > 1) {
            let mut hides = [true; MOST_HIDERS];
            for (at, key) in group.iter().enumerate() {
                let own = &approaches[key[3] as usize];
                let others = group.iter().zip(hides).filter(|&(_, hides)| hides);
                let mut verdicts = others.map(|(key, _)| self.exposure([own, &approaches[key[3] as usize]], settings));
                let Some(verdict) = verdicts.find(|verdict| !matches!(verdict, Exposure::Exposed)) else { continue };
                self.withdraw(own);
                if let Exposure::Flush(manifold) = verdict {
                    self.add_in_place_of(own, &manifold);
                }
                if at < MOST_HIDERS {
                    hides[at] = false;
                }
            }
        }
        approaches.clear();
        keys.clear();
        (self.scratch.approaches, self.scratch.approach_keys) = (approaches, keys);
    }

    fn exposure(&self, approaches: [&Approach; 2], settings: &StepSettings) -> Exposure {
        let ([own, other], bodies) = (approaches, self.motion());
        let pairs = approaches.map(|approach| self.live.pairs.get(approach.pair));
        let slots = pairs.map(|pair| pair.slots[0]);
        // A face hides only what moves with it, and a loose body gives way.
        let move_as_one = slots[0] == slots[1]
            || (!slots.iter().any(|&slot| bodies.is_dynamic(slot))
                && bodies.velocity(slots[0]) == bodies.velocity(slots[1]));
        // A mesh knows its own inner edges.
        if !move_as_one || (own.pair == other.pair && own.patch.parts == other.patch.parts) {
            return Exposure::Exposed;
        }
        let extent = |which: usize, direction: Vec3| {
            let entries = pairs[which].colliders.map(|collider| self.entry(collider));
            let (query, to_world) = self.pair_query(pairs[which], entries, settings);
            let (shapes, part) = (entries.map(|entry| &entry.params.shape), approaches[which].patch.parts[0]);
            contact::part_extent(shapes, part, &query, to_world.inverse_vector(direction))
                + direction.dot(to_world.origin)
        };
        contact::exposure([&own.patch.manifold, &other.patch.manifold], self.entry(own.collider).thickness, extent)
    }

    /// Removes the contact that was made from an approach.
    fn withdraw(&mut self, Approach { pair: id, patch, .. }: &Approach) {
        let (pair, state) = (self.live.pairs.get_mut(*id), &mut self.live.solver.state);
        let (mut before, mut at) = (0, pair.first_contact);
        while at != 0 {
            let contact = state.contacts.get(at);
            let next = contact.tag[NEXT];
            if contact.tag[2..] == patch.parts && contact.normal == patch.manifold.normal {
                *(if before == 0 { &mut pair.first_contact } else { &mut state.contacts.tag_mut(before)[NEXT] }) = next;
                state.remove_contact(at);
                break;
            }
            (before, at) = (at, next);
        }
        if pair.flags & TOUCHING != 0 {
            self.scratch.doubtful.push(*id);
        }
    }

    fn add_in_place_of(&mut self, Approach { pair: id, patch, surface, release, .. }: &Approach, manifold: &Manifold) {
        let (pair, state) = (self.live.pairs.get_mut(*id), &mut self.live.solver.state);
        let placed = ContactPatch {
            bodies: pair.slots,
            manifold,
            release: *release,
            first_offset: patch.first_offset.reject_from_normalized(manifold.normal),
            label: label_of(patch.material),
            tag: [*id, pair.first_contact, patch.parts[0], patch.parts[1]],
        };
        let mut new = NewContact::zeroed();
        new.fill(&state.bodies, &placed, surface, None);
        pair.first_contact = state.add_contact(pair.slots, *id, &new);
    }
}
