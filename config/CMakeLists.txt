paddock_library(config INSTALL SOURCES src/config.cc src/folder.cc src/setting.cc PUBLIC paddock::zk)

paddock_test(config_test SOURCES test/config_test.cc LINK paddock::config)
