// Two workers wait for a starting gun, then begin and end together.

#include "paddock/lock/barrier.h"

#include <future>
#include <iostream>

absl::Status Run(const paddock::zk::Client& client) {
  const paddock::lock::Barrier gun(client, "/examples/gun");
  const paddock::lock::DoubleBarrier phase(client, "/examples/phase", 2);
  const auto work = [&] {
    if (absl::Status passed = gun.Wait(absl::Seconds(30)); !passed.ok())
      return passed;
    auto place = phase.Enter(absl::Seconds(30));
    return place.ok() ? phase.Leave(*std::move(place), absl::Seconds(30))
                      : place.status();
  };
  absl::Status status = gun.Raise();
  auto first = std::async(std::launch::async, work);
  auto second = std::async(std::launch::async, work);
  status.Update(gun.Lower());
  status.Update(first.get());
  status.Update(second.get());
  if (status.ok()) std::cout << "both are done\n";
  return status;
}
