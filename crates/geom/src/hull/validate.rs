//! The check of a hull's topology and convexity.

use super::{Hull, HullError};
use crate::tolerances::HULL_FACE_ERROR;

impl Hull {
    /// Checks that the surface is closed and consistent, that faces are flat, and that no edge is concave.
    pub fn validate(&self) -> Result<(), HullError> {
        let fault = |what: String| Err(HullError::Invalid(what));
        let (vertices, edges, faces) = (self.vertices.len(), self.edges.len(), self.face_count());
        if vertices + faces != edges + 2 || self.face_edges.len() != 2 * edges {
            return fault(format!("{vertices} vertices, {edges} edges and {faces} faces do not close a surface"));
        }
        if let Some(vertex) = (0..vertices).find(|&vertex| self.vertex_neighbors(vertex).len() < 3) {
            return fault(format!("vertex {vertex} has fewer than 3 edges"));
        }
        let slack = HULL_FACE_ERROR * self.tolerance
            + 4.0 * f32::EPSILON * self.bounds.min.abs().max(self.bounds.max.abs()).max_element();
        for (face, plane) in self.planes.iter().enumerate() {
            let corners = self.face_vertices(face);
            if corners.len() < 3 || !plane.normal.is_normalized() || !(plane.distance(self.centroid) < slack) {
                return fault(format!("face {face} is degenerate or faces inward"));
            }
            for (side, (&from, &edge)) in corners.iter().zip(self.face_edges(face)).enumerate() {
                let (to, theirs) = (corners[(side + 1) % corners.len()], self.edges[edge as usize]);
                let way = usize::from(theirs.vertices[0] != from);
                if [theirs.vertices[way], theirs.vertices[1 - way]] != [from, to] || theirs.faces[way] as usize != face
                {
                    return fault(format!("face {face} and edge {edge} disagree"));
                }
                if !(plane.distance(self.vertices[from as usize]).abs() <= slack) {
                    return fault(format!("vertex {from} is off the plane of face {face}"));
                }
                let beyond = theirs.faces[1 - way] as usize;
                let next = self.vertices[corners[(side + 2) % corners.len()] as usize];
                if beyond == face || self.planes[beyond].distance(next) > slack {
                    return fault(format!("edge {edge} is concave"));
                }
            }
        }
        Ok(())
    }
}
