/* What the routes call. Each sets the reply, or fails. */
#pragma once

#include "api/http/exchange.h"

td_handler td_handle_run, td_handle_infer;
td_handler td_handle_op_list, td_handle_op_description;
td_handler td_handle_pipeline_list, td_handle_pipeline_description;
td_handler td_handle_steps, td_handle_step_values;
td_handler td_handle_health, td_handle_ready, td_handle_metrics;
td_handler td_handle_server_metadata, td_handle_repository_index;
td_handler td_handle_model_metadata, td_handle_model_config, td_handle_model_ready;
td_handler td_handle_index, td_handle_openapi;

/* Whether the index is to be the explorer. */
bool td_wants_page(const td_exchange *exchange);
