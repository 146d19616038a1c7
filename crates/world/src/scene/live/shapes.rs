//! From a node's collider or geometry to a shape with its scale baked in.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone_geom::Moments;
use glam::{DVec3, Mat3};

use crate::scene::Node;
use crate::scene::context::Source;
use crate::scene::frame::deform_alike;
use crate::{DescribeOptions, Error, MassProperties, Shape, ShapeCache, ShapeDesc, ShapeSource};

/// All that a node's shape depends on.
#[derive(Clone)]
pub(super) struct Recipe {
    pub(super) revision: u64,
    /// How its geometry is described, or `None` if the shape is its collider's.
    pub(super) options: Option<DescribeOptions>,
    pub(super) deformation: Mat3,
    /// Whether the geometry's own mass is needed too.
    pub(super) is_weighed: bool,
}

impl Recipe {
    pub(super) fn source(&self) -> Source {
        if self.options.is_some() { Source::Geometry } else { Source::Collider }
    }

    fn has_same_shape(&self, other: &Self) -> bool {
        self.revision == other.revision
            && self.options == other.options
            && deform_alike(&self.deformation, &other.deformation)
    }
}

#[derive(Clone)]
pub(super) struct Built {
    recipe: Recipe,
    /// `None` for geometry that the settings skip.
    pub(super) shape: Option<Shape>,
    /// The geometry as a solid of density 1, where the shape is only a rough fit to it.
    pub(super) drawn: Option<MassProperties>,
}

impl Built {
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
    drawn: Option<Option<MassProperties>>,
}

impl Unscaled {
    fn serves(&self, node: &Node, recipe: &Recipe) -> bool {
        self.options == recipe.options
            && match recipe.source() {
                Source::Geometry => self.node.geometry == node.geometry,
                Source::Collider => self.node.has_collider_shape_of(node),
            }
    }
}

/// Builds the shapes of one edit. Props repeat, and this spares describing and hashing a large mesh for each of them.
#[derive(Default)]
pub(super) struct Builder {
    /// The most recently used first.
    recent: Vec<Unscaled>,
    /// A shape and what became of it, by its address and the deformation.
    deformed: BTreeMap<(usize, [u32; 9]), [Shape; 2]>,
}

impl Builder {
    const REMEMBERED: usize = 32;

    /// `old` is what the node has now. It is kept if nothing that it depends on has changed.
    pub(super) fn build(
        &mut self,
        node: &Arc<Node>,
        recipe: Recipe,
        old: Option<&Built>,
        cache: &mut ShapeCache,
    ) -> Result<Built, Error> {
        let old = old.filter(|old| old.recipe.has_same_shape(&recipe));
        if let Some(old) = old.filter(|old| old.recipe.is_weighed == recipe.is_weighed) {
            return Ok(old.clone());
        }
        self.put_first(node, &recipe, cache)?;
        let unscaled = &mut self.recent[0];
        let Some(base) = &unscaled.shape else { return Ok(Built { recipe, shape: None, drawn: None }) };
        let shape = match old.and_then(|old| old.shape.clone()) {
            Some(shape) => shape,
            None if deform_alike(&recipe.deformation, &Mat3::IDENTITY) => base.clone(),
            None => {
                let key = (base.address(), recipe.deformation.to_cols_array().map(f32::to_bits));
                let known = self.deformed.get(&key).map(|[_, deformed]| deformed.clone());
                let shape = known.map_or_else(|| base.deformed(recipe.deformation), Ok)?;
                self.deformed.entry(key).or_insert([base.clone(), shape])[1].clone()
            }
        };
        let geometry = node.geometry.as_ref().filter(|_| recipe.is_weighed);
        let drawn = geometry.and_then(|geometry| *unscaled.drawn.get_or_insert_with(|| geometry.mass_properties()));
        let drawn = drawn.map(|solid| Moments::from(solid).mapped(recipe.deformation.as_dmat3(), DVec3::ZERO).into());
        let drawn = drawn.filter(|drawn| !shape.has_volume() || !weigh_alike(drawn, &shape.mass_properties()));
        Ok(Built { recipe, shape: Some(shape), drawn })
    }

    /// Finds or makes a node's unscaled shape, and puts it first among the recent ones.
    fn put_first(&mut self, node: &Arc<Node>, recipe: &Recipe, cache: &mut ShapeCache) -> Result<(), Error> {
        if let Some(place) = self.recent.iter().position(|known| known.serves(node, recipe)) {
            self.recent[..=place].rotate_right(1);
            return Ok(());
        }
        let shape = match (&recipe.options, &node.geometry, node.collider_shape()) {
            (Some(options), Some(geometry), _) => {
                geometry.describe(options)?.map(|desc| cache.get(&desc)).transpose()?
            }
            (.., Some(ShapeSource::Built(shape))) => Some(shape.clone()),
            (.., Some(ShapeSource::Described(desc))) => Some(cache.get(desc)?),
            _ => Some(cache.get(&unit_box())?),
        };
        self.recent.truncate(Self::REMEMBERED - 1);
        let (node, options) = (node.clone(), recipe.options.clone());
        self.recent.insert(0, Unscaled { node, options, shape, drawn: None });
        Ok(())
    }
}

/// What stands in for a collider or a body that has no shape.
pub(super) fn unit_box() -> ShapeDesc {
    ShapeDesc::cuboid([1.0; 3])
}

fn weigh_alike(first: &MassProperties, second: &MassProperties) -> bool {
    const SHARE: f32 = 1e-5;
    let moment = first.inertia.abs().to_cols_array().into_iter().sum::<f32>();
    (first.mass - second.mass).abs() <= SHARE * first.mass
        && first.inertia.abs_diff_eq(second.inertia, SHARE * moment)
        && first.center.abs_diff_eq(second.center, SHARE * (moment / first.mass).sqrt())
}
