goodput_test(checks LIBRARIES goodput::api goodput::telemetry goodput::support fmt::fmt)
