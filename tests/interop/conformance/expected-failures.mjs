// What Keylend fails, or is warned about, by design. A key is a scenario, or one check of it as `scenario:check`.
// An entry that begins to pass fails the run, so that it is taken out.

const LOGGING = "Keylend passes on no logging.";
const SAMPLING = "Keylend passes on no sampling.";
const TASKS = "Keylend passes on no tasks, which are an optional extension.";
const RESUMING = "A stream can't be resumed, since Keylend keeps nothing between requests.";

export const EXPECTED_FAILURES = {
  "2025-11-25": {
    "logging-set-level": LOGGING,
    "tools-call-with-logging": LOGGING,
    "tools-call-sampling": SAMPLING,
    "server-sse-polling:server-sse-priming-event": RESUMING,
    "server-sse-polling:server-sse-retry-field": RESUMING,
  },
  "2026-07-28": {
    "input-required-result-basic-sampling": SAMPLING,
    "input-required-result-basic-list-roots": "Keylend passes on no roots.",
    "input-required-result-multiple-input-requests": "It needs sampling and roots, and Keylend passes on neither.",
    "input-required-result-capability-check": `Its client can only be asked for sampling. ${SAMPLING}`,
    "input-required-result-ignore-extra-params":
      "It sends answers with no requestState. Keylend takes answers only to a question that it has put, so it asks.",
    "json-schema-2020-12:sep-2106-composition-keywords-preserved":
      "An allOf at the root of an input schema is merged into one object, for the AI apps that refuse it.",
    "tasks-capability-negotiation": TASKS,
    "tasks-dispatch-and-envelope": TASKS,
    "tasks-lifecycle": TASKS,
    "tasks-mrtr-composition": TASKS,
    "tasks-mrtr-input": TASKS,
    "tasks-request-headers": TASKS,
    "tasks-request-state-removal": TASKS,
    "tasks-required-task-error": TASKS,
    "tasks-wire-fields": TASKS,
  },
};
