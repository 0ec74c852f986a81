#include "controllers/reports/report_store.h"

#include <nlohmann/json.hpp>

#include "api/fields.h"
#include "controllers/clock.h"

namespace goodput::controllers {
namespace {

ReportStore::Stub decodeStub(json::View report) {
  const auto owners = report["metadata"]["ownerReferences"].items();
  return {api::decodeMeta(report), owners.empty() ? "" : owners.front()["uid"].string()};
}

}  // namespace

ReportStore::ReportStore(kube::Client& client, const api::Kind& kind)
    : client_(client), kind_(kind), statuses_(client), stubs_(client, kind, {}, decodeStub) {}

void ReportStore::write(const Json& blank, const Json& status) {
  const Json& metadata = blank.at("metadata");
  const model::Meta meta{.name = metadata.at("name"), .ns = metadata.value("namespace", "")};
  if (!stubs_.find(meta.ns, meta.name)) {
    try {
      stubs_.accept(client_.create(strictly(kind_.path(meta.ns)), blank).root());
    } catch (const kube::ApiError& error) {
      // Its namespace has gone, or is going.
      if (error.isNotFound() || error.hasCause("NamespaceTerminating")) return;
      if (!error.isConflict()) throw;
    }
  }
  statuses_.replace(kind_, meta, status, now());
}

void ReportStore::remove(std::string_view ns, std::string_view name) {
  const auto stub = stubs_.find(ns, name);
  try {
    if (stub) client_.remove(kind_.pathOf(stub->meta), stub->meta.uid);
  } catch (const kube::ApiError& error) {
    if (!error.isNotFound() && !error.isConflict()) throw;
  }
}

}  // namespace goodput::controllers
