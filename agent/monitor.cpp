#include "agent/monitor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <thread>

namespace goodput::agent {
namespace {

using namespace std::chrono_literals;

/// After this long in one read, a source's previous reading no longer speaks for the hardware.
constexpr auto hungAfter = 10s;

constexpr Metric successMetric{"node_scrape_collector_success", Kind::Gauge,
                               "Whether the source was read in full."};
constexpr Metric versionMetric{"goodput_agent_state_version", Kind::Gauge,
                               "Changes whenever a hardware state does."};

/// Microseconds since 1970: exact as a double, and past every version of an earlier run.
std::int64_t firstVersion() { return std::chrono::system_clock::now().time_since_epoch() / 1us; }

Page readAlone(const Source& source) {
  Page page;
  try {
    source.read(page);
  } catch (const std::exception& error) {
    page.fail(error.what());
  }
  return page;
}

}  // namespace

Monitor::Monitor(std::vector<Source> sources, std::function<void()> onChange)
    : onChange_(std::move(onChange)), version_(firstVersion()) {
  for (auto& source : sources) {
    const int doorbell = source.watch ? eventfd(0, EFD_NONBLOCK) : -1;
    readers_.emplace_back(std::move(source), doorbell);
  }
  for (auto& reader : readers_) {
    if (reader.source.watch) std::thread([this, &reader] { watch(reader); }).detach();
  }
}

std::int64_t Monitor::version() const {
  const std::lock_guard lock(mutex_);
  return version_;
}

void Monitor::watch(Reader& reader) {
  const auto& [period, whileEmpty, wakeFile] = *reader.source.watch;
  while (true) {
    // Opened before the read, so that a change during the read still wakes the poll.
    const Descriptor announcer(wakeFile.empty() ? -1 : open(wakeFile.c_str(), O_RDONLY));
    refresh(reader);

    const bool periodic = period && (whileEmpty || !reader.latest.empty());
    std::array events{pollfd{reader.doorbell.get(), POLLIN}, pollfd{announcer.get(), POLLPRI}};
    poll(events.data(), events.size(), periodic ? static_cast<int>(period->count()) : -1);
    eventfd_t rings = 0;
    if (events[0].revents != 0) eventfd_read(reader.doorbell.get(), &rings);
  }
}

void Monitor::refresh(Reader& reader) {
  std::unique_lock lock(mutex_);
  const auto asked = reader.asked;
  const auto start = reader.busySince.emplace(Clock::now());
  lock.unlock();

  auto page = readAlone(reader.source);
  if (page.problem() != reader.latest.problem()) {
    std::fprintf(stderr, "%s: %s\n", reader.source.name.c_str(),
                 page.problem().empty() ? "readable again" : page.problem().c_str());
  }
  const bool changed = reader.source.watch && page.state() != reader.latest.state();

  lock.lock();
  reader.latest = std::move(page);
  reader.served = asked;
  reader.busySince.reset();
  reader.lastDuration = Clock::now() - start;
  if (changed) ++version_;
  lock.unlock();
  refreshed_.notify_one();
  if (changed) onChange_();
}

std::string Monitor::page(Clock::duration patience) {
  const auto start = Clock::now();
  std::vector<const Reader*> awaited;
  std::unique_lock lock(mutex_);
  for (auto& reader : readers_) {
    if (!reader.source.watch) continue;
    ++reader.asked;
    eventfd_write(reader.doorbell.get(), 1);
    // One slow driver must not delay every answer by the whole patience.
    const auto busyFor = start - reader.busySince.value_or(start);
    if (std::max(reader.lastDuration, busyFor) < patience) awaited.push_back(&reader);
  }
  lock.unlock();

  for (auto& reader : readers_) {
    if (!reader.source.watch) refresh(reader);
  }

  lock.lock();
  refreshed_.wait_until(lock, start + patience, [&] {
    return std::ranges::all_of(awaited, [](const auto* r) { return r->served == r->asked; });
  });
  return render();
}

std::string Monitor::render() const {
  std::string text;
  Page own;
  for (const auto& reader : readers_) {
    const bool hung = reader.busySince && Clock::now() - *reader.busySince > hungAfter;
    const bool current = reader.served > 0 && !hung;
    if (current) text += reader.latest.text();
    own.add(successMetric, {{"collector", reader.source.name}},
            current && reader.latest.problem().empty());
  }
  own.add(versionMetric, {}, version_);
  return text + own.text();
}

}  // namespace goodput::agent
