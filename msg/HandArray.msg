# The hands in one image. It is sent for every image that could be read, with hands or without.
# Silence means "cannot see", never "clear".

std_msgs/Header header  # the image's own
Hand[] hands
bool unexplained_motion  # something of a hand's size moves in the workspace and is no known hand
