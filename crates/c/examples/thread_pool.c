/* Lends a world the threads of your own task system, here a small pool of POSIX threads. */
#include <pthread.h>

#include "check.h"

enum { WORKERS = 3 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    DsJob *jobs[DS_MAX_THREADS];
    int job_count, is_closed;
} Pool;

static void spawn(void *context, DsJob *job) {
    Pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    /* A full queue may drop a job. The thread that steps then does that work itself. */
    if (pool->job_count == DS_MAX_THREADS) ds_job_free(job);
    else pool->jobs[pool->job_count++] = job;
    pthread_cond_signal(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *context) {
    Pool *pool = context;
    for (;;) {
        pthread_mutex_lock(&pool->lock);
        while (!pool->job_count && !pool->is_closed) pthread_cond_wait(&pool->changed, &pool->lock);
        DsJob *job = pool->job_count ? pool->jobs[--pool->job_count] : NULL;
        pthread_mutex_unlock(&pool->lock);
        if (!job) return NULL;
        check(ds_job_run(job));
    }
}

static DsWorld *field_of_balls(void) {
    DsWorld *world;
    DsShape *plane, *sphere;
    DsBodyDesc desc;
    check(ds_world_new(NULL, &world));
    check(ds_shape_plane(&plane));
    check(ds_shape_sphere(0.5f, &sphere));
    check(ds_body_desc_init(&desc, sizeof desc));
    desc.kind = DS_BODY_STATIC;
    desc.shape = plane;
    check(ds_world_add_body(world, &desc, NULL));
    desc.kind = DS_BODY_DYNAMIC;
    desc.shape = sphere;
    for (int i = 0; i < 900; i++) {
        desc.position = (DsPosition){2 * (i % 30), 0.5, 2 * (i / 30)};
        check(ds_world_add_body(world, &desc, NULL));
    }
    ds_shape_free(plane);
    ds_shape_free(sphere);
    return world;
}

/* Steps a world, frees it, and returns its hash. */
static uint64_t finish(DsWorld *world) {
    uint64_t hash;
    for (int step = 0; step < 5; step++) check(ds_world_step(world));
    check(ds_world_state_hash(world, &hash));
    ds_world_free(world);
    return hash;
}

int main(void) {
    static Pool pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, {NULL}, 0, 0};
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        if (pthread_create(&workers[i], NULL, work, &pool)) return 1;
    }

    DsWorld *alone = field_of_balls(), *shared;
    DsExecutor executor;
    check(ds_world_clone(alone, &shared));
    check(ds_executor_init(&executor, sizeof executor));
    executor.context = &pool;
    executor.spawn = spawn;
    executor.thread_count = WORKERS + 1; /* with the one that steps */
    check(ds_world_set_executor(shared, &executor));
    printf("The pool gives %s result.\n", finish(shared) == finish(alone) ? "the same" : "another");

    pthread_mutex_lock(&pool.lock);
    pool.is_closed = 1;
    pthread_cond_broadcast(&pool.changed);
    pthread_mutex_unlock(&pool.lock);
    for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
    return 0;
}
