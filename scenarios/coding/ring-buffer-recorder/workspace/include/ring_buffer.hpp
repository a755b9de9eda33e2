#pragma once

#include <cstddef>

// See docs/ring-buffer.md.
template <typename T>
class RingBuffer {
public:
    explicit RingBuffer(std::size_t capacity);

    void push(T value);
    T pop();
    const T& at(std::ptrdiff_t index) const;
    void resize(std::size_t capacity);
    void clear();

    std::size_t size() const;
    std::size_t capacity() const;
    std::size_t dropped() const;
};
