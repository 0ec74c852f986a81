#include "controllers/accounting/bill_keeper.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "api/kinds.h"
#include "controllers/clock.h"
#include "controllers/once.h"

namespace goodput::controllers {

BillKeeper::BillKeeper(const Context& context)
    : context_(context),
      store_(context.client),
      namespaces_(context.client, api::namespaces, {.optional = true}, api::decodeNamespace),
      writes_({.name = "bill"}, once([this](const auto&) { save(); })) {}

std::optional<model::Time> BillKeeper::resume() {
  if (journal_ || now() < nextAttempt_) return std::nullopt;
  try {
    const auto through = store_.through(now());
    const std::lock_guard lock(mutex_);
    journal_.emplace(through);
    return through;
  } catch (const kube::ApiError& error) {
    if (!error.isNotFound() && !error.isForbidden()) throw;
    spdlog::error("no bill is kept: apply this version's CRDs and RBAC error=\"{}\"", error.what());
    nextAttempt_ = now() + context_.interval * 20;
    return std::nullopt;
  }
}

void BillKeeper::record(const Assessment& assessment) {
  const auto labelsOf = [this](std::string_view name) {
    const auto found = namespaces_.find({}, name);
    return found ? found->labels : model::Labels();
  };
  const std::lock_guard lock(mutex_);
  if (!journal_) return;
  journal_->record({*assessment.fleet, assessment.usage, assessment.accounts, labelsOf,
                    assessment.hourlySavings});
  writes_.addAfter("bill", context_.interval * 7 / 2);
}

void BillKeeper::save() {
  const auto storeUnsaved = [this] {
    for (; !unsaved_.empty(); unsaved_.pop_front()) {
      store_.append(api::Period::Day, unsaved_.front());
      today_ = model::dayOf(unsaved_.front().from);
    }
  };
  storeUnsaved();
  if (const std::lock_guard lock(mutex_); journal_) {
    std::ranges::move(journal_->take(), std::back_inserter(unsaved_));
  }
  storeUnsaved();
  // The newest day stays open, which is how the next leader finds where the bill ends.
  if (closedBefore_ == today_) return;
  store_.closeDaysBefore(today_);
  closedBefore_ = today_;
}

}  // namespace goodput::controllers
