# Programs that test and measure the library. None is installed.

if(RDMAKAFKA_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS test/*.c)
  add_executable(rdmakafka_test ${test_sources} ../../native/src/test/c/known_leaks.c)
  set_target_properties(rdmakafka_test PROPERTIES ENABLE_EXPORTS ON)
  target_compile_definitions(rdmakafka_test PRIVATE
    SPECIFICATION="${PROJECT_SOURCE_DIR}/../../docs/protocol.md"
    SCENARIOS="${PROJECT_SOURCE_DIR}/../scenarios.txt")
  # test/scripted.c can stand in for these.
  foreach(name clock_gettime rkt_open rkt_close rkt_add_region rkt_borrow_region rkt_connect rkt_post
      rkt_send_gathered rkt_release rkt_poll rkt_wait_fds rkt_arm)
    target_link_options(rdmakafka_test PRIVATE LINKER:--wrap=${name})
  endforeach()
  target_link_libraries(rdmakafka_test PRIVATE objects cmocka)
endif()

if(RDMAKAFKA_FUZZ)
  add_executable(fuzz_replies fuzz/replies.c)
  target_link_libraries(fuzz_replies PRIVATE objects)
  target_link_options(fuzz_replies PRIVATE -fsanitize=fuzzer)
endif()

if(RDMAKAFKA_LOAD)
  add_executable(load load/load.c load/numbered.c)
  target_link_libraries(load PRIVATE rdmakafka_static Threads::Threads)
endif()

if(RDMAKAFKA_BENCH)
  add_executable(cpu_cost load/cpu_cost.c load/numbered.c)
  target_link_libraries(cpu_cost PRIVATE rdmakafka_static Threads::Threads rdkafka)
  add_library(delay_responses MODULE load/delay_responses.c)
  target_link_libraries(delay_responses PRIVATE Threads::Threads)
endif()
