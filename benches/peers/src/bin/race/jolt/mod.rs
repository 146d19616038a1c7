//! A course in Jolt, with its default solver: one collision step, of ten velocity and two position iterations.

mod cars;
mod shapes;

use std::f32::consts::PI;

use drystone::Pose;
use drystone::glam::{Quat, Vec3};
use drystone_benches::{Body, Course, Form, Joint, Kind};
use oxijolt_sys::*;

use crate::Engine;
use cars::Cast;
use shapes::Shape;

/// Each layer has its own tree in the broad phase, so that Jolt never rebuilds the tree of static bodies.
const STATIC_LAYER: u32 = 0;
const MOVING_LAYER: u32 = 1;
const NON_COLLIDING_LAYER: u32 = 2;
const LAYERS: u32 = 3;

/// Jolt's buffers do not grow. These leave room for the densest course, and a step that overflows them panics.
const PAIRS_PER_BODY: u32 = 24;
const CONTACTS_PER_BODY: u32 = 12;
const SCRATCH_BYTES_PER_CONTACT: u32 = 1024;
const OTHER_SCRATCH_BYTES: u32 = 32 << 20;
/// Jolt's `cMaxPhysicsJobs` and `cMaxPhysicsBarriers`.
const MAX_JOBS: u32 = 2048;
const MAX_BARRIERS: u32 = 8;

struct Jolt {
    system: *mut JPH_PhysicsSystem,
    scratch: *mut JPH_TempAllocator,
    jobs: *mut JPH_JobSystem,
    bodies: Vec<*mut JPH_Body>,
}

fn vector(Vec3 { x, y, z }: Vec3) -> JPH_Vec3 {
    JPH_Vec3 { x, y, z }
}

fn quaternion(rotation: Quat) -> JPH_Quat {
    let [x, y, z, w] = rotation.to_array();
    JPH_Quat { x, y, z, w }
}

impl Jolt {
    /// An empty world with room for the course.
    fn new(course: &Course, threads: usize) -> Self {
        let moving = course.bodies.iter().filter(|body| body.kind != Kind::Static).count() as u32;
        // SAFETY: Jolt is initialised first. The system takes over the three layer tables.
        unsafe {
            assert!(JPH_Init());
            let trees = JPH_BroadPhaseLayerInterfaceTable_Create(LAYERS, LAYERS);
            for layer in 0..LAYERS {
                JPH_BroadPhaseLayerInterfaceTable_MapObjectToBroadPhaseLayer(trees, layer, layer as u8);
            }
            let pairs = JPH_ObjectLayerPairFilterTable_Create(LAYERS);
            for layer in [STATIC_LAYER, MOVING_LAYER] {
                JPH_ObjectLayerPairFilterTable_EnableCollision(pairs, MOVING_LAYER, layer);
            }
            let system = JPH_PhysicsSystem_Create(&JPH_PhysicsSystemSettings {
                maxBodies: course.bodies.len() as u32,
                maxBodyPairs: PAIRS_PER_BODY * moving,
                maxContactConstraints: CONTACTS_PER_BODY * moving,
                broadPhaseLayerInterface: trees,
                objectLayerPairFilter: pairs,
                objectVsBroadPhaseLayerFilter: JPH_ObjectVsBroadPhaseLayerFilterTable_Create(
                    trees, LAYERS, pairs, LAYERS,
                ),
                ..std::mem::zeroed()
            });
            JPH_PhysicsSystem_SetGravity(system, &vector(course.gravity()));
            let mut settings: JPH_PhysicsSettings = std::mem::zeroed();
            JPH_PhysicsSystem_GetPhysicsSettings(system, &mut settings);
            settings.allowSleeping = !course.never_sleeps;
            JPH_PhysicsSystem_SetPhysicsSettings(system, &mut settings);
            // The calling thread works too, and a pool that is asked for no threads takes one for each core.
            let jobs = match threads as i32 - 1 {
                0 => JPH_JobSystemSingleThreaded_Create(MAX_JOBS),
                helpers => JPH_JobSystemThreadPool_Create(&JobSystemThreadPoolConfig {
                    maxJobs: MAX_JOBS,
                    maxBarriers: MAX_BARRIERS,
                    numThreads: helpers,
                }),
            };
            let scratch_bytes = OTHER_SCRATCH_BYTES + SCRATCH_BYTES_PER_CONTACT * CONTACTS_PER_BODY * moving;
            Self { system, scratch: JPH_TempAllocator_Create(scratch_bytes), jobs, bodies: Vec::new() }
        }
    }

    fn add(&mut self, body: &Body, shape: &Shape, quality: JPH_MotionQuality) {
        let (motion, layer) = match body.kind {
            Kind::Static => (JPH_MotionType_Static, STATIC_LAYER),
            Kind::Kinematic => (JPH_MotionType_Kinematic, MOVING_LAYER),
            Kind::Dynamic => (JPH_MotionType_Dynamic, MOVING_LAYER),
        };
        let layer = if body.collides { layer } else { NON_COLLIDING_LAYER };
        let is_awake = body.kind != Kind::Static && !body.asleep;
        let (position, rotation) = (vector(body.pose.position), quaternion(body.pose.rotation));
        // SAFETY: the system and the shape are live, and the settings are released after their last use.
        unsafe {
            let settings = JPH_BodyCreationSettings_Create3(shape.0, &position, &rotation, motion, layer);
            JPH_BodyCreationSettings_SetLinearVelocity(settings, &vector(body.velocity));
            JPH_BodyCreationSettings_SetAngularVelocity(settings, &vector(body.spin));
            JPH_BodyCreationSettings_SetFriction(settings, 0.5);
            // The other engines have no damping by default.
            JPH_BodyCreationSettings_SetLinearDamping(settings, 0.0);
            JPH_BodyCreationSettings_SetAngularDamping(settings, 0.0);
            if body.kind == Kind::Dynamic {
                JPH_BodyCreationSettings_SetMotionQuality(settings, quality);
                let provided = JPH_OverrideMassProperties_MassAndInertiaProvided;
                JPH_BodyCreationSettings_SetOverrideMassProperties(settings, provided);
                JPH_BodyCreationSettings_SetMassPropertiesOverride(settings, &shape.mass_properties(body.density));
            }
            let interface = JPH_PhysicsSystem_GetBodyInterface(self.system);
            let created = JPH_BodyInterface_CreateBody(interface, settings);
            JPH_BodyCreationSettings_Destroy(settings);
            assert!(!created.is_null(), "Jolt has no room for a body");
            let activation = if is_awake { JPH_Activation_Activate } else { JPH_Activation_DontActivate };
            JPH_BodyInterface_AddBody(interface, JPH_Body_GetID(created), activation);
            self.bodies.push(created);
        }
    }

    fn join(&self, joint: &Joint, course: &Course) {
        let poses = joint.bodies.map(|body| course.bodies[body].pose);
        let [first, second] = joint.bodies.map(|body| self.bodies[body]);
        // Jolt's settings are in world space by default.
        let points = [0, 1].map(|end| vector(poses[end].transform_point(joint.anchors[end])));
        let axes = |local: Vec3| poses.map(|pose| vector(pose.rotation * local));
        // SAFETY: the system and its bodies are live, the settings start from Jolt's defaults, and each cast is to a
        // base class. The system takes its own reference to the constraint.
        unsafe {
            let constraint: *mut JPH_Constraint = if let Some(range) = joint.hinge {
                let mut settings = std::mem::zeroed();
                JPH_HingeConstraintSettings_Init(&mut settings);
                [settings.point1, settings.point2] = points;
                [settings.hingeAxis1, settings.hingeAxis2] = axes(Vec3::X);
                [settings.normalAxis1, settings.normalAxis2] = axes(Vec3::Y);
                // A range of a whole turn means no limit.
                [settings.limitsMin, settings.limitsMax] = range.map(|angle| angle.clamp(-PI, PI));
                let [speed, torque] = joint.motor.unwrap_or_default();
                (settings.motorSettings.minTorqueLimit, settings.motorSettings.maxTorqueLimit) = (-torque, torque);
                let hinge = JPH_HingeConstraint_Create(&settings, first, second);
                if joint.motor.is_some() {
                    JPH_HingeConstraint_SetMotorState(hinge, JPH_MotorState_Velocity);
                    JPH_HingeConstraint_SetTargetAngularVelocity(hinge, speed);
                }
                hinge.cast()
            } else {
                let mut settings = std::mem::zeroed();
                JPH_PointConstraintSettings_Init(&mut settings);
                [settings.point1, settings.point2] = points;
                JPH_PointConstraint_Create(&settings, first, second).cast()
            };
            JPH_PhysicsSystem_AddConstraint(self.system, constraint);
            JPH_Constraint_Destroy(constraint);
        }
    }

    /// Keeps joined bodies from colliding, as the other engines' joints do.
    fn exclude_joined_pairs(&self, course: &Course) {
        let collides = |ends: &[usize; 2]| ends.iter().all(|&body| course.bodies[body].collides);
        let pairs: Vec<_> = course.joints.iter().map(|joint| joint.bodies).filter(collides).collect();
        let Some(&last) = pairs.as_flattened().iter().max() else { return };
        // SAFETY: the bodies are live and the table has a row for each that uses it. Each takes its own reference.
        unsafe {
            let table = JPH_GroupFilterTable_Create(last as u32 + 1);
            for [first, second] in pairs {
                JPH_GroupFilterTable_DisableCollision(table, first as u32, second as u32);
                for body in [first, second] {
                    let group = JPH_CollisionGroup { groupFilter: table.cast(), groupID: 0, subGroupID: body as u32 };
                    JPH_Body_SetCollisionGroup(self.bodies[body], &group);
                }
            }
            JPH_GroupFilter_Destroy(table.cast());
        }
    }
}

pub fn start(course: &Course, threads: usize) -> Box<dyn Engine> {
    start_with(course, threads, Cast::Ray)
}

pub fn start_with_cylinders(course: &Course, threads: usize) -> Box<dyn Engine> {
    start_with(course, threads, Cast::Cylinder)
}

fn start_with(course: &Course, threads: usize, wheels: Cast) -> Box<dyn Engine> {
    let mut engine = Jolt::new(course, threads);
    let shapes: Vec<_> = course.forms.iter().map(Shape::new).collect();
    // Jolt's continuous collision is off by default, and then small bodies fall through triangles. Solid ground pushes
    // them back out, so there it is spared the cost, as are cars.
    let has_triangles = course.forms.iter().any(|form| matches!(form, Form::Mesh(..) | Form::Field(..)));
    let quality =
        if has_triangles && course.cars.is_empty() { JPH_MotionQuality_LinearCast } else { JPH_MotionQuality_Discrete };
    course.bodies.iter().for_each(|body| engine.add(body, &shapes[body.form], quality));
    course.joints.iter().for_each(|joint| engine.join(joint, course));
    course.cars.iter().for_each(|car| engine.add_car(car, wheels));
    engine.exclude_joined_pairs(course);
    // SAFETY: the system is live. Bodies that were added one by one leave its trees unbalanced until this call.
    unsafe { JPH_PhysicsSystem_OptimizeBroadPhase(engine.system) };
    Box::new(engine)
}

// SAFETY, for each call below: the system, its bodies, the allocator and the job system live until this is dropped.
impl Engine for Jolt {
    fn step(&mut self) {
        let error = unsafe { JPH_PhysicsSystem_Update2(self.system, 1.0 / 60.0, 1, self.scratch, self.jobs) };
        assert_eq!(error, JPH_PhysicsUpdateError_None, "Jolt ran out of room, and dropped contacts");
    }

    fn poses(&self) -> Vec<Pose> {
        let pose = |&body: &*mut JPH_Body| {
            let (mut p, mut q) = (vector(Vec3::ZERO), quaternion(Quat::IDENTITY));
            unsafe {
                JPH_Body_GetPosition(body, &mut p);
                JPH_Body_GetRotation(body, &mut q);
            }
            Pose::new([p.x, p.y, p.z], Quat::from_xyzw(q.x, q.y, q.z, q.w))
        };
        self.bodies.iter().map(pose).collect()
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        unsafe {
            JPH_PhysicsSystem_Destroy(self.system);
            JPH_JobSystem_Destroy(self.jobs);
            JPH_TempAllocator_Destroy(self.scratch);
        }
    }
}
