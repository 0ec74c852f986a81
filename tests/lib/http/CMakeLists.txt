goodput_add_folders(.)
