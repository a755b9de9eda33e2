# Anthropic's Claude Code, headless. See docs/agents.md.
defaults:
  - command
  - _self_

label: claude-code
program: claude
install: npm install --global @anthropic-ai/claude-code@2.1.358
version: '"$AMBERFW_PROGRAM" --version'
tested_version: 2.1.358
protocol: messages
first_request_seconds: 120
agent_header: x-claude-code-agent-id
abilities: [read, search, edit, shell, plan, delegate, tool_faults]
answer: last_reply

# The tools left out need the network or a person, or outlive the turn.
command: >-
  printf %s "$AMBERFW_PROMPT" | "$AMBERFW_PROGRAM" --print --dangerously-skip-permissions
  --tools Bash,Read,Edit,Write,Grep,Glob,TodoWrite,Agent,Skill --plugin-dir "$AMBERFW_KIT"
  --output-format stream-json --verbose --include-hook-events
resume: ${.command} --continue

env:
  IS_SANDBOX: 1
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
  DISABLE_TELEMETRY: 1
  DISABLE_ERROR_REPORTING: 1
  DISABLE_AUTOUPDATER: 1
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: 1
  CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: 1
  # A sub-agent's answer comes back as the result of the call.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 1
  # The plan is one list, as in the other harnesses.
  CLAUDE_CODE_ENABLE_TODO_TOOLS: 1
  CLAUDE_CODE_ENABLE_TASKS: 0
  # Local servers know none of the betas, and many chat templates refuse a late system message.
  CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: 1
  ENABLE_TOOL_SEARCH: false
  CLAUDE_CODE_MODEL_CAPABILITIES: -mid_conv_system
  # This line at the top of the system prompt changes, and so spoils the server's cache.
  CLAUDE_CODE_ATTRIBUTION_HEADER: 0
  ANTHROPIC_DEFAULT_HAIKU_MODEL: "{{ model }}"
  ANTHROPIC_DEFAULT_SONNET_MODEL: "{{ model }}"
  ANTHROPIC_DEFAULT_OPUS_MODEL: "{{ model }}"
  CLAUDE_CODE_MAX_CONTEXT_TOKENS: "{{ context_window or '' }}"
  # It keeps this much of the window free, and with more would compact a small one at every step.
  CLAUDE_CODE_MAX_OUTPUT_TOKENS: "{{ [max_tokens, (context_window or 8 * max_tokens) // 8] | min }}"
  BASH_DEFAULT_TIMEOUT_MS: "{{ (limits.command_seconds * 1000) | int }}"

tools:
  - {names: Bash, kind: shell, command: command}
  - {names: Read, kind: read, paths: file_path}
  - {names: [Grep, Glob], kind: search, paths: path}
  - {names: [Edit, MultiEdit, Write, NotebookEdit], kind: edit, paths: [file_path, notebook_path]}
  - {names: [TodoWrite, TaskCreate, TaskUpdate], kind: plan}
  - {names: [Agent, Task], kind: delegate}
  - {names: Skill, kind: other}

wording:
  exit_code: '\AExit code (\d+)'
  denied: '(?s)\APreToolUse:\S+ hook error: (.*)'
  malformed: '\A<tool_use_error>(?:InputValidationError|Error: No such tool)'
  failed: '\AExit code \d+\nCommand timed out'
  from_kit: '\A<system-reminder>\n\w+(?::\S+)? hook '
  sent_back: '(?s)\A(?:<system-reminder>.*?\n)?Stop hook feedback:\n(.*?)(?:</system-reminder>)?\Z'

kit:
  by: plugin
  hook_failed: '(?m)^\{"type":"system","subtype":"hook_response".*?"hook_event":"(\w+)"(?!.*"exit_code":2,).*"outcome":"(?:error|cancelled)"'
  note: The whole kit was active, as a plugin.
