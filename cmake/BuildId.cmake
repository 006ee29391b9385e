# A script: writes OUTPUT, which defines codegen::build_id as a hash of SALT and the files in SOURCES.
set(all ${SALT})
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} hash)
  string(APPEND all ${hash})
endforeach()
string(SHA256 hash ${all})
file(WRITE ${OUTPUT} "#include \"codegen/build_id.hpp\"\nconst char* const anydev::codegen::build_id = \"${hash}\";\n")
