// Takes the next invoice number.

#include "paddock/lock/counter.h"

#include <iostream>

absl::Status Run(const paddock::zk::Client& client) {
  const absl::StatusOr<int64_t> number =
      paddock::lock::Counter(client, "/examples/invoices").Add(1);
  if (number.ok()) std::cout << "invoice " << *number << '\n';
  return number.status();
}
