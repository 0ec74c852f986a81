goodput_test(crds LIBRARIES goodput::api goodput::cli goodput::support)
# Sends the decoders' calls of json::View::operator[] through reads.cpp.
target_link_options(crds_test PRIVATE
  LINKER:--wrap=_ZNK7goodput4json4ViewixESt17basic_string_viewIcSt11char_traitsIcEE)
