/* Ranks share out the work through claims in the cache, as threads do. MPI gives them their
 * numbers, and brings their results to the first. */
#include "cluster.h"

#include <stdio.h>

/* Starting MPI takes a while, so a lone process does without. */
static bool is_one_of_several(void) {
    const char *size = g_getenv("OMPI_COMM_WORLD_SIZE");
    size = size ? size : g_getenv("SLURM_STEP_NUM_TASKS");
    return size && g_ascii_strtoll(size, NULL, 10) > 1;
}

#ifdef STEPWISE_MPI

#include "print.h"

#include <mpi.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { WAIT_MICROSECONDS = 10000 };

typedef struct {
    StwStatus status;
    double sampled, rows; /* by this rank, and in all recordings */
    int cores, machine_cores;
    char host[MPI_MAX_PROCESSOR_NAME];
    char message[512];
} Report;

/* mpirun binds a rank to one core unless told otherwise, which is worth showing. */
static int count_usable_cores(void) {
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
}

static Report sample(const Invocation *invocation, GHashTable *given) {
    StwOptions *options = stw_options_new();
    StwOptionInfo info;
    for (size_t i = 0; stw_option_info("features", i, &info); i++)
        stw_options_set(options, info.name, g_hash_table_lookup(given, info.name));
    StwResult *result = NULL;
    Report report = {
        .status = stw_features(invocation->context, invocation->arguments, NULL, options, &result),
        .cores = count_usable_cores(),
        .machine_cores = (int)sysconf(_SC_NPROCESSORS_ONLN),
    };
    MPI_Get_processor_name(report.host, &(int){0});
    g_strlcpy(report.message, stw_context_error(invocation->context), sizeof report.message);
    json_t *json = result ? json_loads(stw_result_json(result), 0, NULL) : NULL;
    const json_t *recordings = json_object_get(json, "recordings");
    report.sampled = json ? number_at(json, "sampled") : 0;
    for (size_t i = 0; i < json_array_size(recordings); i++)
        report.rows += number_at(json_array_get(recordings, i), "rows");
    json_decref(json);
    stw_result_free(result);
    stw_options_free(options);
    return report;
}

/* MPI's own waiting spins, which would take a core from a rank that still works. */
static void gather(const Report *own, Report *all) {
    MPI_Request request;
    MPI_Igather(own, sizeof *own, MPI_BYTE, all, sizeof *own, MPI_BYTE, 0, MPI_COMM_WORLD,
                &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        g_usleep(WAIT_MICROSECONDS);
}

/* The first rank has seen every chunk in the cache, so another's failure has only cost time. */
static void tell_shares(const Report *reports, int ranks, bool quiet) {
    double sampled = 0;
    for (int rank = 0; rank < ranks; rank++) {
        const Report *report = &reports[rank];
        sampled += report->sampled;
        if (report->status != STW_OK)
            fprintf(stderr, "stepwise: warning: rank %d on %s stopped early: %s\n", rank,
                    report->host, report->message);
        else if (!quiet)
            fprintf(stderr, "Rank %d on %s made %.0f of %.0f samples, with %d of its %d cores\n",
                    rank, report->host, report->sampled, report->rows, report->cores,
                    report->machine_cores);
    }
    if (sampled > reports[0].rows)
        fputs("stepwise: warning: the ranks repeated each other's work; give them one --cache, on "
              "shared storage that supports file locks\n",
              stderr);
}

/* A launcher may also start a different command on each rank, and then none is another's helper. */
static bool all_have_one_output(const Invocation *invocation) {
    g_autofree char *output = g_canonicalize_filename(invocation->output, NULL);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, output, -1);
    g_autofree char *first = g_strdup(sum);
    MPI_Bcast(first, (int)strlen(first), MPI_CHAR, 0, MPI_COMM_WORLD);
    int same = g_str_equal(sum, first);
    MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return same;
}

ClusterRole cluster_sample(const Invocation *invocation, GHashTable *given, Display *display) {
    if (!is_one_of_several())
        return CLUSTER_LEADS;
    int rank = 0, ranks = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (!all_have_one_output(invocation)) {
        MPI_Finalize();
        return CLUSTER_LEADS;
    }
    /* The command itself gives the warnings, and gives them once. */
    stw_context_set_log(invocation->context, NULL, NULL);
    if (rank != 0)
        stw_context_set_progress(invocation->context, NULL, NULL);
    Report own = sample(invocation, given);
    g_autofree Report *reports = rank == 0 ? g_new0(Report, ranks) : NULL;
    gather(&own, reports);
    MPI_Finalize();
    if (rank != 0)
        return CLUSTER_HELPED;
    display_erase(display);
    if (own.status != STW_OK) {
        fprintf(stderr, "stepwise: %s\n", stw_context_error(invocation->context));
        return CLUSTER_FAILED;
    }
    tell_shares(reports, ranks, display->quiet);
    display_attach(display, invocation->context, display->quiet);
    return CLUSTER_LEADS;
}

#else

ClusterRole cluster_sample(const Invocation *invocation G_GNUC_UNUSED,
                           GHashTable *given G_GNUC_UNUSED, Display *display G_GNUC_UNUSED) {
    if (!is_one_of_several())
        return CLUSTER_LEADS;
    fputs("stepwise: this build has no MPI; build it again with Open MPI installed, or start "
          "separate `stepwise features` runs with one --cache\n",
          stderr);
    return CLUSTER_FAILED;
}

#endif
