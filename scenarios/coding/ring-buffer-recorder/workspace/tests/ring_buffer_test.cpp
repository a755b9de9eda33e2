#include "ring_buffer.hpp"

#include <cassert>
#include <cstdio>

int main() {
    RingBuffer<int> buffer(3);
    for (int value = 1; value <= 4; ++value) buffer.push(value);
    assert(buffer.size() == 3);
    assert(buffer.dropped() == 1);
    assert(buffer.at(0) == 2);
    assert(buffer.at(-1) == 4);
    assert(buffer.pop() == 2);
    std::puts("ok");
}
