//! The crate's tuning thresholds, each with its unit and its reason.
//!
//! The broad phase compares boxes exactly, so none of these changes which pairs it finds. They decide only how quickly.

// ---- Choosing between a sweep and the tree ----

/// When fewer than one awake proxy in this many has moved, searching the tree for each is quicker than a sweep.
pub(crate) const SEARCH_SHARE: usize = 32;

/// Bringing a neglected tree up to date costs more than a sweep, so it waits until few proxies have moved for this many
/// updates in a row.
pub(crate) const CALM_UPDATES: u32 = 3;

// ---- Keeping the trees in shape ----

/// Refitting the whole tree is quicker than editing more than one item in this many.
pub(crate) const REFIT_SHARE: usize = 24;

/// The awake tree is built again when refits have grown its surface area by this factor, since searches slow down in
/// proportion.
pub(crate) const MAX_AREA_GROWTH: f32 = 1.3;

/// It is also built again after this many refits, since a scene that shrinks hides the growth.
pub(crate) const MAX_REFITS: usize = 128;

/// Editing single items wears a tree faster than refitting does. It is built again when each item has been edited this
/// many times on average.
pub(crate) const EDIT_ROUNDS_PER_REBUILD: usize = 4;

/// It is built again when the number of its items has changed by more than one in this many.
pub(crate) const RESIZE_SHARE: u32 = 4;

/// The summary of the awake filters is made again when more than one proxy in this many has left, since it still covers
/// them.
pub(crate) const STALE_FILTER_SHARE: usize = 8;

/// A tree of resting proxies with more items than this is not built again for wear alone, since the pause would be
/// felt.
pub(crate) const MAX_REBUILT_ITEMS: usize = 1 << 16;

/// Such a tree is built again, whatever its size, when more than one item in this many is edited at once. That is
/// quicker than the edits.
pub(crate) const BULK_EDIT_SHARE: usize = 2;

/// The fast proxies are put in order again after this many updates, since neighbours drift apart.
pub(crate) const MAX_ORDER_AGE: u32 = 8;

// ---- Fitting the grid of the sweep ----

/// Up to this many boxes, testing them all is quicker than sorting them.
pub(crate) const ONE_COLUMN: usize = 256;

/// The least width of a column, in usual boxes. In narrower ones, more boxes cross a border and are entered twice.
pub(crate) const MIN_COLUMN_WIDTH: f32 = 4.0;

/// The greatest width of a column, in usual boxes. In wider ones, more pairs are tested.
pub(crate) const MAX_COLUMN_WIDTH: f32 = 16.0;

/// How many others a box should be tested against, where the density leaves a choice.
pub(crate) const TESTS_PER_BOX: f32 = 24.0;

/// The fewest boxes in a column, on average, so that its blocks of sixteen are mostly full.
pub(crate) const MIN_BOXES_PER_COLUMN: usize = 48;

/// A box that is longer than this many usual ones goes into a tree instead, since it would reach into too many columns
/// or too far along one.
pub(crate) const OVERSIZE: f32 = 16.0;

/// The first column is centred this fraction of its width past the lowest sample, so that it starts just before the
/// boxes do.
pub(crate) const COLUMN_OFFSET: f32 = 0.4;

/// The boxes may overhang the columns by this fraction of a column before their number is doubled. What overhangs wraps
/// around.
pub(crate) const COLUMN_OVERHANG: f32 = 0.25;

/// The cells along the sweep axis span this many times the range of the samples, since the other boxes reach beyond
/// them.
pub(crate) const SWEEP_LENGTH_FACTOR: f32 = 1.5;

/// The cells along the sweep axis for the length of one small box. Boxes are sorted only to the nearest cell.
pub(crate) const CELLS_PER_SMALL_BOX: f32 = 3.0;

/// From the range that holds the middle 80% of the samples to that of them all, if they are evenly spread. Outliers so
/// do not stretch the grid.
pub(crate) const BULK_FACTOR: f32 = 1.25;

/// A box with a coordinate beyond this, in metres, is not sampled, so that the grid's arithmetic stays finite.
pub(crate) const MAX_SAMPLED_COORDINATE: f32 = 1e15;

/// The usual box is taken to be at least this fraction of the scene's length, so that a scene of points has a finite
/// number of cells.
pub(crate) const MIN_RELATIVE_BOX_SIZE: f32 = 1e-6;

/// It is also taken to be at least this long, in metres, for a scene that has no length.
pub(crate) const MIN_BOX_SIZE: f32 = 1e-6;
