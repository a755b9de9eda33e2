"""The speed benchmark's work in Inspect AI, run by that program's own Python: URL TRIALS"""

import sys

if __name__ == "__main__":
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model
    from inspect_ai.scorer import includes
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import bash

    samples = [Sample(input="Take five steps.", target="42") for _ in range(int(sys.argv[2]))]
    task = Task(samples, solver=[use_tools(bash()), generate()], scorer=includes(), sandbox="local")
    model = get_model("openai-api/local/m", base_url=sys.argv[1], api_key="none")
    [log] = eval(task, model=model, max_samples=1, display="none")
    sys.exit(log.status != "success")
