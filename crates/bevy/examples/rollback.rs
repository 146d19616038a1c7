//! A client predicts that a remote player does nothing. When that player's input arrives late, it rewinds and replays,
//! and then agrees with the server to the bit.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::*;
use drystone_bevy::prelude::*;

/// The tick in which the remote player kicks the ball.
const KICK: usize = 20;
/// The tick in which the client hears of that.
const HEARD: usize = 60;

struct Peer {
    app: App,
    ball: Entity,
}

impl Peer {
    fn new() -> Self {
        let mut app = App::new();
        let world = app.add_plugins(DrystonePlugin::manual()).world_mut();
        world.spawn(Collider::plane());
        for level in 0..5 {
            let at = Transform::from_xyz(4.0, 0.25 + level as f32 * 0.5, 0.0);
            world.spawn((RigidBody::Dynamic, Collider::cuboid(Vec3::splat(0.5)), Mass(1.0), at));
        }
        let ball = world
            .spawn((RigidBody::Dynamic, Collider::sphere(0.3), Mass(2.0), Transform::from_xyz(0.0, 0.3, 0.0)))
            .id();
        Self { app, ball }
    }

    fn tick(&mut self, kicks: bool) {
        let world = self.app.world_mut();
        if let Some(mut forces) = world.get_mut::<Forces>(self.ball).filter(|_| kicks) {
            forces.apply_impulse([24.0, 4.0, 0.0]);
        }
        world.step_physics();
    }

    fn hash(&self) -> u64 {
        self.app.world().resource::<PhysicsWorld>().engine().state_hash()
    }
}

fn main() {
    let (mut server, mut client, mut history) = (Peer::new(), Peer::new(), Vec::new());
    for tick in 0..HEARD {
        server.tick(tick == KICK);
        history.push(client.app.world_mut().snapshot_physics());
        client.tick(false);
    }
    println!("before the rollback: server {:016x}, client {:016x}", server.hash(), client.hash());
    assert_ne!(server.hash(), client.hash());

    client.app.world_mut().restore_physics(&history[KICK]);
    for tick in KICK..HEARD {
        client.tick(tick == KICK);
    }
    println!("after the rollback:  server {:016x}, client {:016x}", server.hash(), client.hash());
    assert_eq!(server.hash(), client.hash());
}

#[test]
fn the_client_catches_up() {
    main();
}
