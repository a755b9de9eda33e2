# Any agent: harness.command='my-agent --task "$AMBERFW_PROMPT"'. See docs/agents.md.
kind: external
label: command
command: null
resume: null # the line for each later turn; without it, conversations are left out
answer: stdout # or last_reply: the model's last words, as the proxy saw them
read_only: [] # the agent's install, shown in the sandbox and put on PATH
program: null
version: null
protocol: null # chat, messages or responses: the server is then checked before the run
env: {}
files: {}
abilities: [read, search, edit, shell, plan, delegate]

limits:
  steps: 60
  seconds: 1800
  tokens: null

# Names that agents often give their tools, in any letter case.
tools:
  - names: [bash, sh, shell, exec, execute, run, run_command, run_shell_command, execute_bash,
      execute_command, exec_command, terminal, start]
    kind: shell
    command: [command, cmd]
  - {names: [poll, stop], kind: shell}
  - names: [read, read_file, view, view_file]
    kind: read
    paths: &paths [path, file_path, filePath, file, filename]
  - {names: [search, grep, glob, grep_search, search_files, find_files], kind: search}
  - names: [edit, write, edit_file, write_file, create_file, replace, str_replace, apply_patch]
    kind: edit
    paths: *paths
  - {names: [plan, update_plan, todowrite, todo_write, write_todos], kind: plan}
  - {names: [delegate, task, agent, subagent, spawn_agent], kind: delegate}
