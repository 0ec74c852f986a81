#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "api/scaling/cluster_objects.h"
#include "controllers/accounting/bill_store.h"
#include "controllers/context.h"
#include "controllers/results.h"
#include "kube/work_queue.h"
#include "model/economics/journal.h"

namespace goodput::controllers {

/// Enters each assessment in the bill, and stores what is new as often as the pools' totals.
class BillKeeper {
 public:
  explicit BillKeeper(const Context& context);

  /// Until then, a line would lack its namespace's labels.
  bool synced() const { return namespaces_.synced(); }
  /// Reads where the stored bill ends, and returns that. It does nothing once it has succeeded.
  /// Without the CRD or the right to it, there is no bill until a later call succeeds.
  std::optional<model::Time> resume();
  void record(const Assessment& assessment);

  void saveNow() { writes_.addUrgent("bill"); }
  bool saved() const { return writes_.idle(); }

 private:
  void save();

  const Context& context_;
  BillStore store_;
  kube::Informer<api::Namespace> namespaces_;
  model::Time nextAttempt_;
  std::mutex mutex_;
  std::optional<model::Journal> journal_;
  /// A write that failed may have been stored all the same, so it is repeated unchanged.
  std::deque<model::CostReport> unsaved_;
  /// The day of the last write, and the same as of when earlier days were last closed.
  model::Time today_;
  model::Time closedBefore_;
  kube::WorkQueue writes_;
};

}  // namespace goodput::controllers
