use std::collections::BTreeSet;
use std::fmt::Display;

use glam::{DAffine3, DMat4, DVec3, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::Document;
use crate::error::{Error, Result, item};

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";

/// Where a collision mesh comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MeshSource {
    /// One of the file's `meshes`, with its default morph weights.
    Mesh(usize),
    /// The mesh of one node, with that node's morph weights and skin, and without its instances.
    Node(usize),
    /// All that a node and its descendants draw. If the collider is itself repeated for each of the instances of that
    /// node, they are left out here.
    Subtree { top: usize, is_repeated: bool },
}

/// One or more meshes as one.
#[derive(Default)]
pub(crate) struct Triangles {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) indices: Vec<[u32; 3]>,
    /// Some of it is drawn from both sides, so its author has had no reason to mind the winding.
    pub(crate) is_double_sided: bool,
    /// The file's meshes that are in it.
    pub(crate) meshes: BTreeSet<usize>,
    /// The nodes whose transforms gave it its form: the joints of its skins, and the nodes that place its pieces.
    pub(crate) posed_by: BTreeSet<usize>,
}

/// One use of a mesh.
struct MeshUse<'a> {
    mesh: usize,
    matrix: DAffine3,
    weights: Option<&'a [f32]>,
    /// The matrices of the skin's joints, which take the place of `matrix`.
    skin: Option<&'a [DAffine3]>,
    takes_points: bool,
}

impl Document<'_> {
    /// The simplest source of what one node draws, so that nodes which draw the same share a shape.
    pub(crate) fn drawn_by(&self, index: usize) -> MeshSource {
        let node = &self.core.nodes[index];
        let is_plain = |&mesh: &usize| mesh < self.core.meshes.len() && node.skin.is_none() && node.weights.is_none();
        node.mesh.filter(is_plain).map_or(MeshSource::Node(index), MeshSource::Mesh)
    }

    /// What a source draws, morphed and skinned, in the space of its mesh or of its top node. The source must exist.
    /// With `takes_points`, points and lines give vertices without triangles.
    pub(crate) fn triangles(&self, source: MeshSource, takes_points: bool) -> Result<Triangles> {
        let mut result = Triangles::default();
        let (top, is_repeated, takes_children) = match source {
            MeshSource::Mesh(mesh) => {
                let used = MeshUse { mesh, matrix: DAffine3::IDENTITY, weights: None, skin: None, takes_points };
                return self.add_mesh(&mut result, &used).map(|()| result);
            }
            MeshSource::Node(node) => (node, true, false),
            MeshSource::Subtree { top, is_repeated } => (top, is_repeated, true),
        };
        let mut pending = vec![(top, DAffine3::IDENTITY)];
        while let Some((index, matrix)) = pending.pop() {
            self.visits.spend(1)?;
            let children = self.tree.children(index).iter().rev().filter(|_| takes_children);
            pending.extend(children.map(|&child| (child, matrix * self.tree.local(child).matrix)));

            let node = &self.core.nodes[index];
            let Some(mesh) = node.mesh else { continue };
            item(&self.core.meshes, "meshes", mesh, format_args!("nodes[{index}].mesh"))?;
            let mut above = index;
            while above != top && result.posed_by.insert(above) {
                above = self.tree.parent(above).unwrap_or(top);
            }
            let skin = node.skin.map(|skin| self.joint_matrices(skin, index, top)).transpose()?;
            let joints = node.skin.into_iter().flat_map(|skin| &self.core.skins[skin].joints);
            result.posed_by.extend(joints.map(|joint| joint.value()));

            let used = MeshUse { mesh, matrix, weights: node.weights.as_deref(), skin: skin.as_deref(), takes_points };
            let instances = if index == top && is_repeated { None } else { self.instances(index)? };
            let Some(instances) = instances else {
                self.add_mesh(&mut result, &used)?;
                continue;
            };
            for instance in instances.iter().filter(|instance| instance.scale != DVec3::ZERO) {
                self.visits.spend(1)?;
                self.add_mesh(&mut result, &MeshUse { matrix: matrix * instance.matrix, ..used })?;
            }
        }
        Ok(result)
    }

    fn add_mesh(&self, result: &mut Triangles, used: &MeshUse) -> Result<()> {
        let mesh = &self.core.meshes[used.mesh];
        let weights = used.weights.or(mesh.weights.as_deref()).unwrap_or_default();
        result.meshes.insert(used.mesh);
        for (place, primitive) in mesh.primitives.iter().enumerate() {
            self.visits.spend(1)?;
            let has_no_area =
                matches!(primitive.mode, Checked::Valid(Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip));
            if has_no_area && !used.takes_points {
                continue;
            }
            let at = format_args!("meshes[{}].primitives[{place}]", used.mesh);
            let mut points = self.morphed(primitive, weights, at)?;
            let skinned = match used.skin {
                Some(joints) => self.apply_skin(&mut points, primitive, joints, at)?,
                None => None,
            };
            let mirrored = skinned.unwrap_or_else(|| {
                points.iter_mut().for_each(|point| *point = used.matrix.transform_point3(*point));
                used.matrix.matrix3.determinant() < 0.0
            });
            let material = primitive.material.map(|material| &self.source.json["materials"][material.value()]);
            result.is_double_sided |= material.is_some_and(|material| material["doubleSided"] == true);
            self.append(result, primitive, &points, mirrored, at)?;
        }
        Ok(())
    }

    fn morphed(&self, primitive: &Primitive, weights: &[f32], at: impl Display) -> Result<Vec<DVec3>> {
        // A renderer skips a primitive without positions.
        let Some(positions) = attribute(primitive, Semantic::Positions) else { return Ok(Vec::new()) };
        let accessor =
            item(&self.core.accessors, "accessors", positions.value(), format_args!("{at}.attributes.POSITION"))?;
        if accessor.buffer_view.is_none() && primitive.extensions.iter().any(|found| found.others.contains_key(DRACO)) {
            let advice = "export it without compression, or with meshopt's";
            return Err(Error::unsupported(at, format_args!("a collision mesh is stored with {DRACO}; {advice}")));
        }
        self.mesh_items.spend(accessor.count.0)?;
        let points = self.accessor::<f32, 3>(positions, format_args!("{at}.attributes.POSITION"))?;
        let mut points: Vec<_> = points.into_iter().map(|point| Vec3::from(point).as_dvec3()).collect();
        for (place, (target, &weight)) in primitive.targets.iter().flatten().zip(weights).enumerate() {
            self.numbers.spend(1)?;
            let Some(shifts) = target.positions.filter(|_| weight != 0.0) else { continue };
            let shifts = self.per_vertex(shifts, points.len(), format_args!("{at}.targets[{place}].POSITION"))?;
            for (point, shift) in points.iter_mut().zip(shifts) {
                *point += Vec3::from_array(shift).as_dvec3() * f64::from(weight);
            }
        }
        Ok(points)
    }

    /// What each joint of a skin does to a vertex, ending in the space of the node `top`.
    fn joint_matrices(&self, index: usize, node: usize, top: usize) -> Result<Vec<DAffine3>> {
        let skin = item(&self.core.skins, "skins", index, format_args!("nodes[{node}].skin"))?;
        self.numbers.spend(16 * skin.joints.len() as u64)?;
        let at = format_args!("skins[{index}].inverseBindMatrices");
        let bind = skin.inverse_bind_matrices.map(|matrices| self.accessor::<f32, 16>(matrices, at)).transpose()?;
        if let Some(bind) = bind.as_ref().filter(|bind| bind.len() < skin.joints.len()) {
            return Err(Error::invalid(
                at,
                format_args!("it has {} matrices for {} joints", bind.len(), skin.joints.len()),
            ));
        }
        if self.tree.world(top).matrix3.determinant() == 0.0 {
            return Err(Error::invalid(
                format_args!("nodes[{top}]"),
                "a skinned collision mesh cannot have a scale of zero",
            ));
        }
        let to_top = self.tree.world(top).inverse();
        let matrix = |(place, joint): (usize, &Index<gltf::json::Node>)| {
            item(&self.core.nodes, "nodes", joint.value(), format_args!("skins[{index}].joints[{place}]"))?;
            let bind =
                bind.as_ref().map_or(DMat4::IDENTITY, |bind| DMat4::from_cols_array(&bind[place].map(f64::from)));
            Ok(to_top * *self.tree.world(joint.value()) * DAffine3::from_mat4(bind))
        };
        skin.joints.iter().enumerate().map(matrix).collect()
    }

    /// Moves the points by their joints and says whether that mirrored them, or gives `None` if they have no joints.
    fn apply_skin(
        &self,
        points: &mut [DVec3],
        primitive: &Primitive,
        matrices: &[DAffine3],
        at: impl Display,
    ) -> Result<Option<bool>> {
        let mut sums = vec![(DVec3::ZERO, 0.0); points.len()];
        let mut handedness = None;
        for set in 0.. {
            let found = attribute(primitive, Semantic::Joints(set)).zip(attribute(primitive, Semantic::Weights(set)));
            let Some((joints, weights)) = found else { break };
            let joints_at = format_args!("{at}.attributes.JOINTS_{set}");
            let joints = self.per_vertex::<u32, 4>(joints, points.len(), joints_at)?;
            let weights =
                self.per_vertex::<f32, 4>(weights, points.len(), format_args!("{at}.attributes.WEIGHTS_{set}"))?;
            for (vertex, (sum, total)) in sums.iter_mut().enumerate() {
                for (joint, weight) in joints[vertex].into_iter().zip(weights[vertex]).filter(|pair| pair.1 != 0.0) {
                    let Some(matrix) = matrices.get(joint as usize) else {
                        let reason =
                            format_args!("vertex {vertex} names joint {joint} of a skin with {}", matrices.len());
                        return Err(Error::invalid(joints_at, reason));
                    };
                    *sum += matrix.transform_point3(points[vertex]) * f64::from(weight);
                    *total += f64::from(weight);
                    *handedness.get_or_insert(0.0) += matrix.matrix3.determinant().signum() * f64::from(weight);
                }
            }
        }
        for (point, (sum, total)) in points.iter_mut().zip(sums).filter(|(_, (_, total))| *total != 0.0) {
            // Quantised weights miss a sum of one by a little, which would pull the vertex toward the origin.
            *point = sum / total;
        }
        Ok(handedness.map(|handedness| handedness < 0.0))
    }

    fn append(
        &self,
        result: &mut Triangles,
        primitive: &Primitive,
        points: &[DVec3],
        mirrored: bool,
        at: impl Display,
    ) -> Result<()> {
        let Checked::Valid(mode) = primitive.mode else {
            return Err(Error::invalid(format_args!("{at}.mode"), "it must be 0 to 6"));
        };
        let indices_at = format_args!("{at}.indices");
        let corners = match primitive.indices.filter(|_| !points.is_empty()) {
            Some(indices) => self.accessor::<u32, 1>(indices, indices_at)?.into_flattened(),
            None => (0..points.len() as u32).collect(),
        };
        if let Some(beyond) = corners.iter().find(|&&corner| corner as usize >= points.len()) {
            return Err(Error::invalid(indices_at, format_args!("it names vertex {beyond} of {}", points.len())));
        }
        // Primitives often share one list of positions, so only the vertices that this one draws are taken.
        let mut taken = vec![None; points.len()];
        let mut take = |corner: u32| {
            *taken[corner as usize].get_or_insert_with(|| {
                result.vertices.push(points[corner as usize].as_vec3());
                result.vertices.len() as u32 - 1
            })
        };
        let corners: Vec<u32> = corners.into_iter().map(&mut take).collect();
        let count = match mode {
            Mode::Triangles => corners.len() / 3,
            Mode::TriangleStrip | Mode::TriangleFan => corners.len().saturating_sub(2),
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => 0,
        };
        self.mesh_items.spend(count as u64)?;
        for n in 0..count {
            let [a, b, c] = match mode {
                Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
                Mode::TriangleFan => [n + 1, n + 2, 0],
                _ => [3 * n, 3 * n + 1, 3 * n + 2],
            }
            .map(|place| corners[place]);
            // Strips are joined by repeating a vertex.
            if a != b && b != c && c != a {
                result.indices.push(if mirrored { [a, c, b] } else { [a, b, c] });
            }
        }
        Ok(())
    }

    fn per_vertex<T: super::accessor::Number, const N: usize>(
        &self,
        index: Index<Accessor>,
        vertices: usize,
        at: impl Display,
    ) -> Result<Vec<[T; N]>> {
        let elements = self.accessor(index, &at)?;
        if elements.len() != vertices {
            return Err(Error::invalid(at, format_args!("it has {} elements for {vertices} vertices", elements.len())));
        }
        Ok(elements)
    }
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}
