//! An editor with picking, undo and redo, and a play button. A clone of a `Scene` keeps its node ids and shares its
//! nodes and shapes, so the history is a list of clones.

use drystone::Error;
use drystone::prelude::*;
use drystone::scene::*;

#[derive(Default)]
struct Editor {
    scene: Scene,
    past: Vec<Scene>,
    future: Vec<Scene>,
}

impl Editor {
    /// Makes any number of edits as one. If one is refused, none is kept.
    fn apply<T>(&mut self, command: impl FnOnce(&mut Scene) -> Result<T, Error>) -> Result<T, Error> {
        let mut edited = self.scene.clone();
        let result = command(&mut edited)?;
        self.past.push(std::mem::replace(&mut self.scene, edited));
        self.future.clear();
        Ok(result)
    }

    fn undo(&mut self) {
        self.future.extend(self.past.pop().map(|earlier| std::mem::replace(&mut self.scene, earlier)));
    }

    fn redo(&mut self) {
        self.past.extend(self.future.pop().map(|later| std::mem::replace(&mut self.scene, later)));
    }

    /// The node under the cursor, in a view from above.
    fn pick(&mut self, x: f32, z: f32) -> Result<Option<NodeId>, Error> {
        let hit = self.scene.world_mut()?.cast_ray([x, 100.0, z], Vec3::NEG_Y, 200.0, QueryFilter::default());
        Ok(hit.and_then(|hit| self.scene.node_of_collider(hit.collider)))
    }

    /// Plays for three seconds and stops. Returns the height that a node came to.
    fn preview(&mut self, node: NodeId) -> Result<f64, Error> {
        self.scene.play()?;
        for _ in 0..180 {
            self.scene.update(1.0 / 60.0)?;
        }
        let height = self.scene.node(node)?.position.y;
        self.scene.stop();
        Ok(height)
    }
}

fn main() -> Result<(), Error> {
    let mut editor = Editor::default();
    let floor = editor.apply(|scene| scene.add(Node::box_floor(20.0)))?;
    let (hook, lamp) = editor.apply(|scene| {
        let hook = scene.add(Node::named("hook").position([0.0, 4.0, 0.0]))?;
        let lamp = Node::named("lamp").position([0.0, 3.0, 0.0]).geometry(Geometry::sphere(0.25));
        let lamp = scene.add(lamp.rigid_body(RigidBody::dynamic()))?;
        scene.edit(lamp, |node| node.joints.push(NodeJoint::rope(hook, lamp, 2.0)))?;
        Ok((hook, lamp))
    })?;
    assert_eq!([editor.pick(0.0, 0.0)?, editor.pick(5.0, 0.0)?], [Some(lamp), Some(floor)]);

    editor.apply(|scene| scene.set_pose(lamp, [1.0, 3.0, 0.0], Quat::IDENTITY))?;
    assert_eq!(editor.pick(1.0, 0.0)?, Some(lamp));
    editor.undo();
    assert_eq!(editor.pick(1.0, 0.0)?, Some(floor));

    let refused = editor.apply(|scene| {
        scene.remove(floor)?;
        scene.edit(lamp, |node| node.rigid_body = Some(RigidBody::dynamic().mass(-1.0)))
    });
    println!("refused: {}", refused.expect_err("a mass is positive"));
    assert!(editor.scene.node(floor).is_ok());

    // The hook comes back under its old id, so the rope that names it holds again.
    editor.apply(|scene| scene.remove(hook))?;
    let fallen = editor.preview(lamp)?;
    editor.undo();
    let hanging = editor.preview(lamp)?;
    editor.redo();
    println!("the lamp ends at {hanging:.2} m with its hook, and at {fallen:.2} m without");
    assert!((hanging - 2.0).abs() < 0.01 && (fallen - 0.25).abs() < 0.01);
    assert_eq!((editor.preview(lamp)?, editor.scene.node(lamp)?.position.y), (fallen, 3.0));
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), Error> {
    main()
}
