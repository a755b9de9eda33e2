#pragma once

#include <memory>
#include <vector>

#include "effects.h"

struct Bus;
struct Group;

struct Track {
    Chain effects;
    std::weak_ptr<Group> group;
    std::shared_ptr<Bus> output;
};

struct Bus {
    std::vector<std::shared_ptr<Track>> inputs;
};

inline void route(const std::shared_ptr<Track>& track, const std::shared_ptr<Bus>& bus) {
    track->output = bus;
    bus->inputs.push_back(track);
}

struct Group {
    std::vector<std::shared_ptr<Track>> members;
};

inline void join(const std::shared_ptr<Track>& track, const std::shared_ptr<Group>& group) {
    track->group = group;
    group->members.push_back(track);
}
