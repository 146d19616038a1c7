//! Before the solve: finds the impacts of the coming step, and notes how their points move.

use bytemuck::Zeroable;
use drystone_geom::math::Bounded;
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::{HitScratch, LeadingPoint, OpenImpact, Tracked, impact_along, impacts_between};
use crate::sim::approach::FreeFlight;
use crate::sim::pairs::Pair;
use crate::sim::{Sim, StepSettings};

impl Sim {
    pub(in crate::sim) fn predict_hits(&mut self, settings: &StepSettings) {
        if !self.reports_hits(settings) {
            return;
        }
        let HitScratch { mut tracked, mut velocities } = std::mem::take(&mut self.scratch.hits);
        velocities.resize(self.flat.moving_bodies.len(), Default::default());
        self.motion().awake().for_each(|slot| velocities[slot as usize] = self.motion().velocity(slot));

        tracked.clear();
        tracked.extend(self.flat.hits.open.iter().map(|&impact| Tracked { impact, lead: None, is_relayed: false }));
        let open = tracked.len();
        self.flat.pairs.awake.for_each(|id| {
            let pair = self.flat.pairs.get(id);
            if pair.first_contact == 0 {
                return;
            }
            let first = tracked[..open].partition_point(|tracked| tracked.impact.touch.colliders < pair.colliders);
            let known = impacts_between(&tracked[first..open], pair.colliders);
            let (count, minimum) = (known.len(), self.minimum_hit_speed(pair.colliders, settings));
            if count > 0 || (minimum < f32::INFINITY && self.most_approach_speed(pair, settings) >= minimum) {
                let mut own = SmallVec::from_slice(known);
                self.begin_impacts(pair, minimum, &mut own, settings);
                (0..own.len()).for_each(|index| self.follow_impact(pair, &mut own, index, settings));
                tracked[first..first + count].copy_from_slice(&own[..count]);
                tracked.extend_from_slice(&own[count..]);
            }
        });
        tracked.sort_by_key(|tracked| tracked.impact.touch.colliders);
        self.scratch.hits = HitScratch { tracked, velocities };
    }

    /// A bound on the speed at which a pair's surfaces can meet in the two steps to come, which spares reading the
    /// contacts of what rests.
    fn most_approach_speed(&self, pair: &Pair, settings: &StepSettings) -> f32 {
        let [first, second] = pair.slots.map(|slot| self.motion().velocity(slot));
        let mut speed = first.0.distance(second.0);
        for (side, (_, spin)) in [first, second].into_iter().enumerate() {
            let acceleration = self.motion().free_acceleration(pair.slots[side], settings.gravity);
            speed += spin.length() * self.entry(pair.colliders[side]).reach;
            speed += 2.0 * settings.time_step * acceleration.length();
        }
        speed
    }

    /// Adds an impact for each surface that has none and has a point that arrives fast enough.
    fn begin_impacts(&self, pair: &Pair, minimum: f32, own: &mut SmallVec<[Tracked; 2]>, settings: &StepSettings) {
        let contacts = self.flat.solver.contacts();
        for id in self.contacts_of(pair) {
            let normal = contacts.get(id).normal;
            if impact_along(own, normal).is_some() {
                continue;
            }
            let points = SmallVec::<[_; 4]>::from_iter(self.point_motions(pair, id));
            let Some(fastest) = points.iter().min_by(|a, b| a.speed.total_cmp(&b.speed)) else { continue };
            let flight = FreeFlight::new(self.closing_acceleration(pair, fastest.arms, normal, settings), settings);
            let seconds = settings.time_step + flight.substep;
            if points.iter().any(|point| flight.arrival_speed(point, seconds) >= minimum) {
                let mut impact = OpenImpact { acceleration: flight.acceleration, ..OpenImpact::zeroed() };
                self.locate_impact(&mut impact, pair, id);
                own.push(Tracked { impact, lead: None, is_relayed: false });
            }
        }
    }

    /// Finds the leading point of one of a pair's impacts. If that is its fastest so far, the impact moves to the middle
    /// of the points that arrive.
    fn follow_impact(&self, pair: &Pair, own: &mut [Tracked], which: usize, settings: &StepSettings) {
        let (contacts, Tracked { mut impact, mut lead, .. }) = (self.flat.solver.contacts(), own[which]);
        let flight = FreeFlight::new(impact.acceleration, settings);
        let [first, second] = pair.slots.map(|slot| self.motion().velocity(slot).0);
        let (mut middle, mut weight) = (Vec3::ZERO, 0.0);
        for id in self.contacts_of(pair).filter(|&id| impact_along(own, contacts.get(id).normal) == Some(which)) {
            if impact.seconds == 0.0 {
                impact.load += contacts.steady_force(id);
            }
            let (normal, points) =
                (contacts.get(id).normal, SmallVec::<[_; 4]>::from_iter(self.point_motions(pair, id)));
            // The lever arms end in a plane through the nearest point.
            let least_gap = points.iter().fold(f32::MAX, |least, point| point.gap.at_most(least));
            let drift = second.reject_from_normalized(normal) + first.project_onto_normalized(normal);
            for (index, &motion) in points.iter().enumerate() {
                let arrival_speed = flight.arrival_speed(&motion, settings.time_step + flight.substep);
                if arrival_speed > 0.0 {
                    middle += (motion.arms[1] - normal * least_gap) * arrival_speed + drift * motion.gap.at_least(0.0);
                    weight += arrival_speed;
                    if lead.is_none_or(|lead| arrival_speed > lead.arrival_speed) {
                        lead = Some(LeadingPoint { contact: id, index, motion, arrival_speed });
                    }
                }
            }
        }
        if let Some(lead) = lead.filter(|lead| lead.arrival_speed > impact.approach_speed) {
            self.locate_impact(&mut impact, pair, lead.contact);
            impact.point = self.motion().center(pair.slots[1]) + DVec3::from(middle / weight);
            impact.approach_speed = lead.arrival_speed;
        }
        (own[which].impact, own[which].lead) = (impact, lead);
    }
}
