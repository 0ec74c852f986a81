#include "agent/sources/probe.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>

#include "agent/files.h"

namespace goodput::agent {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t blockBytes = 4096;
/// The fewest that give a 99.9th percentile.
constexpr std::size_t window = 1000;
constexpr std::size_t maxTargets = 16;
constexpr std::size_t maxEntriesSearched = 256;
/// So that one crowded folder does not use up the search.
constexpr std::size_t maxEntriesPerFolder = 32;
constexpr auto searchPause = 10s;
constexpr auto firstProbePatience = 200ms;

constexpr Metric latencyMetric{"goodput_probe_read_latency_seconds", Kind::Gauge,
                               "Quantiles of the last 1000 direct reads."};
constexpr Metric pendingMetric{"goodput_probe_pending_seconds", Kind::Gauge,
                               "For how long the path has not answered."};
constexpr Metric stalledMetric{"goodput_probe_stalled", Kind::State,
                               "The path has not answered within the timeout."};

/// How a dead FUSE daemon, a soft NFS mount or a file system that shut down says "no answer".
bool meansNoAnswer(int error) {
  constexpr std::array errors{ENOTCONN, ECONNABORTED, EIO, ESTALE, ETIMEDOUT, EHOSTDOWN, ESHUTDOWN};
  return std::ranges::count(errors, error) > 0;
}

/// The kernel keeps no answer to statfs, so it reaches the server or the daemon. stat may not, but
/// it tells of a FUSE mount that is closed to us, for which statfs makes up an answer.
int errorOfAsking(const std::string& path) {
  struct statfs system{};
  struct stat status{};
  return statfs(path.c_str(), &system) == 0 && stat(path.c_str(), &status) == 0 ? 0 : errno;
}

int openDirect(const std::string& path) {
  constexpr int flags = O_RDONLY | O_DIRECT | O_NONBLOCK;
  // Only its owner may spare a file the update of its access time.
  const int file = open(path.c_str(), flags | O_NOATIME);
  return file < 0 && errno == EPERM ? open(path.c_str(), flags) : file;
}

/// Zero unless it can be read past the page cache.
std::uint64_t readableBlocks(const std::string& path) {
  const Descriptor file(openDirect(path));
  const auto bytes = file.valid() ? lseek(file.get(), 0, SEEK_END) : 0;
  return bytes > 0 ? std::max<std::uint64_t>(bytes / blockBytes, 1) : 0;
}

/// Unlike entries(), it stops early in a folder of millions.
std::vector<std::string> firstEntries(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  std::vector<std::string> paths;
  while (listing && paths.size() < maxEntriesPerFolder) {
    const auto* entry = readdir(listing.get());
    if (!entry) break;
    if (entry->d_name[0] != '.') paths.push_back(folder + "/" + entry->d_name);
  }
  return paths;
}

}  // namespace

double quantile(const std::vector<double>& sorted, double share) {
  const auto rank = std::ceil(share * static_cast<double>(sorted.size()));
  return sorted[static_cast<std::size_t>(rank) - 1];
}

Probe::Probe(const std::string& root, const std::string& path, ProbeTiming timing)
    : path_(path),
      localPath_(root + path),
      timing_(timing),
      searched_(Clock::now() - searchPause) {}

std::shared_ptr<const Probe> Probe::start(const std::string& root, const std::string& path,
                                          ProbeTiming timing) {
  const auto probe = std::make_shared<Probe>(root, path, timing);
  std::thread([probe, timing] {
    while (true) {
      probe->probeOnce();
      std::this_thread::sleep_for(Seconds(timing.intervalSeconds));
    }
  }).detach();
  std::unique_lock lock(probe->mutex_);
  probe->answered_.wait_for(lock, firstProbePatience, [&] { return probe->hasAnswered_; });
  return probe;
}

void Probe::probeOnce() {
  awaitAnswer();
  if (targets_.empty() && Clock::now() - searched_ >= searchPause) findTargets();
  const auto [latency, readError] = timeRead();
  // A mount can answer statfs from memory while every read fails.
  const int error = latency || meansNoAnswer(readError) ? readError : errorOfAsking(localPath_);

  const std::lock_guard lock(mutex_);
  if (latency) latencies_.push_back(*latency);
  if (latencies_.size() > window) latencies_.pop_front();
  if (targets_.empty()) latencies_.clear();
  if (meansNoAnswer(error)) return;
  unanswered_.reset();
  stalled_ = false;
  refusal_.assign(error, std::generic_category());
  hasAnswered_ = true;
  answered_.notify_all();
}

void Probe::awaitAnswer() {
  const std::lock_guard lock(mutex_);
  if (!unanswered_) unanswered_.emplace();
}

void Probe::findTargets() {
  searched_ = Clock::now();
  struct stat top{};
  if (stat(localPath_.c_str(), &top) != 0) return;
  if (S_ISREG(top.st_mode) || S_ISBLK(top.st_mode)) addTarget(localPath_);
  if (!S_ISDIR(top.st_mode)) return;

  auto paths = firstEntries(localPath_);
  for (std::size_t seen = 0; seen < maxEntriesSearched && !paths.empty(); ++seen) {
    const auto path = std::move(paths.back());
    paths.pop_back();
    // Links and mounts below lead to other storage than the one that is watched.
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) continue;
    noteAnswer();
    if (S_ISREG(status.st_mode)) addTarget(path);
    if (targets_.size() == maxTargets) return;
    if (S_ISDIR(status.st_mode) && status.st_dev == top.st_dev) {
      std::ranges::move(firstEntries(path), std::back_inserter(paths));
    }
  }
}

/// A long search on a slow mount is not a stall while its steps are answered.
void Probe::noteAnswer() {
  const std::lock_guard lock(mutex_);
  unanswered_.emplace();
  stalled_ = false;
}

void Probe::addTarget(const std::string& path) {
  if (const auto blocks = readableBlocks(path)) targets_.push_back({path, blocks});
}

Probe::Read Probe::timeRead() {
  if (targets_.empty()) return {};
  const auto target = targets_.begin() + static_cast<long>(random_() % targets_.size());
  const auto offset = static_cast<off_t>(random_() % target->blocks * blockBytes);
  alignas(blockBytes) std::array<char, blockBytes> block;

  // Opened each time: a file held open would keep its mount from being unmounted.
  errno = 0;
  const Descriptor file(openDirect(target->path));
  int error = errno;
  if (file.valid()) {
    const Stopwatch stopwatch;
    const auto bytes = pread(file.get(), block.data(), block.size(), offset);
    if (bytes > 0) return {stopwatch.secondsAt(Clock::now())};
    error = bytes < 0 ? errno : 0;
  }
  if (!meansNoAnswer(error)) targets_.erase(target);
  return {.error = error};
}

void Probe::report(Page& page) const {
  // Taken before the lock: while this thread holds that, no answer can be noted.
  const auto now = Clock::now();
  std::unique_lock lock(mutex_);
  // A thread that is runnable may have had its answer long ago, and lack only a CPU to say so.
  const bool asleep = unanswered_ && !unanswered_->isRunnable();
  const double pending = unanswered_ ? unanswered_->secondsAt(now) : 0;
  if (asleep && pending >= timing_.timeoutSeconds) stalled_ = true;
  const bool stalled = stalled_;
  if (refusal_ && !stalled) return page.fail(path_ + ": " + refusal_.message());
  // After a restart on a hung mount, a 0 would pass for a recovery.
  const bool known = stalled || hasAnswered_;
  std::vector sorted(latencies_.begin(), latencies_.end());
  lock.unlock();

  const Label path{"path", path_};
  page.add(pendingMetric, {path}, pending);
  if (!known) return page.fail(path_ + " has not answered yet");
  page.add(stalledMetric, {path}, stalled);
  if (sorted.empty()) return;
  std::ranges::sort(sorted);
  for (const auto* share : {"0.5", "0.95", "0.99", "0.999"}) {
    page.add(latencyMetric, {path, {"quantile", share}}, quantile(sorted, std::stod(share)));
  }
}

}  // namespace goodput::agent
