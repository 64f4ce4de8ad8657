// Some scenarios pass on any answer, even "no such tool". These say what must really have happened.

const COMMON = {
  "completion-complete": "paris",
  "dns-rebinding-protection": "host_not_allowed",
  "prompts-get-embedded-resource": "Embedded resource content for testing.",
  "prompts-get-with-args": "Prompt with arguments: arg1=",
  "prompts-list": "test_simple_prompt",
  "resources-list": "test://static-text",
  "resources-templates-read": "Data for ID: 123",
  "tools-call-error": "This tool intentionally returns an error for testing",
  "tools-call-simple-text": "This is a simple text response for testing.",
  "tools-call-with-progress": '"progressCount":3',
  "tools-list": "test_simple_text",
};

/** Text that the scenario's record must hold. */
export const RECORDED = {
  "2025-11-25": { ...COMMON, "tools-call-elicitation": "Answered: " },
  "2026-07-28": {
    ...COMMON,
    "input-required-result-basic-elicitation": "Hello, Alice!",
    "input-required-result-multi-round": "state-ok",
    "input-required-result-non-tool-request": "Context: test context",
    "input-required-result-request-state": "state-ok",
    "input-required-result-tampered-state": "That requestState is not waiting",
  },
};

const ALWAYS = [
  "test_audio_content",
  "test_embedded_resource",
  "test_image_content",
  "test_multiple_content_types",
  "test_prompt_with_image",
  "test_simple_prompt",
  "test://static-binary",
  "test://static-text",
];

/** What the fixture must have been asked for, where the record shows too little of its answer. */
export const REACHED = {
  "2025-11-25": [...ALWAYS, "test_elicitation_sep1034_defaults", "test_elicitation_sep1330_enums"],
  "2026-07-28": [
    ...ALWAYS,
    "test_custom_headers",
    "test_logging_tool",
    "test_missing_capability",
    "test_streaming_elicitation",
    "test_trigger_prompt_change",
    "test_trigger_tool_change",
    "test://nonexistent-resource-for-conformance-testing",
  ],
};
