// The decoders against the CRDs. Each test walks the schemas, so it covers a new field unasked.
#include "api/scaling/spec.h"

#include <gmock/gmock.h>

#include <functional>
#include <regex>
#include <set>

#include "api/economics.h"
#include "api/node_report.h"
#include "api/pause.h"
#include "api/placement.h"
#include "api/policy.h"
#include "api/pool.h"
#include "api/scaling/steering.h"
#include "api/storage/tier.h"
#include "api/workload_autoscaler.h"
#include "api/workload_report.h"
#include "cli/live/reports.h"
#include "model/checks/table.h"
#include "reads.h"
#include "server.h"

namespace goodput::schema {
namespace {

using namespace ::testing;

/// What the C++ makes of one kind of resource.
struct Decoder {
  /// Whether two objects' specs mean the same.
  std::function<bool(const Json&, const Json&)> same;
  /// Reads all that any program reads of an object, its status included.
  std::function<void(json::View)> read;
};

template <typename Decode>
Decoder decoderOf(
    Decode decode, const std::function<void(json::View)>& readStatus = [](json::View) {}) {
  const auto meaning = [decode](const Json& object) {
    auto decoded = decode(json::Document(Json{{"spec", object.at("spec")}}.dump()).root());
    // A value that only changes a complaint is not in use.
    if constexpr (requires { decoded.problem; }) decoded.problem.clear();
    return decoded;
  };
  return {[meaning](const Json& a, const Json& b) { return meaning(a) == meaning(b); },
          [decode, readStatus](json::View object) {
            decode(object);
            readStatus(object);
          }};
}

/// A rule's `clearAfter` gets its default only where the rule is applied.
model::Policy decodePolicyAsApplied(json::View object) {
  model::Policy policy = api::decodePolicy(object);
  const auto apply = [&](model::Rule& rule) {
    rule.clearAfter = model::effectiveRuleOf(&policy, rule.check).clearAfter;
  };
  for (model::Rule& rule : policy.rules) apply(rule);
  for (model::CustomRule& custom : policy.customRules) apply(custom.rule);
  return policy;
}

const Decoder& decoderOf(const Crd& crd) {
  const auto readTotals = [](json::View object) { api::decodeTotals(object["status"]["totals"]); };
  static const model::ByName<Decoder> decoders{
      {api::policies.name, decoderOf(decodePolicyAsApplied)},
      {api::pools.name, decoderOf(api::decodePool, readTotals)},
      {api::tiers.name, decoderOf(api::decodeTier, api::decodeAppetites)},
      {api::autoscalers.name, decoderOf(api::decodeAutoscaler, api::decodeSteerings)},
      {api::pauses.name, decoderOf(api::decodePause)},
      {api::workloadAutoscalers.name,
       decoderOf(api::decodeWorkloadAutoscaler,
                 [](json::View object) { api::decodeReplicaMemory(object["status"]); })},
      {api::nodeReports.name,
       {.read =
            [](json::View object) {
              api::decodeDiagnosis(object["status"]);
              api::decodeTaintRecord(object["status"]);
              api::decodeCapacity(object);
            }}},
      {api::queueReports.name,
       {.read =
            [](json::View object) {
              for (const auto entry : object["status"]["decisions"].items()) cli::workloadOf(entry);
            }}},
      {api::workloadReports.name, {.read = [readTotals](json::View object) {
         api::decodeReportedWorkload(object);
         api::decodePowerLevels(object);
         readTotals(object);
       }}}};
  return decoders.at(crd.kind.name);
}

void forEachSpecField(const std::function<void(const Crd&, const Field&)>& visit) {
  for (const Crd& crd : crds()) {
    for (const Field& field : crd.fields("spec")) {
      SCOPED_TRACE(crd.kind.name + ' ' + field.path());
      visit(crd, field);
    }
  }
}

TEST(Specs, WhatTheApiServerDefaultsIsWhatTheDecodersAssume) {
  Server server;
  int defaulted = 0;
  forEachSpecField([&](const Crd& crd, const Field& field) {
    if (!field.hasProperties()) return;
    const Json sent = crd.with(field, samplesOf(field.schema).front());
    const Json stored = server.dryRun(crd, sent);
    defaulted += sent.at("spec") == stored.at("spec") ? 0 : 1;
    EXPECT_TRUE(decoderOf(crd).same(sent, stored))
        << "the server added " << Json::diff(sent.at("spec"), stored.at("spec"));
  });
  EXPECT_GT(defaulted, 0);
}

TEST(Specs, ADefaultThatADescriptionStatesIsTheDecoders) {
  const std::regex stated(R"([.;] (\S+) by default)");
  int found = 0;
  forEachSpecField([&](const Crd& crd, const Field& field) {
    const std::string description = field.schema.value("description", "");
    std::smatch match;
    if (!std::regex_search(description, match, stated)) return;
    ++found;
    const Json value =
        field.schema.at("type") == "string" ? Json(match.str(1)) : Json::parse(match.str(1));
    EXPECT_TRUE(decoderOf(crd).same(crd.with(field, value), crd.with(field, nullptr))) << value;
  });
  EXPECT_GT(found, 0);
}

TEST(Specs, EveryFieldAndEveryValueOfAnEnumMeansSomethingOfItsOwn) {
  forEachSpecField([](const Crd& crd, const Field& field) {
    if (!field.isLeaf()) return;
    const std::vector<Json> values = samplesOf(field.schema);
    for (auto a = values.begin(); a != values.end(); ++a) {
      for (auto b = values.begin(); b != a; ++b) {
        EXPECT_FALSE(decoderOf(crd).same(crd.with(field, *a), crd.with(field, *b)))
            << *a << " decodes like " << *b;
      }
    }
  });
}

TEST(Decoders, ReadNoFieldThatTheCrdsLack) {
  for (const Crd& crd : crds()) {
    // It has no spec or status. The tests of the bill store a full one under strict validation.
    if (crd.kind.name == api::costReports.name) continue;
    // A pool's template shares its decoder with a Node's taints, which have a time.
    std::set<std::string> known{"spec.scaling.template.taints[].timeAdded"};
    std::set<std::string> read;
    for (const char* top : {"spec", "status"}) {
      for (const Field& field : crd.fields(top)) {
        known.insert(field.path());
        // Some fields are read only beside a certain value of another.
        for (const Json& value : samplesOf(field.schema)) {
          Json object = crd.with(field, value);
          if (known.contains("spec.mode")) object["spec"].emplace("mode", "Enforce");
          read.merge(pathsRead(crd, object, decoderOf(crd).read));
        }
      }
    }
    EXPECT_THAT(read, Not(IsEmpty())) << crd.kind.name;
    std::erase_if(read, [&](const std::string& path) { return known.contains(path); });
    EXPECT_THAT(read, IsEmpty()) << crd.kind.name;
  }
}

}  // namespace
}  // namespace goodput::schema
