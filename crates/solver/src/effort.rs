//! How many substeps a contact needs, and which bodies are asking for more than the world's.
//!
//! A contact is a spring whose stiffness follows the mass of its lighter body and the square of the number of
//! substeps. An island is *hard* if one of its contacts would need more substeps than it has. It is then solved
//! directly, or if that costs too much it gets those substeps. Every rule here reads one contact or one island.

use drystone_geom::math::Bounded;

use crate::batch::{Findings, NOMINAL_STEP};
use crate::direct::{Single, Width};
use crate::graph::Family;
use crate::plan::Plan;
use crate::{SolveSettings, State};

/// A hard island gets at most this many times the world's substeps.
const MOST_TIMES: u32 = 8;
/// Nor does it get more extra ones than this, with each counted once for every constraint that it has.
const MOST_EXTRA_WORK: u32 = 24_000;
/// Counts rise in steps of this, so that islands share batches.
const RUNG: u32 = 4;
/// A body asks for its substeps until it has not needed them for this many steps.
const HOLD_STEPS: u8 = 20;
/// After the direct solver has given an island up, it waits for 2, 4, … and at most 2 to this power of steps.
const MOST_BACKOFF: u8 = 6;

/// A touch that begins at over this speed, in m/s, is a blow. For this many steps the forces in its island say nothing
/// of its loads.
const BLOW_SPEED: f32 = 1.5;
const SHAKEN_STEPS: u32 = 12;

/// A top stays up if it turns by no more than this in a substep, in radians.
const TOP_TURN: f32 = 0.1;

/// A steady load may press a contact in by this part of the thinner body.
const SAG: f32 = 0.04;
/// A column of `L` bodies of thickness `t` buckles under its own weight (Greenhill's problem) at `L³ g h² / t` of
/// about twice this, where `h` is the substep.
const BUCKLING: f32 = 0.55;
/// A blow at the speed `v` sinks in by this times `v h` and the ratio of the masses, if the lighter body is backed.
const DENT: f32 = 0.45;
/// It may do so by this part of the thinner body, and by this many metres.
const MOST_DENT: [f32; 2] = [0.1, 0.02];
/// Blows are looked out for where the masses differ by more than this ratio, or a body is thinner than this in metres.
const UNEQUAL: f32 = 2.5;
const THIN: f32 = 0.05;

/// What a body asks of its island.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Effort {
    /// The substeps that its contacts need, or 0 if the world's will do.
    pub substeps: u8,
    /// The steps for which that still holds.
    hold: u8,
    /// The steps until its island may be solved directly again.
    pub wait: u8,
    /// How often in a row the direct solver has given its island up.
    failures: u8,
}

impl Effort {
    pub fn is_idle(self) -> bool {
        self.substeps == 0 && self.wait == 0
    }
}

/// A steady force on a contact between dynamic bodies.
pub(crate) struct Load<W: Width> {
    /// What the force alone would give the lighter body, in m/s².
    pub acceleration: W::Real,
    /// Of the thinner body.
    pub thickness: W::Real,
    /// Positive if the contact is between faces, and so resists tilting.
    pub flat: W::Real,
}

impl<W: Width> Load<W> {
    /// The square of the number of substeps that it needs.
    #[inline(always)]
    pub fn squared_substeps(&self, width: W, settings: &SolveSettings) -> W::Real {
        let (step, gravity) = (settings.time_step.at_least(NOMINAL_STEP), settings.gravity.length());
        let weights = self.acceleration * width.splat(if gravity > 1e-3 { 1.0 / gravity } else { 0.0 });
        let buckling = W::where_positive(self.flat, weights * weights * width.splat(1.0 / BUCKLING));
        self.acceleration * width.splat(step * step) / self.thickness * W::max(buckling, width.splat(1.0 / SAG))
    }
}

/// The most substeps for an island with this many constraints.
pub(crate) fn most_substeps(settings: &SolveSettings, constraints: u32) -> u32 {
    let extra = MOST_EXTRA_WORK / constraints.max(1) / RUNG * RUNG;
    (settings.substeps + extra).min(MOST_TIMES * settings.substeps).min(u8::MAX.into())
}

impl State {
    /// Whether a blow between two bodies may be too much for the world's substeps.
    #[inline]
    pub(crate) fn is_delicate(&self, [a, b]: [u32; 2]) -> bool {
        let [p, q] = [a, b].map(|slot| self.bodies.velocities[slot as usize].inverse_mass);
        p > 0.0 && q > 0.0 && (p > UNEQUAL * q || q > UNEQUAL * p || self.least_thickness([a, b]) < THIN)
    }

    #[inline]
    pub(crate) fn least_thickness(&self, [a, b]: [u32; 2]) -> f32 {
        self.bodies.traits[a as usize].thickness.at_most(self.bodies.traits[b as usize].thickness)
    }

    /// Measuring a load takes a step, in which a blow would already sink in. So blows are foreseen.
    pub(crate) fn foresee_blows(&mut self, settings: &SolveSettings, ids: &mut Vec<u32>) {
        self.contacts.delicate.list_into(ids);
        let step = settings.time_step.at_least(NOMINAL_STEP);
        for &id in &*ids {
            let bodies = self.contacts.links[id as usize].bodies;
            let [p, q] = bodies.map(|slot| self.bodies.velocities[slot as usize].inverse_mass);
            // A light body that nothing backs is only pushed away, and one with joints has more mass than its own.
            let is_backed = |slot: u32| {
                let colours = self.bodies.nodes[slot as usize].colours;
                colours[Family::Joint as usize] == 0 && colours.iter().map(|used| used.count_ones()).sum::<u32>() > 1
            };
            if (p >= q && is_backed(bodies[0])) || (q >= p && is_backed(bodies[1])) {
                let thickness = self.least_thickness(bodies);
                let speed = self.closing_speed(id, settings);
                let dent = DENT * speed * step * (p / q).at_least(q / p);
                self.ask_for_substeps(settings, bodies[1], dent / (MOST_DENT[0] * thickness).at_most(MOST_DENT[1]));
            }
        }
    }

    /// For a load that has not been measured yet.
    pub(crate) fn foresee_load(&mut self, settings: &SolveSettings, bodies: [u32; 2], force: f32, flat: bool) {
        let [p, q] = bodies.map(|slot| self.bodies.velocities[slot as usize].inverse_mass);
        let load = Load::<Single> {
            acceleration: force * p.at_least(q),
            thickness: self.least_thickness(bodies),
            flat: f32::from(flat),
        };
        self.ask_for_substeps(settings, bodies[1], load.squared_substeps(Single, settings).sqrt());
    }

    fn ask_for_substeps(&mut self, settings: &SolveSettings, slot: u32, needed: f32) {
        if needed > settings.substeps as f32 {
            let rungs = libm::ceilf(needed.at_most(u8::MAX.into()) / RUNG as f32) as u32;
            let substeps = (rungs * RUNG).min(most_substeps(settings, 0)) as u8;
            let effort = &mut self.bodies.nodes[slot as usize].effort;
            if substeps >= effort.substeps {
                let rises = std::mem::replace(&mut effort.substeps, substeps) < substeps;
                effort.hold = HOLD_STEPS;
                if rises {
                    self.bodies.strained.set(slot, true);
                    self.graph_changed();
                }
            }
        }
    }

    /// Takes in what a step has measured. `shaken` is memory to work in.
    pub(crate) fn review_loads(
        &mut self,
        settings: &SolveSettings,
        plan: &Plan,
        findings: &mut Findings,
        shaken: &mut Vec<u32>,
    ) {
        const UNKNOWN: u32 = 2;
        self.steps = self.steps.wrapping_add(1);
        self.let_efforts_lapse(shaken);
        for &(id, _) in findings.flipped.iter().filter(|(_, speed)| *speed < -BLOW_SPEED) {
            self.bodies.nodes[self.contacts.links[id as usize].bodies[1] as usize].struck_in = self.steps;
        }
        shaken.clear();
        shaken.resize(if findings.loads.is_empty() { 0 } else { plan.islands.len() }, UNKNOWN);
        // The order of these lists changes nothing.
        for (slot, squared) in findings.loads.drain(..) {
            let island = plan.island_of(slot);
            if shaken[island] == UNKNOWN {
                let is_shaken = |slot: &u32| {
                    let struck_in = self.bodies.nodes[*slot as usize].struck_in;
                    struck_in != 0 && self.steps.wrapping_sub(struck_in) < SHAKEN_STEPS
                };
                shaken[island] = plan.slots[plan.islands[island].bodies.clone()].iter().any(is_shaken).into();
            }
            let effort = &mut self.bodies.nodes[slot as usize].effort;
            if shaken[island] == 0 {
                self.ask_for_substeps(settings, slot, squared.sqrt());
            } else if effort.substeps != 0 {
                effort.hold = HOLD_STEPS;
            }
        }
        for slot in findings.tops.drain(..) {
            let needed = self.bodies.velocity(slot).1.length() * settings.time_step / TOP_TURN;
            if needed > settings.substeps as f32 {
                self.ask_for_substeps(settings, slot, needed);
                // The direct solver has no substeps.
                let wait = &mut self.bodies.nodes[slot as usize].effort.wait;
                if std::mem::replace(wait, HOLD_STEPS.max(*wait)) == 0 {
                    self.graph_changed();
                }
            }
        }
        for (bodies, solved) in findings.direct_solves.drain(..) {
            self.note_direct_solve(&plan.slots[bodies], solved);
        }
    }

    /// Counts a step. What is still needed is asked for again afterward.
    fn let_efforts_lapse(&mut self, slots: &mut Vec<u32>) {
        self.bodies.strained.list_into(slots);
        for &slot in &*slots {
            let effort = &mut self.bodies.nodes[slot as usize].effort;
            let (lapses, may_retry) = (effort.hold == 1, effort.wait == 1);
            (effort.hold, effort.wait) = (effort.hold.saturating_sub(1), effort.wait.saturating_sub(1));
            if lapses {
                effort.substeps = 0;
            }
            if effort.is_idle() {
                self.bodies.strained.set(slot, false);
            }
            if lapses || may_retry {
                self.graph_changed();
            }
        }
    }

    /// Notes whether the direct solver solved an island, which if not waits before it is tried again.
    fn note_direct_solve(&mut self, slots: &[u32], solved: bool) {
        let failures = |slot: &u32| self.bodies.nodes[*slot as usize].effort.failures;
        let failures = if solved { 0 } else { (slots.iter().map(failures).max().unwrap_or(0) + 1).min(MOST_BACKOFF) };
        for &slot in slots {
            let effort = &mut self.bodies.nodes[slot as usize].effort;
            effort.failures = failures;
            if !solved {
                effort.wait = 1 << failures;
                self.bodies.strained.set(slot, true);
            }
        }
        if !solved {
            self.graph_changed();
        }
    }
}
