//! Walk with WASD, jump with space, drive with the arrow keys and throw a ball with a click. Tab shows the debug lines.

use std::f32::consts::PI;

use bevy::prelude::*;
use drystone_bevy::prelude::*;

const EYE: Vec3 = Vec3::new(0.0, 9.0, 17.0);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, DrystonePlugin::default(), DrystoneDebugPlugin::default()))
        .add_systems(Startup, (spawn_yard, spawn_players, toggle_lines))
        .add_systems(FixedUpdate, move_lift)
        .add_systems(Update, (walk, drive, throw))
        .add_systems(Update, toggle_lines.run_if(|keys: Res<ButtonInput<KeyCode>>| keys.just_pressed(KeyCode::Tab)))
        .run();
}

/// What is needed to make something visible.
#[derive(bevy::ecs::system::SystemParam)]
struct Looks<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Looks<'_> {
    fn of(&mut self, mesh: impl Into<Mesh>, hue: f32) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.materials.add(Color::hsl(hue, 0.45, 0.55))))
    }

    fn block(&mut self, size: [f32; 3], hue: f32) -> (Mesh3d, MeshMaterial3d<StandardMaterial>, Collider) {
        let (mesh, material) = self.of(Cuboid::from_size(size.into()), hue);
        (mesh, material, Collider::cuboid(size))
    }
}

fn spawn_yard(mut commands: Commands, mut looks: Looks) {
    commands.spawn((Camera3d::default(), Transform::from_translation(EYE).looking_at(Vec3::Y, Vec3::Y)));
    commands.spawn((DirectionalLight::default(), Transform::from_xyz(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));

    // The scenery is solid as it is drawn.
    commands.spawn((MeshCollider::Triangles, Visibility::default())).with_children(|scenery| {
        scenery.spawn(looks.of(Plane3d::default().mesh().size(80.0, 80.0), 110.0));
        scenery.spawn((looks.of(Torus::new(1.0, 2.0), 30.0), Transform::from_xyz(-7.0, 0.2, 3.0)));
    });

    let stone = looks.block([1.0, 0.5, 0.5], 25.0);
    for row in 0..10 {
        for column in 0..10 - row {
            let at =
                Transform::from_xyz((column as f32 + row as f32 / 2.0 - 4.5) * 1.02, 0.25 + row as f32 * 0.5, -3.0);
            commands.spawn((RigidBody::Dynamic, stone.clone(), Density(300.0), at));
        }
    }

    let (link, mut above) = (looks.block([0.8, 0.2, 0.2], 210.0), JointEnd::WORLD);
    for index in 0..6 {
        let pin = Vec3::new(-7.0 + index as f32 * 0.9, 7.0, 0.0);
        let body =
            commands.spawn((RigidBody::Dynamic, link.clone(), Transform::from_translation(pin + Vec3::X * 0.45))).id();
        commands.spawn(Joint::hinge(above, body).anchor(pin).axis(Vec3::Z));
        above = body.into();
    }

    commands.spawn((
        RigidBody::Kinematic,
        FollowTransform,
        looks.block([3.0, 0.2, 3.0], 50.0),
        Transform::from_xyz(9.0, 0.1, -2.0),
    ));
    commands.spawn((
        RigidBody::Dynamic,
        looks.of(Torus::new(0.3, 0.8), 300.0),
        MeshCollider::Hull,
        Transform::from_xyz(9.0, 1.0, -2.0),
    ));
}

fn spawn_players(mut commands: Commands, mut looks: Looks) {
    let figure = (looks.of(Capsule3d::new(0.3, 1.2), 0.0), Collider::capsule(0.3, 1.2));
    commands.spawn((Character::default(), figure, Transform::from_xyz(-2.0, 1.0, 6.0)));

    // A vehicle's front is its +Z, and a wheel's axle its X.
    let parked = Transform::from_xyz(3.0, 0.7, 5.0).with_rotation(Quat::from_rotation_y(PI));
    let car = (Vehicle::car([1.0, -0.25, 1.2], 0.4), looks.block([1.7, 0.5, 3.6], 200.0), Mass(1200.0), parked);
    let tyre = looks.of(Mesh::from(Cylinder::new(0.4, 0.24)).rotated_by(Quat::from_rotation_z(PI / 2.0)), 260.0);
    commands.spawn(car).with_children(|car| {
        for index in 0..4 {
            car.spawn((Wheel(index), tyre.clone()));
        }
    });
}

fn move_lift(time: Res<Time>, mut lift: Single<&mut Transform, With<FollowTransform>>) {
    lift.translation.y = 1.6 - 1.5 * time.elapsed_secs().cos();
}

fn axis(keys: &ButtonInput<KeyCode>, negative: KeyCode, positive: KeyCode) -> f32 {
    f32::from(keys.pressed(positive)) - f32::from(keys.pressed(negative))
}

fn walk(keys: Res<ButtonInput<KeyCode>>, mut controls: Single<&mut CharacterControls>) {
    let heading = Vec3::new(axis(&keys, KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(&keys, KeyCode::KeyW, KeyCode::KeyS));
    controls.wish_velocity = heading.normalize_or_zero() * 5.0;
    if keys.just_pressed(KeyCode::Space) {
        controls.jump(5.0);
    }
}

fn drive(keys: Res<ButtonInput<KeyCode>>, mut controls: Single<&mut VehicleControls>) {
    controls.throttle = axis(&keys, KeyCode::ArrowDown, KeyCode::ArrowUp);
    controls.steer = axis(&keys, KeyCode::ArrowRight, KeyCode::ArrowLeft);
}

fn throw(
    mut commands: Commands,
    mut looks: Looks,
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
) {
    let ray = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world(camera.1, cursor).ok());
    if let Some(ray) = ray.filter(|_| buttons.just_pressed(MouseButton::Left)) {
        let ball = (looks.of(Sphere::new(0.4), 340.0), Collider::sphere(0.4), RollingResistance(0.05));
        commands.spawn((
            RigidBody::Dynamic,
            ball,
            LinearVelocity(ray.direction * 40.0),
            Transform::from_translation(EYE),
        ));
    }
}

fn toggle_lines(mut store: ResMut<GizmoConfigStore>) {
    let (config, _) = store.config_mut::<PhysicsGizmos>();
    config.enabled = !config.enabled;
}
