#include "check.h"

static void gears_turn_in_their_ratio(void) {
    DsWorld *world = weightless_world();
    DsBody wheels[2];
    DsJoint axles[2];
    DsCoupling gear, listed;
    size_t count;
    for (int i = 0; i < 2; i++) {
        DsJointDesc desc;
        OK(ds_joint_desc_init(OUT(desc)));
        desc.kind = DS_JOINT_HINGE, desc.second.body = wheels[i] = add_ball(world, 10, 0, 3 * i, 0);
        OK(ds_world_add_joint(world, &desc, &axles[i]));
    }
    OK(ds_world_add_coupling(world, axles[0], 1, axles[1], 2, &gear));
    OK(ds_body_apply_angular_impulse(world, wheels[0], V(5, 0, 0)));
    run_steps(world, 3);
    NEAR(state_of(world, wheels[0]).angular_velocity.x, 5 / (1 + 0.25), 0.01); /* each has an inertia of 1 */
    NEAR(state_of(world, wheels[1]).angular_velocity.x, -2, 0.01);
    OK(ds_world_couplings(world, &listed, 1, &count));
    CHECK(count == 1 && listed == gear);
    OK(ds_world_remove_coupling(world, gear));
    FAILS(ds_world_remove_coupling(world, gear), DS_ERROR_STALE, "removed");
    OK(ds_world_free(world));
}

static void a_pulley_is_atwoods_machine(void) {
    DsWorld *world = new_world();
    DsPulleyDesc desc;
    DsPulleyState state;
    DsPulley pulley, listed;
    size_t count;
    OK(ds_pulley_desc_init(OUT(desc)));
    desc.first.body = add_ball(world, 3, 0, 0, 0), desc.second.body = add_ball(world, 1, 2, 0, 0);
    desc.over[0] = P(0, 5, 0), desc.over[1] = P(2, 5, 0);
    OK(ds_world_add_pulley(world, &desc, &pulley));
    run_steps(world, 30);
    OK(ds_pulley_state(world, pulley, OUT(state)));
    NEAR(state_of(world, desc.second.body).velocity.y, G / 4, 0.01);
    NEAR(state.tension, 1.5 * G, 0.1);
    CHECK(state.length == 10 && state.points[2].x == 2);
    OK(ds_pulley_set_length(world, pulley, 14));
    run_steps(world, 1);
    OK(ds_pulley_state(world, pulley, OUT(state)));
    CHECK(state.tension == 0);
    OK(ds_world_pulleys(world, &listed, 1, &count));
    CHECK(count == 1 && listed == pulley);
    OK(ds_world_remove_pulley(world, pulley));
    FAILS(ds_pulley_set_length(world, pulley, 1), DS_ERROR_STALE, "removed");
    OK(ds_world_free(world));
}

static void a_bead_slides_down_its_wire(void) {
    DsWorld *world = new_world();
    DsVec3 points[] = {{0, 0, 0}, {8, -6, 0}};
    DsPathDesc desc;
    DsPathMotor brake;
    DsPathState state;
    DsPath path, listed;
    size_t count;
    OK(ds_path_desc_init(OUT(desc)));
    desc.second.body = add_ball(world, 2, 0.8, -0.6, 0), desc.points = points, desc.point_count = 2;
    OK(ds_world_add_path(world, &desc, &path));
    run_steps(world, 30);
    OK(ds_path_state(world, path, OUT(state)));
    NEAR(state.length, 10, 1e-3);
    NEAR(state.speed, 0.6 * G / 2, 0.01);
    NEAR(state.distance, 1 + 0.6 * G / 8, 0.02);
    OK(ds_path_motor_init(OUT(brake)));
    brake.damping = 100;
    OK(ds_path_set_motor(world, path, &brake));
    run_steps(world, 20);
    OK(ds_path_state(world, path, OUT(state)));
    NEAR(state.speed, 2 * 0.6 * G / 100, 0.002);
    NEAR(state.motor_force, -2 * 0.6 * G, 0.1);
    OK(ds_world_paths(world, &listed, 1, &count));
    CHECK(count == 1 && listed == path);
    OK(ds_world_remove_path(world, path));
    FAILS(ds_path_set_motor(world, path, NULL), DS_ERROR_STALE, "removed");
    OK(ds_world_free(world));
}

static void a_humanoid_has_its_mass_and_takes_a_pose(void) {
    DsWorld *world = weightless_world();
    DsRagdollDesc desc;
    DsRagdoll guard, listed;
    DsBody bodies[13];
    DsPose earlier[13], pose[13];
    size_t count;
    double mass = 0;
    OK(ds_ragdoll_desc_init(OUT(desc)));
    desc.humanoid_height = 1.8f;
    INVALID(ds_world_add_ragdoll(world, &desc, NULL), "needs a mass");
    desc.mass = 75;
    OK(ds_world_add_ragdoll(world, &desc, &guard));
    OK(ds_ragdoll_bodies(world, guard, bodies, 13, &count));
    CHECK(count == 13);
    for (int i = 0; i < 13; i++) mass += state_of(world, bodies[i]).mass;
    NEAR(mass, 75, 0.01);
    OK(ds_ragdoll_pose(world, guard, earlier, 13, &count));
    memcpy(pose, earlier, sizeof pose);
    pose[0].position.x += 3;
    OK(ds_ragdoll_set_pose(world, guard, pose, 13));
    NEAR(position_of(world, bodies[0]).x, 3, 1e-5);
    OK(ds_ragdoll_set_moving_pose(world, guard, earlier, pose, 13, 0.5f));
    NEAR(state_of(world, bodies[12]).velocity.x, 6, 1e-3);
    OK(ds_world_update(world, (float)(1.5 * DT)));
    OK(ds_ragdoll_interpolated_pose(world, guard, pose, 13, &count));
    NEAR(pose[0].position.x, 3.05, 0.002);
    INVALID(ds_ragdoll_set_pose(world, guard, pose, 12), "pose");
    OK(ds_world_ragdolls(world, &listed, 1, &count));
    CHECK(count == 1 && listed == guard);
    OK(ds_world_remove_ragdoll(world, guard));
    OK(ds_world_bodies(world, NULL, 0, &count));
    CHECK(count == 0);
    OK(ds_world_free(world));
}

static void an_arm_follows_an_animation_until_it_goes_limp(void) {
    DsWorld *world = new_world();
    DsRagdollDesc desc;
    DsBone bones[2];
    DsRagdoll arm;
    DsPose target[2], pose[2];
    size_t count;
    for (int i = 0; i < 2; i++) OK(ds_bone_init(OUT(bones[i])));
    bones[0].end = bones[1].position = V(0, 1, 0), bones[1].end = V(0.3, 1, 0);
    bones[1].parent = 0, bones[1].hinge_axis = V(0, 0, 1), bones[1].hinge_range[0] = -0.4f;
    OK(ds_ragdoll_desc_init(OUT(desc)));
    desc.bones = bones, desc.bone_count = 2;
    OK(ds_world_add_ragdoll(world, &desc, &arm));
    OK(ds_ragdoll_set_strength(world, arm, 1));
    OK(ds_ragdoll_set_root_strength(world, arm, 1));
    OK(ds_ragdoll_pose(world, arm, target, 2, &count));
    target[1].rotation = turn_about(V(0, 0, 1), 0.6);
    OK(ds_ragdoll_follow(world, arm, target, 2, 0.25f));
    run_steps(world, 40);
    OK(ds_ragdoll_pose(world, arm, pose, 2, &count));
    NEAR(pose[1].rotation.z, sin(0.3), 0.03);
    NEAR(pose[0].position.y, 0, 0.05);
    OK(ds_ragdoll_set_bone_strength(world, arm, 1, 0));
    run_steps(world, 40);
    OK(ds_ragdoll_pose(world, arm, pose, 2, &count));
    NEAR(pose[1].rotation.z, sin(-0.2), 0.01);
    OK(ds_ragdoll_set_kinematic(world, arm, 1));
    run_steps(world, 2);
    OK(ds_ragdoll_pose(world, arm, pose, 2, &count));
    NEAR(pose[1].rotation.z, sin(0.3), 1e-4);
    OK(ds_world_free(world));
}

static void a_far_ragdoll_is_drawn_where_it_is(void) {
    DsWorld *world = new_world();
    DsRagdollDesc desc;
    DsRagdoll ragdoll;
    DsPose root;
    size_t count;
    OK(ds_ragdoll_desc_init(OUT(desc)));
    desc.humanoid_height = 1.8f, desc.mass = 70, desc.position.x = 1e7 + 0.3;
    OK(ds_world_add_ragdoll(world, &desc, &ragdoll));
    OK(ds_ragdoll_pose(world, ragdoll, &root, 1, &count));
    NEAR(root.position.x, 1e7 + 0.3, 1e-4);
    OK(ds_ragdoll_interpolated_pose(world, ragdoll, &root, 1, &count));
    NEAR(root.position.x, 1e7 + 0.3, 1e-4);
    OK(ds_world_free(world));
}

void test_machines(void) {
    RUN(gears_turn_in_their_ratio);
    RUN(a_pulley_is_atwoods_machine);
    RUN(a_bead_slides_down_its_wire);
    RUN(a_humanoid_has_its_mass_and_takes_a_pose);
    RUN(an_arm_follows_an_animation_until_it_goes_limp);
    RUN(a_far_ragdoll_is_drawn_where_it_is);
}
