#include "check.h"

static void null_pointers_are_named_and_change_nothing(void) {
    DsWorld *world = new_world();
    DsBody body = add_ball(world, 1, 0, 0, 0);
    DsShape *shape;
    DsExplosion blast;
    size_t count;
    uint64_t before = hash_of(world);
    FAILS(ds_world_step(NULL), DS_ERROR_NULL, "world");
    FAILS(ds_world_new(NULL, NULL), DS_ERROR_NULL, "world");
    FAILS(ds_world_state_hash(world, NULL), DS_ERROR_NULL, "hash");
    FAILS(ds_world_add_body(world, NULL, NULL), DS_ERROR_NULL, "desc");
    FAILS(ds_world_restore(world, NULL), DS_ERROR_NULL, "snapshot");
    FAILS(ds_world_bodies(world, NULL, 3, &count), DS_ERROR_NULL, "bodies");
    FAILS(ds_world_bodies(world, &body, 1, NULL), DS_ERROR_NULL, "count");
    FAILS(ds_world_body_named(world, NULL, &body), DS_ERROR_NULL, "name");
    FAILS(ds_shape_convex(NULL, 4, &shape), DS_ERROR_NULL, "points");
    FAILS(ds_job_run(NULL), DS_ERROR_NULL, "job");
    FAILS(ds_contact_edit_disable(NULL), DS_ERROR_NULL, "contact");
    OK(ds_explosion_init(OUT(blast)));
    blast.center = P(1, 0, 0);
    blast.impulse_per_area = 100;
    FAILS(ds_world_explode(world, &blast, NULL, 0, 0, NULL), DS_ERROR_NULL, "count");
    CHECK(hash_of(world) == before);
    OK(ds_world_free(world));
    OK(ds_world_free(NULL));
    OK(ds_shape_free(NULL));
    OK(ds_snapshot_free(NULL));
    OK(ds_job_free(NULL));
}

static void stale_and_mistaken_handles_are_refused(void) {
    DsWorld *world = new_world();
    DsBody old = add_ball(world, 1, 0, 0, 0);
    DsCollider collider = collider_of(world, old);
    uint32_t first, second;
    INVALID(ds_body_wake(world, collider), "is a collider's, not a body's");
    INVALID(ds_world_remove_joint(world, old), "is a body's, not a joint's");
    INVALID(ds_body_wake(world, 0), "the handle is 0");
    INVALID(ds_body_wake(world, 7), "0x7 is not a handle");
    INVALID(ds_handle_index(UINT64_MAX, &first), "not a handle");
    OK(ds_world_remove_body(world, old));
    DsBody heir = add_ball(world, 1, 0, 0, 0);
    OK(ds_handle_index(old, &first));
    OK(ds_handle_index(heir, &second));
    CHECK(first == second && heir != old);
    FAILS(ds_body_wake(world, old), DS_ERROR_STALE, "removed");
    FAILS(ds_collider_set_friction(world, collider, 1), DS_ERROR_STALE, "removed");
    DsBody both[] = {heir, old};
    FAILS(ds_world_remove_bodies(world, both, 2, 1), DS_ERROR_STALE, "removed");
    OK(ds_body_wake(world, heir));
    OK(ds_world_free(world));
}

static void bad_values_are_named_and_change_nothing(void) {
    DsWorld *world = new_world();
    DsBody body = add_ball(world, 1, 0, 0, 0);
    DsShape *shape;
    DsPose pose;
    DsSettings settings;
    DsVec3 points[4] = {{0, 0, 0}};
    uint64_t before = hash_of(world);
    INVALID(ds_body_set_kind(world, body, 3), "kind: must be from 0 to 2, not 3");
    INVALID(ds_body_set_bullet(world, body, 2), "bullet");
    INVALID(ds_body_set_lock_rotation(world, body, 8), "DS_AXIS_");
    INVALID(ds_body_set_friction(world, body, NAN), "friction");
    INVALID(ds_body_set_friction(world, body, -1), "friction");
    INVALID(ds_body_set_center_of_mass(world, body, V(DS_UNSET, 0, 0)), "center: some of its numbers are DS_UNSET");
    INVALID(ds_body_apply_impulse(world, body, V(0, NAN, 0)), "impulse");
    INVALID(ds_body_teleport(world, body, P(0, 1, 0), (DsQuat){0, 0, 0, 0}), "rotation");
    INVALID(ds_body_set_filter(world, body, (DsFilter){1, 1, 0, UINT64_MAX}), "group");
    INVALID(ds_body_set_name(world, body, "\xFF"), "UTF-8");
    INVALID(ds_body_pose_at(world, body, NAN, &pose), "fraction");
    INVALID(ds_world_update(world, NAN), "seconds");
    INVALID(ds_world_update(world, -1), "seconds");
    INVALID(ds_world_remove_bodies(world, &body, (size_t)-1, 1), "too large");
    INVALID(ds_shape_convex(points, (size_t)-1, &shape), "too large");
    INVALID(ds_shape_sphere(-1, &shape), "radius");
    CHECK(shape == NULL);
    OK(ds_settings_init(OUT(settings)));
    settings.gravity.y = 5;
    settings.friction_combine = DS_COMBINE_UNSET;
    INVALID(ds_world_set_settings(world, &settings), "friction_combine");

    DsBodyDesc batch[] = {body_at(DS_BODY_DYNAMIC, 0, 5, 0), body_at(9, 0, 0, 0)};
    INVALID(ds_world_add_bodies(world, batch, 2, 1, NULL), "descs[1].kind");
    CHECK(hash_of(world) == before);
    OK(ds_world_free(world));
}

static void a_bad_file_gives_its_field_and_a_null_world(void) {
    const char text[] = "{\"bodies\": [{\"colliders\": [], \"fricton\": 1}]}";
    const char with_zero[] = "{\"a\\u0000b\": 1}";
    DsWorld *other = new_world(), *world = other;
    FAILS(ds_world_from_json(text, strlen(text), &world), DS_ERROR_FORMAT, "bodies[0].fricton");
    CHECK(world == NULL);
    FAILS(ds_world_from_json(NULL, 0, &world), DS_ERROR_FORMAT, "empty");
    FAILS(ds_world_from_json("{\"nodes\": []}", 13, &world), DS_ERROR_FORMAT, "only world files");
    FAILS(ds_world_from_json(with_zero, strlen(with_zero), &world), DS_ERROR_FORMAT, "unknown field");
    OK(ds_world_free(other));
    CHECK(strstr(ds_last_error(), "unknown field"));
}

static void a_short_buffer_gets_what_fits_and_the_full_count(void) {
    DsWorld *world = new_world();
    DsBody first = add_ball(world, 1, 0, 0, 0), bodies[2] = {0, 77};
    char text[6] = "xxxxx";
    size_t count;
    add_ball(world, 1, 3, 0, 0);
    OK(ds_world_bodies(world, bodies, 1, &count));
    CHECK(count == 2 && bodies[0] == first && bodies[1] == 77);
    OK(ds_body_set_name(world, first, "ab\xC3\xA9z"));
    OK(ds_body_name(world, first, text, 4, &count));
    CHECK(count == 5 && strcmp(text, "ab") == 0 && text[4] == 'x'); /* no half of a character */
    OK(ds_world_free(world));
}

void test_errors(void) {
    RUN(null_pointers_are_named_and_change_nothing);
    RUN(stale_and_mistaken_handles_are_refused);
    RUN(bad_values_are_named_and_change_nothing);
    RUN(a_bad_file_gives_its_field_and_a_null_world);
    RUN(a_short_buffer_gets_what_fits_and_the_full_count);
}
