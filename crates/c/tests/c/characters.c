#include "check.h"

/* 1.8 m tall, so its middle is 0.91 m up, with its skin. */
static DsCharacter add_person(DsWorld *world) {
    DsCharacterDesc desc;
    DsShape *capsule;
    DsCharacter person;
    OK(ds_shape_capsule(0.3f, 1.2f, &capsule));
    OK(ds_character_desc_init(OUT(desc)));
    desc.shape = capsule, desc.position = P(0, 0.91, 0);
    OK(ds_world_add_character(world, &desc, &person));
    OK(ds_shape_free(capsule));
    run_steps(world, 1);
    return person;
}

static DsCharacterState character_state(const DsWorld *world, DsCharacter character) {
    DsCharacterState state;
    OK(ds_character_state(world, character, OUT(state)));
    return state;
}

static void a_character_walks_to_a_wall_and_jumps(void) {
    DsWorld *world = new_world();
    DsBody floor = add_floor(world), wall = add(world, body_at(DS_BODY_STATIC, 2.5, 2, 0), box(1, 4, 9));
    DsCharacter hero = add_person(world), found;
    DsCharacterContact contacts[4];
    DsBool jumped;
    size_t count;
    OK(ds_character_set_wish_velocity(world, hero, V(2, 0, 0)));
    run_steps(world, 30);
    DsCharacterState state = character_state(world, hero);
    NEAR(state.position.x, 1, 0.005);
    NEAR(state.velocity.x, 2, 0.005);
    CHECK(state.grounded && state.ground == floor && state.ground_normal.y > 0.99f && state.wish_velocity.x == 2);
    run_steps(world, 30);
    NEAR(character_state(world, hero).position.x, 2 - 0.31, 0.005);
    OK(ds_character_contacts(world, hero, LIST(contacts), &count));
    CHECK(count == 2);
    NEAR(contacts[contacts[0].body == wall ? 0 : 1].normal.x, -1, 1e-3);

    OK(ds_character_jump(world, hero, (float)(G / 2), &jumped));
    CHECK(jumped);
    run_steps(world, 30);
    NEAR(character_state(world, hero).position.y, 0.91 + G / 8, 0.01);
    OK(ds_character_jump(world, hero, 1, &jumped));
    CHECK(!jumped);
    OK(ds_character_launch(world, hero, V(0, 7, 0)));
    NEAR(character_state(world, hero).momentum.y, 7, 1e-5);
    OK(ds_body_character(world, state.body, &found));
    CHECK(found == hero);
    OK(ds_world_remove_character(world, hero));
    FAILS(ds_body_character(world, state.body, &found), DS_ERROR_STALE, "removed");
    OK(ds_world_free(world));
}

static void a_character_crouches_under_a_table(void) {
    DsWorld *world = new_world();
    DsShape *low = ball(0.3), *tall = box(0.6, 1.8, 0.6);
    DsBool changed;
    DsVec3 moved;
    add_floor(world);
    add(world, body_at(DS_BODY_STATIC, 3, 1.1, 0), box(2, 0.2, 2));
    DsCharacter hero = add_person(world);
    OK(ds_character_move_by(world, hero, V(3, 0, 0), &moved));
    NEAR(moved.x, 2 - 0.31, 0.005);
    OK(ds_character_set_shape(world, hero, low, &changed));
    CHECK(changed);
    OK(ds_character_teleport(world, hero, P(3, 0.31, 0)));
    OK(ds_character_set_shape(world, hero, tall, &changed));
    CHECK(!changed && character_state(world, hero).position.x == 3);
    OK(ds_shape_free(low));
    OK(ds_shape_free(tall));
    OK(ds_world_free(world));
}

static void a_character_is_tuned_and_toppled(void) {
    DsWorld *world = new_world();
    DsCharacterDesc desc, read;
    DsBool stands;
    add_floor(world);
    DsCharacter hero = add_person(world);
    OK(ds_character_set_heading(world, hero, 1));
    NEAR(state_of(world, character_state(world, hero).body).pose.rotation.y, sin(0.5), 1e-5);
    OK(ds_character_desc(world, hero, OUT(desc)));
    desc.skin = 0.02f, desc.step_height = 0.4f, desc.slope_limit = 0.5f, desc.snap_distance = 0.6f;
    desc.gravity_scale = 2, desc.mass = 90, desc.push_force = 100, desc.traction = 0.7f, desc.user_data = 3;
    OK(ds_character_configure(world, hero, &desc));
    OK(ds_character_desc(world, hero, OUT(read)));
    CHECK(memcmp(&read, &desc, sizeof read) == 0);
    OK(ds_character_topple(world, hero));
    CHECK(character_state(world, hero).toppled && state_of(world, character_state(world, hero).body).mass == 90);
    OK(ds_character_get_up(world, hero, &stands));
    CHECK(stands && !character_state(world, hero).toppled);

    OK(ds_character_teleport(world, hero, P(0, 9, 0)));
    OK(ds_character_set_up(world, hero, V(1, 0, 0)));
    run_steps(world, 6);
    NEAR(character_state(world, hero).momentum.x, -2 * G * 0.1, 0.01);
    OK(ds_world_free(world));
}

static void characters_are_listed(void) {
    DsWorld *world = new_world();
    DsShape *shape = ball(0.4);
    DsCharacterDesc desc;
    DsCharacter made[3], listed[3];
    size_t count;
    OK(ds_character_desc_init(OUT(desc)));
    desc.shape = shape;
    for (int i = 0; i < 3; i++) OK(ds_world_add_character(world, &desc, &made[i]));
    OK(ds_world_remove_character(world, made[1]));
    OK(ds_world_characters(world, listed, 3, &count));
    CHECK(count == 2 && listed[0] == made[0] && listed[1] == made[2]);
    OK(ds_shape_free(shape));
    OK(ds_world_free(world));
}

void test_characters(void) {
    RUN(a_character_walks_to_a_wall_and_jumps);
    RUN(a_character_crouches_under_a_table);
    RUN(a_character_is_tuned_and_toppled);
    RUN(characters_are_listed);
}
