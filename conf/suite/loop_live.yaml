label: loop_live
paths:
  - ${amberfw_path:scenarios/loop_live}
