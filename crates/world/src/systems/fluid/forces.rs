//! What all the water and wind do to each awake body in a step.
//!
//! The forces are taken at the pose that the body's velocity would bring it to, and are given to the solver as
//! [stiff forces](drystone_solver::Solver::apply_stiff_force). Together that is a step of implicit Euler, which is stable
//! for a body of any density.

use drystone_broadphase::Activities;
use drystone_geom::Aabb;
use drystone_geom::math::{self, Bounded};
use drystone_solver::ConstraintHost;
use glam::{DVec3, Mat3, Mat3A, Vec3};

use super::surface::{Surface, up_from};
use super::wetted::{Damper, Part, Wetted, about_origin, finest_spacing};
use super::{WaterDesc, WindDesc};
use crate::Settings;
use crate::sim::{BodyMotion, Sim};
use crate::systems::Solving;
use crate::tolerances::{CARRIED_FRACTION, SKIN_FRICTION};

const BODIES_PER_JOB: usize = 64;

/// Water or wind.
#[derive(Clone, Copy)]
pub(super) enum Fluid<'a> {
    Water(&'a WaterDesc),
    Wind(&'a WindDesc),
}

impl WaterDesc {
    /// The most that its waves raise or lower the surface, in metres.
    pub(super) fn swell(&self) -> f32 {
        self.waves.iter().map(|wave| wave.amplitude).sum()
    }
}

impl Fluid<'_> {
    fn region(self) -> [DVec3; 2] {
        match self {
            Self::Water(water) => [water.minimum, water.maximum],
            Self::Wind(wind) => [wind.minimum, wind.maximum],
        }
    }

    /// Visits the solid colliders that it may act on.
    pub fn for_each_collider(self, sim: &Sim, gravity: Vec3, among: Activities, mut visit: impl FnMut(u32, u32)) {
        let ([low, mut high], layers) = match self {
            Self::Water(water) => (self.region(), water.collides_with),
            Self::Wind(wind) => (self.region(), wind.collides_with),
        };
        if let (Self::Water(water), Vec3::Y) = (self, up_from(gravity)) {
            high.y = high.y.at_most(water.level + f64::from(water.swell()));
        }
        let bounds = Aabb::new(low.as_vec3().map(f32::next_down), high.as_vec3().map(f32::next_up));
        sim.broad_phase().for_each_overlap(&bounds, among, |collider| {
            let params = sim.collider(collider);
            if !params.sensor && params.filter.layers & layers != 0 {
                visit(params.filter.owner, collider);
            }
        });
    }
}

fn trace(matrix: Mat3A) -> f32 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// A body where it will be after some time.
pub(super) struct Immersion<'a> {
    sim: &'a Sim,
    gravity: Vec3,
    seconds: f32,
    motion: BodyMotion,
    center: DVec3,
    turn: Mat3,
    /// Whether waves reach it, and so may move it at any time.
    is_in_waves: bool,
}

impl<'a> Immersion<'a> {
    pub fn new(sim: &'a Sim, gravity: Vec3, body: u32, seconds: f32) -> Self {
        let motion = sim.body_motion(body);
        let turn = math::rotation_matrix(math::compose(motion.rotation_after(seconds), motion.rotation.conjugate()));
        Self {
            sim,
            gravity,
            seconds,
            motion,
            center: motion.center + (motion.linear * seconds).as_dvec3(),
            turn,
            is_in_waves: false,
        }
    }

    /// Adds what a fluid touches of a collider. `taken` has for each part the fraction that other fluids have, and is
    /// updated.
    pub fn add(&mut self, fluid: Fluid, collider: u32, wetted: &mut Wetted, taken: &mut [f32]) {
        let (pose, [low, high], up) = (self.sim.collider_pose(collider), fluid.region(), up_from(self.gravity));
        let (axes, origin) = (
            self.turn * math::rotation_matrix(pose.rotation),
            self.turn * (pose.position - self.motion.center).as_vec3(),
        );
        for (skin, taken) in self.sim.collider(collider).shape.skins().iter().zip(taken) {
            let part = Part { skin, axes, center: origin + axes * skin.center, body: &self.motion };
            // What floats may have its centre above a region that ends at the surface.
            let middle = self.center + part.center.as_dvec3();
            let keel = if matches!(fluid, Fluid::Water(_)) { middle - (up * skin.radius).as_dvec3() } else { middle };
            if !(middle.max(keel).cmpge(low).all() && middle.min(keel).cmple(high).all()) {
                continue;
            }
            match fluid {
                Fluid::Water(water) if *taken == 0.0 => {
                    let (before, height) = (wetted.volume, (middle.dot(up.as_dvec3()) - water.calm_level(up)) as f32);
                    if height < skin.radius + water.swell() {
                        let surface =
                            Surface::new(water, self.gravity, self.center, self.seconds, finest_spacing(skin));
                        if wetted.add_submerged(&part, &surface) {
                            *taken = ((wetted.volume - before) / skin.volume).at_least(f32::MIN_POSITIVE);
                        }
                        self.is_in_waves |= water.swell() > 0.0 && height > -skin.radius - water.swell();
                    }
                }
                Fluid::Wind(wind) if *taken < 1.0 => {
                    let mut own = Wetted::default();
                    own.add_immersed(&part, wind.velocity);
                    let dry = 1.0 - std::mem::replace(taken, 1.0);
                    wetted.form.add(&own.form, dry);
                    wetted.skin.add(&own.skin, dry);
                    (wetted.area, wetted.swept) = (wetted.area + own.area * dry, wetted.swept + own.swept * dry);
                }
                _ => {}
            }
        }
    }

    /// Adds the forces of a fluid to `load`, whose matrices are `C + Δt K`.
    fn add_forces(&self, fluid: Fluid, wetted: &Wetted, load: &mut Damper) {
        let (density, drag) = match fluid {
            Fluid::Water(water) => (water.density, water.drag),
            Fluid::Wind(wind) => (wind.density, wind.drag),
        };
        load.add(&wetted.form, 0.25 * density * drag);
        load.add(&wetted.skin, 0.5 * density * drag * SKIN_FRICTION * wetted.swept / wetted.area);
        let (Fluid::Water(water), true) = (fluid, wetted.volume > 0.0) else { return };
        load.add(&wetted.skin, water.damping * density * wetted.volume / wetted.area);

        let (lift, weight) = (self.gravity * -density, self.gravity.length() * density);
        load.force += lift * wetted.volume + wetted.push[0] * density;
        load.torque += wetted.first_moment.cross(lift) + wetted.push[1] * density;
        let (arm, reach) = (wetted.first_moment / wetted.volume).normalize_and_length();
        load.angular += about_origin(arm, self.seconds * weight * wetted.volume * reach);
        // The waves that a waterplane of width `L` makes carry off energy at their own speed, about `√(g L)`.
        let Damper { linear, angular, .. } = wetted.waterplane;
        let width = trace(linear).at_least(0.0).sqrt();
        load.add(&wetted.waterplane, water.surface_damping * density * (self.gravity.length() * width).sqrt());
        load.add(&Damper { linear, angular, ..Damper::default() }, self.seconds * weight);

        // The solver gives a very light body more inertia than that of the water it displaces. Its drift must die away all
        // the same, so the rest is damped too.
        let [mass, moment] = [load.linear, load.angular].map(|damper| 2.0 * self.seconds * trace(damper));
        let rate = water.damping.at_most(0.1 / self.seconds) * (1.0 - density * wetted.volume / mass).at_least(0.0);
        let (force, torque) = ((water.current - self.motion.linear) * mass, -self.motion.angular * moment);
        load.add(&Damper { force, torque, linear: Mat3A::IDENTITY * mass, angular: Mat3A::IDENTITY * moment }, rate);
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    /// A body, a fluid and a collider that it may act on, in rising order.
    touched: Vec<[u32; 3]>,
    /// Where each body begins in that list, and then its length.
    starts: Vec<usize>,
    jobs: Vec<Job>,
}

#[derive(Default)]
struct Job {
    /// For the present body: each collider, with where its parts begin in `taken`.
    colliders: Vec<(u32, usize)>,
    taken: Vec<f32>,
    /// Each body with its load, and whether it must stay awake.
    loads: Vec<(u32, Damper, bool)>,
}

impl Job {
    fn add<'a>(&mut self, sim: &Sim, settings: &Settings, touched: &[[u32; 3]], fluid_at: &impl Fn(u32) -> Fluid<'a>) {
        let body = touched[0][0];
        let mut immersion = Immersion::new(sim, settings.gravity, body, settings.time_step);
        let (mut load, mut is_touched, mut is_carried) = (Damper::default(), false, false);
        self.colliders.clear();
        self.colliders.extend(touched.iter().map(|entry| (entry[2], 0)));
        self.colliders.sort_unstable();
        self.colliders.dedup();
        self.taken.clear();
        for (collider, start) in &mut self.colliders {
            *start = self.taken.len();
            self.taken.resize(*start + sim.collider(*collider).shape.skins().len(), 0.0);
        }
        for of_fluid in touched.chunk_by(|a, b| a[1] == b[1]) {
            let (fluid, mut wetted) = (fluid_at(of_fluid[0][1]), Wetted::default());
            for &[_, _, collider] in of_fluid {
                let start = self.colliders[self.colliders.partition_point(|entry| entry.0 < collider)].1;
                immersion.add(fluid, collider, &mut wetted, &mut self.taken[start..]);
            }
            if wetted.area > 0.0 {
                immersion.add_forces(fluid, &wetted, &mut load);
                is_touched = true;
                if let Fluid::Water(WaterDesc { current, .. }) = fluid {
                    is_carried |= immersion.motion.linear.dot(*current) > CARRIED_FRACTION * current.length_squared();
                }
            }
        }
        if is_touched || immersion.is_in_waves {
            self.loads.push((body, load, is_carried || immersion.is_in_waves));
        }
    }
}

/// `fluids` lists the numbers by which `fluid_at` finds each fluid, rising. Where two share a place, the first has it.
pub(super) fn apply<'a>(
    scratch: &mut Scratch,
    step: &mut Solving<'_>,
    fluids: impl Iterator<Item = u32>,
    fluid_at: impl Fn(u32) -> Fluid<'a> + Sync,
) {
    let Scratch { touched, starts, jobs } = scratch;
    touched.clear();
    for number in fluids {
        fluid_at(number).for_each_collider(step.sim, step.settings.gravity, Activities::AWAKE, |body, collider| {
            // A character's body may be dynamic while the solver runs, but its controller has the say.
            if step.sim.is_active(body) && step.bodies[body].is_dynamic() {
                touched.push([body, number, collider]);
            }
        });
    }
    touched.sort_unstable();
    starts.clear();
    starts.extend(
        (0..=touched.len()).filter(|&at| at == 0 || touched.get(at).map(|entry| entry[0]) != Some(touched[at - 1][0])),
    );
    let count = (starts.len() - 1).div_ceil(BODIES_PER_JOB);
    jobs.resize_with(jobs.len().max(count), Job::default);
    let (sim, settings) = (&*step.sim, step.settings);
    step.team.for_each(&mut jobs[..count], |index, job| {
        job.loads.clear();
        for range in starts[index * BODIES_PER_JOB..].windows(2).take(BODIES_PER_JOB) {
            job.add(sim, settings, &touched[range[0]..range[1]], &fluid_at);
        }
    });
    for &(body, Damper { force, torque, linear, angular }, stays_awake) in
        jobs[..count].iter().flat_map(|job| &job.loads)
    {
        let [linear, angular] = [linear, angular].map(Mat3::from);
        // No eigenvalue is above the root of the sum of the squares.
        let largest =
            (linear.x_axis.length_squared() + linear.y_axis.length_squared() + linear.z_axis.length_squared()).sqrt();
        let (slot, seconds) = (step.sim.body_motion(body).slot, step.settings.time_step);
        step.sim.solver_mut().apply_stiff_force(slot, [force, torque], largest * seconds, angular * seconds);
        if stays_awake {
            step.sim.keep_awake(body);
        }
    }
}
