#pragma once

#include <string>
#include <string_view>

#include "api/kinds.h"
#include "controllers/strict_status.h"
#include "kube/informer.h"

namespace goodput::controllers {

/// The stored reports of one kind. It watches only which exist, so one that someone deletes is
/// written again.
class ReportStore {
 public:
  struct Stub {
    model::Meta meta;
    /// Empty if it has no owner.
    std::string ownerUid;

    bool operator==(const Stub&) const = default;
  };

  ReportStore(kube::Client& client, const api::Kind& kind);

  const kube::Informer<Stub>& stubs() const { return stubs_; }

  /// Creates the report from `blank` if it is absent, and replaces its status.
  void write(const Json& blank, const Json& status);
  void remove(std::string_view ns, std::string_view name);

 private:
  kube::Client& client_;
  const api::Kind& kind_;
  StrictStatus statuses_;
  kube::Informer<Stub> stubs_;
};

}  // namespace goodput::controllers
