// Queues two jobs, and does the urgent one first.

#include "paddock/queue/work_queue.h"

#include <iostream>

absl::Status Run(const paddock::zk::Client& client) {
  const paddock::queue::WorkQueue mail(client, "/examples/mail");
  absl::Status status = mail.Put("newsletter").status();
  status.Update(mail.Put("password reset", /*priority=*/9).status());
  for (int i = 0; i < 2 && status.ok(); ++i) {
    absl::StatusOr<paddock::queue::Delivery> job = mail.Take(absl::Seconds(5));
    if (!job.ok()) return job.status();
    std::cout << "sent the " << job->data() << '\n';
    status = job->Ack();  // Without this, it would be delivered again.
  }
  return status;
}
