#include "check.h"

static DsBody add_chassis(DsWorld *world) {
    DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, 0, 0.6, 0);
    desc.mass = 1200;
    OK(ds_body_set_friction(world, add_floor(world), 1));
    return add(world, desc, box(1.8, 0.5, 4.2));
}

static DsVehicleState vehicle_state(const DsWorld *world, DsVehicle vehicle) {
    DsVehicleState state;
    OK(ds_vehicle_state(world, vehicle, OUT(state)));
    return state;
}

static void a_car_bears_its_weight_drives_steers_and_stops(void) {
    DsWorld *world = new_world();
    DsBody chassis = add_chassis(world);
    DsVehicleDesc desc;
    DsWheelDesc wheels[4];
    DsWheelState states[4];
    DsVehicle car, found;
    size_t count;
    OK(ds_vehicle_desc_init_car(OUT(desc), wheels, sizeof *wheels, V(0.8, -0.25, 1.35), 0.35f));
    OK(ds_world_add_vehicle(world, chassis, &desc, &car));
    run_steps(world, 10);
    OK(ds_vehicle_wheels(world, car, LIST(states), &count));
    CHECK(count == 4 && states[3].ground != 0 && states[3].radius == 0.35f);
    NEAR(states[0].load + states[1].load + states[2].load + states[3].load, 1200 * G, 60);
    NEAR(states[3].pose.position.y, 0.35, 0.005);
    NEAR(states[3].local_pose.position.z, -1.35, 1e-5);

    OK(ds_vehicle_set_throttle(world, car, 1));
    run_steps(world, 60);
    double speed = vehicle_state(world, car).speed;
    CHECK(speed > 3 && speed < G && vehicle_state(world, car).gear == 1); /* no tyre gives more than its friction */
    OK(ds_vehicle_set_throttle(world, car, 0));
    OK(ds_vehicle_set_clutch(world, car, 1));
    OK(ds_vehicle_set_steer(world, car, 0.2f));
    run_steps(world, 30);
    DsVehicleState state = vehicle_state(world, car);
    OK(ds_vehicle_wheels(world, car, LIST(states), &count));
    NEAR(states[2].spin * 0.35 / state.speed, 1, 0.06);
    NEAR(state_of(world, chassis).angular_velocity.y / (state.speed * tan(0.12) / 2.7), 1, 0.1);
    OK(ds_vehicle_set_brake(world, car, 1));
    OK(ds_vehicle_set_handbrake(world, car, 0.5f));
    run_steps(world, 90);
    state = vehicle_state(world, car);
    NEAR(state.speed, 0, 0.05);
    CHECK(state.chassis == chassis && state.brake == 1 && state.handbrake == 0.5f && state.steer == 0.2f);
    INVALID(ds_vehicle_set_throttle(world, car, 2), "throttle");

    desc.automatic = 0;
    OK(ds_vehicle_configure(world, car, &desc));
    OK(ds_vehicle_set_gear(world, car, 3));
    run_steps(world, 5);
    CHECK(vehicle_state(world, car).gear == 3 && vehicle_state(world, car).brake == 0);
    desc.gear_count = DS_MAX_GEARS + 1;
    INVALID(ds_vehicle_configure(world, car, &desc), "gear_count");
    OK(ds_body_vehicle(world, chassis, &found));
    CHECK(found == car);
    OK(ds_world_remove_vehicle(world, car));
    OK(ds_body_vehicle(world, chassis, &found));
    CHECK(found == 0);
    OK(ds_world_free(world));
}

static void a_cart_is_driven_by_its_wheels_torques(void) {
    DsWorld *world = new_world();
    DsVehicleDesc desc;
    DsWheelDesc wheels[4];
    DsWheelState state;
    DsVehicle cart;
    size_t count;
    for (int i = 0; i < 4; i++) {
        OK(ds_wheel_desc_init(OUT(wheels[i])));
        wheels[i].position = V(i % 2 ? 0.8 : -0.8, -0.1, i / 2 ? 1.3 : -1.3);
        wheels[i].radius = 0.5f, wheels[i].inertia = 25;
    }
    OK(ds_vehicle_desc_init(OUT(desc)));
    desc.wheels = wheels, desc.wheel_count = 4;
    OK(ds_world_add_vehicle(world, add_chassis(world), &desc, &cart));
    for (uint32_t i = 0; i < 4; i++) OK(ds_vehicle_set_wheel_drive_torque(world, cart, i, 200));
    run_steps(world, 60);
    NEAR(vehicle_state(world, cart).speed, (4 * 200 / 0.5) / (1200 + 4 * 25 / 0.25), 0.02);
    for (uint32_t i = 0; i < 4; i++) OK(ds_vehicle_set_wheel_brake_torque(world, cart, i, 300));
    run_steps(world, 60);
    NEAR(vehicle_state(world, cart).speed, 0.5, 0.02);
    OK(ds_vehicle_set_wheel_steering(world, cart, 0, 0.3f));
    run_steps(world, 1);
    OK(ds_vehicle_wheels(world, cart, OUT(state), 1, &count));
    NEAR(state.steering, 0.3, 1e-6);
    OK(ds_world_free(world));
}

static void a_tank_turns_on_the_spot(void) {
    DsWorld *world = new_world();
    DsBody hull = add_chassis(world);
    DsVehicleDesc desc;
    DsWheelDesc wheels[6];
    DsVehicle tank;
    INVALID(ds_vehicle_desc_init_tank(OUT(desc), wheels, sizeof *wheels, V(1, 0, 1), 0.35f, 259), "each_side");
    OK(ds_vehicle_desc_init_tank(OUT(desc), wheels, sizeof *wheels, V(1.2, -0.25, 1), 0.35f, 3));
    OK(ds_world_add_vehicle(world, hull, &desc, &tank));
    OK(ds_vehicle_set_steer(world, tank, 1));
    run_steps(world, 60);
    DsBodyState state = state_of(world, hull);
    CHECK(state.angular_velocity.y > 0.3f && state.angular_velocity.y <= desc.turn_rate);
    NEAR(hypot(state.pose.position.x, state.pose.position.z), 0, 0.1);
    OK(ds_world_free(world));
}

static void a_vehicle_is_listed_and_its_settings_can_be_read_back(void) {
    DsWorld *world = new_world();
    DsVehicleDesc given, read;
    DsWheelDesc given_wheels[4], wheels[4];
    DsVehicle vehicle, listed;
    size_t count;
    OK(ds_vehicle_desc_init_car(OUT(given), given_wheels, sizeof *given_wheels, V(0.8, -0.4, 1.3), 0.35f));
    given.final_drive = 4.5f, given_wheels[2].friction = 0.25f;
    OK(ds_world_add_vehicle(world, add_ball(world, 1000, 0, 1, 0), &given, &vehicle));
    OK(ds_world_vehicles(world, &listed, 1, &count));
    CHECK(count == 1 && listed == vehicle);
    OK(ds_vehicle_wheel_descs(world, vehicle, LIST(wheels), &count));
    CHECK(count == 4 && memcmp(wheels, given_wheels, sizeof wheels) == 0);
    OK(ds_vehicle_desc(world, vehicle, OUT(read)));
    FAILS(ds_vehicle_configure(world, vehicle, &read), DS_ERROR_NULL, "wheels");
    read.wheels = given_wheels;
    CHECK(memcmp(&read, &given, sizeof read) == 0);

    /* A program that is too old to know a field leaves it as it is. */
    OK(ds_vehicle_desc(world, vehicle, &read, offsetof(DsVehicleDesc, left_track)));
    read.wheels = wheels;
    OK(ds_vehicle_configure(world, vehicle, &read));
    read.final_drive = 0;
    OK(ds_vehicle_desc(world, vehicle, OUT(read)));
    CHECK(read.final_drive == 4.5f);
    OK(ds_world_free(world));
}

static void more_gears_than_the_descriptor_holds_are_not_cut_short(void) {
    char text[512] = "{\"bodies\": [{\"shape\": {\"type\": \"sphere\", \"radius\": 1}}], \"vehicles\": [{\"body\": 0,"
                     "\"wheels\": [{\"position\": [0, -1, 0], \"radius\": 0.3}],"
                     "\"drivetrain\": {\"differentials\": [{\"wheels\": [0, 0]}], \"gearbox\": {\"ratios\": [";
    DsWorld *world;
    DsVehicle vehicle;
    DsVehicleDesc desc;
    size_t count;
    for (int ratio = DS_MAX_GEARS + 1; ratio > 1; ratio--) sprintf(text + strlen(text), "%d, ", ratio);
    strcat(text, "1]}}}]}");
    OK(ds_world_from_json(text, strlen(text), &world));
    OK(ds_world_vehicles(world, &vehicle, 1, &count));
    INVALID(ds_vehicle_desc(world, vehicle, OUT(desc)), "gear_count: must be at most 24, not 25");
    OK(ds_world_free(world));
}

void test_vehicles(void) {
    RUN(a_car_bears_its_weight_drives_steers_and_stops);
    RUN(a_cart_is_driven_by_its_wheels_torques);
    RUN(a_tank_turns_on_the_spot);
    RUN(a_vehicle_is_listed_and_its_settings_can_be_read_back);
    RUN(more_gears_than_the_descriptor_holds_are_not_cut_short);
}
