//! A mutable compound's list of children, in which an index, a key and an insertion each cost log n.
//!
//! Each child has a label, and the labels rise along the list, so its index is the number of labels below its own.
//!
//! This is the order-maintenance problem, solved by list labelling.

use std::ops::Range;
use std::sync::Arc;

use drystone_geom::{Pose, Transform};
use glam::{Mat3, Vec3};

use crate::build::{Placement, ShapeBuilder, check_reach, child_pose};
use crate::compound::trie::{Plain, Trie};
use crate::compound::{Compound, ShapePart};
use crate::{ShapeDesc, ShapeError, ShapeErrorKind, ShapeForm, check};

/// The first child's label, which leaves as much room before it as after.
const FIRST_LABEL: u128 = 1 << 112;
/// Between the labels of children that are added at an end.
const LABEL_STEP: u128 = 1 << 64;

#[derive(Clone)]
pub(super) struct Child {
    pub desc: ShapeDesc,
    /// Its parts have this key and the following ones. No key is used twice.
    first_key: u32,
    /// Its parts before `motion`, so that moving it builds nothing.
    local: Arc<[ShapePart]>,
    motion: Transform,
    descriptors: usize,
}

impl Child {
    pub fn keys(&self) -> Range<u32> {
        self.first_key..self.first_key + self.local.len() as u32
    }

    /// A child with no parts still has a key to be known by.
    fn key_count(&self) -> u32 {
        self.local.len().max(1) as u32
    }

    pub fn parts(&self) -> impl Iterator<Item = ShapePart> {
        self.local.iter().zip(self.keys()).map(|(part, key)| ShapePart {
            key,
            owner: self.first_key,
            ..part.moved(&self.motion)
        })
    }
}

#[derive(Clone)]
pub(super) struct ChildList {
    by_label: Trie<Plain<Arc<Child>>>,
    /// By each child's first key.
    labels: Trie<Plain<u128>>,
    next_key: u32,
    /// What the decorators around the compound do to it.
    place: Placement,
    depth: usize,
    descriptors: usize,
}

impl ChildList {
    pub fn new(
        descs: &[ShapeDesc],
        place: Placement,
        depth: usize,
        builder: &mut ShapeBuilder,
    ) -> Result<Self, ShapeError> {
        let mut list =
            Self { by_label: Trie::default(), labels: Trie::default(), next_key: 0, place, depth, descriptors: 0 };
        let mut children = Vec::with_capacity(descs.len());
        for (index, desc) in descs.iter().enumerate() {
            let child =
                builder.under(format_args!("children[{index}]"), |builder| list.prepare(desc.clone(), builder))?;
            list.next_key += child.key_count();
            list.descriptors += child.descriptors;
            children.push(child);
        }
        list.fill(children);
        Ok(list)
    }

    fn fill(&mut self, children: Vec<Child>) {
        let labels = || (0..).map(|index: u128| FIRST_LABEL + index * LABEL_STEP);
        self.labels = Trie::new(
            children.iter().zip(labels()).map(|(child, label)| (child.first_key.into(), Plain(label))).collect(),
        );
        self.by_label =
            Trie::new(labels().zip(children).map(|(label, child)| (label, Plain(Arc::new(child)))).collect());
    }

    pub fn len(&self) -> usize {
        self.by_label.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Child> {
        self.by_label.iter().map(|(_, Plain(child))| &**child)
    }

    pub fn get(&self, index: usize) -> Result<&Arc<Child>, ShapeError> {
        let missing =
            || ShapeError::invalid("index", format!("is {index}, but there are only {} children", self.len()));
        self.by_label.nth(index).map(|(_, Plain(child))| child).ok_or_else(missing)
    }

    pub fn index_of(&self, first_key: u32) -> usize {
        self.labels.get(first_key.into()).map_or(0, |&Plain(label)| self.by_label.rank(label))
    }

    pub fn form(&self) -> ShapeForm {
        ShapeForm::MutableCompound { children: self.iter().map(|child| child.desc.clone()).collect() }
    }

    pub fn compound(&self) -> Compound {
        Compound::new(self.iter().flat_map(Child::parts))
    }

    /// Checks and builds a child that is to be inserted next.
    pub fn prepare(&self, desc: ShapeDesc, builder: &mut ShapeBuilder) -> Result<Child, ShapeError> {
        let descriptors = check::count(&desc, self.depth, ShapeDesc::MAX_CHILDREN - self.descriptors)?;
        let pose = child_pose(&desc)?;
        let local = self.build(&desc, pose, builder)?;
        let child = Child { desc, first_key: self.next_key, local, motion: self.motion(pose), descriptors };
        if self.next_key.checked_add(child.key_count()).is_none() {
            let problem = "the compound has had 4 billion parts added: build it again from its descriptor";
            return Err(ShapeError::new(ShapeErrorKind::TooLarge, "", problem));
        }
        child.parts().try_for_each(|part| check_reach(&part))?;
        Ok(child)
    }

    /// Checks a child's move to the pose that `desc` has.
    pub fn prepare_move(&self, old: &Child, desc: ShapeDesc, builder: &mut ShapeBuilder) -> Result<Child, ShapeError> {
        let pose = child_pose(&desc)?;
        // Under a scale, a child's form depends on which way it is turned.
        let changes_form = self.place.stretched && desc.rotation != old.desc.rotation;
        let local = if changes_form { self.build(&desc, pose, builder)? } else { old.local.clone() };
        let child = Child { desc, local, motion: self.motion(pose), ..*old };
        child.parts().try_for_each(|part| check_reach(&part))?;
        Ok(child)
    }

    fn build(&self, desc: &ShapeDesc, pose: Pose, builder: &mut ShapeBuilder) -> Result<Arc<[ShapePart]>, ShapeError> {
        let mut place = Placement { mass_shift: Vec3::ZERO, ..self.place };
        if place.stretched {
            place.linear *= Transform::from(pose).basis;
        }
        builder.add(desc, &place)?;
        Ok(builder.parts.drain(..).collect())
    }

    fn motion(&self, pose: Pose) -> Transform {
        if self.place.stretched {
            Transform { basis: Mat3::IDENTITY, origin: self.place.linear * pose.position }
        } else {
            pose.into()
        }
    }

    /// How far the decorators shift the centre of mass.
    pub fn mass_shift(&self) -> Vec3 {
        self.place.mass_shift
    }

    pub fn insert(&mut self, index: usize, child: Child) {
        self.next_key += child.key_count();
        self.descriptors += child.descriptors;
        let label = self.free_label(index);
        self.labels.insert(child.first_key.into(), Plain(label));
        self.by_label.insert(label, Plain(Arc::new(child)));
    }

    /// Replaces the child that has the same keys.
    pub fn replace(&mut self, child: Child) {
        if let Some(&Plain(label)) = self.labels.get(child.first_key.into()) {
            self.by_label.insert(label, Plain(Arc::new(child)));
        }
    }

    /// Puts an empty compound in a child's place, so that no index changes.
    pub fn vacate(&mut self, child: &Child) {
        self.descriptors -= child.descriptors - 1;
        self.replace(Child { desc: ShapeDesc::static_compound([]), local: Arc::new([]), descriptors: 1, ..*child });
    }

    pub fn remove(&mut self, child: &Child) {
        if let Some(&Plain(label)) = self.labels.get(child.first_key.into()) {
            self.by_label.remove(label);
            self.labels.remove(child.first_key.into());
            self.descriptors -= child.descriptors;
        }
    }

    /// A label between those of the children before and at an index.
    fn free_label(&mut self, index: usize) -> u128 {
        let label = |index: Option<usize>| self.by_label.nth(index?).map(|(label, _)| label);
        match (label(index.checked_sub(1)), label(Some(index))) {
            (None, None) => FIRST_LABEL,
            (Some(before), None) => before + LABEL_STEP,
            (None, Some(after)) => after - LABEL_STEP,
            (Some(before), Some(after)) if after - before > 1 => before.midpoint(after),
            (Some(before), Some(_)) => {
                self.spread_around(before);
                self.free_label(index)
            }
        }
    }

    /// Spaces out the labels of the smallest aligned range around one that is sparse enough. Wider ranges must be
    /// sparser, so that an insertion moves log n labels on average (Bender, Cole, Demaine, Farach-Colton and Zito).
    fn spread_around(&mut self, label: u128) {
        for bits in 4..u128::BITS {
            let start = label >> bits << bits;
            let ranks = self.by_label.rank(start)..self.by_label.rank(start + (1 << bits));
            if (ranks.len() as u128) < 1 << (bits / 2) {
                let step = (1 << bits) / (ranks.len() as u128 + 1);
                let moved: Vec<_> =
                    ranks.filter_map(|rank| self.by_label.nth(rank)).map(|(old, child)| (old, child.clone())).collect();
                moved.iter().for_each(|(old, _)| self.by_label.remove(*old));
                for ((_, child), place) in moved.into_iter().zip(1..) {
                    self.labels.insert(child.0.first_key.into(), Plain(start + place * step));
                    self.by_label.insert(start + place * step, child);
                }
                return;
            }
        }
    }

    /// Each child's first key, and then the next key to be used.
    pub fn keys(&self) -> Vec<u32> {
        self.iter().map(|child| child.first_key).chain([self.next_key]).collect()
    }

    /// The same list with the keys that [`Self::keys`] gave, if they fit it.
    pub fn with_keys(&self, keys: &[u32]) -> Option<Self> {
        let (&next_key, firsts) = keys.split_last().filter(|(_, firsts)| firsts.len() == self.len())?;
        let children: Vec<Child> =
            self.iter().zip(firsts).map(|(child, &first_key)| Child { first_key, ..child.clone() }).collect();
        let mut spans: Vec<_> = children.iter().map(|child| (child.first_key, child.key_count())).collect();
        spans.sort_unstable();
        spans.iter().try_fold(0, |end, &(first, count)| {
            first.checked_add(count).filter(|&last| first >= end && last <= next_key)
        })?;
        let mut list = Self { next_key, ..self.clone() };
        list.fill(children);
        Some(list)
    }
}
