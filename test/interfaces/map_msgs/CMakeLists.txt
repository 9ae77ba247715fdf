cmake_minimum_required(VERSION 3.21)
project(map_msgs)
include(../generate.cmake)

generate_interfaces(msg/OccupancyGridUpdate.msg std_msgs)
