/* A game loop: a character runs along a track, jumps its hurdles and collects its coins. */
#include "check.h"

enum { SCENERY, COIN, HERO };

static void add_block(DsWorld *world, DsVec3 size, DsPosition position, uint64_t role) {
    DsShape *shape;
    DsBodyDesc desc;
    check(ds_shape_box(size, &shape));
    check(ds_body_desc_init(&desc, sizeof desc));
    desc.kind = DS_BODY_STATIC;
    desc.shape = shape;
    desc.position = position;
    desc.sensor = role == COIN;
    desc.user_data = role;
    check(ds_world_add_body(world, &desc, NULL));
    ds_shape_free(shape);
}

static DsCharacter add_hero(DsWorld *world) {
    DsShape *capsule;
    DsCharacterDesc desc;
    DsCharacter hero;
    check(ds_shape_capsule(0.3f, 1.2f, &capsule));
    check(ds_character_desc_init(&desc, sizeof desc));
    desc.shape = capsule;
    desc.position.y = 0.91;
    desc.user_data = HERO;
    check(ds_world_add_character(world, &desc, &hero));
    ds_shape_free(capsule);
    return hero;
}

/* Stands in for the player: runs along X, and jumps when a ray at the knee meets something. */
static void control(DsWorld *world, DsCharacter hero) {
    DsCharacterState state;
    DsQueryFilter filter;
    DsHit hit;
    check(ds_character_state(world, hero, &state, sizeof state));
    check(ds_query_filter_init(&filter, sizeof filter));
    filter.excluded = &state.body;
    filter.excluded_count = 1;
    DsPosition knee = {state.position.x, state.position.y - 0.5, state.position.z};
    check(ds_world_cast_ray(world, knee, (DsVec3){1, 0, 0}, 1.8f, &filter, &hit, sizeof hit));
    if (hit.body) check(ds_character_jump(world, hero, 5, NULL));
    check(ds_character_set_wish_velocity(world, hero, (DsVec3){4, 0, 0}));
}

/* Removes the coins that were touched, and returns their number. */
static int collect_coins(DsWorld *world) {
    size_t count;
    int coins = 0;
    check(ds_world_events(world, NULL, sizeof(DsEvent), 0, &count));
    DsEvent *events = malloc(count * sizeof *events);
    check(ds_world_events(world, events, sizeof *events, count, &count));
    for (DsEvent *event = events; count--; event++) {
        if (event->kind == DS_EVENT_SENSOR_ENTER && event->first.user_data == COIN && event->second.user_data == HERO) {
            check(ds_world_remove_body(world, event->first.body));
            coins++;
        }
    }
    free(events);
    return coins;
}

int main(void) {
    DsWorld *world;
    check(ds_world_new(NULL, &world));
    add_block(world, (DsVec3){100, 1, 4}, (DsPosition){0, -0.5, 0}, SCENERY);
    for (int i = 0; i < 3; i++) {
        add_block(world, (DsVec3){0.2f, 0.6f, 4}, (DsPosition){4 + 8 * i, 0.3, 0}, SCENERY);
        add_block(world, (DsVec3){0.4f, 0.4f, 0.4f}, (DsPosition){8 + 8 * i, 1, 0}, COIN);
    }
    DsCharacter hero = add_hero(world);

    int coins = 0;
    DsPosition drawn_at = {0, 0, 0};
    for (int frame = 0; frame < 7 * 144; frame++) {
        control(world, hero);
        check(ds_world_update(world, 1.0f / 144));
        coins += collect_coins(world);

        /* A renderer would move the mesh of each of these bodies. Only the hero moves here. */
        DsMovedBody moved;
        size_t count;
        check(ds_world_moved(world, &moved, sizeof moved, 1, &count));
        if (count) drawn_at = moved.pose.position;
    }
    printf("The hero ran %.0f m and has %d coins.\n", drawn_at.x, coins);
    ds_world_free(world);
    return 0;
}
