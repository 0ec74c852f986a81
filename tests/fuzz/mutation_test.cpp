// Every fuzz target on seeded mutations of its good inputs. scripts/fuzz searches further.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "fuzz/targets.h"

namespace goodput::fuzz {
namespace {

constexpr std::array kOddWords{"",     "0",        "-1",   "1e308", "99999999999999999999",
                               "NaN",  "+Inf",     "null", "[]",    "{}",
                               "true", "\xC3\xA9", "\\",   "\r\n"};

void mutate(std::string& text, std::mt19937& random) {
  const std::size_t at = random() % (text.size() + 1);
  const std::size_t length = random() % 16;
  switch (random() % 6) {
    case 0: text.insert(at, 1, static_cast<char>(random())); return;
    case 1: text.erase(at, length); return;
    case 2: text.insert(random() % (text.size() + 1), text.substr(at, length)); return;
    default: break;
  }
  // Swapping one word keeps the structure, and so reaches further in.
  const auto inWord = [](unsigned char each) { return std::isalnum(each) || each == '.'; };
  const auto start = std::find_if(text.begin() + static_cast<long>(at), text.end(), inWord);
  text.replace(start, std::find_if_not(start, text.end(), inWord),
               kOddWords[random() % kOddWords.size()]);
}

class Parser : public testing::TestWithParam<std::size_t> {};

TEST_P(Parser, TakesItsSeedsAndSurvivesTheirMutations) {
  const Target target = targets()[GetParam()];
  for (const std::string& seed : target.seeds) ASSERT_TRUE(target.parse(seed)) << seed;

  std::mt19937 random(1);
  for (int i = 0; i < 1500; ++i) {
    std::string text = target.seeds[random() % target.seeds.size()];
    for (auto edits = 1 + random() % 3; edits > 0; --edits) mutate(text, random);
    ASSERT_NO_THROW(target.parse(text)) << testing::PrintToString(text);
  }
}

INSTANTIATE_TEST_SUITE_P(, Parser, testing::Range(std::size_t{0}, targets().size()),
                         [](const auto& each) { return targets()[each.param].name; });

}  // namespace
}  // namespace goodput::fuzz
