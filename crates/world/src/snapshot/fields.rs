//! What is hashed and stored of each type. The order is that of version 1 of a snapshot's bytes, which every later
//! release must read: a change here needs a new version there.

use drystone_geom::simd::SimdLevel;
use drystone_geom::{Aabb, MassProperties};
use drystone_shapes::{DynamicMeshStrategy, SubShape};
use glam::{DVec3, Quat, Vec3};

use super::codec::{Sink, Source, Stored, damaged, stored_as, stored_fields, stored_variants};
use crate::body::Motion;
use crate::character::{Character, Ground, Tuning};
use crate::instances::{Frame, Member};
use crate::sim::{Intent, Touch, WorldPose};
use crate::state::Clock;
use crate::{
    Attachment, BodyDesc, BodyHandle, BodyKind, CharacterContact, ColliderDesc, ColliderHandle, Combine, Drive,
    DriveMode, Error, Event, EventKind, JointDesc, JointHandle, Limit, Settings, Side,
};

stored_as! {
    BodyHandle => |handle| handle.to_bits(), BodyHandle::from_bits;
    ColliderHandle => |handle| handle.to_bits(), ColliderHandle::from_bits;
    JointHandle => |handle| handle.to_bits(), JointHandle::from_bits;
    SubShape => |part| [part.index as u32, part.user_data], |[index, user_data]: [u32; 2]| {
        let mut part = SubShape::default();
        (part.index, part.user_data) = (index as usize, user_data);
        part
    };
}

stored_variants! {
    BodyKind { 0 => Dynamic, 1 => Kinematic, 2 => Static }
    Combine { 0 => Average, 1 => Minimum, 2 => Maximum, 3 => Multiply, 4 => GeometricMean }
    DriveMode { 0 => Force, 1 => Acceleration }
    DynamicMeshStrategy { 0 => Convex, 1 => Error, 2 => Decompose }
    EventKind {
        0 => ContactBegin { first second point point_f64 normal approach_speed impulse material },
        1 => ContactEnd { first second },
        2 => SensorEnter { sensor other },
        3 => SensorExit { sensor other },
        4 => Sleep { body },
        5 => Wake { body },
        6 => JointBreak { joint first second user_data },
    }
}

stored_fields! {
    Settings {
        gravity time_step substeps extra_substep_budget friction restitution rolling_resistance density friction_combine
        restitution_combine sleeping maximum_speed maximum_angular_speed dynamic_mesh_strategy,
        blank simd = SimdLevel::default()
    }
    Clock { steps accumulator; labels fraction }
    BodyDesc {
        kind density mass center_of_mass inertia inertia_rotation weighed_from friction restitution rolling_resistance
        friction_combine restitution_combine gravity_scale linear_damping angular_damping lock_translation lock_rotation
        layers collides_with ignores group sensor contact_hook can_sleep bullet minimum_substeps dynamic_mesh_strategy,
        blank name = None, shape = None, colliders = Vec::new(), position = DVec3::ZERO, rotation = Quat::IDENTITY,
        scale = Vec3::ONE, velocity = Vec3::ZERO, angular_velocity = Vec3::ZERO, enabled = true, asleep = false,
        user_data = 0
    }
    ColliderDesc {
        position rotation density friction restitution rolling_resistance friction_combine restitution_combine layers
        collides_with ignores group sensor contact_hook enabled;
        labels name user_data,
        blank shape = "".into()
    }
    JointDesc {
        limits drives collide_connected enabled break_force break_torque;
        labels name user_data,
        blank first = Attachment::WORLD, second = Attachment::WORLD, hinge_angle = None
    }
    Limit { axes angular minimum maximum stiffness damping }
    MassProperties { mass center inertia }
    Aabb { min max }
    WorldPose { position rotation }
    Motion { pose linear angular }
    Intent { force torque target }
    Touch { colliders parts }
    Frame { position rotation scale }
    Member { body scale is_bound }
    Event { step kind }
    Side { body collider user_data body_user_data sub_shape }
    Tuning { up skin step_height slope_limit snap_distance gravity_scale mass push_force }
    Character { body collider tuning wish momentum ground; labels velocity contacts }
    Ground { contact normal level }
    CharacterContact { body collider sub_shape triangle material point point_f64 normal }
}

/// A drive on a distance is stored as one on a fourth axis.
impl Stored for Drive {
    fn write(&self, out: &mut impl Sink) {
        let &Self {
            axis,
            angular,
            distance,
            mode,
            position_target,
            velocity_target,
            stiffness,
            damping,
            maximum_force,
        } = self;
        (if distance { 3 } else { axis }).write(out);
        angular.write(out);
        mode.write(out);
        [position_target, velocity_target, stiffness, damping, maximum_force].write(out);
    }

    fn read(input: &mut Source<'_>) -> Result<Self, Error> {
        let (axis, angular, mode): (u8, _, _) = (input.get()?, input.get()?, input.get()?);
        let [position_target, velocity_target, stiffness, damping, maximum_force] = input.get()?;
        let (axis, distance) = if axis == 3 { (0, true) } else { (axis, false) };
        Ok(Self { axis, angular, distance, mode, position_target, velocity_target, stiffness, damping, maximum_force })
    }
}
