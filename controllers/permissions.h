#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "kube/client.h"
#include "model/object.h"

namespace goodput::controllers {

/// What the operator may do, as the API server's authoriser sees it.
class Permissions {
 public:
  /// An answer is kept for `memory`, so a right that is granted later is noticed. The last one
  /// stands while the server cannot be asked.
  Permissions(kube::Client& client, model::Duration memory) : client_(client), memory_(memory) {}

  /// In every namespace, unless one is named.
  bool allow(std::string_view verb, const kube::Resource& resource,
             std::string_view subresource = {}, std::string_view ns = {});

 private:
  struct Answer {
    bool allowed = false;
    model::Time at;
  };

  kube::Client& client_;
  model::Duration memory_;
  std::mutex mutex_;
  model::ByName<Answer> answers_;
};

}  // namespace goodput::controllers
