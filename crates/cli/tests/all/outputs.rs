use std::fs::{self, File};
use std::io::BufReader;

use super::*;

/// How far from grey each pixel of a picture of the ball is, row by row.
fn colorfulness(folder: &Folder, steps: u32) -> Vec<u8> {
    folder.text(&format!("render drop.json -o out.png --size 64x48 --samples 8 --zoom 0.5 --steps {steps}"));
    let mut reader =
        png::Decoder::new(BufReader::new(File::open(folder.path("out.png")).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; 64 * 48 * 3];
    assert_eq!(reader.next_frame(&mut pixels).unwrap().width, 64);
    pixels.chunks(3).map(|pixel| pixel.iter().max().unwrap() - pixel.iter().min().unwrap()).collect()
}

#[test]
fn a_picture_frames_the_moving_body_in_colour_and_dims_it_once_it_sleeps() {
    let folder = dropping();
    let (awake, asleep) = (colorfulness(&folder, 50), colorfulness(&folder, 300));
    let (middle, corner) = (24 * 64 + 32, 48 * 64 - 1);
    assert!(
        awake[middle] > 2 * awake[corner] + 20 && asleep[middle] + 20 < awake[middle],
        "{:?}",
        [awake[middle], awake[corner], asleep[middle]]
    );
}

#[test]
fn a_film_has_twenty_frames_a_second_and_repeats_nothing_that_stands_still() {
    let folder = dropping_gltf();
    folder.text("render drop.gltf -o out.GIF --size 32x32 --steps 120");
    let frames: Vec<_> = gif::Decoder::new(File::open(folder.path("out.GIF")).unwrap())
        .unwrap()
        .into_iter()
        .map(Result::unwrap)
        .collect();
    let drawn = |frame: &gif::Frame| frame.buffer.iter().filter(|&&index| Some(index) != frame.transparent).count();
    assert_eq!((frames.len(), frames[0].delay, drawn(&frames[0]), drawn(&frames[40])), (41, 5, 32 * 32, 0));
    assert!((1..32 * 32).contains(&drawn(&frames[10])));
}

#[test]
fn both_kinds_of_file_bake() {
    for (folder, name) in [(dropping(), "drop.json"), (dropping_gltf(), "drop.gltf")] {
        folder.text(&format!("bake {name} -o out.glb --steps 30"));
        let baked = fs::read(folder.path("out.glb")).unwrap();
        assert!(baked.starts_with(b"glTF") && String::from_utf8_lossy(&baked).contains("\"name\":\"simulation\""));
    }
}

#[test]
fn an_output_is_never_the_input_and_survives_a_failure() {
    let folder = Folder::with("bad.glb", &json!({}));
    fs::write(folder.path("old.glb"), "old").unwrap();
    folder.assert_fails("bake bad.glb -o ./bad.glb", 2, "the output is the input");
    folder.assert_fails("bake bad.glb -o old.glb", 1, "asset.version");
    folder.assert_fails("bake bad.glb -o nowhere/new.glb", 1, "cannot write");
    folder.assert_fails("render bad.glb -o new.jpg", 2, ".png or .gif");
    assert_eq!(["bad.glb", "old.glb"].map(|name| fs::read_to_string(folder.path(name)).unwrap()), ["{}", "old"]);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
}
