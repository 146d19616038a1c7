//! The channels of animations that move nodes.

use glam::DVec4;
use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::{Document, parse};
use crate::error::{Error, Result, item};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Interpolation {
    Step,
    #[default]
    Linear,
    CubicSpline,
}

#[derive(Deserialize)]
struct Sampler {
    input: Index<Accessor>,
    output: Index<Accessor>,
    #[serde(default)]
    interpolation: Interpolation,
}

/// One property of one node over time.
#[derive(Debug)]
pub(crate) struct Channel {
    pub(crate) node: usize,
    pub(crate) property: Property,
    interpolation: Interpolation,
    /// At least one, and rising.
    times: Vec<f32>,
    /// One for each time. A spline has three: the in-tangent, the value and the out-tangent.
    values: Vec<[f32; 4]>,
}

impl Document<'_> {
    /// For each animation, its channels that move, turn or scale one of the wanted nodes.
    pub(crate) fn animations(&self, is_wanted: &[bool]) -> Result<Vec<Vec<Channel>>> {
        let animations = self.source.json["animations"].as_array().into_iter().flatten().enumerate();
        let read = |(index, animation): (usize, &serde_json::Value)| {
            let samplers = animation["samplers"].as_array().map_or(&[][..], Vec::as_slice);
            let mut channels = Vec::new();
            for (place, channel) in animation["channels"].as_array().into_iter().flatten().enumerate() {
                let node = channel["target"]["node"].as_u64().and_then(|node| usize::try_from(node).ok());
                let Some(node) = node.filter(|&node| is_wanted.get(node) == Some(&true)) else { continue };
                let property = match channel["target"]["path"].as_str() {
                    Some("translation") => Property::Translation,
                    Some("rotation") => Property::Rotation,
                    Some("scale") => Property::Scale,
                    _ => continue,
                };
                let at = format!("animations[{index}].channels[{place}].sampler");
                let sampler: usize = parse(&channel["sampler"], &at)?;
                let (found, at) =
                    (item(samplers, "samplers", sampler, at)?, format!("animations[{index}].samplers[{sampler}]"));
                channels.push(self.channel(node, property, &parse(found, &at)?, &at)?);
            }
            Ok(channels)
        };
        animations.map(read).collect()
    }

    fn channel(&self, node: usize, property: Property, sampler: &Sampler, at: &str) -> Result<Channel> {
        let times = self.accessor::<f32, 1>(sampler.input, format_args!("{at}.input"))?.into_flattened();
        if times.is_empty() || !times.is_sorted() {
            return Err(Error::invalid(format_args!("{at}.input"), "it must list at least one time, in rising order"));
        }
        let at = format_args!("{at}.output");
        let values = match property {
            Property::Rotation => self.accessor::<f32, 4>(sampler.output, at)?,
            _ => self.accessor::<f32, 3>(sampler.output, at)?.into_iter().map(|[x, y, z]| [x, y, z, 0.0]).collect(),
        };
        let needed = times.len() * if sampler.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if values.len() != needed {
            return Err(Error::invalid(
                at,
                format_args!("it has {} values, and its times need {needed}", values.len()),
            ));
        }
        Ok(Channel { node, property, interpolation: sampler.interpolation, times, values })
    }
}

impl Channel {
    pub(crate) fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Its value at a time, which is the first or the last outside its keys. A rotation is not normalised.
    pub(crate) fn sample(&self, time: f32) -> DVec4 {
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        let stored = |place: usize| DVec4::from_array(self.values[place].map(f64::from));
        let value = |key: usize| stored(if is_spline { 3 * key + 1 } else { key });
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1));
        }
        let (from, to) = (value(next - 1), value(next));
        let span = f64::from(self.times[next]) - f64::from(self.times[next - 1]);
        let share = (f64::from(time) - f64::from(self.times[next - 1])) / span;
        let rest = 1.0 - share;
        if is_spline {
            // A cubic Hermite spline, as a smoothstep between the values plus the terms of the two tangents.
            let (leaving, arriving) = (stored(3 * next - 1) * span, stored(3 * next) * span);
            let level = from.lerp(to, share * share * (3.0 - 2.0 * share));
            return level + (leaving * rest - arriving * share) * (share * rest);
        }
        if self.property != Property::Rotation {
            return from.lerp(to, share);
        }
        // Spherical linear interpolation along the shorter arc, without the division that normalising makes needless.
        let to = if from.dot(to) < 0.0 { -to } else { to };
        let angle = 2.0 * libm::atan2((to - from).length(), (to + from).length());
        if angle < 1e-9 { from } else { from * libm::sin(rest * angle) + to * libm::sin(share * angle) }
    }
}
