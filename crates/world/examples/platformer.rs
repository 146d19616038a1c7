//! A platformer on endless terrain, which is made ahead of the player and dropped behind, 1,000 km from the origin.
//! The player jumps up through a one-way ledge, and takes the coin on it.

use std::collections::BTreeMap;

use drystone::prelude::*;
use drystone::{Error, TerrainOptions, generate_heightfield};

const START: f64 = 1e6;
/// The width of a tile, in metres.
const TILE: u32 = 32;
const LEDGES: u64 = 1 << 1;
const COIN: u64 = 1;

#[derive(Default)]
struct Terrain {
    tiles: BTreeMap<i64, BodyHandle>,
}

impl Terrain {
    fn tile(number: i64) -> Result<BodyDesc, Error> {
        let x = number as f64 * f64::from(TILE);
        let hills = generate_heightfield(&TerrainOptions::new(TILE + 1).frequency(0.02).center_f64([x, 0.0]))?;
        Ok(BodyDesc::fixed(Shape::heightfield(hills.into())?).position_f64([x, 0.0, 0.0]))
    }

    /// Keeps the tile under a point and its two neighbours.
    fn follow(&mut self, world: &mut World, point: DVec3) -> Result<(), Error> {
        let middle = (point.x / f64::from(TILE)).round() as i64;
        let wanted = middle - 1..=middle + 1;
        let far = self.tiles.extract_if(.., |number, _| !wanted.contains(number));
        // Sleepers stay where they lie, and do not fall while their ground is away.
        world.remove_bodies(&far.map(|(_, body)| body).collect::<Vec<_>>(), Wake::Nothing)?;

        let missing: Vec<_> = wanted.filter(|number| !self.tiles.contains_key(number)).collect();
        let tiles = missing.iter().map(|&number| Self::tile(number)).collect::<Result<Vec<_>, _>>()?;
        self.tiles.extend(missing.into_iter().zip(world.add_bodies(&tiles, Wake::Nothing)?));
        Ok(())
    }
}

fn ground_at(world: &World, x: f64) -> DVec3 {
    let hit = world.cast_ray_f64([x, 50.0, 0.0], Vec3::NEG_Y, 100.0, QueryFilter::default().ignores(LEDGES));
    hit.expect("the tile is loaded").point_f64
}

/// Ledges are solid only for a player who is coming down on them from outside.
fn pass_through_ledges(world: &mut World, player: CharacterHandle, shape: &Shape) -> Result<(), Error> {
    let (now, ledges) = (world.character(player)?, QueryFilter::default().collides_with(LEDGES));
    let is_inside = !world.overlap_shape_f64(shape, now.position_f64(), Quat::IDENTITY, ledges).is_empty();
    let passes = is_inside || now.momentum().y > 0.0;
    world.character_mut(player)?.set_filter(Filter::default().ignores(if passes { LEDGES } else { 0 }));
    Ok(())
}

fn main() -> Result<(), Error> {
    let (mut world, mut terrain, shape) = (World::new(), Terrain::default(), Shape::capsule(0.3, 1.2)?);
    terrain.follow(&mut world, DVec3::X * START)?;
    let player = CharacterDesc::new(shape.clone()).position_f64(ground_at(&world, START) + DVec3::Y);
    let player = world.add_character(player)?;
    let barrel = BodyDesc::dynamic(Shape::cylinder(0.4, 1.0)?).asleep(true);
    let barrel = world.add_body(barrel.position_f64(ground_at(&world, START - 3.0) + DVec3::Y * 0.5))?;

    let foot = ground_at(&world, START + 20.0);
    let ledge = BodyDesc::fixed(Shape::cuboid([8.0, 0.2, 4.0])?).position_f64(foot + DVec3::Y * 2.5).layers(LEDGES);
    let ledge = world.add_body(ledge)?;
    let coin = BodyDesc::fixed(Shape::sphere(0.3)?).sensor(true).user_data(COIN);
    world.add_body(coin.position_f64(foot + DVec3::new(3.5, 3.5, 0.0)))?;

    let (mut has_jumped, mut was_on_ledge, mut coins) = (false, false, 0);
    for _ in 0..1800 {
        let position = world.character(player)?.position_f64();
        terrain.follow(&mut world, position)?;
        let mut steering = world.character_mut(player)?;
        steering.set_wish_velocity(Vec3::X * if steering.is_grounded() { 6.0 } else { 1.0 })?;
        if !has_jumped && position.x > foot.x - 1.0 {
            has_jumped = steering.jump(8.5)?;
        }
        pass_through_ledges(&mut world, player, &shape)?;
        world.step();

        was_on_ledge |= world.character(player)?.ground().is_some_and(|ground| ground.body == ledge);
        for event in world.events().to_vec() {
            if let EventKind::SensorEnter { sensor, .. } = event.kind
                && sensor.user_data == COIN
            {
                world.remove_body(sensor.body)?;
                coins += 1;
            }
        }
    }

    let player = world.character(player)?;
    let distance = player.position_f64().x - START;
    println!("{distance:.1} m, {coins} coin, {} tiles loaded", terrain.tiles.len());
    assert!(was_on_ledge && coins == 1);
    assert!(distance > 150.0 && player.is_grounded());
    assert!(terrain.tiles.len() == 3 && world.body(barrel)?.is_asleep());
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), Error> {
    main()
}
