/* Checks, and the pieces that the tests' scenes are made of. A check that fails ends the program. */
#ifndef CHECK_H
#define CHECK_H

#include <drystone.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define G 9.81
#define DT (1.0 / 60.0)
#define PI 3.14159265358979323846

#define CHECK(condition) check((condition) != 0, #condition, __FILE__, __LINE__)
#define OK(call) check_status(call, DS_OK, "", #call, __FILE__, __LINE__)
/* The call must give this status, and a message with these words in it. */
#define FAILS(call, status, words) check_status(call, status, words, #call, __FILE__, __LINE__)
#define INVALID(call, words) FAILS(call, DS_ERROR_INVALID, words)
#define NEAR(value, wanted, tolerance) check_near(value, wanted, tolerance, #value, __FILE__, __LINE__)
#define RUN(test) (test(), tests_passed++)

#define V(x, y, z) ((DsVec3){(float)(x), (float)(y), (float)(z)})
#define P(x, y, z) ((DsPosition){x, y, z})
#define UPRIGHT ((DsQuat){0, 0, 0, 1})
/* A pointer and its size, as the calls that write a struct take them. */
#define OUT(value) &(value), sizeof(value)
/* An array, its stride and its capacity, as the calls that list structs take them. */
#define LIST(array) array, sizeof *(array), sizeof(array) / sizeof *(array)

extern int tests_passed;

void check(int holds, const char *text, const char *file, int line);
void check_status(DsStatus status, DsStatus wanted, const char *words, const char *text, const char *file, int line);
void check_near(double value, double wanted, double tolerance, const char *text, const char *file, int line);

DsWorld *new_world(void);
DsWorld *weightless_world(void);
void run_steps(DsWorld *world, int count);
uint64_t hash_of(const DsWorld *world);
DsQuat turn_about(DsVec3 unit_axis, double angle);

DsShape *box(double x, double y, double z);
DsShape *ball(double radius);
DsBodyDesc body_at(DsBodyKind kind, double x, double y, double z);
/* Adds a body with a shape, and frees the shape. */
DsBody add(DsWorld *world, DsBodyDesc desc, DsShape *shape);
/* A plane at the height 0. */
DsBody add_floor(DsWorld *world);
/* A dynamic ball a metre across. */
DsBody add_ball(DsWorld *world, double mass, double x, double y, double z);

DsBodyState state_of(const DsWorld *world, DsBody body);
DsPosition position_of(const DsWorld *world, DsBody body);
DsCollider collider_of(const DsWorld *world, DsBody body);
/* What a ray finds that comes down from the height 100. */
DsHit look_down(const DsWorld *world, double x, double z);

void test_bodies(void);
void test_characters(void);
void test_colliders(void);
void test_errors(void);
void test_events(void);
void test_fluids(void);
void test_growth(void);
void test_joints(void);
void test_machines(void);
void test_nan(void);
void test_queries(void);
void test_shapes(void);
void test_threads(void);
void test_vehicles(void);
void test_worlds(void);

#endif
