#include "server/cli/commands.h"

#include <stdio.h>

td_status td_command_check(const td_config *config, td_service *service, td_error *err) {

    td_pipeline_set set;
    TD_TRY(td_pipeline_set_from_folder(&set, config->operand, service->memory.names, TD_FOR_OWNER, err));
    if (!set.count) printf("%s has no .json files\n", config->operand);
    for (const td_stored *stored = set.items; stored < set.items + set.count; stored++) {
        printf("%s: ok, %zu steps, version %s\n", stored->name, stored->pipeline.step_count, stored->version);
        for (size_t i = 0; i < stored->warnings.count; i++)
            (void)fprintf(stderr, "%s: warning: %s\n", stored->name, stored->warnings.items[i]);
    }
    td_pipeline_set_release(&set);
    return TD_OK;
}
