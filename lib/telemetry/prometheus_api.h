#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "http/client.h"
#include "json/view.h"
#include "telemetry/prometheus_queries.h"

namespace goodput::telemetry {

struct PrometheusOptions {
  /// Up to, but without, /api/v1.
  std::string url;
  /// Both are read for every query, since they rotate.
  std::string tokenFile;
  std::string caFile;
  /// Sent as X-Scope-OrgID.
  std::string tenant;
  /// The label that holds a node's name, where it is none of the usual ones.
  std::string nodeLabel;
  /// PromQL matchers added to every selector, such as `cluster="a"`.
  std::string matchers;
};

/// One line that names the cause and holds no credential.
struct PrometheusError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// It would not run the query, as when that would load too many samples. A smaller one may do.
struct QueryRefused : PrometheusError {
  using PrometheusError::PrometheusError;
};

/// Prometheus's query API, which Thanos, Mimir, VictoriaMetrics and Google Cloud also serve.
class PrometheusApi {
 public:
  using Parameters = std::vector<std::pair<std::string, std::string>>;
  using OnResult = std::function<void(json::View)>;

  explicit PrometheusApi(PrometheusOptions options);

  const PrometheusOptions& options() const { return options_; }
  /// Exact, once the server has refused a query for how it named its metrics.
  Naming naming() const { return naming_; }
  /// How many results have been left out for their length.
  long skippedResults() const { return skippedResults_; }

  /// `endpoint` is "query" or "query_range". Returns a reply whose status is success. `onResult`
  /// takes the entries of its `result` instead, as they arrive, so there may be any number of them.
  json::Document call(std::string_view endpoint, const Parameters& parameters,
                      std::stop_token stop = {}, const OnResult& onResult = {});

 private:
  http::Request requestFor(std::string_view endpoint, const Parameters& parameters) const;
  http::Reply stream(const http::Request& request, const OnResult& onResult, std::stop_token stop);

  PrometheusOptions options_;
  http::Tls tls_;
  std::optional<http::Client> client_;
  Naming naming_ = Naming::Regex;
  long skippedResults_ = 0;
};

}  // namespace goodput::telemetry
