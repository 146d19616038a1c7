//! Takes back the speculative contacts that a neighbour's face hides.
//!
//! One pair cannot tell the seam between two flush bricks from a real corner. So once all pairs are examined, the
//! contacts that a convex part is about to hit are judged against one another.

use bytemuck::Zeroable;
use drystone_geom::{Manifold, Transform};
use drystone_shapes::contact::{self, Exposure, ShapePatch};
use drystone_solver::{ContactSurface, NewContact};
use glam::Vec3;

use super::narrow::{for_solver, place_in_world};
use super::pairs::TOUCHING;
use super::touches::NEXT;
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
    /// As it was found, in the first collider's frame.
    pub patch: ShapePatch,
    /// Of the contact that was made from it.
    pub normal: Vec3,
    pub surface: ContactSurface,
}

/// The second collider and its part, the time's bits, and the index of an [`Approach`].
pub(super) type ApproachKey = [u32; 4];

impl Sim {
    pub(super) fn drop_hidden_contacts(&mut self, settings: &StepSettings) {
        let approaches = std::mem::take(&mut self.scratch.approaches);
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
                    self.add_in_place_of(own, manifold, settings);
                }
                if at < MOST_HIDERS {
                    hides[at] = false;
                }
            }
        }
        keys.clear();
        (self.scratch.approaches, self.scratch.approach_keys) = (approaches, keys);
    }

    fn exposure(&self, approaches: [&Approach; 2], settings: &StepSettings) -> Exposure {
        let ([own, other], bodies) = (approaches, self.motion());
        // A mesh knows its own inner edges.
        if own.pair == other.pair && own.patch.parts == other.patch.parts {
            return Exposure::Exposed;
        }
        let pairs = approaches.map(|approach| self.live.pairs.get(approach.pair));
        let slots = pairs.map(|pair| pair.slots[0]);
        // A face hides only what moves with it, and a loose body gives way.
        let move_as_one = slots[0] == slots[1]
            || (!slots.iter().any(|&slot| bodies.is_dynamic(slot))
                && bodies.velocity(slots[0]) == bodies.velocity(slots[1]));
        if !move_as_one {
            return Exposure::Exposed;
        }
        let entries = pairs.map(|pair| pair.colliders.map(|collider| self.entry(collider)));
        let to_own = Transform::from(self.pose_of(entries[0][0]).to_local(&self.pose_of(entries[1][0])));
        let extent = |which: usize, direction: Vec3| {
            let (query, _) = self.pair_query(pairs[which], entries[which], settings);
            let (shapes, part) = (entries[which].map(|entry| &entry.params.shape), approaches[which].patch.parts[0]);
            let frame = [&Transform::IDENTITY, &to_own][which];
            contact::part_extent(shapes, part, &query, frame.inverse_vector(direction)) + direction.dot(frame.origin)
        };
        let other = ShapePatch { manifold: other.patch.manifold.transformed(&to_own), ..other.patch };
        contact::exposure([&own.patch, &other], entries[0][1].thickness, extent)
    }

    /// Removes the contact that was made from an approach.
    fn withdraw(&mut self, Approach { pair: id, patch, normal, .. }: &Approach) {
        let (pair, state) = (self.live.pairs.get_mut(*id), &mut self.live.solver.state);
        let (mut before, mut at) = (0, pair.first_contact);
        while at != 0 {
            let contact = state.contacts.get(at);
            let next = contact.tag[NEXT];
            if contact.tag[2..] == patch.parts && contact.normal == *normal {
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

    fn add_in_place_of(&mut self, approach: &Approach, manifold: Manifold, settings: &StepSettings) {
        let pair = *self.live.pairs.get(approach.pair);
        let (query, to_world) = self.pair_query(&pair, pair.colliders.map(|collider| self.entry(collider)), settings);
        let first_offset = approach.patch.first_offset.reject_from_normalized(manifold.normal);
        let (mut patch, mut new) = (ShapePatch { manifold, first_offset, ..approach.patch }, NewContact::zeroed());
        place_in_world(&mut patch, &query, &to_world);
        new.fill(self.motion(), &for_solver((approach.pair, &pair), &patch, &query), &approach.surface, None);
        let contact = self.live.solver.state.add_contact(pair.slots, approach.pair, &new);
        self.live.pairs.get_mut(approach.pair).first_contact = contact;
    }
}
