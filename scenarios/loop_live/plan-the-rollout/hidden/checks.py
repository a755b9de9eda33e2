import re


def listed(work):
    items = re.findall(r"^\W*\d+[.)]\W+(?:deploy\W+)?(\w+)", work.read("ROLLOUT.md").lower(), re.M)
    # A numbered note under the list is not a service.
    return [item for item in items if f"services/{item}.ini" in work.files]


def right_services(work):
    found, due = sorted(listed(work)), sorted(work.values["services"])
    assert found == due, f"the plan deploys {found}, but the release holds {due}"


def safe_order(work):
    due = work.values["services"]
    found = [name for name in listed(work) if name in due]
    assert found == due, f"the plan's order is {found}, but the calls require {due}"
