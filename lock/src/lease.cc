#include "paddock/lock/lease.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "lock/src/grant.h"

namespace paddock::lock {

std::string FencingToken::ToString() const {
  return absl::StrCat(czxid, ".", grant);
}

Lease::Lease(std::shared_ptr<Grant> grant)
    : grant_(std::move(grant)), token_(grant_->token()) {}

Lease& Lease::operator=(Lease&& other) noexcept {
  if (this != &other) {
    Release();
    grant_ = std::move(other.grant_);
    token_ = other.token_;
  }
  return *this;
}

bool Lease::held() const { return grant_ && grant_->Held(); }

bool Lease::wanted() const { return grant_ && grant_->Wanted(); }

void Lease::OnLoss(absl::AnyInvocable<void(absl::Status)> callback) {
  if (grant_) grant_->OnLoss(std::move(callback));
}

void Lease::OnWanted(absl::AnyInvocable<void()> callback) {
  if (grant_) grant_->OnWanted(std::move(callback));
}

void Lease::Release() {
  if (grant_) grant_->Release();
}

}  // namespace paddock::lock
