//! The fields that version 1 has of each type, in their order there.
//!
//! These lists never change. A field that a descriptor has gained since takes its default.

use drystone_geom::MassProperties;
use drystone_shapes::{DynamicMeshStrategy, SubShape};

use super::decode::{Decode, Input, decode};
use crate::format::snapshot::damaged;
use crate::sim::{NextStep, Touch, WorldPose};
use crate::state::Clock;
use crate::systems::character::{Character, CharacterSettings, Ground};
use crate::systems::instances::{Instance, SetFrame};
use crate::{
    Attachment, BodyDesc, BodyHandle, BodyKind, CharacterContact, ColliderDesc, ColliderHandle, Combine, Drive,
    DriveMode, Error, Event, EventKind, JointDesc, JointHandle, Limit, Settings, Side,
};

/// A struct or a variant whose fields are read in turn. After `;` stands the value that the others come from.
macro_rules! fields {
    ($input:ident, $($name:ident)::+ { $($field:ident)* $(; $rest:expr)? }) => {
        $($name)::+ { $($field: $input.get()?,)* $(..$rest)? }
    };
}

decode! { input;
    BodyHandle => Self::from_bits(input.get()?);
    ColliderHandle => Self::from_bits(input.get()?);
    JointHandle => Self::from_bits(input.get()?);
    BodyKind => input.variant(&[Self::Dynamic, Self::Kinematic, Self::Static])?;
    Combine => input.variant(&[Self::Average, Self::Minimum, Self::Maximum, Self::Multiply, Self::GeometricMean])?;
    DriveMode => input.variant(&[Self::Force, Self::Acceleration])?;
    DynamicMeshStrategy => input.variant(&[Self::Convex, Self::Error, Self::Decompose])?;
    Settings => fields!(input, Self {
        gravity time_step substeps extra_substep_budget friction restitution rolling_resistance density friction_combine
        restitution_combine sleeping maximum_speed maximum_angular_speed dynamic_mesh_strategy;
        Self::default()
    });
    Clock => fields!(input, Self { steps accumulator fraction });
    BodyDesc => fields!(input, Self {
        kind density mass center_of_mass inertia inertia_rotation weighed_from friction restitution rolling_resistance
        friction_combine restitution_combine gravity_scale linear_damping angular_damping lock_translation lock_rotation
        layers collides_with ignores group sensor contact_hook can_sleep bullet minimum_substeps dynamic_mesh_strategy;
        Self::dynamic("").to_setup()
    });
    ColliderDesc => fields!(input, Self {
        position rotation density friction restitution rolling_resistance friction_combine restitution_combine layers
        collides_with ignores group sensor contact_hook enabled name user_data;
        Self::new("")
    });
    JointDesc => fields!(input, Self {
        limits drives collide_connected enabled break_force break_torque name user_data;
        Self::new(Attachment::WORLD, Attachment::WORLD).into_setup()
    });
    Limit => fields!(input, Self { axes angular minimum maximum stiffness damping });
    // A drive on a distance is stored as one on a fourth axis.
    Drive => match fields!(input, Self {
        axis angular mode position_target velocity_target stiffness damping maximum_force; Self::linear(0)
    }) {
        drive @ Self { axis: 3, .. } => Self { axis: 0, distance: true, ..drive },
        drive => drive,
    };
    MassProperties => fields!(input, Self { mass center inertia });
    WorldPose => fields!(input, Self { position rotation });
    NextStep => fields!(input, Self { force torque target });
    Touch => fields!(input, Self { colliders parts; Self::default() });
    SetFrame => fields!(input, Self { position rotation scale });
    Instance => fields!(input, Self { body scale is_bound });
    SubShape => {
        let mut part = Self::default();
        (part.index, part.user_data) = (input.get::<u32>()? as usize, input.get()?);
        part
    };
    Side => Self {
        body: input.get()?,
        collider: input.get()?,
        user_data: input.get()?,
        body_user_data: input.get()?,
        sub_shape: input.get()?,
        triangle: None,
    };
    Event => fields!(input, Self { step kind });
    EventKind => match input.word()? {
        0 => fields!(input, Self::ContactBegin { first second point point_f64 normal approach_speed impulse material }),
        1 => fields!(input, Self::ContactEnd { first second }),
        2 => fields!(input, Self::SensorEnter { sensor other }),
        3 => fields!(input, Self::SensorExit { sensor other }),
        4 => fields!(input, Self::Sleep { body }),
        5 => fields!(input, Self::Wake { body }),
        6 => fields!(input, Self::JointBreak { joint first second user_data }),
        other => return Err(damaged(format_args!("{other} is no kind of event"))),
    };
    CharacterSettings => fields!(input, Self {
        up skin step_height slope_limit snap_distance gravity_scale mass push_force; Self::default()
    });
    Character => {
        let at_rest = Self::new(input.get()?, input.get()?, input.get()?);
        let moving = fields!(input, Self { wish momentum ground velocity; at_rest });
        Self { contacts: input.get::<Vec<_>>()?.into(), ..moving }
    };
    Ground => fields!(input, Self { contact normal level });
    CharacterContact => fields!(input, Self { body collider sub_shape triangle material point point_f64 normal });
}
