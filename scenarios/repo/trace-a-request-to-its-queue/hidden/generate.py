AREAS = {
    "marine": ["berths", "moorings", "pilots", "tugs", "anchorages"],
    "cargo": ["containers", "manifests", "reefers", "pallets", "seals"],
    "customs": ["declarations", "inspections", "permits", "bonds", "duties"],
    "yard": ["cranes", "stacks", "chassis", "forklifts", "sheds"],
    "gate": ["appointments", "badges", "trucks", "weighings", "escorts"],
    "finance": ["invoices", "deposits", "rebates", "tariffs", "disputes"],
    "rail": ["wagons", "sidings", "shunts", "waybills", "locomotives"],
    "supply": ["bunkers", "provisions", "linens", "spares", "skips"],
}
VERBS = ["approve", "cancel", "hold", "release", "renew", "transfer", "suspend", "confirm"]
FIELDS = ["vessel", "agent", "terminal", "voyage", "remarks", "operator", "shift", "contract"]
LANES = ["urgent", "routine", "bulk", "overnight", "partners", "documents", "ledger", "alerts"]

MODEL = """\
from dataclasses import dataclass


@dataclass
class Record:
    id: str
    state: str = "new"
{fields}
    def as_json(self):
        return {{name: value for name, value in vars(self).items() if value}}
"""
REPOSITORY = '''\
"""Storage of {noun}."""

from {module}.models import Record

_records = {{}}


def get(record_id):
    return _records.setdefault(record_id, Record(record_id))


def in_state(state):
    return [record for record in _records.values() if record.state == state]
'''
VIEW = """

def post_{verb}(record_id, body):
    if len(body.get("reason", "")) > {limit}:
        return 422, {{"error": "the reason is too long"}}
    service.{verb}(record_id, body.get("reason", ""))
    return 202, repository.get(record_id).as_json()
"""
ACTION = """

def {verb}(record_id, reason):
    repository.get(record_id).state = "{verb}"
    audit.record({code}, record_id)
    jobs.enqueue("{job}", record_id=record_id, reason=reason)
"""
HANDOVER = """

def {verb}(record_id, reason):
    repository.get(record_id).state = "{verb}"
    {alias}.{other_verb}(record_id, reason)
"""
LEGACY = """

def post_{verb}(record_id, body):
    audit.record({code}, record_id)
    jobs.enqueue("{job}", record_id=record_id, reason=body.get("note", ""))
    return 200, {{"ok": True}}
"""
TEST = """\
import unittest

from {module} import repository, views


class ViewTest(unittest.TestCase):
    def test_{verb}(self):
        status, _ = views.post_{verb}("{record}", {{"reason": "asked by the agent"}})
        self.assertEqual(status, 202)
        self.assertEqual(repository.get("{record}").state, "{verb}")
"""


def section(name, entries):
    return f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in sorted(entries.items()))


class Portal:
    def __init__(self, rng):
        self.rng = rng
        self.area = {noun: area for area, nouns in AREAS.items() for noun in nouns}
        self.verbs = {noun: sorted(rng.sample(VERBS, 4)) for noun in self.area}
        actions = [(noun, verb) for noun, verbs in self.verbs.items() for verb in verbs]
        codes = iter(rng.sample(range(10000, 100000), 2 * len(actions)))
        self.code = {action: next(codes) for action in actions}
        self.legacy_code = {action: next(codes) for action in actions}
        self.lane = {action: rng.choice(LANES) for action in actions}
        # Half of the resources hand one action to the other half, so no chain is circular.
        nouns = rng.sample(list(self.area), len(self.area))
        self.handover = {
            self.any_action(noun): self.any_action(other)
            for noun, other in zip(nouns[::2], nouns[1::2], strict=True)
        }
        self.moved = {
            action: rng.choice([lane for lane in LANES if lane != self.lane[action]])
            for action in [*self.handover.values(), *rng.sample(actions, 20)]
        }
        names = iter(rng.sample(range(0x100000, 0x1000000), 2 * len(LANES)))
        self.queues = {
            environment: {lane: f"hq-{next(names):x}" for lane in LANES}
            for environment in ("staging", "production")
        }

    def any_action(self, noun):
        return noun, self.rng.choice(self.verbs[noun])

    def module(self, noun):
        return f"portal.{self.area[noun]}.{noun}"

    def folder(self, noun):
        return self.module(noun).replace(".", "/")

    def service(self, noun):
        imports = (
            f"from portal.core import audit, jobs\nfrom {self.module(noun)} import repository\n"
        )
        body = ""
        for verb in self.verbs[noun]:
            if (noun, verb) in self.handover:
                other, other_verb = self.handover[noun, verb]
                imports += f"from {self.module(other)} import service as linked\n"
                body += HANDOVER.format(verb=verb, alias="linked", other_verb=other_verb)
            else:
                body += ACTION.format(verb=verb, code=self.code[noun, verb], job=f"{noun}.{verb}")
        return f'"""What can be done with {noun}."""\n\n{imports}{body}'

    def resource_files(self, noun):
        module, folder, verbs = self.module(noun), self.folder(noun), self.verbs[noun]
        fields = "".join(f'    {name}: str = ""\n' for name in self.rng.sample(FIELDS, 4))
        views = [VIEW.format(verb=verb, limit=self.rng.choice([200, 500])) for verb in verbs]
        legacy = [
            LEGACY.format(verb=verb, code=self.legacy_code[noun, verb], job=f"{noun}.{verb}")
            for verb in verbs
        ]
        test = TEST.format(module=module, verb=verbs[0], record=self.rng.randrange(100, 1000))
        return {
            f"{folder}/__init__.py": f'"""The port\'s {noun}."""\n',
            f"{folder}/models.py": MODEL.format(fields=fields),
            f"{folder}/repository.py": REPOSITORY.format(noun=noun, module=module),
            f"{folder}/service.py": self.service(noun),
            f"{folder}/views.py": f"from {module} import repository, service\n" + "".join(views),
            f"{folder}/legacy.py": "from portal.core import audit, jobs\n" + "".join(legacy),
            f"tests/test_{noun}.py": test,
        }

    def urls(self, area):
        imports, routes = "", ""
        for noun in AREAS[area]:
            for version, name in (("v1", "legacy"), ("v2", "views")):
                imports += f"from {self.module(noun)} import {name} as {noun}_{name}\n"
                for verb in self.verbs[noun]:
                    path = f"/api/{version}/{area}/{noun}/<id>/{verb}"
                    routes += f'    ("POST", "{path}", {noun}_{name}.post_{verb}),\n'
        return f"{imports}\nROUTES = [\n{routes}]\n"

    def files(self):
        files = {"tests/__init__.py": ""}
        for area, nouns in AREAS.items():
            lanes = {".".join(job): lane for job, lane in self.lane.items() if job[0] in nouns}
            files[f"config/base/{area}.ini"] = section("lanes", lanes)
            files[f"portal/{area}/__init__.py"] = ""
            files[f"portal/{area}/urls.py"] = self.urls(area)
            for noun in nouns:
                files |= self.resource_files(noun)
        for environment, queues in self.queues.items():
            files[f"config/{environment}/queues.ini"] = section("queues", queues)
        moved = {".".join(job): lane for job, lane in self.moved.items()}
        files["config/production/capacity.ini"] = section("lanes", moved)
        return files


def generate(rng, workspace):
    portal = Portal(rng)
    files = portal.files()
    for folder in {name.rpartition("/")[0] for name in files}:
        (workspace / folder).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (workspace / name).write_text(text)

    (noun, verb), final = rng.choice(list(portal.handover.items()))
    record = rng.randrange(100, 1000)
    lane = portal.moved[final]
    return {
        "url": f"/api/v2/{portal.area[noun]}/{noun}/{record}/{verb}",
        "noun": noun,
        "verb": verb,
        "record": record,
        "folder": portal.folder(noun),
        "final_folder": portal.folder(final[0]),
        "final_module": portal.module(final[0]),
        "job": ".".join(final),
        "lane": lane,
        "code": portal.code[final],
        "legacy_code": portal.legacy_code[noun, verb],
        "queue": portal.queues["production"][lane],
        "usual_queue": portal.queues["production"][portal.lane[final]],
        "staging_queue": portal.queues["staging"][lane],
    }
