#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

struct Slot {
    int aisle;
    int shelf;
};

inline bool operator==(const Slot& a, const Slot& b) {
    return a.aisle == b.aisle && a.shelf == b.shelf;
}

inline bool operator<(const Slot& a, const Slot& b) {
    return std::tie(a.aisle, a.shelf) < std::tie(b.aisle, b.shelf);
}

struct SlotHash {
    std::size_t operator()(const Slot& slot) const {
        return std::hash<int>{}(slot.aisle * 1009 + slot.shelf);
    }
};

struct Order {
    int id;
    int priority;
    long deadline;
    int parcels;
};

struct Stop {
    Slot slot;
    int quantity;
};

using Round = std::vector<Stop>;
