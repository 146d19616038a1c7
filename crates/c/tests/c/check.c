#include "check.h"

int tests_passed;

void check(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    exit(1);
}

void check_status(DsStatus status, DsStatus wanted, const char *words, const char *text, const char *file, int line) {
    int holds = status == wanted && strstr(ds_last_error(), words);
    if (!holds) fprintf(stderr, "status %d, and the last error is \"%s\"\n", (int)status, ds_last_error());
    check(holds, text, file, line);
}

void check_near(double value, double wanted, double tolerance, const char *text, const char *file, int line) {
    int holds = fabs(value - wanted) <= tolerance;
    if (!holds) fprintf(stderr, "%.9g is not within %g of %.9g\n", value, tolerance, wanted);
    check(holds, text, file, line);
}

DsWorld *new_world(void) {
    DsWorld *world;
    OK(ds_world_new(NULL, &world));
    return world;
}

DsWorld *weightless_world(void) {
    DsWorld *world = new_world();
    OK(ds_world_set_gravity(world, V(0, 0, 0)));
    return world;
}

void run_steps(DsWorld *world, int count) {
    while (count--) OK(ds_world_step(world));
}

uint64_t hash_of(const DsWorld *world) {
    uint64_t hash;
    OK(ds_world_state_hash(world, &hash));
    return hash;
}

DsQuat turn_about(DsVec3 unit_axis, double angle) {
    float sine = (float)sin(angle / 2);
    return (DsQuat){unit_axis.x * sine, unit_axis.y * sine, unit_axis.z * sine, (float)cos(angle / 2)};
}

DsShape *box(double x, double y, double z) {
    DsShape *shape;
    OK(ds_shape_box(V(x, y, z), &shape));
    return shape;
}

DsShape *ball(double radius) {
    DsShape *shape;
    OK(ds_shape_sphere((float)radius, &shape));
    return shape;
}

DsBodyDesc body_at(DsBodyKind kind, double x, double y, double z) {
    DsBodyDesc desc;
    OK(ds_body_desc_init(OUT(desc)));
    desc.kind = kind;
    desc.position = P(x, y, z);
    return desc;
}

DsBody add(DsWorld *world, DsBodyDesc desc, DsShape *shape) {
    DsBody body;
    desc.shape = shape;
    OK(ds_world_add_body(world, &desc, &body));
    OK(ds_shape_free(shape));
    return body;
}

DsBody add_floor(DsWorld *world) {
    DsShape *plane;
    OK(ds_shape_plane(&plane));
    return add(world, body_at(DS_BODY_STATIC, 0, 0, 0), plane);
}

DsBody add_ball(DsWorld *world, double mass, double x, double y, double z) {
    DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, x, y, z);
    desc.mass = (float)mass;
    return add(world, desc, ball(0.5));
}

DsBodyState state_of(const DsWorld *world, DsBody body) {
    DsBodyState state;
    OK(ds_body_state(world, body, OUT(state)));
    return state;
}

DsPosition position_of(const DsWorld *world, DsBody body) {
    DsPose pose;
    OK(ds_body_pose(world, body, &pose));
    return pose.position;
}

DsCollider collider_of(const DsWorld *world, DsBody body) {
    DsCollider collider = 0;
    size_t count;
    OK(ds_body_colliders(world, body, &collider, 1, &count));
    return collider;
}

DsHit look_down(const DsWorld *world, double x, double z) {
    DsHit hit;
    OK(ds_world_cast_ray(world, P(x, 100, z), V(0, -1, 0), INFINITY, NULL, OUT(hit)));
    return hit;
}
