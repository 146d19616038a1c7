#include "check.h"

int main(void) {
    CHECK(strcmp(ds_last_error(), "") == 0);
    test_worlds();
    test_errors();
    test_nan();
    test_growth();
    test_shapes();
    test_bodies();
    test_colliders();
    test_joints();
    test_events();
    test_queries();
    test_characters();
    test_vehicles();
    test_fluids();
    test_machines();
    test_threads();
    printf("%d tests passed\n", tests_passed);
    return 0;
}
