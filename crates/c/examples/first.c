/* Drops a ball on a floor. */
#include <drystone.h>
#include <stdio.h>
#include <stdlib.h>

static void check(DsStatus status) {
    if (status == DS_OK) return;
    fprintf(stderr, "%s\n", ds_last_error());
    exit(1);
}

int main(void) {
    DsWorld *world;
    DsShape *slab, *sphere;
    check(ds_world_new(NULL, &world));
    check(ds_shape_box((DsVec3){40, 1, 40}, &slab));
    check(ds_shape_sphere(0.5f, &sphere));

    DsBodyDesc desc;
    check(ds_body_desc_init(&desc, sizeof desc));
    desc.kind = DS_BODY_STATIC;
    desc.shape = slab;
    desc.position.y = -0.5;
    check(ds_world_add_body(world, &desc, NULL));

    DsBody ball;
    desc.kind = DS_BODY_DYNAMIC;
    desc.shape = sphere;
    desc.position.y = 5;
    check(ds_world_add_body(world, &desc, &ball));

    for (int step = 0; step < 120; step++) check(ds_world_step(world));

    DsPose pose;
    check(ds_body_pose(world, ball, &pose));
    printf("The ball rests at a height of %.2f m.\n", pose.position.y);

    ds_shape_free(slab);
    ds_shape_free(sphere);
    ds_world_free(world);
    return 0;
}
