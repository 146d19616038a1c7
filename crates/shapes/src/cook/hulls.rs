//! The hulls and decompositions of a descriptor's arrays, which its scaled and dynamic forms share.
//!
//! ```text
//! cache   = number of entries | entry | entry | ...
//! entry   = vertices | optional indices | 0 | hull                                     the hull of the arrays
//!         | vertices | optional indices | 1 | moments | number of hulls | hull | ...   their decomposition
//! moments = volume | centre | second moments, all as f64
//! ```
//!
//! The arrays are the descriptor's, so each is only its number.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone_geom::cook::{ByteReader, ByteWriter};
use drystone_geom::{Convex, ConvexCore, Hull, Moments};
use glam::{DMat3, DVec3};

use super::allowance::Allowance;
use super::source::{SourceReader, SourceWriter, Stored};
use super::{damaged, ensure};
use crate::build::{ConvexPieces, HullCache, HullMethod, MeshArrays};
use crate::tolerances::{MAX_COOKED_CENTER, MAX_COOKED_SPREAD, MAX_COOKED_VOLUME};
use crate::{ShapeError, check};

/// Writes the entries whose arrays the descriptor has. A cache may also hold those of children that were removed.
pub(super) fn write_caches<'a>(
    caches: impl Iterator<Item = &'a HullCache>,
    out: &mut SourceWriter,
    allowance: &mut Allowance,
) {
    let numbered = |(arrays, method, pieces): (MeshArrays, _, _)| {
        let indices = arrays.indices.as_ref().map_or(Some(0), |indices| out.number_of(indices))?;
        Some(((out.number_of(&arrays.vertices)?, indices, method == HullMethod::Decomposition), (arrays, pieces)))
    };
    let entries: BTreeMap<_, (_, Arc<ConvexPieces>)> =
        caches.flat_map(HullCache::entries).filter_map(numbered).collect();
    out.bytes.count(entries.len());
    for (arrays, pieces) in entries.into_values() {
        allowance.add(work_of(&arrays));
        arrays.vertices.write(out);
        arrays.indices.write(out);
        pieces.moments.is_some().write(out);
        if let Some(moments) = &pieces.moments {
            write_moments(moments, &mut out.bytes);
            out.bytes.count(pieces.hulls.len());
        }
        pieces.hulls.iter().filter_map(core_of).for_each(|hull| hull.write_cooked(&mut out.bytes));
    }
}

pub(super) fn read_cache(input: &mut SourceReader, allowance: &mut Allowance) -> Result<HullCache, ShapeError> {
    let mut cache = HullCache::default();
    for _ in 0..input.value::<u32>()? {
        let arrays = MeshArrays { vertices: Stored::read(input)?, indices: Stored::read(input)? };
        // The builder does not look at arrays whose hulls it knows.
        allowance.spend(work_of(&arrays))?;
        check::points("vertices", &arrays.vertices)?;
        check::indices(arrays.indices.as_deref().unwrap_or_default(), arrays.vertices.len())?;

        let (method, moments, count) = match bool::read(input)? {
            false => (HullMethod::Hull, None, 1),
            true => (HullMethod::Decomposition, Some(read_moments(&mut input.bytes)?), input.value::<u32>()?),
        };
        ensure(count > 0, "a decomposition has no hulls")?;
        let hull = |_| Hull::read_cooked(&mut input.bytes).map(Convex::hull).map_err(damaged);
        let hulls = (0..count).map(hull).collect::<Result<_, _>>()?;
        cache.get(&arrays, method, || Ok(ConvexPieces { hulls, moments }))?;
    }
    Ok(cache)
}

fn work_of(arrays: &MeshArrays) -> usize {
    arrays.vertices.len() + arrays.indices.as_ref().map_or(0, |indices| indices.len())
}

pub(super) fn core_of(convex: &Convex) -> Option<&Hull> {
    match convex.core() {
        ConvexCore::Hull(polytope) => Some(polytope.hull()),
        _ => None,
    }
}

pub(super) fn write_moments(moments: &Moments, out: &mut ByteWriter) {
    out.value(moments.volume);
    out.value(moments.center);
    out.value(moments.spread);
}

pub(super) fn read_moments(input: &mut ByteReader) -> Result<Moments, ShapeError> {
    let volume: f64 = input.value().map_err(damaged)?;
    let center: DVec3 = input.value().map_err(damaged)?;
    let spread: DMat3 = input.value().map_err(damaged)?;
    // Nothing stricter holds, since the parts of a mesh that crosses itself can count as negative.
    let in_range = (0.0..=MAX_COOKED_VOLUME).contains(&volume)
        && center.abs_diff_eq(DVec3::ZERO, MAX_COOKED_CENTER)
        && spread.abs_diff_eq(DMat3::ZERO, MAX_COOKED_SPREAD);
    ensure(in_range, "a part's mass is out of range").map(|()| Moments { volume, center, spread })
}
