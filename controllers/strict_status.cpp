#include "controllers/strict_status.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <optional>
#include <string_view>

namespace goodput::controllers {
namespace {

/// Such as `unknown field "status.x"`. Only the message tells this refusal from other invalid
/// writes, and it quotes the whole object first.
std::optional<std::string> unknownFieldsIn(const kube::ApiError& error) {
  constexpr std::string_view marker = "strict decoding error: ";
  const auto start = error.message.rfind(marker);
  if (start == std::string::npos) return std::nullopt;
  return error.message.substr(start + marker.size());
}

Json replacing(const model::Meta& meta, const Json& status) {
  Json patch = Json::array();
  if (!meta.uid.empty()) {
    patch.push_back({{"op", "test"}, {"path", "/metadata/uid"}, {"value", meta.uid}});
  }
  patch.push_back({{"op", "add"}, {"path", "/status"}, {"value", status}});
  return patch;
}

}  // namespace

bool StrictStatus::refusedLately(const api::Kind& kind, model::Time now) {
  const std::lock_guard lock(mutex_);
  const model::Time* at = model::lookUp(refusedAt_, kind.name);
  return at && now - *at < retryAfter;
}

bool StrictStatus::replace(const api::Kind& kind, const model::Meta& meta, const Json& status,
                           model::Time now) {
  const std::string path = kind.pathOf(meta, "status");
  const Json patch = replacing(meta, status);
  if (!refusedLately(kind, now)) {
    try {
      client_.patch(strictly(path), kube::PatchType::Json, patch);
      return true;
    } catch (const kube::ApiError& error) {
      const auto fields = unknownFieldsIn(error);
      if (!fields) throw;
      spdlog::error(
          "a CRD is older than the operator, so status is stored in part: apply this version's "
          "CRDs kind={} object={} cause='{}'",
          kind.name, meta.key(), *fields);
      const std::lock_guard lock(mutex_);
      refusedAt_[kind.name] = now;
    }
  }
  client_.patch(path + "?fieldValidation=Ignore", kube::PatchType::Json, patch);
  return false;
}

}  // namespace goodput::controllers
