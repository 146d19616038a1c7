use serde::ser::{Error, Serialize, SerializeMap, Serializer};

use crate::desc::fields::{Value, Visit};
use crate::{HeightfieldMaterial, ShapeDesc};

impl Serialize for ShapeDesc {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Field { name: "", value: Value::Child(self), depth: 0 }.serialize(out)
    }
}

impl Serialize for HeightfieldMaterial {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        write_map(out, 0, |visit| self.for_each_field(visit))
    }
}

fn write_map<S: Serializer>(out: S, depth: usize, fields: impl Fn(Visit<'_>)) -> Result<S::Ok, S::Error> {
    let mut count = 0;
    fields(&mut |_, _| count += 1);
    let (mut map, mut result) = (out.serialize_map(Some(count))?, Ok(()));
    fields(&mut |name, value| {
        if result.is_ok() {
            result = map.serialize_entry(name, &Field { name, value, depth });
        }
    });
    result.and_then(|()| map.end())
}

struct Field<'a> {
    name: &'static str,
    value: Value<'a>,
    depth: usize,
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Field { value, ..*self };
        match self.value {
            Value::Text(text) => out.serialize_str(text),
            Value::Flag(flag) => out.serialize_bool(flag),
            Value::Number(number) if number.is_finite() => out.serialize_f32(number),
            Value::Number(number) => Err(Error::custom(format_args!("{} must be finite, but has {number}", self.name))),
            Value::Numbers(numbers) => out.collect_seq(numbers.iter().map(|&number| inner(Value::Number(number)))),
            Value::Integer(integer) => out.serialize_u32(integer),
            Value::Integers(integers) => integers.serialize(out),
            Value::Points(points) => {
                out.collect_seq((0..3 * points.len()).map(|at| inner(Value::Number(points[at / 3][at % 3]))))
            }
            Value::Materials(materials) => materials.serialize(out),
            Value::MaterialIndices(indices) => indices.serialize(out),
            Value::Child(_) if self.depth > ShapeDesc::MAX_NESTING => Err(Error::custom(crate::check::too_deep())),
            Value::Child(child) => write_map(out, self.depth + 1, |visit| child.for_each_field(visit)),
            Value::Children(children) => out.collect_seq(children.iter().map(|child| inner(Value::Child(child)))),
        }
    }
}
