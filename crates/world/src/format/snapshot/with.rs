//! For `#[serde(with = "...")]` on a system's fields, whose types have no serde of their own.

/// A `CowVec<T>`, as a list.
pub(crate) mod cow_vec {
    use drystone_geom::cow_vec::CowVec;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(items: &CowVec<T>, output: S) -> Result<S::Ok, S::Error> {
        items.iter().collect::<Vec<_>>().serialize(output)
    }

    pub fn deserialize<'de, T, D>(input: D) -> Result<CowVec<T>, D::Error>
    where
        T: Clone + Default + Deserialize<'de>,
        D: Deserializer<'de>,
    {
        Vec::deserialize(input).map(CowVec::from_iter)
    }
}

/// An `Arc<Aabb>`, as its lowest and highest corner.
pub(crate) mod shared_aabb {
    use std::sync::Arc;

    use drystone_geom::Aabb;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(bounds: &Aabb, output: S) -> Result<S::Ok, S::Error> {
        [bounds.min, bounds.max].serialize(output)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Arc<Aabb>, D::Error> {
        Deserialize::deserialize(input).map(|[min, max]: [_; 2]| Arc::new(Aabb::new(min, max)))
    }
}
