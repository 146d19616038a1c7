#include "check.h"

static DsJointDesc to_world(DsJointKind kind, DsBody body) {
    DsJointDesc desc;
    OK(ds_joint_desc_init(OUT(desc)));
    desc.kind = kind;
    desc.second.body = body;
    return desc;
}

static DsJoint join(DsWorld *world, DsJointDesc desc) {
    DsJoint joint;
    OK(ds_world_add_joint(world, &desc, &joint));
    return joint;
}

static DsJointState joint_state(const DsWorld *world, DsJoint joint) {
    DsJointState state;
    OK(ds_joint_state(world, joint, OUT(state)));
    return state;
}

static void a_pendulum_has_its_period(void) {
    DsWorld *world = new_world();
    DsBody bob = add_ball(world, 3, 2 * sin(0.1), -2 * cos(0.1), 0);
    DsJointDesc desc = to_world(DS_JOINT_BALL, bob);
    desc.anchor = P(0, 0, 0);
    desc.first.space = DS_SPACE_WORLD, desc.first.position.y = 1;
    INVALID(ds_world_add_joint(world, &desc, NULL), "anchor");
    desc.first.position.y = 0;
    join(world, desc);
    run_steps(world, 60);
    NEAR(position_of(world, bob).x, 2 * sin(0.1 * cos(sqrt(G * 2 / (4 + 0.4 * 0.25)))), 0.003);
    OK(ds_world_free(world));
}

static void rods_ropes_and_springs_hold_their_lengths(void) {
    const DsJointKind kinds[] = {DS_JOINT_DISTANCE, DS_JOINT_ROPE, DS_JOINT_SPRING};
    const double hanging[] = {2, 2, 2 + 3 * G / 300};
    for (int i = 0; i < 3; i++) {
        DsWorld *world = new_world();
        DsBody lamp = add_ball(world, 3, 0, 8, 0);
        DsJointDesc desc = to_world(kinds[i], lamp);
        desc.first.position = P(0, 10, 0), desc.length = 2, desc.stiffness = 300, desc.damping = 60;
        INVALID(ds_world_add_joint(world, &desc, NULL), "first: a position needs");
        desc.first.space = DS_SPACE_WORLD;
        DsJoint joint = join(world, desc);
        run_steps(world, 60);
        NEAR(position_of(world, lamp).y, 10 - hanging[i], 0.003);
        NEAR(joint_state(world, joint).force.y, 3 * G, 0.2);
        if (kinds[i] != DS_JOINT_SPRING) {
            OK(ds_body_set_velocity(world, lamp, V(0, 5, 0)));
            run_steps(world, 1);
            NEAR(state_of(world, lamp).velocity.y, kinds[i] == DS_JOINT_ROPE ? 5 - G * DT : 0, 0.01);
        }
        OK(ds_world_free(world));
    }
}

static void a_motor_turns_a_hinge_to_its_limit(void) {
    DsWorld *world = weightless_world();
    DsBody door = add_ball(world, 10, 0, 0, 0);
    DsJointDesc desc = to_world(DS_JOINT_HINGE, door);
    DsLimit limit, limits[4];
    DsDrive motor, read;
    size_t count;
    OK(ds_limit_init(OUT(limit)));
    limit.angular = 1, limit.minimum = 0, limit.maximum = 1.2f;
    OK(ds_drive_init(OUT(motor)));
    motor.velocity_target = 2, motor.damping = 1e4f, motor.maximum_force = 80;
    desc.axis = V(0, 1, 0), desc.limits = &limit, desc.limit_count = 1, desc.drives = &motor, desc.drive_count = 1;
    DsJoint hinge = join(world, desc);
    run_steps(world, 1);
    NEAR(state_of(world, door).angular_velocity.y, 80 * DT, 0.01); /* its inertia is 1 */
    NEAR(joint_state(world, hinge).torque.y, 80, 0.5);
    run_steps(world, 50);
    NEAR(joint_state(world, hinge).angles.x, 1.2, 0.005);
    OK(ds_joint_drives(world, hinge, OUT(read), 1, &count));
    CHECK(count == 1 && memcmp(&read, &motor, sizeof read) == 0);
    OK(ds_joint_limits(world, hinge, LIST(limits), &count));
    CHECK(count == 3 && limits[1].axes == (DS_AXIS_Y | DS_AXIS_Z) && memcmp(&limits[2], &limit, sizeof limit) == 0);

    limit.minimum = 0.5f;
    OK(ds_joint_set_limit(world, hinge, 2, &limit));
    OK(ds_joint_set_velocity_target(world, hinge, 0, -2));
    run_steps(world, 40);
    NEAR(joint_state(world, hinge).angles.x, 0.5, 0.005);
    OK(ds_joint_set_limits(world, hinge, limits, 2));
    motor.velocity_target = -3;
    OK(ds_joint_set_drive(world, hinge, 0, &motor));
    run_steps(world, 40);
    NEAR(state_of(world, door).angular_velocity.y, -3, 0.01);
    INVALID(ds_joint_set_drive(world, hinge, 1, &motor), "drives[1]");
    motor.axis = DS_AXIS_X | DS_AXIS_Y;
    INVALID(ds_joint_set_drives(world, hinge, &motor, 1), "drives[0].axis");
    desc.drive_count = 0, desc.kind = 9;
    INVALID(ds_world_add_joint(world, &desc, NULL), "kind");
    OK(ds_world_free(world));
}

static void a_servo_on_a_slider_sags_by_its_load(void) {
    DsWorld *world = new_world();
    DsJointDesc desc = to_world(DS_JOINT_SLIDER, add_ball(world, 2, 0, 0, 0));
    DsDrive servo;
    desc.axis = V(0, 1, 0);
    DsJoint slider = join(world, desc);
    OK(ds_drive_init(OUT(servo)));
    servo.kind = DS_DRIVE_LINEAR, servo.mode = DS_DRIVE_MODE_ACCELERATION, servo.stiffness = 100, servo.damping = 20;
    OK(ds_joint_set_drives(world, slider, &servo, 1));
    OK(ds_joint_set_position_target(world, slider, 0, 1));
    run_steps(world, 90);
    NEAR(joint_state(world, slider).offsets.x, 1 - G / 100, 0.003);
    OK(ds_world_free(world));
}

static void a_muscle_turns_a_shoulder_within_its_cone(void) {
    DsWorld *world = weightless_world();
    DsBody arm = add_ball(world, 10, 0, 0, 0);
    DsJointDesc desc = to_world(DS_JOINT_SWING_TWIST, arm);
    DsRotationDrive muscle;
    OK(ds_rotation_drive_init(OUT(muscle)));
    muscle.stiffness = 400, muscle.damping = 40, muscle.rotation_target = turn_about(V(0, 0, 1), 1);
    desc.swing = 0.6f, desc.twist = 0.2f, desc.rotation_drive = &muscle;
    DsJoint shoulder = join(world, desc);
    run_steps(world, 40);
    NEAR(state_of(world, arm).pose.rotation.z, sin(0.3), 0.005);
    OK(ds_joint_set_rotation_target(world, shoulder, turn_about(V(1, 0, 0), 1)));
    run_steps(world, 60);
    NEAR(joint_state(world, shoulder).angles.x, 0.2, 0.01);

    OK(ds_joint_set_limits(world, shoulder, NULL, 0));
    muscle.stiffness = 0, muscle.rotation_target = state_of(world, arm).pose.rotation;
    OK(ds_joint_set_rotation_drive(world, shoulder, &muscle));
    OK(ds_joint_set_angular_velocity_target(world, shoulder, V(0, 2, 0)));
    run_steps(world, 20);
    NEAR(state_of(world, arm).angular_velocity.y, 2, 0.01);
    OK(ds_joint_set_rotation_drive(world, shoulder, NULL));
    INVALID(ds_joint_set_rotation_target(world, shoulder, UPRIGHT), "rotationDrive");
    OK(ds_world_free(world));
}

static void a_weld_breaks_under_more_than_its_strength(void) {
    DsWorld *world = new_world();
    DsBody sign = add_ball(world, 10, 0, 0, 0);
    DsJointDesc desc = to_world(DS_JOINT_FIXED, sign);
    DsEvent events[4];
    size_t count;
    desc.break_force = (float)(11 * G);
    DsJoint weld = join(world, desc);
    OK(ds_joint_set_user_data(world, weld, 42));
    run_steps(world, 5);
    CHECK(joint_state(world, weld).enabled);
    OK(ds_joint_set_break_force(world, weld, (float)(9 * G)));
    run_steps(world, 1);
    OK(ds_world_events(world, LIST(events), &count));
    CHECK(count == 1 && events[0].kind == DS_EVENT_JOINT_BREAK && events[0].joint == weld);
    CHECK(events[0].joint_user_data == 42 && events[0].first.body == 0 && events[0].second.body == sign);
    CHECK(!joint_state(world, weld).enabled);
    OK(ds_joint_set_enabled(world, weld, 1));
    OK(ds_joint_set_break_torque(world, weld, 7));
    OK(ds_joint_set_collide_connected(world, weld, 1));
    DsJointState state = joint_state(world, weld);
    CHECK(state.enabled && state.break_torque == 7 && state.collide_connected && state.user_data == 42);
    OK(ds_world_free(world));
}

static void joints_are_found_moved_and_removed(void) {
    DsWorld *world = new_world();
    DsBody first = add_ball(world, 1, 0, 0, 0), second = add_ball(world, 1, 5, 0, 0);
    DsJointDesc desc = to_world(DS_JOINT_FREE, first);
    DsJoint found;
    char name[8];
    size_t count;
    desc.name = "tie";
    DsJoint joint = join(world, desc);
    OK(ds_world_joint_named(world, "tie", &found));
    CHECK(found == joint);
    OK(ds_joint_set_name(world, joint, "knot"));
    OK(ds_joint_name(world, joint, name, sizeof name, &count));
    CHECK(strcmp(name, "knot") == 0);
    desc.first = (DsAttachment){second, {0, 1, 0}, {0, 0, 0, 1}, DS_SPACE_BODY, 0};
    OK(ds_joint_set_ends(world, joint, &desc.first, &desc.second));
    DsJointState state = joint_state(world, joint);
    CHECK(state.first_body == second && state.second_body == first);
    CHECK(state.first_frame.position.x == 5 && state.second_frame.position.y == 1);
    OK(ds_body_joints(world, second, &found, 1, &count));
    CHECK(count == 1 && found == joint);
    OK(ds_world_remove_joint(world, joint));
    OK(ds_world_joints(world, NULL, 0, &count));
    CHECK(count == 0);
    OK(ds_world_free(world));
}

static void an_axis_that_is_partly_unset_is_refused(void) {
    DsWorld *world = new_world();
    DsJointDesc desc;
    OK(ds_joint_desc_init(OUT(desc)));
    desc.kind = DS_JOINT_HINGE;
    desc.second.body = add_ball(world, 1, 0, 0, 0);
    desc.axis.y = 1;
    INVALID(ds_world_add_joint(world, &desc, NULL), "axis: some of its numbers are DS_UNSET");
    desc.axis = V(0, 1, 0);
    OK(ds_world_add_joint(world, &desc, NULL));
    OK(ds_world_free(world));
}

void test_joints(void) {
    RUN(a_pendulum_has_its_period);
    RUN(rods_ropes_and_springs_hold_their_lengths);
    RUN(a_motor_turns_a_hinge_to_its_limit);
    RUN(a_servo_on_a_slider_sags_by_its_load);
    RUN(a_muscle_turns_a_shoulder_within_its_cone);
    RUN(a_weld_breaks_under_more_than_its_strength);
    RUN(joints_are_found_moved_and_removed);
    RUN(an_axis_that_is_partly_unset_is_refused);
}
