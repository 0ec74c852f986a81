#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <thread>
#include <unordered_map>

#include "base/descriptor.h"
#include "http/client.h"
#include "http/transfer.h"

namespace goodput::http {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// For each request curl walks tables that do not grow, so peers are spread over many of them.
constexpr std::size_t shardCount = 32;
// Past this many in a shard, curl closes the connection that has been idle longest.
constexpr long maxKeptConnections = 32'768;
// Every long poll holds one. curl's default is four times this.
constexpr long bufferBytes = 4096;
// A burst starts in slices, so that early replies are read, and freed, while the rest connect.
constexpr int startsPerTurn = 64;

void raiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

struct Job {
  Request request;
  std::function<void(Reply)> done;
  /// Made only when the job starts, so that one that waits costs little.
  std::unique_ptr<Transfer> transfer;
};

/// Comes back with each epoll event.
struct Watched {
  int socket;
  unsigned shard;
};

void watch(int poller, Watched watched, int what) {
  if (what == CURL_POLL_REMOVE) {
    epoll_ctl(poller, EPOLL_CTL_DEL, watched.socket, nullptr);
    return;
  }
  epoll_event event{.data = {.u64 = std::bit_cast<std::uint64_t>(watched)}};
  if ((what & CURL_POLL_IN) != 0) event.events |= EPOLLIN;
  if ((what & CURL_POLL_OUT) != 0) event.events |= EPOLLOUT;
  if (epoll_ctl(poller, EPOLL_CTL_ADD, watched.socket, &event) != 0) {
    epoll_ctl(poller, EPOLL_CTL_MOD, watched.socket, &event);
  }
}

/// The connections to some of the peers, and the jobs that run on them.
class Shard {
 public:
  Shard(int poller, unsigned index) : poller_(poller), index_(index) {
    const curl_socket_callback onSocket = [](CURL*, int socket, int what, void* self, void*) {
      const auto& shard = *static_cast<Shard*>(self);
      watch(shard.poller_, {socket, shard.index_}, what);
      return 0;
    };
    const curl_multi_timer_callback onTimer = [](CURLM*, long milliseconds, void* self) {
      static_cast<Shard*>(self)->deadline_ =
          milliseconds < 0 ? Clock::time_point::max() : Clock::now() + milliseconds * 1ms;
      return 0;
    };
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, onSocket);
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, onTimer);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, maxKeptConnections);
  }
  Shard(const Shard&) = delete;

  Clock::time_point deadline() const { return deadline_; }

  void start(std::unique_ptr<Job> job, const Tls& tls) {
    job->transfer = std::make_unique<Transfer>(
        multi_.get(), job->request, tls, Transfer::Options{.proxyUrl = "", .acceptGzip = true});
    CURL* handle = job->transfer->handle();
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, bufferBytes);
    running_.emplace(handle, std::move(job));
  }

  void serveDeadline(Clock::time_point now) {
    if (deadline_ > now) return;
    deadline_ = Clock::time_point::max();
    serve(CURL_SOCKET_TIMEOUT);
  }

  // Replies are handed over at once, so that few bodies are in memory together.
  void serve(int socket) {
    int count = 0;
    curl_multi_socket_action(multi_.get(), socket, 0, &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
      const auto job = std::move(running_.extract(message->easy_handle).mapped());
      Reply reply = job->transfer->finish(message->data.result);
      job->transfer.reset();
      job->done(std::move(reply));
    }
  }

 private:
  const int poller_;
  const unsigned index_;
  Clock::time_point deadline_ = Clock::time_point::max();
  Multi multi_ = makeMulti();
  std::unordered_map<CURL*, std::unique_ptr<Job>> running_;
};

std::size_t shardOf(std::string_view url) {
  const std::string_view origin = url.substr(0, url.find('/', url.find("//") + 2));
  return std::hash<std::string_view>()(origin) % shardCount;
}

}  // namespace

struct Fetcher::State {
  explicit State(Tls settings) : tls(std::move(settings)) {
    if (!poller.valid() || !wakeUp.valid()) base::throwErrno("cannot fetch");
    raiseOpenFileLimit();
    watch(poller.get(), {wakeUp.get(), 0}, CURL_POLL_IN);
    for (unsigned index = 0; index < shardCount; ++index) shards.emplace_back(poller.get(), index);
  }

  void run(const std::stop_token& stop) {
    const std::stop_callback onStop(stop, [this] { wake(); });
    while (!stop.stop_requested()) {
      startDue();
      serveSockets();
      const auto now = Clock::now();
      for (Shard& shard : shards) shard.serveDeadline(now);
    }
  }

  void wake() const { eventfd_write(wakeUp.get(), 1); }

  std::unique_ptr<Job> takeDue() {
    const std::lock_guard lock(mutex);
    if (waiting.empty() || waiting.begin()->first > Clock::now()) return nullptr;
    return std::move(waiting.extract(waiting.begin()).mapped());
  }

  void startDue() {
    for (int started = 0; started < startsPerTurn; ++started) {
      auto job = takeDue();
      if (!job) return;
      Shard& shard = shards[shardOf(job->request.url)];
      shard.start(std::move(job), tls);
    }
  }

  int millisecondsToSleep() {
    const std::lock_guard lock(mutex);
    const auto now = Clock::now();
    auto until = now + 1h;
    for (const Shard& shard : shards) until = std::min(until, shard.deadline());
    if (!waiting.empty()) until = std::min(until, waiting.begin()->first);
    return std::max(std::chrono::ceil<std::chrono::milliseconds>(until - now), 0ms).count();
  }

  void serveSockets() {
    std::array<epoll_event, 256> events;
    const int ready = epoll_wait(poller.get(), events.data(), events.size(), millisecondsToSleep());
    for (const epoll_event& event : std::span(events).first(std::max(ready, 0))) {
      const auto [socket, shard] = std::bit_cast<Watched>(std::uint64_t{event.data.u64});
      if (socket == wakeUp.get()) {
        eventfd_t count = 0;
        eventfd_read(wakeUp.get(), &count);
      } else {
        shards[shard].serve(socket);
      }
    }
  }

  Tls tls;
  base::Descriptor poller{epoll_create1(EPOLL_CLOEXEC)};
  base::Descriptor wakeUp{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::deque<Shard> shards;

  std::mutex mutex;
  std::multimap<Clock::time_point, std::unique_ptr<Job>> waiting;
  std::jthread thread;
};

Fetcher::Fetcher(Tls tls) : state_(std::make_unique<State>(std::move(tls))) {
  state_->thread = std::jthread([this](const std::stop_token& stop) { state_->run(stop); });
}

// The thread ends first, because a callback that is running may still call fetch().
Fetcher::~Fetcher() { state_->thread = {}; }

void Fetcher::fetch(Request request, std::chrono::milliseconds delay,
                    std::function<void(Reply)> done) {
  auto job = std::make_unique<Job>(Job{std::move(request), std::move(done)});
  const std::lock_guard lock(state_->mutex);
  const auto place = state_->waiting.emplace(Clock::now() + delay, std::move(job));
  if (place == state_->waiting.begin()) state_->wake();
}

}  // namespace goodput::http
