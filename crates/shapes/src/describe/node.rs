//! Several meshes as one shape.

use drystone_geom::{Pose, Transform, math};
use glam::{DQuat, Mat3, Quat, Vec3};

use super::DescribeOptions;
use crate::build::placement::Stretch;
use crate::tolerances::UNIT_SCALE;
use crate::{Geometry, IntoScale, ShapeDesc, ShapeError, ShapeErrorKind, ShapeForm, check};

/// The most groups that may lie above a mesh.
const MAX_DEPTH: usize = 256;

/// A model as a tree of meshes and groups, for [`describe`](Self::describe).
///
/// ```
/// # use drystone_shapes as drystone;
/// use drystone::{DescribeOptions, Geometry, GeometryNode};
///
/// let weight = |x: f32| GeometryNode::new(Geometry::sphere(0.1)).position([x, 0.0, 0.0]);
/// let dumbbell = GeometryNode::group([GeometryNode::new(Geometry::cuboid([0.6, 0.03, 0.03])), weight(-0.3), weight(0.3)]);
/// let desc = dumbbell.describe(&DescribeOptions::new())?.unwrap();
/// assert_eq!(desc.form.children().len(), 3);
/// # Ok::<(), drystone_shapes::ShapeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeometryNode {
    /// What it draws itself.
    pub geometry: Option<Geometry>,
    /// In its parent's frame, in metres.
    pub position: Vec3,
    /// In its parent's frame.
    pub rotation: Quat,
    /// Along its own axes. It applies to its children too.
    pub scale: Vec3,
    /// The name that its part gets.
    pub name: Option<String>,
    /// The user data that its part gets.
    pub user_data: u32,
    /// The nodes below it.
    pub children: Vec<GeometryNode>,
}

impl GeometryNode {
    /// A node that draws something.
    pub fn new(geometry: impl Into<Geometry>) -> Self {
        Self { geometry: Some(geometry.into()), ..Self::group([]) }
    }

    /// A node that only holds others.
    pub fn group(children: impl IntoIterator<Item = Self>) -> Self {
        let children = children.into_iter().collect();
        Self {
            geometry: None,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            name: None,
            user_data: 0,
            children,
        }
    }

    /// Sets its position.
    #[must_use]
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets its rotation.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets its scale, from one number or three.
    #[must_use]
    pub fn scale(self, scale: impl IntoScale) -> Self {
        Self { scale: scale.into_scale(), ..self }
    }

    /// Sets its name.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets its user data.
    #[must_use]
    pub fn user_data(self, user_data: u32) -> Self {
        Self { user_data, ..self }
    }

    /// Adds a node below it.
    #[must_use]
    pub fn child(mut self, child: Self) -> Self {
        self.children.push(child);
        self
    }

    /// The descriptor of every mesh at or below it, each placed as it is drawn, or `None` if none gives a shape.
    ///
    /// It is in this node's frame: the node's own position and rotation belong to the body, and so does its scale
    /// unless [`DescribeOptions::apply_object_scale`] is set. One mesh at the origin gives its own descriptor, and
    /// anything else a compound.
    pub fn describe(&self, options: &DescribeOptions) -> Result<Option<ShapeDesc>, ShapeError> {
        options.validate()?;
        let scale =
            if options.apply_object_scale { check::each("scale", self.scale, check::not_zero)? } else { Vec3::ONE };
        let mut parts = Vec::new();
        self.gather((Mat3::from_diagonal(scale), Vec3::ZERO), 0, options, &mut parts)?;
        Ok(options.whole(parts))
    }

    fn gather(
        &self,
        (linear, origin): (Mat3, Vec3),
        depth: usize,
        options: &DescribeOptions,
        parts: &mut Vec<ShapeDesc>,
    ) -> Result<(), ShapeError> {
        if depth > MAX_DEPTH {
            return Err(ShapeError::new(
                ShapeErrorKind::TooLarge,
                "",
                format!("nodes are nested more than {MAX_DEPTH} deep, the limit"),
            ));
        }
        if let Some(geometry) = &self.geometry
            && let Some((part, linear)) = fitted(geometry, linear, options).map_err(|error| error.within("geometry"))?
        {
            let part = ShapeDesc { name: self.name.clone(), user_data: self.user_data, ..part };
            parts.push(placed(part, check::invertible("scale", linear)?, origin));
        }
        for (index, child) in self.children.iter().enumerate() {
            let mut descend = || {
                let pose = Pose::new(
                    check::each("position", child.position, check::coordinate)?,
                    check::rotation("rotation", child.rotation)?,
                );
                let own = Transform::from(pose).basis
                    * Mat3::from_diagonal(check::each("scale", child.scale, check::not_zero)?);
                child.gather((linear * own, linear * pose.position + origin), depth + 1, options, parts)
            };
            descend().map_err(|error| error.within(format_args!("children[{index}]")))?;
        }
        Ok(())
    }
}

/// The part for some geometry under a linear map, and what is left of that map to apply to the part.
fn fitted(
    geometry: &Geometry,
    linear: Mat3,
    options: &DescribeOptions,
) -> Result<Option<(ShapeDesc, Mat3)>, ShapeError> {
    if !options.fits_after(linear) {
        return Ok(options.part(geometry)?.map(|part| (part, linear)));
    }
    let rotation = Stretch::of(linear).basis;
    Ok(Some((options.stretched_part(geometry, rotation.transpose() * linear)?, rotation)))
}

/// A part that has no rotation, under the map `x ↦ linear·x + origin`.
fn placed(mut part: ShapeDesc, linear: Mat3, origin: Vec3) -> ShapeDesc {
    part.position = linear * part.position + origin;
    let stretch = Stretch::of(linear);
    if stretch.sheared {
        return part.decorated(|child| ShapeForm::Scaled { child, scale: Vec3::ONE, matrix: Some(linear) });
    }
    let rotation = DQuat::from_mat3(&stretch.basis.as_dmat3()).to_array().map(|part| part as f32);
    part.rotation = math::normalize(Quat::from_array(rotation));
    let factors = stretch.factors.map(|factor| if (factor - 1.0).abs() < UNIT_SCALE { 1.0 } else { factor });
    let size = factors.abs();
    match &mut part.form {
        _ if factors == Vec3::ONE => {}
        ShapeForm::Box { size: own, .. } => *own *= size,
        ShapeForm::Sphere { radius } if stretch.is_even() => *radius *= size.x,
        ShapeForm::Capsule { radius, height } if stretch.is_even() => {
            (*radius, *height) = (*radius * size.x, *height * size.y)
        }
        ShapeForm::Cylinder { radius, height, .. } if stretch.keeps_round() => {
            (*radius, *height) = (*radius * size.x, *height * size.y)
        }
        _ => return part.scaled(factors),
    }
    part
}
