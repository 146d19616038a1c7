//! The macros that give a type its form in JSON. Without the feature `serde` they only define the type.

/// Defines a struct, and implements `Serialize` and `Deserialize` for it as an object with its fields in camel case.
///
/// A field that is absent or `null` has the value that it has in `default`, and a field with that value is not
/// written. An unknown or repeated field is an error. Users' files depend on the names, so never rename a field.
///
/// | On a field | Means |
/// |---|---|
/// | `#[serde(rename = "type")]` | It has another name in files. |
/// | `#[json(required)]` | A file must have it, and it is always written. |
/// | `#[json(required if test, "message")]` | The same, for values that pass the test. |
/// | `scale: Vec3 as OneOrThree` | It is written as `JsonValue<OneOrThree>` says, in place of its type's usual way. |
#[doc(hidden)]
#[macro_export]
macro_rules! json_object {
    (
        #[json(expecting = $expecting:literal, default = $default:expr)]
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {$(
            $(#[doc = $doc:literal])*
            $(#[serde($($serde:tt)*)])?
            $(#[json(required $(if $test:expr, $message:literal)?)])?
            $(#[state_hash($state_hash:ident)])?
            $field_visibility:vis $field:ident: $type:ty $(as $format:ty)?,
        )*}
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[doc = $doc])* $(#[state_hash($state_hash)])? $field_visibility $field: $type,)*
        }

        #[cfg(feature = "serde")]
        const _: () = {
            use ::serde::de::{Deserializer, MapAccess};
            use ::serde::{Deserialize, Serialize, Serializer};
            use $crate::json::{Entries, Json, JsonObject, JsonValue, Optional};

            #[derive(Deserialize)]
            #[serde(rename_all = "camelCase")]
            struct Given {
                $($(#[serde($($serde)*)])? $field: Option<Json<$type $(, $format)?>>,)*
            }

            #[derive(Serialize)]
            #[serde(rename_all = "camelCase")]
            struct Written<'a> {
                $(
                    $(#[serde($($serde)*)])?
                    #[serde(skip_serializing_if = "Optional::is_none")]
                    $field: Optional<Json<&'a $type $(, $format)?>>,
                )*
                /// This makes serde write a map. Some formats write a struct as a list, where no field can be left out.
                #[serde(flatten)]
                as_map: (),
            }

            impl JsonObject for $name {
                fn from_entries<'de, D: Deserializer<'de>>(entries: D) -> Result<Self, D::Error> {
                    let given = Given::deserialize(entries)?;
                    let mut value: Self = $default;
                    // Each field's name is reused for a variable, which says whether the input has that field.
                    $(let $field = given.$field.map(|given| value.$field = given.0).is_some();)*
                    $(if !$field && (false $(|| true $(&& $test(&value))?)?) {
                        let message = None $($(.or(Some($message)))?)?;
                        return Err($crate::json::missing_field(stringify!($field), message));
                    })*
                    Ok(value)
                }
            }

            impl JsonValue for $name {
                fn expected() -> String {
                    concat!($expecting, ", as an object in { }").into()
                }

                fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                    input.deserialize_map(Json::<Self>::visitor())
                }

                fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
                    let next_key = |map: &mut A, names| map.next_key_seed($crate::json::field_name(names, |_| true));
                    Self::from_entries(Entries::new(map, next_key))
                }

                fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                    let default: Self = $default;
                    // A field is written if it differs from its default, or is required.
                    $(let $field = !<$type as JsonValue<$($format)?>>::is_identical(&self.$field, &default.$field)
                        $(|| true $(&& $test(self))?)?;)*
                    $(let $field = Optional($field.then_some(Json::new(&self.$field)));)*
                    Written { $($field,)* as_map: () }.serialize(output)
                }

                fn is_identical(&self, other: &Self) -> bool {
                    $(<$type as JsonValue<$($format)?>>::is_identical(&self.$field, &other.$field))&&*
                }
            }

            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                    Self::read(input)
                }
            }

            impl Serialize for $name {
                fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                    self.write(output)
                }
            }
        };
    };
}

/// Lets an enum be a field of a `json_object!`. It is written as the name that its own `Serialize` gives the variant.
#[doc(hidden)]
#[macro_export]
macro_rules! json_enum {
    ($type:ty) => {
        #[cfg(feature = "serde")]
        impl $crate::json::JsonValue for $type {
            fn expected() -> String {
                format!("one of {:?}", $crate::json::variant_names::<Self>())
            }

            fn from_scalar<E: ::serde::de::Error>(given: ::serde::de::Unexpected<'_>) -> Result<Self, E> {
                $crate::json::read_variant(given)
            }

            fn write<S: ::serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.collect_str(&::std::fmt::from_fn(|text| ::serde::Serialize::serialize(self, text)))
            }
        }
    };
}
