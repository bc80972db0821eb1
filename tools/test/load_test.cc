#include "paddock/tools/load.h"

#include <random>

#include "tests/harness/harness.h"
#include "tools/load/tally.h"

namespace paddock::tools {
namespace {

TEST(Histogram, PercentilesAreNeverLowAndUnderOnePercentHigh) {
  std::mt19937 random(5);
  std::vector<absl::Duration> samples(10'000);
  Histogram histogram;
  for (absl::Duration& sample : samples)
    histogram.Add(sample = absl::Microseconds(
                      std::lognormal_distribution(7.0, 3.0)(random)));
  std::ranges::sort(samples);
  for (const int percent : {1, 25, 50, 90, 99, 100}) {
    const absl::Duration exact = samples[(percent * 100) - 1];
    EXPECT_GE(histogram.Percentile(percent), exact);
    EXPECT_LE(histogram.Percentile(percent),
              (exact * 1.01) + absl::Microseconds(1));
  }
  EXPECT_EQ(Histogram().Percentile(50), absl::ZeroDuration());
}

TEST(Tally, OnlyUnknownOutcomesLeaveRoomForDoubt) {
  const Tally tally{.sku = "a", .units_before = 100, .sold = 10, .unknown = 2};
  for (const int after : {80, 78, 76})
    EXPECT_EQ(FindMismatch(tally, 2, after), std::nullopt);
  for (const int after : {81, 75})
    EXPECT_NE(FindMismatch(tally, 2, after), std::nullopt);
}

TEST(Tally, SoldOutWithStockLeftIsAMismatch) {
  const Tally tally{
      .sku = "a", .units_before = 5, .sold = 1, .told_sold_out = true};
  EXPECT_THAT(FindMismatch(tally, 2, 3).value_or(""),
              HasSubstr("called sold out"));
  EXPECT_EQ(FindMismatch(tally, 3, 2), std::nullopt);
}

}  // namespace
}  // namespace paddock::tools
