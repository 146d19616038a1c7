//! Telling the kinds of JSON file apart, by the names of their outermost fields.

use std::fmt;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    World,
    Scene,
    Gltf,
}

impl FileKind {
    /// What the text is, as far as it can be read.
    pub fn of(text: &str) -> Option<Self> {
        let mut kind = None;
        // An error in the text, or stopping early, leaves what was found before it.
        serde_json::Deserializer::from_str(text).deserialize_map(Keys(&mut kind)).ok();
        kind
    }

    /// What to tell someone who gave a file of this kind where another was expected.
    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::World => "it is a world file, which has \"bodies\"; read it with WorldDesc::from_json",
            Self::Scene => "it is a scene file, which has \"nodes\"; read it with Scene::from_json",
            Self::Gltf => {
                "it is a glTF file, which has \"asset\"; name it .gltf, or read it with drystone_gltf::Importer"
            }
        }
    }
}

struct Keys<'a>(&'a mut Option<FileKind>);

impl<'de> Visitor<'de> for Keys<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "bodies" => *self.0 = Some(FileKind::World),
                "asset" => *self.0 = Some(FileKind::Gltf),
                // glTF has "nodes" too, so a scene is only the best guess so far.
                "nodes" | "project" | "overrides" | "geometries" | "built" => *self.0 = Some(FileKind::Scene),
                _ => {}
            }
            if matches!(self.0, Some(FileKind::World | FileKind::Gltf)) {
                break;
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
