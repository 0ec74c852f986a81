goodput_test(scaling LIBRARIES goodput::api goodput::model fmt::fmt)
