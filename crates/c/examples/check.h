/* Ends the program with the library's message if a call fails. */
#include <drystone.h>
#include <stdio.h>
#include <stdlib.h>

static void check(DsStatus status) {
    if (status == DS_OK) return;
    fprintf(stderr, "%s\n", ds_last_error());
    exit(1);
}
