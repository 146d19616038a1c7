//! The keys of animations.

use glam::DVec4;
use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::{Document, Property, Target, parse};
use crate::error::{Error, Result, item};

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

/// One property over time.
#[derive(Debug)]
pub(crate) struct Channel {
    pub(crate) property: Property,
    interpolation: Interpolation,
    /// At least one, and rising.
    times: Vec<f32>,
    /// One for each time. A spline has three: the in-tangent, the value and the out-tangent.
    values: Vec<[f32; 4]>,
}

impl Document<'_> {
    /// For each animation, what each of its channels changes.
    pub(crate) fn targets(&self) -> Vec<Vec<Option<Target>>> {
        let animations = self.source.json["animations"].as_array().into_iter().flatten();
        animations
            .map(|animation| animation["channels"].as_array().into_iter().flatten().map(Target::of).collect())
            .collect()
    }

    /// The keys of a channel that exists.
    pub(crate) fn channel(&self, index: usize, place: usize, property: Property) -> Result<Channel> {
        let animation = &self.source.json["animations"][index];
        let samplers = animation["samplers"].as_array().map_or(&[][..], Vec::as_slice);
        let at = format!("animations[{index}].channels[{place}].sampler");
        let sampler: usize = parse(&animation["channels"][place]["sampler"], &at)?;
        let (found, at) =
            (item(samplers, "samplers", sampler, at)?, format!("animations[{index}].samplers[{sampler}]"));
        let sampler: Sampler = parse(found, &at)?;

        let times = self.accessor::<f32, 1>(sampler.input, format_args!("{at}.input"))?.into_flattened();
        if times.is_empty() || !times.is_sorted() {
            return Err(Error::invalid(format_args!("{at}.input"), "it must list at least one time, in rising order"));
        }
        let at = format_args!("{at}.output");
        let values: Vec<_> = match property.width() {
            1 => self.accessor::<f32, 1>(sampler.output, at)?.into_iter().map(|[x]| [x, 0.0, 0.0, 0.0]).collect(),
            3 => self.accessor::<f32, 3>(sampler.output, at)?.into_iter().map(|[x, y, z]| [x, y, z, 0.0]).collect(),
            _ => self.accessor::<f32, 4>(sampler.output, at)?,
        };
        let needed = times.len() * if sampler.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if values.len() != needed {
            return Err(Error::invalid(
                at,
                format_args!("it has {} values, and its times need {needed}", values.len()),
            ));
        }
        let channel = Channel { property, interpolation: sampler.interpolation, times, values };
        if property.is_never_negative() && channel.keys().any(|key| key.min_element() < 0.0) {
            return Err(Error::invalid(
                at,
                "it has a negative value, and the field that it animates must be 0 or more",
            ));
        }
        Ok(channel)
    }
}

impl Channel {
    pub(crate) fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Its value at each of its times.
    pub(crate) fn keys(&self) -> impl Iterator<Item = DVec4> {
        (0..self.times.len()).map(|key| self.key(key))
    }

    fn key(&self, key: usize) -> DVec4 {
        self.stored(if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key })
    }

    fn stored(&self, place: usize) -> DVec4 {
        DVec4::from_array(self.values[place].map(f64::from))
    }

    /// Its value at a time, which is the first or the last outside its keys. A rotation is not normalised.
    pub(crate) fn sample(&self, time: f32) -> DVec4 {
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step || self.property.is_flag()
        {
            return self.key(next.saturating_sub(1));
        }
        let (from, to) = (self.key(next - 1), self.key(next));
        let span = f64::from(self.times[next]) - f64::from(self.times[next - 1]);
        let share = (f64::from(time) - f64::from(self.times[next - 1])) / span;
        let rest = 1.0 - share;
        if self.interpolation == Interpolation::CubicSpline {
            // A cubic Hermite spline, as a smoothstep between the values plus the terms of the two tangents.
            let (leaving, arriving) = (self.stored(3 * next - 1) * span, self.stored(3 * next) * span);
            let level = from.lerp(to, share * share * (3.0 - 2.0 * share));
            let value = level + (leaving * rest - arriving * share) * (share * rest);
            // A spline may overshoot its keys.
            return if self.property.is_never_negative() { value.max(DVec4::ZERO) } else { value };
        }
        if self.property.width() != 4 {
            return from.lerp(to, share);
        }
        // Spherical linear interpolation along the shorter arc, without the division that normalising makes needless.
        let to = if from.dot(to) < 0.0 { -to } else { to };
        let angle = 2.0 * libm::atan2((to - from).length(), (to + from).length());
        if angle < 1e-9 { from } else { from * libm::sin(rest * angle) + to * libm::sin(share * angle) }
    }
}
