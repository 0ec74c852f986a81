#include "kube/transport.h"

#include <charconv>
#include <optional>

#include "base/back_off.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr int maxRetries = 10;
constexpr std::size_t maxReplyBytes = std::size_t{256} << 20;

ApiError aborted(const Call& call) { return {call.name(), 0, "Aborted", "cancelled"}; }

json::Document statusIn(const std::string& body) {
  try {
    return json::Document(body);
  } catch (const json::ParseError&) {
    return {};
  }
}

ApiError errorFrom(const Call& call, const http::Reply& reply) {
  if (!reply.failure.empty()) return {call.name(), 0, "Unreachable", reply.failure};
  const json::Document status = statusIn(reply.body);
  if (status["kind"].text() == "Status" && status["code"].integer() == reply.status) {
    return {call.name(), status.root()};
  }
  // The body is left out: a proxy's error page may quote the request's headers.
  return {call.name(), reply.status, "", "the server answered " + std::to_string(reply.status)};
}

std::string headerOf(const http::Reply& reply, std::string_view wanted) {
  for (const auto& [name, value] : reply.headers) {
    if (name == wanted) return value;
  }
  return {};
}

std::optional<milliseconds> retryAfter(const http::Reply& reply) {
  const std::string value = headerOf(reply, "retry-after");
  unsigned seconds = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), seconds);
  if (error != std::errc{} || *end != '\0') return std::nullopt;
  return std::chrono::seconds(seconds);
}

/// A stream that has begun is never repeated here: only its reader knows where to resume.
bool isRepeatable(const Call& call, const http::Reply& reply) {
  return call.method == "GET" && (!call.onData || reply.status / 100 != 2);
}

std::optional<milliseconds> retryDelay(const Call& call, const http::Reply& reply,
                                       const ApiError& error, int retries) {
  if (reply.broken && isRepeatable(call, reply)) return base::backOff(20ms, retries, 1s);
  const bool busy = error.code == 429 || error.code >= 500;
  return busy && !error.hasCause("DisruptionBudget") ? retryAfter(reply) : std::nullopt;
}

}  // namespace

Transport::Transport(Config config, std::string userAgent)
    : config_(std::move(config)), userAgent_(std::move(userAgent)), credentials_(config_) {}

std::string Transport::send(const Call& call, const CallOptions& options) {
  const std::stop_token stop = options.stop.stop_possible() ? options.stop : aborted_.get_token();
  Identity identity = identify(call, stop);
  const auto deadline = Clock::now() + options.timeout;
  bool renewed = false;
  for (int retries = 0;; ++retries) {
    // The server times a watch from when it opens, however late that is.
    const auto left =
        call.onData ? options.timeout : std::chrono::ceil<milliseconds>(deadline - Clock::now());
    http::Reply reply = attempt(call, identity, {left, stop, options.guarded});
    if (reply.ok()) {
      if (call.date) *call.date = headerOf(reply, "date");
      return std::move(reply.body);
    }
    if (stop.stop_requested()) throw aborted(call);

    const ApiError error = errorFrom(call, reply);
    auto delay = retryDelay(call, reply, error, retries);
    if (!renewed && identityChanged(call, identity, reply, stop)) {
      renewed = true;
      delay = 0ms;
    }
    if (!delay || retries == maxRetries || Clock::now() + *delay >= deadline) throw error;
    if (!sleepFor(*delay, stop)) throw aborted(call);
    identity = identify(call, stop);
  }
}

/// Whether the failure may be down to credentials that have rotated, and the call can be repeated.
bool Transport::identityChanged(const Call& call, const Identity& used, const http::Reply& reply,
                                const std::stop_token& stop) {
  if (reply.status == 401) {
    credentials_.rejected(used);
    return identify(call, stop) != used;
  }
  if (reply.failure.empty()) return false;
  credentials_.doubtFiles();
  return isRepeatable(call, reply) && identify(call, stop) != used;
}

Identity Transport::identify(const Call& call, const std::stop_token& stop) {
  try {
    return credentials_.current(stop);
  } catch (const ConfigError& error) {
    if (stop.stop_requested()) throw aborted(call);
    throw ApiError(call.name(), 0, "NoCredentials", error.what());
  }
}

http::Request Transport::requestFor(const Call& call, const Identity& identity) const {
  http::Request request{.method = call.method,
                        .url = config_.server + call.path,
                        .headers = config_.impersonation,
                        .body = call.body,
                        .maxReplyBytes = maxReplyBytes};
  request.headers.emplace_back("Accept", "application/json");
  request.headers.emplace_back("User-Agent", userAgent_);
  if (call.method != "GET") request.headers.emplace_back("Content-Type", call.contentType);
  if (!identity.token.empty()) {
    request.headers.emplace_back("Authorization", "Bearer " + identity.token);
  }
  return request;
}

http::Reply Transport::attempt(const Call& call, const Identity& identity,
                               const CallOptions& options) {
  http::Request request = requestFor(call, identity);
  request.timeout = options.timeout;
  if (call.method != "GET" && options.guarded) {
    request.maySend = [&] {
      return mayWrite() ? true : throw ApiError(call.name(), 0, "NotLeader", "not the leader");
    };
    // Asked now to spare a connection, and again when that stands, which can take seconds.
    request.maySend();
  }
  return call.onData ? identity.http->stream(request, call.onData, options.stop)
                     : identity.http->send(request, options.stop);
}

void Transport::guardWrites(std::function<bool()> mayWrite) {
  const std::lock_guard lock(guardMutex_);
  guard_ = std::move(mayWrite);
}

bool Transport::mayWrite() {
  const std::lock_guard lock(guardMutex_);
  return !guard_ || guard_();
}

}  // namespace goodput::kube
