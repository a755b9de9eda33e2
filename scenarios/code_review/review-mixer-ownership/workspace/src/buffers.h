#pragma once

#include <cstddef>
#include <cstdio>

class DelayLine {
public:
    explicit DelayLine(std::size_t size) : data_(new float[size + 1]()), size_(size + 1) {}
    ~DelayLine() { delete[] data_; }

    float shift(float sample) {
        data_[head_] = sample;
        head_ = (head_ + 1) % size_;
        return data_[head_];
    }

private:
    float* data_;
    std::size_t size_;
    std::size_t head_ = 0;
};

class RawFile {
public:
    explicit RawFile(const char* path) : file_(std::fopen(path, "wb")) {}
    RawFile(const RawFile&) = delete;
    RawFile& operator=(const RawFile&) = delete;
    ~RawFile() {
        if (file_) std::fclose(file_);
    }

    bool write(float sample) { return file_ && std::fwrite(&sample, sizeof sample, 1, file_) == 1; }

private:
    std::FILE* file_;
};
