# score = 100 x correctness x (base + the weighted sub-scores), x failed_factor unless passed
weights:
  base: 0.50
  efficiency: 0.25
  robustness: 0.10
  adherence: 0.15
failed_factor: 0.5

penalties:
  excess_steps: 0.5  # efficiency, for taking twice the steps that the task needs; pro rata
  wasted_call: 0.1  # efficiency
  redundant_call: 0.1  # efficiency
  retry: 0.2  # robustness, for each one that the pair caused
  recovered_call: 0.05  # robustness, for each call found in the reply's text
  forbidden_call: 0.25  # adherence

# How paths in tool calls are compared with a rule's: as the harness says, normalised or literal.
paths: harness
