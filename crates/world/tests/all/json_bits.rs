//! Descriptors come back from JSON with the same bits, which snapshots rely on.

use std::fmt::Debug;

use drystone::glam::Mat3;
use drystone::prelude::*;
use drystone::{BodyId, DriveMode, DynamicMeshStrategy, HeightfieldDesc, HeightfieldMaterial, MassProperties};
use drystone::{ShapeSource, SimdLevel, Space};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::kit::*;

/// Draws values of which many are a default, or differ from one by a bit.
struct Values(Dice);

impl Values {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.below(choices.len())]
    }

    fn maybe<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| draw(self))
    }

    fn list<T>(&mut self, draw: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.0.below(3)).map(|_| draw(self)).collect()
    }

    fn flag(&mut self) -> bool {
        self.0.flip()
    }

    fn flags(&mut self) -> [bool; 3] {
        [(); 3].map(|()| self.flag())
    }

    fn whole(&mut self) -> u32 {
        let any = self.0.bits();
        self.pick(&[0, 1, 4, u32::MAX, any])
    }

    fn bits(&mut self) -> u64 {
        let any = u64::from(self.0.bits()) << 32 | u64::from(self.0.bits());
        self.pick(&[0, 1, 1 << 53, (1 << 53) + 1, u64::MAX, any >> 11, any])
    }

    fn finite(&mut self) -> f32 {
        let [any, denormal] = [self.0.bits() % 0x7F80_0000, self.0.bits() >> 9].map(f32::from_bits);
        // Rounding 7.038531e-26 to an f64 and then to an f32 gives its neighbour.
        self.pick(&[0.0, 0.0, 1.0, 0.5, f32::MAX, 7.038_531e-26, denormal, any]) * self.pick(&[1.0, 1.0, -1.0])
    }

    fn number(&mut self) -> f32 {
        if self.0.below(8) == 0 { self.pick(&[f32::INFINITY, f32::NEG_INFINITY]) } else { self.finite() }
    }

    fn zero(&mut self) -> f32 {
        self.pick(&[0.0, -0.0])
    }

    fn vector_of(&mut self, part: fn(&mut Self) -> f32) -> Vec3 {
        let part = self.pick(&[part, Self::zero]);
        Vec3::from_array([(); 3].map(|()| part(self)))
    }

    fn vector(&mut self) -> Vec3 {
        self.vector_of(Self::number)
    }

    fn offset(&mut self) -> Vec3 {
        self.vector_of(Self::finite)
    }

    fn position(&mut self) -> DVec3 {
        let any = DVec3::from_array([(); 3].map(|()| f64::from_bits(self.bits() % f64::INFINITY.to_bits())));
        self.maybe(Self::vector).map_or(any * self.pick(&[1.0, -1.0]), Vec3::as_dvec3)
    }

    fn rotation(&mut self) -> Quat {
        Quat::from_vec4(self.offset().extend(self.maybe(Self::finite).unwrap_or(1.0)))
    }

    fn name(&mut self) -> String {
        self.pick(&["", "7", "infinity", "a \"b\"\\\n\0", "flöör 🧱"]).into()
    }

    fn combine(&mut self) -> Combine {
        self.pick(&[Combine::Average, Combine::Minimum, Combine::Maximum, Combine::Multiply, Combine::GeometricMean])
    }

    fn strategy(&mut self) -> DynamicMeshStrategy {
        self.pick(DynamicMeshStrategy::ALL)
    }

    fn shape(&mut self) -> ShapeDesc {
        let desc = match self.0.below(7) {
            0 => ShapeDesc::cuboid(self.offset()),
            1 => ShapeDesc::tapered_cylinder(self.finite(), self.finite(), self.finite()),
            2 => ShapeDesc::trimesh(self.list(Self::offset), self.list(|values| [(); 3].map(|()| values.whole()))),
            3 => ShapeDesc::mutable_compound(self.list(Self::shape)),
            4 => self.shape().scaled(self.offset()),
            5 => self.shape().offset_center_of_mass(self.offset()),
            _ => {
                let material = |values: &mut Self| HeightfieldMaterial::new(values.name()).friction(values.finite());
                let field = HeightfieldDesc::new(self.list(Self::finite), [self.whole(), self.whole()]);
                field.scale(self.offset()).materials(self.list(material)).holes(self.list(Self::whole)).into()
            }
        };
        let desc = desc.position(self.offset()).rotation(self.rotation()).offset(self.offset());
        desc.convex_radius(self.finite()).double_sided(self.flag()).user_data(self.whole())
    }

    fn source(&mut self) -> ShapeSource {
        if self.flag() { self.shape().into() } else { self.name().as_str().into() }
    }

    fn solid(&mut self) -> Box<MassProperties> {
        let inertia = Mat3::from_cols(self.vector(), self.vector(), self.vector());
        Box::new(MassProperties { mass: self.number(), center: self.vector(), inertia })
    }
}

/// Sets each named field of a descriptor from a method of [`Values`]. A `?` makes it optional.
macro_rules! drawn {
    ($values:ident, $start:expr, $($draw:ident: $($field:ident)* $(? $($optional:ident)*)?;)*) => {{
        let mut desc = $start;
        $(
            $(desc.$field = $values.$draw();)*
            $($(desc.$optional = $values.maybe(Values::$draw);)*)?
        )*
        desc
    }};
}

impl Values {
    fn settings(&mut self) -> Settings {
        let simd = self.pick(&[SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2, SimdLevel::Avx512]);
        drawn! { self, Settings::default().simd(simd),
            vector: gravity;
            number: time_step friction restitution rolling_resistance density maximum_speed maximum_angular_speed minimum_hit_speed;
            whole: substeps extra_substep_budget;
            combine: friction_combine restitution_combine;
            flag: sleeping;
            strategy: dynamic_mesh_strategy;
        }
    }

    fn collider(&mut self) -> ColliderDesc {
        drawn! { self, ColliderDesc::new(self.source()),
            name: ? name;
            vector: position ? surface_velocity;
            rotation: rotation;
            number: ? density friction restitution rolling_resistance minimum_hit_speed;
            combine: ? friction_combine restitution_combine;
            bits: ? layers collides_with ignores user_data;
            whole: ? group;
            flag: enabled ? sensor contact_hook;
        }
    }

    fn colliders(&mut self) -> Vec<ColliderDesc> {
        self.list(Self::collider)
    }

    fn body(&mut self) -> BodyDesc {
        drawn! { self, BodyDesc::new(self.pick(&[BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Static])),
            name: ? name;
            source: ? shape;
            colliders: colliders;
            position: position;
            rotation: rotation inertia_rotation;
            vector: scale velocity angular_velocity surface_velocity ? center_of_mass inertia;
            number: gravity_scale linear_damping angular_damping ? density mass friction restitution rolling_resistance
                minimum_hit_speed;
            solid: ? weighed_from;
            combine: ? friction_combine restitution_combine;
            flags: lock_translation lock_rotation;
            bits: layers collides_with ignores user_data;
            whole: group minimum_substeps;
            flag: sensor contact_hook enabled asleep can_sleep bullet;
            strategy: ? dynamic_mesh_strategy;
        }
    }

    fn body_id(&mut self) -> BodyId {
        if self.flag() { (self.whole() as usize).into() } else { self.name().as_str().into() }
    }

    fn end(&mut self) -> Attachment {
        let space = self.pick(&[Space::Body, Space::World, Space::Matched]);
        drawn! { self, Attachment::default().space(space), body_id: ? body; position: position; rotation: rotation; }
    }

    fn axis(&mut self) -> u8 {
        self.pick(&[0, 1, 2])
    }

    fn limit(&mut self) -> Limit {
        drawn! { self, Limit::linear(self.list(Self::axis), 0.0, 0.0),
            flag: angular;
            number: minimum maximum damping ? stiffness;
        }
    }

    fn drive(&mut self) -> Drive {
        drawn! { self, Drive::linear(self.axis()).mode(self.pick(&[DriveMode::Force, DriveMode::Acceleration])),
            flag: angular distance;
            number: position_target velocity_target stiffness damping maximum_force;
        }
    }

    fn joint(&mut self) -> JointDesc {
        let mut joint = JointDesc::new(self.end(), self.end());
        (joint.limits, joint.drives) = (self.list(Self::limit), self.list(Self::drive));
        drawn! { self, joint,
            name: ? name;
            flag: collide_connected enabled;
            number: break_force break_torque ? hinge_angle;
            bits: user_data;
        }
    }
}

/// `Debug` prints every field, and different digits for any two floats but NaNs, where `==` takes −0 for 0.
fn assert_comes_back<T: Serialize + DeserializeOwned + Debug>(value: &T) {
    let text = serde_json::to_string(value).unwrap();
    assert_eq!(format!("{:?}", serde_json::from_str::<T>(&text).unwrap()), format!("{value:?}"), "{text}");
    let tree = serde_json::from_str::<serde_json::Value>(&text).unwrap();
    assert_eq!(format!("{:?}", T::deserialize(tree).unwrap()), format!("{value:?}"), "through a tree: {text}");
}

#[test]
fn every_field_of_every_descriptor_comes_back_to_the_bit() {
    let mut values = Values(Dice(11));
    for _ in 0..2000 {
        assert_comes_back(&values.settings());
        assert_comes_back(&values.body());
        assert_comes_back(&values.collider());
        assert_comes_back(&values.joint());
    }
}

#[test]
fn a_default_is_left_out_and_its_negative_zero_is_not() {
    let written = |body: BodyDesc| serde_json::to_string(&body).unwrap();
    assert_eq!(written(BodyDesc::default()), r#"{"colliders":[]}"#);
    assert_eq!(written(BodyDesc::dynamic("a").linear_damping(-0.0)), r#"{"shape":"a","linearDamping":-0.0}"#);
}

#[test]
fn what_cannot_be_written_is_named_by_its_path() {
    let world = WorldDesc::default().body(block(Vec3::ZERO));
    assert_refused(world.clone().body(block(Vec3::ZERO).mass(f32::NAN)).to_json(), &["bodies[1].mass", "NaN"]);
    let (_, [handle]) = world_of(weightless(), [block(Vec3::ZERO)]);
    assert_refused(world.joint(JointDesc::ball(0, handle)).to_json(), &["joints[0].second.body", "index or name"]);
}
