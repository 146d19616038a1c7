//! After the solve: adds the step's impulse to each impact, and reports those that are over.

use drystone_geom::math::Bounded;

use super::{LeadingPoint, OpenImpact, Tracked, impact_along};
use crate::sim::approach::FreeFlight;
use crate::sim::pairs::Pair;
use crate::sim::{Sim, StepSettings};
use crate::tolerances::{
    IMPACT_END_FRACTION, IMPACT_MERGE_SECONDS, MAX_IMPACT_SECONDS, MIN_IMPULSE_SHARE, MIN_STOPPED_FRACTION,
};

impl Sim {
    pub(in crate::sim) fn report_hits(&mut self, settings: &StepSettings) {
        if !self.reports_hits(settings) {
            return;
        }
        let mut tracked = std::mem::take(&mut self.scratch.hits.tracked);
        self.add_relayed_impacts(&mut tracked, settings);
        self.flat.hits.open.clear();
        for own in tracked.chunk_by(|a, b| a.impact.touch.colliders == b.impact.touch.colliders) {
            let colliders = own[0].impact.touch.colliders;
            let pair = self.flat.pairs.find(colliders).map(|id| *self.flat.pairs.get(id));
            for which in 0..own.len() {
                let (impact, goes_on) = match pair.filter(|pair| pair.colliders == colliders) {
                    Some(pair) => self.measure_impact(&pair, own, which, settings),
                    None => (own[which].impact, false),
                };
                // One with no impulse was foreseen too early, or was prevented by something else.
                if impact.impulse > 0.0 && goes_on {
                    self.flat.hits.open.push(impact);
                } else if impact.impulse > 0.0 && impact.speed_change >= MIN_STOPPED_FRACTION * impact.approach_speed {
                    self.events.push(impact.event(impact.impulse));
                } else if own[which].lead.is_none()
                    && impact.impulse > 0.0
                    && impact.speed_change >= self.minimum_hit_speed(colliders, settings)
                {
                    // It glanced off before it was stopped, so it is as fast as the speed that it lost.
                    self.events
                        .push(OpenImpact { approach_speed: impact.speed_change, ..impact }.event(impact.impulse));
                }
            }
        }
        self.scratch.hits.tracked = tracked;
    }

    /// Brings one of a pair's impacts to the end of the step, and says whether it goes on.
    fn measure_impact(
        &self,
        pair: &Pair,
        own: &[Tracked],
        which: usize,
        settings: &StepSettings,
    ) -> (OpenImpact, bool) {
        let (contacts, Tracked { mut impact, lead, is_relayed }) = (self.flat.solver.contacts(), own[which]);
        let (flight, mut force, mut still_to_arrive) = (FreeFlight::new(impact.acceleration, settings), 0.0, 0.0);
        for id in self.contacts_of(pair).filter(|&id| impact_along(own, contacts.get(id).normal) == Some(which)) {
            force += contacts.normal_force(id) * contacts.get(id).normal.dot(impact.normal);
            for point in self.point_motions(pair, id).filter(|point| point.speed < 0.0) {
                let speed = flight.arrival_speed(&point, IMPACT_MERGE_SECONDS.at_least(settings.time_step));
                still_to_arrive = speed.at_least(still_to_arrive);
            }
        }
        let impulse = (force - impact.load).at_least(0.0) * settings.time_step;
        match lead {
            Some(lead) => self.add_impulse(&mut impact, impulse, (pair, &lead), settings),
            None if is_relayed => impact.impulse = impulse,
            None => {}
        }
        impact.seconds += settings.time_step;
        // What is left when it ends must be too slow to begin another.
        let slowest =
            (IMPACT_END_FRACTION * impact.approach_speed).at_most(self.minimum_hit_speed(pair.colliders, settings));
        let is_late = impact.seconds > MAX_IMPACT_SECONDS.at_least(settings.time_step);
        let goes_on = still_to_arrive >= slowest && !is_late;
        if goes_on {
            impact.impulse_to_come = self.impulse_to_come(pair, impact.normal, settings);
        }
        (impact, goes_on)
    }

    /// Adds the share of a step's impulse that stopped or bounced the leading point, and did not bear weight.
    fn add_impulse(
        &self,
        impact: &mut OpenImpact,
        impulse: f32,
        (pair, lead): (&Pair, &LeadingPoint),
        settings: &StepSettings,
    ) {
        let after =
            self.point_motions(pair, lead.contact).nth(lead.index).expect("the solver keeps a contact's points");
        let parting = FreeFlight::new(impact.acceleration, settings).speed_at_surface(&after);
        let at_surface = lead.arrival_speed + if after.speed > 0.0 { parting } else { -parting };
        let in_all = after.speed - lead.motion.speed + impact.acceleration * settings.time_step;
        // Another impact may have turned the point back, so a small change of speed says nothing of the mass.
        let mass = impulse / in_all.at_least(MIN_STOPPED_FRACTION * lead.arrival_speed);
        let share = impulse - mass * (in_all - at_surface);
        let speed_given = share * self.response(pair, lead.motion.arms, impact.normal);
        if speed_given > MIN_IMPULSE_SHARE * lead.arrival_speed {
            impact.impulse += share;
            // A body that spins fast may be stopped by another point than the one that was foreseen.
            let [first, second] = pair.slots.map(|slot| self.motion().velocity(slot).0 - self.velocity_before(slot).0);
            impact.speed_change += at_surface.at_least((second - first).dot(impact.normal)).at_least(0.0);
        }
    }
}
