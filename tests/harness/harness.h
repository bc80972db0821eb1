#pragma once

// All that most tests need.

#include "paddock/zk/endpoint.h"
#include "tests/harness/assertions.h"
#include "tests/harness/fixture.h"
#include "tests/harness/run.h"

// Tests live in namespaces under paddock, and use these names throughout.
namespace paddock {

using Code = absl::StatusCode;
using Drop = harness::ZooKeeperProxy::Drop;
using harness::Eventually;
using harness::Fails;
using harness::IsOk;
using harness::kPatience;
using harness::kShortSession;
using harness::Log;
using harness::Must;
using harness::Opcode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

}  // namespace paddock
