//! Water.

use drystone::{WaterDesc, Wave};

use crate::boundary::*;
use crate::values::*;

/// A sine wave on deep water. It travels at the speed that its length and gravity give it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsWave {
    /// Filled in by the library.
    pub header: DsHeader,
    /// From the level to a crest, in metres. By default 0.
    pub amplitude: f32,
    /// From one crest to the next, in metres. By default 10.
    pub length: f32,
    /// The way that it travels. By default +X.
    pub direction: DsVec3,
    /// In radians. At 0, a crest is at the world's origin when the water's time is 0.
    pub phase: f32,
}

/// A volume of water, which bears and drags the dynamic bodies in it. The world copies the waves.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsWaterDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The height of the calm surface, in metres against gravity.
    pub level: f64,
    /// The box that it is in. By default it is endless.
    pub region: DsBounds,
    /// It acts only on colliders in one of these layers. By default all.
    pub collides_with: u64,
    /// The seconds for which its waves have run. By default `DS_UNSET`: 0 for new water, or else as it is.
    pub time: f64,
    /// Up to 16 waves, which are summed.
    pub waves: Ptr<DsWave>,
    /// The number of those, which may be 0.
    pub wave_count: usize,
    /// In kg/m^3. By default 1,000.
    pub density: f32,
    /// The velocity of all of it, in m/s.
    pub current: DsVec3,
    /// The drag coefficient of a flat plate that faces the flow. By default 1.
    pub drag: f32,
    /// The rate at which a slow body of the water's density loses its drift and spin, in 1/s. By default 0.2.
    pub damping: f32,
    /// How strongly bobbing and rocking are damped. By default 0.3.
    pub surface_damping: f32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsWave, DsWaterDesc.reserved);

impl Default for DsWave {
    fn default() -> Self {
        (&Wave::new(0.0, 10.0)).into()
    }
}

impl From<&Wave> for DsWave {
    fn from(&Wave { amplitude, length, direction, phase, .. }: &Wave) -> Self {
        Self { header: DsHeader::default(), amplitude, length, direction: direction.into(), phase }
    }
}

impl Default for DsWaterDesc {
    fn default() -> Self {
        (&WaterDesc::new(0.0)).into()
    }
}

impl From<&WaterDesc> for DsWaterDesc {
    fn from(desc: &WaterDesc) -> Self {
        Self {
            header: DsHeader::default(),
            level: desc.level,
            region: [desc.minimum, desc.maximum].into(),
            collides_with: desc.collides_with,
            time: UNSET.into(),
            waves: Ptr::default(),
            wave_count: desc.waves.len(),
            density: desc.density,
            current: desc.current.into(),
            drag: desc.drag,
            damping: desc.damping,
            surface_damping: desc.surface_damping,
            reserved: 0,
        }
    }
}

impl DsWaterDesc {
    fn to_engine(self, present_time: f64) -> Outcome<WaterDesc> {
        let mut desc = WaterDesc::new(0.0)
            .level(self.level)
            .collides_with(self.collides_with)
            .time(if self.time == f64::from(UNSET) { present_time } else { self.time })
            .density(self.density)
            .current(self.current)
            .drag(self.drag)
            .damping(self.damping)
            .surface_damping(self.surface_damping);
        [desc.minimum, desc.maximum] = self.region.checked("region")?;
        desc.waves = self.waves.load_all("waves", self.wave_count, |wave| {
            Ok(Wave::new(wave.amplitude, wave.length).direction(wave.direction).phase(wave.phase))
        })?;
        Ok(desc)
    }
}

/// Fills in a wave with no height yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_wave_init(wave: PtrMut<DsWave>, size: usize) -> DsStatus {
    wave.init("wave", size)
}

/// Fills in calm, fresh water that fills all below the height 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_water_desc_init(desc: PtrMut<DsWaterDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Adds water. `water` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_water(
    world: PtrMut<DsWorld>,
    desc: Ptr<DsWaterDesc>,
    water: PtrMut<DsWater>,
) -> DsStatus {
    world.write(|world| water.put_optional("water", || Ok(world.add_water(desc.load("desc")?.to_engine(0.0)?)?.to_c())))
}

/// Reads some water's settings, with `time` unset. `wave_count` is set and `waves` is null, so to keep the waves in
/// `ds_water_configure`, point it at what `ds_water_waves` gives.
#[unsafe(no_mangle)]
pub extern "C" fn ds_water_desc(
    world: Ptr<DsWorld>,
    water: DsWater,
    desc: PtrMut<DsWaterDesc>,
    size: usize,
) -> DsStatus {
    world.read(|world| desc.store("desc", size, world.water(id(water)?)?.desc().into()))
}

/// Lists some water's waves.
#[unsafe(no_mangle)]
pub extern "C" fn ds_water_waves(
    world: Ptr<DsWorld>,
    water: DsWater,
    waves: PtrMut<DsWave>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        let found = &world.water(id(water)?)?.desc().waves;
        waves.store_list("waves", (size, capacity), count, || Ok(found.iter().map(Into::into)))
    })
}

/// Replaces all the settings of some water.
#[unsafe(no_mangle)]
pub extern "C" fn ds_water_configure(world: PtrMut<DsWorld>, water: DsWater, desc: Ptr<DsWaterDesc>) -> DsStatus {
    world.write(|world| {
        let old = world.water(id(water)?)?.desc();
        let desc = desc.load_over("desc", old.into())?.to_engine(old.time)?;
        Ok(world.set_water(id(water)?, desc)?)
    })
}

/// Removes water.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_water(world: PtrMut<DsWorld>, water: DsWater) -> DsStatus {
    world.write(|world| Ok(world.remove_water(id(water)?)?))
}

/// Lists the volumes of water, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_waters(
    world: Ptr<DsWorld>,
    waters: PtrMut<DsWater>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        waters.put_list("waters", capacity, count, || Ok(world.waters().map(|water| water.handle().to_c())))
    })
}

/// Gives how many metres a point is below the surface, or if negative above it. It takes no notice of the region.
#[unsafe(no_mangle)]
pub extern "C" fn ds_water_depth_at(
    world: Ptr<DsWorld>,
    water: DsWater,
    point: DsPosition,
    depth: PtrMut<f32>,
) -> DsStatus {
    world.read(|world| depth.put("depth", world.water(id(water)?)?.depth_at_f64(finite_point("point", point)?)))
}

/// Gives the water's velocity at a point, from its current and its waves, in m/s.
#[unsafe(no_mangle)]
pub extern "C" fn ds_water_velocity_at(
    world: Ptr<DsWorld>,
    water: DsWater,
    point: DsPosition,
    velocity: PtrMut<DsVec3>,
) -> DsStatus {
    world.read(|world| {
        velocity.put("velocity", world.water(id(water)?)?.velocity_at_f64(finite_point("point", point)?).into())
    })
}

/// Gives how much of a dynamic body is in the water, in m^3.
#[unsafe(no_mangle)]
pub extern "C" fn ds_water_submerged_volume(
    world: Ptr<DsWorld>,
    water: DsWater,
    body: DsBody,
    volume: PtrMut<f32>,
) -> DsStatus {
    world.read(|world| volume.put("volume", world.water(id(water)?)?.submerged_volume(id(body)?)?))
}
