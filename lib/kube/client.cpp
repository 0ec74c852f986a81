#include "kube/client.h"

#include <nlohmann/json.hpp>

#include "json/list_splitter.h"
#include "kube/transport.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view pageSize = "500";
// etcd stores no object over 1.5 MiB, but JSON is wordier than what it stores.
constexpr std::size_t maxObjectBytes = std::size_t{16} << 20;
// How long past a watch's end the server may stay silent before the connection counts as dead.
constexpr auto watchGrace = 5s;

std::string withParameter(std::string path, std::string_view name, std::string_view value) {
  if (value.empty()) return path;
  path += path.find('?') == std::string::npos ? '?' : '&';
  return path.append(name).append("=").append(http::escape(value));
}

std::string withSelectors(const std::string& path, const Selectors& selectors) {
  return withParameter(withParameter(path, "labelSelector", selectors.labels), "fieldSelector",
                       selectors.fields);
}

// Messages quote devices and tenants, whose bytes need not be UTF-8.
std::string serialise(const Json& body) {
  return body.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string contentType(PatchType type) {
  switch (type) {
    case PatchType::Merge: return "application/merge-patch+json";
    case PatchType::Strategic: return "application/strategic-merge-patch+json";
    case PatchType::Json: return "application/json-patch+json";
    case PatchType::Apply: return "application/apply-patch+yaml";
  }
  return {};
}

json::Document parse(const Call& call, std::string_view text) {
  try {
    return json::Document(text);
  } catch (const json::ParseError& error) {
    throw ApiError(call.name(), 0, "BadReply", std::string("the reply is ") + error.what());
  }
}

json::Document exchange(Transport& transport, const Call& call, const CallOptions& options) {
  return parse(call, transport.send(call, options));
}

void limitObject(const Call& call, std::size_t bytes) {
  if (bytes > maxObjectBytes) {
    throw ApiError(call.name(), 0, "BadReply", "an object is longer than 16 MiB");
  }
}

/// Visits the items of one page as they arrive, and returns the rest of it.
json::Document readPage(Transport& transport, Call call,
                        const std::function<void(json::View)>& onItem, const CallOptions& options) {
  json::ListSplitter splitter(2, maxObjectBytes,
                              [&](std::string_view item) { onItem(parse(call, item).root()); });
  call.onData = [&](std::string_view piece) {
    splitter.feed(piece);
    limitObject(call, splitter.skipped() > 0 ? maxObjectBytes + 1 : splitter.envelope().size());
    return true;
  };
  transport.send(call, options);
  json::Document page = parse(call, splitter.envelope());
  // Taken for an empty list, some proxy's JSON would empty a cache.
  if (!page["kind"].text().ends_with("List") && !page["items"]) {
    throw ApiError(call.name(), 0, "BadReply", "the reply is not a list");
  }
  return page;
}

/// Adds a piece of a stream to `pending` and visits each line that this completes.
void splitLines(std::string& pending, std::string_view piece,
                const std::function<void(std::string_view)>& onLine) {
  for (auto end = piece.find('\n'); end != piece.npos; end = piece.find('\n')) {
    pending.append(piece.substr(0, end));
    piece.remove_prefix(end + 1);
    if (!pending.empty()) onLine(pending);
    pending.clear();
  }
  pending.append(piece);
}

}  // namespace

Client::Client(Config config, std::string userAgent)
    : transport_(std::make_unique<Transport>(std::move(config), std::move(userAgent))) {}

Client::~Client() = default;

const Config& Client::config() const { return transport_->config(); }

json::Document Client::get(const std::string& path, const CallOptions& options) {
  return exchange(*transport_, {.path = path}, options);
}

std::optional<json::Document> Client::find(const std::string& path, const CallOptions& options) {
  try {
    return get(path, options);
  } catch (const ApiError& error) {
    if (error.isNotFound()) return std::nullopt;
    throw;
  }
}

json::Document Client::create(const std::string& path, const Json& body,
                              const CallOptions& options) {
  return exchange(*transport_, {"POST", path, serialise(body)}, options);
}

json::Document Client::replace(const std::string& path, const Json& body,
                               const CallOptions& options) {
  return exchange(*transport_, {"PUT", path, serialise(body)}, options);
}

json::Document Client::patch(const std::string& path, PatchType type, const Json& body,
                             const CallOptions& options) {
  Call call{"PATCH", path, serialise(body), contentType(type)};
  if (type == PatchType::Apply) {
    // For every other write the server takes the manager from the user agent.
    const std::string& agent = transport_->userAgent();
    call.path = withParameter(withParameter(path, "force", "true"), "fieldManager",
                              agent.substr(0, agent.find('/')));
  }
  return exchange(*transport_, call, options);
}

json::Document Client::remove(const std::string& path, std::string_view uid,
                              const CallOptions& options) {
  // Without this a Job would leave its pods behind.
  Json body{{"propagationPolicy", "Background"}};
  if (!uid.empty()) body["preconditions"]["uid"] = uid;
  if (!options.graceful) body["gracePeriodSeconds"] = 0;
  return exchange(*transport_, {"DELETE", path, serialise(body)}, options);
}

std::string Client::list(const std::string& path, const std::function<void(json::View)>& onItem,
                         const Selectors& selectors, const CallOptions& options) {
  const std::string firstPage = withParameter(withSelectors(path, selectors), "limit", pageSize);
  for (std::string token;;) {
    const json::Document page = readPage(
        *transport_, {.path = withParameter(firstPage, "continue", token)}, onItem, options);
    token = page["metadata"]["continue"].text();
    if (token.empty()) return page["metadata"]["resourceVersion"].string();
  }
}

void Client::watch(const std::string& path, const std::string& version,
                   const std::function<void(std::string_view, json::View)>& onEvent,
                   const Selectors& selectors, const CallOptions& options) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(options.timeout);
  Call call{.path = withParameter(withSelectors(path, selectors), "watch", "true")};
  call.path = withParameter(call.path, "resourceVersion", version) +
              "&allowWatchBookmarks=true&timeoutSeconds=" + std::to_string(seconds.count());

  const std::function onLine = [&](std::string_view line) {
    const json::Document event = parse(call, line);
    if (event["type"].text() == "ERROR") throw ApiError(call.name(), event["object"]);
    onEvent(event["type"].text(), event["object"]);
  };
  std::string pending;
  call.onData = [&](std::string_view piece) {
    if (piece.empty()) onEvent("OPENED", {});
    splitLines(pending, piece, onLine);
    limitObject(call, pending.size());
    return true;
  };
  transport_->send(call, {.timeout = seconds + watchGrace, .stop = options.stop});
}

std::optional<std::string> Client::preferredVersion(std::string_view group) {
  if (group.empty()) return "v1";
  const auto found = find("/apis/" + http::escape(group));
  if (!found) return std::nullopt;
  return (*found)["preferredVersion"]["version"].string();
}

std::optional<Time> Client::serverTime(const CallOptions& options) {
  std::string date;
  transport_->send({.path = "/version", .date = &date}, options);
  return parseHttpDate(date);
}

void Client::guardWrites(std::function<bool()> mayWrite) {
  transport_->guardWrites(std::move(mayWrite));
}

void Client::abort() { transport_->abort(); }

}  // namespace goodput::kube
