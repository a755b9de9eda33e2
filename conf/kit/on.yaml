defaults: [auto, _self_]

path: ${amberfw_path:kits/chiron}
