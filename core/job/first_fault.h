/* Columns are read one after another, so the record that stops the reading need not be the first bad one. */
#pragma once

#include "core/job/body.h"

/* Takes the status of `read`, with `unread` a copy of the job from before it. If a record before the one in the
 * error cannot be read either, its refusal becomes the error. */
td_status td_blame_first_unreadable(td_job *unread, td_body_reader *read, td_string body, td_status failure);
