use super::*;

#[test]
fn it_lists_what_is_there_and_says_why_a_body_will_fall_through() {
    let mesh = json!({ "type": "trimesh", "vertices": [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], "indices": [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3] });
    let world = json!({
        "bodies": [
            { "type": "static", "shape": { "type": "plane" } },
            { "name": "ghost", "shape": { "type": "box", "size": [1, 2, 3] }, "collidesWith": 2 },
            { "name": "rock", "shape": mesh, "mass": 7 },
        ],
        "joints": [{ "first": {}, "second": { "body": "rock" }, "limits": [{ "axes": [0, 2], "angular": true, "minimum": 0, "maximum": 0.5 }] }],
    });
    let text = Folder::with("world.json", &world).text("inspect world.json");
    for words in [
        "3 bodies, 1 joint",
        "body 1 \"ghost\": dynamic at (0, 0, 0), 6000 kg",
        "box, 1 × 2 × 3 m",
        "trimesh of 4 triangles, one-sided, as its hull",
        "the world at (0, 0, 0) to body 2",
        "limit about XZ: 0 to 0.5",
        "2 warnings",
        "\"ghost\": its filter meets nothing",
    ] {
        assert!(text.contains(words), "{words:?} is not in {text}");
    }
    assert!(dropping_gltf().text("inspect drop.gltf").contains("collider \"nodes[1]\": sphere"));
}
