cmake_minimum_required(VERSION 3.16)
project(emulator C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O2 -Wall -Wextra -Wconversion -Wshadow -Werror)

add_executable(emulator card.c designs.c main.c)
target_link_libraries(emulator ibverbs z)

add_executable(cm_sender cm_sender.c)
target_link_libraries(cm_sender rdmacm ibverbs pthread)

add_executable(passive_device passive_device.c)
target_link_libraries(passive_device rdmacm ibverbs)
