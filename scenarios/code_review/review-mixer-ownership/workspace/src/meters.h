#pragma once

#include <algorithm>
#include <mutex>

class LevelListener {
public:
    virtual void on_level(float level) = 0;

protected:
    ~LevelListener() = default;
};

class PeakMeter final : public LevelListener {
public:
    PeakMeter() { reset(); }

    void on_level(float level) override {
        std::lock_guard<std::mutex> hold(mutex_);
        peak_ = std::max(peak_, level);
    }

    void reset() {
        std::lock_guard<std::mutex> hold(mutex_);
        peak_ = 0;
    }

private:
    std::mutex mutex_;
    float peak_;
};
