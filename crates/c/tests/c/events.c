#include "check.h"

static void a_falling_ball_reports_its_story(void) {
    DsWorld *world = new_world();
    DsBodyDesc zone = body_at(DS_BODY_STATIC, 0, 1.5, 0);
    DsEvent events[8];
    DsSensorOverlap overlap;
    char story[16] = "";
    size_t count, inside = 0;
    zone.sensor = 1, zone.user_data = 7;
    DsBody floor = add_floor(world), sensor = add(world, zone, box(1, 0.2, 1)), body = add_ball(world, 2, 0, 2.5, 0);
    OK(ds_body_set_minimum_hit_speed(world, body, 1));
    for (uint64_t step = 1; step <= 100; step++) {
        if (step == 100) OK(ds_body_teleport(world, body, P(0, 9, 0), UPRIGHT));
        run_steps(world, 1);
        OK(ds_body_events(world, body, LIST(events), &count));
        for (DsEvent *event = events; event < events + count; event++) {
            CHECK(event->step == step && strlen(story) < 15);
            story[strlen(story)] = (char)('0' + event->kind);
            if (event->kind == DS_EVENT_SENSOR_ENTER) CHECK(event->first.user_data == 7 && event->second.body == body);
            if (event->kind == DS_EVENT_SLEEP) CHECK(event->first.body == body && event->second.body == 0);
            if (event->kind != DS_EVENT_HIT) continue;
            CHECK(event->first.body == body && event->second.collider == collider_of(world, floor));
            NEAR(event->approach_speed, sqrt(2 * G * 2), 0.07);
            NEAR(event->impulse, 2 * sqrt(2 * G * 2), 0.15);
            NEAR(event->normal.y, -1, 1e-4);
            NEAR(event->point.y, 0, 0.06);
        }
        OK(ds_world_sensor_overlaps(world, OUT(overlap), 1, &count));
        if (count) CHECK(overlap.sensor.body == sensor && overlap.other.body == body);
        inside += count;
    }
    CHECK(strcmp(story, "4513672") == 0); /* enter, exit, begin, hit, sleep, wake and end */
    NEAR(inside * DT, sqrt(2 * 1.6 / G) - sqrt(2 * 0.4 / G), 2 * DT);
    OK(ds_world_free(world));
}

static void contacts_carry_the_weight_above_them(void) {
    DsWorld *world = new_world();
    DsContact contacts[4];
    size_t count;
    DsBody floor = add_floor(world);
    add(world, body_at(DS_BODY_DYNAMIC, 0, 0.5, 0), box(1, 1, 1));
    add_ball(world, 500, 0, 1.5, 0);
    run_steps(world, 25);
    OK(ds_world_contacts(world, LIST(contacts), &count));
    CHECK(count == 2);
    OK(ds_body_contacts(world, floor, LIST(contacts), &count));
    CHECK(count == 1 && contacts[0].first.body == floor && contacts[0].point_count == 4);
    NEAR(contacts[0].force.y, 1500 * G, 50);
    NEAR(contacts[0].normal.y, 1, 1e-4);
    NEAR(fabs(contacts[0].points[3].x), 0.5, 0.01);
    NEAR(contacts[0].separations[3], 0, 0.005);
    OK(ds_world_free(world));
}

typedef struct {
    DsWorld *world;
    DsBody floor, ghost, parcel, bouncer;
} Belt;

static void edit_contact(void *context, DsContactEdit *contact) {
    Belt *belt = context;
    DsContactEditState state;
    DsPose pose;
    OK(ds_contact_edit_state(contact, OUT(state)));
    CHECK(state.first.body == belt->floor && state.normal.y > 0.99f && state.friction == 0.5f);
    FAILS(ds_body_pose(belt->world, belt->ghost, &pose), DS_ERROR_BUSY, "callback");
    FAILS(ds_world_remove_body(belt->world, belt->ghost), DS_ERROR_BUSY, "callback");
    FAILS(ds_world_free(belt->world), DS_ERROR_BUSY, "callback");
    INVALID(ds_contact_edit_set_friction(contact, NAN), "friction");
    if (state.second.body == belt->ghost) OK(ds_contact_edit_disable(contact));
    if (state.second.body == belt->bouncer) OK(ds_contact_edit_set_restitution(contact, 1));
    if (state.second.body == belt->parcel) {
        OK(ds_contact_edit_set_friction(contact, 0.2f));
        OK(ds_contact_edit_set_surface_velocity(contact, V(0, 0, 5)));
    }
}

static void the_hook_changes_contacts_and_cannot_enter_the_world(void) {
    DsWorld *world = new_world();
    Belt belt = {world, add_floor(world), add_ball(world, 1, 0, 0.5, 0), 0, add_ball(world, 1, 6, 1, 0)};
    DsStepCallbacks callbacks;
    belt.parcel = add(world, body_at(DS_BODY_DYNAMIC, 3, 0.1, 0), box(1, 0.2, 1));
    OK(ds_body_set_contact_hook(world, belt.floor, 1));
    OK(ds_step_callbacks_init(OUT(callbacks)));
    callbacks.context = &belt, callbacks.contact_hook = edit_contact;
    for (int i = 0; i < 38; i++) OK(ds_world_step_with(world, &callbacks));
    NEAR(state_of(world, belt.ghost).velocity.y, -G * 38 * DT, 0.01);
    NEAR(state_of(world, belt.parcel).velocity.z, 0.2 * G * 38 * DT, 0.05);
    NEAR(position_of(world, belt.bouncer).y, 1, 0.05);
    OK(ds_world_free(world));
}

void test_events(void) {
    RUN(a_falling_ball_reports_its_story);
    RUN(contacts_carry_the_weight_above_them);
    RUN(the_hook_changes_contacts_and_cannot_enter_the_world);
}
