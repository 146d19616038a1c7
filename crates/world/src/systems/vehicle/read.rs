//! Reading a vehicle and its wheels.

use drystone_geom::Pose;
use drystone_geom::math::{self, Bounded};
use glam::{DVec3, Vec3};

use super::tuning::RPM;
use super::{Controls, VehicleDesc, VehicleRef, Wheel, WheelDesc};
use crate::body::single;
use crate::handle::Handle;
use crate::sim::WorldPose;
use crate::{BodyHandle, BodyRef, ColliderHandle, Error, SubShape};

/// What a wheel stands on, as of the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelGround {
    /// The body.
    pub body: BodyHandle,
    /// Its collider.
    pub collider: ColliderHandle,
    /// The child of a compound.
    pub sub_shape: SubShape,
    /// The index of the triangle's material, if it has one. [`Shape::material`](crate::Shape::material) looks it up.
    pub material: Option<u8>,
    /// The middle of the tread where it touches, in the world.
    pub point: Vec3,
    /// The same in double precision.
    pub point_f64: DVec3,
    /// Unit length, out of the ground.
    pub normal: Vec3,
    /// The tyre's and the ground's, combined.
    pub friction: f32,
}

/// One wheel of a vehicle, for reading.
#[derive(Clone, Copy, Debug)]
pub struct WheelRef<'a> {
    vehicle: VehicleRef<'a>,
    index: usize,
}

macro_rules! control_getters {
    ($($field:ident),*) => {$(
        #[doc = concat!("Its [`", stringify!($field), "`](VehicleDesc#structfield.", stringify!($field), ").")]
        pub fn $field(&self) -> f32 {
            self.record().controls.$field
        }
    )*};
}

impl<'a> VehicleRef<'a> {
    /// Its body.
    pub fn chassis(&self) -> BodyHandle {
        self.record().chassis
    }

    fn body(&self) -> BodyRef<'a> {
        BodyRef::new(self.state, self.chassis().slot())
    }

    /// The chassis's speed along its own +Z, in m/s.
    pub fn speed(&self) -> f32 {
        self.body().velocity().dot(math::rotate(self.body().rotation(), Vec3::Z))
    }

    control_getters!(throttle, brake, steer, handbrake, clutch);

    /// −1 is reverse and 1 the first. 0 is neutral, or no drivetrain.
    pub fn gear(&self) -> i32 {
        self.record().drive.gear
    }

    /// The engine's speed in turns a minute, or 0 if it has none.
    pub fn rpm(&self) -> f32 {
        self.record().drive.engine_speed / RPM
    }

    /// Its wheels, in the order of its descriptor.
    pub fn wheels(&self) -> impl ExactSizeIterator<Item = WheelRef<'a>> + use<'a> {
        let vehicle = *self;
        (0..self.record().wheels.len()).map(move |index| WheelRef { vehicle, index })
    }

    /// One wheel, by its place in the list.
    pub fn wheel(&self, index: usize) -> Result<WheelRef<'a>, Error> {
        let problem = || {
            Error::invalid(
                format_args!("wheels[{index}]"),
                format_args!("the vehicle has only {}", self.wheels().len()),
            )
        };
        (index < self.wheels().len()).then_some(WheelRef { vehicle: *self, index }).ok_or_else(problem)
    }

    /// A descriptor that makes it again, with its controls, its gear and its wheels' spins as they are now.
    pub fn desc(&self) -> VehicleDesc {
        let (mut desc, Controls { throttle, brake, steer, handbrake, clutch }) =
            (VehicleDesc::clone(&self.record().desc), self.record().controls);
        for (given, wheel) in desc.wheels.iter_mut().zip(self.wheels()) {
            let Wheel { steering, drive_torque, brake_torque, angle, .. } = *wheel.record();
            let bounded = |value: f32| value.at_least(-1e18).at_most(1e18);
            *given = WheelDesc {
                steering,
                drive_torque,
                brake_torque,
                angle: bounded(angle),
                spin: Some(bounded(wheel.spin())),
                ..*given
            };
        }
        let (gear, rpm) =
            desc.drivetrain.as_ref().map(|_| (self.gear(), self.rpm().at_least(0.0).at_most(1e18))).unzip();
        VehicleDesc { throttle, brake, steer, handbrake, clutch, gear, rpm, ..desc }
    }
}

impl<'a> WheelRef<'a> {
    pub(super) fn record(&self) -> &'a Wheel {
        &self.vehicle.record().wheels[self.index]
    }

    fn given(&self) -> &'a WheelDesc {
        &self.vehicle.record().desc.wheels[self.index]
    }

    /// In metres.
    pub fn radius(&self) -> f32 {
        self.given().radius
    }

    /// In metres.
    pub fn width(&self) -> f32 {
        self.given().tread_width()
    }

    /// The suspension's length at which it hangs in the air.
    fn reach(&self) -> f32 {
        let (vehicle, own) = (self.vehicle.record(), self.vehicle.record().tuning.wheels[self.index].spec.suspension);
        let other = vehicle.wheels[usize::from(own.bar_partner)].length.at_most(own.preload / own.stiffness);
        ((own.preload + own.bar_stiffness * other) / (own.stiffness + own.bar_stiffness)).at_most(own.range[1])
    }

    /// How far it is above its place at rest, in metres. It is negative for one that hangs lower.
    pub fn compression(&self) -> f32 {
        let length = if self.load() > 0.0 { self.record().length } else { self.record().length.at_most(self.reach()) };
        -length.at_least(self.given().travel()[0])
    }

    /// Its whole steering angle toward +X, in radians.
    pub fn steering(&self) -> f32 {
        libm::atan2f(self.record().heading.x, self.record().heading.y)
    }

    /// How fast it turns, in rad/s. Positive rolls forward.
    pub fn spin(&self) -> f32 {
        self.record().rim_speed / self.radius()
    }

    /// The force with which its suspension carries the chassis, in N.
    pub fn load(&self) -> f32 {
        self.record().forces.x
    }

    /// The ground's force on the tyre along the wheel and across it, toward +X, in N.
    pub fn tyre_force(&self) -> [f32; 2] {
        [self.record().forces.y, self.record().forces.z]
    }

    /// How much faster its tread runs than the ground, as a fraction of the faster of the two. A locked wheel has −1.
    pub fn slip_ratio(&self) -> f32 {
        self.record().slip.x
    }

    /// From where it points to where it goes, toward +X, in radians.
    pub fn slip_angle(&self) -> f32 {
        libm::atanf(self.record().slip.y)
    }

    /// Both slips together, where 1 is the peak of its grip. Past that it skids, and would squeal.
    pub fn slip(&self) -> f32 {
        self.record().combined_slip
    }

    /// What it stands on, unless it is in the air.
    pub fn ground(&self) -> Option<WheelGround> {
        let stands = self.load() > 0.0 || self.record().length <= self.reach();
        let below = self
            .record()
            .below
            .filter(|below| stands && self.vehicle.state.colliders.find(below.collider).is_some())?;
        let super::Below { body, collider, sub_shape, material, normal, friction, .. } = below;
        let pose = self.world_pose();
        let toward = normal.reject_from_normalized(math::rotate(pose.rotation, Vec3::X)).normalize_or(normal);
        let point_f64 = pose.position - (toward * self.radius()).as_dvec3();
        Some(WheelGround {
            body,
            collider,
            sub_shape,
            material,
            point: point_f64.as_vec3(),
            point_f64,
            normal,
            friction,
        })
    }

    /// Where to draw it in the chassis's frame. Its own X is its axle.
    pub fn local_pose(&self) -> Pose {
        self.local_pose_at(1.0)
    }

    fn local_pose_at(&self, fraction: f32) -> Pose {
        let angle = self.record().angle - self.record().turned * (1.0 - fraction);
        let [steered, rolled] = [Vec3::Y * self.steering(), Vec3::X * angle].map(math::from_rotation_vector);
        Pose::new(self.given().position + Vec3::Y * self.compression(), math::compose(steered, rolled))
    }

    /// Where it is in the world.
    pub fn pose(&self) -> Pose {
        single(self.world_pose())
    }

    /// Where to draw it in the world, to go with the chassis's [`interpolated_pose`](BodyRef::interpolated_pose).
    pub fn interpolated_pose(&self) -> Pose {
        single(self.world_pose_at(self.vehicle.state.clock.fraction))
    }

    /// Its centre in the world, in double precision.
    pub fn position_f64(&self) -> DVec3 {
        self.world_pose().position
    }

    pub(super) fn world_pose(&self) -> WorldPose {
        self.vehicle.state.body_pose(self.vehicle.chassis().slot()).then(self.local_pose())
    }

    /// At a fraction of the way through the last step.
    pub(crate) fn world_pose_at(&self, fraction: f32) -> WorldPose {
        let body = self.vehicle.body();
        WorldPose { position: body.position_at_f64(fraction), rotation: body.pose_at(fraction).rotation }
            .then(self.local_pose_at(fraction))
    }
}
