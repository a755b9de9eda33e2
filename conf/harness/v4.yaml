# v3 with the loop's disciplines.
defaults:
  - v3
  - _self_

label: v4
disciplines:
  notice_repeats:
    _target_: amberfw.harness.disciplines.NoticeRepeats
  stop_stalls:
    _target_: amberfw.harness.disciplines.StopStalls
    patience: 6
  keep_plan_in_view:
    _target_: amberfw.harness.disciplines.KeepPlanInView
    every: 5
  nudge_empty_reply:
    _target_: amberfw.harness.disciplines.NudgeEmptyReply
    times: 3
  warn_of_step_limit:
    _target_: amberfw.harness.disciplines.WarnOfStepLimit
    steps_left: 3
