<?xml version="1.0"?>
<package format="3">
  <name>map_msgs</name>
  <version>0.0.0</version>
  <description>A test fixture: the part of map_msgs that astar_planner uses</description>
  <maintainer email="maintainers@example.org">astar_planner maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
