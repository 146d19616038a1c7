//! Making a set's bodies.

use std::sync::Arc;

use drystone_geom::cow_vec::CowVec;
use drystone_shapes::Geometry;

use super::frame::{Scales, is_hidden};
use super::template::{ModelBuilder, Template};
use super::{Instance, InstanceMatrix, InstanceOptions, InstanceSet, set_frame};
use crate::handle::Handle;
use crate::world::ShapeBudget;
use crate::{BodyDesc, BodyHandle, Error, InstancesHandle, World};

/// What a matrix with a scale of zero means.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ZeroScale {
    IsRefused,
    /// The instance is hidden, and gets no body.
    Hides,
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
        let matrices = &mut matrices.iter().map(M::to_columns);
        self.add_set(geometry, matrices, options, ZeroScale::IsRefused, None).map(|(set, _)| set)
    }

    /// It also gives the template of the bodies, if it made any, from which further ones can be made.
    pub(crate) fn add_set(
        &mut self,
        geometry: &Geometry,
        matrices: &mut dyn ExactSizeIterator<Item = [f32; 16]>,
        options: InstanceOptions,
        zero_scale: ZeroScale,
        budget: Option<&mut ShapeBudget>,
    ) -> Result<(InstancesHandle, Option<Template>), Error> {
        let frame = set_frame(options.world_matrix)?;
        let bounds = geometry.mesh().map_err(|cause| Error::from(cause).within("geometry"))?.bounds();
        let template = options.make_bodies.then(|| Template::new(self, geometry, &options.collider, &options.body));
        let template = template.transpose()?;
        let mut builder =
            template.as_ref().map(|template| ModelBuilder::new(self, template, &options.body, budget)).transpose()?;

        let (mut planned, mut scales) = (Vec::with_capacity(matrices.len()), Scales::new());
        for (index, columns) in matrices.enumerate() {
            let mut plan = || {
                if zero_scale == ZeroScale::Hides && is_hidden(&columns) {
                    return Ok((Instance::EMPTY, None));
                }
                let (scale, place) = frame.place(columns, &mut scales)?;
                let model = builder.as_mut().map(|builder| builder.find(self, index, place.scale)).transpose()?;
                Ok((Instance { scale, ..Instance::EMPTY }, model.map(|model| (model, place))))
            };
            planned.push(plan().map_err(|error: Error| error.within(format_args!("matrices[{index}]")))?);
        }

        let mut models = builder.map(|builder| builder.models);
        let handle = self.state.systems.instances.sets.insert(InstanceSet {
            frame,
            bounds: Arc::new(bounds),
            members: CowVec::default(),
            shorthand: template.as_ref().and_then(|template| template.shorthand.clone()),
        });
        self.reserve_for(models.iter().flat_map(|models| std::iter::repeat_n(&models.desc, planned.len())));
        let mut members = CowVec::default();
        for ((mut member, body), index) in planned.into_iter().zip(0..) {
            if let Some((models, (model, place))) = models.as_mut().zip(body) {
                let slot = *member.body.insert(models.add_body(self, model, place));
                self.state.systems.instances.places.set(slot as usize, Some([handle.slot(), index]));
            }
            members.push(member);
        }
        self.state.systems.instances.sets[handle.slot()].members = members;
        self.scratch.instances.start(handle.slot(), &self.state.systems.instances.sets[handle.slot()]);
        Ok((handle, template))
    }

    /// Adds a body that you have described, where an instance is drawn, and [binds](Self::bind_instance) the instance to
    /// it. The instance must have no body.
    ///
    /// `matrix` is the instance's, in the set's frame. It gives the body its position and rotation in place of the
    /// descriptor's, and the instance's scale in the world multiplies the descriptor's. So describe the colliders in the
    /// geometry's own space.
    ///
    /// ```
    /// use drystone::glam::Mat4;
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// let matrices = [Mat4::IDENTITY, Mat4::from_translation(Vec3::new(4.0, 1.0, 0.0))];
    /// let set = world.add_instances(&Geometry::sphere(0.5), &matrices, InstanceOptions::default().make_bodies(false))?;
    /// let ball = world.add_instance_body(set, 1, matrices[1], BodyDesc::dynamic(Shape::sphere(0.4)?).mass(2.0))?;
    /// assert_eq!(world.body(ball)?.position(), Vec3::new(4.0, 1.0, 0.0));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn add_instance_body(
        &mut self,
        set: InstancesHandle,
        index: usize,
        matrix: impl InstanceMatrix,
        body: BodyDesc,
    ) -> Result<BodyHandle, Error> {
        let instances = &self.state.systems.instances;
        let slot = instances.find(set)?;
        instances.free_member(set, index)?;
        let placed = instances.sets[slot].frame.place(matrix.to_columns(), &mut Scales::new());
        let (own_scale, place) = placed.map_err(|error| error.within("matrix"))?;
        let (position, rotation, scale) = (place.position, place.rotation, place.scale * body.scale);
        let body = self.add_body(BodyDesc { position, rotation, scale, ..body })?;
        self.state.systems.instances.sets[slot].members[index].scale = own_scale;
        self.bind_instance(set, index, body).map(|()| body)
    }
}
