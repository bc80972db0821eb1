#include "paddock/lock/lease.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "lock/src/grant.h"

namespace paddock::lock {

std::string FencingToken::ToString() const {
  return absl::StrCat(czxid, ".", grant);
}

Lease::Lease(std::shared_ptr<Grant> grant)
    : grant_(std::move(grant)), token_(grant_->token()), open_(true) {
  ++grant_->leases;
}

Lease::Lease(Lease&& other) noexcept { *this = std::move(other); }

Lease& Lease::operator=(Lease&& other) noexcept {
  if (this != &other) {
    Release();
    grant_ = std::move(other.grant_);
    token_ = other.token_;
    open_ = other.open_.exchange(false);
  }
  return *this;
}

bool Lease::held() const { return open_ && grant_->Held(); }

std::optional<FencingToken> Lease::token(const std::string& path) const {
  return grant_ ? grant_->token(path) : std::nullopt;
}

std::string Lease::node() const { return grant_ ? grant_->node() : ""; }

bool Lease::wanted() const { return open_ && grant_->Wanted(); }

void Lease::OnLoss(absl::AnyInvocable<void(absl::Status)> callback) {
  if (open_) grant_->OnLoss(std::move(callback));
}

void Lease::OnWanted(absl::AnyInvocable<void()> callback) {
  if (open_) grant_->OnWanted(std::move(callback));
}

void Lease::OnRevoke(absl::AnyInvocable<void()> callback) {
  if (open_) grant_->OnRevoke(std::move(callback));
}

absl::StatusOr<Lease> Lease::Reenter() const {
  if (!held())
    return absl::AbortedError("cannot re-enter a lock that is no longer held");
  return Lease(grant_);
}

void Lease::Release() {
  if (open_.exchange(false) && --grant_->leases == 0) grant_->Release();
}

}  // namespace paddock::lock
