#include <algorithm>
#include <array>

#include "types.h"

constexpr std::array<int, 3> kChilledAisles{4, 5, 12};

bool is_chilled(Slot slot) {
    return std::find(kChilledAisles.begin(), kChilledAisles.end(), slot.aisle) != kChilledAisles.end();
}

Round in_walking_order(Round round) {
    std::sort(round.begin(), round.end(), [](const Stop& a, const Stop& b) { return a.slot < b.slot; });
    return round;
}

// A trolley holds only so much, so what is left over is fetched on a second visit.
void limit_last_stop(Round& round, int capacity) {
    if (round.empty() || round.back().quantity <= capacity) return;
    Stop& last = round.back();
    round.push_back({last.slot, last.quantity - capacity});
    last.quantity = capacity;
}

void add_return_legs(Round& round) {
    for (std::size_t i = round.size(); i-- > 0;) {
        Slot slot = round[i].slot;
        round.push_back({slot, 0});
    }
}

int items(const Round& round) {
    int total = 0;
    for (Stop stop : round) total += stop.quantity;
    return total;
}
