//! A world file, a scene file or a glTF scene, behind one interface.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use drystone::scene::NodeId;
use drystone::{BodyHandle, BodyKind, BodyRef, Event, EventKind, Scene, World, WorldDesc};
use drystone_gltf::Import;

use crate::{Input, snapshot};

pub enum Simulation {
    World(Box<World>),
    Scene(Box<Scene>),
    Gltf(Box<Import>),
}

/// A file's contents, as far as they must be read to tell what it is.
pub enum Contents {
    World(Vec<u8>),
    Scene(Vec<u8>),
    Gltf,
}

impl Contents {
    pub fn read(path: &Path) -> Result<Self> {
        if path.extension().is_some_and(|found| ["gltf", "glb"].iter().any(|known| found.eq_ignore_ascii_case(known))) {
            return Ok(Self::Gltf);
        }
        // One byte more than is allowed is enough to have the file refused.
        let (mut bytes, most) = (Vec::new(), WorldDesc::MAX_FILE_BYTES as u64 + 1);
        File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)).context("cannot read it")?;
        if Scene::is_scene_file(&bytes) {
            return Ok(Self::Scene(bytes));
        }
        Ok(if bytes.starts_with(b"glTF") { Self::Gltf } else { Self::World(bytes) })
    }
}

/// An event, with its sides as indices into the file's bodies or nodes.
pub struct IndexedEvent {
    pub event: Event,
    pub sides: [Option<usize>; 2],
}

impl Simulation {
    pub fn open(input: &Input) -> Result<Self> {
        Contents::read(&input.file)
            .and_then(|contents| Self::load(input, &contents))
            .with_context(|| input.file.display().to_string())
    }

    pub fn load(input: &Input, contents: &Contents) -> Result<Self> {
        match contents {
            Contents::World(bytes) if snapshot::is_snapshot(bytes) => {
                Ok(Self::World(Box::new(snapshot::load(input, bytes)?)))
            }
            Contents::World(bytes) => {
                let mut desc = WorldDesc::from_json(bytes)?;
                desc.settings.simd = input.simd.unwrap_or(desc.settings.simd);
                Ok(Self::World(Box::new(World::from_desc(&desc)?)))
            }
            Contents::Scene(bytes) => {
                let mut scene = Scene::from_json(bytes)?;
                let mut overrides = *scene.overrides();
                overrides.simd = input.simd.or(overrides.simd);
                scene.set_overrides(overrides)?;
                scene.check_limits()?;
                scene.play()?;
                Ok(Self::Scene(Box::new(scene)))
            }
            Contents::Gltf => {
                let mut import = input.importer().open(&input.file)?;
                let mut overrides = *import.scene.overrides();
                overrides.simd = input.simd;
                import.scene.set_overrides(overrides)?;
                import.animate_to_step(0)?;
                import.scene.world_mut()?.check_crowding()?;
                import.scene.play()?;
                Ok(Self::Gltf(Box::new(import)))
            }
        }
    }

    pub fn world(&self) -> &World {
        match self {
            Self::World(world) => world,
            Self::Scene(scene) => scene.world().expect("loading made the world"),
            Self::Gltf(import) => import.scene.world().expect("loading made the world"),
        }
    }

    pub fn set_minimum_hit_speed(&mut self, speed: f32) -> Result<()> {
        match self {
            Self::World(world) => world.set_settings(world.settings().minimum_hit_speed(speed))?,
            Self::Scene(scene) => scene.set_overrides(scene.overrides().minimum_hit_speed(speed))?,
            Self::Gltf(import) => import.scene.set_overrides(import.scene.overrides().minimum_hit_speed(speed))?,
        }
        Ok(())
    }

    pub fn step(&mut self) -> Result<()> {
        match self {
            Self::World(world) => world.step(),
            Self::Scene(scene) => scene.step()?,
            Self::Gltf(import) => {
                import.animate_to_step(import.scene.world().map_or(0, World::step_count) + 1)?;
                import.scene.step()?;
            }
        }
        Ok(())
    }

    pub fn warnings(&self) -> Vec<String> {
        match self {
            Self::World(world) => world.warnings().iter().map(ToString::to_string).collect(),
            Self::Scene(scene) => scene.warnings().map(ToString::to_string).collect(),
            Self::Gltf(import) => {
                let of_the_file = import.warnings.iter().map(ToString::to_string);
                of_the_file.chain(import.scene.warnings().map(ToString::to_string)).collect()
            }
        }
    }

    /// A body's place in the file's `bodies`, or its node's in `nodes`.
    pub fn index_of(&self, body: BodyHandle) -> Option<usize> {
        self.scene().map_or(Some(body.index()), |scene| self.index_of_node(scene.node_of_body(body)?))
    }

    fn index_of_node(&self, node: NodeId) -> Option<usize> {
        if let Self::Gltf(import) = self { import.index_of(node) } else { Some(node.index()) }
    }

    fn scene(&self) -> Option<&Scene> {
        match self {
            Self::World(_) => None,
            Self::Scene(scene) => Some(scene),
            Self::Gltf(import) => Some(&import.scene),
        }
    }

    /// The number of the instance of a glTF node that a body is.
    pub fn instance_of(&self, body: BodyHandle) -> Option<usize> {
        let Self::Gltf(import) = self else { return None };
        import.instance_of(import.scene.node_of_body(body)?)
    }

    /// The bodies with their indices, in the file's order.
    pub fn bodies(&self) -> Vec<(usize, BodyRef<'_>)> {
        let mut bodies: Vec<_> =
            self.world().bodies().filter_map(|body| Some((self.index_of(body.handle())?, body))).collect();
        bodies.sort_by_key(|(index, _)| *index);
        bodies
    }

    pub fn movable_bodies(&self) -> Vec<(usize, BodyRef<'_>)> {
        self.bodies().into_iter().filter(|(_, body)| body.kind() != BodyKind::Static).collect()
    }

    /// What happened in the last step. In a scene, it is the nodes of colliders and triggers that meet.
    pub fn events(&self) -> Vec<IndexedEvent> {
        let by_body = |&event: &Event| {
            let bodies = match event.kind {
                EventKind::JointBreak { first, second, .. } => [first, second],
                _ => [event.bodies().next(), event.bodies().nth(1)],
            };
            IndexedEvent { event, sides: bodies.map(|body| self.index_of(body?)) }
        };
        let events = self.world().events().iter();
        let Some(scene) = self.scene() else { return events.map(by_body).collect() };
        let by_node = |collision: &drystone::scene::Collision| IndexedEvent {
            event: collision.event,
            sides: [collision.first, collision.second].map(|side| self.index_of_node(side.node)),
        };
        let is_of_a_body = |event: &&Event| matches!(event.kind, EventKind::Sleep { .. } | EventKind::Wake { .. });
        scene.collisions().iter().map(by_node).chain(events.filter(is_of_a_body).map(by_body)).collect()
    }
}
