use super::ShapeDesc;
use super::fields::Value;

impl ShapeDesc {
    /// A hash of everything in it. Equal descriptors have equal keys, on every platform.
    ///
    /// It is not made to withstand forgery: [`ShapeCache`](crate::ShapeCache) also compares the descriptors.
    pub fn key(&self) -> u64 {
        let mut hasher = Hasher { state: 0, children_left: Self::MAX_CHILDREN };
        hasher.desc(self, 0);
        hasher.state
    }
}

struct Hasher {
    state: u64,
    /// What lies past the limits cannot be built, and is not read.
    children_left: usize,
}

impl Hasher {
    fn word(&mut self, word: u64) {
        let mixed = (self.state ^ word).wrapping_add(0x9E37_79B9_7F4A_7C15).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        self.state = mixed ^ (mixed >> 29);
    }

    fn list<T>(&mut self, items: &[T], mut each: impl FnMut(&mut Self, &T)) {
        self.word(items.len() as u64);
        items.iter().for_each(|item| each(self, item));
    }

    fn text(&mut self, text: &str) {
        self.list(text.as_bytes(), |hasher, &byte| hasher.word(byte.into()));
    }

    fn number(&mut self, number: &f32) {
        // The two zeros are equal, and NaNs differ between platforms.
        self.word(if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits().into() });
    }

    fn desc(&mut self, desc: &ShapeDesc, depth: usize) {
        if depth <= ShapeDesc::MAX_NESTING && self.children_left > 0 {
            self.children_left -= 1;
            desc.for_each_field(&mut |name, value| self.field(name, value, depth));
            self.word(0);
        }
    }

    fn field(&mut self, name: &str, value: Value<'_>, depth: usize) {
        self.text(name);
        match value {
            Value::Text(text) => self.text(text),
            Value::Flag(flag) => self.word(flag.into()),
            Value::Number(number) => self.number(&number),
            Value::Numbers(numbers) => self.list(numbers, Self::number),
            Value::Integer(integer) => self.word(integer.into()),
            Value::Integers(integers) => self.list(integers, |hasher, &integer| hasher.word(integer.into())),
            Value::Points(points) => {
                self.list(points, |hasher, point| point.to_array().iter().for_each(|part| hasher.number(part)));
            }
            Value::Materials(materials) => self.list(materials, |hasher, material| {
                material.for_each_field(&mut |name, value| hasher.field(name, value, depth));
                hasher.word(0);
            }),
            Value::MaterialIndices(indices) => {
                self.list(indices, |hasher, index| hasher.word(index.map_or(256, u64::from)));
            }
            Value::Child(child) => self.desc(child, depth + 1),
            Value::Children(children) => self.list(children, |hasher, child| hasher.desc(child, depth + 1)),
        }
    }
}
