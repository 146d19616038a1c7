//! Events, contacts and sensor overlaps.

use drystone::{BodyHandle, Contact, Event, EventKind, Side};

use crate::output::{List, write_as};

calls! {
    World {
        "World.events" => |world| List(world.events().iter().copied());
        "World.contacts" => |world| List(world.contacts());
        "World.sensorOverlaps" => |world| List(world.sensor_overlaps().map(|overlap| (overlap.sensor, overlap.other)));
        "Body.events" => |world, body: BodyHandle| List(world.events_for(body));
        "Body.contacts" => |world, body: BodyHandle| List(world.contacts_of(body)?);
    }
}

write_as! {
    Side => |side, out| out.put((side.body, side.collider, side.user_data, side.sub_shape, side.triangle));
    Contact => |contact, out| {
        out.put((contact.first, contact.second, contact.normal, contact.force, contact.material));
        out.list(contact.points_f64().iter().copied().zip(contact.separations().iter().copied()));
    };
    // The first number is the kind's place in the list of `src/events.ts`.
    Event => |event, out| {
        let head = |kind: u8| (kind, event.step);
        match event.kind {
            EventKind::ContactBegin { first, second, point_f64, normal, approach_speed, impulse, material, .. } => {
                out.put((head(0), first, second, point_f64, normal, approach_speed, impulse, material));
            }
            EventKind::Hit { first, second, point_f64, normal, approach_speed, impulse, material, .. } => {
                out.put((head(1), first, second, point_f64, normal, approach_speed, impulse, material));
            }
            EventKind::ContactEnd { first, second, .. } => out.put((head(2), first, second)),
            EventKind::SensorEnter { sensor, other, .. } => out.put((head(3), sensor, other)),
            EventKind::SensorExit { sensor, other, .. } => out.put((head(4), sensor, other)),
            EventKind::Sleep { body, .. } => out.put((head(5), body)),
            EventKind::Wake { body, .. } => out.put((head(6), body)),
            EventKind::JointBreak { joint, first, second, .. } => out.put((head(7), joint, first, second)),
            _ => out.put(head(u8::MAX)),
        }
    };
}
