#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "json/value.h"
#include "json/view.h"
#include "kube/api_error.h"
#include "kube/config.h"
#include "kube/resource.h"
#include "kube/time.h"

namespace goodput::kube {

class Transport;

enum class PatchType {
  Merge,
  Strategic,
  Json,
  /// Server-side apply, which takes over fields that another manager owns.
  Apply,
};

struct Selectors {
  std::string labels;
  std::string fields;
};

struct CallOptions {
  /// For one request, its retries included.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  /// A call that brings its own stop token outlives Client::abort().
  std::stop_token stop;
  /// False exempts a write from the guard. The election needs that to take the lease.
  bool guarded = true;
  /// False makes remove() skip a pod's grace period.
  bool graceful = true;
};

/// Calls the API server from any thread. Paths come from Resource::path and may carry a query.
/// Every call throws ApiError. A 429 or 5xx is retried only if the server says when, and a broken
/// connection only for reads; an eviction that a disruption budget refused is never retried.
class Client {
 public:
  /// `userAgent` is NAME or NAME/VERSION; the name is the field manager of our writes. Throws
  /// ConfigError if a file that the configuration names cannot be read.
  explicit Client(Config config, std::string userAgent = "goodput");
  ~Client();

  const Config& config() const;

  json::Document get(const std::string& path, const CallOptions& options = {});
  /// Like get, but empty on 404.
  std::optional<json::Document> find(const std::string& path, const CallOptions& options = {});
  json::Document create(const std::string& path, const Json& body, const CallOptions& options = {});
  json::Document replace(const std::string& path, const Json& body,
                         const CallOptions& options = {});
  json::Document patch(const std::string& path, PatchType type, const Json& body,
                       const CallOptions& options = {});
  /// With a `uid`, a namesake of that object is spared and the call is a conflict.
  json::Document remove(const std::string& path, std::string_view uid = {},
                        const CallOptions& options = {});

  /// Visits one consistent state of a collection, an item at a time as the pages arrive, and
  /// returns its version.
  std::string list(const std::string& path, const std::function<void(json::View)>& onItem,
                   const Selectors& selectors = {}, const CallOptions& options = {});
  /// Visits each event after `version`, bookmarks included, for about `options.timeout`. The first
  /// is OPENED, with no object, when the server accepts the watch. An ERROR event is thrown.
  void watch(const std::string& path, const std::string& version,
             const std::function<void(std::string_view type, json::View object)>& onEvent,
             const Selectors& selectors = {}, const CallOptions& options = {});

  /// Such as "v1beta2"; empty if the group is not served.
  std::optional<std::string> preferredVersion(std::string_view group);
  /// By the server's clock, to the second. Absent if a proxy drops the Date header.
  std::optional<Time> serverTime(const CallOptions& options = {});

  /// `mayWrite` is asked just before every request but a GET is sent, retries included. A refusal
  /// is an ApiError with the reason NotLeader.
  void guardWrites(std::function<bool()> mayWrite);
  /// For shutdown: fails the calls in flight, and all later ones, with the reason Aborted.
  void abort();

 private:
  std::unique_ptr<Transport> transport_;
};

}  // namespace goodput::kube
