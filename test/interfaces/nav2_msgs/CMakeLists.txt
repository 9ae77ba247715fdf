cmake_minimum_required(VERSION 3.21)
project(nav2_msgs)
include(../generate.cmake)

set(definitions
  ${PROJECT_SOURCE_DIR}/common:action/ComputePathToPose.action
  ${PROJECT_SOURCE_DIR}/common:action/FollowPath.action
  ${PROJECT_SOURCE_DIR}/common:msg/Costmap.msg
  ${PROJECT_SOURCE_DIR}/common:msg/CostmapMetaData.msg
  ${PROJECT_SOURCE_DIR}/common:srv/ClearEntireCostmap.srv
  ${PROJECT_SOURCE_DIR}/common:srv/GetCostmap.srv
  ${PROJECT_SOURCE_DIR}/${RELEASE}:action/ComputePathThroughPoses.action
  ${PROJECT_SOURCE_DIR}/${RELEASE}:srv/IsPathValid.srv
)
generate_interfaces("${definitions}" "builtin_interfaces;geometry_msgs;nav_msgs;std_msgs")
