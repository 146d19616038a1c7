//! Adding, changing and driving vehicles.

use bevy_ecs::prelude::*;
use drystone::BodyHandle;

use crate::{PhysicsWorld, Vehicle, VehicleControls};

impl PhysicsWorld {
    pub(super) fn sync_vehicle(&mut self, world: &World, chassis: BodyHandle, entity: Entity, is_renewed: bool) {
        let wanted = world.get::<Vehicle>(entity).map(|vehicle| &vehicle.0);
        if !is_renewed && wanted == self.links.vehicles.get(&entity) {
            return;
        }
        let changed = match (wanted, self.engine.vehicle_of(chassis)) {
            (Some(desc), Some(handle)) => {
                self.engine.vehicle_mut(handle).and_then(|mut old| old.configure(desc.clone()))
            }
            (Some(desc), None) => self.engine.add_vehicle(chassis, desc.clone()).map(drop),
            (None, handle) => handle.map_or(Ok(()), |handle| self.engine.remove_vehicle(handle)),
        };
        if self.errors.check::<Vehicle, _>(entity, changed).is_some() {
            match wanted {
                Some(desc) => self.links_mut().vehicles.insert(entity, desc.clone()),
                None => self.links_mut().vehicles.remove(&entity),
            };
        }
    }

    pub(super) fn drive_vehicles(&mut self, world: &World) {
        for (handle, chassis) in
            Vec::from_iter(self.engine.vehicles().map(|vehicle| (vehicle.handle(), vehicle.chassis())))
        {
            let Some(entity) = self.links.bodies.entity(chassis) else { continue };
            let (Some(controls), Ok(mut vehicle)) =
                (world.get::<VehicleControls>(entity), self.engine.vehicle_mut(handle))
            else {
                continue;
            };
            let results = [
                vehicle.set_throttle(controls.throttle),
                vehicle.set_brake(controls.brake),
                vehicle.set_steer(controls.steer),
                vehicle.set_handbrake(controls.handbrake),
                vehicle.set_clutch(controls.clutch),
                controls.gear.map_or(Ok(()), |gear| vehicle.set_gear(gear)),
            ];
            for result in results {
                self.errors.check::<VehicleControls, _>(entity, result);
            }
        }
    }
}
