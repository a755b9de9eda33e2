# The loop with three defects, modelled on amber's published history.
defaults:
  - /loop
  - _self_

label: v2
normalise_paths: false  # paths in calls are compared with the expected ones as written
recover_text_calls: false  # a call written as bare JSON is taken for the answer
drain_stream: false  # the stream is closed before its last events have been read
