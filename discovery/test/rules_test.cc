#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "paddock/discovery/routing.h"
#include "tests/harness/harness.h"

namespace paddock::discovery {
namespace {

const zk::ClientOptions kDefaults{.ensemble = "default:1/base"};

TEST(Record, HasCuratorsFieldsAndReadsBack) {
  const Instance instance{.service = "greeter",
                          .id = "i",
                          .endpoint = {"::1", 80},
                          .version = "2",
                          .metadata = {{"k", "ü"}},
                          .registered_at = absl::FromUnixMillis(5)};
  const std::string record = Must(EncodeRecord(instance));
  EXPECT_EQ(nlohmann::json::parse(record), nlohmann::json::parse(R"({
      "name": "greeter", "id": "i", "address": "::1", "port": 80, "sslPort": null, "payload": null,
      "registrationTimeUTC": 5, "serviceType": "DYNAMIC", "uriSpec": null,
      "paddock": {"version": "2", "metadata": {"k": "ü"}}})"));
  EXPECT_EQ(Must(DecodeRecord(record)), instance);
}

TEST(Record, NullEnabledReadsAsFalse) {
  const std::string start = R"({"name":"s","id":"i","address":"h","port":1)";
  EXPECT_TRUE(Must(DecodeRecord(start + "}")).enabled);
  EXPECT_TRUE(Must(DecodeRecord(start + R"(,"enabled":true})")).enabled);
  EXPECT_FALSE(Must(DecodeRecord(start + R"(,"enabled":null})")).enabled);
}

TEST(Record, GarbageIsAnErrorAndNotACrash) {
  const std::string start = R"({"name":"s","id":"i",)";
  for (const std::string& record :
       {std::string(), std::string("[]"), std::string("{\xff"),
        std::string(60'000, '['), std::string(70'000, ' '),
        start + R"("address":"h","port":65536})",
        start + R"("address":"h","port":"1"})",
        start + R"("address":"a b","port":1})",
        start + R"("address":"h","port":1,"paddock":3})"}) {
    EXPECT_TRUE(Fails(DecodeRecord(record), Code::kInvalidArgument,
                      "bad instance record"))
        << record.substr(0, 80);
  }
}

TEST(Target, ReadsHostsChrootServiceAndParameters) {
  const Target target = Must(ParseTarget(
      "zk://a:1,b:2/shop/eu/"
      "greeter?version=2%2Bx&lb=hash&hash_key=User-Id&session_timeout=9s",
      kDefaults));
  EXPECT_EQ(target.zk.ensemble, "a:1,b:2/shop/eu");
  EXPECT_EQ(target.service, "greeter");
  EXPECT_EQ(target.version, "2+x");
  EXPECT_EQ(target.hash_key, "user-id");
  EXPECT_EQ(target.zk.session_timeout, absl::Seconds(9));
  EXPECT_EQ(Must(ParseTarget(target.ToString(), {})).ToString(),
            target.ToString());
}

TEST(Target, WithoutHostsUsesTheDefault) {
  EXPECT_EQ(Must(ParseTarget("zk:///greeter", kDefaults)).zk.ensemble,
            "default:1/base");
  EXPECT_EQ(Must(ParseTarget("zk:///eu/greeter", kDefaults)).zk.ensemble,
            "default:1/base/eu");
}

TEST(Target, MalformedOneNamesTheCause) {
  for (const auto& [text, cause] : {std::pair("zk://greeter", "expected zk://"),
                                    {"zk://a:1/", "expected zk://"},
                                    {"zk:greeter", "expected zk://"},
                                    {"zk://a:x/s", "port"},
                                    {"zk:///a%2Fb", "slash"},
                                    {"zk:///..", "dot"},
                                    {"zk:///s?lb=best", "lb=best"},
                                    {"zk:///s?verison=2", "verison"},
                                    {"zk:///s?lb=hash", "hash_key"},
                                    {"zk:///s?session_timeout=4", "4s"}}) {
    EXPECT_TRUE(
        Fails(ParseTarget(text, kDefaults), Code::kInvalidArgument, cause));
  }
}

TEST(Routing, SelectsByVersionAndTheLatestRecordOfEachAddress) {
  const auto make = [](const char* id, uint16_t port, const char* version,
                       int64_t seniority, bool enabled = true) {
    return std::make_shared<const Instance>(Instance{.id = id,
                                                     .endpoint = {"h", port},
                                                     .version = version,
                                                     .enabled = enabled,
                                                     .seniority = seniority});
  };
  const InstanceList all = {make("old", 1, "1", 1), make("new", 1, "2", 2),
                            make("one", 2, "1", 3),
                            make("off", 3, "1", 4, false)};
  EXPECT_THAT(SelectInstances(all, {}), ElementsAre(all[1], all[2]));
  EXPECT_THAT(SelectInstances(all, {.version = "1"}), ElementsAre(all[2]));
}

TEST(Routing, HashIsPinnedAcrossReleases) {
  EXPECT_EQ(StableHash(""), 0xef46db3751d8e999);
}

TEST(Routing, HashSpreadsKeysAndARemovalMovesOnlyItsOwn) {
  std::vector<uint64_t> members(5);
  for (int i = 0; i < 5; ++i)
    members[i] = StableHash(absl::StrCat("127.0.0.1:500", i));
  std::vector<int> keys_by_member(5);
  for (int i = 0; i < 10'000; ++i) {
    const std::string key = absl::StrCat(i);
    const size_t owner = PickByHash(key, members);
    ++keys_by_member[owner];
    if (owner != 4)
      ASSERT_EQ(PickByHash(key, std::span(members).first(4)), owner);
  }
  for (const int keys : keys_by_member) EXPECT_NEAR(keys, 2000, 150);
}

}  // namespace
}  // namespace paddock::discovery
