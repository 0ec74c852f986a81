#include "http/client.h"

#include <mutex>

#include "http/transfer.h"

namespace goodput::http {
namespace {

constexpr std::size_t maxIdleConnections = 16;
// curl wakes sooner for its own deadlines.
constexpr int longestPollMilliseconds = 60'000;

/// Drives the one transfer of `multi` to its end. Empty if stopped first.
std::optional<CURLcode> drive(CURLM* multi, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [multi] { curl_multi_wakeup(multi); });
  while (!stop.stop_requested()) {
    int count = 0;
    if (curl_multi_perform(multi, &count) != CURLM_OK) return CURLE_FAILED_INIT;
    if (const CURLMsg* done = curl_multi_info_read(multi, &count)) return done->data.result;
    curl_multi_poll(multi, nullptr, 0, longestPollMilliseconds, nullptr);
  }
  return std::nullopt;
}

}  // namespace

struct Client::State {
  Tls tls;
  std::optional<std::string> proxyUrl;
  std::mutex mutex;
  std::vector<Multi> idle;

  Multi borrow() {
    const std::lock_guard lock(mutex);
    if (idle.empty()) return makeMulti();
    Multi multi = std::move(idle.back());
    idle.pop_back();
    return multi;
  }

  void giveBack(Multi multi, bool timedOut) {
    const std::lock_guard lock(mutex);
    // What silenced this connection has probably silenced the others, and each would cost a
    // timeout.
    if (timedOut) idle.clear();
    if (idle.size() < maxIdleConnections) idle.push_back(std::move(multi));
  }

  Reply exchange(const Request& request, const std::function<bool(std::string_view)>* onData,
                 const std::stop_token& stop) {
    Multi multi = borrow();
    std::optional<Transfer> transfer;
    transfer.emplace(multi.get(), request, tls,
                     Transfer::Options{.proxyUrl = proxyUrl, .onData = onData});
    const auto result = drive(multi.get(), stop);
    if (!result) return {.failure = "cancelled"};
    Reply reply = transfer->finish(*result);
    transfer.reset();
    giveBack(std::move(multi), result == CURLE_OPERATION_TIMEDOUT);
    return reply;
  }
};

Client::Client(Tls tls, std::string proxyUrl) : state_(std::make_unique<State>()) {
  state_->tls = std::move(tls);
  if (!proxyUrl.empty()) state_->proxyUrl = std::move(proxyUrl);
}

Client::~Client() = default;

Reply Client::send(const Request& request, std::stop_token stop) {
  return state_->exchange(request, nullptr, stop);
}

Reply Client::stream(const Request& request, const std::function<bool(std::string_view)>& onData,
                     std::stop_token stop) {
  return state_->exchange(request, &onData, stop);
}

}  // namespace goodput::http
