//! A scene, and the rules that its outcome should keep.

use std::fmt;

use drystone::Pose;
use glam::{Quat, Vec3};

/// A shape.
#[derive(Clone, Debug)]
pub enum Form {
    /// By its full extents.
    Cuboid(Vec3),
    /// By its radius.
    Sphere(f32),
    /// Along Y, by its radius and the distance between its caps' centres.
    Capsule(f32, f32),
    /// Along Y, by its radius and height.
    Cylinder(f32, f32),
    /// The hull of points.
    Hull(Vec<Vec3>),
    /// Cuboids, each at a pose.
    Cuboids(Vec<(Pose, Vec3)>),
    /// A centred square of ground, by its samples a side, their spacing, and their heights row by row.
    Field(usize, f32, Vec<f32>),
    /// Vertices and triangles.
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
}

/// How a body moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Static,
    Kinematic,
    Dynamic,
}

/// A body of friction 0.5.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Body {
    /// Its place in [`Course::forms`].
    pub form: usize,
    pub kind: Kind,
    pub pose: Pose,
    pub velocity: Vec3,
    pub spin: Vec3,
    /// In kg/m³.
    pub density: f32,
    pub asleep: bool,
    pub collides: bool,
}

/// Four wheels on a body, all driven, of which the front two steer.
#[derive(Clone, Copy, Debug)]
pub struct Car {
    /// Its place in [`Course::bodies`].
    pub body: usize,
    /// From 0 to 1.
    pub throttle: f32,
    /// Toward +X, in radians.
    pub steering: f32,
}

impl Car {
    /// The wheels' centres at rest. The first two are at the front.
    pub const WHEELS: [[f32; 3]; 4] =
        [[0.8, -0.25, 1.35], [-0.8, -0.25, 1.35], [0.8, -0.25, -1.35], [-0.8, -0.25, -1.35]];
    /// Of each wheel, in metres.
    pub const RADIUS: f32 = 0.35;
    /// At full lock, in radians.
    pub const MAXIMUM_STEERING: f32 = 0.6;
}

/// A ball joint, or a hinge about the bodies' X.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// Places in [`Course::bodies`].
    pub bodies: [usize; 2],
    /// In each body's frame.
    pub anchors: [Vec3; 2],
    /// Makes it a hinge with this range, which may be endless.
    pub hinge: Option<[f32; 2]>,
    /// A hinge's speed and greatest torque.
    pub motor: Option<[f32; 2]>,
}

/// Something that the dynamic bodies' last poses must show.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// No body moves farther than this.
    StaysWithin(f32),
    /// Those that start awake move at least this far on average.
    Travels(f32),
    /// Every body ends at a place that passes this test.
    Inside(fn(Vec3) -> bool),
    /// Their mean height is at least this.
    KeepsHeight(f32),
    /// The joints' mean gap is at most this.
    JointsHold(f32),
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StaysWithin(most) => write!(out, "no body moves more than {most} m"),
            Self::Travels(least) => write!(out, "the bodies move at least {least} m on average"),
            Self::Inside(_) => write!(out, "every body ends above the ground and within the walls"),
            Self::KeepsHeight(least) => write!(out, "the bodies' mean height is at least {least} m"),
            Self::JointsHold(most) => write!(out, "the joints' mean gap is at most {most} m"),
        }
    }
}

/// A scene to time.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Course {
    pub forms: Vec<Form>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub cars: Vec<Car>,
    pub never_sleeps: bool,
    pub weightless: bool,
    pub steps: usize,
    pub rules: Vec<Rule>,
}

impl Course {
    pub(crate) fn new(steps: usize, rules: &[Rule]) -> Self {
        Self { steps, rules: rules.to_vec(), ..Self::default() }
    }

    pub(crate) fn form(&mut self, form: Form) -> usize {
        self.forms.push(form);
        self.forms.len() - 1
    }

    pub(crate) fn add(&mut self, kind: Kind, form: usize, position: impl Into<Vec3>) -> &mut Body {
        let (pose, index) = (Pose::new(position, Quat::IDENTITY), self.bodies.len());
        self.bodies.push(Body {
            form,
            kind,
            pose,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            density: 1000.0,
            asleep: false,
            collides: true,
        });
        &mut self.bodies[index]
    }

    pub(crate) fn add_scenery(&mut self, form: Form, position: impl Into<Vec3>) {
        let form = self.form(form);
        self.add(Kind::Static, form, position);
    }

    /// In m/s².
    pub fn gravity(&self) -> Vec3 {
        if self.weightless { Vec3::ZERO } else { Vec3::Y * -9.81 }
    }

    /// The dynamic bodies' mean distance from their start and their mean height, in metres, at these poses.
    pub fn travel_and_height(&self, poses: &[Pose]) -> [f32; 2] {
        let dynamic = || self.bodies.iter().zip(poses).filter(|(body, _)| body.kind == Kind::Dynamic);
        let travel = mean(dynamic().map(|(body, pose)| body.pose.position.distance(pose.position)));
        [travel, mean(dynamic().map(|(_, pose)| pose.position.y))]
    }

    /// The first rule that these poses, one for each body, break.
    pub fn fault(&self, poses: &[Pose]) -> Option<Rule> {
        let dynamic = || self.bodies.iter().zip(poses).filter(|(body, _)| body.kind == Kind::Dynamic);
        let distance = |(body, pose): (&Body, &Pose)| body.pose.position.distance(pose.position);
        let gap = |joint: &Joint| {
            let [first, second] = [0, 1].map(|end| poses[joint.bodies[end]].transform_point(joint.anchors[end]));
            first.distance(second)
        };
        let holds = |rule: &Rule| match *rule {
            Rule::StaysWithin(most) => dynamic().all(|moved| distance(moved) <= most),
            Rule::Travels(least) => mean(dynamic().filter(|(body, _)| !body.asleep).map(distance)) >= least,
            Rule::Inside(test) => dynamic().all(|(_, pose)| test(pose.position)),
            Rule::KeepsHeight(least) => self.travel_and_height(poses)[1] >= least,
            Rule::JointsHold(most) => mean(self.joints.iter().map(gap)) <= most,
        };
        self.rules.iter().copied().find(|rule| !holds(rule))
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
