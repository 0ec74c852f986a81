#include "telemetry/prometheus_api.h"

#include <fmt/core.h>

#include "settings/files.h"

namespace goodput::telemetry {
namespace {

constexpr std::size_t largestReplyBytes = std::size_t{256} << 20;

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

json::Document PrometheusApi::call(std::string_view endpoint, const Parameters& parameters,
                                   std::stop_token stop) {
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

  if (http::Tls tls = tlsOf(options_); tls != tls_) client_.emplace(tls_ = std::move(tls));
  const http::Reply reply = client_->send(request, std::move(stop));
  if (!reply.failure.empty()) throw PrometheusError("cannot reach Prometheus: " + reply.failure);
  try {
    json::Document document(reply.body);
    if (reply.ok() && document["status"].text() == "success") return document;
    throw QueryRefused(fmt::format("Prometheus answered {}: {}", reply.status,
                                   document["error"].text("no reason given")));
  } catch (const json::ParseError&) {
    throw PrometheusError(
        fmt::format("Prometheus answered {}, but not as its query API does", reply.status));
  }
}

}  // namespace goodput::telemetry
