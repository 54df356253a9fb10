cmake_minimum_required(VERSION 3.16)
project(skin_detection_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/GestureEvent.msg
  msg/Hand.msg
  msg/HandArray.msg
  msg/HandStatus.msg
  msg/Intrusion.msg
  msg/Separation.msg
  DEPENDENCIES geometry_msgs sensor_msgs std_msgs
)

# The messages already make a Python package of this name, so the module is installed into it.
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
  PATTERN "__pycache__" EXCLUDE
  PATTERN "*.pyc" EXCLUDE
)
install(PROGRAMS scripts/run-node DESTINATION lib/${PROJECT_NAME} RENAME hand_node)
install(PROGRAMS scripts/run-node DESTINATION lib/${PROJECT_NAME} RENAME camera_node)
install(PROGRAMS scripts/run-node DESTINATION lib/${PROJECT_NAME} RENAME speed_limiter)
install(PROGRAMS scripts/run-node DESTINATION lib/${PROJECT_NAME} RENAME moveit_bridge)
install(PROGRAMS scripts/run-node DESTINATION lib/${PROJECT_NAME} RENAME monitor)
install(PROGRAMS scripts/skin-detection DESTINATION bin)
install(DIRECTORY config examples launch DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
