#include "controllers/status_writer.h"

#include <nlohmann/json.hpp>

#include <mutex>

#include "controllers/clock.h"

namespace goodput::controllers {
namespace {

struct Written {
  std::string uid;
  Json status;
  model::Time at;
};

Json withoutTotals(Json status) {
  if (status.is_object()) status.erase("totals");
  return status;
}

}  // namespace

json::Document replaceStatus(kube::Client& client, const api::Kind& kind, const model::Meta& meta,
                             const Json& status) {
  Json patch = Json::array();
  if (!meta.uid.empty()) {
    patch.push_back({{"op", "test"}, {"path", "/metadata/uid"}, {"value", meta.uid}});
  }
  patch.push_back({{"op", "add"}, {"path", "/status"}, {"value", status}});
  return client.patch(kind.pathOf(meta, "status"), kube::PatchType::Json, patch);
}

struct StatusWriter::Memory {
  std::mutex mutex;
  /// By path.
  model::ByName<Written> written;

  Written recall(const std::string& path) {
    const std::lock_guard lock(mutex);
    return written[path];
  }
  void keep(const std::string& path, Written latest) {
    const std::lock_guard lock(mutex);
    written[path] = std::move(latest);
  }
};

StatusWriter::StatusWriter(kube::Client& client, model::Duration totalsEvery)
    : client_(client), totalsEvery_(totalsEvery), memory_(std::make_unique<Memory>()) {}

StatusWriter::~StatusWriter() = default;

void StatusWriter::write(const api::Kind& kind, const model::Meta& meta, Json status,
                         const std::vector<api::Condition>& conditions) {
  const std::string path = kind.pathOf(meta);
  try {
    Written last = memory_->recall(path);
    if (last.uid != meta.uid) {
      last = {meta.uid, Json::parse(client_.get(path)["status"].dump())};
      memory_->keep(path, last);
    }
    api::addConditions(status, conditions, meta.generation, last.status, now());
    if (status == last.status ||
        (now() - last.at < totalsEvery_ && withoutTotals(status) == withoutTotals(last.status))) {
      return;
    }
    replaceStatus(client_, kind, meta, status);
    memory_->keep(path, {meta.uid, std::move(status), now()});
  } catch (const kube::ApiError& error) {
    // The write may have been stored all the same, so what is there has to be read again.
    memory_->keep(path, {});
    if (!error.isNotFound()) throw;
  }
}

}  // namespace goodput::controllers
