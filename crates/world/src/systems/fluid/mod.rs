//! Water, wind and blasts: what acts on the surfaces of bodies.

mod desc;
mod draw;
mod explosion;
mod forces;
mod surface;
mod wetted;

pub use desc::{WaterDesc, Wave, WindDesc};
use drystone_broadphase::Activities;
use drystone_geom::math::Bounded;
pub use explosion::Explosion;
use forces::{Fluid, Immersion};
use glam::{DVec3, Vec3};
pub(crate) use surface::up_from;
use surface::{Sample, Surface};
use wetted::Wetted;

use super::objects::{add_each, objects};
use super::{FindBody, Solving, System};
use crate::debug::Pen;
use crate::hash::StateHash;
use crate::state::State;
use crate::{BodyHandle, BodyId, Error, World, WorldDesc};

objects!("a volume of water": Waters { fluids.water: WaterDesc }, WaterHandle, WaterRef, StaleWater, water, waters);
objects!("a volume of wind": Winds { fluids.wind: WindDesc }, WindHandle, WindRef, StaleWind, wind, winds);

/// Water and wind are one system, since a part that is under water feels no wind.
#[derive(Clone, Default, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Fluids {
    water: Waters,
    wind: Winds,
}

impl<'a> WaterRef<'a> {
    /// Its settings, with its time as it is now.
    pub fn desc(&self) -> &'a WaterDesc {
        self.record()
    }

    fn sample(&self, point: DVec3) -> Sample {
        Surface::new(self.record(), self.state.settings.gravity, point, 0.0, 0.0).sample(Vec3::ZERO)
    }

    /// How many metres a point is below the surface, or if negative above it. It takes no notice of the water's region.
    pub fn depth_at(&self, point: impl Into<Vec3>) -> f32 {
        self.depth_at_f64(point.into().as_dvec3())
    }

    /// [`depth_at`](Self::depth_at) in double precision.
    pub fn depth_at_f64(&self, point: impl Into<DVec3>) -> f32 {
        self.sample(point.into()).depth
    }

    /// The water's velocity at a point, from its current and its waves, in m/s.
    pub fn velocity_at(&self, point: impl Into<Vec3>) -> Vec3 {
        self.velocity_at_f64(point.into().as_dvec3())
    }

    /// [`velocity_at`](Self::velocity_at) in double precision.
    pub fn velocity_at_f64(&self, point: impl Into<DVec3>) -> Vec3 {
        self.sample(point.into()).flow
    }

    /// How much of a body's solid colliders is in it, in m³. It is 0 for a body that is not dynamic, or is disabled.
    pub fn submerged_volume(&self, body: BodyHandle) -> Result<f32, Error> {
        let (state, body) = (self.state, self.state.find_body(body)?);
        if !(state.bodies[body].is_dynamic() && state.bodies[body].is_enabled()) {
            return Ok(0.0);
        }
        let (mut immersion, mut wetted) =
            (Immersion::new(&state.sim, state.settings.gravity, body, 0.0), Wetted::default());
        for &collider in state.bodies[body].colliders.iter().filter(|&&collider| state.is_collider_active(collider)) {
            let params = state.sim.collider(collider);
            if !params.sensor && params.filter.layers & self.record().collides_with != 0 {
                let taken = &mut smallvec::SmallVec::<[f32; 16]>::from_elem(0.0, params.shape.skins().len());
                immersion.add(Fluid::Water(self.record()), collider, &mut wetted, taken);
            }
        }
        Ok(wetted.volume.at_least(0.0))
    }
}

impl WindRef<'_> {
    /// Its settings.
    pub fn desc(&self) -> WindDesc {
        *self.record()
    }
}

impl State {
    /// Wakes the dynamic bodies that a fluid may act on.
    fn wake_in(&mut self, fluid: Fluid) {
        let mut sleepers = Vec::new();
        fluid.for_each_collider(&self.sim, self.settings.gravity, Activities::ASLEEP | Activities::AWAKE, |body, _| {
            sleepers.push(body)
        });
        sleepers.sort_unstable();
        sleepers.into_iter().filter(|&body| self.bodies[body].is_dynamic()).for_each(|body| self.sim.wake(body));
    }
}

/// The world's methods that add, change and remove one kind of fluid.
macro_rules! fluid_methods {
    ($noun:literal, $field:ident, $kind:ident($desc:ident), $handle:ident, $add:ident, $set:ident, $remove:ident) => {
        impl World {
            #[doc = concat!("Adds ", $noun, ", and wakes the bodies in it.")]
            pub fn $add(&mut self, desc: $desc) -> Result<$handle, Error> {
                desc.validate()?;
                self.state.wake_in(Fluid::$kind(&desc));
                Ok(self.state.systems.fluids.$field.slots.insert(desc))
            }

            #[doc = concat!("Replaces the settings of ", $noun, ". If they differ, it wakes the bodies that were or are in it.")]
            pub fn $set(&mut self, handle: $handle, desc: $desc) -> Result<(), Error> {
                let slot = self.state.systems.fluids.$field.find(handle)?;
                desc.validate()?;
                if self.state.systems.fluids.$field.slots[slot] != desc {
                    self.state.wake_in(Fluid::$kind(&desc));
                    let old = std::mem::replace(&mut self.state.systems.fluids.$field.slots[slot], desc);
                    self.state.wake_in(Fluid::$kind(&old));
                }
                Ok(())
            }

            #[doc = concat!("Removes ", $noun, ", and wakes the bodies that were in it.")]
            pub fn $remove(&mut self, handle: $handle) -> Result<(), Error> {
                let slot = self.state.systems.fluids.$field.find(handle)?;
                let old = $desc::clone(&self.state.systems.fluids.$field.slots[slot]);
                self.state.systems.fluids.$field.slots.remove(slot);
                self.state.wake_in(Fluid::$kind(&old));
                Ok(())
            }
        }
    };
}
fluid_methods!("a volume of water", water, Water(WaterDesc), WaterHandle, add_water, set_water, remove_water);
fluid_methods!("a volume of wind", wind, Wind(WindDesc), WindHandle, add_wind, set_wind, remove_wind);

/// Marks the number of a wind, which so comes after all water.
const WIND: u32 = 1 << 31;

impl System for Fluids {
    type Scratch = forces::Scratch;

    fn before_solve(&mut self, scratch: &mut forces::Scratch, step: &mut Solving<'_>) {
        let (water, wind) = (&self.water.slots, &self.wind.slots);
        if water.len() + wind.len() > 0 {
            let fluids = water.iter().map(|(slot, _)| slot).chain(wind.iter().map(|(slot, _)| slot | WIND));
            let fluid_at =
                |number| if number < WIND { Fluid::Water(&water[number]) } else { Fluid::Wind(&wind[number - WIND]) };
            forces::apply(scratch, step, fluids, fluid_at);
        }
    }

    fn after_step(world: &mut World) {
        let slots = &mut world.state.systems.fluids.water.slots;
        slots.for_each_mut(|water| water.time += f64::from(world.state.settings.time_step));
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), Error> {
        WaterRef::all(state).try_for_each(|water| water.desc().validate())?;
        WindRef::all(state).try_for_each(|wind| wind.desc().validate())
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, _: &dyn Fn(BodyHandle) -> BodyId) {
        desc.water.extend(WaterRef::all(state).map(|water| water.desc().clone()));
        desc.wind.extend(WindRef::all(state).map(|wind| wind.desc()));
    }

    /// Nothing is woken, since the file says what sleeps.
    fn add_from_desc(world: &mut World, desc: &WorldDesc, _: FindBody<'_>) -> Result<(), Error> {
        let Self { water, wind } = &mut world.state.systems.fluids;
        add_each("water", &desc.water, |one| one.validate().map(|()| water.slots.insert(one.clone())))?;
        add_each("wind", &desc.wind, |one| one.validate().map(|()| wind.slots.insert(*one)))
    }

    fn draw(world: &World, pen: &mut Pen<'_>) {
        if pen.options.shapes {
            let up = up_from(world.state.settings.gravity).as_dvec3();
            world.waters().for_each(|water| draw::water(water, up, pen));
            world.winds().for_each(|wind| draw::wind(&wind.desc(), pen));
        }
    }
}
