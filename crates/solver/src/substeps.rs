//! How many substeps a contact needs, and which bodies are asking for more than the world's.
//!
//! A contact is a spring whose stiffness follows the mass of its lighter body and the square of the number of substeps
//! `n`. Let `a` be the acceleration that its load alone would give that body, `t` the thickness of the thinner body,
//! and `T` the step. Then it needs
//!
//! ```text
//! not to sag        n² ≥ a T² / (t MAX_SAG)
//! not to buckle     n² ≥ a T² (a / g)² / (t BUCKLING)                          between faces only
//! for an impact     n  ≥ IMPACT_DEPTH_FACTOR speed T (ratio of masses) / (depth allowed)
//! ```
//!
//! An island is *hard* if one of its contacts needs more substeps than it has. It is then solved by Newton's method, or
//! if that costs too much it gets those substeps. Every rule here reads only one contact or one island.

use drystone_geom::math::Bounded;

use crate::batch::StepReport;
use crate::direct::{Single, Width};
use crate::graph::Family;
use crate::plan::Plan;
use crate::tolerances::{
    BUCKLING, IMPACT_DEPTH_FACTOR, IMPACT_MASS_RATIO, IMPACT_SPEED, IMPACT_THICKNESS, MAX_IMPACT_DEPTH,
    MAX_IMPACT_DEPTH_FRACTION, MAX_SAG, MIN_BUCKLING_GRAVITY, NOMINAL_STEP, REQUEST_STEPS, STEPS_AFTER_IMPACT,
    TOP_TURN_PER_SUBSTEP,
};
use crate::{SolveSettings, SolverState};

/// A hard island gets at most this many times the world's substeps.
const MOST_TIMES: u32 = 8;
/// Nor may its extra substeps times its constraints exceed this.
const MOST_EXTRA_WORK: u32 = 24_000;
/// Counts rise in steps of this, so that islands share batches.
const SUBSTEP_INCREMENT: u32 = 4;
/// After the direct solver has given an island up, it waits for 2, 4, … and at most 2 to this power of steps.
const MOST_BACKOFF: u8 = 6;

/// What a body asks of its island.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct SubstepRequest {
    /// The substeps that its contacts need, or 0 if the world's will do.
    pub substeps: u8,
    /// The steps for which that still holds.
    hold: u8,
    /// The steps until its island may be solved directly again.
    pub wait: u8,
    /// How often in a row the direct solver has given its island up.
    failures: u8,
}

impl SubstepRequest {
    pub fn is_idle(self) -> bool {
        self.substeps == 0 && self.wait == 0
    }
}

/// A steady force on a contact between dynamic bodies.
pub(crate) struct ContactLoad<W: Width> {
    /// What the force alone would give the lighter body, in m/s².
    pub acceleration: W::Real,
    /// Of the thinner body.
    pub thickness: W::Real,
    /// Positive if the contact is between faces, and so resists tilting.
    pub flat: W::Real,
}

impl<W: Width> ContactLoad<W> {
    /// The square of the number of substeps that it needs.
    #[inline(always)]
    pub fn squared_substeps(&self, width: W, settings: &SolveSettings) -> W::Real {
        let (step, gravity) = (settings.time_step.at_least(NOMINAL_STEP), settings.gravity.length());
        let weights = self.acceleration * width.splat(if gravity > MIN_BUCKLING_GRAVITY { 1.0 / gravity } else { 0.0 });
        let buckling = W::where_positive(self.flat, weights * weights * width.splat(1.0 / BUCKLING));
        self.acceleration * width.splat(step * step) / self.thickness * W::max(buckling, width.splat(1.0 / MAX_SAG))
    }
}

/// The most substeps for an island with this many constraints.
pub(crate) fn most_substeps(settings: &SolveSettings, constraints: u32) -> u32 {
    let extra = MOST_EXTRA_WORK / constraints.max(1) / SUBSTEP_INCREMENT * SUBSTEP_INCREMENT;
    (settings.substeps + extra).min(MOST_TIMES * settings.substeps).min(u8::MAX.into())
}

impl SolverState {
    /// Whether an impact between two bodies may be too much for the world's substeps.
    #[inline]
    pub(crate) fn is_impact_prone(&self, [a, b]: [u32; 2]) -> bool {
        let [p, q] = [a, b].map(|slot| self.bodies.velocities[slot as usize].inverse_mass);
        p > 0.0
            && q > 0.0
            && (p > IMPACT_MASS_RATIO * q
                || q > IMPACT_MASS_RATIO * p
                || self.least_thickness([a, b]) < IMPACT_THICKNESS)
    }

    #[inline]
    pub(crate) fn least_thickness(&self, [a, b]: [u32; 2]) -> f32 {
        self.bodies.properties[a as usize].thickness.at_most(self.bodies.properties[b as usize].thickness)
    }

    /// Measuring a load takes a step, in which an impact would already sink in. So impacts are predicted.
    pub(crate) fn predict_impacts(&mut self, settings: &SolveSettings, ids: &mut Vec<u32>) {
        self.contacts.impact_prone.list_into(ids);
        let step = settings.time_step.at_least(NOMINAL_STEP);
        for &id in &*ids {
            let bodies = self.contacts.links[id as usize].bodies;
            let [p, q] = bodies.map(|slot| self.bodies.velocities[slot as usize].inverse_mass);
            // A light body is crushed only if another contact holds it from behind. One with joints has more mass than
            // its own, and is left out.
            let is_supported = |slot: u32| {
                let colours = self.bodies.nodes[slot as usize].colours;
                colours[Family::Joint as usize] == 0 && colours.iter().map(|used| used.count_ones()).sum::<u32>() > 1
            };
            if (p >= q && is_supported(bodies[0])) || (q >= p && is_supported(bodies[1])) {
                let thickness = self.least_thickness(bodies);
                let speed = self.closing_speed(id, settings);
                let dent = IMPACT_DEPTH_FACTOR * speed * step * (p / q).at_least(q / p);
                self.ask_for_substeps(
                    settings,
                    bodies[1],
                    dent / (MAX_IMPACT_DEPTH_FRACTION * thickness).at_most(MAX_IMPACT_DEPTH),
                );
            }
        }
    }

    /// For a load that has not been measured yet.
    pub(crate) fn predict_load(&mut self, settings: &SolveSettings, bodies: [u32; 2], force: f32, flat: bool) {
        let [p, q] = bodies.map(|slot| self.bodies.velocities[slot as usize].inverse_mass);
        let load = ContactLoad::<Single> {
            acceleration: force * p.at_least(q),
            thickness: self.least_thickness(bodies),
            flat: f32::from(flat),
        };
        self.ask_for_substeps(settings, bodies[1], load.squared_substeps(Single, settings).sqrt());
    }

    fn ask_for_substeps(&mut self, settings: &SolveSettings, slot: u32, needed: f32) {
        if needed > settings.substeps as f32 {
            let increments = libm::ceilf(needed.at_most(u8::MAX.into()) / SUBSTEP_INCREMENT as f32) as u32;
            let substeps = (increments * SUBSTEP_INCREMENT).min(most_substeps(settings, 0)) as u8;
            let request = &mut self.bodies.nodes[slot as usize].request;
            if substeps >= request.substeps {
                let rises = std::mem::replace(&mut request.substeps, substeps) < substeps;
                request.hold = REQUEST_STEPS;
                if rises {
                    self.bodies.requesting.set(slot, true);
                    self.graph_changed();
                }
            }
        }
    }

    /// Takes in what a step has measured. `slots` and `has_impact` are memory to work in.
    pub(crate) fn review_loads(
        &mut self,
        settings: &SolveSettings,
        plan: &Plan,
        report: &mut StepReport,
        slots: &mut Vec<u32>,
        has_impact: &mut Vec<Option<bool>>,
    ) {
        self.steps = self.steps.wrapping_add(1);
        self.age_requests(slots);
        for &(id, _) in report.touch_changed.iter().filter(|(_, speed)| *speed < -IMPACT_SPEED) {
            self.bodies.nodes[self.contacts.links[id as usize].bodies[1] as usize].last_impact_step = self.steps;
        }
        // By island, and worked out when it is first needed.
        has_impact.clear();
        has_impact.resize(if report.loads.is_empty() { 0 } else { plan.islands.len() }, None);
        // The order of these lists changes nothing.
        for (slot, squared) in report.loads.drain(..) {
            let island = plan.island_of(slot);
            let is_disturbed = *has_impact[island].get_or_insert_with(|| {
                let had_impact = |slot: &u32| {
                    let last_impact_step = self.bodies.nodes[*slot as usize].last_impact_step;
                    last_impact_step != 0 && self.steps.wrapping_sub(last_impact_step) < STEPS_AFTER_IMPACT
                };
                plan.slots[plan.islands[island].bodies.clone()].iter().any(had_impact)
            });
            let request = &mut self.bodies.nodes[slot as usize].request;
            if !is_disturbed {
                self.ask_for_substeps(settings, slot, squared.sqrt());
            } else if request.substeps != 0 {
                request.hold = REQUEST_STEPS;
            }
        }
        for slot in report.tops.drain(..) {
            let needed = self.bodies.velocity(slot).1.length() * settings.time_step / TOP_TURN_PER_SUBSTEP;
            if needed > settings.substeps as f32 {
                self.ask_for_substeps(settings, slot, needed);
                // The direct solver has no substeps.
                let wait = &mut self.bodies.nodes[slot as usize].request.wait;
                if std::mem::replace(wait, REQUEST_STEPS.max(*wait)) == 0 {
                    self.graph_changed();
                }
            }
        }
        for (bodies, solved) in report.direct_solves.drain(..) {
            self.note_direct_solve(&plan.slots[bodies], solved);
        }
    }

    /// Counts a step. What is still needed is asked for again afterward.
    fn age_requests(&mut self, slots: &mut Vec<u32>) {
        self.bodies.requesting.list_into(slots);
        for &slot in &*slots {
            let request = &mut self.bodies.nodes[slot as usize].request;
            let (lapses, may_retry) = (request.hold == 1, request.wait == 1);
            (request.hold, request.wait) = (request.hold.saturating_sub(1), request.wait.saturating_sub(1));
            if lapses {
                request.substeps = 0;
            }
            if request.is_idle() {
                self.bodies.requesting.set(slot, false);
            }
            if lapses || may_retry {
                self.graph_changed();
            }
        }
    }

    /// Notes whether the direct solver solved an island, which if not waits before it is tried again.
    fn note_direct_solve(&mut self, slots: &[u32], solved: bool) {
        let failures = |slot: &u32| self.bodies.nodes[*slot as usize].request.failures;
        let failures = if solved { 0 } else { (slots.iter().map(failures).max().unwrap_or(0) + 1).min(MOST_BACKOFF) };
        for &slot in slots {
            let request = &mut self.bodies.nodes[slot as usize].request;
            request.failures = failures;
            if !solved {
                request.wait = 1 << failures;
                self.bodies.requesting.set(slot, true);
            }
        }
        if !solved {
            self.graph_changed();
        }
    }
}
