/* A caller's floating-point mode changes no result, and is kept. Valgrind does not model these modes, so this is a
 * program of its own. */
#define _GNU_SOURCE
#include <fenv.h>

#include "c/check.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#define FLUSH_TO_ZERO 0x8040u
#endif

static void is_in_the_default_mode(void *calls, DsWorld *world) {
    volatile float one = 1, tiny = 1e-10f;
    (void)world;
    CHECK(one - tiny == 1);
    ++*(int *)calls;
}

/* Nothing here rounds, so only the library can make the hash depend on the mode. */
static uint64_t hash_of_a_pile(void) {
    DsWorld *world = new_world();
    DsStepCallbacks callbacks;
    int calls = 0;
    OK(ds_world_set_thread_count(world, 2));
    add_floor(world);
    for (int i = 0; i < 600; i++) {
        DsBodyDesc desc = body_at(DS_BODY_DYNAMIC, 1.25 * (i % 20), 0.5 + i / 300, 1.25 * (i / 20 % 15));
        desc.angular_velocity = V(1, i % 3, 0);
        add(world, desc, i % 2 ? box(1, 1, 1) : ball(0.5));
    }
    OK(ds_step_callbacks_init(OUT(callbacks)));
    callbacks.context = &calls, callbacks.after_step = is_in_the_default_mode;
    for (int step = 0; step < 10; step++) OK(ds_world_step_with(world, &callbacks));
    CHECK(calls == 10);
    uint64_t hash = hash_of(world);
    OK(ds_world_free(world));
    return hash;
}

int main(void) {
    const uint64_t wanted = hash_of_a_pile();
    volatile float one = 1, tiny = 1e-10f;

    CHECK(fesetround(FE_TOWARDZERO) == 0);
    CHECK(hash_of_a_pile() == wanted);
    CHECK(one - tiny < 1);
    CHECK(fesetround(FE_TONEAREST) == 0);

#ifdef __x86_64__
    const unsigned usual = _mm_getcsr();
    DsWorld *world = new_world();
    DsHit hit;
    DsBody floor = add_floor(world);
    _mm_setcsr(usual | FLUSH_TO_ZERO);
    OK(ds_world_cast_ray(world, P(0, 1, 0), ((DsVec3){0, -1e-40f, 0}), 5, NULL, OUT(hit)));
    CHECK(hit.body == floor && hash_of_a_pile() == wanted);
    CHECK((_mm_getcsr() & FLUSH_TO_ZERO) == FLUSH_TO_ZERO);
    _mm_setcsr(usual);
    OK(ds_world_free(world));

    feclearexcept(FE_ALL_EXCEPT);
    CHECK(feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) != -1);
    CHECK(hash_of_a_pile() == wanted);
    CHECK((_mm_getcsr() & _MM_MASK_INVALID) == 0);
#endif
    return 0;
}
