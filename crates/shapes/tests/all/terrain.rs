use drystone_shapes::*;
use glam::Vec3;

use crate::kit::*;

/// 3 samples along x by 5 along z, of the height 0.1 i + j.
fn ramp() -> HeightfieldDesc {
    HeightfieldDesc::new((0..15).map(|at| 0.1 * (at % 3) as f32 + (at / 3) as f32).collect::<Vec<_>>(), [3, 5])
}

fn two_materials() -> [HeightfieldMaterial; 2] {
    [HeightfieldMaterial::new("ice").friction(0.02), HeightfieldMaterial::new("mat").restitution(0.5)]
}

#[test]
fn samples_are_row_major_and_centred_and_edits_move_the_bounds() {
    let mut field = Shape::heightfield(ramp()).unwrap();
    let held = field.clone();
    assert_near(top(&field, 1.25 - 1.0, 2.5 - 2.0).unwrap(), 2.625, 1e-4);
    let changed = field.set_heights([1, 2], [1, 1], &[50.0]).unwrap();
    assert_near(top(&field, 0.0, 0.0).unwrap(), 50.0, 1e-3);
    assert_eq!((field.bounds().max.y, changed.max.y, held.bounds().max.y), (50.0, 50.0, 4.2));
    assert_eq!(field.desc().build().unwrap().mesh(), field.mesh());
    assert!(field.set_heights([1, 2], [1, 1], &[50.0]).unwrap().is_empty());
}

#[test]
fn edits_reach_a_field_that_is_shifted_scaled_and_mirrored() {
    let desc = ShapeDesc::heightfield(ramp().scale([2.0, 3.0, 1.0])).offset([10.0, 1.0, 0.0]).scaled([-1.0, 2.0, 1.0]);
    let mut field = desc.build().unwrap();
    let changed = field.set_heights([0, 1], [2, 1], &[7.0, 8.0]).unwrap();
    assert_near(top(&field, -10.0, -1.0).unwrap(), 50.0, 1e-3);
    assert_near(top(&field, -8.001, -1.0).unwrap(), 44.0, 1e-2);
    assert_near(changed.max.y, 50.0, 1e-3);
}

#[test]
fn a_wrong_size_or_count_is_refused_with_both_numbers() {
    let square = |side: u32| HeightfieldDesc::new(vec![0.0; (side * side) as usize], [side; 2]);
    let cases: [(HeightfieldDesc, &str, &[&str]); 11] = [
        (HeightfieldDesc::new([0.0; 14], [3, 5]), "heights", &["14", "15"]),
        (HeightfieldDesc::new([0.0; 4], [4, 1]), "sampleCount", &["2", "4 by 1"]),
        (HeightfieldDesc::new([0.0; 4], [u32::MAX; 2]), "sampleCount", &["limit"]),
        (HeightfieldDesc::new([0.0, 0.0, f32::NAN, 0.0], [2, 2]), "heights[2]", &["NaN"]),
        (square(9).block_size(4), "sampleCount", &["4", "9 by 9"]),
        (square(4).block_size(4), "sampleCount", &["twice"]),
        (square(3).materials(two_materials()), "materialIndices", &["0", "4"]),
        (square(2).materials(two_materials()).material_indices([2]), "materialIndices[0]", &["is 2", "only 2"]),
        (square(2).materials(vec![HeightfieldMaterial::default(); 257]), "materials", &["257", "256"]),
        (square(2).materials([HeightfieldMaterial::default().friction(-1.0)]), "materials[0].friction", &["-1"]),
        (square(3).holes([1, 4]), "holes[1]", &["4"]),
    ];
    for (field, path, words) in cases {
        assert_refused(Shape::heightfield(field), path, words);
    }
    assert!(Shape::heightfield(square(8).block_size(4)).is_ok());

    let mut field = Shape::heightfield(ramp()).unwrap();
    let before = field.clone();
    assert_refused(field.set_heights([2, 0], [2, 1], &[0.0; 2]), "start", &["[2, 1]", "[3, 5]"]);
    assert_refused(field.set_heights([0, 0], [2, 2], &[0.0; 3]), "heights", &["3", "4"]);
    assert_refused(field.set_heights([0, 0], [2, 1], &[0.0, f32::NAN]), "heights[1]", &["NaN"]);
    assert_refused(field.set_hole([2, 0], true), "quad", &["[2, 0]", "2 by 4"]);
    assert_refused(field.set_material_index([0, 0], Some(0)), "index", &["only 0"]);
    assert_refused(Shape::plane().unwrap().set_hole([0, 0], true), "", &["heightfield"]);
    assert!(field.ptr_eq(&before));
}

#[test]
fn rays_report_materials_and_fall_through_holes() {
    let by_side = |x: f32, z: f32| (z < 1.0).then_some(u8::from(x > 0.0));
    let mut field =
        Shape::heightfield(ramp().materials(two_materials()).material_indices_from(by_side).holes([2])).unwrap();
    let material = |field: &Shape, x: f32, z: f32| cast(field, [x, 9.0, z], Vec3::NEG_Y).map(|hit| hit.material);
    let probe =
        |field: &Shape| [(-0.5, -1.5), (0.5, 0.5), (0.5, 1.5), (-0.5, -0.5)].map(|(x, z)| material(field, x, z));
    assert_eq!(probe(&field), [Some(Some(0)), Some(Some(1)), Some(None), None]);
    assert_eq!(field.heightfield_materials(), two_materials());

    field.set_hole([0, 1], false).unwrap();
    field.set_hole([0, 0], true).unwrap();
    field.set_material_index([1, 3], Some(0)).unwrap();
    assert_eq!(probe(&field), [None, Some(Some(1)), Some(Some(0)), Some(Some(0))]);
    assert_eq!(probe(&field.desc().build().unwrap()), probe(&field));
    assert_eq!(
        material(&Shape::heightfield(ramp().materials([HeightfieldMaterial::new("rock")])).unwrap(), 0.5, 0.5),
        Some(Some(0))
    );
}

#[test]
fn the_drawable_mesh_is_the_simulated_one_and_describes_back_to_the_same_field() {
    let (mut dice, options) = (Dice::new(10), DescribeOptions::new().shape_type(ShapeType::Heightfield));
    for _ in 0..60 {
        let count = [(); 2].map(|()| 3 + dice.below(30) as u32);
        let heights: Vec<f32> = (0..count[0] * count[1]).map(|_| dice.vector(2.0).x).collect();
        let desc = ShapeDesc::from(
            HeightfieldDesc::new(heights, count).scale((dice.vector(3.0).abs() + 0.01).with_y(1.0)).holes([1]),
        );
        let field = desc.build().unwrap();
        let corners = |mut corners: [Vec3; 3]| {
            corners.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.z.total_cmp(&b.z)));
            corners
        };
        let simulated = field.as_heightfield().unwrap().triangles().map(|triangle| corners(triangle.vertices));
        assert!(field.mesh().triangles().map(corners).eq(simulated));
        assert_eq!(Geometry::from(field.mesh()).describe(&options), Ok(Some(desc)));
    }
    let shifted = ShapeDesc::from(ramp()).offset([5.0, 0.0, -3.0]);
    let soup: Vec<Vec3> = shifted.build().unwrap().mesh().triangles().flatten().collect();
    let unwelded = Geometry::trimesh(soup, (0..16).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]));
    assert_eq!(unwelded.describe(&options), Ok(Some(shifted)));
    assert_refused(unwelded.describe(&options.block_size(2)), "sampleCount", &["blockSize 2"]);
}

#[test]
fn samples_win_over_a_function_and_a_function_over_an_image() {
    let image = HeightfieldSource::new().image(HeightImage::new([0.0, 1.0], [2, 1]).unwrap());
    let field = Shape::heightfield(image.describe().unwrap()).unwrap();
    assert_eq!(image.describe().unwrap().sample_count, [256; 2]);
    assert!(field.bounds().size().abs_diff_eq(Vec3::new(128.0, 25.6, 128.0), 1e-4));
    assert_near(top(&field, 32.0, 5.0).unwrap(), 19.2, 1e-3);

    let function = image.function(|x, z| x + 10.0 * z).sample_count([3, 2]).scale([2.0, 1.0, 4.0]);
    assert_eq!(*function.describe().unwrap().heights, [-22.0, -20.0, -18.0, 18.0, 20.0, 22.0]);
    assert_eq!(*function.clone().samples([1.0; 6]).describe().unwrap().heights, [1.0; 6]);
    assert_refused(function.samples([1.0; 5]).describe(), "heights", &["5", "6"]);
    assert_refused(HeightfieldSource::new().describe(), "heights", &["samples, a function or an image"]);
    assert_refused(HeightfieldSource::new().function(|x, _| x.sqrt()).describe(), "heights[0]", &["NaN"]);
}

#[test]
fn a_large_image_is_averaged_and_keeps_its_slope() {
    let striped: Vec<f32> = (0..101 * 3).map(|at| (at % 101) as f32 / 100.0 + [0.0, 0.2][at % 101 % 2]).collect();
    let source = HeightfieldSource::new().image(HeightImage::new(striped, [101, 3]).unwrap()).sample_count([11, 2]);
    for (column, &height) in source.describe().unwrap().heights[..10].iter().enumerate().skip(1) {
        assert_near(height, column as f32 / 10.0 + 0.1, 1e-5);
    }
}

#[cfg(feature = "image")]
#[test]
fn images_are_read_in_each_format_depth_and_colour() {
    use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb, Rgba};

    let encode = |image: DynamicImage, format| {
        let mut file = std::io::Cursor::new(Vec::new());
        image.write_to(&mut file, format).unwrap();
        file.into_inner()
    };
    let cases = [
        (encode(ImageBuffer::from_pixel(9, 4, Luma([51_u8])).into(), ImageFormat::Png), 0.2, 1e-7),
        (encode(ImageBuffer::from_pixel(9, 4, LumaA([258_u16, 7])).into(), ImageFormat::Png), 258.0 / 65535.0, 1e-9),
        (encode(ImageBuffer::from_pixel(9, 4, Rgba([255_u8, 0, 51, 0])).into(), ImageFormat::Png), 0.4, 1e-7),
        (encode(ImageBuffer::from_pixel(9, 4, Rgb([0_u16, 65535, 0])).into(), ImageFormat::Png), 1.0 / 3.0, 1e-7),
        (encode(ImageBuffer::from_pixel(9, 4, Rgb([200_u8, 100, 6])).into(), ImageFormat::Jpeg), 0.4, 0.01),
        (encode(ImageBuffer::from_pixel(9, 4, Luma([51_u8])).into(), ImageFormat::Jpeg), 0.2, 0.01),
    ];
    for (file, grey, slack) in cases {
        let image = HeightImage::decode(&file).unwrap();
        assert_eq!(image.size(), [9, 4]);
        image.values().iter().for_each(|&value| assert_near(value, grey, slack));
        for length in 0..file.len() - 20 {
            assert_eq!(HeightImage::decode(&file[..length]).unwrap_err().kind(), ShapeErrorKind::Unreadable);
        }
    }
    assert_refused(HeightImage::decode(b"GIF89a"), "image", &["PNG or JPEG"]);

    let mut huge = encode(ImageBuffer::from_pixel(9, 4, Luma([0_u8])).into(), ImageFormat::Jpeg);
    let frame = huge.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    huge[frame + 5..frame + 9].copy_from_slice(&[0x30, 0, 0x30, 0]);
    assert_refused(HeightImage::decode(&huge), "image", &["12288 by 12288", "limit"]);
}

#[cfg(feature = "image")]
#[test]
fn a_jpeg_is_whole_whatever_follows_its_end_and_cut_short_whatever_it_holds() {
    let ramp = image::GrayImage::from_fn(24, 16, |column, _| [10 * column as u8].into());
    let mut baseline = Vec::new();
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut baseline, 95).encode_image(&ramp).unwrap();
    // The same ramp, in colour and in ten scans.
    let progressive = include_bytes!("../fixtures/progressive.jpg").to_vec();
    for file in [baseline, progressive] {
        let whole = HeightImage::decode(&file).unwrap();
        for (at, &value) in whole.values().iter().enumerate() {
            assert_near(value, 10.0 * (at % 24) as f32 / 255.0, 0.01);
        }
        // Phones append other data. FF DA is the marker that starts a scan, and FF D9 the one that ends an image.
        for after in [&[0xFF, 0xDA][..], &[1, 2, 0xFF, 0xDA, 3, 4], &file[..file.len() - 10]] {
            assert_eq!(HeightImage::decode(&[&file, after].concat()).unwrap(), whole);
        }
        let commented = [&file[..2], &[0xFF, 0xFE, 0, 4, 0xFF, 0xD9], &file[2..]].concat();
        assert_eq!(HeightImage::decode(&commented).unwrap(), whole);
        for length in 0..commented.len() {
            let cut = HeightImage::decode(&commented[..length]);
            assert_eq!(cut.map_err(|error| error.kind()), Err(ShapeErrorKind::Unreadable), "cut at {length}");
        }
        assert_refused(HeightImage::decode(&file[..file.len() - 5]), "image", &["cut short"]);
    }
}

#[cfg(feature = "image")]
#[test]
fn an_image_lies_as_its_exif_orientation_says() {
    use image::codecs::jpeg::JpegEncoder;
    use image::codecs::png::PngEncoder;
    use image::{ExtendedColorType, ImageEncoder};

    /// 16 by 8 pixels, with a white first quarter of the first rows.
    fn encode(mut encoder: impl ImageEncoder, orientation: u8) {
        let tiff = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation, 0, 0, 0, 0, 0, 0, 0][..]];
        encoder.set_exif_metadata(tiff.concat()).unwrap();
        let pixels: Vec<u8> = (0..16 * 8).map(|at| if at % 16 < 4 && at / 16 < 4 { 255 } else { 0 }).collect();
        encoder.write_image(&pixels, 16, 8, ExtendedColorType::L8).unwrap();
    }
    // Where EXIF shows the first pixel: top left, top right, bottom right and bottom left. From 5 on, rows are columns.
    for (orientation, corner) in (1..=8).zip([0, 1, 2, 3].repeat(2)) {
        let (mut jpeg, mut png) = (Vec::new(), Vec::new());
        encode(JpegEncoder::new_with_quality(&mut jpeg, 100), orientation);
        encode(PngEncoder::new(&mut png), orientation);
        for file in [jpeg, png] {
            let image = HeightImage::decode(&file).unwrap();
            let [width, height] = if orientation < 5 { [16, 8] } else { [8, 16] };
            assert_eq!(image.size(), [width as u32, height as u32]);
            for (at, pixel) in [0, width - 1, width * height - 1, width * (height - 1)].into_iter().enumerate() {
                assert_near(image.values()[pixel], f32::from(at == corner), 0.02);
            }
        }
    }
}

#[test]
fn each_noise_is_smooth_spans_its_range_and_has_fixed_bits() {
    // The narrower the kernel, the more the surface bends from one sample to the next.
    for (noise, bend, key) in
        [(Noise::Psrd, 0.08, 17_690_543_329_525_212_905), (Noise::Simplex, 0.11, 5_933_788_404_980_351_182)]
    {
        let options = TerrainOptions::new(400).noise(noise).octaves(1).frequency(0.04).seed(3);
        let terrain = generate_heightfield(&options).unwrap();
        assert!(
            (0.8..=1.01).contains(&terrain.maximum) && (-1.01..=-0.8).contains(&terrain.minimum),
            "{}",
            terrain.maximum
        );
        assert!(terrain.heights.contains(&terrain.minimum) && terrain.heights.contains(&terrain.maximum));
        assert_near(terrain.heights.iter().sum::<f32>() / 160_000.0, 0.0, 0.02);
        for (at, step) in (401..159_599).filter(|at| (1..399).contains(&(at % 400))).flat_map(|at| [(at, 1), (at, 400)])
        {
            assert_near(terrain.heights[at - step] + terrain.heights[at + step], 2.0 * terrain.heights[at], bend);
        }
        assert_ne!(generate_heightfield(&options.seed(4)).unwrap().heights, terrain.heights);
        let hills = generate_heightfield(&TerrainOptions::new(64).noise(noise)).unwrap();
        assert_eq!(ShapeDesc::heightfield(hills.into()).key(), key, "{noise:?}");
    }
}

#[test]
fn a_landscape_is_the_same_however_it_is_sampled() {
    let options = TerrainOptions::new(65).frequency(0.05).center([1000.0, -7.0]);
    let fine = generate_heightfield(&options).unwrap().heights;
    let next = generate_heightfield(&options.clone().center([1064.0, -7.0])).unwrap().heights;
    (0..65).for_each(|row| assert_near(fine[row * 65 + 64], next[row * 65], 1e-5));
    let mut sparse = options.spacing(16.0);
    sparse.size = 5;
    for (at, &height) in generate_heightfield(&sparse).unwrap().heights.iter().enumerate() {
        assert_near(height, fine[at / 5 * 16 * 65 + at % 5 * 16], 1e-5);
    }
}

#[test]
fn octaves_follow_lacunarity_and_gain() {
    let by_default = generate_heightfield_with(&TerrainOptions::new(8).spacing(2.0), |x, _| x).unwrap();
    assert_eq!((by_default.minimum, by_default.maximum), (-7.0, 7.0));
    let options = TerrainOptions::new(3).frequency(1.0).amplitude(2.0).octaves(2).lacunarity(3.0).gain(0.25);
    assert_eq!(generate_heightfield_with(&options, |_, z| z).unwrap().heights[8], 3.5);
    assert_refused(generate_heightfield(&options.clone().octaves(0)), "octaves", &["is 0"]);
    assert_refused(generate_heightfield(&options.clone().frequency(1e30)), "frequency", &["out of range"]);
    assert_refused(generate_heightfield_with(&options, |_, _| f32::NAN), "heights[0]", &["NaN"]);
    assert_refused(generate_heightfield(&TerrainOptions::new(1)), "size", &["at least 2"]);
}
