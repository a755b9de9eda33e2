#pragma once

#include <memory>
#include <utility>
#include <vector>

using Samples = std::vector<float>;

// On its own, an effect leaves the sound as it is.
class Effect {
public:
    virtual ~Effect() = default;
    virtual void process(Samples&) {}
};

class Gain : public Effect {
public:
    explicit Gain(float factor) : factor_(factor) {}
    void process(Samples& samples) override {
        for (float& sample : samples) sample *= factor_;
    }

private:
    float factor_;
};

class Chain : public Effect {
public:
    void add(std::unique_ptr<Effect> effect) { effects_.push_back(std::move(effect)); }
    void process(Samples& samples) override {
        for (auto& effect : effects_) effect->process(samples);
    }

private:
    std::vector<std::unique_ptr<Effect>> effects_;
};
