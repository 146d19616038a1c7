//! Drops *ghost contacts*: speculative contacts with an edge that a neighbour's face hides.
//!
//! ```text
//!         ( ball ) -->
//!   +-----------+-----------+    The pair of the ball and B sees B's top left edge in the ball's way.
//!   |     A     |     B     |    Only A's face shows that nothing sticks out there.
//!   +-----------+-----------+
//! ```
//!
//! One pair cannot tell such a seam from a real corner. So once all pairs are examined, the contacts that a convex part
//! is about to hit are judged against one another, earliest first.

use bytemuck::Zeroable;
use drystone_geom::{Manifold, Transform};
use drystone_shapes::contact::{self, Exposure, ShapePatch};
use drystone_solver::{ContactSurface, NewContact};
use glam::Vec3;

use super::examine::place_in_world;
use super::pairs::TOUCHING;
use super::replace::for_solver;
use super::report::TriangleId;
use super::{Sim, StepSettings};

/// Only so many of a part's earliest contacts can hide others, which keeps the work linear.
const MOST_HIDERS: usize = 8;

/// A speculative contact whose gap is closing.
pub(super) struct ClosingContact {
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

/// Puts the contacts of one part together, earliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    collider: u32,
    part: u32,
    /// The bits of a time that is not negative are in the order of the times.
    time: u32,
    pair: u32,
    index: u32,
}

#[derive(Default)]
pub(super) struct GhostScratch {
    closing: Vec<ClosingContact>,
    keys: Vec<SortKey>,
}

impl GhostScratch {
    pub fn clear(&mut self) {
        self.closing.clear();
    }

    /// Takes contacts to judge.
    pub fn add(&mut self, closing: &mut Vec<ClosingContact>) {
        self.closing.append(closing);
    }
}

impl Sim {
    pub(super) fn drop_ghost_contacts(&mut self, settings: &StepSettings) {
        let GhostScratch { closing, mut keys } = std::mem::take(&mut self.scratch.ghost);
        let key = |(found, index): (&ClosingContact, u32)| SortKey {
            collider: found.collider,
            part: found.patch.parts[1],
            time: found.time.to_bits(),
            pair: found.pair,
            index,
        };
        keys.extend(closing.iter().zip(0..).map(key));
        keys.sort_unstable();
        for group in keys.chunk_by(|a, b| (a.collider, a.part) == (b.collider, b.part)).filter(|group| group.len() > 1)
        {
            let mut hides = [true; MOST_HIDERS];
            for (at, key) in group.iter().enumerate() {
                let own = &closing[key.index as usize];
                let others = group.iter().zip(hides).filter(|&(_, hides)| hides);
                let mut verdicts = others.map(|(key, _)| self.exposure([own, &closing[key.index as usize]], settings));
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
        self.scratch.ghost = GhostScratch { closing, keys };
    }

    fn exposure(&self, closing: [&ClosingContact; 2], settings: &StepSettings) -> Exposure {
        let ([own, other], bodies) = (closing, self.motion());
        // A mesh knows its own inner edges.
        if own.pair == other.pair && own.patch.parts == other.patch.parts {
            return Exposure::Exposed;
        }
        let pairs = closing.map(|found| self.flat.pairs.get(found.pair));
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
            let (shapes, part) = (entries[which].map(|entry| &entry.params.shape), closing[which].patch.parts[0]);
            let frame = [&Transform::IDENTITY, &to_own][which];
            contact::part_extent(shapes, part, &query, frame.inverse_vector(direction)) + direction.dot(frame.origin)
        };
        let other = ShapePatch { manifold: other.patch.manifold.transformed(&to_own), ..other.patch };
        contact::exposure([&own.patch, &other], entries[0][1].thickness, extent)
    }

    /// Removes the contact that was made from a closing one.
    fn withdraw(&mut self, ClosingContact { pair: id, patch, normal, .. }: &ClosingContact) {
        let (pair, solver) = (self.flat.pairs.get_mut(*id), &mut self.flat.solver);
        let (mut before, mut at) = (0, pair.first_contact);
        while at != 0 {
            let contact = solver.contacts().get(at);
            let next = contact.tag.next;
            if contact.tag.parts == patch.parts
                && TriangleId(contact.label).get() == patch.triangle
                && contact.normal == *normal
            {
                match before {
                    0 => pair.first_contact = next,
                    _ => solver.set_next_contact(before, next),
                }
                solver.remove_contact(at);
                break;
            }
            (before, at) = (at, next);
        }
        if pair.flags & TOUCHING != 0 {
            self.scratch.touches.recheck([*id]);
        }
    }

    fn add_in_place_of(&mut self, found: &ClosingContact, manifold: Manifold, settings: &StepSettings) {
        let pair = *self.flat.pairs.get(found.pair);
        let (query, to_world) = self.pair_query(&pair, pair.colliders.map(|collider| self.entry(collider)), settings);
        let first_offset = found.patch.first_offset.reject_from_normalized(manifold.normal);
        let (mut patch, mut new) = (ShapePatch { manifold, first_offset, ..found.patch }, NewContact::zeroed());
        place_in_world(&mut patch, &query, &to_world);
        new.fill(self.motion(), &for_solver((found.pair, &pair), &patch, query.margin), &found.surface, None);
        let contact = self.flat.solver.add_contact(pair.slots, found.pair, &new);
        self.flat.pairs.get_mut(found.pair).first_contact = contact;
    }
}
