//! Hit events: follows each impact from its first impulse to its last, and reports it once.
//!
//! ```text
//! before the solve   find the points that will arrive fast enough, and begin an impact for each surface
//! after it           add the step's impulse; report the impact if no point is about to arrive any more
//! ```
//!
//! An impact is between two colliders, along one normal. So a body that slides on a mesh can hit a wall of that mesh,
//! and a wall of many parts gives one event. It may take several steps, since the solver brakes a point before it arrives.
//!
//! The contacts' impulse `J` in a step also holds weight, by an amount that depends on when in the step the impact came.
//! The load `F` that the surfaces bore beforehand is taken off. The rest has changed the fastest point's normal speed by
//! `Δs + a Δt`, against the closing acceleration `a`, which gives the effective mass `m`, whatever holds the bodies.
//! The impact's share is that mass times the change `Δu` of the point's [speed at the surface](super::approach):
//!
//! ```text
//! m = (J − F Δt) / (Δs + a Δt)        impulse = m Δu
//! ```
//!
//! Nothing here changes how a body moves.

mod measure;
mod predict;
mod relayed;

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::Bounded;
use drystone_solver::PlainState;
use glam::{DVec3, Vec3};

use super::approach::PointMotion;
use super::pairs::Pair;
use super::{ColliderParams, Impact, Sim, SimEvent, StepSettings, Touch};
use crate::tolerances::{MIN_HIT_SPEED, SIMILAR_NORMAL_COSINE};

/// An impact that has begun and has not been reported. Its place is that of its fastest point.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OpenImpact {
    point: DVec3,
    touch: Touch,
    /// An index, or more than any.
    material: u32,
    normal: Vec3,
    /// In m/s.
    approach_speed: f32,
    /// By how much its points' speeds have changed so far, in m/s.
    speed_change: f32,
    /// So far, in N·s.
    impulse: f32,
    /// What the next step is expected to add, in N·s.
    impulse_to_come: f32,
    /// The closing acceleration before it, in m/s².
    acceleration: f32,
    /// The force between the surfaces before it, in newtons.
    load: f32,
    /// How long it has lasted.
    seconds: f32,
}

impl OpenImpact {
    fn event(&self, impulse: f32) -> SimEvent {
        let &Self { touch, point, normal, approach_speed, .. } = self;
        let material = u8::try_from(self.material).ok();
        SimEvent::Hit(Impact { touch, point, normal, approach_speed, impulse, material })
    }
}

#[derive(Default, PlainState)]
pub(super) struct Hits {
    /// In the order of their colliders.
    open: Vec<OpenImpact>,
    /// How many colliders set a minimum hit speed of their own.
    listeners: u32,
}

impl Hits {
    pub fn add_collider(&mut self, params: &ColliderParams) {
        self.listeners += u32::from(params.minimum_hit_speed().is_some());
    }

    pub fn remove_collider(&mut self, params: &ColliderParams) {
        self.listeners -= u32::from(params.minimum_hit_speed().is_some());
    }
}

/// The fastest of the points that arrive in a step, as it was before the solve.
#[derive(Clone, Copy)]
struct LeadingPoint {
    contact: u32,
    index: usize,
    motion: PointMotion,
    arrival_speed: f32,
}

/// An impact during one step.
#[derive(Clone, Copy)]
struct Tracked {
    impact: OpenImpact,
    lead: Option<LeadingPoint>,
    /// Whether it was found only after the solve.
    is_relayed: bool,
}

#[derive(Default)]
pub(super) struct HitScratch {
    tracked: Vec<Tracked>,
    /// The linear and angular velocities before the solve, by slot. Only those of awake bodies are current.
    velocities: Vec<(Vec3, Vec3)>,
}

/// Which of a pair's impacts a contact with this normal belongs to.
fn impact_along(impacts: &[Tracked], normal: Vec3) -> Option<usize> {
    let cosines = impacts.iter().map(|tracked| tracked.impact.normal.dot(normal)).enumerate();
    cosines.filter(|&(_, cosine)| cosine > SIMILAR_NORMAL_COSINE).max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
}

/// The impacts of two colliders, in a list that is sorted by colliders.
fn impacts_between(sorted: &[Tracked], colliders: [u32; 2]) -> &[Tracked] {
    let rest = &sorted[sorted.partition_point(|tracked| tracked.impact.touch.colliders < colliders)..];
    &rest[..rest.iter().take_while(|tracked| tracked.impact.touch.colliders == colliders).count()]
}

impl Sim {
    fn reports_hits(&self, settings: &StepSettings) -> bool {
        let hits = &self.flat.hits;
        settings.minimum_hit_speed < f32::INFINITY || hits.listeners > 0 || !hits.open.is_empty()
    }

    /// In m/s. Infinite for a pair that reports no hits.
    pub fn minimum_hit_speed(&self, colliders: [u32; 2], settings: &StepSettings) -> f32 {
        let own = colliders.iter().filter_map(|&collider| self.collider(collider).minimum_hit_speed());
        own.reduce(Bounded::at_most).unwrap_or(settings.minimum_hit_speed).at_least(MIN_HIT_SPEED)
    }

    /// Linear and angular, before this step was solved.
    fn velocity_before(&self, slot: u32) -> (Vec3, Vec3) {
        if self.motion().awake().contains(slot) {
            self.scratch.hits.velocities[slot as usize]
        } else {
            Default::default()
        }
    }

    /// Makes one of a pair's contacts the place of an impact.
    fn locate_impact(&self, impact: &mut OpenImpact, pair: &Pair, contact: u32) {
        let contact = self.flat.solver.contacts().get(contact);
        (impact.touch, impact.normal) = (Touch::of(pair, contact), contact.normal);
        impact.material = self.material_of(&impact.touch).map_or(u32::MAX, u32::from);
    }

    /// Reports the impacts that involve all of these colliders, as they would have ended. It is for a collider that is
    /// being removed, and for a character that its controller has stopped.
    pub fn close_impacts_of(&mut self, colliders: &[u32]) {
        let involves_all = |impact: &mut OpenImpact| colliders.iter().all(|one| impact.touch.colliders.contains(one));
        let closed = self.flat.hits.open.extract_if(.., involves_all);
        self.events.extend(closed.map(|impact| impact.event(impact.impulse + impact.impulse_to_come)));
    }
}
