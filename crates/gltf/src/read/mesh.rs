use std::fmt::Display;

use glam::{DAffine3, DMat4, DVec3, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::Document;
use super::buffer::compressed;
use crate::error::{Error, Result, item};

/// The meshes of a node and its descendants, as one.
#[derive(Default)]
pub(crate) struct Triangles {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) indices: Vec<[u32; 3]>,
    /// Some of it is drawn from both sides, so its author has had no reason to mind the winding.
    pub(crate) is_double_sided: bool,
}

impl Document<'_> {
    /// Everything that a node and its descendants draw, morphed and skinned, in that node's own space.
    /// Points and lines give vertices without triangles.
    pub(crate) fn triangles(&self, top: usize) -> Result<Triangles> {
        let mut result = Triangles::default();
        let mut pending = vec![(top, DAffine3::IDENTITY)];
        while let Some((index, matrix)) = pending.pop() {
            self.visits.spend(1)?;
            let children = self.tree.children(index).iter().rev();
            pending.extend(children.map(|&child| (child, matrix * self.tree.local(child).matrix)));

            let node = &self.core.nodes[index];
            let Some(mesh_index) = node.mesh else { continue };
            let mesh = item(&self.core.meshes, "meshes", mesh_index.value(), format_args!("nodes[{index}].mesh"))?;
            let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
            let skin = node.skin.map(|skin| self.joint_matrices(skin.value(), index, top)).transpose()?;
            for (place, primitive) in mesh.primitives.iter().enumerate() {
                self.visits.spend(1)?;
                let at = format_args!("meshes[{mesh_index}].primitives[{place}]");
                let mut points = self.morphed(primitive, weights, at)?;
                let skinned = match &skin {
                    Some(joints) => self.apply_skin(&mut points, primitive, joints, at)?,
                    None => None,
                };
                let mirrored = skinned.unwrap_or_else(|| {
                    points.iter_mut().for_each(|point| *point = matrix.transform_point3(*point));
                    matrix.matrix3.determinant() < 0.0
                });
                let material = primitive.material.map(|material| &self.source.json["materials"][material.value()]);
                result.is_double_sided |= material.is_some_and(|material| material["doubleSided"] == true);
                self.append(&mut result, primitive, &points, mirrored, at)?;
            }
        }
        Ok(result)
    }

    fn morphed(&self, primitive: &Primitive, weights: &[f32], at: impl Display) -> Result<Vec<DVec3>> {
        // A renderer skips a primitive without positions.
        let Some(positions) = attribute(primitive, Semantic::Positions) else { return Ok(Vec::new()) };
        const DRACO: &str = "KHR_draco_mesh_compression";
        let accessor =
            item(&self.core.accessors, "accessors", positions.value(), format_args!("{at}.attributes.POSITION"))?;
        if accessor.buffer_view.is_none() && primitive.extensions.iter().any(|found| found.others.contains_key(DRACO)) {
            return Err(compressed(at, DRACO));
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
