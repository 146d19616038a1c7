//! Writing the engine's state into components. Only a value that differs is written, so a sleeper's never is.

use std::mem;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use drystone::glam::Vec3;
use drystone::{BodyHandle, BodyKind, BodyRef, ColliderHandle, EventKind, VehicleRef, WheelRef};

use crate::PhysicsWorld;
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
    /// For each body's slot, whether it is in the list that is being written.
    is_listed: Vec<bool>,
}

impl Writer {
    pub fn new(world: &mut World) -> Self {
        let (nodes, wheels) = (world.query_filtered(), world.query());
        Self { nodes, wheels, unsettled: Vec::new(), held: EntityHashSet::default(), is_listed: Vec::new() }
    }

    /// Marks a body, and returns whether it is new.
    #[inline]
    fn list(&mut self, body: BodyHandle) -> bool {
        if self.is_listed.len() <= body.index() {
            self.is_listed.resize(body.index() + 1, false);
        }
        !mem::replace(&mut self.is_listed[body.index()], true)
    }
}

impl PhysicsWorld {
    pub(crate) fn write_step(&mut self, world: &mut World) {
        let (mut bodies, moved) = (mem::take(&mut self.writer.unsettled), self.engine.moved());
        bodies.splice(0..0, moved.iter().copied());
        bodies.extend(self.engine.events().iter().filter_map(|event| match event.kind {
            EventKind::Sleep { body, .. } => Some(body),
            _ => None,
        }));
        self.write(world, &mut bodies);
        bodies.clear();
        bodies.extend(self.engine.moved());
        self.writer.unsettled = bodies;
    }

    /// Writes bodies that have got where they are without a step, and so are not interpolated on the way.
    pub(crate) fn write_at_once(&mut self, world: &mut World, bodies: &mut Vec<BodyHandle>) {
        let count = self.motions.count();

        self.write(world, bodies);
        self.motions.truncate(count);
    }

    /// Writes some bodies, with their wheels and the bodies among their descendants. They may be stale or repeated.
    fn write(&mut self, world: &mut World, bodies: &mut Vec<BodyHandle>) {
        bodies.retain(|&body| self.links.bodies.entity(body).is_some() && self.writer.list(body));
        if !self.carriers.is_empty() {
            self.add_carried(world, bodies);
        }
        let (mut nodes, mut children) = (self.writer.nodes.query_mut(&mut *world), Vec::new());
        for &handle in &*bodies {
            let (Some(entity), Ok(body)) = (self.links.bodies.entity(handle), self.engine.body(handle)) else {
                continue;
            };
            let Ok((transform, parent, is_exact, velocities)) = nodes.get_mut(entity) else { continue };
            if let Some((linear, angular)) = velocities {
                write_velocities(body, linear, angular);
            }
            match parent {
                _ if self.writer.held.contains(&entity) => {}
                Some(parent) => children.push((entity, parent.parent(), WorldPose::of(body))),
                None => write_pose(entity, transform, WorldPose::of(body).at_root(), is_exact, &mut self.motions),
            }
        }
        if !self.carriers.is_empty() {
            children.retain(|&(entity, ..)| !is_stowed(world, entity));
            children.sort_by_cached_key(|&(entity, ..)| lineage(world, entity).count());
        }
        self.add_wheels(world, &mut children);
        self.write_children(world, &children);
        self.write_states(world);
        bodies.iter().for_each(|body| self.writer.is_listed[body.index()] = false);
        self.writer.held.clear();
    }

    /// A body stays where it is in the world when physics moves a body above it, so its transform must change.
    fn add_carried(&mut self, world: &World, bodies: &mut Vec<BodyHandle>) {
        let entities = bodies.iter().filter_map(|&body| self.links.bodies.entity(body));
        let (carriers, mut seen) =
            (Vec::from_iter(entities.filter(|entity| self.carriers.contains(entity))), EntityHashSet::new());
        descend(world, carriers, |entity| {
            bodies.extend(self.links.bodies.handle(entity).filter(|&body| self.writer.list(body)));
            seen.insert(entity)
        });
    }

    fn is_active(&self, vehicle: &VehicleRef) -> bool {
        self.writer.is_listed.get(vehicle.chassis().index()) == Some(&true)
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
        (transform.translation, transform.rotation) = (pose.translation, pose.rotation);
        if !is_exact {
            motions.push(entity, from, &transform);
        }
    }
}

/// A static body keeps what the user has written, for when it stops being one.
#[inline]
fn write_velocities(body: BodyRef, mut linear: Mut<LinearVelocity>, mut angular: Mut<AngularVelocity>) {
    if body.kind() != BodyKind::Static {
        linear.set_if_neq(LinearVelocity(body.velocity().to_bevy()));
        angular.set_if_neq(AngularVelocity(body.angular_velocity().to_bevy()));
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
