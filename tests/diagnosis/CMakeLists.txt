goodput_test(diagnosis LIBRARIES goodput::api goodput::telemetry goodput::support fmt::fmt)
