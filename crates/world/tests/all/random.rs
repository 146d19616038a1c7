//! Families of seeded random scenes, and what to measure them with.

use drystone::prelude::*;
use drystone_geom::math;

use crate::kit::*;

/// Runs a scene for each seed. It returns its measures, none of which may pass the bound of the same place.
#[track_caller]
pub fn hold<const N: usize>(seeds: u64, bounds: [(&str, f32); N], scene: impl Fn(&mut Dice) -> [f32; N]) {
    let measure = |seed: u64| scene(&mut Dice(seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let measures: Vec<_> = (0..seeds).map(measure).collect();
    let mut faults = Vec::new();
    for (index, (what, bound)) in bounds.into_iter().enumerate() {
        println!("{what}: at most {}", highest(measures.iter().map(|measures| measures[index])));
        let over = measures.iter().map(|measures| measures[index]).enumerate().filter(|(_, value)| !(*value <= bound));
        faults.extend(over.map(|(seed, value)| format!("seed {seed}: {what} is {value}, over {bound}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

impl Dice {
    /// Evenly over the orders of magnitude.
    pub fn spread(&mut self, low: f32, high: f32) -> f32 {
        libm::expf(self.between(libm::logf(low), libm::logf(high)))
    }

    pub fn heading(&mut self) -> Quat {
        turn(Vec3::Y, self.between(0.0, 360.0))
    }

    pub fn direction(&mut self) -> Vec3 {
        math::rotate(self.rotation(), Vec3::X)
    }

    pub fn solid(&mut self, size: f32) -> Shape {
        let [a, b] = [(); 2].map(|()| size * self.spread(0.15, 1.0));
        match self.below(3) {
            0 => cuboid(size, a, b),
            1 => sphere(0.5 * size),
            _ => Shape::cylinder(0.5 * a, b).unwrap(),
        }
    }
}

/// Takes steps, and returns the greatest of each measure after any of them.
pub fn peaks<const N: usize>(world: &mut World, steps: usize, mut measure: impl FnMut(&World) -> [f32; N]) -> [f32; N] {
    let mut peaks = [f32::NEG_INFINITY; N];
    for _ in 0..steps {
        world.step();
        peaks
            .iter_mut()
            .zip(measure(world))
            .for_each(|(peak, value)| *peak = highest([*peak, if value.is_nan() { f32::INFINITY } else { value }]));
    }
    peaks
}

pub fn moving(world: &World) -> impl Iterator<Item = BodyRef<'_>> {
    world.bodies().filter(|body| body.kind() == BodyKind::Dynamic)
}

pub fn spin_momentum(body: BodyRef) -> Vec3 {
    let spin = math::rotate(body.rotation().conjugate(), body.angular_velocity());
    math::rotate(body.rotation(), body.inertia() * spin)
}

/// As the height that it would lift all the bodies by.
pub fn energy(world: &World) -> f32 {
    let gravity = world.settings().gravity;
    let of_body = |body: BodyRef| {
        let kinetic = body.mass() * body.velocity().length_squared() + spin_momentum(body).dot(body.angular_velocity());
        0.5 * kinetic - body.mass() * gravity.dot(body.position())
    };
    moving(world).map(of_body).sum::<f32>() / (G * moving(world).map(|body| body.mass()).sum::<f32>())
}

/// A measure of how far the energy has risen over any earlier value.
pub fn energy_gain(world: &World) -> impl FnMut(&World) -> f32 + use<> {
    let mut least = energy(world);
    move |world| {
        least = lowest([least, energy(world)]);
        energy(world) - least
    }
}

pub fn top_speed(world: &World) -> f32 {
    highest(moving(world).map(|body| body.velocity().length()))
}

/// Goes to 1/240 s and back, pauses with 1 µs, and then varies the step between 1/144 and 1/30 s.
pub fn top_speed_as_the_step_changes(mut world: World, dice: &mut Dice) -> f32 {
    let mut steps = [[1.0 / 240.0; 30], [1.0 / 60.0; 30], [1e-6; 30], [1.0 / 60.0; 30]].concat();
    steps.extend((0..120).map(|_| dice.spread(1.0 / 144.0, 1.0 / 30.0)));
    highest(steps.into_iter().map(|step| {
        world.set_settings(world.settings().time_step(step)).unwrap();
        peaks(&mut world, 1, |world| [top_speed(world)])[0]
    }))
}

/// Loads copies from a description and from snapshot bytes, saved awake and asleep. Each is woken at once, or 3 steps later.
pub fn top_speed_after_loading(mut world: World) -> f32 {
    let (first, mut speeds) = (|world: &World| moving(world).next().unwrap().handle(), Vec::new());
    for (asleep, delay) in [(false, 0), (true, 0), (true, 3)] {
        if asleep {
            world.edit(first(&world)).sleep();
        }
        let mut copies = [World::from_desc(&world.to_desc()).unwrap(), World::new()];
        copies[1].restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
        for mut copy in copies {
            speeds.extend(peaks(&mut copy, delay, |world| [top_speed(world)]));
            copy.edit(first(&copy)).wake();
            speeds.extend(peaks(&mut copy, 60, |world| [top_speed(world)]));
        }
    }
    highest(speeds)
}

/// The angle between a body's Y and the world's, in degrees.
pub fn tilt(body: BodyRef) -> f32 {
    let up = math::rotate(body.rotation(), Vec3::Y);
    libm::atan2f(up.with_y(0.0).length(), up.y).to_degrees()
}
