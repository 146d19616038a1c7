//! The first warm start: a guess at the forces under bodies that have just been placed, so that a stack does not have
//! to sink until its contacts have learned its weight.
//!
//! Bodies are visited from the highest down. Each shares the wrench on it among the contacts below it by least squares,
//! and those pass it on. A body that cannot be held in this way gets no forces, and nor does what stands on it.

use std::ops::Range;

use drystone_geom::math::Bounded;
use glam::{DVec3, Vec3};

use crate::constraint::contact::{Contact, ContactForces, skin, tangents};
use crate::graph::Family;
use crate::tolerances::{LEAST_SQUARES_RIDGE, LEVEL_COSINE, MAX_UNBALANCED_WRENCH, RESTING_SPEED};
use crate::{SolveSettings, SolverState};

/// How often points that would pull are dropped, and how often bodies that cannot be held are.
const POINT_ROUNDS: usize = 4;
const BODY_ROUNDS: usize = 3;

/// The memory for more new bodies than this is given back, since so many come when a world is loaded and not in every
/// step.
const MOST_KEPT_BODIES: usize = 1024;

/// A force, and a torque over the body's size.
type Wrench = [f64; 6];

struct NewBody {
    slot: u32,
    height: f64,
    /// In [`InitialForces::supports`].
    supports: Range<usize>,
    /// About its centre of mass.
    force: Vec3,
    torque: Vec3,
    held: bool,
}

/// A contact under a body.
struct SupportContact {
    /// In [`InitialForces::bodies`]. The lower body may be none of them.
    upper: u32,
    lower: u32,
    id: u32,
    /// 1 if the upper body is the contact's second, and otherwise −1.
    sign: f32,
    /// A bit for each point that is closed, and for each of those that does not pull.
    closed: u8,
    pressing: u8,
    /// Of the four points, the two tangents and the twist.
    forces: [f32; 7],
}

/// The columns of [`SupportContact::forces`].
const POINTS: Range<usize> = 0..4;
const TANGENTS: Range<usize> = 4..6;
const TWIST_TORQUE: usize = 6;

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct InitialForces {
    bodies: Vec<NewBody>,
    supports: Vec<SupportContact>,
    /// By slot, in `bodies`. It is all [`NONE`] between uses.
    places: Vec<u32>,
}

impl InitialForces {
    /// Sets the forces of the contacts under the bodies that are about to take their first step.
    pub fn estimate(&mut self, state: &mut SolverState, settings: &SolveSettings, slots: &mut Vec<u32>) {
        if state.bodies.unstepped.is_empty() {
            return;
        }
        state.bodies.unstepped.list_into(slots);
        self.bodies.clear();
        let up = -settings.gravity.normalize_or_zero();
        for &slot in &*slots {
            state.bodies.unstepped.set(slot, false);
            let node = &mut state.bodies.nodes[slot as usize];
            node.stepped = 1;
            let is_loose = node.colours[Family::Joint as usize] == 0 && node.colours != [0; 3];
            if is_loose && state.bodies.velocities[slot as usize].inverse_mass > 0.0 {
                let height = state.bodies.center(slot).dot(up.as_dvec3());
                let (force, torque) = (Vec3::ZERO, Vec3::ZERO);
                self.bodies.push(NewBody { slot, height, supports: 0..0, force, torque, held: true });
            }
        }
        if self.bodies.is_empty() {
            return;
        }
        self.bodies.sort_unstable_by(|a, b| b.height.total_cmp(&a.height).then(a.slot.cmp(&b.slot)));
        self.find_supports(state, up);
        for _ in 0..BODY_ROUNDS {
            if self.pass_weights_down(state, settings) {
                break;
            }
        }
        for support in self.supports.iter().filter(|support| self.bodies[support.upper as usize].held) {
            let [a, b, c, d, t1, t2, twist] = support.forces;
            state.contacts.forces[support.id as usize] = ContactForces::steady([a, b, c, d], [t1, t2, twist]);
            let link = state.contacts.links[support.id as usize];
            if link.support == 0 {
                state.predict_load(settings, link.bodies, (a + b) + (c + d), link.points > 2);
            }
        }
        if self.bodies.len() > MOST_KEPT_BODIES {
            *self = Self::default();
        }
    }

    fn find_supports(&mut self, state: &SolverState, up: Vec3) {
        self.places.resize(state.bodies.nodes.len(), NONE);
        self.bodies.iter().zip(0..).for_each(|(body, place)| self.places[body.slot as usize] = place);
        self.supports.clear();
        state.contacts.awake.for_each(|id| {
            let link = &state.contacts.links[id as usize];
            let [a, b] = link.bodies.map(|slot| self.places[slot as usize]);
            if a == NONE && b == NONE {
                return;
            }
            let contact = state.contacts.get(id);
            let rise = contact.normal.dot(up);
            let (upper, lower, sign) = if rise > 0.0 { (b, a, 1.0) } else { (a, b, -1.0) };
            let skin = skin(state.least_thickness([link.bodies[usize::from(link.support)], link.bodies[1]]));
            let points = state.contact_points(id).zip(0..);
            let closed = points.map(|((_, gap), point)| u8::from(gap <= skin) << point).sum();
            if upper < lower && rise.abs() > LEVEL_COSINE && closed != 0 && state.slip(id).length() < RESTING_SPEED {
                self.supports.push(SupportContact { upper, lower, id, sign, closed, pressing: 0, forces: [0.0; 7] });
            }
        });
        self.bodies.iter().for_each(|body| self.places[body.slot as usize] = NONE);
        self.supports.sort_unstable_by_key(|support| (support.upper, support.id));
        let mut first = 0;
        for run in self.supports.chunk_by(|a, b| a.upper == b.upper) {
            self.bodies[run[0].upper as usize].supports = first..first + run.len();
            first += run.len();
        }
    }

    /// Returns whether every body that stands on others stands on held ones.
    fn pass_weights_down(&mut self, state: &SolverState, settings: &SolveSettings) -> bool {
        for body in &mut self.bodies {
            let slot = body.slot as usize;
            let weight = state.bodies.forces[slot].gravity_scale / state.bodies.velocities[slot].inverse_mass;
            (body.force, body.torque) = (settings.gravity * weight, Vec3::ZERO);
        }
        for index in 0..self.bodies.len() {
            let (body, below) = self.bodies[index..].split_first_mut().expect("the index is in range");
            let supports = &mut self.supports[body.supports.clone()];
            body.held = body.held && hold(state, body, supports);
            for support in supports.iter().filter(|support| body.held && support.lower != NONE) {
                let (contact, lower) = (state.contacts.get(support.id), &mut below[support.lower as usize - index - 1]);
                let [force, torque] = contact.wrench(support.forces, support.sign < 0.0);
                lower.force -= force * support.sign;
                lower.torque -= torque * support.sign;
            }
        }
        let mut whole = true;
        for index in (0..self.bodies.len()).rev() {
            let gives_way =
                |support: &SupportContact| self.bodies.get(support.lower as usize).is_some_and(|body| !body.held);
            if self.bodies[index].held && self.supports[self.bodies[index].supports.clone()].iter().any(gives_way) {
                (self.bodies[index].held, whole) = (false, false);
            }
        }
        whole
    }
}

impl Contact {
    /// The force on the second body, and its torque about the second body's centre of mass or the first's.
    fn wrench(&self, [a, b, c, d, along_t1, along_t2, twist]: [f32; 7], about_second: bool) -> [Vec3; 2] {
        let [t1, t2] = tangents(self.normal);
        let moment = |places: &[f32; 4]| (a * places[0] + b * places[1]) + (c * places[2] + d * places[3]);
        let force = self.normal * ((a + b) + (c + d)) + t1 * along_t1 + t2 * along_t2;
        let torque = t1 * moment(&self.u) + t2 * moment(&self.v) + self.normal * twist;
        [force, if about_second { self.anchor_b } else { self.anchor_a }.cross(force) + torque]
    }

    fn distance(&self, point: usize) -> f32 {
        (self.u[point] * self.u[point] + self.v[point] * self.v[point]).sqrt()
    }
}

impl SupportContact {
    /// What these forces do to the upper body.
    fn effect(&self, contact: &Contact, forces: [f32; 7], size: f32) -> Wrench {
        let [force, torque] = contact.wrench(forces, self.sign > 0.0);
        wrench(force * self.sign, torque * self.sign, size)
    }

    /// Each row in use, its weight in the least squares, and the effect of a unit force in it.
    fn rows(&self, contact: &Contact, size: f32) -> impl Iterator<Item = (usize, f64, Wrench)> {
        let presses = |point: usize| f32::from(self.pressing >> point & 1);
        let count = self.pressing.count_ones() as f32;
        let spread = (0..4).map(|point| presses(point) * contact.distance(point) * contact.distance(point)).sum();
        let rubs = f32::from(contact.friction > 0.0);
        let weights: [f32; 7] = [presses(0), presses(1), presses(2), presses(3), count * rubs, count * rubs, spread];
        (0..7).filter(move |&row| weights[row] > 0.0).map(move |row| {
            (row, f64::from(weights[row]), self.effect(contact, std::array::from_fn(|k| f32::from(k == row)), size))
        })
    }
}

fn wrench(force: Vec3, torque: Vec3, size: f32) -> Wrench {
    let (DVec3 { x, y, z }, turning) = (force.as_dvec3(), (torque / size).as_dvec3());
    [x, y, z, turning.x, turning.y, turning.z]
}

fn dot(a: &Wrench, b: &Wrench) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Finds the least forces that balance the wrench on a body, and says whether those hold it.
fn hold(state: &SolverState, body: &NewBody, supports: &mut [SupportContact]) -> bool {
    let size = state.bodies.properties[body.slot as usize].size;
    let mut left = wrench(body.force, body.torque, size);
    let whole = dot(&left, &left);
    supports.iter_mut().for_each(|support| support.pressing = support.closed);
    for _ in 0..POINT_ROUNDS {
        // The forces are `−W Aᵀ (A W Aᵀ)⁻¹ wrench`, where the columns of `A` are the rows' effects.
        let mut matrix = [[0.0; 6]; 6];
        for (_, weight, effect) in supports.iter().flat_map(|one| one.rows(state.contacts.get(one.id), size)) {
            (0..6).for_each(|i| (0..=i).for_each(|j| matrix[i][j] += weight * effect[i] * effect[j]));
        }
        let (multipliers, mut pulls) = (solve(matrix, left), false);
        for support in &mut *supports {
            let mut forces = [0.0; 7];
            for (row, weight, effect) in support.rows(state.contacts.get(support.id), size) {
                forces[row] = (-weight * dot(&effect, &multipliers)) as f32;
            }
            for point in (0..4).filter(|&point| forces[point] < 0.0) {
                (support.pressing, pulls) = (support.pressing & !(1 << point), true);
            }
            support.forces = forces;
        }
        if !pulls {
            break;
        }
    }
    for support in supports {
        let (contact, forces) = (state.contacts.get(support.id), &mut support.forces);
        forces[POINTS].iter_mut().for_each(|force| *force = force.at_least(0.0));
        let limit = contact.friction * forces[POINTS].iter().sum::<f32>();
        let [.., along_t1, along_t2, twist] = *forces;
        let sliding = (along_t1 * along_t1 + along_t2 * along_t2).sqrt();
        if sliding > limit {
            forces[TANGENTS].iter_mut().for_each(|force| *force *= limit / sliding);
        }
        let limit = contact.friction * (0..4).map(|point| forces[point] * contact.distance(point)).sum::<f32>();
        forces[TWIST_TORQUE] = twist.at_least(-limit).at_most(limit);
        let effect = support.effect(contact, support.forces, size);
        (0..6).for_each(|k| left[k] += effect[k]);
    }
    dot(&left, &left) <= MAX_UNBALANCED_WRENCH * MAX_UNBALANCED_WRENCH * whole && whole.is_finite()
}

/// Solves a positive semi-definite system, of which the lower triangle is given, by `L D Lᵀ`. A small ridge stands in
/// for the directions that nothing holds.
fn solve(mut matrix: [[f64; 6]; 6], mut vector: Wrench) -> Wrench {
    (0..6).for_each(|k| matrix[k][k] += LEAST_SQUARES_RIDGE);
    for k in 0..6 {
        for i in k + 1..6 {
            let slope = matrix[i][k] / matrix[k][k];
            (k + 1..=i).for_each(|j| matrix[i][j] -= slope * matrix[j][k]);
            vector[i] -= slope * vector[k];
        }
    }
    for k in (0..6).rev() {
        vector[k] = (vector[k] - (k + 1..6).map(|i| matrix[i][k] * vector[i]).sum::<f64>()) / matrix[k][k];
    }
    vector
}
