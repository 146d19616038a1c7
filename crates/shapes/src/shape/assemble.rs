//! Puts a [`Shape`] together from a descriptor.

use std::sync::Arc;

use drystone_geom::Transform;

use super::children::ChildList;
use super::terrain::Terrain;
use super::{Editable, PartStorage, Shape, ShapeData};
use crate::build::{HullCache, Placement, ShapeBuilder};
use crate::compound::{Compound, Leaf};
use crate::{DynamicMeshStrategy, ShapeDesc, ShapeError, ShapeForm, check};

impl ShapeDesc {
    /// Checks the descriptor and builds its shape. An error names the field, its value and the path to it.
    pub fn build(&self) -> Result<Shape, ShapeError> {
        assemble(self.clone(), ShapeBuilder::new(None, HullCache::default()))
    }
}

impl Shape {
    /// Builds a descriptor that shares this shape's arrays.
    pub(super) fn rebuilt(&self, desc: ShapeDesc, strategy: Option<DynamicMeshStrategy>) -> Result<Self, ShapeError> {
        assemble(desc, ShapeBuilder::new(strategy, self.0.hulls.clone()))
    }
}

impl TryFrom<&ShapeDesc> for Shape {
    type Error = ShapeError;

    fn try_from(desc: &ShapeDesc) -> Result<Self, ShapeError> {
        desc.build()
    }
}

impl TryFrom<ShapeDesc> for Shape {
    type Error = ShapeError;

    fn try_from(desc: ShapeDesc) -> Result<Self, ShapeError> {
        desc.build()
    }
}

pub(crate) fn assemble(mut base_desc: ShapeDesc, mut builder: ShapeBuilder) -> Result<Shape, ShapeError> {
    check::count(&base_desc, 0, ShapeDesc::MAX_CHILDREN + ShapeDesc::MAX_NESTING + 1)?;
    let mut editable = Editable::No;
    if let ShapeForm::MutableCompound { .. } = core(&base_desc).form {
        editable = Editable::Children(Box::new(children_of(&base_desc, &Placement::ROOT, 1, &mut builder)?));
        base_desc = with_core(&base_desc, ShapeForm::MutableCompound { children: Arc::default() });
    } else {
        builder.add(&base_desc, &Placement::ROOT)?;
        if let (ShapeForm::Heightfield(field), [part]) = (&core(&base_desc).form, &builder.parts[..])
            && matches!(part.leaf, Leaf::Heightfield(_))
        {
            let (terrain, form) = Terrain::new(field);
            (editable, base_desc) = (Editable::Terrain(terrain), with_core(&base_desc, form));
        }
    }
    let ShapeBuilder { strategy, hulls, parts, warnings, .. } = builder;
    let parts = match (&editable, &parts[..]) {
        (Editable::Children(children), _) => PartStorage::Many(children.compound()),
        (_, [part]) if part.transform == Transform::IDENTITY => PartStorage::Single(part.clone()),
        _ => PartStorage::Many(Compound::new(parts)),
    };
    let totals = parts.totals();
    let (mass, (dynamic, key, skins)) = (editable.mass(&totals), Default::default());
    Ok(Shape(Arc::new(ShapeData {
        parts,
        totals,
        mass,
        base_desc,
        editable,
        warnings,
        strategy,
        hulls,
        dynamic,
        key,
        skins,
    })))
}

/// Builds the mutable compound that lies under some decorators. Its children lie `depth` deep.
fn children_of(
    desc: &ShapeDesc,
    place: &Placement,
    depth: usize,
    builder: &mut ShapeBuilder,
) -> Result<ChildList, ShapeError> {
    builder.inside(desc, place, |builder, place| match decorated(desc) {
        Some(child) => builder.under("child", |builder| children_of(child, place, depth + 1, builder)),
        None => ChildList::new(desc.form.children(), *place, depth, builder),
    })
}

fn decorated(desc: &ShapeDesc) -> Option<&ShapeDesc> {
    match &desc.form {
        ShapeForm::Scaled { child, .. } | ShapeForm::OffsetCenterOfMass { child, .. } => Some(child),
        _ => None,
    }
}

/// What lies under a descriptor's decorators.
pub(super) fn core(desc: &ShapeDesc) -> &ShapeDesc {
    decorated(desc).map_or(desc, core)
}

/// A descriptor with another form under its decorators.
pub(super) fn with_core(desc: &ShapeDesc, form: ShapeForm) -> ShapeDesc {
    let mut desc = desc.clone();
    match &mut desc.form {
        ShapeForm::Scaled { child, .. } | ShapeForm::OffsetCenterOfMass { child, .. } => {
            *child = Arc::new(with_core(child, form))
        }
        core => *core = form,
    }
    desc
}
