#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "types.h"

class Stock {
public:
    explicit Stock(std::map<std::string, int> opening) : counts_(std::move(opening)) {}

    void receive(const std::string& sku, int quantity) { counts_[sku] += quantity; }

    bool can_supply(const std::string& sku, int quantity) {
        return counts_[sku] >= quantity;
    }

    std::size_t products() const { return counts_.size(); }

    void place(Slot slot, const std::string& sku) { contents_[slot] = sku; }

    std::string product_at(Slot slot) {
        return contents_.count(slot) ? contents_[slot] : std::string();
    }

    void block(Slot slot) { blocked_.insert(slot); }

    bool is_blocked(Slot slot) const {
        return std::find(blocked_.begin(), blocked_.end(), slot) != blocked_.end();
    }

    void forget_sold_out() {
        for (auto it = counts_.begin(); it != counts_.end();) {
            if (it->second == 0) {
                it = counts_.erase(it);
            } else {
                ++it;
            }
        }
    }

    void merge_product(const std::string& old_sku, const std::string& new_sku) {
        int& old_count = counts_.at(old_sku);
        counts_.emplace(new_sku, 0);
        counts_.at(new_sku) += std::exchange(old_count, 0);
    }

private:
    std::map<std::string, int> counts_;
    std::unordered_map<Slot, std::string, SlotHash> contents_;
    std::set<Slot> blocked_;
};
