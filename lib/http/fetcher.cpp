#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <system_error>
#include <thread>
#include <unordered_map>

#include "http/client.h"
#include "http/transfer.h"

namespace goodput::http {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// Past this many, curl closes the connection that has been idle longest.
constexpr long kMaxKeptConnections = 32'768;
// A burst starts in slices, so that early replies are read, and freed, while the rest connect.
constexpr int kStartsPerTurn = 64;

class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "cannot fetch");
  }
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(descriptor_); }
  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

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

}  // namespace

struct Fetcher::State {
  explicit State(Tls settings) : tls(std::move(settings)) {
    raiseOpenFileLimit();
    watch(wakeUp.get(), CURL_POLL_IN);
    const curl_socket_callback onSocket = [](CURL*, int socket, int what, void* self, void*) {
      static_cast<State*>(self)->watch(socket, what);
      return 0;
    };
    const curl_multi_timer_callback onTimer = [](CURLM*, long milliseconds, void* self) {
      static_cast<State*>(self)->curlDeadline =
          milliseconds < 0 ? Clock::time_point::max() : Clock::now() + milliseconds * 1ms;
      return 0;
    };
    curl_multi_setopt(multi.get(), CURLMOPT_SOCKETFUNCTION, onSocket);
    curl_multi_setopt(multi.get(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi.get(), CURLMOPT_TIMERFUNCTION, onTimer);
    curl_multi_setopt(multi.get(), CURLMOPT_TIMERDATA, this);
    curl_multi_setopt(multi.get(), CURLMOPT_MAXCONNECTS, kMaxKeptConnections);
  }

  void watch(int socket, int what) const {
    epoll_event event{.data = {.fd = socket}};
    if (what == CURL_POLL_REMOVE) {
      epoll_ctl(poller.get(), EPOLL_CTL_DEL, socket, nullptr);
      return;
    }
    if ((what & CURL_POLL_IN) != 0) event.events |= EPOLLIN;
    if ((what & CURL_POLL_OUT) != 0) event.events |= EPOLLOUT;
    if (epoll_ctl(poller.get(), EPOLL_CTL_ADD, socket, &event) != 0) {
      epoll_ctl(poller.get(), EPOLL_CTL_MOD, socket, &event);
    }
  }

  void run(const std::stop_token& stop) {
    const std::stop_callback onStop(stop, [this] { wake(); });
    while (!stop.stop_requested()) {
      startDue();
      serveSockets();
      if (curlDeadline <= Clock::now()) {
        curlDeadline = Clock::time_point::max();
        act(CURL_SOCKET_TIMEOUT);
      }
    }
  }

  void wake() const { eventfd_write(wakeUp.get(), 1); }

  std::unique_ptr<Job> takeDue() {
    const std::lock_guard lock(mutex);
    if (waiting.empty() || waiting.begin()->first > Clock::now()) return nullptr;
    return std::move(waiting.extract(waiting.begin()).mapped());
  }

  void startDue() {
    for (int started = 0; started < kStartsPerTurn; ++started) {
      auto job = takeDue();
      if (!job) return;
      job->transfer = std::make_unique<Transfer>(
          multi.get(), job->request, tls, Transfer::Options{.proxyUrl = "", .acceptGzip = true});
      CURL* handle = job->transfer->handle();
      running.emplace(handle, std::move(job));
    }
  }

  int millisecondsToSleep() {
    const std::lock_guard lock(mutex);
    const auto now = Clock::now();
    auto until = std::min(curlDeadline, now + 1h);
    if (!waiting.empty()) until = std::min(until, waiting.begin()->first);
    return std::max(std::chrono::ceil<std::chrono::milliseconds>(until - now), 0ms).count();
  }

  void serveSockets() {
    std::array<epoll_event, 256> events;
    const int ready = epoll_wait(poller.get(), events.data(), events.size(), millisecondsToSleep());
    for (const epoll_event& event : std::span(events).first(std::max(ready, 0))) {
      if (event.data.fd == wakeUp.get()) {
        eventfd_t count = 0;
        eventfd_read(wakeUp.get(), &count);
      } else {
        act(event.data.fd);
      }
    }
  }

  // Replies are handed over at once, so that few bodies are in memory together.
  void act(int socket) {
    int count = 0;
    curl_multi_socket_action(multi.get(), socket, 0, &count);
    while (const CURLMsg* message = curl_multi_info_read(multi.get(), &count)) {
      const auto job = std::move(running.extract(message->easy_handle).mapped());
      Reply reply = job->transfer->finish(message->data.result);
      job->transfer.reset();
      job->done(std::move(reply));
    }
  }

  Tls tls;
  Descriptor poller{epoll_create1(EPOLL_CLOEXEC)};
  Descriptor wakeUp{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  Clock::time_point curlDeadline = Clock::time_point::max();
  Multi multi = makeMulti();
  std::unordered_map<CURL*, std::unique_ptr<Job>> running;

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
