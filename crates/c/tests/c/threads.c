#include <pthread.h>

#include "check.h"

/* Enough work for a step to ask for help. */
static DsWorld *crowded_world(void) {
    DsWorld *world = new_world();
    add_floor(world);
    for (int i = 0; i < 600; i++) add_ball(world, 1, 2 * (i % 25), 0.5, 2 * (i / 25));
    return world;
}

#define MOST_JOBS 256

typedef struct {
    DsWorld *world;
    int runs_jobs, job_count, releases;
    DsJob *jobs[MOST_JOBS];
    pthread_t threads[MOST_JOBS];
} Host;

static void *run_job(void *job) {
    OK(ds_job_run(job));
    return NULL;
}

static void spawn(void *context, DsJob *job) {
    Host *host = context;
    FAILS(ds_world_step(host->world), DS_ERROR_BUSY, "callback");
    if (host->job_count == MOST_JOBS) {
        OK(ds_job_free(job));
        return;
    }
    if (host->runs_jobs) CHECK(pthread_create(&host->threads[host->job_count], NULL, run_job, job) == 0);
    host->jobs[host->job_count++] = job;
}

static void release(void *context) {
    Host *host = context;
    FAILS(ds_world_step(host->world), DS_ERROR_BUSY, "callback");
    host->releases++;
}

static void threads_never_change_a_result(void) {
    DsWorld *start = crowded_world(), *world;
    OK(ds_world_clone(start, &world));
    run_steps(world, 2);
    uint64_t alone = hash_of(world);
    OK(ds_world_free(world));

    OK(ds_world_clone(start, &world));
    INVALID(ds_world_set_thread_count(world, 0), "count");
    INVALID(ds_world_set_thread_count(world, DS_MAX_THREADS + 1), "count");
    OK(ds_world_set_thread_count(world, 3));
    run_steps(world, 2);
    CHECK(hash_of(world) == alone);
    OK(ds_world_free(world));

    /* The second host runs its jobs only after the world has gone, or never. */
    for (int runs_jobs = 1; runs_jobs >= 0; runs_jobs--) {
        Host host = {0};
        DsExecutor executor;
        OK(ds_world_clone(start, &host.world));
        host.runs_jobs = runs_jobs;
        OK(ds_executor_init(OUT(executor)));
        executor.context = &host, executor.release = release;
        FAILS(ds_world_set_executor(host.world, &executor), DS_ERROR_NULL, "spawn");
        executor.spawn = spawn;
        INVALID(ds_world_set_executor(host.world, &executor), "thread_count");
        executor.thread_count = 3;
        OK(ds_world_set_executor(host.world, &executor));
        run_steps(host.world, 2);
        CHECK(hash_of(host.world) == alone && host.job_count > 0 && host.releases == 0);
        OK(ds_world_free(host.world));
        CHECK(host.releases == 1);
        for (int i = 0; i < host.job_count; i++) {
            if (runs_jobs) CHECK(pthread_join(host.threads[i], NULL) == 0);
            else OK(i % 2 ? ds_job_free(host.jobs[i]) : ds_job_run(host.jobs[i]));
        }
    }
    OK(ds_world_free(start));
}

static void *read_and_try_to_write(void *world) {
    CHECK(strcmp(ds_last_error(), "") == 0);
    NEAR(look_down(world, 0, 0).point.y, 0, 1e-5);
    FAILS(ds_world_step(world), DS_ERROR_BUSY, "another thread");
    return NULL;
}

/* Holds the world, for reading, until a second thread has used it. */
static uint32_t let_a_second_thread_in(void *world, DsBody body, DsCollider collider, uint64_t user_data) {
    pthread_t thread;
    (void)body, (void)collider, (void)user_data;
    CHECK(pthread_create(&thread, NULL, read_and_try_to_write, world) == 0 && pthread_join(thread, NULL) == 0);
    return 1;
}

static void readers_share_a_world_and_each_thread_has_its_own_error(void) {
    DsWorld *world = new_world();
    DsBody floor = add_floor(world);
    DsQueryFilter filter;
    DsHit hit;
    INVALID(ds_body_wake(world, 0), "the handle is 0");
    OK(ds_query_filter_init(OUT(filter)));
    filter.accepts = let_a_second_thread_in, filter.context = world;
    OK(ds_world_cast_ray(world, P(0, 1, 0), V(0, -1, 0), 5, &filter, OUT(hit)));
    CHECK(hit.body == floor && strstr(ds_last_error(), "the handle is 0"));
    OK(ds_world_free(world));
}

void test_threads(void) {
    RUN(threads_never_change_a_result);
    RUN(readers_share_a_world_and_each_thread_has_its_own_error);
}
