/* Running as one of several ranks, under mpirun or srun. */
#pragma once

#include "command.h"
#include "progress.h"

typedef enum {
    CLUSTER_LEADS,  /* the only process, or the first rank: it goes on with the command */
    CLUSTER_HELPED, /* another rank, whose part is done */
    CLUSTER_FAILED, /* the message has been printed */
} ClusterRole;

/* Every rank samples the inputs into the cache, with those of the given options (name to value)
 * that `features` has. Without a launcher it does nothing. */
ClusterRole cluster_sample(const Invocation *invocation, GHashTable *given, Display *display);
