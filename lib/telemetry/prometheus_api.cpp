#include "telemetry/prometheus_api.h"

#include <fmt/core.h>

#include "json/list_splitter.h"
#include "settings/files.h"

namespace goodput::telemetry {
namespace {

// Of what is parsed at once: a reply less the results that are streamed, and one of those.
constexpr std::size_t largestReplyBytes = std::size_t{4} << 20;
constexpr std::size_t longestResultBytes = std::size_t{128} << 10;
// {"data": {"result": [RESULT]}}
constexpr long resultDepth = 3;

std::string valueIn(const std::string& path) {
  try {
    return settings::readValue(path);
  } catch (const settings::Error& error) {
    throw PrometheusError(error.what());
  }
}

http::Tls tlsOf(const PrometheusOptions& options) {
  return {.caPem = options.caFile.empty() ? "" : valueIn(options.caFile)};
}

}  // namespace

PrometheusApi::PrometheusApi(PrometheusOptions options)
    : options_(std::move(options)), tls_(tlsOf(options_)), client_(tls_) {
  while (options_.url.ends_with('/')) options_.url.pop_back();
}

http::Request PrometheusApi::requestFor(std::string_view endpoint,
                                        const Parameters& parameters) const {
  http::Request request{.method = "POST",
                        .url = fmt::format("{}/api/v1/{}", options_.url, endpoint),
                        .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                        .timeout = std::chrono::seconds(60),
                        .maxReplyBytes = largestReplyBytes};
  for (const auto& [name, value] : parameters) {
    request.body +=
        fmt::format("{}{}={}", request.body.empty() ? "" : "&", name, http::escape(value));
  }
  if (!options_.tenant.empty()) request.headers.emplace_back("X-Scope-OrgID", options_.tenant);
  if (!options_.tokenFile.empty()) {
    request.headers.emplace_back("Authorization", "Bearer " + valueIn(options_.tokenFile));
  }
  return request;
}

http::Reply PrometheusApi::stream(const http::Request& request, const OnResult& onResult,
                                  std::stop_token stop) {
  json::ListSplitter splitter(resultDepth, longestResultBytes, [&](std::string_view result) {
    onResult(json::Document(result).root());
  });
  const auto feed = [&](std::string_view piece) {
    splitter.feed(piece);
    if (splitter.envelope().size() <= largestReplyBytes) return true;
    throw PrometheusError("Prometheus answered with over 4 MiB that are no series");
  };
  http::Reply reply = client_->stream(request, feed, std::move(stop));
  if (reply.ok()) reply.body = splitter.envelope();
  skippedResults_ += splitter.skipped();
  return reply;
}

json::Document PrometheusApi::call(std::string_view endpoint, const Parameters& parameters,
                                   std::stop_token stop, const OnResult& onResult) {
  const http::Request request = requestFor(endpoint, parameters);
  if (http::Tls tls = tlsOf(options_); tls != tls_) client_.emplace(tls_ = std::move(tls));
  http::Reply reply{.status = 200};
  try {
    reply = onResult ? stream(request, onResult, std::move(stop))
                     : client_->send(request, std::move(stop));
    if (!reply.failure.empty()) throw PrometheusError("cannot reach Prometheus: " + reply.failure);
    json::Document document(reply.body);
    if (reply.ok() && document["status"].text() == "success") return document;
    const auto reason = document["error"].text("no reason given");
    if (reply.status == 400 && reason.find("__name__") != std::string::npos) {
      naming_ = Naming::Exact;
    }
    throw QueryRefused(fmt::format("Prometheus answered {}: {}", reply.status, reason));
  } catch (const json::ParseError&) {
    throw PrometheusError(
        fmt::format("Prometheus answered {}, but not as its query API does", reply.status));
  }
}

}  // namespace goodput::telemetry
