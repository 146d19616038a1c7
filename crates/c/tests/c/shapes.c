#include "check.h"

/* Frees the shape. */
static DsShapeInfo measure(DsShape *shape) {
    DsShapeInfo info;
    OK(ds_shape_info(shape, OUT(info)));
    OK(ds_shape_free(shape));
    return info;
}

static void primitives_have_their_volumes(void) {
    DsShape *shape, *source = box(1, 2, 3);
    DsVec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {0, 0, 3}};
    NEAR(measure(ball(2)).volume, 4 * PI * 8 / 3, 1e-3);
    OK(ds_shape_capsule(1, 3, &shape));
    NEAR(measure(shape).volume, PI * (3 + 4.0 / 3), 1e-3);
    OK(ds_shape_cylinder(2, 3, &shape));
    NEAR(measure(shape).volume, PI * 12, 1e-3);
    OK(ds_shape_cone(2, 3, &shape));
    NEAR(measure(shape).volume, PI * 4, 1e-3);
    OK(ds_shape_tapered_cylinder(1, 2, 3, &shape));
    DsShapeInfo info = measure(shape);
    NEAR(info.volume, PI * (1 + 2 + 4), 1e-3);
    CHECK(info.center_of_mass.y < 0);
    OK(ds_shape_tapered_capsule(1, 2, 4, &shape));
    info = measure(shape);
    NEAR(info.bounds.maximum.y, 3, 1e-5);
    NEAR(info.bounds.minimum.y, -4, 1e-5);
    OK(ds_shape_convex(corners, 4, &shape));
    NEAR(measure(shape).volume, 1, 1e-4);
    OK(ds_shape_scaled(source, V(2, 3, -4), &shape));
    NEAR(measure(shape).volume, 6 * 24, 1e-3);
    OK(ds_shape_offset_center_of_mass(source, V(0, -0.5, 0), &shape));
    NEAR(measure(shape).center_of_mass.y, -0.5, 1e-6);
    NEAR(measure(source).bounds.maximum.z, 1.5, 1e-6);
}

static void a_rounded_box_lacks_its_corners(void) {
    DsWorld *world = new_world();
    DsShape *sharp = box(2, 2, 2), *round = ball(1), *shape;
    INVALID(ds_shape_rounded(round, 0.1f, &shape), "sphere");
    OK(ds_shape_rounded(sharp, 0.5f, &shape));
    add(world, body_at(DS_BODY_STATIC, 0, 0, 0), shape);
    NEAR(look_down(world, 0.9, 0).point.y, 0.5 + 0.3, 1e-3); /* 0.3, 0.4 and 0.5 make a right triangle */
    OK(ds_shape_free(sharp));
    OK(ds_shape_free(round));
    OK(ds_world_free(world));
}

static void shapes_read_back_from_json_and_bytes(void) {
    const char json[] = "{\"type\": \"box\", \"size\": [1, 2, 3]}";
    char buffer[1000];
    DsShape *shape, *copy;
    size_t length;
    OK(ds_shape_from_json(json, strlen(json), &shape));
    OK(ds_shape_to_json(shape, buffer, sizeof buffer, &length));
    OK(ds_shape_from_json(buffer, length, &copy));
    NEAR(measure(copy).volume, 6, 1e-5);
    OK(ds_shape_to_bytes(shape, buffer + 1, sizeof buffer - 1, &length));
    OK(ds_shape_from_bytes(buffer + 1, length, &copy));
    NEAR(measure(copy).volume, 6, 1e-5);
    FAILS(ds_shape_from_bytes(buffer + 1, length - 1, &copy), DS_ERROR_FORMAT, "cook");

    /* The signed volumes under a closed surface's triangles sum to its volume, if they face outward. */
    DsVec3 v[36];
    double volume = 0;
    OK(ds_shape_triangles(shape, v, 36, &length));
    CHECK(length == 36);
    for (size_t i = 0; i < length; i += 3) {
        DsVec3 a = v[i], b = v[i + 1], c = v[i + 2];
        volume += (a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x)) / 6;
    }
    NEAR(volume, 6, 1e-5);
    OK(ds_shape_free(shape));
}

static void a_meshs_material_gives_its_bounce(void) {
    DsWorld *world = new_world();
    DsVec3 vertices[] = {{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {9, 0, -9}};
    uint32_t indices[] = {0, 1, 2, 0, 2, 3}, chosen[] = {DS_NO_INDEX, 0};
    DsMaterial rubber;
    DsMeshDesc mesh;
    DsShape *shape;
    OK(ds_material_init(OUT(rubber)));
    rubber.restitution = 0.5f;
    OK(ds_mesh_desc_init(OUT(mesh)));
    mesh = (DsMeshDesc){mesh.header, vertices, 4, indices, 2, &rubber, 1, chosen, 0, 0};
    OK(ds_shape_trimesh(&mesh, &shape));
    add(world, body_at(DS_BODY_STATIC, 0, 0, 0), shape);
    DsHit plain = look_down(world, -5, 5), bouncy = look_down(world, 5, -5);
    CHECK(plain.triangle == 0 && plain.material == DS_NO_INDEX && bouncy.triangle == 1 && bouncy.material == 0);

    OK(ds_world_set_gravity(world, V(0, 0, 0)));
    DsBody body = add_ball(world, 1, 5, 1, -5);
    OK(ds_body_set_velocity(world, body, V(0, -8, 0)));
    run_steps(world, 10);
    NEAR(state_of(world, body).velocity.y, 4, 0.05);
    chosen[1] = 256;
    INVALID(ds_shape_trimesh(&mesh, &shape), "material_indices");
    chosen[1] = 0;
    indices[5] = 4;
    INVALID(ds_shape_trimesh(&mesh, &shape), "indices");
    OK(ds_world_free(world));
}

static void decomposition_keeps_a_gap_that_a_hull_would_fill(void) {
    DsVec3 vertices[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {5, 0, 0}, {6, 0, 0}, {5, 1, 0}, {5, 0, 1}};
    uint32_t indices[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3, 4, 6, 5, 4, 5, 7, 4, 7, 6, 5, 6, 7};
    DsMeshDesc mesh;
    DsShape *shape;
    OK(ds_mesh_desc_init(OUT(mesh)));
    mesh.vertices = vertices, mesh.vertex_count = 8, mesh.indices = indices, mesh.triangle_count = 8;
    INVALID(ds_shape_decomposed(&mesh, DS_UNSET, 0, &shape), "maximum_hulls");
    OK(ds_shape_decomposed(&mesh, DS_UNSET, 8, &shape));
    NEAR(measure(shape).volume, 2.0 / 6, 0.01);
}

static void terrain_is_edited_in_place(void) {
    DsWorld *world = new_world();
    float heights[] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3}, plateau[] = {8, 8, 8, 8};
    uint32_t hole = 5, chosen[6] = {0};
    DsMaterial materials[2];
    DsHeightfieldDesc field;
    DsShape *shape;
    for (int i = 0; i < 2; i++) OK(ds_material_init(OUT(materials[i])));
    OK(ds_heightfield_desc_init(OUT(field)));
    field.heights = heights, field.columns = 4, field.rows = 3, field.scale = V(2, 0.5, 4);
    field.holes = &hole, field.hole_count = 1, field.materials = materials, field.material_count = 2;
    field.material_indices = chosen;
    OK(ds_shape_heightfield(&field, &shape));
    DsCollider land = collider_of(world, add(world, body_at(DS_BODY_STATIC, 0, 0, 0), shape));
    NEAR(look_down(world, 0, -1).point.y, 0.75, 1e-4);
    CHECK(look_down(world, 2, 2).body == 0);
    OK(ds_collider_set_hole(world, land, 2, 1, 0));
    NEAR(look_down(world, 2, 2).point.y, 1.25, 1e-4);
    OK(ds_collider_set_heights(world, land, 1, 0, 2, 2, plateau));
    OK(ds_collider_set_material_index(world, land, 1, 0, 1));
    NEAR(look_down(world, 0, -1).point.y, 4, 1e-4);
    CHECK(look_down(world, 0, -1).material == 1);
    INVALID(ds_collider_set_heights(world, land, 0, 0, UINT32_MAX, UINT32_MAX, plateau), "too large");
    field.rows = 0;
    INVALID(ds_shape_heightfield(&field, &shape), "sampleCount");
    OK(ds_world_free(world));
}

static void compounds_are_edited_and_broken(void) {
    DsWorld *world = weightless_world();
    DsShape *cube = box(1, 1, 1), *shape;
    DsSubShapeDesc children[2];
    DsBody piece;
    uint32_t index;
    size_t count;
    for (uint32_t i = 0; i < 2; i++) {
        OK(ds_sub_shape_desc_init(OUT(children[i])));
        children[i].shape = cube, children[i].position.x = 2.0f * i, children[i].user_data = 10 + i;
    }
    OK(ds_shape_static_compound(children, 2, &shape));
    NEAR(measure(shape).center_of_mass.x, 1, 1e-5);
    OK(ds_shape_mutable_compound(children, 2, &shape));
    DsBody raft = add(world, body_at(DS_BODY_DYNAMIC, 0, 0, 0), shape);
    DsCollider collider = collider_of(world, raft);
    CHECK(look_down(world, 2, 0).sub_shape == 1 && look_down(world, 2, 0).sub_shape_user_data == 11);

    children[0].position.x = 4;
    OK(ds_collider_add_sub_shape(world, collider, &children[0], &index));
    NEAR(state_of(world, raft).mass, 3000, 0.1);
    OK(ds_collider_modify_sub_shape(world, collider, index, V(4, 3, 0), UPRIGHT));
    NEAR(look_down(world, 4, 0).point.y, 3.5, 1e-4);
    OK(ds_collider_remove_sub_shape(world, collider, 0));
    OK(ds_collider_shape(world, collider, &shape));
    OK(ds_shape_sub_shape_count(shape, &count));
    CHECK(count == 2 && look_down(world, 0, 0).body == 0);
    index = 1;
    OK(ds_collider_split_sub_shapes(world, collider, &index, 1, DS_BODY_DYNAMIC, &piece));
    CHECK(look_down(world, 4, 0).body == piece && look_down(world, 2, 0).body == raft);
    NEAR(state_of(world, piece).mass, 1000, 0.1);
    OK(ds_shape_free(shape));
    children[1].shape = NULL;
    FAILS(ds_shape_static_compound(children, 2, &shape), DS_ERROR_NULL, "children[1].shape");
    OK(ds_shape_free(cube));
    OK(ds_world_free(world));
}

void test_shapes(void) {
    RUN(primitives_have_their_volumes);
    RUN(a_rounded_box_lacks_its_corners);
    RUN(shapes_read_back_from_json_and_bytes);
    RUN(a_meshs_material_gives_its_bounce);
    RUN(decomposition_keeps_a_gap_that_a_hull_would_fill);
    RUN(terrain_is_edited_in_place);
    RUN(compounds_are_edited_and_broken);
}
