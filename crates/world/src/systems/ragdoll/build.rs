//! From a skeleton to bodies and joints.

use drystone_geom::math::{self, Bounded};
use drystone_geom::{Aabb, NarrowPhase, Pose};
use drystone_shapes::query;
use glam::{Quat, Vec3};

use super::{Animation, Bone, Limb, Muscle, Ragdoll, RagdollDesc, RagdollHandle};
use crate::desc::{check, rotation_from_x};
use crate::handle::Handle;
use crate::joint::to_local;
use crate::sim::WorldPose;
use crate::tolerances::STANDARD_GRAVITY;
use crate::{
    Attachment, BodyDesc, BodyHandle, ColliderDesc, Error, JointDesc, Limit, ShapeDesc, ShapeSource, Wake, World,
};

/// A default muscle's torque is this times `g √(m M)` times the skeleton's size, for a limb of mass `m` on a body of mass `M`.
/// For a person that gives about 260 N·m at the hip, 160 at the knee and 80 at the ankle.
const MUSCLE_FACTOR: f32 = 0.5;
/// The root can be held with this many times the ragdoll's weight.
const ROOT_WEIGHTS: f32 = 2.0;
/// Without it, a round limb would roll for ever.
const ROLLING_RESISTANCE: f32 = 0.05;

impl Bone {
    fn frame(&self) -> Result<Pose, Error> {
        Ok(Pose::new(self.position, check::rotation("rotation", self.rotation)?))
    }

    /// Its capsule reaches half a radius past each end, which closes the gap to its neighbour.
    fn capsule(&self, rotation: Quat) -> ColliderDesc {
        let along = math::rotate(rotation.conjugate(), self.end - self.position);
        let radius = self.radius.unwrap_or(0.2 * along.length());
        let y_to_x = math::from_rotation_vector(Vec3::NEG_Z * std::f32::consts::FRAC_PI_2);
        let capsule = ColliderDesc::new(ShapeDesc::capsule(radius, (along.length() - radius).at_least(0.0)));
        capsule.position(0.5 * along).rotation(math::compose(rotation_from_x(along), y_to_x))
    }

    /// Both ends are given in their bodies' frames, so that equal ragdolls have equal joints wherever they stand.
    fn joint(&self, bodies: [BodyHandle; 2], frames: [Pose; 2]) -> JointDesc {
        let axes = rotation_from_x(self.hinge_axis.unwrap_or(self.end - self.position));
        let [first, second] = [0, 1].map(|end| (bodies[end], frames[end].inverse() * Pose::new(self.position, axes)));
        let desc = match (self.hinge_axis, self.hinge_range) {
            (Some(_), [minimum, maximum]) => {
                JointDesc::hinge(first, second).limit(Limit::angular([0], minimum, maximum))
            }
            (None, _) => JointDesc::swing_twist(first, second, self.swing, self.twist),
        };
        JointDesc { name: self.name.clone(), ..desc }
    }
}

impl World {
    /// Makes a body for each bone, and a joint for each but the root. It stands in its rest pose.
    pub fn add_ragdoll(&mut self, desc: &RagdollDesc) -> Result<RagdollHandle, Error> {
        let (bodies, frames) = self.ragdoll_bodies(desc)?;
        let handles = self.add_bodies(&bodies, Wake::Touching)?;
        let mut carried: Vec<f32> = handles.iter().map(|body| self.state.bodies[body.slot()].mass).collect();
        (1..carried.len())
            .rev()
            .for_each(|bone| carried[desc.bones[bone].parent.unwrap_or(0) as usize] += carried[bone]);
        let size = Aabb::from_points(desc.bones.iter().flat_map(|bone| [bone.position, bone.end])).size().max_element();
        let bounded = |force: f32| force.at_most(check::MAX_MAGNITUDE);

        let mut limbs = Vec::new();
        for (index, bone) in desc.bones.iter().enumerate() {
            let (body, parent) = (handles[index], bone.parent.unwrap_or(0) as usize);
            let pose =
                |bone: usize| WorldPose { position: frames[bone].position.as_dvec3(), rotation: frames[bone].rotation };
            let (joint, rest) = match index {
                0 => {
                    let rest = self.state.body_pose(body.slot());
                    (JointDesc::new(Attachment::world_f64(rest.position), (body, Vec3::ZERO)).enabled(false), rest)
                }
                _ => (
                    bone.joint([handles[parent], body], [frames[parent], frames[index]]),
                    to_local(pose(parent), pose(index)),
                ),
            };
            let torque = bone
                .maximum_torque
                .unwrap_or(MUSCLE_FACTOR * STANDARD_GRAVITY * (carried[index].sqrt() * carried[0].sqrt()) * size);
            let muscle = Muscle {
                parent: parent as u32,
                offset: rest.position,
                torque: bounded(torque),
                strength: 1.0,
                rotations: [rest.rotation; 2],
            };
            limbs.push(Limb { body, joint: self.add_joint(joint).expect("the bone has been checked"), muscle });
        }
        self.part_overlapping_bones(desc, &handles);
        let animation = Animation {
            strength: desc.strength,
            root_strength: desc.root_strength,
            joint_friction: desc.joint_friction,
            root_force: bounded(ROOT_WEIGHTS * STANDARD_GRAVITY * carried[0]),
            size,
            positions: [limbs[0].muscle.offset; 2],
            ..Animation::default()
        };
        Ok(self.state.systems.ragdolls.slots.insert(Ragdoll { limbs, animation }))
    }

    /// Checks all that adding a ragdoll could refuse. Gives each bone's body, and its frame in the skeleton's.
    pub(crate) fn ragdoll_bodies(&mut self, desc: &RagdollDesc) -> Result<(Vec<BodyDesc>, Vec<Pose>), Error> {
        desc.validate()?;
        let place = WorldPose { position: desc.position, rotation: check::rotation("rotation", desc.rotation)? };
        let (mut bodies, mut frames, mut volumes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, bone) in desc.bones.iter().enumerate() {
            let frame = bone.frame()?;
            let collider = bone.collider.clone().unwrap_or_else(|| bone.capsule(frame.rotation));
            let shape = match &collider.shape {
                ShapeSource::Built(shape) => Ok(shape.clone()),
                ShapeSource::Described(described) => self.sharing.shapes.get(described).map_err(Error::from),
                ShapeSource::Named(_) => Err(Error::invalid("", "a bone needs a shape of its own, and not a name")),
            };
            let solid = shape.and_then(|shape| Ok(shape.for_dynamic_body(self.state.settings.dynamic_mesh_strategy)?));
            let solid = solid.map_err(|error| error.within(format_args!("bones[{index}].collider.shape")))?;
            let WorldPose { position, rotation } = place.then(frame);
            let body = BodyDesc {
                name: bone.name.clone(),
                position,
                rotation,
                mass: bone.mass,
                ..BodyDesc::new(crate::BodyKind::Dynamic)
            };
            let body = body
                .rolling_resistance(ROLLING_RESISTANCE)
                .collider(ColliderDesc { shape: solid.clone().into(), ..collider });
            body.validate().map_err(|error| error.within(format_args!("bones[{index}]")))?;
            volumes.push(if bone.mass.is_none() { solid.volume() } else { 0.0 });
            bodies.push(body);
            frames.push(frame);
        }
        let density = desc.mass.map(|mass| mass / volumes.iter().sum::<f32>());
        let density = density.map(|density| density.at_least(check::MIN_MAGNITUDE).at_most(check::MAX_MAGNITUDE));
        bodies.iter_mut().filter(|body| body.mass.is_none()).for_each(|body| body.density = density);
        Ok((bodies, frames))
    }

    /// Keeps the bones that overlap at rest from colliding. Their joints already do that for neighbours.
    fn part_overlapping_bones(&mut self, desc: &RagdollDesc, bodies: &[BodyHandle]) {
        let mut narrow = NarrowPhase::default();
        for (first, second) in (0..bodies.len()).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let (state, slots) = (&mut self.state, [bodies[first].slot(), bodies[second].slot()]);
            let [a, b] = slots.map(|slot| state.bodies[slot].colliders[0]);
            let mut overlap = || {
                let (sim, are_active) = (&state.sim, state.is_collider_active(a) && state.is_collider_active(b));
                are_active && sim.broad_phase().bounds(a).overlaps(&sim.broad_phase().bounds(b)) && {
                    let place = sim.collider_pose(a).to_local(&sim.collider_pose(b)).into();
                    query::overlap(&sim.collider(a).shape, &sim.collider(b).shape, &place, &mut narrow, |_| true)
                        .is_some()
                }
            };
            if desc.bones[second].parent != Some(first as u32) && (!desc.self_collision || overlap()) {
                state.set_excluded(slots[0], slots[1], true);
            }
        }
    }

    /// Removes a ragdoll, with those of its bodies that are left.
    pub fn remove_ragdoll(&mut self, ragdoll: RagdollHandle) -> Result<(), Error> {
        let bodies: Vec<_> = self.ragdoll(ragdoll)?.bodies().filter(|&body| self.body(body).is_ok()).collect();
        self.state.systems.ragdolls.slots.remove(ragdoll.slot());
        self.remove_bodies(&bodies, Wake::Touching)
    }
}
