use glam::{DVec3, Vec3};

use crate::Error;
use crate::desc::{builders, check};
use crate::hash::StateHash;

drystone_shapes::json_object! {
    #[json(expecting = "a wave", default = Self::new(0.0, 1.0))]
    /// A sine wave on deep water. It travels at the speed that its length and gravity give it.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Wave {
        /// From the level to a crest, in metres.
        #[json(required)]
        pub amplitude: f32,
        /// From one crest to the next, in metres.
        #[json(required)]
        pub length: f32,
        /// The way that it travels. By default +X.
        pub direction: Vec3,
        /// In radians. At 0, a crest is at the world's origin when the water's time is 0.
        pub phase: f32,
    }
}

impl Wave {
    /// A wave that travels along +X.
    pub fn new(amplitude: f32, length: f32) -> Self {
        Self { amplitude, length, direction: Vec3::X, phase: 0.0 }
    }

    builders!(direction: impl Into<Vec3>, phase: f32);

    fn validate(&self) -> Result<(), Error> {
        check::between("length", self.length, 1e-3, 1e6)?;
        let holds = (0.0..=0.25 * self.length).contains(&self.amplitude);
        check::require(
            "amplitude",
            self.amplitude,
            holds,
            format_args!("from 0 to a quarter of its length, {}", self.length),
        )?;
        check::require(
            "direction",
            check::vector("direction", self.direction)?,
            self.direction != Vec3::ZERO,
            "a direction",
        )?;
        check::number("phase", self.phase).map(drop)
    }
}

fn check_fluid(density: f32, drag: f32, [minimum, maximum]: [DVec3; 2]) -> Result<(), Error> {
    check::between("density", density, 1e-6, 1e6)?;
    check::between("drag", drag, 0.0, 1e3)?;
    check::require(
        "minimum",
        minimum,
        minimum.cmple(maximum).all(),
        format_args!("at most the maximum, {maximum}, on each axis"),
    )
    .map(drop)
}

macro_rules! region_builder {
    () => {
        /// Sets [`minimum`](#structfield.minimum) and [`maximum`](#structfield.maximum).
        #[must_use]
        pub fn region(self, minimum: impl Into<Vec3>, maximum: impl Into<Vec3>) -> Self {
            Self { minimum: minimum.into().as_dvec3(), maximum: maximum.into().as_dvec3(), ..self }
        }
    };
}

drystone_shapes::json_object! {
    #[json(expecting = "water", default = Self::new(0.0))]
    /// A volume of water, which bears and drags the dynamic bodies in it. Bodies do not disturb the water.
    ///
    /// ```
    /// use drystone::WaterDesc;
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// world.add_water(WaterDesc::new(0.0))?;
    /// let raft = world.add_body(BodyDesc::dynamic(Shape::cuboid([3.0, 0.4, 3.0])?).density(250.0))?;
    /// (0..600).for_each(|_| world.step());
    /// assert!((world.body(raft)?.position().y - 0.1).abs() < 0.001 && world.body(raft)?.is_asleep());
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct WaterDesc {
        /// The height of the calm surface, in metres against gravity. With no gravity it is along +Y. If the top of its
        /// box is lower, the surface is there.
        pub level: f64,
        /// In kg/m³. By default 1,000.
        pub density: f32,
        /// The velocity of all of it, in m/s.
        pub current: Vec3,
        /// Up to [`MAX_WAVES`](Self::MAX_WAVES), which are summed.
        pub waves: Vec<Wave>,
        /// The drag coefficient of a flat plate that faces the flow. By default 1.
        pub drag: f32,
        /// The rate at which a slow body loses its drift and spin, for each unit of the water's density over its own, in 1/s.
        /// By default 0.2.
        pub damping: f32,
        /// How strongly bobbing and rocking are damped, which in real water the waves that they make do. By default 0.3.
        pub surface_damping: f32,
        /// The low corner of the box that it is in. By default it has no end.
        pub minimum: DVec3,
        /// The high corner.
        pub maximum: DVec3,
        /// It acts only on colliders in one of these layers. By default all.
        pub collides_with: u64,
        /// The seconds for which its waves have run. Each step adds its length.
        pub time: f64,
    }
}

impl WaterDesc {
    /// The most waves on one surface.
    pub const MAX_WAVES: usize = 16;

    /// Calm, fresh water that fills all below a level.
    pub fn new(level: f32) -> Self {
        Self {
            level: level.into(),
            density: 1000.0,
            current: Vec3::ZERO,
            waves: Vec::new(),
            drag: 1.0,
            damping: 0.2,
            surface_damping: 0.3,
            minimum: DVec3::NEG_INFINITY,
            maximum: DVec3::INFINITY,
            collides_with: u64::MAX,
            time: 0.0,
        }
    }

    /// Adds a wave.
    #[must_use]
    pub fn wave(mut self, wave: Wave) -> Self {
        self.waves.push(wave);
        self
    }

    region_builder!();

    builders!(level: f64, density: f32, current: impl Into<Vec3>, drag: f32, damping: f32, surface_damping: f32, collides_with: u64, time: f64);

    /// Checks every value.
    pub fn validate(&self) -> Result<(), Error> {
        check::require("level", self.level, self.level.abs() <= check::MAX_COORDINATE, "finite and within ±1e12")?;
        check_fluid(self.density, self.drag, [self.minimum, self.maximum])?;
        check::vector("current", self.current)?;
        check::length("waves", &self.waves, 0, Self::MAX_WAVES)?;
        check::each("waves", &self.waves, Wave::validate)?;
        check::between("damping", self.damping, 0.0, 1e6)?;
        check::between("surfaceDamping", self.surface_damping, 0.0, 1e3)?;
        check::require("time", self.time, self.time.is_finite(), "finite").map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "wind", default = Self::new(Vec3::ZERO))]
    /// A volume of air, which drags the dynamic bodies in it toward its own velocity. Still air slows them.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct WindDesc {
        /// In m/s.
        pub velocity: Vec3,
        /// In kg/m³. By default 1.225.
        pub density: f32,
        /// The drag coefficient of a flat plate that faces the flow. By default 1.
        pub drag: f32,
        /// The low corner of the box that it is in. By default it has no end.
        pub minimum: DVec3,
        /// The high corner.
        pub maximum: DVec3,
        /// It acts only on colliders in one of these layers. By default all.
        pub collides_with: u64,
    }
}

impl WindDesc {
    /// Air that moves at one velocity everywhere.
    pub fn new(velocity: impl Into<Vec3>) -> Self {
        let (minimum, maximum) = (DVec3::NEG_INFINITY, DVec3::INFINITY);
        Self { velocity: velocity.into(), density: 1.225, drag: 1.0, minimum, maximum, collides_with: u64::MAX }
    }

    region_builder!();

    builders!(velocity: impl Into<Vec3>, density: f32, drag: f32, collides_with: u64);

    /// Checks every value.
    pub fn validate(&self) -> Result<(), Error> {
        check::vector("velocity", self.velocity)?;
        check_fluid(self.density, self.drag, [self.minimum, self.maximum])
    }
}
