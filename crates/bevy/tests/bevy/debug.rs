use bevy_asset::{AssetPlugin, Assets};
use bevy_gizmos::config::GizmoConfigStore;
use bevy_gizmos::{GizmoAsset, GizmoPlugin};

use crate::game::*;

fn points(game: &mut Game) -> Vec<Vec3> {
    game.run(3);
    let assets = game.resource::<Assets<GizmoAsset>>();
    assets.iter().flat_map(|(_, asset)| asset.buffer().list_positions.clone()).collect()
}

#[test]
fn a_box_is_drawn_as_its_twelve_edges() {
    let mut game = Game::new();
    game.app.add_plugins((AssetPlugin::default(), GizmoPlugin, DrystoneDebugPlugin::default()));
    game.add((Collider::cuboid([2.0, 4.0, 6.0]), Transform::from_xyz(10.0, 0.0, 0.0)));
    let ends = points(&mut game);
    assert_eq!(ends.len(), 24);
    ends.iter().for_each(|&end| near3((end - Vec3::X * 10.0).abs(), [1.0, 2.0, 3.0], 1e-5));

    game.resource_mut::<GizmoConfigStore>().config_mut::<PhysicsGizmos>().1.region = Some([Vec3::NEG_ONE, Vec3::ONE]);
    assert_eq!(points(&mut game), []);
}

#[test]
fn an_app_with_no_gizmos_still_runs() {
    let mut game = Game::new();
    game.app.add_plugins(DrystoneDebugPlugin::default());
    game.run(3);
    assert_eq!(game.engine().step_count(), 3);
}
