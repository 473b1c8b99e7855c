/* Bodies that a slip on curl's command line makes. Each call rewords a refusal if it sees one, and returns `status`. */
#pragma once

#include "core/job/job.h"

/* `text` is a file's name, sent in place of the file: the whole body, or that of the form's `part`, if it has bytes. */
td_status td_explain_file_name(td_job *job, td_string text, td_string part, td_status status);

/* A form's part holds a file that is a whole body, such as a table. `file_name` has NULL bytes if none was sent. */
td_status td_explain_body_in_part(td_job *job, td_string content, td_string part, td_string file_name,
                                  td_status status);
