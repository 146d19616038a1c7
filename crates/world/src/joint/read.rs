//! Reading a joint.

use drystone_geom::Pose;
use glam::{DVec3, Vec3};

use super::JointRecord;
use super::lifetime::{to_local, to_world};
use crate::access::{debug_as_handle, getters};
use crate::body::single;
use crate::sim::{JointReading, WorldPose};
use crate::state::State;
use crate::{Attachment, BodyHandle, Drive, JointDesc, JointHandle, Limit, RotationDrive, Space};

/// A joint in a world, for reading.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let lamp = world.add_body(BodyDesc::dynamic(Shape::sphere(0.2)?).mass(2.0))?;
/// let cord = world.add_joint(JointDesc::rope(Attachment::world([0.0, 1.0, 0.0]), lamp, 1.0))?;
/// (0..20).for_each(|_| world.step());
/// assert!((world.joint(cord)?.force().y - 2.0 * 9.81).abs() < 0.1);
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct JointRef<'a> {
    pub(crate) state: &'a State,
    pub(crate) slot: u32,
}

debug_as_handle!(JointRef);

impl<'a> JointRef<'a> {
    fn record(&self) -> &'a JointRecord {
        &self.state.joints[self.slot]
    }

    fn setup(&self) -> &'a JointDesc {
        &self.record().setup
    }

    /// Its handle.
    pub fn handle(&self) -> JointHandle {
        self.state.joints.handle(self.slot)
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&'a str> {
        self.setup().name.as_deref()
    }

    /// The bodies of its first and second end. None is the world.
    pub fn bodies(&self) -> [Option<BodyHandle>; 2] {
        self.record().bodies.map(|body| body.map(|body| self.state.bodies.handle(body)))
    }

    /// Its two frames in the world.
    pub fn frames(&self) -> [Pose; 2] {
        self.world_frames().map(single)
    }

    /// The origins of its two [`frames`](Self::frames), in metres.
    pub fn anchors(&self) -> [Vec3; 2] {
        self.anchors_f64().map(|anchor| anchor.as_vec3())
    }

    /// Its [`anchors`](Self::anchors) in double precision.
    pub fn anchors_f64(&self) -> [DVec3; 2] {
        self.world_frames().map(|frame| frame.position)
    }

    pub(crate) fn world_frames(&self) -> [WorldPose; 2] {
        let JointRecord { bodies, frames, .. } = self.record();
        [0, 1].map(|end| to_world(self.state.pose_of_end(bodies[end]), frames[end]))
    }

    /// Its limits.
    pub fn limits(&self) -> &'a [Limit] {
        &self.setup().limits
    }

    /// Its drives.
    pub fn drives(&self) -> &'a [Drive] {
        &self.setup().drives
    }

    /// Whether it is enabled itself. One that has broken is not. It acts only while its bodies are enabled too.
    pub fn is_enabled(&self) -> bool {
        self.setup().enabled
    }

    getters!(JointDesc { rotation_drive: Option<RotationDrive>, collide_connected: bool, break_force: f32, break_torque: f32, user_data: u64 });

    /// The second frame's origin along the first frame's axes, in metres. A slider's travel is the `x`.
    pub fn offsets(&self) -> Vec3 {
        self.reading().linear
    }

    /// The twist about each of the first frame's axes, in radians. A hinge's angle is the `x`, and counts whole turns.
    pub fn angles(&self) -> Vec3 {
        self.reading().angular
    }

    /// The force that it put on the second body in the last step, along the world's axes, in N.
    pub fn force(&self) -> Vec3 {
        self.reading().force
    }

    /// The torque that it put on the second body in the last step, about its frame and the world's axes, in N·m.
    pub fn torque(&self) -> Vec3 {
        self.reading().torque
    }

    fn reading(&self) -> JointReading {
        if self.state.is_joint_active(self.slot) {
            return self.state.sim.joint_reading(self.slot);
        }
        let [first, second] = self.world_frames();
        let WorldPose { position, rotation } = to_local(first, second);
        let angular = (rotation.xyz() * rotation.w.signum()).map(|part| 2.0 * libm::atan2f(part, rotation.w.abs()));
        JointReading { linear: position.as_vec3(), angular, ..JointReading::default() }
    }

    /// A hinge's angle, if it is near or past half a turn, where the poses no longer tell it.
    pub(crate) fn wound_angle(&self) -> Option<f32> {
        self.state.sim.hinge_angle(self.slot).filter(|angle| angle.abs() > 3.0)
    }

    /// A descriptor that makes the joint again, with each end in its body's frame.
    pub fn desc(&self) -> JointDesc {
        let (bodies, frames) = (self.bodies(), self.record().frames);
        let [first, second] = [0, 1].map(|end| {
            let WorldPose { position, rotation } = frames[end];
            Attachment { body: bodies[end].map(Into::into), position, rotation, space: Space::Body }
        });
        JointDesc { first, second, hinge_angle: self.wound_angle(), ..self.setup().clone() }
    }
}
