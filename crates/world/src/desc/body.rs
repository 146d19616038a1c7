use drystone_geom::MassProperties;
use drystone_shapes::DynamicMeshStrategy;
use glam::{DVec3, Quat, Vec3};

use super::{ColliderDesc, Combine, Filter, ShapeSource, check};
use crate::hash::StateHash;
use crate::{Error, IntoScale};

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum BodyKind {
    /// Gravity, forces, contacts and joints.
    #[default]
    Dynamic,
    /// The velocity or target pose that you give it. It pushes dynamic bodies, and nothing pushes it.
    Kinematic,
    /// Nothing but a teleport.
    Static,
}
drystone_shapes::json_enum!(BodyKind);

drystone_shapes::json_object! {
    #[json(expecting = "a body", default = Self::default())]
    /// All that a body is made from.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// let desc = BodyDesc::dynamic(Shape::sphere(0.11)?).position([0.0, 2.0, 0.0]).mass(0.43).restitution(0.7);
    /// let ball = world.add_body(desc)?;
    /// assert_eq!(world.body(ball)?.mass(), 0.43);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct BodyDesc {
        /// For messages and for finding it again. Joints in a [`WorldDesc`](crate::WorldDesc) can refer to it.
        #[state_hash(skip)]
        pub name: Option<String>,
        /// What moves it.
        #[serde(rename = "type")]
        pub kind: BodyKind,
        /// Short for a first collider that has this shape and sets nothing else.
        #[state_hash(skip)]
        pub shape: Option<ShapeSource>,
        /// Its colliders, after the one that `shape` makes.
        #[json(required if |body: &Self| body.shape.is_none(),
            r#"a body needs a "shape" or "colliders" (which may be an empty list)"#)]
        #[state_hash(skip)]
        pub colliders: Vec<ColliderDesc>,
        /// Its origin, in metres.
        pub position: DVec3,
        /// A unit quaternion. A rounded one is normalised.
        pub rotation: Quat,
        /// Scales the colliders, their positions and `center_of_mass` along the body's axes. Negative mirrors.
        pub scale: Vec3 as drystone_shapes::json::OneOrThree,
        /// Of the centre of mass, in m/s.
        pub velocity: Vec3,
        /// About the world's axes, in rad/s.
        pub angular_velocity: Vec3,
        /// For colliders that set none, in kg/m³.
        pub density: Option<f32>,
        /// The total, in kg, in place of what density gives. Inertia scales with it. Nothing can push an infinite
        /// mass and gravity leaves it alone, but it still turns with the inertia that density gives.
        pub mass: Option<f32>,
        /// In the body's frame, in metres, in place of the computed one. The inertia stays as it is. Without it, a kinematic
        /// body turns about its origin.
        pub center_of_mass: Option<Vec3>,
        /// The principal moments about the centre of mass, in kg·m², in place of the computed ones. Each may be infinite.
        pub inertia: Option<Vec3>,
        /// Turns the axes of `inertia` into the body's frame.
        pub inertia_rotation: Quat,
        /// A solid to weigh in place of the colliders, where they are only a rough fit to what is drawn. It is given at
        /// a density of 1 kg/m³ and before `scale`.
        pub weighed_from: Option<Box<MassProperties>> as crate::format::json::Solid,
        /// For colliders that set none.
        pub friction: Option<f32>,
        /// For colliders that set none.
        pub restitution: Option<f32>,
        /// For colliders that set none.
        pub rolling_resistance: Option<f32>,
        /// For colliders that set none.
        pub friction_combine: Option<Combine>,
        /// For colliders that set none.
        pub restitution_combine: Option<Combine>,
        /// Makes a conveyor of the colliders that set none: friction acts as if their surfaces ran at this velocity, in
        /// m/s along the body's axes. A mirroring `scale` mirrors it, and no scale changes its length.
        pub surface_velocity: Vec3,
        /// Multiplies the world's gravity. By default 1.
        pub gravity_scale: f32,
        /// The rate at which its velocity decays, in 1/s. By default 0.
        pub linear_damping: f32,
        /// The rate at which its angular velocity decays, in 1/s. By default 0.
        pub angular_damping: f32,
        /// The world's axes that its centre of mass does not move along.
        pub lock_translation: [bool; 3],
        /// The world's axes that it does not turn about.
        pub lock_rotation: [bool; 3],
        /// For colliders that set none. See [`Filter::layers`](Filter#structfield.layers).
        pub layers: u64,
        /// For colliders that set none. See [`Filter::collides_with`](Filter#structfield.collides_with).
        pub collides_with: u64,
        /// For colliders that set none. See [`Filter::ignores`](Filter#structfield.ignores).
        pub ignores: u64,
        /// For colliders that set none. See [`Filter::group`](Filter#structfield.group).
        pub group: u32,
        /// Whether colliders that do not say are sensors.
        pub sensor: bool,
        /// Whether the contacts of colliders that do not say go through the hook that is lent to a step.
        pub contact_hook: bool,
        /// For colliders that set none. See [`ColliderDesc::minimum_hit_speed`](ColliderDesc#structfield.minimum_hit_speed).
        pub minimum_hit_speed: Option<f32>,
        /// A disabled body stays where it is and takes no part in steps or queries.
        pub enabled: bool,
        /// Whether it starts asleep, and so at rest.
        pub asleep: bool,
        /// Whether it falls asleep at rest. If not, neither does what it touches or is joined to.
        pub can_sleep: bool,
        /// No fast body passes through a static or kinematic one. A bullet does not pass through dynamic ones either.
        pub bullet: bool,
        /// It and all that it touches or is joined to take at least this many substeps, up to 255. By default 0.
        pub minimum_substeps: u32,
        /// What becomes of its triangle meshes while it is dynamic, in place of the world's strategy.
        pub dynamic_mesh_strategy: Option<DynamicMeshStrategy>,
        /// Yours, reported with its events.
        #[state_hash(skip)]
        pub user_data: u64,
    }
}

impl Default for BodyDesc {
    fn default() -> Self {
        Self::new(BodyKind::Dynamic)
    }
}

impl BodyDesc {
    /// A body at the origin with no collider yet.
    pub fn new(kind: BodyKind) -> Self {
        let Filter { layers, collides_with, ignores, group } = Filter::default();
        Self {
            name: None,
            kind,
            shape: None,
            colliders: Vec::new(),
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            density: None,
            mass: None,
            center_of_mass: None,
            inertia: None,
            inertia_rotation: Quat::IDENTITY,
            weighed_from: None,
            friction: None,
            restitution: None,
            rolling_resistance: None,
            friction_combine: None,
            restitution_combine: None,
            surface_velocity: Vec3::ZERO,
            gravity_scale: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            lock_translation: [false; 3],
            lock_rotation: [false; 3],
            layers,
            collides_with,
            ignores,
            group,
            sensor: false,
            contact_hook: false,
            minimum_hit_speed: None,
            enabled: true,
            asleep: false,
            can_sleep: true,
            bullet: false,
            minimum_substeps: 0,
            dynamic_mesh_strategy: None,
            user_data: 0,
        }
    }

    /// A body that physics moves.
    pub fn dynamic(shape: impl Into<ShapeSource>) -> Self {
        Self::new(BodyKind::Dynamic).shape(shape)
    }

    /// A body that you move.
    pub fn kinematic(shape: impl Into<ShapeSource>) -> Self {
        Self::new(BodyKind::Kinematic).shape(shape)
    }

    /// A [static](BodyKind::Static) body.
    pub fn fixed(shape: impl Into<ShapeSource>) -> Self {
        Self::new(BodyKind::Static).shape(shape)
    }

    /// Sets [`name`](#structfield.name).
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets [`shape`](#structfield.shape).
    #[must_use]
    pub fn shape(self, shape: impl Into<ShapeSource>) -> Self {
        Self { shape: Some(shape.into()), ..self }
    }

    /// Adds a collider.
    #[must_use]
    pub fn collider(mut self, collider: impl Into<ColliderDesc>) -> Self {
        self.colliders.push(collider.into());
        self
    }

    position_builders!(position, position_f64);

    /// Sets [`scale`](#structfield.scale), from one number or three.
    #[must_use]
    pub fn scale(self, scale: impl IntoScale) -> Self {
        Self { scale: scale.into_scale(), ..self }
    }

    /// Sets [`center_of_mass`](#structfield.center_of_mass).
    #[must_use]
    pub fn center_of_mass(self, center: impl Into<Vec3>) -> Self {
        Self { center_of_mass: Some(center.into()), ..self }
    }

    /// Sets [`inertia`](#structfield.inertia).
    #[must_use]
    pub fn inertia(self, moments: impl Into<Vec3>) -> Self {
        Self { inertia: Some(moments.into()), ..self }
    }

    /// Sets [`weighed_from`](#structfield.weighed_from).
    #[must_use]
    pub fn weighed_from(self, solid: MassProperties) -> Self {
        Self { weighed_from: Some(Box::new(solid)), ..self }
    }

    /// Sets the three masks and the group.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        self.layers(filter.layers).collides_with(filter.collides_with).ignores(filter.ignores).group(filter.group)
    }

    builders! {
        kind: BodyKind,
        rotation: Quat,
        velocity: impl Into<Vec3>,
        angular_velocity: impl Into<Vec3>,
        density: f32,
        mass: f32,
        inertia_rotation: Quat,
        friction: f32,
        restitution: f32,
        rolling_resistance: f32,
        friction_combine: Combine,
        restitution_combine: Combine,
        surface_velocity: impl Into<Vec3>,
        gravity_scale: f32,
        linear_damping: f32,
        angular_damping: f32,
        lock_translation: [bool; 3],
        lock_rotation: [bool; 3],
        layers: u64,
        collides_with: u64,
        ignores: u64,
        group: u32,
        sensor: bool,
        contact_hook: bool,
        minimum_hit_speed: f32,
        enabled: bool,
        asleep: bool,
        can_sleep: bool,
        bullet: bool,
        minimum_substeps: u32,
        dynamic_mesh_strategy: DynamicMeshStrategy,
        user_data: u64,
    }

    /// Checks every value but the shapes, which are checked when they are built.
    pub fn validate(&self) -> Result<(), Error> {
        check::position("position", self.position)?;
        check::rotation("rotation", self.rotation)?;
        check::scale("scale", self.scale)?;
        check::vector("velocity", self.velocity)?;
        check::vector("angularVelocity", self.angular_velocity)?;
        check::optional("density", self.density, check::positive)?;
        check::optional("mass", self.mass, check::mass)?;
        check::optional("centerOfMass", self.center_of_mass, check::offset)?;
        check::optional("inertia", self.inertia, check::moments)?;
        check::rotation("inertiaRotation", self.inertia_rotation)?;
        if let Some(solid) = &self.weighed_from {
            check::solid(solid).map_err(|error| error.within("weighedFrom"))?;
        }
        check::optional("friction", self.friction, check::non_negative)?;
        check::optional("restitution", self.restitution, check::non_negative)?;
        check::optional("rollingResistance", self.rolling_resistance, check::non_negative)?;
        check::vector("surfaceVelocity", self.surface_velocity)?;
        check::number("gravityScale", self.gravity_scale)?;
        check::non_negative("linearDamping", self.linear_damping)?;
        check::non_negative("angularDamping", self.angular_damping)?;
        check::optional("minimumHitSpeed", self.minimum_hit_speed, check::cap)?;
        check::substeps("minimumSubsteps", self.minimum_substeps, 0)?;
        check::each("colliders", &self.colliders, ColliderDesc::validate)
    }
}
