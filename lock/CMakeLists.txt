paddock_library(lock
  SOURCES src/lease.cc src/mutex.cc src/queue_order.cc src/shared_node.cc src/ticket.cc
  PUBLIC paddock::zk)

paddock_test(lock_test
  SOURCES test/fault_test.cc test/mutex_test.cc test/rules_test.cc
  LINK paddock::lock)
