find_package(rapidcheck REQUIRED)

goodput_test(model LIBRARIES goodput::api goodput::telemetry fmt::fmt rapidcheck)
goodput_add_folders(.)
