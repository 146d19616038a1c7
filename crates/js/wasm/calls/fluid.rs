//! Water, wind and explosions.

use drystone::glam::{DVec3, Vec3};
use drystone::{BodyHandle, Explosion, WaterHandle, WindHandle};

use crate::json::{self, read_item};
use crate::output::List;

calls! {
    World {
        "World.addWater" => |world, desc: String| world.add_water(read_item("water", &desc)?.water.remove(0))?;
        "World.waters" => |world| List(world.waters().map(|water| water.handle()));
        "Water.exists" => |world, it: WaterHandle| world.water(it).is_ok();
        "Water.remove" => |world, it: WaterHandle| world.remove_water(it)?;
        "Water.set" => |world, it: WaterHandle, desc: String| world.set_water(it, read_item("water", &desc)?.water.remove(0))?;
        "Water.desc" => |world, it: WaterHandle| {
            let desc = world.water(it)?.desc().clone();
            json::write(|file| file.water.push(desc))?
        };
        "Water.time" => |world, it: WaterHandle| world.water(it)?.desc().time;
        "Water.depthAt" => |world, it: WaterHandle, point: DVec3| world.water(it)?.depth_at_f64(point);
        "Water.velocityAt" => |world, it: WaterHandle, point: DVec3| world.water(it)?.velocity_at_f64(point);
        "Water.submergedVolume" => |world, it: WaterHandle, body: BodyHandle| world.water(it)?.submerged_volume(body)?;

        "World.addWind" => |world, desc: String| world.add_wind(read_item("wind", &desc)?.wind[0])?;
        "World.winds" => |world| List(world.winds().map(|wind| wind.handle()));
        "Wind.exists" => |world, it: WindHandle| world.wind(it).is_ok();
        "Wind.remove" => |world, it: WindHandle| world.remove_wind(it)?;
        "Wind.set" => |world, it: WindHandle, desc: String| world.set_wind(it, read_item("wind", &desc)?.wind[0])?;
        "Wind.desc" => |world, it: WindHandle| {
            let desc = world.wind(it)?.desc();
            json::write(|file| file.wind.push(desc))?
        };

        "World.explode" => |world, blast: Explosion| List(world.explode(blast)?);
    }
}

crate::input::read! {
    Explosion => |input| {
        let mut blast = Self::new(Vec3::ZERO, input.get(), input.get());
        blast.center = input.get();
        blast.falloff = input.get::<Option<_>>().unwrap_or(blast.falloff);
        blast.cover = input.get::<Option<_>>().unwrap_or(blast.cover);
        blast.collides_with = input.get::<Option<_>>().unwrap_or(blast.collides_with);
        blast
    };
}
