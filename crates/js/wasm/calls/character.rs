//! Characters.

use drystone::glam::{DVec3, Vec3};
use drystone::{BodyHandle, CharacterContact, CharacterDesc, CharacterHandle, Shape};

use crate::output::{List, write_as};

calls! {
    World {
        "World.addCharacter" => |world, desc: CharacterDesc| world.add_character(desc)?;
        "World.characters" => |world| List(world.characters().map(|character| character.handle()));
        "Body.character" => |world, body: BodyHandle| world.character_of(body);

        "Character.exists" => |world, it: CharacterHandle| world.character(it).is_ok();
        "Character.body" => |world, it: CharacterHandle| world.character(it)?.body();
        "Character.position" => |world, it: CharacterHandle| world.character(it)?.position_f64();
        "Character.velocity" => |world, it: CharacterHandle| world.character(it)?.velocity();
        "Character.heading" => |world, it: CharacterHandle| world.character(it)?.heading();
        "Character.grounded" => |world, it: CharacterHandle| world.character(it)?.is_grounded();
        "Character.toppled" => |world, it: CharacterHandle| world.character(it)?.is_toppled();
        "Character.ground" => |world, it: CharacterHandle| world.character(it)?.ground();
        "Character.contacts" => |world, it: CharacterHandle| List(world.character(it)?.contacts().iter().copied());

        "Character.set" => |world, it: CharacterHandle, changes: Changes| {
            let desc = changes.apply(world.character(it)?.desc());
            world.character_mut(it)?.configure(&desc)?
        };
        "Character.setWishVelocity" => |world, it: CharacterHandle, velocity: Vec3| {
            world.character_mut(it)?.set_wish_velocity(velocity)?
        };
        "Character.setHeading" => |world, it: CharacterHandle, heading: f32| world.character_mut(it)?.set_heading(heading)?;
        "Character.setShape" => |world, it: CharacterHandle, shape: Shape| world.character_mut(it)?.set_shape(shape)?;
        "Character.jump" => |world, it: CharacterHandle, speed: f32| world.character_mut(it)?.jump(speed)?;
        "Character.launch" => |world, it: CharacterHandle, velocity: Vec3| world.character_mut(it)?.launch(velocity)?;
        "Character.moveBy" => |world, it: CharacterHandle, shift: Vec3| world.character_mut(it)?.move_by(shift)?;
        "Character.teleport" => |world, it: CharacterHandle, place: DVec3| world.character_mut(it)?.teleport_f64(place)?;
        "Character.topple" => |world, it: CharacterHandle| world.character_mut(it)?.topple()?;
        "Character.getUp" => |world, it: CharacterHandle| world.character_mut(it)?.get_up()?;
    }
}

/// The settings that were given. A character has no descriptor of its own in world files, so they come as numbers.
struct Changes {
    numbers: [Option<f32>; 8],
    up: Option<Vec3>,
    pushable: Option<bool>,
    masks: [Option<u64>; 4],
    group: Option<u32>,
}

impl Changes {
    fn apply(self, mut desc: CharacterDesc) -> CharacterDesc {
        fn take<T: Copy, const N: usize>(fields: [&mut T; N], given: [Option<T>; N]) {
            fields.into_iter().zip(given).for_each(|(field, given)| *field = given.unwrap_or(*field));
        }
        let CharacterDesc {
            skin,
            step_height,
            slope_limit,
            snap_distance,
            gravity_scale,
            mass,
            push_force,
            traction,
            ..
        } = &mut desc;
        take([skin, step_height, slope_limit, snap_distance, gravity_scale, mass, push_force, traction], self.numbers);
        take([&mut desc.up], [self.up]);
        take([&mut desc.pushable], [self.pushable]);
        let filter = &mut desc.filter;
        take([&mut filter.layers, &mut filter.collides_with, &mut filter.ignores, &mut desc.user_data], self.masks);
        take([&mut filter.group], [self.group]);
        desc
    }
}

crate::input::read! {
    Changes => |input| {
        Self { numbers: input.get(), up: input.get(), pushable: input.get(), masks: input.get(), group: input.get() }
    };
    CharacterDesc => |input| {
        let desc = Self::new(input.get()).position_f64(input.get::<DVec3>()).heading(input.get());
        input.get::<Changes>().apply(desc)
    };
}

write_as! {
    CharacterContact => |contact, out| {
        out.put((contact.body, contact.collider, contact.sub_shape, contact.material, contact.point_f64, contact.normal));
    };
}
