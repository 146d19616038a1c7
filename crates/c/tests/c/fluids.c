#include "check.h"

static void a_raft_displaces_its_weight(void) {
    DsWorld *world = new_world();
    DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, 0, 3.1, 0);
    DsWaterDesc sea;
    DsWater water, listed;
    float volume;
    size_t count;
    OK(ds_water_desc_init(OUT(sea)));
    sea.level = 3, sea.density = 1200;
    OK(ds_world_add_water(world, &sea, &water));
    desc.density = 300;
    DsBody raft = add(world, desc, box(3, 0.5, 3));
    run_steps(world, 150);
    OK(ds_water_submerged_volume(world, water, raft, &volume));
    NEAR(volume, 4.5 / 4, 0.03);
    NEAR(position_of(world, raft).y, 3.125, 0.005);
    OK(ds_world_waters(world, &listed, 1, &count));
    CHECK(count == 1 && listed == water);
    OK(ds_world_remove_water(world, water));
    run_steps(world, 6);
    NEAR(state_of(world, raft).velocity.y, -G / 10, 0.03);
    OK(ds_world_free(world));
}

static void a_wave_travels_at_the_speed_of_deep_water(void) {
    DsWorld *world = new_world();
    DsWaterDesc sea;
    DsWave wave;
    DsWater water;
    DsVec3 velocity;
    float depth;
    OK(ds_water_desc_init(OUT(sea)));
    sea.current = V(0, 0, 2);
    OK(ds_world_add_water(world, &sea, &water));
    OK(ds_water_velocity_at(world, water, P(0, -1, 0), &velocity));
    CHECK(velocity.z == 2);
    run_steps(world, 30);
    OK(ds_wave_init(OUT(wave)));
    wave.amplitude = 0.4f, wave.length = 20;
    sea.current = V(0, 0, 0), sea.waves = &wave, sea.wave_count = 1;
    OK(ds_water_configure(world, water, &sea)); /* which keeps the water's time */
    OK(ds_water_depth_at(world, water, P(0, -1, 0), &depth));
    NEAR(depth, 1 + 0.4 * cos(sqrt(G * 2 * PI / 20) * 0.5), 1e-3);
    sea.region.minimum.x = NAN;
    INVALID(ds_water_configure(world, water, &sea), "region");
    OK(ds_world_free(world));
}

static void wind_drags_a_plate_by_the_square_of_its_speed(void) {
    DsWorld *world = weightless_world();
    DsBody plate = add(world, body_at(DS_BODY_DYNAMIC, 0, 0, 0), box(0.01, 2, 2));
    DsWindDesc desc;
    DsWind wind, listed;
    size_t count;
    const double gain = 0.5 * 1.225 * 100 * 4 / 40 * DT; /* in a step, at 10 m/s */
    OK(ds_wind_desc_init(OUT(desc)));
    desc.velocity = V(10, 0, 0);
    OK(ds_world_add_wind(world, &desc, &wind));
    run_steps(world, 1);
    NEAR(state_of(world, plate).velocity.x / gain, 1, 0.05);
    desc.velocity = V(-20, 0, 0);
    OK(ds_wind_configure(world, wind, &desc));
    run_steps(world, 1);
    NEAR(state_of(world, plate).velocity.x / gain, 1 - 4, 0.2);
    OK(ds_world_winds(world, &listed, 1, &count));
    CHECK(count == 1 && listed == wind);
    OK(ds_world_remove_wind(world, wind));
    FAILS(ds_wind_configure(world, wind, &desc), DS_ERROR_STALE, "removed");
    OK(ds_world_free(world));
}

static void a_blast_pushes_by_the_area_that_faces_it(void) {
    DsWorld *world = weightless_world();
    DsBody door = add(world, body_at(DS_BODY_DYNAMIC, 108, 0, 0), box(0.02, 1, 0.5));
    DsExplosion blast;
    DsPushedBody pushed[2];
    size_t count;
    add_ball(world, 10, 100, 0, 25);
    OK(ds_explosion_init(OUT(blast)));
    blast.center = P(100, 0, 0), blast.radius = 10, blast.impulse_per_area = 100;
    OK(ds_world_explode(world, &blast, LIST(pushed), &count));
    CHECK(count == 1 && pushed[0].body == door);
    NEAR(pushed[0].impulse.x, 100 * 0.5, 0.5);
    NEAR(state_of(world, door).velocity.x, pushed[0].impulse.x / 10, 1e-4);
    OK(ds_world_free(world));
}

static void one_setting_of_water_or_wind_can_be_changed_alone(void) {
    DsWorld *world = new_world();
    DsWaterDesc sea;
    DsWindDesc air;
    DsWave wave, waves[2];
    DsWater water;
    DsWind wind;
    size_t count;
    float before, after;
    OK(ds_wave_init(OUT(wave)));
    OK(ds_water_desc_init(OUT(sea)));
    wave.amplitude = 0.5f, sea.waves = &wave, sea.wave_count = 1, sea.density = 1025;
    OK(ds_world_add_water(world, &sea, &water));
    OK(ds_wind_desc_init(OUT(air)));
    air.velocity = V(3, 0, 0), air.drag = 2;
    OK(ds_world_add_wind(world, &air, &wind));
    run_steps(world, 20);

    OK(ds_water_depth_at(world, water, P(1, -5, 0), &before));
    OK(ds_water_desc(world, water, OUT(sea)));
    CHECK(sea.density == 1025 && sea.wave_count == 1);
    sea.level += 2;
    FAILS(ds_water_configure(world, water, &sea), DS_ERROR_NULL, "waves"); /* they are not lost in silence */
    OK(ds_water_waves(world, water, LIST(waves), &count));
    CHECK(count == 1 && waves[0].amplitude == 0.5f);
    sea.waves = waves;
    OK(ds_water_configure(world, water, &sea));
    OK(ds_water_depth_at(world, water, P(1, -5, 0), &after));
    NEAR(after - before, 2, 1e-5);

    /* A program that is too old to know a field leaves it as it is. */
    OK(ds_wind_desc(world, wind, &air, offsetof(DsWindDesc, drag)));
    air.velocity.y = 4;
    OK(ds_wind_configure(world, wind, &air));
    air.drag = 0;
    OK(ds_wind_desc(world, wind, OUT(air)));
    CHECK(air.velocity.x == 3 && air.velocity.y == 4 && air.drag == 2);
    OK(ds_water_desc(world, water, &sea, offsetof(DsWaterDesc, density)));
    sea.waves = waves;
    OK(ds_water_configure(world, water, &sea));
    sea.density = 0;
    OK(ds_water_desc(world, water, OUT(sea)));
    CHECK(sea.density == 1025 && sea.level == 2);
    OK(ds_world_free(world));
}

void test_fluids(void) {
    RUN(a_raft_displaces_its_weight);
    RUN(a_wave_travels_at_the_speed_of_deep_water);
    RUN(wind_drags_a_plate_by_the_square_of_its_speed);
    RUN(a_blast_pushes_by_the_area_that_faces_it);
    RUN(one_setting_of_water_or_wind_can_be_changed_alone);
}
