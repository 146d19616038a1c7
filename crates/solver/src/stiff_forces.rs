//! Forces that change too quickly with a body's motion to be held constant over a step, as water's do on a light body.
//!
//! For a force `F` with the damping `C` and the stiffness `K`, a step of linearly implicit Euler is
//!
//! ```text
//! (M + Δt C + Δt² K) Δv = Δt F
//! ```
//!
//! So the body only needs more inertia for that step. Contacts and joints then feel the same inertia, which couples
//! them to the force, and a body at rest is not affected at all. Stability needs only a whole inertia of
//! `Δt C + Δt² K`. So a body that is heavy enough gets none, and for another the mass and the moments are each
//! multiplied by one number.

use drystone_geom::math::Bounded;
use glam::{Mat3, Vec3};

use crate::Solver;
use crate::body::Bodies;
use crate::tolerances::MAX_INERTIA_SCALE;

struct AddedInertia {
    slot: u32,
    /// What the mass and the moments are multiplied by.
    scales: [f32; 2],
    /// While the step runs: the body's own inverse mass, gravity scale and inverse moments.
    own: (f32, f32, Vec3),
}

/// Of the coming step.
#[derive(Default)]
pub(crate) struct StiffForces(Vec<AddedInertia>);

impl StiffForces {
    /// Comes after the plan is made, which must follow from the lasting state alone.
    pub fn add_inertias(&mut self, bodies: &mut Bodies) {
        for AddedInertia { slot, scales, own } in &mut self.0 {
            let at = *slot as usize;
            *own = (bodies.velocities[at].inverse_mass, bodies.forces[at].gravity_scale, bodies.inertias[at].inverse);
            (bodies.velocities[at].inverse_mass, bodies.forces[at].gravity_scale) =
                (own.0 / scales[0], own.1 / scales[0]);
            bodies.inertias[at].inverse = own.2 / scales[1];
        }
    }

    pub fn remove_inertias(&mut self, bodies: &mut Bodies) {
        for AddedInertia { slot, own, .. } in self.0.drain(..).rev() {
            let at = slot as usize;
            (bodies.velocities[at].inverse_mass, bodies.forces[at].gravity_scale, bodies.inertias[at].inverse) = own;
        }
    }
}

impl Solver {
    /// Adds a force and a torque on an awake dynamic body to the coming step, which must follow at once. `mass` and
    /// `inertia` are bounds on the linear and the angular part of `Δt C + Δt² K`, in world axes.
    pub fn apply_stiff_force(&mut self, slot: u32, [force, torque]: [Vec3; 2], mass: f32, inertia: Mat3) {
        let bodies = &mut self.state.bodies;
        bodies.apply_force(slot, force, torque);
        let turning = bodies.inverse_inertia(slot) * inertia;
        let ratios = [
            mass * bodies.velocities[slot as usize].inverse_mass,
            turning.x_axis.x + turning.y_axis.y + turning.z_axis.z,
        ];
        // Doubling each part makes up for leaving out the terms between the two.
        let scales = ratios.map(|ratio| (2.0 * ratio).at_least(1.0).at_most(MAX_INERTIA_SCALE));
        self.stiff_forces.0.push(AddedInertia { slot, scales, own: Default::default() });
    }

    /// Has an awake dynamic body move as if it had at least this mass in the coming step, which must follow at once. Its
    /// weight stays as it is.
    pub fn raise_mass(&mut self, slot: u32, mass: f32) {
        let scale = (mass * self.state.bodies.velocities[slot as usize].inverse_mass).at_most(MAX_INERTIA_SCALE);
        if scale > 1.0 {
            self.stiff_forces.0.push(AddedInertia { slot, scales: [scale; 2], own: Default::default() });
        }
    }
}
