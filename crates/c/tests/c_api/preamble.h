/**
 * @file
 * Drystone, a 3D rigid-body physics engine. docs/c.md is the manual. The licence is MIT or Apache-2.0.
 * This file is generated from the Rust source, so do not edit it.
 *
 * - Units are metres, kilograms, seconds and radians. +Y is up, and sizes are full extents.
 * - Every call but `ds_last_error` returns a `DsStatus`. A call that fails has changed nothing, except that a call
 *   which makes a world, a shape or a snapshot sets your pointer to null. You own those three, and free them.
 * - A pointer must lead to what its type and its count say. It may be null only where that is stated, or with a count
 *   of 0. No call keeps your pointers, except an executor's context. Names are UTF-8, and end with a zero.
 * - Fill in a descriptor with its `_init` function first. A `size` that follows a struct's pointer is your `sizeof`.
 * - A call that lists things writes at most `capacity` items to your array, and sets `count` to the number of all of
 *   them. So a capacity of 0 asks for the count. There, `size` is the `sizeof` of one item.
 * - Bytes and text work in the same way, with `length` for the count. Text always gets a final zero, which `length`
 *   does not count.
 * - A callback must return: no C++ exception or `longjmp` may leave it. It must not change the floating-point mode.
 * - Any thread may make any call, and there is no global set-up. `DsWorld` says which calls may run at the same time.
 */

#ifndef DRYSTONE_H
#define DRYSTONE_H

#include <float.h>
#include <stddef.h>
#include <stdint.h>

/** The release of this header, as major * 1,000,000 + minor * 1,000 + patch. */
#define DS_VERSION @VERSION@

/** In place of a number, where that is stated: it is not set. For a vector, set all three numbers to it. */
#define DS_UNSET (-FLT_MAX)

/** Initialises a `DsQuat` to no rotation. Like the next two, it is a list in braces: `DsQuat q = DS_QUAT_INIT;`. */
#define DS_QUAT_INIT {0, 0, 0, 1}

/** Initialises a `DsFilter` to the default. One of all zeros meets nothing. */
#define DS_FILTER_INIT {1, UINT64_MAX, 0, 0}

/** Initialises a `DsAttachment` to the default. One of all zeros has no valid rotation. */
#define DS_ATTACHMENT_INIT {0, {0, 0, 0}, DS_QUAT_INIT, DS_SPACE_MATCHED, 0}

#ifdef __cplusplus
extern "C" {
#endif
