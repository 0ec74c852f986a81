goodput_test(diagnosis LIBRARIES goodput::telemetry goodput::support fmt::fmt)
