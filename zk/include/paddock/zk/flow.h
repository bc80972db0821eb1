#pragma once

// Coroutines on a session's loop, for recipes that are a sequence of requests.
// Destroying a flow abandons it wherever it waits, and its locals clean up.
//
// GCC 12 destroys a braced temporary inside a co_await expression twice: make
// such a call in a statement of its own, and await the result.

#include <coroutine>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include "paddock/zk/session.h"

namespace paddock::zk {

// Starts when it is awaited or started. It keeps copies of its arguments, so
// take them by value.
template <typename Result>
class [[nodiscard]] Flow {
 public:
  struct promise_type {  // NOLINT(readability-identifier-naming)
    struct Ending : std::suspend_always {
      std::coroutine_handle<> await_suspend(
          std::coroutine_handle<promise_type> own) noexcept {
        promise_type& promise = own.promise();
        if (promise.done) promise.done(*std::move(promise.result));
        return promise.parent;
      }
    };

    Flow get_return_object() {
      return Flow(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::suspend_always initial_suspend() { return {}; }
    Ending final_suspend() noexcept { return {}; }
    void return_value(Result value) { result.emplace(std::move(value)); }
    void unhandled_exception() { std::terminate(); }

    // Not an aggregate, or it would be built from the flow's arguments.
    promise_type() = default;

    std::optional<Result> result;
    std::coroutine_handle<> parent = std::noop_coroutine();
    Done<Result> done;
  };

  Flow(Flow&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Flow& operator=(Flow&&) = delete;
  ~Flow() {
    if (frame_) frame_.destroy();
  }

  // `done` may not destroy the flow.
  void Start(Done<Result> done = nullptr) {
    frame_.promise().done = std::move(done);
    frame_.resume();
  }

  auto operator co_await() const {
    struct Awaiter : std::suspend_always {
      std::coroutine_handle<promise_type> frame;
      std::coroutine_handle<> await_suspend(
          std::coroutine_handle<> parent) const {
        frame.promise().parent = parent;
        return frame;
      }
      Result await_resume() const { return *std::move(frame.promise().result); }
    };
    return Awaiter{{}, frame_};
  }

 private:
  explicit Flow(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

// A result that is on its way. It may be awaited once, or dropped.
template <typename Result>
class Pending {
 public:
  Pending() = default;
  Pending(Pending&&) noexcept = default;
  Pending& operator=(Pending&&) noexcept = default;

  // Call the sink on the loop. All but the first call do nothing.
  auto Sink() const {
    return [weak = std::weak_ptr(state_)](Result result) {
      const std::shared_ptr<State> state = weak.lock();
      if (!state || state->result) return;
      state->result.emplace(std::move(result));
      if (state->waiter) state->waiter.resume();
    };
  }

  // Expires when the result is no longer wanted.
  std::weak_ptr<void> interest() const { return state_; }

  auto operator co_await() const {
    struct Awaiter {
      State* state;
      bool await_ready() const { return state->result.has_value(); }
      void await_suspend(std::coroutine_handle<> waiter) const {
        state->waiter = waiter;
      }
      Result await_resume() const { return *std::move(state->result); }
    };
    return Awaiter{state_.get()};
  }

 private:
  struct State {
    std::optional<Result> result;
    std::coroutine_handle<> waiter;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

// Give `watcher` to a read, then await `event`.
struct Wakeup {
  Pending<WatchEvent> event;
  const Watcher watcher = MakeSlot<WatchEvent>(event.Sink());
};

}  // namespace paddock::zk
