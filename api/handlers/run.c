#include "api/handlers/handlers.h"
#include "api/http/inflate.h"
#include "api/run/codecs.h"
#include "api/run/query.h"
#include "core/job/execute.h"

static td_status run(td_job *job) {
    td_exchange *exchange = job->exchange;
    TD_TRY(td_inflate_body(exchange, &job->body, job->err));
    const td_codec *request = &td_oip_codec, *reply = &td_oip_codec;
    if (!td_is_protocol_request(&exchange->request)) {
        request = td_request_codec(job);
        TD_TRY(td_reply_codec(job, request, &reply));
    }
    job->media_type = reply->media_type;
    TD_TRY(td_query_decode(job));
    TD_TRY(request->decode(job));
    TD_TRY(td_job_execute(job));
    td_output out = td_exchange_output(exchange, job->err);
    TD_TRY(reply->encode(job, &out));
    return td_reply_output(&exchange->reply, job->media_type, &out);
}

td_status td_handle_run(td_exchange *exchange, td_error *err) {
    td_job job = td_job_start(exchange, err);
    td_status status = run(&job);
    return td_job_finish(&job, status);
}
