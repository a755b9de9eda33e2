from configparser import ConfigParser

from printfarm.farm import Farm
from printfarm.policies import policy_names


class SettingsError(Exception):
    pass


def load_farm(text):
    parser = ConfigParser()
    parser.read_string(text)
    policy = parser.get("farm", "policy", fallback="rotate")
    if policy not in policy_names():
        raise SettingsError(f"[farm] policy: {policy!r} is not a policy")
    farm = Farm(policy)
    for name, bed in parser.items("printers"):
        farm.add_printer(name, int(bed))
    return farm
