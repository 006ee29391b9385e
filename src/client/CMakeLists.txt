target_sources(anydev PRIVATE client.cpp grid.cpp open.cpp program_table.cpp)
