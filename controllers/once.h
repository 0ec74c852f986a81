#pragma once

#include <optional>
#include <string>
#include <utility>

#include "kube/work_queue.h"

namespace goodput::controllers {

/// Makes a reconciler of work that never asks to be run again later.
template <typename Work>
kube::WorkQueue::Reconcile once(Work work) {
  return [work = std::move(work)](const std::string& key) {
    work(key);
    return std::nullopt;
  };
}

}  // namespace goodput::controllers
