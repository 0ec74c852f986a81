#include "agent/stopwatch.h"

#include <unistd.h>

#include <algorithm>
#include <string>

#include "agent/files.h"
#include "agent/text.h"

namespace goodput::agent {
namespace {

// The agent's own /proc, not the host's, where its threads have other ids.
std::string threadFile(pid_t thread, const char* name) {
  return attribute("/proc/self/task/" + std::to_string(thread) + '/' + name);
}

double secondsOnRunQueues(pid_t thread) {
  return over(numberAt(words(threadFile(thread, "schedstat")), 1), 1e9).value_or(0);
}

}  // namespace

Stopwatch::Stopwatch()
    : thread_(gettid()), waitedAtStart_(secondsOnRunQueues(thread_)), start_(Clock::now()) {}

double Stopwatch::secondsAt(Clock::time_point time) const {
  const double waited = std::max(secondsOnRunQueues(thread_) - waitedAtStart_, 0.0);
  return std::max(std::chrono::duration<double>(time - start_).count() - waited, 0.0);
}

bool Stopwatch::isRunnable() const { return contains(threadFile(thread_, "stat"), ") R "); }

}  // namespace goodput::agent
