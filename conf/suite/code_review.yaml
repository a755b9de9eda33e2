label: code_review
paths:
  - ${amberfw_path:scenarios/code_review}
