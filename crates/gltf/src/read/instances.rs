//! `EXT_mesh_gpu_instancing`, which draws a node's mesh once for each of many transforms.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::{Document, LocalTransform, parse};
use crate::error::{Error, Result, item};
use crate::limits;

pub(crate) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

#[derive(Deserialize)]
struct Instancing {
    attributes: BTreeMap<String, Index<Accessor>>,
}

impl Document<'_> {
    pub(crate) fn is_instanced(&self, node: usize) -> bool {
        self.source.json["nodes"][node]["extensions"].get(INSTANCING).is_some()
    }

    /// The transforms of a node's instances, in that node's space, if it has any.
    pub(crate) fn instances(&self, node: usize) -> Result<Option<Vec<LocalTransform>>> {
        let Some(found) = self.source.json["nodes"][node]["extensions"].get(INSTANCING) else { return Ok(None) };
        let at = format!("nodes[{node}].extensions.{INSTANCING}");
        let Instancing { attributes } = parse(found, &at)?;

        // Attributes that only a renderer reads, such as colours, also give the number of instances.
        let mut count = None;
        for (name, index) in &attributes {
            let at = format_args!("{at}.attributes.{name}");
            let own = item(&self.core.accessors, "accessors", index.value(), at)?.count.0;
            let (first, wanted) = *count.get_or_insert((name, own));
            if own != wanted {
                return Err(Error::invalid(at, format_args!("it has {own} elements, and {first} has {wanted}")));
            }
        }
        let Some((_, count)) = count else {
            return Err(Error::invalid(format_args!("{at}.attributes"), "it must name at least one accessor"));
        };
        limits::INSTANCE_NODES.check(count)?;
        self.numbers.spend(count)?;

        let translations = self.instance_attribute(&attributes, "TRANSLATION", &at)?;
        let rotations = self.instance_attribute(&attributes, "ROTATION", &at)?;
        let scales = self.instance_attribute(&attributes, "SCALE", &at)?;
        let transform = |instance: usize| {
            let translation = translations.get(instance).copied().map_or(Vec3::ZERO, Vec3::from_array);
            let rotation = rotations.get(instance).copied().map_or(Quat::IDENTITY, Quat::from_array);
            let scale = scales.get(instance).copied().map_or(Vec3::ONE, Vec3::from_array);
            LocalTransform::from_parts(translation.as_dvec3(), rotation, scale).ok_or_else(|| {
                let reason = format_args!("element {instance} is zero; no turn is [0, 0, 0, 1]");
                Error::invalid(format_args!("{at}.attributes.ROTATION"), reason)
            })
        };
        (0..count as usize).map(transform).collect::<Result<_>>().map(Some)
    }

    /// An attribute's elements, of which there are none if it is absent.
    fn instance_attribute<const N: usize>(
        &self,
        attributes: &BTreeMap<String, Index<Accessor>>,
        name: &str,
        at: &str,
    ) -> Result<Vec<[f32; N]>> {
        attributes
            .get(name)
            .map_or(Ok(Vec::new()), |&index| self.accessor(index, format_args!("{at}.attributes.{name}")))
    }
}
