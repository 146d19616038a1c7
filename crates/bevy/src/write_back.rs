//! Writing the engine's state into components. Only a value that differs is written, so a sleeper's never is.

use std::mem;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use drystone::glam::Vec3;
use drystone::{BodyHandle, ColliderHandle, EventKind, VehicleRef, WheelRef};

use crate::PhysicsWorld;
use crate::body_list::BodyList;
use crate::components::*;
use crate::convert::ToBevy;
use crate::interpolation::Motions;
use crate::links::Links;
use crate::placement::{LocalPose, Placement, WorldPose, descend, lineage};
use crate::sync::is_stowed;

type Velocities = Option<(&'static mut LinearVelocity, &'static mut AngularVelocity)>;
type Node = (&'static mut Transform, Option<&'static ChildOf>, Has<NoInterpolation>, Velocities);

pub(crate) struct Writer {
    nodes: QueryState<Node, Allow<Disabled>>,
    wheels: QueryState<(Entity, &'static Wheel)>,
    /// The bodies whose velocities can change in the next step without their moving: those that moved in the last one,
    /// and those edited since.
    pub unsettled: Vec<BodyHandle>,
    /// The entities whose transforms are left alone in the next write.
    pub held: EntityHashSet,
    /// The bodies that are being written.
    listed: BodyList,
}

impl Writer {
    pub fn new(world: &mut World) -> Self {
        let (nodes, wheels) = (world.query_filtered(), world.query());
        Self { nodes, wheels, unsettled: Vec::new(), held: EntityHashSet::default(), listed: BodyList::default() }
    }
}

impl PhysicsWorld {
    pub(crate) fn write_step(&mut self, world: &mut World) {
        let mut bodies = mem::take(&mut self.writer.unsettled);
        if !bodies.starts_with(self.engine.moved()) {
            bodies.splice(0..0, self.engine.moved().iter().copied());
        }
        bodies.extend(self.engine.events().iter().filter_map(|event| match event.kind {
            EventKind::Sleep { body, .. } => Some(body),
            _ => None,
        }));
        self.write(world, &bodies);
        bodies.truncate(self.engine.moved().len());
        self.writer.unsettled = bodies;
    }

    /// Writes bodies that have got where they are without a step, and so are not interpolated on the way.
    pub(crate) fn write_at_once(&mut self, world: &mut World, bodies: &[BodyHandle]) {
        let count = self.motions.count();

        self.write(world, bodies);
        self.motions.truncate(count);
    }

    /// Writes some bodies, with their wheels and the bodies among their descendants. They may be stale or repeated.
    fn write(&mut self, world: &mut World, bodies: &[BodyHandle]) {
        bodies.iter().for_each(|&body| self.list(body));
        if !self.carriers.is_empty() {
            self.add_carried(world);
        }
        let (mut nodes, mut children) = (self.writer.nodes.query_mut(&mut *world), Vec::new());
        for state in self.writer.listed.in_order() {
            let entity = state.entity;
            let Ok((transform, parent, is_exact, components)) = nodes.get_mut(entity) else { continue };
            // A static body keeps what the user has written, for when it stops being one.
            if let (Some((mut linear, mut angular)), Some(velocities)) = (components, state.velocities) {
                linear.set_if_neq(LinearVelocity(velocities[0]));
                angular.set_if_neq(AngularVelocity(velocities[1]));
            }
            match parent {
                _ if self.writer.held.contains(&entity) => {}
                Some(parent) => {
                    let body = self.links.bodies.handle(entity).and_then(|body| self.engine.body(body).ok());
                    children.extend(body.map(|body| (entity, parent.parent(), WorldPose::of(body))));
                }
                None => write_pose(entity, transform, state.pose(), is_exact, &mut self.motions),
            }
        }
        if !self.carriers.is_empty() {
            children.retain(|&(entity, ..)| !is_stowed(world, entity));
            children.sort_by_cached_key(|&(entity, ..)| lineage(world, entity).count());
        }
        self.add_wheels(world, &mut children);
        self.write_children(world, &children);
        self.write_states(world);
        self.writer.listed.clear();
        self.writer.held.clear();
    }

    #[inline]
    fn list(&mut self, body: BodyHandle) {
        if let Some(entity) = self.links.bodies.entity(body).filter(|&entity| !self.writer.listed.contains(entity))
            && let Ok(body) = self.engine.body(body)
        {
            self.writer.listed.push(entity, body);
        }
    }

    /// A body stays where it is in the world when physics moves a body above it, so its transform must change.
    fn add_carried(&mut self, world: &World) {
        let carriers =
            self.writer.listed.in_order().map(|body| body.entity).filter(|entity| self.carriers.contains(entity));
        let mut seen = EntityHashSet::new();
        descend(world, Vec::from_iter(carriers), |entity| {
            if let Some(body) = self.links.bodies.handle(entity) {
                self.list(body);
            }
            seen.insert(entity)
        });
    }

    fn is_active(&self, vehicle: &VehicleRef) -> bool {
        self.links.bodies.entity(vehicle.chassis()).is_some_and(|entity| self.writer.listed.contains(entity))
            || self.engine.body(vehicle.chassis()).is_ok_and(|chassis| !chassis.is_asleep())
    }

    fn add_wheels(&mut self, world: &World, children: &mut Vec<(Entity, Entity, WorldPose)>) {
        self.writer.wheels.update_archetypes(world);
        for (entity, wheel) in self.writer.wheels.iter_manual(world) {
            let vehicle_of =
                |entity| self.engine.vehicle(self.engine.vehicle_of(self.links.bodies.handle(entity)?)?).ok();
            let vehicle = lineage(world, entity).skip(1).find_map(vehicle_of).filter(|vehicle| self.is_active(vehicle));
            let (Some(vehicle), Some(parent)) = (vehicle, world.get::<ChildOf>(entity)) else { continue };
            if let Some(wheel) = self.errors.check::<Wheel, _>(entity, vehicle.wheel(wheel.0)) {
                let pose = WorldPose { position: wheel.position_f64(), rotation: wheel.pose().rotation };
                children.push((entity, parent.parent(), pose));
            }
        }
    }

    /// Each entity comes after those above it.
    fn write_children(&mut self, world: &mut World, children: &[(Entity, Entity, WorldPose)]) {
        let mut nodes = self.writer.nodes.query_mut(world);
        for siblings in children.chunk_by(|a, b| a.1 == b.1) {
            let parent = Placement::composed(siblings[0].1, |entity| {
                nodes.get(entity).ok().map(|(transform, parent, ..)| (*transform, parent.map(ChildOf::parent)))
            });
            for &(entity, _, pose) in siblings {
                let (Ok((transform, _, is_exact, _)), local) = (nodes.get_mut(entity), parent.local(pose)) else {
                    continue;
                };
                // The way there and back rounds, so what already gives this pose is kept. A parent with a scale of 0 or
                // a bad transform has no way back.
                if local.translation.is_finite() && local.rotation.is_finite() && !parent.puts(&transform, pose) {
                    write_pose(entity, transform, local, is_exact, &mut self.motions);
                }
            }
        }
    }

    fn write_states(&self, world: &mut World) {
        let links = &*self.links;
        for character in self.engine.characters() {
            let state =
                links.bodies.entity(character.body()).and_then(|entity| world.get_mut::<CharacterState>(entity));
            let Some(mut state) = state else { continue };
            let ground =
                character.ground().map(|at| ground(links, at.body, at.collider, at.point, at.normal, at.material));
            state.set_if_neq(CharacterState { ground, knockback: character.knockback().to_bevy(), ..*state });
        }
        for vehicle in self.engine.vehicles().filter(|vehicle| self.is_active(vehicle)) {
            let state = links.bodies.entity(vehicle.chassis()).and_then(|entity| world.get_mut::<VehicleState>(entity));
            let Some(mut state) = state else { continue };
            let wheels = vehicle.wheels().map(|wheel| wheel_state(links, wheel)).collect();
            state.set_if_neq(VehicleState { speed: vehicle.speed(), gear: vehicle.gear(), rpm: vehicle.rpm(), wheels });
        }
    }
}

#[inline]
fn write_pose(entity: Entity, mut transform: Mut<Transform>, pose: LocalPose, is_exact: bool, motions: &mut Motions) {
    let from = LocalPose::of(&transform);
    if pose != from {
        let moved = Transform { translation: pose.translation, rotation: pose.rotation, scale: transform.scale };
        *transform = moved;
        if !is_exact {
            motions.push(entity, from, &moved);
        }
    }
}

fn wheel_state(links: &Links, wheel: WheelRef) -> WheelState {
    let ground = wheel.ground().map(|at| ground(links, at.body, at.collider, at.point, at.normal, at.material));
    WheelState { ground, load: wheel.load(), spin: wheel.spin(), slip: wheel.slip() }
}

fn ground(
    links: &Links,
    body: BodyHandle,
    collider: ColliderHandle,
    point: Vec3,
    normal: Vec3,
    material: Option<u8>,
) -> Ground {
    let (body, collider) = (links.bodies.entity(body), links.colliders.entity(collider));
    Ground { collider, body, point: point.to_bevy(), normal: normal.to_bevy(), material }
}
