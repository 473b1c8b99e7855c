#include "config/config.h"

#include <stdlib.h>

void td_config_release(td_config *config) {
    free(config->operand);
    free(config->pipeline);
    free(config->accept);
    free(config->query);
    free(config->host);
    free(config->isa);
    free(config->pipelines);
    free(config->auth_token_file);
    *config = (td_config){0};
}
