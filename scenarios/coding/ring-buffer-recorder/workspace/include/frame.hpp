#pragma once

#include <memory>

struct Frame {
    Frame(long taken_at, std::size_t bytes) : taken_at(taken_at), payload(new char[bytes]) {}

    const long taken_at;
    std::unique_ptr<char[]> payload;
};
