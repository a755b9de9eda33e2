#include <mutex>
#include <string>
#include <vector>

#include "effects.h"
#include "sources.h"

Samples render(Source& source, Effect& effect, std::size_t count) {
    Samples samples = source.next(count);
    effect.process(samples);
    return samples;
}

Samples quieter(Samples samples, Gain gain) {
    gain.process(samples);
    return samples;
}

std::vector<Samples> audition(const Samples& clip) {
    std::vector<Effect> candidates;
    candidates.push_back(Gain(0.5f));
    candidates.push_back(Gain(2.0f));
    std::vector<Samples> results;
    for (Effect& candidate : candidates) {
        results.push_back(render(*make_loop(clip), candidate, clip.size()));
    }
    return results;
}

class TakeLog {
public:
    void add(const std::string& name) {
        std::unique_lock<std::mutex> hold(mutex_, std::defer_lock);
        if (name.empty()) return;
        hold.lock();
        names_.push_back(name);
    }

    void rename(std::size_t index, const std::string& name) {
        mutex_.lock();
        names_.at(index) = name;
        mutex_.unlock();
    }

private:
    std::mutex mutex_;
    std::vector<std::string> names_;
};
