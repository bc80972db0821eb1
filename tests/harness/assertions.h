#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <iostream>
#include <mutex>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "paddock/zk/clock.h"

namespace paddock::harness {

// Generous, as only a failing test waits it out.
inline constexpr absl::Duration kPatience = absl::Seconds(30);

inline absl::Status StatusIn(const absl::Status& status) { return status; }

template <typename Value>
absl::Status StatusIn(const absl::StatusOr<Value>& result) {
  return result.status();
}

template <typename Result>
testing::AssertionResult IsOk(const Result& result) {
  return StatusIn(result).ok()
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << StatusIn(result);
}

template <typename Result>
testing::AssertionResult Fails(const Result& result, absl::StatusCode code,
                               const std::string& text = "") {
  const absl::Status status = StatusIn(result);
  if (status.code() == code &&
      status.message().find(text) != absl::string_view::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "expected " << code << " with \"" << text << "\", got " << status;
}

// For a step that the test cannot go on without. GoogleTest reports the throw.
template <typename Value>
Value Must(absl::StatusOr<Value> result, const std::source_location& where =
                                             std::source_location::current()) {
  if (!result.ok())
    throw std::runtime_error(std::string(where.file_name()) + ":" +
                             std::to_string(where.line()) + ": " +
                             result.status().ToString());
  return *std::move(result);
}

inline bool Eventually(const std::function<bool()>& condition,
                       absl::Duration timeout = kPatience) {
  const zk::Instant deadline = zk::After(timeout);
  while (!condition()) {
    if (zk::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(2));
  }
  return true;
}

// Collects what callbacks report. Thread-safe.
template <typename Event>
class Log {
 public:
  void Add(Event event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(std::move(event));
  }

  auto Sink() {
    return [this](Event event) { Add(std::move(event)); };
  }

  size_t size() const {
    const std::lock_guard lock(mutex_);
    return events_.size();
  }

  std::vector<Event> Copy() const {
    const std::lock_guard lock(mutex_);
    return events_;
  }

  // Waits for the oldest event, and removes it.
  Event Take() {
    if (!Eventually([this] { return size() > 0; }))
      throw std::runtime_error("no event came");
    const std::lock_guard lock(mutex_);
    Event event = std::move(events_.front());
    events_.erase(events_.begin());
    return event;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Event> events_;
};

}  // namespace paddock::harness
