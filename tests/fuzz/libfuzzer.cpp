// libFuzzer's way in. GOODPUT_FUZZ_TARGET names the target. Without it, the program writes each
// target's seeds into a folder of that name, and exits.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "fuzz/targets.h"

namespace {

using goodput::fuzz::Target;

Target chosen;

void writeSeeds(const Target& target) {
  std::filesystem::create_directories(target.name);
  for (int index = 0; const std::string& seed : target.seeds) {
    std::ofstream(target.name + "/seed-" + std::to_string(index++)) << seed;
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const auto all = goodput::fuzz::targets();
  const char* name = std::getenv("GOODPUT_FUZZ_TARGET");
  if (!name) {
    std::ranges::for_each(all, writeSeeds);
    std::exit(0);
  }
  chosen = all.at(std::ranges::find(all, name, &Target::name) - all.begin());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen.parse({data, data + size});
  return 0;
}
