label: prompt_adherence
paths:
  - ${amberfw_path:scenarios/prompt_adherence}
