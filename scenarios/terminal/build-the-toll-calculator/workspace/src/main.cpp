#include <cstdio>

#include "tolls.h"

int main(int argc, char** argv) {
    std::FILE* input = argc == 2 ? std::fopen(argv[1], "r") : nullptr;
    if (!input) {
        std::fputs("usage: tolls CROSSINGS\n", stderr);
        return 2;
    }
    long total = 0;
    int hour, axles;
    while (std::fscanf(input, "%d %d", &hour, &axles) == 2) {
        total += discounted(price(axles), hour);
    }
    std::fclose(input);
    std::printf("total %ld cents\n", total);
}
