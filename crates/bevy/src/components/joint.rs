//! Joints between entities.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::{Quat, Vec3};
use drystone::{Attachment, Drive, JointDesc, Limit, RotationDrive, Space};

use crate::convert::{ToBevy, ToEngine};

/// Joins two bodies, or a body and the world. It can be on any entity, and acts while both ends have a body.
///
/// Hinges, sliders and twists use axis 0, which [`axis`](Self::axis) points where you like. What is not limited is free.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use drystone_bevy::prelude::*;
/// # fn hang(mut commands: Commands, door: Entity) {
/// commands.spawn(
///     Joint::hinge(JointEnd::WORLD, door).anchor([0.0, 1.0, 0.0]).axis([0.0, 1.0, 0.0]).limit(Limit::angular([0], 0.0, 1.6)),
/// );
/// # }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[component(summary_tick, on_remove = forget_break)]
#[non_exhaustive]
pub struct Joint {
    /// The frame whose axes the limits and drives use.
    #[entities]
    pub first: JointEnd,
    /// The other frame.
    #[entities]
    pub second: JointEnd,
    /// All of them hold at once.
    pub limits: Vec<Limit>,
    /// Motors and springs. All of them act at once.
    pub drives: Vec<Drive>,
    /// A muscle, which acts on the whole rotation between the frames.
    pub rotation_drive: Option<RotationDrive>,
    /// Whether the two bodies collide with each other. By default they do not.
    pub collide_connected: bool,
    /// Above this force, in N, it becomes [`Broken`]. By default infinity.
    pub break_force: f32,
    /// Likewise for its torque, in N·m.
    pub break_torque: f32,
}

/// The entity's next joint starts whole.
fn forget_break(mut world: DeferredWorld, context: HookContext) {
    if world.get::<Broken>(context.entity).is_some() {
        world.commands().entity(context.entity).try_remove::<Broken>();
    }
}

markers! {
    /// The plugin puts this on a [`Joint`] that breaks, which then does nothing. Remove it to mend the joint.
    Broken;
}

/// One end of a [`Joint`]: a frame on a body, or fixed in the world.
///
/// | Written as | Means |
/// |---|---|
/// | `entity` | on that body, wherever the other end is |
/// | `(entity, [x, y, z])` | at that point in the entity's own frame, which its scale stretches |
/// | `JointEnd::WORLD` | fixed in the world, wherever the other end is |
/// | `JointEnd::world([x, y, z])` | fixed in the world at that point |
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointEnd {
    /// The body's entity, or none for the world.
    pub body: Option<Entity>,
    /// The frame's origin.
    pub position: Vec3,
    /// The frame's axes.
    pub rotation: Quat,
    /// How those two are meant. An end in the world is fixed to its body as that stands when the joint first acts.
    pub space: Space,
}

impl JointEnd {
    /// Fixed in the world, wherever the other end is.
    pub const WORLD: Self = Self { body: None, position: Vec3::ZERO, rotation: Quat::IDENTITY, space: Space::Matched };

    /// Fixed in the world at a point.
    pub fn world(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), space: Space::Body, ..Self::WORLD }
    }

    builders!(rotation: Quat);

    /// Without its body.
    pub(crate) fn to_engine(self) -> Attachment {
        Attachment::world(self.position.to_engine()).rotation(self.rotation.to_engine()).space(self.space)
    }
}

impl From<Entity> for JointEnd {
    fn from(body: Entity) -> Self {
        Self { body: Some(body), ..Self::WORLD }
    }
}

impl<P: Into<Vec3>> From<(Entity, P)> for JointEnd {
    fn from((body, position): (Entity, P)) -> Self {
        Self { body: Some(body), ..Self::world(position) }
    }
}

impl MapEntities for JointEnd {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.body.map_entities(mapper);
    }
}

/// Constructors that take their limits from the engine's of the same name.
macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) $(.$finish:ident())?;)*) => {$(
        $(#[$doc])*
        pub fn $name(first: impl Into<JointEnd>, second: impl Into<JointEnd>, $($argument: f32),*) -> Self {
            let desc = JointDesc::$name(Attachment::WORLD, Attachment::WORLD, $($argument),*);
            Self::between(first.into(), second.into(), desc)$(.$finish())?
        }
    )*};
}

impl Joint {
    kinds! {
        /// A joint that limits nothing yet.
        new();
        /// A weld.
        fixed();
        /// The frames share their origin and turn freely.
        ball();
        /// The frames share their origin and turn only about axis 0.
        hinge();
        /// The frames move only along axis 0, and do not turn.
        slider();
        /// A shoulder or hip: the frames share their origin, their axes 0 stay within `swing` of each other, and the
        /// twist about them stays within ±`twist`, both in radians.
        swing_twist(swing, twist);
        /// A rod: the ends stay `length` metres apart. An end given as a bare entity is at its origin.
        distance(length).at_origins();
        /// The ends stay at most `length` metres apart. An end given as a bare entity is at its origin.
        rope(length).at_origins();
        /// A spring of `rest_length` metres, with its stiffness in N/m and damping in N·s/m. An end given as a bare
        /// entity is at its origin.
        spring(rest_length, stiffness, damping).at_origins();
    }

    fn between(first: JointEnd, second: JointEnd, desc: JointDesc) -> Self {
        let JointDesc { limits, drives, rotation_drive, collide_connected, break_force, break_torque, .. } = desc;
        Self { first, second, limits, drives, rotation_drive, collide_connected, break_force, break_torque }
    }

    fn at_origins(mut self) -> Self {
        for end in [&mut self.first, &mut self.second] {
            if end.space == Space::Matched && end.body.is_some() {
                end.space = Space::Body;
            }
        }
        self
    }

    /// Puts both ends at a point in the world, as the bodies stand when the joint first acts.
    #[must_use]
    pub fn anchor(mut self, point: impl Into<Vec3>) -> Self {
        let point = point.into();
        for end in [&mut self.first, &mut self.second] {
            (end.position, end.space) = (point, Space::World);
        }
        self
    }

    /// Points axis 0 of both ends along a direction: in the entity's frame for an end that was placed in it, and
    /// otherwise in the world.
    #[must_use]
    pub fn axis(mut self, direction: impl Into<Vec3>) -> Self {
        let turned = JointDesc::new(Attachment::WORLD, Attachment::WORLD).axis(direction.into().to_engine());
        self.first.rotation = turned.first.rotation.to_bevy();
        self.second.rotation = self.first.rotation;
        self
    }

    /// Adds a limit.
    #[must_use]
    pub fn limit(mut self, limit: Limit) -> Self {
        self.limits.push(limit);
        self
    }

    /// Adds a drive.
    #[must_use]
    pub fn drive(mut self, drive: Drive) -> Self {
        self.drives.push(drive);
        self
    }

    builders!(rotation_drive: RotationDrive, collide_connected: bool, break_force: f32, break_torque: f32);
}
