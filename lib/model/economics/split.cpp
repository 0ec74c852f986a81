#include "model/economics/split.h"

#include <algorithm>

namespace goodput::model {
namespace {

// Less than this is rounding, and dividing by it would give a price that means nothing.
constexpr double negligible = 1e-6;

}  // namespace

void Split::addBadput(const Blame& blame, const Amount& amount) {
  if (amount.nodes <= 0 && amount.gpus <= 0 && amount.cost <= 0) return;
  const auto place = std::ranges::lower_bound(badput, blame, {}, &Badput::blame);
  if (place != badput.end() && place->blame == blame) {
    place->amount += amount;
  } else {
    badput.insert(place, {blame, amount});
  }
}

void Split::add(const Split& more, double factor) {
  productive += more.productive * factor;
  lowPower += more.lowPower * factor;
  idle += more.idle * factor;
  unmeasured += more.unmeasured * factor;
  for (const auto& [blame, amount] : more.badput) addBadput(blame, amount * factor);
  restOn(more.basis);
}

void Split::addByCause(const Split& more, double factor) {
  add({more.productive, more.idle, more.unmeasured, {}, more.basis, more.lowPower}, factor);
  for (const auto& [blame, amount] : more.badput) addBadput({blame.cause}, amount * factor);
}

Split Split::byCause() const {
  Split merged;
  merged.addByCause(*this);
  return merged;
}

Amount Split::lost() const {
  Amount sum;
  for (const Badput& each : badput) sum += each.amount;
  return sum;
}

Amount Split::lostTo(std::string_view cause) const {
  Amount sum;
  for (const Badput& each : badput) {
    if (each.blame.cause == cause) sum += each.amount;
  }
  return sum;
}

Amount Split::measured() const {
  Amount sum = lost();
  sum += productive;
  return sum += idle;
}

Amount Split::total() const { return measured() += unmeasured; }

std::optional<double> Split::productiveFraction() const {
  const double gpus = measured().gpus;
  return gpus > negligible ? std::optional(productive.gpus / gpus) : std::nullopt;
}

std::optional<double> Split::costPerProductiveNodeHour() const {
  if (productive.gpus <= negligible) return std::nullopt;
  return measured().cost / productive.nodes;
}

std::optional<double> Split::costPerProductiveGpuHour() const {
  if (productive.gpus <= negligible) return std::nullopt;
  return measured().cost / productive.gpus;
}

}  // namespace goodput::model
