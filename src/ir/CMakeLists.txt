target_sources(anydev PRIVATE builder.cpp dead_code.cpp evaluate.cpp interval.cpp kernel.cpp limits.cpp liveness.cpp
  message.cpp optimize.cpp pad_rows.cpp print.cpp verify.cpp)
