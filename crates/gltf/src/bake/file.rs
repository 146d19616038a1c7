//! A glTF file keeps all that it draws, gains the animation and loses its physics.

use std::path::Path;

use drystone::World;
use drystone::scene::NodeId;
use serde_json::{Value, json};

use super::glb::Writer;
use super::track::Tracks;
use crate::error::{Error, Result, item};
use crate::limits;
use crate::read::schema::{RIGID_BODIES, SHAPES};
use crate::read::{Document, INSTANCING, Source, Target};
use crate::{Import, Importer};

impl Importer {
    /// Simulates a `.gltf` or `.glb` file for some steps, calling back after each, and gives the bytes of one `.glb`
    /// that holds the file's meshes, materials and images, and the run as its first animation.
    pub fn bake(
        &self,
        path: impl AsRef<Path>,
        steps: u32,
        mut after_step: impl FnMut(&World),
    ) -> std::result::Result<Vec<u8>, Error> {
        let source = Source::open(path.as_ref())?;
        let mut warnings = Vec::new();
        let document = Document::new(&source, &mut warnings)?;
        let mut import = self.import_document(&document, warnings)?;
        let mut writer = Writer::new(source.json.clone());
        remove_physics(&mut writer.json);
        embed_buffers(&mut writer, &document)?;
        embed_images(&mut writer, &document)?;
        if let Some(scene) = self.scene {
            writer.json["scene"] = scene.into();
        }

        let moving = moving_nodes(&mut writer, &import)?;
        let mut tracks = Tracks::new();
        import.animate_to_step(0)?;
        import.scene.world_mut()?;
        import.scene.play()?;
        for step in 0..=steps {
            if step > 0 {
                import.animate_to_step(step.into())?;
                import.scene.step()?;
                import.scene.world().inspect(|world| after_step(world));
            }
            for &(index, id) in &moving {
                let node = import.scene.node(id)?;
                tracks.record(index, step, node.position.as_vec3(), node.rotation)?;
            }
        }
        tracks.write(&mut writer, import.scene.world_settings().time_step)?;
        // The animations that have lost all their channels go last, since the tracks are merged with the first one.
        writer.list("animations").retain(|animation| animation["channels"] != json!([]));
        writer.finish()
    }
}

/// Prepares the file's nodes that have bodies for being animated, and gives their indices with the scene's nodes. An
/// instance cannot be animated, so each that is a body becomes a child of its node.
fn moving_nodes(writer: &mut Writer, import: &Import) -> Result<Vec<(usize, NodeId)>> {
    let has_body = |&id: &NodeId| import.scene.node(id).is_ok_and(|node| node.rigid_body.is_some());
    let mut moving = Vec::new();
    for index in 0..writer.list("nodes").len() {
        moving.extend(import.node(index).filter(has_body).map(|id| (index, id)));
        if !import.instances(index).any(|id| has_body(&id)) {
            continue;
        }
        let Some(fields) = writer.json["nodes"][index].as_object_mut() else { continue };
        fields
            .get_mut("extensions")
            .and_then(Value::as_object_mut)
            .and_then(|extensions| extensions.remove(INSTANCING));
        let drawn = ["mesh", "skin", "weights"].into_iter().filter_map(|name| fields.remove_entry(name));
        let drawn: Value = drawn.collect();
        limits::BAKED_BYTES
            .check((drawn.to_string().len() * size_of::<Value>() * import.instances(index).count()) as u64)?;
        let mut children = fields.get("children").and_then(Value::as_array).cloned().unwrap_or_default();
        for id in import.instances(index) {
            let child = writer.push("nodes", drawn.clone());
            children.push(child.into());
            moving.push((child, id));
        }
        writer.json["nodes"][index]["children"] = children.into();
    }
    for &(index, id) in &moving {
        // An animated node cannot have a matrix.
        let (node, fields) = (import.scene.node(id)?, &mut writer.json["nodes"][index]);
        fields.as_object_mut().and_then(|fields| fields.remove("matrix"));
        fields["translation"] = json!(node.position.to_array());
        fields["rotation"] = json!(node.rotation.to_array());
        fields["scale"] = json!(node.scale.to_array());
    }
    Ok(moving)
}

/// A viewer that knew the extensions would simulate the file again, and one that did not might refuse it.
fn remove_physics(json: &mut Value) {
    let is_other = |name: &str| ![RIGID_BODIES, SHAPES].contains(&name);
    let strip = |owner: &mut Value| {
        let Some(extensions) = owner.get_mut("extensions").and_then(Value::as_object_mut) else { return };
        extensions.retain(|name, _| is_other(name));
        if extensions.is_empty() {
            owner.as_object_mut().and_then(|fields| fields.remove("extensions"));
        }
    };
    strip(json);
    json.get_mut("nodes").and_then(Value::as_array_mut).into_iter().flatten().for_each(strip);
    for animation in json.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) {
            channels.retain(|channel| Target::pointer(channel).is_none_or(|pointer| pointer.split('/').all(is_other)));
        }
    }
    for list in ["extensionsUsed", "extensionsRequired"] {
        if let Some(names) = json.get_mut(list).and_then(Value::as_array_mut) {
            names.retain(|name| name.as_str().is_none_or(is_other));
        }
    }
}

/// Joins the buffers into the one that a `.glb` holds.
fn embed_buffers(writer: &mut Writer, document: &Document) -> Result<()> {
    // Each old buffer's new index, and where it starts there.
    let mut places = Vec::new();
    for (index, buffer) in std::mem::take(writer.list("buffers")).into_iter().enumerate() {
        // Compressed views name a buffer that has no contents, for where they would be unpacked.
        let mut extensions = buffer["extensions"].as_object().into_iter().flat_map(|extensions| extensions.values());
        let is_placeholder = buffer.get("uri").is_none() && extensions.any(|extension| extension["fallback"] == true);
        places.push(match is_placeholder {
            true => (1 + writer.push("buffers", buffer), 0),
            false => (0, writer.append(document.buffer(index)?)?),
        });
    }
    for (index, view) in writer.list("bufferViews").iter_mut().enumerate() {
        let shift = |range: &mut Value| {
            let Some(old) = range["buffer"].as_u64() else { return Ok(()) };
            let &(buffer, start) = item(&places, "buffers", old as usize, format_args!("bufferViews[{index}]"))?;
            range["byteOffset"] = range["byteOffset"].as_u64().unwrap_or(0).saturating_add(start as u64).into();
            range["buffer"] = buffer.into();
            Ok::<_, Error>(())
        };
        shift(view)?;
        view.get_mut("extensions")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(|all| all.values_mut())
            .try_for_each(shift)?;
    }
    Ok(())
}

/// An image that cannot be had keeps its URI, since the run is worth seeing without it.
fn embed_images(writer: &mut Writer, document: &Document) -> Result<()> {
    for index in 0..writer.list("images").len() {
        let (image, at) = (&writer.json["images"][index], format!("images[{index}].uri"));
        let Some(uri) = image["uri"].as_str() else { continue };
        let read = document.read_uri(uri, &at).and_then(|bytes| {
            let kind = media_type(&bytes).or(image["mimeType"].as_str()).map(str::to_owned);
            Ok((bytes, kind.ok_or_else(|| Error::unsupported(&at, "it is not a PNG, JPEG, WebP or KTX2 image"))?))
        });
        match read {
            Ok((bytes, kind)) => {
                let view = writer.view(&bytes, None)?;
                let image = &mut writer.json["images"][index];
                image.as_object_mut().and_then(|fields| fields.remove("uri"));
                (image["bufferView"], image["mimeType"]) = (view.into(), kind.into());
            }
            Err(error @ Error::TooLarge { .. }) => return Err(error),
            Err(error) => log::warn!("images[{index}] is not put into the baked file: {error}"),
        }
    }
    Ok(())
}

fn media_type(image: &[u8]) -> Option<&'static str> {
    match image {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        [0xab, b'K', b'T', b'X', b' ', b'2', ..] => Some("image/ktx2"),
        _ => None,
    }
}
