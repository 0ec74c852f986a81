find_package(rapidcheck REQUIRED)

goodput_test(model LIBRARIES goodput::model fmt::fmt rapidcheck)
