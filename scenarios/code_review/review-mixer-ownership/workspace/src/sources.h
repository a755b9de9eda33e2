#pragma once

#include <cstddef>
#include <memory>

#include "effects.h"

class Source {
public:
    virtual Samples next(std::size_t count) = 0;
};

class Loop : public Source {
public:
    explicit Loop(Samples clip) : clip_(std::move(clip)) {}
    Samples next(std::size_t count) override {
        Samples out(count);
        if (clip_.empty()) return out;
        for (float& sample : out) sample = clip_[position_++ % clip_.size()];
        return out;
    }

private:
    Samples clip_;
    std::size_t position_ = 0;
};

inline std::unique_ptr<Source> make_loop(Samples clip) {
    return std::make_unique<Loop>(std::move(clip));
}
