#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <utility>

// See docs/ring-buffer.md.
template <typename T>
class RingBuffer {
public:
    explicit RingBuffer(std::size_t capacity) { resize(capacity); }
    RingBuffer(const RingBuffer&) = delete;
    RingBuffer& operator=(const RingBuffer&) = delete;
    ~RingBuffer() { delete[] slots_; }

    void push(T value) {
        keep_newest(capacity_ - 1);
        slot(size_).emplace(std::move(value));
        ++size_;
    }

    T pop() {
        if (size_ == 0) throw std::out_of_range("the buffer is empty");
        T value(std::move(*slot(0)));
        remove_oldest();
        return value;
    }

    const T& at(std::ptrdiff_t index) const {
        const auto size = static_cast<std::ptrdiff_t>(size_);
        if (index < -size || index >= size) throw std::out_of_range("no such element");
        return *slot(index < 0 ? index + size : index);
    }

    void resize(std::size_t capacity) {
        if (capacity == 0) throw std::invalid_argument("the capacity must be at least 1");
        auto* slots = new std::optional<T>[capacity];
        keep_newest(capacity);
        for (std::size_t i = 0; i < size_; ++i) slots[i].emplace(std::move(*slot(i)));
        delete[] std::exchange(slots_, slots);
        capacity_ = capacity;
        head_ = 0;
    }

    void clear() {
        while (size_ > 0) remove_oldest();
    }

    std::size_t size() const { return size_; }
    std::size_t capacity() const { return capacity_; }
    std::size_t dropped() const { return dropped_; }

private:
    std::optional<T>& slot(std::size_t offset) const { return slots_[(head_ + offset) % capacity_]; }

    void remove_oldest() {
        slot(0).reset();
        head_ = (head_ + 1) % capacity_;
        --size_;
    }

    void keep_newest(std::size_t count) {
        for (; size_ > count; ++dropped_) remove_oldest();
    }

    std::optional<T>* slots_ = nullptr;
    std::size_t capacity_ = 0, head_ = 0, size_ = 0, dropped_ = 0;
};
