/* `hash FILE STEPS` prints the hash of a world file or a snapshot after some steps, as `drystone run` does. */
#include <drystone.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
    static char text[1 << 23];
    FILE *file = count == 3 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return 2;
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);

    DsWorld *world = NULL;
    DsSnapshot *snapshot = NULL;
    uint64_t hash;
    int failed;
    if (memcmp(text, "DRYSTONE", 8) == 0) {
        failed = ds_snapshot_from_bytes(text, length, &snapshot) || ds_world_new(NULL, &world) ||
                 ds_world_restore(world, snapshot);
    } else {
        failed = ds_world_from_json(text, length, &world);
    }
    for (int steps = atoi(arguments[2]); steps > 0 && !failed; steps--) failed = ds_world_step(world);
    failed = failed || ds_world_state_hash(world, &hash);
    if (failed) fprintf(stderr, "%s\n", ds_last_error());
    else printf("%016" PRIx64 "\n", hash);
    ds_snapshot_free(snapshot);
    ds_world_free(world);
    return failed;
}
