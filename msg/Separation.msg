# The minimum distance from any hand or intrusion to any link of the robot. Uncertainty makes it smaller.
# It is sent for every image for which the robot's pose is known. It is valid only while the status is OK.

std_msgs/Header header  # as HandArray's

float64 distance     # metres; infinite if nobody is in view
float64 uncertainty  # metres by which the true distance may be smaller: the padding, and the depth's error
string link          # the nearest; empty if nobody is in view

geometry_msgs/Point robot_point  # NaN if nobody is in view
geometry_msgs/Point human_point
float64 robot_speed  # metres per second of the robot's fastest point; NaN if unknown
float64 human_speed  # of the nearest hand; NaN if unknown, or if an intrusion is nearest
