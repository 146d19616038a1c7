//! Making a set's bodies.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone_geom::cow_vec::CowVec;
use drystone_shapes::{DescribeOptions, Geometry};
use glam::Vec3;

use super::frame::Scales;
use super::options::widened;
use super::{Instance, InstanceCollider, InstanceMatrix, InstanceOptions, InstanceSet, SetFrame, set_frame};
use crate::body::{ParamsAndMass, setup_of};
use crate::collider::{ColliderRecord, Fit, Fitter, Library};
use crate::desc::check;
use crate::handle::Handle;
use crate::{BodyDesc, BodyKind, ColliderDesc, Error, InstancesHandle, Wake, World};

/// What all the instances with one scale and one collider have in common.
struct Model {
    colliders: Vec<ColliderRecord>,
    weighing: Option<ParamsAndMass>,
}

/// The models so far, by the bits of the scale and the addresses that tell first colliders apart.
#[derive(Default)]
struct Models {
    list: Vec<Model>,
    places: BTreeMap<([u32; 3], [usize; 2]), usize>,
    fitter: Fitter,
}

impl World {
    /// Makes one body for each matrix, in their order, or none if a matrix or an option is refused.
    ///
    /// Each is weighed from the geometry itself at its own scale, or from its colliders if the geometry is not closed.
    /// Instances of equal scale share one shape and one weighing.
    ///
    /// ```
    /// use drystone::glam::Mat4;
    /// use drystone::prelude::*;
    /// use drystone::Geometry;
    ///
    /// let mut world = World::new();
    /// let mut matrices: Vec<_> = (0..100).map(|at| Mat4::from_translation(Vec3::X * at as f32)).collect();
    /// let bricks = world.add_instances(&Geometry::cuboid([0.2, 0.1, 0.1]), &matrices, InstanceOptions::default())?;
    /// world.update(0.05)?;
    /// let changes = world.sync_instances(bricks, &mut matrices)?;
    /// assert_eq!(changes.ranges, [0..100]);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn add_instances<M: InstanceMatrix>(
        &mut self,
        geometry: &Geometry,
        matrices: &[M],
        options: InstanceOptions,
    ) -> Result<InstancesHandle, Error> {
        self.add_set(geometry, &mut matrices.iter().map(M::to_columns), options)
    }

    fn add_set(
        &mut self,
        geometry: &Geometry,
        matrices: &mut dyn ExactSizeIterator<Item = [f32; 16]>,
        options: InstanceOptions,
    ) -> Result<InstancesHandle, Error> {
        let frame = set_frame(options.world_matrix)?;
        let bounds = geometry.mesh().map_err(|cause| Error::from(cause).within("geometry"))?.bounds();
        let mut desc = options.make_bodies.then(|| self.template(geometry, &options)).transpose()?;

        let (mut models, mut scales) = (Models::default(), Scales::new());
        let mut planned = Vec::with_capacity(matrices.len());
        let (is_uniform, mut last) = (!matches!(options.collider, InstanceCollider::PerIndex(_)), None);
        for (index, columns) in matrices.enumerate() {
            let mut plan = || {
                let own = SetFrame::new(widened(columns))?;
                let mut place = frame.to_world(own);
                check::position("position", place.position)?;
                place.scale = scales.settle(check::scale("scale", place.scale)?);
                let model = match (&desc, last) {
                    (None, _) => 0,
                    (_, Some((scale, model))) if is_uniform && scale == place.scale => model,
                    (Some(desc), _) => {
                        self.find_model(&mut models, desc, &options.collider, index, place.scale)? as u32
                    }
                };
                last = Some((place.scale, model));
                Ok((own.scale, model, place))
            };
            planned.push(plan().map_err(|error: Error| error.within(format_args!("matrices[{index}]")))?);
        }

        let setup = self.sharing.bodies.share(setup_of(desc.as_ref().unwrap_or(&BodyDesc::default()))?);
        let handle = self.state.systems.instances.sets.insert(InstanceSet {
            frame,
            bounds: Arc::new(bounds),
            members: CowVec::default(),
        });
        self.reserve_for(desc.iter().flat_map(|desc| std::iter::repeat_n(desc, planned.len())));
        let (mut members, mut has_warned) = (CowVec::default(), false);
        for ((scale, model, place), index) in planned.into_iter().zip(0..) {
            let mut body = None;
            if let Some(desc) = &mut desc {
                let Model { colliders, weighing } = &mut models.list[model as usize];
                (desc.position, desc.rotation, desc.scale) = (place.position, place.rotation, place.scale);
                let mut colliders = colliders.iter().map(|record| {
                    let warns = !record.fitted.warnings().is_empty() && !std::mem::replace(&mut has_warned, true);
                    (record.clone(), warns)
                });
                let slot = self.insert_body(desc, setup.clone(), &mut colliders, Wake::Touching, weighing).slot();
                self.state.systems.instances.places.set(slot as usize, Some([handle.slot(), index]));
                body = Some(slot);
            }
            members.push(Instance { body, scale, is_bound: false });
        }
        self.state.systems.instances.sets[handle.slot()].members = members;
        self.scratch.instances.start(handle.slot(), &self.state.systems.instances.sets[handle.slot()]);
        Ok(handle)
    }

    /// The descriptor that all the bodies share. Its first collider is the instances' own.
    fn template(&mut self, geometry: &Geometry, options: &InstanceOptions) -> Result<BodyDesc, Error> {
        let mut desc = BodyDesc { shape: Some("".into()), ..options.body.clone() };
        desc.validate().map_err(|error| error.within("body"))?;
        if desc.weighed_from.is_none() {
            desc.weighed_from = geometry.mass_properties().filter(|solid| check::solid(solid).is_ok()).map(Box::new);
        }
        if !matches!(options.collider, InstanceCollider::PerIndex(_)) {
            let mut describing = DescribeOptions::new().scenery(desc.kind == BodyKind::Static);
            describing.shape_type = options.collider.fitted_type();
            let described = geometry.describe(&describing).map_err(|cause| Error::from(cause).within("geometry"))?;
            let described = described.ok_or_else(|| Error::invalid("geometry", "gives no shape"))?;
            desc.shape = Some(self.sharing.shapes.get(&described)?.into());
        }
        Ok(desc)
    }

    fn find_model(
        &mut self,
        models: &mut Models,
        desc: &BodyDesc,
        collider: &InstanceCollider,
        index: usize,
        scale: Vec3,
    ) -> Result<usize, Error> {
        let (fit, library) = (Fit::new(desc, scale, &self.state.settings), Library::new());
        let mut prepare = |collider: &ColliderDesc| self.prepare_collider(collider, fit, &library, &mut models.fitter);
        let own = match collider {
            InstanceCollider::PerIndex(collider) => {
                let collider = collider(index);
                Some(collider.validate().and_then(|()| prepare(&collider)).map_err(|error| error.within("collider"))?)
            }
            _ => None,
        };
        let identity = own.as_ref().map_or([0; 2], |own| [own.shape.address(), Arc::as_ptr(&own.setup).addr()]);
        let key = (scale.to_array().map(f32::to_bits), identity);
        if let Some(&known) = models.places.get(&key) {
            return Ok(known);
        }
        let fitted = desc.shape.iter().filter(|_| own.is_none()).map(|shape| ColliderDesc::new(shape.clone()));
        let others: Vec<_> = fitted.chain(desc.colliders.iter().cloned()).collect();
        let colliders = own.map(Ok).into_iter().chain(others.iter().map(prepare)).collect::<Result<_, _>>()?;
        models.places.insert(key, models.list.len());
        models.list.push(Model { colliders, weighing: None });
        Ok(models.list.len() - 1)
    }
}
