//! Characters that bump into nodes, topple and get up.

use super::*;
use crate::kit::*;

fn hero() -> Node {
    let capsule = CharacterDesc::new(Shape::capsule(0.3, 1.2).unwrap()).position([0.0, 0.9, 0.0]);
    Node::new().position([0.0, 0.01, 0.0]).character(capsule)
}

#[test]
fn a_character_and_the_node_that_it_walks_into_are_both_told() {
    let wall = prop([2.0, 0.5, 0.0]);
    for wall in [wall.clone(), wall.clone().rigid_body(RigidBody::kinematic()), wall.rigid_body(RigidBody::dynamic())] {
        let (mut scene, [_, hero, wall]) = playing([Node::box_floor(40.0), hero(), wall]);
        scene.character_mut(hero).unwrap().set_wish_velocity([2.0, 0.0, 0.0]).unwrap();
        let mut told = [Vec::new(), Vec::new()];
        for step in 0..100 {
            if step == 90 {
                scene.remove(hero).unwrap();
            }
            scene.step().unwrap();
            told[0].extend(scene.collisions_between(hero, &[wall]).map(|collision| collision.kind));
            told[1].extend(scene.collisions_between(wall, &[hero]).map(|collision| collision.kind));
        }
        assert_eq!(told, [[CollisionKind::Begin, CollisionKind::End]; 2]);
    }
}

#[test]
fn a_node_falls_with_its_character_and_is_upright_when_that_gets_up() {
    let (mut scene, [_, hero]) = playing([Node::box_floor(40.0), hero().rotation(turn(Vec3::Y, 90.0))]);
    let top = |scene: &Scene| scene.world_matrix(hero).unwrap().y_axis.truncate();
    scene.character_mut(hero).unwrap().set_wish_velocity([5.0, 0.0, 0.0]).unwrap();
    run(&mut scene, 10);
    scene.character_mut(hero).unwrap().topple().unwrap();
    assert_eq!(body(&mut scene, hero).mass(), 70.0);
    assert_at(body(&mut scene, hero).velocity(), [5.0, 0.0, 0.0], 1e-3);
    run(&mut scene, 120);
    scene.edit(hero, |node| (node.rotation, node.character.as_mut().unwrap().mass) = (Quat::IDENTITY, 80.0)).unwrap();
    run(&mut scene, 1);
    assert_near(top(&scene).y, 0.0, 0.02);
    assert_eq!(body(&mut scene, hero).mass(), 80.0);

    assert_eq!(scene.character_mut(hero).unwrap().get_up(), Ok(true));
    run(&mut scene, 2);
    assert_at(top(&scene), Vec3::Y, 1e-4);
    assert_near(place(&scene, hero).y, 0.01, 2e-3);
}
