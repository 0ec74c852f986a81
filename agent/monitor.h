#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>

#include "agent/files.h"
#include "agent/page.h"

namespace goodput::agent {

using Clock = std::chrono::steady_clock;

/// How a source is read on a thread of its own: for each page, and in between as set here.
struct Watch {
  /// While the source lists anything. Absent: only for pages.
  std::optional<std::chrono::milliseconds> period;
  /// Keeps to the period even while the source lists nothing.
  bool whileEmpty = false;
  /// A file on which the kernel announces changes to `poll`.
  std::string wakeFile;
};

struct Source {
  /// The `collector` label.
  std::string name;
  /// May throw.
  std::function<void(Page&)> read;
  /// For whatever holds hardware state or can block in a driver.
  std::optional<Watch> watch;
};

/// Reads every source, each failing or hanging alone, and counts the changes of hardware state.
/// A thread that is stuck in a driver cannot be joined, so it lasts as long as the process.
class Monitor {
 public:
  /// `onChange` is called from any thread after version() has moved.
  Monitor(std::vector<Source> sources, std::function<void()> onChange);
  ~Monitor() = delete;

  /// Reads afresh. A source that needs longer than `patience` gives its previous reading. Not for
  /// two threads at once.
  std::string page(Clock::duration patience);

  std::int64_t version() const;

 private:
  struct Reader {
    Reader(Source source, int doorbell) : source(std::move(source)), doorbell(doorbell) {}

    Source source;
    Descriptor doorbell;
    Page latest;
    /// Pages asked for, and how many of them had been when the latest reading began.
    std::uint64_t asked = 1;
    std::uint64_t served = 0;
    std::optional<Clock::time_point> busySince;
    Clock::duration lastDuration{};
  };

  [[noreturn]] void watch(Reader& reader);
  void refresh(Reader& reader);
  std::string render() const;

  std::function<void()> onChange_;
  mutable std::mutex mutex_;
  std::condition_variable refreshed_;
  std::list<Reader> readers_;
  std::int64_t version_;
};

}  // namespace goodput::agent
