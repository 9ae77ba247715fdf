cmake_minimum_required(VERSION 3.21)
project(nav2_msgs)
include(../generate.cmake)

set(definitions
  ${PROJECT_SOURCE_DIR}/common:action/ComputePathToPose.action
  ${PROJECT_SOURCE_DIR}/common:action/FollowPath.action
  ${PROJECT_SOURCE_DIR}/${RELEASE}:action/ComputePathThroughPoses.action
  ${PROJECT_SOURCE_DIR}/${RELEASE}:srv/IsPathValid.srv
)
generate_interfaces("${definitions}" "builtin_interfaces;geometry_msgs;nav_msgs;std_msgs")
