//! Impacts that could not be foreseen: a body is struck, crosses a gap and strikes another, all in one step.
//!
//! The speed of the second impact is never seen between steps, so it is worked out from its impulse `J`, the response
//! `K` and the restitution `e`, as `J K / (1 + e)`. That is too much if something heavy pushes from behind, so it is
//! capped by what the impacts nearby can have passed on.

use bytemuck::Zeroable;
use drystone_geom::math::Bounded;
use smallvec::SmallVec;

use super::{OpenImpact, Tracked, impact_along, impacts_between};
use crate::sim::approach::relative_velocity;
use crate::sim::lists::Cursor;
use crate::sim::pairs::Pair;
use crate::sim::{Sim, StepSettings};

/// The most bodies that are searched for the impact which drove another.
const MOST_BODIES: usize = 16;

impl Sim {
    /// Adds to a list that is sorted by colliders, and leaves it so.
    pub(super) fn add_relayed_impacts(&self, tracked: &mut Vec<Tracked>, settings: &StepSettings) {
        let (contacts, foreseen) = (self.flat.solver.contacts(), tracked.len());
        for &(id, normal_speed) in self.flat.solver.outcome().touch_changed {
            let (contact, impulse) = (contacts.get(id), contacts.normal_force(id) * settings.time_step);
            let pair = self.flat.pairs.get(contact.tag.owner);
            let minimum = self.minimum_hit_speed(pair.colliders, settings);
            if impulse <= 0.0 || minimum == f32::INFINITY {
                continue;
            }
            let (arms, bounce) = (self.flat.solver.contact_arms(id), 1.0 + contact.restitution());
            let speed_left =
                -relative_velocity(pair.slots.map(|slot| self.motion().velocity(slot)), arms).dot(contact.normal);
            let speed = impulse * self.response(pair, arms, contact.normal) / bounce + speed_left.at_least(0.0);
            let is_foreseen = impact_along(impacts_between(&tracked[..foreseen], pair.colliders), contact.normal);
            if speed < minimum || is_foreseen.is_some() {
                continue;
            }
            let own = (-normal_speed).at_least(0.0);
            let passed_on = bounce * (self.fastest_impact_near(pair) - own);
            let approach_speed = speed.at_most(own + passed_on);
            if passed_on > 0.0 && approach_speed >= minimum {
                let point = self.motion().center(pair.slots[1]) + arms[1].as_dvec3();
                let mut impact =
                    OpenImpact { point, approach_speed, speed_change: approach_speed, ..OpenImpact::zeroed() };
                self.locate_impact(&mut impact, pair, id);
                tracked.push(Tracked { impact, lead: None, is_relayed: true });
            }
        }
        if tracked.len() > foreseen {
            tracked.sort_by_key(|tracked| tracked.impact.touch.colliders);
            // Several contacts of one surface may each have been found.
            tracked.dedup_by(|later, kept| {
                later.is_relayed
                    && later.impact.touch.colliders == kept.impact.touch.colliders
                    && impact_along(&[*kept], later.impact.normal).is_some()
            });
        }
    }

    /// The fastest approach before the step, of the other contacts that have pushed on a pair's bodies, directly or
    /// through their neighbours. The search is breadth first.
    fn fastest_impact_near(&self, own: &Pair) -> f32 {
        let (contacts, bodies) = (self.flat.solver.contacts(), self.motion());
        let mut slots =
            SmallVec::<[_; MOST_BODIES]>::from_iter(own.slots.into_iter().filter(|&slot| bodies.is_dynamic(slot)));
        let (mut fastest, mut searched) = (0.0, 0);
        while let Some(&slot) = slots.get(searched) {
            let mut cursor = Cursor(self.flat.moving_bodies[slot as usize].first_pair);
            while let Some((id, side)) = cursor.next(&self.flat.pairs.lists) {
                let pair = self.flat.pairs.get(id);
                let pushes = |&contact: &u32| pair.colliders != own.colliders && contacts.normal_force(contact) > 0.0;
                for contact in self.contacts_of(pair).filter(pushes) {
                    let velocity = relative_velocity(
                        pair.slots.map(|slot| self.velocity_before(slot)),
                        self.flat.solver.contact_arms(contact),
                    );
                    fastest = (-velocity.dot(contacts.get(contact).normal)).at_least(fastest);
                    let other = pair.slots[1 - side];
                    if bodies.is_dynamic(other) && slots.len() < MOST_BODIES && !slots.contains(&other) {
                        slots.push(other);
                    }
                }
            }
            searched += 1;
        }
        fastest
    }
}
