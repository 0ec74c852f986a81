#include <gmock/gmock.h>

#include "support/paths.h"
#include "support/process.h"

namespace goodput::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

// A machine with neither Kubernetes nor micromamba, and a folder laid out like micromamba's
// releases. The modelled micromamba makes programs that hold its arguments.
class Install : public ::testing::Test {
 protected:
  Install() {
    fs::create_directory(home / "path");
    for (const char* name : {"bash", "chmod", "curl", "dirname", "install", "ln", "mkdir", "mktemp",
                             "rm", "sed", "sha256sum"}) {
      fs::create_symlink(tool(name), home.path() / "path" / name);
    }
    fs::permissions(home.write("path/uname", "#!/bin/sh\necho aarch64\n"), fs::perms::owner_all);
    publish(R"(#!/bin/sh
mkdir -p "$4/bin"
for name in kube-apiserver kube-scheduler kube-controller-manager kubectl kubelet helm; do
  echo "$@" >"$4/bin/$name" && chmod +x "$4/bin/$name"
done)");
  }

  void publish(std::string_view micromamba) const {
    const auto file = home.write(release, micromamba);
    home.write(file + ".sha256", run({"sha256sum", file}).checked().substr(0, 64));
  }

  Result install() const {
    return run({sourcePath("scripts/install"), "kubernetes"}, {},
               {{"PATH", home / "path"},
                {"XDG_CACHE_HOME", home / "cache"},
                {"GOODPUT_KUBERNETES_VERSION", "1.2.3"},
                {"GOODPUT_MICROMAMBA_RELEASE", "file://" + home.path().string()}});
  }

  TempDir home;
  const std::string release = "micromamba-linux-aarch64";
  const fs::path installed = home / "cache/goodput/tools/bin";
};

TEST_F(Install, FetchesWhatIsMissingOnce) {
  install().checked();

  EXPECT_THAT(readFile(installed / "kube-apiserver"), HasSubstr("kubernetes-server=1.2.3"));
  EXPECT_EQ(install().err, "");
}

TEST_F(Install, RefusesADownloadThatDoesNotMatchItsChecksum) {
  home.write(release, "cut short");

  const Result result = install();

  EXPECT_EQ(result.exitCode, 1);
  EXPECT_THAT(result.err, HasSubstr("does not match its checksum"));
  EXPECT_FALSE(fs::exists(installed / "micromamba"));
}

TEST_F(Install, StopsAndSaysSoWhereItsOneRouteFails) {
  publish("#!/bin/sh\nexit 1\n");

  const Result result = install();

  EXPECT_EQ(result.exitCode, 1);
  EXPECT_THAT(result.err, HasSubstr("cannot install kubernetes-server=1.2.3"));
}

}  // namespace
}  // namespace goodput::test
