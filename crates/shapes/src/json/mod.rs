//! Descriptors in JSON, and in any other self-describing format that serde has. Shapes and world files share this.
//!
//! A struct that is defined inside `json_object!` is read and written by serde's derives. What
//! the derives lack is added in two places: [`JsonValue`] says how each type of field is written, and `names` checks
//! keys and variants, so that a slip is answered with the nearest known name.

mod flat;
mod geometry;
mod layout;
mod names;
mod problem;
mod shape;
mod value;

pub(crate) use flat::Flat;
pub use layout::Layout;
pub use names::{Entries, JsonObject, field_name, missing_field, name_in_files};
pub use problem::{Problem, from_str, to_string};
pub(crate) use shape::{Fields, HEIGHTFIELD_FIELDS};
pub use value::{Json, JsonValue, MAX_LIST_ITEMS, OneOrThree, Optional, number, read_variant, variant_names};

use crate::{ShapeDesc, ShapeError, ShapeErrorKind};

impl ShapeDesc {
    /// Reads a descriptor. An unknown field or type is an error, with its path and the nearest known name.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::ShapeDesc;
    ///
    /// assert_eq!(ShapeDesc::from_json(r#"{ "type": "box", "size": 2 }"#)?, ShapeDesc::cuboid([2.0; 3]));
    /// # Ok::<(), drystone_shapes::ShapeError>(())
    /// ```
    pub fn from_json(text: &str) -> Result<Self, ShapeError> {
        from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|Problem { path, message }| ShapeError::new(ShapeErrorKind::Unreadable, path, message))
    }

    /// Writes the descriptor so that it reads back exactly. It fails on a number that is not finite, which JSON lacks.
    pub fn to_json(&self) -> Result<String, ShapeError> {
        to_string(self, Layout::Compact).map_err(|Problem { path, message }| ShapeError::invalid(path, message))
    }
}
