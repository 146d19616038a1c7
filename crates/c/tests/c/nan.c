/* Puts a NaN into each number of each descriptor in turn. In an enum or a flag, those bits are a bad value too. */
#include "check.h"

static DsWorld *world;

/* Spoils each four bytes of `desc` from one field to another, which `call` must then refuse. */
#define SPOIL(desc, first, last, call)                                                                   \
    for (char *at = (char *)&(desc).first; at < (char *)(&(desc).last + 1); at += sizeof(float)) {       \
        const float spoilt = NAN;                                                                        \
        uint64_t before = hash_of(world);                                                                \
        char kept[sizeof spoilt];                                                                        \
        memcpy(kept, at, sizeof kept);                                                                   \
        memcpy(at, &spoilt, sizeof spoilt);                                                              \
        INVALID(call, "");                                                                               \
        memcpy(at, kept, sizeof kept);                                                                   \
        CHECK(hash_of(world) == before);                                                                 \
    }

#define SPOIL_DOUBLE(field, call)  \
    {                              \
        const double kept = field; \
        field = NAN;               \
        INVALID(call, "");         \
        field = kept;              \
    }

static void bodies_colliders_and_characters_refuse_nan(void) {
    DsShape *shape = ball(1);
    DsBodyDesc body = body_at(DS_BODY_DYNAMIC, 0, 0, 0);
    DsColliderDesc collider;
    DsCharacterDesc character;
    DsSettings settings;
    OK(ds_collider_desc_init(OUT(collider)));
    collider.shape = shape, collider.surface_velocity = V(0, 0, 0);
    body.colliders = &collider, body.collider_count = 1, body.center_of_mass = body.inertia = V(1, 1, 1);
    SPOIL_DOUBLE(body.position.y, ds_world_add_body(world, &body, NULL))
    SPOIL(body, rotation, angular_velocity, ds_world_add_body(world, &body, NULL))
    SPOIL(body, mass, dynamic_mesh_strategy, ds_world_add_body(world, &body, NULL))
    SPOIL(collider, position, has_user_data, ds_world_add_body(world, &body, NULL))
    OK(ds_world_add_body(world, &body, NULL));

    OK(ds_character_desc_init(OUT(character)));
    character.shape = shape;
    SPOIL_DOUBLE(character.position.y, ds_world_add_character(world, &character, NULL))
    SPOIL(character, heading, traction, ds_world_add_character(world, &character, NULL))
    OK(ds_world_add_character(world, &character, NULL));

    OK(ds_settings_init(OUT(settings)));
    SPOIL(settings, gravity, dynamic_mesh_strategy, ds_world_set_settings(world, &settings))
    OK(ds_world_set_settings(world, &settings));
    OK(ds_shape_free(shape));
}

static void joints_and_machines_refuse_nan(void) {
    DsJointDesc joint;
    DsLimit limit;
    DsDrive drive;
    DsRotationDrive muscle;
    OK(ds_joint_desc_init(OUT(joint)));
    OK(ds_limit_init(OUT(limit)));
    OK(ds_drive_init(OUT(drive)));
    OK(ds_rotation_drive_init(OUT(muscle)));
    joint.second.body = add_ball(world, 1, 0, 0, 0), joint.axis = V(0, 1, 0), joint.rotation_drive = &muscle;
    joint.limits = &limit, joint.limit_count = 1, joint.drives = &drive, joint.drive_count = 1;
    SPOIL_DOUBLE(joint.anchor.x, ds_world_add_joint(world, &joint, NULL))
    SPOIL(joint, axis, kind, ds_world_add_joint(world, &joint, NULL))
    SPOIL(joint, length, enabled, ds_world_add_joint(world, &joint, NULL))
    SPOIL(joint.second, rotation, space, ds_world_add_joint(world, &joint, NULL))
    joint.axis = V(DS_UNSET, DS_UNSET, DS_UNSET);
    SPOIL(joint.second, rotation, space, ds_world_add_joint(world, &joint, NULL))
    SPOIL(limit, axes, damping, ds_world_add_joint(world, &joint, NULL))
    SPOIL(drive, kind, maximum_force, ds_world_add_joint(world, &joint, NULL))
    SPOIL(muscle, mode, maximum_torque, ds_world_add_joint(world, &joint, NULL))
    OK(ds_world_add_joint(world, &joint, NULL));

    DsPulleyDesc pulley;
    OK(ds_pulley_desc_init(OUT(pulley)));
    pulley.first.body = joint.second.body, pulley.second.body = add_ball(world, 1, 2, 0, 0);
    pulley.over[0].y = pulley.over[1].y = 5;
    SPOIL_DOUBLE(pulley.length, ds_world_add_pulley(world, &pulley, NULL))
    SPOIL_DOUBLE(pulley.over[1].x, ds_world_add_pulley(world, &pulley, NULL))
    SPOIL(pulley, ratio, clearance, ds_world_add_pulley(world, &pulley, NULL))
    OK(ds_world_add_pulley(world, &pulley, NULL));

    DsVec3 points[] = {{0, 0, 0}, {5, 0, 0}};
    DsPathDesc path;
    DsPathMotor motor;
    DsPath rail;
    OK(ds_path_desc_init(OUT(path)));
    OK(ds_path_motor_init(OUT(motor)));
    path.second.body = joint.second.body, path.points = points, path.point_count = 2;
    SPOIL(points[1], x, z, ds_world_add_path(world, &path, NULL))
    SPOIL(path, closed, distance, ds_world_add_path(world, &path, NULL))
    OK(ds_world_add_path(world, &path, &rail));
    SPOIL(motor, position_target, maximum_force, ds_path_set_motor(world, rail, &motor))
    OK(ds_path_set_motor(world, rail, &motor));
}

static void vehicles_and_ragdolls_refuse_nan(void) {
    DsBody chassis = add_ball(world, 100, 0, 0, 0);
    DsVehicleDesc car;
    DsWheelDesc wheels[4];
    OK(ds_vehicle_desc_init_car(OUT(car), wheels, sizeof *wheels, V(1, 0, 1), 0.3f));
    SPOIL(wheels[2], position, handbrake_strength, ds_world_add_vehicle(world, chassis, &car, NULL))
    SPOIL(car, anti_lock_brakes, torque_curve[2], ds_world_add_vehicle(world, chassis, &car, NULL))
    SPOIL(car, gear_ratios[0], gear_ratios[5], ds_world_add_vehicle(world, chassis, &car, NULL))
    SPOIL(car, differentials[0], differentials[1], ds_world_add_vehicle(world, chassis, &car, NULL))
    SPOIL(car, anti_roll_bars[0], anti_roll_bars[1], ds_world_add_vehicle(world, chassis, &car, NULL))
    OK(ds_world_add_vehicle(world, chassis, &car, NULL));

    DsRagdollDesc ragdoll;
    DsBone bones[2];
    OK(ds_ragdoll_desc_init(OUT(ragdoll)));
    for (int i = 0; i < 2; i++) OK(ds_bone_init(OUT(bones[i])));
    bones[0].end = bones[1].position = bones[1].hinge_axis = V(1, 0, 0), bones[1].end = V(1, 1, 0), bones[1].parent = 0;
    ragdoll.bones = bones, ragdoll.bone_count = 2;
    SPOIL(bones[1], parent, maximum_torque, ds_world_add_ragdoll(world, &ragdoll, NULL))
    OK(ds_world_add_ragdoll(world, &ragdoll, NULL));
    ragdoll.bone_count = 0, ragdoll.humanoid_height = 2, ragdoll.mass = 80;
    SPOIL(ragdoll, rotation, joint_friction, ds_world_add_ragdoll(world, &ragdoll, NULL))
    OK(ds_world_add_ragdoll(world, &ragdoll, NULL));
}

static void fluids_and_drawing_refuse_nan(void) {
    DsWaterDesc water;
    DsWave wave;
    DsWindDesc wind;
    DsExplosion blast;
    DsDebugOptions options;
    size_t count;
    OK(ds_water_desc_init(OUT(water)));
    OK(ds_wave_init(OUT(wave)));
    water.waves = &wave, water.wave_count = 1;
    SPOIL_DOUBLE(water.level, ds_world_add_water(world, &water, NULL))
    SPOIL_DOUBLE(water.time, ds_world_add_water(world, &water, NULL))
    SPOIL(water, density, surface_damping, ds_world_add_water(world, &water, NULL))
    SPOIL(wave, amplitude, phase, ds_world_add_water(world, &water, NULL))
    OK(ds_world_add_water(world, &water, NULL));
    OK(ds_wind_desc_init(OUT(wind)));
    SPOIL(wind, velocity, drag, ds_world_add_wind(world, &wind, NULL))
    OK(ds_world_add_wind(world, &wind, NULL));
    OK(ds_explosion_init(OUT(blast)));
    SPOIL_DOUBLE(blast.center.z, ds_world_explode(world, &blast, NULL, 0, 0, &count))
    SPOIL(blast, radius, cover, ds_world_explode(world, &blast, NULL, 0, 0, &count))
    OK(ds_world_explode(world, &blast, NULL, 0, 0, &count));
    OK(ds_debug_options_init(OUT(options)));
    SPOIL_DOUBLE(options.origin.x, ds_world_debug_lines(world, &options, NULL, 0, &count))
    SPOIL(options, shapes, marker_size, ds_world_debug_lines(world, &options, NULL, 0, &count))
    OK(ds_world_debug_lines(world, &options, NULL, 0, &count));
}

void test_nan(void) {
    world = new_world();
    RUN(bodies_colliders_and_characters_refuse_nan);
    RUN(joints_and_machines_refuse_nan);
    RUN(vehicles_and_ragdolls_refuse_nan);
    RUN(fluids_and_drawing_refuse_nan);
    OK(ds_world_free(world));
}
