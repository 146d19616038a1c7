//! Shapes and generated terrain.

use std::sync::Arc;

use drystone::glam::Vec3;
use drystone::{Noise, Shape, ShapeDesc, ShapeForm, TerrainOptions, generate_heightfield};

use crate::json;
use crate::output::{List, variant_name};

calls! {
    Free {
        "new Shape" => |_, desc: String, values: Option<Vec<f32>>, indices: Option<Vec<[u32; 3]>>| {
            with_arrays(json::shape(&desc)?, values, indices).build()?
        };
        "Shape.fromBytes" => |_, bytes: Vec<u8>| Shape::from_bytes(&bytes)?;
        "Shape.toBytes" => |_, shape: Shape| shape.to_bytes()?;
        "Shape.type" => |_, shape: Shape| variant_name(&shape.shape_type());
        "Shape.volume" => |_, shape: Shape| shape.volume();
        "Shape.bounds" => |_, shape: Shape| shape.bounds();
        "Shape.centerOfMass" => |_, shape: Shape| shape.center_of_mass();
        "Shape.desc" => |_, shape: Shape| json::write_shape(shape.desc())?;
        "Shape.mesh" => |_, shape: Shape| {
            let mesh = shape.mesh();
            (List(mesh.vertices.to_vec()), List(mesh.indices.to_vec()))
        };
        "generateHeightfield" => |_, options: TerrainOptions| List(generate_heightfield(&options)?.heights.to_vec());
    }
}

/// Fills in the long lists that came as numbers, and are empty in the JSON.
fn with_arrays(mut desc: ShapeDesc, values: Option<Vec<f32>>, triangles: Option<Vec<[u32; 3]>>) -> ShapeDesc {
    match (&mut desc.form, values) {
        (ShapeForm::Convex { points, .. } | ShapeForm::Trimesh { vertices: points, .. }, Some(values)) => {
            *points = values.chunks_exact(3).map(Vec3::from_slice).collect();
        }
        (ShapeForm::Heightfield(field), Some(values)) => Arc::make_mut(field).heights = values.into(),
        _ => {}
    }
    if let (ShapeForm::Trimesh { indices, .. }, Some(triangles)) = (&mut desc.form, triangles) {
        *indices = Some(triangles.into());
    }
    desc
}

crate::input::read! {
    TerrainOptions => |input| {
        let mut options = Self::new(input.get());
        let Self { spacing, amplitude, lacunarity, gain, .. } = &mut options;
        for value in [spacing, amplitude, lacunarity, gain] {
            *value = input.get::<Option<_>>().unwrap_or(*value);
        }
        options.octaves = input.get::<Option<_>>().unwrap_or(options.octaves);
        options.noise = [Noise::Psrd, Noise::Simplex][input.get::<usize>()];
        (options.frequency, options.seed, options.center) = (input.get(), input.get(), input.get::<[f64; 2]>().into());
        options
    };
}
