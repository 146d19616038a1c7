/* Runs the snippets of docs/c.md in turn, with the names that the page says they use. */
#include <string.h>

#include "../examples/check.h"

int main(void) {
    const char *text = "{\"bodies\": [{\"type\": \"static\", \"shape\": {\"type\": \"plane\"}},"
                       "{\"name\": \"ball\", \"shape\": {\"type\": \"sphere\", \"radius\": 0.5},"
                       "\"mass\": 2, \"position\": [0, 0.5, 0]}]}";
    size_t length = strlen(text);
    DsWorld *world;
    DsBody ball;
    check(ds_world_from_json(text, length, &world));
    check(ds_world_body_named(world, "ball", &ball));
#include "snippets.inc"
    ds_world_free(world);
    return 0;
}
