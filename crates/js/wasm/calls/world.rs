//! Making, saving and setting up a world.

use drystone::{BodyHandle, DebugOptions, Settings, WarningKind, World, WorldDesc};

use crate::json;
use crate::output::{List, variant_name, write_as};
use crate::resources;

calls! {
    Free {
        "new World" => |_, settings: String| World::with_settings(json::settings(&settings)?)?;
        "World.fromJSON" => |_, file: String| World::from_desc(&file.parse::<WorldDesc>()?)?;
        "dispose" => |_, id: usize| resources::remove(id);
    }
    World {
        "World.save" => |world| world.to_desc().to_json()?;
        "World.settings" => |world| world.settings();
        "World.givenSettings" => |world| json::write(|file| file.settings = world.settings())?;
        "World.set" => |world, settings: String| world.set_settings(json::settings(&settings)?)?;
        "World.stateHash" => |world| world.state_hash();
        "World.syncHash" => |world| world.sync_hash();
        "World.stepCount" => |world| world.step_count();
        "World.moved" => |world| List(world.moved().iter().copied());
        "World.excludePair" => |world, first: BodyHandle, second: BodyHandle| world.exclude_pair(first, second)?;
        "World.includePair" => |world, first: BodyHandle, second: BodyHandle| world.include_pair(first, second)?;
        "World.statistics" => |world| {
            let last = world.statistics();
            (last.awake_bodies, last.pairs, last.contacts, last.joints, last.islands)
        };
        "World.takeWarnings" => |world| {
            let warnings = world.take_warnings().into_iter();
            List(warnings.map(|warning| (warning_kind(&warning.kind), warning.body, warning.to_string())))
        };
        "World.debugLines" => |world, options: DebugOptions| {
            let lines = world.debug_lines(options).into_iter();
            List(lines.map(|line| (line.start, line.end, u32::from_be_bytes(line.kind.color()) >> 8)))
        };
    }
}

fn warning_kind(kind: &WarningKind) -> String {
    if let WarningKind::Shape(shape) = kind { variant_name(&shape.kind) } else { variant_name(kind) }
}

write_as! {
    Settings => |settings, out| {
        out.put((settings.gravity, settings.time_step, settings.substeps, settings.sleeping));
        out.put([settings.friction, settings.restitution, settings.rolling_resistance, settings.density]);
        out.put([settings.maximum_speed, settings.maximum_angular_speed, settings.minimum_hit_speed]);
        out.put([variant_name(&settings.friction_combine), variant_name(&settings.restitution_combine)]);
    };
}

crate::input::read! {
    DebugOptions => |input| {
        let mut options = Self::default();
        let Self { shapes, bounds, contacts, joints, centers_of_mass, marker_size, origin, region, .. } = &mut options;
        for shown in [shapes, bounds, contacts, joints, centers_of_mass] {
            *shown = input.get::<Option<_>>().unwrap_or(*shown);
        }
        *marker_size = input.get::<Option<_>>().unwrap_or(*marker_size);
        *origin = input.get::<Option<_>>().unwrap_or(*origin);
        *region = input.get::<Option<_>>().map(|[low, high]: [_; 2]| drystone::Aabb::new(low, high));
        options
    };
}
