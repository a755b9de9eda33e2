#include <algorithm>
#include <deque>

#include "types.h"

class OrderQueue {
public:
    void add(Order order) { orders_.push_back(order); }

    // Keeps the first parcels in the newest order, and queues the rest as a new one.
    void split_newest(int keep, int new_id) {
        if (orders_.empty()) return;
        Order& newest = orders_.back();
        orders_.push_back({new_id, newest.priority, newest.deadline, newest.parcels - keep});
        newest.parcels = keep;
    }

    void cancel(int id) {
        auto has_id = [id](const Order& order) { return order.id == id; };
        orders_.erase(std::remove_if(orders_.begin(), orders_.end(), has_id), orders_.end());
    }

    void drop_empty() {
        auto is_empty = [](const Order& order) { return order.parcels == 0; };
        orders_.erase(std::remove_if(orders_.begin(), orders_.end(), is_empty));
    }

    void most_urgent_first() {
        std::sort(orders_.begin(), orders_.end(), [](const Order& a, const Order& b) {
            return a.priority > b.priority || a.deadline < b.deadline;
        });
    }

    void largest_first() {
        std::sort(orders_.begin(), orders_.end(), [](const Order& a, const Order& b) {
            if (a.parcels != b.parcels) return a.parcels > b.parcels;
            return a.id < b.id;
        });
    }

private:
    std::deque<Order> orders_;
};
