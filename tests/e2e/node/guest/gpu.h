#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "base/descriptor.h"

namespace goodput::node {

/// The modelled GPU: a file on the node, which the trainer keeps busy and the exporter watches.
class Gpu {
 public:
  using Seconds = std::chrono::duration<double>;

  Gpu() : file_(open(kPath, O_RDWR | O_CREAT, 0666)) {
    if (!file_.valid() || ftruncate(file_.get(), sizeof *busy_) != 0) base::throwErrno(kPath);
    void* memory = mmap(nullptr, sizeof *busy_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
    if (memory == MAP_FAILED) base::throwErrno(kPath);
    busy_ = static_cast<std::atomic<double>*>(memory);
  }

  /// Until this process ends.
  void hold() const { flock(file_.get(), LOCK_EX); }

  /// By another process.
  bool isHeld() const {
    if (flock(file_.get(), LOCK_SH | LOCK_NB) != 0) return true;
    flock(file_.get(), LOCK_UN);
    return false;
  }

  /// Works for that long. The time is booked in slices, so that a sample can fall within a step.
  void compute(Seconds duration) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    const double before = busySeconds();
    for (Seconds done{}; done < duration;) {
      std::this_thread::sleep_for(std::min(duration - done, kSlice));
      done = std::min<Seconds>(Clock::now() - start, duration);
      *busy_ = before + done.count();
    }
  }

  /// Since the node booted.
  double busySeconds() const { return *busy_; }

 private:
  static constexpr auto kPath = "/gpu/0";
  static constexpr Seconds kSlice{0.05};

  base::Descriptor file_;
  std::atomic<double>* busy_ = nullptr;
};

}  // namespace goodput::node
