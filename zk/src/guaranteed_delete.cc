#include "paddock/zk/guaranteed_delete.h"

#include <utility>

namespace paddock::zk {

void GuaranteedDelete(const std::shared_ptr<Session>& session, std::string path,
                      Done<absl::Status> done) {
  session->WhenConnected(
      [session, path = std::move(path), done = std::move(done)]() mutable {
        session->Delete(
            path, kAnyVersion,
            [session, path,
             done = std::move(done)](const absl::Status& status) mutable {
              if (absl::IsUnavailable(status)) {
                GuaranteedDelete(session, std::move(path), std::move(done));
              } else if (done) {
                done(absl::IsNotFound(status) ? absl::OkStatus() : status);
              }
            });
      });
}

}  // namespace paddock::zk
