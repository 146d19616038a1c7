//! Splits a joint's elements into blocks of three rows.

use crate::constraint::joint::compile::{Coordinate, ElementKind};

/// The kinds of the elements in a block, in the order of their rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BlockKind {
    codes: [u8; 3],
    /// Each element's first row.
    firsts: [u8; 3],
    elements: u8,
    rows: u8,
    pub linear: bool,
}

impl ElementKind {
    /// A distance takes a whole block, for the two dampers across it.
    #[inline(always)]
    pub(super) fn rows(self) -> usize {
        match self {
            Self::Point | Self::Weld | Self::Drive(Coordinate::Distance) | Self::Limit(Coordinate::Distance) => 3,
            Self::Hinge | Self::Line => 2,
            Self::Drive(_) | Self::Limit(_) => 1,
        }
    }
}

impl BlockKind {
    /// Of a general constraint's rows, which are no joint's elements.
    pub const GENERAL: Self = Self { codes: [0; 3], firsts: [0; 3], elements: 0, rows: 0, linear: true };

    #[inline(always)]
    pub fn len(self) -> usize {
        usize::from(self.elements).min(3)
    }

    /// An element's kind and its first row.
    #[inline(always)]
    pub(super) fn element(self, index: usize) -> (ElementKind, usize) {
        (ElementKind::from_code(self.codes[index]), usize::from(self.firsts[index]).min(2))
    }

    /// The leading rows that belong to a lock.
    #[inline(always)]
    pub fn locked_rows(self) -> usize {
        let first = self.element(0).0;
        if first.is_row() { 0 } else { first.rows() }
    }

    #[inline(always)]
    pub fn is_point(self) -> bool {
        self.codes[0] == ElementKind::Point.code()
    }

    #[inline(always)]
    pub(super) fn is_distance(self) -> bool {
        matches!(self.element(0).0, ElementKind::Drive(Coordinate::Distance) | ElementKind::Limit(Coordinate::Distance))
    }

    /// An element whose axis is a hinge's, if the block needs that angle.
    #[inline(always)]
    pub(super) fn hinge(self) -> Option<usize> {
        let on_hinge = |kind| {
            matches!(
                kind,
                ElementKind::Hinge
                    | ElementKind::Drive(Coordinate::HingeAngle)
                    | ElementKind::Limit(Coordinate::HingeAngle)
            )
        };
        (0..self.len()).find(|&index| on_hinge(self.element(index).0))
    }

    /// Whether it has a limit or a drive.
    pub fn is_bounded(self) -> bool {
        (0..self.len()).any(|index| self.element(index).0.is_row())
    }

    /// The row of each drive.
    #[inline(always)]
    pub fn drive_rows(self) -> impl Iterator<Item = usize> {
        (0..self.len())
            .map(move |index| self.element(index))
            .filter(|(kind, _)| matches!(kind, ElementKind::Drive(_)))
            .map(|(_, row)| row)
    }
}

/// A layout's blocks, each with its elements' places in the layout.
///
/// Of rows that do the same thing, the factor softens the later one. So locks come first, then limits, then drives.
pub(crate) fn split(codes: &[u8]) -> Vec<(BlockKind, [u32; 3])> {
    let mut blocks: Vec<(BlockKind, [u32; 3])> = Vec::new();
    let mut sorts = [(true, ElementKind::Point), (false, ElementKind::Weld)];
    if codes.first() == Some(&ElementKind::Weld.code()) {
        sorts.reverse();
    }
    for (linear, full) in sorts {
        let kinds = codes.iter().map(|&code| ElementKind::from_code(code)).zip(0_u32..);
        // Beside a lock of all three axes, nothing else of its sort can act.
        let locked = codes.contains(&full.code());
        let mut elements: Vec<_> =
            kinds.filter(|(kind, _)| kind.is_linear() == linear && (!locked || *kind == full)).collect();
        // The layout has hard limits after soft ones.
        elements.sort_by_key(|&(kind, place)| match kind {
            ElementKind::Limit(_) => (1, u32::MAX - place),
            ElementKind::Drive(_) => (2, place),
            _ => (0, place),
        });
        for (kind, place) in elements {
            if !blocks
                .last()
                .is_some_and(|(last, _)| last.linear == linear && usize::from(last.rows) + kind.rows() <= 3)
            {
                blocks.push((BlockKind { linear, ..BlockKind::default() }, [0; 3]));
            }
            let last = blocks.len() - 1;
            let (block, places) = &mut blocks[last];
            let index = block.len();
            (block.codes[index], block.firsts[index], places[index]) = (kind.code(), block.rows, place);
            block.elements += 1;
            block.rows += kind.rows() as u8;
        }
    }
    blocks
}
