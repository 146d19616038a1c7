//! What the bodies of a set have in common, and making them from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone_geom::MassProperties;
use drystone_shapes::{DescribeOptions, Geometry, Shape, ShapeType};
use glam::Vec3;

use super::shorthand::{Shorthand, ShorthandFitter};
use super::{InstanceCollider, SetFrame};
use crate::body::{ParamsAndMass, setup_of};
use crate::collider::{ColliderRecord, Fit, Fitter, Library};
use crate::desc::check;
use crate::handle::Handle;
use crate::world::ShapeBudget;
use crate::{BodyDesc, BodyKind, ColliderDesc, Error, Wake, World};

/// What is worked out from the geometry, once for a whole set.
#[derive(Clone)]
pub(crate) struct Template {
    collider: InstanceCollider,
    /// The shape at a scale of 1, unless each index has its own.
    shape: Option<Shape>,
    pub(super) shorthand: Option<Arc<Shorthand>>,
    /// The geometry as a solid, if it is closed.
    solid: Option<MassProperties>,
}

/// What all the instances with one scale and one collider have in common.
struct Model {
    colliders: Vec<ColliderRecord>,
    weighing: Option<ParamsAndMass>,
}

/// Bodies that are checked and whose shapes are built, so that adding them cannot fail.
pub(super) struct Models {
    /// Its first collider is the instances' own.
    pub desc: BodyDesc,
    setup: Arc<BodyDesc>,
    list: Vec<Model>,
    has_warned: bool,
}

/// Finds or makes the model of each instance.
pub(super) struct ModelBuilder<'a> {
    pub models: Models,
    template: &'a Template,
    /// The models so far, by the bits of the scale and the addresses that tell first colliders apart.
    places: BTreeMap<([u32; 3], [usize; 2]), u32>,
    /// The last scale and its model, which the next instance is likely to share.
    last: Option<(Vec3, u32)>,
    fitter: Fitter,
    shorthand: Option<ShorthandFitter<'a>>,
    budget: Option<&'a mut ShapeBudget>,
}

impl Template {
    pub fn new(
        world: &mut World,
        geometry: &Geometry,
        collider: &InstanceCollider,
        body: &BodyDesc,
    ) -> Result<Self, Error> {
        let mut shape = None;
        if !matches!(collider, InstanceCollider::PerIndex(_)) {
            let mut describing = DescribeOptions::new().scenery(body.kind == BodyKind::Static);
            describing.shape_type = collider.fitted_type();
            let described = geometry.describe(&describing).map_err(|cause| Error::from(cause).within("geometry"))?;
            let described = described.ok_or_else(|| Error::invalid("geometry", "gives no shape"))?;
            shape = Some(world.sharing.shapes.get(&described)?);
        }
        // A box or a hull is the same whether it is fitted before or after a scale.
        let round = collider.fitted_type().filter(|fitted| !matches!(fitted, ShapeType::Box | ShapeType::Convex));
        Ok(Self {
            collider: collider.clone(),
            shape,
            shorthand: round.map(|shape_type| Arc::new(Shorthand { shape_type, geometry: geometry.clone() })),
            solid: geometry.mass_properties().filter(|solid| check::solid(solid).is_ok()),
        })
    }
}

impl<'a> ModelBuilder<'a> {
    pub fn new(
        world: &mut World,
        template: &'a Template,
        body: &BodyDesc,
        budget: Option<&'a mut ShapeBudget>,
    ) -> Result<Self, Error> {
        let mut desc = BodyDesc { shape: Some("".into()), ..body.clone() };
        desc.validate().map_err(|error| error.within("body"))?;
        desc.weighed_from = desc.weighed_from.or_else(|| template.solid.map(Box::new));
        let setup = world.sharing.bodies.share(setup_of(&desc)?);
        Ok(Self {
            models: Models { desc, setup, list: Vec::new(), has_warned: false },
            template,
            places: BTreeMap::new(),
            last: None,
            fitter: Fitter::default(),
            shorthand: template.shorthand.as_deref().map(ShorthandFitter::new),
            budget,
        })
    }

    /// The number of the model for an instance with this scale in the world.
    pub fn find(&mut self, world: &mut World, index: usize, scale: Vec3) -> Result<u32, Error> {
        let (fit, library) = (Fit::new(&self.models.desc, scale, &world.state.settings), Library::new());
        let own = match (&self.template.collider, self.last) {
            (InstanceCollider::PerIndex(collider), _) => {
                let collider = collider(index);
                let prepare = |()| world.prepare_collider(&collider, fit, &library, &mut self.fitter);
                Some(collider.validate().and_then(prepare).map_err(|error| error.within("collider"))?)
            }
            (_, Some((last, model))) if last == scale => return Ok(model),
            _ => None,
        };
        let identity = own.as_ref().map_or([0; 2], |own| [own.shape.address(), Arc::as_ptr(&own.setup).addr()]);
        let key = (scale.to_array().map(f32::to_bits), identity);
        let model = *self.places.get(&key).unwrap_or(&(self.models.list.len() as u32));
        if model as usize == self.models.list.len() {
            let shape = match &mut self.shorthand {
                Some(shorthand) => Some(shorthand.shape(scale, &mut world.sharing.shapes)?),
                None => self.template.shape.clone(),
            };
            let fitted = shape.map(ColliderDesc::new);
            let others = fitted.iter().chain(&self.models.desc.colliders);
            let others = others.map(|collider| world.prepare_collider(collider, fit, &library, &mut self.fitter));
            let colliders: Vec<_> = own.map(Ok).into_iter().chain(others).collect::<Result<_, _>>()?;
            if let Some(budget) = &mut self.budget {
                colliders.iter().try_for_each(|record| budget.spend(&record.fitted))?;
            }
            self.models.list.push(Model { colliders, weighing: None });
            self.places.insert(key, model);
        }
        self.last = Some((scale, model));
        Ok(model)
    }
}

impl Models {
    /// Adds a body of a model, and gives its slot.
    pub fn add_body(&mut self, world: &mut World, model: u32, place: SetFrame) -> u32 {
        let Model { colliders, weighing } = &mut self.list[model as usize];
        (self.desc.position, self.desc.rotation, self.desc.scale) = (place.position, place.rotation, place.scale);
        let mut colliders = colliders.iter().map(|record| {
            let warns = !record.fitted.warnings().is_empty() && !std::mem::replace(&mut self.has_warned, true);
            (record.clone(), warns)
        });
        world.insert_body(&self.desc, self.setup.clone(), &mut colliders, Wake::Touching, weighing).slot()
    }
}
