// Projects outside this checkout, built as the manual says.

#include <filesystem>

#include "tests/harness/harness.h"

namespace paddock {
namespace {

using harness::InSource;

class PackagingTest : public harness::ZooKeeperTest {
 protected:
  static std::string Run(const std::vector<std::string>& command) {
    const auto process = harness::Spawn(command);
    std::string output = process->ReadToEnd(absl::Minutes(5));
    EXPECT_EQ(process->Wait(kPatience), 0) << output << process->Errors();
    return output;
  }

  // Looking for gRPC, or for any package of the services, is an error.
  void ExpectConsumerTakesALock(const std::string& setting) const {
    std::filesystem::copy(InSource("examples/consumer"), Path("consumer"));
    Run({"cmake", "-G", "Ninja", "-S", Path("consumer"), "-B", Path("build"),
         setting, "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON",
         "-DCMAKE_DISABLE_FIND_PACKAGE_Protobuf=ON"});
    EXPECT_THAT(Run({"cmake", "--build", Path("build"), "--parallel", "2"}),
                testing::Not(HasSubstr("queue/")));
    EXPECT_THAT(Run({Path("build/consumer"), Direct().ensemble}),
                HasSubstr("took the lock"));
    EXPECT_THAT(Run({"ldd", Path("build/consumer")}),
                testing::Not(HasSubstr("grpc")));
  }

  std::string Path(const std::string& name) const {
    return folder_->Path(name);
  }

  const std::unique_ptr<tools::ScratchDirectory> folder_ =
      Must(tools::ScratchDirectory::Make());
};

TEST_F(PackagingTest, FromAnInstalledPrefixThatWasMoved) {
  Run({"cmake", "--install", harness::Built(".."), "--prefix", Path("first")});
  std::filesystem::rename(Path("first"), Path("prefix"));
  EXPECT_THAT(Run({Path("prefix/bin/paddock"), "--help"}), HasSubstr("lock"));
  ExpectConsumerTakesALock("-DCMAKE_PREFIX_PATH=" + Path("prefix"));
}

TEST_F(PackagingTest, FromAGitUrl) {
  // A repository of the files as they are now, committed or not.
  Run({"bash", "-ec",
       R"(mkdir "$1"; cd "$0"; cp -r CMakeLists.txt cmake zk lock config queue "$1"; cd "$1"
         git init -q -b main; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test)",
       InSource(""), Path("origin")});
  ExpectConsumerTakesALock("-DPADDOCK_GIT_URL=file://" + Path("origin"));
}

}  // namespace
}  // namespace paddock
