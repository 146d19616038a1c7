#include "check.h"

static void a_bodys_mass_follows_its_colliders(void) {
    DsWorld *world = new_world();
    DsShape *cube = box(1, 1, 1), *slab = box(2, 1, 1);
    DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, 0, 0, 0);
    DsColliderDesc part;
    DsCollider head;
    OK(ds_collider_desc_init(OUT(part)));
    part.shape = cube, part.density = 100;
    desc.colliders = &part, desc.collider_count = 1;
    DsBody hammer = add(world, desc, NULL);
    part.density = 300, part.position = V(4, 0, 0);
    OK(ds_world_add_collider(world, hammer, &part, &head));
    NEAR(state_of(world, hammer).mass, 400, 1e-2);
    NEAR(state_of(world, hammer).center_of_mass.x, 3, 1e-5);
    OK(ds_collider_set_shape(world, head, slab));
    NEAR(state_of(world, hammer).mass, 700, 1e-2);
    OK(ds_world_remove_collider(world, head));
    NEAR(state_of(world, hammer).mass, 100, 1e-2);

    part.user_data = 3;
    INVALID(ds_world_add_collider(world, hammer, &part, NULL), "has_user_data");
    part.filter.layers = 4;
    INVALID(ds_world_add_collider(world, hammer, &part, NULL), "has_filter");
    OK(ds_shape_free(cube));
    OK(ds_shape_free(slab));
    OK(ds_world_free(world));
}

static void a_collider_inherits_what_it_does_not_set(void) {
    DsWorld *world = new_world();
    DsBodyDesc desc = body_at(DS_BODY_STATIC, 10, 0, 0);
    DsColliderState state;
    DsColliderDesc given, copied;
    DsFilter filter = {2, 6, 8, 9};
    DsCollider named, twin;
    char name[8];
    size_t length;
    desc.friction = 0.9f, desc.user_data = 4, desc.sensor = 1;
    DsBody body = add(world, desc, ball(1));
    DsCollider collider = collider_of(world, body);
    OK(ds_collider_state(world, collider, OUT(state)));
    CHECK(state.body == body && state.friction == 0.9f && state.density == 1000);
    CHECK(state.user_data == 4 && state.sensor);

    OK(ds_collider_set_local_pose(world, collider, V(1, 2, 3), (DsQuat){1, 0, 0, 0}));
    OK(ds_collider_set_density(world, collider, 5));
    OK(ds_collider_set_friction(world, collider, 0.1f));
    OK(ds_collider_set_restitution(world, collider, 0.2f));
    OK(ds_collider_set_rolling_resistance(world, collider, 0.3f));
    OK(ds_collider_set_friction_combine(world, collider, DS_COMBINE_MAXIMUM));
    OK(ds_collider_set_restitution_combine(world, collider, DS_COMBINE_MINIMUM));
    OK(ds_collider_set_minimum_hit_speed(world, collider, 6));
    OK(ds_collider_set_surface_velocity(world, collider, V(7, 0, 0)));
    OK(ds_collider_set_filter(world, collider, &filter));
    OK(ds_collider_set_sensor(world, collider, 0));
    OK(ds_collider_set_contact_hook(world, collider, 1));
    OK(ds_collider_set_user_data(world, collider, 11));
    OK(ds_collider_set_name(world, collider, "lid"));
    OK(ds_collider_state(world, collider, OUT(state)));
    CHECK(state.density == 5 && state.friction == 0.1f && state.restitution == 0.2f);
    CHECK(state.rolling_resistance == 0.3f);
    CHECK(!state.sensor && state.user_data == 11 && memcmp(&state.filter, &filter, sizeof filter) == 0);
    CHECK(state.pose.position.x == 11 && state.pose.rotation.x == 1 && look_down(world, 11, 3).collider == collider);
    NEAR(state.bounds.maximum.y, 3, 1e-5);
    OK(ds_world_collider_named(world, "lid", &named));
    OK(ds_collider_name(world, collider, name, sizeof name, &length));
    CHECK(named == collider && strcmp(name, "lid") == 0);
    OK(ds_collider_set_enabled(world, collider, 0));
    CHECK(look_down(world, 11, 3).body == 0);

    OK(ds_collider_desc(world, collider, OUT(given)));
    CHECK(given.friction_combine == DS_COMBINE_MAXIMUM && given.restitution_combine == DS_COMBINE_MINIMUM);
    CHECK(given.minimum_hit_speed == 6 && given.surface_velocity.x == 7 && given.contact_hook == 1 && given.has_filter);
    DsShape *shape = ball(1);
    copied = given, copied.shape = shape;
    OK(ds_world_add_collider(world, body, &copied, &twin));
    OK(ds_collider_desc(world, twin, OUT(copied)));
    CHECK(memcmp(&copied, &given, sizeof given) == 0);

    OK(ds_collider_set_friction(world, collider, DS_UNSET));
    OK(ds_collider_set_sensor(world, collider, DS_INHERIT));
    OK(ds_collider_set_filter(world, collider, NULL));
    OK(ds_collider_state(world, collider, OUT(state)));
    CHECK(state.friction == 0.9f && state.sensor && state.filter.layers == 1);
    OK(ds_shape_free(shape));
    OK(ds_world_free(world));
}

void test_colliders(void) {
    RUN(a_bodys_mass_follows_its_colliders);
    RUN(a_collider_inherits_what_it_does_not_set);
}
