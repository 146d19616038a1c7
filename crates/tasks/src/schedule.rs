//! A graph colouring that has been checked: stages of blocks of constraints that write no row twice.

use std::ops::{Deref, Index, IndexMut, Range};

use bytemuck::Zeroable;

use crate::Team;

/// The constraints in a block.
pub const LANES: usize = 16;

/// For each lane of a block, the rows of its constraint's first and second body.
///
/// A reference to one is known by its address, so it must not be possible to cast one from other numbers:
///
/// ```compile_fail,E0277
/// let _: &drystone_tasks::Ends = bytemuck::cast_ref(&[0_u32; 32]);
/// ```
#[derive(Clone, Copy, Zeroable)]
pub struct Ends([[u32; LANES]; 2]);

impl Ends {
    /// The same row everywhere.
    pub fn filled(row: u32) -> Self {
        Self([[row; LANES]; 2])
    }
}

impl Index<usize> for Ends {
    type Output = [u32; LANES];

    #[inline(always)]
    fn index(&self, side: usize) -> &Self::Output {
        &self.0[side]
    }
}

impl IndexMut<usize> for Ends {
    #[inline(always)]
    fn index_mut(&mut self, side: usize) -> &mut Self::Output {
        &mut self.0[side]
    }
}

/// A block of constraints. It is `Copy`, so nothing in it can change while it is borrowed.
///
/// It must be too small to hold a second [`Ends`], which would escape the check:
///
/// ```compile_fail,E0080
/// use drystone_tasks::{Block, Ends, Schedule, Team};
///
/// #[derive(Clone, Copy)]
/// struct Two([Ends; 2]);
/// impl Block for Two {
///     fn ends(&self) -> &Ends {
///         &self.0[0]
///     }
/// }
/// _ = Schedule::<Two>::default().check(Team::SOLO, [(0..0, 0)]);
/// ```
pub trait Block: Copy + Sync {
    /// A field of the block.
    fn ends(&self) -> &Ends;
}

/// A stage in which two lanes would write the same row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The stage's blocks.
    pub blocks: Range<usize>,
}

struct CheckedStage {
    blocks: Range<usize>,
    writable: usize,
    is_disjoint: bool,
}

/// Blocks, and the stages of them that are known to be safe to run side by side.
pub struct Schedule<B> {
    blocks: Vec<B>,
    stages: Vec<CheckedStage>,
}

impl<B> Default for Schedule<B> {
    fn default() -> Self {
        Self { blocks: Vec::new(), stages: Vec::new() }
    }
}

impl<B> Deref for Schedule<B> {
    type Target = [B];

    #[inline]
    fn deref(&self) -> &[B] {
        &self.blocks
    }
}

impl<B: Block> Schedule<B> {
    /// The blocks, for changing. No stage counts as checked afterward.
    pub fn edit(&mut self) -> &mut Vec<B> {
        self.stages.clear();
        &mut self.blocks
    }

    /// Checks stages, which replace those checked before. Each is a range of blocks, in rising order, and the number of
    /// leading rows that its constraints may write. No two of its lanes may name the same one of those.
    pub fn check(
        &mut self,
        team: Team,
        stages: impl IntoIterator<Item = (Range<usize>, usize)>,
    ) -> Result<(), Conflict> {
        const { assert!(size_of::<B>() < 2 * size_of::<Ends>(), "a block could hold two `Ends`") };
        self.stages.clear();
        let unchecked = |(blocks, writable)| CheckedStage { blocks, writable, is_disjoint: false };
        self.stages.extend(stages.into_iter().map(unchecked));
        team.for_each(&mut self.stages, |_, stage| {
            stage.is_disjoint = is_disjoint(&self.blocks[stage.blocks.clone()], stage.writable);
        });
        let conflict = self.stages.iter().find(|stage| !stage.is_disjoint);
        conflict.map_or(Ok(()), |stage| Err(Conflict { blocks: stage.blocks.clone() }))
    }

    /// The stage that starts at a block. Panics unless it has passed the check.
    pub fn stage(&self, first_block: usize) -> Stage<'_, B> {
        let found = self.stages.binary_search_by_key(&first_block, |stage| stage.blocks.start);
        let stage = found.ok().map(|index| &self.stages[index]).filter(|stage| stage.is_disjoint);
        let stage = stage.expect("a stage that threads share must have passed the check");
        Stage { blocks: &self.blocks[stage.blocks.clone()], writable: stage.writable }
    }
}

/// Proof that no two lanes of some blocks name the same row below `writable`.
///
/// The blocks cannot change while it lasts:
///
/// ```compile_fail,E0502
/// fn forge<B: drystone_tasks::Block>(schedule: &mut drystone_tasks::Schedule<B>) {
///     let stage = schedule.stage(0);
///     schedule.edit().reverse();
///     drop(stage);
/// }
/// ```
pub struct Stage<'a, B> {
    pub(crate) blocks: &'a [B],
    pub(crate) writable: usize,
}

fn is_disjoint<B: Block>(blocks: &[B], writable: usize) -> bool {
    /// Rows are marked so many at a time, on the stack, so that the check allocates nothing.
    const WINDOW: usize = 1 << 16;
    (0..writable).step_by(WINDOW).all(|first| {
        let (mut seen, mut repeated, count) = ([0_u64; WINDOW / 64], 0, WINDOW.min(writable - first));
        for block in blocks {
            let ends = block.ends();
            let offset = std::ptr::from_ref(ends).addr().wrapping_sub(std::ptr::from_ref(block).addr());
            assert!(offset < size_of::<B>(), "a block's ends must be a field of it");
            for &row in ends.0.as_flattened() {
                let place = (row as usize).wrapping_sub(first);
                if place < count {
                    repeated |= seen[place / 64] & 1 << (place % 64);
                    seen[place / 64] |= 1 << (place % 64);
                }
            }
        }
        repeated == 0
    })
}
