#pragma once

#include <cstddef>
#include <deque>
#include <stdexcept>

template <typename T>
class RingBuffer {
    std::deque<T> items;
    std::size_t limit = 0, lost = 0;

    void trim() {
        for (; items.size() > limit; ++lost) items.pop_front();
    }

public:
    explicit RingBuffer(std::size_t capacity) { resize(capacity); }

    void push(T value) {
        items.push_back(std::move(value));
        trim();
    }
    T pop() {
        T value(std::move(items.at(0)));
        items.pop_front();
        return value;
    }
    const T& at(std::ptrdiff_t index) const { return items.at(index < 0 ? items.size() + index : index); }
    void resize(std::size_t capacity) {
        if (!capacity) throw std::invalid_argument("capacity");
        limit = capacity;
        trim();
    }
    void clear() { items.clear(); }

    std::size_t size() const { return items.size(); }
    std::size_t capacity() const { return limit; }
    std::size_t dropped() const { return lost; }
};
