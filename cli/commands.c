#include "command.h"

const CliCommand *const cli_commands[] = {
    &learn_cli,     &edit_cli,     &ask_cli,      &relearn_cli, &segment_cli,    &check_cli,
    &watch_cli,     &align_cli,    &find_cli,     &curate_cli,  &annotate_cli,   &level_cli,
    &rename_cli,    &describe_cli, &guide_cli,    &graph_cli,   &report_cli,     &train_planner_cli,
    &plan_cli,      &walk_cli,     &features_cli, &convert_cli, &eval_steps_cli, &eval_plan_cli,
    &eval_walk_cli, &cache_cli,    &demo_cli,
};
const size_t cli_command_count = G_N_ELEMENTS(cli_commands);
