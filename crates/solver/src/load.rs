//! Gives more substeps to the islands that carry heavy loads.
//!
//! A contact is a spring whose stiffness follows the mass of its bodies and the square of the substep rate. So it
//! sags by its load, counted in those bodies' own weights, over that square. Unlike an error, a load does not go away
//! when the substeps are raised, so the count does not hunt.

use drystone_geom::math::Bounded;

use crate::body::{SMALL_BODY, STANDARD_GRAVITY};
use crate::plan::{Island, Plan};
use crate::{SolveSettings, State};

const MOST_SUBSTEPS: u32 = 64;
/// Counts rise in steps of this, so that islands share batches.
const RUNG: u32 = 4;
/// The substeps a second that carry a load of one own weight with no visible sag.
const RATE_FOR_OWN_WEIGHT: f32 = 60.0;
/// An island loses a quarter of its substeps when it has not needed them for this many steps.
const CALM_STEPS: u8 = 120;

/// Substeps that were given on a guess last for this many steps, which a body's `calm` counts from [`ON_TRIAL`].
const TRIAL_STEPS: u8 = 20;
const ON_TRIAL: u8 = 200;
/// Loads from this part of the easy load on are reported, since a slender stack needs help before it sags.
pub(crate) const NOTABLE: f32 = 0.7;
/// A stack of `n` bodies of size `s` buckles like a column, as if under a load of `n³ / s` times this.
const BUCKLING: f32 = 1.0 / 200.0;
/// A body that meets one this many times lighter may crush it.
const CRUSHING: f32 = 8.0;
/// The load of an impact is the ratio of the masses times the square of this many seconds per metre times the speed,
/// if it is to sink by no more than about a centimetre.
const IMPACT: f32 = 2.0;

/// A body that loses a constraint of this many times its own weight is [`State::unloaded`].
const FLINGING: f32 = 30.0;

impl State {
    #[inline]
    pub(crate) fn note_unloading(&mut self, bodies: [u32; 2], force: f32) {
        for slot in bodies {
            if force > 0.0 && force * self.bodies.velocities[slot as usize].inverse_mass > FLINGING * STANDARD_GRAVITY {
                self.unloaded.set(slot, true);
            }
        }
    }

    #[inline]
    pub(crate) fn foresee_contact(&mut self, [a, b]: [u32; 2]) {
        let inverse_mass = |slot: u32| self.bodies.velocities[slot as usize].inverse_mass;
        let [light, heavy] = if inverse_mass(a) > inverse_mass(b) { [a, b] } else { [b, a] };
        if inverse_mass(light) > CRUSHING * inverse_mass(heavy) && inverse_mass(heavy) > 0.0 {
            self.newcomers.push([light, heavy]);
        }
    }

    /// The substeps that a new contact is likely to need.
    fn guess(&self, settings: &SolveSettings, [light, heavy]: [u32; 2]) -> u32 {
        // A light body that nothing else holds is only pushed away.
        if self.bodies.nodes[light as usize].colours.iter().map(|used| used.count_ones()).sum::<u32>() < 2 {
            return 0;
        }
        let (light, heavy) = (&self.bodies.velocities[light as usize], &self.bodies.velocities[heavy as usize]);
        let impact = (heavy.linear - light.linear).length_squared() * (IMPACT * IMPACT);
        substeps_for(settings, light.inverse_mass / heavy.inverse_mass * impact.at_least(1.0)).into()
    }
}

/// The load, in own weights, that the world's substeps carry.
pub(crate) fn easy_load(settings: &SolveSettings) -> f32 {
    let root = settings.substeps as f32 / (settings.time_step * RATE_FOR_OWN_WEIGHT);
    root * root
}

/// No island gets more than half of the budget.
pub(crate) fn most_substeps(settings: &SolveSettings, constraints: u32) -> u32 {
    let extra = settings.substep_budget / 2 / constraints.max(1) / RUNG * RUNG;
    settings.substeps.saturating_add(extra).min(MOST_SUBSTEPS).max(settings.substeps)
}

pub(crate) fn can_boost(settings: &SolveSettings, constraints: u32) -> bool {
    most_substeps(settings, constraints) > settings.substeps
}

/// The substeps that a load asks for, or 0 if the world's will do.
fn substeps_for(settings: &SolveSettings, load: f32) -> u8 {
    if !(load > easy_load(settings)) {
        return 0;
    }
    let needed = (load.sqrt() * settings.time_step * RATE_FOR_OWN_WEIGHT).at_most(MOST_SUBSTEPS as f32);
    (libm::ceilf(needed / RUNG as f32) as u32 * RUNG) as u8
}

/// An island's wish, and its record of the last steps.
#[derive(Clone, Copy)]
struct Claim {
    island: usize,
    /// What its load has earned, which may be less than `substeps`, what it is to keep for now.
    earned: u32,
    substeps: u32,
    /// What it has been granted above the world's.
    extra: u32,
    calm: u8,
    history: [u8; 8],
}

#[derive(Default)]
pub(crate) struct Booster {
    island_loads: Vec<f32>,
    claims: Vec<Claim>,
}

impl Booster {
    /// Measuring a load takes a step, in which a heavy body would already sink in. So islands with new contacts
    /// that look like trouble get substeps at once, from what is left of the budget.
    pub fn foresee(&mut self, state: &mut State, settings: &SolveSettings, plan: &mut Plan) {
        if state.newcomers.is_empty() {
            return;
        }
        let cost =
            |island: &Island, boost: u32| boost.saturating_sub(settings.substeps).saturating_mul(island.constraints);
        let granted = |island: &Island| island.boost.min(island.substeps);
        let mut budget = plan
            .islands
            .iter()
            .fold(settings.substep_budget, |left, island| left.saturating_sub(cost(island, granted(island))));
        for index in 0..state.newcomers.len() {
            let ends = state.newcomers[index];
            if !(state.bodies.awake.contains(ends[0]) && state.bodies.is_dynamic(ends[0])) {
                continue;
            }
            let index = plan.island_of(ends[0]);
            let island = &mut plan.islands[index];
            let boost = state.guess(settings, ends).min(most_substeps(settings, island.constraints));
            let added = cost(island, boost).saturating_sub(cost(island, granted(island)));
            if boost > island.substeps && added <= budget {
                budget -= added;
                (island.boost, island.substeps) = (boost, boost);
                for &slot in &plan.slots[island.bodies.clone()] {
                    let node = &mut state.bodies.nodes[slot as usize];
                    (node.boost, node.calm) = (boost as u8, ON_TRIAL);
                }
                state.graph_changed();
            }
        }
        state.newcomers.clear();
    }

    /// Sets the bodies' substeps for the next step from the loads of this one, and empties `loads`.
    pub fn adjust(
        &mut self,
        state: &mut State,
        settings: &SolveSettings,
        plan: &mut Plan,
        loads: &mut Vec<(u32, f32)>,
    ) {
        self.island_loads.clear();
        self.island_loads.resize(plan.islands.len(), 0.0);
        for (slot, load) in loads.drain(..) {
            let most = &mut self.island_loads[plan.island_of(slot)];
            *most = load.at_least(*most);
        }
        self.claims.clear();
        for (index, (island, &load)) in plan.islands.iter().zip(&self.island_loads).enumerate() {
            if load > 0.0 || island.strained {
                self.claims.push(claim(state, settings, &plan.slots[island.bodies.clone()], index, island, load));
            }
        }

        self.claims.sort_unstable_by_key(|claim| (std::cmp::Reverse(claim.earned), claim.island));
        // Islands first keep what they have and need, so that a short budget does not pass from one to another and
        // serve none. Then the neediest get what they have earned, and last comes what is only kept in case.
        let mut budget = settings.substep_budget;
        for round in 0..3 {
            for claim in &mut self.claims {
                let island = &plan.islands[claim.island];
                let wish = claim.substeps.min([claim.earned.min(island.boost), claim.earned, u32::MAX][round]);
                let constraints = island.constraints.max(1);
                let more = wish.saturating_sub(settings.substeps + claim.extra).min(budget / constraints / RUNG * RUNG);
                claim.extra += more;
                budget -= more * constraints;
            }
        }
        for claim in &self.claims {
            let island = &mut plan.islands[claim.island];
            let boost = if claim.extra == 0 { 0 } else { (settings.substeps + claim.extra) as u8 };
            for &slot in &plan.slots[island.bodies.clone()] {
                let node = &mut state.bodies.nodes[slot as usize];
                (node.boost, node.calm, node.history) = (boost, claim.calm, claim.history);
            }
            island.strained = boost != 0 || claim.history != [0; 8];
            if island.boost != u32::from(boost) {
                state.graph_changed();
            }
        }
    }
}

fn claim(state: &State, settings: &SolveSettings, slots: &[u32], index: usize, island: &Island, load: f32) -> Claim {
    let (mut history, mut calm, mut lightest, mut heaviest) = ([0; 8], 0, 0.0_f32, f32::MAX);
    let mut smallest = f32::MAX;
    for &slot in slots {
        let (node, inverse_mass) =
            (&state.bodies.nodes[slot as usize], state.bodies.velocities[slot as usize].inverse_mass);
        (1..8).for_each(|age| history[age] = node.history[age - 1].max(history[age]));
        calm = node.calm.max(calm);
        smallest = smallest.at_most(state.bodies.traits[slot as usize].size);
        if inverse_mass > 0.0 {
            (lightest, heaviest) = (lightest.at_least(inverse_mass), heaviest.at_most(inverse_mass));
        }
    }
    let stacked = (load / (SMALL_BODY / smallest).at_least(1.0)).at_most(slots.len() as f32);
    history[0] = substeps_for(settings, load.at_least(BUCKLING * stacked * stacked * stacked / smallest));
    // A load that lasts is real, where an impact is not. One that the masses explain is believed at once.
    let lasting = history.into_iter().min().unwrap_or(0);
    let wanted = u32::from(lasting.max(history[0].min(substeps_for(settings, lightest / heaviest))));

    let mut substeps = island.boost.max(wanted);
    if calm >= ON_TRIAL {
        (substeps, calm) =
            if calm < ON_TRIAL + TRIAL_STEPS { (substeps, calm + 1) } else { (wanted.max(history[0].into()), 0) };
    } else if substeps == 0 || 4 * wanted > 3 * substeps {
        calm = 0;
    } else {
        (substeps, calm) = if calm < CALM_STEPS { (substeps, calm + 1) } else { (3 * substeps / 4 / RUNG * RUNG, 0) };
    }
    Claim {
        island: index,
        earned: wanted,
        extra: 0,
        substeps: substeps.min(most_substeps(settings, island.constraints)),
        calm,
        history,
    }
}
