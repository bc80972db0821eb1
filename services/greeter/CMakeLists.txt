paddock_library(greeter
  SOURCES src/greeter.cc
  PUBLIC paddock::runtime paddock::greeter_proto)
