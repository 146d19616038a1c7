//! From a node's collider or geometry to a shape with its scale baked in.

use std::sync::Arc;

use drystone_geom::Moments;
use glam::{DVec3, Mat3};

use crate::scene::Node;
use crate::scene::context::Source;
use crate::scene::frame::deformations_match;
use crate::{DescribeOptions, Error, MassProperties, Shape, ShapeCache, ShapeDesc, ShapeSource};

/// All that a node's shape depends on.
#[derive(Clone)]
pub(super) struct ShapeInputs {
    pub(super) revision: u64,
    /// How its geometry is described, or `None` if the shape is its collider's.
    pub(super) options: Option<DescribeOptions>,
    pub(super) deformation: Mat3,
    /// Whether the geometry's own mass is needed too.
    pub(super) needs_geometry_mass: bool,
}

impl ShapeInputs {
    pub(super) fn source(&self) -> Source {
        if self.options.is_some() { Source::Geometry } else { Source::Collider }
    }

    fn has_same_shape(&self, other: &Self) -> bool {
        self.revision == other.revision
            && self.options == other.options
            && deformations_match(&self.deformation, &other.deformation)
    }
}

#[derive(Clone)]
pub(super) struct BuiltShape {
    inputs: ShapeInputs,
    /// `None` for geometry that the settings skip.
    pub(super) shape: Option<Shape>,
    /// The geometry as a solid of density 1, where the shape is only a rough fit to it.
    pub(super) geometry_mass: Option<MassProperties>,
}

impl BuiltShape {
    pub(super) fn is_same_shape(&self, other: &Self) -> bool {
        match (&self.shape, &other.shape) {
            (Some(one), Some(other)) => one.ptr_eq(other),
            (one, other) => one.is_none() && other.is_none(),
        }
    }
}

/// A shape before any scale, and what has been made of it.
struct Unscaled {
    node: Arc<Node>,
    options: Option<DescribeOptions>,
    shape: Option<Shape>,
    geometry_mass: Option<Option<MassProperties>>,
}

impl Unscaled {
    fn matches(&self, node: &Node, inputs: &ShapeInputs) -> bool {
        self.options == inputs.options
            && match inputs.source() {
                Source::Geometry => self.node.geometry == node.geometry,
                Source::Collider => self.node.has_collider_shape_of(node),
            }
    }
}

/// Builds the shapes of one edit. Props repeat, and this spares describing and hashing a large mesh for each of them.
#[derive(Default)]
pub(super) struct ShapeBuilder {
    /// The most recently used first.
    recent: Vec<Unscaled>,
}

impl ShapeBuilder {
    const MAX_RECENT: usize = 32;

    /// `old` is what the node has now. It is kept if nothing that it depends on has changed.
    pub(super) fn build(
        &mut self,
        node: &Arc<Node>,
        inputs: ShapeInputs,
        old: Option<&BuiltShape>,
        cache: &mut ShapeCache,
    ) -> Result<BuiltShape, Error> {
        let old = old.filter(|old| old.inputs.has_same_shape(&inputs));
        if let Some(old) = old.filter(|old| old.inputs.needs_geometry_mass == inputs.needs_geometry_mass) {
            return Ok(old.clone());
        }
        self.move_to_front(node, &inputs, cache)?;
        let unscaled = &mut self.recent[0];
        let Some(base) = &unscaled.shape else { return Ok(BuiltShape { inputs, shape: None, geometry_mass: None }) };
        let fitted_after = inputs.options.as_ref().filter(|options| options.fits_after(inputs.deformation));
        let shape = match (old.and_then(|old| old.shape.clone()), fitted_after.zip(node.geometry.as_ref())) {
            (Some(shape), _) => shape,
            _ if deformations_match(&inputs.deformation, &Mat3::IDENTITY) => base.clone(),
            (_, Some((options, geometry))) => cache.get(&geometry.describe_stretched(options, inputs.deformation)?)?,
            _ => cache.deformed(base, inputs.deformation)?,
        };
        let geometry = node.geometry.as_ref().filter(|_| inputs.needs_geometry_mass);
        let geometry_mass =
            geometry.and_then(|geometry| *unscaled.geometry_mass.get_or_insert_with(|| geometry.mass_properties()));
        let geometry_mass =
            geometry_mass.map(|solid| Moments::from(solid).mapped(inputs.deformation.as_dmat3(), DVec3::ZERO).into());
        let geometry_mass = geometry_mass
            .filter(|geometry_mass| !shape.has_volume() || !masses_match(geometry_mass, &shape.mass_properties()));
        Ok(BuiltShape { inputs, shape: Some(shape), geometry_mass })
    }

    /// Finds or makes a node's unscaled shape, and puts it first among the recent ones.
    fn move_to_front(&mut self, node: &Arc<Node>, inputs: &ShapeInputs, cache: &mut ShapeCache) -> Result<(), Error> {
        if let Some(place) = self.recent.iter().position(|known| known.matches(node, inputs)) {
            self.recent[..=place].rotate_right(1);
            return Ok(());
        }
        let shape = match (&inputs.options, &node.geometry, node.collider_shape()) {
            (Some(options), Some(geometry), _) => {
                geometry.describe(options)?.map(|desc| cache.get(&desc)).transpose()?
            }
            (.., Some(ShapeSource::Built(shape))) => Some(shape.clone()),
            (.., Some(ShapeSource::Described(desc))) => Some(cache.get(desc)?),
            _ => Some(cache.get(&unit_box())?),
        };
        self.recent.truncate(Self::MAX_RECENT - 1);
        let (node, options) = (node.clone(), inputs.options.clone());
        self.recent.insert(0, Unscaled { node, options, shape, geometry_mass: None });
        Ok(())
    }
}

/// What stands in for a collider or a body that has no shape.
pub(super) fn unit_box() -> ShapeDesc {
    ShapeDesc::cuboid([1.0; 3])
}

fn masses_match(first: &MassProperties, second: &MassProperties) -> bool {
    const TOLERANCE: f32 = 1e-5;
    let moment = first.inertia.abs().to_cols_array().into_iter().sum::<f32>();
    (first.mass - second.mass).abs() <= TOLERANCE * first.mass
        && first.inertia.abs_diff_eq(second.inertia, TOLERANCE * moment)
        && first.center.abs_diff_eq(second.center, TOLERANCE * (moment / first.mass).sqrt())
}
