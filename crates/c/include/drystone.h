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
#define DS_VERSION 1000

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

/* --------------------------------------------------------------------------------------------------------------------
 * Statuses and errors.
 */

/** What a call returns: `DS_OK`, or one of the `DS_ERROR_` values. Later releases may add errors. */
typedef int32_t DsStatus;

/** The call did what was asked. */
#define DS_OK 0

/** A pointer that is needed is null. */
#define DS_ERROR_NULL 1

/** A value, a count or a struct is not allowed, or a handle is 0 or of the wrong kind. */
#define DS_ERROR_INVALID 2

/** What a handle named has been removed. */
#define DS_ERROR_STALE 3

/** Text or bytes cannot be read as what they should be. */
#define DS_ERROR_FORMAT 4

/** The world is in use, by the call that runs this callback or by another thread. */
#define DS_ERROR_BUSY 5

/** The operating system refused something, such as a new thread. */
#define DS_ERROR_SYSTEM 6

/** A bug in Drystone stopped the call. If the call was changing a world, that world can only be restored or freed. */
#define DS_ERROR_PANIC 7

/**
 * The message of the last call that failed on this thread, in UTF-8, or "" if none has. It is never null.
 * The library owns the text, which lasts until the next failure on this thread.
 */
const char *ds_last_error(void);

/* --------------------------------------------------------------------------------------------------------------------
 * Structs that can grow.
 */

/**
 * The start of every struct that a later release may lengthen. The library fills it in; leave it alone.
 *
 * A call that writes such a struct takes its `size`, which is your `sizeof`, and writes exactly that many bytes.
 * A call that reads one takes the defaults for the fields that your program is too old to have.
 */
typedef struct DsHeader {
    /** The size of the whole struct in your program, in bytes. */
    uint32_t size;
    /** Marks the struct's type, to catch one that was never filled in. */
    uint32_t tag;
} DsHeader;

/* --------------------------------------------------------------------------------------------------------------------
 * Handles.
 */

/** Names a body in one world. Like every handle, it is 0 for none, owns nothing, and is stale after a removal. */
typedef uint64_t DsBody;

/** Names a collider. */
typedef uint64_t DsCollider;

/** Names a joint. */
typedef uint64_t DsJoint;

/** Names a character. */
typedef uint64_t DsCharacter;

/** Names a vehicle. */
typedef uint64_t DsVehicle;

/** Names a volume of water. */
typedef uint64_t DsWater;

/** Names a volume of wind. */
typedef uint64_t DsWind;

/** Names a coupling of two joints, such as a gear. */
typedef uint64_t DsCoupling;

/** Names a pulley. */
typedef uint64_t DsPulley;

/** Names a path that a body rides. */
typedef uint64_t DsPath;

/** Names a ragdoll. */
typedef uint64_t DsRagdoll;

/**
 * Gives a small number that no other live handle of the same kind has, for indexing your own arrays. It is used again
 * after a removal. For a body or a joint from a world file, it is the place in the file's list.
 */
DsStatus ds_handle_index(uint64_t handle, uint32_t *index);

/* --------------------------------------------------------------------------------------------------------------------
 * Numbers, vectors and choices.
 */

/** In place of an index: there is none. */
#define DS_NO_INDEX 4294967295u

/** How the friction or restitution of two surfaces become one number. If they name different rules, the lower wins. */
typedef uint32_t DsCombine;

/** What becomes of a triangle mesh on a dynamic body, whose shape needs an inside. */
typedef uint32_t DsMeshStrategy;

/** A set of axes: `DS_AXIS_` values joined with `|`. */
typedef uint32_t DsAxes;

/** 0 for false or 1 for true. Any other value is an error. */
typedef uint32_t DsBool;

/** A direction, a velocity, a size or a point in a local frame. */
typedef struct DsVec3 {
    /** Along X. */
    float x;
    /** Along Y, which is up. */
    float y;
    /** Along Z. */
    float z;
} DsVec3;

/** A point in double precision, in metres. It is in the world unless its description says otherwise. */
typedef struct DsPosition {
    /** Along X. */
    double x;
    /** Along Y, which is up. */
    double y;
    /** Along Z. */
    double z;
} DsPosition;

/** A rotation, as a unit quaternion. No rotation is {0, 0, 0, 1}. */
typedef struct DsQuat {
    /** The axis's X times the sine of half the angle. */
    float x;
    /** Likewise for Y. */
    float y;
    /** Likewise for Z. */
    float z;
    /** The cosine of half the angle. */
    float w;
} DsQuat;

/** A position and a rotation. */
typedef struct DsPose {
    /** In metres. */
    DsPosition position;
    /** The rotation. */
    DsQuat rotation;
} DsPose;

/** A box along the axes. */
typedef struct DsBounds {
    /** The low corner, in metres. */
    DsPosition minimum;
    /** The high corner, in metres. */
    DsPosition maximum;
} DsBounds;

/** What a collider meets. Two colliders meet only if each accepts the other. */
typedef struct DsFilter {
    /** The layers that it is in, one bit each. By default 1. */
    uint64_t layers;
    /** It accepts only what is in one of these layers. By default all. */
    uint64_t collides_with;
    /** It refuses whatever is in one of these layers. By default none. */
    uint64_t ignores;
    /** Colliders that share a group other than 0 never meet. It must fit in 32 bits. */
    uint64_t group;
} DsFilter;

/** Leaves the rule to the body, the other surface or the world. */
#define DS_COMBINE_UNSET 0

/** (a + b) / 2. */
#define DS_COMBINE_AVERAGE 1

/** The smaller. */
#define DS_COMBINE_MINIMUM 2

/** The larger. */
#define DS_COMBINE_MAXIMUM 3

/** a * b. */
#define DS_COMBINE_MULTIPLY 4

/** sqrt(a * b). */
#define DS_COMBINE_GEOMETRIC_MEAN 5

/** The average, but it gives way to any other rule that a surface names. */
#define DS_COMBINE_FALLBACK_AVERAGE 6

/** Leaves the choice to the world. */
#define DS_MESH_STRATEGY_UNSET 0

/** Its convex hull stands in, with a warning. */
#define DS_MESH_STRATEGY_CONVEX 1

/** Several hulls that follow its hollows stand in. */
#define DS_MESH_STRATEGY_DECOMPOSE 2

/** It is refused. */
#define DS_MESH_STRATEGY_ERROR 3

/** The X axis. */
#define DS_AXIS_X 1

/** The Y axis. */
#define DS_AXIS_Y 2

/** The Z axis. */
#define DS_AXIS_Z 4

/** Gives the version of the library that is linked, to compare with the header's `DS_VERSION`. */
DsStatus ds_version(uint32_t *version);

/* --------------------------------------------------------------------------------------------------------------------
 * The world's pointer.
 */

/**
 * Bodies and joints, and the time that passes for them. You own it, and end it with `ds_world_free`.
 *
 * Calls that take a `const DsWorld *` may run on many threads at once. A call that takes a `DsWorld *` needs the world
 * to itself. A call that would break this rule does not wait, and returns `DS_ERROR_BUSY`.
 */
typedef struct DsWorld DsWorld;

/* --------------------------------------------------------------------------------------------------------------------
 * A world's settings.
 */

/** What holds for a whole world. */
typedef struct DsSettings {
    /** Filled in by the library. */
    DsHeader header;
    /** In m/s^2. By default 9.81 along -Y. */
    DsVec3 gravity;
    /** The length of a step, from 1e-6 to 10 seconds. By default 1/60. */
    float time_step;
    /** The solver's passes in a step, from 1 to 255. More is stiffer and slower. By default 4. */
    uint32_t substeps;
    /** For bodies and colliders that set none. By default 0.5. */
    float friction;
    /** Bounciness, for those that set none. By default 0. */
    float restitution;
    /** For those that set none. By default 0. */
    float rolling_resistance;
    /** For those that set none, in kg/m^3. By default 1,000. */
    float density;
    /** Where neither surface names a rule. By default the geometric mean. */
    DsCombine friction_combine;
    /** Where neither surface names a rule. By default the maximum. */
    DsCombine restitution_combine;
    /** Whether bodies at rest fall asleep. By default they do. */
    DsBool sleeping;
    /** No dynamic body moves faster, in m/s. By default 500. */
    float maximum_speed;
    /** No dynamic body turns faster, in rad/s. By default 180. */
    float maximum_angular_speed;
    /** Impacts at this speed or more give a `DS_EVENT_HIT`, in m/s. By default infinite. */
    float minimum_hit_speed;
    /** For bodies that name none. By default the convex hull. */
    DsMeshStrategy dynamic_mesh_strategy;
} DsSettings;

/** Fills in the default settings. */
DsStatus ds_settings_init(DsSettings *settings, size_t size);

/** Reads a world's settings. */
DsStatus ds_world_settings(const DsWorld *world, DsSettings *settings, size_t size);

/** Changes a world's settings, from the next step and for existing bodies too. */
DsStatus ds_world_set_settings(DsWorld *world, const DsSettings *settings);

/** Changes a world's gravity, in m/s^2, and wakes the bodies that sleep. */
DsStatus ds_world_set_gravity(DsWorld *world, DsVec3 gravity);

/* --------------------------------------------------------------------------------------------------------------------
 * Worlds.
 */

/** The size of a world, and the cost of its last step. */
typedef struct DsStatistics {
    /** Filled in by the library. */
    DsHeader header;
    /** The steps that it has taken. */
    uint64_t step_count;
    /** Its bodies, disabled ones too. */
    uint32_t bodies;
    /** Its colliders, disabled ones too. */
    uint32_t colliders;
    /** Its joints, disabled and broken ones too. */
    uint32_t joints;
    /** The bodies that were awake in the last step. */
    uint32_t awake_bodies;
    /** The pairs of colliders that were near each other. */
    uint32_t pairs;
    /** The areas of contact that were solved. */
    uint32_t contacts;
    /** The groups of bodies that touch or are joined. */
    uint32_t islands;
    /** The wall time of the step's stages together, in seconds. */
    float seconds;
} DsStatistics;

/** Makes an empty world. `settings` may be null for the defaults. You own the world. */
DsStatus ds_world_new(const DsSettings *settings, DsWorld **world);

/**
 * Makes a world from the `length` bytes of a world file, in UTF-8 or UTF-16, with or without a byte order mark.
 * The text need not end with a zero. You own the world.
 */
DsStatus ds_world_from_json(const char *text, size_t length, DsWorld **world);

/** Makes a copy that has the same handles and goes on in the same way. It shares the world's threads. You own the copy. */
DsStatus ds_world_clone(const DsWorld *world, DsWorld **copy);

/** Frees a world and all that is in it. Null is allowed. No other thread may be using it. */
DsStatus ds_world_free(DsWorld *world);

/** Writes the world as a world file. A world made from that finds its contacts afresh, and has its own handles. */
DsStatus ds_world_to_json(const DsWorld *world, char *text, size_t capacity, size_t *length);

/**
 * Gives a hash of all that affects later steps. It is the same on every platform and for any number of threads, and
 * is the one that `drystone run` prints.
 */
DsStatus ds_world_state_hash(const DsWorld *world, uint64_t *hash);

/** Gives a hash that leaves out the solver's caches, and is cheap enough for players to compare in every frame. */
DsStatus ds_world_sync_hash(const DsWorld *world, uint64_t *hash);

/** Writes what the world has accepted but you may not have meant, a line for each warning, oldest first. */
DsStatus ds_world_warnings(const DsWorld *world, char *text, size_t capacity, size_t *length);

/** Forgets the warnings so far. */
DsStatus ds_world_clear_warnings(DsWorld *world);

/** Reads the world's counts. */
DsStatus ds_world_statistics(const DsWorld *world, DsStatistics *statistics, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Threads.
 */

/** The most threads that share a step. */
#define DS_MAX_THREADS 32

/**
 * One thread's turn at helping with a step. Its owner must pass it to `ds_job_run` or `ds_job_free`, once.
 * It may outlive its world.
 */
typedef struct DsJob DsJob;

/**
 * Takes ownership of a job, hands it to another thread, and returns without waiting. It is called during a step, on
 * the thread that steps. Every call on the world is refused while it runs.
 */
typedef void (*DsSpawnCallback)(void *context, DsJob *job);

/**
 * Says that no world uses an executor any more. It runs in the call that replaces the executor or frees its last
 * world.
 */
typedef void (*DsReleaseCallback)(void *context);

/**
 * Your own task system, as a source of threads for steps. A step never waits for a job to start, so a job may be run
 * late or never. That costs speed and changes no result.
 */
typedef struct DsExecutor {
    /** Filled in by the library. */
    DsHeader header;
    /** Is passed to each callback. */
    void *context;
    /** Is given each job. It must not be null. */
    DsSpawnCallback spawn;
    /** May be null. */
    DsReleaseCallback release;
    /** The most threads that may share a step, counting the one that calls it. It must be at least 1. */
    uint32_t thread_count;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsExecutor;

/**
 * Shares steps among `count` threads, from 1 to `DS_MAX_THREADS`: the one that calls, and others that the world starts
 * now and ends when it is freed. A new world has 1. It replaces any executor, and never changes a result.
 */
DsStatus ds_world_set_thread_count(DsWorld *world, uint32_t count);

/** Fills in an executor with no callbacks and no threads. */
DsStatus ds_executor_init(DsExecutor *executor, size_t size);

/**
 * Takes the threads that help with steps from your task system. The struct is copied, and its context must last until
 * `release` would be called. To stop using it, call `ds_world_set_thread_count`.
 */
DsStatus ds_world_set_executor(DsWorld *world, const DsExecutor *executor);

/** Helps with a step until it ends or has nothing to share, and frees the job. Call it on any thread. */
DsStatus ds_job_run(DsJob *job);

/** Frees a job without running it. Null is allowed. */
DsStatus ds_job_free(DsJob *job);

/* --------------------------------------------------------------------------------------------------------------------
 * Shapes.
 */

/**
 * A shape that is ready to collide. You own it, and end it with `ds_shape_free`. Whatever is made from a shape keeps
 * its own share, so you may free yours at once. It never changes, and any number of worlds and threads may use it.
 */
typedef struct DsShape DsShape;

/** The size of a shape, in its own frame. */
typedef struct DsShapeInfo {
    /** Filled in by the library. */
    DsHeader header;
    /** The box around it. A plane's is endless. */
    DsBounds bounds;
    /** In metres. */
    DsVec3 center_of_mass;
    /** In m^3. Open meshes, heightfields and planes have none. */
    float volume;
} DsShapeInfo;

/** Makes a box of these full extents, in metres. */
DsStatus ds_shape_box(DsVec3 size, DsShape **shape);

/** Makes a ball. The radius is in metres, as are the sizes of all shapes. */
DsStatus ds_shape_sphere(float radius, DsShape **shape);

/** Makes a capsule along Y, whose caps have their centres `height` apart. */
DsStatus ds_shape_capsule(float radius, float height, DsShape **shape);

/** Makes the hull of two balls on the Y axis whose centres are `height` apart. */
DsStatus ds_shape_tapered_capsule(float top_radius, float bottom_radius, float height, DsShape **shape);

/** Makes a cylinder along Y. */
DsStatus ds_shape_cylinder(float radius, float height, DsShape **shape);

/** Makes a cylinder along Y with unequal caps. */
DsStatus ds_shape_tapered_cylinder(float top_radius, float bottom_radius, float height, DsShape **shape);

/** Makes a cone with its tip up, and its origin at half its height. */
DsStatus ds_shape_cone(float radius, float height, DsShape **shape);

/** Makes the solid half-space below y = 0. */
DsStatus ds_shape_plane(DsShape **shape);

/** Makes the convex hull of `count` points. */
DsStatus ds_shape_convex(const DsVec3 *points, size_t count, DsShape **shape);

/**
 * Makes a copy of a shape that is stretched along its axes. A negative factor mirrors, and 0 is an error.
 * Spheres and capsules take the largest factor on all axes.
 */
DsStatus ds_shape_scaled(const DsShape *source, DsVec3 scale, DsShape **shape);

/** Makes a copy of a box, cylinder, cone or hull whose edges are rounded with this radius, in metres. */
DsStatus ds_shape_rounded(const DsShape *source, float radius, DsShape **shape);

/** Makes a copy of a shape whose centre of mass is shifted, in metres. */
DsStatus ds_shape_offset_center_of_mass(const DsShape *source, DsVec3 shift, DsShape **shape);

/** Makes a shape from `length` bytes of JSON, as a world file has it. */
DsStatus ds_shape_from_json(const char *text, size_t length, DsShape **shape);

/** Writes a shape as JSON. */
DsStatus ds_shape_to_json(const DsShape *shape, char *text, size_t capacity, size_t *length);

/** Loads a cooked shape. The bytes need not be trusted or aligned, and are not kept. */
DsStatus ds_shape_from_bytes(const void *bytes, size_t length, DsShape **shape);

/** Cooks a shape: writes bytes that load without building its meshes and hulls again. */
DsStatus ds_shape_to_bytes(const DsShape *shape, void *bytes, size_t capacity, size_t *length);

/** Frees your share of a shape. Null is allowed. */
DsStatus ds_shape_free(DsShape *shape);

/** Measures a shape. */
DsStatus ds_shape_info(const DsShape *shape, DsShapeInfo *info, size_t size);

/** Lists the corners of a shape's surface for drawing, three for each triangle, counter-clockwise from outside. */
DsStatus ds_shape_triangles(const DsShape *shape, DsVec3 *corners, size_t capacity, size_t *count);

/* --------------------------------------------------------------------------------------------------------------------
 * Meshes and terrain.
 */

/** The surface of some of a mesh's triangles or a heightfield's quads. */
typedef struct DsMaterial {
    /** Filled in by the library. */
    DsHeader header;
    /** The coefficient of friction. By default `DS_UNSET`, for the collider's. */
    float friction;
    /** The coefficient of restitution. By default `DS_UNSET`, for the collider's. */
    float restitution;
} DsMaterial;

/** A triangle mesh. Its arrays are copied when a shape is made. */
typedef struct DsMeshDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** In metres. */
    const DsVec3 *vertices;
    /** The number of vertices. */
    size_t vertex_count;
    /** Three for each triangle, counter-clockwise from the front. */
    const uint32_t *indices;
    /** The number of triangles. */
    size_t triangle_count;
    /** Up to 256. If there is one and `material_indices` is null, every triangle has it. */
    const DsMaterial *materials;
    /** The number of materials, which may be 0. */
    size_t material_count;
    /** For each triangle, a material's index or `DS_NO_INDEX`. It may be null with no more than one material. */
    const uint32_t *material_indices;
    /** Whether the backs of the triangles are solid too. By default they are not. */
    DsBool double_sided;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsMeshDesc;

/**
 * A grid of heights, centred on the origin. Its arrays are copied when a shape is made. The quad whose first corner is
 * at a column and a row has the index `row * (columns - 1) + column`.
 */
typedef struct DsHeightfieldDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** `columns * rows` samples, row after row. */
    const float *heights;
    /** Up to 256. If there is one and `material_indices` is null, every quad has it. */
    const DsMaterial *materials;
    /** The number of materials, which may be 0. */
    size_t material_count;
    /** For each quad, a material's index or `DS_NO_INDEX`. It may be null with no more than one material. */
    const uint32_t *material_indices;
    /** The indices of the quads that are left out. */
    const uint32_t *holes;
    /** The number of holes, which may be 0. */
    size_t hole_count;
    /** The samples along X, at least 2. */
    uint32_t columns;
    /** The samples along Z, at least 2. */
    uint32_t rows;
    /** The spacing along X in metres, the multiplier of the heights, and the spacing along Z. By default 1. */
    DsVec3 scale;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsHeightfieldDesc;

/** Fills in a material that changes nothing. */
DsStatus ds_material_init(DsMaterial *material, size_t size);

/** Fills in an empty mesh. */
DsStatus ds_mesh_desc_init(DsMeshDesc *desc, size_t size);

/** Fills in an empty heightfield. */
DsStatus ds_heightfield_desc_init(DsHeightfieldDesc *desc, size_t size);

/** Makes a triangle mesh. On a dynamic body it becomes what the `DsMeshStrategy` says. */
DsStatus ds_shape_trimesh(const DsMeshDesc *desc, DsShape **shape);

/**
 * Makes a compound of at most `maximum_hulls` hulls, from 1 to 1,024, that follows the hollows of a mesh. They stick
 * out by about `tolerance` metres, or with `DS_UNSET` by 0.5% of the mesh's diagonal. Materials are not kept.
 */
DsStatus ds_shape_decomposed(const DsMeshDesc *desc, float tolerance, uint32_t maximum_hulls, DsShape **shape);

/** Makes terrain. */
DsStatus ds_shape_heightfield(const DsHeightfieldDesc *desc, DsShape **shape);

/**
 * Replaces `columns * rows` samples of a collider's heightfield, starting at `column` and `row`. The heights are row
 * after row, before the field's scale. Like the next two edits, it changes only this collider, and wakes what lies
 * there.
 */
DsStatus ds_collider_set_heights(DsWorld *world,
                                 DsCollider collider,
                                 uint32_t column,
                                 uint32_t row,
                                 uint32_t columns,
                                 uint32_t rows,
                                 const float *heights);

/** Makes a quad of a collider's heightfield a hole, or fills it again. */
DsStatus ds_collider_set_hole(DsWorld *world, DsCollider collider, uint32_t column, uint32_t row, DsBool is_hole);

/** Gives a quad of a collider's heightfield one of the field's materials, or none with `DS_NO_INDEX`. */
DsStatus ds_collider_set_material_index(DsWorld *world,
                                        DsCollider collider,
                                        uint32_t column,
                                        uint32_t row,
                                        uint32_t index);

/* --------------------------------------------------------------------------------------------------------------------
 * Describing a collider.
 */

/** In place of 0 or 1 in a collider's `sensor` or `contact_hook`: as its body says. */
#define DS_INHERIT 2

/**
 * A shape on a body, with its own place and surface. What it leaves unset is the body's, or else the world's. By
 * default that is everything from `density` to `contact_hook`. The world copies what the pointers lead to.
 */
typedef struct DsColliderDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** Its shape, before the body's scale. It must not be null. */
    const DsShape *shape;
    /** For messages and for finding it again. It may be null. */
    const char *name;
    /** In the body's frame, in metres, before the body's scale. */
    DsVec3 position;
    /** In the body's frame. */
    DsQuat rotation;
    /** In kg/m^3. */
    float density;
    /** The coefficient of friction, 0 or more. */
    float friction;
    /** The share of its speed that a body keeps in a bounce. */
    float restitution;
    /** The torque that resists rolling, as a share of the normal force times the radius. */
    float rolling_resistance;
    /** How its friction combines with the other side's. */
    DsCombine friction_combine;
    /** How its restitution combines with the other side's. */
    DsCombine restitution_combine;
    /** Its impacts at this speed or more give a `DS_EVENT_HIT`, in m/s. */
    float minimum_hit_speed;
    /** Makes it a conveyor that runs at this velocity, in m/s along its own axes. */
    DsVec3 surface_velocity;
    /** Whether it only reports overlaps: 0, 1 or `DS_INHERIT`. */
    uint32_t sensor;
    /** Whether its contacts go through the contact hook: 0, 1 or `DS_INHERIT`. */
    uint32_t contact_hook;
    /** A disabled collider meets nothing and weighs nothing. By default it is enabled. */
    DsBool enabled;
    /** Whether `filter` is used in place of the body's. */
    DsBool has_filter;
    /** Whether `user_data` is used in place of the body's. */
    DsBool has_user_data;
    /** What it meets. Changing it without setting `has_filter` is an error. */
    DsFilter filter;
    /** Yours, reported with its events. Changing it without setting `has_user_data` is an error. */
    uint64_t user_data;
} DsColliderDesc;

/** Fills in a collider at its body's origin, with no shape yet. */
DsStatus ds_collider_desc_init(DsColliderDesc *desc, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Describing a body.
 */

/** What moves a body. */
typedef uint32_t DsBodyKind;

/**
 * All that a body is made from. The world copies what the pointers lead to. The settings of surfaces, from `density`
 * to `minimum_hit_speed`, are for the colliders that set none. They are unset by default, which leaves them to the
 * world.
 */
typedef struct DsBodyDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** Makes a first collider that sets nothing else. It may be null. */
    const DsShape *shape;
    /** Its origin. */
    DsPosition position;
    /** Its rotation. */
    DsQuat rotation;
    /** By default dynamic. */
    DsBodyKind kind;
    /** Stretches its colliders and their positions along its axes. By default 1. */
    DsVec3 scale;
    /** Of its centre of mass, in m/s. */
    DsVec3 velocity;
    /** About the world's axes, in rad/s. */
    DsVec3 angular_velocity;
    /** Yours, reported with its events. */
    uint64_t user_data;
    /** For messages and for finding it again. It may be null. */
    const char *name;
    /** Its colliders, after the one that `shape` makes. */
    const DsColliderDesc *colliders;
    /** The number of those, which may be 0. */
    size_t collider_count;
    /** For colliders that set none. */
    DsFilter filter;
    /** The total, in kg. It may be infinite. By default `DS_UNSET`, for volume times density. */
    float mass;
    /** In its own frame, in metres. By default all `DS_UNSET`, for the computed one. */
    DsVec3 center_of_mass;
    /** The principal moments, in kg m^2. By default all `DS_UNSET`, for the computed ones. */
    DsVec3 inertia;
    /** Turns the axes of `inertia` into its own frame. */
    DsQuat inertia_rotation;
    /** In kg/m^3. */
    float density;
    /** The coefficient of friction, 0 or more. */
    float friction;
    /** The share of its speed that it keeps in a bounce. */
    float restitution;
    /** The torque that resists rolling, as a share of the normal force times the radius. */
    float rolling_resistance;
    /** How its friction combines with the other side's. */
    DsCombine friction_combine;
    /** How its restitution combines with the other side's. */
    DsCombine restitution_combine;
    /** Its impacts at this speed or more give a `DS_EVENT_HIT`, in m/s. */
    float minimum_hit_speed;
    /** Makes it a conveyor that runs at this velocity, in m/s along its own axes. */
    DsVec3 surface_velocity;
    /** Multiplies the world's gravity. By default 1. */
    float gravity_scale;
    /** The rate at which its velocity decays, in 1/s. */
    float linear_damping;
    /** The rate at which its angular velocity decays, in 1/s. */
    float angular_damping;
    /** The world's axes that it does not move along. */
    DsAxes lock_translation;
    /** The world's axes that it does not turn about. */
    DsAxes lock_rotation;
    /** Whether its colliders only report overlaps, unless they say otherwise. */
    DsBool sensor;
    /** Whether their contacts go through the contact hook, unless they say otherwise. */
    DsBool contact_hook;
    /** Whether it takes part in steps and queries. By default it does. */
    DsBool enabled;
    /** Whether it starts asleep. */
    DsBool asleep;
    /** Whether it falls asleep at rest. By default it does. */
    DsBool can_sleep;
    /** No fast body passes through a static or kinematic one. A bullet does not pass through dynamic ones. */
    DsBool bullet;
    /** It and all that it touches take at least this many substeps, up to 255. */
    uint32_t minimum_substeps;
    /** What becomes of its meshes while it is dynamic. */
    DsMeshStrategy dynamic_mesh_strategy;
} DsBodyDesc;

/** Gravity, forces, contacts and joints. */
#define DS_BODY_DYNAMIC 0

/** The velocity or target pose that you give it. Nothing pushes it. */
#define DS_BODY_KINEMATIC 1

/** Nothing but a teleport. */
#define DS_BODY_STATIC 2

/** Fills in a dynamic body at the origin, with no shape yet. */
DsStatus ds_body_desc_init(DsBodyDesc *desc, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Adding, finding and removing bodies.
 */

/** Adds a body, which can be used at once. `body` gets its handle, and may be null. */
DsStatus ds_world_add_body(DsWorld *world, const DsBodyDesc *desc, DsBody *body);

/**
 * Adds `count` bodies or, if one is refused, none. They wake the sleepers that they touch only if `wake` is set.
 * `bodies` has room for their handles, or is null.
 */
DsStatus ds_world_add_bodies(DsWorld *world, const DsBodyDesc *descs, size_t count, DsBool wake, DsBody *bodies);

/** Removes a body with its colliders and joints, and wakes what it held. */
DsStatus ds_world_remove_body(DsWorld *world, DsBody body);

/** Removes `count` bodies or, if a handle is bad, none. What they held wakes only if `wake` is set. */
DsStatus ds_world_remove_bodies(DsWorld *world, const DsBody *bodies, size_t count, DsBool wake);

/** Lists all the bodies, disabled ones too, in the order of their indices. */
DsStatus ds_world_bodies(const DsWorld *world, DsBody *bodies, size_t capacity, size_t *count);

/** Gives the first body with this name, or 0. It looks at every body, so keep the handle. */
DsStatus ds_world_body_named(const DsWorld *world, const char *name, DsBody *body);

/** Keeps two bodies from colliding, whatever their filters say. */
DsStatus ds_world_exclude_pair(DsWorld *world, DsBody first, DsBody second);

/** Undoes `ds_world_exclude_pair`. */
DsStatus ds_world_include_pair(DsWorld *world, DsBody first, DsBody second);

/* --------------------------------------------------------------------------------------------------------------------
 * Reading a body.
 */

/** A body as it is now. */
typedef struct DsBodyState {
    /** Filled in by the library. */
    DsHeader header;
    /** Its origin and rotation. */
    DsPose pose;
    /** In the world. */
    DsPosition center_of_mass;
    /** Yours. */
    uint64_t user_data;
    /** Of its centre of mass, in m/s. */
    DsVec3 velocity;
    /** About the world's axes, in rad/s. */
    DsVec3 angular_velocity;
    /** In kg. It is infinite for a kinematic or static body. */
    float mass;
    /** The principal moments, in kg m^2. */
    DsVec3 inertia;
    /** Turns the axes of `inertia` into its own frame. */
    DsQuat inertia_rotation;
    /** What moves it. */
    DsBodyKind kind;
    /** Whether it is asleep. A static or disabled body is not. */
    DsBool asleep;
    /** Whether it takes part in steps and queries. */
    DsBool enabled;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsBodyState;

/** Reads a body's pose, motion and mass. */
DsStatus ds_body_state(const DsWorld *world, DsBody body, DsBodyState *state, size_t size);

/** Reads a body's settings as they were given, with its present pose and motion. The pointers in the result are null. */
DsStatus ds_body_desc(const DsWorld *world, DsBody body, DsBodyDesc *desc, size_t size);

/** Gives a body's origin and rotation as of the last step. */
DsStatus ds_body_pose(const DsWorld *world, DsBody body, DsPose *pose);

/** Gives the pose to draw. After an update it lies between the last two steps, and after a step it is the present one. */
DsStatus ds_body_interpolated_pose(const DsWorld *world, DsBody body, DsPose *pose);

/** Gives a body's pose at a fraction of the last step, from 0 to 1, for a program that keeps its own clock. */
DsStatus ds_body_pose_at(const DsWorld *world, DsBody body, float fraction, DsPose *pose);

/** Gives the velocity of a body's centre of mass, in m/s. */
DsStatus ds_body_velocity(const DsWorld *world, DsBody body, DsVec3 *velocity);

/** Gives a body's angular velocity, in rad/s about the world's axes. */
DsStatus ds_body_angular_velocity(const DsWorld *world, DsBody body, DsVec3 *velocity);

/** Gives a body's user data. */
DsStatus ds_body_user_data(const DsWorld *world, DsBody body, uint64_t *user_data);

/** Gives the velocity of the point of a body that is at this place in the world, in m/s. */
DsStatus ds_body_velocity_at(const DsWorld *world, DsBody body, DsPosition point, DsVec3 *velocity);

/** Gives the bounds of a body's enabled colliders in the world. With none, the minimum is above the maximum. */
DsStatus ds_body_bounds(const DsWorld *world, DsBody body, DsBounds *bounds);

/** Writes a body's name, which is empty if it has none. */
DsStatus ds_body_name(const DsWorld *world, DsBody body, char *text, size_t capacity, size_t *length);

/** Lists a body's colliders, in the order in which they were added. */
DsStatus ds_body_colliders(const DsWorld *world, DsBody body, DsCollider *colliders, size_t capacity, size_t *count);

/** Lists the joints that have an end on a body. */
DsStatus ds_body_joints(const DsWorld *world, DsBody body, DsJoint *joints, size_t capacity, size_t *count);

/* --------------------------------------------------------------------------------------------------------------------
 * Moving a body.
 */

/** Puts a body somewhere at once, with its velocity unchanged and nothing hit on the way. */
DsStatus ds_body_teleport(DsWorld *world, DsBody body, DsPosition position, DsQuat rotation);

/** Moves a kinematic body to a pose during the next step, pushing and carrying what it meets. There it stops. */
DsStatus ds_body_set_target_pose(DsWorld *world, DsBody body, DsPosition position, DsQuat rotation);

/** Sets the velocity of a body's centre of mass, in m/s. A static body stays at rest. */
DsStatus ds_body_set_velocity(DsWorld *world, DsBody body, DsVec3 velocity);

/** Sets a body's angular velocity, in rad/s about the world's axes. */
DsStatus ds_body_set_angular_velocity(DsWorld *world, DsBody body, DsVec3 velocity);

/** Changes a body's momentum at once, by an impulse in N s through its centre of mass. */
DsStatus ds_body_apply_impulse(DsWorld *world, DsBody body, DsVec3 impulse);

/** Applies an impulse, in N s, at a point in the world, which also turns the body. */
DsStatus ds_body_apply_impulse_at(DsWorld *world, DsBody body, DsVec3 impulse, DsPosition point);

/** Changes a body's angular momentum at once, in N m s. */
DsStatus ds_body_apply_angular_impulse(DsWorld *world, DsBody body, DsVec3 impulse);

/** Adds a force through a body's centre of mass, in N, that lasts for the next step. */
DsStatus ds_body_apply_force(DsWorld *world, DsBody body, DsVec3 force);

/** Adds a force, in N, at a point in the world, that lasts for the next step. */
DsStatus ds_body_apply_force_at(DsWorld *world, DsBody body, DsVec3 force, DsPosition point);

/** Adds a torque, in N m, that lasts for the next step. */
DsStatus ds_body_apply_torque(DsWorld *world, DsBody body, DsVec3 torque);

/** Puts a body to sleep at once, with all that it touches or is joined to. */
DsStatus ds_body_sleep(DsWorld *world, DsBody body);

/** Wakes a body, with all that it touches or is joined to. */
DsStatus ds_body_wake(DsWorld *world, DsBody body);

/* --------------------------------------------------------------------------------------------------------------------
 * Changing a body's settings. Each takes what the field of the same name in `DsBodyDesc` does.
 */

/** Changes what moves a body. */
DsStatus ds_body_set_kind(DsWorld *world, DsBody body, DsBodyKind kind);

/** Takes a body out of steps and queries, with its joints, or puts it back. */
DsStatus ds_body_set_enabled(DsWorld *world, DsBody body, DsBool enabled);

/** Replaces a body's scale. Its inertia follows, and so does a mass that comes from density. */
DsStatus ds_body_set_scale(DsWorld *world, DsBody body, DsVec3 scale);

/** Changes a body's mass, in kg, or with `DS_UNSET` leaves it to density. */
DsStatus ds_body_set_mass(DsWorld *world, DsBody body, float mass);

/** Changes a body's centre of mass, in metres in its own frame. All three numbers may be `DS_UNSET`. */
DsStatus ds_body_set_center_of_mass(DsWorld *world, DsBody body, DsVec3 center);

/** Changes a body's principal moments of inertia, in kg m^2. All three may be `DS_UNSET`. */
DsStatus ds_body_set_inertia(DsWorld *world, DsBody body, DsVec3 moments);

/** Changes the axes of the moments that you have set. */
DsStatus ds_body_set_inertia_rotation(DsWorld *world, DsBody body, DsQuat rotation);

/** Changes a body's density, in kg/m^3. It may be `DS_UNSET`. */
DsStatus ds_body_set_density(DsWorld *world, DsBody body, float density);

/** Changes a body's friction. It may be `DS_UNSET`. */
DsStatus ds_body_set_friction(DsWorld *world, DsBody body, float friction);

/** Changes a body's restitution. It may be `DS_UNSET`. */
DsStatus ds_body_set_restitution(DsWorld *world, DsBody body, float restitution);

/** Changes a body's rolling resistance. It may be `DS_UNSET`. */
DsStatus ds_body_set_rolling_resistance(DsWorld *world, DsBody body, float resistance);

/** Changes a body's rule for friction. */
DsStatus ds_body_set_friction_combine(DsWorld *world, DsBody body, DsCombine rule);

/** Changes a body's rule for restitution. */
DsStatus ds_body_set_restitution_combine(DsWorld *world, DsBody body, DsCombine rule);

/** Changes the speed from which a body's impacts are reported, in m/s. It may be `DS_UNSET`. */
DsStatus ds_body_set_minimum_hit_speed(DsWorld *world, DsBody body, float speed);

/** Changes the velocity at which a body's surface runs, in m/s along its own axes. */
DsStatus ds_body_set_surface_velocity(DsWorld *world, DsBody body, DsVec3 velocity);

/** Changes what gravity is multiplied by for a body. */
DsStatus ds_body_set_gravity_scale(DsWorld *world, DsBody body, float scale);

/** Changes the rate at which a body's velocity decays, in 1/s. */
DsStatus ds_body_set_linear_damping(DsWorld *world, DsBody body, float damping);

/** Changes the rate at which a body's angular velocity decays, in 1/s. */
DsStatus ds_body_set_angular_damping(DsWorld *world, DsBody body, float damping);

/** Changes the world's axes that a body does not move along. */
DsStatus ds_body_set_lock_translation(DsWorld *world, DsBody body, DsAxes locked);

/** Changes the world's axes that a body does not turn about. */
DsStatus ds_body_set_lock_rotation(DsWorld *world, DsBody body, DsAxes locked);

/** Changes the filter of a body's colliders that set none. */
DsStatus ds_body_set_filter(DsWorld *world, DsBody body, DsFilter filter);

/** Changes whether a body's colliders are sensors, unless they say otherwise. */
DsStatus ds_body_set_sensor(DsWorld *world, DsBody body, DsBool sensor);

/** Changes whether a body's contacts go through the contact hook. */
DsStatus ds_body_set_contact_hook(DsWorld *world, DsBody body, DsBool hooked);

/** Changes whether a body falls asleep at rest. */
DsStatus ds_body_set_can_sleep(DsWorld *world, DsBody body, DsBool can_sleep);

/** Changes whether a body is kept from passing through dynamic bodies. */
DsStatus ds_body_set_bullet(DsWorld *world, DsBody body, DsBool bullet);

/** Changes the fewest substeps that a body takes, up to 255. */
DsStatus ds_body_set_minimum_substeps(DsWorld *world, DsBody body, uint32_t substeps);

/** Changes what becomes of a body's meshes while it is dynamic. */
DsStatus ds_body_set_dynamic_mesh_strategy(DsWorld *world, DsBody body, DsMeshStrategy strategy);

/** Changes a body's name, which is copied. Null takes it away. */
DsStatus ds_body_set_name(DsWorld *world, DsBody body, const char *name);

/** Changes a body's user data. */
DsStatus ds_body_set_user_data(DsWorld *world, DsBody body, uint64_t user_data);

/* --------------------------------------------------------------------------------------------------------------------
 * Adding, reading and removing colliders.
 */

/** A collider as it is now. Its settings are those that take effect, after falling back on the body's and the world's. */
typedef struct DsColliderState {
    /** Filled in by the library. */
    DsHeader header;
    /** The body that it is on. */
    DsBody body;
    /** Yours. */
    uint64_t user_data;
    /** In the world. */
    DsPose pose;
    /** In the world. */
    DsBounds bounds;
    /** What it meets. */
    DsFilter filter;
    /** In kg/m^3. */
    float density;
    /** The coefficient of friction. */
    float friction;
    /** The coefficient of restitution. */
    float restitution;
    /** As a share of the normal force times the radius. */
    float rolling_resistance;
    /** Whether it only reports overlaps. */
    DsBool sensor;
    /** Whether it is enabled itself. It takes part only while its body is too. */
    DsBool enabled;
} DsColliderState;

/** Adds a collider to a body, whose mass follows. `collider` gets its handle, and may be null. */
DsStatus ds_world_add_collider(DsWorld *world, DsBody body, const DsColliderDesc *desc, DsCollider *collider);

/** Removes a collider, and wakes what it held. Its body stays. */
DsStatus ds_world_remove_collider(DsWorld *world, DsCollider collider);

/** Gives the first collider with this name, or 0. It looks at every collider, so keep the handle. */
DsStatus ds_world_collider_named(const DsWorld *world, const char *name, DsCollider *collider);

/** Reads a collider's place and the settings that take effect. */
DsStatus ds_collider_state(const DsWorld *world, DsCollider collider, DsColliderState *state, size_t size);

/** Reads a collider's settings as they were given. The pointers in the result are null. */
DsStatus ds_collider_desc(const DsWorld *world, DsCollider collider, DsColliderDesc *desc, size_t size);

/** Gives a collider's shape with its edits, before the body's scale. You own this share of it, and must free it. */
DsStatus ds_collider_shape(const DsWorld *world, DsCollider collider, DsShape **shape);

/** Writes a collider's name, which is empty if it has none. */
DsStatus ds_collider_name(const DsWorld *world, DsCollider collider, char *text, size_t capacity, size_t *length);

/* --------------------------------------------------------------------------------------------------------------------
 * Changing a collider. A setting that is made unset is the body's again.
 */

/** Replaces a collider's shape. */
DsStatus ds_collider_set_shape(DsWorld *world, DsCollider collider, const DsShape *shape);

/** Moves a collider within its body's frame, in metres before the body's scale. */
DsStatus ds_collider_set_local_pose(DsWorld *world, DsCollider collider, DsVec3 position, DsQuat rotation);

/** Switches a collider off or on. */
DsStatus ds_collider_set_enabled(DsWorld *world, DsCollider collider, DsBool enabled);

/** Changes a collider's density, in kg/m^3. It may be `DS_UNSET`. */
DsStatus ds_collider_set_density(DsWorld *world, DsCollider collider, float density);

/** Changes a collider's friction. It may be `DS_UNSET`. */
DsStatus ds_collider_set_friction(DsWorld *world, DsCollider collider, float friction);

/** Changes a collider's restitution. It may be `DS_UNSET`. */
DsStatus ds_collider_set_restitution(DsWorld *world, DsCollider collider, float restitution);

/** Changes a collider's rolling resistance. It may be `DS_UNSET`. */
DsStatus ds_collider_set_rolling_resistance(DsWorld *world, DsCollider collider, float resistance);

/** Changes a collider's rule for friction. */
DsStatus ds_collider_set_friction_combine(DsWorld *world, DsCollider collider, DsCombine rule);

/** Changes a collider's rule for restitution. */
DsStatus ds_collider_set_restitution_combine(DsWorld *world, DsCollider collider, DsCombine rule);

/** Changes the speed from which a collider's impacts are reported, in m/s. It may be `DS_UNSET`. */
DsStatus ds_collider_set_minimum_hit_speed(DsWorld *world, DsCollider collider, float speed);

/** Changes the velocity at which a collider's surface runs, in m/s along its own axes. All three may be `DS_UNSET`. */
DsStatus ds_collider_set_surface_velocity(DsWorld *world, DsCollider collider, DsVec3 velocity);

/** Changes a collider's filter. With null it has its body's. */
DsStatus ds_collider_set_filter(DsWorld *world, DsCollider collider, const DsFilter *filter);

/** Changes whether a collider only reports overlaps: 0, 1 or `DS_INHERIT`. */
DsStatus ds_collider_set_sensor(DsWorld *world, DsCollider collider, uint32_t sensor);

/** Changes whether a collider's contacts go through the contact hook: 0, 1 or `DS_INHERIT`. */
DsStatus ds_collider_set_contact_hook(DsWorld *world, DsCollider collider, uint32_t hooked);

/** Changes a collider's name, which is copied. Null takes it away. */
DsStatus ds_collider_set_name(DsWorld *world, DsCollider collider, const char *name);

/** Gives a collider user data of its own. */
DsStatus ds_collider_set_user_data(DsWorld *world, DsCollider collider, uint64_t user_data);

/* --------------------------------------------------------------------------------------------------------------------
 * Compound shapes.
 */

/** A child of a compound. */
typedef struct DsSubShapeDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** Its shape. It must not be null. */
    const DsShape *shape;
    /** In the compound's frame, in metres. */
    DsVec3 position;
    /** In the compound's frame. */
    DsQuat rotation;
    /** Yours, reported with contacts and hits. */
    uint32_t user_data;
} DsSubShapeDesc;

/** Fills in a child at the compound's origin, with no shape yet. */
DsStatus ds_sub_shape_desc_init(DsSubShapeDesc *desc, size_t size);

/** Makes one shape of `count` children. */
DsStatus ds_shape_static_compound(const DsSubShapeDesc *children, size_t count, DsShape **shape);

/** Makes a compound whose children can be added, moved and removed once it is on a collider. */
DsStatus ds_shape_mutable_compound(const DsSubShapeDesc *children, size_t count, DsShape **shape);

/** Gives the number of a compound's children. Any other shape is an error. */
DsStatus ds_shape_sub_shape_count(const DsShape *shape, size_t *count);

/** Adds a child at the end of a collider's mutable compound. `index` gets its index, and may be null. */
DsStatus ds_collider_add_sub_shape(DsWorld *world,
                                   DsCollider collider,
                                   const DsSubShapeDesc *child,
                                   uint32_t *index);

/** Moves a child of a collider's mutable compound, within the compound's frame. */
DsStatus ds_collider_modify_sub_shape(DsWorld *world,
                                      DsCollider collider,
                                      uint32_t index,
                                      DsVec3 position,
                                      DsQuat rotation);

/** Removes a child of a collider's mutable compound. Higher indices shift down by one. */
DsStatus ds_collider_remove_sub_shape(DsWorld *world, DsCollider collider, uint32_t index);

/**
 * Breaks `count` children off a collider's compound, onto a new body of some kind. Every point keeps its place and its
 * velocity, and the other children keep their indices. `body` gets the new body, and may be null.
 */
DsStatus ds_collider_split_sub_shapes(DsWorld *world,
                                      DsCollider collider,
                                      const uint32_t *indices,
                                      size_t count,
                                      DsBodyKind kind,
                                      DsBody *body);

/* --------------------------------------------------------------------------------------------------------------------
 * The limits and drives of joints.
 */

/**
 * Keeps a joint within a range. One axis bounds the offset along it or the twist about it. Two bound the distance from
 * the third axis, or the swing of that axis. Three bound the whole distance or angle.
 */
typedef struct DsLimit {
    /** Filled in by the library. */
    DsHeader header;
    /** One or more axes of the joint's first frame. By default X. */
    DsAxes axes;
    /** Whether it bounds an angle, in radians, and not a length, in metres. By default a length. */
    DsBool angular;
    /** The lower bound. By default minus infinity. */
    float minimum;
    /** The upper bound. By default infinity. Equal bounds make a lock. */
    float maximum;
    /** Makes it a spring outside the range, in N/m or N m/rad. By default `DS_UNSET`, for a hard limit. */
    float stiffness;
    /** Of that spring, in N s/m or N m s/rad. */
    float damping;
} DsLimit;

/** What a drive acts on. */
typedef uint32_t DsDriveKind;

/** What a drive's gains produce. */
typedef uint32_t DsDriveMode;

/**
 * A motor or a spring, which gives
 * `stiffness * (position_target - position) + damping * (velocity_target - velocity)`. It is stable at any gain.
 */
typedef struct DsDrive {
    /** Filled in by the library. */
    DsHeader header;
    /** By default angular. */
    DsDriveKind kind;
    /** Exactly one axis of the joint's first frame. By default X. */
    DsAxes axis;
    /** By default force. */
    DsDriveMode mode;
    /** In metres or radians. */
    float position_target;
    /** In m/s or rad/s. */
    float velocity_target;
    /** In force mode, in N/m or N m/rad. */
    float stiffness;
    /** In force mode, in N s/m or N m s/rad. */
    float damping;
    /** In N or N m. By default infinity. */
    float maximum_force;
} DsDrive;

/** A muscle, which turns a joint's second frame to a whole rotation in its first, by the shortest way. */
typedef struct DsRotationDrive {
    /** Filled in by the library. */
    DsHeader header;
    /** By default force. */
    DsDriveMode mode;
    /** The second frame's rotation in the first frame. */
    DsQuat rotation_target;
    /** Relative to the first frame and along its axes, in rad/s. */
    DsVec3 angular_velocity_target;
    /** In force mode, in N m/rad. */
    float stiffness;
    /** In force mode, in N m s/rad. */
    float damping;
    /** One cap for all directions, in N m. By default infinity. */
    float maximum_torque;
} DsRotationDrive;

/** The turn about its axis. */
#define DS_DRIVE_ANGULAR 0

/** The offset along its axis. */
#define DS_DRIVE_LINEAR 1

/** The distance between the joint's frames, as a winch does. */
#define DS_DRIVE_DISTANCE 2

/** A force or a torque. */
#define DS_DRIVE_MODE_FORCE 0

/** An acceleration, so that the same gains suit any mass. */
#define DS_DRIVE_MODE_ACCELERATION 1

/** Fills in a limit along X with no bounds. */
DsStatus ds_limit_init(DsLimit *limit, size_t size);

/** Fills in a drive about X, with its targets and gains at 0. */
DsStatus ds_drive_init(DsDrive *drive, size_t size);

/** Fills in a rotation drive with its gains at 0. */
DsStatus ds_rotation_drive_init(DsRotationDrive *drive, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Describing a joint.
 */

/** How the position and rotation of an attachment are meant. */
typedef uint32_t DsSpace;

/** One end of a joint: a frame on a body, or fixed in the world. */
typedef struct DsAttachment {
    /** The body, or 0 for the world. */
    DsBody body;
    /** The frame's origin. */
    DsPosition position;
    /** The frame's axes. */
    DsQuat rotation;
    /** How those two are meant. By default matched. */
    DsSpace space;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsAttachment;

/** The limits that a joint starts with. A joint that has an axis uses the X of its frames. */
typedef uint32_t DsJointKind;

/** All that a joint is made from. The world copies what the pointers lead to. */
typedef struct DsJointDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** The frame whose axes the limits and drives use. */
    DsAttachment first;
    /** The other frame. */
    DsAttachment second;
    /** Puts both ends at this point in the world, in place of positions of their own. By default all `DS_UNSET`. */
    DsPosition anchor;
    /** Points the X of both ends: in the body's frame for `DS_SPACE_BODY`, else the world's. By default unset. */
    DsVec3 axis;
    /** By default fixed. */
    DsJointKind kind;
    /** Yours. */
    uint64_t user_data;
    /** For finding it again. It may be null. */
    const char *name;
    /** More limits, which come after those of its kind. */
    const DsLimit *limits;
    /** The number of those, which may be 0. */
    size_t limit_count;
    /** Its motors and springs. */
    const DsDrive *drives;
    /** The number of those, which may be 0. */
    size_t drive_count;
    /** A drive on its whole rotation. It may be null. */
    const DsRotationDrive *rotation_drive;
    /** Of a rod, a rope or a spring, in metres. */
    float length;
    /** Of a spring, in N/m. */
    float stiffness;
    /** Of a spring, in N s/m. */
    float damping;
    /** The most by which a shoulder's two X axes part, in radians. */
    float swing;
    /** The most by which a shoulder twists each way, in radians. */
    float twist;
    /** Above this force it breaks, in N. By default infinity. */
    float break_force;
    /** Above this torque it breaks, in N m. By default infinity. */
    float break_torque;
    /** About the angle that a hinge starts at, in radians, to set its whole turns. By default `DS_UNSET`. */
    float hinge_angle;
    /** Whether its two bodies collide with each other. By default they do not. */
    DsBool collide_connected;
    /** By default it is enabled. */
    DsBool enabled;
} DsJointDesc;

/** A weld. */
#define DS_JOINT_FIXED 0

/** The frames share their origin and turn freely. */
#define DS_JOINT_BALL 1

/** The frames share their origin and turn only about the axis. */
#define DS_JOINT_HINGE 2

/** The frames move only along the axis. */
#define DS_JOINT_SLIDER 3

/** A shoulder, which uses `swing` and `twist`. */
#define DS_JOINT_SWING_TWIST 4

/** A rod: the ends stay `length` apart. */
#define DS_JOINT_DISTANCE 5

/** The ends stay at most `length` apart. */
#define DS_JOINT_ROPE 6

/** A spring that rests at `length`, and uses `stiffness` and `damping`. */
#define DS_JOINT_SPRING 7

/** No limits but those that you list. */
#define DS_JOINT_FREE 8

/**
 * Wherever the other end is when the joint is added, so its position must be 0. For a rod, a rope, a spring, a pulley
 * or a path, an end on a body is at that body's origin.
 */
#define DS_SPACE_MATCHED 0

/** In the body's frame, or with no body in the world's. */
#define DS_SPACE_BODY 1

/** In the world, as the body stands when the joint is added. */
#define DS_SPACE_WORLD 2

/** Fills in a weld with no bodies yet. */
DsStatus ds_joint_desc_init(DsJointDesc *desc, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Adding, reading and removing joints.
 */

/** A joint as it is now. */
typedef struct DsJointState {
    /** Filled in by the library. */
    DsHeader header;
    /** The body of its first end, or 0 for the world. */
    DsBody first_body;
    /** The body of its second end, or 0 for the world. */
    DsBody second_body;
    /** Yours. */
    uint64_t user_data;
    /** In the world. */
    DsPose first_frame;
    /** In the world. */
    DsPose second_frame;
    /** The second frame's origin along the first frame's axes, in metres. A slider's travel is `x`. */
    DsVec3 offsets;
    /** The twist about each of those axes, in radians. A hinge's angle is `x`, and counts whole turns. */
    DsVec3 angles;
    /** What it put on the second body in the last step, along the world's axes, in N. */
    DsVec3 force;
    /** Likewise, about its second frame, in N m. */
    DsVec3 torque;
    /** The force that breaks it, in N. */
    float break_force;
    /** The torque that breaks it, in N m. */
    float break_torque;
    /** Whether its two bodies collide with each other. */
    DsBool collide_connected;
    /** Whether it is enabled. One that has broken is not. */
    DsBool enabled;
} DsJointState;

/** Adds a joint, and wakes its bodies. `joint` gets its handle, and may be null. */
DsStatus ds_world_add_joint(DsWorld *world, const DsJointDesc *desc, DsJoint *joint);

/** Removes a joint, and wakes its bodies. */
DsStatus ds_world_remove_joint(DsWorld *world, DsJoint joint);

/** Lists all the joints, disabled and broken ones too, in the order of their indices. */
DsStatus ds_world_joints(const DsWorld *world, DsJoint *joints, size_t capacity, size_t *count);

/** Gives the first joint with this name, or 0. It looks at every joint, so keep the handle. */
DsStatus ds_world_joint_named(const DsWorld *world, const char *name, DsJoint *joint);

/** Reads a joint's coordinates and forces. */
DsStatus ds_joint_state(const DsWorld *world, DsJoint joint, DsJointState *state, size_t size);

/** Lists a joint's limits. Those of its kind come first. */
DsStatus ds_joint_limits(const DsWorld *world,
                         DsJoint joint,
                         DsLimit *limits,
                         size_t size,
                         size_t capacity,
                         size_t *count);

/** Lists a joint's drives. */
DsStatus ds_joint_drives(const DsWorld *world,
                         DsJoint joint,
                         DsDrive *drives,
                         size_t size,
                         size_t capacity,
                         size_t *count);

/** Writes a joint's name, which is empty if it has none. */
DsStatus ds_joint_name(const DsWorld *world, DsJoint joint, char *text, size_t capacity, size_t *length);

/* --------------------------------------------------------------------------------------------------------------------
 * Changing a joint. A change wakes its bodies.
 */

/** Replaces one limit, by its place in the list that `ds_joint_limits` gives. */
DsStatus ds_joint_set_limit(DsWorld *world, DsJoint joint, uint32_t index, const DsLimit *limit);

/** Replaces all of a joint's limits, those of its kind too. */
DsStatus ds_joint_set_limits(DsWorld *world, DsJoint joint, const DsLimit *limits, size_t count);

/** Replaces one drive, by its place in the list. */
DsStatus ds_joint_set_drive(DsWorld *world, DsJoint joint, uint32_t index, const DsDrive *drive);

/** Replaces all of a joint's drives. */
DsStatus ds_joint_set_drives(DsWorld *world, DsJoint joint, const DsDrive *drives, size_t count);

/** Changes where one of a joint's drives aims, in metres or radians. */
DsStatus ds_joint_set_position_target(DsWorld *world, DsJoint joint, uint32_t index, float target);

/** Changes the speed that one of a joint's drives aims for, in m/s or rad/s. */
DsStatus ds_joint_set_velocity_target(DsWorld *world, DsJoint joint, uint32_t index, float target);

/** Gives a joint a drive on its whole rotation, or with null takes that away. */
DsStatus ds_joint_set_rotation_drive(DsWorld *world, DsJoint joint, const DsRotationDrive *drive);

/** Changes the rotation that a joint's rotation drive aims for. */
DsStatus ds_joint_set_rotation_target(DsWorld *world, DsJoint joint, DsQuat target);

/** Changes the angular velocity that a joint's rotation drive aims for, in rad/s along the first frame's axes. */
DsStatus ds_joint_set_angular_velocity_target(DsWorld *world, DsJoint joint, DsVec3 target);

/** Moves a joint's ends, on the same bodies or to others. */
DsStatus ds_joint_set_ends(DsWorld *world, DsJoint joint, const DsAttachment *first, const DsAttachment *second);

/** Changes whether a joint's two bodies collide with each other. */
DsStatus ds_joint_set_collide_connected(DsWorld *world, DsJoint joint, DsBool collide);

/** Switches a joint off or on. Switching a broken joint on mends it. */
DsStatus ds_joint_set_enabled(DsWorld *world, DsJoint joint, DsBool enabled);

/** Changes the force that breaks a joint, in N. Infinity is none. */
DsStatus ds_joint_set_break_force(DsWorld *world, DsJoint joint, float force);

/** Changes the torque that breaks a joint, in N m. Infinity is none. */
DsStatus ds_joint_set_break_torque(DsWorld *world, DsJoint joint, float torque);

/** Changes a joint's name, which is copied. Null takes it away. */
DsStatus ds_joint_set_name(DsWorld *world, DsJoint joint, const char *name);

/** Changes a joint's user data. */
DsStatus ds_joint_set_user_data(DsWorld *world, DsJoint joint, uint64_t user_data);

/* --------------------------------------------------------------------------------------------------------------------
 * Events.
 */

/** What an event is about. Later releases may add kinds, so pass over those that you do not know. */
typedef uint32_t DsEventKind;

/** One of the two things that meet in an event or a contact. In an event it may since have been removed. */
typedef struct DsSide {
    /** The body. */
    DsBody body;
    /** Its collider. */
    DsCollider collider;
    /** The collider's user data, which is the body's if it has none. */
    uint64_t user_data;
    /** The body's own user data. */
    uint64_t body_user_data;
    /** The child of a compound that touches, 0 for other shapes, or `DS_NO_INDEX` where it is not known. */
    uint32_t sub_shape;
    /** That child's user data. */
    uint32_t sub_shape_user_data;
    /** The triangle of a mesh or a heightfield that touches, or `DS_NO_INDEX`. */
    uint32_t triangle;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsSide;

/** Something that happened in a step. Fields that its kind does not use are 0, or `DS_NO_INDEX` for an index. */
typedef struct DsEvent {
    /** Filled in by the library. */
    DsHeader header;
    /** What happened. */
    DsEventKind kind;
    /** For a begin or a hit, the index of the mesh's or heightfield's material, or `DS_NO_INDEX`. */
    uint32_t material;
    /** The world's step count after the step. */
    uint64_t step;
    /** One side. Sleeping, waking and breaking give only its `body`. */
    DsSide first;
    /** The other. */
    DsSide second;
    /** The joint that broke. */
    DsJoint joint;
    /** That joint's user data. */
    uint64_t joint_user_data;
    /** For a begin or a hit, where it was. */
    DsPosition point;
    /** For those, the unit direction from the first side to the second. */
    DsVec3 normal;
    /** For those, how fast the sides were closing along the normal, in m/s. */
    float approach_speed;
    /** For those, the impulse along the normal, in N s. A hit has that of the whole impact. */
    float impulse;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsEvent;

/** Two colliders started to touch. */
#define DS_EVENT_CONTACT_BEGIN 1

/** They stopped touching. Each begin gets one end, also after a removal. */
#define DS_EVENT_CONTACT_END 2

/** Two colliders met at their `minimum_hit_speed` or more. */
#define DS_EVENT_HIT 3

/** The `second` side started to overlap the sensor that is `first`. */
#define DS_EVENT_SENSOR_ENTER 4

/** It stopped overlapping. */
#define DS_EVENT_SENSOR_EXIT 5

/** `first.body` fell asleep. */
#define DS_EVENT_SLEEP 6

/** `first.body` woke. */
#define DS_EVENT_WAKE 7

/** The `joint` between `first.body` and `second.body` broke, and is disabled. */
#define DS_EVENT_JOINT_BREAK 8

/**
 * Lists what happened in all the steps of the last step or update call, in an order that is the same on every run.
 * Reading them does not remove them.
 */
DsStatus ds_world_events(const DsWorld *world, DsEvent *events, size_t size, size_t capacity, size_t *count);

/**
 * Lists the events that concern one body, which is the `first` side of each contact and hit. The body may have been
 * removed.
 */
DsStatus ds_body_events(const DsWorld *world,
                        DsBody body,
                        DsEvent *events,
                        size_t size,
                        size_t capacity,
                        size_t *count);

/* --------------------------------------------------------------------------------------------------------------------
 * Contacts, sensors and the contact hook.
 */

/** A contact that is about to be solved. It is lent to the contact hook, and lasts until the hook returns. */
typedef struct DsContactEdit DsContactEdit;

/** An area where two colliders touch, as of the last step. A pair with a mesh or a compound may have several. */
typedef struct DsContact {
    /** Filled in by the library. */
    DsHeader header;
    /** One side. */
    DsSide first;
    /** The other. */
    DsSide second;
    /** The first `point_count` are its points. */
    DsPosition points[4];
    /** The gap at each point, in metres. It is negative where the two overlap. */
    float separations[4];
    /** From 1 to 4. */
    uint32_t point_count;
    /** The index of the mesh's or heightfield's material, or `DS_NO_INDEX`. */
    uint32_t material;
    /** Unit length, from the first side to the second. */
    DsVec3 normal;
    /** What the first side put on the second, friction included, in N. */
    DsVec3 force;
} DsContact;

/** A collider that is inside a sensor. */
typedef struct DsSensorOverlap {
    /** Filled in by the library. */
    DsHeader header;
    /** The sensor. */
    DsSide sensor;
    /** What is inside. */
    DsSide other;
} DsSensorOverlap;

/** What the contact hook can see of a contact. */
typedef struct DsContactEditState {
    /** Filled in by the library. */
    DsHeader header;
    /** A side that asked for the hook. */
    DsSide first;
    /** The other. */
    DsSide second;
    /** The deepest point. */
    DsPosition point;
    /** Unit length, from the first side to the second. */
    DsVec3 normal;
    /** The gap at the point, in metres. It is positive where the two are about to meet. */
    float separation;
    /** The second side's velocity there, less the first's, in m/s. */
    DsVec3 relative_velocity;
    /** The first side's surface velocity less the second's, in m/s along the world's axes. */
    DsVec3 surface_velocity;
    /** That of the two sides combined. */
    float friction;
    /** That of the two sides combined. */
    float restitution;
    /** The index of the mesh's or heightfield's material, or `DS_NO_INDEX`. */
    uint32_t material;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsContactEditState;

/** Lists every contact, those of sleeping bodies too. */
DsStatus ds_world_contacts(const DsWorld *world,
                           DsContact *contacts,
                           size_t size,
                           size_t capacity,
                           size_t *count);

/** Lists one body's contacts, with that body as the `first` side of each. */
DsStatus ds_body_contacts(const DsWorld *world,
                          DsBody body,
                          DsContact *contacts,
                          size_t size,
                          size_t capacity,
                          size_t *count);

/** Lists every collider that is inside a sensor, as of the last step. */
DsStatus ds_world_sensor_overlaps(const DsWorld *world,
                                  DsSensorOverlap *overlaps,
                                  size_t size,
                                  size_t capacity,
                                  size_t *count);

/** Reads the contact that the hook was given. */
DsStatus ds_contact_edit_state(const DsContactEdit *contact, DsContactEditState *state, size_t size);

/** Drops the contact for this step, so that the two sides pass through each other. */
DsStatus ds_contact_edit_disable(DsContactEdit *contact);

/** Replaces the contact's friction for this step. */
DsStatus ds_contact_edit_set_friction(DsContactEdit *contact, float friction);

/** Replaces the contact's restitution for this step. */
DsStatus ds_contact_edit_set_restitution(DsContactEdit *contact, float restitution);

/** Makes the first side's surface run like a belt for this step, in m/s along the world's axes. */
DsStatus ds_contact_edit_set_surface_velocity(DsContactEdit *contact, DsVec3 velocity);

/* --------------------------------------------------------------------------------------------------------------------
 * Stepping.
 */

/**
 * Runs before or after a step, on the thread that steps. It may make any call on the world but to step, update or free
 * it.
 */
typedef void (*DsStepCallback)(void *context, DsWorld *world);

/**
 * Sees a contact before it is solved, and may drop or change it with the `ds_contact_edit_` calls. It runs on one
 * thread at a time, which may be any that shares the step. Every call on the world is refused while it runs.
 */
typedef void (*DsContactHook)(void *context, DsContactEdit *contact);

/** Your code to run in each step. Any of the callbacks may be null, as they are by default. */
typedef struct DsStepCallbacks {
    /** Filled in by the library. */
    DsHeader header;
    /** Is passed to each callback. */
    void *context;
    /** Runs before each step. A force lasts for one step, so apply forces here. */
    DsStepCallback before_step;
    /** Runs for each contact of the colliders that have `contact_hook` set. */
    DsContactHook contact_hook;
    /** Runs after each step. The world's events are then those of the call's steps so far. */
    DsStepCallback after_step;
} DsStepCallbacks;

/** A body whose pose to draw has changed. */
typedef struct DsMovedBody {
    /** Filled in by the library. */
    DsHeader header;
    /** The body. */
    DsBody body;
    /** Its user data. */
    uint64_t user_data;
    /** Where to draw it: its interpolated pose. */
    DsPose pose;
} DsMovedBody;

/** Fills in a set of no callbacks. */
DsStatus ds_step_callbacks_init(DsStepCallbacks *callbacks, size_t size);

/** Takes exactly one step. */
DsStatus ds_world_step(DsWorld *world);

/** Takes one step with callbacks, which may be null. The world does not keep them. */
DsStatus ds_world_step_with(DsWorld *world, const DsStepCallbacks *callbacks);

/**
 * Lets `seconds` pass: takes the steps that fit, at most 8, and keeps what is left of a step for the next call.
 * Interpolated poses then lie that far between the last two steps.
 */
DsStatus ds_world_update(DsWorld *world, float seconds);

/**
 * `ds_world_update` with callbacks, which may be null. Unless `fraction` is null, it gets the part of a step that is
 * left over, from 0 to 1.
 */
DsStatus ds_world_update_with(DsWorld *world, float seconds, const DsStepCallbacks *callbacks, float *fraction);

/**
 * Lists the bodies whose pose to draw was changed by the last step, update or restore, or by a teleport just before
 * it. A renderer needs to move only these.
 */
DsStatus ds_world_moved(const DsWorld *world, DsMovedBody *moved, size_t size, size_t capacity, size_t *count);

/* --------------------------------------------------------------------------------------------------------------------
 * Which colliders a query sees.
 */

/**
 * Returns 0 to hide a collider from a query, or anything else to show it. It runs on the thread of the query, in no
 * fixed order. It may read the world, and a change is refused.
 */
typedef uint32_t (*DsQueryCallback)(void *context, DsBody body, DsCollider collider, uint64_t user_data);

/** Which colliders a query sees. */
typedef struct DsQueryFilter {
    /** Filled in by the library. */
    DsHeader header;
    /** It sees only what is in one of these layers. By default all. */
    uint64_t collides_with;
    /** It passes over whatever is in one of these layers. By default none. */
    uint64_t ignores;
    /** Bodies that it passes over. */
    const DsBody *excluded;
    /** The number of those, which may be 0. */
    size_t excluded_count;
    /** A test that colliders must pass too. It may be null. */
    DsQueryCallback accepts;
    /** Is passed to that test. */
    void *context;
    /** Whether it sees sensors. By default it does not. */
    DsBool sensors;
    /** Whether an overlap lists each child of a compound. By default it lists each collider once. */
    DsBool every_child;
} DsQueryFilter;

/** Fills in a filter that sees every collider that is not a sensor. */
DsStatus ds_query_filter_init(DsQueryFilter *filter, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Queries. A filter may be null, to see every collider that is not a sensor. A direction may have any length but 0,
 * and a maximum distance is in metres and may be infinite.
 */

/** Where a ray or a swept shape meets a collider, or a collider's closest point. */
typedef struct DsHit {
    /** Filled in by the library. */
    DsHeader header;
    /** The body, or 0 if nothing was found. All else is then 0 too. */
    DsBody body;
    /** Its collider. */
    DsCollider collider;
    /** The collider's user data, which is the body's if it has none. */
    uint64_t user_data;
    /** The body's own user data. */
    uint64_t body_user_data;
    /** On the collider's surface. For a ray or a point that starts inside, the start itself. */
    DsPosition point;
    /** Unit length, out of the collider. */
    DsVec3 normal;
    /** From the start of the query, in metres. */
    float distance;
    /** Whether the query starts inside a solid or in overlap. The distance is then 0. */
    DsBool inside;
    /** How far along the normal a shape or a point that starts inside must go to be clear, in metres. */
    float depth;
    /** The child of a compound, or 0 for other shapes. */
    uint32_t sub_shape;
    /** That child's user data. */
    uint32_t sub_shape_user_data;
    /** On a mesh the triangle's index, on a heightfield twice the quad's plus 0 or 1, or `DS_NO_INDEX`. */
    uint32_t triangle;
    /** The index of that triangle's material, or `DS_NO_INDEX`. */
    uint32_t material;
} DsHit;

/** A collider that a shape, a box or a point overlaps. */
typedef struct DsOverlap {
    /** Filled in by the library. */
    DsHeader header;
    /** The body. */
    DsBody body;
    /** Its collider. */
    DsCollider collider;
    /** The collider's user data, which is the body's if it has none. */
    uint64_t user_data;
    /** The body's own user data. */
    uint64_t body_user_data;
    /** A child of a compound that is overlapped, or 0 for other shapes. */
    uint32_t sub_shape;
    /** That child's user data. */
    uint32_t sub_shape_user_data;
} DsOverlap;

/** Finds the first thing that a ray meets. A miss is no error, and gives a hit whose `body` is 0. */
DsStatus ds_world_cast_ray(const DsWorld *world,
                           DsPosition origin,
                           DsVec3 direction,
                           float maximum_distance,
                           const DsQueryFilter *filter,
                           DsHit *hit,
                           size_t size);

/** Lists where a ray first meets each collider on its way, nearest first. */
DsStatus ds_world_cast_ray_all(const DsWorld *world,
                               DsPosition origin,
                               DsVec3 direction,
                               float maximum_distance,
                               const DsQueryFilter *filter,
                               DsHit *hits,
                               size_t size,
                               size_t capacity,
                               size_t *count);

/** Finds the first thing that a shape meets as it moves in a straight line without turning. A miss has a `body` of 0. */
DsStatus ds_world_cast_shape(const DsWorld *world,
                             const DsShape *shape,
                             DsPosition position,
                             DsQuat rotation,
                             DsVec3 direction,
                             float maximum_distance,
                             const DsQueryFilter *filter,
                             DsHit *hit,
                             size_t size);

/** Finds the nearest point of any collider. A point inside a solid is its own nearest point. A miss has a `body` of 0. */
DsStatus ds_world_closest_point(const DsWorld *world,
                                DsPosition point,
                                float maximum_distance,
                                const DsQueryFilter *filter,
                                DsHit *hit,
                                size_t size);

/** Lists the colliders that a shape overlaps. */
DsStatus ds_world_overlap_shape(const DsWorld *world,
                                const DsShape *shape,
                                DsPosition position,
                                DsQuat rotation,
                                const DsQueryFilter *filter,
                                DsOverlap *overlaps,
                                size_t size,
                                size_t capacity,
                                size_t *count);

/** Lists the colliders that overlap the box between a low and a high corner. It may be flat or infinite. */
DsStatus ds_world_overlap_box(const DsWorld *world,
                              DsPosition minimum,
                              DsPosition maximum,
                              const DsQueryFilter *filter,
                              DsOverlap *overlaps,
                              size_t size,
                              size_t capacity,
                              size_t *count);

/** Lists the solid colliders that hold a point. */
DsStatus ds_world_overlap_point(const DsWorld *world,
                                DsPosition point,
                                const DsQueryFilter *filter,
                                DsOverlap *overlaps,
                                size_t size,
                                size_t capacity,
                                size_t *count);

/* --------------------------------------------------------------------------------------------------------------------
 * Snapshots.
 */

/**
 * A world at one moment, to go back to. You own it, and end it with `ds_snapshot_free`. It may outlive its world.
 * Many threads may read one at once, but none while it is being saved over.
 */
typedef struct DsSnapshot DsSnapshot;

/** Saves everything in a world. Shapes and scenery are shared, not copied. You own the snapshot. */
DsStatus ds_world_snapshot(const DsWorld *world, DsSnapshot **snapshot);

/** Saves over an earlier snapshot and reuses its memory, for taking one in every frame. */
DsStatus ds_world_snapshot_into(const DsWorld *world, DsSnapshot *snapshot);

/**
 * Goes back to a snapshot, of this world or another. The same calls then give the same bits, handles and events.
 * Handles that were issued after the snapshot are void, and will be issued again.
 */
DsStatus ds_world_restore(DsWorld *world, const DsSnapshot *snapshot);

/** Frees a snapshot. Null is allowed. */
DsStatus ds_snapshot_free(DsSnapshot *snapshot);

/** Writes a whole snapshot, shapes included, for a save file or a player who joins late. */
DsStatus ds_snapshot_to_bytes(const DsSnapshot *snapshot, void *bytes, size_t capacity, size_t *length);

/**
 * Reads a snapshot from any source. It checks every value, and leaves out the solver's caches, so the world goes on
 * nearly and not exactly as the original does. You own the snapshot.
 */
DsStatus ds_snapshot_from_bytes(const void *bytes, size_t length, DsSnapshot **snapshot);

/**
 * Reads a snapshot that the same release wrote and that nobody has tampered with. It keeps the solver's caches, so the
 * world goes on exactly as the original does. You own the snapshot.
 */
DsStatus ds_snapshot_from_trusted_bytes(const void *bytes, size_t length, DsSnapshot **snapshot);

/* --------------------------------------------------------------------------------------------------------------------
 * Describing a character.
 */

/** What a character is made from. The defaults suit a person. */
typedef struct DsCharacterDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** Any one convex shape, whose Y is turned to `up`. It must not be null. */
    const DsShape *shape;
    /** Of the shape's origin: the middle of a capsule, not its foot. */
    DsPosition position;
    /** What it meets, and the layers that queries and sensors see it in. */
    DsFilter filter;
    /** Its body's user data. */
    uint64_t user_data;
    /** Its turn about `up`, in radians. */
    float heading;
    /** Gravity pulls it the other way. By default +Y. */
    DsVec3 up;
    /** The gap that it keeps from everything, in metres. By default 0.01. */
    float skin;
    /** The highest step that it climbs, in metres. By default 0.3. */
    float step_height;
    /** The steepest slope that it stands on, in radians. By default 45 degrees. */
    float slope_limit;
    /** The deepest drop that it keeps to the ground over, in metres. By default 0.3. */
    float snap_distance;
    /** Multiplies the world's gravity. With no gravity it flies. By default 1. */
    float gravity_scale;
    /** In kg. By default 70. */
    float mass;
    /** The most force with which it pushes dynamic bodies, in N. By default 500. */
    float push_force;
    /** Whether dynamic bodies push and throw it. By default they do not. */
    DsBool pushable;
    /** The friction with which its feet resist such a push. By default 0.8. */
    float traction;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsCharacterDesc;

/** Fills in a person at the origin, with no shape yet. */
DsStatus ds_character_desc_init(DsCharacterDesc *desc, size_t size);

/** Reads a character's settings, with where it is now. The shape in the result is null. */
DsStatus ds_character_desc(const DsWorld *world, DsCharacter character, DsCharacterDesc *desc, size_t size);

/**
 * Takes all of a character's settings from a descriptor, but for the position and the heading. A null shape leaves the
 * shape as it is. Any other is taken whether or not there is room.
 */
DsStatus ds_character_configure(DsWorld *world, DsCharacter character, const DsCharacterDesc *desc);

/* --------------------------------------------------------------------------------------------------------------------
 * Characters.
 */

/** A character as it is now. */
typedef struct DsCharacterState {
    /** Filled in by the library. */
    DsHeader header;
    /** Its kinematic body, which hits and events name, and which has the pose to draw. */
    DsBody body;
    /** The collider that has its shape. */
    DsCollider collider;
    /** The body that it stands on, or 0. */
    DsBody ground;
    /** Of its shape's origin. */
    DsPosition position;
    /** Unit length, out of the ground, or 0 in the air. */
    DsVec3 ground_normal;
    /** How fast it really moved in the last step, in m/s. */
    DsVec3 velocity;
    /** As last set, in m/s. */
    DsVec3 wish_velocity;
    /** The velocity that it has from gravity, a jump, its platform and pushes, in m/s. */
    DsVec3 momentum;
    /** Its turn about its up direction, from -pi to pi. */
    float heading;
    /** Whether it stands on something. */
    DsBool grounded;
    /** Whether its body is dynamic. */
    DsBool toppled;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsCharacterState;

/** Something that a character has touched. It may since have been removed. */
typedef struct DsCharacterContact {
    /** Filled in by the library. */
    DsHeader header;
    /** The body. */
    DsBody body;
    /** Its collider. */
    DsCollider collider;
    /** On the collider's surface. */
    DsPosition point;
    /** Unit length, toward the character. */
    DsVec3 normal;
    /** The child of a compound, or 0 for other shapes. */
    uint32_t sub_shape;
    /** The triangle of a mesh or a heightfield, or `DS_NO_INDEX`. */
    uint32_t triangle;
    /** The index of that triangle's material, or `DS_NO_INDEX`. */
    uint32_t material;
} DsCharacterContact;

/** Adds a character, with a kinematic body of its own. `character` gets its handle, and may be null. */
DsStatus ds_world_add_character(DsWorld *world, const DsCharacterDesc *desc, DsCharacter *character);

/** Removes a character with its body. */
DsStatus ds_world_remove_character(DsWorld *world, DsCharacter character);

/** Lists the characters, in the order of their indices. */
DsStatus ds_world_characters(const DsWorld *world, DsCharacter *characters, size_t capacity, size_t *count);

/** Gives the character whose body this is, or 0. */
DsStatus ds_body_character(const DsWorld *world, DsBody body, DsCharacter *character);

/** Reads where a character is, and how it moves. */
DsStatus ds_character_state(const DsWorld *world, DsCharacter character, DsCharacterState *state, size_t size);

/** Lists what a character touched at the end of its last move, the ground too, and what blocked it on the way. */
DsStatus ds_character_contacts(const DsWorld *world,
                               DsCharacter character,
                               DsCharacterContact *contacts,
                               size_t size,
                               size_t capacity,
                               size_t *count);

/**
 * Makes a character leave the ground at this speed, in m/s. In the air it does nothing. `jumped` says which, and may
 * be null.
 */
DsStatus ds_character_jump(DsWorld *world, DsCharacter character, float speed, DsBool *jumped);

/**
 * Moves a character now, in metres, sliding and stepping but with no time passing. `moved` gets how far it really
 * went, and may be null.
 */
DsStatus ds_character_move_by(DsWorld *world, DsCharacter character, DsVec3 displacement, DsVec3 *moved);

/**
 * Changes a character's shape with its foot where it is, if there is room. `changed` says whether there was, and may
 * be null.
 */
DsStatus ds_character_set_shape(DsWorld *world, DsCharacter character, const DsShape *shape, DsBool *changed);

/** Stands a toppled character up where it lies, if there is room. `stands` says whether it now does, and may be null. */
DsStatus ds_character_get_up(DsWorld *world, DsCharacter character, DsBool *stands);

/** Makes a character's body dynamic, so that it can fall over. */
DsStatus ds_character_topple(DsWorld *world, DsCharacter character);

/** Sets the velocity that a character tries to move at in every step from now on, in m/s. */
DsStatus ds_character_set_wish_velocity(DsWorld *world, DsCharacter character, DsVec3 velocity);

/** Puts a character in the air with this velocity, in m/s: a second jump, a blast or a spring. */
DsStatus ds_character_launch(DsWorld *world, DsCharacter character, DsVec3 momentum);

/** Puts a character somewhere at rest, with nothing hit on the way. */
DsStatus ds_character_teleport(DsWorld *world, DsCharacter character, DsPosition position);

/** Turns a character to this angle about its up direction, in radians. */
DsStatus ds_character_set_heading(DsWorld *world, DsCharacter character, float heading);

/** Changes which way is up for a character, and tilts it to match. */
DsStatus ds_character_set_up(DsWorld *world, DsCharacter character, DsVec3 up);

/* --------------------------------------------------------------------------------------------------------------------
 * Wheels.
 */

/** A tyre's friction against its slip. It rises to its peak, falls to that of sliding, and stays there. */
typedef struct DsSlipCurve {
    /** The slip at the peak, as a ratio of speeds. By default 0.12. */
    float peak_slip;
    /** The friction there, as a multiple of the tyre's. By default 1. */
    float peak;
    /** The slip from which it slides. By default 0.6. */
    float sliding_slip;
    /** The friction from there on, as a multiple of the tyre's. By default 0.8. */
    float sliding;
} DsSlipCurve;

/**
 * A wheel. It is no body: in each step it is lowered onto whatever is below. The fields from `width` to `sprung_mass`
 * are `DS_UNSET` by default, and then suit the wheel's radius and the chassis's mass.
 */
typedef struct DsWheelDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** Its centre in the chassis's frame while the vehicle stands on level ground, in metres. */
    DsVec3 position;
    /** In metres. By default 0.35. */
    float radius;
    /** In metres. */
    float width;
    /** About its axle, in kg m^2. */
    float inertia;
    /** How fast its share of the mass bounces on its spring, in Hz. */
    float frequency;
    /** How far it can rise before a hard stop, in metres. */
    float compression;
    /** How far it can drop, in metres. */
    float extension;
    /** The mass that its spring is tuned to carry, in kg. */
    float sprung_mass;
    /** Of its suspension, where 1 stops a bounce at once. By default 0.5. */
    float damping_ratio;
    /** Of its tyre. It is combined with the ground's. By default 1. */
    float friction;
    /** Its grip for driving and braking. */
    DsSlipCurve along;
    /** Its grip for cornering. */
    DsSlipCurve across;
    /** The force that slows it for each unit of load. By default 0. */
    float rolling_resistance;
    /** Its angle when the vehicle's steer is 1, in radians. By default 0. */
    float maximum_steering;
    /** Its braking force at full brake, as a multiple of the weight that it carries. By default 1.5. */
    float brake_strength;
    /** The same for the handbrake. By default 0. */
    float handbrake_strength;
} DsWheelDesc;

/** A wheel as it is now. */
typedef struct DsWheelState {
    /** Filled in by the library. */
    DsHeader header;
    /** Where it is in the world. Its own X is its axle. */
    DsPose pose;
    /** Where to draw it in the chassis's frame. */
    DsPose local_pose;
    /** The body that it stands on, or 0 in the air. */
    DsBody ground;
    /** That body's collider, or 0. */
    DsCollider ground_collider;
    /** The middle of the tread where it touches. */
    DsPosition ground_point;
    /** Unit length, out of the ground, or 0 in the air. */
    DsVec3 ground_normal;
    /** The index of the material of the mesh or heightfield there, or `DS_NO_INDEX`. */
    uint32_t ground_material;
    /** In metres. */
    float radius;
    /** In metres. */
    float width;
    /** How far it is above its place at rest, in metres. */
    float compression;
    /** Its whole steering angle toward +X, in radians. */
    float steering;
    /** How fast it turns, in rad/s. Positive rolls forward. */
    float spin;
    /** The force with which its suspension carries the chassis, in N. */
    float load;
    /** The ground's force on the tyre along the wheel, in N. */
    float force_along;
    /** The same across it, toward +X, in N. */
    float force_across;
    /** How much faster its tread runs than the ground, as a fraction. A locked wheel has -1. */
    float slip_ratio;
    /** From where it points to where it goes, toward +X, in radians. */
    float slip_angle;
    /** Both slips together, where 1 is the peak of its grip. Past that it skids. */
    float slip;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsWheelState;

/** Fills in a wheel that rolls freely and does not steer. */
DsStatus ds_wheel_desc_init(DsWheelDesc *desc, size_t size);

/** Lists a vehicle's wheels, in the order of its descriptor. */
DsStatus ds_vehicle_wheels(const DsWorld *world,
                           DsVehicle vehicle,
                           DsWheelState *wheels,
                           size_t size,
                           size_t capacity,
                           size_t *count);

/** Lists the settings of a vehicle's wheels, as they were given. */
DsStatus ds_vehicle_wheel_descs(const DsWorld *world,
                                DsVehicle vehicle,
                                DsWheelDesc *wheels,
                                size_t size,
                                size_t capacity,
                                size_t *count);

/* --------------------------------------------------------------------------------------------------------------------
 * Describing a vehicle.
 */

/** The most differentials, and the most anti-roll bars, of a vehicle. */
#define DS_MAX_AXLES 32

/** The most forward gears. */
#define DS_MAX_GEARS 24

/** The most points of an engine's torque curve. */
#define DS_MAX_TORQUE_POINTS 16

/** A driven axle. */
typedef struct DsDifferential {
    /** By their places in the vehicle's list. Name one twice to drive it alone. */
    uint32_t wheels[2];
    /** Its part of the engine's torque, in proportion to the others'. */
    float share;
    /** The most by which its wheels' torques differ, as a fraction of their sum. 0 is open, and 0.3 is usual. */
    float locking;
} DsDifferential;

/** A spring between the suspensions of two wheels, which resists the difference of their lengths. */
typedef struct DsAntiRollBar {
    /** By their places in the vehicle's list. */
    uint32_t wheels[2];
    /** As a multiple of that of their own springs. 0.5 halves the roll. */
    float stiffness;
} DsAntiRollBar;

/**
 * Wheels for a body, the chassis, and what drives them. The chassis's front is its +Z and its top its +Y.
 * A vehicle has an engine if it has differentials or tracks. The world copies the wheels.
 */
typedef struct DsVehicleDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** From 1 to 64 wheels. */
    const DsWheelDesc *wheels;
    /** The number of those. */
    size_t wheel_count;
    /** The wheels of the track on the +X side, with bit i for wheel i. It is 0 with no tracks. */
    uint64_t left_track;
    /** Those of the other track. */
    uint64_t right_track;
    /** How fast it turns on tracks at full steer, in rad/s. By default 1.5. */
    float turn_rate;
    /** Whether the brake is eased so that no wheel locks. */
    DsBool anti_lock_brakes;
    /** Whether the throttle is eased while the driven wheels slide. By default it is. */
    DsBool traction_control;
    /** Of the engine, in N m. By default `DS_UNSET`, for a sports car of the chassis's mass. */
    float maximum_torque;
    /** In turns a minute. By default 900. */
    float idle_rpm;
    /** In turns a minute. By default 7,000. */
    float maximum_rpm;
    /** In kg m^2. By default `DS_UNSET`, to reach its top speed in half a second with no load. */
    float engine_inertia;
    /** The fraction of its torque with which the engine brakes at its top speed. By default 0.2. */
    float engine_drag;
    /** The most torque that the clutch passes, as a multiple of the engine's. By default 1.5. */
    float clutch_strength;
    /** Of the reverse gear, as a positive number. By default 3.2. */
    float reverse_ratio;
    /** Multiplies every gear's ratio. By default 3.6. */
    float final_drive;
    /** Whether the gearbox picks its gear, and takes a negative throttle for reverse. By default it does. */
    DsBool automatic;
    /** For how many seconds a change of gear opens the clutch. By default 0.2. */
    float shift_time;
    /** A differential's `locking`, between each axle and the next. By default 0.3. */
    float center_locking;
    /** The entries of `torque_curve` that are used. */
    uint32_t torque_point_count;
    /** The entries of `gear_ratios` that are used. */
    uint32_t gear_count;
    /** The entries of `differentials` that are used. */
    uint32_t differential_count;
    /** The entries of `anti_roll_bars` that are used. */
    uint32_t anti_roll_bar_count;
    /** The engine's speed and torque, as fractions of their maximums. */
    float torque_curve[DS_MAX_TORQUE_POINTS][2];
    /** Turns in for each turn out, from the first gear. By default six, from 3.2 to 0.8. */
    float gear_ratios[DS_MAX_GEARS];
    /** The driven axles. */
    DsDifferential differentials[DS_MAX_AXLES];
    /** A wheel can have one. */
    DsAntiRollBar anti_roll_bars[DS_MAX_AXLES];
} DsVehicleDesc;

/** Fills in a vehicle with no wheels and no driven axles yet. */
DsStatus ds_vehicle_desc_init(DsVehicleDesc *desc, size_t size);

/**
 * Fills in a car with four driven wheels, an automatic gearbox, anti-roll bars, anti-lock brakes and traction control.
 * `corner` is the centre of the front wheel on the +X side, in metres. `wheels` is your array of four, each of
 * `wheel_size` bytes, which is filled in and which `desc` then points to: front left, front right, rear left, rear
 * right.
 */
DsStatus ds_vehicle_desc_init_car(DsVehicleDesc *desc,
                                  size_t size,
                                  DsWheelDesc *wheels,
                                  size_t wheel_size,
                                  DsVec3 corner,
                                  float wheel_radius);

/**
 * Fills in a vehicle on two tracks, each with a row of wheels from `corner` back to its mirror image in Z.
 * `wheels` is your array of `2 * wheels_on_each_side`, as for a car.
 */
DsStatus ds_vehicle_desc_init_tank(DsVehicleDesc *desc,
                                   size_t size,
                                   DsWheelDesc *wheels,
                                   size_t wheel_size,
                                   DsVec3 corner,
                                   float wheel_radius,
                                   uint32_t wheels_on_each_side);

/**
 * Reads a vehicle's settings. `wheel_count` is set and `wheels` is null, so for `ds_vehicle_configure`, point it at
 * what `ds_vehicle_wheel_descs` gives. It fails if a world file gave the vehicle more than the arrays hold.
 */
DsStatus ds_vehicle_desc(const DsWorld *world, DsVehicle vehicle, DsVehicleDesc *desc, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Vehicles. A control keeps its value until you change it.
 */

/** A vehicle as it is now. */
typedef struct DsVehicleState {
    /** Filled in by the library. */
    DsHeader header;
    /** Its body. */
    DsBody chassis;
    /** Along the chassis's +Z, in m/s. */
    float speed;
    /** The engine's speed in turns a minute, or 0 if it has none. */
    float rpm;
    /** -1 is reverse and 1 the first. 0 is neutral, or no engine. */
    int32_t gear;
    /** From -1 to 1. */
    float throttle;
    /** From 0 to 1. */
    float brake;
    /** From -1 to 1. */
    float steer;
    /** From 0 to 1. */
    float handbrake;
    /** From 0 to 1. */
    float clutch;
} DsVehicleState;

/** Gives a body wheels, which go when it is removed. `vehicle` gets the handle, and may be null. */
DsStatus ds_world_add_vehicle(DsWorld *world, DsBody chassis, const DsVehicleDesc *desc, DsVehicle *vehicle);

/** Takes a vehicle's wheels away. Its chassis stays. */
DsStatus ds_world_remove_vehicle(DsWorld *world, DsVehicle vehicle);

/** Lists the vehicles, in the order of their indices. */
DsStatus ds_world_vehicles(const DsWorld *world, DsVehicle *vehicles, size_t capacity, size_t *count);

/** Gives the vehicle whose chassis a body is, or 0. */
DsStatus ds_body_vehicle(const DsWorld *world, DsBody body, DsVehicle *vehicle);

/** Reads a vehicle's speed, engine and controls. */
DsStatus ds_vehicle_state(const DsWorld *world, DsVehicle vehicle, DsVehicleState *state, size_t size);

/** Replaces all of a vehicle but its handle and its chassis. Its controls go back to 0. */
DsStatus ds_vehicle_configure(DsWorld *world, DsVehicle vehicle, const DsVehicleDesc *desc);

/** Sets the throttle, from -1 to 1. With an automatic gearbox, a negative one brakes and then reverses. */
DsStatus ds_vehicle_set_throttle(DsWorld *world, DsVehicle vehicle, float throttle);

/** Sets the brake, from 0 to 1. */
DsStatus ds_vehicle_set_brake(DsWorld *world, DsVehicle vehicle, float brake);

/** Sets the steering, from -1 to 1. Positive turns toward +X, which is the driver's left. */
DsStatus ds_vehicle_set_steer(DsWorld *world, DsVehicle vehicle, float steer);

/** Sets the handbrake, from 0 to 1. */
DsStatus ds_vehicle_set_handbrake(DsWorld *world, DsVehicle vehicle, float handbrake);

/** Sets the clutch pedal, from 0 to 1. At 1 the engine runs free. */
DsStatus ds_vehicle_set_clutch(DsWorld *world, DsVehicle vehicle, float clutch);

/** Shifts to a gear: -1 is reverse, 0 neutral and 1 the first. An automatic gearbox may soon shift again. */
DsStatus ds_vehicle_set_gear(DsWorld *world, DsVehicle vehicle, int32_t gear);

/** Sets one wheel's own angle toward +X, in radians, which adds to what the vehicle's steering gives. */
DsStatus ds_vehicle_set_wheel_steering(DsWorld *world, DsVehicle vehicle, uint32_t wheel, float angle);

/** Sets one wheel's own torque, in N m. Positive drives toward +Z. */
DsStatus ds_vehicle_set_wheel_drive_torque(DsWorld *world, DsVehicle vehicle, uint32_t wheel, float torque);

/** Sets the most torque of one wheel's own brake, in N m. */
DsStatus ds_vehicle_set_wheel_brake_torque(DsWorld *world, DsVehicle vehicle, uint32_t wheel, float torque);

/* --------------------------------------------------------------------------------------------------------------------
 * Water.
 */

/** A sine wave on deep water. It travels at the speed that its length and gravity give it. */
typedef struct DsWave {
    /** Filled in by the library. */
    DsHeader header;
    /** From the level to a crest, in metres. By default 0. */
    float amplitude;
    /** From one crest to the next, in metres. By default 10. */
    float length;
    /** The way that it travels. By default +X. */
    DsVec3 direction;
    /** In radians. At 0, a crest is at the world's origin when the water's time is 0. */
    float phase;
} DsWave;

/** A volume of water, which bears and drags the dynamic bodies in it. The world copies the waves. */
typedef struct DsWaterDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** The height of the calm surface, in metres against gravity. */
    double level;
    /** The box that it is in. By default it is endless. */
    DsBounds region;
    /** It acts only on colliders in one of these layers. By default all. */
    uint64_t collides_with;
    /** The seconds for which its waves have run. By default `DS_UNSET`: 0 for new water, or else as it is. */
    double time;
    /** Up to 16 waves, which are summed. */
    const DsWave *waves;
    /** The number of those, which may be 0. */
    size_t wave_count;
    /** In kg/m^3. By default 1,000. */
    float density;
    /** The velocity of all of it, in m/s. */
    DsVec3 current;
    /** The drag coefficient of a flat plate that faces the flow. By default 1. */
    float drag;
    /** The rate at which a slow body of the water's density loses its drift and spin, in 1/s. By default 0.2. */
    float damping;
    /** How strongly bobbing and rocking are damped. By default 0.3. */
    float surface_damping;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsWaterDesc;

/** Fills in a wave with no height yet. */
DsStatus ds_wave_init(DsWave *wave, size_t size);

/** Fills in calm, fresh water that fills all below the height 0. */
DsStatus ds_water_desc_init(DsWaterDesc *desc, size_t size);

/** Adds water. `water` gets its handle, and may be null. */
DsStatus ds_world_add_water(DsWorld *world, const DsWaterDesc *desc, DsWater *water);

/**
 * Reads some water's settings, with `time` unset. `wave_count` is set and `waves` is null, so to keep the waves in
 * `ds_water_configure`, point it at what `ds_water_waves` gives.
 */
DsStatus ds_water_desc(const DsWorld *world, DsWater water, DsWaterDesc *desc, size_t size);

/** Lists some water's waves. */
DsStatus ds_water_waves(const DsWorld *world,
                        DsWater water,
                        DsWave *waves,
                        size_t size,
                        size_t capacity,
                        size_t *count);

/** Replaces all the settings of some water. */
DsStatus ds_water_configure(DsWorld *world, DsWater water, const DsWaterDesc *desc);

/** Removes water. */
DsStatus ds_world_remove_water(DsWorld *world, DsWater water);

/** Lists the volumes of water, in the order of their indices. */
DsStatus ds_world_waters(const DsWorld *world, DsWater *waters, size_t capacity, size_t *count);

/** Gives how many metres a point is below the surface, or if negative above it. It takes no notice of the region. */
DsStatus ds_water_depth_at(const DsWorld *world, DsWater water, DsPosition point, float *depth);

/** Gives the water's velocity at a point, from its current and its waves, in m/s. */
DsStatus ds_water_velocity_at(const DsWorld *world, DsWater water, DsPosition point, DsVec3 *velocity);

/** Gives how much of a dynamic body is in the water, in m^3. */
DsStatus ds_water_submerged_volume(const DsWorld *world, DsWater water, DsBody body, float *volume);

/* --------------------------------------------------------------------------------------------------------------------
 * Wind and explosions.
 */

/** A volume of air, which drags the dynamic bodies in it toward its own velocity. */
typedef struct DsWindDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** The box that it is in. By default it is endless. */
    DsBounds region;
    /** It acts only on colliders in one of these layers. By default all. */
    uint64_t collides_with;
    /** In m/s. */
    DsVec3 velocity;
    /** In kg/m^3. By default 1.225. */
    float density;
    /** The drag coefficient of a flat plate that faces the flow. By default 1. */
    float drag;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsWindDesc;

/** A blast. */
typedef struct DsExplosion {
    /** Filled in by the library. */
    DsHeader header;
    /** Where it goes off. */
    DsPosition center;
    /** It pushes, and is stopped by, only colliders in one of these layers. By default all. */
    uint64_t collides_with;
    /** It has its full strength within this many metres. By default 1. */
    float radius;
    /** It fades to nothing over this many more. By default `DS_UNSET`, for the same as the radius. */
    float falloff;
    /** For each square metre that faces it, in N s. A negative one pulls. */
    float impulse_per_area;
    /** Whether solid colliders shelter what is behind them. By default they do. */
    DsBool cover;
} DsExplosion;

/** A body that a blast has pushed. */
typedef struct DsPushedBody {
    /** Filled in by the library. */
    DsHeader header;
    /** The body. */
    DsBody body;
    /** What it got, in N s. */
    DsVec3 impulse;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsPushedBody;

/** Fills in still air everywhere. */
DsStatus ds_wind_desc_init(DsWindDesc *desc, size_t size);

/** Adds wind. `wind` gets its handle, and may be null. */
DsStatus ds_world_add_wind(DsWorld *world, const DsWindDesc *desc, DsWind *wind);

/** Reads a wind's settings. */
DsStatus ds_wind_desc(const DsWorld *world, DsWind wind, DsWindDesc *desc, size_t size);

/** Replaces all the settings of a wind. */
DsStatus ds_wind_configure(DsWorld *world, DsWind wind, const DsWindDesc *desc);

/** Removes wind. */
DsStatus ds_world_remove_wind(DsWorld *world, DsWind wind);

/** Lists the volumes of wind, in the order of their indices. */
DsStatus ds_world_winds(const DsWorld *world, DsWind *winds, size_t capacity, size_t *count);

/** Fills in a blast at the origin, with no strength yet. */
DsStatus ds_explosion_init(DsExplosion *explosion, size_t size);

/** Pushes the dynamic bodies within reach of a blast at once, and lists them. All are pushed, whatever the capacity. */
DsStatus ds_world_explode(DsWorld *world,
                          const DsExplosion *explosion,
                          DsPushedBody *pushed,
                          size_t size,
                          size_t capacity,
                          size_t *count);

/* --------------------------------------------------------------------------------------------------------------------
 * Gears and pulleys.
 */

/**
 * A rope from one end, over two points, to another end. The first length plus `ratio` times the second never exceeds
 * `length`. The rope has no mass, touches nothing, and may go slack.
 */
typedef struct DsPulleyDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** One end of the rope. */
    DsAttachment first;
    /** The other. */
    DsAttachment second;
    /** The points on the first end's side and on the second's, in the carrier's frame. */
    DsPosition over[2];
    /** The body that those points are on, or 0 for the world. */
    DsBody carrier;
    /** In metres. By default `DS_UNSET`, for a rope that is taut when it is added. */
    double length;
    /** The second end is pulled this many times as hard as the first. By default 1. */
    float ratio;
    /** An end stops this many metres from its point. By default 0.1. */
    float clearance;
} DsPulleyDesc;

/** A pulley as it is now. */
typedef struct DsPulleyState {
    /** Filled in by the library. */
    DsHeader header;
    /** The corners of the rope, from the first end to the second. */
    DsPosition points[4];
    /** Of the rope, in metres. */
    double length;
    /** The pull on the first end at the end of the last step, in N. */
    float tension;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsPulleyState;

/**
 * Ties two hinges or sliders together: the sum of each factor times its joint's angle or offset stays as it is now.
 * With factors of 1 and `ratio`, the first gear turns `ratio` times as fast as the second, and the other way.
 * It goes when either joint is removed. `coupling` gets its handle, and may be null.
 */
DsStatus ds_world_add_coupling(DsWorld *world,
                               DsJoint first,
                               float first_factor,
                               DsJoint second,
                               float second_factor,
                               DsCoupling *coupling);

/** Removes a coupling. */
DsStatus ds_world_remove_coupling(DsWorld *world, DsCoupling coupling);

/** Lists the couplings, in the order of their indices. */
DsStatus ds_world_couplings(const DsWorld *world, DsCoupling *couplings, size_t capacity, size_t *count);

/** Fills in a pulley with no bodies yet. */
DsStatus ds_pulley_desc_init(DsPulleyDesc *desc, size_t size);

/** Adds a pulley, which goes when one of its bodies is removed. `pulley` gets its handle, and may be null. */
DsStatus ds_world_add_pulley(DsWorld *world, const DsPulleyDesc *desc, DsPulley *pulley);

/** Removes a pulley. */
DsStatus ds_world_remove_pulley(DsWorld *world, DsPulley pulley);

/** Lists the pulleys, in the order of their indices. */
DsStatus ds_world_pulleys(const DsWorld *world, DsPulley *pulleys, size_t capacity, size_t *count);

/** Lets a pulley's rope out or takes it in, to this many metres. */
DsStatus ds_pulley_set_length(DsWorld *world, DsPulley pulley, double length);

/** Reads a pulley's rope. */
DsStatus ds_pulley_state(const DsWorld *world, DsPulley pulley, DsPulleyState *state, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Paths.
 */

/** How a body on a path may turn. The path's own axes are X along it and Y up. */
typedef uint32_t DsPathRotation;

/** Keeps a point of a body on a smooth curve through some points. The world copies the arrays. */
typedef struct DsPathDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** The frame that the points are in, which carries the path. By default the world's. */
    DsAttachment first;
    /** What rides it. */
    DsAttachment second;
    /** At least 2, or 3 if it is closed, in metres. */
    const DsVec3 *points;
    /** Null, or the up direction at each point, to bank it. */
    const DsVec3 *ups;
    /** The number of points. */
    size_t point_count;
    /** Whether it goes on from the last point to the first. */
    DsBool closed;
    /** By default free. */
    DsPathRotation rotation;
    /** About how many metres along it the body starts. By default `DS_UNSET`, for the nearest place. */
    float distance;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsPathDesc;

/** A motor, a spring or friction along a path, which works as a `DsDrive` does. */
typedef struct DsPathMotor {
    /** Filled in by the library. */
    DsHeader header;
    /** In metres from the path's start. */
    float position_target;
    /** In m/s. */
    float velocity_target;
    /** In N/m. */
    float stiffness;
    /** In N s/m. */
    float damping;
    /** In N. By default infinity. */
    float maximum_force;
} DsPathMotor;

/** A path as it is now. */
typedef struct DsPathState {
    /** Filled in by the library. */
    DsHeader header;
    /** Of the whole curve, in metres. */
    float length;
    /** How far along it the body is, in metres. */
    float distance;
    /** The body's speed along it, in m/s. */
    float speed;
    /** At the end of the last step, in N. */
    float motor_force;
} DsPathState;

/** In any way, as a bead does. */
#define DS_PATH_ROTATION_FREE 0

/** With the path's axes, as a car on a roller coaster does. */
#define DS_PATH_ROTATION_FOLLOW 1

/** With those, and freely about the direction of travel. */
#define DS_PATH_ROTATION_ABOUT_TANGENT 2

/** With those, and freely about the up direction. */
#define DS_PATH_ROTATION_ABOUT_UP 3

/** Not at all, as a lift does. */
#define DS_PATH_ROTATION_FIXED 4

/** Fills in an open path with no points and no body yet. */
DsStatus ds_path_desc_init(DsPathDesc *desc, size_t size);

/** Fills in a motor with its targets and gains at 0. */
DsStatus ds_path_motor_init(DsPathMotor *motor, size_t size);

/** Puts a body on a path, which goes when one of its bodies is removed. `path` gets its handle, and may be null. */
DsStatus ds_world_add_path(DsWorld *world, const DsPathDesc *desc, DsPath *path);

/** Removes a path. */
DsStatus ds_world_remove_path(DsWorld *world, DsPath path);

/** Lists the paths, in the order of their indices. */
DsStatus ds_world_paths(const DsWorld *world, DsPath *paths, size_t capacity, size_t *count);

/** Changes a path's motor, or with null takes it away. */
DsStatus ds_path_set_motor(DsWorld *world, DsPath path, const DsPathMotor *motor);

/** Reads how far along its path a body is. */
DsStatus ds_path_state(const DsWorld *world, DsPath path, DsPathState *state, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Describing a ragdoll.
 */

/** One bone of a skeleton in its rest pose, in the skeleton's frame. It becomes a body, with a joint to its parent. */
typedef struct DsBone {
    /** Filled in by the library. */
    DsHeader header;
    /** The name of its body and its joint. It may be null. */
    const char *name;
    /** Takes the place of its capsule, in the bone's own frame. It may be null. */
    const DsColliderDesc *collider;
    /** An earlier bone's index. By default `DS_NO_INDEX`, which only the first bone has. */
    uint32_t parent;
    /** Where it turns in its parent, in metres. */
    DsVec3 position;
    /** Its other end. */
    DsVec3 end;
    /** Its axes, as your animations have them. */
    DsQuat rotation;
    /** Of its capsule, in metres. By default `DS_UNSET`, for a fifth of its length. */
    float radius;
    /** In kg. By default `DS_UNSET`, to follow its volume. */
    float mass;
    /** How far it can swing in any direction, in radians. By default 0.8. */
    float swing;
    /** How far it can twist each way, in radians. By default 0.5. */
    float twist;
    /** Makes its joint a hinge about this axis, as a knee is. By default all `DS_UNSET`. */
    DsVec3 hinge_axis;
    /** The hinge's least and greatest angle, in radians. By default -1 to 1. */
    float hinge_range[2];
    /** Of its muscles, in N m. By default `DS_UNSET`, to follow the mass that it carries. */
    float maximum_torque;
    /** Kept for a later release. Leave it at 0. */
    uint32_t reserved;
} DsBone;

/** A skeleton, and where to make a ragdoll of it. The world copies what the pointers lead to. */
typedef struct DsRagdollDesc {
    /** Filled in by the library. */
    DsHeader header;
    /** Up to 256 bones, parents first. */
    const DsBone *bones;
    /** The number of those, or 0 for a humanoid. */
    size_t bone_count;
    /** Of the skeleton's frame. */
    DsPosition position;
    /** Of the skeleton's frame. */
    DsQuat rotation;
    /** In place of bones: a person this many metres tall who faces +Z. By default `DS_UNSET`. */
    float humanoid_height;
    /** In kg, shared among the bones that name none. A humanoid needs it. By default `DS_UNSET`. */
    float mass;
    /** Whether bones that are not neighbours collide. By default they do. */
    DsBool self_collision;
    /** How hard its muscles hold the pose to follow. 0, the default, is limp, and 1 is like a person. */
    float strength;
    /** How hard its root is held at that pose. At 1 that can lift twice its weight. By default 0. */
    float root_strength;
    /** In its limp joints, as a fraction of their muscles' torques. By default 0.004. */
    float joint_friction;
} DsRagdollDesc;

/** Fills in a root bone with no length yet. */
DsStatus ds_bone_init(DsBone *bone, size_t size);

/** Fills in a limp ragdoll at the origin, with no bones yet. */
DsStatus ds_ragdoll_desc_init(DsRagdollDesc *desc, size_t size);

/* --------------------------------------------------------------------------------------------------------------------
 * Ragdolls. A ragdoll's pose is a list with an entry for each bone. The root's is in the world, and each other's is in
 * its parent's frame. A root's position that you give is rounded to single precision.
 */

/** Makes a body for each bone, joined in the rest pose. `ragdoll` gets the handle, and may be null. */
DsStatus ds_world_add_ragdoll(DsWorld *world, const DsRagdollDesc *desc, DsRagdoll *ragdoll);

/** Removes a ragdoll, with those of its bodies that are left. */
DsStatus ds_world_remove_ragdoll(DsWorld *world, DsRagdoll ragdoll);

/** Lists the ragdolls, in the order of their indices. */
DsStatus ds_world_ragdolls(const DsWorld *world, DsRagdoll *ragdolls, size_t capacity, size_t *count);

/** Lists each bone's body. */
DsStatus ds_ragdoll_bodies(const DsWorld *world, DsRagdoll ragdoll, DsBody *bodies, size_t capacity, size_t *count);

/** Lists the pose that a ragdoll is in. */
DsStatus ds_ragdoll_pose(const DsWorld *world, DsRagdoll ragdoll, DsPose *pose, size_t capacity, size_t *count);

/** Lists the pose to draw a ragdoll in, as for `ds_body_interpolated_pose`. */
DsStatus ds_ragdoll_interpolated_pose(const DsWorld *world,
                                      DsRagdoll ragdoll,
                                      DsPose *pose,
                                      size_t capacity,
                                      size_t *count);

/** Puts a ragdoll into a pose at once, at rest. That is also the pose that it now follows. */
DsStatus ds_ragdoll_set_pose(DsWorld *world, DsRagdoll ragdoll, const DsPose *pose, size_t count);

/**
 * Puts a ragdoll into a pose at once, with the velocities that would have brought it from an earlier one in some
 * seconds.
 */
DsStatus ds_ragdoll_set_moving_pose(DsWorld *world,
                                    DsRagdoll ragdoll,
                                    const DsPose *earlier,
                                    const DsPose *pose,
                                    size_t count,
                                    float seconds);

/** Gives a ragdoll the next pose of an animation, which comes `seconds` after the last one. */
DsStatus ds_ragdoll_follow(DsWorld *world, DsRagdoll ragdoll, const DsPose *pose, size_t count, float seconds);

/** Changes how hard a ragdoll's muscles hold its pose. 0 is limp. */
DsStatus ds_ragdoll_set_strength(DsWorld *world, DsRagdoll ragdoll, float strength);

/** Changes how hard a ragdoll's root is held in the world. 0 lets it go. */
DsStatus ds_ragdoll_set_root_strength(DsWorld *world, DsRagdoll ragdoll, float strength);

/** Changes what one bone's strength is multiplied by, which is 1 at first. */
DsStatus ds_ragdoll_set_bone_strength(DsWorld *world, DsRagdoll ragdoll, uint32_t bone, float strength);

/** Makes a ragdoll's bodies kinematic, so that they follow the animation exactly, or dynamic again. */
DsStatus ds_ragdoll_set_kinematic(DsWorld *world, DsRagdoll ragdoll, DsBool kinematic);

/* --------------------------------------------------------------------------------------------------------------------
 * Debug drawing.
 */

/** What the debug lines show. Whatever is disabled is left out. */
typedef struct DsDebugOptions {
    /** Filled in by the library. */
    DsHeader header;
    /** Is subtracted from every position, for a camera that is far from the world's origin. */
    DsPosition origin;
    /** Only what reaches into this box is shown. It is measured from `origin`. By default it is endless. */
    DsBounds region;
    /** The edges of colliders, and wheels, water and wind. By default shown. */
    DsBool shapes;
    /** The bounds of colliders. By default not shown. */
    DsBool bounds;
    /** The normals at points of contact. By default shown. */
    DsBool contacts;
    /** Joints, couplings, pulleys and paths. By default shown. */
    DsBool joints;
    /** The centres of mass of dynamic bodies. By default not shown. */
    DsBool centers_of_mass;
    /** The length of normals and axes, in metres. By default 0.25. */
    float marker_size;
} DsDebugOptions;

/** One line to draw. An array of them can go straight into a vertex buffer. */
typedef struct DsDebugLine {
    /** In the world, less the options' origin, in metres. */
    DsVec3 start;
    /** sRGB red, green, blue and opacity. It tells what the line shows, such as a body that sleeps. */
    uint8_t start_color[4];
    /** As `start`. */
    DsVec3 end;
    /** The same as `start_color`. */
    uint8_t end_color[4];
} DsDebugLine;

/** Fills in the default options. */
DsStatus ds_debug_options_init(DsDebugOptions *options, size_t size);

/** Lists lines that show the world as of the last step. `options` may be null for the defaults. */
DsStatus ds_world_debug_lines(const DsWorld *world,
                              const DsDebugOptions *options,
                              DsDebugLine *lines,
                              size_t capacity,
                              size_t *count);

#ifdef __cplusplus
}
#endif

#endif
