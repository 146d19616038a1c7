//! A collision rule as data: the pairs of nodes that it refuses.

use std::collections::BTreeMap;

use super::{NodeRef, Reader, Writer};
use crate::scene::NodeId;
use crate::{Error, Scene};

drystone_shapes::json_object! {
    #[json(expecting = "two lists of nodes", default = Self::default())]
    /// No node of one list meets any node of the other.
    #[derive(Default, PartialEq)]
    pub(super) struct Refusal {
        #[json(required)]
        first: Vec<NodeRef>,
        #[json(required)]
        second: Vec<NodeRef>,
    }
}

pub(super) fn save(refused: Vec<[Vec<NodeId>; 2]>, writer: &mut Writer) -> Vec<Refusal> {
    let mut places = |nodes: Vec<NodeId>| nodes.into_iter().map(|id| writer.node(id)).collect();
    refused.into_iter().map(|[first, second]| Refusal { first: places(first), second: places(second) }).collect()
}

pub(super) fn load(refusals: &[Refusal], reader: &Reader, scene: &mut Scene) -> Result<(), Error> {
    // For each node, the lists that it is in, in rising order. The two lists of a refusal differ in their lowest bit.
    let mut lists = BTreeMap::<NodeId, Vec<usize>>::new();
    for (index, Refusal { first, second }) in refusals.iter().enumerate() {
        for (side, (field, nodes)) in [("first", first), ("second", second)].into_iter().enumerate() {
            for (place, node) in nodes.iter().enumerate() {
                let id = reader.node(node);
                let id = id.map_err(|error| error.within(format_args!("refusedPairs[{index}].{field}[{place}]")))?;
                lists.entry(id).or_default().push(2 * index + side);
            }
        }
    }
    scene.set_collision_rule(move |first, second| {
        let are_opposed = |(first, second): (&Vec<usize>, &Vec<usize>)| {
            first.iter().any(|list| second.binary_search(&(list ^ 1)).is_ok())
        };
        !lists.get(&first).zip(lists.get(&second)).is_some_and(are_opposed)
    })
}
