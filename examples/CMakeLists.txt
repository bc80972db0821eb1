paddock_program(ten_clients SOURCES ten_clients.cc LINK paddock::lock)
paddock_program(guarded_report SOURCES guarded_report.cc LINK paddock::lock)
paddock_program(greet SOURCES greet.cc LINK paddock::greeter_proto paddock::resolver)
