//! Wind and explosions.

use drystone::{Explosion, WindDesc};

use crate::boundary::*;
use crate::values::*;

pub mod water;

/// A volume of air, which drags the dynamic bodies in it toward its own velocity.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsWindDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The box that it is in. By default it is endless.
    pub region: DsBounds,
    /// It acts only on colliders in one of these layers. By default all.
    pub collides_with: u64,
    /// In m/s.
    pub velocity: DsVec3,
    /// In kg/m^3. By default 1.225.
    pub density: f32,
    /// The drag coefficient of a flat plate that faces the flow. By default 1.
    pub drag: f32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}

/// A blast.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsExplosion {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Where it goes off.
    pub center: DsPosition,
    /// It pushes, and is stopped by, only colliders in one of these layers. By default all.
    pub collides_with: u64,
    /// It has its full strength within this many metres. By default 1.
    pub radius: f32,
    /// It fades to nothing over this many more. By default `DS_UNSET`, for the same as the radius.
    pub falloff: f32,
    /// For each square metre that faces it, in N s. A negative one pulls.
    pub impulse_per_area: f32,
    /// Whether solid colliders shelter what is behind them. By default they do.
    pub cover: DsBool,
}

/// A body that a blast has pushed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsPushedBody {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The body.
    pub body: DsBody,
    /// What it got, in N s.
    pub impulse: DsVec3,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsWindDesc.reserved, DsExplosion, DsPushedBody);

impl Default for DsWindDesc {
    fn default() -> Self {
        WindDesc::new([0.0; 3]).into()
    }
}

impl From<WindDesc> for DsWindDesc {
    fn from(WindDesc { velocity, density, drag, minimum, maximum, collides_with, .. }: WindDesc) -> Self {
        let (region, velocity) = ([minimum, maximum].into(), velocity.into());
        Self { header: DsHeader::default(), region, collides_with, velocity, density, drag, reserved: 0 }
    }
}

impl DsWindDesc {
    fn to_engine(self) -> Outcome<WindDesc> {
        let mut desc =
            WindDesc::new(self.velocity).density(self.density).drag(self.drag).collides_with(self.collides_with);
        [desc.minimum, desc.maximum] = self.region.checked("region")?;
        Ok(desc)
    }
}

impl Default for DsExplosion {
    fn default() -> Self {
        let Explosion { center, radius, impulse_per_area, cover, collides_with, .. } =
            Explosion::new([0.0; 3], 1.0, 0.0);
        let (center, cover) = (center.into(), cover.into());
        Self { header: DsHeader::default(), center, collides_with, radius, falloff: UNSET, impulse_per_area, cover }
    }
}

/// Fills in still air everywhere.
#[unsafe(no_mangle)]
pub extern "C" fn ds_wind_desc_init(desc: PtrMut<DsWindDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Adds wind. `wind` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_wind(world: PtrMut<DsWorld>, desc: Ptr<DsWindDesc>, wind: PtrMut<DsWind>) -> DsStatus {
    world.write(|world| wind.put_optional("wind", || Ok(world.add_wind(desc.load("desc")?.to_engine()?)?.to_c())))
}

/// Reads a wind's settings.
#[unsafe(no_mangle)]
pub extern "C" fn ds_wind_desc(world: Ptr<DsWorld>, wind: DsWind, desc: PtrMut<DsWindDesc>, size: usize) -> DsStatus {
    world.read(|world| desc.store("desc", size, world.wind(id(wind)?)?.desc().into()))
}

/// Replaces all the settings of a wind.
#[unsafe(no_mangle)]
pub extern "C" fn ds_wind_configure(world: PtrMut<DsWorld>, wind: DsWind, desc: Ptr<DsWindDesc>) -> DsStatus {
    world.write(|world| {
        let desc = desc.load_over("desc", world.wind(id(wind)?)?.desc().into())?;
        Ok(world.set_wind(id(wind)?, desc.to_engine()?)?)
    })
}

/// Removes wind.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_wind(world: PtrMut<DsWorld>, wind: DsWind) -> DsStatus {
    world.write(|world| Ok(world.remove_wind(id(wind)?)?))
}

/// Lists the volumes of wind, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_winds(
    world: Ptr<DsWorld>,
    winds: PtrMut<DsWind>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| winds.put_list("winds", capacity, count, || Ok(world.winds().map(|wind| wind.handle().to_c()))))
}

/// Fills in a blast at the origin, with no strength yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_explosion_init(explosion: PtrMut<DsExplosion>, size: usize) -> DsStatus {
    explosion.init("explosion", size)
}

/// Pushes the dynamic bodies within reach of a blast at once, and lists them. All are pushed, whatever the capacity.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_explode(
    world: PtrMut<DsWorld>,
    explosion: Ptr<DsExplosion>,
    pushed: PtrMut<DsPushedBody>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.write(|world| {
        let given = explosion.load("explosion")?;
        let blast = Explosion::new([0.0; 3], given.radius, given.impulse_per_area)
            .center_f64(given.center)
            .falloff(if_set(given.falloff).unwrap_or(given.radius))
            .cover(flag("cover", given.cover)?)
            .collides_with(given.collides_with);
        pushed.store_list("pushed", (size, capacity), count, || {
            Ok(world.explode(blast)?.into_iter().map(|(body, impulse)| DsPushedBody {
                header: DsHeader::default(),
                body: body.to_c(),
                impulse: impulse.into(),
                reserved: 0,
            }))
        })
    })
}
