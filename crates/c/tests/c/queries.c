#include "check.h"

/* Unit balls at x = 5, 10 and 15, in the layers 1, 2 and 4 and with those as user data, and a sensor at x = 20. */
static DsWorld *row_of_balls(DsBody balls[4]) {
    DsWorld *world = new_world();
    for (int i = 0; i < 4; i++) {
        DsBodyDesc desc = body_at(DS_BODY_STATIC, 5 + 5 * i, 0, 0);
        desc.filter.layers = desc.user_data = 1u << i;
        desc.sensor = i == 3;
        balls[i] = add(world, desc, ball(1));
    }
    return world;
}

static void casts_meet_balls_where_geometry_says(void) {
    DsBody balls[4];
    DsWorld *world = row_of_balls(balls);
    DsShape *probe = box(4, 1, 1);
    DsHit hit, hits[2];
    size_t count;
    OK(ds_world_cast_ray(world, P(0, 0.6, 0), V(9, 0, 0), 100, NULL, OUT(hit)));
    CHECK(hit.body == balls[0] && hit.collider == collider_of(world, balls[0]) && !hit.inside);
    NEAR(hit.distance, 4.2, 1e-4);
    NEAR(hit.normal.x, -0.8, 1e-4);
    NEAR(hit.point.y, 0.6, 1e-4);
    OK(ds_world_cast_ray(world, P(0, 0.6, 0), V(1, 0, 0), 4, NULL, OUT(hit)));
    CHECK(hit.body == 0 && hit.distance == 0);
    OK(ds_world_cast_ray_all(world, P(0, 0, 0), V(1, 0, 0), INFINITY, NULL, LIST(hits), &count));
    CHECK(count == 3 && hits[1].body == balls[1]);
    NEAR(hits[1].distance, 9, 1e-4);
    OK(ds_world_cast_shape(world, probe, P(0, 0, 0), turn_about(V(0, 0, 1), PI / 2), V(1, 0, 0), 9, NULL, OUT(hit)));
    NEAR(hit.distance, 3.5, 0.002);
    OK(ds_world_closest_point(world, P(10, 3, 4), 9, NULL, OUT(hit)));
    CHECK(hit.body == balls[1]);
    NEAR(hit.distance, 4, 1e-4);
    OK(ds_world_closest_point(world, P(10, 0.25, 0), 9, NULL, OUT(hit)));
    CHECK(hit.inside);
    NEAR(hit.depth, 0.75, 1e-4);

    INVALID(ds_world_cast_ray(world, P(NAN, 0, 0), V(1, 0, 0), 1, NULL, OUT(hit)), "origin");
    INVALID(ds_world_cast_ray(world, P(0, 0, 0), V(0, 0, 0), 1, NULL, OUT(hit)), "direction");
    INVALID(ds_world_cast_ray(world, P(0, 0, 0), V(1, 0, 0), NAN, NULL, OUT(hit)), "maximum_distance");
    const DsQuat zero = {0, 0, 0, 0};
    INVALID(ds_world_cast_shape(world, probe, P(0, 0, 0), zero, V(1, 0, 0), 1, NULL, OUT(hit)), "rotation");
    OK(ds_shape_free(probe));
    OK(ds_world_free(world));
}

static void overlaps_go_by_the_true_shapes(void) {
    DsBody balls[4];
    DsWorld *world = row_of_balls(balls);
    DsShape *probe = ball(2);
    DsOverlap found[4];
    size_t count;
    OK(ds_world_overlap_shape(world, probe, P(7.5, 1.6, 0), UPRIGHT, NULL, LIST(found), &count));
    CHECK(count == 2);
    OK(ds_world_overlap_shape(world, probe, P(7.5, 1.7, 0), UPRIGHT, NULL, LIST(found), &count));
    CHECK(count == 0); /* they part at a height of 1.66 */
    OK(ds_world_overlap_box(world, P(12, -1, -1), P(INFINITY, 1, 1), NULL, LIST(found), &count));
    CHECK(count == 1 && found[0].body == balls[2]);
    OK(ds_world_overlap_point(world, P(5.7, 0.7, 0), NULL, LIST(found), &count));
    CHECK(count == 1 && found[0].collider == collider_of(world, balls[0]));
    OK(ds_world_overlap_point(world, P(5.8, 0.8, 0), NULL, LIST(found), &count));
    CHECK(count == 0);
    INVALID(ds_world_overlap_box(world, P(1, 0, 0), P(0, 1, 1), NULL, LIST(found), &count), "corner");
    OK(ds_shape_free(probe));
    OK(ds_world_free(world));
}

static uint32_t only_the_third(void *context, DsBody body, DsCollider collider, uint64_t user_data) {
    CHECK(collider_of(context, body) == collider);
    FAILS(ds_world_remove_body(context, body), DS_ERROR_BUSY, "callback");
    FAILS(ds_world_free(context), DS_ERROR_BUSY, "callback");
    return (uint32_t)(user_data & 4);
}

static DsBody first_seen(const DsWorld *world, const DsQueryFilter *filter) {
    DsHit hit;
    OK(ds_world_cast_ray(world, P(0, 0, 0), V(1, 0, 0), INFINITY, filter, OUT(hit)));
    return hit.body;
}

static void filters_hide_colliders(void) {
    DsBody balls[4];
    DsWorld *world = row_of_balls(balls);
    DsQueryFilter all, filter;
    OK(ds_query_filter_init(OUT(all)));
    filter = all, filter.ignores = 1;
    CHECK(first_seen(world, &filter) == balls[1]);
    filter = all, filter.collides_with = 8;
    CHECK(first_seen(world, &filter) == 0);
    filter.sensors = 1;
    CHECK(first_seen(world, &filter) == balls[3]);
    filter = all, filter.excluded = balls, filter.excluded_count = 2;
    CHECK(first_seen(world, &filter) == balls[2]);
    filter = all, filter.accepts = only_the_third, filter.context = world;
    CHECK(first_seen(world, &filter) == balls[2]);
    OK(ds_world_free(world));
}

static void hits_and_overlaps_carry_user_data(void) {
    DsWorld *world = new_world();
    DsBodyDesc desc = body_at(DS_BODY_STATIC, 0, 0, 0);
    DsOverlap overlap;
    size_t count;
    desc.user_data = 7;
    DsBody body = add(world, desc, ball(1));
    CHECK(look_down(world, 0, 0).user_data == 7);
    OK(ds_collider_set_user_data(world, collider_of(world, body), 9));
    DsHit hit = look_down(world, 0, 0);
    CHECK(hit.user_data == 9 && hit.body_user_data == 7);
    OK(ds_world_overlap_point(world, P(0, 0, 0), NULL, OUT(overlap), 1, &count));
    CHECK(count == 1 && overlap.user_data == 9 && overlap.body_user_data == 7);
    OK(ds_world_free(world));
}

void test_queries(void) {
    RUN(casts_meet_balls_where_geometry_says);
    RUN(overlaps_go_by_the_true_shapes);
    RUN(filters_hide_colliders);
    RUN(hits_and_overlaps_carry_user_data);
}
