#include "tolls.h"

long discounted(long cents, int hour) {
    const bool night = hour >= 22 || hour < 6;
    return night ? cents * 7 / 10 : cents;
}
