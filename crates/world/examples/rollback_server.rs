//! A server that gets its players' inputs late, and rewinds to the steps that they were meant for. It ends with the
//! same bits as a world that had them on time, and so does a player who joins half way.

use std::collections::BTreeMap;

use drystone::Error;
use drystone::prelude::*;

/// How many steps the server can rewind.
const WINDOW: u64 = 8;
const STEPS: u64 = 240;
/// In steps, for each player.
const LAGS: [u64; 2] = [2, 7];

#[derive(Clone, Copy)]
enum Input {
    Walk(Vec3),
    Throw,
}

/// By step and player, so that the order in which they arrive makes no difference.
type Inputs = BTreeMap<(u64, usize), Input>;

/// Handles mean the same in every copy of a world, so a server can send them as `to_bits`.
#[derive(Clone, Copy)]
struct Rules {
    players: [CharacterHandle; 2],
}

impl Rules {
    fn start() -> Result<(Self, World), Error> {
        let mut world = World::new();
        world.add_body(BodyDesc::fixed(Shape::plane()?))?;
        let (block, person) = (Shape::cuboid([0.5; 3])?, CharacterDesc::new(Shape::capsule(0.3, 1.2)?));
        for at in 0..12 {
            let place = [0.5 * (at % 4) as f32 - 0.75, 0.25 + 0.5 * (at / 4) as f32, 0.0];
            world.add_body(BodyDesc::dynamic(&block).position(place).mass(5.0))?;
        }
        let mut join = |z| world.add_character(person.clone().position([0.0, 0.91, z]));
        Ok((Self { players: [join(4.0)?, join(-4.0)?] }, world))
    }

    /// Takes one step. Its result depends on nothing but the world and the inputs.
    fn step(&self, world: &mut World, inputs: &Inputs) -> Result<(), Error> {
        let step = world.step_count();
        for (&(_, player), &input) in inputs.range((step, 0)..(step + 1, 0)) {
            let mut player = world.character_mut(self.players[player])?;
            match input {
                Input::Walk(velocity) => player.set_wish_velocity(velocity)?,
                Input::Throw => {
                    let (hand, aim) = (player.position(), Vec3::Z * -player.position().z.signum());
                    world
                        .add_body(BodyDesc::dynamic(Shape::sphere(0.15)?).position(hand + aim).velocity(aim * 15.0))?;
                }
            }
        }
        world.step();
        Ok(())
    }

    fn run_to(&self, end: u64, world: &mut World, inputs: &Inputs) -> Result<(), Error> {
        (world.step_count()..end).try_for_each(|_| self.step(world, inputs))
    }
}

struct Server {
    rules: Rules,
    world: World,
    inputs: Inputs,
    /// The world before each of the last steps.
    history: [Snapshot; WINDOW as usize],
}

impl Server {
    /// Goes back to the earliest of the inputs that have just arrived, and on to one step past the present.
    fn tick(&mut self, arrived: Inputs) -> Result<(), Error> {
        let now = self.world.step_count();
        for (&(step, player), &input) in arrived.iter().rev().filter(|((step, _), _)| step + WINDOW >= now) {
            self.inputs.insert((step, player), input);
            if step < self.world.step_count() {
                self.world.restore(&self.history[(step % WINDOW) as usize]);
            }
        }
        for step in self.world.step_count()..=now {
            self.world.snapshot_into(&mut self.history[(step % WINDOW) as usize]);
            self.rules.step(&mut self.world, &self.inputs)?;
        }
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let input = |turn: u64| match turn % 3 {
        0 => Input::Throw,
        side => Input::Walk(Vec3::X * (side as f32 - 1.5)),
    };
    let played: Inputs = (0..40).map(|turn| ((5 * turn, turn as usize % 2), input(turn))).collect();

    let (rules, world) = Rules::start()?;
    let (mut on_time, mut idle) = (world.clone(), world.clone());
    let mut server = Server { rules, world, inputs: Inputs::new(), history: Default::default() };
    let mut welcome = Vec::new();
    for now in 0..STEPS {
        let arrived = played.iter().filter(|&(&(step, player), _)| step + LAGS[player] == now);
        server.tick(arrived.map(|(&key, &input)| (key, input)).collect())?;
        if now == STEPS / 2 {
            // No late input can change the oldest snapshot any more.
            welcome = server.history[((now + 1) % WINDOW) as usize].to_bytes();
        }
    }

    let mut late_joiner = World::new();
    late_joiner.restore(&Snapshot::from_trusted_bytes(&welcome)?);
    rules.run_to(STEPS, &mut late_joiner, &played)?;
    rules.run_to(STEPS, &mut on_time, &played)?;
    rules.run_to(STEPS, &mut idle, &Inputs::new())?;

    let hash = server.world.state_hash();
    println!("{} bodies, hash {hash:016x}; the late joiner was sent {} bytes", on_time.body_count(), welcome.len());
    assert_eq!([on_time.state_hash(), late_joiner.state_hash()], [hash; 2]);
    assert_ne!(idle.state_hash(), hash);
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), Error> {
    main()
}
