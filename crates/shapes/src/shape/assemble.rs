//! Puts a [`Shape`] together from a descriptor.

use std::sync::Arc;

use drystone_geom::Transform;

use super::children::Children;
use super::terrain::Terrain;
use super::{Built, Editable, Parts, Shape};
use crate::build::{Builder, Hulls, Placement};
use crate::compound::{Compound, Leaf};
use crate::{DynamicMeshStrategy, ShapeDesc, ShapeError, ShapeForm, check};

impl ShapeDesc {
    /// Checks the descriptor and builds its shape. An error names the field, its value and the path to it.
    pub fn build(&self) -> Result<Shape, ShapeError> {
        assemble(self.clone(), Builder::new(None, Hulls::default()))
    }
}

impl Shape {
    /// Builds a descriptor that shares this shape's arrays.
    pub(super) fn rebuilt(&self, desc: ShapeDesc, strategy: Option<DynamicMeshStrategy>) -> Result<Self, ShapeError> {
        assemble(desc, Builder::new(strategy, self.0.hulls.clone()))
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

fn assemble(mut shell: ShapeDesc, mut builder: Builder) -> Result<Shape, ShapeError> {
    check::count(&shell, 0, ShapeDesc::MAX_CHILDREN + ShapeDesc::MAX_NESTING + 1)?;
    let mut editable = Editable::No;
    if let ShapeForm::MutableCompound { .. } = core(&shell).form {
        editable = Editable::Children(Box::new(children_of(&shell, &Placement::ROOT, 1, &mut builder)?));
        shell = with_core(&shell, ShapeForm::MutableCompound { children: Arc::default() });
    } else {
        builder.add(&shell, &Placement::ROOT)?;
        if let (ShapeForm::Heightfield(field), [part]) = (&core(&shell).form, &builder.parts[..])
            && matches!(part.leaf, Leaf::Heightfield(_))
        {
            let (terrain, form) = Terrain::new(field);
            (editable, shell) = (Editable::Terrain(terrain), with_core(&shell, form));
        }
    }
    let Builder { strategy, hulls, parts, warnings, .. } = builder;
    let parts = match (&editable, &parts[..]) {
        (Editable::Children(children), _) => Parts::Many(children.compound()),
        (_, [part]) if part.transform == Transform::IDENTITY => Parts::Single(part.clone()),
        _ => Parts::Many(Compound::new(parts)),
    };
    let totals = parts.totals();
    let (mass, dynamic) = (editable.mass(&totals), Default::default());
    Ok(Shape(Arc::new(Built { parts, totals, mass, shell, editable, warnings, strategy, hulls, dynamic })))
}

/// Builds the mutable compound that lies under some decorators. Its children lie `depth` deep.
fn children_of(
    desc: &ShapeDesc,
    place: &Placement,
    depth: usize,
    builder: &mut Builder,
) -> Result<Children, ShapeError> {
    builder.inside(desc, place, |builder, place| match decorated(desc) {
        Some(child) => builder.under("child", |builder| children_of(child, place, depth + 1, builder)),
        None => Children::new(desc.form.children(), *place, depth, builder),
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
