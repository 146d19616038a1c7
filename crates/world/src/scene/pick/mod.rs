//! Finding the node under a ray. It needs no world, and tests what is drawn and not the shapes that stand in for it.
//!
//! `index` keeps a BVH of the nodes, which edits mark as out of date and the next pick mends. `surfaces` holds what
//! a ray is tested against, in each node's own space, and `cast` follows a ray through both.

mod cast;
mod filter;
mod index;
mod surfaces;

pub use filter::{PickFilter, PickSurfaces};
use glam::{DVec3, Vec3};
pub(super) use index::Picker;

use super::{NodeId, Scene};
use crate::SubShape;

/// Where a ray meets a node.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The node.
    pub node: NodeId,
    /// Which of the node's instances it is.
    pub instance: Option<usize>,
    /// On geometry that is made of triangles, the index of one in [`Geometry::mesh`](crate::Geometry::mesh). On a
    /// collider, it is as in [`Hit::triangle`](crate::Hit#structfield.triangle). Boxes, spheres, capsules, cylinders
    /// and the regular solids are met exactly, and have none.
    pub triangle: Option<u32>,
    /// `None` on geometry. On the shape of a collider or a character, the child of a compound that was met.
    pub sub_shape: Option<SubShape>,
    /// From the ray's origin, in metres.
    pub distance: f32,
    /// In the world, in metres.
    pub point: Vec3,
    /// The same in double precision.
    pub point_f64: DVec3,
    /// Unit length, in the world, on the side that the ray comes from.
    pub normal: Vec3,
}

impl Pick {
    /// Nearer picks come first, and the rest of the order only makes it the same every time.
    fn rank(&self) -> impl Ord + use<> {
        // The bits of a number that is not negative rise as it does.
        ((self.distance + 0.0).to_bits(), self.sub_shape.is_some(), self.node, self.instance)
    }
}

/// A direction need not be of unit length, and distances are in metres. A direction that is zero, or any value that is
/// NaN, finds nothing.
impl Scene {
    /// The first node that a ray meets, as it is drawn, whether or not it is solid and whether or not the scene is
    /// playing. It makes no world, and sees every edit at once.
    ///
    /// A ray passes out of a solid that it starts in, so that a camera inside one can still pick. It does not meet
    /// geometry that is invalid, or that has a scale of zero.
    ///
    /// ```
    /// use drystone::prelude::*;
    /// use drystone::scene::*;
    ///
    /// let mut scene = Scene::new();
    /// scene.add(Node::box_floor(20.0))?;
    /// let ball = scene.add(Node::new().position([0.0, 1.0, 0.0]).geometry(Geometry::sphere(0.5)))?;
    /// let pick = scene.pick([0.0, 5.0, 0.0], [0.0, -1.0, 0.0], f32::INFINITY, PickFilter::default()).unwrap();
    /// assert!(pick.node == ball && (pick.distance - 3.5).abs() < 1e-5);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn pick(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: PickFilter,
    ) -> Option<Pick> {
        self.pick_f64(origin.into().as_dvec3(), direction, maximum_distance, filter)
    }

    /// [`pick`](Self::pick) from an origin in double precision.
    pub fn pick_f64(
        &self,
        origin: impl Into<DVec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: PickFilter,
    ) -> Option<Pick> {
        let mut first: Option<Pick> = None;
        cast::cast(&self.graph, (origin.into(), direction.into(), maximum_distance), &filter, &mut |pick| {
            first = first.filter(|first| first.rank() < pick.rank()).or(Some(pick));
            pick.distance
        });
        first
    }

    /// Where a ray first meets each node and each instance on its way, nearest first.
    pub fn pick_all(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: PickFilter,
    ) -> Vec<Pick> {
        self.pick_all_f64(origin.into().as_dvec3(), direction, maximum_distance, filter)
    }

    /// [`pick_all`](Self::pick_all) from an origin in double precision.
    pub fn pick_all_f64(
        &self,
        origin: impl Into<DVec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: PickFilter,
    ) -> Vec<Pick> {
        let mut picks = Vec::new();
        cast::cast(&self.graph, (origin.into(), direction.into(), maximum_distance), &filter, &mut |pick| {
            picks.push(pick);
            maximum_distance
        });
        picks.sort_unstable_by_key(Pick::rank);
        // A node may have been met on both its geometry and its collider.
        let mut listed = std::collections::BTreeSet::new();
        picks.retain(|pick| listed.insert((pick.node, pick.instance)));
        picks
    }
}
