#include "check.h"

static void the_library_is_the_headers_release(void) {
    uint32_t version;
    OK(ds_version(&version));
    CHECK(version == DS_VERSION);
}

static void a_body_falls_by_the_worlds_settings(void) {
    DsSettings settings, read;
    DsWorld *world;
    OK(ds_settings_init(OUT(settings)));
    settings.gravity = V(0, -1.62, 0);
    settings.time_step = 0.01f;
    OK(ds_world_new(&settings, &world));
    DsBody stone = add_ball(world, 1, 0, 0, 0);
    run_steps(world, 100);
    NEAR(state_of(world, stone).velocity.y, -1.62, 1e-4);
    NEAR(position_of(world, stone).y, -0.81, 0.003);

    /* No two values are alike, so fields that were crossed would show. */
    settings = (DsSettings){settings.header, {1, 2, 3}, 0.02f, 7, 0.1f, 0.2f, 0.3f, 400, DS_COMBINE_MINIMUM,
                            DS_COMBINE_MULTIPLY, 0, 50, 60, 70, DS_MESH_STRATEGY_ERROR};
    OK(ds_world_set_settings(world, &settings));
    OK(ds_world_settings(world, OUT(read)));
    CHECK(memcmp(&read, &settings, sizeof read) == 0);
    OK(ds_world_free(world));
}

static void update_takes_whole_steps_and_draws_between_them(void) {
    DsWorld *world = weightless_world();
    DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, 1e9, 0, 0);
    desc.velocity = V(60, 0, 0); /* a metre in each step */
    desc.user_data = 5;
    DsBody puck = add(world, desc, ball(0.5));
    add(world, body_at(DS_BODY_STATIC, 0, 0, 0), ball(1));

    float fraction;
    DsPose pose;
    OK(ds_world_update_with(world, (float)(2.25 * DT), NULL, &fraction));
    NEAR(fraction, 0.25, 1e-4);
    NEAR(position_of(world, puck).x, 1e9 + 2, 1e-4);
    OK(ds_body_interpolated_pose(world, puck, &pose));
    NEAR(pose.position.x, 1e9 + 1.25, 1e-3);
    OK(ds_body_pose_at(world, puck, 0.75f, &pose));
    NEAR(pose.position.x, 1e9 + 1.75, 1e-3);

    DsMovedBody moved[4];
    DsStatistics statistics;
    size_t count;
    OK(ds_world_update(world, (float)(0.25 * DT)));
    OK(ds_world_moved(world, LIST(moved), &count));
    CHECK(count == 1 && moved[0].body == puck && moved[0].user_data == 5);
    NEAR(moved[0].pose.position.x, 1e9 + 1.5, 1e-3);
    OK(ds_world_statistics(world, OUT(statistics)));
    CHECK(statistics.step_count == 2 && statistics.bodies == 2 && statistics.awake_bodies == 1);
    OK(ds_world_remove_body(world, puck));
    OK(ds_world_moved(world, LIST(moved), &count));
    CHECK(count == 0);
    OK(ds_world_free(world));
}

typedef struct {
    DsBody rocket;
    int steps;
} Flight;

static void thrust(void *context, DsWorld *world) {
    OK(ds_body_apply_force(world, ((Flight *)context)->rocket, V(6, 0, 0)));
}

static void watch(void *context, DsWorld *world) {
    Flight *flight = context;
    NEAR(state_of(world, flight->rocket).velocity.x, 3 * DT * ++flight->steps, 1e-5);
    FAILS(ds_world_step(world), DS_ERROR_BUSY, "callback");
    FAILS(ds_world_update(world, 1), DS_ERROR_BUSY, "callback");
    FAILS(ds_world_free(world), DS_ERROR_BUSY, "callback");
}

static void callbacks_run_around_each_step_and_cannot_step_or_free(void) {
    DsWorld *world = weightless_world();
    Flight flight = {add_ball(world, 2, 0, 0, 0), 0};
    DsStepCallbacks callbacks;
    OK(ds_step_callbacks_init(OUT(callbacks)));
    callbacks.context = &flight;
    callbacks.before_step = thrust;
    callbacks.after_step = watch;
    OK(ds_world_update_with(world, (float)(3.5 * DT), &callbacks, NULL));
    OK(ds_world_step_with(world, &callbacks));
    OK(ds_world_step(world));
    CHECK(flight.steps == 4);
    OK(ds_world_free(world));
}

static DsWorld *busy_world(void) {
    DsWorld *world = new_world();
    add_floor(world);
    for (int i = 0; i < 4; i++) add(world, body_at(DS_BODY_DYNAMIC, 0.3 * i, 0.6 + 1.1 * i, 0), box(1, 1, 1));
    run_steps(world, 20);
    return world;
}

static void copies_and_snapshots_go_on_to_the_bit(void) {
    DsWorld *world = busy_world(), *copy, *guest = new_world();
    DsSnapshot *saved, *loaded;
    size_t length;
    OK(ds_world_snapshot(guest, &saved));
    OK(ds_world_snapshot_into(world, saved));
    OK(ds_world_clone(world, &copy));
    DsPosition top = look_down(world, 0.9, 0).point;
    uint64_t before = hash_of(world), sync[2];
    run_steps(world, 10);
    uint64_t after = hash_of(world);
    CHECK(after != before);
    OK(ds_world_sync_hash(world, &sync[0]));
    OK(ds_world_sync_hash(copy, &sync[1]));
    CHECK(sync[0] != sync[1]);
    run_steps(copy, 10);
    OK(ds_world_sync_hash(copy, &sync[1]));
    CHECK(hash_of(copy) == after && sync[0] == sync[1]);
    OK(ds_world_restore(world, saved));
    CHECK(hash_of(world) == before);
    OK(ds_world_free(world));

    OK(ds_snapshot_to_bytes(saved, NULL, 0, &length));
    char *bytes = malloc(length);
    OK(ds_snapshot_to_bytes(saved, bytes, length, &length));
    OK(ds_snapshot_from_trusted_bytes(bytes, length, &loaded));
    OK(ds_world_restore(guest, loaded));
    OK(ds_snapshot_free(loaded));
    run_steps(guest, 10);
    CHECK(hash_of(guest) == after);

    OK(ds_snapshot_from_bytes(bytes, length, &loaded));
    OK(ds_world_restore(guest, loaded));
    OK(ds_snapshot_free(loaded));
    NEAR(look_down(guest, 0.9, 0).point.y, top.y, 1e-4);
    FAILS(ds_snapshot_from_bytes(bytes, length / 2, &loaded), DS_ERROR_FORMAT, "snapshot");
    CHECK(loaded == NULL);
    free(bytes);
    OK(ds_snapshot_free(saved));
    OK(ds_world_free(copy));
    OK(ds_world_free(guest));
}

static void a_world_file_reads_back(void) {
    DsWorld *world = busy_world(), *loaded;
    DsBody bodies[8], copies[8];
    size_t length, count;
    uint32_t index;
    OK(ds_world_to_json(world, NULL, 0, &length));
    char *text = malloc(length + 1);
    OK(ds_world_to_json(world, text, length + 1, &length));
    CHECK(strlen(text) == length);
    OK(ds_world_from_json(text, length, &loaded));
    OK(ds_world_bodies(world, bodies, 8, &count));
    OK(ds_world_bodies(loaded, copies, 8, &count));
    CHECK(count == 5);
    for (uint32_t i = 0; i < count; i++) {
        OK(ds_handle_index(copies[i], &index));
        CHECK(index == i);
        NEAR(position_of(loaded, copies[i]).y, position_of(world, bodies[i]).y, 1e-6);
    }
    free(text);
    OK(ds_world_free(loaded));
    OK(ds_world_free(world));
}

static void warnings_are_kept_until_they_are_cleared(void) {
    DsWorld *world = new_world();
    DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, 0, 0, 0);
    char text[300];
    size_t length;
    desc.scale = V(1, 2, 1);
    desc.name = "egg";
    add(world, desc, ball(1));
    OK(ds_world_warnings(world, text, sizeof text, &length));
    CHECK(strstr(text, "egg") && text[length - 1] == '\n');
    OK(ds_world_clear_warnings(world));
    OK(ds_world_warnings(world, text, sizeof text, &length));
    CHECK(length == 0 && text[0] == 0);
    OK(ds_world_free(world));
}

static void debug_lines_lie_on_the_shapes(void) {
    DsWorld *world = new_world();
    DsDebugOptions options;
    DsDebugLine lines[64];
    size_t count;
    add(world, body_at(DS_BODY_STATIC, 1e8, 0, 0), box(2, 4, 6));
    OK(ds_debug_options_init(OUT(options)));
    options.origin = P(1e8, 0, 0);
    OK(ds_world_debug_lines(world, &options, lines, 64, &count));
    CHECK(count == 12);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        DsVec3 start = lines[i].start, end = lines[i].end;
        CHECK(fabs(start.x) == 1 && fabs(start.y) == 2 && fabs(end.z) == 3 && lines[i].end_color[3] > 0);
        total += fabs(start.x - end.x) + fabs(start.y - end.y) + fabs(start.z - end.z);
    }
    NEAR(total, 4 * (2 + 4 + 6), 1e-4);
    options.region = (DsBounds){{10, 10, 10}, {20, 20, 20}};
    OK(ds_world_debug_lines(world, &options, NULL, 0, &count));
    CHECK(count == 0);
    OK(ds_world_free(world));
}

void test_worlds(void) {
    RUN(the_library_is_the_headers_release);
    RUN(a_body_falls_by_the_worlds_settings);
    RUN(update_takes_whole_steps_and_draws_between_them);
    RUN(callbacks_run_around_each_step_and_cannot_step_or_free);
    RUN(copies_and_snapshots_go_on_to_the_bit);
    RUN(a_world_file_reads_back);
    RUN(warnings_are_kept_until_they_are_cleared);
    RUN(debug_lines_lie_on_the_shapes);
}
