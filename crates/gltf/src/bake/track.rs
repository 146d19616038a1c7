use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::ANIMATION;
use super::glb::Writer;
use crate::error::Result;
use crate::limits::{self, Budget};
use crate::read::Target;

/// A time, a position and a rotation.
const KEY_BYTES: u64 = 32;

/// The poses of one node. A stretch in which it lies still has a key at each end, and none between.
#[derive(Default)]
struct Track {
    steps: Vec<u32>,
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
}

pub(super) struct Tracks {
    by_node: BTreeMap<usize, Track>,
    bytes: Budget,
}

impl Tracks {
    pub(super) fn new() -> Self {
        Self { by_node: BTreeMap::new(), bytes: Budget::new(limits::BAKED_BYTES) }
    }

    pub(super) fn record(&mut self, node: usize, step: u32, position: Vec3, rotation: Quat) -> Result<()> {
        let track = self.by_node.entry(node).or_default();
        let (position, mut rotation) = (position.to_array(), rotation.to_array());
        // Some players blend the numbers as they are, so neighbouring keys must not have opposite signs.
        if track.rotations.last().is_some_and(|last| last.iter().zip(rotation).map(|(a, b)| a * b).sum::<f32>() < 0.0) {
            rotation = rotation.map(|part| -part);
        }
        if track.positions.ends_with(&[position; 2]) && track.rotations.ends_with(&[rotation; 2]) {
            track.steps.pop();
        } else {
            self.bytes.spend(KEY_BYTES)?;
            track.positions.push(position);
            track.rotations.push(rotation);
        }
        track.steps.push(step);
        Ok(())
    }

    /// Adds the run as the file's first animation, which is the one that viewers play. The file's own first animation
    /// played during the run, so its channels are copied in, except those that these tracks replace.
    pub(super) fn write(self, writer: &mut Writer, time_step: f32) -> Result<()> {
        let played = |list: &str| writer.json["animations"][0][list].as_array().cloned().unwrap_or_default();
        let (mut samplers, mut channels, mut inputs) = (played("samplers"), played("channels"), BTreeMap::new());
        let is_recorded = |channel: &Value| match Target::of(channel) {
            Some(Target::Played(node, property)) => property.is_pose() && self.by_node.contains_key(&node),
            _ => false,
        };
        channels.retain(|channel| !is_recorded(channel));
        for (node, Track { steps, positions, rotations }) in self.by_node {
            let input = match inputs.get(&steps) {
                Some(&input) => input,
                None => {
                    let times: Vec<_> =
                        steps.iter().map(|&step| [(f64::from(step) * f64::from(time_step)) as f32]).collect();
                    *inputs.entry(steps).or_insert(writer.floats(&times, None)?)
                }
            };
            for (path, output) in
                [("translation", writer.floats(&positions, None)?), ("rotation", writer.floats(&rotations, None)?)]
            {
                channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
                samplers.push(json!({ "input": input, "output": output }));
            }
        }
        if !channels.is_empty() {
            writer
                .list("animations")
                .insert(0, json!({ "name": ANIMATION, "samplers": samplers, "channels": channels }));
        }
        Ok(())
    }
}
