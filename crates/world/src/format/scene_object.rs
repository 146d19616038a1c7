//! The macro that gives a part of a scene its form in a scene file. Without the feature `serde` it only defines the type.

/// Defines a struct, and from the same list of fields a twin of it that is a `json_object!`. `Stored` converts between them.
///
/// The twin is needed because some values mean nothing outside their scene: a file names a node by its place, and a
/// shared shape or mesh by a name. Mark such a field, or one that holds another `scene_object!`, with `=> Linked`. Any
/// other field is stored as it is, and takes the attributes of `json_object!`. The fields after `with` are only in the twin.
macro_rules! scene_object {
    (
        #[json(expecting = $expecting:literal, default = $default:expr)]
        $(#[$attribute:meta])*
        pub struct $name:ident {$(
            $(#[doc = $doc:expr])*
            $(#[serde($($serde:tt)*)])?
            $(#[json($required:ident)])?
            $visibility:vis $field:ident: $type:ty $(as $format:ty)? $(=> $link:ident)?,
        )*}
        $(with { $($extra:ident: $extra_type:ty,)* })?
    ) => {
        $(#[$attribute])*
        pub struct $name {
            $($(#[doc = $doc])* $visibility $field: $type,)*
        }

        #[cfg(feature = "serde")]
        const _: () = {
            use $crate::format::scene::{Linked, Reader, Stored, Writer};

            drystone_shapes::json_object! {
                #[json(
                    expecting = $expecting,
                    default = <$name as Stored<Linked>>::save(&$default, &mut Writer::default())
                )]
                #[derive(PartialEq)]
                pub(crate) struct Twin {
                    $($(pub $extra: $extra_type,)*)?
                    $(
                        $(#[serde($($serde)*)])?
                        $(#[json($required)])?
                        pub $field: <$type as Stored<$($link)?>>::Saved $(as $format)?,
                    )*
                }
            }

            impl Stored<Linked> for $name {
                type Saved = Twin;

                fn save(&self, writer: &mut Writer) -> Twin {
                    Twin {
                        $($($extra: Default::default(),)*)?
                        $($field: <$type as Stored<$($link)?>>::save(&self.$field, writer),)*
                    }
                }

                fn load(saved: Twin, reader: &mut Reader) -> Result<Self, $crate::Error> {
                    Ok(Self {$(
                        $field: <$type as Stored<$($link)?>>::load(saved.$field, reader)
                            .map_err(|error| error.within(drystone_shapes::json::name_in_files(stringify!($field))))?,
                    )*})
                }
            }
        };
    };
}
pub(crate) use scene_object;
