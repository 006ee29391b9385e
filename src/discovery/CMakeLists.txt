find_package(nlohmann_json 3.11 REQUIRED)

target_sources(anydev_device PRIVATE host_cpu.cpp inventory_json.cpp masks.cpp problems.cpp ranking.cpp settings.cpp survey.cpp)
target_link_libraries(anydev_device PRIVATE nlohmann_json::nlohmann_json)
