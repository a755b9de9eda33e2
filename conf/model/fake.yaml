# A server on loopback that plays each scenario's solutions. Its score says nothing about a real model.
label: fake
name: fake
base_url: ""  # chosen when its server starts
fake: true
profile: null  # careful, sloppy, looping, careless or deaf; by default, the one that the suite names
context_window: 131072
