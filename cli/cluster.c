/* Ranks share out the work through claims in the cache, as threads do. MPI gives them their
 * numbers, and brings their results to the first. */
#include "cluster.h"

#include <stdio.h>
#include <unistd.h>

static bool is_several(const char *variable) {
    const char *size = g_getenv(variable);
    return size && g_ascii_strtoll(size, NULL, 10) > 1;
}

static StwStatus make_features(const Invocation *invocation, GHashTable *given,
                               StwResult **result) {
    StwOptions *options = stw_options_new();
    StwOptionInfo info;
    for (size_t i = 0; stw_option_info("features", i, &info); i++)
        stw_options_set(options, info.name, g_hash_table_lookup(given, info.name));
    StwStatus status =
        stw_features(invocation->context, invocation->arguments, NULL, options, result);
    stw_options_free(options);
    return status;
}

static char *output_checksum_new(const Invocation *invocation) {
    g_autofree char *output = g_canonicalize_filename(invocation->output, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, output, -1);
}

/* Of the tasks of one job step that have one output, the first to leave its number in the cache. */
static bool leads_tasks(const Invocation *invocation, GHashTable *given) {
    const char *job = g_getenv("SLURM_JOB_ID"), *step = g_getenv("SLURM_STEP_ID");
    const char *task = g_getenv("SLURM_PROCID"), *cache = g_hash_table_lookup(given, "cache");
    if (!job || !task)
        return true;
    g_autofree char *folder =
        cache ? g_build_filename(cache, "slurm", NULL)
              : g_build_filename(g_get_user_cache_dir(), "stepwise", "slurm", NULL);
    g_autofree char *output = output_checksum_new(invocation);
    g_autofree char *path = g_strdup_printf("%s/%s.%s-%s", folder, job, step ? step : "0", output);
    if (g_mkdir_with_parents(folder, 0777) != 0 || symlink(task, path) == 0)
        return true;
    g_autofree char *leader = g_file_read_link(path, NULL);
    return !leader || g_str_equal(leader, task);
}

/* Without MPI, Slurm's tasks still share the work through the cache. */
static ClusterRole sample_as_task(const Invocation *invocation, GHashTable *given) {
    if (!is_several("SLURM_STEP_NUM_TASKS") || leads_tasks(invocation, given))
        return CLUSTER_LEADS;
    stw_context_set_log(invocation->context, NULL, NULL);
    stw_context_set_progress(invocation->context, NULL, NULL);
    if (make_features(invocation, given, NULL) != STW_OK)
        fprintf(stderr, "stepwise: warning: task %s stopped early: %s\n", g_getenv("SLURM_PROCID"),
                stw_context_error(invocation->context));
    return CLUSTER_HELPED;
}

#ifdef STEPWISE_MPI

#include "print.h"

#include <mpi.h>
#include <sched.h>
#include <string.h>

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
    StwResult *result = NULL;
    Report report = {
        .status = make_features(invocation, given, &result),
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
    g_autofree char *sum = output_checksum_new(invocation);
    g_autofree char *first = g_strdup(sum);
    MPI_Bcast(first, (int)strlen(first), MPI_CHAR, 0, MPI_COMM_WORLD);
    int same = g_str_equal(sum, first);
    MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return same;
}

ClusterRole cluster_sample(const Invocation *invocation, GHashTable *given, Display *display) {
    /* Starting MPI takes a while, and under Slurm it fails without `srun --mpi=pmix`. */
    if (!is_several("OMPI_COMM_WORLD_SIZE") &&
        !(is_several("SLURM_STEP_NUM_TASKS") && g_getenv("PMIX_RANK")))
        return sample_as_task(invocation, given);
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

ClusterRole cluster_sample(const Invocation *invocation, GHashTable *given,
                           Display *display G_GNUC_UNUSED) {
    if (!is_several("OMPI_COMM_WORLD_SIZE"))
        return sample_as_task(invocation, given);
    fputs("stepwise: this build has no MPI; build it again with Open MPI installed, or start "
          "separate `stepwise features` runs with one --cache\n",
          stderr);
    return CLUSTER_FAILED;
}

#endif
