//! The collision library against brute force and closed forms.

mod bvh;
mod casts;
mod convex;
mod decompose;
mod dice;
mod facet_lanes;
mod heightfield;
mod hull;
mod manifolds;
mod mass;
mod proximity;
mod solids;
mod surfaces;
mod trimesh;
