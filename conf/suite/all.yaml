label: all
paths:
  - ${amberfw_path:scenarios/coding}
  - ${amberfw_path:scenarios/prompt_adherence}
  - ${amberfw_path:scenarios/refactor}
  - ${amberfw_path:scenarios/terminal}
  - ${amberfw_path:scenarios/tool_choice}
  - ${amberfw_path:scenarios/agent_failures}
  - ${amberfw_path:scenarios/loop_live}
  - ${amberfw_path:scenarios/code_review}
  - ${amberfw_path:scenarios/repo}
  - ${amberfw_path:scenarios/delegation}
