/* Programs whose structs are shorter or longer than the library's. The short ones are on the heap, where valgrind
 * sees a read or a write past their end. */
#include "check.h"

static void an_unfilled_struct_is_caught(void) {
    DsWorld *world = new_world();
    DsBodyDesc desc;
    DsJointDesc joint;
    memset(&desc, 0, sizeof desc);
    INVALID(ds_world_add_body(world, &desc, NULL), "not a filled DsBodyDesc");
    desc.header.size = sizeof desc;
    INVALID(ds_world_add_body(world, &desc, NULL), "_init");
    OK(ds_joint_desc_init(OUT(joint)));
    INVALID(ds_world_add_body(world, (void *)&joint, NULL), "not a filled DsBodyDesc");
    INVALID(ds_body_desc_init(&desc, sizeof(&joint)), "sizeof");
    INVALID(ds_body_desc_init(&desc, sizeof desc - 1), "sizeof");
    INVALID(ds_body_desc_init(&desc, (size_t)-8), "sizeof");
    OK(ds_world_free(world));
}

static void an_older_program_gets_defaults_and_nothing_past_its_struct(void) {
    DsWorld *world = new_world();
    const size_t size = offsetof(DsBodyDesc, user_data);
    DsBodyDesc whole;
    memset(&whole, 0x5A, sizeof whole);
    OK(ds_body_desc_init(&whole, size));
    for (size_t at = size; at < sizeof whole; at++) CHECK(((unsigned char *)&whole)[at] == 0x5A);

    void *pair = malloc(2 * size);
    DsBody bodies[2];
    for (int i = 0; i < 2; i++) {
        whole.position.x = 10 * i;
        memcpy((char *)pair + i * size, &whole, size);
    }
    OK(ds_world_add_bodies(world, pair, 2, 1, bodies));
    run_steps(world, 1);
    CHECK(position_of(world, bodies[1]).x == 10);
    NEAR(state_of(world, bodies[1]).velocity.y, -G * DT, 1e-5); /* its gravity_scale and enabled are the defaults */
    free(pair);

    typedef struct {
        DsHeader header;
        DsBody body;
    } OldMovedBody;
    OldMovedBody *moved = malloc(2 * sizeof *moved);
    size_t count;
    OK(ds_world_moved(world, (void *)moved, sizeof *moved, 2, &count));
    CHECK(count == 2 && moved[0].body == bodies[0] && moved[1].body == bodies[1]);
    CHECK(moved[1].header.size == sizeof *moved);
    free(moved);
    OK(ds_world_free(world));
}

static void an_older_program_keeps_the_settings_that_it_does_not_know(void) {
    DsWorld *world;
    DsSettings settings;
    OK(ds_settings_init(OUT(settings)));
    settings.density = 123;
    OK(ds_world_new(&settings, &world));
    OK(ds_world_settings(world, &settings, offsetof(DsSettings, friction)));
    settings.substeps = 9;
    settings.density = 5;
    OK(ds_world_set_settings(world, &settings));
    OK(ds_world_settings(world, OUT(settings)));
    CHECK(settings.substeps == 9 && settings.density == 123);
    OK(ds_world_free(world));
}

static void a_newer_program_works_until_it_sets_a_new_field(void) {
    DsWorld *world = new_world();
    struct {
        DsBodyDesc known;
        uint64_t newer;
    } descs[2];
    struct {
        DsMovedBody known;
        uint64_t newer;
    } moved[2];
    DsBody bodies[2];
    size_t count;
    memset(descs, 0x5A, sizeof descs);
    memset(moved, 0x5A, sizeof moved);
    for (int i = 0; i < 2; i++) OK(ds_body_desc_init((void *)&descs[i], sizeof descs[i]));
    CHECK(descs[1].newer == 0);
    descs[1].known.user_data = 8;
    OK(ds_world_add_bodies(world, (void *)descs, 2, 1, bodies));
    run_steps(world, 1);
    OK(ds_world_moved(world, (void *)moved, sizeof *moved, 2, &count));
    CHECK(moved[1].known.body == bodies[1] && moved[1].known.user_data == 8 && moved[1].newer == 0);
    descs[1].newer = 1;
    INVALID(ds_world_add_body(world, (void *)&descs[1], NULL), "newer than this library");
    OK(ds_body_desc_init(OUT(descs[1].known)));
    INVALID(ds_world_add_bodies(world, (void *)descs, 2, 1, NULL), "descs[1].header: its size differs");
    OK(ds_world_free(world));
}

static void the_size_of_a_whole_array_is_refused(void) {
    DsWorld *world = new_world();
    DsMovedBody moved[8];
    DsLimit limits[2];
    size_t count;
    add_ball(world, 1, 0, 0, 0);
    add_ball(world, 1, 3, 0, 0);
    run_steps(world, 1);
    INVALID(ds_world_moved(world, moved, sizeof moved, 8, &count), "an array of DsMovedBody");
    INVALID(ds_limit_init(limits, sizeof limits), "an array of DsLimit");
    OK(ds_world_free(world));
}

static void a_reserved_field_must_be_zero(void) {
    DsWorld *world = new_world();
    DsShape *shape;
    DsRagdollDesc ragdoll;
    DsJointDesc joint;
#define REFUSED(Type, init, call) \
    do { \
        Type desc; \
        OK(init(OUT(desc))); \
        desc.reserved = 1; \
        INVALID(call, "reserved: must be 0"); \
    } while (0)
    REFUSED(DsExecutor, ds_executor_init, ds_world_set_executor(world, &desc));
    REFUSED(DsMeshDesc, ds_mesh_desc_init, ds_shape_trimesh(&desc, &shape));
    REFUSED(DsHeightfieldDesc, ds_heightfield_desc_init, ds_shape_heightfield(&desc, &shape));
    REFUSED(DsCharacterDesc, ds_character_desc_init, ds_world_add_character(world, &desc, NULL));
    REFUSED(DsWaterDesc, ds_water_desc_init, ds_world_add_water(world, &desc, NULL));
    REFUSED(DsWindDesc, ds_wind_desc_init, ds_world_add_wind(world, &desc, NULL));
    REFUSED(DsPathDesc, ds_path_desc_init, ds_world_add_path(world, &desc, NULL));
    OK(ds_ragdoll_desc_init(OUT(ragdoll)));
    ragdoll.bone_count = 1;
    REFUSED(DsBone, ds_bone_init, (ragdoll.bones = &desc, ds_world_add_ragdoll(world, &ragdoll, NULL)));
    OK(ds_joint_desc_init(OUT(joint)));
    joint.second.reserved = 1;
    INVALID(ds_world_add_joint(world, &joint, NULL), "second.reserved: must be 0");
    OK(ds_world_free(world));
}

static void the_initialisers_of_fixed_structs_are_the_defaults(void) {
    const DsQuat rotation = DS_QUAT_INIT;
    const DsFilter filter = DS_FILTER_INIT;
    const DsAttachment end = DS_ATTACHMENT_INIT;
    DsBodyDesc body = body_at(DS_BODY_DYNAMIC, 0, 0, 0);
    DsJointDesc joint;
    OK(ds_joint_desc_init(OUT(joint)));
    CHECK(memcmp(&rotation, &body.rotation, sizeof rotation) == 0);
    CHECK(memcmp(&filter, &body.filter, sizeof filter) == 0);
    CHECK(memcmp(&end, &joint.first, sizeof end) == 0);
}

void test_growth(void) {
    RUN(an_unfilled_struct_is_caught);
    RUN(an_older_program_gets_defaults_and_nothing_past_its_struct);
    RUN(an_older_program_keeps_the_settings_that_it_does_not_know);
    RUN(a_newer_program_works_until_it_sets_a_new_field);
    RUN(the_size_of_a_whole_array_is_refused);
    RUN(a_reserved_field_must_be_zero);
    RUN(the_initialisers_of_fixed_structs_are_the_defaults);
}
