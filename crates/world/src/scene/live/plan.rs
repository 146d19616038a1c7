//! What each node should have in the world. Whatever the world could refuse is found out here.

use glam::{DVec3, Mat3};

use super::Live;
use super::characters::CharacterPlan;
use super::instances::{SetPlan, plan_set};
use super::shapes::{BuiltShape, ShapeBuilder, ShapeInputs};
use crate::desc::check;
use crate::scene::context::{Context, Source};
use crate::scene::frame::Frame;
use crate::scene::{Graph, Node, NodeId, RigidBody};
use crate::{BodyDesc, BodyKind, ColliderDesc, DescribeOptions, DynamicMeshStrategy, Error, Pose, ShapeDesc};

pub(super) struct NodePlan {
    pub(super) id: NodeId,
    pub(super) body: Option<BodyPlan>,
    pub(super) collider: Option<ColliderPlan>,
    pub(super) child: Option<ChildPlan>,
    pub(super) set: Option<SetPlan>,
    pub(super) character: Option<CharacterPlan>,
    pub(super) outer: Option<EnclosingBody>,
    pub(super) is_empty_collider: bool,
}

/// For a node with bodies of its own, the nearest rigid body or character above it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct EnclosingBody {
    pub(super) node: NodeId,
    /// The depth in the tree of the inner node.
    pub(super) depth: u32,
}

#[derive(Clone)]
pub(super) struct BodyPlan {
    /// The body without its colliders.
    pub(super) desc: BodyDesc,
    /// The node's scale, for the box that stands in when nothing is solid.
    pub(super) deformation: Mat3,
}

#[derive(Clone)]
pub(super) struct ColliderPlan {
    pub(super) body: NodeId,
    /// `None` for geometry that the settings skip.
    pub(super) desc: Option<ColliderDesc>,
    /// `None` for a mutable compound, whose children have the shapes.
    pub(super) built: Option<BuiltShape>,
    /// What the body does with meshes, if it is dynamic.
    pub(super) strategy: Option<DynamicMeshStrategy>,
    pub(super) reported_as: Option<NodeId>,
}

/// A child of a mutable compound.
#[derive(Clone)]
pub(super) struct ChildPlan {
    pub(super) compound: NodeId,
    pub(super) pose: Pose,
    pub(super) built: BuiltShape,
}

impl Live {
    pub(super) fn plan(&mut self, graph: &mut Graph, id: NodeId, shapes: &mut ShapeBuilder) -> Result<NodePlan, Error> {
        let mut plan = NodePlan {
            id,
            body: None,
            collider: None,
            child: None,
            set: None,
            character: None,
            outer: None,
            is_empty_collider: false,
        };
        let Some(context) = graph.tree.contains(id).then(|| graph.context(id)).filter(|found| !found.is_excluded)
        else {
            return Ok(plan);
        };
        if let Some(source) = context.source {
            self.plan_shape(graph, &context, source, shapes, &mut plan)?;
        }
        let node = &graph.tree[id].node.clone();
        plan.set = plan_set(graph, id, &context);
        let is_scenery = context.is_scenery() && plan.collider.as_ref().is_some_and(|collider| collider.desc.is_some());
        if node.rigid_body.is_some() || is_scenery {
            plan.body = Some(plan_body(graph, node, &context.world)?);
        }
        let character = node.active_character().map(|desc| self.plan_character(id, desc, &context.world));
        plan.character = character.transpose().map_err(|error| error.within("character"))?;
        if node.rigid_body.is_some() || plan.set.is_some() || plan.character.is_some() {
            let parent = graph.tree[id].place.parent;
            let above = parent.map(|parent| graph.context(parent));
            let outer = above.and_then(|above| above.body.map(|body| body.node).or(above.character));
            plan.outer = outer.map(|node| EnclosingBody { node, depth: context.depth });
        }
        Ok(plan)
    }

    fn plan_shape(
        &mut self,
        graph: &Graph,
        context: &Context,
        source: Source,
        shapes: &mut ShapeBuilder,
        plan: &mut NodePlan,
    ) -> Result<(), Error> {
        let (id, slot) = (plan.id, &graph.tree[plan.id]);
        let owner = context.body.map(|body| &*graph.tree[body.node].node);
        let collider = slot.node.collider.as_ref();
        let is_mutable = collider.is_some_and(|collider| collider.mutable);
        let in_body = context.body.map_or(context.world.scale_only(), |body| body.frame);
        let compound = context.compound.filter(|_| context.is_compound_child || is_mutable);
        let frame = compound.map_or(in_body, |compound| compound.frame);
        let dynamic = owner.filter(|owner| owner.body_kind() == Some(BodyKind::Dynamic));
        let strategy = dynamic.and_then(|owner| Some(strategy(graph, owner.rigid_body.as_ref()?)));

        let has_shape = slot.node.collider_shape().is_some();
        let takes_geometry = slot.node.geometry.is_some() && graph.settings.geometry_is_solid();
        // A mutable collider with no shape of its own gathers its node's geometry, and may be empty.
        let source = if is_mutable && !has_shape { takes_geometry.then_some(Source::Geometry) } else { Some(source) };
        plan.is_empty_collider = source == Some(Source::Collider) && !has_shape;
        let field = if source == Some(Source::Geometry) { "geometry" } else { "collider.shape" };
        let mut build = |source| {
            let inputs = ShapeInputs {
                revision: slot.shape_revision,
                options: (source == Source::Geometry).then(|| describe_options(graph, owner)),
                deformation: frame.deformation(),
                needs_geometry_mass: source == Source::Geometry && strategy.is_some() && compound.is_none(),
            };
            let old = self.children.get(id).map(|child| &child.plan.built);
            let old = old.or(self.colliders.get(id).and_then(|collider| collider.plan.built.as_ref()));
            let built = shapes.build(&slot.node, inputs, old, &mut self.cache)?;
            if let Some((shape, strategy)) = built.shape.as_ref().zip(strategy) {
                shape.for_dynamic_body(strategy)?;
            }
            if let Some((budget, shape)) = self.budget.as_mut().zip(built.shape.as_ref()) {
                budget.spend(shape)?;
            }
            Ok::<_, Error>(built)
        };
        let mut built = source.map(&mut build).transpose().map_err(|error| error.within(field))?;

        if let Some(compound) = compound {
            let pose = frame.pose();
            let is_near = pose.position.abs().max_element() <= ShapeDesc::MAX_SIZE;
            check::require("position", pose.position, is_near, "within 1e7 of its mutable collider")?;
            let built = built.take().filter(|built| built.shape.is_some());
            plan.child = built.map(|built| ChildPlan { compound: compound.node, pose, built });
            if !is_mutable {
                return Ok(());
            }
        }
        let shape = match &built {
            Some(built) => built.shape.clone(),
            None => Some(self.cache.get(&ShapeDesc::mutable_compound([]))?),
        };
        let describe = |shape| {
            let Pose { position, rotation } = in_body.pose();
            let mut desc =
                ColliderDesc { name: slot.node.name.clone(), position, rotation, ..ColliderDesc::new(shape) };
            collider.inspect(|collider| collider.apply_to(&mut desc));
            desc.surface_velocity = desc.surface_velocity.map(|velocity| in_body.mirrored_velocity(velocity));
            desc.validate().map(|()| desc)
        };
        plan.collider = Some(ColliderPlan {
            body: context.body.map_or(id, |body| body.node),
            desc: shape.map(describe).transpose()?,
            built,
            strategy,
            reported_as: collider.and_then(|collider| collider.reported_as),
        });
        Ok(())
    }
}

fn plan_body(graph: &Graph, node: &Node, frame: &Frame) -> Result<BodyPlan, Error> {
    let mut desc = body_settings(graph, node, node.rigid_body.as_ref(), node.body_kind().unwrap_or(BodyKind::Static));
    (desc.position, desc.rotation) = (frame.position, frame.rotation.as_quat());
    desc.center_of_mass = desc.center_of_mass.map(|center| frame.scaled(DVec3::from(center)).as_vec3());
    desc.inertia_rotation = frame.mirrored(desc.inertia_rotation.as_dquat()).as_quat();
    desc.surface_velocity = frame.mirrored_velocity(desc.surface_velocity);
    desc.validate()?;
    Ok(BodyPlan { desc, deformation: frame.deformation() })
}

/// A body at the origin, with what the scene's settings add to its own.
pub(super) fn body_settings(graph: &Graph, node: &Node, body: Option<&RigidBody>, kind: BodyKind) -> BodyDesc {
    let mut desc = body.map_or_else(|| BodyDesc::new(kind), |body| body.desc(kind));
    desc.name.clone_from(&node.name);
    if kind == BodyKind::Dynamic {
        desc.restitution = desc.restitution.or(graph.settings.dynamic_restitution());
        // Each body names its strategy, and does not inherit the world's. A change of the scene's strategy then reaches
        // a body in the same edit as the shapes that were built for it.
        desc.dynamic_mesh_strategy = body.map(|body| strategy(graph, body));
    }
    desc
}

fn strategy(graph: &Graph, body: &RigidBody) -> DynamicMeshStrategy {
    body.dynamic_mesh_strategy.or(graph.settings.dynamic_mesh_strategy).unwrap_or_default()
}

fn describe_options(graph: &Graph, owner: Option<&Node>) -> DescribeOptions {
    let settings = &graph.settings;
    let mut options = DescribeOptions::default();
    options.shape_type = owner.and_then(|owner| owner.rigid_body.as_ref()?.shape_type).or(settings.shape_type);
    options.procedural = settings.procedural.unwrap_or_default();
    options.imported = settings.imported.unwrap_or_default();
    options.scenery = owner.is_none();
    options
}
