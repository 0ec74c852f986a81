// The words of the CRDs' enums and validation rules against those of the C++.
#include <gmock/gmock.h>

#include <algorithm>
#include <regex>
#include <set>
#include <utility>

#include "api/conditions.h"
#include "api/spelling.h"
#include "crd.h"
#include "model/checks/table.h"
#include "model/economics/split.h"
#include "model/replicas/autoscaler.h"
#include "model/scaling/types/steering.h"
#include "model/verb.h"

namespace goodput::schema {
namespace {

using namespace ::testing;
using Words = std::set<std::string>;

/// The compiler prints a value as "Enum::Name", or as a cast where it has no name.
template <auto Value>
std::string enumeratorName() {
  const std::string signature = __PRETTY_FUNCTION__;
  std::smatch match;
  return std::regex_search(signature, match, std::regex(R"(Value = [\w:]+::(\w+))")) ? match.str(1)
                                                                                     : "";
}

/// In the order of their declaration.
template <typename Enum>
std::vector<std::string> enumerators() {
  auto names = []<int... Index>(std::integer_sequence<int, Index...>) {
    return std::vector<std::string>{enumeratorName<static_cast<Enum>(Index)>()...};
  }(std::make_integer_sequence<int, 16>());
  std::erase(names, "");
  return names;
}

template <typename Enum>
Words wordsOf(const Words& notOffered = {}) {
  const std::vector<std::string> names = enumerators<Enum>();
  if constexpr (!api::spellings<Enum>.empty()) {
    EXPECT_THAT(names, ElementsAreArray(api::spellings<Enum>));
  }
  Words words(names.begin(), names.end());
  for (const std::string& word : notOffered) words.erase(word);
  return words;
}

Words namesOfChecks(bool onlyOfNodes = false) {
  Words names;
  for (const model::Check& check : model::builtInChecks()) {
    if (!onlyOfNodes || check.scope == model::Scope::Node) names.emplace(check.name);
  }
  return names;
}

Words conditionStatuses() {
  Json status;
  api::addConditions(status, {{"A", true}, {"B", false}, {"C", std::nullopt}}, 1, {}, {});
  Words words;
  for (const Json& condition : status["conditions"])
    words.insert(condition.at("status").get<std::string>());
  return words;
}

TEST(Names, EveryEnumHasTheWordsOfItsCounterpart) {
  // By how a field's path ends.
  const std::vector<std::pair<std::string, Words>> counterparts{
      {"spec.mode", wordsOf<model::Mode>()},
      {"scaling.mode", wordsOf<model::Mode>()},
      {"spec.goal", wordsOf<model::replicas::Goal>()},
      {"spec.evacuate", wordsOf<model::Evacuation>()},
      {".selectPolicy", wordsOf<model::replicas::Rules::Select>()},
      {".operator", wordsOf<model::Requirement::Operator>({"Gt", "Lt"})},
      {"spec.rules[].check", namesOfChecks()},
      {"spec.rules[].effect", wordsOf<model::Effect>({"NoExecute"})},
      {"spec.customRules[].effect", wordsOf<model::Effect>({"NoExecute"})},
      {"taints[].effect", wordsOf<model::Effect>({"None"})},
      {"status.health", wordsOf<model::State>()},
      {"checks[].state", wordsOf<model::State>()},
      {"checks[].scope", wordsOf<model::Scope>()},
      {"taint.state", wordsOf<model::TaintRecord::Standing>()},
      {".basis", wordsOf<model::Basis>()},
      {".preference", wordsOf<model::scaling::Steering::Preference>()},
      {"decision.action", wordsOf<model::Verb>({"Admit", "Replace"})},
      {"conditions[].status", conditionStatuses()}};

  Words unused;
  for (const auto& [ending, words] : counterparts) unused.insert(ending);
  for (const Crd& crd : crds()) {
    for (const std::string top : {"spec", "status"}) {
      for (const Field& field : crd.fields(top)) {
        if (!field.schema.contains("enum")) continue;
        SCOPED_TRACE(crd.kind.name + ' ' + field.path());
        const auto counterpart = std::ranges::find_if(
            counterparts, [&](const auto& each) { return field.path().ends_with(each.first); });
        if (counterpart == counterparts.end()) {
          // A spec's other enums decode to flags or text, and the tests of specs try each value.
          EXPECT_EQ(top, "spec") << "list this enum's counterpart";
          continue;
        }
        unused.erase(counterpart->first);
        EXPECT_EQ(field.schema.at("enum").get<Words>(), counterpart->second);
      }
    }
  }
  EXPECT_THAT(unused, IsEmpty());
}

/// The names in `in [...]` among the validation rules of one of a policy's fields.
Words listedByRulesOf(const std::string& path) {
  const Crd& policy =
      *std::ranges::find(crds(), api::policies.name, [](const Crd& crd) { return crd.kind.name; });
  const std::vector<Field> fields = policy.fields("spec");
  const std::string rules =
      std::ranges::find(fields, path, &Field::path)->schema.at("x-kubernetes-validations").dump();
  const std::regex listed(R"('(\w+)'[,\]])");
  Words names;
  for (std::sregex_iterator each(rules.begin(), rules.end(), listed), end; each != end; ++each) {
    names.insert(each->str(1));
  }
  return names;
}

TEST(Names, OnlyChecksOfTheNodeItselfMayBeGivenATaint) {
  EXPECT_EQ(listedByRulesOf("spec.rules[]"), namesOfChecks(true));
}

TEST(Names, ACustomRuleMayTakeTheNameOfNoReservedCause) {
  Words causes = namesOfChecks();
  std::erase_if(causes, [](const auto& name) { return !model::isReservedName(name); });
  causes.emplace(model::unexplained);
  EXPECT_EQ(listedByRulesOf("spec.customRules[]"), causes);
}

}  // namespace
}  // namespace goodput::schema
