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
  /// False if an old CRD dropped some of it.
  bool whole = true;
};

Json withoutTotals(Json status) {
  if (status.is_object()) status.erase("totals");
  return status;
}

}  // namespace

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
    : client_(client),
      statuses_(client),
      totalsEvery_(totalsEvery),
      memory_(std::make_unique<Memory>()) {}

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
    const model::Duration age = now() - last.at;
    const bool unchanged =
        status == last.status ||
        (age < totalsEvery_.load() && withoutTotals(status) == withoutTotals(last.status));
    if (unchanged && (last.whole || age < StrictStatus::retryAfter)) return;
    const bool whole = statuses_.replace(kind, meta, status, now());
    memory_->keep(path, {meta.uid, std::move(status), now(), whole});
  } catch (const kube::ApiError& error) {
    // The write may have been stored all the same, so what is there has to be read again.
    memory_->keep(path, {});
    if (!error.isNotFound()) throw;
  }
}

}  // namespace goodput::controllers
