//! Drops a ball on a floor, in an app with no window.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use drystone_bevy::prelude::*;

fn spawn(mut commands: Commands) {
    commands.spawn((RigidBody::Static, Collider::cuboid([40.0, 1.0, 40.0]), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands
        .spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 5.0, 0.0)))
        .observe(|contact: On<ContactBegin>| println!("the ball lands at {:.1} m/s", contact.approach_speed))
        .observe(|rest: On<FellAsleep>, transforms: Query<&Transform>| -> Result {
            println!("the ball rests at a height of {:.2} m", transforms.get(rest.entity)?.translation.y);
            Ok(())
        });
}

fn main() {
    let mut app = App::new();
    app.add_plugins(TimePlugin).add_plugins(DrystonePlugin::default()).add_systems(Startup, spawn);

    // With no window to wait for, each frame is said to take a 60th of a second.
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
    for _ in 0..180 {
        app.update();
    }
}
