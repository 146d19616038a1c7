use glam::{DVec3, Quat, Vec3};

use crate::desc::{builders, check, position_builders};
use crate::{ColliderDesc, Error};

drystone_shapes::json_object! {
    #[json(expecting = "a bone", default = Self::new(Vec3::ZERO, Vec3::ZERO))]
    /// One bone of a skeleton in its rest pose, in the skeleton's frame. It becomes a body, with a joint to its parent.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Bone {
        /// For finding it again. Its body and its joint get this name.
        pub name: Option<String>,
        /// An earlier bone, by its place in the list. The first bone is the root, and the only one without a parent.
        pub parent: Option<u32>,
        /// Where it turns in its parent, which is the origin of its body.
        #[json(required)]
        pub position: Vec3,
        /// Its other end.
        #[json(required)]
        pub end: Vec3,
        /// Its axes, as your animations have them.
        pub rotation: Quat,
        /// Of a capsule from one end to the other, in metres. By default a fifth of its length.
        pub radius: Option<f32>,
        /// Takes the place of that capsule, in the bone's own frame.
        pub collider: Option<ColliderDesc>,
        /// In kg. By default it follows the bone's volume.
        pub mass: Option<f32>,
        /// How far it can swing from its rest pose in any direction, in radians. By default 0.8.
        pub swing: f32,
        /// How far it can twist each way about its length, in radians. By default 0.5.
        pub twist: f32,
        /// Makes its joint a hinge about this axis, as a knee is.
        pub hinge_axis: Option<Vec3>,
        /// The hinge's least and greatest angle from the rest pose, in radians. By default −1 to 1.
        pub hinge_range: [f32; 2],
        /// Of its muscles at a strength of 1, in N·m. By default it follows the mass that it carries, and is about a person's.
        pub maximum_torque: Option<f32>,
    }
}

impl Bone {
    /// A bone from a point to another, with no parent yet.
    pub fn new(position: impl Into<Vec3>, end: impl Into<Vec3>) -> Self {
        Self {
            name: None,
            parent: None,
            position: position.into(),
            end: end.into(),
            rotation: Quat::IDENTITY,
            radius: None,
            collider: None,
            mass: None,
            swing: 0.8,
            twist: 0.5,
            hinge_axis: None,
            hinge_range: [-1.0, 1.0],
            maximum_torque: None,
        }
    }

    /// Sets [`name`](#structfield.name).
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets [`hinge_axis`](#structfield.hinge_axis) and [`hinge_range`](#structfield.hinge_range).
    #[must_use]
    pub fn hinge(self, axis: impl Into<Vec3>, minimum: f32, maximum: f32) -> Self {
        Self { hinge_axis: Some(axis.into()), hinge_range: [minimum, maximum], ..self }
    }

    builders!(parent: u32, rotation: Quat, radius: f32, collider: ColliderDesc, mass: f32, swing: f32, twist: f32, maximum_torque: f32);

    fn validate(&self, index: usize) -> Result<(), Error> {
        match self.parent {
            None if index > 0 => return Err(Error::invalid("parent", "is missing; only the first bone is a root")),
            Some(parent) => drop(check::require(
                "parent",
                parent,
                (parent as usize) < index,
                "a bone that comes earlier in the list",
            )?),
            None => {}
        }
        check::part_position("position", self.position)?;
        check::require(
            "end",
            self.end,
            (1e-4..=1e4).contains(&self.end.distance(self.position)),
            "from 0.0001 to 10,000 m from its position",
        )?;
        check::rotation("rotation", self.rotation)?;
        self.radius.map(|radius| check::between("radius", radius, 1e-5, 1e4)).transpose()?;
        self.collider.iter().try_for_each(ColliderDesc::validate).map_err(|error| error.within("collider"))?;
        check::optional("mass", self.mass, check::positive)?;
        check::between("swing", self.swing, 0.0, 3.0)?;
        check::between("twist", self.twist, 0.0, 3.0)?;
        if let Some(axis) = self.hinge_axis {
            check::require("hingeAxis", check::vector("hingeAxis", axis)?, axis.length() > 1e-9, "a direction")?;
        }
        let [minimum, maximum] = self.hinge_range;
        check::between("hingeRange[0]", minimum, -3.0, 3.0).and(check::between("hingeRange[1]", maximum, -3.0, 3.0))?;
        check::require(
            "hingeRange[0]",
            minimum,
            minimum <= maximum,
            format_args!("at most the range's other end, {maximum}"),
        )?;
        check::optional("maximumTorque", self.maximum_torque, check::non_negative).map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a ragdoll", default = Self::new([]))]
    /// A skeleton, and where to make a ragdoll of it.
    ///
    /// ```
    /// use drystone::RagdollDesc;
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// world.add_body(BodyDesc::fixed(Shape::plane()?))?;
    /// let guard = world.add_ragdoll(&RagdollDesc::humanoid(1.8, 75.0).strength(1.0).root_strength(1.0))?;
    /// (0..60).for_each(|_| world.step());
    /// assert!(world.ragdoll(guard)?.pose().next().unwrap().position.y > 0.9);
    /// world.ragdoll_mut(guard)?.go_limp();
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct RagdollDesc {
        /// From 1 to [`MAX_BONES`](Self::MAX_BONES), parents first.
        #[json(required)]
        pub bones: Vec<Bone>,
        /// Of the skeleton's frame in the world.
        pub position: DVec3,
        /// Likewise.
        pub rotation: Quat,
        /// In kg, shared by volume among the bones that name no mass. By default those have the world's density.
        pub mass: Option<f32>,
        /// Whether its bones collide with each other. Neighbours never do, nor those that overlap at rest. By default the
        /// others do.
        pub self_collision: bool,
        /// How hard its muscles hold the pose that it is to follow. At 0, the default, it is limp.
        pub strength: f32,
        /// How hard its root is held at that pose in the world, as a puppet's is. At 1 that can lift twice its weight. By
        /// default 0.
        pub root_strength: f32,
        /// Dry friction in its joints while they are limp, as a fraction of their muscles' torques. Without it a limb may
        /// swing for ever. By default 0.004.
        pub joint_friction: f32,
    }
}

impl RagdollDesc {
    /// The most bones of one ragdoll.
    pub const MAX_BONES: usize = 256;

    /// A limp ragdoll at the world's origin.
    pub fn new(bones: impl Into<Vec<Bone>>) -> Self {
        let (position, rotation) = (DVec3::ZERO, Quat::IDENTITY);
        Self {
            bones: bones.into(),
            position,
            rotation,
            mass: None,
            self_collision: true,
            strength: 0.0,
            root_strength: 0.0,
            joint_friction: 0.004,
        }
    }

    /// A person of this height in metres and this mass in kg, who stands on the origin and faces +Z. The 13 bones are
    /// `pelvis`, `chest` and `head`, and then for `left` and `right` the `upper_arm`, `forearm`, `thigh`, `shin` and `foot`, as in
    /// `left_thigh`. All have the skeleton's own axes.
    pub fn humanoid(height: f32, mass: f32) -> Self {
        // Lengths are fractions of the height, and masses of the whole, as tables of body segments give them.
        let bone = |name: &str, parent: u32, [from, to]: [[f32; 3]; 2], [radius, share]: [f32; 2]| {
            Bone::new(Vec3::from(from) * height, Vec3::from(to) * height)
                .name(name)
                .parent(parent)
                .radius(radius * height)
                .mass(share * mass)
        };
        let mut bones = vec![
            Bone { parent: None, ..bone("pelvis", 0, [[0.0, 0.53, 0.0], [0.0, 0.62, 0.0]], [0.07, 0.22]) },
            bone("chest", 0, [[0.0, 0.62, 0.0], [0.0, 0.8, 0.0]], [0.075, 0.278]).swing(0.6),
            bone("head", 1, [[0.0, 0.85, 0.0], [0.0, 0.972, 0.0]], [0.055, 0.08]).swing(0.7).twist(1.0),
        ];
        for (side, x) in [("left", 1.0), ("right", -1.0)] {
            let (arm, leg, first, name) =
                (0.115 * x, 0.052 * x, bones.len() as u32, |part: &str| format!("{side}_{part}"));
            let sole = crate::ShapeDesc::cuboid(Vec3::new(0.055, 0.04, 0.145) * height);
            let sole = ColliderDesc::new(sole).position(Vec3::new(0.0, -0.02, 0.035) * height);
            bones.extend([
                bone(&name("upper_arm"), 1, [[arm, 0.81, 0.0], [arm, 0.63, 0.0]], [0.026, 0.028]).swing(2.0).twist(1.2),
                bone(&name("forearm"), first, [[arm, 0.63, 0.0], [arm, 0.41, 0.0]], [0.022, 0.022]).hinge(
                    Vec3::X,
                    -2.5,
                    0.0,
                ),
                bone(&name("thigh"), 0, [[leg, 0.52, 0.0], [leg, 0.285, 0.0]], [0.042, 0.1]).swing(1.4),
                bone(&name("shin"), first + 2, [[leg, 0.285, 0.0], [leg, 0.04, 0.0]], [0.03, 0.0465]).hinge(
                    Vec3::X,
                    0.0,
                    2.4,
                ),
                bone(&name("foot"), first + 3, [[leg, 0.04, 0.0], [leg, 0.04, 0.1]], [0.02, 0.0145])
                    .swing(0.7)
                    .twist(0.3)
                    .collider(sole),
            ]);
        }
        Self::new(bones)
    }

    position_builders!(position, position_f64);
    builders!(rotation: Quat, mass: f32, self_collision: bool, strength: f32, root_strength: f32, joint_friction: f32);

    /// Checks every value but the shapes, which are built when the ragdoll is added.
    pub fn validate(&self) -> Result<(), Error> {
        check::length("bones", &self.bones, 1, Self::MAX_BONES)?;
        let within = |(index, bone): (usize, &Bone)| {
            bone.validate(index).map_err(|error| error.within(format_args!("bones[{index}]")))
        };
        self.bones.iter().enumerate().try_for_each(within)?;
        check::position("position", self.position)?;
        check::rotation("rotation", self.rotation)?;
        check::optional("mass", self.mass, check::positive)?;
        check_strength("jointFriction", self.joint_friction)?;
        check_strength("strength", self.strength).and(check_strength("rootStrength", self.root_strength)).map(drop)
    }
}

pub(super) fn check_strength(field: &str, strength: f32) -> Result<f32, Error> {
    check::between(field, strength, 0.0, 1e3)
}
