#include <gmock/gmock.h>

#include "support/paths.h"
#include "support/process.h"

namespace goodput::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

// A machine with neither Kubernetes nor conda, and a folder laid out like the release sites.
class InstallFromReleases : public ::testing::Test {
 protected:
  InstallFromReleases() {
    fs::create_directory(home / "path");
    for (const char* name : {"bash", "curl", "dirname", "gzip", "install", "mktemp", "rm", "sed",
                             "sha256sum", "tar"}) {
      fs::create_symlink(tool(name), home.path() / "path" / name);
    }
    fs::permissions(home.write("path/uname", "#!/bin/sh\necho aarch64\n"), fs::perms::owner_all);

    for (const char* name :
         {"kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl"}) {
      const auto file = home.write(binaries + name, name);
      home.write(file + ".sha256", run({"sha256sum", file}).checked().substr(0, 64));
    }
    const auto archive = home / "helm-v4.2.0-linux-arm64.tar.gz";
    home.write("linux-arm64/helm", "helm");
    run({"tar", "-czf", archive, "-C", home.path(), "linux-arm64"}).checked();
    home.write(archive + ".sha256sum", run({"sha256sum", archive}).checked());
  }

  Result install() const {
    return run({sourcePath("scripts/install"), "kubernetes"}, {},
               {{"PATH", home / "path"},
                {"XDG_CACHE_HOME", home / "cache"},
                {"GOODPUT_KUBERNETES_VERSION", "1.2.3"},
                {"GOODPUT_KUBERNETES_RELEASES", "file://" + home.path().string()},
                {"GOODPUT_HELM_RELEASES", "file://" + home.path().string()}});
  }

  TempDir home;
  const std::string binaries = "v1.2.3/bin/linux/arm64/";
  const fs::path installed = home / "cache/goodput/tools/bin";
};

TEST_F(InstallFromReleases, FetchesWhatIsMissingOnce) {
  fs::create_symlink(tool("true"), home / "path/kubectl");

  install().checked();

  EXPECT_EQ(readFile(installed / "kube-apiserver"), "kube-apiserver");
  EXPECT_EQ(readFile(installed / "helm"), "helm");
  EXPECT_FALSE(fs::exists(installed / "kubectl"));
  EXPECT_EQ(install().err, "");
}

TEST_F(InstallFromReleases, RefusesADownloadThatDoesNotMatchItsChecksum) {
  home.write(binaries + "kube-scheduler", "cut short");

  const Result result = install();

  EXPECT_EQ(result.exitCode, 1);
  EXPECT_THAT(result.err, HasSubstr("kube-scheduler does not match its checksum"));
  EXPECT_FALSE(fs::exists(installed / "kube-scheduler"));
}

}  // namespace
}  // namespace goodput::test
