#pragma once

#include <functional>
#include <stdexcept>

#include "kube/client.h"

namespace goodput::kube {

inline const Resource kConfigMaps{"", "v1", "configmaps"};

/// The error that `call` must throw.
template <typename Error = ApiError>
Error errorOf(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("the call did not fail");
}

}  // namespace goodput::kube
