//! An app to test in.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub use bevy_app::FixedUpdate;
pub use bevy_app::prelude::*;
use bevy_ecs::component::Mutable;
pub use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
pub use bevy_math::{Quat, Vec3};
pub use bevy_time::Time;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
pub use bevy_transform::prelude::*;
pub use drystone_bevy::drystone;
pub use drystone_bevy::prelude::*;

/// Bevy's default tick, in seconds.
pub const DT: f32 = 1.0 / 64.0;
pub const G: f32 = 9.81;

#[derive(Resource)]
struct Inbox<M: Message>(Vec<M>);

pub struct Game {
    pub app: App,
}

impl Deref for Game {
    type Target = World;

    fn deref(&self) -> &World {
        self.app.world()
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }
}

/// An error that the test has not taken fails it.
impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take::<PhysicsError>(), []);
        }
    }
}

impl Game {
    /// With one tick in each frame, and no interpolation.
    pub fn new() -> Self {
        Self::with(DrystonePlugin::default().interpolate(false))
    }

    pub fn with(plugin: DrystonePlugin) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, plugin));
        let mut game = Self { app };
        game.listen::<PhysicsError>();
        game.set_frame_rate(64.0);
        // The first frame only starts the clock.
        game.run(1);
        game
    }

    pub fn weightless() -> Self {
        let mut game = Self::new();
        game.insert_resource(Gravity(Vec3::ZERO));
        game
    }

    pub fn set_frame_rate(&mut self, rate: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / rate)));
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.app.update());
    }

    pub fn add(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn(bundle).id()
    }

    pub fn put(&mut self, entity: Entity, bundle: impl Bundle) {
        self.entity_mut(entity).insert(bundle);
    }

    pub fn strip<B: Bundle>(&mut self, entity: Entity) {
        self.entity_mut(entity).remove::<B>();
    }

    /// Scenery whose top is at y = 0.
    pub fn floor(&mut self) -> Entity {
        self.add((Collider::cuboid([400.0, 1.0, 400.0]), Transform::from_xyz(0.0, -0.5, 0.0)))
    }

    pub fn ball(&mut self, position: impl Into<Vec3>) -> Entity {
        self.add((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_translation(position.into())))
    }

    pub fn cube(&mut self, position: impl Into<Vec3>) -> Entity {
        self.add((RigidBody::Dynamic, Collider::cuboid(Vec3::ONE), Transform::from_translation(position.into())))
    }

    pub fn read<C: Component>(&self, entity: Entity) -> &C {
        self.get(entity).expect("the entity has the component")
    }

    pub fn edit<C: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.get_mut(entity).expect("the entity has the component")
    }

    pub fn at(&self, entity: Entity) -> Vec3 {
        self.read::<Transform>(entity).translation
    }

    pub fn velocity(&self, entity: Entity) -> Vec3 {
        self.read::<LinearVelocity>(entity).0
    }

    pub fn physics(&self) -> &PhysicsWorld {
        self.resource()
    }

    pub fn engine(&self) -> &drystone::World {
        self.physics().engine()
    }

    pub fn body(&self, entity: Entity) -> drystone::BodyRef<'_> {
        self.engine().body(self.physics().body_handle(entity).expect("the entity has a body")).unwrap()
    }

    /// Where the engine has a body.
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.body(entity).position().to_array().into()
    }

    pub fn ask<T>(&mut self, ask: impl FnOnce(PhysicsQuery) -> T) -> T {
        ask(SystemState::<PhysicsQuery>::new(self).get(self).unwrap())
    }

    /// The height of the first surface under a point that is high up.
    pub fn height_at(&mut self, x: f32, z: f32) -> Option<f32> {
        self.ask(|physics| physics.cast_ray([x, 100.0, z], Vec3::NEG_Y, 200.0, &SpatialFilter::default()))
            .map(|hit| hit.point.y)
    }

    /// Starts to keep the messages of a type, as a system that reads them in every frame would get them.
    pub fn listen<M: Message + Clone>(&mut self) {
        self.insert_resource(Inbox::<M>(Vec::new()));
        self.app.add_systems(Last, |mut reader: MessageReader<M>, mut inbox: ResMut<Inbox<M>>| {
            inbox.0.extend(reader.read().cloned())
        });
    }

    pub fn take<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.resource_mut::<Inbox<M>>().0)
    }
}

#[track_caller]
pub fn near(got: f32, wanted: f32, tolerance: f32) {
    assert!((got - wanted).abs() <= tolerance, "{got} is not within {tolerance} of {wanted}");
}

#[track_caller]
pub fn near3(got: Vec3, wanted: impl Into<Vec3>, tolerance: f32) {
    let wanted = wanted.into();
    assert!(got.distance(wanted) <= tolerance, "{got} is not within {tolerance} of {wanted}");
}

/// Each part is from −1 to 1.
pub fn random_vector(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0))
}

pub fn random_rotation(random: &mut fastrand::Rng) -> Quat {
    Quat::from_scaled_axis(random_vector(random) * 2.0)
}
