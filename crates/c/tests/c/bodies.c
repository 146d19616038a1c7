#include "check.h"

static void impulses_and_forces_obey_newton(void) {
    for (double mass = 0.01; mass < 2e4; mass *= 100) {
        DsWorld *world = weightless_world();
        DsBody body = add_ball(world, mass, 1e7, 0, 0);
        double inertia = 0.4 * mass * 0.25;
        DsVec3 velocity;
        NEAR(state_of(world, body).inertia.x / inertia, 1, 1e-4);
        OK(ds_body_apply_impulse(world, body, V(2 * mass, 0, 0)));
        OK(ds_body_apply_impulse_at(world, body, V(0, mass, 0), P(1e7 + 0.5, 0, 0)));
        OK(ds_body_apply_angular_impulse(world, body, V(3 * inertia, 0, 0)));
        DsBodyState state = state_of(world, body);
        NEAR(state.velocity.x, 2, 1e-4);
        NEAR(state.velocity.y, 1, 1e-4);
        NEAR(state.angular_velocity.x, 3, 1e-3);
        NEAR(state.angular_velocity.z, 0.5 * mass / inertia, 1e-3);
        OK(ds_body_velocity_at(world, body, P(1e7 + 1, 0, 0), &velocity));
        NEAR(velocity.y, 1 + 5, 1e-3);

        OK(ds_body_set_velocity(world, body, V(0, 0, 0)));
        OK(ds_body_set_angular_velocity(world, body, V(0, 0, 0)));
        OK(ds_body_apply_force(world, body, V(60 * mass, 0, 0)));
        OK(ds_body_apply_force_at(world, body, V(0, 6 * mass, 0), P(1e7 + 0.5, 0, 0)));
        OK(ds_body_apply_torque(world, body, V(0, 12 * inertia, 0)));
        run_steps(world, 2); /* a force lasts for one */
        state = state_of(world, body);
        NEAR(state.velocity.x, 1, 1e-4);
        NEAR(state.angular_velocity.y, 0.2, 1e-3);
        NEAR(state.angular_velocity.z, 0.5, 1e-3);
        OK(ds_world_free(world));
    }
}

static void a_box_slides_as_far_as_friction_lets_it(void) {
    DsWorld *world = new_world();
    DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, 0, 0.1, 0);
    add_floor(world);
    desc.velocity = V(3, 0, 0), desc.friction = 0.8f, desc.friction_combine = DS_COMBINE_MULTIPLY;
    DsBody body = add(world, desc, box(1, 0.2, 1));
    run_steps(world, 100);
    NEAR(position_of(world, body).x, 9 / (2 * 0.4 * G), 0.03);
    CHECK(state_of(world, body).asleep);
    OK(ds_body_wake(world, body));
    CHECK(!state_of(world, body).asleep);
    OK(ds_body_sleep(world, body));
    CHECK(state_of(world, body).asleep);
    OK(ds_world_free(world));
}

static void a_kinematic_body_reaches_its_target(void) {
    DsWorld *world = new_world();
    DsBody lift = add(world, body_at(DS_BODY_KINEMATIC, 0, 0, 0), box(2, 4, 6));
    DsBounds bounds;
    OK(ds_body_set_target_pose(world, lift, P(0, 0.1, 0), turn_about(V(0, 1, 0), 0.2)));
    run_steps(world, 2);
    NEAR(position_of(world, lift).y, 0.1, 1e-6);
    NEAR(state_of(world, lift).pose.rotation.y, sin(0.1), 1e-5);
    OK(ds_body_teleport(world, lift, P(1e9, 0, 0), turn_about(V(0, 1, 0), PI / 2)));
    OK(ds_body_bounds(world, lift, &bounds));
    NEAR(bounds.maximum.x, 1e9 + 3, 1e-3);
    NEAR(bounds.minimum.z, -1, 1e-3);
    OK(ds_world_free(world));
}

/* A world file is a second way to the same fields, so it shows any that the binding has crossed or dropped. */
static const char unusual_body[] =
    "{\"bodies\": [{\"shape\": {\"type\": \"box\", \"size\": 1}, \"type\": \"kinematic\", \"position\": [1, 2, 3],"
    "\"scale\": [2, 3, 4], \"mass\": 5, \"centerOfMass\": [0.125, 0.25, 0.5], \"inertia\": [6, 7, 8],"
    "\"inertiaRotation\": [0, 1, 0, 0], \"density\": 9, \"friction\": 0.1, \"restitution\": 0.2,"
    "\"rollingResistance\": 0.3, \"frictionCombine\": \"minimum\", \"restitutionCombine\": \"average\","
    "\"minimumHitSpeed\": 10, \"surfaceVelocity\": [11, 12, 13], \"gravityScale\": 14, \"linearDamping\": 15,"
    "\"angularDamping\": 16, \"lockTranslation\": [true, false, false], \"lockRotation\": [false, true, true],"
    "\"layers\": 2, \"collidesWith\": 6, \"ignores\": 8, \"group\": 17, \"sensor\": true, \"contactHook\": true,"
    "\"canSleep\": false, \"bullet\": true, \"minimumSubsteps\": 18, \"dynamicMeshStrategy\": \"decompose\","
    "\"userData\": 19, \"enabled\": false, \"name\": \"odd\"}]}";

static void setters_and_descriptors_agree_with_a_world_file(void) {
    DsWorld *filed, *world = new_world();
    DsBodyDesc wanted, found;
    DsBody original, named;
    OK(ds_world_from_json(unusual_body, strlen(unusual_body), &filed));
    OK(ds_world_body_named(filed, "odd", &original));
    OK(ds_body_desc(filed, original, OUT(wanted)));

    DsBody body = add_ball(world, 1, 1, 2, 3);
    OK(ds_body_set_kind(world, body, DS_BODY_KINEMATIC));
    OK(ds_body_set_scale(world, body, V(2, 3, 4)));
    OK(ds_body_set_mass(world, body, 5));
    OK(ds_body_set_center_of_mass(world, body, V(0.125, 0.25, 0.5)));
    OK(ds_body_set_inertia(world, body, V(6, 7, 8)));
    OK(ds_body_set_inertia_rotation(world, body, (DsQuat){0, 1, 0, 0}));
    OK(ds_body_set_density(world, body, 9));
    OK(ds_body_set_friction(world, body, 0.1f));
    OK(ds_body_set_restitution(world, body, 0.2f));
    OK(ds_body_set_rolling_resistance(world, body, 0.3f));
    OK(ds_body_set_friction_combine(world, body, DS_COMBINE_MINIMUM));
    OK(ds_body_set_restitution_combine(world, body, DS_COMBINE_AVERAGE));
    OK(ds_body_set_minimum_hit_speed(world, body, 10));
    OK(ds_body_set_surface_velocity(world, body, V(11, 12, 13)));
    OK(ds_body_set_gravity_scale(world, body, 14));
    OK(ds_body_set_linear_damping(world, body, 15));
    OK(ds_body_set_angular_damping(world, body, 16));
    OK(ds_body_set_lock_translation(world, body, DS_AXIS_X));
    OK(ds_body_set_lock_rotation(world, body, DS_AXIS_Y | DS_AXIS_Z));
    OK(ds_body_set_filter(world, body, (DsFilter){2, 6, 8, 17}));
    OK(ds_body_set_sensor(world, body, 1));
    OK(ds_body_set_contact_hook(world, body, 1));
    OK(ds_body_set_can_sleep(world, body, 0));
    OK(ds_body_set_bullet(world, body, 1));
    OK(ds_body_set_minimum_substeps(world, body, 18));
    OK(ds_body_set_dynamic_mesh_strategy(world, body, DS_MESH_STRATEGY_DECOMPOSE));
    OK(ds_body_set_user_data(world, body, 19));
    OK(ds_body_set_enabled(world, body, 0));
    OK(ds_body_desc(world, body, OUT(found)));
    CHECK(memcmp(&found, &wanted, sizeof found) == 0);
    CHECK(found.friction == 0.1f && found.restitution == 0.2f && found.rolling_resistance == 0.3f);
    CHECK(found.linear_damping == 15 && found.inertia.z == 8 && found.filter.ignores == 8 && found.density == 9);

    found.name = "twin";
    DsBody twin = add(world, found, box(1, 1, 1));
    OK(ds_body_desc(world, twin, OUT(found)));
    CHECK(memcmp(&found, &wanted, sizeof found) == 0);
    OK(ds_world_body_named(world, "twin", &named));
    CHECK(named == twin);
    OK(ds_world_body_named(world, "odd", &named));
    CHECK(named == 0);
    OK(ds_body_set_mass(world, body, DS_UNSET));
    OK(ds_body_desc(world, body, OUT(found)));
    CHECK(found.mass == DS_UNSET);
    OK(ds_world_free(filed));
    OK(ds_world_free(world));
}

static void an_excluded_pair_passes_through_itself(void) {
    DsWorld *world = new_world();
    DsBody floor = add_floor(world), bodies[] = {add_ball(world, 1, 0, 0.5, 0), add_ball(world, 1, 5, 0.5, 0)};
    size_t count;
    for (int i = 0; i < 2; i++) OK(ds_world_exclude_pair(world, floor, bodies[i]));
    OK(ds_world_include_pair(world, floor, bodies[1]));
    run_steps(world, 30);
    NEAR(position_of(world, bodies[0]).y, 0.5 - G / 8, 0.02);
    NEAR(position_of(world, bodies[1]).y, 0.5, 0.005);
    OK(ds_world_remove_bodies(world, bodies, 2, 0));
    OK(ds_world_bodies(world, NULL, 0, &count));
    CHECK(count == 1);
    OK(ds_world_free(world));
}

static void velocities_and_user_data_can_be_read_alone(void) {
    DsWorld *world = new_world();
    DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, 0, 0, 0);
    DsVec3 linear, angular;
    uint64_t user_data;
    desc.velocity = V(1, 2, 3), desc.angular_velocity = V(4, 5, 6), desc.user_data = 7;
    DsBody body = add(world, desc, ball(1));
    OK(ds_body_velocity(world, body, &linear));
    OK(ds_body_angular_velocity(world, body, &angular));
    OK(ds_body_user_data(world, body, &user_data));
    CHECK(linear.x == 1 && linear.z == 3 && angular.x == 4 && angular.z == 6 && user_data == 7);
    OK(ds_world_free(world));
}

void test_bodies(void) {
    RUN(impulses_and_forces_obey_newton);
    RUN(a_box_slides_as_far_as_friction_lets_it);
    RUN(a_kinematic_body_reaches_its_target);
    RUN(setters_and_descriptors_agree_with_a_world_file);
    RUN(an_excluded_pair_passes_through_itself);
    RUN(velocities_and_user_data_can_be_read_alone);
}
