// Runs before MLflow's own page, which would open on a tour, with no figure in its table of runs.
// What the user has since chosen in the UI stays. An MLflow that ignores these keys works as ever.
({ experiment, columns, sweeps }) => {
  location.hash ||= `/experiments/${experiment}/runs`;
  const initial = (key, value) => localStorage.setItem(key, localStorage.getItem(key) ?? value);
  initial("mlflow.workflowType_v1", '"machine_learning"');
  initial("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true");

  const key = `MLflowLocalStorage-1.1-ExperimentPage-["${experiment}"]-ReactComponentState`;
  const name = "attributes.`Run Name`";
  const view = {
    selectedColumns: columns,
    columnOrder: [name, ...columns],
    columnWidths: { [name]: 360 },
    runsExpanded: {},
    runsVisibilityMap: {},
  };
  Object.assign(view, JSON.parse(localStorage.getItem(key)));
  for (const sweep of sweeps) {
    view.runsExpanded[sweep] ??= true;
    view.runsVisibilityMap[sweep] ??= false; // it would be an empty column beside its runs
  }
  localStorage.setItem(key, JSON.stringify(view));
}
