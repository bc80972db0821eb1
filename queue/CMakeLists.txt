paddock_library(queue INSTALL
  SOURCES src/backlog.cc src/claim.cc src/delivery.cc src/work_queue.cc
  PUBLIC paddock::zk)

paddock_test(queue_test SOURCES test/queue_test.cc LINK paddock::queue)
