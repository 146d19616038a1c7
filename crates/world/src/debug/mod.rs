//! Lines and triangles that show a world as the physics has it, for any renderer.

mod lines;
mod mesh;
mod outline;

use drystone_geom::{Aabb, Pose, Transform};
use glam::DVec3;
pub use lines::DebugLine;
pub(crate) use lines::Pen;
pub use mesh::DebugMesh;

use crate::desc::{builders, position_builders};
use crate::sim::WorldPose;
use crate::{BodyKind, BodyRef, ColliderHandle, ColliderRef, World};

/// What a debug line or triangle shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugKind {
    /// The shape of a dynamic body that is awake.
    Awake,
    /// The shape of a dynamic body that is asleep.
    Asleep,
    /// The shape of a kinematic body.
    Kinematic,
    /// The shape of a static body.
    Static,
    /// The shape of a sensor.
    Sensor,
    /// A collider's bounds.
    Bounds,
    /// The normal at a point of contact.
    Contact,
    /// From a body's centre of mass to its joint, or across the joint. Also a coupling, a pulley's rope or a path.
    Joint,
    /// The X axis of a joint's frame, or of a body at its centre of mass.
    AxisX,
    /// Likewise Y.
    AxisY,
    /// Likewise Z.
    AxisZ,
    /// A vehicle's wheel.
    Wheel,
    /// The surface of water.
    Water,
    /// A streak of wind, as long as the air goes in a quarter of a second.
    Wind,
}

impl DebugKind {
    /// A colour for it, as sRGB red, green, blue and opacity.
    pub fn color(self) -> [u8; 4] {
        match self {
            Self::Awake => [240, 160, 50, 255],
            Self::Asleep => [100, 120, 170, 255],
            Self::Kinematic => [70, 190, 150, 255],
            Self::Static => [150, 150, 150, 255],
            Self::Sensor => [230, 220, 80, 96],
            Self::Bounds => [190, 110, 210, 255],
            Self::Contact => [255, 70, 150, 255],
            Self::Joint => [90, 210, 240, 255],
            Self::AxisX => [235, 60, 60, 255],
            Self::AxisY => [70, 200, 70, 255],
            Self::AxisZ => [70, 110, 245, 255],
            Self::Wheel => [225, 225, 235, 255],
            Self::Water => [60, 150, 220, 160],
            Self::Wind => [190, 225, 230, 160],
        }
    }
}

/// What [`debug_lines`](World::debug_lines) and [`debug_mesh`](World::debug_mesh) show. Whatever is disabled is left out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugOptions {
    /// The colliders' shapes, and as lines the wheels, the water's surface and the wind. By default shown.
    pub shapes: bool,
    /// Their bounds, as lines. By default not shown.
    pub bounds: bool,
    /// The points of contact, also those of characters, as lines. By default shown.
    pub contacts: bool,
    /// The joints, couplings, pulleys and paths, as lines. By default shown.
    pub joints: bool,
    /// The dynamic bodies' centres of mass, as lines. By default not shown.
    pub centers_of_mass: bool,
    /// The length of normals and axes, in metres. By default 0.25.
    pub marker_size: f32,
    /// Subtracted from every position in double precision, for a camera that is far from the world's origin.
    pub origin: DVec3,
    /// Only what reaches into this box is shown, which is given from `origin`. By default everything.
    pub region: Option<Aabb>,
}

impl Default for DebugOptions {
    fn default() -> Self {
        let (marker_size, origin, region) = (0.25, DVec3::ZERO, None);
        Self {
            shapes: true,
            bounds: false,
            contacts: true,
            joints: true,
            centers_of_mass: false,
            marker_size,
            origin,
            region,
        }
    }
}

impl DebugOptions {
    builders! {
        shapes: bool,
        bounds: bool,
        contacts: bool,
        joints: bool,
        centers_of_mass: bool,
        marker_size: f32,
        region: Aabb,
    }

    position_builders!(origin, origin_f64);

    fn place(&self, pose: WorldPose) -> Transform {
        Pose::new((pose.position - self.origin).as_vec3(), pose.rotation).into()
    }

    fn shows(&self, bounds: &Aabb) -> bool {
        self.region.is_none_or(|region| region.overlaps(bounds))
    }
}

/// A collider that is to be shown.
struct Shown<'a> {
    collider: ColliderRef<'a>,
    kind: DebugKind,
    place: Transform,
    bounds: Aabb,
}

impl Shown<'_> {
    fn handle(&self) -> ColliderHandle {
        self.collider.handle()
    }
}

impl World {
    fn shown_colliders<'a>(&'a self, options: &'a DebugOptions) -> impl Iterator<Item = Shown<'a>> {
        self.colliders().filter(|collider| self.state.is_collider_active(collider.slot)).filter_map(|collider| {
            let body = BodyRef::new(&self.state, self.state.colliders[collider.slot].body);
            let kind = match body.kind() {
                _ if collider.is_sensor() => DebugKind::Sensor,
                BodyKind::Static => DebugKind::Static,
                BodyKind::Kinematic => DebugKind::Kinematic,
                BodyKind::Dynamic if body.is_asleep() => DebugKind::Asleep,
                BodyKind::Dynamic => DebugKind::Awake,
            };
            let place = options.place(collider.world_pose());
            let bounds = collider.effective_shape().bounds_at(&place);
            options.shows(&bounds).then_some(Shown { collider, kind, place, bounds })
        })
    }
}
