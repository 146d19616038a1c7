//! Mutations that leave a file valid JSON, so that most inputs get past the parser.

use serde_json::{Value, json};

use crate::input::EXTREMES;

/// A small generator, since a mutation must follow from libFuzzer's seed.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }

    /// An extreme number or an everyday one, of either sign.
    pub fn number(&mut self) -> f32 {
        let size = if self.below(2) == 0 { EXTREMES[self.below(EXTREMES.len())] } else { self.below(17) as f32 / 4.0 };
        if self.below(4) == 0 { -size } else { size }
    }
}

/// The JSON pointer of every value, but of few in a long list of numbers.
fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            let stride = if items.first().is_some_and(Value::is_number) { 1 + items.len() / 7 } else { 1 };
            items
                .iter()
                .enumerate()
                .step_by(stride)
                .for_each(|(index, item)| pointers(item, format!("{at}/{index}"), found));
        }
        Value::Object(fields) => fields.iter().for_each(|(name, field)| pointers(field, format!("{at}/{name}"), found)),
        _ => {}
    }
    found.push(at);
}

fn all_pointers(value: &Value) -> Vec<String> {
    let mut found = Vec::new();
    pointers(value, String::new(), &mut found);
    found
}

fn change(value: &mut Value, dice: &mut Dice) {
    match value {
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(number) => {
            *value = match dice.below(8) {
                0 | 1 => json!(dice.below(6)),
                2 => json!([255, 256, 5121, 5123, 5126, 65536, u32::MAX.into(), u64::MAX][dice.below(8)]),
                3 => json!(number.as_f64().map(|old| old * [-1.0, 0.5, 2.0, 1.000001][dice.below(4)])),
                _ => json!(dice.number()),
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let at = dice.below(items.len());
            match dice.below(2) {
                _ if items[at].is_number() && dice.below(4) > 0 => items.fill(json!(dice.number())),
                0 => drop(items.remove(at)),
                _ => items.push(items[at].clone()),
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            let name = fields.keys().nth(dice.below(fields.len())).cloned().unwrap_or_default();
            fields.remove(&name);
        }
        _ => {}
    }
}

/// Copies something of the donor's into a list or an object that has the same role, such as `bodies` or a body.
fn graft(document: &mut Value, donor: &Value, dice: &mut Dice) -> Option<()> {
    let role = |pointer: &str| {
        let mut names = pointer.rsplit('/');
        let last = names.next().unwrap_or_default();
        if last.parse::<usize>().is_ok() { format!("{}/", names.next().unwrap_or_default()) } else { last.to_owned() }
    };
    let sources = all_pointers(donor);
    let source = &sources[dice.below(sources.len())];
    let ((parent, name), value) = (source.rsplit_once('/')?, donor.pointer(source)?.clone());
    let mut places = all_pointers(document);
    places.retain(|place| role(place) == role(parent));
    match document.pointer_mut(places.get(dice.below(places.len()))?)? {
        Value::Array(items) => items.push(value),
        Value::Object(fields) => drop(fields.insert(name.to_owned(), value)),
        _ => {}
    }
    Some(())
}

fn write(document: &Value, out: &mut [u8]) -> Option<usize> {
    let text = document.to_string();
    out.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
    Some(text.len())
}

/// Changes a few values in place, and gives the new length. One time in six it changes bytes instead.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut dice = Dice(seed.into());
    let as_json = |mut document: Value| {
        let places = all_pointers(&document);
        if dice.below(4) == 0 {
            let donor = document.clone();
            graft(&mut document, &donor, &mut dice);
        }
        for _ in 0..=dice.below(2) {
            change(document.pointer_mut(&places[dice.below(places.len())])?, &mut dice);
        }
        Some(document)
    };
    let document = serde_json::from_slice(&data[..size]).ok().filter(|_| !seed.is_multiple_of(6)).and_then(as_json);
    let written = document.and_then(|document| write(&document, &mut data[..max_size]));
    written.unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(data, size, max_size))
}

/// Writes the first file with a part of the second, and gives its length, or 0 if there is none.
pub fn cross(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
    let (Ok(mut document), Ok(donor)) = (serde_json::from_slice(first), serde_json::from_slice(second)) else {
        return 0;
    };
    graft(&mut document, &donor, &mut Dice(seed.into())).and_then(|()| write(&document, out)).unwrap_or(0)
}
